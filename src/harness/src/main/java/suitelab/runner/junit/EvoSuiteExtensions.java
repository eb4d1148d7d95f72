package suitelab.runner.junit;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;

/** The two extensions that EvoSuite's suites for Jupiter register. Neither keeps anything from one test to the next. */
final class EvoSuiteExtensions {
    private static final String RUNNER = "org.evosuite.runtime.EvoRunnerJUnit5";
    /** All that it does is to let a test pass whose body has met one of the runtime's limits. */
    private static final String PARDON = "org.evosuite.runtime.vnet.NonFunctionalRequirementExtension";

    private static final String LIMIT = "org.evosuite.runtime.TooManyResourcesException";

    private EvoSuiteExtensions() {}

    static boolean isRunner(AnnotatedElement element) {
        return isFieldOf(RUNNER, element);
    }

    static boolean isPardon(AnnotatedElement element) {
        return isFieldOf(PARDON, element) && isOnlyRegistered(element.getDeclaredAnnotations());
    }

    static boolean isPardoned(Throwable thrown) {
        return thrown != null && thrown.getClass().getName().equals(LIMIT);
    }

    private static boolean isOnlyRegistered(Annotation[] annotations) {
        return annotations.length == 1
                && annotations[0].annotationType().getName().endsWith(".RegisterExtension");
    }

    private static boolean isFieldOf(String type, AnnotatedElement element) {
        return element instanceof Field && ((Field) element).getType().getName().equals(type);
    }
}
