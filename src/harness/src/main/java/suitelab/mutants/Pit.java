package suitelab.mutants;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.pitest.bytecode.FrameOptions;
import org.pitest.classinfo.CachingByteArraySource;
import org.pitest.classinfo.ClassByteArraySource;
import org.pitest.classinfo.ClassName;
import org.pitest.classinfo.ComputeClassWriter;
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
import org.pitest.mutationtest.engine.MutationDetails;
import org.pitest.mutationtest.engine.MutationEngine;
import org.pitest.mutationtest.engine.gregor.MethodMutatorFactory;
import org.pitest.mutationtest.engine.gregor.config.Mutator;
import org.pitest.mutationtest.incremental.NullHistory;
import org.pitest.reloc.asm.ClassReader;
import org.pitest.reloc.asm.ClassWriter;
import org.pitest.reloc.asm.tree.ClassNode;

/** PIT's mutants after its default filters, with the two corrections of {@link StoredLambdas} and {@link SameValue}. */
final class Pit {
    private static final int CACHED_CLASSES = 500;

    private final ReportOptions options = new ReportOptions();
    private final ClassByteArraySource bytes;
    private final CodeSource code;
    private final MutationEngine engine;
    private final MutationSource filtered;
    private final Collection<MethodMutatorFactory> mutators;
    private final Map<String, String> commonSuperclasses = new HashMap<>();
    /** Without PIT's filter of what static initialisers call. Made when first needed. */
    private MutationSource withInitialisers;

    Pit(List<String> classPathEntries, List<String> classes, List<String> mutatorNames) {
        options.setClassPathElements(classPathEntries);
        options.setTargetClasses(classes);
        // On by default at the command line: the copies of a finally block share one mutant.
        options.setDetectInlinedCode(true);
        ClassPath classPath = options.getClassPath();
        bytes = withTheJdk(new ClassPathByteArraySource(classPath));
        Set<String> targets = new HashSet<>(classes);
        code = new DefaultCodeSource(new ProjectClassPaths(
                classPath,
                new ClassFilter(name -> false, targets::contains),
                new PathFilter(root -> true, root -> false)));
        engine = settings()
                .createEngine()
                .createEngine(EngineArguments.arguments().withMutators(mutatorNames));
        mutators = mutatorNames.isEmpty() ? Mutator.newDefaults() : Mutator.fromStrings(mutatorNames);
        filtered = source();
    }

    private SettingsFactory settings() {
        return new SettingsFactory(options, PluginServices.makeForContextLoader());
    }

    private MutationSource source() {
        TestPrioritiser noTests = mutation -> Collections.emptyList();
        MutationInterceptor filters = settings()
                .getInterceptor()
                .createInterceptor(options, new NoCoverage(), bytes, noTests, code, new NullHistory());
        filters.initialise(code);
        return new MutationSource(new MutationConfig(engine, null), noTests, bytes, filters);
    }

    private static ClassByteArraySource withTheJdk(ClassByteArraySource subject) {
        ClassByteArraySource jdk = ClassloaderByteArraySource.fromContext();
        return new CachingByteArraySource(
                name -> {
                    Optional<byte[]> own = subject.getBytes(name);
                    return own.isPresent() ? own : jdk.getBytes(name);
                },
                CACHED_CLASSES);
    }

    /** In the order of their lines. */
    List<MutationDetails> mutantsOf(String className) {
        ClassName name = ClassName.fromString(className);
        ClassNode tree = read(className);
        Set<MutationDetails> found = new HashSet<>(filtered.createMutations(name));
        Set<String> stored = StoredLambdas.in(tree);
        if (!stored.isEmpty()) {
            if (withInitialisers == null) {
                options.setFeatures(Collections.singletonList("-FSTATI"));
                withInitialisers = source();
            }
            for (MutationDetails mutant : withInitialisers.createMutations(name)) {
                if (stored.contains(
                        mutant.getMethod() + mutant.getId().getLocation().getMethodDesc())) {
                    found.add(mutant);
                }
            }
        }
        List<MutationDetails> mutants = new ArrayList<>(found);
        mutants.removeIf(mutant -> SameValue.isReturnedBy(mutant, tree, this));
        mutants.sort(Comparator.comparing(MutationDetails::getLineNumber).thenComparing(MutationDetails::getId));
        return mutants;
    }

    /** With the instructions numbered as PIT numbers them. */
    ClassNode read(String className) {
        ClassNode tree = new ClassNode();
        new ClassReader(bytesOf(className)).accept(tree, ClassReader.EXPAND_FRAMES);
        return tree;
    }

    byte[] classWith(MutationDetails mutant) {
        return engine.createMutator(bytes).getMutation(mutant.getId()).getBytes();
    }

    MethodMutatorFactory mutatorOf(MutationDetails mutant) {
        for (MethodMutatorFactory mutator : mutators) {
            if (mutator.isMutatorFor(mutant.getId())) {
                return mutator;
            }
        }
        throw new IllegalStateException("no mutator made " + mutant);
    }

    /** It computes frames where the class needs them. */
    ClassWriter writerFor(String className) {
        return new ComputeClassWriter(bytes, commonSuperclasses, FrameOptions.pickFlags(bytesOf(className)));
    }

    private byte[] bytesOf(String className) {
        return bytes.getBytes(className).orElseThrow(() -> new IllegalStateException(className + " has vanished"));
    }
}
