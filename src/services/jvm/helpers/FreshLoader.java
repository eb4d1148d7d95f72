package suitelab;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Files;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.SecureClassLoader;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Loads the subject, its libraries and the suite anew, so that no static state outlives a mutant. */
final class FreshLoader extends SecureClassLoader {
    /** Frameworks that are slow to load, and hold no state of the subject's. */
    private static final List<String> SHARED = Arrays.asList("java.", "suitelab.", "org.junit.", "junit.",
            "org.opentest4j.", "org.apiguardian.", "org.hamcrest.", "org.assertj.", "org.evosuite.", "org.jacoco.",
            "org.mockito.", "net.bytebuddy.", "org.objenesis.");
    private static final ClassLoader JDK = getSystemClassLoader().getParent();
    /** By the class's name or, for one that lies in an overlay of unmutated classes, by its file. */
    private static final Map<String, Optional<Loadable>> CACHE = new ConcurrentHashMap<>();

    private final List<File> overlays;
    /** The class that an overlay mutates; empty if none does. */
    private final String mutated;
    private final EvoSuiteRuntime evosuite;
    /** Set if a class could not be made ready, which is no test's doing. */
    volatile Throwable ownFailure;

    /** Classes in the overlay folders replace those of the class path. */
    FreshLoader(List<File> overlays, String mutated, EvoSuiteRuntime evosuite) {
        super(getSystemClassLoader());
        this.overlays = overlays;
        this.mutated = mutated;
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
        return SHARED.stream().anyMatch(name::startsWith);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) {
                return loaded;
            }
            Optional<Loadable> own = isShared(name) ? Optional.empty() : find(name);
            if (!own.isPresent()) {
                return getParent().loadClass(name);
            }
            String packageName = name.substring(0, Math.max(0, name.lastIndexOf('.')));
            try {
                definePackage(packageName, null, null, null, null, null, null, null);
            } catch (IllegalArgumentException definedAlready) {
                // Asking first would need a method that differs between JDKs.
            }
            return defineClass(name, own.get().bytes, 0, own.get().bytes.length, own.get().origin);
        }
    }

    private Optional<File> overlaid(String name) {
        return overlays.stream().map(folder -> new File(folder, name.replace('.', '/') + ".class")).filter(File::isFile).findFirst();
    }

    private Optional<Loadable> find(String name) throws ClassNotFoundException {
        String path = name.replace('.', '/') + ".class";
        Optional<File> overlaid = overlaid(name);
        String key = (evosuite == null ? "" : "instrumented ") + overlaid.map(File::getPath).orElse(name);
        Optional<Loadable> found = CACHE.get(key);
        if (found == null) {
            try {
                found = read(name, path, overlaid);
            } catch (IOException | ReflectiveOperationException cannotRead) {
                ownFailure = cannotRead;
                throw new ClassNotFoundException(name, cannotRead);
            }
            if (!name.equals(mutated)) {
                CACHE.put(key, found);
            }
        }
        return found;
    }

    private Optional<Loadable> read(String name, String path, Optional<File> overlaid)
            throws IOException, ReflectiveOperationException {
        URL url = getParent().getResource(path);
        if (url == null || JDK.getResource(path) != null) {
            return Optional.empty();
        }
        byte[] bytes = overlaid.isPresent() ? Files.readAllBytes(overlaid.get().toPath()) : readAll(url);
        // The jar or folder that holds it.
        String entry = url.toString().replaceFirst("^jar:(.*)!/.*", "$1").replace(path, "");
        CodeSource origin = new CodeSource(java.net.URI.create(entry).toURL(), (CodeSigner[]) null);
        return Optional.of(new Loadable(evosuite == null ? bytes : evosuite.instrument(this, name, bytes), origin));
    }

    private static byte[] readAll(URL url) throws IOException {
        try (InputStream input = url.openStream()) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            byte[] buffer = new byte[8192];
            for (int read = input.read(buffer); read > 0; read = input.read(buffer)) {
                bytes.write(buffer, 0, read);
            }
            return bytes.toByteArray();
        }
    }

    private static final class Loadable {
        final byte[] bytes;
        final CodeSource origin;

        Loadable(byte[] bytes, CodeSource origin) {
            this.bytes = bytes;
            this.origin = origin;
        }
    }
}
