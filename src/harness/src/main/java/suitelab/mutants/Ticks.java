package suitelab.mutants;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.pitest.reloc.asm.ClassReader;
import org.pitest.reloc.asm.ClassWriter;
import org.pitest.reloc.asm.MethodTooLargeException;
import org.pitest.reloc.asm.Opcodes;
import org.pitest.reloc.asm.tree.AbstractInsnNode;
import org.pitest.reloc.asm.tree.ClassNode;
import org.pitest.reloc.asm.tree.JumpInsnNode;
import org.pitest.reloc.asm.tree.LabelNode;
import org.pitest.reloc.asm.tree.LookupSwitchInsnNode;
import org.pitest.reloc.asm.tree.MethodInsnNode;
import org.pitest.reloc.asm.tree.MethodNode;
import org.pitest.reloc.asm.tree.TableSwitchInsnNode;

/** A tick at each call and each turn of a loop, so that a spinning test can be stopped without its JVM. */
final class Ticks {
    static final String WATCH = "suitelab/runner/Watch";

    private Ticks() {}

    static byte[] addTo(byte[] bytes) {
        ClassNode tree = new ClassNode();
        new ClassReader(bytes).accept(tree, ClassReader.EXPAND_FRAMES);
        tree.methods.forEach(Ticks::addTo);
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        tree.accept(writer);
        try {
            return writer.toByteArray();
        } catch (MethodTooLargeException leftToTheWatchdog) {
            return bytes;
        }
    }

    static void addTo(MethodNode method) {
        Set<AbstractInsnNode> passed = new HashSet<>();
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            passed.add(instruction);
            if (instruction instanceof JumpInsnNode && passed.contains(((JumpInsnNode) instruction).label)) {
                method.instructions.insertBefore(instruction, tick());
            }
        }
        if (!passed.isEmpty()) {
            method.instructions.insert(tick());
        }
    }

    /** Where a jump or a switch can lead. */
    static List<LabelNode> targetsOf(AbstractInsnNode instruction) {
        List<LabelNode> targets = new ArrayList<>();
        if (instruction instanceof JumpInsnNode) {
            targets.add(((JumpInsnNode) instruction).label);
        } else if (instruction instanceof LookupSwitchInsnNode) {
            targets.addAll(((LookupSwitchInsnNode) instruction).labels);
            targets.add(((LookupSwitchInsnNode) instruction).dflt);
        } else if (instruction instanceof TableSwitchInsnNode) {
            targets.addAll(((TableSwitchInsnNode) instruction).labels);
            targets.add(((TableSwitchInsnNode) instruction).dflt);
        }
        return targets;
    }

    private static AbstractInsnNode tick() {
        return new MethodInsnNode(Opcodes.INVOKESTATIC, WATCH, "tick", "()V");
    }
}
