package suitelab.observations;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.function.DoubleFunction;
import java.util.function.LongFunction;

/** Changes of a number. The smallest level that a test notices measures its bound or its tolerance. */
final class NumberChanges {
    private static final String LARGER = "a slightly larger number";
    private static final String SMALLER = "a slightly smaller number";
    /** The largest step is twice the number and this much, so that it crosses any bound that is worth checking. */
    private static final long BEYOND = 1000;
    /** Level 2 is a step of the smallest double, and two levels double the step. */
    private static final int SMALLEST_EXPONENT = -1074;
    /** So that no step is exactly a round tolerance, where `<` and `<=` would differ. */
    private static final double OFF_ROUND = 1.03;

    private NumberChanges() {}

    /** Returns false if the value is no number. */
    static boolean add(Object value, Changes changes) {
        if (value instanceof Integer) {
            addWhole((Integer) value, Integer.MAX_VALUE, number -> (int) number, changes);
        } else if (value instanceof Long) {
            addWhole((Long) value, Long.MAX_VALUE, number -> number, changes);
        } else if (value instanceof Short) {
            addWhole((Short) value, Short.MAX_VALUE, number -> (short) number, changes);
        } else if (value instanceof Byte) {
            addWhole((Byte) value, Byte.MAX_VALUE, number -> (byte) number, changes);
        } else if (value instanceof Double) {
            addReal((Double) value, Math.ulp((Double) value), number -> number, changes);
        } else if (value instanceof Float) {
            addReal((Float) value, Math.ulp((Float) value), number -> (float) number, changes);
        } else if (value instanceof BigInteger) {
            BigInteger number = (BigInteger) value;
            changes.add(
                    LARGER, number.bitLength() + 10, level -> number.add(BigInteger.ONE.shiftLeft((int) level - 1)));
            changes.add(
                    SMALLER,
                    number.bitLength() + 10,
                    level -> number.subtract(BigInteger.ONE.shiftLeft((int) level - 1)));
        } else if (value instanceof BigDecimal) {
            addDecimal((BigDecimal) value, changes);
        } else {
            return false;
        }
        return true;
    }

    /** A level is the step itself. */
    static void addWhole(long number, long largest, LongFunction<Object> wrap, Changes changes) {
        BigInteger exact = BigInteger.valueOf(number);
        BigInteger farthest =
                exact.abs().shiftLeft(1).add(BigInteger.valueOf(BEYOND)).min(BigInteger.valueOf(Long.MAX_VALUE));
        long up = BigInteger.valueOf(largest).subtract(exact).min(farthest).longValue();
        long down =
                exact.subtract(BigInteger.valueOf(-largest - 1)).min(farthest).longValue();
        if (up > 0) {
            changes.add(LARGER, up, step -> wrap.apply(number + step));
        }
        if (down > 0) {
            changes.add(SMALLER, down, step -> wrap.apply(number - step));
        }
        if (number != 0) {
            changes.add("a zero", () -> wrap.apply(0));
        }
    }

    private static void addReal(double number, double ulp, DoubleFunction<Object> wrap, Changes changes) {
        if (Double.isNaN(number) || Double.isInfinite(number)) {
            changes.add("a finite number", () -> wrap.apply(1));
            changes.add(
                    "another number that is not finite",
                    () -> wrap.apply(Double.isNaN(number) ? Double.POSITIVE_INFINITY : -number));
            return;
        }
        long levels = 2L * (Math.getExponent(Math.abs(number) + BEYOND) + 2 - SMALLEST_EXPONENT);
        changes.add(LARGER, levels, level -> wrap.apply(number + step(level, ulp)));
        changes.add(SMALLER, levels, level -> wrap.apply(number - step(level, ulp)));
        changes.add("a NaN", () -> wrap.apply(Double.NaN));
        if (number != 0) {
            changes.add("a zero", () -> wrap.apply(0));
        }
    }

    private static double step(long level, double ulp) {
        return level == 1 ? ulp : Math.max(ulp, OFF_ROUND * Math.pow(2, SMALLEST_EXPONENT + (level - 2) / 2.0));
    }

    private static void addDecimal(BigDecimal number, Changes changes) {
        long levels = number.unscaledValue().bitLength() + 10;
        LongFunction<BigDecimal> step =
                level -> new BigDecimal(BigInteger.ONE.shiftLeft((int) level - 1), number.scale());
        changes.add(LARGER, levels, level -> number.add(step.apply(level)));
        changes.add(SMALLER, levels, level -> number.subtract(step.apply(level)));
        changes.add("one more decimal place", () -> number.setScale(number.scale() + 1));
    }
}
