package suitelab.observations;

import suitelab.protocol.Outgoing;

/** One way to alter a value. Its name is what the user reads, as in "no longer notices a null". */
final class Change {
    final String name;
    /** A change of a number has many levels, of which 1 is the smallest. */
    final long levels;

    final Maker maker;
    /** A coarser change. A test that misses that one is taken to miss this one. */
    String refines = "";
    /** It is tried only where a test notices no other change. */
    boolean isLastResort;

    interface Maker {
        Object make(long level) throws Exception;
    }

    /** A change at a level. It gives the unchanged value back if it cannot be made. */
    interface Chosen {
        Object make(Object unchanged);
    }

    Change(String name, long levels, Maker maker) {
        this.name = name;
        this.levels = levels;
        this.maker = maker;
    }

    Change refining(String coarser) {
        refines = coarser;
        return this;
    }

    Outgoing describe() {
        return new Outgoing()
                .with("name", name)
                .with("refines", refines)
                .with("levels", levels)
                .with("is_last_resort", isLastResort);
    }
}
