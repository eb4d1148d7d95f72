package suitelab;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Reports each test as it happens, so that a dying JVM loses one test only.
 * An event is a line: its kind, the test as class#method, and a message.
 */
class Events {
    private static final Pattern NOT_PRINTABLE = Pattern.compile("[\\p{Cntrl}\\p{Cs}]");

    private final OutputStream output;

    Events(OutputStream output) {
        this.output = output;
        Runtime.getRuntime().addShutdownHook(new Thread(this::reportExitCall));
    }

    void started(String test) {
        report("started", test, "");
    }

    /**
     * The kind is passed, failed, timed_out, skipped, or broken for a failure outside any test.
     * A skipped test has something thrown if it ran up to an assumption.
     */
    void ended(String kind, String test, Throwable thrown) {
        report(kind, test, thrown == null ? "" : describe(thrown));
    }

    /** A test, or one row of a parameterised test, has ended. */
    void rowEnded(String test, boolean hasPassed) {}

    final synchronized void report(String kind, String test, String message) {
        try {
            output.write((kind + "\t" + test + "\t" + oneLine(message) + "\n").getBytes(StandardCharsets.UTF_8));
        } catch (IOException cannotWrite) {
            throw new UncheckedIOException(cannotWrite);
        }
    }

    static String id(String className, String method) {
        return oneLine(className + "#" + method);
    }

    /** Tells a test's own System.exit(143) from a SIGTERM, which gives the same exit code. */
    private void reportExitCall() {
        for (Map.Entry<Thread, StackTraceElement[]> thread : Thread.getAllStackTraces().entrySet()) {
            for (StackTraceElement frame : thread.getValue()) {
                if (frame.getClassName().equals("java.lang.Runtime") && frame.getMethodName().equals("exit")) {
                    report("exit", "", "");
                }
            }
        }
    }

    private static String describe(Throwable thrown) {
        String text;
        try {
            text = String.valueOf(thrown);
        } catch (Throwable messageIsBroken) {
            text = thrown.getClass().getName();
        }
        return text.substring(0, Math.min(text.length(), 1000));
    }

    private static String oneLine(String text) {
        return NOT_PRINTABLE.matcher(text).replaceAll(" ");
    }
}
