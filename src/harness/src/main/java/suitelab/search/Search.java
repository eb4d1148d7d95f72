package suitelab.search;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import suitelab.protocol.Channel;
import suitelab.protocol.Incoming;
import suitelab.protocol.Outgoing;
import suitelab.runner.isolation.Playground;

/**
 * Looks for tests that kill living mutants. It varies the programs that come nearest to one, runs each on the class and
 * on the mutants that it reaches, and sends those that differ.
 *
 * <p>What it sends is only a proposal. suitelab compiles and runs it before it counts.
 */
public final class Search {
    /** A mutant is tried on every program that reaches it so many times, and then ever more seldom. */
    private static final int EAGER_TRIES = 200;

    private static final int TRIES_BETWEEN_LOOKS = 32;
    /** Code that starts a thread for each call would exhaust the machine. */
    private static final int MOST_THREADS = 200;

    private final Channel channel;
    private final Playground playground;
    private final Random random;
    private final Names names;
    private final Interpreter interpreter;
    private final Builder builder;
    private final Variations variations;
    private final Corpus corpus;
    private final List<Mutant> living = new ArrayList<>();
    private final long startedAt = processorNanos();
    private long millisAtLastGain;

    private static final class Mutant {
        final int number;
        final String method;
        final List<Integer> blocks;
        /** Those of its method, with the nearest first. */
        final List<Integer> blocksAround;

        int tries;

        Mutant(Incoming mutant) {
            number = (int) mutant.number("number");
            // The compiler calls the lambdas of `parse` `lambda$parse$0` and so on.
            method = mutant.text("method").replaceAll("^lambda\\$|\\$\\d+$", "");
            blocks = mutant.numbers("blocks");
            blocksAround = mutant.numbers("blocks_of_method");
            blocksAround.sort(Comparator.comparing(block -> Math.abs(2 * (block - blocks.get(0)) + 1)));
        }

        boolean isReachedBy(Outcome outcome) {
            return blocks.stream().anyMatch(outcome.blocks::get);
        }
    }

    private Search(
            Incoming order, List<String> testClasses, Playground playground, LongConsumer allowTurns, Channel channel)
            throws IOException, ClassNotFoundException {
        this.channel = channel;
        this.playground = playground;
        Class<?> subject = Class.forName(order.text("class"), false, playground.loader);
        random = new Random(order.number("seed"));
        names = new Names(subject, order.texts("imports"));
        interpreter = new Interpreter(playground, allowTurns);
        corpus = new Corpus(random);
        Set<String> mutated = new LinkedHashSet<>(Collections.singleton(subject.getName()));
        for (Incoming mutant : order.parts("mutants")) {
            living.add(new Mutant(mutant));
            mutated.add(mutant.text("class"));
        }
        Constants ofClass = constantsOf(mutated, playground.loader);
        Set<String> others = new LinkedHashSet<>(ofClass.used);
        others.addAll(testClasses);
        Literals literals = new Literals(random, ofClass, constantsOf(others, playground.loader));
        builder = new Builder(new Api(subject, names), literals, subject, random);
        variations = new Variations(builder, random);
    }

    /** suitelab's `protocol.rs` says what the fields of the order mean. */
    public static void run(
            Incoming order, List<String> testClasses, Playground playground, LongConsumer allowTurns, Channel channel) {
        try {
            new Search(order, testClasses, playground, allowTurns, channel)
                    .search(order.number("millis"), order.number("patience_millis"));
        } catch (IOException | ClassNotFoundException | LinkageError cannotLoad) {
            channel.send(Outgoing.of("harness_failure").with("message", cannotLoad.toString()));
        }
    }

    private static Constants constantsOf(Set<String> classes, ClassLoader loader) throws IOException {
        Constants constants = new Constants();
        for (String name : classes) {
            constants.read(name, loader);
        }
        return constants;
    }

    private static long processorNanos() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }

    /** A busy machine uses up none of it. */
    private long millisUsed() {
        return TimeUnit.NANOSECONDS.toMillis(processorNanos() - startedAt + interpreter.nanosOfStoppedRuns);
    }

    private void search(long millis, long patience) {
        while (millisUsed() < Math.min(millis, millisAtLastGain + patience) && Thread.activeCount() < MOST_THREADS) {
            channel.queue(Outgoing.of("searched").with("millis", millisUsed()));
            playground.restore();
            for (int tries = 0; tries < TRIES_BETWEEN_LOOKS; tries++) {
                if (living.isEmpty()) {
                    return;
                }
                tryFor(builder.any(living));
            }
        }
    }

    private void tryFor(Mutant aim) {
        Program parent = random.nextInt(8) == 0 ? Program.EMPTY : corpus.near(aim.blocksAround);
        try {
            Program program = variations.of(parent, aim.method);
            if (program != null) {
                attempt(program, aim);
            }
        } catch (NoClassDefFoundError | TypeNotPresentException needsAnOptionalLibrary) {
            // Reflection on one of its types failed, so no test could use that type either.
        }
    }

    private void attempt(Program whole, Mutant aim) {
        Outcome outcome = interpreter.run(whole, whole.steps.size());
        if (outcome.hasSpun || outcome.wasRefused) {
            return;
        }
        Program program = outcome.thrown == null ? whole : whole.upTo(outcome.thrownAt);
        boolean isNew = corpus.offer(program, outcome);
        for (int step = 0; step < outcome.forms.length; step++) {
            boolean isWorthKeeping = isNew || random.nextInt(50) == 0;
            if (Outcome.isObject(outcome.forms[step]) && isWorthKeeping) {
                builder.prove(whole.steps.get(step));
            }
        }
        List<Mutant> due = new ArrayList<>(living);
        due.removeIf(mutant -> !mutant.isReachedBy(outcome) || mutant != aim && !isDue(mutant, isNew));
        if (outcome.isFitForTest() && !due.isEmpty()) {
            List<Expression> questions =
                    outcome.thrown == null ? builder.questionsAbout(program) : Collections.emptyList();
            compare(program, program.followedBy(questions), due);
        }
    }

    private boolean isDue(Mutant mutant, boolean isOnNewWay) {
        return random.nextInt(1 + mutant.tries) < (isOnNewWay ? EAGER_TRIES : EAGER_TRIES / 20);
    }

    private void compare(Program program, Program asking, List<Mutant> due) {
        int needed = program.steps.size();
        Outcome usual = interpreter.run(asking, needed);
        for (Mutant mutant : due) {
            if (!living.contains(mutant) || !usual.isFitForTest()) {
                continue;
            }
            mutant.tries++;
            Outcome mutated = interpreter.run(asking, needed, mutant.number, usual);
            if (usual.firstDifference(mutated) != Outcome.NONE) {
                usual.keepWhatIsSteady(interpreter.run(asking, needed));
            }
            int step = usual.firstDifference(mutated);
            if (step != Outcome.NONE) {
                Program found = step < needed
                        ? program.upTo(step)
                        : program.followedBy(Collections.singletonList(asking.steps.get(step)));
                propose(Proof.of(found, mutant.number, interpreter, builder));
            }
        }
    }

    private void propose(Proof proof) {
        if (proof != null) {
            List<Integer> kills = new ArrayList<>();
            for (Mutant mutant : living) {
                if (mutant.isReachedBy(proof.expected)
                        && interpreter.kills(proof.program, mutant.number, proof.expected)) {
                    kills.add(mutant.number);
                }
            }
            living.removeIf(mutant -> kills.contains(mutant.number));
            channel.send(Printer.proposal(proof.program, proof.expected, names).with("kills", kills));
            millisAtLastGain = millisUsed();
        }
    }
}
