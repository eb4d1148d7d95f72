package suitelab.observations;

import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import suitelab.protocol.Channel;
import suitelab.protocol.Incoming;

/** Watches one run of a test: a {@link Recorder} lists what the test is handed, and a {@link Changer} changes one such thing. */
public abstract class Observer {
    /** So many of the latest arguments are watched for what later calls write to them. */
    private static final int MOST_SINKS = 12;

    final SuiteClasses suite;
    final ClassLoader loader;
    final Channel channel;
    private final String classUnderTest;
    private final Map<String, Integer> callCounts = new HashMap<>();
    private final Map<String, Object> lastResults = new HashMap<>();
    private final List<Sink> sinks = new ArrayList<>();

    public static Observer of(Incoming order, ClassLoader loader, Channel channel) {
        return order.part("change") == null
                ? new Recorder(order, loader, channel)
                : new Changer(order, loader, channel);
    }

    Observer(Incoming order, ClassLoader loader, Channel channel) {
        this.channel = channel;
        this.classUnderTest = order.text("class_under_test");
        this.suite = new SuiteClasses(new File(order.text("suite")));
        this.loader = loader;
    }

    /** Calls of one method are numbered from 0, which names a call in every run of a steady test. */
    abstract boolean wants(Callee callee, int number);

    /** Returns a change to make to what the call hands over at this place, or null for none. */
    abstract Change.Chosen handOver(Call call, String place, Object value, Supplier<Changes> changes);

    /** The call is over, and is about to hand over what it has. */
    void ending(Call call) {}

    /** The suite has come to this site, which `Tap` names by its file, its line and the method that it calls. */
    void passing(String site) {}

    /** A failed assertion leaves a method of the suite's, from this site. */
    void failing(Throwable failure, String site) {}

    /** Returns what the method returned when the test last called it, and keeps this result for the next call. */
    final synchronized Object swapResult(Callee callee, Object result) {
        return lastResults.put(callee.id, result);
    }

    /** The run is over. */
    public void report() {}

    /** Whether a test's failure shows that it noticed. */
    public boolean counts(Throwable failure) {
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
