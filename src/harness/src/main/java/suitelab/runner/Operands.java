package suitelab.runner;

/** What a woven mutant of a condition calls: it gives the unchanged jump operands that send it the mutant's way. */
public final class Operands {
    private static final Object NOT_NULL = new Object();

    private Operands() {}

    /**
     * A number that stands to zero in the original relation just when the two given ones stand in the mutated one.
     * Relations are numbered as the JVM orders its jumps: ==, !=, <, >=, > and <=.
     */
    public static int forComparison(int left, int right, int mutated, int original) {
        boolean jumps = holds(mutated, Integer.compare(left, right));
        if (holds(original, 0) == jumps) {
            return 0;
        }
        return holds(original, 1) == jumps ? 1 : -1;
    }

    /** Null just when the two are not the same. */
    public static Object forNegation(Object left, Object right) {
        return left == right ? NOT_NULL : null;
    }

    private static boolean holds(int relation, int sign) {
        boolean isNegated = relation % 2 == 1;
        return isNegated != (relation < 2 ? sign == 0 : relation < 4 ? sign < 0 : sign > 0);
    }
}
