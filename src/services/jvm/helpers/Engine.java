package suitelab;

import java.util.ArrayList;
import java.util.List;

/** One generation of JUnit. */
interface Engine {
    void run(List<Class<?>> suites, Wanted wanted, Events events);

    /** JUnit 5's engine is compiled and loaded only for the suites that use it. */
    static Engine create() throws ReflectiveOperationException {
        return Boolean.getBoolean("suitelab.junit5")
                ? (Engine) Class.forName("suitelab.JUnit5").getDeclaredConstructor().newInstance()
                : new JUnit4();
    }

    default void run(List<String> names, ClassLoader loader, Wanted wanted, Events events) {
        List<Class<?>> suites = new ArrayList<>();
        for (String name : names) {
            try {
                suites.add(Class.forName(name, false, loader));
            } catch (ClassNotFoundException | LinkageError broken) {
                events.ended("broken", name, broken);
            }
        }
        run(suites, wanted, events);
    }
}
