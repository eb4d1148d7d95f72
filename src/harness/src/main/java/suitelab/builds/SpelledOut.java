package suitelab.builds;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.maven.model.BuildBase;
import org.apache.maven.model.Model;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.Profile;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/**
 * The values that a module's POMs spell out, read from them as they are written. One that needs the environment, the
 * user's settings or the command line has none here, so that no key reaches a test.
 */
final class SpelledOut {
    private static final Pattern REFERENCE = Pattern.compile("[$@]\\{([^}]*)}");
    private static final Pattern PROPERTY_OPTION = Pattern.compile("(?:^|\\s)-D([^=\\s]+)(?:=(\"[^\"]*\"|\\S*))?");
    private static final int DEEPEST = 20;

    private final Map<String, String> written = new TreeMap<>();
    private final Map<String, String> systemProperties = new HashMap<>();
    private String argLine = "${argLine}";

    SpelledOut(MavenProject project) {
        add(project);
        written.put("project.groupId", project.getGroupId());
        written.put("project.artifactId", project.getArtifactId());
        written.put("project.version", project.getVersion());
        written.put("project.name", project.getName());
        // Tests run in a copy of the module's folder.
        written.put("basedir", ".");
        written.put("project.basedir", ".");
        written.put(
                "project.build.directory", within(project, project.getBuild().getDirectory()));
        written.put(
                "project.build.testOutputDirectory",
                within(project, project.getBuild().getTestOutputDirectory()));
    }

    void say(Lines lines) {
        written.forEach((name, value) -> {
            String spelled = resolved(value);
            lines.say(spelled == null ? "withheld" : "property", spelled == null ? name : name + "\t" + spelled);
        });
        Map<String, String> all = new TreeMap<>();
        Matcher option = PROPERTY_OPTION.matcher(expanded(argLine, 0));
        while (option.find()) {
            all.put(
                    option.group(1),
                    option.group(2) == null ? "" : option.group(2).replace("\"", ""));
        }
        all.putAll(systemProperties);
        all.forEach((name, value) -> {
            String spelled = resolved(value);
            lines.say("system_property", spelled == null ? null : name + "=" + spelled);
        });
    }

    private static String within(MavenProject project, String folder) {
        return folder.replace(project.getBasedir().toString(), ".");
    }

    /** Its parents first, so that its own values stand. */
    private void add(MavenProject project) {
        if (project.getParent() != null) {
            add(project.getParent());
        }
        Model model = project.getOriginalModel();
        model.getProperties().forEach((name, value) -> written.put((String) name, (String) value));
        add(model.getBuild());
        for (Profile profile : model.getProfiles()) {
            if (project.getActiveProfiles().stream().anyMatch(it -> it.getId().equals(profile.getId()))) {
                profile.getProperties().forEach((name, value) -> written.put((String) name, (String) value));
                add(profile.getBuild());
            }
        }
    }

    private void add(BuildBase build) {
        List<Plugin> plugins = new ArrayList<>();
        if (build != null) {
            if (build.getPluginManagement() != null) {
                plugins.addAll(build.getPluginManagement().getPlugins());
            }
            plugins.addAll(build.getPlugins());
        }
        plugins.removeIf(plugin -> !plugin.getKey().equals(Runners.SUREFIRE));
        for (Plugin plugin : plugins) {
            add((Xpp3Dom) plugin.getConfiguration());
            plugin.getExecutions().stream()
                    .filter(execution -> execution.getId().equals("default-test"))
                    .forEach(execution -> add((Xpp3Dom) execution.getConfiguration()));
        }
    }

    private void add(Xpp3Dom settings) {
        for (Xpp3Dom property : Lines.children(settings, "systemPropertyVariables")) {
            systemProperties.put(property.getName(), property.getValue() == null ? "" : property.getValue());
        }
        Xpp3Dom line = settings == null ? null : settings.getChild("argLine");
        if (line != null && line.getValue() != null) {
            argLine = line.getValue();
        }
    }

    private String resolved(String text) {
        String value = expanded(text, 0);
        return REFERENCE.matcher(value).find() ? null : value;
    }

    /** A reference that no POM answers stays as it is. */
    private String expanded(String text, int depth) {
        StringBuffer whole = new StringBuffer();
        Matcher reference = REFERENCE.matcher(text);
        while (reference.find()) {
            String value = depth < DEEPEST ? written.get(reference.group(1)) : null;
            reference.appendReplacement(
                    whole, Matcher.quoteReplacement(value == null ? reference.group() : expanded(value, depth + 1)));
        }
        return reference.appendTail(whole).toString();
    }
}
