package suitelab.tools;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Says what of a member's name can change behaviour: nothing, unless something finds it, overrides it or sorts by it. */
final class Names {
    private static final List<String> FOUND_BY_NAME = Arrays.asList(
            "<init>",
            "<clinit>",
            "suite",
            "toString",
            "equals",
            "hashCode",
            "clone",
            "finalize",
            "readObject",
            "writeObject",
            "readResolve",
            "writeReplace",
            "serialVersionUID");

    private final Map<String, ClassNode> classes;
    private final List<String> declared = new ArrayList<>();
    /** The words of strings, where a name may stand for reflection or @MethodSource. */
    private final Set<String> mentioned = new HashSet<>(FOUND_BY_NAME);

    Names(Map<String, ClassNode> classes) {
        this.classes = classes;
        for (ClassNode tree : classes.values()) {
            mention(tree.visibleAnnotations);
            for (FieldNode field : tree.fields) {
                declared.add("field " + field.name);
                mention(field.visibleAnnotations);
            }
            for (MethodNode method : tree.methods) {
                declared.add("method " + method.name);
                mention(method.visibleAnnotations);
                for (AbstractInsnNode instruction : method.instructions) {
                    mention(instruction instanceof LdcInsnNode ? ((LdcInsnNode) instruction).cst : null);
                }
            }
        }
    }

    String of(ClassNode owner, FieldNode field) {
        // Rules are ordered, and mocks injected, by the names of their fields.
        boolean sharesAnnotation = owner.fields.stream()
                .anyMatch(other -> other != field && overlap(field.visibleAnnotations, other.visibleAnnotations));
        boolean matters = sharesAnnotation || matters(owner, "field", field.name);
        return matters && (field.access & Opcodes.ACC_SYNTHETIC) == 0 ? field.name : "";
    }

    String of(ClassNode owner, MethodNode method) {
        if ((method.access & Opcodes.ACC_SYNTHETIC) != 0 && (method.access & Opcodes.ACC_BRIDGE) == 0) {
            return "";
        }
        // JUnit runs two fixtures of one kind in an order that it takes from their names.
        boolean isOneOfSeveralFixtures = !isTest(method)
                && owner.methods.stream()
                        .anyMatch(other ->
                                other != method && overlap(method.visibleAnnotations, other.visibleAnnotations));
        if (isOneOfSeveralFixtures || matters(owner, "method", method.name)) {
            return method.name;
        }
        boolean canOverride = (method.access & (Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC)) == 0 && !isTest(method);
        if (canOverride && hasOutsideSupertype(owner)) {
            return owner.superName.equals("junit/framework/TestCase") && method.name.startsWith("test")
                    ? "test"
                    : method.name;
        }
        return "";
    }

    /** A class with no test may be handed to the subject, which can read its names. */
    private boolean matters(ClassNode owner, String kind, String name) {
        boolean isTestClass = classes.values().stream()
                .filter(type -> type == owner || type.superName.equals(owner.name))
                .anyMatch(type -> type.superName.equals("junit/framework/TestCase")
                        || type.methods.stream().anyMatch(Names::isTest));
        return !isTestClass || mentioned.contains(name) || Collections.frequency(declared, kind + " " + name) > 1;
    }

    private boolean hasOutsideSupertype(ClassNode type) {
        ClassNode parent = classes.get(type.superName);
        return !type.interfaces.isEmpty()
                || (parent == null ? !type.superName.equals("java/lang/Object") : hasOutsideSupertype(parent));
    }

    /** A JUnit 3 test too. */
    static boolean isTest(ClassNode owner, MethodNode method) {
        boolean isOfJUnit3 = method.name.startsWith("test")
                && method.desc.equals("()V")
                && method.access == Opcodes.ACC_PUBLIC
                && method.visibleAnnotations == null
                && !owner.superName.equals("java/lang/Object");
        return isOfJUnit3 || isTest(method);
    }

    private static boolean isTest(MethodNode method) {
        return method.visibleAnnotations != null
                && method.visibleAnnotations.stream()
                        .anyMatch(annotation ->
                                annotation.desc.matches("Lorg/junit/.*(Test|TestFactory|TestTemplate|Theory);"));
    }

    private static boolean overlap(List<AnnotationNode> some, List<AnnotationNode> others) {
        return some != null
                && others != null
                && some.stream().anyMatch(one -> others.stream().anyMatch(other -> other.desc.equals(one.desc)));
    }

    private void mention(Object value) {
        if (value instanceof String) {
            mentioned.addAll(Arrays.asList(((String) value).split("[#(]")));
        } else if (value instanceof List) {
            ((List<?>) value).forEach(this::mention);
        } else if (value instanceof AnnotationNode && ((AnnotationNode) value).values != null) {
            List<Object> namesAndValues = ((AnnotationNode) value).values;
            for (int index = 1; index < namesAndValues.size(); index += 2) {
                mention(namesAndValues.get(index));
            }
        }
    }
}
