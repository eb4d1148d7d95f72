package suitelab;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.HashSet;
import java.util.Set;

/**
 * Notices that a test can never end, because every thread waits without a time limit for another.
 * A mutant that drops a call of notify or countDown does that, and would otherwise cost its whole deadline.
 */
final class Deadlock extends Thread {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final long MILLIS_BETWEEN_LOOKS = 100;
    /** A thread that has been woken still shows as waiting until it gets a processor. */
    private static final int LOOKS_WITHOUT_PROGRESS = 5;
    private static final long NOT_ALL_WAITING = -1;

    /** Set while tests run on changed code. */
    static volatile boolean isWatching;

    private final Set<Long> threadsOfTheJvm = new HashSet<>();
    private final Runnable onDeadlock;

    private Deadlock(Runnable onDeadlock) {
        // In the JVM's own group, so that tests which count their threads do not see it.
        super(Thread.currentThread().getThreadGroup().getParent(), "suitelab-deadlock");
        this.onDeadlock = onDeadlock;
        setDaemon(true);
        for (long id : THREADS.getAllThreadIds()) {
            threadsOfTheJvm.add(id);
        }
        threadsOfTheJvm.add(getId());
        threadsOfTheJvm.remove(Thread.currentThread().getId());
    }

    /** The calling thread is the one that will run the tests. */
    static void watchFor(Runnable onDeadlock) {
        new Deadlock(onDeadlock).start();
    }

    @Override
    public void run() {
        long usedBefore = NOT_ALL_WAITING;
        int looks = 0;
        while (looks < LOOKS_WITHOUT_PROGRESS) {
            try {
                Thread.sleep(MILLIS_BETWEEN_LOOKS);
                long used = processorTimeIfAllWait();
                looks = used != NOT_ALL_WAITING && used == usedBefore ? looks + 1 : 0;
                usedBefore = used;
            } catch (InterruptedException | SecurityException | OutOfMemoryError byATest) {
                looks = 0;
            }
        }
        onDeadlock.run();
    }

    private long processorTimeIfAllWait() {
        // EvoSuite's sandbox forbids the look, and its tests have time limits of their own.
        if (!isWatching || System.getSecurityManager() != null) {
            return NOT_ALL_WAITING;
        }
        long used = 0;
        for (long id : THREADS.getAllThreadIds()) {
            if (threadsOfTheJvm.contains(id)) {
                continue;
            }
            ThreadInfo thread = THREADS.getThreadInfo(id);
            if (thread == null || thread.getThreadState() != State.WAITING && thread.getThreadState() != State.BLOCKED) {
                return NOT_ALL_WAITING;
            }
            used += THREADS.getThreadCpuTime(id);
        }
        return used;
    }
}
