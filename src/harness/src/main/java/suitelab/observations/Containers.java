package suitelab.observations;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** Builds a container that differs from a given one in its elements, and in as little else as it can. */
final class Containers {
    private static final String GUAVA = "com.google.common.collect.";

    private Containers() {}

    static boolean isKnown(Object value) {
        return Forgery.isFromJdk(value.getClass()) || guavaType(value) != null;
    }

    static Object arrayOf(Class<?> type, List<Object> elements) {
        Object array = Array.newInstance(type, elements.size());
        for (int index = 0; index < elements.size(); index++) {
            Array.set(array, index, elements.get(index));
        }
        return array;
    }

    @SuppressWarnings("unchecked")
    static Object like(Collection<?> model, List<Object> elements) throws ReflectiveOperationException {
        if (guavaType(model) != null) {
            return guavaType(model).getMethod("copyOf", Collection.class).invoke(null, elements);
        }
        Collection<Object> copy = (Collection<Object>) cloneOf(model);
        if (copy == null) {
            copy = model instanceof SortedSet
                    ? new TreeSet<>(((SortedSet<Object>) model).comparator())
                    : model instanceof Set
                            ? new LinkedHashSet<>()
                            : model instanceof Queue ? new LinkedList<>() : new ArrayList<>();
        }
        copy.clear();
        copy.addAll(elements);
        if (!isReadOnly(model)) {
            return copy;
        }
        return model instanceof SortedSet
                ? Collections.unmodifiableSortedSet((SortedSet<?>) copy)
                : model instanceof Set
                        ? Collections.unmodifiableSet((Set<?>) copy)
                        : model instanceof List
                                ? Collections.unmodifiableList((List<?>) copy)
                                : Collections.unmodifiableCollection(copy);
    }

    @SuppressWarnings("unchecked")
    static Object like(Map<?, ?> model, List<Object> entries) throws ReflectiveOperationException {
        Map<Object, Object> copy = (Map<Object, Object>) cloneOf(model);
        if (copy == null) {
            copy = model instanceof SortedMap
                    ? new TreeMap<>(((SortedMap<Object, ?>) model).comparator())
                    : new LinkedHashMap<>();
        }
        copy.clear();
        for (Object entry : entries) {
            copy.put(((Map.Entry<?, ?>) entry).getKey(), ((Map.Entry<?, ?>) entry).getValue());
        }
        if (guavaType(model) != null) {
            return guavaType(model).getMethod("copyOf", Map.class).invoke(null, copy);
        } else if (!isReadOnly(model)) {
            return copy;
        }
        return model instanceof SortedMap
                ? Collections.unmodifiableSortedMap((SortedMap<?, ?>) copy)
                : Collections.unmodifiableMap(copy);
    }

    /** Null if no public class of its own has a public `clone`. A large `EnumSet`'s own class is not public. */
    private static Object cloneOf(Object model) {
        for (Class<?> type = model.getClass(); type != null; type = type.getSuperclass()) {
            try {
                return type.getMethod("clone").invoke(model);
            } catch (ReflectiveOperationException notHere) {
                // A superclass may declare it too.
            }
        }
        return null;
    }

    static Collection<?> inOtherClass(Collection<?> all) {
        return all instanceof Set
                ? Collections.synchronizedSet(new LinkedHashSet<>(all))
                : Collections.synchronizedList(new ArrayList<>(all));
    }

    static boolean isReadOnly(Object model) {
        return model.getClass().getName().matches(".*(Unmodifiable|Immutable|Empty|Singleton).*");
    }

    private static Class<?> guavaType(Object value) {
        for (Class<?> type = value.getClass();
                type != null && type.getName().startsWith(GUAVA);
                type = type.getSuperclass()) {
            if (type.getSimpleName().matches("Immutable(List|Set|Map)")) {
                return type;
            }
        }
        return null;
    }
}
