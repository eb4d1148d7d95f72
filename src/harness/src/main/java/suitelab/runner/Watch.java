package suitelab.runner;

/** What woven, mutated and marked classes call. It counts turns, which a loaded machine does not stretch. */
public final class Watch {
    public static final int NO_MUTANT = -1;
    private static final Error STOP = new Error("stopped by suitelab");
    /** Past this, a test that exhausts the heap is a loop without end that happened to allocate. */
    private static final long RUNAWAY_TURNS = 100_000;

    /** The number of the mutant that is switched on. */
    public static int mutant = NO_MUTANT;
    /** By the number of a block of code with mutants: whether it was entered. */
    public static boolean[] entered = new boolean[0];
    /** False while a test's fixture runs. */
    public static volatile boolean isInTestBody;

    static volatile Runnable onTestBody;
    /** The calls and the turns of loops since {@link #allow}. */
    public static long turns;
    /** Set when the running test has used up an allowance. */
    static volatile boolean hasExpired;
    /** Set if a static initialiser was stopped, whose class then fails every later test. */
    static volatile boolean hasStoppedInitialiser;

    /** A search has one loader for all its runs, so it cannot afford that. */
    static boolean sparesInitialisers;

    private static volatile long allowedTurns = Long.MAX_VALUE;

    static {
        // A runner with a class loader of its own, such as PowerMock's, loads this class again.
        if (Watch.class.getClassLoader() != ClassLoader.getSystemClassLoader()) {
            try {
                Class<?> first = Class.forName(Watch.class.getName(), true, ClassLoader.getSystemClassLoader());
                mutant = first.getField("mutant").getInt(null);
                entered = (boolean[]) first.getField("entered").get(null);
            } catch (ReflectiveOperationException notUnderTheWorker) {
                throw new ExceptionInInitializerError(notUnderTheWorker);
            }
        }
    }

    private Watch() {}

    public static void enter(int block) {
        entered[block] = true;
    }

    public static void startTestBody() {
        if (!isInTestBody) {
            isInTestBody = true;
            if (onTestBody != null) {
                onTestBody.run();
            }
        }
    }

    public static void tick() {
        if (++turns > allowedTurns) {
            stop();
        }
    }

    private static void stop() {
        if (!hasExpired) {
            for (StackTraceElement frame : new Throwable().getStackTrace()) {
                hasStoppedInitialiser |= frame.getMethodName().equals("<clinit>");
            }
            if (sparesInitialisers && hasStoppedInitialiser) {
                hasStoppedInitialiser = false;
                allow(allowedTurns < 0 ? RUNAWAY_TURNS : allowedTurns);
                return;
            }
            hasExpired = true;
        }
        throw STOP;
    }

    static void allow(long allowed) {
        turns = 0;
        allowedTurns = allowed;
        hasExpired = false;
    }

    /** The next tick of any thread throws. */
    static void expire() {
        allowedTurns = -1;
    }

    public static boolean wasStopped() {
        return hasExpired || allowedTurns < 0;
    }

    static boolean ranAway() {
        return turns > RUNAWAY_TURNS;
    }
}
