package suitelab;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.jacoco.agent.rt.RT;
import org.jacoco.agent.rt.internal_0e20598.Offline;
import org.jacoco.agent.rt.internal_0e20598.core.data.ExecutionDataReader;

/**
 * Runs chosen tests on probed, mutated or tapped classes, again and again, in class loaders of its own.
 * With the argument "as-is" it uses the JVM's loader. The first word of a request says what to do:
 *
 * <ul>
 *   <li>"run": the overlay folders; the mutated class or nothing; the test classes; "fresh" for a new class
 *       loader or "same" for the last one; an {@link Observer}'s words or nothing; then each test, its
 *       milliseconds of processor time, and the turns that it usually takes.
 *   <li>"check": the overlay folders, the test classes, then the tests to leave out. It reports as {@link Launcher}
 *       does, and then sends JaCoCo's data as "coverage".
 *   <li>"use", under a {@link SharedLoader}: the next suite's class path, and "same" if its subject is the last one's.
 *   <li>"leave": it sends "fit" if another suite can have this JVM.
 * </ul>
 *
 * <p>Beside those of {@link Events} and the observer, a run sends "hits" (the probes passed since the last
 * such event), "body" (a test's body starts), "fixture_hits" (the probes until then), "row" (a row has passed), "observed"
 * ({@link Observe}), "turns" (a test's calls and turns of loops), "spun" (a test used up its allowance, and nothing after it
 * counts), "hung" (the same, but the others can go on), "harness" (no test is to blame), "cannot_share" (the tests
 * need their class path in the system class loader) and "full" (this JVM should get no further request).
 */
public final class Worker extends Events {
    private static final long MILLIS_OUTSIDE_TESTS = 10_000;
    /** On a mutant, a test may take so many times its usual turns, and the spare ones. */
    private static final long SLOWDOWN = 100;
    private static final long SPARE_TURNS = 3_000_000;
    private static final long SPARE_TURNS_ONCE_HUNG = 300_000;

    private final Map<String, Long> allowedMillis = new HashMap<>();
    private final Map<String, Long> usualTurns = new HashMap<>();
    private final Engine engine = Engine.create();
    private final boolean isAsIs;
    /** What a check reports to. */
    private final Events plainEvents;
    private ClassFiles classFiles = new ClassFiles();
    private Loaders loaders = new Loaders(classFiles);
    private Observer observer;
    private boolean isMutant;
    private boolean hasHung;
    private volatile String runningTest = "";

    private Worker(Channel channel, boolean isAsIs) throws ReflectiveOperationException {
        super(channel.replies);
        this.isAsIs = isAsIs;
        plainEvents = new Events(channel.replies);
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
        Deadlock.watchFor(() -> worker.report("timed_out", worker.runningTest, ""));
        EvoSuiteRuntime.prepare();
        worker.report("ready", "", "");
        for (String[] request = channel.next(); request != null; request = channel.next()) {
            worker.serve(request[0], Arrays.copyOfRange(request, 1, request.length));
            worker.report("done", "", "");
        }
        Runtime.getRuntime().halt(0);
    }

    private void serve(String command, String[] request) throws IOException, ReflectiveOperationException {
        ClassLoader system = ClassLoader.getSystemClassLoader();
        if (command.equals("use")) {
            ((SharedLoader) system).useClassPath(request[0]);
            classFiles = request[1].equals("same") ? classFiles : new ClassFiles();
            classFiles.forgetPlaces();
            // The last suite may have passed probes and reported values that nobody asked for.
            RT.getAgent().reset();
            Watch.REACHED.clear();
            Observe.SEEN.clear();
            loaders = new Loaders(classFiles);
        } else if (command.equals("leave")) {
            report(GlobalState.isFitForAnotherSuite() ? "fit" : "unfit", "", "");
        } else {
            Runnable restore = GlobalState.save();
            if (command.equals("check")) {
                check(request);
            } else {
                runTests(request);
            }
            restore.run();
            if (system instanceof SharedLoader && ((SharedLoader) system).hasRefusedClass()) {
                report("cannot_share", "", "");
            }
            if (GlobalState.isFull()) {
                report("full", "", "");
            }
        }
    }

    private void check(String[] request) throws ReflectiveOperationException {
        Wanted wanted = Wanted.allBut(new HashSet<>(Arrays.asList(request).subList(2, request.length)));
        RT.getAgent().reset();
        loaders.forget();
        Throwable failure = loaders.run(Arrays.asList(request[1].split(" ")), request[0],
                (suites, loader) -> engine.run(suites, loader, wanted, plainEvents));
        loaders.forget();
        Observe.SEEN.clear();
        if (failure != null) {
            report("cannot_share", "", "");
        }
        report("coverage", "", Base64.getEncoder().encodeToString(RT.getAgent().getExecutionData(true)));
    }

    private void runTests(String[] request) throws ReflectiveOperationException {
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
            loaders.forget();
        }
        Throwable failure = loaders.run(suites, request[0], (group, loader) -> run(group, request[1], request[4], loader));
        if (failure != null) {
            super.ended("harness", "", failure);
        }
    }

    private void run(List<String> suites, String mutated, String observerWords, ClassLoader loader) {
        observer = observerWords.isEmpty() ? null : Observer.of(observerWords.split("\t"), loader);
        Handover.watch(observer);
        Deadlock.isWatching = !reportsHits();
        engine.run(suites, loader, Wanted.methods(allowedMillis.keySet()), this);
        Deadlock.isWatching = false;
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
}
