package suitelab.observations;

import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import suitelab.runner.Watch;

/** One call between a test and the subject, and the places at which it hands something over. */
final class Call {
    /** Each place reads as the words between a change and a method: "a null" "from" "Basket.items()". */
    static final String RESULT = "from";

    static final String COMPLETION = "in";
    static final String USE_OF_MOCKS = "made by";
    private static final String EXCEPTION = "thrown by";
    private static final String REPETITION = "of";

    final Callee callee;
    final int number;
    final Object receiver;
    final Object[] arguments;
    final boolean isUnderTest;
    /** A digest of the receiver and the arguments as the call began. */
    final long input;

    final boolean isInFixture = !Watch.isInTestBody;
    Object result;
    /** Of the test's previous call of the same method. */
    Object earlierResult;

    private final Observer observer;
    private final List<Sink> sinks;
    private final List<Object> contentsBefore = new ArrayList<>();

    Call(Observer observer, Callee callee, int number, Object receiver, Object[] arguments, List<Sink> sinks) {
        this.observer = observer;
        this.callee = callee;
        this.number = number;
        this.receiver = receiver;
        this.arguments = arguments;
        this.sinks = new ArrayList<>(sinks);
        this.isUnderTest = observer.isUnderTest(callee, receiver);
        this.input = state();
        this.sinks.forEach(sink -> contentsBefore.add(sink.content()));
    }

    long state() {
        return Digest.of(receiver, observer.suite) * 31 + Digest.of(arguments, observer.suite);
    }

    boolean isToADouble() {
        return number < 0;
    }

    Object returned(Object value) throws Throwable {
        result = value;
        earlierResult = observer.swapResult(callee, value);
        observer.ending(this);
        handOverWrites();
        if (isUnderTest && !callee.isField()) {
            List<Object> mocks = MockChanges.mocksOf(this, observer.suite);
            if (!mocks.isEmpty()) {
                handOver(USE_OF_MOCKS, null, () -> MockChanges.of(mocks));
            }
            Object exception = handOver(COMPLETION, null, ExceptionChanges::unexpected);
            if (exception != null) {
                throw (Throwable) exception;
            }
        }
        // Another class's chained calls only set a test up.
        boolean isChained = !isUnderTest && value != null && value == receiver;
        MethodType type = callee.isVoid() || isChained ? null : callee.type(observer.loader);
        return type == null
                ? value
                : handOver(RESULT, value, () -> Changes.ofResult(this, type.returnType(), observer.suite));
    }

    Throwable threw(Throwable thrown) {
        observer.ending(this);
        handOverWrites();
        // A failed assertion in a callback is the test's own.
        boolean isTheSubjects = !(thrown instanceof AssertionError || thrown instanceof VirtualMachineError);
        return isTheSubjects ? (Throwable) handOver(EXCEPTION, thrown, () -> ExceptionChanges.of(thrown)) : thrown;
    }

    Object[] passed() {
        observer.ending(this);
        MethodType type = callee.type(observer.loader);
        for (int index = 0; type != null && index < arguments.length; index++) {
            Object argument = arguments[index];
            Class<?> declared = type.parameterType(index);
            String place = "passed as argument " + (index + 1) + " to";
            arguments[index] = handOver(place, argument, () -> Changes.of(argument, declared, observer.suite));
        }
        if (type != null) {
            handOver(REPETITION, null, () -> Changes.single("a second call", () -> callAgain(type)));
        }
        return arguments;
    }

    private Object callAgain(MethodType type) throws ReflectiveOperationException {
        Class<?> owner = Class.forName(callee.owner, false, observer.loader);
        Method method = owner.getMethod(callee.name, type.parameterArray());
        if (!owner.getName().startsWith("java.")) {
            method.setAccessible(true);
        }
        return method.invoke(receiver, arguments);
    }

    private void handOverWrites() {
        int written = 0;
        for (int index = 0; index < sinks.size(); index++) {
            Sink sink = sinks.get(index);
            Object before = contentsBefore.get(index);
            Object after = sink.content();
            boolean hasChanged = Digest.of(before, observer.suite) != Digest.of(after, observer.suite);
            if (hasChanged || sink.mayHoldBackWritesOf(arguments)) {
                written++;
                String place = written == 1 ? "written by" : "written to object " + written + " by";
                handOver(
                        place,
                        after,
                        () -> hasChanged ? sink.changes(before, after, observer.suite) : sink.extraWrite());
            }
        }
    }

    private Object handOver(String place, Object value, Supplier<Changes> changes) {
        Change.Chosen chosen = observer.handOver(this, place, value, changes);
        return chosen == null ? value : chosen.make(value);
    }
}
