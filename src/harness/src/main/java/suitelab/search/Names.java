package suitelab.search;

import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;

/** What a test in the package of the class under test can name, and how. */
final class Names {
    /** The imports that the names since the last {@link #takeImports} need. */
    private Set<String> needed = new TreeSet<>();
    /** The full name that each simple one stands for. */
    private final Map<String, String> meanings = new HashMap<>();

    private final Class<?> subject;

    Names(Class<?> subject, List<String> imports) {
        this.subject = subject;
        imports.forEach(name -> meanings.put(name.substring(name.lastIndexOf('.') + 1), name));
    }

    static boolean isOfJdk(Class<?> type) {
        return type.getClassLoader() == null || type.getName().startsWith("java");
    }

    private static String packageOf(Class<?> type) {
        return type.getName().substring(0, type.getName().lastIndexOf('.') + 1);
    }

    boolean isVisible(Class<?> type) {
        if (type.isArray()) {
            return isVisible(type.getComponentType());
        }
        Class<?> outer = type.getDeclaringClass();
        return type.getCanonicalName() != null
                && isVisible(type.getModifiers(), type)
                && (outer == null || isVisible(outer));
    }

    boolean isVisible(Member member) {
        return !member.isSynthetic() && isVisible(member.getModifiers(), member.getDeclaringClass());
    }

    private boolean isVisible(int modifiers, Class<?> place) {
        return Modifier.isPublic(modifiers)
                || !Modifier.isPrivate(modifiers) && packageOf(place).equals(packageOf(subject));
    }

    JavaType nearestVisible(JavaType type) {
        if (!isVisible(type.raw)) {
            Class<?> parent = type.raw.getSuperclass();
            return nearestVisible(new JavaType(parent == null ? Object.class : parent));
        }
        boolean areVisible = type.arguments.stream().allMatch(it -> it.equals(nearestVisible(it)));
        return areVisible ? type : new JavaType(type.raw);
    }

    String of(JavaType type) {
        return of(type.raw) + argumentsOf(type);
    }

    String argumentsOf(JavaType type) {
        StringJoiner arguments = new StringJoiner(", ", "<", ">").setEmptyValue("");
        type.arguments.forEach(argument -> arguments.add(of(argument)));
        return arguments.toString();
    }

    String of(Class<?> type) {
        String simple = type.getSimpleName();
        if (type.isArray()) {
            return of(type.getComponentType()) + "[]";
        } else if (type.getDeclaringClass() != null) {
            return of(type.getDeclaringClass()) + "." + simple;
        } else if (type.isPrimitive()) {
            return simple;
        }
        boolean isNeighbour = packageOf(type).equals(packageOf(subject));
        String namesake = (packageOf(subject) + simple).replace('.', '/') + ".class";
        boolean hidesNeighbour = !isNeighbour && subject.getClassLoader().getResource(namesake) != null;
        if (!hidesNeighbour) {
            meanings.putIfAbsent(simple, type.getName());
        }
        if (!type.getName().equals(meanings.get(simple))) {
            return type.getName();
        } else if (!isNeighbour && !"java.lang.".equals(packageOf(type))) {
            needed.add(type.getName());
        }
        return simple;
    }

    Set<String> takeImports() {
        Set<String> taken = needed;
        needed = new TreeSet<>();
        return taken;
    }
}
