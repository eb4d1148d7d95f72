package suitelab.mutants;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.pitest.mutationtest.engine.MutationDetails;
import suitelab.runner.Watch;

class WeaverTest {
    public static final class Subject {
        static final List<IntPredicate> RULES = new ArrayList<>();

        static {
            RULES.add(number -> number > 2);
        }

        private Subject() {}

        public static long mix(int number) {
            StringBuilder digits = new StringBuilder("12345");
            digits.setLength(number > 2 ? number : 1);
            return -(digits.length() * 7L) / (number - 1);
        }

        static boolean isEmpty(List<String> items) {
            try {
                if (items.isEmpty()) {
                    return true;
                }
                return items.get(0).isEmpty();
            } finally {
                RULES.size();
            }
        }
    }

    private final String name = Subject.class.getName();
    private final String classes = new File(Subject.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .getPath())
            .getPath();
    private final Pit pit =
            new Pit(Collections.singletonList(classes), Collections.singletonList(name), Collections.emptyList());
    private final List<MutationDetails> mutants = pit.mutantsOf(name);

    @AfterEach
    void switchOff() {
        Watch.mutant = Watch.NO_MUTANT;
    }

    @Test
    void aWovenMutantDoesWhatPitsOwnClassDoes() throws ReflectiveOperationException {
        Weaver.Woven woven = new Weaver(pit, name, mutants, 0, 0, false).weave(true);
        assertEquals(mutants.size(), woven.mutants.size());
        Watch.entered = new boolean[woven.blockCount];
        Class<?> type = define(woven.bytes);
        assertEquals("[7, by zero, -7, -10]", answersOf(type));
        for (int number = 0; number < mutants.size(); number++) {
            Watch.mutant = number;
            assertEquals(
                    answersOf(define(pit.classWith(mutants.get(number)))),
                    answersOf(type),
                    mutants.get(number).toString());
        }
    }

    @Test
    void aStoredLambdaHasMutantsAndNoReturnIsMutatedToItself() {
        assertTrue(mutants.stream().anyMatch(mutant -> mutant.getMethod().startsWith("lambda$static")));
        List<String> returns = mutants.stream()
                .filter(mutant -> mutant.getMethod().equals("isEmpty")
                        && mutant.getMutator().contains("Return"))
                .map(mutant -> mutant.getDescription().split(" ")[4])
                .collect(Collectors.toList());
        assertEquals("[false, false, true]", returns.toString());
    }

    private static String answersOf(Class<?> type) throws ReflectiveOperationException {
        List<Object> answers = new ArrayList<>();
        for (int number = 0; number < 4; number++) {
            try {
                answers.add(type.getMethod("mix", int.class).invoke(null, number));
            } catch (InvocationTargetException thrown) {
                answers.add(
                        thrown.getCause() instanceof ArithmeticException
                                ? "by zero"
                                : thrown.getCause().getClass());
            }
        }
        return answers.toString();
    }

    private Class<?> define(byte[] bytes) {
        return new ClassLoader(getClass().getClassLoader()) {
            Class<?> defined() {
                return defineClass(name, bytes, 0, bytes.length);
            }
        }.defined();
    }
}
