package suitelab.runner.isolation;

import java.io.File;
import java.io.IOException;
import java.security.SecureClassLoader;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.Attributes;

/** Loads the subject, its libraries and the suite anew, each rewritten so that its static state can be followed. */
public final class FreshLoader extends SecureClassLoader {
    /** The packages of the frameworks that are slow to load, and hold no state of the subject's. */
    private static final String[] FRAMEWORKS =
            System.getProperty("suitelab.shared", "suitelab.").split(",");

    static {
        registerAsParallelCapable();
    }

    public final StaticState state;
    private final ClassFiles.View files;
    private final Set<String> packages = ConcurrentHashMap.newKeySet();

    FreshLoader(ClassFiles.View files, Lineage lineage, boolean isRestored, boolean isOfMutant) {
        super(getSystemClassLoader());
        this.files = files;
        state = new StaticState(this, lineage, isRestored, isOfMutant);
    }

    static boolean isOfFramework(String className) {
        for (String prefix : FRAMEWORKS) {
            if (className.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }

    /** A framework's class finds others without asking this loader, so none of them can be replaced here. */
    static boolean replacesFramework(File overlay) {
        return Arrays.stream(FRAMEWORKS).anyMatch(prefix -> new File(overlay, prefix.replace('.', '/')).isDirectory());
    }

    boolean isOnEvoSuite() {
        return files.evosuite != null;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (name.startsWith("java.") || isOfFramework(name)) {
            return getParent().loadClass(name);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            return loaded == null ? define(name) : loaded;
        }
    }

    private Class<?> define(String name) throws ClassNotFoundException {
        ClassFiles.Loadable own;
        try {
            own = files.find(name, this);
            if (own != null && isOnEvoSuite()) {
                state.firstJumps[own.file.number] = files.evosuite.numberJumps(own.file.jumps);
            }
        } catch (IOException | ReflectiveOperationException | RuntimeException cannotRewrite) {
            Guard.note("the class " + name + ", which cannot be rewritten: " + cannotRewrite);
            throw new ClassNotFoundException(name, cannotRewrite);
        }
        if (own == null) {
            // The system class loader has our ASM, which a test must not find.
            return (name.startsWith("org.objectweb.") ? getParent().getParent() : getParent()).loadClass(name);
        }
        definePackageOf(name, own.manifest);
        Class<?> type = defineClass(name, own.file.bytes, 0, own.file.bytes.length, own.origin);
        state.defined(type, own);
        return type;
    }

    /** As the JVM's own loader does, a package gets its jar's titles and versions. EvoSuite's loader gives it none. */
    private void definePackageOf(String className, Attributes manifest) {
        String name = className.substring(0, Math.max(0, className.lastIndexOf('.')));
        if (!packages.add(name)) {
            return;
        }
        Attributes jar = isOnEvoSuite() ? new Attributes() : manifest;
        try {
            definePackage(
                    name,
                    jar.getValue("Specification-Title"),
                    jar.getValue("Specification-Version"),
                    jar.getValue("Specification-Vendor"),
                    jar.getValue("Implementation-Title"),
                    jar.getValue("Implementation-Version"),
                    jar.getValue("Implementation-Vendor"),
                    null);
        } catch (IllegalArgumentException definedByTheParent) {
            // JDK 8 has one package of a name for a loader and its parents.
        }
    }
}
