package suitelab.search;

import java.util.Map;

/** An operation on other expressions. It never changes, and is evaluated once in a program, however often it is used. */
final class Expression {
    final Operation operation;
    final Expression[] parts;

    Expression(Operation operation, Expression... parts) {
        this.operation = operation;
        this.parts = parts;
    }

    JavaType type() {
        return operation.result;
    }

    boolean isLiteral() {
        return operation instanceof Literal;
    }

    boolean isNull() {
        return isLiteral() && ((Literal) operation).value == null;
    }

    /** Null unless it is a call or a field. */
    Access access() {
        return operation instanceof Access ? (Access) operation : null;
    }

    /** Whether an assertion can be about its value. */
    boolean isObserved() {
        return operation instanceof Look || operation.isCall() && type().raw != void.class;
    }

    boolean isQuery() {
        return operation instanceof Look || access() != null && access().isQuery();
    }

    Expression withPart(int index, Expression part) {
        Expression[] changed = parts.clone();
        changed[index] = part;
        return new Expression(operation, changed);
    }

    /** The map also gets each expression that had to be made anew, so that what was shared stays shared. */
    Expression replacing(Map<Expression, Expression> replacements) {
        Expression result = replacements.get(this);
        if (result == null) {
            result = this;
            for (int index = 0; index < parts.length; index++) {
                Expression part = parts[index].replacing(replacements);
                result = part == parts[index] ? result : result.withPart(index, part);
            }
            replacements.put(this, result);
        }
        return result;
    }
}
