package suitelab;

import java.io.FileOutputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jacoco.agent.rt.RT;
import org.jacoco.agent.rt.internal_0e20598.Offline;

/** Runs test classes once. Arguments: the events file, the coverage file, a file of tests to leave out, then the classes. */
public final class Launcher {
    public static void main(String[] args) throws Exception {
        // Files are opened and JaCoCo is started first: EvoSuite's sandbox would forbid both later.
        Events events = new Events(new FileOutputStream(args[0]));
        OutputStream coverage = new FileOutputStream(args[1]);
        Set<String> leftOut = new HashSet<>(Files.readAllLines(Paths.get(args[2])));
        Offline.getProbes(0, "suitelab/Launcher", 1);
        EvoSuiteRuntime.prepare();
        Engine engine = Engine.create();
        events.report("ready", "", "");

        List<String> classes = Arrays.asList(args).subList(3, args.length);
        engine.run(classes, Launcher.class.getClassLoader(), Wanted.allBut(leftOut), events);
        coverage.write(RT.getAgent().getExecutionData(false));
        coverage.close();
        events.report("done", "", "");
        Runtime.getRuntime().halt(0);
    }
}
