package suitelab.runner.isolation;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import suitelab.runner.Sleepers;
import suitelab.runner.Watch;

/**
 * Makes a class tell {@link Hooks} which static state it uses, when its initialiser runs, and which calls it is about
 * to make that could outlast a run. It adds no member and no branch, so reflection and coverage see no change.
 */
final class Rewriter extends ClassVisitor implements Opcodes {
    private static final String HOOKS = Type.getInternalName(Hooks.class);
    private static final String SLEEPERS = Type.getInternalName(Sleepers.class);
    /** The JDK keeps what these return for as long as the loader lives: a ClassValue's value, and a resource bundle. */
    private static final List<String> FILL_CACHES =
            Arrays.asList("computeValue(Ljava/lang/Class;)Ljava/lang/Object;", "getContents()[[Ljava/lang/Object;");

    private static final int SPARE_STACK = 3;
    private static final int PLACE_OF_VERSION = 6;

    /** Takes a name with slashes. */
    private final Predicate<String> isOwn;

    private final boolean countsTurns;
    private final boolean hasFrames;

    private String className;
    private int number;
    private boolean isEnum;
    private boolean hasInitialiser;
    private int jumps;

    private Rewriter(ClassWriter writer, Predicate<String> isOwn, boolean countsTurns, boolean hasFrames) {
        super(ASM9, writer);
        this.isOwn = isOwn;
        this.countsTurns = countsTurns;
        this.hasFrames = hasFrames;
    }

    static final class Rewritten {
        byte[] bytes;
        int number;
        boolean hasInitialiser;
        /** How many EvoSuite's runtime counts. */
        int jumps;
    }

    static Rewritten rewrite(byte[] bytes, Predicate<String> isOwn, boolean countsTurns) {
        ClassReader reader = new ClassReader(bytes);
        ClassWriter writer = new ClassWriter(reader, 0);
        // EvoSuite gives frames to older classes too. The JVM ignores those, but ASM trips on them when a jump grows
        // long.
        boolean hasFrames = reader.readUnsignedShort(PLACE_OF_VERSION) >= V1_6;
        Rewriter rewriter = new Rewriter(writer, isOwn, countsTurns, hasFrames);
        reader.accept(rewriter, hasFrames ? 0 : ClassReader.SKIP_FRAMES);
        Rewritten rewritten = new Rewritten();
        rewritten.bytes = writer.toByteArray();
        rewritten.number = rewriter.number;
        rewritten.hasInitialiser = rewriter.hasInitialiser;
        rewritten.jumps = rewriter.jumps;
        return rewritten;
    }

    @Override
    public void visit(int version, int access, String name, String signature, String superName, String[] interfaces) {
        className = name;
        number = numberOf(name);
        isEnum = (access & ACC_ENUM) != 0;
        super.visit(version, access, name, signature, superName, interfaces);
    }

    private static boolean isSleep(String owner, String method, String descriptor) {
        return owner.equals("java/lang/Thread") && method.equals("sleep") && descriptor.startsWith("(J");
    }

    private static int numberOf(String className) {
        int number = Hooks.numberOf(className);
        if (number >= Hooks.MOST_CLASSES) {
            throw new IllegalStateException("the tests name more than " + Hooks.MOST_CLASSES + " classes");
        }
        return number;
    }

    @Override
    public MethodVisitor visitMethod(
            int access, String name, String descriptor, String signature, String[] exceptions) {
        MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
        hasInitialiser |= name.equals("<clinit>");
        return new Method(next, name, (access & ACC_STATIC) != 0, FILL_CACHES.contains(name + descriptor));
    }

    private final class Method extends MethodVisitor {
        private final String name;
        private final boolean isStatic;
        private final boolean fillsCache;
        private final boolean isInitialiser;
        private final Label start = new Label();
        private final Set<Label> passed = new HashSet<>();

        Method(MethodVisitor next, String name, boolean isStatic, boolean fillsCache) {
            super(ASM9, next);
            this.name = name;
            this.isStatic = isStatic;
            this.fillsCache = fillsCache;
            isInitialiser = name.equals("<clinit>");
        }

        @Override
        public void visitCode() {
            super.visitCode();
            if (isInitialiser) {
                hook("initialising", number);
                super.visitLabel(start);
            } else if (name.equals("__STATIC_RESET")) {
                hook("reset", number);
            } else if (fillsCache) {
                hook("fillsCache", number);
            } else if (isStatic || name.equals("<init>")) {
                // `valueOf` finds an enum's constants without reading its fields.
                hook(isEnum ? "touch" : "use", number);
            }
        }

        @Override
        public void visitLabel(Label label) {
            if (countsTurns) {
                passed.add(label);
            }
            super.visitLabel(label);
        }

        @Override
        public void visitJumpInsn(int opcode, Label label) {
            if (passed.contains(label)) {
                super.visitMethodInsn(INVOKESTATIC, Type.getInternalName(Watch.class), "tick", "()V", false);
            }
            super.visitJumpInsn(opcode, label);
        }

        @Override
        public void visitInsn(int opcode) {
            if (isInitialiser && opcode == RETURN) {
                hook("initialised", number);
            }
            super.visitInsn(opcode);
        }

