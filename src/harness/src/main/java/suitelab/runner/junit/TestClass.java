package suitelab.runner.junit;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.runner.RunWith;

/** What the annotations of a test class say about how it runs. They are known by name, so any JUnit will do. */
public final class TestClass {
    private static final String JUPITER = "org.junit.jupiter.api.";
    private static final List<String> PLAIN_RUNNERS = Arrays.asList(
            "org.junit.runners.JUnit4", "org.junit.runners.BlockJUnit4ClassRunner", "org.evosuite.runtime.EvoRunner");
    /** With one of these, one object can serve several tests. */
    private static final List<String> SHARING = Arrays.asList(
            JUPITER + "TestInstance",
            JUPITER + "extension.RegisterExtension",
            "org.junit.jupiter.params.ParameterizedClass");

    final Class<?> type;
    final boolean isOfJUnit4;
    /** Whether its tests can affect each other through objects that no static field holds. */
    final boolean sharesFixture;

    private final boolean isOfJupiter;
    private final String runner;
    private List<Method> annotatedMethods;
    private DirectCalls direct;
    private boolean hasLookedForDirect;

    public TestClass(Class<?> type) {
        this.type = type;
        Set<String> annotations = new HashSet<>();
        boolean hasOwnExtension = false;
        for (AnnotatedElement element : elementsAround(type)) {
            if (EvoSuiteExtensions.isRunner(element) || EvoSuiteExtensions.isPardon(element)) {
                continue;
            }
            for (Annotation annotation : element.getDeclaredAnnotations()) {
                hasOwnExtension |= collect(annotation, annotations);
            }
        }
        RunWith runWith = type.getAnnotation(RunWith.class);
        runner = runWith == null ? null : runWith.value().getName();
        // Jupiter ignores a leftover @RunWith, and so does a build that has Jupiter alone.
        isOfJupiter = annotations.contains("org.junit.platform.commons.annotation.Testable")
                || annotations.contains(JUPITER + "Test")
                || annotations.contains(JUPITER + "Nested");
        isOfJUnit4 = hasTestsOfJUnit4(type) || runner != null && !isOfJupiter;
        boolean hasOwnRunner = isOfJUnit4 && runner != null && !PLAIN_RUNNERS.contains(runner);
        boolean isConfigured = isOfJupiter && isJupiterConfigured(type.getClassLoader());
        sharesFixture = hasOwnRunner
                || hasOwnExtension
                || isConfigured
                || SHARING.stream().anyMatch(annotations::contains);
    }

    /** Whether EvoSuite's runner or extension changes the classes that it loads. */
    public boolean runsOnEvoSuite() {
        if (isOfJUnit4) {
            return runner != null && runner.startsWith("org.evosuite.");
        }
        return Arrays.stream(type.getDeclaredFields()).anyMatch(EvoSuiteExtensions::isRunner);
    }

    /** Null if only JUnit's own runner or launcher can run it. */
    DirectCalls direct() {
        if (!hasLookedForDirect && !sharesFixture && isOfJUnit4 != isOfJupiter) {
            direct = isOfJUnit4 ? DirectJUnit4.of(type) : DirectJupiter.of(type);
        }
        hasLookedForDirect = true;
        return direct;
    }

    /** Its own and those that it inherits. */
    List<Method> annotatedMethods() {
        if (annotatedMethods == null) {
            annotatedMethods = annotatedMethodsOf(type);
        }
        return annotatedMethods;
    }

    static List<Method> annotatedMethodsOf(Class<?> type) {
        List<Method> methods = new ArrayList<>();
        for (Class<?> level : hierarchyOf(type)) {
            methods.addAll(Arrays.asList(level.getDeclaredMethods()));
        }
        methods.removeIf(method -> method.isBridge() || method.getDeclaredAnnotations().length == 0);
        return methods;
    }

    /** Adds an annotation's name and those of its own annotations. Returns whether any names an unknown extension. */
    private static boolean collect(Annotation annotation, Set<String> names) {
        String name = annotation.annotationType().getName();
        boolean hasOwnExtension = name.startsWith(JUPITER + "extension.Exten") && !isOfJUnitOrMockito(annotation);
        if (names.add(name) && !name.startsWith("java.")) {
            for (Annotation meta : annotation.annotationType().getDeclaredAnnotations()) {
                hasOwnExtension |= collect(meta, names);
            }
        }
        return hasOwnExtension;
    }

    private static boolean isOfJUnitOrMockito(Annotation extendWith) {
        try {
            Object extensions = extendWith.annotationType().getMethod("value").invoke(extendWith);
            return extensions instanceof Class[]
                    && Arrays.stream((Class<?>[]) extensions)
                            .map(Class::getName)
                            .allMatch(name -> name.startsWith("org.junit.") || name.startsWith("org.mockito."));
        } catch (ReflectiveOperationException | RuntimeException unreadable) {
            return false;
        }
    }

    /** Such settings can add extensions, or have all tests share one instance. */
    private static boolean isJupiterConfigured(ClassLoader loader) {
        return loader.getResource("junit-platform.properties") != null
                || System.getProperty("junit.jupiter.extensions.autodetection.enabled") != null
                || System.getProperty("junit.jupiter.testinstance.lifecycle.default") != null;
    }

    /** Its own or inherited. A helper class has none. */
    private static boolean hasTestsOfJUnit4(Class<?> type) {
        for (Class<?> level : hierarchyOf(type)) {
            for (Method method : level.getDeclaredMethods()) {
                boolean isSuiteMethod =
                        method.getName().equals("suite") && method.getReturnType() == junit.framework.Test.class;
                if (isSuiteMethod || method.isAnnotationPresent(org.junit.Test.class)) {
                    return true;
                }
            }
        }
        return junit.framework.TestCase.class.isAssignableFrom(type);
    }

    /** The class, its supertypes, the classes around it, and the members of them all. */
    private static List<AnnotatedElement> elementsAround(Class<?> type) {
        List<AnnotatedElement> elements = new ArrayList<>();
        for (Class<?> around = type; around != null; around = around.getEnclosingClass()) {
            for (Class<?> level : hierarchyOf(around)) {
                elements.add(level);
                elements.addAll(Arrays.asList(level.getDeclaredMethods()));
                elements.addAll(Arrays.asList(level.getDeclaredFields()));
                elements.addAll(Arrays.asList(level.getDeclaredClasses()));
            }
        }
        return elements;
    }

    /** The class first, then its interfaces and superclasses, without those of the JDK. */
    static List<Class<?>> hierarchyOf(Class<?> type) {
        List<Class<?>> hierarchy = new ArrayList<>();
        if (type != null && type.getClassLoader() != null) {
            hierarchy.add(type);
            for (Class<?> implemented : type.getInterfaces()) {
                hierarchy.addAll(hierarchyOf(implemented));
            }
            hierarchy.addAll(hierarchyOf(type.getSuperclass()));
        }
        return hierarchy;
    }
}
