package suitelab.tools;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Adds branches that do nothing to a class file, in place: one for each parameter that equals a seed, and one for all together.
 * A request is the file, a method of Goals, and for each parameter: its method, that method's simple types, its position,
 * the number of its seeds, and the seeds.
 */
final class AddGoals implements Serve.Tool, Opcodes {
    private static final String GOALS = "org/evosuite/suitelab/Goals";

    @Override
    public List<String> answer(String[] request) throws Exception {
        Path file = Paths.get(request[0]);
        ClassNode owner = new ClassNode();
        new ClassReader(Files.readAllBytes(file)).accept(owner, ClassReader.EXPAND_FRAMES);
        for (MethodNode method : owner.methods) {
            List<List<String>> goals = new ArrayList<>();
            for (int at = 2; at < request.length; at += 4 + Integer.parseInt(request[at + 3])) {
                if (request[at].equals(method.name) && request[at + 1].equals(simpleTypes(method))) {
                    goals.add(Arrays.asList(request).subList(at + 2, at + 4 + Integer.parseInt(request[at + 3])));
                }
            }
            if (!goals.isEmpty() && method.instructions.size() > 0) {
                add(owner, method, goals, request[1]);
            }
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        owner.accept(writer);
        Files.write(file, writer.toByteArray());
        return Collections.emptyList();
    }

    private static void add(ClassNode owner, MethodNode method, List<List<String>> goals, String measure) {
        InsnList code = new InsnList();
        LabelNode start = new LabelNode();
        code.add(start);
        // EvoSuite passes over a branch that has no line.
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction instanceof LineNumberNode) {
                code.add(new LineNumberNode(((LineNumberNode) instruction).line, start));
                break;
            }
        }
        String name = owner.name + method.name + method.desc;
        for (List<String> goal : goals) {
            distance(code, method, goal, measure);
            wish(code, name + goal.get(0), goal);
            branch(code, owner, method);
        }
        if (goals.size() > 1) {
            code.add(new InsnNode(ICONST_0));
            for (List<String> goal : goals) {
                distance(code, method, goal, measure);
                code.add(new MethodInsnNode(INVOKESTATIC, "java/lang/Math", "max", "(II)I", false));
            }
            goals.forEach(goal -> wish(code, name, goal));
            branch(code, owner, method);
        }
        if (method.name.equals("<init>")) {
            method.instructions.insert(superCall(method), code);
        } else {
            method.instructions.insert(code);
        }
    }

    private static void distance(InsnList code, MethodNode method, List<String> goal, String measure) {
        int slot = (method.access & ACC_STATIC) == 0 ? 1 : 0;
        for (int before = 0; before < Integer.parseInt(goal.get(0)); before++) {
            slot += Type.getArgumentTypes(method.desc)[before].getSize();
        }
        code.add(new IntInsnNode(SIPUSH, 1000));
        for (String seed : goal.subList(2, goal.size())) {
            code.add(new VarInsnNode(ALOAD, slot));
            code.add(new LdcInsnNode(seed));
            code.add(new MethodInsnNode(
                    INVOKESTATIC, GOALS, measure, "(ILjava/lang/String;Ljava/lang/String;)I", false));
        }
    }

    /** The goal goes by a number, since its name would become a string for the search to try. */
    private static void wish(InsnList code, String name, List<String> goal) {
        code.add(new LdcInsnNode(name.hashCode()));
        code.add(new LdcInsnNode(goal.get(2)));
        code.add(new MethodInsnNode(INVOKESTATIC, GOALS, "wish", "(IILjava/lang/String;)I", false));
    }

    private static void branch(InsnList code, ClassNode owner, MethodNode method) {
        LabelNode after = new LabelNode();
        code.add(new JumpInsnNode(IFNE, after));
        code.add(new MethodInsnNode(INVOKESTATIC, GOALS, "reached", "()V", false));
        code.add(after);
        if ((owner.version & 0xffff) >= V1_6) {
            List<Object> locals = new ArrayList<>();
            if ((method.access & ACC_STATIC) == 0) {
                locals.add(owner.name);
            }
            for (Type type : Type.getArgumentTypes(method.desc)) {
                locals.add(inFrame(type));
            }
            code.add(new FrameNode(F_NEW, locals.size(), locals.toArray(), 0, new Object[0]));
        }
        // The next instruction may have a frame of its own.
        code.add(new InsnNode(NOP));
    }

    private static Object inFrame(Type type) {
        switch (type.getSort()) {
            case Type.LONG:
                return LONG;
            case Type.FLOAT:
                return FLOAT;
            case Type.DOUBLE:
                return DOUBLE;
            case Type.ARRAY:
            case Type.OBJECT:
                return type.getInternalName();
            default:
                return INTEGER;
        }
    }

    /** The first call of a constructor that belongs to no `new`. */
    private static AbstractInsnNode superCall(MethodNode method) {
        int open = 0;
        for (AbstractInsnNode instruction = method.instructions.getFirst(); ; instruction = instruction.getNext()) {
            if (instruction.getOpcode() == NEW) {
                open++;
            } else if (instruction.getOpcode() == INVOKESPECIAL
                    && ((MethodInsnNode) instruction).name.equals("<init>")
                    && open-- == 0) {
                return instruction;
            }
        }
    }

    private static String simpleTypes(MethodNode method) {
        return Arrays.stream(Type.getArgumentTypes(method.desc))
                .map(type -> type.getClassName().replaceAll(".*[.$]", ""))
                .collect(Collectors.joining(",", "(", ")"));
    }
}
