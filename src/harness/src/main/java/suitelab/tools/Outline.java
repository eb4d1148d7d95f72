package suitelab.tools;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** A suite's classes, fields and methods as lists of words, in which the suite's own names are links. */
final class Outline {
    private static final Pattern CLASS_IN_DESCRIPTOR = Pattern.compile("L([^;<]+)(?=[;<])");

    final List<Part> parts = new ArrayList<>();
    private final Map<String, ClassNode> classes = new HashMap<>();
    /** By a class's name, or by its name, a dot, and a member's name and descriptor. */
    private final Map<String, Part> declared = new HashMap<>();

    private Part current;
    private MethodNode currentMethod;

    static final class Part {
        final List<Object> words = new ArrayList<>();
        /** class#name, for a method. */
        String method;

        boolean isTest;
        boolean mayHoldState;
        /** Whether it can act on tests that never name it: a test class, a fixture, a rule or an override. */
        boolean surroundsTests;
        /** For a class with no tests: its members, any of which may run once a test has an object of it. */
        final List<Part> members = new ArrayList<>();

        /** In ASCII, with no two lists of words spelled alike. */
        String spell(Map<Part, String> names) {
            StringBuilder text = new StringBuilder();
            for (Object word : words) {
                if (word instanceof Part) {
                    text.append('&').append(names.get(word));
                } else {
                    for (char c : ((String) word).toCharArray()) {
                        text.append(c > '&' && c <= '~' ? String.valueOf(c) : "%" + (int) c + "%");
                    }
                }
                text.append(' ');
            }
            return text.toString();
        }
    }

    Outline(List<ClassNode> trees) throws IllegalAccessException {
        for (ClassNode tree : trees) {
            classes.put(tree.name, tree);
            declare(tree.name);
            tree.fields.forEach(field -> declare(tree.name + "." + field.name + field.desc));
            tree.methods.forEach(method -> declare(tree.name + "." + method.name + method.desc));
        }
        Names names = new Names(classes);
        for (ClassNode tree : trees) {
            current = declared.get(tree.name);
            add("class", tree.name.substring(0, tree.name.lastIndexOf('/') + 1), tree.version, tree.access);
            add(Type.getObjectType(tree.superName), tree.visibleAnnotations, tree.invisibleAnnotations);
            tree.interfaces.forEach(name -> addDescriptor("L" + name + ";"));
            addDescriptor(tree.signature);
            boolean isTestClass = isTestClass(tree);
            List<Part> members = isTestClass ? new ArrayList<>() : current.members;
            current.surroundsTests = isTestClass;
            for (FieldNode field : tree.fields) {
                begin(tree, field.name, field.desc, field.signature);
                current.mayHoldState = Coupling.mayHoldState(field);
                add(
                        field.access,
                        names.of(tree, field),
                        field.value,
                        field.visibleAnnotations,
                        field.invisibleAnnotations);
                current.surroundsTests = isTestClass
                        && (field.visibleAnnotations != null
                                || !names.of(tree, field).isEmpty());
                members.add(current);
            }
            for (MethodNode method : tree.methods) {
                begin(tree, method.name, method.desc, method.signature);
                current.method = tree.name.replace('/', '.') + "#" + method.name;
                currentMethod = method;
                add(method.access, names.of(tree, method), method.visibleAnnotations, method.invisibleAnnotations);
                add(method.visibleParameterAnnotations, method.annotationDefault);
                add(method.tryCatchBlocks, method.instructions.toArray());
                current.isTest = Names.isTest(tree, method);
                current.surroundsTests = isTestClass
                        && !current.isTest
                        && (method.visibleAnnotations != null
                                || !names.of(tree, method).isEmpty());
                members.add(current);
            }
        }
    }

    /** It has tests, or is a subclass, a superclass or the outer class of one that has. */
    private boolean isTestClass(ClassNode tree) {
        return classes.values().stream()
                .filter(other -> other.methods.stream().anyMatch(method -> Names.isTest(other, method)))
                .anyMatch(other ->
                        inherits(tree, other) || inherits(other, tree) || other.name.startsWith(tree.name + "$"));
    }

