package suitelab.observations;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;

/** Changes of a thrown exception: its absence, its class, its message and its cause. */
final class ExceptionChanges {
    private static final Field MESSAGE = Forgery.field(Throwable.class, "detailMessage");
    private static final Field CAUSE = Forgery.field(Throwable.class, "cause");

    /** No test expects this class by name. */
    private static final class Unexpected extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private ExceptionChanges() {}

    /** For a call that throws nothing. A test misses it only if it swallows exceptions. */
    static Changes unexpected() {
        return Changes.single("an unexpected exception", Unexpected::new);
    }

    static Changes of(Throwable thrown) {
        Changes changes = Changes.none();
        changes.add("the absence of the exception", () -> null);
        addClasses(thrown, "the exception", changed -> changed, changes);
        addMessage(thrown, changes);
        Throwable cause = thrown.getCause();
        if (cause == null) {
            changes.add("a new cause of the exception", () -> with(thrown, CAUSE, new Unexpected()));
            return changes;
        }
        String withoutCause = "the loss of the cause of the exception";
        changes.add(withoutCause, () -> with(thrown, CAUSE, null));
        Changes ofCause = Changes.none();
        addClasses(cause, "the cause of the exception", changed -> with(thrown, CAUSE, changed), ofCause);
        ofCause.add(
                "another message in the cause of the exception", () -> with(thrown, CAUSE, with(cause, MESSAGE, "x")));
        ofCause.add(
                "an equal copy of the cause of the exception",
                () -> with(thrown, CAUSE, recast(cause, realClass(cause))));
        ofCause.list.forEach(change -> changes.list.add(change.refining(withoutCause)));
        return changes;
    }

    static void addMessage(Throwable thrown, Changes changes) {
        String message = (String) Forgery.get(MESSAGE, thrown);
        if (message == null) {
            changes.add("a new message in the exception", () -> with(thrown, MESSAGE, "x"));
            return;
        }
        Changes ofText = Changes.none();
        TextChanges.add(message, text -> with(thrown, MESSAGE, text), ofText);
        ofText.add("a null text", () -> with(thrown, MESSAGE, null));
        for (Change change : ofText.list) {
            changes.add(asMessage(change.name), 1, change.maker).refining(asMessage(change.refines));
        }
    }

    private static String asMessage(String name) {
        return name.isEmpty() ? name : name.replaceFirst("text$", "message") + " of the exception";
    }

    private static void addClasses(Throwable thrown, String what, Changes.Rebuilder rebuilder, Changes changes) {
        Class<?> real = realClass(thrown);
        for (Class<?> type = real.getSuperclass(); type != Object.class; type = type.getSuperclass()) {
            Class<?> ancestor = type;
            if (!isEvoSuites(ancestor)) {
                changes.add("a mere " + ancestor.getSimpleName() + " in place of " + what, () -> {
                    boolean isAbstract = Modifier.isAbstract(ancestor.getModifiers());
                    return rebuilder.around(recast(thrown, isAbstract ? Forgery.subclassOf(ancestor) : ancestor));
                });
            }
        }
        changes.add("a subclass in place of " + what, () -> rebuilder.around(recast(thrown, Forgery.subclassOf(real))));
    }

    /** EvoSuite's runtime throws its own subclass of each of the JDK's exceptions. */
    private static Class<?> realClass(Throwable thrown) {
        Class<?> type = thrown.getClass();
        while (isEvoSuites(type)) {
            type = type.getSuperclass();
        }
        return type;
    }

    private static boolean isEvoSuites(Class<?> type) {
        return type.getName().startsWith("org.evosuite.");
    }

    private static Throwable with(Throwable thrown, Field field, Object value) {
        Throwable copy = recast(thrown, realClass(thrown));
        Forgery.set(field, copy, value);
        return copy;
    }

    /** An exception of another class, with all the fields that the two share. */
    private static Throwable recast(Throwable thrown, Class<?> type) {
        Throwable other = (Throwable) Forgery.allocate(type);
        StackTraceElement[] trace = thrown.getStackTrace();
        for (Field field : Forgery.fieldsOf(type)) {
            if (field.getDeclaringClass().isInstance(thrown) && !isEvoSuites(field.getDeclaringClass())) {
                Forgery.set(field, other, Forgery.get(field, thrown));
            }
        }
        Forgery.set(Forgery.field(Throwable.class, "stackTrace"), other, trace);
        Forgery.set(CAUSE, other, thrown.getCause());
        return other;
    }
}
