package suitelab.tools;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Rewrites a folder of classes so that they call `Handover` and `Watch`.
 * "subject FOLDER": in place, the subject's methods report their calls and what they pass on.
 * "mark FOLDER OUTPUT": a suite's tests say when their bodies start.
 * "suite FOLDER OUTPUT SUBJECT": they also report the sites of their calls, their reads of the subject's fields,
 * and what its interfaces answer.
 */
final class Tap implements Serve.Tool {
    /** The classes through which a test has a framework run the subject, or reads what that stored. */
    private static final String DRIVERS =
            "org/springframework/.*/(MockMvc|(Test)?RestTemplate|JdbcTemplate|TestEntityManager)"
                    + "|(javax|jakarta)/(persistence/(EntityManager|Query|TypedQuery)|validation/Validator)";

    private static final int NO_READ = -1;
    private static final int CONSTANT = Opcodes.ACC_STATIC | Opcodes.ACC_FINAL;

    @Override
    public List<String> answer(String[] request) throws IOException {
        Path folder = Paths.get(request[1]);
        List<Path> files;
        try (Stream<Path> all = Files.walk(folder)) {
            files = all.filter(file -> file.toString().endsWith(".class")).collect(Collectors.toList());
        }
        for (Path file : files) {
            byte[] bytes = Files.readAllBytes(file);
            if (request[0].equals("subject")) {
                Files.write(file, tapSubject(bytes));
                continue;
            }
            Path subject = request[0].equals("suite") ? Paths.get(request[3]) : null;
            Path output = Paths.get(request[2]).resolve(folder.relativize(file));
            Files.createDirectories(output.getParent());
            Files.write(output, rewrite(bytes, tree -> tapSuite(tree, folder, subject), bytes));
        }
        return Collections.emptyList();
    }

    private static byte[] tapSubject(byte[] bytes) {
        byte[] whole = rewrite(bytes, tree -> tree.methods.forEach(method -> tapMethod(tree, method, true)), null);
        return whole != null
                ? whole
                : rewrite(bytes, tree -> tree.methods.forEach(method -> tapMethod(tree, method, false)), bytes);
    }

