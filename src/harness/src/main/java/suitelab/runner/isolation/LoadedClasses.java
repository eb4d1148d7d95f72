package suitelab.runner.isolation;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** The classes of one loader by their numbers, and how their initialisers depend on each other. */
final class LoadedClasses {
    private final List<LoadedClass> byNumber = new ArrayList<>();

    void add(LoadedClass loaded) {
        while (byNumber.size() <= loaded.number) {
            byNumber.add(null);
        }
        byNumber.set(loaded.number, loaded);
    }

    /** Null for one that this loader has not defined. */
    LoadedClass get(int number) {
        return number < byNumber.size() ? byNumber.get(number) : null;
    }

    List<LoadedClass> among(BitSet numbers) {
        List<LoadedClass> found = new ArrayList<>();
        for (int number = numbers.nextSetBit(0); number >= 0; number = numbers.nextSetBit(number + 1)) {
            if (get(number) != null) {
                found.add(get(number));
            }
        }
        return found;
    }

    /** These classes, and all that initialising them initialises. */
    BitSet usedWith(BitSet start) {
        return closure(start, false);
    }

    /** These classes, and all with which they may share an object, because their initialisers have touched those. */
    BitSet touchedWith(BitSet start) {
        return closure(start, true);
    }

    private BitSet closure(BitSet start, boolean byTouches) {
        BitSet found = new BitSet();
        BitSet open = (BitSet) start.clone();
        for (int number = open.nextSetBit(0); number >= 0; number = open.nextSetBit(0)) {
            found.set(number);
            LoadedClass loaded = get(number);
            if (loaded != null) {
                open.or(byTouches ? loaded.initialiser.touched : loaded.initialiser.used);
            }
            open.andNot(found);
        }
        return found;
    }
}
