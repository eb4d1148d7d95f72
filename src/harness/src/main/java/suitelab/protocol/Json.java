package suitelab.protocol;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The part of JSON that messages use: no fractions, and no spaces between tokens. It is no library, because a library
 * on the tests' class path could be the subject's own, or be the subject.
 */
final class Json {
    private final String text;
    private int position;

    private Json(String text) {
        this.text = text;
    }

    /** Returns a Map, List, String, Long, Boolean or null. */
    static Object parse(String text) {
        return new Json(text).value();
    }

    private Object value() {
        if (take("\"")) {
            return string();
        } else if (take("{")) {
            return object();
        } else if (take("[")) {
            return array();
        } else if (take("true")) {
            return true;
        } else if (take("false")) {
            return false;
        } else if (take("null")) {
            return null;
        }
        int start = position;
        while (position < text.length() && "-0123456789".indexOf(text.charAt(position)) >= 0) {
            position++;
        }
        return Long.valueOf(text.substring(start, position));
    }

    private Map<String, Object> object() {
        Map<String, Object> fields = new HashMap<>();
        while (!take("}")) {
            String name = (String) value();
            take(":");
            fields.put(name, value());
            take(",");
        }
        return fields;
    }

    private List<Object> array() {
        List<Object> items = new ArrayList<>();
        while (!take("]")) {
            items.add(value());
            take(",");
        }
        return items;
    }

    private String string() {
        StringBuilder string = new StringBuilder();
        for (char unit = text.charAt(position++); unit != '"'; unit = text.charAt(position++)) {
            string.append(unit == '\\' ? escaped() : unit);
        }
        return string.toString();
    }

    private char escaped() {
        char letter = text.charAt(position++);
        if (letter == 'u') {
            position += 4;
            return (char) Integer.parseInt(text.substring(position - 4, position), 16);
        }
        int index = "bfnrt".indexOf(letter);
        return index < 0 ? letter : "\b\f\n\r\t".charAt(index);
    }

    private boolean take(String token) {
        boolean isNext = text.startsWith(token, position);
        if (isNext) {
            position += token.length();
        }
        return isNext;
    }

    static void write(Object value, StringBuilder json) {
        if (value instanceof String) {
            writeString((String) value, json);
        } else if (value instanceof Collection) {
            json.append('[');
            String separator = "";
            for (Object item : (Collection<?>) value) {
                write(item, json.append(separator));
                separator = ",";
            }
            json.append(']');
        } else {
            json.append(value);
        }
    }

    private static void writeString(String string, StringBuilder json) {
        json.append('"');
        for (int index = 0; index < string.length(); index++) {
            char unit = string.charAt(index);
            if (unit == '"' || unit == '\\') {
                json.append('\\').append(unit);
            } else if (unit < ' ') {
                json.append(unit < 0x10 ? "\\u000" : "\\u00").append(Integer.toHexString(unit));
            } else {
                json.append(unit);
            }
        }
        json.append('"');
    }
}
