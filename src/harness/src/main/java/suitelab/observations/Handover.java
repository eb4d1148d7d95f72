package suitelab.observations;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * What tapped classes call (see `Tap`). It finds the calls that cross from a test into the
 * subject, and shows an {@link Observer} each thing that such a call hands back.
 */
public final class Handover {
    private static final Object IN_SUBJECT = new Object();
    private static final Object IN_SUITE = new Object();
    /** For each thread, an entry for every tapped method that it is in: one of the above, or a {@link Call}. */
    private static final ThreadLocal<Deque<Object>> STACKS = new ThreadLocal<Deque<Object>>() {
        @Override
        protected Deque<Object> initialValue() {
            return new ArrayDeque<>();
        }
    };

    private static volatile Observer observer;

    private Handover() {}

    /** Null ends the watch. */
    public static void watch(Observer next) {
        observer = next;
        STACKS.remove();
    }

    public static void enterSuite() {
        STACKS.get().push(IN_SUITE);
    }

    /** For a static initialiser, which hands nothing to a test. */
    public static void enterInitialiser() {
        STACKS.get().push(IN_SUBJECT);
    }

    public static void enter(Object receiver, String method, Object[] arguments) {
        Deque<Object> stack = STACKS.get();
        boolean isFromOutside = stack.isEmpty() || stack.peek() == IN_SUITE;
        // Pushed first, since looking at an argument can run the subject's code.
        stack.push(IN_SUBJECT);
        Observer current = observer;
        if (current != null && isFromOutside) {
            Call call = current.begin(Callee.of(method), receiver, arguments);
            if (call != null) {
                stack.pop();
                stack.push(call);
            }
        }
    }

    /** Returns what the method is to return. */
    public static Object returned(Object value) throws Throwable {
        Deque<Object> stack = STACKS.get();
        try {
            return stack.peek() instanceof Call ? ((Call) stack.peek()).returned(value) : value;
        } finally {
            stack.poll();
        }
    }

    /** Throws what the method is to throw. If it returns, the method returns zero or null. */
    public static void thrown(Throwable thrown) throws Throwable {
        Deque<Object> stack = STACKS.get();
        try {
            Throwable handed = stack.peek() instanceof Call ? ((Call) stack.peek()).threw(thrown) : thrown;
            if (handed != null) {
                throw handed;
            }
        } finally {
            stack.poll();
        }
    }

    /** A test reads a field of the subject's. */
    public static Object read(Object receiver, Object value, String field) throws Throwable {
        enter(receiver, field, new Object[0]);
        return returned(value);
    }

    /** The subject is about to call a method, perhaps of a mock. Returns the arguments to call it with. */
    public static Object[] pass(Object receiver, Object[] arguments, String method) {
        Observer current = observer;
        if (current == null || receiver == null || !current.suite.mayBeDouble(receiver)) {
            return arguments;
        }
        Callee callee = Callee.of(method);
        Call call =
                current.suite.answers(receiver, callee.name) ? current.beginPass(callee, receiver, arguments) : null;
        return call == null ? arguments : call.passed();
    }
}
