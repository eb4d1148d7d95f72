package suitelab.mutants;

import java.util.Map;
import org.pitest.reloc.asm.Opcodes;
import org.pitest.reloc.asm.tree.AbstractInsnNode;
import org.pitest.reloc.asm.tree.FieldInsnNode;
import org.pitest.reloc.asm.tree.InsnList;
import org.pitest.reloc.asm.tree.InsnNode;
import org.pitest.reloc.asm.tree.JumpInsnNode;
import org.pitest.reloc.asm.tree.LabelNode;
import org.pitest.reloc.asm.tree.LookupSwitchInsnNode;
import org.pitest.reloc.asm.tree.MethodInsnNode;
import org.pitest.reloc.asm.tree.MethodNode;

/**
 * Puts an instruction's replacements before it, behind a switch on the number of the present mutant.
 *
 * <p>It adds no jump. EvoSuite's runtime numbers the jumps of each class and limits how often each number is passed, so
 * one more jump can change where a test ends.
 */
final class Switches implements Opcodes {
    private static final String OPERANDS = "suitelab/runner/Operands";

    private Switches() {}

    static void add(MethodNode method, AbstractInsnNode original, Map<Integer, InsnList> replacements) {
        LabelNode unchanged = new LabelNode();
        LabelNode end = new LabelNode();
        LookupSwitchInsnNode choice = new LookupSwitchInsnNode(unchanged, new int[0], new LabelNode[0]);
        InsnList code = new InsnList();
        code.add(new FieldInsnNode(GETSTATIC, Ticks.WATCH, "mutant", "I"));
        code.add(choice);
        replacements.forEach((mutant, replacement) -> {
            LabelNode start = new LabelNode();
            choice.keys.add(mutant);
            choice.labels.add(start);
            code.add(start);
            AbstractInsnNode last = replacement.getLast();
            int opcode = last == null ? NOP : last.getOpcode();
            if (opcode == GOTO) {
                replacement.remove(last);
                code.add(replacement);
                goTo(((JumpInsnNode) last).label, code);
            } else if (last instanceof JumpInsnNode) {
                addOperands(opcode, original.getOpcode(), code);
                goTo(unchanged, code);
            } else {
                code.add(replacement);
                if (opcode < TABLESWITCH || opcode > RETURN) {
                    goTo(end, code);
                }
            }
        });
        code.add(unchanged);
        method.instructions.insertBefore(original, code);
        method.instructions.insert(original, end);
    }

    /** PIT changes a comparison of numbers to another, and only negates one of references. */
    private static void addOperands(int mutated, int original, InsnList code) {
        boolean isOfNumbers = original <= IF_ICMPLE;
        boolean hasTwoOperands = original >= IF_ICMPEQ && original <= IF_ACMPNE;
        int zero = isOfNumbers ? ICONST_0 : ACONST_NULL;
        if (!hasTwoOperands) {
            code.add(new InsnNode(zero));
        }
        if (isOfNumbers) {
            int firstRelation = hasTwoOperands ? IF_ICMPEQ : IFEQ;
            code.add(new InsnNode(ICONST_0 + mutated - firstRelation));
            code.add(new InsnNode(ICONST_0 + original - firstRelation));
            code.add(new MethodInsnNode(INVOKESTATIC, OPERANDS, "forComparison", "(IIII)I"));
        } else {
            String descriptor = "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;";
            code.add(new MethodInsnNode(INVOKESTATIC, OPERANDS, "forNegation", descriptor));
        }
        if (hasTwoOperands) {
            code.add(new InsnNode(zero));
        }
    }

    private static void goTo(LabelNode target, InsnList code) {
        code.add(new InsnNode(ICONST_0));
        code.add(new LookupSwitchInsnNode(target, new int[0], new LabelNode[0]));
    }
}
