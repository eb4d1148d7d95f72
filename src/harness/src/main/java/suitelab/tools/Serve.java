package suitelab.tools;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import suitelab.protocol.Channel;
import suitelab.protocol.Incoming;
import suitelab.protocol.Outgoing;

/** The main class of the JVM that keeps the tools warm. It runs no code of the subject's, so an exception ends it. */
public final class Serve {
    /** A tool with a message of its own. */
    public interface Service {
        Object answer(Incoming request) throws Exception;
    }

    /** A tool that takes words, as a command does, and answers with lines. */
    interface Tool extends Service {
        List<String> answer(String[] request) throws Exception;

        @Override
        default Object answer(Incoming request) throws Exception {
            return answer(request.texts("words").toArray(new String[0]));
        }
    }

    private Serve() {}

    public static void main(String[] args) throws Exception {
        Map<String, Service> services = new HashMap<>();
        Channel channel = new Channel();
        for (Incoming message = channel.next(); message != null; message = channel.next()) {
            String name = message.text("tool");
            if (!services.containsKey(name)) {
                services.put(name, (Service)
                        Class.forName(name).getDeclaredConstructor().newInstance());
            }
            channel.send(new Outgoing().with("answer", services.get(name).answer(message.part("request"))));
        }
    }
}
