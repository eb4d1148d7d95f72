package suitelab.tools;

import java.io.File;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import javax.tools.Diagnostic;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * javac, with each error's code. Request: the encoding, the output folder, the class path, more options
 * with tabs between them, then the sources. A line of the reply is an error's code, file, line and message.
 */
final class Compile implements Serve.Tool {
    // Compact errors are those of the command line, which the published counts come from.
    private static final List<String> OPTIONS = Arrays.asList("-g", "-nowarn", "-Xdiags:compact", "-Xmaxerrs", "10000");

    private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    private final List<String> errors = new ArrayList<>();
    /** Kept while the class path stays the same, since indexing jars is much of a compilation. */
    private StandardJavaFileManager files;

    private String filesAreFor;

    @Override
    public List<String> answer(String[] request) throws Exception {
        errors.clear();
        openFiles(request[0], request[2]);
        List<String> options = new ArrayList<>(OPTIONS);
        options.addAll(Arrays.asList(request[3].split("\t")));
        // A file manager that is in use takes no notice of these two options.
        files.setLocation(StandardLocation.SOURCE_PATH, takePath("-sourcepath", options));
        files.setLocation(StandardLocation.ANNOTATION_PROCESSOR_PATH, takePath("-processorpath", options));
        files.setLocation(StandardLocation.CLASS_OUTPUT, Collections.singleton(new File(request[1])));
        Iterable<? extends JavaFileObject> sources =
                files.getJavaFileObjectsFromStrings(Arrays.asList(request).subList(4, request.length));
        if (!javac.getTask(null, files, this::note, options, null, sources).call() && errors.isEmpty()) {
            errors.add("crash\t\t0\tjavac failed without naming an error");
        }
        if (!errors.isEmpty()) {
            // The file manager counts the errors that it has reported, and would not repeat them.
            filesAreFor = null;
        }
        return errors;
    }

    private void openFiles(String encoding, String classPath) throws Exception {
        if ((encoding + classPath).equals(filesAreFor)) {
            return;
        }
        if (files != null) {
            files.close();
        }
        files = javac.getStandardFileManager(this::note, Locale.ROOT, Charset.forName(encoding));
        files.setLocation(StandardLocation.CLASS_PATH, entries(classPath));
        filesAreFor = encoding + classPath;
    }

    private static List<File> takePath(String option, List<String> options) {
        int index = options.indexOf(option);
        if (index < 0) {
            return Collections.emptyList();
        }
        options.remove(index);
        return entries(options.remove(index));
    }

    private static List<File> entries(String path) {
        List<File> entries = new ArrayList<>();
        for (String entry : path.split(File.pathSeparator)) {
            entries.add(new File(entry));
        }
        return entries;
    }

    private void note(Diagnostic<? extends JavaFileObject> error) {
        if (error.getKind() == Diagnostic.Kind.ERROR) {
            String file =
                    error.getSource() == null ? "" : new File(error.getSource().getName()).getName();
            String message = error.getMessage(Locale.ROOT).replaceAll("[\\s\\p{Cs}]+", " ");
            errors.add(error.getCode() + "\t" + file + "\t" + Math.max(0, error.getLineNumber()) + "\t" + message);
        }
    }
}
