package suitelab.runner.isolation;

import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import suitelab.runner.junit.TestClass;

/** Does for a {@link FreshLoader} what EvoRunner does for its own loader. By reflection, so that any version will do. */
public final class EvoSuiteRuntime {
    private static final String PACKAGE = "org.evosuite.runtime.";

    private static boolean isPresent;

    private final Object instrumentation;
    private final Method transform;
    private final Method canInstrument;
    private final Object loopCounter;
    private final Field loopCounts;

    /** Does nothing where the class path has no EvoSuite. */
    public static void prepare() throws IOException {
        try {
            // EvoSuite's loader would give the subject its own copy of our classes, whose reports would reach nobody.
            Object excluded = Class.forName(PACKAGE + "instrumentation.ExcludedClasses")
                    .getField("excludedClasses")
                    .get(null);
            List.class.getMethod("add", Object.class).invoke(excluded, "suitelab.");
            isPresent = true;
            if (ClassLoader.getSystemClassLoader() instanceof SharedLoader) {
                Statistics.switchOff(
                        (SharedLoader) ClassLoader.getSystemClassLoader(), Class.forName(PACKAGE + "LoopCounter"));
            }
        } catch (ReflectiveOperationException noEvoSuite) {
            // Then nothing is instrumented.
        }
    }

    /** Some scaffoldings, as UTGen's, start the sandbox and never end it. Its JVM would then be good for one run only. */
    static void endSandbox() {
        if (!isPresent || System.getSecurityManager() == null) {
            return;
        }
        try {
            Class<?> sandbox = Class.forName(PACKAGE + "sandbox.Sandbox");
            // It counts how often it was started.
            while ((Boolean) sandbox.getMethod("isSecurityManagerInitialized").invoke(null)) {
                sandbox.getMethod("resetDefaultSecurityManager").invoke(null);
            }
        } catch (ReflectiveOperationException refused) {
            // The security manager stays, and the JVM is not used again.
        }
    }

    static boolean isPresent() {
        return isPresent;
    }

    /** Null for a suite that does not run under EvoRunner. */
    static Annotation parametersOf(String suite, ClassLoader loader) {
        try {
            Class<?> type = Class.forName(suite, false, loader);
            for (Annotation annotation : type.getAnnotations()) {
                if (annotation.annotationType().getName().equals(PACKAGE + "EvoRunnerParameters")) {
                    return new TestClass(type).runsOnEvoSuite() ? annotation : null;
                }
            }
        } catch (ClassNotFoundException | LinkageError broken) {
            // Running the suite reports it.
        }
        return null;
    }

    EvoSuiteRuntime(Annotation parameters) throws ReflectiveOperationException {
        for (String runner : new String[] {"EvoRunner", "EvoRunnerJUnit5"}) {
            setIfPresent(runner, "useAgent", false);
            setIfPresent(runner, "useClassLoader", false);
        }
        // The settings decide how classes are instrumented, so they come before the first class.
        for (Method parameter : parameters.annotationType().getDeclaredMethods()) {
            String setting =
                    parameter.getName().equals("separateClassLoader") ? "useSeparateClassLoader" : parameter.getName();
            setIfPresent("RuntimeSettings", setting, parameter.invoke(parameters));
        }
        Class<?> type = Class.forName(PACKAGE + "instrumentation.RuntimeInstrumentation");
        instrumentation = type.getDeclaredConstructor().newInstance();
        Class<?> counter = Class.forName(PACKAGE + "LoopCounter");
        loopCounter = counter.getMethod("getInstance").invoke(null);
        loopCounts = counter.getDeclaredField("counters");
        loopCounts.setAccessible(true);
        canInstrument = type.getMethod("checkIfCanInstrument", String.class);
        transform = Arrays.stream(type.getMethods())
                .filter(method -> method.getName().equals("transformBytes"))
                .findFirst()
                .get();
    }

    /** Versions differ in their runners and settings, and the runner for JUnit 5 loads only beside that. */
    private static void setIfPresent(String type, String field, Object value) throws IllegalAccessException {
        try {
            Class.forName(PACKAGE + type).getField(field).set(null, value);
        } catch (ClassNotFoundException | NoClassDefFoundError | NoSuchFieldException absent) {
            // This suite cannot depend on it.
        }
    }

    /**
     * Returns the first number for so many jumps of a class that is being loaded. EvoSuite gives them the next ones after
     * those passed since its last reset. Jumps with one number share their limit, so the numbers decide where a test ends.
     */
    @SuppressWarnings("unchecked")
    synchronized int numberJumps(int jumps) throws IllegalAccessException {
        List<Long> counts = (List<Long>) loopCounts.get(loopCounter);
        int first = counts.size();
        counts.addAll(Collections.nCopies(jumps, 0L));
        return first;
    }

    /** As in a new JVM. */
    void forgetJumps() throws IllegalAccessException {
        ((List<?>) loopCounts.get(loopCounter)).clear();
    }

    synchronized byte[] instrument(ClassLoader loader, String name, byte[] bytes, boolean isOfTheSuite)
            throws ReflectiveOperationException {
        if (!(Boolean) canInstrument.invoke(null, name)) {
            return bytes;
        }
        Object reader =
                transform.getParameterTypes()[2].getConstructor(byte[].class).newInstance((Object) bytes);
        // Its jumps are numbered from zero here, whenever it is first instrumented. See `numberJumps`.
        Object counts = loopCounts.get(loopCounter);
        loopCounts.set(loopCounter, new ArrayList<>());
        try {
            return (byte[]) transform.invoke(instrumentation, loader, name.replace('.', '/'), reader, isOfTheSuite);
        } finally {
            loopCounts.set(loopCounter, counts);
        }
    }
}
