package suitelab.search;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A call of a constructor or a method, or the reading of a field. The receiver is the first input. */
final class Access extends Operation {
    private static final Pattern QUERY =
            Pattern.compile("(get|is|has|can|to|as|size|length|count|name|value)([A-Z].*)?");

    final Member member;
    final boolean hasReceiver;
    /** How often a test with it was slow or was refused. */
    int strikes;

    private final Class<?> owner;

    private Access(Member member, Class<?> owner, JavaType result, List<JavaType> inputs) {
        super(result, inputs);
        this.member = member;
        this.owner = owner;
        hasReceiver = needsReceiver(member);
    }

    /** `owner` is the type of the receiver, or the class that is named for a static member or a constructor. */
    static Access of(Member member, JavaType owner, Map<Type, JavaType> variables, Names names) {
        List<JavaType> inputs = new ArrayList<>();
        if (needsReceiver(member)) {
            inputs.add(owner);
        }
        JavaType result = owner;
        if (member instanceof Executable) {
            for (Type parameter : ((Executable) member).getGenericParameterTypes()) {
                inputs.add(JavaType.ofParameter(parameter, variables));
            }
        }
        if (member instanceof Method) {
            result = JavaType.ofResult(((Method) member).getGenericReturnType(), variables);
        } else if (member instanceof Field) {
            result = JavaType.ofResult(((Field) member).getGenericType(), variables);
        }
        // Every member of a raw type is raw.
        if (needsReceiver(member) && owner.isRaw()) {
            result = new JavaType(result.raw);
        }
        if (!Names.isOfJdk(member.getDeclaringClass())) {
            ((AccessibleObject) member).setAccessible(true);
        }
        return new Access(member, owner.raw, names.nearestVisible(result), inputs);
    }

    static boolean needsReceiver(Member member) {
        return !(member instanceof Constructor) && !Modifier.isStatic(member.getModifiers());
    }

    /** As class files name it. */
    String name() {
        return member instanceof Constructor ? "<init>" : member.getName();
    }

    /** It is taken to change nothing. */
    boolean isQuery() {
        boolean takesNothing = hasReceiver && inputs.size() == 1 && result.raw != void.class;
        return takesNothing && (member instanceof Field || QUERY.matcher(name()).matches());
    }

    @Override
    boolean isCall() {
        return hasReceiver || !(member instanceof Field);
    }

    @Override
    Object apply(Object[] values) throws Throwable {
        Object receiver = hasReceiver ? values[0] : null;
        if (member instanceof Field) {
            return ((Field) member).get(receiver);
        }
        try {
            if (member instanceof Constructor) {
                return ((Constructor<?>) member).newInstance(values);
            }
            return ((Method) member)
                    .invoke(receiver, hasReceiver ? Arrays.copyOfRange(values, 1, values.length) : values);
        } catch (InvocationTargetException thrownByIt) {
            throw thrownByIt.getCause();
        }
    }

    @Override
    String write(Names names, Expression[] parts, List<String> written) {
        String start = member instanceof Constructor
                ? "new " + names.of(result)
                : (hasReceiver ? written.get(0) : names.of(owner)) + "." + member.getName();
        if (member instanceof Field) {
            return start;
        }
        List<String> arguments = new ArrayList<>();
        for (int index = hasReceiver ? 1 : 0; index < parts.length; index++) {
            String cast = needsCast(parts, index) ? "(" + names.of(inputs.get(index).raw) + ") " : "";
            arguments.add(cast + written.get(index));
        }
        return start + "(" + String.join(", ", arguments) + ")";
    }

    /** Whether javac could take the argument for one of another overload, or for one of any number of arguments. */
    private boolean needsCast(Expression[] parts, int index) {
        Executable own = (Executable) member;
        int place = hasReceiver ? index - 1 : index;
        boolean isNull = parts[index].isNull();
        Class<?> given = parts[index].type().raw;
        if (!isNull && given == inputs.get(index).raw) {
            return false;
        } else if (own.isVarArgs() && index == parts.length - 1) {
            return true;
        }
        for (Executable other : own instanceof Constructor ? owner.getDeclaredConstructors() : methodsOfOwner()) {
            if (other.getName().equals(own.getName()) && other.getParameterCount() == own.getParameterCount()) {
                Class<?> theirs = other.getParameterTypes()[place];
                boolean takesIt = isNull ? !theirs.isPrimitive() : theirs.isAssignableFrom(given);
                if (takesIt && !theirs.isAssignableFrom(own.getParameterTypes()[place])) {
                    return true;
                }
            }
        }
        return false;
    }

    private Executable[] methodsOfOwner() {
        List<Method> methods = new ArrayList<>(Arrays.asList(owner.getMethods()));
        methods.addAll(Arrays.asList(member.getDeclaringClass().getDeclaredMethods()));
        return methods.toArray(new Executable[0]);
    }
}
