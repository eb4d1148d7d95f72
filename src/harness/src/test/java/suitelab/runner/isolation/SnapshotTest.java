package suitelab.runner.isolation;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;

class SnapshotTest {
    private static final class Tables {
        static final Map<String, List<Integer>> LISTS = new HashMap<>();
        static final AtomicLong COUNT = new AtomicLong(7);
        static final StringWriter TEXT = new StringWriter();
        static double[] rates = {0.5};

        static {
            LISTS.put("first", new ArrayList<>(Collections.singleton(1)));
        }
    }

    private static final class Checksums {
        static final CRC32 RUNNING = new CRC32();
    }

    private static final class Views {
        static final Map<String, String> NAMES = new HashMap<>();
    }

    @Test
    void changesAtAnyDepthAreUndoneInPlace() {
        List<Integer> first = Tables.LISTS.get("first");
        Snapshot.Root root = new Snapshot().take(Tables.class);
        for (int number = 0; number < 100; number++) {
            first.add(number);
            Tables.LISTS.put("more" + number, first);
        }
        Tables.COUNT.incrementAndGet();
        Tables.TEXT.write("left");
        Tables.rates[0] = 2;
        Tables.rates = new double[0];

        assertTrue(root.hasChanged());
        assertTrue(root.restore());
        assertFalse(root.hasChanged());
        assertSame(first, Tables.LISTS.get("first"));
        assertEquals(
                "{first=[1]} 7  0.5", Tables.LISTS + " " + Tables.COUNT + " " + Tables.TEXT + " " + Tables.rates[0]);
    }

    @Test
    void anObjectThatIsNotKnownToBePlainDataIsNotPutBack() {
        Checksums.RUNNING.reset();
        Snapshot.Root root = new Snapshot().take(Checksums.class);
        Checksums.RUNNING.update(1);
        assertFalse(root.restore());
    }

    @Test
    void lookingAtAMapIsNoChange() {
        assertTrue(Views.NAMES.isEmpty());
        Snapshot.Root root = new Snapshot().take(Views.class);
        assertTrue(Views.NAMES.keySet().isEmpty() && Views.NAMES.entrySet().isEmpty());
        assertFalse(root.hasChanged());
    }
}
