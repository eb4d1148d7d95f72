package suitelab.search;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** A test without assertions. It never changes. */
final class Program {
    static final Program EMPTY = new Program(Collections.emptyList());

    final List<Expression> statements;
    /** Every expression, in the order of evaluation, and for each of them the places of its parts. */
    final List<Expression> steps = new ArrayList<>();

    final List<int[]> partsOfSteps = new ArrayList<>();
    private final Map<Expression, Integer> places = new IdentityHashMap<>();

    Program(List<Expression> statements) {
        this.statements = statements;
        statements.forEach(this::add);
    }

    private int add(Expression expression) {
        Integer place = places.get(expression);
        if (place == null) {
            int[] parts = new int[expression.parts.length];
            for (int index = 0; index < parts.length; index++) {
                parts[index] = add(expression.parts[index]);
            }
            place = steps.size();
            places.put(expression, place);
            steps.add(expression);
            partsOfSteps.add(parts);
        }
        return place;
    }

    Expression last() {
        return steps.get(steps.size() - 1);
    }

    /** How often other steps take its value. */
    long usesOf(Expression step) {
        return steps.stream()
                .flatMap(it -> Arrays.stream(it.parts))
                .filter(step::equals)
                .count();
    }

    /** The place of the statement that evaluates it. */
    int statementOf(Expression step) {
        int place = 0;
        while (places.get(statements.get(place)) < places.get(step)) {
            place++;
        }
        return place;
    }

    Program with(int place, Expression statement) {
        List<Expression> longer = new ArrayList<>(statements);
        longer.add(place, statement);
        return new Program(longer);
    }

    Program followedBy(List<Expression> more) {
        List<Expression> longer = new ArrayList<>(statements);
        longer.addAll(more);
        return new Program(longer);
    }

    Program without(int place) {
        List<Expression> shorter = new ArrayList<>(statements);
        shorter.remove(place);
        return new Program(shorter);
    }

    Program replacing(Expression old, Expression replacement) {
        Map<Expression, Expression> replacements = new IdentityHashMap<>();
        replacements.put(old, replacement);
        List<Expression> changed = new ArrayList<>();
        statements.forEach(statement -> changed.add(statement.replacing(replacements)));
        return new Program(changed);
    }

    /** It ends with this step. */
    Program upTo(int step) {
        List<Expression> kept = new ArrayList<>(statements);
        kept.removeIf(statement -> places.get(statement) >= step);
        kept.add(steps.get(step));
        return new Program(kept);
    }
}
