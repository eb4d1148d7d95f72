package suitelab;

import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import org.pitest.coverage.analysis.Block;
import org.pitest.coverage.analysis.ControlFlowAnalyser;
import org.pitest.mutationtest.engine.Location;
import org.pitest.mutationtest.engine.MutationDetails;
import org.pitest.reloc.asm.ClassReader;
import org.pitest.reloc.asm.ClassWriter;
import org.pitest.reloc.asm.MethodTooLargeException;
import org.pitest.reloc.asm.Opcodes;
import org.pitest.reloc.asm.tree.AbstractInsnNode;
import org.pitest.reloc.asm.tree.ClassNode;
import org.pitest.reloc.asm.tree.InsnList;
import org.pitest.reloc.asm.tree.JumpInsnNode;
import org.pitest.reloc.asm.tree.LdcInsnNode;
import org.pitest.reloc.asm.tree.MethodInsnNode;
import org.pitest.reloc.asm.tree.MethodNode;

/** Adds calls of {@link Watch} to a class. */
final class Probes {
    private static final String WATCH = "suitelab/Watch";

    private final ClassNode tree = new ClassNode();
    /** For each method, the mutants of each block by its first instruction. Added last, since PIT counts instructions. */
    private final Map<MethodNode, Map<AbstractInsnNode, String>> reaches = new IdentityHashMap<>();

    Probes(byte[] bytes) {
        new ClassReader(bytes).accept(tree, ClassReader.EXPAND_FRAMES);
    }

    /** A test reaches a mutant when it enters the mutant's block, as in PIT. */
    void addReach(MutationDetails mutant, String id) {
        Location place = mutant.getId().getLocation();
        MethodNode method = tree.methods.stream()
                .filter(one -> one.name.equals(place.getMethodName()) && one.desc.equals(place.getMethodDesc()))
                .findFirst()
                .get();
        for (Block block : ControlFlowAnalyser.analyze(method)) {
            for (int position : mutant.getId().getIndexes()) {
                if (block.getFirstInstruction() < position && position <= block.getLastInstruction() + 1) {
                    AbstractInsnNode first = method.instructions.get(block.getFirstInstruction());
                    reaches.computeIfAbsent(method, none -> new IdentityHashMap<>())
                            .merge(first, id, (earlier, later) -> earlier + " " + later);
                }
            }
        }
    }

    byte[] toBytes() {
        reaches.forEach((method, blocks) -> blocks.forEach((first, ids) -> {
            AbstractInsnNode real = first;
            while (real.getOpcode() < 0) {
                real = real.getNext();
            }
            InsnList probe = new InsnList();
            probe.add(new LdcInsnNode(ids));
            probe.add(new MethodInsnNode(Opcodes.INVOKESTATIC, WATCH, "reach", "(Ljava/lang/String;)V"));
            // Frames name a `new` by the label before it.
            if (real.getOpcode() == Opcodes.NEW) {
                method.instructions.insert(real, probe);
            } else {
                method.instructions.insertBefore(real, probe);
            }
        }));
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        tree.accept(writer);
        return writer.toByteArray();
    }

    /** A tick at each call and each turn of a loop, so that a spinning test can be stopped without its JVM. */
    static byte[] withTicks(byte[] bytes) {
        Probes mutant = new Probes(bytes);
        for (MethodNode method : mutant.tree.methods) {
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
        try {
            return mutant.toBytes();
        } catch (MethodTooLargeException leftToTheDeadline) {
            return bytes;
        }
    }

    private static AbstractInsnNode tick() {
        return new MethodInsnNode(Opcodes.INVOKESTATIC, WATCH, "tick", "()V");
    }
}
