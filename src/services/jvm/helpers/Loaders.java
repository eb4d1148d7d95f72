package suitelab;

import java.io.File;
import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** Makes the class loaders in which the test classes of one class path run. */
final class Loaders {
    private final ClassFiles classFiles;
    /** The annotation with EvoRunner's settings, or null, for each test class that has run. */
    private final Map<String, Annotation> runnerSettings = new HashMap<>();
    /** By whether its test classes run under EvoSuite's runner, which changes every class that they load. */
    private final Map<Boolean, FreshLoader> last = new HashMap<>();
    private EvoSuiteRuntime evosuite;

    Loaders(ClassFiles classFiles) {
        this.classFiles = classFiles;
    }

    /** The next run loads its classes anew. */
    void forget() {
        last.clear();
    }

    /**
     * Hands the test classes and their loader to {@code run}: first the plain ones, then those on EvoSuite's runner.
     * Returns what kept a class from loading, if that was no test's doing, and otherwise null.
     */
    Throwable run(List<String> suites, String overlays, BiConsumer<List<String>, ClassLoader> run)
            throws ReflectiveOperationException {
        Throwable failure = null;
        for (Map.Entry<Boolean, List<String>> group : byRunner(suites).entrySet()) {
            FreshLoader loader = loaderFor(group.getValue().get(0), overlays);
            group.getValue().forEach(loader::requireOwn);
            Thread.currentThread().setContextClassLoader(loader);
            run.accept(group.getValue(), loader);
            failure = failure == null ? loader.ownFailure : failure;
        }
        return failure;
    }

    private Map<Boolean, List<String>> byRunner(List<String> suites) {
        Map<Boolean, List<String>> groups = new TreeMap<>();
        for (String suite : suites) {
            if (!runnerSettings.containsKey(suite)) {
                ClassLoader plain = new FreshLoader(classFiles, new ArrayList<>(), null);
                runnerSettings.put(suite, EvoSuiteRuntime.parametersOf(suite, plain));
            }
            groups.computeIfAbsent(runnerSettings.get(suite) != null, none -> new ArrayList<>()).add(suite);
        }
        return groups;
    }

    private FreshLoader loaderFor(String suite, String overlays) throws ReflectiveOperationException {
        boolean hasRunner = runnerSettings.get(suite) != null;
        if (hasRunner && evosuite == null) {
            evosuite = new EvoSuiteRuntime(suite, runnerSettings.get(suite));
        }
        List<File> folders = Arrays.stream(overlays.split(File.pathSeparator))
                .filter(folder -> !folder.isEmpty())
                .map(File::new)
                .collect(Collectors.toList());
        return last.computeIfAbsent(hasRunner, none -> new FreshLoader(classFiles, folders, hasRunner ? evosuite : null));
    }
}
