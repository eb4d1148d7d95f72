package suitelab.mutants;

import java.util.HashMap;
import java.util.Map;
import org.pitest.mutationtest.engine.Location;
import org.pitest.mutationtest.engine.MutationDetails;
import org.pitest.mutationtest.engine.MutationIdentifier;
import org.pitest.mutationtest.engine.gregor.ClassInfo;
import org.pitest.mutationtest.engine.gregor.MethodInfo;
import org.pitest.mutationtest.engine.gregor.MethodMutatorFactory;
import org.pitest.mutationtest.engine.gregor.MutationContext;
import org.pitest.reloc.asm.Label;
import org.pitest.reloc.asm.Opcodes;
import org.pitest.reloc.asm.tree.AbstractInsnNode;
import org.pitest.reloc.asm.tree.ClassNode;
import org.pitest.reloc.asm.tree.InsnList;
import org.pitest.reloc.asm.tree.LabelNode;
import org.pitest.reloc.asm.tree.MethodNode;

/** Has one of PIT's mutators rewrite one instruction, so that a woven mutant is PIT's own and no imitation. */
final class Replacement implements MutationContext {
    /** These look at one instruction, and leave values of the same types on the stack. */
    private static final String LOCAL_MUTATORS =
            ".*\\.(returns\\.\\w+|(ConditionalsBoundary|Increments|InlineConstant|InvertNegs|Math"
                    + "|NegateConditionals|NonVoidMethodCall|VoidMethodCall|RemoveIncrements|Switch)Mutator|Remove(Conditional|Switch)Mutator_\\w+)";

    private static final Map<String, Boolean> IS_LOCAL = new HashMap<>();

    private final ClassInfo owner;
    private final MutationIdentifier id;
    private int mutations;

    private Replacement(ClassInfo owner, MutationIdentifier id) {
        this.owner = owner;
        this.id = id;
    }

    /** What takes the instruction's place in the mutant; null if that cannot be told from the instruction alone. */
    static InsnList of(MutationDetails mutant, AbstractInsnNode instruction, ClassNode tree, Pit pit) {
        if (!IS_LOCAL.computeIfAbsent(mutant.getMutator(), name -> name.matches(LOCAL_MUTATORS))) {
            return null;
        }
        Map<Label, LabelNode> targets = new HashMap<>();
        Ticks.targetsOf(instruction).forEach(target -> targets.put(target.getLabel(), target));
        MethodNode replacement = new MethodNode(Opcodes.ASM9) {
            @Override
            protected LabelNode getLabelNode(Label label) {
                return targets.computeIfAbsent(label, unknown -> new LabelNode());
            }
        };
        MethodNode method = methodOf(mutant, tree);
        Replacement context = new Replacement(new ClassInfo(tree.access, tree.name, tree.superName), mutant.getId());
        MethodInfo info = new MethodInfo()
                .withOwner(context.owner)
                .withAccess(method.access)
                .withMethodName(method.name)
                .withMethodDescriptor(method.desc);
        instruction.accept(pit.mutatorOf(mutant).create(context, info, replacement));
        return context.mutations == 1 ? replacement.instructions : null;
    }

    static MethodNode methodOf(MutationDetails mutant, ClassNode tree) {
        Location place = mutant.getId().getLocation();
        for (MethodNode method : tree.methods) {
            if (method.name.equals(place.getMethodName()) && method.desc.equals(place.getMethodDesc())) {
                return method;
            }
        }
        throw new IllegalStateException("there is no method " + place);
    }

    @Override
    public MutationIdentifier registerMutation(MethodMutatorFactory factory, String description) {
        mutations++;
        return id;
    }

    @Override
    public void registerMutation(MutationIdentifier registered, String description) {
        mutations++;
    }

    @Override
    public boolean shouldMutate(MutationIdentifier registered) {
        return true;
    }

    @Override
    public ClassInfo getClassInfo() {
        return owner;
    }

    @Override
    public void registerCurrentLine(int line) {}

    @Override
    public void registerNewBlock() {}

    @Override
    public void registerNewMethodStart() {}
}
