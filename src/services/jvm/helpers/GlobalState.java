package suitelab;

import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.management.ClassLoadingMXBean;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TimeZone;

/** What a class loader does not isolate. */
final class GlobalState {
    /** A JVM whose heap has grown past this is too large to keep idle. */
    private static final long MOST_IDLE_BYTES = 512L << 20;
    /** EvoSuite's runtime never lets go of a class loader. So many classes take a few hundred megabytes. */
    private static final int MOST_CLASSES = 30_000;
    private static final ClassLoadingMXBean CLASSES = ManagementFactory.getClassLoadingMXBean();

    /** A class file that has one of these names can change the JDK or Mockito in a way that {@link #save} does not undo. */
    private static final String[] LASTING_CHANGES = {
        "java/security/Security", "java/security/Policy", "java/sql/DriverManager", "java/net/Authenticator",
        "java/net/ProxySelector", "java/net/CookieHandler", "java/net/ResponseCache", "setDefaultSSLSocketFactory",
        "setDefaultHostnameVerifier", "javax/net/ssl/SSLContext", "setURLStreamHandlerFactory", "setFollowRedirects",
        "java/util/logging/LogManager", "java/util/logging/Handler", "setLevel", "java/util/prefs/", "javax/management/MBeanServer",
        "javax/naming/spi/", "javax/imageio/spi/", "javax/swing/UIManager", "java/beans/PropertyEditorManager",
        "java/time/zone/ZoneRulesProvider", "newFileSystem", "sun/misc/Unsafe", "getenv", "ProcessEnvironment", "IntegerCache",
        "loadLibrary", "setPriority", "mockStatic", "mockConstruction",
    };

    private static volatile boolean mayHaveLastingChange;

    private GlobalState() {}

    /** Takes each class of a subject or a suite before it is loaded. */
    static void lookAt(byte[] classFile) {
        String constants = new String(classFile, StandardCharsets.ISO_8859_1);
        for (String name : LASTING_CHANGES) {
            if (constants.contains(name)) {
                mayHaveLastingChange = true;
            }
        }
    }

    /** Returns what restores it. Until then, tests print to nowhere. */
    static Runnable save() {
        Properties properties = (Properties) System.getProperties().clone();
        Locale locale = Locale.getDefault();
        Locale displayLocale = Locale.getDefault(Locale.Category.DISPLAY);
        Locale formatLocale = Locale.getDefault(Locale.Category.FORMAT);
        TimeZone zone = TimeZone.getDefault();
        InputStream input = System.in;
        PrintStream errors = System.err;
        String threadName = Thread.currentThread().getName();
        Thread.UncaughtExceptionHandler handler = Thread.getDefaultUncaughtExceptionHandler();
        System.setOut(nowhere());
        System.setErr(nowhere());
        return () -> {
            Thread.interrupted();
            Thread.currentThread().setName(threadName);
            System.setErr(errors);
            System.setIn(input);
            System.setProperties(properties);
            Locale.setDefault(locale);
            Locale.setDefault(Locale.Category.DISPLAY, displayLocale);
            Locale.setDefault(Locale.Category.FORMAT, formatLocale);
            TimeZone.setDefault(zone);
            Thread.setDefaultUncaughtExceptionHandler(handler);
        };
    }

    static boolean isFull() {
        return CLASSES.getLoadedClassCount() > MOST_CLASSES;
    }

    /** Whether another suite can have this JVM: no test has left a thread, a security manager or another change behind. */
    static boolean isFitForAnotherSuite() {
        for (Map.Entry<Thread, StackTraceElement[]> thread : Thread.getAllStackTraces().entrySet()) {
            boolean isOfTheJdk = thread.getKey().isDaemon() && Arrays.stream(thread.getValue()).allMatch(GlobalState::isInTheJdk);
            boolean isOurs = thread.getKey() == Thread.currentThread() || thread.getKey() instanceof Deadlock;
            if (!isOurs && !isOfTheJdk) {
                return false;
            }
        }
        boolean isSmall = Runtime.getRuntime().totalMemory() < MOST_IDLE_BYTES && !isFull();
        return isSmall && System.getSecurityManager() == null && !mayHaveLastingChange;
    }

    private static boolean isInTheJdk(StackTraceElement frame) {
        return frame.getClassName().matches("(java|sun|jdk)\\..*");
    }

    private static PrintStream nowhere() {
        return new PrintStream(new OutputStream() {
            @Override
            public void write(int oneByte) {}

            @Override
            public void write(byte[] bytes, int start, int length) {}
        });
    }
}
