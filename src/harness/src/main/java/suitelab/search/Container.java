package suitelab.search;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.Vector;

/** A new array or collection of its inputs, or a map of no entry or one. */
final class Container extends Operation {
    private static final List<Class<?>> CLASSES = Arrays.asList(
            ArrayList.class,
            LinkedHashSet.class,
            HashSet.class,
            TreeSet.class,
            LinkedList.class,
            Vector.class,
            HashMap.class,
            TreeMap.class);

    private Container(JavaType type, List<JavaType> inputs) {
        super(type, inputs);
    }

    /** Null if no container is of that type. */
    static Container of(JavaType wanted, int size) {
        if (wanted.raw.isArray()) {
            return new Container(wanted, Collections.nCopies(size, new JavaType(wanted.raw.getComponentType())));
        }
        for (Class<?> candidate : CLASSES) {
            if (wanted.raw.isAssignableFrom(candidate) && Map.class.isAssignableFrom(candidate)) {
                JavaType map = new JavaType(candidate, wanted.argument(0), wanted.argument(1));
                return new Container(map, size == 0 ? Collections.emptyList() : map.arguments);
            } else if (wanted.raw.isAssignableFrom(candidate)) {
                JavaType element = wanted.argument(0);
                return new Container(new JavaType(candidate, element), Collections.nCopies(size, element));
            }
        }
        return null;
    }

    boolean isMap() {
        return Map.class.isAssignableFrom(result.raw);
    }

    @Override
    Object apply(Object[] values) throws ReflectiveOperationException {
        if (result.raw.isArray()) {
            Object array = Array.newInstance(result.raw.getComponentType(), values.length);
            for (int index = 0; index < values.length; index++) {
                Array.set(array, index, values[index]);
            }
            return array;
        } else if (values.length == 0) {
            return result.raw.getConstructor().newInstance();
        } else if (isMap()) {
            return result.raw.getConstructor(Map.class).newInstance(Collections.singletonMap(values[0], values[1]));
        }
        return result.raw.getConstructor(Collection.class).newInstance(Arrays.asList(values));
    }

    @Override
    String write(Names names, Expression[] parts, List<String> written) {
        String start = "new " + names.of(result);
        String items = String.join(", ", written);
        if (result.raw.isArray()) {
            return start + " {" + (result.raw == byte[].class ? items.replace("(byte) ", "") : items) + "}";
        } else if (parts.length == 0) {
            return start + "()";
        }
        boolean isPlain = true;
        for (int index = 0; index < parts.length; index++) {
            JavaType given = parts[index].type();
            boolean isOfItsType = given.equals(inputs.get(index)) || inputs.get(index).raw == Object.class;
            isPlain &= isOfItsType && !parts[index].isNull() && !given.raw.isArray();
        }
        String arguments = isPlain ? "" : names.argumentsOf(result);
        String call = isMap()
                ? names.of(Collections.class) + "." + arguments + "singletonMap"
                : names.of(Arrays.class) + "." + arguments + "asList";
        return start + "(" + call + "(" + items + "))";
    }
}
