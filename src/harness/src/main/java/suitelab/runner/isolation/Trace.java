package suitelab.runner.isolation;

import java.util.BitSet;

/** What some code has done: the tests of a run, or one static initialiser. Classes are known by their numbers. */
final class Trace {
    /** The classes that it needed to be initialised. */
    final BitSet used = new BitSet();
    /** Those whose static fields it has read or written. */
    final BitSet touched = new BitSet();

    Hits hits = new Hits();
    boolean readsSettings;
    boolean readsFiles;
}
