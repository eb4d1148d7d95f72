package suitelab;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** What probed and mutated classes call. It counts turns and processor time, neither of which a loaded machine stretches. */
public final class Watch {
    static final Set<String> REACHED = ConcurrentHashMap.newKeySet();
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final Error STOP = new Error("stopped for taking too long");
    private static final int TICKS_BETWEEN_LOOKS = 1024;
    /** Past this, a test that exhausts the heap is a loop without end that happened to allocate. */
    private static final long RUNAWAY_TICKS = 100_000;

    static volatile boolean hasExpired;
    /** False while a test's fixture runs. */
    static volatile boolean isInTestBody;
    static volatile Runnable onTestBody;
    /** The calls and the turns of loops since {@link #allow}. */
    static long ticks;
    private static long allowedTicks = Long.MAX_VALUE;
    /** The thread that used up the allowance, unless it was in a static initialiser, whose class is then spoilt. */
    private static volatile Thread stopped;
    private static long allowedNanos = Long.MAX_VALUE;
    private static Thread timed;
    private static long timedSince;

    private Watch() {}

    public static void reach(String mutants) {
        if (!REACHED.contains(mutants)) {
            REACHED.add(mutants);
        }
    }

    public static void startTestBody() {
        if (!isInTestBody) {
            isInTestBody = true;
            if (onTestBody != null) {
                onTestBody.run();
            }
        }
    }

    public static void tick() {
        if (++ticks % TICKS_BETWEEN_LOOKS == 0) {
            look();
        }
        if (hasExpired) {
            throw STOP;
        }
    }

    static void allow(long millis) {
        allow(millis, Long.MAX_VALUE);
    }

    static void allow(long millis, long turns) {
        allowedTicks = turns;
        allowedNanos = millis * 1_000_000;
        timed = null;
        ticks = 0;
    }

    /** Lets other tests run in the same classes, if the one that was stopped has ended. Returns whether it has. */
    static boolean resume() {
        Thread thread = stopped;
        stopped = null;
        try {
            // A test with a time-out of its own runs in a thread that ends just after it.
            if (thread != null && thread != Thread.currentThread()) {
                thread.join(50);
            }
        } catch (InterruptedException byTheTest) {
            return false;
        }
        hasExpired = thread == null || thread != Thread.currentThread() && thread.isAlive();
        return !hasExpired;
    }

    static boolean ranAway() {
        return ticks > RUNAWAY_TICKS;
    }

    private static synchronized void look() {
        long now = THREADS.getCurrentThreadCpuTime();
        if (timed != Thread.currentThread()) {
            timed = Thread.currentThread();
            timedSince = now;
        }
        if (!hasExpired && (ticks > allowedTicks || now - timedSince > allowedNanos)) {
            hasExpired = true;
            boolean isInitialising = Arrays.stream(new Throwable().getStackTrace()).anyMatch(frame -> frame.getMethodName().equals("<clinit>"));
            stopped = isInitialising ? null : timed;
        }
    }
}
