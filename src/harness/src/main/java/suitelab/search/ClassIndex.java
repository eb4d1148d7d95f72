package suitelab.search;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Which classes of some jars and folders extend a class, and which hand one out. No class is loaded for this. */
final class ClassIndex extends ClassVisitor {
    private final Set<String> places = new HashSet<>();
    private final Map<String, Set<String>> children = new HashMap<>();
    private final Map<String, Set<String>> suppliers = new HashMap<>();
    private String visited;

    ClassIndex() {
        super(Opcodes.ASM9);
    }

    /** Reads the jar or folder that holds a class, once. */
    void addPlaceOf(Class<?> type) {
        if (Names.isOfJdk(type)) {
            return;
        }
        try {
            File place = new File(
                    type.getProtectionDomain().getCodeSource().getLocation().toURI());
            if (places.add(place.getPath())) {
                add(place);
            }
        } catch (IOException | URISyntaxException | RuntimeException unreadable) {
            // Its classes can still be made with their own constructors.
        }
    }

    private void add(File place) throws IOException {
        if (place.isDirectory()) {
            try (Stream<Path> files = Files.walk(place.toPath())) {
                for (Path file :
                        (Iterable<Path>) files.filter(it -> it.toString().endsWith(".class"))::iterator) {
                    add(Files.newInputStream(file));
                }
            }
            return;
        }
        try (ZipFile jar = new ZipFile(place)) {
            for (ZipEntry entry : Collections.list(jar.entries())) {
                if (entry.getName().endsWith(".class")) {
                    add(jar.getInputStream(entry));
                }
            }
        }
    }

    private void add(InputStream classFile) throws IOException {
        try (InputStream bytes = classFile) {
            new ClassReader(bytes).accept(this, ClassReader.SKIP_CODE | ClassReader.SKIP_DEBUG);
        }
    }

    /** With the class itself. */
    Set<String> subtypesOf(String name) {
        Set<String> all = new TreeSet<>(Collections.singleton(name));
        children.getOrDefault(name, Collections.emptySet()).forEach(child -> all.addAll(subtypesOf(child)));
        return all;
    }

    /** The classes with a method or a field of exactly this type. */
    Set<String> suppliersOf(String name) {
        return suppliers.getOrDefault(name, Collections.emptySet());
    }

    @Override
    public void visit(int version, int access, String name, String signature, String parent, String[] interfaces) {
        visited = name.replace('/', '.');
        note(children, String.valueOf(parent));
        for (String implemented : interfaces) {
            note(children, implemented);
        }
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
        note(suppliers, Type.getReturnType(descriptor).getClassName());
        return null;
    }

    @Override
    public FieldVisitor visitField(int access, String name, String descriptor, String signature, Object value) {
        if ((access & Opcodes.ACC_STATIC) != 0) {
            note(suppliers, Type.getType(descriptor).getClassName());
        }
        return null;
    }

    private void note(Map<String, Set<String>> relation, String other) {
        relation.computeIfAbsent(other.replace('/', '.'), none -> new TreeSet<>())
                .add(visited);
    }
}
