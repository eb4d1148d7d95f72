package suitelab.runner;

import java.util.Base64;
import java.util.List;
import org.jacoco.agent.rt.RT;
import suitelab.observations.Handover;
import suitelab.observations.Observe;
import suitelab.observations.Observer;
import suitelab.protocol.Outgoing;
import suitelab.runner.isolation.Footprint;
import suitelab.runner.isolation.FreshLoader;
import suitelab.runner.isolation.GlobalState;
import suitelab.runner.isolation.Guard;
import suitelab.runner.isolation.Hits;
import suitelab.runner.junit.Ending;
import suitelab.runner.junit.Listener;
import suitelab.runner.junit.Wanted;

/** Carries out one request, and reports each test as it happens. */
final class Run implements Listener {
    private static final int LONGEST_MESSAGE = 1000;
    /** How long a test's thread may take to end after the test was stopped. */
    private static final long MILLIS_TO_END = 200;

    private final Worker worker;
    private final Request request;
    private final boolean reportsReach;
    /** What a class's set-up or tear-down may use. */
    private final Allowance outsideTests;

    /** Null in the system class loader. */
    private FreshLoader loader;

    private Observer observer;
    private boolean hasHung;
    private volatile boolean isOver;
    private String runningTest;
    private long startedAt;
    private boolean hasBegunBody;
    private int passedRows;
    private Hits fixtureHits = new Hits();
    private Hits bodyHits = new Hits();

    Run(Worker worker, Request request) {
        this.worker = worker;
        this.request = request;
        reportsReach = request.report == Request.Report.Reach;
        hasHung = request.hasHung;
        outsideTests =
                request.mutant == null ? Allowance.UNLIMITED : new Allowance(request.mutant.part("outside_tests"));
        Observe.SEEN.clear();
        Watch.hasStoppedInitialiser = false;
        Watch.isInTestBody = false;
        Watch.onTestBody = this::bodyBegins;
    }

    void inSystemLoader() {
        runClasses(request.classes, ClassLoader.getSystemClassLoader());
        reportCoverage();
    }

    /** Returns what the tests did to static state. */
    Outgoing inOwnLoaders(GlobalState before) {
        Footprint footprint = new Footprint(before, this::goStale);
        for (List<String> classes : worker.loaders.group(request.classes, request.loading)) {
            try {
                loader = worker.loaders.open(classes, request.loading);
            } catch (ReflectiveOperationException cannotInstrument) {
                Guard.note("EvoSuite's runtime does not start: " + cannotInstrument);
                break;
            }
            Thread.currentThread().setContextClassLoader(loader);
            allow(outsideTests);
            loader.state.begin(footprint, request.loading);
            runClasses(classes, loader);
            loader.state.end();
        }
        reportCoverage();
        return footprint.describe();
    }

    private void goStale() {
        worker.channel.queue(Outgoing.of("stale"));
        isOver = true;
    }

    private void runClasses(List<String> classes, ClassLoader from) {
        observer = request.observer == null ? null : Observer.of(request.observer, from, worker.channel);
        Handover.watch(observer);
        if (loader == null) {
            allow(outsideTests);
        }
        worker.engine.run(classes, from, request.wanted, this);
        if (Watch.wasStopped() && !isOver) {
            broken("", null);
        }
        worker.watchdog.rest();
        Handover.watch(null);
        if (observer != null) {
            observer.report();
        }
        reportSetUp();
        if (request.mutant != null && request.mutant.text("overlay") != null) {
            requireViable(request.mutant.text("class"), from);
        }
    }

    private void requireViable(String mutated, ClassLoader from) {
        try {
            // Listing a class's methods verifies it.
            Class.forName(mutated, false, from).getDeclaredMethods();
        } catch (VerifyError | ClassFormatError | ClassNotFoundException notViable) {
            send(Outgoing.of("harness_failure").with("message", describe(notViable)));
        } catch (LinkageError namesAnOptionalLibrary) {
            // The unmutated class does the same.
        }
    }

    @Override
    public boolean isOver() {
        return isOver || Guard.hasRefused();
    }

    @Override
    public void planned(String test) {
        if (request.report == Request.Report.Verdicts) {
            send(Outgoing.of("planned").with("test", test));
        }
    }

    @Override
    public void sharesFixture() {
        if (reportsReach) {
            send(Outgoing.of("shares_fixture"));
        }
    }

    @Override
    public void started(String test) {
        if (Watch.wasStopped()) {
            broken("", null);
        }
        reportSetUp();
        if (loader != null) {
            loader.state.testStarts();
        }
        runningTest = test;
        hasBegunBody = false;
        passedRows = 0;
        Watch.isInTestBody = false;
        send(Outgoing.of("started").with("test", test));
        allow(request.allowances.getOrDefault(Wanted.methodOf(test), outsideTests));
        startedAt = System.nanoTime();
    }

