package suitelab.protocol;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A message from suitelab, or a part of one. A field that is missing, or has another type, is an error. */
public final class Incoming {
    private final Map<?, ?> fields;

    private Incoming(Object fields) {
        this.fields = (Map<?, ?>) fields;
    }

    public static Incoming parse(String json) {
        return new Incoming(Json.parse(json));
    }

    public String text(String name) {
        return (String) field(name);
    }

    public long number(String name) {
        return (Long) field(name);
    }

    public boolean flag(String name) {
        return (Boolean) field(name);
    }

    public <E extends Enum<E>> E choice(String name, Class<E> type) {
        return Enum.valueOf(type, text(name));
    }

    /** Null where suitelab sent none. */
    public Incoming part(String name) {
        return field(name) == null ? null : new Incoming(field(name));
    }

    public List<String> texts(String name) {
        return list(name, String.class::cast);
    }

    public List<Integer> numbers(String name) {
        return list(name, item -> ((Long) item).intValue());
    }

    public List<Incoming> parts(String name) {
        return list(name, Incoming::new);
    }

    private <T> List<T> list(String name, Function<Object, T> read) {
        List<T> items = new ArrayList<>();
        for (Object item : (List<?>) field(name)) {
            items.add(read.apply(item));
        }
        return items;
    }

    private Object field(String name) {
        if (!fields.containsKey(name)) {
            throw new IllegalArgumentException("the message has no field " + name);
        }
        return fields.get(name);
    }
}
