package suitelab.observations;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentLinkedQueue;
import suitelab.protocol.Outgoing;

/**
 * What a suite with probes calls. An observation is the probe's number, the form of assertion that would hold, and its
 * expected value as Java. javac picks the overload, so the form fits the expression's static type.
 */
public final class Observe {
    public static final Queue<Outgoing> SEEN = new ConcurrentLinkedQueue<>();
    /** A longer literal makes no readable assertion. */
    private static final int LONGEST = 200;

    private static final List<Class<?>> SPELT_ARRAYS =
            Arrays.asList(byte[].class, char[].class, int[].class, long[].class, String[].class);
    private static final String[] LOCAL_PROPERTIES = {"java.class.path", "java.home", "java.version", "os.version"};

    private Observe() {}

    public static void see(int probe, boolean value) {
        note(probe, formOf(boolean.class, value));
    }

    public static void see(int probe, char value) {
        note(probe, formOf(char.class, value));
    }

    public static void see(int probe, int value) {
        note(probe, formOf(int.class, value));
    }

    public static void see(int probe, long value) {
        note(probe, formOf(long.class, value));
    }

    public static void see(int probe, float value) {
        note(probe, formOf(float.class, value));
    }

    public static void see(int probe, double value) {
        note(probe, formOf(double.class, value));
    }

    public static void see(int probe, Collection<?> value) {
        note(probe, formOf(Collection.class, value));
    }

    public static void see(int probe, Map<?, ?> value) {
        note(probe, formOf(Map.class, value));
    }

    public static void see(int probe, byte[] value) {
        note(probe, formOf(byte[].class, value));
    }

    public static void see(int probe, char[] value) {
        note(probe, formOf(char[].class, value));
    }

    public static void see(int probe, int[] value) {
        note(probe, formOf(int[].class, value));
    }

    public static void see(int probe, long[] value) {
        note(probe, formOf(long[].class, value));
    }

    public static void see(int probe, String[] value) {
        note(probe, formOf(String[].class, value));
    }

    public static void see(int probe, Object[] value) {
        note(probe, formOf(Object[].class, value));
    }

    public static void see(int probe, Object value) {
        note(probe, formOf(Object.class, value));
    }

    /** `type` is the static type of the expression that gave the value. */
    public static String formOf(Class<?> type, Object value) {
        if (value == null || type == boolean.class) {
            return String.valueOf(value);
        } else if (type == float.class || type == double.class) {
            return "close " + literal(value);
        } else if (type.isPrimitive()) {
            return "equals " + (type == byte.class || type == short.class ? value : literal(value));
        } else if (Collection.class.isAssignableFrom(type)) {
            return "size " + ((Collection<?>) value).size();
        } else if (Map.class.isAssignableFrom(type)) {
            return "size " + ((Map<?, ?>) value).size();
        } else if (type.isArray()) {
            return SPELT_ARRAYS.contains(type) ? formOfArray(type, value) : "length " + Array.getLength(value);
        }
        String literal = literal(value);
        if (literal == null || literal.length() > LONGEST) {
            return "object";
        }
        boolean isBox = value instanceof Number || value instanceof Boolean || value instanceof Character;
        return "equals " + (isBox ? value.getClass().getSimpleName() + ".valueOf(" + literal + ")" : literal);
    }

    /** The form is "thrown" or "reached". */
    public static void note(int probe, String form) {
        SEEN.add(Outgoing.of("observed").with("probe", probe).with("value", namesThisMachine(form) ? "local" : form));
    }

    /** No second run changes where the JDK and the classes lie, or the versions of the JDK and the system. */
    private static boolean namesThisMachine(String form) {
        for (String property : LOCAL_PROPERTIES) {
            for (String local : System.getProperty(property, "").split(":")) {
                if (local.length() > 2 && form.contains(local)) {
                    return true;
                }
            }
        }
        return false;
    }

    private static String formOfArray(Class<?> type, Object array) {
        StringJoiner items = new StringJoiner(", ", "new " + type.getSimpleName() + " {", "}");
        for (int index = 0; index < Array.getLength(array) && items.length() <= LONGEST; index++) {
            Object item = Array.get(array, index);
            items.add(item instanceof Byte ? item.toString() : literal(item));
        }
        return items.length() > LONGEST ? "length " + Array.getLength(array) : "array " + items;
    }

    /** Null for a value that has none. */
    public static String literal(Object value) {
        if (value == null || value instanceof Boolean || value instanceof Integer) {
            return String.valueOf(value);
        } else if (value instanceof String || value instanceof Character) {
            return quoted(value.toString(), value instanceof String ? '"' : '\'');
        } else if (value instanceof Byte || value instanceof Short) {
            return (value instanceof Byte ? "(byte) " : "(short) ") + value;
        } else if (value instanceof Long) {
            return value + "L";
        } else if (value instanceof Float || value instanceof Double) {
            double number = ((Number) value).doubleValue();
            String name = Double.isNaN(number) ? ".NaN" : number > 0 ? ".POSITIVE_INFINITY" : ".NEGATIVE_INFINITY";
            return Double.isFinite(number)
                    ? value + (value instanceof Float ? "F" : "")
                    : value.getClass().getSimpleName() + name;
        } else if (value instanceof Enum) {
            String type = ((Enum<?>) value).getDeclaringClass().getCanonicalName();
            return type == null ? null : type + "." + ((Enum<?>) value).name();
        } else if (value instanceof Class) {
            String name = ((Class<?>) value).getCanonicalName();
            return name == null ? null : name.replaceFirst("^java\\.lang\\.(?=[A-Z])", "") + ".class";
        }
        return null;
    }

    private static String quoted(String text, char quote) {
        StringBuilder java = new StringBuilder().append(quote);
        for (int index = 0; index < text.length() && java.length() <= LONGEST; index++) {
            char unit = text.charAt(index);
            int escape = ("\n\r\t\\" + quote).indexOf(unit);
            if (escape >= 0) {
                java.append('\\').append(("nrt\\" + quote).charAt(escape));
            } else {
                java.append(unit >= ' ' && unit <= '~' ? String.valueOf(unit) : String.format("\\u%04x", (int) unit));
            }
        }
        return java.append(quote).toString();
    }
}
