package suitelab.runner.isolation;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import org.objectweb.asm.Type;

/** What the classes that {@link Rewriter} has changed call. A class is known by a number. */
public final class Hooks {
    static final int MOST_CLASSES = Short.MAX_VALUE;
    private static final byte USED = 1;
    private static final byte TOUCHED = 2;
    private static final Effect[] EFFECTS = Effect.values();
    private static final Map<String, Integer> NUMBERS = new HashMap<>();
    private static final Map<Member, Effect> EFFECTS_OF_THE_JDK = new ConcurrentHashMap<>();
    /** What each class was marked as since the last {@link #takeMarks}, which keeps a second mark cheap. */
    private static final byte[] MARKS = new byte[MOST_CLASSES];

    private static final BitSet MARKED = new BitSet();

    /** That of the loader in which tests are running. */
    static volatile StaticState state;

    private Hooks() {}

    /** The name has slashes. */
    static synchronized int numberOf(String className) {
        NUMBERS.putIfAbsent(className, NUMBERS.size());
        return NUMBERS.get(className);
    }

    static int numberOf(Class<?> type) {
        return numberOf(Type.getInternalName(type));
    }

    static synchronized int classCount() {
        return NUMBERS.size();
    }

    /** Only when no class that has a number will run again. */
    static synchronized void forgetNumbers() {
        NUMBERS.clear();
    }

    /** A static method or a constructor of the class is running, so its initialiser has run. */
    public static void use(int number) {
        if (MARKS[number] < USED) {
            mark(number, USED);
            state.meet(number, false);
        }
    }

    /** One of its static fields has been read or written. */
    public static void touch(int number) {
        if (MARKS[number] < TOUCHED) {
            mark(number, TOUCHED);
            state.meet(number, true);
        }
    }

    private static synchronized void mark(int number, byte mark) {
        MARKS[number] = (byte) Math.max(mark, MARKS[number]);
        MARKED.set(number);
    }

    static synchronized void takeMarks(BitSet used, BitSet touched) {
        for (int number = MARKED.nextSetBit(0); number >= 0; number = MARKED.nextSetBit(number + 1)) {
            used.set(number);
            if (MARKS[number] == TOUCHED) {
                touched.set(number);
            }
            MARKS[number] = 0;
        }
        MARKED.clear();
    }

    public static void initialising(int number) {
        state.initialising(number);
    }

    public static void initialised(int number) {
        state.initialised(number, true);
    }

    public static void failedToInitialise(int number) {
        state.initialised(number, false);
    }

    /** EvoSuite's runtime sets the static fields of the class anew. */
    public static void reset(int number) {
        state.reset(number);
    }

    /** Takes a jump's number within its class, and gives the one by which EvoSuite's runtime counts it. */
    public static int numberJump(int jump, int classNumber) {
        int[] firstJumps = state.firstJumps;
        return classNumber < firstJumps.length ? firstJumps[classNumber] + jump : jump;
    }

    public static void fillsCache(int number) {
        use(number);
        state.changesOutOfSight();
    }

    public static void madePool(ExecutorService pool) {
        state.madePool(pool);
    }

    public static void call(int effect, String call) {
        Guard.admit(EFFECTS[effect], call);
    }

    public static void setProperty(String name) {
        Guard.admit(Effects.ofSettingProperty(name), "the system property " + name);
    }

    /** A class is about to be instantiated by reflection, or one of its methods or constructors to be called. */
    public static void reflect(Object target) {
        if (target instanceof Class && !isOwn((Class<?>) target)) {
            Guard.admit(Effects.of(Type.getInternalName((Class<?>) target), "<init>", "()V"), target.toString());
        } else if (target instanceof Member && !isOwn(((Member) target).getDeclaringClass())) {
            Member member = (Member) target;
            Effect effect =
                    isOfTheJdk(member) ? EFFECTS_OF_THE_JDK.computeIfAbsent(member, Hooks::effectOf) : effectOf(member);
            if (effect != Effect.NONE) {
                Guard.admit(effect, member.toString());
            }
        }
    }

