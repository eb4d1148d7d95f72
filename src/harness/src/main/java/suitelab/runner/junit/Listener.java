package suitelab.runner.junit;

/** Hears of each test as it happens. A test is named as class#method. */
public interface Listener {
    /** Whether no further test is wanted. */
    boolean isOver();

    void planned(String test);

    /** The tests of a class have a runner or an extension through which one can affect the next. */
    void sharesFixture();

    void started(String test);

    /** A test, or one row of a parameterised test, has ended. */
    void rowEnded(boolean hasPassed);

    /** A skipped test has something thrown if it ran up to an assumption. It may be a whole class. */
    void ended(String test, Ending ending, Throwable thrown);

    /** A failure outside any test. */
    void broken(String testClass, Throwable thrown);
}
