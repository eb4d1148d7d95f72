package suitelab.search;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** What a test can call: in the class under test, on a value that it has, and to get a value that it needs. */
final class Api {
    /** Of the classes that could give a value, so many are looked at. */
    private static final int MOST_CLASSES = 60;

    /** The members of the class under test and of the classes in it. */
    final List<Access> entries = new ArrayList<>();

    private final Class<?> subject;
    private final Names names;
    private final ClassIndex index = new ClassIndex();
    private final List<Member> makersOfJdk = JdkMembers.makers();
    private final Map<JavaType, List<Access>> onValues = new HashMap<>();
    private final Map<JavaType, List<Access>> makers = new HashMap<>();

    Api(Class<?> subject, Names names) throws ClassNotFoundException {
        this.subject = subject;
        this.names = names;
        index.addPlaceOf(subject);
        addEntries(subject);
    }

    private void addEntries(Class<?> type) {
        if (names.isVisible(type)) {
            for (Member member : membersOf(type)) {
                if (!(member instanceof Field) && !Names.isOfJdk(member.getDeclaringClass())) {
                    add(member, type, null, entries);
                }
            }
            Arrays.stream(type.getDeclaredClasses()).forEach(this::addEntries);
        }
    }

    List<Access> on(JavaType receiver) {
        return onValues.computeIfAbsent(receiver, none -> {
            List<Access> found = new ArrayList<>();
            for (Member member : membersOf(receiver.raw)) {
                if (Access.needsReceiver(member)) {
                    add(member, receiver, receiver.variables(), found);
                }
            }
            return found;
        });
    }

    List<Access> makersOf(JavaType wanted) {
        return makers.computeIfAbsent(wanted, this::findMakers);
    }

    private List<Access> findMakers(JavaType wanted) {
        List<Access> found = new ArrayList<>();
        makersOfJdk.forEach(member -> add(member, member.getDeclaringClass(), wanted, found));
        index.addPlaceOf(wanted.raw);
        Set<String> subtypes = index.subtypesOf(wanted.raw.getName());
        Set<String> owners = nearest(subtypes);
        owners.add(wanted.raw.getName());
        // Half the subject returns a list or an array, and those are easily made.
        if (!Names.isOfJdk(wanted.raw) && !wanted.raw.isArray()) {
            Set<String> suppliers = new TreeSet<>();
            subtypes.forEach(subtype -> suppliers.addAll(index.suppliersOf(subtype)));
            owners.addAll(nearest(suppliers));
        }
        owners.forEach(owner -> addMakers(owner, wanted, found));
        found.removeIf(maker -> !maker.result.fits(wanted) || wanted.raw.isEnum() && maker.isCall());
        return found;
    }

    private void addMakers(String name, JavaType wanted, List<Access> found) {
        Class<?> owner = load(name);
        if (owner == null || !owner.isEnum() && Names.isOfJdk(owner)) {
            return;
        }
        try {
            for (Member member : membersOf(owner)) {
                if (member instanceof Field || !Names.isOfJdk(member.getDeclaringClass())) {
                    add(member, owner, wanted, found);
                }
            }
        } catch (LinkageError | TypeNotPresentException needsAnOptionalLibrary) {
            // The other classes may do.
        }
    }

    /** Those whose names have most in common with that of the class under test. */
    private Set<String> nearest(Set<String> classes) {
        List<String> sorted = new ArrayList<>(classes);
        sorted.sort(Comparator.comparing(name -> -sharedStart(name, subject.getName())));
        return new LinkedHashSet<>(sorted.subList(0, Math.min(MOST_CLASSES, sorted.size())));
    }

    private static int sharedStart(String one, String other) {
        int length = 0;
        while (length < Math.min(one.length(), other.length()) && one.charAt(length) == other.charAt(length)) {
            length++;
        }
        return length;
    }

    /** Null if it cannot be loaded, or a test cannot name it. */
    Class<?> load(String name) {
        try {
            Class<?> type = Class.forName(name, false, subject.getClassLoader());
            return names.isVisible(type) ? type : null;
        } catch (ClassNotFoundException | LinkageError missing) {
            return null;
        }
    }

