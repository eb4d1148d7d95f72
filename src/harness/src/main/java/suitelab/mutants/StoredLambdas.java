package suitelab.mutants;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.pitest.reloc.asm.Handle;
import org.pitest.reloc.asm.Opcodes;
import org.pitest.reloc.asm.tree.AbstractInsnNode;
import org.pitest.reloc.asm.tree.ClassNode;
import org.pitest.reloc.asm.tree.InvokeDynamicInsnNode;
import org.pitest.reloc.asm.tree.MethodInsnNode;
import org.pitest.reloc.asm.tree.MethodNode;

/**
 * PIT makes no mutants in the private methods that a static initialiser calls, and counts most of its lambdas among
 * them. But a lambda that an initialiser only stores runs later, like any other code.
 */
final class StoredLambdas {
    /** Methods of the JDK that call a lambda before they return. */
    private static final String CALLS_AT_ONCE =
            "java/util/(stream/(Int|Long|Double)?Stream|Optional).*|java/.*\\.(forEach|sort|removeIf|replaceAll|setAll|compute.*|merge|doPrivileged)";

    private final ClassNode tree;
    private final Map<String, MethodNode> privateMethods = new HashMap<>();

    private StoredLambdas(ClassNode tree) {
        this.tree = tree;
        for (MethodNode method : tree.methods) {
            if ((method.access & Opcodes.ACC_PRIVATE) != 0 || method.name.equals("<clinit>")) {
                privateMethods.put(method.name + method.desc, method);
            }
        }
    }

    /** The name and descriptor of each such lambda, and of each private method that the initialiser reaches only by one. */
    static Set<String> in(ClassNode tree) {
        StoredLambdas calls = new StoredLambdas(tree);
        Set<String> stored = new HashSet<>();
        Set<String> run = new HashSet<>();
        calls.follow("<clinit>()V", true, stored);
        calls.follow("<clinit>()V", false, run);
        stored.removeAll(run);
        return stored;
    }

    private void follow(String name, boolean intoStoredLambdas, Set<String> found) {
        MethodNode method = privateMethods.get(name);
        if (method == null || !found.add(name)) {
            return;
        }
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction instanceof MethodInsnNode && ((MethodInsnNode) instruction).owner.equals(tree.name)) {
                MethodInsnNode call = (MethodInsnNode) instruction;
                follow(call.name + call.desc, intoStoredLambdas, found);
            } else if (instruction instanceof InvokeDynamicInsnNode
                    && (intoStoredLambdas || isCalledAtOnce(instruction))) {
                for (Object argument : ((InvokeDynamicInsnNode) instruction).bsmArgs) {
                    if (argument instanceof Handle
                            && ((Handle) argument).getOwner().equals(tree.name)) {
                        follow(((Handle) argument).getName() + ((Handle) argument).getDesc(), intoStoredLambdas, found);
                    }
                }
            }
        }
    }

    private static boolean isCalledAtOnce(AbstractInsnNode lambda) {
        AbstractInsnNode next = lambda.getNext();
        while (next.getOpcode() < 0) {
            next = next.getNext();
        }
        if (!(next instanceof MethodInsnNode)
                || next.getOpcode() == Opcodes.INVOKESTATIC && ((MethodInsnNode) next).name.startsWith("of")) {
            return false;
        }
        return (((MethodInsnNode) next).owner + "." + ((MethodInsnNode) next).name).matches(CALLS_AT_ONCE);
    }
}
