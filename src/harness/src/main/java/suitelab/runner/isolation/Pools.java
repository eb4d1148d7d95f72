package suitelab.runner.isolation;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/**
 * The thread pools that the classes of one loader have made. Tests often forget to shut theirs down, and in a build the
 * JVM's end does that. Here the end of the run does, so that idle threads do not cost a JVM.
 */
final class Pools {
    private static final List<String> FACTORIES = Arrays.asList(
            "newFixedThreadPool", "newCachedThreadPool", "newSingleThreadExecutor", "newScheduledThreadPool");

    private final List<ExecutorService> ofRun = new ArrayList<>();
    private final List<ExecutorService> ofInitialisers = new ArrayList<>();

    static boolean isMadeBy(String owner, String method) {
        return owner.equals("java/util/concurrent/Executors") && FACTORIES.contains(method);
    }

    synchronized void add(ExecutorService pool, boolean isOfInitialiser) {
        (isOfInitialiser ? ofInitialisers : ofRun).add(pool);
    }

    /** Waits a moment for the work that they have begun. Returns false if the loader is of no use without them. */
    boolean shutDown() {
        List<ExecutorService> pools = new ArrayList<>();
        boolean endsStaticPools;
        synchronized (this) {
            endsStaticPools = !ofInitialisers.isEmpty() && GlobalState.hasOtherThread();
            if (endsStaticPools) {
                pools.addAll(ofInitialisers);
            }
            pools.addAll(ofRun);
            ofRun.clear();
        }
        pools.removeIf(Pools::hasTaskAhead);
        pools.forEach(ExecutorService::shutdown);
        boolean hasEnded = pools.isEmpty() || !GlobalState.hasNewThreads();
        return hasEnded && !endsStaticPools;
    }

    /** Such a task could change what a later test sees, so its thread must stay and be found. */
    private static boolean hasTaskAhead(ExecutorService pool) {
        if (!(pool instanceof ScheduledThreadPoolExecutor)) {
            return false;
        }
        ScheduledThreadPoolExecutor scheduler = (ScheduledThreadPoolExecutor) pool;
        return scheduler.getTaskCount() > scheduler.getCompletedTaskCount();
    }
}
