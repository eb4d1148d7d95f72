package suitelab.runner.junit;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Which tests of a suite are to run, each as class#method. */
public final class Wanted {
    /** In their order. Null if all are wanted but some. */
    final Set<String> methods;
    /** Those that may be called without JUnit's launcher. */
    final Set<String> direct;

    final boolean keepsOrder;
    private final Set<String> leftOut;

    private Wanted(Set<String> methods, Set<String> direct, boolean keepsOrder, Set<String> leftOut) {
        this.methods = methods;
        this.direct = direct;
        this.keepsOrder = keepsOrder;
        this.leftOut = leftOut;
    }

    /** Every row of these methods. */
    public static Wanted methods(Set<String> methods, Set<String> direct, boolean keepsOrder) {
        return new Wanted(methods, direct, keepsOrder, null);
    }

    public static Wanted allBut(Set<String> tests) {
        return new Wanted(null, Collections.emptySet(), true, tests);
    }

    Wanted only(Collection<String> some) {
        return methods(new LinkedHashSet<>(some), direct, keepsOrder);
    }

    boolean includes(String test) {
        return methods == null ? !leftOut.contains(test) : methods.contains(methodOf(test));
    }

    /** The wanted methods of a class, without those of the classes nested in it. */
    List<String> methodsOf(Class<?> testClass) {
        String prefix = testClass.getName() + "#";
        List<String> own = new ArrayList<>();
        for (String test : methods) {
            if (test.startsWith(prefix)) {
                own.add(test);
            }
        }
        return own;
    }

    /** A test without the index of its parameters. */
    public static String methodOf(String test) {
        return test.indexOf('[') < 0 ? test : test.substring(0, test.indexOf('['));
    }

    static String id(String className, String method) {
        return oneLine(className + "#" + method);
    }

    /** With a space for each control character, and for each half of a character. */
    public static String oneLine(String text) {
        StringBuilder line = new StringBuilder(text.length());
        for (int index = 0; index < text.length(); ) {
            int point = text.codePointAt(index);
            index += Character.charCount(point);
            boolean isPrintable = point >= ' ' && point != 0x7f && Character.getType(point) != Character.SURROGATE;
            line.appendCodePoint(isPrintable ? point : ' ');
        }
        return line.toString();
    }
}
