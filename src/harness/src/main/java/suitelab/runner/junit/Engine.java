package suitelab.runner.junit;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs test classes of any JUnit. Plain tests are called directly where that is wanted, which is many times quicker. */
public final class Engine {
    private static final ClassValue<TestClass> CLASSES = new ClassValue<TestClass>() {
        @Override
        protected TestClass computeValue(Class<?> type) {
            return new TestClass(type);
        }
    };

    /** Null unless the suite uses JUnit 5, whose classes are missing otherwise. */
    private final JUnit5 junit5;

    public Engine(boolean usesJUnit5) {
        junit5 = usesJUnit5 ? new JUnit5() : null;
    }

    public void run(List<String> names, ClassLoader loader, Wanted wanted, Listener listener) {
        List<TestClass> classes = new ArrayList<>();
        for (String name : names) {
            try {
                TestClass testClass = CLASSES.get(Class.forName(name, false, loader));
                classes.add(testClass);
                if (testClass.sharesFixture) {
                    listener.sharesFixture();
                }
            } catch (ClassNotFoundException | LinkageError broken) {
                listener.broken(name, broken);
            }
        }
        Map<TestClass, List<String>> direct = directTests(classes, wanted);
        direct.forEach((testClass, tests) -> testClass.direct().run(tests, listener));
        if (direct.isEmpty()) {
            launch(classes, wanted, listener);
            return;
        }
        List<String> rest = new ArrayList<>(wanted.methods);
        direct.values().forEach(rest::removeAll);
        if (!rest.isEmpty() && !listener.isOver()) {
            launch(classes, wanted.only(rest), listener);
        }
    }

    /** None if calling them apart from the others would change an order that matters, or repeat a class's set-up. */
    private static Map<TestClass, List<String>> directTests(List<TestClass> classes, Wanted wanted) {
        Map<TestClass, List<String>> direct = new LinkedHashMap<>();
        if (wanted.direct.isEmpty()) {
            return direct;
        }
        int count = 0;
        boolean hasSetUp = false;
        for (TestClass testClass : classes) {
            DirectCalls calls = testClass.direct();
            List<String> tests = wanted.methodsOf(testClass.type);
            tests.removeIf(test -> calls == null || !wanted.direct.contains(test) || !calls.canCall(test));
            if (!tests.isEmpty()) {
                direct.put(testClass, tests);
                count += tests.size();
                hasSetUp |= calls.hasClassSetUp();
            }
        }
        boolean isInOnePiece = count == wanted.methods.size() && direct.size() == 1;
        if (!isInOnePiece && (wanted.keepsOrder || hasSetUp)) {
            direct.clear();
        }
        return direct;
    }

    private void launch(List<TestClass> classes, Wanted wanted, Listener listener) {
        if (junit5 != null) {
            junit5.run(classes, wanted, listener);
        }
        for (TestClass testClass : classes) {
            if (testClass.isOfJUnit4 && !listener.isOver()) {
                JUnit4.run(testClass.type, wanted, listener);
            }
        }
    }
}
