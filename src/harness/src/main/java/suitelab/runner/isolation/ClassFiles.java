package suitelab.runner.isolation;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.SoftReference;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Files;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.Attributes;
import java.util.jar.Manifest;

/** The class files of one subject and its suites. Each is read and instrumented once, however many loaders define it. */
final class ClassFiles {
    private static final SharedLoader SYSTEM = (SharedLoader) ClassLoader.getSystemClassLoader();
    /** Beside java/. A library may have classes in these too. */
    private static final String[] PACKAGES_OF_THE_JDK = {
        "javax/",
        "jdk/",
        "sun/",
        "com/sun/",
        "com/oracle/",
        "org/w3c/",
        "org/xml/",
        "org/ietf/",
        "org/omg/",
        "org/jcp/",
        "netscape/"
    };

    private static final Map<String, Boolean> OF_THE_JDK = new ConcurrentHashMap<>();

    /** Where the present class path has each class. The JDK's classes have no place. */
    private final Map<String, Optional<URL>> places = new ConcurrentHashMap<>();
    /** By the file that was read. Thousands of mutants must not fill the heap, hence the soft references. */
    private final Map<String, SoftReference<Loadable>> read = new ConcurrentHashMap<>();

    /** Whether each loop is made to tell how often it turns. */
    private final boolean countsTurns;

    ClassFiles(boolean countsTurns) {
        this.countsTurns = countsTurns;
    }

    /** Another suite of the same subject has come. */
    void forgetPlaces() {
        places.clear();
    }

    /** The class path with some folders ahead of it. */
    final class View {
        /** Null unless EvoSuite's runner would instrument the classes. */
        final EvoSuiteRuntime evosuite;

        private final List<File> overlays;
        private final List<String> testClasses;
        private final Map<String, Optional<File>> replaced = new ConcurrentHashMap<>();

        View(List<File> overlays, EvoSuiteRuntime evosuite, List<String> testClasses) {
            this.overlays = overlays;
            this.evosuite = evosuite;
            this.testClasses = testClasses;
        }

        /** Null for a class of the JDK, and for one that does not exist. */
        Loadable find(String name, ClassLoader loader) throws IOException, ReflectiveOperationException {
            String path = name.replace('.', '/') + ".class";
            URL place = placeOf(path);
            if (place == null) {
                return null;
            }
            File overlay = replaced.computeIfAbsent(path, this::findOverlay).orElse(null);
            String key = (evosuite == null ? "" : "instrumented ") + (overlay == null ? place : overlay);
            SoftReference<Loadable> known = read.get(key);
            Loadable found = known == null ? null : known.get();
            if (found == null) {
                URLConnection file = place.openConnection();
                byte[] bytes = overlay == null ? readAll(file) : Files.readAllBytes(overlay.toPath());
                if (evosuite != null) {
                    bytes = evosuite.instrument(
                            loader, name, bytes, testClasses.stream().anyMatch(name::startsWith));
                }
                found = new Loadable(
                        Rewriter.rewrite(bytes, ClassFiles.this::isOwn, countsTurns), overlay != null, file, path);
                read.put(key, new SoftReference<>(found));
            }
            return found;
        }

        private Optional<File> findOverlay(String path) {
            for (File folder : overlays) {
                if (new File(folder, path).isFile()) {
                    return Optional.of(new File(folder, path));
                }
            }
            return Optional.empty();
        }
    }

    /** Whether a class is, or would be, the subject's, the suite's or a library's. Its name has slashes. */
    private boolean isOwn(String className) {
        if (className.startsWith("java/")
                || className.startsWith("[")
                || FreshLoader.isOfFramework(className.replace('/', '.'))) {
            return false;
        }
        return !isOfTheJdk(className + ".class");
    }

    private URL placeOf(String path) {
        return places.computeIfAbsent(
                        path, unknown -> Optional.ofNullable(isOfTheJdk(path) ? null : SYSTEM.findInSuite(path)))
                .orElse(null);
    }

    private static boolean isOfTheJdk(String path) {
        for (String prefix : PACKAGES_OF_THE_JDK) {
            if (path.startsWith(prefix)) {
                return OF_THE_JDK.computeIfAbsent(
                        path, unknown -> SYSTEM.getParent().getResource(path) != null);
            }
        }
        return false;
    }

    private static byte[] readAll(URLConnection file) throws IOException {
        try (InputStream input = file.getInputStream()) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            byte[] buffer = new byte[8192];
            for (int count = input.read(buffer); count > 0; count = input.read(buffer)) {
                bytes.write(buffer, 0, count);
            }
            return bytes.toByteArray();
        }
    }

    static final class Loadable {
        final Rewriter.Rewritten file;
        final boolean isOverlaid;
        /** The jar or folder that holds it. */
        final CodeSource origin;
        /** What its jar's manifest says, such as the library's version. */
        final Attributes manifest;

        Loadable(Rewriter.Rewritten rewritten, boolean isOverlaid, URLConnection place, String path)
                throws IOException {
            file = rewritten;
            this.isOverlaid = isOverlaid;
            JarURLConnection jar = place instanceof JarURLConnection ? (JarURLConnection) place : null;
            URL entry = jar == null
                    ? URI.create(place.getURL().toString().replace(path, "")).toURL()
                    : jar.getJarFileURL();
            origin = new CodeSource(entry, (CodeSigner[]) null);
            Manifest whole = jar == null ? null : jar.getJarFile().getManifest();
            manifest = whole == null ? new Attributes() : whole.getMainAttributes();
        }
    }
}
