package suitelab.search;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;

/** Makes expressions: values of a wanted type, calls with their arguments, and questions about what a program has made. */
final class Builder {
    private static final int DEEPEST = 4;
    private static final int KEPT_OF_A_TYPE = 12;
    private static final int QUESTIONS = 10;
    private static final List<Class<?>> VAGUE =
            Arrays.asList(Object.class, Serializable.class, Comparable.class, CharSequence.class, Number.class);

    final Api api;
    final Literals literals;

    private final Random random;
    private final Class<?> subject;
    /** Expressions that have given an object, by its class. Some objects take many tries to make. */
    private final Map<Class<?>, List<Expression>> proven = new HashMap<>();
    /** The expressions that the one in the making may use again. */
    private List<Expression> atHand;

    Builder(Api api, Literals literals, Class<?> subject, Random random) {
        this.api = api;
        this.literals = literals;
        this.subject = subject;
        this.random = random;
    }

    void startWith(List<Expression> earlier) {
        atHand = new ArrayList<>(earlier);
    }

    void prove(Expression expression) {
        List<Expression> kept = proven.computeIfAbsent(expression.type().raw, none -> new ArrayList<>());
        if (kept.size() == KEPT_OF_A_TYPE) {
            kept.remove(random.nextInt(KEPT_OF_A_TYPE));
        }
        kept.add(expression);
    }

    /** Null if none of them does. */
    <T> T any(List<T> list, Predicate<T> does) {
        List<T> fitting = new ArrayList<>(list);
        fitting.removeIf(does.negate());
        return any(fitting);
    }

    <T> T any(List<T> list) {
        return list.isEmpty() ? null : list.get(random.nextInt(list.size()));
    }

    private boolean oneIn(int count) {
        return random.nextInt(count) == 0;
    }

    /** Null if it has no receiver, or if it is its turn to be left out for being slow. */
    Expression call(Access access, Expression receiver, int depth) {
        if (!oneIn(1 << Math.min(access.strikes, 12))) {
            return null;
        }
        Expression[] parts = new Expression[access.inputs.size()];
        for (int index = 0; index < parts.length; index++) {
            JavaType wanted = access.inputs.get(index);
            if (index > 0 || !access.hasReceiver) {
                parts[index] = argument(wanted, depth);
            } else {
                parts[0] = receiver == null ? object(wanted, depth) : receiver;
            }
            if (parts[index] == null) {
                return null;
            }
        }
        return noted(new Expression(access, parts));
    }

    private Expression noted(Expression made) {
        if (made != null) {
            atHand.add(made);
        }
        return made;
    }

    /** A null if nothing else can be had. */
    Expression argument(JavaType wanted, int depth) {
        Expression made = !wanted.raw.isPrimitive() && oneIn(25) ? null : object(wanted, depth);
        return made == null ? Literal.of(wanted, null) : made;
    }

    /** Null if none can be had. */
    Expression object(JavaType wanted, int depth) {
        boolean isLiteral = Literals.has(wanted.raw);
        if (isLiteral || wanted.raw.isArray() ? oneIn(6) : !oneIn(3)) {
            Expression again = any(atHand, it -> it.type().fits(wanted) && !it.isNull() && it.isLiteral() == isLiteral);
            if (again != null && !(VAGUE.contains(wanted.raw) && oneIn(2))) {
                // Half of the time it is an equal one, so that the two can change apart.
                return isLiteral && oneIn(2) || oneIn(8) ? new Expression(again.operation, again.parts) : again;
            }
        }
        if (isLiteral) {
            return noted(Literal.of(wanted, literals.draw(wanted.raw)));
        } else if (wanted.raw == Class.class) {
            return Literal.of(new JavaType(Class.class), someClass());
        } else if (VAGUE.contains(wanted.raw)) {
            Expression again =
                    oneIn(3) ? any(atHand, it -> it.isLiteral() && it.type().fits(wanted)) : null;
            Class<?> some = someClass();
            boolean fits = wanted.raw.isAssignableFrom(some) && !VAGUE.contains(some);
            Class<?> plain = wanted.raw == Number.class ? Integer.class : String.class;
            return again == null ? object(new JavaType(fits ? some : plain), depth + 1) : again;
        }
        Expression container = container(wanted, depth);
        return container == null ? made(wanted, depth) : noted(container);
    }

