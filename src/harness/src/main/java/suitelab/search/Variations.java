package suitelab.search;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Small changes of a program: another input, one more call, or one less. */
final class Variations {
    private static final int MOST_STATEMENTS = 10;
    private static final int MOST_STEPS = 90;

    private final Builder builder;
    private final Random random;

    Variations(Builder builder, Random random) {
        this.builder = builder;
        this.random = random;
    }

    /** Calls of the method with that name are preferred. Null if nothing came of it. */
    Program of(Program parent, String method) {
        builder.literals.aimAt(method);
        Program program = parent;
        do {
            program = program.steps.isEmpty() ? withEntry(program, method) : changed(program, method);
        } while (random.nextInt(5) < 2);
        boolean isSmall = program.statements.size() <= MOST_STATEMENTS && program.steps.size() <= MOST_STEPS;
        return program != parent && isSmall && !program.steps.isEmpty() ? program : null;
    }

    private Program changed(Program program, String method) {
        int kind = random.nextInt(20);
        if (kind < 7) {
            return withOtherLiteral(program);
        } else if (kind < 11) {
            return withOtherArgument(program);
        } else if (kind < 15) {
            return withCallOnValue(program, method);
        } else if (kind < 17) {
            return withEntry(program, method);
        } else if (kind < 18) {
            Expression again = builder.any(program.statements);
            return program.followedBy(Collections.singletonList(new Expression(again.operation, again.parts)));
        }
        return program.without(random.nextInt(program.statements.size()));
    }

    private Program withOtherLiteral(Program program) {
        Expression old =
                builder.any(program.steps, it -> it.isLiteral() && !it.isNull() && Literals.has(it.type().raw));
        if (old == null) {
            return withOtherArgument(program);
        }
        return program.replacing(old, Literal.of(old.type(), builder.literals.change(((Literal) old.operation).value)));
    }

    private Program withOtherArgument(Program program) {
        Expression old = builder.any(program.steps, it -> it.parts.length > 0);
        if (old == null) {
            return program;
        }
        builder.startWith(program.steps.subList(0, program.steps.indexOf(old)));
        int index = random.nextInt(old.parts.length);
        JavaType wanted = old.operation.inputs.get(index);
        boolean isReceiver = index == 0 && old.access() != null && old.access().hasReceiver;
        Expression part = isReceiver ? builder.object(wanted, 1) : builder.argument(wanted, 1);
        if (part == null) {
            return program;
        } else if (old.operation instanceof Container && !((Container) old.operation).isMap() && random.nextBoolean()) {
            List<Expression> parts = new ArrayList<>(Arrays.asList(old.parts));
            parts.add(random.nextInt(parts.size() + 1), part);
            Container longer = Container.of(old.type(), parts.size());
            return program.replacing(old, new Expression(longer, parts.toArray(new Expression[0])));
        }
        // All uses of a receiver change together, or the calls that prepared it would be lost.
        boolean isWhole = isReceiver && part.type().fits(old.parts[0].type());
        return isWhole ? program.replacing(old.parts[0], part) : program.replacing(old, old.withPart(index, part));
    }

    private Program withCallOnValue(Program program, String method) {
        Expression receiver = builder.any(
                program.steps,
                it -> !it.isLiteral()
                        && !Literals.has(it.type().raw)
                        && !it.type().raw.isArray());
        if (receiver == null) {
            return withEntry(program, method);
        }
        int size = program.statements.size();
        int place = random.nextBoolean() ? size : random.nextInt(size);
        builder.startWith(program.steps);
        Access access = choose(builder.api.on(receiver.type()), method);
        Expression call = access == null ? null : builder.call(access, receiver, 0);
        return call == null ? program : program.with(place, call);
    }

    private Program withEntry(Program program, String method) {
        builder.startWith(program.steps);
        Access access = choose(builder.api.entries, method);
        Expression call = access == null ? null : builder.call(access, null, 0);
        return call == null ? program : program.with(program.statements.size(), call);
    }

    private Access choose(List<Access> accesses, String method) {
        Access named =
                random.nextBoolean() ? builder.any(accesses, it -> it.name().equals(method)) : null;
        Access some = named == null ? builder.any(accesses) : named;
        // A query prepares nothing, so it gets a second draw.
        return named == null && some != null && some.isQuery() ? builder.any(accesses) : some;
    }
}
