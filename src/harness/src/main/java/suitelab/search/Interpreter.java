package suitelab.search;

import java.util.Arrays;
import java.util.Locale;
import java.util.TimeZone;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import suitelab.observations.Observe;
import suitelab.runner.Watch;
import suitelab.runner.isolation.Playground;

/** Runs programs by reflection, on the unchanged class or with a mutant switched on. Nothing is compiled. */
final class Interpreter {
    /** A program that needs more would make a slow test. */
    private static final long MOST_TURNS = 100_000;
    /** On a mutant it may make so many times its usual turns, and the spare ones. */
    private static final long SLOWDOWN = 20;

    private static final long SPARE_TURNS = 50_000;
    private static final long SLOW_NANOS = 40_000_000;
    private static final long PAUSE_NANOS = 1_500_000;
    private static final Pattern IDENTITY = Pattern.compile("[\\w;]@[0-9a-f]{5,8}\\b");

    /** The time that the runs which had to be stopped have taken, much of it without a processor. */
    long nanosOfStoppedRuns;

    private final Playground playground;
    private final LongConsumer allowTurns;
    private boolean pauses;

    Interpreter(Playground playground, LongConsumer allowTurns) {
        this.playground = playground;
        this.allowTurns = allowTurns;
    }

    /** The steps past the `needed` ones are questions, which may throw without ending the run. */
    Outcome run(Program program, int needed) {
        return run(program, needed, Watch.NO_MUTANT, MOST_TURNS);
    }

    Outcome run(Program program, int needed, int mutant, Outcome usual) {
        return run(program, needed, mutant, usual.turns * SLOWDOWN + SPARE_TURNS);
    }

    /** As a test would run: with the static state of new classes. */
    Outcome runAnew(Program program) {
        playground.restore();
        return run(program, program.steps.size());
    }

    /** With the language and the time zone of another machine. */
    Outcome runAbroad(Program program) {
        playground.restore();
        Locale.setDefault(new Locale("tr", "TR"));
        TimeZone.setDefault(TimeZone.getTimeZone("Asia/Kathmandu"));
        return run(program, program.steps.size());
    }

    /** As on a busy machine, where the clock moves on between two calls. */
    Outcome runSlowly(Program program) {
        pauses = true;
        Outcome outcome = runAnew(program);
        pauses = false;
        return outcome;
    }

    boolean kills(Program program, int mutant, Outcome usual) {
        playground.restore();
        return usual.firstDifference(run(program, program.steps.size(), mutant, usual)) != Outcome.NONE;
    }

    private Outcome run(Program program, int needed, int mutant, long turns) {
        Outcome outcome = new Outcome(program.steps.size());
        Object[] values = new Object[program.steps.size()];
        Arrays.fill(Watch.entered, false);
        Watch.mutant = mutant;
        allowTurns.accept(turns);
        for (int step = 0; step < values.length && outcome.thrownAt == Outcome.NONE; step++) {
            Throwable thrown = carryOut(program, step, values, outcome.forms);
            outcome.hasSpun = Watch.wasStopped();
            if (thrown != null && step < needed || outcome.hasSpun) {
                outcome.thrown = thrown;
                outcome.thrownAt = step;
            }
        }
        outcome.turns = Watch.turns;
        outcome.wasRefused = playground.takeRefusal();
        Watch.mutant = Watch.NO_MUTANT;
        allowTurns.accept(MOST_TURNS);
        Thread.interrupted();
        for (int block = 0; block < Watch.entered.length; block++) {
            if (Watch.entered[block]) {
                outcome.blocks.set(block);
            }
        }
        return outcome;
    }

    private static String formOf(Expression expression, Object[] inputs, Object value) {
        String form = Observe.formOf(expression.type().raw, value);
        if (!Outcome.OBJECT.equals(form)
                && (form.indexOf('@') < 0 || !IDENTITY.matcher(form).find())) {
            return form;
        }
        boolean hasReceiver = expression.access() != null && expression.access().hasReceiver;
        return hasReceiver && value == inputs[0] ? Outcome.ITSELF : Outcome.OBJECT;
    }

    /** Returns what it throws. */
    private Throwable carryOut(Program program, int step, Object[] values, String[] forms) {
        Expression expression = program.steps.get(step);
        int[] parts = program.partsOfSteps.get(step);
        Object[] inputs = new Object[parts.length];
        Arrays.setAll(inputs, index -> values[parts[index]]);
        if (pauses && expression.operation.isCall()) {
            LockSupport.parkNanos(PAUSE_NANOS);
        }
        long start = expression.access() == null ? 0 : System.nanoTime();
        try {
            values[step] = expression.operation.apply(inputs);
            if (expression.isObserved()) {
                forms[step] = formOf(expression, inputs, values[step]);
            }
            return null;
        } catch (Throwable thrown) {
            forms[step] = Outcome.THROWN;
            return thrown;
        } finally {
            long nanos = start == 0 ? 0 : System.nanoTime() - start;
            if (nanos > SLOW_NANOS && Watch.mutant == Watch.NO_MUTANT) {
                expression.access().strikes++;
            }
            nanosOfStoppedRuns += nanos > SLOW_NANOS && Watch.wasStopped() ? nanos : 0;
        }
    }
}
