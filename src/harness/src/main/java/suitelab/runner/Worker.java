package suitelab.runner;

import java.io.IOException;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jacoco.agent.rt.internal_0d33b58.Offline;
import suitelab.protocol.Channel;
import suitelab.protocol.Incoming;
import suitelab.protocol.Outgoing;
import suitelab.runner.isolation.EvoSuiteRuntime;
import suitelab.runner.isolation.GlobalState;
import suitelab.runner.isolation.Guard;
import suitelab.runner.isolation.Hits;
import suitelab.runner.isolation.Loaders;
import suitelab.runner.isolation.Playground;
import suitelab.runner.isolation.SharedLoader;
import suitelab.runner.junit.Engine;
import suitelab.search.Search;

/**
 * The main class of every JVM that runs tests. Under a {@link SharedLoader} it loads each suite itself, again and
 * again. Otherwise the suite is on its class path, as in a build.
 */
public final class Worker {
    private static final boolean USES_JUNIT_5 = Boolean.getBoolean("suitelab.junit5");
    private static final long MILLIS_FOR_A_TRY = 1000;

    final Channel channel = new Channel();
    final Engine engine = new Engine(USES_JUNIT_5);
    final Watchdog watchdog = new Watchdog(channel);
    /** Null in a JVM that has the suite on its class path. */
    final Loaders loaders = ClassLoader.getSystemClassLoader() instanceof SharedLoader ? new Loaders() : null;

    private Worker() {}

    public static void main(String[] args) throws IOException {
        // All of this comes first, since EvoSuite's sandbox would forbid it later.
        Worker worker = new Worker();
        Offline.getProbes(0, "suitelab/Worker", 1);
        EvoSuiteRuntime.prepare();
        Runtime.getRuntime().addShutdownHook(new Thread(worker::reportExit));
        worker.watchdog.start();
        worker.channel.send(Outgoing.of("ready"));
        for (Incoming message = worker.channel.next(); message != null; message = worker.channel.next()) {
            worker.serve(message);
        }
        Runtime.getRuntime().halt(0);
    }

    private void serve(Incoming message) throws IOException {
        switch (message.text("kind")) {
            case "use":
                loaders.use(message.text("class_path"), message.flag("is_same_subject"));
                channel.send(Outgoing.of("ready"));
                break;
            case "run":
                run(new Request(message, USES_JUNIT_5));
                break;
            default:
                throw new IllegalArgumentException("unknown message: " + message.text("kind"));
        }
    }

    private void run(Request request) {
        if (Watch.entered.length < request.blocks) {
            Watch.entered = new boolean[request.blocks];
        }
        Watch.mutant = request.mutant == null ? Watch.NO_MUTANT : (int) request.mutant.number("number");
        Hits.take(request.report != Request.Report.Outcomes);
        Hits.startRun();
        Outgoing done = Outgoing.of("done");
        if (request.search != null) {
            search(request);
            channel.send(done.with("aftermath", null).with("entered", Hits.ofRun(false)));
            return;
        }
        Run run = new Run(this, request);
        if (loaders == null) {
            run.inSystemLoader();
            channel.send(done.with("aftermath", null).with("entered", Hits.ofRun(request.traces)));
            return;
        }
        GlobalState before = GlobalState.usual();
        Guard.start(request.trust);
        Outgoing aftermath = run.inOwnLoaders(before);
        before.restore();
        aftermath
                .with("leaves_threads", GlobalState.hasNewThreads())
                .with("is_worn", before.isWorn())
                .with("is_large", before.isLarge());
        channel.send(done.with("aftermath", Guard.describe(aftermath)).with("entered", Hits.ofRun(request.traces)));
    }

    private void search(Request request) {
        Watch.sparesInitialisers = true;
        LongConsumer allowTurns = turns -> watchdog.allow(turns, MILLIS_FOR_A_TRY);
        Search.run(request.search, request.classes, new Playground(request.loading), allowTurns, channel);
        watchdog.rest();
    }

    /** Tells a test's own System.exit(143) from a SIGTERM, which gives the same exit code. */
    private void reportExit() {
        for (Map.Entry<Thread, StackTraceElement[]> thread :
                Thread.getAllStackTraces().entrySet()) {
            for (StackTraceElement frame : thread.getValue()) {
                if (frame.getClassName().equals("java.lang.Runtime")
                        && frame.getMethodName().equals("exit")) {
                    channel.queue(Outgoing.of("exit"));
                }
            }
        }
        channel.flush();
    }
}
