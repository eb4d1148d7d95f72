package suitelab.observations;

import java.lang.reflect.Array;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Changes of arrays, collections, maps, optionals, streams and iterators: their size, their order and each element. */
final class ContainerChanges {
    private static final int MOST_ELEMENTS = 24;
    /** So many elements at the start, and the last, get all their changes. The others get their coarsest. */
    private static final int IN_FULL = 4;

    private static final int LARGEST = 100_000;
    private static final String EMPTIED = "the loss of all elements";
    private static final String EXTRA = "an extra element";
    private static final String ORDER = "a change in the order of the elements";
    private static final String WITHOUT_FIRST = "the loss of the first element";

    private final List<Object> elements;
    private final Class<?> elementType;
    private final Rebuilder rebuilder;
    private final Changes changes;

    private interface Rebuilder {
        Object of(List<Object> elements) throws Exception;
    }

    private ContainerChanges(Collection<?> elements, Class<?> elementType, Rebuilder rebuilder, Changes changes) {
        this.elements = new ArrayList<>(elements);
        this.elementType = elementType;
        this.rebuilder = rebuilder;
        this.changes = changes;
    }

    /** Returns false if the value is no container. The subject's own containers show themselves through their methods. */
    static boolean add(Object value, Changes changes) {
        if (value.getClass().isArray()) {
            addArray(value, changes);
        } else if (!Containers.isKnown(value)) {
            return false;
        } else if (value instanceof Collection) {
            addCollection((Collection<?>) value, changes);
        } else if (value instanceof Map) {
            addMap((Map<?, ?>) value, changes);
        } else if (value instanceof Map.Entry) {
            Map.Entry<?, ?> entry = (Map.Entry<?, ?>) value;
            changes.addPart(
                    "the value",
                    entry.getValue(),
                    Object.class,
                    true,
                    other -> new AbstractMap.SimpleEntry<>(entry.getKey(), other));
            changes.addPart(
                    "the key",
                    entry.getKey(),
                    Object.class,
                    false,
                    other -> new AbstractMap.SimpleEntry<>(other, entry.getValue()));
        } else if (value instanceof Optional) {
            changes.addPart(
                    "the optional", ((Optional<?>) value).orElse(null), Object.class, true, Optional::ofNullable);
        } else if (value instanceof Stream) {
            addUnread(() -> read((Stream<?>) value), List::stream, changes);
        } else if (value instanceof IntStream) {
            addUnread(
                    () -> read(((IntStream) value).boxed()), all -> all.stream().mapToInt(it -> (Integer) it), changes);
        } else if (value instanceof LongStream) {
            addUnread(
                    () -> read(((LongStream) value).boxed()),
                    all -> all.stream().mapToLong(it -> (Long) it),
                    changes);
        } else if (value instanceof DoubleStream) {
            addUnread(
                    () -> read(((DoubleStream) value).boxed()),
                    all -> all.stream().mapToDouble(it -> (Double) it),
                    changes);
        } else if (value instanceof Enumeration && !(value instanceof Iterator)) {
            addUnread(
                    () -> new ArrayList<>(Collections.list((Enumeration<?>) value)), Collections::enumeration, changes);
        } else if (value instanceof Iterator) {
            addUnread(() -> drain((Iterator<?>) value), List::listIterator, changes);
        } else {
            return false;
        }
        return true;
    }

    /** Up to `most` indices below `size`, evenly apart, with the first and the last. */
    static Set<Integer> spread(int size, int most) {
        Set<Integer> indices = new TreeSet<>();
        for (int step = 0; step < Math.min(size, most); step++) {
            indices.add(size <= most ? step : (int) ((long) step * (size - 1) / (most - 1)));
        }
        return indices;
    }

    /** In a large buffer, the elements that a call wrote may be none of those that {@link #spread} chooses. */
    static void addWrittenElements(Object before, Object after, Changes changes) {
        List<Integer> written = new ArrayList<>();
        for (int index = 0; index < Array.getLength(after); index++) {
            if (!Objects.equals(Array.get(before, index), Array.get(after, index))) {
                written.add(index);
            }
        }
        ContainerChanges array = ofArray(after, changes);
        for (int index : spread(written.size(), IN_FULL)) {
            if (!spread(Array.getLength(after), MOST_ELEMENTS).contains(written.get(index))) {
                array.addElement(written.get(index), false);
            }
        }
    }

    private static ContainerChanges ofArray(Object array, Changes changes) {
        Class<?> type = array.getClass().getComponentType();
        List<Object> elements = new ArrayList<>();
        for (int index = 0; index < Array.getLength(array); index++) {
            elements.add(Array.get(array, index));
        }
        return new ContainerChanges(elements, type, changed -> Containers.arrayOf(type, changed), changes);
    }

    private static void addArray(Object array, Changes changes) {
        if (Array.getLength(array) <= LARGEST) {
            ofArray(array, changes).addAll(true);
        }
    }

    private static void addCollection(Collection<?> all, Changes changes) {
        if (all.size() <= LARGEST) {
            boolean isOrdered = all instanceof List || all instanceof Deque || all instanceof LinkedHashSet;
            ContainerChanges container =
                    new ContainerChanges(all, Object.class, changed -> Containers.like(all, changed), changes);
            container.addAll(isOrdered || all instanceof SortedSet);
            changes.add(otherClass(all), () -> Containers.inOtherClass(all));
        }
    }

