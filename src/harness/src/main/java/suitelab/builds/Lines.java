package suitelab.builds;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** The lines that subjects/build/module.rs reads: a key, a tab and a value. */
final class Lines {
    private final StringBuilder text = new StringBuilder();

    void say(String key, Object value) {
        if (value != null) {
            text.append(key)
                    .append('\t')
                    .append(value.toString().replace('\n', ' '))
                    .append('\n');
        }
    }

    /** Only the words that open the JDK or shape class files. Others may hold keys. */
    void sayOptions(String key, String options) {
        for (String word : options == null ? new String[0] : options.trim().split("\\s+")) {
            if (word.matches("-parameters|--enable-preview|(--add-|java\\.|jdk\\.).*")) {
                say(key, word);
            }
        }
    }

    static List<Xpp3Dom> children(Xpp3Dom settings, String name) {
        Xpp3Dom list = settings == null ? null : settings.getChild(name);
        return list == null ? Collections.emptyList() : Arrays.asList(list.getChildren());
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
