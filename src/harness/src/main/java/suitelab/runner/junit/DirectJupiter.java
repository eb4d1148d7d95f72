package suitelab.runner.junit;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.opentest4j.TestAbortedException;

/** Calls Jupiter's tests by reflection, if every annotation around them is a plain one that is known here. */
final class DirectJupiter implements DirectCalls {
    private static final String API = "org.junit.jupiter.api.";
    private static final String RUN_WITH = "org.junit.runner.RunWith";
    private static final boolean ARE_TIME_LIMITS_OFF =
            "disabled".equals(System.getProperty("junit.jupiter.execution.timeout.mode"));
    private static final Object[] NO_ARGUMENTS = {};
    private static final List<String> PLAIN = Arrays.asList(
            "Test",
            "BeforeEach",
            "AfterEach",
            "BeforeAll",
            "AfterAll",
            "DisplayName",
            "Tag",
            "Tags",
            "Order",
            "TestMethodOrder",
            "Nested",
            "DisplayNameGeneration");

    private final Class<?> type;
    private final Constructor<?> constructor;
    /** Null unless the class is {@code @Nested}. */
    private final DirectJupiter outer;

    private final Map<String, Method> tests = new HashMap<>();
    private final Map<Method, Rows> rows = new HashMap<>();
    private final List<Method> beforeAll;
    private final List<Method> afterAll;
    private final List<Method> beforeEach;
    private final List<Method> afterEach;
    private final boolean pardonsLimits;

    private DirectJupiter(Class<?> type, DirectJupiter outer) {
        this.type = type;
        this.outer = outer;
        constructor = type.getDeclaredConstructors()[0];
        constructor.setAccessible(true);
        beforeAll = find(BeforeAll.class, HierarchyTraversalMode.TOP_DOWN);
        afterAll = find(AfterAll.class, HierarchyTraversalMode.BOTTOM_UP);
        beforeEach = find(BeforeEach.class, HierarchyTraversalMode.TOP_DOWN);
        afterEach = find(AfterEach.class, HierarchyTraversalMode.BOTTOM_UP);
        pardonsLimits = fields().anyMatch(EvoSuiteExtensions::isPardon) || outer != null && outer.pardonsLimits;
        for (Method method : find(Test.class, HierarchyTraversalMode.TOP_DOWN)) {
            if (isPlain(method)) {
                tests.put(Wanted.id(type.getName(), method.getName()), method);
            }
        }
        for (Method method : find(ParameterizedTest.class, HierarchyTraversalMode.TOP_DOWN)) {
            Rows plainRows = method.isAnnotationPresent(ParameterizedTest.class) ? Rows.of(method, type) : null;
            if (plainRows != null && hasPlainAnnotations(method)) {
                tests.put(Wanted.id(type.getName(), method.getName()), method);
                rows.put(method, plainRows);
            }
        }
        // Overloads are one test to suitelab.
        Set<String> names = new HashSet<>();
        for (Method method : TestClass.annotatedMethodsOf(type)) {
            if (!names.add(method.getName())) {
                tests.remove(Wanted.id(type.getName(), method.getName()));
            }
        }
    }

    /** Null for a class that is not plain. */
    static DirectJupiter of(Class<?> type) {
        boolean isInner = type.isMemberClass() && !Modifier.isStatic(type.getModifiers());
        DirectJupiter outer = isInner ? of(type.getEnclosingClass()) : null;
        if (isInner && (outer == null || outer.hasClassSetUp()) || type.getDeclaredConstructors().length != 1) {
            return null;
        }
        DirectJupiter calls = new DirectJupiter(type, outer);
        return calls.isPlain() ? calls : null;
    }

    private boolean isPlain() {
        return TestClass.hierarchyOf(type).stream().allMatch(DirectJupiter::hasPlainAnnotations)
                && fields().allMatch(field -> EvoSuiteExtensions.isPardon(field) || hasPlainAnnotations(field))
                && constructor.getParameterCount() == (outer == null ? 0 : 1)
                && Arrays.asList(beforeAll, afterAll, beforeEach, afterEach).stream()
                        .flatMap(List::stream)
                        .allMatch(DirectJupiter::isPlain);
    }

    private Stream<Field> fields() {
        return TestClass.hierarchyOf(type).stream().flatMap(level -> Arrays.stream(level.getDeclaredFields()));
    }

    private static boolean isPlain(Method method) {
        return method.getParameterCount() == 0 && hasPlainAnnotations(method);
    }

    private static boolean hasPlainAnnotations(AnnotatedElement element) {
        for (Annotation annotation : element.getDeclaredAnnotations()) {
            String name = annotation.annotationType().getName();
            // A test that passed on the unchanged subject is enabled on this system.
            boolean isFixedCondition =
                    name.startsWith(API + "condition.") && name.matches(".*(OnOs|OnJre|ForJreRange)");
            boolean isKnown = name.startsWith(API) && PLAIN.contains(name.substring(API.length()));
            boolean isIgnored = name.equals(API + "Timeout") && ARE_TIME_LIMITS_OFF || name.equals(RUN_WITH);
            boolean isOfEvoSuite = name.startsWith("org.evosuite.runtime.");
            if (!isKnown
                    && !isFixedCondition
                    && !isIgnored
                    && !isOfEvoSuite
                    && !Rows.isOfRows(annotation)
                    && !name.startsWith("java.lang.")) {
                return false;
            }
        }
        return true;
    }

