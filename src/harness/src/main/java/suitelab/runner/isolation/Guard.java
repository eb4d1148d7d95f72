package suitelab.runner.isolation;

import suitelab.protocol.Outgoing;

/**
 * Keeps a JVM fit for the next run. A call whose effect could outlast the run is refused before it is made. That run
 * then counts for nothing, and suitelab repeats it in a JVM that can afford the call.
 */
public final class Guard {
    /** How much the tests of a run may do. suitelab has the same names. */
    public enum Trust {
        /** Other suites have used this JVM: only what leaves nothing behind. */
        Shared,
        /** It is this suite's own: also what fills a cache, and whatever a static initialiser does. */
        Suite,
        /** Anything, since suitelab checks such runs in other ways. */
        Full,
        /** What only a JVM with the suite on its class path can give. No run in our own loaders has it. */
        SystemLoader
    }

    private static final Error REFUSED = new Error("refused by suitelab, which runs the test again in another JVM");

    private static volatile Trust trust = Trust.Full;
    private static volatile Outgoing refusal;
    private static volatile boolean isMarked;
    private static volatile boolean hasWrittenFiles;

    private static volatile boolean isSearching;
    private static volatile boolean hasRefusedInSearch;

    private Guard() {}

    /** From now on a refusal ends only the call. Writing a file is refused too, since a search makes up its path. */
    static void startSearch() {
        isSearching = true;
    }

    static boolean takeRefusalInSearch() {
        boolean hasRefused = hasRefusedInSearch;
        hasRefusedInSearch = false;
        return hasRefused;
    }

    public static void start(Trust given) {
        trust = given;
        refusal = null;
        hasWrittenFiles = false;
    }

    /** Returns if the call may be made. */
    static void admit(Effect effect, String call) {
        StaticState state = Hooks.state;
        boolean isHarmful = effect == Effect.WRITES_FILES || effect == Effect.UNKNOWN;
        if (isSearching && isHarmful && !state.admitsUnknownCall()) {
            hasRefusedInSearch = true;
            throw REFUSED;
        }
        switch (effect) {
            case NONE:
                break;
            case READS_SETTINGS:
                state.readsSettings();
                break;
            case READS_FILES:
            case WRITES_FILES:
                hasWrittenFiles |= effect == Effect.WRITES_FILES;
                state.usesFiles(effect == Effect.WRITES_FILES);
                break;
            case CACHES:
                state.readsSettings();
                require(Trust.Suite, call);
                break;
            default:
                require(state.admitsUnknownCall() ? Trust.Suite : Trust.Full, call);
        }
    }

    private static void require(Trust needed, String call) {
        if (trust.compareTo(needed) < 0) {
            note(needed, call);
            throw REFUSED;
        }
        mark();
    }

    /** No other suite may have this JVM. */
    static void mark() {
        isMarked = true;
    }

    /** The tests need their classes in the system class loader. */
    public static void note(String cause) {
        note(Trust.SystemLoader, cause);
    }

    static synchronized void note(Trust needed, String cause) {
        if (refusal == null && !isSearching && trust.compareTo(needed) < 0) {
            refusal = new Outgoing().with("needs", needed.name()).with("cause", cause);
        }
    }

    public static boolean hasRefused() {
        return refusal != null;
    }

    public static Outgoing refusal() {
        return refusal;
    }

    public static Outgoing describe(Outgoing aftermath) {
        return aftermath
                .with("refusal", refusal)
                .with("is_marked", isMarked)
                .with("has_written_files", hasWrittenFiles);
    }
}
