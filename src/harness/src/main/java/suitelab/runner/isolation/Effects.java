package suitelab.runner.isolation;

import static suitelab.runner.isolation.Effect.CACHES;
import static suitelab.runner.isolation.Effect.LOOKS_UP;
import static suitelab.runner.isolation.Effect.NONE;
import static suitelab.runner.isolation.Effect.READS_FILES;
import static suitelab.runner.isolation.Effect.READS_SETTINGS;
import static suitelab.runner.isolation.Effect.REFLECTS;
import static suitelab.runner.isolation.Effect.SETS_PROPERTY;
import static suitelab.runner.isolation.Effect.UNKNOWN;
import static suitelab.runner.isolation.Effect.WRITES_FILES;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The parts of the JDK and of the test frameworks whose effects are known. Every call that is not here is
 * {@link Effect#UNKNOWN}, so a gap in this table costs time and never a wrong result.
 *
 * <p>The narrowest entry decides: a method, then its class, then its package. A * stands for any ending.
 */
final class Effects {
    private static final Map<String, Effect> PACKAGES = new HashMap<>();
    private static final Map<String, Effect> CLASSES = new HashMap<>();
    private static final Map<String, Map<String, Effect>> METHODS = new HashMap<>();
    /** The JDK and the frameworks read many of their own properties only once. */
    private static final String[] RESERVED_PROPERTIES = {
        "java.",
        "javax.",
        "jdk.",
        "sun.",
        "com.sun.",
        "file.",
        "user.",
        "os.",
        "line.",
        "path.",
        "native.",
        "stdout.",
        "stderr.",
        "http",
        "ftp.",
        "socks",
        "jaxp.",
        "jsse.",
        "awt.",
        "swing.",
        "networkaddress.",
        "org.xml.",
        "org.w3c.",
        "junit.",
        "mockito.",
        "org.mockito.",
        "net.bytebuddy.",
        "assertj.",
    };

    static {
        language();
        settings();
        utilities();
        files();
        services();
        frameworks();
    }

    private Effects() {}

    private static void language() {
        packages(
                NONE,
                "java/lang java/lang/annotation java/lang/constant java/lang/ref java/lang/reflect java/lang/runtime");
        classes(
                UNKNOWN,
                "java/lang/",
                "System Runtime ClassLoader ProcessBuilder Process ProcessHandle SecurityManager");
        classes(UNKNOWN, "java/lang/", "ModuleLayer Module Compiler ref/Cleaner");
        methods(NONE, "java/lang/System", "arraycopy currentTimeMillis nanoTime identityHashCode lineSeparator gc");
        methods(NONE, "java/lang/System", "getenv(Ljava/lang/String;) getSecurityManager setIn setOut setErr");
        methods(NONE, "java/lang/System", "runFinalization mapLibraryName");
        methods(SETS_PROPERTY, "java/lang/System", "setProperty clearProperty");
        methods(CACHES, "java/lang/System", "getProperties setProperties getenv getLogger console");
        methods(
                NONE,
                "java/lang/Runtime",
                "getRuntime availableProcessors freeMemory maxMemory totalMemory gc version");
        methods(CACHES, "java/lang/Runtime", "addShutdownHook removeShutdownHook");
        methods(NONE, "java/lang/ClassLoader", "get* loadClass toString hashCode equals");
        methods(NONE, "java/lang/Module", "get* is* can*");
        methods(CACHES, "java/lang/String", "intern");
        methods(UNKNOWN, "java/lang/Thread", "ofVirtual startVirtualThread stop suspend");
        classes(CACHES, "java/lang/", "ThreadGroup System$Logger System$Logger$Level");
        methods(NONE, "java/lang/ThreadGroup", "get* is* active* enumerate");
        methods(
                REFLECTS,
                "java/lang/reflect/Field",
                "get getBoolean getByte getChar getShort getInt getLong getFloat getDouble");
        methods(
                REFLECTS,
                "java/lang/reflect/Field",
                "set setBoolean setByte setChar setShort setInt setLong setFloat setDouble");
        methods(REFLECTS, "java/lang/reflect/Method", "invoke");
        methods(REFLECTS, "java/lang/reflect/Constructor", "newInstance");
        methods(REFLECTS, "java/lang/Class", "newInstance");
        // What a handle points at was judged when it was looked up.
        classes(NONE, "java/lang/invoke/", "MethodHandle VarHandle MethodType SerializedLambda");
        classes(NONE, "java/lang/invoke/", "MethodHandles LambdaMetafactory CallSite ConstantCallSite");
        methods(NONE, "java/lang/invoke/MethodHandles$Lookup", "in lookup* has* findVarHandle revealDirect");
        methods(
                LOOKS_UP,
                "java/lang/invoke/MethodHandles$Lookup",
                "findVirtual findStatic findSpecial findConstructor");
        methods(
                LOOKS_UP,
                "java/lang/invoke/MethodHandles$Lookup",
                "findGetter findSetter unreflectGetter unreflectSetter");
        methods(LOOKS_UP, "java/lang/invoke/MethodHandles$Lookup", "unreflect unreflectSpecial unreflectConstructor");
        methods(
                NONE,
                "sun/misc/Unsafe",
                "allocateInstance array* compareAndSwap* get* objectFieldOffset putOrdered* park unpark");
    }

    private static void settings() {
        methods(READS_SETTINGS, "java/lang/System", "getProperty");
        methods(READS_SETTINGS, "java/lang/Boolean", "getBoolean");
        methods(READS_SETTINGS, "java/lang/Integer", "getInteger");
        methods(READS_SETTINGS, "java/lang/Long", "getLong");
        methods(READS_SETTINGS, "java/lang/String", "format(Ljava/lang/String;* formatted toLowerCase() toUpperCase()");
        methods(READS_SETTINGS, "java/util/Locale", "getDefault getDisplay*");
        methods(READS_SETTINGS, "java/util/TimeZone", "getDefault getDisplay*");
        methods(READS_SETTINGS, "java/time/ZoneId", "systemDefault");
        classes(READS_SETTINGS, "java/util/", "Calendar GregorianCalendar Date ResourceBundle");
        packages(READS_SETTINGS, "java/text java/time/format");
    }

    private static void utilities() {
        packages(NONE, "java/math java/time java/time/chrono java/time/temporal java/time/zone");
        packages(NONE, "java/util java/util/concurrent java/util/concurrent/atomic java/util/concurrent/locks");
        packages(NONE, "java/util/function java/util/random java/util/regex java/util/stream java/awt/geom");
        methods(UNKNOWN, "java/time/zone/ZoneRulesProvider", "registerProvider refresh");
        methods(UNKNOWN, "java/util/concurrent/Executors", "newVirtual*");
        methods(NONE, "java/security/AccessController", "doPrivileged getContext checkPermission");
        // A permission is a value, and asking for one grants nothing.
        classes(NONE, "java/security/", "Permission BasicPermission AllPermission");
        methods(NONE, "java/lang/SecurityManager", "check*");
        classes(
                NONE,
                "java/security/",
                "PrivilegedAction PrivilegedExceptionAction ProtectionDomain CodeSource Principal");
        classes(NONE, "java/net/", "URI URLEncoder URLDecoder IDN");
        classes(NONE, "java/awt/", "Color Dimension Insets Point Rectangle");
        classes(NONE, "java/beans/", "PropertyChangeEvent PropertyChangeListener PropertyChangeSupport");
    }

    private static void files() {
        packages(NONE, "java/io java/nio java/nio/charset java/nio/file/attribute");
        classes(UNKNOWN, "java/io/", "Console ObjectInputFilter$Config");
        classes(READS_FILES, "java/io/", "File FileInputStream FileReader");
        classes(WRITES_FILES, "java/io/", "FileOutputStream FileWriter RandomAccessFile");
        methods(WRITES_FILES, "java/io/File", "create* delete* mkdir* renameTo set*");
        for (String printer : new String[] {"java/io/PrintStream", "java/io/PrintWriter", "java/util/Formatter"}) {
            methods(WRITES_FILES, printer, "<init>(Ljava/io/File;* <init>(Ljava/lang/String;*");
        }
        methods(READS_FILES, "java/util/Scanner", "<init>(Ljava/io/File;* <init>(Ljava/nio/file/Path;*");
        packages(READS_FILES, "java/util/zip java/util/jar");
        classes(WRITES_FILES, "java/nio/", "file/Files channels/FileChannel");
        methods(
                READS_FILES,
                "java/nio/file/Files",
                "read* is* exists notExists get* size lines list walk* find mismatch");
        methods(READS_FILES, "java/nio/file/Files", "newInputStream newBufferedReader newDirectoryStream");
        classes(
                READS_FILES,
                "java/nio/file/",
                "Path Paths DirectoryStream PathMatcher FileVisitor SimpleFileVisitor FileStore");
        classes(
                NONE,
                "java/nio/file/",
                "StandardOpenOption StandardCopyOption LinkOption FileVisitResult FileVisitOption");
        methods(NONE, "java/nio/file/FileSystems", "getDefault");
        methods(NONE, "java/nio/file/FileSystem", "get* supportedFileAttributeViews");
        classes(
                NONE,
                "java/nio/channels/",
                "Channels Channel ReadableByteChannel WritableByteChannel SeekableByteChannel");
        methods(CACHES, "java/net/URL", "openStream openConnection getContent");
        methods(NONE, "java/net/URL", "<init> get* to* hashCode equals");
        methods(CACHES, "java/net/URLConnection", "get* connect setUseCaches");
        methods(CACHES, "java/net/JarURLConnection", "get* connect setUseCaches");
    }

    private static void services() {
        packages(NONE, "org/w3c/dom org/xml/sax org/xml/sax/ext javax/xml/namespace");
        packages(
                CACHES,
                "javax/xml/parsers javax/xml/datatype javax/xml/validation javax/xml/xpath org/xml/sax/helpers");
        packages(CACHES, "javax/xml/stream javax/xml/stream/events javax/xml/transform javax/xml/transform/dom");
        packages(CACHES, "javax/xml/transform/sax javax/xml/transform/stax javax/xml/transform/stream org/w3c/dom/ls");
        packages(
                CACHES,
                "javax/crypto javax/crypto/spec java/security/spec java/security/interfaces java/security/cert");
        classes(
                CACHES,
                "java/security/",
                "MessageDigest SecureRandom Signature Key PublicKey PrivateKey KeyFactory KeyPair");
        classes(CACHES, "java/security/", "KeyPairGenerator DigestInputStream DigestOutputStream");
        classes(
                CACHES,
                "java/beans/",
                "BeanInfo FeatureDescriptor PropertyDescriptor IndexedPropertyDescriptor MethodDescriptor");
        methods(CACHES, "java/beans/Introspector", "getBeanInfo decapitalize flush*");
        packages(CACHES, "java/awt/image");
        classes(CACHES, "java/awt/", "Graphics Graphics2D Image RenderingHints");
        methods(CACHES, "javax/imageio/ImageIO", "read");
        methods(WRITES_FILES, "javax/imageio/ImageIO", "write");
        // JDBC is interfaces and values. Its code comes from a driver, which is watched like any library.
        packages(NONE, "java/sql javax/sql");
        classes(UNKNOWN, "java/sql/", "DriverManager");
        classes(NONE, "java/util/logging/", "Level LogRecord");
        methods(
                CACHES,
                "java/util/logging/Logger",
                "get* is* log* fine* config info warning severe entering exiting throwing");
        for (String address : new String[] {"InetAddress", "Inet4Address", "Inet6Address", "InetSocketAddress"}) {
            methods(CACHES, "java/net/" + address, "<init> get* is* createUnresolved toString hashCode equals");
        }
        methods(CACHES, "java/lang/management/ManagementFactory", "getRuntimeMXBean getThreadMXBean getMemoryMXBean");
        for (String bean : new String[] {"RuntimeMXBean", "ThreadMXBean", "MemoryMXBean"}) {
            methods(CACHES, "java/lang/management/" + bean, "get* is*");
        }
    }

    /** The frameworks keep their own state in the test's thread, or reset it before each test. */
    private static void frameworks() {
        packages(UNKNOWN, "junit/runner net/bytebuddy net/bytebuddy/agent net/bytebuddy/agent/builder");
        classes(WRITES_FILES, "org/junit/rules/", "TemporaryFolder");
        for (String entry : new String[] {"Assertions", "BDDAssertions", "WithAssertions", "Assumptions"}) {
            methods(UNKNOWN, "org/assertj/core/api/" + entry, "set* use* register*");
        }
        methods(UNKNOWN, "org/assertj/core/configuration/Configuration", "apply*");
    }

    /** The owner is a class of the JDK or of a test framework, with slashes in its name. */
    static Effect of(String owner, String method, String descriptor) {
        for (Map.Entry<String, Effect> entry :
                METHODS.getOrDefault(owner, new HashMap<>()).entrySet()) {
            if (matches(entry.getKey(), method, descriptor)) {
                return entry.getValue();
            }
        }
        Effect ofClass = CLASSES.get(owner);
        if (ofClass != null) {
            return ofClass;
        }
        Effect ofPackage = PACKAGES.get(owner.substring(0, Math.max(0, owner.lastIndexOf('/'))));
        if (ofPackage != null) {
            return ofPackage;
        }
        boolean isOfFramework = FreshLoader.isOfFramework(owner.replace('/', '.'));
        return isOfFramework || owner.startsWith("[") || isExceptionOrEnum(owner) ? NONE : UNKNOWN;
    }

    private static boolean isExceptionOrEnum(String owner) {
        try {
            Class<?> type = Class.forName(
                    owner.replace('/', '.'),
                    false,
                    ClassLoader.getSystemClassLoader().getParent());
            return Throwable.class.isAssignableFrom(type) || type.isEnum();
        } catch (ClassNotFoundException | LinkageError | SecurityException unknown) {
            return false;
        }
    }

    static Effect ofSettingProperty(String name) {
        for (String prefix : RESERVED_PROPERTIES) {
            if (name != null && name.startsWith(prefix)) {
                return UNKNOWN;
            }
        }
        return NONE;
    }

    private static boolean matches(String pattern, String method, String descriptor) {
        String name = pattern.indexOf('(') < 0 ? method : method + descriptor.substring(0, descriptor.indexOf(')') + 1);
        return pattern.endsWith("*") ? name.regionMatches(0, pattern, 0, pattern.length() - 1) : name.equals(pattern);
    }

    private static void packages(Effect effect, String names) {
        for (String name : names.split(" ")) {
            PACKAGES.put(name, effect);
        }
    }

    private static void classes(Effect effect, String prefix, String names) {
        for (String name : names.split(" ")) {
            CLASSES.put(prefix.concat(name), effect);
        }
    }

    /** Of two entries for a method, the earlier decides. */
    private static void methods(Effect effect, String owner, String patterns) {
        METHODS.putIfAbsent(owner, new LinkedHashMap<>());
        for (String pattern : patterns.split(" ")) {
            METHODS.get(owner).put(pattern, effect);
        }
    }
}