    /** A bridge is left out, so that a call has one name through whichever type a test makes it. */
    private static void tapMethod(ClassNode tree, MethodNode method, boolean withPasses) {
        boolean isRelay = (method.access & Opcodes.ACC_BRIDGE) != 0 || method.name.startsWith("access$");
        if (method.instructions.size() == 0 || isRelay) {
            return;
        }
        Hooks hooks = new Hooks(tree, method);
        String returnedField = returnedField(method);
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            if (withPasses && instruction instanceof MethodInsnNode && mayCallADouble((MethodInsnNode) instruction)) {
                hooks.reportPass((MethodInsnNode) instruction);
            }
        }
        if (method.name.equals("<clinit>")) {
            hooks.wrapSilently("enterInitialiser");
        } else {
            hooks.wrap(returnedField);
        }
    }

    private static boolean mayCallADouble(MethodInsnNode call) {
        return call.getOpcode() == Opcodes.INVOKEINTERFACE
                || call.getOpcode() == Opcodes.INVOKEVIRTUAL
                        && !call.owner.matches("\\[.*|java/(lang|util|nio|math|time)/.*");
    }

    private static String returnedField(MethodNode method) {
        List<AbstractInsnNode> code = Stream.of(method.instructions.toArray())
                .filter(one -> one.getOpcode() >= 0)
                .collect(Collectors.toList());
        boolean isPlainGetter =
                code.size() == 3 && code.get(1).getOpcode() == Opcodes.GETFIELD && method.desc.startsWith("()");
        return isPlainGetter ? ((FieldInsnNode) code.get(1)).name : "";
    }

    private static void tapSuite(ClassNode tree, Path suite, Path subject) {
        for (MethodNode method : tree.methods) {
            if (method.instructions.size() == 0) {
                continue;
            }
            Hooks hooks = new Hooks(tree, method);
            if (subject != null) {
                for (AbstractInsnNode instruction : method.instructions.toArray()) {
                    int access = instruction instanceof FieldInsnNode
                            ? accessOfRead((FieldInsnNode) instruction, suite, subject)
                            : NO_READ;
                    // An enum's constant is what a test names, and no answer of the subject's.
                    if (access != NO_READ && (access & Opcodes.ACC_ENUM) == 0) {
                        hooks.reportRead((FieldInsnNode) instruction, (access & CONSTANT) == CONSTANT);
                    }
                }
                reportCalls(tree, method, hooks, type -> isOfSubject(type, suite, subject));
                hooks.wrapSilently("enterSuite");
            }
            if (Names.isTest(tree, method)) {
                hooks.markTestBody();
            }
        }
    }

    /** A site is a file, a line, the method that is called, and its number among such calls on that line. */
    private static void reportCalls(ClassNode tree, MethodNode method, Hooks hooks, Predicate<String> isOfSubject) {
        String file = tree.name.substring(0, tree.name.lastIndexOf('/') + 1) + tree.sourceFile;
        Map<String, Integer> counts = new HashMap<>();
        int line = 0;
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            if (instruction instanceof LineNumberNode) {
                boolean isFirst = line == 0;
                line = ((LineNumberNode) instruction).line;
                if (isFirst) {
                    hooks.reportEntry(file + ":" + line);
                }
            } else if (instruction instanceof MethodInsnNode) {
                MethodInsnNode call = (MethodInsnNode) instruction;
                boolean isOtherConstructor = call.name.equals("<init>") && !call.owner.contains("Assert");
                if (isOtherConstructor || call.owner.startsWith("suitelab/")) {
                    continue;
                }
                String site = file + ":" + line + ":" + call.name;
                boolean callsSubject = isOfSubject.test(call.owner);
                hooks.reportSite(call, site + ":" + (counts.merge(site, 1, Integer::sum) - 1), callsSubject);
                boolean mayCallAFramework = callsSubject
                        ? call.getOpcode() == Opcodes.INVOKEINTERFACE
                        : call.getOpcode() != Opcodes.INVOKESTATIC && call.owner.matches(DRIVERS);
                if (mayCallAFramework && !call.desc.endsWith(")V")) {
                    hooks.reportAnswer(call);
                }
            }
        }
    }

    private static boolean isOfSubject(String type, Path suite, Path subject) {
        return Files.exists(subject.resolve(type + ".class")) && !Files.exists(suite.resolve(type + ".class"));
    }

    /** The modifiers of the subject's static field that an instruction reads; none for an instance's field. */
    private static int accessOfRead(FieldInsnNode read, Path suite, Path subject) {
        Path file = subject.resolve(read.owner + ".class");
        boolean isRead = read.getOpcode() == Opcodes.GETFIELD || read.getOpcode() == Opcodes.GETSTATIC;
        if (!isRead || !isOfSubject(read.owner, suite, subject)) {
            return NO_READ;
        } else if (read.getOpcode() == Opcodes.GETFIELD) {
            return 0;
        }
        ClassNode owner = new ClassNode();
        try {
            new ClassReader(Files.readAllBytes(file)).accept(owner, ClassReader.SKIP_CODE);
        } catch (IOException cannotRead) {
            throw new java.io.UncheckedIOException(cannotRead);
        }
        for (FieldNode field : owner.fields) {
            if (field.name.equals(read.name)) {
                return field.access;
            }
        }
        return NO_READ;
    }

    /** Returns `otherwise` for a class that ASM cannot read, or whose methods grow past the JVM's limit. */
    private static byte[] rewrite(byte[] bytes, Consumer<ClassNode> edit, byte[] otherwise) {
        try {
            ClassNode tree = new ClassNode();
            new ClassReader(bytes).accept(tree, ClassReader.EXPAND_FRAMES);
            edit.accept(tree);
            ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            tree.accept(writer);
            return writer.toByteArray();
        } catch (IllegalArgumentException | IndexOutOfBoundsException unreadableOrTooLarge) {
            return otherwise;
        }
    }
}
