package suitelab.runner.isolation;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;

/** Copies of static fields and of all that they reach, by which a change is found and undone in place. */
final class Snapshot {
    private static final int MOST_OBJECTS = 1_000_000;

    private final Map<Object, Copy> copies = new IdentityHashMap<>();
    private final Map<Class<?>, Layout> layouts = new HashMap<>();
    private final List<Copy.OfThreadLocal> threadLocals = new ArrayList<>();
    private int walks;
    /** Rises when a copy gets other children. */
    private int version;

    /** The static state of one class. */
    final class Root {
        private final Copy statics;
        /** The copies under it that can change, as of {@link #listedAt}. */
        private List<Copy> mutable;

        private int listedAt = -1;

        private Root(Copy statics) {
            this.statics = statics;
        }

        boolean canChange() {
            return !mutable().isEmpty();
        }

        boolean hasChanged() {
            for (Copy copy : mutable()) {
                if (copy.hasChanged()) {
                    return true;
                }
            }
            return false;
        }

        /** Returns false if something could not be put back. */
        boolean restore() {
            boolean isWhole = true;
            for (Copy copy : mutable()) {
                isWhole &= !copy.hasChanged() || copy.restore();
            }
            return isWhole;
        }

        /** Takes the present state for the one to go back to. */
        void keepChanges() {
            for (Copy copy : mutable()) {
                if (copy.hasChanged()) {
                    save(copy);
                    version++;
                }
            }
        }

        private List<Copy> mutable() {
            if (listedAt != version) {
                mutable = mutableUnder(statics);
                listedAt = version;
            }
            return mutable;
        }
    }

    /** As its static fields are now. */
    Root take(Class<?> type) {
        Copy statics = new Copy.OfFields(type, Layout.ofStatics(type));
        save(statics);
        return new Root(statics);
    }

    /** For a class without an initialiser, whose static fields start as null and zero. */
    Root takeAsLoaded(Class<?> type) {
        Copy statics = new Copy.OfFields(type, Layout.ofStatics(type));
        statics.children = new Copy[0];
        return new Root(statics);
    }

    boolean holds(Object object) {
        return copies.containsKey(object);
    }

    /** Gives the calling thread the values that initialisers gave it. */
    void setThreadLocals() {
        for (Copy.OfThreadLocal variable : threadLocals) {
            variable.setAgain();
        }
    }

    /** With every object under it that has no copy yet. */
    private void save(Copy top) {
        Deque<Copy> open = new ArrayDeque<>();
        open.push(top);
        while (!open.isEmpty()) {
            Copy copy = open.pop();
            copy.save();
            List<Copy> children = new ArrayList<>();
            for (Object held : copy.held()) {
                Copy child = held == null ? null : copies.get(held);
                if (child == null && held != null) {
                    child = newCopy(held);
                    if (child != null) {
                        open.push(child);
                    }
                }
                if (child != null) {
                    children.add(child);
                }
            }
            copy.children = children.toArray(new Copy[0]);
        }
    }

    /** Null for a leaf. */
    private Copy newCopy(Object original) {
        Class<?> type = original.getClass();
        Copy copy;
        if (type.isArray()) {
            copy = new Copy.OfArray(original);
        } else if (original instanceof ThreadLocal) {
            copy = new Copy.OfThreadLocal(original);
            threadLocals.add((Copy.OfThreadLocal) copy);
        } else {
            if (!layouts.containsKey(type)) {
                layouts.put(type, Layout.ofObjects(type));
            }
            if (layouts.get(type) == null
                    || original instanceof ForkJoinPool && original == ForkJoinPool.commonPool()) {
                return null;
            }
            copy = new Copy.OfFields(original, layouts.get(type));
        }
        if (copies.size() == MOST_OBJECTS) {
            throw new IllegalStateException("static fields reach more than " + MOST_OBJECTS + " objects");
        }
        copies.put(original, copy);
        return copy;
    }

    private List<Copy> mutableUnder(Copy top) {
        List<Copy> mutable = new ArrayList<>();
        Deque<Copy> open = new ArrayDeque<>();
        walks++;
        open.push(top);
        while (!open.isEmpty()) {
            Copy copy = open.pop();
            if (copy.canChange()) {
                mutable.add(copy);
            }
            for (Copy child : copy.children) {
                if (child.visit != walks) {
                    child.visit = walks;
                    open.push(child);
                }
            }
        }
        return mutable;
    }
}