    /** Nothing sees the calls of a handle, so it may only point at what needs no watching. */
    public static void lookedUp(MethodHandle handle) {
        if (!isHarmless(handle)) {
            Guard.admit(Effect.UNKNOWN, handle.toString());
        }
    }

    private static boolean isHarmless(MethodHandle handle) {
        Member member;
        try {
            member = MethodHandles.reflectAs(Member.class, handle);
        } catch (IllegalArgumentException isNoDirectHandle) {
            // It may invoke another handle, which was judged itself.
            return handle.type().parameterCount() > 0
                    && handle.type().parameterType(0).getName().matches("java.lang.invoke.(Var|Method)Handle");
        }
        boolean isOwn = isOwn(member.getDeclaringClass());
        if (member instanceof Field) {
            boolean writes = handle.type().returnType() == void.class;
            int modifiers = member.getModifiers();
            return !Modifier.isStatic(modifiers) && (!writes || isOwn && !Modifier.isFinal(modifiers));
        }
        return isOwn || effectOf(member) == Effect.NONE;
    }

    public static void reflectRead(Field field, Object owner) {
        reflect(field);
        if (field != null && Modifier.isStatic(field.getModifiers())) {
            state.touch(field.getDeclaringClass());
        }
    }

    public static void reflectWrite(Field field, Object owner) {
        if (field != null && !isOwn(field.getDeclaringClass())) {
            Guard.admit(Effect.UNKNOWN, field.toString());
        } else if (field != null && Modifier.isFinal(field.getModifiers())) {
            state.writesFinalField(Modifier.isStatic(field.getModifiers()) ? null : owner);
        }
        reflectRead(field, owner);
    }

    private static Effect effectOf(Member member) {
        String owner = Type.getInternalName(member.getDeclaringClass());
        if (member instanceof Method) {
            String declarer = Type.getInternalName(publicDeclarerOf((Method) member));
            return Effects.of(declarer, member.getName(), Type.getMethodDescriptor((Method) member));
        } else if (member instanceof Constructor) {
            return Effects.of(owner, "<init>", Type.getConstructorDescriptor((Constructor<?>) member));
        }
        Class<?> type = ((Field) member).getType();
        boolean isHidden = Modifier.isStatic(member.getModifiers()) && !Modifier.isPublic(member.getModifiers());
        boolean isHarmless =
                type.isPrimitive() || type == String.class || type.getName().equals("sun.misc.Unsafe");
        if (!isHidden || isHarmless) {
            return Effect.NONE;
        }
        // The JDK's constant tables, which code that compares objects field by field comes across.
        return type.isArray() && Modifier.isFinal(member.getModifiers()) ? Effect.CACHES : Effect.UNKNOWN;
    }

    /** A method of one of the JDK's hidden classes does what the method that it overrides does. */
    private static Class<?> publicDeclarerOf(Method method) {
        for (Class<?> type = method.getDeclaringClass(); type != null; type = type.getSuperclass()) {
            try {
                if (type.getName().startsWith("java")) {
                    return type.getMethod(method.getName(), method.getParameterTypes())
                            .getDeclaringClass();
                }
            } catch (NoSuchMethodException isItsOwn) {
                break;
            }
        }
        return method.getDeclaringClass();
    }

    /** With the classes that a mocking framework makes in loaders of its own. */
    private static boolean isOwn(Class<?> type) {
        for (ClassLoader loader = type.getClassLoader(); loader != null; loader = loader.getParent()) {
            if (loader instanceof FreshLoader) {
                return true;
            }
        }
        return java.lang.reflect.Proxy.isProxyClass(type);
    }

    private static boolean isOfTheJdk(Member member) {
        return member.getDeclaringClass().getClassLoader() == null;
    }
}
