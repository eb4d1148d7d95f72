package suitelab.tools;

import static org.objectweb.asm.Opcodes.*;

import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/** The instructions that {@link Tap} adds to one method. None adds a member, which reflection would see. */
final class Hooks {
    private static final String OBJECT = "Ljava/lang/Object;";
    private static final String STRING = "Ljava/lang/String;";
    /** By ASM's number for each primitive type. */
    private static final String[] BOXES = {
        null, "Boolean", "Character", "Byte", "Short", "Integer", "Float", "Long", "Double"
    };

    private final ClassNode owner;
    private final MethodNode method;

    Hooks(ClassNode owner, MethodNode method) {
        this.owner = owner;
        this.method = method;
    }

    void markTestBody() {
        method.instructions.insert(new MethodInsnNode(INVOKESTATIC, "suitelab/runner/Watch", "startTestBody", "()V"));
    }

    /** Reports the method's receiver and arguments, and how it ends. */
    void wrap(String returnedField) {
        boolean isStatic = (method.access & ACC_STATIC) != 0;
        InsnList entry = new InsnList();
        entry.add(isStatic ? new InsnNode(ACONST_NULL) : new VarInsnNode(ALOAD, 0));
        entry.add(name(owner.name, method.name, method.desc, returnedField));
        entry.add(arrayOfLocals(Type.getArgumentTypes(method.desc), isStatic ? 0 : 1));
        entry.add(handover("enter", "(" + OBJECT + STRING + "[" + OBJECT + ")V"));
        surround(entry);
    }

    /** Reports only that the method is running, through this method of {@link Handover}. */
    void wrapSilently(String hook) {
        InsnList entry = new InsnList();
        entry.add(handover(hook, "()V"));
        surround(entry);
    }

    /** Sends the arguments through `Handover.pass`, by way of spare locals. The receiver stays on the stack. */
    void reportPass(MethodInsnNode call) {
        Type[] types = Type.getArgumentTypes(call.desc);
        InsnList code = new InsnList();
        int slot = storeArguments(types, code);
        code.add(new InsnNode(DUP));
        code.add(arrayOfLocals(types, method.maxLocals));
        code.add(name(call.owner, call.name, call.desc, ""));
        code.add(handover("pass", "(" + OBJECT + "[" + OBJECT + STRING + ")[" + OBJECT));
        code.add(new VarInsnNode(ASTORE, slot));
        for (int index = 0; index < types.length; index++) {
            code.add(new VarInsnNode(ALOAD, slot));
            code.add(new IntInsnNode(SIPUSH, index));
            code.add(new InsnNode(AALOAD));
            code.add(unbox(types[index]));
        }
        method.instructions.insertBefore(call, code);
    }

    /** Sends the result through `Handover.answered`, with copies of the receiver and the arguments. */
    void reportAnswer(MethodInsnNode call) {
        Type[] types = Type.getArgumentTypes(call.desc);
        InsnList before = new InsnList();
        storeArguments(types, before);
        before.add(arrayOfLocals(types, method.maxLocals));
        before.add(new InsnNode(DUP2));
        before.add(new InsnNode(POP));
        int slot = method.maxLocals;
        for (Type type : types) {
            before.add(new VarInsnNode(type.getOpcode(ILOAD), slot));
            slot += type.getSize();
        }
        method.instructions.insertBefore(call, before);
        InsnList after = box(Type.getReturnType(call.desc));
        after.add(name(call.owner, call.name, call.desc, ""));
        after.add(handover("answered", "(" + OBJECT + "[" + OBJECT + OBJECT + STRING + ")" + OBJECT));
        after.add(unbox(Type.getReturnType(call.desc)));
        method.instructions.insert(call, after);
    }

    void reportEntry(String site) {
        method.instructions.insert(siteOf(site, false));
    }

    void reportSite(AbstractInsnNode call, String site, boolean callsSubject) {
        method.instructions.insertBefore(call, siteOf(site, callsSubject));
    }

    private static InsnList siteOf(String site, boolean callsSubject) {
        InsnList code = new InsnList();
        code.add(new LdcInsnNode(site));
        code.add(handover(callsSubject ? "callingSubject" : "calling", "(" + STRING + ")V"));
        return code;
    }

    /** Moves a call's arguments to spare locals, and returns the first local after them. */
    private int storeArguments(Type[] types, InsnList code) {
        int slot = method.maxLocals;
        for (Type type : types) {
            code.insert(new VarInsnNode(type.getOpcode(ISTORE), slot));
            slot += type.getSize();
        }
        return slot;
    }

    void reportRead(FieldInsnNode read, boolean isConstant) {
        method.instructions.insertBefore(read, new InsnNode(read.getOpcode() == GETFIELD ? DUP : ACONST_NULL));
        InsnList code = box(Type.getType(read.desc));
        code.add(name(read.owner, read.name, read.desc, isConstant ? "" : read.name));
        code.add(handover("read", "(" + OBJECT + OBJECT + STRING + ")" + OBJECT));
        code.add(unbox(Type.getType(read.desc)));
        method.instructions.insert(read, code);
    }

