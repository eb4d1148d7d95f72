package suitelab.tools;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jacoco.cli.internal.asm.ClassReader;
import org.jacoco.cli.internal.asm.ClassVisitor;
import org.jacoco.cli.internal.asm.ClassWriter;
import org.jacoco.cli.internal.asm.MethodVisitor;
import org.jacoco.cli.internal.asm.Opcodes;
import org.jacoco.cli.internal.core.analysis.Analyzer;
import org.jacoco.cli.internal.core.analysis.CoverageBuilder;
import org.jacoco.cli.internal.core.analysis.IClassCoverage;
import org.jacoco.cli.internal.core.analysis.ICounter;
import org.jacoco.cli.internal.core.analysis.ICoverageNode;
import org.jacoco.cli.internal.core.analysis.ICoverageNode.CounterEntity;
import org.jacoco.cli.internal.core.analysis.ILine;
import org.jacoco.cli.internal.core.data.ExecutionData;
import org.jacoco.cli.internal.core.data.ExecutionDataStore;
import org.jacoco.cli.internal.core.internal.data.CRC64;
import org.jacoco.cli.internal.core.internal.flow.ClassProbesAdapter;
import org.jacoco.cli.internal.core.internal.instr.ClassInstrumenter;
import org.jacoco.cli.internal.core.internal.instr.IProbeArrayStrategy;
import org.jacoco.cli.internal.core.internal.instr.InstrSupport;
import org.jacoco.cli.internal.core.runtime.OfflineInstrumentationAccessGenerator;
import org.jacoco.cli.internal.core.tools.ExecFileLoader;

/** JaCoCo, offline: "instrument CLASSES OUTPUT", "count CLASSES DATA" or "lines CLASSES PROBE...". */
final class Coverage implements Serve.Tool {
    @Override
    public List<String> answer(String[] request) throws Exception {
        Path classes = Paths.get(request[1]);
        switch (request[0]) {
            case "instrument":
                instrument(classes, Paths.get(request[2]));
                return Collections.emptyList();
            case "count":
                return count(classes, new File(request[2]));
            default:
                return lines(classes, request);
        }
    }

    private static void instrument(Path classes, Path output) throws IOException {
        for (Path file : list(classes)) {
            Path target = output.resolve(classes.relativize(file));
            Files.createDirectories(target.getParent());
            byte[] bytes = Files.readAllBytes(file);
            FetchedProbes probes = new FetchedProbes(bytes);
            // The first pass only counts the probes.
            probes.instrument();
            Files.write(target, probes.instrument());
        }
    }

    /**
     * JaCoCo would keep a class's probes in a field and a method of that class, where reflection sees
     * them. Here each method fetches them from the runtime, as JaCoCo's own do in an interface.
     */
    private static final class FetchedProbes implements IProbeArrayStrategy {
        private final byte[] bytes;
        private final ClassReader reader;
        private int count;

        FetchedProbes(byte[] bytes) {
            this.bytes = bytes;
            this.reader = InstrSupport.classReaderFor(bytes);
        }

        byte[] instrument() {
            ClassWriter writer = new ClassWriter(reader, 0);
            boolean needsFrames = InstrSupport.needsFrames(InstrSupport.getMajorVersion(reader));
            reader.accept(
                    new ClassProbesAdapter(new ClassInstrumenter(this, writer), needsFrames),
                    ClassReader.EXPAND_FRAMES);
            return writer.toByteArray();
        }

        @Override
        public int storeInstance(MethodVisitor method, boolean isInitialiser, int variable) {
            int stackSize = new OfflineInstrumentationAccessGenerator()
                    .generateDataAccessor(CRC64.classId(bytes), reader.getClassName(), count, method);
            method.visitVarInsn(Opcodes.ASTORE, variable);
            return stackSize;
        }

        @Override
        public void addMembers(ClassVisitor owner, int probeCount) {
            count = probeCount;
        }
    }

    /** A line for each counter: its name, the covered items and all items. Then one for each probe that was passed. */
    private static List<String> count(Path classes, File data) throws IOException {
        ExecFileLoader loader = new ExecFileLoader();
        loader.load(data);
        // A bundle counts a line once, even where a class and its nested class share it.
        ICoverageNode all = analyse(classes, loader.getExecutionDataStore()).getBundle("subject");
        List<String> lines = new ArrayList<>();
        for (CounterEntity entity : CounterEntity.values()) {
            ICounter counter = all.getCounter(entity);
            lines.add(entity + " " + counter.getCoveredCount() + " " + counter.getTotalCount());
        }
        for (ExecutionData passed : loader.getExecutionDataStore().getContents()) {
            for (int index = 0; index < passed.getProbes().length; index++) {
                if (passed.getProbes()[index]) {
                    lines.add("PROBE " + passed.getName() + ":" + index);
                }
            }
        }
        return lines;
    }

    /** For each line that the probes (class:index) cover: its class, its number and its covered branches. */
    private static List<String> lines(Path classes, String[] request) throws IOException {
        Map<String, List<Integer>> passed = new TreeMap<>();
        for (String probe : Arrays.asList(request).subList(2, request.length)) {
            String[] parts = probe.split(":");
            passed.computeIfAbsent(parts[0], none -> new ArrayList<>()).add(Integer.valueOf(parts[1]));
        }
        ExecutionDataStore store = new ExecutionDataStore();
        CoverageBuilder builder = new CoverageBuilder();
        for (Map.Entry<String, List<Integer>> ofClass : passed.entrySet()) {
            Path file = classes.resolve(ofClass.getKey() + ".class");
            if (Files.exists(file)) {
                byte[] bytes = Files.readAllBytes(file);
                // No class has more probes than bytes.
                boolean[] probes = new boolean[bytes.length];
                ofClass.getValue().forEach(index -> probes[index] = true);
                store.put(new ExecutionData(CRC64.classId(bytes), ofClass.getKey(), probes));
                new Analyzer(store, builder).analyzeClass(bytes, ofClass.getKey());
            }
        }
        List<String> lines = new ArrayList<>();
        for (IClassCoverage covered : builder.getClasses()) {
            for (int number = Math.max(1, covered.getFirstLine()); number <= covered.getLastLine(); number++) {
                ILine line = covered.getLine(number);
                if (line.getInstructionCounter().getCoveredCount() > 0) {
                    lines.add(covered.getName() + " " + number + " "
                            + line.getBranchCounter().getCoveredCount());
                }
            }
            if (covered.getFirstLine() < 0) {
                // Compiled without line numbers: its branches still count, at line 0.
                lines.add(covered.getName() + " 0 " + covered.getBranchCounter().getCoveredCount());
            }
        }
        return lines;
    }

    private static CoverageBuilder analyse(Path classes, ExecutionDataStore store) throws IOException {
        CoverageBuilder builder = new CoverageBuilder();
        new Analyzer(store, builder).analyzeAll(classes.toFile());
        if (!builder.getNoMatchClasses().isEmpty()) {
            throw new IllegalStateException("the tests ran against other class files than those being measured");
        }
        return builder;
    }

    private static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(Files::isRegularFile).collect(Collectors.toList());
        }
    }
}
