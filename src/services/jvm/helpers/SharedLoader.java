package suitelab;

import java.io.File;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Enumeration;

/**
 * The system class loader of a JVM that one suite after another uses. It defines only the classes of the test frameworks,
 * and finds resources on the whole class path of the present suite.
 */
public final class SharedLoader extends URLClassLoader {
    private volatile URLClassLoader suite;
    private volatile boolean hasRefusedClass;

    public SharedLoader(ClassLoader parent) throws MalformedURLException {
        super(urls(System.getProperty("suitelab.frameworks")), parent);
    }

    public void useClassPath(String classPath) throws IOException {
        if (suite != null) {
            suite.close();
        }
        suite = new URLClassLoader(urls(classPath), getParent());
        hasRefusedClass = false;
        System.setProperty("java.class.path", classPath);
    }

    /** Whether this loader was asked for a class that the system class loader of the suite's own JVM would have had. */
    public boolean hasRefusedClass() {
        return hasRefusedClass;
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
                hasRefusedClass = true;
            }
            throw isOfNoFramework;
        }
    }

    /** EvoSuite's verifyException loads a class here only to read the names of its superclasses. */
    private static boolean isCalledByVerifyException() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (!frame.getClassName().matches("java\\.lang\\.ClassLoader|suitelab\\.SharedLoader")) {
                return frame.getClassName().equals("org.evosuite.runtime.EvoAssertions");
            }
        }
        return false;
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
