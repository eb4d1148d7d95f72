package suitelab.runner.isolation;

import java.lang.reflect.InvocationTargetException;

/**
 * What EvoSuite's scaffolding calls in place of three methods of its runtime. For a large subject they take many
 * times as long as a test, and a loader whose state is put back can often do without them.
 */
public final class Scaffolding {
    private static final String CLASS_SUPPORT = "org/evosuite/runtime/classhandling/ClassStateSupport";
    private static final String GUI_SUPPORT = "org/evosuite/runtime/GuiSupport";

    private static boolean hasLoadedFonts;

    private Scaffolding() {}

    static boolean replaces(String owner, String method) {
        return owner.equals(CLASS_SUPPORT) && (method.equals("initializeClasses") || method.equals("resetClasses"))
                || owner.equals(GUI_SUPPORT) && method.equals("initialize");
    }

    public static boolean initializeClasses(ClassLoader loader, String... names) throws Throwable {
        if (Hooks.state.hasRunBefore()) {
            return false;
        }
        Object hasFailed = call("initializeClasses", new Class<?>[] {ClassLoader.class, String[].class}, loader, names);
        Hooks.state.initialisedByName(names);
        return (Boolean) hasFailed;
    }

    /** Takes the place of GuiSupport's, which has the JDK load its fonts. */
    public static void initialize() throws ReflectiveOperationException {
        if (!hasLoadedFonts) {
            Class.forName(GUI_SUPPORT.replace('/', '.')).getMethod("initialize").invoke(null);
            hasLoadedFonts = true;
        }
    }

    public static void resetClasses(String... names) throws Throwable {
        if (Hooks.state.needsResets()) {
            call("resetClasses", new Class<?>[] {String[].class}, (Object) names);
        }
    }

    private static Object call(String method, Class<?>[] types, Object... arguments) throws Throwable {
        try {
            return Class.forName(CLASS_SUPPORT.replace('/', '.'))
                    .getMethod(method, types)
                    .invoke(null, arguments);
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
        }
    }
}
