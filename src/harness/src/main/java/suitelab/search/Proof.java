package suitelab.search;

import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/** A short program that tells a mutant from the class every time, with the values that a test of it should assert. */
final class Proof {
    private static final int ROUNDS_OF_QUESTIONS = 4;

    final Program program;
    /** It has forms only for what is to be asserted. */
    final Outcome expected;

    private Proof(Program program, Outcome expected) {
        this.program = program;
        this.expected = expected;
    }

    /** Null if the difference was one of chance, or of state that an earlier run had left. */
    static Proof of(Program found, int mutant, Interpreter interpreter, Builder builder) {
        if (steady(found, mutant, interpreter) == null) {
            return null;
        }
        boolean mayThrow = interpreter.runAnew(found).thrown != null;
        Program shortest = Shrinker.shrink(found, builder.api, shorter -> {
            Outcome usual = interpreter.run(shorter, shorter.steps.size());
            return endsWell(shorter, usual)
                    && (mayThrow || usual.thrown == null)
                    && usual.firstDifference(interpreter.run(shorter, shorter.steps.size(), mutant, usual))
                            != Outcome.NONE;
        });
        Proof proof = steady(shortest, mutant, interpreter);
        if (proof == null || proof.expected.thrown != null || proof.assertsValue()) {
            return proof;
        }
        Proof telling = steady(withQuestion(shortest, interpreter, builder), mutant, interpreter);
        return telling == null ? proof : telling;
    }

    private static boolean endsWell(Program program, Outcome outcome) {
        return outcome.isFitForTest() && (outcome.thrown == null || outcome.thrownAt == program.steps.size() - 1);
    }

    private static Proof steady(Program program, int mutant, Interpreter interpreter) {
        Outcome expected = interpreter.runAnew(program);
        // A run in the state that the last has left draws other random numbers.
        Function<Program, Outcome> onwards = it -> interpreter.run(it, it.steps.size());
        for (Function<Program, Outcome> run :
                Arrays.asList(interpreter::runAbroad, onwards, onwards, onwards, interpreter::runSlowly)) {
            Outcome again = run.apply(program);
            if (!endsWell(program, again) || !expected.endsLike(again)) {
                return null;
            }
            expected.keepWhatIsSteady(again);
        }
        if (!interpreter.kills(program, mutant, expected)) {
            return null;
        }
        // The last result is what the test is about. An earlier one is asserted only if the mutant shows in no other.
        for (int step = 0; step < expected.forms.length; step++) {
            String form = expected.forms[step];
            boolean isLast = step == expected.forms.length - 1;
            if (form != null && !isLast) {
                expected.forms[step] = null;
                expected.forms[step] = interpreter.kills(program, mutant, expected) ? null : form;
            }
        }
        return interpreter.kills(program, mutant, expected) ? new Proof(program, expected) : null;
    }

    private boolean assertsValue() {
        return Outcome.isValue(expected.forms[expected.forms.length - 1]);
    }

    /** "Not null" and "does not throw" say little, so the test also asks about what its last call has made or changed. */
    private static Program withQuestion(Program program, Interpreter interpreter, Builder builder) {
        Expression last = program.last();
        boolean hasResult = last.type().raw != void.class;
        Program best = program;
        int bestMerit = 0;
        for (int round = 0; round < ROUNDS_OF_QUESTIONS; round++) {
            List<Expression> questions = builder.questionsAbout(program);
            questions.sort(Comparator.comparing(it -> it.parts.length));
            for (Expression question : questions) {
                Program asking = program.followedBy(Collections.singletonList(question));
                String answer = answerTo(asking, interpreter);
                if (!Outcome.isValue(answer) || hasResult && !isAbout(question, last)) {
                    continue;
                }
                // An answer that the call has changed says most, and then any that is not a default.
                Program unasked = program.without(program.statements.size() - 1);
                boolean isChanged = !hasResult
                        && !answer.equals(
                                answerTo(unasked.followedBy(Collections.singletonList(question)), interpreter));
                boolean isDefault = answer.matches("null|false|\\w+ (0|0L|0.0F?|\"\")");
                int merit = 100
                        + (isChanged ? 40 : 0)
                        + (isDefault ? 0 : 20)
                        - (asking.steps.size() - program.steps.size());
                if (merit > bestMerit && (hasResult || isChanged)) {
                    best = asking;
                    bestMerit = merit;
                }
            }
        }
        return best;
    }

    private static boolean isAbout(Expression question, Expression object) {
        return question == object
                || question.parts.length > 0 && question.isObserved() && isAbout(question.parts[0], object);
    }

    private static String answerTo(Program asking, Interpreter interpreter) {
        Outcome outcome = interpreter.run(asking, asking.steps.size());
        return outcome.thrownAt == Outcome.NONE ? outcome.forms[outcome.forms.length - 1] : null;
    }
}
