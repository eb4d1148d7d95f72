package suitelab.runner.junit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.evosuite.runtime.TooManyResourcesException;
import org.evosuite.runtime.vnet.NonFunctionalRequirementExtension;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class EngineTest {
    private static final List<String> HEARD = new ArrayList<>();

    static class Base {
        @RegisterExtension
        final NonFunctionalRequirementExtension pardon = new NonFunctionalRequirementExtension();

        @BeforeEach
        void openBase() {
            HEARD.add("open base");
        }

        @AfterEach
        void closeBase() {
            HEARD.add("close base");
        }
    }

    static class Sample extends Base {
        @BeforeEach
        void open() {
            HEARD.add("open");
        }

        @Test
        void fails() {
            assertEquals(1, 2);
        }

        @Test
        void loops() {
            throw new TooManyResourcesException();
        }

        @Test
        void assumes() {
            assumeTrue(false);
        }

        @ParameterizedTest
        @CsvSource({"1, a b ,", "0x10,c,d"})
        void lines(int number, String first, String second) {
            HEARD.add(number + "|" + first + "|" + second);
            assertEquals(16, number);
        }

        @ParameterizedTest
        @NullSource
        @ValueSource(strings = "a")
        void values(String text) {
            assertTrue(HEARD.add(text));
        }

        @ParameterizedTest
        @MethodSource
        void made(long number, List<String> list) {
            assertTrue(HEARD.add(number + " " + list));
        }

        static Stream<Arguments> made() {
            return Stream.of(Arguments.of(1, Collections.singletonList("a")));
        }

        @Test
        @Timeout(9)
        void limited() {
            assertTrue(HEARD.add("limited"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"fails", "loops", "assumes", "lines", "values", "made"})
    void aDirectCallDoesWhatJUnitDoes(String method) {
        String test = Wanted.id(Sample.class.getName(), method);
        assertTrue(new TestClass(Sample.class).direct().canCall(test));
        assertEquals(heardFrom(test, Collections.emptySet()), heardFrom(test, Collections.singleton(test)));
    }

    @Test
    void whatIsNotPlainIsLeftToJUnit() {
        assertFalse(new TestClass(Sample.class).direct().canCall(Wanted.id(Sample.class.getName(), "limited")));
        assertFalse(new TestClass(Sample.class).sharesFixture);
        assertTrue(new TestClass(OfOneInstance.class).sharesFixture);
    }

    private static List<String> heardFrom(String test, Set<String> direct) {
        HEARD.clear();
        Wanted wanted = Wanted.methods(Collections.singleton(test), direct, true);
        List<String> classes = Collections.singletonList(Sample.class.getName());
        new Engine(true).run(classes, Sample.class.getClassLoader(), wanted, new Noting());
        return new ArrayList<>(HEARD);
    }

    private static final class Noting implements Listener {
        @Override
        public boolean isOver() {
            return false;
        }

        @Override
        public void planned(String test) {}

        @Override
        public void sharesFixture() {}

        @Override
        public void started(String test) {
            HEARD.add("started");
        }

        @Override
        public void rowEnded(boolean hasPassed) {
            HEARD.add("row " + hasPassed);
        }

        @Override
        public void ended(String test, Ending ending, Throwable thrown) {
            HEARD.add(ending.name());
        }

        @Override
        public void broken(String testClass, Throwable thrown) {
            HEARD.add("broken: " + thrown);
        }
    }
}

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OfOneInstance {
    private final List<String> shared = new ArrayList<>();

    @Test
    void adds() {
        assertTrue(shared.add("one"));
    }
}
