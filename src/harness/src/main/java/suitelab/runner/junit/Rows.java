package suitelab.runner.junit;

import java.lang.annotation.Annotation;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.BaseStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The arguments of a parameterised test of Jupiter's, from the plain forms of its sources. It converts no more than
 * texts to numbers, so a test that needs more fails here on the unchanged subject, and is then left to JUnit.
 */
final class Rows {
    private static final String PROVIDERS = "org.junit.jupiter.params.provider.";
    private static final Pattern PLACEHOLDER = Pattern.compile(
            "\\{(index|displayName|(?<position>\\d{1,3})|(?<all>argument[A-Za-z]+|default_display_name))}");

    /** It is asked again for each run, because a test or a mutant can change its objects. */
    interface Source {
        Iterator<?> rows() throws ReflectiveOperationException;
    }

    final List<Source> sources = new ArrayList<>();
    private final Class<?>[] types;
    private final int namedArguments;

    private Rows(Method test, int namedArguments) {
        types = test.getParameterTypes();
        this.namedArguments = namedArguments;
    }

    /**
     * How many of a row's first arguments JUnit turns into text for a name of this pattern: all up to the last that it
     * shows. Empty if the pattern has quotes or formats.
     */
    static OptionalInt namedArgumentsIn(String pattern) {
        int count = 0;
        Matcher placeholder = PLACEHOLDER.matcher(pattern);
        while (placeholder.find()) {
            if (placeholder.group("position") != null) {
                count = Math.max(count, Integer.parseInt(placeholder.group("position")) + 1);
            } else if (placeholder.group("all") != null) {
                count = Integer.MAX_VALUE;
            }
        }
        String rest = placeholder.replaceAll("");
        return rest.contains("{") || rest.contains("'") ? OptionalInt.empty() : OptionalInt.of(count);
    }

    static boolean isOfRows(Annotation annotation) {
        return annotation instanceof ParameterizedTest
                || annotation.annotationType().getName().startsWith(PROVIDERS);
    }

    /** Null if a source is not plain. */
    static Rows of(Method test, Class<?> testClass) {
        boolean hasConverter = Arrays.stream(test.getParameterAnnotations()).anyMatch(on -> on.length > 0);
        if (hasConverter || test.isVarArgs() || !setsOnly(test.getAnnotation(ParameterizedTest.class), "name")) {
            return null;
        }
        OptionalInt namedArguments =
                namedArgumentsIn(test.getAnnotation(ParameterizedTest.class).name());
        if (!namedArguments.isPresent()) {
            return null;
        }
        Rows rows = new Rows(test, namedArguments.getAsInt());
        for (Annotation annotation : test.getDeclaredAnnotations()) {
            if (annotation.annotationType().getName().startsWith(PROVIDERS) && !rows.add(annotation, test, testClass)) {
                return null;
            }
        }
        return rows;
    }

    private boolean add(Annotation annotation, Method test, Class<?> testClass) {
        if (annotation instanceof MethodSource) {
            String[] names = ((MethodSource) annotation).value();
            return Arrays.stream(names.length == 0 ? new String[] {""} : names)
                    .allMatch(name -> addFactory(name.isEmpty() ? test.getName() : name, testClass));
        } else if (annotation instanceof ValueSource) {
            for (Method member : ValueSource.class.getDeclaredMethods()) {
                sources.add(() -> itemsOf(member.invoke(annotation)));
            }
            return true;
        } else if (annotation instanceof CsvSource) {
            return setsOnly(annotation, "value") && addLines(((CsvSource) annotation).value());
        } else if (annotation.annotationType().getName().equals(PROVIDERS + "NullSource")) {
            return sources.add(() -> Collections.singleton(new Object[1]).iterator());
        }
        return false;
    }

    private boolean addFactory(String name, Class<?> testClass) {
        for (Class<?> level : TestClass.hierarchyOf(testClass)) {
            for (Method factory : level.getDeclaredMethods()) {
                if (factory.getName().equals(name)
                        && factory.getParameterCount() == 0
                        && Modifier.isStatic(factory.getModifiers())) {
                    factory.setAccessible(true);
                    return sources.add(() -> itemsOf(factory.invoke(null)));
                }
            }
        }
        return false;
    }

    private boolean addLines(String[] lines) {
        List<Object[]> rows = new ArrayList<>();
        for (String line : lines) {
            if (line.trim().isEmpty()
                    || line.trim().startsWith("#")
                    || line.chars().anyMatch(unit -> unit == '\'' || unit < ' ')) {
                return false;
            }
            rows.add(Arrays.stream(line.split(",", -1))
                    .map(String::trim)
                    .map(text -> text.isEmpty() ? null : text)
                    .toArray());
        }
        return sources.add(rows::iterator);
    }

    private static Iterator<?> itemsOf(Object items) {
        if (items instanceof BaseStream) {
            return ((BaseStream<?, ?>) items).iterator();
        } else if (items instanceof Iterable) {
            return ((Iterable<?>) items).iterator();
        } else if (items instanceof Iterator) {
            return (Iterator<?>) items;
        }
        List<Object> list = new ArrayList<>();
        for (int index = 0; index < Array.getLength(items); index++) {
            list.add(Array.get(items, index));
        }
        return list.iterator();
    }

    /** What the test is called with for one item of a source. */
    Object[] argumentsOf(Object item) {
        Object[] given = item instanceof Arguments
                ? ((Arguments) item).get()
                : item instanceof Object[] && !(item instanceof Object[][]) ? (Object[]) item : new Object[] {item};
        if (given.length < types.length) {
            throw new IllegalArgumentException("a parameter needs one of JUnit's resolvers");
        }
        Object[] arguments = new Object[types.length];
        for (int index = 0; index < arguments.length; index++) {
            arguments[index] = converted(given[index], types[index]);
            if (index < namedArguments) {
                name(given[index]);
            }
        }
        return arguments;
    }

    private static Object converted(Object given, Class<?> type) {
        if (given instanceof AutoCloseable
                || given != null && given.getClass().getName().startsWith("org.junit.")) {
            throw new IllegalArgumentException("JUnit would close or unwrap " + given.getClass());
        }
        if (!(given instanceof String) || !type.isPrimitive()) {
            return given;
        }
        String text = (String) given;
        if (type == int.class) {
            return Integer.decode(text);
        } else if (type == long.class) {
            return Long.decode(text);
        } else if (type == double.class) {
            return Double.valueOf(text);
        }
        return type == boolean.class && (text.equals("true") || text.equals("false")) ? Boolean.valueOf(text) : given;
    }

    /** JUnit asks each argument for its text, which runs the subject's code. */
    private static void name(Object argument) {
        try {
            Arrays.deepToString(new Object[] {argument});
        } catch (Throwable asJUnitIgnoresIt) {
            // It then names the argument by its class.
        }
    }

    private static boolean setsOnly(Annotation annotation, String name) {
        for (Method member : annotation.annotationType().getDeclaredMethods()) {
            try {
                if (!member.getName().equals(name)
                        && !Objects.deepEquals(member.invoke(annotation), member.getDefaultValue())) {
                    return false;
                }
            } catch (IllegalAccessException | InvocationTargetException unreadable) {
                return false;
            }
        }
        return true;
    }
}
