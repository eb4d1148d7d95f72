package suitelab;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jacoco.cli.internal.core.analysis.Analyzer;
import org.jacoco.cli.internal.core.analysis.CoverageBuilder;
import org.jacoco.cli.internal.core.analysis.ICounter;
import org.jacoco.cli.internal.core.analysis.ICoverageNode;
import org.jacoco.cli.internal.core.analysis.ICoverageNode.CounterEntity;
import org.jacoco.cli.internal.core.instr.Instrumenter;
import org.jacoco.cli.internal.core.runtime.OfflineInstrumentationAccessGenerator;
import org.jacoco.cli.internal.core.tools.ExecFileLoader;

/** JaCoCo, offline: "instrument CLASSES OUTPUT" or "count CLASSES DATA REPORT". */
public final class Coverage {
    public static void main(String[] args) throws Exception {
        if (args[0].equals("instrument")) {
            instrument(Paths.get(args[1]), Paths.get(args[2]));
        } else {
            count(new File(args[1]), new File(args[2]), Paths.get(args[3]));
        }
    }

    private static void instrument(Path classes, Path output) throws Exception {
        Instrumenter instrumenter = new Instrumenter(new OfflineInstrumentationAccessGenerator());
        try (Stream<Path> files = Files.walk(classes)) {
            for (Path file : files.filter(Files::isRegularFile).collect(Collectors.toList())) {
                Path target = output.resolve(classes.relativize(file));
                Files.createDirectories(target.getParent());
                Files.write(target, instrumenter.instrument(Files.readAllBytes(file), file.toString()));
            }
        }
    }

    /** Writes a line for each counter: its name, the covered items and all items. */
    private static void count(File classes, File data, Path report) throws Exception {
        ExecFileLoader loader = new ExecFileLoader();
        loader.load(data);
        CoverageBuilder builder = new CoverageBuilder();
        new Analyzer(loader.getExecutionDataStore(), builder).analyzeAll(classes);
        if (!builder.getNoMatchClasses().isEmpty()) {
            throw new IllegalStateException("the tests ran against other class files than those being measured");
        }
        // A bundle counts a line once, even where a class and its nested class share it.
        ICoverageNode all = builder.getBundle("subject");
        List<String> lines = new ArrayList<>();
        for (CounterEntity entity : CounterEntity.values()) {
            ICounter counter = all.getCounter(entity);
            lines.add(entity + " " + counter.getCoveredCount() + " " + counter.getTotalCount());
        }
        Files.write(report, lines);
    }
}