    /** Its type variables stand for the arguments of what is `wanted`, or else for Object. */
    private void add(Member member, Class<?> owner, JavaType wanted, List<Access> found) {
        Map<Type, JavaType> variables = new HashMap<>();
        JavaType type = new JavaType(owner);
        Type[] open = owner.getTypeParameters();
        if (member instanceof Method && !Access.needsReceiver(member)) {
            Type result = ((Method) member).getGenericReturnType();
            open = result instanceof ParameterizedType
                    ? ((ParameterizedType) result).getActualTypeArguments()
                    : new Type[0];
        }
        boolean takesClass = member instanceof Executable
                && Arrays.asList(((Executable) member).getParameterTypes()).contains(Class.class);
        if (open.length > 0 && !takesClass && Arrays.stream(open).allMatch(Api::isUnbounded)) {
            boolean follows = wanted != null && wanted.arguments.size() == open.length;
            JavaType[] arguments = new JavaType[open.length];
            for (int place = 0; place < open.length; place++) {
                arguments[place] = follows ? wanted.argument(place) : new JavaType(Object.class);
                variables.put(open[place], arguments[place]);
            }
            type = Arrays.equals(open, owner.getTypeParameters()) ? new JavaType(owner, arguments) : type;
        }
        variables.putAll(type.variables());
        add(member, type, variables, found);
    }

    private static boolean isUnbounded(Type type) {
        return type instanceof TypeVariable && ((TypeVariable<?>) type).getBounds()[0] == Object.class;
    }

    private void add(Member member, JavaType owner, Map<Type, JavaType> variables, List<Access> found) {
        try {
            found.add(Access.of(member, owner, variables, names));
        } catch (LinkageError | RuntimeException namesAMissingClass) {
            // No test could call it either.
        }
    }

    private List<Member> membersOf(Class<?> type) {
        List<Member> members = new ArrayList<>();
        try {
            boolean isInner = type.isMemberClass() && !Modifier.isStatic(type.getModifiers());
            if (!Modifier.isAbstract(type.getModifiers()) && !isInner && !Names.isOfJdk(type)) {
                members.addAll(Arrays.asList(type.getDeclaredConstructors()));
            }
            for (Class<?> own = type; own != null && !Names.isOfJdk(own); own = own.getSuperclass()) {
                members.addAll(Arrays.asList(own.getDeclaredMethods()));
            }
            members.addAll(Arrays.asList(type.getMethods()));
            members.addAll(Arrays.asList(Object.class.getMethods()));
            members.addAll(Arrays.asList(type.getDeclaredFields()));
        } catch (LinkageError namesAMissingClass) {
            // Its other members may do.
        }
        Set<String> signatures = new HashSet<>();
        members.removeIf(member -> !isOffered(member, type) || !signatures.add(signature(member)));
        members.sort(Comparator.comparing(Api::signature));
        return members;
    }

    private boolean isOffered(Member member, Class<?> type) {
        if (!names.isVisible(member) || member instanceof Constructor) {
            return names.isVisible(member);
        }
        boolean isStatic = !Access.needsReceiver(member);
        if (member instanceof Field) {
            return isStatic || Modifier.isPublic(member.getModifiers());
        } else if (Names.isOfJdk(member.getDeclaringClass())) {
            // A class that cannot have a subclass here would only give its identity.
            boolean isIdentity =
                    member.getDeclaringClass() == Object.class && !Modifier.isAbstract(type.getModifiers());
            return !isStatic && !isIdentity && JdkMembers.mayBeCalled((Method) member);
        }
        // A test that changes a global setting would change what the project's other tests see.
        boolean isGlobalSetter =
                isStatic && member.getName().startsWith("set") && ((Method) member).getParameterCount() == 1;
        return !isGlobalSetter
                && !(isStatic && (member.getDeclaringClass() != type || "main".equals(member.getName())));
    }

    private static String signature(Member member) {
        return member.getName()
                + (member instanceof Executable ? Arrays.toString(((Executable) member).getParameterTypes()) : "");
    }
}