    /** Every return becomes a jump to one exit, which lies outside the method's own handlers and ours. */
    private void surround(InsnList entry) {
        Type result = Type.getReturnType(method.desc);
        LabelNode start = new LabelNode();
        LabelNode exit = new LabelNode();
        LabelNode handler = new LabelNode();
        entry.add(start);
        if (!method.name.equals("<init>")) {
            method.instructions.insert(entry);
        } else if (superCall() != null) {
            // The JVM allows no handler around the call of another constructor.
            method.instructions.insert(superCall(), entry);
        } else {
            return;
        }
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            if (instruction.getOpcode() >= IRETURN && instruction.getOpcode() <= RETURN) {
                method.instructions.set(instruction, new JumpInsnNode(GOTO, exit));
            }
        }
        InsnList code = method.instructions;
        code.add(exit);
        addFrame(result);
        code.add(box(result));
        code.add(handover("returned", "(" + OBJECT + ")" + OBJECT));
        code.add(unbox(result));
        code.add(new InsnNode(result.getOpcode(IRETURN)));

        code.add(handler);
        addFrame(Type.getType(Throwable.class));
        code.add(handover("thrown", "(Ljava/lang/Throwable;)V"));
        code.add(new InsnNode(zeroOf(result)));
        code.add(new InsnNode(result.getOpcode(IRETURN)));
        method.tryCatchBlocks.add(new TryCatchBlockNode(start, exit, handler, null));
    }

    /** The first call of a constructor that belongs to no `new`. */
    private AbstractInsnNode superCall() {
        int unfinished = 0;
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction.getOpcode() == NEW) {
                unfinished++;
            } else if (instruction.getOpcode() == INVOKESPECIAL
                    && ((MethodInsnNode) instruction).name.equals("<init>")
                    && unfinished-- == 0) {
                return instruction;
            }
        }
        return null;
    }

    /** A frame with no locals, and a value of this type on the stack. */
    private void addFrame(Type top) {
        if ((owner.version & 0xFFFF) < V1_6) {
            return;
        }
        Object[] stack = {
            top.getSort() >= Type.ARRAY
                    ? top.getInternalName()
                    : top == Type.LONG_TYPE
                            ? LONG
                            : top == Type.DOUBLE_TYPE ? DOUBLE : top == Type.FLOAT_TYPE ? FLOAT : INTEGER
        };
        method.instructions.add(new FrameNode(F_NEW, 0, new Object[0], top == Type.VOID_TYPE ? 0 : 1, stack));
    }

    private static int zeroOf(Type type) {
        switch (type.getSort()) {
            case Type.VOID:
                return NOP;
            case Type.LONG:
                return LCONST_0;
            case Type.FLOAT:
                return FCONST_0;
            case Type.DOUBLE:
                return DCONST_0;
            default:
                return type.getSort() >= Type.ARRAY ? ACONST_NULL : ICONST_0;
        }
    }

    private static InsnList arrayOfLocals(Type[] types, int firstSlot) {
        InsnList code = new InsnList();
        code.add(new IntInsnNode(SIPUSH, types.length));
        code.add(new TypeInsnNode(ANEWARRAY, "java/lang/Object"));
        int slot = firstSlot;
        for (int index = 0; index < types.length; index++) {
            code.add(new InsnNode(DUP));
            code.add(new IntInsnNode(SIPUSH, index));
            code.add(new VarInsnNode(types[index].getOpcode(ILOAD), slot));
            code.add(box(types[index]));
            code.add(new InsnNode(AASTORE));
            slot += types[index].getSize();
        }
        return code;
    }

    /** For void it pushes a null. */
    private static InsnList box(Type type) {
        InsnList code = new InsnList();
        if (type == Type.VOID_TYPE) {
            code.add(new InsnNode(ACONST_NULL));
        } else if (type.getSort() < Type.ARRAY) {
            String box = "java/lang/" + BOXES[type.getSort()];
            code.add(new MethodInsnNode(INVOKESTATIC, box, "valueOf", "(" + type + ")L" + box + ";"));
        }
        return code;
    }

    private static InsnList unbox(Type type) {
        InsnList code = new InsnList();
        if (type == Type.VOID_TYPE) {
            code.add(new InsnNode(POP));
        } else if (type.getSort() < Type.ARRAY) {
            String box = "java/lang/" + BOXES[type.getSort()];
            code.add(new TypeInsnNode(CHECKCAST, box));
            code.add(new MethodInsnNode(INVOKEVIRTUAL, box, type.getClassName() + "Value", "()" + type));
        } else {
            code.add(new TypeInsnNode(CHECKCAST, type.getInternalName()));
        }
        return code;
    }

    /** As {@link Callee} reads it. */
    private static AbstractInsnNode name(String owner, String name, String descriptor, String returnedField) {
        return new LdcInsnNode(String.join("|", owner.replace('/', '.'), name, descriptor, returnedField));
    }

    private static AbstractInsnNode handover(String name, String descriptor) {
        return new MethodInsnNode(INVOKESTATIC, "suitelab/observations/Handover", name, descriptor);
    }
}
