package suitelab.runner;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import suitelab.protocol.Incoming;
import suitelab.runner.isolation.Guard;
import suitelab.runner.isolation.Loaders;
import suitelab.runner.junit.Wanted;

/** One run of some tests. suitelab's `protocol.rs` says what each field means. */
final class Request {
    enum Report {
        Verdicts,
        Reach,
        Outcomes
    }

    final List<String> classes;
    final Map<String, Allowance> allowances = new LinkedHashMap<>();
    final Wanted wanted;
    final Loaders.Order loading;
    final Guard.Trust trust;
    final Report report;
    final int blocks;
    /** Null for a run on the unchanged subject. */
    final Incoming mutant;
    /** Null unless hand-overs are listed or changed. */
    final Incoming observer;
    /** Null unless new tests are looked for, in which case none is run. */
    final Incoming search;

    final boolean traces;
    final boolean hasHung;
    final boolean stopsAtFailure;

    Request(Incoming message, boolean usesJUnit5) {
        classes = message.texts("classes");
        Set<String> direct = new HashSet<>();
        List<Incoming> tests = message.parts("tests");
        // A direct call of JUnit 4 is made by JUnit's own runner, and one test has no order to get wrong.
        boolean isOnJUnit4sOwnRunner = !usesJUnit5 && tests.size() == 1 && message.flag("is_restored");
        for (Incoming test : tests) {
            allowances.put(test.text("test"), new Allowance(test));
            if (test.flag("is_direct") || isOnJUnit4sOwnRunner) {
                direct.add(test.text("test"));
            }
        }
        report = message.choice("report", Report.class);
        wanted = report == Report.Verdicts
                ? Wanted.allBut(new HashSet<>(message.texts("left_out")))
                : Wanted.methods(allowances.keySet(), direct, message.flag("keeps_order"));
        mutant = message.part("mutant");
        loading = new Loaders.Order(message, report == Report.Reach);
        trust = message.choice("trust", Guard.Trust.class);
        blocks = (int) message.number("blocks");
        observer = message.part("observer");
        search = message.part("search");
        traces = message.flag("traces");
        hasHung = message.flag("has_hung");
        stopsAtFailure = message.flag("stops_at_failure");
    }
}
