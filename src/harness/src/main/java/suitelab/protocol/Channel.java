package suitelab.protocol;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;

/** The socket to suitelab, which arrives as standard input. A message is one line of JSON. */
public final class Channel {
    private final OutputStream output = new BufferedOutputStream(new FileOutputStream(FileDescriptor.in), 1 << 16);
    private final BufferedReader input =
            new BufferedReader(new InputStreamReader(new FileInputStream(FileDescriptor.in), StandardCharsets.UTF_8));

    public Channel() {
        System.setIn(new ByteArrayInputStream(new byte[0]));
    }

    /** The next message; null when there will be no more. */
    public Incoming next() throws IOException {
        String line = input.readLine();
        return line == null ? null : Incoming.parse(line);
    }

    public void send(Outgoing message) {
        queue(message);
        flush();
    }

    /** Waking suitelab takes longer than most tests do, so this message waits for the next {@link #flush}. */
    public synchronized void queue(Outgoing message) {
        try {
            output.write((message + "\n").getBytes(StandardCharsets.UTF_8));
        } catch (IOException suitelabIsGone) {
            throw new UncheckedIOException(suitelabIsGone);
        }
    }

    public synchronized void flush() {
        try {
            output.flush();
        } catch (IOException suitelabIsGone) {
            throw new UncheckedIOException(suitelabIsGone);
        }
    }
}
