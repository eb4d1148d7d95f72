package suitelab;

import java.util.Set;
import java.util.function.Predicate;

/** Which tests of a suite are to run, each as class#method. */
final class Wanted {
    private final Predicate<String> includes;
    /** Null unless exactly one method is wanted. */
    final String onlyMethod;

    private Wanted(Predicate<String> includes, String onlyMethod) {
        this.includes = includes;
        this.onlyMethod = onlyMethod;
    }

    /** Every row of these methods. */
    static Wanted methods(Set<String> methods) {
        return new Wanted(test -> methods.contains(methodOf(test)), methods.size() == 1 ? methods.iterator().next() : null);
    }

    static Wanted allBut(Set<String> tests) {
        return new Wanted(test -> !tests.contains(test), null);
    }

    /** A test without the index of its parameters. */
    static String methodOf(String test) {
        return test.indexOf('[') < 0 ? test : test.substring(0, test.indexOf('['));
    }

    boolean includes(String test) {
        return includes.test(test);
    }
}