    private boolean inherits(ClassNode type, ClassNode ancestor) {
        return type != null
                && (type == ancestor
                        || inherits(classes.get(type.superName), ancestor)
                        || type.interfaces.stream().anyMatch(name -> inherits(classes.get(name), ancestor)));
    }

    private void declare(String key) {
        Part part = new Part();
        parts.add(part);
        declared.put(key, part);
    }

    private void begin(ClassNode owner, String name, String descriptor, String signature) {
        current = declared.get(owner.name + "." + name + descriptor);
        current.words.add(declared.get(owner.name));
        addDescriptor(descriptor);
        addDescriptor(signature);
    }

    private void add(Object... values) throws IllegalAccessException {
        for (Object value : values) {
            addOne(value);
        }
    }

    private void addOne(Object value) throws IllegalAccessException {
        current.words.add(
                value instanceof List
                        ? "list"
                        : value == null ? "null" : value.getClass().getSimpleName());
        if (value instanceof AbstractInsnNode) {
            add(((AbstractInsnNode) value).getOpcode());
        }
        if (value == null
                || value instanceof String
                || value instanceof Number
                || value instanceof Boolean
                || value instanceof Character) {
            current.words.add(String.valueOf(value));
        } else if (value instanceof List || value.getClass().isArray()) {
            Object items = value instanceof List ? ((List<?>) value).toArray() : value;
            add(Array.getLength(items));
            for (int index = 0; index < Array.getLength(items); index++) {
                addOne(Array.get(items, index));
            }
        } else if (value instanceof Type) {
            addDescriptor(((Type) value).getDescriptor());
        } else if (value instanceof TypeInsnNode) {
            add(Type.getObjectType(((TypeInsnNode) value).desc));
        } else if (value instanceof LabelNode) {
            add(currentMethod.instructions.indexOf((LabelNode) value));
        } else if (value instanceof MethodInsnNode) {
            addMember(((MethodInsnNode) value).owner, ((MethodInsnNode) value).name, ((MethodInsnNode) value).desc);
        } else if (value instanceof FieldInsnNode) {
            addMember(((FieldInsnNode) value).owner, ((FieldInsnNode) value).name, ((FieldInsnNode) value).desc);
        } else if (value instanceof Handle) {
            add(((Handle) value).getTag());
            addMember(((Handle) value).getOwner(), ((Handle) value).getName(), ((Handle) value).getDesc());
        } else if (value instanceof InvokeDynamicInsnNode) {
            InvokeDynamicInsnNode call = (InvokeDynamicInsnNode) value;
            add(call.name, Type.getMethodType(call.desc), call.bsm, call.bsmArgs);
        } else {
            addFields(value);
        }
    }

    /** What has no case above is taken whole, names and all. */
    private void addFields(Object value) throws IllegalAccessException {
        if (!value.getClass().getPackage().equals(ClassNode.class.getPackage())) {
            add(value.toString());
        }
        for (Field field : value.getClass().getFields()) {
            if (!Modifier.isStatic(field.getModifiers())) {
                addOne(field.get(value));
            }
        }
    }

    private void addMember(String owner, String name, String descriptor) throws IllegalAccessException {
        add(Type.getObjectType(owner));
        for (ClassNode type = classes.get(owner); type != null; type = classes.get(type.superName)) {
            if (declared.containsKey(type.name + "." + name + descriptor)) {
                current.words.add(declared.get(type.name + "." + name + descriptor));
                return;
            }
        }
        add(name);
        addDescriptor(descriptor);
    }

    private void addDescriptor(String descriptor) {
        String text = String.valueOf(descriptor);
        int start = 0;
        for (Matcher found = CLASS_IN_DESCRIPTOR.matcher(text); found.find(); ) {
            if (classes.containsKey(found.group(1))) {
                current.words.add(text.substring(start, found.start(1)));
                current.words.add(declared.get(found.group(1)));
                start = found.end(1);
            }
        }
        current.words.add(text.substring(start));
    }
}
