package suitelab.runner;

import suitelab.protocol.Incoming;

/** What one test may use. A loaded machine uses up none of it. */
final class Allowance {
    static final Allowance UNLIMITED = new Allowance(Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE);

    final long turns;
    /** Of processor time, and of time in which no thread wants a processor. */
    final long millis;
    /** The same, once another test has hung on this mutant. */
    final long millisOnceHung;

    Allowance(Incoming message) {
        this(message.number("turns"), message.number("millis"), message.number("millis_once_hung"));
    }

    Allowance(long turns, long millis, long millisOnceHung) {
        this.turns = turns;
        this.millis = millis;
        this.millisOnceHung = millisOnceHung;
    }
}
