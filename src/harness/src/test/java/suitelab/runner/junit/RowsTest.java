package suitelab.runner.junit;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.OptionalInt;
import org.junit.jupiter.api.Test;

class RowsTest {
    @Test
    void argumentsAreNamedUpToTheLastThatThePatternShows() {
        assertEquals(OptionalInt.of(0), Rows.namedArgumentsIn("{displayName} {index}"));
        assertEquals(OptionalInt.of(2), Rows.namedArgumentsIn("{0}, {1}"));
        assertEquals(OptionalInt.of(3), Rows.namedArgumentsIn("{2} from {0}"));
        assertEquals(OptionalInt.of(Integer.MAX_VALUE), Rows.namedArgumentsIn("{arguments}, {0}"));
        assertEquals(OptionalInt.of(Integer.MAX_VALUE), Rows.namedArgumentsIn("{default_display_name}"));
    }

    @Test
    void quotesAndFormatsAreLeftToJUnit() {
        assertEquals(OptionalInt.empty(), Rows.namedArgumentsIn("'{0}'"));
        assertEquals(OptionalInt.empty(), Rows.namedArgumentsIn("{0,number}"));
    }
}