    private static void addMap(Map<?, ?> map, Changes changes) {
        if (map.size() <= LARGEST) {
            List<Object> entries = new ArrayList<>();
            map.forEach((key, value) -> entries.add(new AbstractMap.SimpleEntry<Object, Object>(key, value)));
            ContainerChanges container =
                    new ContainerChanges(entries, Map.Entry.class, changed -> Containers.like(map, changed), changes);
            container.addAll(map instanceof LinkedHashMap || map instanceof SortedMap);
            changes.add(otherClass(map), () -> Collections.synchronizedMap(new LinkedHashMap<>(map)));
        }
    }

    private static String otherClass(Object container) {
        return Containers.isReadOnly(container) ? "a copy that can be modified" : "the same elements in another class";
    }

    private void addAll(boolean isOrdered) {
        if (!isOrdered) {
            // So that "element 2" is the same one in every run.
            elements.sort(Comparator.comparing(element -> Digest.of(element, changes.suite)));
        }
        if (!elements.isEmpty()) {
            add(EMPTIED, List::clear);
        }
        changes.add(EXTRA, () -> {
            Object extra = extraElement();
            return edited(changed -> changed.add(extra));
        });
        if (elements.size() > 1) {
            add("the loss of the last element", changed -> changed.remove(changed.size() - 1))
                    .refining(EMPTIED);
            add(WITHOUT_FIRST, changed -> changed.remove(0)).refining(EMPTIED);
        }
        if (!elements.isEmpty() && isOrdered) {
            add("a repeated element", changed -> changed.add(changed.get(changed.size() - 1)))
                    .refining(EXTRA);
        }
        if (isOrdered
                && elements.stream()
                                .limit(MOST_ELEMENTS)
                                .map(it -> Digest.of(it, changes.suite))
                                .distinct()
                                .count()
                        > 1) {
            add(ORDER, changed -> Collections.rotate(changed, 1));
            add(
                    "a swap of the last two elements",
                    changed -> Collections.swap(changed, changed.size() - 2, changed.size() - 1));
        }
        boolean isOfWholeNumbers =
                elementType.isPrimitive() && elementType != double.class && elementType != float.class;
        for (int index : spread(elements.size(), MOST_ELEMENTS)) {
            boolean inFull = !isOfWholeNumbers && (index < IN_FULL || index == elements.size() - 1);
            addElement(index, inFull);
        }
        changes.madeOnCopy(() -> rebuilder.of(elements));
    }

    private void addElement(int index, boolean inFull) {
        changes.addPart(
                "element " + (index + 1),
                elements.get(index),
                elementType,
                inFull,
                other -> edited(changed -> changed.set(index, other)));
    }

    /** Like one of the elements, the last by choice, and equal to none: a set or a map would not take a repeat. */
    private Object extraElement() throws Exception {
        if (elements.isEmpty()) {
            return Forgery.sample(elementType);
        }
        Object last = elements.get(elements.size() - 1);
        if (last instanceof Map.Entry && elementType == Map.Entry.class) {
            List<Object> keys = elements.stream()
                    .map(entry -> ((Map.Entry<?, ?>) entry).getKey())
                    .collect(Collectors.toList());
            return new AbstractMap.SimpleEntry<>(unlikeAll(keys), ((Map.Entry<?, ?>) last).getValue());
        }
        return unlikeAll(elements);
    }

    private Object unlikeAll(List<Object> values) throws Exception {
        for (int index = values.size() - 1; index >= Math.max(0, values.size() - MOST_ELEMENTS); index--) {
            Object value = values.get(index);
            for (Change change : value == null ? new ArrayList<Change>() : changes.ofStandIn(value).list) {
                if (!change.name.equals(Changes.NULL) && !change.name.equals(Changes.COPY)) {
                    Object changed = change.maker.make(change.levels);
                    if (!values.contains(changed)) {
                        return changed;
                    }
                }
            }
        }
        return values.get(values.size() - 1);
    }

    private Change add(String name, Consumer<List<Object>> edit) {
        return changes.add(name, () -> edited(edit));
    }

    private Object edited(Consumer<List<Object>> edit) throws Exception {
        List<Object> changed = new ArrayList<>(elements);
        edit.accept(changed);
        return rebuilder.of(changed);
    }

    /** A stream or an iterator can be read only once, so its changes are named before its elements are known. */
    private static void addUnread(Callable<List<Object>> reader, Rebuilder rebuilder, Changes changes) {
        List<String> beginnings = Arrays.asList(EMPTIED, EXTRA, WITHOUT_FIRST, ORDER);
        for (String name : beginnings) {
            changes.add(name, () -> rebuilder.of(changedList(reader.call(), name, changes)));
        }
        for (int number = 1; number <= IN_FULL; number++) {
            String ending = " in element " + number;
            changes.add("a change" + ending, () -> rebuilder.of(changedList(reader.call(), ending, changes)))
                    .refining(EMPTIED);
        }
        changes.madeOnCopy(() -> rebuilder.of(reader.call()));
    }

    /** With the first change whose name ends so, or as it is if there is none. */
    @SuppressWarnings("unchecked")
    private static List<Object> changedList(List<Object> elements, String ending, Changes changes) throws Exception {
        for (Change change : changes.ofStandIn(elements).list) {
            if (change.name.endsWith(ending)) {
                return (List<Object>) change.maker.make(1);
            }
        }
        return elements;
    }

    private static List<Object> read(Stream<?> stream) {
        return stream.limit(LARGEST).collect(Collectors.<Object>toList());
    }

    private static List<Object> drain(Iterator<?> iterator) {
        List<Object> elements = new ArrayList<>();
        while (elements.size() < LARGEST && iterator.hasNext()) {
            elements.add(iterator.next());
        }
        return elements;
    }
}
