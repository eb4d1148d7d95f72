package suitelab.runner.isolation;

import java.io.File;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Enumeration;
import java.util.function.Consumer;

/**
 * The system class loader of a JVM that one suite after another uses. It defines only the classes of the test frameworks,
 * and finds resources on the whole class path of the present suite.
 */
public final class SharedLoader extends URLClassLoader {
    private volatile URLClassLoader suite;
    /** No other class can be named here, since the JVM finds only this one by itself. */
    private volatile Consumer<String> onRefusal;

    public SharedLoader(ClassLoader parent) throws MalformedURLException {
        super(urls(System.getProperty("suitelab.frameworks")), parent);
    }

    public void useClassPath(String classPath, Consumer<String> refusals) throws IOException {
        if (suite != null) {
            suite.close();
        }
        suite = new URLClassLoader(urls(classPath), getParent());
        onRefusal = refusals;
        System.setProperty("java.class.path", classPath);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        try {
            return super.findClass(name);
        } catch (ClassNotFoundException isOfNoFramework) {
            if (suite != null && suite.findResource(name.replace('.', '/') + ".class") != null) {
                if (isCalledByVerifyException()) {
                    return suite.loadClass(name);
                }
                // The JVM would tie the class to this loader for good, and so to one suite and one mutant.
                onRefusal.accept("a request to the system class loader for " + name);
            }
            throw isOfNoFramework;
        }
    }

    /** EvoSuite's verifyException loads a class here only to read the names of its superclasses. */
    private static boolean isCalledByVerifyException() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            String caller = frame.getClassName();
            if (!caller.equals(ClassLoader.class.getName()) && !caller.equals(SharedLoader.class.getName())) {
                return caller.equals("org.evosuite.runtime.EvoAssertions");
            }
        }
        return false;
    }

    /** For a framework's class that has not been loaded yet. */
    public void replace(String name, byte[] bytes, Class<?> neighbour) {
        defineClass(name, bytes, 0, bytes.length, neighbour.getProtectionDomain());
    }

    /** Null if the present suite's class path has no such file. */
    public URL findInSuite(String name) {
        return suite.findResource(name);
    }

    @Override
    public URL findResource(String name) {
        URL found = suite == null ? null : suite.findResource(name);
        return found == null ? super.findResource(name) : found;
    }

    @Override
    public Enumeration<URL> findResources(String name) throws IOException {
        return suite == null ? super.findResources(name) : suite.findResources(name);
    }

    /** The JVM calls this for each -javaagent. */
    void appendToClassPathForInstrumentation(String jar) throws MalformedURLException {
        addURL(urls(jar)[0]);
    }

    private static URL[] urls(String classPath) throws MalformedURLException {
        String[] entries = classPath.split(File.pathSeparator);
        URL[] urls = new URL[entries.length];
        for (int index = 0; index < entries.length; index++) {
            urls[index] = new File(entries[index]).toURI().toURL();
        }
        return urls;
    }
}
