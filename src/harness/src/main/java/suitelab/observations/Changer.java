package suitelab.observations;

import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;
import suitelab.protocol.Channel;
import suitelab.protocol.Incoming;
import suitelab.protocol.Outgoing;

/** Makes one change to what some calls of one method hand over. */
final class Changer extends Observer {
    private final String method;
    private final String place;
    private final Set<Integer> numbers;
    private final String name;
    private final long level;
    private volatile boolean hasChanged;
    private Throwable lastFailure;
    private final Set<String> failingSites = new HashSet<>();

    Changer(Incoming order, ClassLoader loader, Channel channel) {
        super(order, loader, channel);
        Incoming change = order.part("change");
        method = change.text("method");
        place = change.text("place");
        numbers = new HashSet<>(change.numbers("calls"));
        name = change.text("name");
        level = change.number("level");
    }

    @Override
    boolean wants(Callee callee, int number) {
        // One change needs the answer to the call before.
        return callee.id.equals(method) && (numbers.contains(number) || numbers.contains(number + 1));
    }

    @Override
    Change.Chosen handOver(Call call, String at, Object value, Supplier<Changes> changes) {
        Change change = at.equals(place) && numbers.contains(call.number)
                ? changes.get().named(name)
                : null;
        if (change == null) {
            return null;
        }
        return unchanged -> {
            try {
                Object changed = change.maker.make(Math.min(level, change.levels));
                if (!hasChanged) {
                    hasChanged = true;
                    // At once, since the change may end the JVM.
                    channel.send(Outgoing.of("changed"));
                }
                return changed;
            } catch (Exception | LinkageError cannotBeMade) {
                return unchanged;
            }
        };
    }

    /** The test may have caught an earlier one. */
    @Override
    synchronized void failing(Throwable failure, String site) {
        if (failure != lastFailure) {
            failingSites.clear();
        }
        lastFailure = failure;
        if (site != null) {
            failingSites.add(site);
        }
    }

    @Override
    public synchronized void report() {
        channel.queue(Outgoing.of("sites").with("sites", failingSites));
    }

    /** Where a generic type is erased, our stand-in for null fails a cast that checks nothing. */
    @Override
    public boolean counts(Throwable failure) {
        return !(failure instanceof ClassCastException && name.startsWith(Changes.NOT_NULL));
    }
}
