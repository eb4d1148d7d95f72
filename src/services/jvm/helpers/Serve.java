package suitelab;

import java.nio.charset.StandardCharsets;
import java.util.List;

/** Keeps one tool warm. Each line of a reply starts with "=", and a lone "." ends it. An exception ends the JVM. */
public final class Serve {
    interface Tool {
        List<String> answer(String[] request) throws Exception;
    }

    public static void main(String[] args) throws Exception {
        Tool tool = (Tool) Class.forName(args[0]).getDeclaredConstructor().newInstance();
        Channel channel = new Channel();
        for (String[] request = channel.next(); request != null; request = channel.next()) {
            StringBuilder reply = new StringBuilder();
            for (String line : tool.answer(request)) {
                reply.append('=').append(line.replace('\n', ' ')).append('\n');
            }
            channel.replies.write(reply.append(".\n").toString().getBytes(StandardCharsets.UTF_8));
        }
    }
}
