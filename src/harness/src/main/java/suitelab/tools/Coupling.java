package suitelab.tools;

import java.util.List;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;

/** Says whether the tests of a suite may lean on each other, so that its whole classes can show what no single test does. */
final class Coupling {
    private static final String CONSTANT_TYPE =
            ".|Ljava/(lang/(String|Object|Class|Boolean|Character|Byte|Short|Integer|Long|Float|Double)"
                    + "|math/.*|time/.*|nio/charset/Charset|util/(Locale|regex/Pattern));";
    private static final String MUTABLE_TYPE =
            "Ljava/(util/(.*(List|Map|Set|Queue|Deque|Collection|Random|Properties)|concurrent/.*)"
                    + "|lang/(StringBuilder|StringBuffer|ThreadLocal));";
    private static final String CLASS_LEVEL_HOOK = ".*/(AfterClass|AfterAll|ClassRule|TestInstance|TestMethodOrder);";
    private static final String PLAIN_RUNNER = ".*/(Parameterized|JUnit4|BlockJUnit4ClassRunner|Enclosed);.*";

    private Coupling() {}

    static boolean isPossible(List<ClassNode> suite, List<ClassNode> subject) {
        if (suite.stream().flatMap(Coupling::annotations).anyMatch(Coupling::resetsStaticState)) {
            return false;
        }
        return isCheckedWhole(suite)
                || suite.stream().flatMap(Coupling::staticFields).anyMatch(Coupling::mayHoldState)
                || subject.stream().anyMatch(Coupling::hasStaticState);
    }

    static boolean isCheckedWhole(List<ClassNode> suite) {
        return suite.stream().flatMap(Coupling::annotations).anyMatch(Coupling::checksTheWholeClass);
    }

    /** For a field of the suite's: whether one test can leave something in it for the next. */
    static boolean mayHoldState(FieldNode field) {
        boolean isStatic = (field.access & (Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC)) == Opcodes.ACC_STATIC;
        return isStatic && (!isFinal(field) || !field.desc.matches(CONSTANT_TYPE));
    }

    private static boolean resetsStaticState(AnnotationNode annotation) {
        int index = annotation.desc.endsWith("/EvoRunnerParameters;") && annotation.values != null
                ? annotation.values.indexOf("resetStaticState")
                : -1;
        return index >= 0 && Boolean.TRUE.equals(annotation.values.get(index + 1));
    }

    private static boolean checksTheWholeClass(AnnotationNode annotation) {
        boolean isOwnRunner = annotation.desc.endsWith("/RunWith;")
                && !annotation.values.toString().matches(PLAIN_RUNNER);
        return isOwnRunner || annotation.desc.matches(CLASS_LEVEL_HOOK);
    }

    /** A subject's constant arrays are tables that nobody writes to. A shared instance of its own class may have state. */
    private static boolean hasStaticState(ClassNode type) {
        boolean isMutable = type.fields.stream()
                .anyMatch(field -> (field.access & Opcodes.ACC_STATIC) == 0
                        && (!isFinal(field) || field.desc.matches(MUTABLE_TYPE)));
        return staticFields(type)
                .anyMatch(field -> !isFinal(field)
                        || field.desc.matches(MUTABLE_TYPE)
                        || isMutable && field.desc.equals("L" + type.name + ";"));
    }

    private static Stream<FieldNode> staticFields(ClassNode type) {
        return type.fields.stream()
                .filter(field -> (field.access & (Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC)) == Opcodes.ACC_STATIC);
    }

    private static boolean isFinal(FieldNode field) {
        return (field.access & Opcodes.ACC_FINAL) != 0;
    }

    private static Stream<AnnotationNode> annotations(ClassNode type) {
        Stream<List<AnnotationNode>> ofMembers = Stream.concat(
                type.methods.stream().map(method -> method.visibleAnnotations),
                type.fields.stream().map(field -> field.visibleAnnotations));
        return Stream.concat(Stream.of(type).map(it -> it.visibleAnnotations), ofMembers)
                .filter(list -> list != null)
                .flatMap(List::stream);
    }
}
