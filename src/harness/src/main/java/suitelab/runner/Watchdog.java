package suitelab.runner;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import suitelab.protocol.Channel;
import suitelab.protocol.Outgoing;
import suitelab.runner.isolation.Guard;

/**
 * Stops a test that computes or waits for too long, or whose threads all wait for each other. It counts processor time,
 * and the time in which no thread of the JVM wants a processor, so a loaded machine stops no test.
 */
final class Watchdog extends Thread {
    private static final long MILLIS_BETWEEN_LOOKS = 20;
    private static final int LOOKS_IN_A_DEADLOCK = 3;
    /** How long a test that was told to stop may take to do so. */
    private static final long MILLIS_TO_STOP = 400;

    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    private final Set<Long> threadsOfTheJvm = new HashSet<>();
    private final ThreadGroup testThreads = Thread.currentThread().getThreadGroup();
    private final Channel channel;
    /** Null while nothing is watched. */
    private Watched watched;

    private static final class Watched {
        long allowedMillis;
        /** Negative until the first look, which most tests do not live to see. */
        long lastProcessorNanos = -1;

        long processorNanos;
        long idleMillis;
        int deadlockedLooks;
        boolean isStopping;
    }

    /** The calling thread is the one that will run the tests. */
    Watchdog(Channel channel) {
        // In the JVM's own group, so that tests which count their threads do not see it.
        super(Thread.currentThread().getThreadGroup().getParent(), "suitelab-watchdog");
        this.channel = channel;
        setDaemon(true);
        for (long id : threads.getAllThreadIds()) {
            threadsOfTheJvm.add(id);
        }
        threadsOfTheJvm.add(getId());
        threadsOfTheJvm.remove(Thread.currentThread().getId());
    }

    /** Starts the count anew. */
    synchronized void allow(long turns, long millis) {
        if (watched != null && watched.isStopping) {
            Thread.interrupted();
        }
        watched = new Watched();
        watched.allowedMillis = millis;
        Watch.allow(turns);
    }

    synchronized void rest() {
        allow(Long.MAX_VALUE, Long.MAX_VALUE);
        watched = null;
    }

    @Override
    public void run() {
        while (true) {
            try {
                Thread.sleep(MILLIS_BETWEEN_LOOKS);
                channel.flush();
                look();
            } catch (InterruptedException | SecurityException | OutOfMemoryError byATest) {
                // The next look may succeed.
            }
        }
    }

    private synchronized void look() {
        if (watched == null || watched.allowedMillis == Long.MAX_VALUE && !Guard.hasRefused()) {
            return;
        }
        count();
        boolean isSpent =
                TimeUnit.NANOSECONDS.toMillis(watched.processorNanos) + watched.idleMillis > watched.allowedMillis;
        if (watched.isStopping && isSpent) {
            channel.send(Outgoing.of("stuck").with("refusal", Guard.refusal()));
            // suitelab ends this JVM.
            watched = null;
        } else if (watched.isStopping) {
            testThreads.interrupt();
        } else if (isSpent || watched.deadlockedLooks >= LOOKS_IN_A_DEADLOCK || Guard.hasRefused()) {
            watched = new Watched();
            watched.allowedMillis = MILLIS_TO_STOP;
            watched.isStopping = true;
            Watch.expire();
            // A test that only waits in a refused run is woken by the next look.
            if (!Guard.hasRefused()) {
                testThreads.interrupt();
            }
        }
    }

    private void count() {
        long processorNanos = processorNanos();
        boolean isFirstLook = watched.lastProcessorNanos < 0;
        // The sum falls when a thread ends.
        long used = isFirstLook ? 0 : Math.max(0, processorNanos - watched.lastProcessorNanos);
        watched.lastProcessorNanos = processorNanos;
        watched.processorNanos += used;
        boolean isIdle = !isFirstLook && TimeUnit.NANOSECONDS.toMillis(used) < MILLIS_BETWEEN_LOOKS / 4 && isAsleep();
        if (isIdle) {
            watched.idleMillis += MILLIS_BETWEEN_LOOKS;
        }
        boolean isDeadlocked = isIdle && used == 0 && allWaitForTooLong();
        watched.deadlockedLooks = isDeadlocked ? watched.deadlockedLooks + 1 : 0;
    }

    private long processorNanos() {
        Thread[] running = new Thread[testThreads.activeCount() + 8];
        long nanos = 0;
        for (int index = testThreads.enumerate(running) - 1; index >= 0; index--) {
            nanos += Math.max(0, threads.getThreadCpuTime(running[index].getId()));
        }
        return nanos;
    }

    /** Only the kernel knows of a thread that has been woken and has not yet got a processor. */
    private static boolean isAsleep() {
        File[] tasks = new File("/proc/self/task").listFiles();
        if (tasks == null) {
            return false;
        }
        int awake = 0;
        for (File task : tasks) {
            try {
                String status =
                        new String(Files.readAllBytes(task.toPath().resolve("stat")), StandardCharsets.ISO_8859_1);
                if (!status.startsWith(") S", status.lastIndexOf(')'))) {
                    awake++;
                }
            } catch (IOException hasJustEnded) {
                awake++;
            }
        }
        // That one is this thread.
        return awake == 1;
    }

    private boolean allWaitForTooLong() {
        // EvoSuite's sandbox forbids the look.
        if (System.getSecurityManager() != null) {
            return false;
        }
        for (long id : threads.getAllThreadIds()) {
            if (!threadsOfTheJvm.contains(id) && !waitsForTooLong(threads.getThreadInfo(id))) {
                return false;
            }
        }
        return true;
    }

    private boolean waitsForTooLong(ThreadInfo thread) {
        if (thread == null) {
            return false;
        } else if (thread.getThreadState() == State.TIMED_WAITING) {
            return Sleepers.sleepsLongerThan(thread.getThreadId(), watched.allowedMillis);
        }
        return thread.getThreadState() == State.WAITING || thread.getThreadState() == State.BLOCKED;
    }
}
