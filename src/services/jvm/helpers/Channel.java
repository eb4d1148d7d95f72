package suitelab;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** The socket to suitelab, which arrives as standard input. A request is a line of words, with NUL between them. */
final class Channel {
    final OutputStream replies = new FileOutputStream(FileDescriptor.in);
    private final BufferedReader requests =
            new BufferedReader(new InputStreamReader(new FileInputStream(FileDescriptor.in), StandardCharsets.UTF_8));

    Channel() {
        System.setIn(new ByteArrayInputStream(new byte[0]));
    }

    /** The next request; null when there will be no more. */
    String[] next() throws IOException {
        String line = requests.readLine();
        return line == null ? null : line.split("\0", -1);
    }
}
