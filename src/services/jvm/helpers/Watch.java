package suitelab;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** What probed and mutated classes call. It measures processor time, which a loaded machine does not stretch. */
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
    private static long ticks;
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
        allowedNanos = millis * 1_000_000;
        timed = null;
        ticks = 0;
    }

    static boolean ranAway() {
        return ticks > RUNAWAY_TICKS;
    }

    private static synchronized void look() {
        long now = THREADS.getCurrentThreadCpuTime();
        if (timed != Thread.currentThread()) {
            timed = Thread.currentThread();
            timedSince = now;
        } else if (now - timedSince > allowedNanos) {
            hasExpired = true;
        }
    }
}
