package suitelab.tools;

import java.util.Arrays;
import java.util.List;
import java.util.TimeZone;

/** The reply to any request is the name of each time zone that this JDK knows. */
final class Zones implements Serve.Tool {
    @Override
    public List<String> answer(String[] request) {
        return Arrays.asList(TimeZone.getAvailableIDs());
    }
}
