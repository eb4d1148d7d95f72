package suitelab.runner.isolation;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutorService;
import suitelab.runner.Watch;

/**
 * The static state of one class loader, which is put back after each run.
 *
 * <p>Invariant: between runs, every static field holds what initialisers alone have made, and none of them has run a
 * mutant that the loader was not made for. Where that cannot be shown the loader is spoilt, and gets no further run.
 *
 * <p>New classes would be initialised when a run first uses them, and these were initialised long before. A run in
 * which that could matter to the subject's or the suite's state is stale, and suitelab repeats it in a new loader.
 */
public final class StaticState {
    /** The outermost initialiser that is running, with those that it has set off. */
    private final class Initialisation {
        final Thread thread = Thread.currentThread();
        final Deque<LoadedClass> running = new ArrayDeque<>();
        final BitSet changedByTests = changedAmong(classes.touchedWith(run.touched));
        /** Null under EvoSuite's runner, which sets the settings anew for each test. */
        final GlobalState before = loader.isOnEvoSuite() ? null : GlobalState.look();

        final boolean hasOtherSettings = before != null && footprint.before.hasChanged();
        final BitSet blocks = new BitSet();
        boolean hasMadeUnknownCall;
        /** It has failed, or changed what no snapshot holds. */
        boolean cannotBeKept;
    }

    /** Under EvoSuite's runner, the number of each class's first jump. */
    final int[] firstJumps;

    private final FreshLoader loader;
    private final Lineage lineage;
    /** Null in a loader that serves one run. */
    private final Snapshot snapshot;
    /** Whether the initialisers may run the present mutant. */
    private final boolean isOfMutant;

    private final LoadedClasses classes = new LoadedClasses();
    private final Pools pools = new Pools();
    /** In its first run, with no class initialised ahead of time. */
    private boolean isNew = true;

    private boolean isSpoilt;
    private boolean wantsEagerSuccessor;
    private boolean hasInitialisedEagerly;
    private boolean isInitialisingEagerly;

    private Footprint footprint;
    private Loaders.Order order;
    private Trace run = new Trace();
    /** The classes whose initialisers' hits this run has been given. */
    private final BitSet credited = new BitSet();

    /** The classes that this run would have initialised by now, and those that it has touched. */
    private final BitSet met = new BitSet();

    private final BitSet metByTouch = new BitSet();
    private final BitSet touchedByTest = new BitSet();
    private final BitSet resetByRunner = new BitSet();
    private Initialisation initialisation;
    private boolean hasStartedTests;
    private boolean hasEndedTest;

    StaticState(FreshLoader loader, Lineage lineage, boolean isRestored, boolean isOfMutant) {
        this.loader = loader;
        firstJumps = new int[loader.isOnEvoSuite() ? Hooks.MOST_CLASSES : 0];
        this.lineage = lineage;
        this.snapshot = isRestored ? new Snapshot() : null;
        this.isOfMutant = isOfMutant;
    }

    synchronized void defined(Class<?> type, ClassFiles.Loadable loadable) {
        LoadedClass loaded = new LoadedClass(type, loadable);
        if (loadable.isOverlaid || loaded.origin.endsWith("/")) {
            lineage.originsUnderTest.add(loaded.origin);
        }
        classes.add(loaded);
    }

    boolean isSpoilt() {
        return isSpoilt;
    }

    /** Then a class's set-up has initialised all that it does, since a loader on EvoSuite has one test class. */
    boolean hasRunBefore() {
        return hasEndedTest && loader.isOnEvoSuite() && !hasStartedTests;
    }

    /**
     * The scaffolding has had these classes initialised by reflection, which no hook sees once they are. A loader on
     * EvoSuite knows them from its first set-up.
     */
    void initialisedByName(String... names) {
        if (loader.isOnEvoSuite()) {
            return;
        }
        for (String name : names) {
            if (lineage.initialised.contains(name)) {
                Hooks.use(Hooks.numberOf(name.replace('.', '/')));
            }
        }
    }

    /** Whether anything would tell that EvoSuite's runtime has not reset the classes after a test. */
    boolean needsResets() {
        return !order.isOfLoneTest
                || order.wantsHits
                || order.tracksState
                || order.mutantBlocks.intersects(lineage.initialiserBlocks)
                || snapshot == null;
    }

