package suitelab.runner;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Knows until when threads sleep, so that nobody sits out a wait that is sure to be too long. */
public final class Sleepers {
    /** By a thread's id, in milliseconds of {@link #now}. */
    private static final Map<Long, Long> WAKES_AT = new ConcurrentHashMap<>();

    private Sleepers() {}

    /** Rewritten classes call it in place of Thread.sleep. */
    public static void sleep(long millis) throws InterruptedException {
        sleep(millis, 0);
    }

    public static void sleep(long millis, int nanos) throws InterruptedException {
        long thread = Thread.currentThread().getId();
        WAKES_AT.put(thread, now() + Math.min(millis, Integer.MAX_VALUE));
        try {
            Thread.sleep(millis, nanos);
        } finally {
            WAKES_AT.remove(thread);
        }
    }

    static boolean sleepsLongerThan(long thread, long millis) {
        Long wakesAt = WAKES_AT.get(thread);
        return wakesAt != null && wakesAt - now() > millis;
    }

    private static long now() {
        return System.nanoTime() / 1_000_000;
    }
}
