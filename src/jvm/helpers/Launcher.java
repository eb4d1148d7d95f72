package suitelab;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jacoco.agent.rt.RT;
import org.jacoco.agent.rt.internal_0e20598.Offline;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runners.model.TestTimedOutException;

/**
 * Runs JUnit classes and reports each test as it happens, so that a dying JVM loses one test only.
 * Arguments: the events file, the coverage file, a file of tests to leave out, then the classes.
 * An event is a line: its kind, the test as class#method, and a message.
 */
public final class Launcher extends RunListener {
    private final OutputStream events;
    private boolean currentTestEndedBadly;

    private Launcher(OutputStream events) {
        this.events = events;
    }

    public static void main(String[] args) throws Exception {
        // Files are opened and JaCoCo is started first: EvoSuite's sandbox would forbid both later.
        Launcher launcher = new Launcher(new FileOutputStream(args[0]));
        OutputStream coverage = new FileOutputStream(args[1]);
        Set<String> leftOut = new HashSet<>(Files.readAllLines(Paths.get(args[2])));
        Offline.getProbes(0, "suitelab/Launcher", 1);
        Runtime.getRuntime().addShutdownHook(new Thread(launcher::reportExitCall));
        launcher.report("ready", "", "");

        for (int index = 3; index < args.length; index++) {
            try {
                launcher.run(Class.forName(args[index], false, Launcher.class.getClassLoader()), leftOut);
            } catch (NoTestsRemainException allLeftOut) {
                continue;
            } catch (Throwable broken) {
                launcher.report("broken", args[index], describe(broken));
            }
        }
        coverage.write(RT.getAgent().getExecutionData(false));
        coverage.close();
        launcher.report("done", "", "");
        Runtime.getRuntime().halt(0);
    }

    private void run(Class<?> suite, Set<String> leftOut) throws NoTestsRemainException {
        Runner runner = Request.aClass(suite).getRunner();
        plan(runner.getDescription());
        if (!leftOut.isEmpty()) {
            new Without(leftOut).apply(runner);
        }
        JUnitCore junit = new JUnitCore();
        junit.addListener(this);
        junit.run(runner);
    }

    private void plan(Description description) {
        if (isTest(description)) {
            report("planned", id(description), "");
        }
        description.getChildren().forEach(this::plan);
    }

    @Override
    public void testStarted(Description test) {
        currentTestEndedBadly = false;
        if (isTest(test)) {
            report("started", id(test), "");
        }
    }

    @Override
    public void testFailure(Failure failure) {
        currentTestEndedBadly = true;
        String kind = failure.getException() instanceof TestTimedOutException ? "timed_out" : "failed";
        Description test = failure.getDescription();
        report(isTest(test) ? kind : "broken", id(test), describe(failure.getException()));
    }

    @Override
    public void testAssumptionFailure(Failure failure) {
        currentTestEndedBadly = true;
        testIgnored(failure.getDescription());
    }

    @Override
    public void testIgnored(Description test) {
        report("skipped", isTest(test) ? id(test) : test.getClassName(), "");
    }

    @Override
    public void testFinished(Description test) {
        if (isTest(test) && !currentTestEndedBadly) {
            report("passed", id(test), "");
        }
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

    private synchronized void report(String kind, String test, String message) {
        try {
            events.write((kind + "\t" + test + "\t" + oneLine(message) + "\n").getBytes(StandardCharsets.UTF_8));
        } catch (IOException cannotWrite) {
            throw new UncheckedIOException(cannotWrite);
        }
    }

    /** JUnit reports a class that it cannot run as a test named initializationError. */
    private static boolean isTest(Description description) {
        String method = description.getMethodName();
        boolean isWarning = description.getClassName().startsWith("junit.framework.TestSuite$");
        return description.isTest() && method != null && !method.equals("initializationError") && !isWarning;
    }

    private static String id(Description test) {
        return oneLine(test.getClassName() + "#" + test.getMethodName());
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
        return text.replaceAll("[\\p{Cntrl}\\p{Cs}]", " ");
    }

    private static final class Without extends Filter {
        private final Set<String> leftOut;

        Without(Set<String> leftOut) {
            this.leftOut = leftOut;
        }

        @Override
        public boolean shouldRun(Description description) {
            return !description.isTest() || !leftOut.contains(id(description));
        }

        @Override
        public String describe() {
            return "all but " + leftOut;
        }
    }
}
