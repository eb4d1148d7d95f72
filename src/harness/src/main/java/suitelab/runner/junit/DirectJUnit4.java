package suitelab.runner.junit;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.runner.notification.RunNotifier;
import org.junit.runners.BlockJUnit4ClassRunner;
import org.junit.runners.model.FrameworkMethod;
import org.junit.runners.model.InitializationError;
import org.junit.runners.model.Statement;

/** JUnit 4's own runner, with its rules and time limits, made once for all runs of a class. */
final class DirectJUnit4 extends BlockJUnit4ClassRunner implements DirectCalls {
    private final Map<String, FrameworkMethod> methods = new HashMap<>();
    private List<String> chosen;
    private Listener listener;

    private DirectJUnit4(Class<?> type) throws InitializationError {
        super(type);
        for (FrameworkMethod method : getChildren()) {
            methods.put(Wanted.id(type.getName(), method.getName()), method);
        }
    }

    /** Null for a class of JUnit 3, and for one that is not valid. */
    static DirectCalls of(Class<?> type) {
        try {
            return junit.framework.TestCase.class.isAssignableFrom(type) ? null : new DirectJUnit4(type);
        } catch (InitializationError | RuntimeException invalid) {
            return null;
        }
    }

    @Override
    public boolean canCall(String test) {
        return methods.containsKey(test);
    }

    @Override
    public boolean hasClassSetUp() {
        return true;
    }

    @Override
    public void run(List<String> tests, Listener heard) {
        chosen = tests;
        listener = heard;
        JUnit4.run(this, getTestClass().getJavaClass(), heard);
    }

    @Override
    protected Statement childrenInvoker(RunNotifier notifier) {
        return new Statement() {
            @Override
            public void evaluate() {
                for (String test : chosen) {
                    if (!listener.isOver()) {
                        runChild(methods.get(test), notifier);
                    }
                }
            }
        };
    }
}
