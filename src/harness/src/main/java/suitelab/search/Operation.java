package suitelab.search;

import java.util.List;

/** One thing that a test can do with some values: it can be carried out, and written as Java. */
abstract class Operation {
    final JavaType result;
    final List<JavaType> inputs;

    Operation(JavaType result, List<JavaType> inputs) {
        this.result = result;
        this.inputs = inputs;
    }

    abstract Object apply(Object[] values) throws Throwable;

    /** `written` is each of the `parts` as Java. */
    abstract String write(Names names, Expression[] parts, List<String> written);

    /** Whether it runs code of the subject, so that its place among the others matters. */
    boolean isCall() {
        return false;
    }
}
