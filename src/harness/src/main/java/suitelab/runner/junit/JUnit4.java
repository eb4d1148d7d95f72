package suitelab.runner.junit;

import org.junit.runner.Description;
import org.junit.runner.Request;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;
import org.junit.runner.notification.StoppedByUserException;

/** Runs JUnit 3 and 4 classes. */
final class JUnit4 {
    private JUnit4() {}

    static void run(Class<?> type, Wanted wanted, Listener listener) {
        try {
            Runner runner = Request.aClass(type).getRunner();
            if (!plan(runner.getDescription(), wanted, listener)) {
                new Only(wanted).apply(runner);
            }
            run(runner, type, listener);
        } catch (NoTestsRemainException noneIsWanted) {
            // Another class holds them.
        } catch (Throwable broken) {
            listener.broken(type.getName(), broken);
        }
    }

    static void run(Runner runner, Class<?> type, Listener listener) {
        RunNotifier notifier = new RunNotifier();
        notifier.addListener(new Translator(listener, notifier));
        try {
            runner.run(notifier);
        } catch (StoppedByUserException isOver) {
            // The listener asked for that.
        } catch (Throwable broken) {
            listener.broken(type.getName(), broken);
        }
    }

    /** Returns whether no filter is needed. With one, Mockito's runner no longer looks for unused stubs. */
    private static boolean plan(Description description, Wanted wanted, Listener listener) {
        boolean wantsAll = !isTest(description) || wanted.includes(id(description));
        if (isTest(description) && wantsAll) {
            listener.planned(id(description));
        }
        for (Description child : description.getChildren()) {
            wantsAll &= plan(child, wanted, listener);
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
        return isTest(test) ? Wanted.id(test.getClassName(), test.getMethodName()) : test.getClassName();
    }

    private static final class Translator extends RunListener {
        private final Listener listener;
        private final RunNotifier notifier;
        /** Null between tests. */
        private Description current;

        private Ending ending;
        private Throwable thrown;

        Translator(Listener listener, RunNotifier notifier) {
            this.listener = listener;
            this.notifier = notifier;
        }

        @Override
        public void testStarted(Description test) {
            if (isTest(test)) {
                current = test;
                ending = Ending.Passed;
                thrown = null;
                listener.started(id(test));
            }
        }

        @Override
        public void testFailure(Failure failure) {
            Description test = failure.getDescription();
            if (!test.equals(current)) {
                // A runner reports what it finds in a whole class under the name of a test that never started.
                listener.broken(test.getClassName(), failure.getException());
            } else if (ending.compareTo(Ending.Failed) < 0) {
                thrown = failure.getException();
                // By name, since the user's JUnit may be older than this class.
                boolean isTimeOut = thrown.getClass().getName().equals("org.junit.runners.model.TestTimedOutException");
                ending = isTimeOut ? Ending.TimedOut : Ending.Failed;
            }
        }

        @Override
        public void testAssumptionFailure(Failure failure) {
            Description test = failure.getDescription();
            if (!test.equals(current)) {
                listener.ended(id(test), Ending.Skipped, isTest(test) ? failure.getException() : null);
            } else if (ending == Ending.Passed) {
                thrown = failure.getException();
                ending = Ending.Skipped;
            }
        }

        @Override
        public void testIgnored(Description test) {
            listener.ended(id(test), Ending.Skipped, null);
        }

        @Override
        public void testFinished(Description test) {
            if (test.equals(current)) {
                current = null;
                listener.rowEnded(ending == Ending.Passed);
                listener.ended(id(test), ending, thrown);
            }
            if (listener.isOver()) {
                notifier.pleaseStop();
            }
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
