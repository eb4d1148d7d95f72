package suitelab.mutants;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.pitest.coverage.analysis.Block;
import org.pitest.coverage.analysis.ControlFlowAnalyser;
import org.pitest.mutationtest.engine.MutationDetails;
import org.pitest.reloc.asm.ClassTooLargeException;
import org.pitest.reloc.asm.ClassWriter;
import org.pitest.reloc.asm.MethodTooLargeException;
import org.pitest.reloc.asm.Opcodes;
import org.pitest.reloc.asm.tree.AbstractInsnNode;
import org.pitest.reloc.asm.tree.ClassNode;
import org.pitest.reloc.asm.tree.InsnList;
import org.pitest.reloc.asm.tree.IntInsnNode;
import org.pitest.reloc.asm.tree.LdcInsnNode;
import org.pitest.reloc.asm.tree.LineNumberNode;
import org.pitest.reloc.asm.tree.MethodInsnNode;
import org.pitest.reloc.asm.tree.MethodNode;
import org.pitest.util.PitError;

/**
 * Puts all mutants of a class into one copy of it, so that it is loaded once. Each mutated instruction becomes a switch
 * on the number of the present mutant, and each block that holds one says when it is entered.
 */
final class Weaver {
    /** How much is added to a method. One that grows past the JVM's limit gets less. */
    private enum Extent {
        MUTANTS,
        PROBES,
        ONE_PROBE
    }

    static final class Woven {
        byte[] bytes;
        final Set<MutationDetails> mutants = new HashSet<>();
        /** For every mutant, woven or not, the blocks in which it lies. */
        final Map<MutationDetails, List<Integer>> blocks = new HashMap<>();
        /** For the block with which each method starts, its first line. */
        final Map<Integer, Integer> entries = new TreeMap<>();

        int blockCount;
    }

    private final Pit pit;
    private final String className;
    private final List<MutationDetails> mutants;
    private final int firstMutant;
    private final int firstBlock;
    private final boolean traces;
    /** By a method's name and descriptor. */
    private final Map<String, Extent> reduced = new HashMap<>();

    Weaver(Pit pit, String className, List<MutationDetails> mutants, int firstMutant, int firstBlock, boolean traces) {
        this.pit = pit;
        this.className = className;
        this.mutants = mutants;
        this.firstMutant = firstMutant;
        this.firstBlock = firstBlock;
        this.traces = traces;
    }

    Woven weave(boolean withMutants) {
        try {
            return weaveOnce(withMutants ? Extent.MUTANTS : Extent.PROBES);
        } catch (MethodTooLargeException tooLarge) {
            String method = tooLarge.getMethodName() + tooLarge.getDescriptor();
            Extent tried = reduced.getOrDefault(method, withMutants ? Extent.MUTANTS : Extent.PROBES);
            if (tried == Extent.ONE_PROBE) {
                throw tooLarge;
            }
            reduced.put(method, Extent.values()[tried.ordinal() + 1]);
            return weave(withMutants);
        } catch (PitError | ClassTooLargeException cannotBeWoven) {
            // The frames of its branches can need a class that is missing.
            if (!withMutants) {
                throw cannotBeWoven;
            }
            return weave(false);
        }
    }

    private Woven weaveOnce(Extent usual) {
        Woven woven = new Woven();
        ClassNode tree = pit.read(className);
        Map<MethodNode, List<Integer>> byMethod = new HashMap<>();
        for (int index = 0; index < mutants.size(); index++) {
            byMethod.computeIfAbsent(Replacement.methodOf(mutants.get(index), tree), none -> new ArrayList<>())
                    .add(index);
        }
        for (MethodNode method : tree.methods) {
            Extent extent = reduced.getOrDefault(method.name + method.desc, usual);
            weaveMethod(tree, method, byMethod.getOrDefault(method, new ArrayList<>()), extent, woven);
        }
        ClassWriter writer =
                woven.mutants.isEmpty() ? new ClassWriter(ClassWriter.COMPUTE_MAXS) : pit.writerFor(className);
        tree.accept(writer);
        woven.bytes = writer.toByteArray();
        return woven;
    }

