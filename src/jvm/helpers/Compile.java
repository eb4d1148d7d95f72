package suitelab;

import java.io.File;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * javac, with each error's code. Arguments: the report to write, the encoding, the output folder,
 * the class path, and a file that lists the sources. A report line is code, file, line and message.
 */
public final class Compile {
    public static void main(String[] args) throws Exception {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        StandardJavaFileManager files = javac.getStandardFileManager(diagnostics, Locale.ROOT, Charset.forName(args[1]));
        files.setLocation(StandardLocation.SOURCE_PATH, Collections.<File>emptyList());
        files.setLocation(StandardLocation.CLASS_OUTPUT, Collections.singleton(new File(args[2])));
        List<File> classPath = new ArrayList<>();
        for (String entry : args[3].split(File.pathSeparator)) {
            classPath.add(new File(entry));
        }
        files.setLocation(StandardLocation.CLASS_PATH, classPath);
        // Compact errors are those of the command line, which the published counts come from.
        List<String> options = Arrays.asList("-g", "-nowarn", "-proc:none", "-Xdiags:compact", "-Xmaxerrs", "10000");
        Iterable<? extends JavaFileObject> sources =
                files.getJavaFileObjectsFromStrings(Files.readAllLines(Paths.get(args[4])));
        boolean compiled = javac.getTask(null, files, diagnostics, options, null, sources).call();

        List<String> report = new ArrayList<>();
        for (Diagnostic<? extends JavaFileObject> error : diagnostics.getDiagnostics()) {
            if (error.getKind() == Diagnostic.Kind.ERROR) {
                String file = error.getSource() == null ? "" : new File(error.getSource().getName()).getName();
                String message = error.getMessage(Locale.ROOT).replaceAll("[\\s\\p{Cs}]+", " ");
                report.add(error.getCode() + "\t" + file + "\t" + Math.max(0, error.getLineNumber()) + "\t" + message);
            }
        }
        if (!compiled && report.isEmpty()) {
            report.add("crash\t\t0\tjavac failed without naming an error");
        }
        Files.write(Paths.get(args[0]), report, StandardCharsets.UTF_8);
    }
}
