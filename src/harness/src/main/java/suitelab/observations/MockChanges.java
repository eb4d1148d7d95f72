package suitelab.observations;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Changes of how one call of the subject's uses its mocks as a whole: a call more, or the calls in another order. */
final class MockChanges {
    private static final int MOST_METHODS = 16;
    private static final int MOST_SWAPS = 8;

    private MockChanges() {}

    /** The mocks among a call's arguments and its receiver's fields. */
    static List<Object> mocksOf(Call call, SuiteClasses suite) {
        List<Object> near = new ArrayList<>(Arrays.asList(call.arguments));
        if (call.receiver != null) {
            for (Field field : Forgery.fieldsOf(call.receiver.getClass())) {
                if (!field.getType().isPrimitive() && !Forgery.isFromJdk(field.getDeclaringClass())) {
                    near.add(Forgery.get(field, call.receiver));
                }
            }
        }
        List<Object> mocks = new ArrayList<>();
        for (Object object : near) {
            if (object != null && suite.isMock(object) && mocks.stream().noneMatch(known -> known == object)) {
                mocks.add(object);
            }
        }
        return mocks;
    }

    static Changes of(List<Object> mocks) {
        Changes changes = Changes.none();
        for (Object mock : mocks) {
            for (Method method : mockedMethods(mock.getClass())) {
                String name = "an extra call of " + method.getDeclaringClass().getSimpleName() + "." + method.getName()
                        + "()";
                if (changes.named(name) == null) {
                    changes.add(name, () -> callWithSamples(mock, method));
                }
            }
        }
        addOrder(mocks, changes);
        return changes;
    }

    private static List<Method> mockedMethods(Class<?> mock) {
        return Stream.concat(Stream.of(mock.getSuperclass()), Stream.of(mock.getInterfaces()))
                .filter(type -> !type.getName().matches("java\\.lang\\.reflect\\.Proxy|.*\\.mockito\\..*"))
                .flatMap(type -> Stream.of(type.getMethods()))
                .filter(method ->
                        method.getDeclaringClass() != Object.class && !Modifier.isStatic(method.getModifiers()))
                .sorted(Comparator.comparing(Method::toString))
                .limit(MOST_METHODS)
                .collect(Collectors.toList());
    }

    private static Object callWithSamples(Object mock, Method method) throws Exception {
        List<Object> arguments = new ArrayList<>();
        for (Class<?> type : method.getParameterTypes()) {
            arguments.add(Forgery.sample(type));
        }
        if (!Forgery.isFromJdk(method.getDeclaringClass())) {
            method.setAccessible(true);
        }
        return method.invoke(mock, arguments.toArray());
    }

    /** Mockito's `inOrder` goes by a number in each call that it has noted. */
    private static void addOrder(List<Object> mocks, Changes changes) {
        List<Object> calls = notedCalls(mocks);
        if (calls.size() > 2) {
            changes.add("the reverse order of the calls", () -> reverse(calls));
        }
        for (int index = 1; index < Math.min(calls.size(), MOST_SWAPS + 1); index++) {
            List<Object> pair = calls.subList(index - 1, index + 1);
            changes.add("a swap of calls " + index + " and " + (index + 1), () -> reverse(pair));
        }
    }

    private static List<Object> notedCalls(List<Object> mocks) {
        List<Object> calls = new ArrayList<>();
        try {
            Method detailsOf = Class.forName("org.mockito.Mockito").getMethod("mockingDetails", Object.class);
            for (Object mock : mocks) {
                calls.addAll((Collection<?>)
                        detailsOf.getReturnType().getMethod("getInvocations").invoke(detailsOf.invoke(null, mock)));
            }
            calls.sort(Comparator.comparing(call -> (Integer) Forgery.get(number(call), call)));
            return calls;
        } catch (ReflectiveOperationException | RuntimeException | LinkageError notMockitos) {
            return Collections.emptyList();
        }
    }

    private static Object reverse(List<Object> calls) {
        List<Object> numbers =
                calls.stream().map(call -> Forgery.get(number(call), call)).collect(Collectors.toList());
        Collections.reverse(numbers);
        for (int index = 0; index < calls.size(); index++) {
            Forgery.set(number(calls.get(index)), calls.get(index), numbers.get(index));
        }
        return null;
    }

    private static Field number(Object call) {
        return Forgery.field(call.getClass(), "sequenceNumber");
    }
}