    /** PIT names instructions by their places, so all are found before any is added. */
    private void weaveMethod(ClassNode tree, MethodNode method, List<Integer> indexes, Extent extent, Woven woven) {
        List<Block> blocks = indexes.isEmpty() ? null : ControlFlowAnalyser.analyze(method);
        Map<AbstractInsnNode, Integer> probes = new LinkedHashMap<>();
        Map<AbstractInsnNode, Map<Integer, InsnList>> switches = new LinkedHashMap<>();
        for (int index : indexes) {
            MutationDetails mutant = mutants.get(index);
            List<Integer> own = new ArrayList<>();
            for (int place : mutant.getId().getIndexes()) {
                int start = extent == Extent.ONE_PROBE ? 0 : startOfBlock(blocks, place);
                own.add(probes.computeIfAbsent(
                        method.instructions.get(start), none -> firstBlock + woven.blockCount++));
            }
            woven.blocks.put(mutant, own);
            Map<AbstractInsnNode, InsnList> replacements =
                    extent == Extent.MUTANTS ? replacementsOf(mutant, method, tree) : null;
            if (replacements != null) {
                woven.mutants.add(mutant);
                replacements.forEach(
                        (instruction, replacement) -> switches.computeIfAbsent(instruction, none -> new TreeMap<>())
                                .put(firstMutant + index, replacement));
            }
        }
        if (traces && method.instructions.size() > 0) {
            int entry = probes.computeIfAbsent(method.instructions.get(0), none -> firstBlock + woven.blockCount++);
            woven.entries.put(entry, firstLineOf(method));
        }
        probes.forEach((first, block) -> addProbe(method, first, block));
        if (extent != Extent.ONE_PROBE) {
            Ticks.addTo(method);
        }
        switches.forEach((instruction, replacements) -> Switches.add(method, instruction, replacements));
    }

    private static int firstLineOf(MethodNode method) {
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction instanceof LineNumberNode) {
                return ((LineNumberNode) instruction).line;
            }
        }
        return 0;
    }

    /** A test reaches a mutant when it enters the mutant's block, as in PIT. */
    private static int startOfBlock(List<Block> blocks, int place) {
        for (Block block : blocks) {
            if (block.getFirstInstruction() < place && place <= block.getLastInstruction() + 1) {
                return block.getFirstInstruction();
            }
        }
        return 0;
    }

    /** Null unless each of its instructions has one. */
    private Map<AbstractInsnNode, InsnList> replacementsOf(MutationDetails mutant, MethodNode method, ClassNode tree) {
        Map<AbstractInsnNode, InsnList> replacements = new HashMap<>();
        for (int place : mutant.getId().getIndexes()) {
            AbstractInsnNode instruction = method.instructions.get(place - 1);
            replacements.put(instruction, Replacement.of(mutant, instruction, tree, pit));
        }
        return replacements.containsValue(null) ? null : replacements;
    }

    private static void addProbe(MethodNode method, AbstractInsnNode first, int block) {
        AbstractInsnNode real = first;
        while (real.getOpcode() < 0) {
            real = real.getNext();
        }
        InsnList probe = new InsnList();
        probe.add(block <= Short.MAX_VALUE ? new IntInsnNode(Opcodes.SIPUSH, block) : new LdcInsnNode(block));
        probe.add(new MethodInsnNode(Opcodes.INVOKESTATIC, Ticks.WATCH, "enter", "(I)V"));
        // Frames name a `new` by the label before it.
        if (real.getOpcode() == Opcodes.NEW) {
            method.instructions.insert(real, probe);
        } else {
            method.instructions.insertBefore(real, probe);
        }
    }
}
