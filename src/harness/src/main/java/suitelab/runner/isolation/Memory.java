package suitelab.runner.isolation;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import sun.misc.Unsafe;

/** Reads and writes any field of any object, which reflection does not for the JDK's classes. */
final class Memory {
    /** What {@link #valueOf} gives for a thread-local variable that has none. */
    static final Object ABSENT = new Object();

    private static final Unsafe UNSAFE;
    private static final MethodHandle OFFSET_IN_OBJECT;
    private static final MethodHandle OFFSET_IN_CLASS;
    private static final Thread TEST_THREAD = Thread.currentThread();
    private static final long[] THREAD_LOCALS;
    private static final long TABLE;
    private static final long VALUE;

    static {
        try {
            Field instance = Unsafe.class.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            UNSAFE = (Unsafe) instance.get(null);
            OFFSET_IN_OBJECT = findOffsets("objectFieldOffset");
            OFFSET_IN_CLASS = findOffsets("staticFieldOffset");
            THREAD_LOCALS = new long[] {
                offsetOf(Thread.class.getDeclaredField("threadLocals")),
                offsetOf(Thread.class.getDeclaredField("inheritableThreadLocals"))
            };
            TABLE = offsetOf(
                    Class.forName("java.lang.ThreadLocal$ThreadLocalMap").getDeclaredField("table"));
            VALUE = offsetOf(
                    Class.forName("java.lang.ThreadLocal$ThreadLocalMap$Entry").getDeclaredField("value"));
        } catch (Throwable unknownJdk) {
            throw new ExceptionInInitializerError(unknownJdk);
        }
    }

    private Memory() {}

    /** From Java 15 on, only the JDK's inner Unsafe tells the offsets in records and lambdas. Before that, null. */
    private static MethodHandle findOffsets(String method) throws Throwable {
        String version = System.getProperty("java.specification.version");
        if (version.startsWith("1.") || Integer.parseInt(version) < 15) {
            return null;
        }
        Class<?> inner = Class.forName("jdk.internal.misc.Unsafe");
        Field trusted = MethodHandles.Lookup.class.getDeclaredField("IMPL_LOOKUP");
        MethodHandles.publicLookup();
        MethodHandles.Lookup lookup = (MethodHandles.Lookup)
                UNSAFE.getObject(UNSAFE.staticFieldBase(trusted), UNSAFE.staticFieldOffset(trusted));
        Object unsafe = lookup.findStatic(inner, "getUnsafe", MethodType.methodType(inner))
                .invoke();
        return lookup.findVirtual(inner, method, MethodType.methodType(long.class, Field.class))
                .bindTo(unsafe);
    }

    /** A static field lies in the object of its class. */
    static long offsetOf(Field field) {
        boolean isStatic = Modifier.isStatic(field.getModifiers());
        if (OFFSET_IN_OBJECT == null) {
            return isStatic ? UNSAFE.staticFieldOffset(field) : UNSAFE.objectFieldOffset(field);
        }
        try {
            return (long) (isStatic ? OFFSET_IN_CLASS : OFFSET_IN_OBJECT).invokeExact(field);
        } catch (Throwable neverThrown) {
            throw new IllegalStateException(neverThrown);
        }
    }

    static Object getReference(Object owner, long offset) {
        return UNSAFE.getObject(owner, offset);
    }

    static void putReference(Object owner, long offset, Object value) {
        UNSAFE.putObjectVolatile(owner, offset, value);
    }

    static int sizeOf(Class<?> primitive) {
        if (primitive == long.class || primitive == double.class) {
            return Long.BYTES;
        } else if (primitive == int.class || primitive == float.class) {
            return Integer.BYTES;
        }
        return primitive == char.class || primitive == short.class ? Short.BYTES : Byte.BYTES;
    }

    static long getBits(Object owner, long offset, int size) {
        switch (size) {
            case Long.BYTES:
                return UNSAFE.getLong(owner, offset);
            case Integer.BYTES:
                return UNSAFE.getInt(owner, offset);
            case Short.BYTES:
                return UNSAFE.getShort(owner, offset);
            default:
                return UNSAFE.getByte(owner, offset);
        }
    }

    static void putBits(Object owner, long offset, int size, long bits) {
        switch (size) {
            case Long.BYTES:
                UNSAFE.putLong(owner, offset, bits);
                break;
            case Integer.BYTES:
                UNSAFE.putInt(owner, offset, (int) bits);
                break;
            case Short.BYTES:
                UNSAFE.putShort(owner, offset, (short) bits);
                break;
            default:
                UNSAFE.putByte(owner, offset, (byte) bits);
        }
    }

    /** Its value in the thread that runs the tests. Its own `get` would make one. */
    static Object valueOf(ThreadLocal<?> variable) {
        for (long offset : THREAD_LOCALS) {
            Object map = getReference(TEST_THREAD, offset);
            for (Object entry : map == null ? new Object[0] : (Object[]) getReference(map, TABLE)) {
                if (entry != null && ((Reference<?>) entry).get() == variable) {
                    return getReference(entry, VALUE);
                }
            }
        }
        return ABSENT;
    }

    static void clearThreadLocals() {
        for (long offset : THREAD_LOCALS) {
            putReference(TEST_THREAD, offset, null);
        }
    }
}