    public void begin(Footprint next, Loaders.Order nextOrder) {
        Hooks.takeMarks(new BitSet(), new BitSet());
        Hooks.state = this;
        footprint = next;
        order = nextOrder;
        run = new Trace();
        run.used.or(lineage.usedBySetUp);
        credited.clear();
        met.clear();
        met.or(classes.usedWith(lineage.usedBySetUp));
        metByTouch.clear();
        touchedByTest.clear();
        resetByRunner.clear();
        hasStartedTests = false;
        if (order.mutantBlocks.intersects(lineage.blocksWithUnknownCalls)) {
            Guard.note(Guard.Trust.Full, "an initialiser with an unknown effect");
        }
        if (snapshot != null) {
            snapshot.setThreadLocals();
        }
        if (!loader.isOnEvoSuite()) {
            initialiseEagerly();
        }
    }

    public void testStarts() {
        if (!hasStartedTests) {
            hasStartedTests = true;
            // EvoSuite's fakes are in place only now.
            initialiseEagerly();
        }
    }

    private void initialiseEagerly() {
        if (hasInitialisedEagerly || snapshot == null || isOfMutant) {
            return;
        }
        hasInitialisedEagerly = true;
        collectMarks();
        BitSet used = (BitSet) run.used.clone();
        BitSet metBefore = (BitSet) met.clone();
        isNew &= lineage.eager.isEmpty();
        isInitialisingEagerly = true;
        for (String name : new ArrayList<>(lineage.eager)) {
            try {
                Class.forName(name, true, loader);
            } catch (ClassNotFoundException | Error failed) {
                lineage.eager.remove(name);
            }
        }
        isInitialisingEagerly = false;
        run.used.and(used);
        met.and(metBefore);
    }

    /** Notes what the test has left changed, if that is wanted. */
    public synchronized void testEnds() {
        hasEndedTest = true;
        collectMarks();
        if (order.tracksState && snapshot != null && initialisation == null) {
            // Through a changed class a test can reach whatever an earlier one touched.
            BitSet suspects = classes.touchedWith(footprint.changed.isEmpty() ? touchedByTest : run.touched);
            suspects.andNot(resetByRunner);
            for (int number = suspects.nextSetBit(0); number >= 0; number = suspects.nextSetBit(number + 1)) {
                Snapshot.Root root = rootOf(number);
                if (root != null
                        && !footprint.changed.contains(classes.get(number).name())
                        && root.hasChanged()) {
                    footprint.changed.add(classes.get(number).name());
                }
            }
            if (!loader.isOnEvoSuite() && footprint.before.hasChanged()) {
                footprint.changed.add(Footprint.SETTINGS);
            }
        }
        touchedByTest.clear();
    }

    /** Puts everything back. */
    public void end() {
        // A pool's last task may still change static state, for which it needs this object's lock.
        if (!pools.shutDown()) {
            changesOutOfSight();
        }
        restore();
    }

    private synchronized void restore() {
        collectMarks();
        // Something out of our sight, such as the JDK's cache of resource bundles, has answered in the mutant's place.
        if (!isNew && !isOfMutant && !order.mutantBlocks.isEmpty() && !hasEnteredMutant()) {
            footprint.goStale();
        }
        isNew = false;
        isSpoilt |= initialisation != null;
        if (wantsEagerSuccessor && snapshot != null && !isOfMutant) {
            lineage.eager.addAll(lineage.initialised);
        }
        BitSet touched = classes.touchedWith(run.touched);
        for (int number = touched.nextSetBit(0); number >= 0; number = touched.nextSetBit(number + 1)) {
            Snapshot.Root root = rootOf(number);
            if (root != null && root.canChange()) {
                footprint.touched.add(classes.get(number).name());
                isSpoilt |= !root.restore();
            }
        }
        if (order.wantsHits) {
            footprint.initialiserBlocks.or(lineage.initialiserBlocks);
        }
    }

    private boolean hasEnteredMutant() {
        BitSet blocks = order.mutantBlocks;
        for (int block = blocks.nextSetBit(0); block >= 0; block = blocks.nextSetBit(block + 1)) {
            if (Watch.entered[block] || run.hits.blocks.get(block) || lineage.initialiserBlocks.get(block)) {
                return true;
            }
        }
        return false;
    }

