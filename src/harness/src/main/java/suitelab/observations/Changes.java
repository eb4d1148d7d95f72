package suitelab.observations;

import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** The changes that one value allows. Each makes a new value, and leaves the subject's own alone. The coarsest comes first. */
final class Changes {
    static final String NULL = "a null";
    static final String NOT_NULL = "a value in place of null";
    static final String COPY = "an equal copy";
    /** Parts of parts get all their changes; what lies deeper gets only its coarsest. */
    private static final int DEEPEST = 2;

    final List<Change> list = new ArrayList<>();
    final SuiteClasses suite;
    /** The declared type, which every changed value must have. */
    final Class<?> type;

    private final int depth;
    /** Whether the fields of an object are changed too. */
    final boolean withFields;

    interface Rebuilder {
        Object around(Object changedPart) throws Exception;
    }

    private Changes(Class<?> type, SuiteClasses suite, int depth, boolean withFields) {
        this.type = type;
        this.suite = suite;
        this.depth = depth;
        this.withFields = withFields && depth < DEEPEST;
    }

    static Changes none() {
        return new Changes(Object.class, null, 0, false);
    }

    static Changes single(String name, Callable<Object> maker) {
        Changes changes = none();
        changes.add(name, maker);
        return changes;
    }

    static Changes of(Object value, Class<?> type, SuiteClasses suite) {
        return new Changes(type, suite, 0, true).fill(value);
    }

    /** Other classes' objects show themselves through their own methods, as does an object that returns itself. */
    static Changes ofResult(Call call, Class<?> type, SuiteClasses suite) {
        Object result = call.result;
        if (call.callee.isConstant() && !call.isUnderTest) {
            return none();
        }
        // A framework's own classes, such as a page of results, are not tapped.
        boolean isFromAFramework = call.receiver != null && suite.isOfAFramework(call.receiver, call.callee);
        boolean withFields = (call.isUnderTest || isFromAFramework) && result != call.receiver;
        Changes changes = new Changes(type, suite, 0, withFields).fill(result);
        if (call.isUnderTest && !Digest.isPlainValue(result)) {
            changes.addSource("the object itself in place of a new one", call.receiver, result);
            for (int index = 0; index < call.arguments.length; index++) {
                changes.addSource(
                        "argument " + (index + 1) + " itself in place of a new object", call.arguments[index], result);
            }
        }
        Object earlier = call.earlierResult;
        if (earlier != null && Digest.of(earlier, suite) != Digest.of(result, suite)) {
            changes.add("the same answer as to the call before", () -> earlier).isLastResort = true;
        }
        return changes;
    }

    /** For what was written to an object, which cannot become null or another object. */
    static Changes ofContent(Object before, Object after, SuiteClasses suite) {
        if (after == null) {
            return none();
        }
        Changes changes = of(after, after.getClass(), suite);
        changes.remove(NULL);
        changes.remove(COPY);
        if (after.getClass().isArray()) {
            ContainerChanges.addWrittenElements(before, after, changes);
        }
        return changes;
    }

    /** The changes of a value that stands in for this one, such as the list of what an iterator gives. */
    Changes ofStandIn(Object value) {
        return new Changes(value.getClass(), suite, depth, withFields).fill(value);
    }

    private Changes fill(Object value) {
        try {
            if (value == null) {
                add(NOT_NULL, () -> Forgery.sample(type));
                return this;
            }
            if (ResponseChanges.add(value, this)) {
                return this;
            }
            boolean hasContent = TextChanges.add(value, this)
                    || NumberChanges.add(value, this)
                    || ValueChanges.add(value, this)
                    || ContainerChanges.add(value, this);
            if (!type.isPrimitive()) {
                add(NULL, () -> null);
                addNewBox(value);
            }
            if (!hasContent) {
                ObjectChanges.add(value, this);
            }
        } catch (RuntimeException | LinkageError cannotBeRead) {
            // The changes that were found so far stand.
        }
        return this;
    }

    /** A test may check that a `Character` or an `Integer` comes from a cache. */
    private void addNewBox(Object value) {
        Class<?> primitive = MethodType.methodType(value.getClass()).unwrap().returnType();
        if (depth == 0 && primitive.isPrimitive()) {
            add(COPY, () -> value.getClass().getConstructor(primitive).newInstance(value));
        }
    }

    Change add(String name, Callable<Object> maker) {
        return add(name, 1, level -> maker.call());
    }

    Change add(String name, long levels, Change.Maker maker) {
        Class<?> boxed = MethodType.methodType(type).wrap().returnType();
        Change change = new Change(name, levels, level -> boxed.cast(maker.make(level)));
        list.add(change);
        return change;
    }

    /**
     * Adds the changes of a part, such as an element or a field. Returns the coarsest, which the others
     * refine, or null if the part has none.
     */
    Change addPart(String where, Object part, Class<?> declared, boolean inFull, Rebuilder rebuilder) {
        Change coarsest = null;
        List<Change> inner = depth > DEEPEST
                ? new ArrayList<>()
                : new Changes(declared, suite, depth + 1, withFields).fill(part).list;
        for (Change change : inner) {
            Change added = add(
                    change.name + " in " + where, change.levels, level -> rebuilder.around(change.maker.make(level)));
            if (coarsest == null) {
                coarsest = added;
            } else {
                added.refines = change.refines.isEmpty() ? coarsest.name : change.refines + " in " + where;
            }
            if (!inFull || depth == DEEPEST) {
                break;
            }
        }
        return coarsest;
    }

    /** Adds the changes of a part that a test may look at all by itself, so that none of them refines another part's. */
    void addWhole(String where, Object part, Rebuilder rebuilder) {
        for (Change change : of(part, Object.class, suite).list) {
            add(change.name + " in " + where, change.levels, level -> rebuilder.around(change.maker.make(level)))
                    .refining(change.refines.isEmpty() ? "" : change.refines + " in " + where);
        }
    }

    /** For a value whose other changes are made on a copy: the copy is a change of its own. */
    void madeOnCopy(Callable<Object> copy) {
        add(COPY, copy);
    }

    /** The same changes, each of which does more with its value. */
    Changes then(Rebuilder more) {
        Changes changes = none();
        for (Change change : list) {
            changes.add(change.name, change.levels, level -> more.around(change.maker.make(level)))
                    .refining(change.refines);
        }
        return changes;
    }

    Change named(String name) {
        return list.stream()
                .filter(change -> change.name.equals(name))
                .findFirst()
                .orElse(null);
    }

    private void addSource(String name, Object source, Object result) {
        if (source != null
                && source != result
                && source.getClass() == result.getClass()
                && Digest.of(source, suite) == Digest.of(result, suite)) {
            add(name, () -> source);
        }
    }

    private void remove(String name) {
        list.removeIf(change -> change.name.equals(name));
        for (Change change : list) {
            change.refines = change.refines.equals(name) ? "" : change.refines;
        }
    }
}