    private void bodyBegins() {
        hasBegunBody = true;
        if (reportsReach) {
            fixtureHits.add(takeHits());
        }
    }

    @Override
    public void rowEnded(boolean hasPassed) {
        if (reportsReach) {
            bodyHits.add(takeHits());
        }
        if (hasPassed) {
            passedRows++;
        }
        Watch.isInTestBody = false;
        if (request.report == Request.Report.Verdicts) {
            send(Outgoing.of("alive"));
        }
    }

    @Override
    public void ended(String test, Ending ending, Throwable thrown) {
        long nanos = runningTest == null ? 0 : System.nanoTime() - startedAt;
        // Whether the heap or the time runs out first depends on the machine.
        boolean hasRunAway = request.mutant != null && thrown instanceof OutOfMemoryError && Watch.ranAway();
        boolean hasSpun = runningTest != null && (Watch.wasStopped() || hasRunAway);
        if (reportsReach && runningTest != null) {
            reportReach(test);
        }
        for (Outgoing seen = Observe.SEEN.poll(); seen != null; seen = Observe.SEEN.poll()) {
            if (!hasSpun && !hasHung) {
                send(seen);
            }
        }
        Ending judged = hasSpun ? Ending.Spun : excused(ending, thrown);
        send(Outgoing.of("ended")
                .with("test", test)
                .with("ending", judged.name())
                .with("message", describe(thrown))
                .with("has_begun_body", runningTest != null && hasBegunBody)
                .with("nanos", nanos));
        if (hasSpun) {
            hasHung = true;
            isOver |= !canGoOnAfterStopping();
        }
        // JUnit leaves the thread of a test that timed out running.
        isOver |= judged == Ending.TimedOut && request.report != Request.Report.Verdicts;
        isOver |= request.stopsAtFailure && judged.compareTo(Ending.Passed) > 0;
        runningTest = null;
        allow(outsideTests);
        if (loader != null) {
            loader.state.testEnds();
        }
    }

    private Ending excused(Ending ending, Throwable thrown) {
        return ending == Ending.Failed && observer != null && !observer.counts(thrown) ? Ending.Passed : ending;
    }

    /** A thread of the stopped test would use up the next test's allowance. */
    private boolean canGoOnAfterStopping() {
        Thread.interrupted();
        return !Watch.hasStoppedInitialiser && !GlobalState.hasBusyThreadAfter(MILLIS_TO_END);
    }

    @Override
    public void broken(String testClass, Throwable thrown) {
        boolean hasSpun = Watch.wasStopped();
        send(Outgoing.of("broken")
                .with("class", testClass)
                .with("message", describe(thrown))
                .with("has_spun", hasSpun));
        isOver |= hasSpun;
    }

    private void allow(Allowance allowance) {
        worker.watchdog.allow(allowance.turns, hasHung ? allowance.millisOnceHung : allowance.millis);
    }

    private Hits takeHits() {
        return loader == null ? Hits.take(true) : loader.state.takeHits();
    }

    private void reportSetUp() {
        if (reportsReach) {
            send(Outgoing.of("set_up").with("hits", takeHits().describe()).with("turns", Watch.turns));
        }
    }

    private void reportReach(String test) {
        bodyHits.add(takeHits());
        send(Outgoing.of("reached")
                .with("test", test)
                .with("fixture_hits", fixtureHits.describe())
                .with("body_hits", bodyHits.describe())
                .with("rows", passedRows)
                .with("turns", Watch.turns));
        fixtureHits = new Hits();
        bodyHits = new Hits();
    }

    private void reportCoverage() {
        if (request.report == Request.Report.Verdicts) {
            byte[] data = RT.getAgent().getExecutionData(true);
            send(Outgoing.of("coverage").with("data", Base64.getEncoder().encodeToString(data)));
        }
    }

    /** A JVM that has the suite on its class path may end at any moment, so its events do not wait. */
    private void send(Outgoing event) {
        if (isOver) {
            return;
        }
        if (worker.loaders == null) {
            worker.channel.send(event);
        } else {
            worker.channel.queue(event);
        }
    }

    /** Messages can be slow to build, and are read only from runs on the unchanged subject. */
    private String describe(Throwable thrown) {
        if (thrown == null || request.report != Request.Report.Verdicts) {
            return "";
        }
        String text;
        try {
            text = String.valueOf(thrown);
        } catch (Throwable messageIsBroken) {
            text = thrown.getClass().getName();
        }
        return Wanted.oneLine(text.substring(0, Math.min(text.length(), LONGEST_MESSAGE)));
    }
}
