package suitelab.runner.junit;

/** How a test ended, in rising order of severity. suitelab has the same names. */
public enum Ending {
    Skipped,
    Passed,
    Failed,
    /** It used up its allowance. */
    Spun,
    /** By JUnit's own limit. */
    TimedOut
}
