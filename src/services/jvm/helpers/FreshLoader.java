package suitelab;

import java.io.File;
import java.io.IOException;
import java.security.SecureClassLoader;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.jar.Attributes;

/** Loads the subject, its libraries and the suite anew, so that no static state outlives a mutant. */
final class FreshLoader extends SecureClassLoader {
    /** The packages of the frameworks that are slow to load, and hold no state of the subject's. */
    private static final List<String> SHARED = Arrays.asList(System.getProperty("suitelab.shared").split(","));

    private final ClassFiles classFiles;
    private final List<File> overlays;
    private final EvoSuiteRuntime evosuite;
    private final Set<String> packages = new HashSet<>();
    /** Set if a class could not be made ready, which is no test's doing. */
    volatile Throwable ownFailure;

    /** Classes in the overlay folders replace those of the class path. */
    FreshLoader(ClassFiles classFiles, List<File> overlays, EvoSuiteRuntime evosuite) {
        super(getSystemClassLoader());
        this.classFiles = classFiles;
        this.overlays = overlays;
        this.evosuite = evosuite;
        // A shared class finds other shared classes without asking this loader, so none of them can be replaced here.
        for (File overlay : overlays) {
            if (SHARED.stream().anyMatch(prefix -> new File(overlay, prefix.replace('.', '/')).isDirectory())) {
                ownFailure = new ClassNotFoundException("the subject belongs to a test framework, and needs a JVM of its own");
            }
        }
    }

    /** A test class in a framework's package would see the JVM's own subject, and not this loader's. */
    void requireOwn(String testClass) {
        if (isShared(testClass)) {
            ownFailure = new ClassNotFoundException(testClass + " lies in a test framework's package, and needs a JVM of its own");
        }
    }

    private static boolean isShared(String name) {
        for (String prefix : SHARED) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        return name.startsWith("java.");
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) {
                return loaded;
            }
            Optional<ClassFiles.Loadable> own = isShared(name) ? Optional.empty() : find(name);
            if (!own.isPresent()) {
                return getParent().loadClass(name);
            }
            definePackageOf(name, own.get().manifest);
            return defineClass(name, own.get().bytes, 0, own.get().bytes.length, own.get().origin);
        }
    }

    private Optional<ClassFiles.Loadable> find(String name) throws ClassNotFoundException {
        String path = name.replace('.', '/') + ".class";
        Optional<File> overlay = overlays.stream().map(folder -> new File(folder, path)).filter(File::isFile).findFirst();
        try {
            return classFiles.find(name, overlay, evosuite, this);
        } catch (IOException | ReflectiveOperationException cannotRead) {
            ownFailure = cannotRead;
            throw new ClassNotFoundException(name, cannotRead);
        }
    }

    /** As the JVM's own loader does, a package gets its jar's titles and versions. EvoSuite's loader gives it none. */
    private void definePackageOf(String className, Attributes manifest) {
        String name = className.substring(0, Math.max(0, className.lastIndexOf('.')));
        if (!packages.add(name)) {
            return;
        }
        Attributes jar = evosuite == null ? manifest : new Attributes();
        try {
            definePackage(name,
                    jar.getValue("Specification-Title"), jar.getValue("Specification-Version"), jar.getValue("Specification-Vendor"),
                    jar.getValue("Implementation-Title"), jar.getValue("Implementation-Version"), jar.getValue("Implementation-Vendor"),
                    null);
        } catch (IllegalArgumentException definedByTheParent) {
            // JDK 8 has one package of a name for a loader and its parents.
        }
    }
}
