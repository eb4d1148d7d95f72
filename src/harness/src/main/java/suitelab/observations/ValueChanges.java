package suitelab.observations;

import java.io.File;
import java.net.URI;
import java.net.URL;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Date;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.TimeZone;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;

/** Changes of truth values, enums, times and the JDK's other small values. */
final class ValueChanges {
    private static final int MOST_CONSTANTS = 6;
    private static final String LATER = "a slightly later time";
    private static final String EARLIER = "a slightly earlier time";
    /** A step doubles with each level: from a millisecond, this many reach decades. */
    private static final int TIME_LEVELS = 40;

    private ValueChanges() {}

    /** Returns false if the value is none of these. */
    static boolean add(Object value, Changes changes) {
        if (value instanceof Enum) {
            Object[] constants = ((Enum<?>) value).getDeclaringClass().getEnumConstants();
            for (int step = 1; step < Math.min(constants.length, MOST_CONSTANTS); step++) {
                Enum<?> other = (Enum<?>) constants[(((Enum<?>) value).ordinal() + step) % constants.length];
                changes.add("the constant " + other.name(), () -> other);
            }
            return true;
        } else if (!Forgery.isFromJdk(value.getClass())) {
            return false;
        } else if (value instanceof Boolean) {
            changes.add("the opposite truth value", () -> !(Boolean) value);
            return true;
        } else if (value instanceof Character) {
            changes.add("another character", () -> (char) ((Character) value + 1));
            return true;
        }
        Callable<Object> other = another(value);
        if (other != null) {
            changes.add("another value", other);
        }
        return other != null || addTime(value, changes) || addOptionalNumber(value, changes);
    }

    private static Callable<Object> another(Object value) {
        if (value instanceof Class) {
            return () -> value == Object.class ? String.class : Object.class;
        } else if (value instanceof File) {
            return () -> new File(value + "x");
        } else if (value instanceof Path) {
            return () -> ((Path) value).getFileSystem().getPath(value + "x");
        } else if (value instanceof URI) {
            return () -> new URI(value + "x");
        } else if (value instanceof URL) {
            return () -> new URI(value + "x").toURL();
        } else if (value instanceof Locale) {
            return () -> value.equals(Locale.KOREA) ? Locale.ITALY : Locale.KOREA;
        } else if (value instanceof Charset) {
            return () -> value.equals(StandardCharsets.UTF_8) ? StandardCharsets.ISO_8859_1 : StandardCharsets.UTF_8;
        } else if (value instanceof TimeZone) {
            return () -> TimeZone.getTimeZone("GMT+03:17");
        } else if (value instanceof ZoneId) {
            return () -> ZoneOffset.ofHoursMinutes(3, 17);
        } else if (value instanceof UUID) {
            return () ->
                    new UUID(((UUID) value).getMostSignificantBits(), ((UUID) value).getLeastSignificantBits() + 1);
        } else if (value instanceof Pattern) {
            return () -> Pattern.compile(value + "x");
        } else if (value instanceof Period) {
            return () -> ((Period) value).plusDays(1);
        }
        return null;
    }

    private interface Shifter {
        Object by(long steps);
    }

    private static boolean addTime(Object value, Changes changes) {
        Shifter shifter;
        if (value instanceof Date) {
            shifter = millis -> {
                Date date = (Date) ((Date) value).clone();
                date.setTime(date.getTime() + millis);
                return date;
            };
        } else if (value instanceof Calendar) {
            shifter = millis -> {
                Calendar calendar = (Calendar) ((Calendar) value).clone();
                calendar.setTimeInMillis(calendar.getTimeInMillis() + millis);
                return calendar;
            };
        } else if (value instanceof Duration) {
            shifter = ((Duration) value)::plusMillis;
        } else if (value instanceof Temporal) {
            Temporal time = (Temporal) value;
            ChronoUnit unit = Arrays.asList(ChronoUnit.MILLIS, ChronoUnit.DAYS, ChronoUnit.MONTHS).stream()
                    .filter(time::isSupported)
                    .findFirst()
                    .orElse(ChronoUnit.YEARS);
            shifter = steps -> time.plus(steps, unit);
        } else {
            return false;
        }
        boolean isDate = value instanceof Temporal && !((Temporal) value).isSupported(ChronoUnit.MILLIS);
        int levels = isDate ? TIME_LEVELS / 3 : TIME_LEVELS;
        changes.add(LATER, levels, level -> shifter.by(1L << level - 1));
        changes.add(EARLIER, levels, level -> shifter.by(-(1L << level - 1)));
        return true;
    }

    private static boolean addOptionalNumber(Object value, Changes changes) {
        if (value instanceof OptionalInt) {
            Integer number = ((OptionalInt) value).isPresent() ? ((OptionalInt) value).getAsInt() : null;
            changes.addPart(
                    "the optional",
                    number,
                    Integer.class,
                    true,
                    it -> it == null ? OptionalInt.empty() : OptionalInt.of((Integer) it));
        } else if (value instanceof OptionalLong) {
            Long number = ((OptionalLong) value).isPresent() ? ((OptionalLong) value).getAsLong() : null;
            changes.addPart(
                    "the optional",
                    number,
                    Long.class,
                    true,
                    it -> it == null ? OptionalLong.empty() : OptionalLong.of((Long) it));
        } else if (value instanceof OptionalDouble) {
            Double number = ((OptionalDouble) value).isPresent() ? ((OptionalDouble) value).getAsDouble() : null;
            changes.addPart(
                    "the optional",
                    number,
                    Double.class,
                    true,
                    it -> it == null ? OptionalDouble.empty() : OptionalDouble.of((Double) it));
        } else {
            return false;
        }
        return true;
    }
}
