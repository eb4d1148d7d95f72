package suitelab.protocol;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Arrays;
import org.junit.jupiter.api.Test;

class MessagesTest {
    @Test
    void whatIsWrittenIsReadBack() {
        String text = "a \"quote\", a \\, a\nline, a \0 and \uD83D\uDE00";
        Outgoing part = new Outgoing().with("numbers", Arrays.asList(-1, 2));
        Incoming read = Incoming.parse(Outgoing.of("run")
                .with("text", text)
                .with("part", part)
                .with("none", null)
                .toString());
        assertEquals(text, read.text("text"));
        assertEquals(Arrays.asList(-1, 2), read.part("part").numbers("numbers"));
        assertNull(read.part("none"));
    }

    @Test
    void aMissingFieldOrOneOfAnotherTypeIsAnError() {
        Incoming message = Incoming.parse("{\"count\":\"3\"}");
        assertThrows(IllegalArgumentException.class, () -> message.flag("is_direct"));
        assertThrows(ClassCastException.class, () -> message.number("count"));
    }

    @Test
    void aMessageThatIsCutOffIsAnError() {
        assertThrows(RuntimeException.class, () -> Incoming.parse("{\"tests\":[1,"));
    }
}