    /** The hits since the last call, with those of the initialisers that new classes would have run by now. */
    public synchronized Hits takeHits() {
        collectMarks();
        Hits hits = run.hits;
        run.hits = new Hits();
        hits.add(Hits.take(true));
        BitSet needed = classes.usedWith(run.used);
        needed.andNot(credited);
        for (LoadedClass loaded : classes.among(needed)) {
            hits.add(loaded.initialiser.hits);
        }
        credited.or(needed);
        return hits;
    }

    /** A test uses or touches a class, perhaps for the first time in this run. */
    synchronized void meet(int number, boolean touches) {
        if (isInitialisingEagerly || (touches ? metByTouch : met).get(number)) {
            return;
        }
        BitSet fresh = new BitSet();
        fresh.set(number);
        if (touches) {
            metByTouch.set(number);
        }
        BitSet reached = touches ? classes.touchedWith(fresh) : new BitSet();
        fresh = classes.usedWith(fresh);
        fresh.andNot(met);
        met.or(fresh);
        if (isNew) {
            return;
        }
        for (LoadedClass loaded : classes.among(fresh)) {
            if (isUnderTest(loaded) && loaded.root != null && wouldFindChanges(loaded.initialiser, fresh)) {
                footprint.goStale();
            }
        }
        for (LoadedClass loaded : classes.among(reached)) {
            BitSet strangers = (BitSet) loaded.changedBy.clone();
            strangers.andNot(met);
            if (!strangers.isEmpty()) {
                footprint.goStale();
            }
        }
    }

    /** Whether an initialiser that ran now would read something else than it did. */
    private boolean wouldFindChanges(Trace initialiser, BitSet initialisedWithIt) {
        BitSet read = classes.touchedWith(initialiser.touched);
        read.andNot(initialisedWithIt);
        read.andNot(resetByRunner);
        return classes.among(changedAmong(read)).stream().anyMatch(this::isUnderTest)
                || initialiser.readsFiles && footprint.changed.contains(Footprint.FILES)
                || initialiser.readsSettings && !loader.isOnEvoSuite() && footprint.before.hasChanged();
    }

    /** A library's state is mostly caches, such as of loggers. The baseline shows whether those matter. */
    private boolean isUnderTest(LoadedClass loaded) {
        return lineage.originsUnderTest.contains(loaded.origin);
    }

    void readsSettings() {
        if (initialisation != null) {
            synchronized (this) {
                trace().readsSettings = true;
            }
        }
    }

    synchronized void initialising(int number) {
        LoadedClass loaded = classes.get(number);
        collect();
        if (initialisation == null) {
            initialisation = new Initialisation();
        } else if (initialisation.thread != Thread.currentThread()) {
            // Their traces cannot be told apart.
            startEagerlyNextTime();
        }
        if (loaded != null) {
            trace().used.set(number);
            met.set(number);
            initialisation.running.push(loaded);
            lineage.initialised.add(loaded.name());
            if (loader.isOnEvoSuite() && !hasStartedTests) {
                lineage.usedBySetUp.set(number);
            }
        }
    }

    synchronized void initialised(int number, boolean hasSucceeded) {
        LoadedClass loaded = classes.get(number);
        collect();
        if (initialisation == null || !initialisation.running.remove(loaded)) {
            isSpoilt = true;
            return;
        }
        initialisation.blocks.or(loaded.initialiser.hits.blocks);
        initialisation.cannotBeKept |= !hasSucceeded;
        if (snapshot != null) {
            keep(loaded);
        }
        if (initialisation.running.isEmpty()) {
            endInitialisation(loaded);
        }
    }

    /** Adds what an initialiser has made, and what it has changed in other classes, to the state to go back to. */
    private void keep(LoadedClass loaded) {
        BitSet touched = classes.touchedWith(loaded.initialiser.touched);
        boolean hasReadOtherSettings = loaded.initialiser.readsSettings && initialisation.hasOtherSettings;
        boolean hasReadOtherFiles = loaded.initialiser.readsFiles && footprint.changed.contains(Footprint.FILES);
        if (hasReadOtherSettings || hasReadOtherFiles || touched.intersects(initialisation.changedByTests)) {
            startEagerlyNextTime();
        }
        try {
            List<LoadedClass> changed = classes.among(changedAmong(touched));
            if (!isSpoilt) {
                changed.forEach(other -> keepChanges(other, loaded));
            }
            loaded.root = snapshot.take(loaded.type);
        } catch (LinkageError | RuntimeException cannotBeCopied) {
            initialisation.cannotBeKept = true;
        }
    }

