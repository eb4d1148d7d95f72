package suitelab.runner.isolation;

import java.util.BitSet;
import java.util.HashSet;
import java.util.Set;
import suitelab.protocol.Outgoing;

/** The state that one run has used, and that a test has left changed. Static state is named by its class. */
public final class Footprint {
    static final String FILES = "the files";
    /** System properties, the locale and the like, which any test may read unseen. */
    static final String SETTINGS = "the settings";

    final GlobalState before;
    final Set<String> touched = new HashSet<>();
    final Set<String> changed = new HashSet<>();
    /** The blocks that any initialiser has entered. */
    final BitSet initialiserBlocks = new BitSet();

    private final Runnable onStale;
    private boolean isStale;

    public Footprint(GlobalState before, Runnable onStale) {
        this.onStale = onStale;
        this.before = before;
        touched.add(SETTINGS);
    }

    /** See {@link StaticState}. */
    void goStale() {
        if (!isStale) {
            isStale = true;
            onStale.run();
        }
    }

    public Outgoing describe() {
        return new Outgoing()
                .with("touched", touched)
                .with("changed", changed)
                .with("initialiser_blocks", Hits.listOf(initialiserBlocks));
    }
}