    private Class<?> someClass() {
        String named = oneIn(2) ? literals.typeName() : null;
        Class<?> type = named == null ? null : api.load(named);
        if (type != null) {
            return type;
        }
        return any(Arrays.asList(String.class, String.class, Integer.class, any(Literals.BOXES), subject, List.class));
    }

    private Expression container(JavaType wanted, int depth) {
        Class<?> component = wanted.raw.getComponentType();
        boolean isText = component == byte.class || component == char.class;
        boolean mayBeOwn = wanted.raw.isInterface() && oneIn(8);
        if (isText && oneIn(2) || mayBeOwn) {
            return made(wanted, depth);
        } else if (component != null && component.isPrimitive() && oneIn(5)) {
            return new Expression(new Blank(wanted), argument(new JavaType(int.class), depth));
        }
        return filled(wanted, depth > DEEPEST ? 0 : random.nextInt(isText ? 9 : 5), depth);
    }

    private Expression filled(JavaType wanted, int size, int depth) {
        Container container = Container.of(wanted, size);
        if (container == null) {
            return null;
        }
        Expression[] parts = new Expression[container.inputs.size()];
        // Most code wants its matrices square, and none ragged.
        int columns = oneIn(4) ? 1 + random.nextInt(4) : size;
        for (int index = 0; index < parts.length; index++) {
            JavaType element = container.inputs.get(index);
            parts[index] = element.raw.isArray() ? filled(element, columns, depth + 1) : object(element, depth + 1);
            if (parts[index] == null) {
                return filled(wanted, 0, depth);
            }
        }
        return new Expression(container, parts);
    }

    private Expression made(JavaType wanted, int depth) {
        List<Access> makers = api.makersOf(wanted);
        Access example = any(makers);
        if (example != null && (depth > DEEPEST || oneIn(2))) {
            Expression known = any(proven.getOrDefault(example.result.raw, Collections.emptyList()));
            if (known != null && known.type().fits(wanted)) {
                return noted(known);
            }
        }
        for (int tries = 0; tries < 3; tries++) {
            // A constructor, a factory or a constant is the way that a person would take.
            Access maker = oneIn(4) ? any(makers) : any(makers, it -> !it.hasReceiver);
            maker = maker == null ? any(makers) : maker;
            boolean endsHere = maker != null && maker.inputs.stream().allMatch(it -> Literals.has(it.raw));
            Expression made = endsHere || maker != null && depth <= DEEPEST ? call(maker, null, depth + 1) : null;
            if (made != null) {
                return made;
            }
        }
        return null;
    }

    /** Some queries of what a program has made, and of their answers, in which a mutant may show. */
    List<Expression> questionsAbout(Program program) {
        List<Expression> subjects = new ArrayList<>(program.steps);
        subjects.removeIf(it -> it.isLiteral() || it.type().raw.isPrimitive() || Literals.has(it.type().raw));
        List<Expression> questions = new ArrayList<>();
        for (int tries = 0; tries < QUESTIONS && !subjects.isEmpty(); tries++) {
            // The latest objects are those that the last call has made or changed.
            int back = random.nextInt(1 + random.nextInt(subjects.size()));
            Expression question = questionAbout(subjects.get(subjects.size() - 1 - back));
            for (int depth = 0; depth < 3 && question != null; depth++) {
                questions.add(question);
                question = questionAbout(question);
            }
        }
        return questions;
    }

    private Expression questionAbout(Expression object) {
        JavaType type = object.type();
        if (Literals.has(type.raw) || type.raw.isEnum()) {
            return null;
        } else if (type.raw.isArray()) {
            return new Expression(oneIn(3) ? Look.atWhole(type) : Look.atElement(type, random.nextInt(3)), object);
        }
        Access question = any(api.on(type), Builder::isQuestion);
        if (question == null || question.strikes > 0) {
            return null;
        }
        Expression[] parts = new Expression[question.inputs.size()];
        Arrays.setAll(parts, index -> index == 0 ? object : Literal.of(question.inputs.get(index), random.nextInt(3)));
        return new Expression(question, parts);
    }

    private static boolean isQuestion(Access access) {
        List<JavaType> inputs = access.inputs;
        boolean takesIndexes = inputs.subList(1, inputs.size()).stream().allMatch(it -> it.raw == int.class);
        boolean isLookUp = access.name().startsWith("get") && access.result.raw != void.class && takesIndexes;
        return access.isQuery()
                || isLookUp
                || inputs.size() == 1 && access.name().matches("iterator|next|read");
    }
}
