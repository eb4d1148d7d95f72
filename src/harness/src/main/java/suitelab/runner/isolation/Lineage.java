package suitelab.runner.isolation;

import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.Set;

/** What is learnt about some classes in one loader, and holds for the loader that takes its place. */
final class Lineage {
    /** A mutant in one of these blocks can change what an initialiser does, so it needs a loader of its own. */
    final BitSet initialiserBlocks = new BitSet();
    /** Those of the initialisers that made an unknown call. */
    final BitSet blocksWithUnknownCalls = new BitSet();
    /** The classes that have been initialised, in the order in which they began. */
    final Set<String> initialised = new LinkedHashSet<>();
    /** Those that a new loader initialises before any test, because a test had changed what some of them read. */
    final Set<String> eager = new LinkedHashSet<>();
    /** The jars and folders of the subject and the suite. */
    final Set<String> originsUnderTest = new LinkedHashSet<>();
    /** The classes that EvoSuite's scaffolding initialises by name, which leaves no mark. */
    final BitSet usedBySetUp = new BitSet();
}
