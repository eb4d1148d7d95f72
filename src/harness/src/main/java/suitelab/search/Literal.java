package suitelab.search;

import java.util.Collections;
import java.util.List;
import suitelab.observations.Observe;

/** A number, a character, a truth value, a text, a class or null. */
final class Literal extends Operation {
    final Object value;

    private Literal(JavaType type, Object value) {
        super(type, Collections.emptyList());
        this.value = value;
    }

    static Expression of(JavaType type, Object value) {
        return new Expression(new Literal(type, value));
    }

    @Override
    Object apply(Object[] values) {
        return value;
    }

    @Override
    String write(Names names, Expression[] parts, List<String> written) {
        if (value instanceof Class) {
            return names.of((Class<?>) value) + ".class";
        }
        boolean isBox = value != null && !result.raw.isPrimitive() && !(value instanceof String);
        String literal = Observe.literal(value);
        return isBox ? result.raw.getSimpleName() + ".valueOf(" + literal + ")" : literal;
    }
}
