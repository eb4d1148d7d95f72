package suitelab.observations;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.io.Writer;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.ParsePosition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collection;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/** An object of the JDK's that a test gave to the subject, and that the subject may write to. */
final class Sink {
    /** Copying more than this around every call would take too long. */
    private static final int LARGEST = 1 << 16;

    private final Object target;
    private final Callable<Object> reader;
    private final Overwriter overwriter;
    /** A writer or stream around the target, which may not have passed everything on yet. */
    private Object wrapper;

    private interface Overwriter {
        void overwrite(Object content) throws Exception;
    }

    private Sink(Object target, Callable<Object> reader, Overwriter overwriter) {
        this.target = target;
        this.reader = reader;
        this.overwriter = overwriter;
    }

    /** Null for an object whose content we cannot read and set. */
    static Sink of(Object given) {
        if (given.getClass().isArray()) {
            return Array.getLength(given) > LARGEST ? null : ofArray(given);
        } else if (!Forgery.isFromJdk(given.getClass())) {
            return null;
        } else if (given instanceof Collection || given instanceof Map) {
            return ofContainer(given);
        } else if (given instanceof StringBuilder) {
            return new Sink(
                    given,
                    given::toString,
                    text -> ((StringBuilder) given).replace(0, Integer.MAX_VALUE, (String) text));
        } else if (given instanceof StringBuffer) {
            return new Sink(
                    given,
                    given::toString,
                    text -> ((StringBuffer) given).replace(0, Integer.MAX_VALUE, (String) text));
        } else if (given instanceof StringWriter) {
            return of(((StringWriter) given).getBuffer());
        } else if (given instanceof ByteArrayOutputStream) {
            return ofBytes((ByteArrayOutputStream) given);
        } else if (given instanceof Writer || given instanceof OutputStream) {
            return ofWrapper(given);
        } else if (given instanceof ByteBuffer) {
            return ((ByteBuffer) given).hasArray() ? of(((ByteBuffer) given).array()) : null;
        } else if (given instanceof File || given instanceof Path) {
            return ofFile(given, new File(given.toString()));
        }
        return ofHolder(given);
    }

    private static Sink ofArray(Object array) {
        return new Sink(
                array,
                () -> Forgery.copyOfArray(array),
                other -> System.arraycopy(other, 0, array, 0, Array.getLength(array)));
    }

    @SuppressWarnings("unchecked")
    private static Sink ofContainer(Object given) {
        if (given instanceof Map) {
            Map<Object, Object> map = (Map<Object, Object>) given;
            return new Sink(map, () -> map.size() > LARGEST ? null : new LinkedHashMap<>(map), other -> {
                map.clear();
                map.putAll((Map<?, ?>) other);
            });
        }
        Collection<Object> all = (Collection<Object>) given;
        Callable<Object> copy = () ->
                all.size() > LARGEST ? null : all instanceof Set ? new LinkedHashSet<>(all) : new ArrayList<>(all);
        return new Sink(all, copy, other -> {
            // A list from Arrays.asList can be sorted, but not cleared.
            if (all instanceof java.util.List && all.size() == ((Collection<?>) other).size()) {
                java.util.Iterator<?> next = ((Collection<?>) other).iterator();
                ((java.util.List<Object>) all).replaceAll(old -> next.next());
            } else {
                all.clear();
                all.addAll((Collection<?>) other);
            }
        });
    }

    /** Bytes are changed as a text of one character each. */
    private static Sink ofBytes(ByteArrayOutputStream bytes) {
        return new Sink(bytes, () -> bytes.size() > LARGEST ? null : bytes.toString("ISO-8859-1"), text -> {
            bytes.reset();
            bytes.write(((String) text).getBytes(StandardCharsets.ISO_8859_1));
        });
    }

    private static Sink ofFile(Object given, File file) {
        Callable<Object> read = () -> file.isFile() && file.length() <= LARGEST
                ? new String(Files.readAllBytes(file.toPath()), StandardCharsets.ISO_8859_1)
                : null;
        return new Sink(
                given, read, text -> Files.write(file.toPath(), ((String) text).getBytes(StandardCharsets.ISO_8859_1)));
    }

    /** The JDK's writers and streams keep the next one in a field of one of these names. */
    private static Sink ofWrapper(Object wrapper) {
        for (Field field : Forgery.fieldsOf(wrapper.getClass())) {
            Object inner = Arrays.asList("out", "se").contains(field.getName()) ? Forgery.get(field, wrapper) : null;
            Sink sink = inner == null ? null : of(inner);
            if (sink != null) {
                sink.wrapper = wrapper;
                return sink;
            }
        }
        return null;
    }

    @SuppressWarnings("unchecked")
    private static Sink ofHolder(Object given) {
        if (given instanceof AtomicInteger) {
            return new Sink(given, ((AtomicInteger) given)::get, value -> ((AtomicInteger) given).set((Integer) value));
        } else if (given instanceof AtomicLong) {
            return new Sink(given, ((AtomicLong) given)::get, value -> ((AtomicLong) given).set((Long) value));
        } else if (given instanceof AtomicBoolean) {
            return new Sink(given, ((AtomicBoolean) given)::get, value -> ((AtomicBoolean) given).set((Boolean) value));
        } else if (given instanceof AtomicReference) {
            return new Sink(given, ((AtomicReference<?>) given)::get, ((AtomicReference<Object>) given)::set);
        } else if (given instanceof Date) {
            return new Sink(given, ((Date) given)::getTime, time -> ((Date) given).setTime((Long) time));
        } else if (given instanceof Calendar) {
            Calendar calendar = (Calendar) given;
            return new Sink(
                    given,
                    () -> ((Calendar) calendar.clone()).getTimeInMillis(),
                    time -> calendar.setTimeInMillis((Long) time));
        } else if (given instanceof ParsePosition) {
            return new Sink(
                    given,
                    ((ParsePosition) given)::getIndex,
                    index -> ((ParsePosition) given).setIndex((Integer) index));
        }
        return null;
    }

    boolean isSameAs(Sink other) {
        return target == other.target;
    }

    /** A copy of what it holds now; null if that cannot be read. */
    Object content() {
        try {
            return reader.call();
        } catch (Exception unreadable) {
            return null;
        }
    }

    Changes changes(Object before, Object after, SuiteClasses suite) {
        Changes changes = Changes.ofContent(before, after, suite);
        return changes.then(content -> {
            overwriter.overwrite(content);
            return content;
        });
    }

    boolean mayHoldBackWritesOf(Object[] arguments) {
        return wrapper != null && Arrays.stream(arguments).anyMatch(argument -> argument == wrapper);
    }

    Changes extraWrite() {
        return Changes.single(TextChanges.LONGER, this::writeOneMore);
    }

    private Object writeOneMore() throws IOException {
        if (wrapper instanceof Writer) {
            ((Writer) wrapper).write('x');
        } else {
            ((OutputStream) wrapper).write('x');
        }
        return null;
    }
}
