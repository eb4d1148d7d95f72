package suitelab.search;

import java.lang.reflect.Array;
import java.util.Collections;
import java.util.List;

/** A new array of numbers that are all 0, such as a buffer. Its input is its length. */
final class Blank extends Operation {
    private static final int LONGEST = 100_000;

    Blank(JavaType array) {
        super(array, Collections.singletonList(new JavaType(int.class)));
    }

    @Override
    Object apply(Object[] values) {
        int length = (Integer) values[0];
        return Array.newInstance(result.raw.getComponentType(), length > LONGEST ? -1 : length);
    }

    @Override
    String write(Names names, Expression[] parts, List<String> written) {
        return "new " + names.of(result.raw.getComponentType()) + "[" + written.get(0) + "]";
    }
}
