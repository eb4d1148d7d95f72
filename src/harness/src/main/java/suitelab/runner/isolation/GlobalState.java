package suitelab.runner.isolation;

import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.management.ClassLoadingMXBean;
import java.lang.management.ManagementFactory;
import java.util.Locale;
import java.util.Properties;
import java.util.TimeZone;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** The JVM's settings that a test may change because they are put back, and the threads that it may not leave. */
public final class GlobalState {
    /** EvoSuite's runtime never lets go of a class loader. So many classes take a few hundred megabytes. */
    private static final int MOST_CLASSES = 30_000;

    private static final long MOST_IDLE_BYTES = 512L << 20;
    /** The threads of a pool that was shut down take a moment to end. */
    private static final long MILLIS_FOR_THREADS_TO_END = 100;

    private static final Thread TEST_THREAD = Thread.currentThread();
    private static final ThreadGroup TEST_GROUP = TEST_THREAD.getThreadGroup();
    private static final ClassLoadingMXBean CLASSES = ManagementFactory.getClassLoadingMXBean();
    private static GlobalState usual;

    // The JDK sets a property when it first finds its time zone, so this comes first.
    private final TimeZone zone = TimeZone.getDefault();
    private final Properties properties = (Properties) System.getProperties().clone();
    private final Locale locale = Locale.getDefault();
    private final Locale displayLocale = Locale.getDefault(Locale.Category.DISPLAY);
    private final Locale formatLocale = Locale.getDefault(Locale.Category.FORMAT);
    private final InputStream input = System.in;
    private final PrintStream output = System.out;
    private final PrintStream errors = System.err;
    private final Thread.UncaughtExceptionHandler defaultHandler = Thread.getDefaultUncaughtExceptionHandler();
    private final Thread.UncaughtExceptionHandler handler = TEST_THREAD.getUncaughtExceptionHandler();
    private final String threadName = TEST_THREAD.getName();
    private final int priority = TEST_THREAD.getPriority();

    private GlobalState() {}

    /** Takes the present state for the one that every run starts from. From now on, tests print to nowhere. */
    static void settle() {
        if (usual == null) {
            System.setOut(new Nowhere());
            System.setErr(new Nowhere());
        }
        Memory.clearThreadLocals();
        usual = new GlobalState();
    }

    public static GlobalState usual() {
        return usual;
    }

    static GlobalState look() {
        return new GlobalState();
    }

    boolean hasChanged() {
        return input != System.in
                || output != System.out
                || errors != System.err
                || locale != Locale.getDefault()
                || displayLocale != Locale.getDefault(Locale.Category.DISPLAY)
                || formatLocale != Locale.getDefault(Locale.Category.FORMAT)
                || defaultHandler != Thread.getDefaultUncaughtExceptionHandler()
                || handler != TEST_THREAD.getUncaughtExceptionHandler()
                || priority != TEST_THREAD.getPriority()
                || TEST_THREAD.isInterrupted()
                || !threadName.equals(TEST_THREAD.getName())
                || !zone.equals(TimeZone.getDefault())
                || !properties.equals(System.getProperties());
    }

    public void restore() {
        Thread.interrupted();
        EvoSuiteRuntime.endSandbox();
        Memory.clearThreadLocals();
        if (System.getSecurityManager() != null || !hasChanged()) {
            return;
        }
        System.setIn(input);
        System.setOut(output);
        System.setErr(errors);
        System.setProperties((Properties) properties.clone());
        Locale.setDefault(locale);
        Locale.setDefault(Locale.Category.DISPLAY, displayLocale);
        Locale.setDefault(Locale.Category.FORMAT, formatLocale);
        TimeZone.setDefault(zone);
        Thread.setDefaultUncaughtExceptionHandler(defaultHandler);
        TEST_THREAD.setUncaughtExceptionHandler(handler);
        TEST_THREAD.setName(threadName);
        TEST_THREAD.setPriority(priority);
    }

    /** Whether this JVM should get no further run. */
    public boolean isWorn() {
        return System.getSecurityManager() != null
                || CLASSES.getLoadedClassCount() > MOST_CLASSES
                || Hooks.classCount() > Hooks.MOST_CLASSES / 2;
    }

    /** Whether its heap has grown too large for it to wait for another suite. */
    public boolean isLarge() {
        return Runtime.getRuntime().totalMemory() > MOST_IDLE_BYTES;
    }

    /** Whether a thread of the tests is still alive, or the JDK's common pool is still at work. */
    public static boolean hasNewThreads() {
        if (ForkJoinPool.commonPool().getPoolSize() > 0) {
            // Its threads stay, with whatever they hold.
            Guard.mark();
        }
        long deadline = deadlineIn(MILLIS_FOR_THREADS_TO_END);
        return remains(() -> !ForkJoinPool.commonPool().isQuiescent() || hasOtherThread(), deadline);
    }

    static boolean hasOtherThread() {
        return hasThread(thread -> !isOfCommonPool(thread));
    }

    /** Whether a thread of the tests still computes after so long. */
    public static boolean hasBusyThreadAfter(long millis) {
        return remains(() -> hasThread(thread -> thread.getState() == Thread.State.RUNNABLE), deadlineIn(millis));
    }

    private static boolean isOfCommonPool(Thread thread) {
        return thread instanceof ForkJoinWorkerThread
                && ((ForkJoinWorkerThread) thread).getPool() == ForkJoinPool.commonPool();
    }

    private static long deadlineIn(long millis) {
        return System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    }

    private static boolean remains(BooleanSupplier condition, long deadline) {
        while (condition.getAsBoolean()) {
            if (System.nanoTime() > deadline) {
                return true;
            }
            LockSupport.parkNanos(TimeUnit.MICROSECONDS.toNanos(50));
        }
        return false;
    }

    /** Among the threads that tests have started. */
    private static boolean hasThread(Predicate<Thread> counts) {
        Thread[] all = new Thread[TEST_GROUP.activeCount() + 8];
        for (int index = TEST_GROUP.enumerate(all) - 1; index >= 0; index--) {
            if (all[index] != TEST_THREAD && counts.test(all[index])) {
                return true;
            }
        }
        return false;
    }

    /** It cannot be closed, so it is the same for every run. */
    private static final class Nowhere extends PrintStream {
        Nowhere() {
            super(new OutputStream() {
                @Override
                public void write(int oneByte) {}

                @Override
                public void write(byte[] bytes, int start, int length) {}
            });
        }

        @Override
        public void close() {}
    }
}
