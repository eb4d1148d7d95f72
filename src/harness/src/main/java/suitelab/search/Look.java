package suitelab.search;

import java.lang.reflect.Array;
import java.util.Collections;
import java.util.List;

/** One element of an array, or the whole of it as it is by now. */
final class Look extends Operation {
    private static final int WHOLE = -1;

    private final int index;

    private Look(JavaType array, JavaType result, int index) {
        super(result, Collections.singletonList(array));
        this.index = index;
    }

    static Look atElement(JavaType array, int index) {
        return new Look(array, new JavaType(array.raw.getComponentType()), index);
    }

    static Look atWhole(JavaType array) {
        return new Look(array, array, WHOLE);
    }

    @Override
    Object apply(Object[] values) {
        return index == WHOLE ? values[0] : Array.get(values[0], index);
    }

    @Override
    String write(Names names, Expression[] parts, List<String> written) {
        return written.get(0) + (index == WHOLE ? "" : "[" + index + "]");
    }
}
