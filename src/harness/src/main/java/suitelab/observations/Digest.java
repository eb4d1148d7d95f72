package suitelab.observations;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collection;
import java.util.Date;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A hash of an object's state that is the same in every JVM. It reads fields, and calls no method of the subject's. */
final class Digest {
    private static final int DEEPEST = 6;
    private static final int MOST_OBJECTS = 1000;
    private static final int MOST_ELEMENTS = 200;

    private final SuiteClasses suite;
    /** The objects on the way to the present one. */
    private final Map<Object, Object> open = new IdentityHashMap<>();

    private int visited;

    private Digest(SuiteClasses suite) {
        this.suite = suite;
    }

    static long of(Object value, SuiteClasses suite) {
        try {
            return new Digest(suite).hash(value);
        } catch (RuntimeException | LinkageError changedMeanwhile) {
            return 0;
        }
    }

    /** A value of the JDK's whose text says all about it. */
    static boolean isPlainValue(Object value) {
        if (value == null || value instanceof Enum || value instanceof Class) {
            return true;
        }
        return Forgery.isFromJdk(value.getClass())
                && (value instanceof Number
                        || value instanceof CharSequence
                        || value instanceof Boolean
                        || value instanceof Character
                        || value.getClass().getName().startsWith("java.time.")
                        || value instanceof java.util.Locale
                        || value instanceof java.net.URI
                        || value instanceof java.nio.charset.Charset);
    }

    private long hash(Object value) {
        if (value instanceof Enum) {
            return mix(1, ((Enum<?>) value).name().hashCode());
        } else if (isPlainValue(value)) {
            // 20, 20L and "20" are three values.
            return mix(
                    value == null ? 0 : value.getClass().getName().hashCode(),
                    String.valueOf(value).hashCode());
        }
        if (open.size() == DEEPEST
                || ++visited > MOST_OBJECTS
                || suite.isMock(value)
                || open.put(value, value) != null) {
            return 2;
        }
        long hash = value.getClass().isArray()
                ? hashArray(value)
                : Forgery.isFromJdk(value.getClass()) ? hashThroughMethods(value) : hashFields(value);
        open.remove(value);
        return hash;
    }

    private long hashArray(Object array) {
        if (array.getClass().getComponentType().isPrimitive()) {
            return mix(Array.getLength(array), Arrays.deepHashCode(new Object[] {array}));
        }
        return hashElements(Arrays.asList((Object[]) array));
    }

    private long hashThroughMethods(Object value) {
        if (value instanceof Collection) {
            return hashElements((Collection<?>) value);
        } else if (value instanceof Map) {
            return hashElements(((Map<?, ?>) value).entrySet());
        } else if (value instanceof Map.Entry) {
            return mix(hash(((Map.Entry<?, ?>) value).getKey()), hash(((Map.Entry<?, ?>) value).getValue()));
        } else if (value instanceof Optional) {
            return mix(3, hash(((Optional<?>) value).orElse(null)));
        } else if (value instanceof Date) {
            return ((Date) value).getTime();
        } else if (value instanceof Calendar) {
            return ((Calendar) ((Calendar) value).clone()).getTimeInMillis();
        } else if (value instanceof Throwable) {
            return mix(value.getClass().getName().hashCode(), hash(((Throwable) value).getMessage()));
        } else if (value instanceof java.io.StringWriter || value instanceof java.io.ByteArrayOutputStream) {
            return value.toString().hashCode();
        }
        return 4;
    }

    /** A set's order may follow from where its elements lie in memory, so it does not count. */
    private long hashElements(Collection<?> elements) {
        long hash = elements.size();
        int count = 0;
        for (Object element : elements) {
            if (++count > MOST_ELEMENTS) {
                break;
            }
            hash = elements instanceof Set ? hash + hash(element) : mix(hash, hash(element));
        }
        return hash;
    }

    /** The suite's own classes and fields are wording. */
    private long hashFields(Object value) {
        long hash = suite.declares(value.getClass()) || Forgery.isHidden(value.getClass())
                ? 5
                : value.getClass().getName().hashCode();
        for (Field field : Forgery.fieldsOf(value.getClass())) {
            if (!Forgery.isFromJdk(field.getDeclaringClass()) && !suite.declares(field.getDeclaringClass())) {
                hash = mix(hash, hash(Forgery.get(field, value)));
            }
        }
        return hash;
    }

    private static long mix(long hash, long more) {
        long mixed = (hash * 31 + more) * 0x9E3779B97F4A7C15L;
        return mixed ^ mixed >>> 29;
    }
}
