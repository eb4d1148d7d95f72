package suitelab.protocol;

/** A message to suitelab, or a part of one. */
public final class Outgoing {
    private final StringBuilder fields = new StringBuilder();

    public static Outgoing of(String kind) {
        return new Outgoing().with("kind", kind);
    }

    /** The value is null, a String, a Boolean, a whole number, a part, or a collection of these. */
    public Outgoing with(String name, Object value) {
        fields.append(fields.length() == 0 ? "\"" : ",\"").append(name).append("\":");
        Json.write(value, fields);
        return this;
    }

    @Override
    public String toString() {
        return "{" + fields + "}";
    }
}
