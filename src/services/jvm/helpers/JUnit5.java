package suitelab;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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

/** Runs JUnit 5 classes, and older ones beside them. A parameterised or repeated method is one test. */
final class JUnit5 implements Engine {
    private final org.junit.platform.launcher.Launcher launcher = openLauncher();

    @Override
    public void run(List<Class<?>> suites, Wanted wanted, Events events) {
        PostDiscoveryFilter only = test -> FilterResult.includedIf(id(test.getSource()).map(wanted::includes).orElse(true));
        try {
            launcher.execute(LauncherDiscoveryRequestBuilder.request()
                    .selectors(selectors(suites, wanted))
                    .filters(only)
                    .configurationParameter("junit.jupiter.execution.parallel.enabled", "false")
                    .build(), new Listener(events));
            new JUnit4().run(suites, wanted, events);
        } catch (Throwable broken) {
            events.ended("broken", "", broken);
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

    /** Finding one method is much quicker than finding a large class's and dropping the others. */
    private static List<DiscoverySelector> selectors(List<Class<?>> suites, Wanted wanted) {
        List<DiscoverySelector> methods = new ArrayList<>();
        for (Class<?> suite : suites) {
            for (Method method : wanted.onlyMethod == null || suite.isMemberClass() ? new Method[0] : suite.getDeclaredMethods()) {
                if (Events.id(suite.getName(), method.getName()).equals(wanted.onlyMethod)) {
                    methods.add(DiscoverySelectors.selectMethod(suite, method));
                }
            }
        }
        return methods.isEmpty() ? suites.stream().map(DiscoverySelectors::selectClass).collect(Collectors.toList()) : methods;
    }

    private static Optional<String> id(Optional<TestSource> source) {
        return source.filter(MethodSource.class::isInstance)
                .map(MethodSource.class::cast)
                .map(method -> Events.id(method.getClassName(), method.getMethodName()));
    }

    /** JUnit 5 has no exception of its own for @Timeout and assertTimeout. */
    private static boolean isTimeOut(Throwable thrown) {
        StackTraceElement[] frames = thrown.getStackTrace();
        boolean isFromJUnit = frames.length > 0 && frames[0].getClassName().startsWith("org.junit.");
        return isFromJUnit && (thrown instanceof TimeoutException
                || String.valueOf(thrown.getMessage()).matches("(?s)(.* ==> )?execution (timed out after|exceeded timeout).*"));
    }

    private static final class Listener implements TestExecutionListener {
        private final Events events;
        private TestPlan plan;
        private TestIdentifier method;
        private Throwable firstFailure;
        private Throwable assumption;
        private boolean anyPassed;

        Listener(Events events) {
            this.events = events;
        }

        @Override
        public void testPlanExecutionStarted(TestPlan plan) {
            this.plan = plan;
            plan.getRoots().forEach(root -> methodsUnder(root).forEach(test -> events.report("planned", test, "")));
        }

        @Override
        public void executionSkipped(TestIdentifier skipped, String reason) {
            if (method == null) {
                methodsUnder(skipped).forEach(test -> events.ended("skipped", test, null));
            }
        }

        @Override
        public void executionStarted(TestIdentifier started) {
            if (method != null) {
                events.report("alive", "", "");
            } else if (id(started.getSource()).isPresent()) {
                method = started;
                firstFailure = null;
                assumption = null;
                anyPassed = false;
                events.started(id(started.getSource()).get());
            }
        }

        @Override
        public void executionFinished(TestIdentifier finished, TestExecutionResult result) {
            Throwable failure =
                    result.getStatus() == TestExecutionResult.Status.FAILED ? result.getThrowable().orElse(new Error()) : null;
            if (method == null) {
                finishClass(finished, result, failure);
                return;
            }
            firstFailure = firstFailure == null ? failure : firstFailure;
            assumption = result.getThrowable().orElse(assumption);
            if (finished.isTest()) {
                boolean hasPassed = result.getStatus() == TestExecutionResult.Status.SUCCESSFUL;
                anyPassed |= hasPassed;
                events.rowEnded(id(method.getSource()).get(), hasPassed);
            }
            if (finished.equals(method)) {
                method = null;
                String good = anyPassed ? "passed" : "skipped";
                String kind = firstFailure == null ? good : isTimeOut(firstFailure) ? "timed_out" : "failed";
                events.ended(kind, id(finished.getSource()).get(), kind.equals("skipped") ? assumption : firstFailure);
            }
        }

        private void finishClass(TestIdentifier finished, TestExecutionResult result, Throwable failure) {
            if (failure != null) {
                TestSource source = finished.getSource().orElse(null);
                events.ended("broken", source instanceof ClassSource ? ((ClassSource) source).getClassName() : "", failure);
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
