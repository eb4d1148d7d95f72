package suitelab;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jacoco.agent.rt.RT;
import org.jacoco.agent.rt.internal_0e20598.Offline;
import org.jacoco.agent.rt.internal_0e20598.core.data.ExecutionDataReader;

/**
 * Runs chosen tests on probed, mutated or tapped classes, again and again, in class loaders of its own.
 * With the argument "as-is" it uses the JVM's loader.
 *
 * <p>Request: the overlay folders; the mutated class or nothing; the test classes; "fresh" for a new class
 * loader or "same" for the last one; an {@link Observer}'s words or nothing; then each test, its
 * milliseconds of processor time, and the turns that it usually takes.
 *
 * <p>Beside those of {@link Events} and the observer, it sends "hits" (the probes passed since the last
 * such event), "body" (a test's body starts), "fixture_hits" (the probes until then), "row" (a row has passed), "observed"
 * ({@link Observe}), "turns" (a test's calls and turns of loops), "spun" (a test used up its allowance, and nothing after it
 * counts), "hung" (the same, but the others can go on) and "harness" (no test is to blame).
 */
public final class Worker extends Events {
    private static final long MILLIS_OUTSIDE_TESTS = 10_000;
    /** On a mutant, a test may take so many times its usual turns, and the spare ones. */
    private static final long SLOWDOWN = 100;
    private static final long SPARE_TURNS = 30_000_000;
    private static final long SPARE_TURNS_ONCE_HUNG = 300_000;

    private final Map<String, Long> allowedMillis = new HashMap<>();
    private final Map<String, Long> usualTurns = new HashMap<>();
    private final Engine engine = Engine.create();
    private final boolean isAsIs;
    private EvoSuiteRuntime evosuite;
    /** By whether its test classes run under EvoSuite's runner, which changes every class that they load. */
    private final Map<Boolean, FreshLoader> loaders = new HashMap<>();
    private Observer observer;
    private boolean isMutant;
    private boolean hasHung;
    private volatile String runningTest = "";

    private Worker(Channel channel, boolean isAsIs) throws ReflectiveOperationException {
        super(channel.replies);
        this.isAsIs = isAsIs;
    }

    public static void main(String[] args) throws Exception {
        Channel channel = new Channel();
        Worker worker = new Worker(channel, args[0].equals("as-is"));
        // Both start here, since EvoSuite's sandbox would forbid it later.
        Offline.getProbes(0, "suitelab/Worker", 1);
        Watch.allow(MILLIS_OUTSIDE_TESTS);
        Watch.onTestBody = () -> {
            worker.reportHits("fixture_hits", worker.runningTest);
            worker.report("body", worker.runningTest, "");
        };
        EvoSuiteRuntime.prepare();
        worker.report("ready", "", "");
        for (String[] request = channel.next(); request != null; request = channel.next()) {
            Runnable restore = saveGlobalState();
            worker.serve(request);
            restore.run();
            worker.report("done", "", "");
        }
        Runtime.getRuntime().halt(0);
    }

    private void serve(String[] request) throws ReflectiveOperationException {
        List<String> suites = Arrays.asList(request[2].split(" "));
        isMutant = !request[1].isEmpty();
        allowedMillis.clear();
        for (int index = 5; index < request.length; index += 3) {
            allowedMillis.put(request[index], Long.valueOf(request[index + 1]));
            usualTurns.put(request[index], Long.valueOf(request[index + 2]));
        }
        hasHung = false;
        Watch.hasExpired = false;
        Watch.isInTestBody = false;
        Watch.allow(MILLIS_OUTSIDE_TESTS);
        if (isAsIs) {
            run(suites, request[1], request[4], ClassLoader.getSystemClassLoader());
            return;
        }
        if (request[3].equals("fresh")) {
            loaders.clear();
        }
        Map<Boolean, List<String>> byRunner = new TreeMap<>();
        for (String suite : suites) {
            byRunner.computeIfAbsent(EvoSuiteRuntime.parametersOf(suite) != null, none -> new ArrayList<>()).add(suite);
        }
        for (Map.Entry<Boolean, List<String>> group : byRunner.entrySet()) {
            runInOwnLoader(group.getValue(), group.getKey(), request);
        }
    }

    private void runInOwnLoader(List<String> suites, boolean hasRunner, String[] request) throws ReflectiveOperationException {
        if (hasRunner && evosuite == null) {
            evosuite = new EvoSuiteRuntime(suites.get(0));
        }
        List<File> overlays = Arrays.stream(request[0].split(File.pathSeparator))
                .filter(folder -> !folder.isEmpty())
                .map(File::new)
                .collect(Collectors.toList());
        FreshLoader loader =
                loaders.computeIfAbsent(hasRunner, none -> new FreshLoader(overlays, request[1], hasRunner ? evosuite : null));
        suites.forEach(loader::requireOwn);
        Thread.currentThread().setContextClassLoader(loader);
        run(suites, request[1], request[4], loader);
        if (loader.ownFailure != null) {
            super.ended("harness", "", loader.ownFailure);
        }
    }

