package suitelab.search;

import java.lang.reflect.Executable;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The little of the JDK that a test may call itself. None of it reads a clock, a file or the machine's settings. */
final class JdkMembers {
    /** A class, and then its constructors and methods with their parameters. A * stands for its constants. */
    private static final String[] MAKERS = {
        "java.lang.String getBytes(Charset) toCharArray()",
        "java.lang.StringBuilder new() new(String)",
        "java.lang.StringBuffer new() new(String)",
        "java.lang.IllegalStateException new(String) new(String,Throwable)",
        "java.lang.AssertionError new(Object)",
        "java.io.IOException new(String)",
        "java.io.StringReader new(String)",
        "java.io.BufferedReader new(Reader)",
        "java.io.StringWriter new()",
        "java.io.PrintWriter new(Writer)",
        "java.io.ByteArrayInputStream new(byte[])",
        "java.io.ByteArrayOutputStream new()",
        "java.io.PrintStream new(OutputStream)",
        "java.io.DataInputStream new(InputStream)",
        "java.io.DataOutputStream new(OutputStream)",
        "java.io.ObjectOutputStream new(OutputStream)",
        "java.math.BigInteger valueOf(long) pow(int)",
        "java.math.BigDecimal valueOf(long) valueOf(double)",
        "java.net.URI create(String)",
        "java.nio.ByteBuffer wrap(byte[])",
        "java.nio.CharBuffer wrap(char[])",
        "java.nio.charset.StandardCharsets *",
        "java.text.ParsePosition new(int)",
        "java.text.FieldPosition new(int)",
        "java.text.NumberFormat getInstance(Locale)",
        "java.text.SimpleDateFormat new(String,Locale)",
        "java.time.Duration ofSeconds(long) ofMillis(long)",
        "java.time.Instant ofEpochSecond(long)",
        "java.time.LocalDate of(int,int,int) atTime(int,int)",
        "java.time.LocalTime of(int,int)",
        "java.time.Instant atZone(ZoneId) atOffset(ZoneOffset)",
        "java.time.ZoneOffset ofHours(int)",
        "java.util.BitSet new()",
        "java.util.Calendar getTime()",
        "java.util.Collections reverseOrder() enumeration(Collection)",
        "java.util.Date new(long)",
        "java.util.GregorianCalendar new(int,int,int) new(int,int,int,int,int,int)",
        "java.util.List listIterator() stream()",
        "java.util.Locale * new(String) new(String,String) new(String,String,String)",
        "java.util.Optional empty() of(Object)",
        "java.util.Properties new()",
        "java.util.Random new(long)",
        "java.util.SimpleTimeZone new(int,String)",
        "java.util.UUID new(long,long)",
        "java.util.function.Function identity()",
        "java.util.function.Predicate isEqual(Object)",
        "java.util.regex.Pattern compile(String)"
    };
    /** Of any class. */
    private static final Set<String> METHODS = new HashSet<>(Arrays.asList(
            ("add apply compare contains containsKey entrySet flush get getErrorIndex getIndex getKey getMessage getTime "
                            + "getTimeInMillis getValue hasNext isEmpty isPresent iterator next put read remove setProperty "
                            + "setValue size test toByteArray toString write close equals hashCode")
                    .split(" ")));

    private JdkMembers() {}

    static boolean mayBeCalled(Method method) {
        return METHODS.contains(method.getName()) && method.getDeclaringClass() != String.class;
    }

    static List<Member> makers() throws ClassNotFoundException {
        List<Member> makers = new ArrayList<>();
        for (String line : MAKERS) {
            List<String> words = Arrays.asList(line.split(" "));
            Class<?> type = Class.forName(words.get(0));
            List<Executable> all = new ArrayList<>(Arrays.asList(type.getConstructors()));
            all.addAll(Arrays.asList(type.getDeclaredMethods()));
            all.stream()
                    .filter(it -> words.contains(signature(it)) && !it.isSynthetic())
                    .forEach(makers::add);
            if (words.contains("*")) {
                Arrays.stream(type.getFields())
                        .filter(it -> Modifier.isStatic(it.getModifiers())
                                && !it.getType().isPrimitive())
                        .forEach(makers::add);
            }
        }
        return makers;
    }

    private static String signature(Executable member) {
        String parameters = Arrays.stream(member.getParameterTypes())
                .map(Class::getSimpleName)
                .collect(Collectors.joining(","));
        return (member instanceof Method ? member.getName() : "new") + "(" + parameters + ")";
    }
}