    private void keepChanges(LoadedClass changed, LoadedClass by) {
        changed.root.keepChanges();
        changed.initialiser.touched.or(by.initialiser.touched);
        if (isUnderTest(changed)) {
            changed.changedBy.set(by.number);
            // Or else one mutant's detour would make every later run stale.
            isSpoilt |= !isOfMutant && !order.mutantBlocks.isEmpty() && !isInitialisingEagerly && hasStartedTests;
        }
    }

    private void endInitialisation(LoadedClass outermost) {
        lineage.initialiserBlocks.or(initialisation.blocks);
        if (initialisation.hasMadeUnknownCall) {
            lineage.blocksWithUnknownCalls.or(initialisation.blocks);
        }
        isSpoilt |= !isOfMutant && initialisation.blocks.intersects(order.mutantBlocks);
        if (initialisation.cannotBeKept || initialisation.before != null && initialisation.before.hasChanged()) {
            isSpoilt = true;
            lineage.initialised.remove(outermost.name());
            lineage.eager.remove(outermost.name());
        }
        initialisation = null;
    }

    private void startEagerlyNextTime() {
        isSpoilt = true;
        wantsEagerSuccessor = true;
    }

    synchronized void madePool(ExecutorService pool) {
        pools.add(pool, initialisation != null);
    }

    synchronized void reset(int number) {
        resetByRunner.set(number);
    }

    void touch(Class<?> type) {
        if (type.getClassLoader() == loader) {
            Hooks.touch(Math.min(Hooks.numberOf(type), Hooks.MOST_CLASSES - 1));
        }
    }

    /** A snapshot does not look at final fields again. */
    synchronized void writesFinalField(Object owner) {
        if (snapshot != null && (owner == null || snapshot.holds(owner))) {
            changesOutOfSight();
        }
    }

    /** What no snapshot holds cannot be put back, and any later test may see it. */
    synchronized void changesOutOfSight() {
        isSpoilt = true;
        footprint.changed.add(Footprint.SETTINGS);
    }

    synchronized void usesFiles(boolean writes) {
        footprint.touched.add(Footprint.FILES);
        trace().readsFiles = true;
        if (writes) {
            footprint.changed.add(Footprint.FILES);
        }
        if (writes && initialisation != null) {
            initialisation.cannotBeKept = true;
        }
    }

    /** An initialiser runs once in a build too, unless the mutant changes what it does. */
    synchronized boolean admitsUnknownCall() {
        if (initialisation == null || initialisation.thread != Thread.currentThread()) {
            return false;
        }
        collect();
        for (LoadedClass loaded : initialisation.running) {
            initialisation.blocks.or(loaded.initialiser.hits.blocks);
        }
        initialisation.hasMadeUnknownCall = true;
        return !initialisation.blocks.intersects(order.mutantBlocks);
    }

    private Trace trace() {
        return initialisation == null || initialisation.running.isEmpty()
                ? run
                : initialisation.running.peek().initialiser;
    }

    private void collect() {
        collectMarks();
        trace().hits.add(Hits.take(order.wantsHits));
    }

    private synchronized void collectMarks() {
        Trace trace = trace();
        Hooks.takeMarks(trace.used, trace == run ? touchedByTest : trace.touched);
        run.touched.or(touchedByTest);
    }

    private BitSet changedAmong(BitSet numbers) {
        BitSet changed = new BitSet();
        for (int number = numbers.nextSetBit(0); number >= 0; number = numbers.nextSetBit(number + 1)) {
            Snapshot.Root root = rootOf(number);
            changed.set(number, root != null && root.hasChanged());
        }
        return changed;
    }

    /** Null for a class that is not initialised, and in a loader that keeps no snapshot. */
    private Snapshot.Root rootOf(int number) {
        LoadedClass loaded = classes.get(number);
        if (loaded == null || snapshot == null) {
            return null;
        }
        if (loaded.root == null && !loaded.hasInitialiser) {
            try {
                loaded.root = snapshot.takeAsLoaded(loaded.type);
            } catch (LinkageError namesAMissingClass) {
                isSpoilt = true;
            }
        }
        if (loaded.root == null && isSpoilt) {
            // Nothing shows that it is unchanged.
            footprint.touched.add(classes.get(number).name());
            footprint.changed.add(classes.get(number).name());
        }
        return loaded.root;
    }
}
