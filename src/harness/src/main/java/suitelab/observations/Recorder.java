package suitelab.observations;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import suitelab.protocol.Channel;
import suitelab.protocol.Incoming;
import suitelab.protocol.Outgoing;

/**
 * Lists what a test is handed, with the changes that each thing allows. Asking an object the same
 * question twice, with nothing done in between, is one hand-over: a variable would have done as well.
 */
final class Recorder extends Observer {
    /** After so many calls, only the first few at each place in the test are recorded. */
    private static final int MOST_CALLS_IN_FULL = 20_000;
    /** Finding a call's place is slow, so a test that makes more calls than this cannot be watched. */
    private static final int MOST_CALLS = 500_000;
    /** Of the hand-overs at one place in a test, as in a loop, only so many get their changes listed. */
    private static final int MOST_FOR_A_SITE = 8;

    private static final Pattern QUESTION =
            Pattern.compile("(get|is|has|contains|equals|compare|find|index|last|to|peek).*");

    private final Map<String, Entry> entries = new LinkedHashMap<>();
    private final Map<String, Integer> countsBySite = new HashMap<>();
    private final Map<String, Integer> lateCallsBySite = new HashMap<>();
    /** An object that a call returned is known by that call, so that a new but equal answer is the same object. */
    private final Map<Object, Entry> origins = new IdentityHashMap<>();

    private final Map<Object, String> otherObjects = new IdentityHashMap<>();
    private final Set<String> passedSites = new HashSet<>();
    private int calls;
    /** Counts the calls that may have done something. */
    private int epoch;

    private String lastCall = "";
    private boolean lastCallChangedState;

    private static final class Entry {
        final List<Integer> numbers = new ArrayList<>();
        Call call;
        String place;
        long value;
        String site;
        Changes changes;
        /** A test that no longer makes the call has lost nothing by that alone. */
        boolean isIncidental;
        /** The test went on to give it to the subject. */
        boolean isInput;
        /** For a plain getter or `equals` of a returned object: that object's entry. */
        Entry wholeObject;

        int index;
    }

    Recorder(Incoming order, ClassLoader loader, Channel channel) {
        super(order, loader, channel);
    }

    @Override
    boolean wants(Callee callee, int number) {
        calls++;
        return calls <= MOST_CALLS_IN_FULL
                || calls <= MOST_CALLS && lateCallsBySite.merge(site() + callee.id, 1, Integer::sum) <= MOST_FOR_A_SITE;
    }

    @Override
    synchronized void passing(String site) {
        passedSites.add(site);
    }

    @Override
    synchronized void ending(Call call) {
        if (call.callee.isConstant()) {
            return;
        }
        String thisCall = call.callee.id + call.input + nameOf(call.receiver);
        lastCallChangedState = call.state() != call.input;
        boolean isCommand = call.callee.isVoid()
                || call.isToADouble()
                || lastCallChangedState
                || call.result != null && call.result == call.receiver;
        boolean isQuestion = call.receiver != null
                && (call.arguments.length == 0
                        || QUESTION.matcher(call.callee.name).matches());
        if (isCommand || !isQuestion && !thisCall.equals(lastCall)) {
            epoch++;
        }
        lastCall = thisCall;
        markAsInput(call.receiver);
        for (Object argument : call.arguments) {
            markAsInput(argument);
        }
    }

    @Override
    synchronized Change.Chosen handOver(Call call, String place, Object value, Supplier<Changes> changes) {
        long digest = Digest.of(value, suite);
        String key = call.callee.isConstant()
                ? call.callee.id
                : String.join(
                        " ", call.callee.id, place, call.input + "", digest + "", epoch + "", nameOf(call.receiver));
        Entry entry = entries.get(key);
        if (entry == null) {
            entry = newEntry(call, place, digest, changes);
            entry.index = entries.size();
            entries.put(key, entry);
        }
        entry.numbers.add(call.number);
        // Equal texts and numbers may be one object by chance.
        boolean mayBeShared = Digest.isPlainValue(value)
                && !(value instanceof String && call.receiver == null)
                && !call.callee.isConstant();
        if (place.equals(Call.RESULT) && value != null && !mayBeShared && !otherObjects.containsKey(value)) {
            origins.putIfAbsent(value, entry);
        }
        return null;
    }

