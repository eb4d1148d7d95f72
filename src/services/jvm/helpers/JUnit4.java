package suitelab;

import java.lang.reflect.Method;
import java.util.List;
import org.junit.runner.Description;
import org.junit.runner.Request;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;

/** Runs JUnit 3 and 4 classes. */
final class JUnit4 implements Engine {
    @Override
    public void run(List<Class<?>> suites, Wanted wanted, Events events) {
        for (Class<?> suite : suites) {
            try {
                if (!hasTests(suite)) {
                    continue;
                }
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

    /** Its own or inherited. A helper class has none. */
    static boolean hasTests(Class<?> suite) {
        for (Class<?> type = suite; type != null; type = type.getSuperclass()) {
            for (Method method : type.getDeclaredMethods()) {
                boolean isSuiteMethod = method.getName().equals("suite") && method.getReturnType() == junit.framework.Test.class;
                if (isSuiteMethod || method.isAnnotationPresent(org.junit.Test.class)) {
                    return true;
                }
            }
        }
        return junit.framework.TestCase.class.isAssignableFrom(suite) || suite.isAnnotationPresent(org.junit.runner.RunWith.class);
    }

    /** Returns whether no filter is needed. With one, Mockito's runner no longer looks for unused stubs. */
    private static boolean plan(Description description, Wanted wanted, Events events) {
        boolean wantsAll = !isTest(description) || wanted.includes(id(description));
        if (isTest(description) && wantsAll) {
            events.report("planned", id(description), "");
        }
        for (Description child : description.getChildren()) {
            wantsAll &= plan(child, wanted, events);
        }
        return wantsAll || description.getAnnotation(org.junit.Ignore.class) != null;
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
        private Description current;
        private boolean currentTestEndedBadly;

        Listener(Events events) {
            this.events = events;
        }

        @Override
        public void testStarted(Description test) {
            current = test;
            currentTestEndedBadly = false;
            if (isTest(test)) {
                events.started(id(test));
            }
        }

        @Override
        public void testFailure(Failure failure) {
            currentTestEndedBadly = true;
            // By name, since the user's JUnit may be older than this class.
            boolean isTimeOut = failure.getException().getClass().getName().equals("org.junit.runners.model.TestTimedOutException");
            Description test = failure.getDescription();
            if (isTest(test) && test.equals(current)) {
                events.ended(isTimeOut ? "timed_out" : "failed", id(test), failure.getException());
            } else {
                // A runner reports what it finds in a whole class under the name of a test that never started.
                events.ended("broken", test.getClassName(), failure.getException());
            }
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
            events.rowEnded(id(test), isTest(test) && !currentTestEndedBadly);
        }
    }

    private static final class Only extends Filter {
        private final Wanted wanted;

        Only(Wanted wanted) {
            this.wanted = wanted;
        }

        @Override
        public boolean shouldRun(Description description) {
            return !isTest(description) || wanted.includes(id(description));
        }

        @Override
        public String describe() {
            return "the wanted tests";
        }
    }
}
