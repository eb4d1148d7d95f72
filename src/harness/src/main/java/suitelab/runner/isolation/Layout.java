package suitelab.runner.isolation;

import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The fields of a class's objects, or its static ones, as a {@link Snapshot} copies them. */
final class Layout {
    /** Objects that cannot change, or whose changes no test can rely on, or that {@link Effects} guards. */
    private static final List<Class<?>> LEAVES = Arrays.asList(
            String.class,
            Class.class,
            ClassLoader.class,
            Thread.class,
            ThreadGroup.class,
            Package.class,
            Number.class,
            Boolean.class,
            Character.class,
            Enum.class,
            StackTraceElement.class,
            java.io.File.class,
            java.net.URI.class,
            java.net.URL.class,
            java.nio.charset.Charset.class,
            java.nio.file.Path.class,
            java.nio.file.FileSystem.class,
            java.lang.ref.ReferenceQueue.class,
            java.lang.reflect.AccessibleObject.class,
            java.lang.reflect.Type.class,
            java.security.Provider.class,
            java.security.SecureRandom.class,
            java.security.ProtectionDomain.class,
            java.util.Currency.class,
            java.util.Locale.class,
            java.util.ResourceBundle.class,
            java.util.regex.Pattern.class);

    private static final String[] LEAF_NAMES = {
        "java.lang.Module", "java.lang.invoke.", "java.time.", "java.util.logging.",
                "java.util.concurrent.ThreadLocalRandom",
        "sun.misc.Unsafe", "sun.reflect.", "jdk.internal.", "sun.util.locale.", "suitelab.",
    };
    /** Plain data, which holds nothing outside the heap. */
    private static final String[] RESTORABLE_NAMES = {
        "java.util.", "java.text.", "java.lang.StringBu", "java.lang.ref.", "java.io.ByteArray", "java.io.CharArray",
        "java.io.String", "java.nio.Heap", "sun.nio.cs.", "sun.util.calendar.", "org.junit.", "org.hamcrest.",
    };
    /** The JDK's collections make these views when first asked, and they hold nothing of their own. */
    private static final List<String> VIEWS =
            Arrays.asList("keySet", "values", "entrySet", "descendingMap", "navigableKeySet");

    final boolean isRestorable;
    final long[] references;
    /** How many of the references come first because they can change. */
    final int mutableReferences;

    final long[] numbers;
    final int[] sizes;

    private Layout(List<Field> fields, boolean isRestorable) {
        this.isRestorable = isRestorable;
        List<Field> mutable = new ArrayList<>();
        List<Field> fixed = new ArrayList<>();
        List<Field> primitive = new ArrayList<>();
        for (Field field : fields) {
            boolean isFinal = Modifier.isFinal(field.getModifiers());
            if (!field.getType().isPrimitive()) {
                (isFinal ? fixed : mutable).add(field);
            } else if (!isFinal) {
                primitive.add(field);
            }
        }
        mutableReferences = mutable.size();
        mutable.addAll(fixed);
        references = offsetsOf(mutable);
        numbers = offsetsOf(primitive);
        sizes = new int[numbers.length];
        for (int index = 0; index < sizes.length; index++) {
            sizes[index] = Memory.sizeOf(primitive.get(index).getType());
        }
    }

    static Layout ofStatics(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        for (Field field : type.getDeclaredFields()) {
            if (Modifier.isStatic(field.getModifiers())) {
                fields.add(field);
            }
        }
        return new Layout(fields, true);
    }

    /** Null for a leaf. A class of the subject's that extends a leaf has its own fields alone. */
    static Layout ofObjects(Class<?> type) {
        if (isLeaf(type)) {
            return null;
        }
        List<Field> fields = new ArrayList<>();
        boolean isRestorable = true;
        for (Class<?> level = type; level != null && !isLeaf(level); level = level.getSuperclass()) {
            for (Field field : level.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && holdsState(field)) {
                    fields.add(field);
                    isRestorable &= isPlainData(level) || isPlainData(type) && type.getClassLoader() == null;
                }
            }
        }
        return new Layout(fields, isRestorable);
    }

    boolean canChange() {
        return mutableReferences + numbers.length > 0;
    }

    private static boolean isLeaf(Class<?> type) {
        if (type.getClassLoader() instanceof FreshLoader || type.getName().startsWith("java.util.concurrent.atomic.")) {
            return false;
        }
        for (Class<?> leaf : LEAVES) {
            if (leaf.isAssignableFrom(type)) {
                return true;
            }
        }
        return startsWithAny(type.getName(), LEAF_NAMES);
    }

    private static boolean isPlainData(Class<?> type) {
        String name = type.getName();
        boolean holdsResource =
                name.startsWith("java.util.zip.") || name.startsWith("java.util.jar.") || name.contains("ForkJoin");
        return type.getClassLoader() instanceof FreshLoader
                || Throwable.class.isAssignableFrom(type)
                || startsWithAny(name, RESTORABLE_NAMES) && !holdsResource;
    }

    private static boolean holdsState(Field field) {
        Class<?> owner = field.getDeclaringClass();
        if (owner.getClassLoader() != null) {
            return true;
        } else if (Reference.class.isAssignableFrom(owner) && owner.getName().startsWith("java.lang.ref.")) {
            // The other fields are the garbage collector's.
            return field.getName().equals("referent");
        }
        boolean isView = java.util.Map.class.isAssignableFrom(owner) && VIEWS.contains(field.getName());
        return !isView && !(owner == Throwable.class && field.getName().equals("backtrace"));
    }

    private static boolean startsWithAny(String name, String[] prefixes) {
        for (String prefix : prefixes) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }

    private static long[] offsetsOf(List<Field> fields) {
        long[] offsets = new long[fields.size()];
        for (int index = 0; index < offsets.length; index++) {
            offsets[index] = Memory.offsetOf(fields.get(index));
        }
        return offsets;
    }
}