    private List<Method> find(Class<? extends Annotation> annotation, HierarchyTraversalMode order) {
        List<Method> methods = AnnotationSupport.findAnnotatedMethods(type, annotation, order);
        methods.forEach(method -> method.setAccessible(true));
        return methods;
    }

    @Override
    public boolean canCall(String test) {
        return tests.containsKey(test);
    }

    @Override
    public boolean hasClassSetUp() {
        return !beforeAll.isEmpty() || !afterAll.isEmpty();
    }

    @Override
    public void run(List<String> chosen, Listener listener) {
        Throwable thrown = callUntilOneThrows(beforeAll, null);
        for (String test : chosen) {
            if (thrown == null && !listener.isOver()) {
                runTest(test, listener);
            } else if (isAssumption(thrown)) {
                listener.ended(test, Ending.Skipped, null);
            }
        }
        thrown = callAll(afterAll, null, thrown);
        if (thrown != null && !isAssumption(thrown)) {
            listener.broken(type.getName(), thrown);
        }
    }

    private void runTest(String test, Listener listener) {
        Method method = tests.get(test);
        Throwable thrown;
        if (rows.containsKey(method)) {
            listener.started(test);
            thrown = runRows(method, listener);
        } else {
            List<Object> instances = new ArrayList<>();
            thrown = instantiate(instances);
            listener.started(test);
            thrown = thrown == null ? runRow(method, instances, NO_ARGUMENTS) : thrown;
            listener.rowEnded(thrown == null);
        }
        Ending ending =
                thrown == null ? Ending.Passed : isAssumption(thrown) ? Ending.Skipped : JUnit5.endingOf(thrown);
        listener.ended(test, ending, thrown);
    }

    /** Returns the first failure. */
    private Throwable runRows(Method method, Listener listener) {
        Throwable failure = null;
        boolean hasRow = false;
        try {
            for (Rows.Source source : rows.get(method).sources) {
                for (Iterator<?> items = source.rows(); items.hasNext(); ) {
                    Object[] arguments = rows.get(method).argumentsOf(items.next());
                    List<Object> instances = new ArrayList<>();
                    Throwable thrown = instantiate(instances);
                    thrown = thrown == null ? runRow(method, instances, arguments) : thrown;
                    listener.rowEnded(thrown == null);
                    hasRow = true;
                    if (failure == null && !isAssumption(thrown)) {
                        failure = thrown;
                    }
                }
            }
        } catch (Throwable byASource) {
            return failure != null
                    ? failure
                    : byASource instanceof InvocationTargetException ? byASource.getCause() : byASource;
        }
        return hasRow ? failure : new IllegalStateException("a parameterised test needs a row");
    }

    private Throwable runRow(Method method, List<Object> instances, Object[] arguments) {
        Throwable thrown = setUp(instances);
        if (thrown == null) {
            thrown = call(method, last(instances), arguments);
            thrown = pardonsLimits && EvoSuiteExtensions.isPardoned(thrown) ? null : thrown;
        }
        thrown = tearDown(instances, thrown);
        // As Jupiter does after each test.
        Thread.interrupted();
        return thrown;
    }

    /** Adds an instance of each class around this one, and then of this one. */
    private Throwable instantiate(List<Object> instances) {
        Throwable thrown = outer == null ? null : outer.instantiate(instances);
        try {
            if (thrown == null) {
                instances.add(outer == null ? constructor.newInstance() : constructor.newInstance(last(instances)));
            }
            return thrown;
        } catch (InvocationTargetException byTheTest) {
            return byTheTest.getCause();
        } catch (ReflectiveOperationException | Error byItsInitialiser) {
            return byItsInitialiser;
        }
    }

    private Throwable setUp(List<Object> instances) {
        Throwable thrown = outer == null ? null : outer.setUp(instances.subList(0, instances.size() - 1));
        return thrown == null ? callUntilOneThrows(beforeEach, last(instances)) : thrown;
    }

    private Throwable tearDown(List<Object> instances, Throwable earlier) {
        Throwable thrown = callAll(afterEach, last(instances), earlier);
        return outer == null ? thrown : outer.tearDown(instances.subList(0, instances.size() - 1), thrown);
    }

    private static Object last(List<Object> instances) {
        return instances.get(instances.size() - 1);
    }

    private static Throwable callUntilOneThrows(List<Method> methods, Object instance) {
        for (Method method : methods) {
            Throwable thrown = call(method, instance, NO_ARGUMENTS);
            if (thrown != null) {
                return thrown;
            }
        }
        return null;
    }

    /** Returns what it throws, or null. */
    private static Throwable call(Method method, Object instance, Object[] arguments) {
        try {
            method.invoke(instance, arguments);
            return null;
        } catch (InvocationTargetException byTheTest) {
            return byTheTest.getCause();
        } catch (IllegalAccessException | IllegalArgumentException | Error beforeTheCall) {
            return beforeTheCall;
        }
    }

    /** Returns the first failure, which goes before any assumption. */
    private static Throwable callAll(List<Method> methods, Object instance, Throwable earlier) {
        Throwable worst = earlier;
        for (Method method : methods) {
            Throwable thrown = call(method, instance, NO_ARGUMENTS);
            if (thrown != null && (worst == null || isAssumption(worst))) {
                worst = thrown;
            }
        }
        return worst;
    }

    private static boolean isAssumption(Throwable thrown) {
        return thrown instanceof TestAbortedException
                || thrown instanceof org.junit.internal.AssumptionViolatedException;
    }
}
