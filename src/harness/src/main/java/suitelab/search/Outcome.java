package suitelab.search;

import java.util.BitSet;

/** What one run of a program has shown. */
final class Outcome {
    static final int NONE = -1;
    static final String OBJECT = "object";
    /** A call has returned the object that it was made on. */
    static final String ITSELF = "itself";

    static final String THROWN = "thrown";
    private static final String CLOSE = "close ";
    private static final double TOLERANCE = 1e-9;

    /** For each step, what an assertion could say of its value: see {@code Observe}. Null for nothing. */
    final String[] forms;

    final BitSet blocks = new BitSet();
    long turns;
    /** What ended it early, and at which step. */
    Throwable thrown;

    int thrownAt = NONE;
    /** It used up its allowance. */
    boolean hasSpun;
    /** It was about to do what a test of ours must not, such as writing a file. */
    boolean wasRefused;

    Outcome(int steps) {
        forms = new String[steps];
    }

    /** Whether a test could end like this. A null or an index that it gave by chance is no behaviour to keep. */
    boolean isFitForTest() {
        if (hasSpun || wasRefused || thrown == null) {
            return !hasSpun && !wasRefused;
        }
        StackTraceElement[] trace = thrown.getStackTrace();
        boolean isOfJdk = trace.length == 0 || trace[0].getClassName().matches("(java|jdk|sun|suitelab)\\..*");
        String message = thrown instanceof NullPointerException ? thrown.getMessage() : "";
        boolean isByChance = thrown instanceof ArrayIndexOutOfBoundsException
                || thrown instanceof ClassCastException
                || thrown instanceof NegativeArraySizeException
                || thrown instanceof ArrayStoreException
                || message == null
                || message.startsWith("Cannot ")
                || isOfJdk && !(thrown instanceof NumberFormatException);
        return thrown instanceof Exception && !isByChance;
    }

    /** Whether a form tells of a value, and not only that there is an object. */
    static boolean isValue(String form) {
        return form != null && !isObject(form);
    }

    static boolean isObject(String form) {
        return OBJECT.equals(form) || ITSELF.equals(form);
    }

    /** Forgets the values that another run of the same code does not have too. */
    void keepWhatIsSteady(Outcome again) {
        for (int step = 0; step < forms.length; step++) {
            if (forms[step] != null && !forms[step].equals(again.forms[step])) {
                forms[step] = null;
            }
        }
    }

    boolean endsLike(Outcome other) {
        boolean throwsTheSame = thrown == null || thrown.getClass().isInstance(other.thrown);
        return !other.hasSpun && thrownAt == other.thrownAt && throwsTheSame;
    }

    /** The first step at which a test that expects this outcome would fail on the other. */
    int firstDifference(Outcome other) {
        for (int step = 0; step < forms.length && !other.wasRefused; step++) {
            if (step == thrownAt || step == other.thrownAt) {
                return endsLike(other) ? NONE : step;
            } else if (differs(forms[step], other.forms[step])) {
                return step;
            }
        }
        return NONE;
    }

    private static boolean differs(String expected, String actual) {
        if (expected == null || actual == null || expected.equals(actual) || THROWN.equals(expected)) {
            return false;
        } else if (OBJECT.equals(expected)) {
            return "null".equals(actual) || THROWN.equals(actual);
        } else if (expected.startsWith(CLOSE) && actual.startsWith(CLOSE)) {
            return !(Math.abs(number(expected) - number(actual)) <= TOLERANCE);
        }
        return true;
    }

    private static double number(String form) {
        return form.endsWith("NaN") || form.endsWith("INFINITY")
                ? Double.NaN
                : Double.parseDouble(form.substring(CLOSE.length()));
    }
}
