package suitelab;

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
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.Attributes;
import java.util.jar.Manifest;

/** The class files of one subject and its suites. Each is read and instrumented once, however many loaders define it. */
final class ClassFiles {
    private static final ClassLoader SYSTEM = ClassLoader.getSystemClassLoader();

    /** Where the present class path has each class. The JDK's classes have no place. */
    private final Map<String, Optional<URL>> places = new ConcurrentHashMap<>();
    /** By the file that was read. Thousands of mutants must not fill the heap, hence the soft references. */
    private final Map<String, SoftReference<Loadable>> read = new ConcurrentHashMap<>();

    /** Another suite of the same subject has come. */
    void forgetPlaces() {
        places.clear();
    }

    /** Empty for a class of the JDK, and for one that does not exist. The overlay, if any, replaces the class path's file. */
    Optional<Loadable> find(String name, Optional<File> overlay, EvoSuiteRuntime evosuite, ClassLoader loader)
            throws IOException, ReflectiveOperationException {
        String path = name.replace('.', '/') + ".class";
        Optional<URL> place = places.computeIfAbsent(path, ClassFiles::locate);
        if (!place.isPresent()) {
            return Optional.empty();
        }
        String key = (evosuite == null ? "" : "instrumented ") + overlay.map(File::getPath).orElseGet(place.get()::toString);
        Loadable found = Optional.ofNullable(read.get(key)).map(SoftReference::get).orElse(null);
        if (found == null) {
            URLConnection file = place.get().openConnection();
            byte[] bytes = overlay.isPresent() ? Files.readAllBytes(overlay.get().toPath()) : readAll(file);
            GlobalState.lookAt(bytes);
            found = new Loadable(evosuite == null ? bytes : evosuite.instrument(loader, name, bytes), file, path);
            read.put(key, new SoftReference<>(found));
        }
        return Optional.of(found);
    }

    private static Optional<URL> locate(String path) {
        return SYSTEM.getParent().getResource(path) == null ? Optional.ofNullable(SYSTEM.getResource(path)) : Optional.empty();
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
        final byte[] bytes;
        /** The jar or folder that holds it. */
        final CodeSource origin;
        /** What its jar's manifest says, such as the library's version. */
        final Attributes manifest;

        Loadable(byte[] bytes, URLConnection file, String path) throws IOException {
            this.bytes = bytes;
            String entry = file.getURL().toString().replaceFirst("^jar:(.*)!/.*", "$1").replace(path, "");
            origin = new CodeSource(URI.create(entry).toURL(), (CodeSigner[]) null);
            Manifest whole = file instanceof JarURLConnection ? ((JarURLConnection) file).getManifest() : null;
            manifest = whole == null ? new Attributes() : whole.getMainAttributes();
        }
    }
}
