package suitelab.observations;

import java.lang.invoke.MethodType;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A method or field as {@link Tap} names it: its class, name and descriptor, and the field that a plain getter returns. */
final class Callee {
    private static final Map<String, Callee> KNOWN = new ConcurrentHashMap<>();

    final String owner;
    final String name;
    final String descriptor;
    /** Empty unless the method only returns this field. */
    final String returnedField;
    /** Such as {@code shop.Basket.cents()I}, or {@code shop.Basket.count:I} for a field. */
    final String id;

    private Callee(String[] words) {
        owner = words[0];
        name = words[1];
        descriptor = words[2];
        returnedField = words[3];
        id = owner + "." + name + (isField() ? ":" : "") + descriptor;
    }

    static Callee of(String tapped) {
        Callee known = KNOWN.get(tapped);
        if (known == null) {
            known = new Callee(tapped.split("\\|", -1));
            KNOWN.put(tapped, known);
        }
        return known;
    }

    boolean isField() {
        return !descriptor.startsWith("(");
    }

    /** A static final field. Unlike another field, it is named as returning none. */
    boolean isConstant() {
        return isField() && returnedField.isEmpty();
    }

    boolean isConstructor() {
        return name.equals("<init>");
    }

    boolean isVoid() {
        return descriptor.endsWith(")V");
    }

    /** Null if the method names a class that is missing. */
    MethodType type(ClassLoader loader) {
        try {
            return MethodType.fromMethodDescriptorString(isField() ? "()" + descriptor : descriptor, loader);
        } catch (TypeNotPresentException | LinkageError optionalLibrary) {
            return null;
        }
    }
}
