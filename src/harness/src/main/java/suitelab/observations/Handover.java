package suitelab.observations;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * What tapped classes call (see `Tap`). It finds the calls that cross from a test into the
 * subject, and shows an {@link Observer} each thing that such a call hands back.
 */
public final class Handover {
    private static final Object IN_SUBJECT = new Object();
    /** For each thread, an entry for every tapped method that it is in: that, an {@link InSuite} or a {@link Call}. */
    private static final ThreadLocal<Deque<Object>> STACKS = new ThreadLocal<Deque<Object>>() {
        @Override
        protected Deque<Object> initialValue() {
            return new ArrayDeque<>();
        }
    };

    private static volatile Observer observer;

    private static final class InSuite {
        /** The call that the method is making, or made last. */
        String site;
    }

    private Handover() {}

    /** Null ends the watch. */
    public static void watch(Observer next) {
        observer = next;
        STACKS.remove();
    }

    public static void enterSuite() {
        STACKS.get().push(new InSuite());
    }

    /** The suite is about to call a method that may be an assertion. */
    public static void calling(String site) {
        callingSubject(site);
        Observer current = observer;
        if (current != null) {
            current.passing(site);
        }
    }

    /** A method of the subject's fails a test only as what a mock verifies. */
    public static void callingSubject(String site) {
        Object frame = STACKS.get().peek();
        if (frame instanceof InSuite) {
            ((InSuite) frame).site = site;
        }
    }

    /** For a static initialiser, which hands nothing to a test. */
    public static void enterInitialiser() {
        STACKS.get().push(IN_SUBJECT);
    }

    public static void enter(Object receiver, String method, Object[] arguments) {
        Deque<Object> stack = STACKS.get();
        boolean isFromOutside = stack.isEmpty() || stack.peek() instanceof InSuite;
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
            Observer current = observer;
            if (current != null && thrown instanceof AssertionError && stack.peek() instanceof InSuite) {
                current.failing(thrown, ((InSuite) stack.peek()).site);
            }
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

    /** A test has called a framework that drives the subject, or an interface of the subject's that one may implement. */
    public static Object answered(Object receiver, Object[] arguments, Object value, String method) throws Throwable {
        Observer current = observer;
        if (current == null || !current.suite.isOfAFramework(receiver, Callee.of(method))) {
            return value;
        }
        enter(receiver, method, arguments);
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
