package suitelab.observations;

import java.io.File;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Tells the suite's own objects, and its mocks and fakes, from the subject's. */
final class SuiteClasses {
    /** Mockito's inline mocks have the class of the real thing, so only Mockito knows them. */
    private static final Method IS_MOCK = findMockitosTest();

    private final File folder;
    private final Map<Class<?>, Boolean> declared = new ConcurrentHashMap<>();
    private final Map<Class<?>, Boolean> generated = new ConcurrentHashMap<>();

    /** The folder holds the suite's class files. */
    SuiteClasses(File folder) {
        this.folder = folder;
    }

    /** A lambda belongs to the class that it is written in. */
    boolean declares(Class<?> type) {
        return declared.computeIfAbsent(type, unknown -> {
            String name = unknown.getName().replaceFirst("\\$\\$Lambda.*", "");
            return new File(folder, name.replace('.', '/') + ".class").isFile();
        });
    }

    boolean mayBeDouble(Object object) {
        return declares(object.getClass()) || isMock(object);
    }

    /** Whether a double itself takes this call, and not a class of the subject's that it extends. */
    boolean answers(Object object, String method) {
        for (Class<?> type = object.getClass(); type != null && declares(type); type = type.getSuperclass()) {
            if (Arrays.stream(type.getDeclaredMethods())
                    .anyMatch(own -> own.getName().equals(method))) {
                return true;
            }
        }
        return isMock(object);
    }

    /** Such as MockMvc, or a repository of Spring Data's. Their code is not tapped. */
    boolean isOfAFramework(Object object, Callee callee) {
        if (!Proxy.isProxyClass(object.getClass())) {
            return callee.owner.matches("(org\\.springframework|(javax|jakarta)\\.(persistence|validation))\\..*")
                    && !isMock(object);
        }
        Class<?> handler = Proxy.getInvocationHandler(object).getClass();
        return !declares(handler) && !handler.getName().matches("org\\.(easymock|jmock)\\..*");
    }

    boolean isMock(Object object) {
        if (generated.computeIfAbsent(object.getClass(), SuiteClasses::isGenerated)) {
            return true;
        }
        try {
            return IS_MOCK != null && (Boolean) IS_MOCK.invoke(null, object);
        } catch (ReflectiveOperationException cannotStart) {
            return false;
        }
    }

    private static boolean isGenerated(Class<?> type) {
        return Proxy.isProxyClass(type)
                || type.getName().matches(".*\\$(MockitoMock|\\$EnhancerBy|\\$\\$EasyMock|ByteBuddy).*");
    }

    private static Method findMockitosTest() {
        try {
            return Class.forName("org.mockito.internal.util.MockUtil", false, ClassLoader.getSystemClassLoader())
                    .getMethod("isMock", Object.class);
        } catch (ReflectiveOperationException | LinkageError noMockito) {
            return null;
        }
    }
}
