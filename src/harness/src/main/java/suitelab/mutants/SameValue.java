package suitelab.mutants;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.pitest.mutationtest.engine.MutationDetails;
import org.pitest.reloc.asm.Opcodes;
import org.pitest.reloc.asm.tree.AbstractInsnNode;
import org.pitest.reloc.asm.tree.ClassNode;
import org.pitest.reloc.asm.tree.FieldInsnNode;
import org.pitest.reloc.asm.tree.IincInsnNode;
import org.pitest.reloc.asm.tree.InsnList;
import org.pitest.reloc.asm.tree.LabelNode;
import org.pitest.reloc.asm.tree.LdcInsnNode;
import org.pitest.reloc.asm.tree.MethodInsnNode;
import org.pitest.reloc.asm.tree.MethodNode;
import org.pitest.reloc.asm.tree.TryCatchBlockNode;
import org.pitest.reloc.asm.tree.VarInsnNode;

/**
 * Finds a mutant that returns the very constant that the code returns. PIT sees that in `return false`, but not inside
 * `try` with `finally`, where javac keeps the value in a variable while the `finally` block runs.
 */
final class SameValue {
    private SameValue() {}

    static boolean isReturnedBy(MutationDetails mutant, ClassNode tree, Pit pit) {
        if (!mutant.getMutator().contains(".returns.")) {
            return false;
        }
        MethodNode method = Replacement.methodOf(mutant, tree);
        for (int index : mutant.getId().getIndexes()) {
            AbstractInsnNode exit = method.instructions.get(index - 1);
            AbstractInsnNode store = onlyStoreBefore(exit, method);
            InsnList replacement = store == null ? null : Replacement.of(mutant, exit, tree, pit);
            if (replacement == null || !pushesTheSame(store, replacement, method)) {
                return false;
            }
        }
        return true;
    }

    /** The instruction that gave the returned variable its value on every way to the return; null if there is none. */
    private static AbstractInsnNode onlyStoreBefore(AbstractInsnNode exit, MethodNode method) {
        AbstractInsnNode load = previous(exit);
        if (!(load instanceof VarInsnNode) || load.getOpcode() > Opcodes.ALOAD) {
            return null;
        }
        int variable = ((VarInsnNode) load).var;
        for (AbstractInsnNode earlier = load; earlier != null; earlier = earlier.getPrevious()) {
            if (earlier instanceof IincInsnNode && ((IincInsnNode) earlier).var == variable) {
                return null;
            }
            if (earlier instanceof VarInsnNode
                    && earlier.getOpcode() >= Opcodes.ISTORE
                    && ((VarInsnNode) earlier).var == variable) {
                return isEnteredOnlyAtStart(earlier, exit, method) ? earlier : null;
            }
        }
        return null;
    }

    /** The replacement drops a value, pushes its constant, and returns. */
    private static boolean pushesTheSame(AbstractInsnNode store, InsnList replacement, MethodNode method) {
        List<AbstractInsnNode> constant = new ArrayList<>();
        replacement.forEach(constant::add);
        constant = constant.subList(1, constant.size() - 1);
        Collections.reverse(constant);
        AbstractInsnNode own = store;
        if (isBoxedTruth(previous(store), constant)) {
            return isEnteredOnlyAtStart(previous(store), store, method);
        }
        for (AbstractInsnNode theirs : constant) {
            own = previous(own);
            if (own == null
                    || own.getOpcode() != theirs.getOpcode()
                    || !Objects.equals(operandOf(own), operandOf(theirs))) {
                return false;
            }
        }
        return isEnteredOnlyAtStart(own, store, method);
    }

    /** Whether `Boolean.TRUE` or `Boolean.FALSE` is what the constant, given backwards, boxes. */
    private static boolean isBoxedTruth(AbstractInsnNode own, List<AbstractInsnNode> constant) {
        if (!(own instanceof FieldInsnNode)
                || !((FieldInsnNode) own).owner.equals("java/lang/Boolean")
                || constant.size() != 2) {
            return false;
        }
        return ((FieldInsnNode) own).name.equals(constant.get(1).getOpcode() == Opcodes.ICONST_1 ? "TRUE" : "FALSE");
    }

    private static Object operandOf(AbstractInsnNode instruction) {
        if (instruction instanceof MethodInsnNode) {
            return ((MethodInsnNode) instruction).owner + "." + ((MethodInsnNode) instruction).name;
        }
        return instruction instanceof LdcInsnNode ? ((LdcInsnNode) instruction).cst : null;
    }

    private static boolean isEnteredOnlyAtStart(AbstractInsnNode first, AbstractInsnNode last, MethodNode method) {
        InsnList code = method.instructions;
        int start = code.indexOf(first);
        int end = code.indexOf(last);
        for (AbstractInsnNode instruction : code) {
            boolean isOutside = code.indexOf(instruction) < start || code.indexOf(instruction) > end;
            for (LabelNode target : Ticks.targetsOf(instruction)) {
                if (isOutside && start < code.indexOf(target) && code.indexOf(target) <= end) {
                    return false;
                }
            }
        }
        for (TryCatchBlockNode block : method.tryCatchBlocks) {
            boolean isHandlerInside = start < code.indexOf(block.handler) && code.indexOf(block.handler) <= end;
            if (isHandlerInside && (code.indexOf(block.start) < start || code.indexOf(block.end) > end)) {
                return false;
            }
        }
        return true;
    }

    private static AbstractInsnNode previous(AbstractInsnNode instruction) {
        AbstractInsnNode previous = instruction.getPrevious();
        while (previous != null && previous.getOpcode() < 0) {
            previous = previous.getPrevious();
        }
        return previous;
    }
}