        /** The mark comes last, so that it is not taken for one of the initialiser that the access sets off. */
        @Override
        public void visitFieldInsn(int opcode, String owner, String field, String descriptor) {
            boolean isOfClass = opcode == GETSTATIC || opcode == PUTSTATIC;
            boolean isOwnClass = isOfClass && isOwn.test(owner);
            if (opcode == PUTSTATIC && !isOwnClass && !isScaffolding()) {
                announce(Effect.UNKNOWN, owner, field);
            }
            super.visitFieldInsn(opcode, owner, field, descriptor);
            if (isOwnClass && !(isInitialiser && owner.equals(className))) {
                hook("touch", numberOf(owner));
            }
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String method, String descriptor, boolean isInterface) {
            if (method.equals("checkLoop") && owner.equals("org/evosuite/runtime/LoopCounter")) {
                jumps++;
                super.visitIntInsn(SIPUSH, number);
                super.visitMethodInsn(INVOKESTATIC, HOOKS, "numberJump", "(II)I", false);
            }
            Effect effect = effectOf(owner, method, descriptor);
            if (effect == Effect.SETS_PROPERTY) {
                copyToTop(Type.getArgumentTypes(descriptor).length - 1);
                super.visitMethodInsn(INVOKESTATIC, HOOKS, "setProperty", "(Ljava/lang/String;)V", false);
            } else if (effect == Effect.REFLECTS) {
                announceReflection(owner, method, Type.getArgumentTypes(descriptor));
            } else if (effect != Effect.LOOKS_UP) {
                announce(effect, owner, method);
            }
            super.visitMethodInsn(opcode, standInFor(owner, method, descriptor), method, descriptor, isInterface);
            if (effect == Effect.LOOKS_UP) {
                emit(DUP);
                super.visitMethodInsn(INVOKESTATIC, HOOKS, "lookedUp", "(Ljava/lang/invoke/MethodHandle;)V", false);
            } else if (Pools.isMadeBy(owner, method) && !isScaffolding()) {
                emit(DUP);
                super.visitMethodInsn(
                        INVOKESTATIC, HOOKS, "madePool", "(Ljava/util/concurrent/ExecutorService;)V", false);
            }
        }

        private String standInFor(String owner, String method, String descriptor) {
            if (Scaffolding.replaces(owner, method)) {
                return Type.getInternalName(Scaffolding.class);
            }
            return isSleep(owner, method, descriptor) ? SLEEPERS : owner;
        }

        /** A method reference is judged where it is made. */
        @Override
        public void visitInvokeDynamicInsn(String method, String descriptor, Handle bootstrap, Object... arguments) {
            for (int index = 0; index < arguments.length; index++) {
                if (arguments[index] instanceof Handle && ((Handle) arguments[index]).getTag() >= H_INVOKEVIRTUAL) {
                    Handle target = (Handle) arguments[index];
                    announce(
                            effectOf(target.getOwner(), target.getName(), target.getDesc()),
                            target.getOwner(),
                            target.getName());
                    // The other factory makes serialisable lambdas, which know their method by its class.
                    if (isSleep(target.getOwner(), target.getName(), target.getDesc())
                            && bootstrap.getName().equals("metafactory")) {
                        arguments[index] =
                                new Handle(H_INVOKESTATIC, SLEEPERS, target.getName(), target.getDesc(), false);
                    }
                }
            }
            super.visitInvokeDynamicInsn(method, descriptor, bootstrap, arguments);
        }

        @Override
        public void visitMaxs(int stack, int locals) {
            if (isInitialiser) {
                Label handler = new Label();
                super.visitLabel(handler);
                if (hasFrames) {
                    super.visitFrame(F_FULL, 0, null, 1, new Object[] {"java/lang/Throwable"});
                }
                hook("failedToInitialise", number);
                super.visitInsn(ATHROW);
                super.visitTryCatchBlock(start, handler, handler, null);
            }
            super.visitMaxs(stack + SPARE_STACK, locals);
        }

        private Effect effectOf(String owner, String method, String descriptor) {
            return isScaffolding() || isOwn.test(owner) ? Effect.NONE : Effects.of(owner, method, descriptor);
        }

        /** It is a part of EvoSuite's runtime, and undoes what it does. */
        private boolean isScaffolding() {
            return className.endsWith("_scaffolding");
        }

        private void announce(Effect effect, String owner, String member) {
            if (effect != Effect.NONE) {
                super.visitIntInsn(BIPUSH, effect.ordinal());
                super.visitLdcInsn(owner.replace('/', '.') + "." + member);
                super.visitMethodInsn(INVOKESTATIC, HOOKS, "call", "(ILjava/lang/String;)V", false);
            }
        }

        private void announceReflection(String owner, String method, Type[] arguments) {
            if (!owner.equals("java/lang/reflect/Field")) {
                copyToTop(arguments.length);
                super.visitMethodInsn(INVOKESTATIC, HOOKS, "reflect", "(Ljava/lang/Object;)V", false);
                return;
            }
            // Each sequence pushes copies of the field and its owner, from under the value if there is one.
            boolean writes = method.startsWith("set");
            if (!writes) {
                emit(DUP2);
            } else if (arguments[1].getSize() == 1) {
                emit(DUP_X2, POP, DUP2_X1);
            } else {
                emit(DUP2_X2, POP2, DUP2_X2);
            }
            String hook = writes ? "reflectWrite" : "reflectRead";
            super.visitMethodInsn(INVOKESTATIC, HOOKS, hook, "(Ljava/lang/reflect/Field;Ljava/lang/Object;)V", false);
        }

        /** Pushes a copy of the reference that lies under so many others, which are at most two. */
        private void copyToTop(int others) {
            if (others == 0) {
                emit(DUP);
            } else if (others == 1) {
                emit(DUP2, POP);
            } else {
                emit(DUP2_X1, POP2, DUP_X2);
            }
        }

        private void emit(int... opcodes) {
            for (int opcode : opcodes) {
                super.visitInsn(opcode);
            }
        }

        private void hook(String hook, int classNumber) {
            super.visitIntInsn(SIPUSH, classNumber);
            super.visitMethodInsn(INVOKESTATIC, HOOKS, hook, "(I)V", false);
        }
    }
}
