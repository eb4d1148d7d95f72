package suitelab.search;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** For each block with mutants, a few programs that enter it, each on another way. */
final class Corpus {
    private static final int KEPT_FOR_A_BLOCK = 8;

    private final Random random;
    private final Set<Integer> ways = new HashSet<>();
    private final Map<Integer, List<Program>> byBlock = new HashMap<>();
    private final List<Integer> entered = new ArrayList<>();

    Corpus(Random random) {
        this.random = random;
    }

    /** Returns whether the program went a new way. */
    boolean offer(Program program, Outcome outcome) {
        int size = Long.SIZE - Long.numberOfLeadingZeros(outcome.turns);
        boolean isNew = ways.add(outcome.blocks.hashCode() * 131 + size * 2 + (outcome.thrown == null ? 0 : 1));
        // Inputs must be able to drift on one way, since a mutant may show for only some of them.
        if (isNew || outcome.thrown == null && random.nextInt(30) == 0) {
            outcome.blocks.stream().forEach(block -> keep(program, block, outcome.isFitForTest()));
        }
        return isNew;
    }

    private void keep(Program program, int block, boolean isFit) {
        if (!byBlock.containsKey(block)) {
            byBlock.put(block, new ArrayList<>());
            entered.add(block);
        }
        List<Program> kept = byBlock.get(block);
        int place = random.nextInt(KEPT_FOR_A_BLOCK);
        if (kept.size() < KEPT_FOR_A_BLOCK) {
            kept.add(program);
        } else if (isFit && (program.steps.size() <= kept.get(place).steps.size() || random.nextInt(6) == 0)) {
            kept.set(place, program);
        }
    }

    /** Mostly one that enters the first of these blocks that any does. */
    Program near(List<Integer> blocks) {
        for (int block : blocks) {
            if (byBlock.containsKey(block) && random.nextInt(3) > 0) {
                return anyIn(block);
            }
        }
        return entered.isEmpty() ? Program.EMPTY : anyIn(entered.get(random.nextInt(entered.size())));
    }

    private Program anyIn(int block) {
        List<Program> kept = byBlock.get(block);
        return kept.get(random.nextInt(kept.size()));
    }
}
