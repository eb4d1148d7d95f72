package suitelab.search;

import java.lang.reflect.Array;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A type as a test would write it. Where its arguments cannot be told it is raw, which javac accepts anywhere. */
final class JavaType {
    final Class<?> raw;
    final List<JavaType> arguments;

    JavaType(Class<?> raw, JavaType... arguments) {
        this.raw = raw;
        this.arguments = Arrays.asList(arguments);
    }

    /** What may be given for a parameter. A wildcard stands for its bound. */
    static JavaType ofParameter(Type type, Map<Type, JavaType> variables) {
        return of(type, variables, false);
    }

    /** What a variable for a result may be declared as. */
    static JavaType ofResult(Type type, Map<Type, JavaType> variables) {
        return of(type, variables, true);
    }

    private static JavaType of(Type type, Map<Type, JavaType> variables, boolean isExact) {
        if (type instanceof ParameterizedType) {
            Class<?> raw = (Class<?>) ((ParameterizedType) type).getRawType();
            List<JavaType> arguments = new ArrayList<>();
            for (Type argument : ((ParameterizedType) type).getActualTypeArguments()) {
                boolean isOpen = argument instanceof WildcardType
                        || argument instanceof TypeVariable && !variables.containsKey(argument);
                JavaType known = isOpen && isExact ? null : of(argument, variables, isExact);
                if (known == null || isExact && known.isRaw()) {
                    return new JavaType(raw);
                }
                arguments.add(known);
            }
            return new JavaType(raw, arguments.toArray(new JavaType[0]));
        } else if (type instanceof WildcardType) {
            Type[] lower = ((WildcardType) type).getLowerBounds();
            return of(lower.length > 0 ? lower[0] : ((WildcardType) type).getUpperBounds()[0], variables, isExact);
        } else if (type instanceof GenericArrayType) {
            JavaType component = of(((GenericArrayType) type).getGenericComponentType(), variables, isExact);
            return new JavaType(component.raw).array();
        }
        return variables.containsKey(type) ? variables.get(type) : new JavaType(erasure(type));
    }

    private static Class<?> erasure(Type type) {
        if (type instanceof TypeVariable) {
            return erasure(((TypeVariable<?>) type).getBounds()[0]);
        }
        return (Class<?>) (type instanceof ParameterizedType ? ((ParameterizedType) type).getRawType() : type);
    }

    /** What the type variables of this type and of its supertypes stand for. */
    Map<Type, JavaType> variables() {
        Map<Type, JavaType> variables = new HashMap<>();
        addVariables(variables);
        return variables;
    }

    private void addVariables(Map<Type, JavaType> variables) {
        if (isRaw()) {
            return;
        }
        for (int index = 0; index < arguments.size(); index++) {
            variables.put(raw.getTypeParameters()[index], arguments.get(index));
        }
        List<Type> parents = new ArrayList<>(Arrays.asList(raw.getGenericInterfaces()));
        parents.add(raw.getGenericSuperclass());
        parents.removeAll(Collections.singleton(null));
        parents.forEach(parent -> ofResult(parent, variables).addVariables(variables));
    }

    boolean isRaw() {
        return arguments.isEmpty() && raw.getTypeParameters().length > 0;
    }

    JavaType array() {
        return new JavaType(Array.newInstance(raw, 0).getClass());
    }

    JavaType argument(int index) {
        return index < arguments.size() ? arguments.get(index) : new JavaType(Object.class);
    }

    boolean fits(JavaType wanted) {
        boolean canDiffer = !arguments.isEmpty() && arguments.size() == wanted.arguments.size();
        return wanted.raw.isAssignableFrom(raw) && (!canDiffer || arguments.equals(wanted.arguments));
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof JavaType
                && raw == ((JavaType) other).raw
                && arguments.equals(((JavaType) other).arguments);
    }

    @Override
    public int hashCode() {
        return raw.getName().hashCode() * 31 + arguments.hashCode();
    }
}
