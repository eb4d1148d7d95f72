package suitelab.observations;

import java.lang.reflect.Array;
import java.util.Collection;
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

    private static final String[] LOCAL_PROPERTIES = {"java.class.path", "java.home", "java.version", "os.version"};

    private Observe() {}

    public static void see(int probe, boolean value) {
        note(probe, String.valueOf(value));
    }

    public static void see(int probe, char value) {
        note(probe, "equals " + literal(value));
    }

    public static void see(int probe, int value) {
        note(probe, "equals " + value);
    }

    public static void see(int probe, long value) {
        note(probe, "equals " + literal(value));
    }

    public static void see(int probe, float value) {
        note(probe, "close " + literal(value));
    }

    public static void see(int probe, double value) {
        note(probe, "close " + literal(value));
    }

    public static void see(int probe, Collection<?> value) {
        note(probe, value == null ? "null" : "size " + value.size());
    }

    public static void see(int probe, Map<?, ?> value) {
        note(probe, value == null ? "null" : "size " + value.size());
    }

    public static void see(int probe, byte[] value) {
        array(probe, "byte", value);
    }

    public static void see(int probe, char[] value) {
        array(probe, "char", value);
    }

    public static void see(int probe, int[] value) {
        array(probe, "int", value);
    }

    public static void see(int probe, long[] value) {
        array(probe, "long", value);
    }

    public static void see(int probe, String[] value) {
        array(probe, "String", value);
    }

    public static void see(int probe, Object[] value) {
        note(probe, value == null ? "null" : "length " + value.length);
    }

    public static void see(int probe, Object value) {
        String literal = literal(value);
        boolean isBox = value instanceof Number || value instanceof Boolean || value instanceof Character;
        if (value == null || literal == null || literal.length() > LONGEST) {
            note(probe, value == null ? "null" : "object");
        } else {
            note(probe, "equals " + (isBox ? value.getClass().getSimpleName() + ".valueOf(" + literal + ")" : literal));
        }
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

    private static void array(int probe, String type, Object array) {
        if (array == null) {
            note(probe, "null");
            return;
        }
        StringJoiner items = new StringJoiner(", ", "new " + type + "[] {", "}");
        for (int index = 0; index < Array.getLength(array) && items.length() <= LONGEST; index++) {
            Object item = Array.get(array, index);
            items.add(item instanceof Byte ? item.toString() : literal(item));
        }
        note(probe, items.length() > LONGEST ? "length " + Array.getLength(array) : "array " + items);
    }

    /** Null for a value that has none. */
    private static String literal(Object value) {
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
