package suitelab.runner.isolation;

import java.util.BitSet;

/** One class of a {@link FreshLoader}, and what is known of its static state. */
final class LoadedClass {
    final Class<?> type;
    final int number;
    final boolean hasInitialiser;
    /** The jar or folder that holds it. */
    final String origin;
    /** What its initialiser did, with its supertypes as if it had named them. */
    final Trace initialiser = new Trace();
    /** The other classes whose initialisers have changed its state. */
    final BitSet changedBy = new BitSet();
    /** Null until the initialiser has ended. */
    Snapshot.Root root;

    LoadedClass(Class<?> type, ClassFiles.Loadable loadable) {
        this.type = type;
        number = loadable.file.number;
        hasInitialiser = loadable.file.hasInitialiser;
        origin = loadable.origin.getLocation().toString();
        // A static field is known by the class that the code names, which may only inherit it.
        Class<?> superclass = type.getSuperclass();
        if (superclass != null && superclass.getClassLoader() == type.getClassLoader()) {
            initialiser.used.set(Hooks.numberOf(superclass));
            initialiser.touched.set(Hooks.numberOf(superclass));
        }
        for (Class<?> implemented : type.getInterfaces()) {
            if (implemented.getClassLoader() == type.getClassLoader()) {
                initialiser.touched.set(Hooks.numberOf(implemented));
            }
        }
    }

    String name() {
        return type.getName();
    }
}
