package suitelab.runner.junit;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.junit.jupiter.engine.JupiterTestEngine;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.opentest4j.AssertionFailedError;

/** Runs Jupiter's tests through JUnit's launcher. A parameterised or repeated method is one test. */
final class JUnit5 {
    /** Opened on first use, since direct calls have no need of it. */
    private org.junit.platform.launcher.Launcher launcher;

    void run(List<TestClass> classes, Wanted wanted, Listener listener) {
        PostDiscoveryFilter only = test -> FilterResult.includedIf(
                id(test.getSource()).map(wanted::includes).orElse(true));
        try {
            if (launcher == null) {
                launcher = openLauncher();
            }
            launcher.execute(
                    LauncherDiscoveryRequestBuilder.request()
                            .selectors(selectors(classes, wanted))
                            .filters(only)
                            .configurationParameter("junit.jupiter.execution.parallel.enabled", "false")
                            .build(),
                    new Translator(listener));
        } catch (Throwable broken) {
            listener.broken("", broken);
        }
    }

    private static org.junit.platform.launcher.Launcher openLauncher() {
        LauncherConfig config = LauncherConfig.builder()
                .enableTestEngineAutoRegistration(false)
                .enableTestExecutionListenerAutoRegistration(false)
                .addTestEngines(new JupiterTestEngine())
                .build();
        try {
            return LauncherFactory.openSession(config).getLauncher();
        } catch (NoSuchMethodError olderThan58) {
            return LauncherFactory.create(config);
        }
    }

    /** Finding some methods is much quicker than finding a large class's and dropping the others. */
    private static List<DiscoverySelector> selectors(List<TestClass> classes, Wanted wanted) {
        List<DiscoverySelector> methods = new ArrayList<>();
        Set<String> found = new HashSet<>();
        boolean mayReorder = wanted.methods != null && (!wanted.keepsOrder || wanted.methods.size() == 1);
        for (TestClass testClass : classes) {
            Class<?> type = testClass.type;
            if (!mayReorder || type.isMemberClass()) {
                continue;
            }
            for (Method method : testClass.annotatedMethods()) {
                String test = Wanted.id(type.getName(), method.getName());
                if (wanted.includes(test)) {
                    methods.add(DiscoverySelectors.selectMethod(type, method));
                    found.add(test);
                }
            }
        }
        boolean isComplete = mayReorder && found.size() == wanted.methods.size() && methods.size() == found.size();
        return isComplete
                ? methods
                : classes.stream()
                        .map(one -> DiscoverySelectors.selectClass(one.type))
                        .collect(Collectors.toList());
    }

    private static Optional<String> id(Optional<TestSource> source) {
        return source.filter(MethodSource.class::isInstance)
                .map(MethodSource.class::cast)
                .map(method -> Wanted.id(method.getClassName(), method.getMethodName()));
    }

    /** JUnit 5 has no exception of its own for @Timeout and assertTimeout. */
    static Ending endingOf(Throwable thrown) {
        String message = thrown instanceof AssertionFailedError ? String.valueOf(thrown.getMessage()) : "";
        boolean tellsOfTime =
                message.contains("execution timed out after") || message.contains("execution exceeded timeout");
        if (!tellsOfTime && !(thrown instanceof TimeoutException)) {
            return Ending.Failed;
        }
        StackTraceElement[] frames = thrown.getStackTrace();
        boolean isFromJUnit = frames.length > 0 && frames[0].getClassName().startsWith("org.junit.");
        return isFromJUnit ? Ending.TimedOut : Ending.Failed;
    }

    private static final class Translator implements TestExecutionListener {
        private final Listener listener;
        private TestPlan plan;
        private TestIdentifier method;
        private Throwable firstFailure;
        private Throwable assumption;
        private boolean anyPassed;

        Translator(Listener listener) {
            this.listener = listener;
        }

        @Override
        public void testPlanExecutionStarted(TestPlan plan) {
            this.plan = plan;
            plan.getRoots().forEach(root -> methodsUnder(root).forEach(listener::planned));
        }

        @Override
        public void executionSkipped(TestIdentifier skipped, String reason) {
            if (method == null) {
                methodsUnder(skipped).forEach(test -> listener.ended(test, Ending.Skipped, null));
            }
        }

        @Override
        public void executionStarted(TestIdentifier started) {
            if (method == null && id(started.getSource()).isPresent()) {
                method = started;
                firstFailure = null;
                assumption = null;
                anyPassed = false;
                listener.started(id(started.getSource()).get());
            }
        }

        @Override
        public void executionFinished(TestIdentifier finished, TestExecutionResult result) {
            Throwable failure = result.getStatus() == TestExecutionResult.Status.FAILED
                    ? result.getThrowable().orElse(new Error())
                    : null;
            if (method == null) {
                finishClass(finished, result, failure);
                return;
            }
            firstFailure = firstFailure == null ? failure : firstFailure;
            assumption = result.getThrowable().orElse(assumption);
            if (finished.isTest()) {
                boolean hasPassed = result.getStatus() == TestExecutionResult.Status.SUCCESSFUL;
                anyPassed |= hasPassed;
                listener.rowEnded(hasPassed);
            }
            if (finished.equals(method)) {
                method = null;
                Ending good = anyPassed ? Ending.Passed : Ending.Skipped;
                Ending ending = firstFailure == null ? good : endingOf(firstFailure);
                listener.ended(
                        id(finished.getSource()).get(), ending, ending == Ending.Skipped ? assumption : firstFailure);
            }
        }

        private void finishClass(TestIdentifier finished, TestExecutionResult result, Throwable failure) {
            if (failure != null) {
                TestSource source = finished.getSource().orElse(null);
                listener.broken(source instanceof ClassSource ? ((ClassSource) source).getClassName() : "", failure);
            } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
                executionSkipped(finished, "");
            }
        }

        private List<String> methodsUnder(TestIdentifier top) {
            List<String> tests = new ArrayList<>();
            id(top.getSource()).ifPresent(tests::add);
            plan.getDescendants(top).forEach(below -> id(below.getSource()).ifPresent(tests::add));
            return tests;
        }
    }
}
