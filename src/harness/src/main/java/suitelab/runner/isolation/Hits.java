package suitelab.runner.isolation;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jacoco.agent.rt.RT;
import org.jacoco.agent.rt.internal_0d33b58.core.data.ExecutionDataReader;
import suitelab.protocol.Outgoing;
import suitelab.runner.Watch;

/** The blocks with mutants, and JaCoCo's probes, that some code has passed. */
public final class Hits {
    private static final BitSet OF_RUN = new BitSet();

    final BitSet blocks = new BitSet();
    /** Each as class:index. */
    private final Set<String> probes = new HashSet<>();

    /** Those since the last call. JaCoCo keeps its own unless they are asked for. */
    public static Hits take(boolean withProbes) {
        Hits hits = new Hits();
        boolean[] entered = Watch.entered;
        for (int block = 0; block < entered.length; block++) {
            if (entered[block]) {
                hits.blocks.set(block);
                entered[block] = false;
            }
        }
        synchronized (OF_RUN) {
            OF_RUN.or(hits.blocks);
        }
        if (withProbes) {
            hits.takeProbes();
        }
        return hits;
    }

    public static void startRun() {
        synchronized (OF_RUN) {
            OF_RUN.clear();
        }
    }

    /** All the blocks since {@link #startRun}, whoever has taken them. */
    public static List<Integer> ofRun(boolean areWanted) {
        if (!areWanted) {
            return new ArrayList<>();
        }
        take(false);
        synchronized (OF_RUN) {
            return listOf(OF_RUN);
        }
    }

    private void takeProbes() {
        ExecutionDataReader reader =
                new ExecutionDataReader(new ByteArrayInputStream(RT.getAgent().getExecutionData(true)));
        reader.setSessionInfoVisitor(session -> {});
        reader.setExecutionDataVisitor(data -> {
            for (int index = 0; index < data.getProbes().length; index++) {
                if (data.getProbes()[index]) {
                    probes.add(data.getName() + ":" + index);
                }
            }
        });
        try {
            reader.read();
        } catch (IOException cannotHappenInMemory) {
            throw new UncheckedIOException(cannotHappenInMemory);
        }
    }

    public void add(Hits more) {
        blocks.or(more.blocks);
        probes.addAll(more.probes);
    }

    boolean isEmpty() {
        return blocks.isEmpty() && probes.isEmpty();
    }

    public Outgoing describe() {
        return new Outgoing().with("blocks", listOf(blocks)).with("probes", probes);
    }

    static List<Integer> listOf(BitSet bits) {
        List<Integer> numbers = new ArrayList<>();
        for (int number = bits.nextSetBit(0); number >= 0; number = bits.nextSetBit(number + 1)) {
            numbers.add(number);
        }
        return numbers;
    }
}
