package suitelab.search;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;

/** Draws numbers and texts, and changes them: mostly small ones, and the code's own constants with their neighbours. */
final class Literals {
    static final List<Class<?>> BOXES = Arrays.asList(
            Integer.class,
            Long.class,
            Double.class,
            Boolean.class,
            Character.class,
            Float.class,
            Short.class,
            Byte.class);

    private static final List<Class<?>> PRIMITIVES = Arrays.asList(
            int.class, long.class, double.class, boolean.class, char.class, float.class, short.class, byte.class);
    private static final List<String> WORDS = Arrays.asList(
            "a",
            "b",
            "c",
            "x",
            "A",
            "Z",
            "abc",
            "foo",
            "bar",
            "one two",
            "0",
            "1",
            "2",
            "9",
            "12",
            "255",
            "1.5",
            " ",
            " ",
            "-",
            "_",
            ".",
            ",",
            ":",
            "/",
            "\n",
            "\u00e9",
            "\u20ac",
            "\ud83d\ude00");
    private static final List<Long> EXTREMES = Arrays.asList(
            (long) Integer.MAX_VALUE,
            (long) Integer.MIN_VALUE,
            Long.MAX_VALUE,
            Long.MIN_VALUE,
            255L,
            65_535L,
            1L << 32);
    private static final List<Double> ODD_NUMBERS = Arrays.asList(
            Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, 1e-3, 1e-6, 1e-10, 1e-14, 1e6, 1e15);
    private static final int LONGEST_TEXT = 100;

    private final Random random;
    private final Constants ofClass;
    /** Those of the classes that it uses, and of its present tests. */
    private final Constants ofOthers;

    private Constants ofMethod;

    Literals(Random random, Constants ofClass, Constants ofOthers) {
        this.random = random;
        this.ofClass = ofClass;
        this.ofOthers = ofOthers;
        ofMethod = ofClass;
    }

    static boolean has(Class<?> type) {
        return type.isPrimitive() || type == String.class || BOXES.contains(type);
    }

    void aimAt(String method) {
        ofMethod = ofClass.byMethod.getOrDefault(method, ofClass);
    }

    /** The name of a type that the code tests for or casts to. Null if there is none. */
    String typeName() {
        return constant(it -> it.types, null);
    }

    private <T> T constant(Function<Constants, List<T>> kind, T otherwise) {
        List<Constants> sources = Arrays.asList(ofMethod, ofClass, ofOthers);
        for (Constants source : sources.subList(random.nextInt(5) / 2, sources.size())) {
            if (!kind.apply(source).isEmpty()) {
                return any(kind.apply(source));
            }
        }
        return otherwise;
    }

    private <T> T any(List<T> list) {
        return list.get(random.nextInt(list.size()));
    }

    Object draw(Class<?> type) {
        Class<?> box = type.isPrimitive() ? BOXES.get(PRIMITIVES.indexOf(type)) : type;
        if (box == String.class) {
            StringBuilder text = new StringBuilder();
            for (int count = random.nextBoolean() ? 1 : random.nextInt(6); count > 0; count--) {
                text.append(word());
            }
            return limited(text.toString());
        } else if (box == Boolean.class) {
            return random.nextBoolean();
        } else if (box == Character.class) {
            String word = word();
            return word.isEmpty() || random.nextInt(6) == 0 ? (char) wholeNumber() : word.charAt(0);
        }
        return as(box, box == Double.class || box == Float.class ? (Number) fraction() : (Number) wholeNumber());
    }

    private String word() {
        return random.nextInt(5) < 3 ? constant(it -> it.texts, any(WORDS)) : any(WORDS);
    }

    private long wholeNumber() {
        int kind = random.nextInt(40);
        if (kind < 22) {
            return random.nextInt(kind < 12 ? 4 : 14) - (kind % 4 == 0 ? 2 : 0);
        } else if (kind < 33) {
            long constant = constant(it -> it.numbers, 0).longValue();
            return (kind == 32 ? constant * (random.nextInt(7) - 2) : constant) + random.nextInt(3) - 1;
        } else if (kind < 39) {
            // A round number of any size.
            long size = (long) Math.pow(10, kind < 37 ? random.nextInt(2) : random.nextInt(11));
            return (random.nextInt(120) - 20) * size;
        }
        return any(EXTREMES);
    }

    private double fraction() {
        int kind = random.nextInt(10);
        if (kind == 0) {
            return any(ODD_NUMBERS);
        } else if (kind == 1) {
            return constant(it -> it.numbers, 1).doubleValue();
        }
        return kind < 6 ? wholeNumber() : (random.nextInt(61) - 20) / (kind < 8 ? 4.0 : 10.0);
    }

    Object change(Object value) {
        if (value instanceof Boolean) {
            return !(Boolean) value;
        } else if (random.nextInt(value instanceof String ? 6 : 2) == 0) {
            return draw(value.getClass());
        } else if (value instanceof String) {
            return limited(change((String) value));
        }
        int step = random.nextBoolean() ? 1 : -1;
        if (value instanceof Character) {
            return (char) ((Character) value + step);
        } else if (value instanceof Double || value instanceof Float) {
            double own = ((Number) value).doubleValue();
            return as(value.getClass(), any(Arrays.asList(own + step, own * 2, own / 2, -own)));
        }
        long own = ((Number) value).longValue();
        return as(
                value.getClass(),
                any(Arrays.asList(own + step, own + step, own * 2, own / 2, -own, own + wholeNumber())));
    }

    private String change(String text) {
        int start = random.nextInt(3) == 0 ? text.length() : random.nextInt(text.length() + 1);
        int end = Math.min(text.length(), start + 1 + random.nextInt(3));
        switch (random.nextInt(6)) {
            case 0:
                return text.substring(0, start) + text.substring(end);
            case 1:
                return text.substring(0, start) + word() + text.substring(end);
            case 2:
                return text + text.substring(random.nextInt(start + 1), start);
            default:
                return text.substring(0, start) + word() + text.substring(start);
        }
    }

    private static String limited(String text) {
        return text.substring(0, Math.min(text.length(), LONGEST_TEXT));
    }

    static Object as(Class<?> box, Number number) {
        Object[] forms = {
            number.intValue(),
            number.longValue(),
            number.doubleValue(),
            null,
            null,
            number.floatValue(),
            number.shortValue(),
            number.byteValue()
        };
        return forms[BOXES.indexOf(box)];
    }
}
