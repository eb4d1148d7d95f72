package suitelab.runner.isolation;

/** What a call of the JDK or of a test framework can leave behind for a later run. */
enum Effect {
    /** Nothing, or only what {@link GlobalState} puts back or finds. */
    NONE,
    /** It reads a system property, the locale or the time zone. That matters only in a static initialiser. */
    READS_SETTINGS,
    READS_FILES,
    WRITES_FILES,
    /** It fills a cache of the JDK's, or starts one of its services. Another suite could tell. */
    CACHES,
    /** It depends on the name of the property, which is the first argument. */
    SETS_PROPERTY,
    /** It is the effect of the field or method that it is called on. */
    REFLECTS,
    /** It makes a handle, which has no effect if the member that it points at has none. */
    LOOKS_UP,
    /** Anything that is not shown to be one of the above. */
    UNKNOWN
}