    private void run(List<String> suites, String mutated, String observerWords, ClassLoader loader) {
        observer = observerWords.isEmpty() ? null : Observer.of(observerWords.split("\t"), loader);
        Handover.watch(observer);
        engine.run(suites, loader, Wanted.methods(allowedMillis.keySet()), this);
        Handover.watch(null);
        if (observer != null) {
            observer.report(this);
        }
        reportHits("hits", "");
        try {
            if (isMutant) {
                // Listing a class's methods verifies it.
                Class.forName(mutated, false, loader).getDeclaredMethods();
            }
        } catch (VerifyError | ClassFormatError | ClassNotFoundException notViable) {
            super.ended("harness", "", notViable);
        } catch (LinkageError namesAnOptionalLibrary) {
            // The unmutated class does the same.
        }
    }

    @Override
    void started(String test) {
        reportHits("hits", "");
        runningTest = test;
        String method = Wanted.methodOf(test);
        long turns = SLOWDOWN * usualTurns.getOrDefault(method, 0L) + (hasHung ? SPARE_TURNS_ONCE_HUNG : SPARE_TURNS);
        Watch.allow(allowedMillis.getOrDefault(method, MILLIS_OUTSIDE_TESTS), isMutant ? turns : Long.MAX_VALUE);
        super.started(test);
    }

    @Override
    void rowEnded(String test, boolean hasPassed) {
        reportHits("hits", test);
        Watch.isInTestBody = false;
        if (hasPassed && reportsHits()) {
            report("row", test, "");
        }
    }

    @Override
    void ended(String kind, String test, Throwable thrown) {
        // Whether the heap or the time runs out first depends on the machine.
        Watch.hasExpired |= thrown instanceof OutOfMemoryError && Watch.ranAway();
        reportHits("hits", test);
        for (String seen = Observe.SEEN.poll(); seen != null; seen = Observe.SEEN.poll()) {
            report("observed", test, seen);
        }
        if (reportsHits()) {
            report("turns", test, String.valueOf(Watch.ticks));
        }
        // Messages can be slow to build, and are read only from runs on the unchanged subject.
        super.ended(ending(kind, thrown), test, reportsHits() ? thrown : null);
        Watch.allow(MILLIS_OUTSIDE_TESTS);
    }

    private String ending(String kind, Throwable thrown) {
        if (Watch.hasExpired) {
            hasHung = true;
            return isMutant && !(thrown instanceof OutOfMemoryError) && Watch.resume() ? "hung" : "spun";
        }
        boolean isExcused = observer != null && kind.equals("failed") && !observer.counts(thrown);
        return isExcused ? "passed" : kind;
    }

    private boolean reportsHits() {
        return !isMutant && observer == null;
    }

    private void reportHits(String kind, String test) {
        if (!reportsHits()) {
            return;
        }
        List<String> hits = new ArrayList<>(Watch.REACHED);
        Watch.REACHED.clear();
        ExecutionDataReader reader = new ExecutionDataReader(new ByteArrayInputStream(RT.getAgent().getExecutionData(true)));
        reader.setSessionInfoVisitor(session -> {});
        reader.setExecutionDataVisitor(data -> {
            for (int index = 0; index < data.getProbes().length; index++) {
                if (data.getProbes()[index]) {
                    hits.add(data.getName() + ":" + index);
                }
            }
        });
        try {
            reader.read();
        } catch (IOException cannotHappenInMemory) {
            throw new UncheckedIOException(cannotHappenInMemory);
        }
        report(kind, test, String.join(" ", hits));
    }

    /** What a class loader does not isolate. Tests print to nowhere. */
    private static Runnable saveGlobalState() {
        Properties properties = (Properties) System.getProperties().clone();
        Locale locale = Locale.getDefault();
        TimeZone zone = TimeZone.getDefault();
        InputStream input = System.in;
        PrintStream errors = System.err;
        System.setOut(nowhere());
        System.setErr(nowhere());
        return () -> {
            Thread.interrupted();
            System.setErr(errors);
            System.setIn(input);
            System.setProperties(properties);
            Locale.setDefault(locale);
            TimeZone.setDefault(zone);
        };
    }

    private static PrintStream nowhere() {
        return new PrintStream(new OutputStream() {
            @Override
            public void write(int oneByte) {}

            @Override
            public void write(byte[] bytes, int start, int length) {}
        });
    }
}
