package suitelab.observations;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import sun.misc.Unsafe;

/** Reads, copies and makes objects without running their code. Reflection alone is refused the JDK's own fields. */
final class Forgery {
    private static final Unsafe UNSAFE = findUnsafe();
    private static final ClassValue<List<Field>> FIELDS = new ClassValue<List<Field>>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>(Arrays.asList(type.getDeclaredFields()));
            fields.removeIf(field -> Modifier.isStatic(field.getModifiers()));
            if (!isRecord(type)) {
                fields.sort(Comparator.comparing(Field::getName));
            }
            fields.addAll(type.getSuperclass() == null ? new ArrayList<>() : get(type.getSuperclass()));
            return fields;
        }
    };

    /** Kept, since EvoSuite's sandbox makes asking for a class's loader slow. */
    private static final ClassValue<Boolean> IS_FROM_JDK = new ClassValue<Boolean>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            String name = type.getName();
            return name.startsWith("java.")
                    || name.startsWith("sun.")
                    || name.startsWith("jdk.")
                    || name.startsWith("org.evosuite.")
                    || type.getClassLoader() == null;
        }
    };

    private Forgery() {}

    static boolean isFromJdk(Class<?> type) {
        return IS_FROM_JDK.get(type);
    }

    /** A lambda's class. */
    static boolean isHidden(Class<?> type) {
        return type.getName().contains("/");
    }

    /** A copy of a thread or a class loader would crash the JVM. */
    static boolean canCopy(Class<?> type) {
        return !isFromJdk(type)
                && !isHidden(type)
                && !Thread.class.isAssignableFrom(type)
                && !ClassLoader.class.isAssignableFrom(type)
                && !java.lang.ref.Reference.class.isAssignableFrom(type);
    }

    /** The instance fields, with the inherited ones. */
    static List<Field> fieldsOf(Class<?> type) {
        return FIELDS.get(type);
    }

    static Field field(Class<?> type, String name) {
        return fieldsOf(type).stream()
                .filter(field -> field.getName().equals(name))
                .findFirst()
                .get();
    }

    /** Once, since EvoSuite's sandbox makes each request for access slow. */
    private static Field opened(Field field) {
        if (!field.isAccessible()) {
            field.setAccessible(true);
        }
        return field;
    }

    static Object get(Field field, Object object) {
        if (!isFromJdk(field.getDeclaringClass())) {
            try {
                return opened(field).get(object);
            } catch (IllegalAccessException impossibleOnceAccessible) {
                throw new IllegalStateException(impossibleOnceAccessible);
            }
        }
        Class<?> type = field.getType();
        long offset = UNSAFE.objectFieldOffset(field);
        if (!type.isPrimitive()) {
            return UNSAFE.getObject(object, offset);
        } else if (type == long.class || type == double.class) {
            return UNSAFE.getLong(object, offset);
        } else if (type == int.class || type == float.class) {
            return UNSAFE.getInt(object, offset);
        } else if (type == short.class || type == char.class) {
            return UNSAFE.getShort(object, offset);
        }
        return UNSAFE.getByte(object, offset);
    }

    /** A primitive field of the JDK's takes the bits that {@link #get} gave. */
    static void set(Field field, Object object, Object value) {
        if (!isFromJdk(field.getDeclaringClass())) {
            try {
                opened(field).set(object, value);
                return;
            } catch (IllegalAccessException ofARecord) {
                throw new IllegalStateException(ofARecord);
            }
        }
        long offset = UNSAFE.objectFieldOffset(field);
        if (!field.getType().isPrimitive()) {
            UNSAFE.putObject(object, offset, field.getType().cast(value));
        } else if (value instanceof Long) {
            UNSAFE.putLong(object, offset, (Long) value);
        } else if (value instanceof Integer) {
            UNSAFE.putInt(object, offset, (Integer) value);
        } else if (value instanceof Short) {
            UNSAFE.putShort(object, offset, (Short) value);
        } else {
            UNSAFE.putByte(object, offset, (Byte) value);
        }
    }

    static Object copy(Object object) {
        return copyWith(object, null, null);
    }

    /** A shallow copy in which one field, if any is given, has another value. */
    static Object copyWith(Object object, Field changed, Object value) {
        List<Field> fields = fieldsOf(object.getClass());
        Object[] values = fields.stream()
                .map(field -> field.equals(changed) ? value : get(field, object))
                .toArray();
        if (isRecord(object.getClass())) {
            try {
                Constructor<?> canonical = object.getClass()
                        .getDeclaredConstructor(
                                fields.stream().map(Field::getType).toArray(Class[]::new));
                canonical.setAccessible(true);
                return canonical.newInstance(values);
            } catch (ReflectiveOperationException refused) {
                throw new IllegalStateException(refused);
            }
        }
        Object copy = allocate(object.getClass());
        for (int index = 0; index < values.length; index++) {
            set(fields.get(index), copy, values[index]);
        }
        return copy;
    }

    static Object copyOfArray(Object array) {
        Object copy = Array.newInstance(array.getClass().getComponentType(), Array.getLength(array));
        System.arraycopy(array, 0, copy, 0, Array.getLength(array));
        return copy;
    }

    /** Some value of the type. */
    static Object sample(Class<?> declared) throws IOException {
        Class<?> primitive = MethodType.methodType(declared).unwrap().returnType();
        if (primitive.isPrimitive()) {
            return Array.get(Array.newInstance(primitive, 1), 0);
        } else if (declared.isArray()) {
            return Array.newInstance(declared.getComponentType(), 0);
        } else if (declared.isEnum()) {
            return declared.getEnumConstants()[0];
        }
        Object[] usual = {
            "x",
            0,
            new ArrayList<>(),
            new HashSet<>(),
            new HashMap<>(),
            Optional.empty(),
            Object.class,
            new AbstractMap.SimpleEntry<>("x", "x"),
            new java.util.Date(0),
            new java.io.File("x"),
            new RuntimeException()
        };
        for (Object value : usual) {
            if (declared.isInstance(value)) {
                return value;
            }
        }
        if (declared.isInterface()) {
            return Proxy.newProxyInstance(
                    declared.getClassLoader(),
                    new Class<?>[] {declared},
                    (proxy, method, arguments) ->
                            method.getReturnType().isPrimitive() ? sample(method.getReturnType()) : null);
        } else if (Thread.class.isAssignableFrom(declared) || ClassLoader.class.isAssignableFrom(declared)) {
            throw new IllegalArgumentException("an empty " + declared + " would crash the JVM");
        }
        return allocate(Modifier.isAbstract(declared.getModifiers()) ? subclassOf(declared) : declared);
    }

    static Object allocate(Class<?> type) {
        try {
            return UNSAFE.allocateInstance(type);
        } catch (InstantiationException isAbstract) {
            throw new IllegalArgumentException(isAbstract);
        }
    }

    /** A class with no members, not even a constructor. It fails to link if the parent is final or not public. */
    static Class<?> subclassOf(Class<?> parent) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream file = new DataOutputStream(bytes);
        file.writeInt(0xCAFEBABE);
        file.writeInt(49);
        // The constants are this class's name, this class, its parent's name and its parent.
        file.writeShort(5);
        String[] names = {"Subclass", parent.getName().replace('.', '/')};
        for (int index = 0; index < names.length; index++) {
            file.writeByte(1);
            file.writeUTF(names[index]);
            file.writeByte(7);
            file.writeShort(2 * index + 1);
        }
        // Its modifiers, itself and its parent; then no interface, field, method or attribute.
        for (int number : new int[] {Modifier.PUBLIC, 2, 4, 0, 0, 0, 0}) {
            file.writeShort(number);
        }
        return new ClassLoader(parent.getClassLoader()) {
            Class<?> define() {
                return defineClass(names[0], bytes.toByteArray(), 0, bytes.size());
            }
        }.define();
    }

    private static boolean isRecord(Class<?> type) {
        return type.getSuperclass() != null && type.getSuperclass().getName().equals("java.lang.Record");
    }

    private static Unsafe findUnsafe() {
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            return (Unsafe) field.get(null);
        } catch (ReflectiveOperationException missing) {
            throw new IllegalStateException(missing);
        }
    }
}
