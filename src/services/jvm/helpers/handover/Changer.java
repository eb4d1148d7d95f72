package suitelab;

import java.util.Arrays;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Makes one change to what some calls of one method hand over. */
final class Changer extends Observer {
    private final String method;
    private final String place;
    private final Set<Integer> numbers;
    private final String name;
    private final long level;
    private volatile boolean hasChanged;

    Changer(String[] words, ClassLoader loader) {
        super(words, loader);
        method = words[3];
        place = words[4];
        numbers = Arrays.stream(words[5].split(",")).map(Integer::valueOf).collect(Collectors.toSet());
        name = words[6];
        level = Long.parseLong(words[7]);
    }

    @Override
    boolean wants(Callee callee, int number) {
        return callee.id.equals(method) && numbers.contains(number);
    }

    @Override
    Change.Chosen handOver(Call call, String at, Object value, Supplier<Changes> changes) {
        Change change = at.equals(place) ? changes.get().named(name) : null;
        if (change == null) {
            return null;
        }
        return unchanged -> {
            try {
                Object changed = change.maker.make(Math.min(level, change.levels));
                hasChanged = true;
                return changed;
            } catch (Exception | LinkageError cannotBeMade) {
                return unchanged;
            }
        };
    }

    /** Where a generic type is erased, our stand-in for null fails a cast that checks nothing. */
    @Override
    boolean counts(Throwable failure) {
        return !(failure instanceof ClassCastException && name.startsWith(Changes.NOT_NULL));
    }

    @Override
    void report(Events events) {
        if (hasChanged) {
            events.report("changed", "", "");
        }
    }
}
