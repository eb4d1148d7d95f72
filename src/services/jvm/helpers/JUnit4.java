package suitelab;

import java.util.List;
import java.util.function.Predicate;
import org.junit.runner.Description;
import org.junit.runner.Request;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;
import org.junit.runners.model.TestTimedOutException;

/** Runs JUnit 3 and 4 classes. */
final class JUnit4 implements Engine {
    @Override
    public void run(List<Class<?>> suites, Predicate<String> wanted, Events events) {
        for (Class<?> suite : suites) {
            try {
                Runner runner = Request.aClass(suite).getRunner();
                if (!plan(runner.getDescription(), wanted, events)) {
                    new Only(wanted).apply(runner);
                }
                RunNotifier notifier = new RunNotifier();
                notifier.addListener(new Listener(events));
                runner.run(notifier);
            } catch (NoTestsRemainException noneIsWanted) {
                continue;
            } catch (Throwable broken) {
                events.ended("broken", suite.getName(), broken);
            }
        }
    }

    /** Returns whether every test is wanted. */
    private static boolean plan(Description description, Predicate<String> wanted, Events events) {
        boolean wantsAll = !isTest(description) || wanted.test(id(description));
        if (isTest(description) && wantsAll) {
            events.report("planned", id(description), "");
        }
        for (Description child : description.getChildren()) {
            wantsAll &= plan(child, wanted, events);
        }
        return wantsAll;
    }

    /** JUnit reports a class that it cannot run as a test named initializationError. */
    private static boolean isTest(Description description) {
        String method = description.getMethodName();
        boolean isWarning = description.getClassName().startsWith("junit.framework.TestSuite$");
        return description.isTest() && method != null && !method.equals("initializationError") && !isWarning;
    }

    private static String id(Description test) {
        return isTest(test) ? Events.id(test.getClassName(), test.getMethodName()) : test.getClassName();
    }

    private static final class Listener extends RunListener {
        private final Events events;
        private boolean currentTestEndedBadly;

        Listener(Events events) {
            this.events = events;
        }

        @Override
        public void testStarted(Description test) {
            currentTestEndedBadly = false;
            if (isTest(test)) {
                events.started(id(test));
            }
        }

        @Override
        public void testFailure(Failure failure) {
            currentTestEndedBadly = true;
            String kind = failure.getException() instanceof TestTimedOutException ? "timed_out" : "failed";
            Description test = failure.getDescription();
            events.ended(isTest(test) ? kind : "broken", id(test), failure.getException());
        }

        @Override
        public void testAssumptionFailure(Failure failure) {
            currentTestEndedBadly = true;
            Description test = failure.getDescription();
            events.ended("skipped", id(test), isTest(test) ? failure.getException() : null);
        }

        @Override
        public void testIgnored(Description test) {
            events.ended("skipped", id(test), null);
        }

        @Override
        public void testFinished(Description test) {
            if (isTest(test) && !currentTestEndedBadly) {
                events.ended("passed", id(test), null);
            }
        }
    }

    private static final class Only extends Filter {
        private final Predicate<String> wanted;

        Only(Predicate<String> wanted) {
            this.wanted = wanted;
        }

        @Override
        public boolean shouldRun(Description description) {
            return !isTest(description) || wanted.test(id(description));
        }

        @Override
        public String describe() {
            return "the wanted tests";
        }
    }
}
