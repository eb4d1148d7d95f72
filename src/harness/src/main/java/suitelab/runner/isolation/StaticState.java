package suitelab.runner.isolation;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;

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
    /** What some code has done: a run's tests, or one initialiser. */
    private static final class Trace {
        final BitSet used = new BitSet();
        final BitSet touched = new BitSet();
        Hits hits = new Hits();
        boolean readsSettings;
        boolean readsFiles;
    }

    private static final class Loaded {
        Class<?> type;
        int number;
        boolean hasInitialiser;
        /** The jar or folder that holds it. */
        String origin;
        /** Null until the initialiser has ended. */
        Snapshot.Root root;
        /** What its initialiser did. Its supertypes are added when first needed. */
        final Trace initialiser = new Trace();

        boolean knowsSupertypes;
        /** The other classes whose initialisers have changed its state. */
        final BitSet changedBy = new BitSet();
    }

    /** The outermost initialiser that is running, with those that it has set off. */
    private final class Initialisation {
        final Thread thread = Thread.currentThread();
        final Deque<Loaded> running = new ArrayDeque<>();
        final BitSet changedByTests = changedAmong(withDependencies(run.touched, true));
        /** Null under EvoSuite's runner, which sets the settings anew for each test. */
        final GlobalState before = loader.isOnEvoSuite() ? null : GlobalState.look();

        final boolean hasOtherSettings = before != null && footprint.before.hasChanged();
        final BitSet blocks = new BitSet();
        boolean hasMadeUnknownCall;
        /** It has failed, or changed what no snapshot holds. */
        boolean cannotBeKept;
    }

    private final FreshLoader loader;
    private final Lineage lineage;
    /** Null in a loader that serves one run. */
    private final Snapshot snapshot;
    /** Whether the initialisers may run the present mutant. */
    private final boolean isOfMutant;

    private final List<Loaded> classes = new ArrayList<>();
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

    StaticState(FreshLoader loader, Lineage lineage, boolean isRestored, boolean isOfMutant) {
        this.loader = loader;
        this.lineage = lineage;
        this.snapshot = isRestored ? new Snapshot() : null;
        this.isOfMutant = isOfMutant;
    }

    synchronized void defined(Class<?> type, ClassFiles.Loadable loadable) {
        Rewriter.Rewritten file = loadable.file;
        while (classes.size() <= file.number) {
            classes.add(null);
        }
        Loaded loaded = new Loaded();
        loaded.type = type;
        loaded.number = file.number;
        loaded.hasInitialiser = file.hasInitialiser;
        loaded.origin = loadable.origin.getLocation().toString();
        if (loadable.isOverlaid || loaded.origin.endsWith("/")) {
            lineage.originsUnderTest.add(loaded.origin);
        }
        classes.set(file.number, loaded);
    }

    boolean isSpoilt() {
        return isSpoilt;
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
        met.or(withDependencies(lineage.usedBySetUp, false));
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
    public synchronized void testEnds(boolean tracksState) {
        collectMarks();
        if (tracksState && snapshot != null && initialisation == null) {
            // Through a changed class a test can reach whatever an earlier one touched.
            BitSet suspects = withDependencies(footprint.changed.isEmpty() ? touchedByTest : run.touched, true);
            suspects.andNot(resetByRunner);
            for (int number = suspects.nextSetBit(0); number >= 0; number = suspects.nextSetBit(number + 1)) {
                Snapshot.Root root = rootOf(number);
                if (root != null && !footprint.changed.contains(nameOf(number)) && root.hasChanged()) {
                    footprint.changed.add(nameOf(number));
                }
            }
            if (!loader.isOnEvoSuite() && footprint.before.hasChanged()) {
                footprint.changed.add(Footprint.SETTINGS);
            }
        }
        touchedByTest.clear();
    }

    /** Puts everything back. */
    public synchronized void end() {
        collectMarks();
        isNew = false;
        isSpoilt |= initialisation != null;
        if (wantsEagerSuccessor && snapshot != null && !isOfMutant) {
            lineage.eager.addAll(lineage.initialised);
        }
        BitSet touched = withDependencies(run.touched, true);
        for (int number = touched.nextSetBit(0); number >= 0; number = touched.nextSetBit(number + 1)) {
            Snapshot.Root root = rootOf(number);
            if (root != null && root.canChange()) {
                footprint.touched.add(nameOf(number));
                isSpoilt |= !root.restore();
            }
        }
        if (order.wantsHits) {
            footprint.initialiserBlocks.or(lineage.initialiserBlocks);
        }
    }

    /** The hits since the last call, with those of the initialisers that new classes would have run by now. */
    public synchronized Hits takeHits() {
        collectMarks();
        Hits hits = run.hits;
        run.hits = new Hits();
        hits.add(Hits.take(true));
        BitSet needed = withDependencies(run.used, false);
        needed.andNot(credited);
        for (Loaded loaded : loadedAmong(needed)) {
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
        BitSet reached = touches ? withDependencies(fresh, true) : new BitSet();
        fresh = withDependencies(fresh, false);
        fresh.andNot(met);
        met.or(fresh);
        if (isNew) {
            return;
        }
        for (Loaded loaded : loadedAmong(fresh)) {
            if (isUnderTest(loaded) && loaded.root != null && wouldFindChanges(loaded.initialiser, fresh)) {
                footprint.goStale();
            }
        }
        for (Loaded loaded : loadedAmong(reached)) {
            BitSet strangers = (BitSet) loaded.changedBy.clone();
            strangers.andNot(met);
            if (!strangers.isEmpty()) {
                footprint.goStale();
            }
        }
    }

    /** Whether an initialiser that ran now would read something else than it did. */
    private boolean wouldFindChanges(Trace initialiser, BitSet initialisedWithIt) {
        BitSet read = withDependencies(initialiser.touched, true);
        read.andNot(initialisedWithIt);
        read.andNot(resetByRunner);
        return loadedAmong(changedAmong(read)).stream().anyMatch(this::isUnderTest)
                || initialiser.readsFiles && footprint.changed.contains(Footprint.FILES)
                || initialiser.readsSettings && !loader.isOnEvoSuite() && footprint.before.hasChanged();
    }

    /** A library's state is mostly caches, such as of loggers. The baseline shows whether those matter. */
    private boolean isUnderTest(Loaded loaded) {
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
        Loaded loaded = loaded(number);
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
            lineage.initialised.add(loaded.type.getName());
            if (loader.isOnEvoSuite() && !hasStartedTests) {
                lineage.usedBySetUp.set(number);
            }
        }
    }

    synchronized void initialised(int number, boolean hasSucceeded) {
        Loaded loaded = loaded(number);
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
    private void keep(Loaded loaded) {
        BitSet touched = withDependencies(loaded.initialiser.touched, true);
        boolean hasReadOtherSettings = loaded.initialiser.readsSettings && initialisation.hasOtherSettings;
        boolean hasReadOtherFiles = loaded.initialiser.readsFiles && footprint.changed.contains(Footprint.FILES);
        if (hasReadOtherSettings || hasReadOtherFiles || touched.intersects(initialisation.changedByTests)) {
            startEagerlyNextTime();
        }
        try {
            List<Loaded> changed = loadedAmong(changedAmong(touched));
            if (!isSpoilt) {
                changed.forEach(other -> keepChanges(other, loaded));
            }
            loaded.root = snapshot.take(loaded.type);
        } catch (LinkageError | RuntimeException cannotBeCopied) {
            initialisation.cannotBeKept = true;
        }
    }

    private void keepChanges(Loaded changed, Loaded by) {
        changed.root.keepChanges();
        changed.initialiser.touched.or(by.initialiser.touched);
        if (isUnderTest(changed)) {
            changed.changedBy.set(by.number);
            // Or else one mutant's detour would make every later run stale.
            isSpoilt |= !isOfMutant && !order.mutantBlocks.isEmpty() && !isInitialisingEagerly && hasStartedTests;
        }
    }

    private void endInitialisation(Loaded outermost) {
        lineage.initialiserBlocks.or(initialisation.blocks);
        if (initialisation.hasMadeUnknownCall) {
            lineage.blocksWithUnknownCalls.or(initialisation.blocks);
        }
        isSpoilt |= !isOfMutant && initialisation.blocks.intersects(order.mutantBlocks);
        if (initialisation.cannotBeKept || initialisation.before != null && initialisation.before.hasChanged()) {
            isSpoilt = true;
            lineage.initialised.remove(outermost.type.getName());
            lineage.eager.remove(outermost.type.getName());
        }
        initialisation = null;
    }

    private void startEagerlyNextTime() {
        isSpoilt = true;
        wantsEagerSuccessor = true;
    }

    synchronized void reset(int number) {
        resetByRunner.set(number);
    }

    void touch(Class<?> type) {
        if (type.getClassLoader() == loader) {
            Hooks.touch(Math.min(numberOf(type), Hooks.MOST_CLASSES - 1));
        }
    }

    /** A snapshot does not look at final fields again. */
    synchronized void writesFinalField(Object owner) {
        if (snapshot != null && (owner == null || snapshot.holds(owner))) {
            isSpoilt = true;
            footprint.changed.add(Footprint.SETTINGS);
        }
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
        for (Loaded loaded : initialisation.running) {
            initialisation.blocks.or(loaded.initialiser.hits.blocks);
        }
        initialisation.hasMadeUnknownCall = true;
        return !initialisation.blocks.intersects(order.mutantBlocks);
    }

    private Trace trace() {
        return initialisation == null || initialisation.running.isEmpty() ? run : initialisation.running.peek().initialiser;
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

    /** These classes, their supertypes, and those that their initialisers have touched or else used. */
    private BitSet withDependencies(BitSet start, boolean byTouches) {
        BitSet found = new BitSet();
        BitSet open = (BitSet) start.clone();
        for (int number = open.nextSetBit(0); number >= 0; number = open.nextSetBit(0)) {
            found.set(number);
            Loaded loaded = loaded(number);
            if (loaded != null) {
                addSupertypes(loaded);
                open.or(byTouches ? loaded.initialiser.touched : loaded.initialiser.used);
            }
            open.andNot(found);
        }
        return found;
    }

    /** A static field is known by the class that the code names, which may only inherit it. */
    private void addSupertypes(Loaded loaded) {
        if (loaded.knowsSupertypes) {
            return;
        }
        loaded.knowsSupertypes = true;
        Class<?> superclass = loaded.type.getSuperclass();
        if (superclass != null && superclass.getClassLoader() == loader) {
            loaded.initialiser.used.set(numberOf(superclass));
            loaded.initialiser.touched.set(numberOf(superclass));
        }
        for (Class<?> implemented : loaded.type.getInterfaces()) {
            if (implemented.getClassLoader() == loader) {
                loaded.initialiser.touched.set(numberOf(implemented));
            }
        }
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
        Loaded loaded = loaded(number);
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
            footprint.touched.add(nameOf(number));
            footprint.changed.add(nameOf(number));
        }
        return loaded.root;
    }

    private List<Loaded> loadedAmong(BitSet numbers) {
        List<Loaded> found = new ArrayList<>();
        for (int number = numbers.nextSetBit(0); number >= 0; number = numbers.nextSetBit(number + 1)) {
            if (loaded(number) != null) {
                found.add(loaded(number));
            }
        }
        return found;
    }

    private Loaded loaded(int number) {
        return number < classes.size() ? classes.get(number) : null;
    }

    private String nameOf(int number) {
        return loaded(number).type.getName();
    }

    private static int numberOf(Class<?> type) {
        return Hooks.numberOf(type.getName().replace('.', '/'));
    }
}
