package suitelab.search;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/** Makes a program as short, and its inputs as plain, as they can be while it still does its job. */
final class Shrinker {
    private static final int MOST_TRIES = 600;

    private final Predicate<Program> doesItsJob;
    private final Api api;
    private Program best;
    private int tries;

    private Shrinker(Program program, Api api, Predicate<Program> doesItsJob) {
        best = program;
        this.api = api;
        this.doesItsJob = doesItsJob;
    }

    static Program shrink(Program program, Api api, Predicate<Program> doesItsJob) {
        Shrinker shrinker = new Shrinker(program, api, doesItsJob);
        Program before;
        do {
            before = shrinker.best;
            shrinker.dropStatements();
            shrinker.simplifySteps();
            shrinker.dropAliases();
        } while (shrinker.best != before);
        return shrinker.best;
    }

    private boolean takes(Program candidate) {
        boolean isTaken = tries++ < MOST_TRIES && !candidate.steps.isEmpty() && doesItsJob.test(candidate);
        best = isTaken ? candidate : best;
        return isTaken;
    }

    private void dropStatements() {
        for (int place = best.statements.size() - 1; place >= 0; place--) {
            takes(best.without(place));
        }
    }

    private void simplifySteps() {
        for (int place = best.steps.size() - 1; place >= 0; place--) {
            if (place < best.steps.size()) {
                Expression step = best.steps.get(place);
                for (Expression simpler : simplerThan(step)) {
                    if (takes(best.replacing(step, simpler))) {
                        break;
                    }
                }
            }
        }
    }

    /** A call that returns its receiver needs no second name for it. */
    private void dropAliases() {
        for (int place = best.steps.size() - 1; place >= 0; place--) {
            Expression call = place < best.steps.size() ? best.steps.get(place) : best.last();
            boolean isOnItsOwnKind = call.access() != null
                    && call.access().hasReceiver
                    && call.parts[0].type().fits(call.type());
            if (isOnItsOwnKind && best.usesOf(call) > 0 && !best.statements.contains(call)) {
                Program direct = best.replacing(call, call.parts[0]);
                takes(direct.with(best.statementOf(call), new Expression(call.operation, call.parts)));
            }
        }
    }

    private List<Expression> simplerThan(Expression step) {
        List<Expression> simpler = new ArrayList<>();
        if (step.isLiteral()) {
            plainerThan(((Literal) step.operation).value).forEach(value -> simpler.add(Literal.of(step.type(), value)));
            return simpler;
        }
        for (int index = 0; index < step.parts.length; index++) {
            Expression part = step.parts[index];
            if (!part.isLiteral() && part.type().fits(step.type())) {
                simpler.add(part);
            }
            if (step.operation instanceof Container && !((Container) step.operation).isMap()) {
                List<Expression> fewer = new ArrayList<>(Arrays.asList(step.parts));
                fewer.remove(index);
                simpler.add(new Expression(Container.of(step.type(), fewer.size()), fewer.toArray(new Expression[0])));
            }
            if (step.operation.inputs.get(index).raw == Object.class && !part.isLiteral()) {
                simpler.add(step.withPart(index, Literal.of(new JavaType(String.class), "a")));
            }
        }
        if (step.operation.isCall() && !Literals.has(step.type().raw) && step != best.last()) {
            // An object that is there already spares making one.
            List<Expression> earlier = best.steps.subList(0, best.steps.indexOf(step));
            earlier.stream()
                    .filter(it -> !it.isLiteral() && it.type().fits(step.type()))
                    .forEach(simpler::add);
            List<Access> makers = new ArrayList<>(api.makersOf(step.type()));
            makers.removeIf(
                    maker -> step.parts.length == 0 || !maker.inputs.isEmpty() || !maker.result.equals(step.type()));
            makers.stream().limit(2).forEach(maker -> simpler.add(new Expression(maker)));
        }
        return simpler;
    }

    /** The plainest come first. */
    private static List<Object> plainerThan(Object value) {
        List<Object> plainer = new ArrayList<>();
        if (value instanceof String) {
            String text = (String) value;
            plainer.addAll(Arrays.asList("a", "b", "abc"));
            for (int length = text.length() / 2; length > 0; length /= 2) {
                for (int start = 0; start + length <= text.length(); start += length) {
                    plainer.add(text.substring(0, start) + text.substring(start + length));
                }
            }
            plainer.add(text.replaceAll("[^ -~]", "a"));
        } else if (value instanceof Character) {
            plainer.addAll(Arrays.asList('a', 'b', '1'));
        } else if (value instanceof Number) {
            Number own = (Number) value;
            for (Number number :
                    Arrays.<Number>asList(1, 2, 3, 0, -1, 10, 100, 1000, own.longValue() / 10, own.longValue())) {
                plainer.add(Literals.as(value.getClass(), number));
            }
        }
        return plainer.contains(value) ? plainer.subList(0, plainer.indexOf(value)) : plainer;
    }
}
