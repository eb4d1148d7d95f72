package org.evosuite.suitelab;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What the branches of a copy with goals ask. It lies in EvoSuite's package so that EvoSuite neither
 * instruments it, nor calls it from a test, nor names it in scaffolding.
 */
public final class Goals {
    private static final int FAR = 1000;

    private static final Set<Integer> REACHED = ConcurrentHashMap.newKeySet();

    private Goals() {}

    /** The lesser of `nearest` and the Jaro-Winkler distance to the seed, in thousandths; 0 only for the seed itself. */
    public static int closer(int nearest, String value, String seed) {
        if (value == null || value.equals(seed)) {
            return value == null ? nearest : 0;
        }
        int prefix = 0;
        while (prefix < Math.min(4, Math.min(value.length(), seed.length()))
                && value.charAt(prefix) == seed.charAt(prefix)) {
            prefix++;
        }
        return Math.min(nearest, Math.max(1, (int) (FAR * (1 - jaro(value, seed)) * (1 - 0.1 * prefix))));
    }

    /** As closer, with no slope. */
    public static int equal(int nearest, String value, String seed) {
        return seed.equals(value) ? 0 : nearest;
    }

    /** Until a goal is reached, its seed is put among the constants that EvoSuite saw last, and tries most. */
    public static int wish(int distance, int goal, String seed) throws ReflectiveOperationException {
        if (distance == 0) {
            REACHED.add(goal);
        } else if (!REACHED.contains(goal)) {
            Class<?> pools = Class.forName("org.evosuite.seeding.ConstantPoolManager");
            pools.getMethod("addDynamicConstant", Object.class)
                    .invoke(pools.getMethod("getInstance").invoke(null), seed);
        }
        return distance;
    }

    public static void reached() {}

    private static double jaro(String one, String other) {
        int reach = Math.max(0, Math.max(one.length(), other.length()) / 2 - 1);
        boolean[] taken = new boolean[other.length()];
        StringBuilder matches = new StringBuilder();
        for (int at = 0; at < one.length(); at++) {
            for (int near = Math.max(0, at - reach); near <= Math.min(other.length() - 1, at + reach); near++) {
                if (!taken[near] && one.charAt(at) == other.charAt(near)) {
                    taken[near] = true;
                    matches.append(one.charAt(at));
                    break;
                }
            }
        }
        int count = 0;
        int swapped = 0;
        for (int at = 0; at < other.length(); at++) {
            if (taken[at] && other.charAt(at) != matches.charAt(count++)) {
                swapped++;
            }
        }
        return count == 0
                ? 0
                : ((double) count / one.length() + (double) count / other.length() + 1 - swapped / 2.0 / count) / 3;
    }
}
