package suitelab;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.engine.JupiterTestEngine;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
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
    private final org.junit.platform.launcher.Launcher launcher = LauncherFactory.openSession(LauncherConfig.builder()
            .enableTestEngineAutoRegistration(false)
            .enableTestExecutionListenerAutoRegistration(false)
            .addTestEngines(new JupiterTestEngine())
            .build()).getLauncher();

    @Override
    public void run(List<Class<?>> suites, Predicate<String> wanted, Events events) {
        PostDiscoveryFilter only = test -> FilterResult.includedIf(id(test.getSource()).map(wanted::test).orElse(true));
        try {
            launcher.execute(LauncherDiscoveryRequestBuilder.request()
                    .selectors(suites.stream().map(DiscoverySelectors::selectClass).collect(Collectors.toList()))
                    .filters(only)
                    .configurationParameter("junit.jupiter.execution.parallel.enabled", "false")
                    .build(), new Listener(events));
            new JUnit4().run(suites.stream().filter(JUnit5::isOlder).collect(Collectors.toList()), wanted, events);
        } catch (Throwable broken) {
            events.ended("broken", "", broken);
        }
    }

    private static boolean isOlder(Class<?> suite) {
        return junit.framework.TestCase.class.isAssignableFrom(suite)
                || suite.isAnnotationPresent(org.junit.runner.RunWith.class)
                || !AnnotationSupport.findAnnotatedMethods(suite, org.junit.Test.class, HierarchyTraversalMode.TOP_DOWN).isEmpty();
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
            anyPassed |= finished.isTest() && result.getStatus() == TestExecutionResult.Status.SUCCESSFUL;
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
