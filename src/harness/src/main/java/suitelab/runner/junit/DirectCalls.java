package suitelab.runner.junit;

import java.util.List;

/** Runs the tests of one class with nothing to discover or validate, since that was done once. */
interface DirectCalls {
    boolean canCall(String test);

    boolean hasClassSetUp();

    /** In this order, within the set-up and tear-down of the class. */
    void run(List<String> tests, Listener listener);
}
