package suitelab;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.pitest.classinfo.CachingByteArraySource;
import org.pitest.classinfo.ClassByteArraySource;
import org.pitest.classinfo.ClassName;
import org.pitest.classpath.ClassFilter;
import org.pitest.classpath.ClassPath;
import org.pitest.classpath.ClassPathByteArraySource;
import org.pitest.classpath.ClassloaderByteArraySource;
import org.pitest.classpath.CodeSource;
import org.pitest.classpath.DefaultCodeSource;
import org.pitest.classpath.PathFilter;
import org.pitest.classpath.ProjectClassPaths;
import org.pitest.coverage.NoCoverage;
import org.pitest.mutationtest.EngineArguments;
import org.pitest.mutationtest.MutationConfig;
import org.pitest.mutationtest.build.MutationInterceptor;
import org.pitest.mutationtest.build.MutationSource;
import org.pitest.mutationtest.build.TestPrioritiser;
import org.pitest.mutationtest.config.PluginServices;
import org.pitest.mutationtest.config.ReportOptions;
import org.pitest.mutationtest.config.SettingsFactory;
import org.pitest.mutationtest.engine.Location;
import org.pitest.mutationtest.engine.Mutater;
import org.pitest.mutationtest.engine.MutationDetails;
import org.pitest.mutationtest.engine.MutationEngine;
import org.pitest.mutationtest.incremental.NullHistory;

/**
 * PIT's mutants, after its default filters. It runs no test.
 * Request: the output folder, the class path, PIT's mutators, then a class and its nested classes.
 * Mutant N goes under N/, and the classes with a probe for each mutant under probed/.
 * A line of the reply is a mutant's class, file, line, method, descriptor, mutator, indexes and description.
 */
final class Mutate implements Serve.Tool {
    @Override
    public List<String> answer(String[] request) throws Exception {
        Path output = Paths.get(request[0]);
        List<String> classes = Arrays.asList(request).subList(3, request.length);
        List<String> mutators = request[2].isEmpty() ? new ArrayList<>() : Arrays.asList(request[2].split(","));
        ReportOptions options = new ReportOptions();
        options.setClassPathElements(Arrays.asList(request[1].split(File.pathSeparator)));
        options.setTargetClasses(classes);
        // On by default at the command line: the copies of a finally block share one mutant.
        options.setDetectInlinedCode(true);
        ClassPath classPath = options.getClassPath();
        ClassByteArraySource bytes = withTheJdk(new ClassPathByteArraySource(classPath));
        CodeSource code = new DefaultCodeSource(new ProjectClassPaths(
                classPath, new ClassFilter(name -> false, classes::contains), new PathFilter(root -> true, root -> false)));

        SettingsFactory settings = new SettingsFactory(options, PluginServices.makeForContextLoader());
        MutationEngine engine = settings.createEngine().createEngine(EngineArguments.arguments().withMutators(mutators));
        TestPrioritiser noTests = mutation -> Collections.emptyList();
        MutationInterceptor filters = settings.getInterceptor()
                .createInterceptor(options, new NoCoverage(), bytes, noTests, code, new NullHistory());
        filters.initialise(code);
        MutationSource source = new MutationSource(new MutationConfig(engine, null), noTests, bytes, filters);
        Mutater mutater = engine.createMutator(bytes);

        List<String> reply = new ArrayList<>();
        for (String name : classes) {
            List<MutationDetails> mutants = new ArrayList<>(source.createMutations(ClassName.fromString(name)));
            mutants.sort(Comparator.comparing(MutationDetails::getLineNumber).thenComparing(MutationDetails::getId));
            Probes probes = new Probes(bytes.getBytes(name).get());
            for (MutationDetails mutant : mutants) {
                probes.addReach(mutant, classes.get(0) + ":" + reply.size());
                byte[] mutated = mutater.getMutation(mutant.getId()).getBytes();
                write(output.resolve(String.valueOf(reply.size())), name, Probes.withTicks(mutated));
                reply.add(describe(mutant));
            }
            write(output.resolve("probed"), name, Probes.withTicks(probes.toBytes()));
        }
        return reply;
    }

    private static ClassByteArraySource withTheJdk(ClassByteArraySource subject) {
        ClassByteArraySource jdk = ClassloaderByteArraySource.fromContext();
        return new CachingByteArraySource(name -> {
            Optional<byte[]> own = subject.getBytes(name);
            return own.isPresent() ? own : jdk.getBytes(name);
        }, 200);
    }

    private static String describe(MutationDetails mutant) {
        Location place = mutant.getId().getLocation();
        String mutator = mutant.getMutator();
        return String.join("\t",
                mutant.getClassName().asJavaName(),
                mutant.getFilename(),
                String.valueOf(Math.max(0, mutant.getLineNumber())),
                place.getMethodName(),
                place.getMethodDesc(),
                mutator.substring(mutator.lastIndexOf('.') + 1),
                mutant.getId().getIndexes().toString().replaceAll("[^0-9 ]", ""),
                mutant.getDescription());
    }

    private static void write(Path folder, String name, byte[] bytes) throws IOException {
        Path file = folder.resolve(name.replace('.', '/') + ".class");
        Files.createDirectories(file.getParent());
        Files.write(file, bytes);
    }
}