    private Entry newEntry(Call call, String place, long digest, Supplier<Changes> changes) {
        Entry entry = new Entry();
        entry.call = call;
        entry.place = place;
        entry.value = digest;
        entry.site = Integer.toHexString((site() + call.callee.id + place).hashCode());
        if (countsBySite.merge(entry.site, 1, Integer::sum) <= MOST_FOR_A_SITE) {
            entry.changes = changes.get();
        }
        // A call that returns nothing and changes nothing is there to see that it does not throw.
        boolean isValidation = call.callee.isVoid() && !call.callee.isConstructor() && !lastCallChangedState;
        entry.isIncidental = place.equals(Call.COMPLETION) && !isValidation
                || place.equals(Call.USE_OF_MOCKS)
                || call.callee.isConstant();
        if (!call.isUnderTest && call.callee.name.equals("equals") && call.arguments.length == 1) {
            entry.isIncidental |= call.receiver == call.arguments[0];
            entry.wholeObject = unchangedOrigin(call.receiver) == null
                    ? unchangedOrigin(call.arguments[0])
                    : unchangedOrigin(call.receiver);
        } else if (!call.isUnderTest && !call.callee.returnedField.isEmpty()) {
            entry.wholeObject = unchangedOrigin(call.receiver);
        }
        return entry;
    }

    private Entry unchangedOrigin(Object object) {
        Entry origin = origins.get(object);
        return origin != null && origin.value == Digest.of(object, suite) ? origin : null;
    }

    /** What another class returns, and the test then gives to the subject, is the test's set-up. */
    private void markAsInput(Object object) {
        Entry origin = origins.get(object);
        if (origin != null) {
            origin.isInput = true;
            origin.isIncidental |= !origin.call.isUnderTest;
        }
    }

    private String nameOf(Object object) {
        Entry origin = origins.get(object);
        if (origin != null) {
            return "result" + origin.index;
        }
        return otherObjects.computeIfAbsent(object, unknown -> "object" + otherObjects.size());
    }

    /** The lines that led here. Reflection takes another way once it has been used a few times. */
    private static String site() {
        int hash = 0;
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (!frame.getClassName().contains("reflect")
                    && !frame.getClassName().contains("$$Lambda")) {
                hash = hash * 31 + frame.getClassName().hashCode() + frame.getLineNumber();
            }
        }
        return String.valueOf(hash);
    }

    @Override
    public synchronized void report() {
        if (calls > MOST_CALLS) {
            String message = "the test calls the subject more than " + MOST_CALLS + " times";
            channel.queue(Outgoing.of("harness_failure").with("message", message));
        }
        channel.queue(Outgoing.of("sites").with("sites", passedSites));
        for (Entry entry : entries.values()) {
            List<Outgoing> changes = new ArrayList<>();
            // A constant that the test gives to the subject is its input, and no answer that it checks.
            if (entry.changes != null && !(entry.isInput && entry.call.callee.isConstant())) {
                entry.changes.list.forEach(change -> changes.add(change.describe()));
            }
            channel.queue(
                    Outgoing.of("handed").with("handover", describe(entry)).with("changes", changes));
        }
    }

    private static Outgoing describe(Entry entry) {
        Callee callee = entry.call.callee;
        String role = entry.isIncidental
                ? "Incidental"
                : entry.call.isInFixture ? "Fixture" : entry.isInput ? "Input" : "Body";
        return new Outgoing()
                .with("method", callee.id)
                .with("place", entry.place)
                .with("calls", entry.numbers)
                .with("input", Long.toHexString(entry.call.input))
                .with("value", Long.toHexString(entry.value))
                .with("site", entry.site)
                .with("role", role)
                .with(
                        "part_of",
                        entry.wholeObject == null
                                ? null
                                : Arrays.asList(entry.wholeObject.index, callee.returnedField));
    }
}
