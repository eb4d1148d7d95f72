package suitelab;

import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Watches one run of a test: a {@link Recorder} lists what the test is handed, and a {@link Changer} changes one such thing. */
abstract class Observer {
    /** So many of the latest arguments are watched for what later calls write to them. */
    private static final int MOST_SINKS = 12;

    final SuiteClasses suite;
    final ClassLoader loader;
    private final String classUnderTest;
    private final Map<String, Integer> callCounts = new HashMap<>();
    private final List<Sink> sinks = new ArrayList<>();

    /** The words are "record" or "change", the class under test, the suite's folder, and a {@link Changer}'s own. */
    static Observer of(String[] words, ClassLoader loader) {
        return words[0].equals("record") ? new Recorder(words, loader) : new Changer(words, loader);
    }

    Observer(String[] words, ClassLoader loader) {
        this.classUnderTest = words[1];
        this.suite = new SuiteClasses(new File(words[2]));
        this.loader = loader;
    }

    /** Calls of one method are numbered from 0, which names a call in every run of a steady test. */
    abstract boolean wants(Callee callee, int number);

    /** Returns a change to make to what the call hands over at this place, or null for none. */
    abstract Change.Chosen handOver(Call call, String place, Object value, Supplier<Changes> changes);

    /** The call is over, and is about to hand over what it has. */
    void ending(Call call) {}

    abstract void report(Events events);

    /** Whether a test's failure shows that it noticed. */
    boolean counts(Throwable failure) {
        return true;
    }

    final synchronized Call begin(Callee callee, Object receiver, Object[] arguments) {
        for (Object argument : arguments) {
            lend(argument);
        }
        lend(System.out);
        lend(System.err);
        int number = callCounts.merge(callee.id, 1, Integer::sum) - 1;
        return wants(callee, number) ? new Call(this, callee, number, receiver, arguments, sinks) : null;
    }

    final synchronized Call beginPass(Callee callee, Object receiver, Object[] arguments) {
        // Apart from a test's own calls of that method, by negative numbers.
        int number = callCounts.merge("passed to " + callee.id, -1, Integer::sum);
        return wants(callee, number) ? new Call(this, callee, number, receiver, arguments, new ArrayList<>()) : null;
    }

    /** Whether the call is one of the class under test, which may have inherited the method. */
    final boolean isUnderTest(Callee callee, Object receiver) {
        for (Class<?> type = receiver == null ? null : receiver.getClass(); type != null; type = type.getSuperclass()) {
            if (type.getName().equals(classUnderTest)) {
                return true;
            }
        }
        return callee.owner.equals(classUnderTest) || callee.owner.startsWith(classUnderTest + "$");
    }

    private void lend(Object argument) {
        Sink sink = argument == null || suite.isMock(argument) ? null : Sink.of(argument);
        if (sink != null) {
            sinks.removeIf(sink::isSameAs);
            sinks.add(sink);
            if (sinks.size() > MOST_SINKS) {
                sinks.remove(0);
            }
        }
    }
}
