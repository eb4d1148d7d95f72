package suitelab.builds;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.maven.artifact.versioning.ComparableVersion;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Describes each run of Surefire and Failsafe in a module by its effective settings, for subjects/build/runner.rs. */
final class Runners {
    static final String SUREFIRE = "org.apache.maven.plugins:maven-surefire-plugin";
    private static final String FAILSAFE = "org.apache.maven.plugins:maven-failsafe-plugin";
    private static final String COMPILER = "org.apache.maven.plugins:maven-compiler-plugin";
    /** These are described, or cannot keep a test from running or from failing the build. */
    private static final String UNDERSTOOD =
            "skip|skipTests|skipExec|skipITs|testFailureIgnore|test|(in|ex)cludes(File)?"
                    + "|groups|excludedGroups|(in|ex)cludeJUnit5Engines|enableAssertions|argLine|fork.*|reuseForks|parallel.*"
                    + "|.*[tT]hread.*|.*[rR]eport.*|trimStackTrace|printSummary|useFile|redirectTestOutputToFile|runOrder.*"
                    + "|systemPropertyVariables|environmentVariables|use(ModulePath|SystemClassLoader|ManifestOnlyJar)"
                    + "|encoding|failIfNo.*|workingDirectory|tempDir|shutdown|skipAfterFailureCount|classesDirectory";

    private final MavenSession session;
    private final MavenProject project;
    /** The artifact ids of all that is on the tests' class path. */
    private final Set<String> libraries;

    private final Lines lines;
    private Xpp3Dom settings;

    Runners(MavenSession session, MavenProject project, Set<String> libraries, Lines lines) {
        this.session = session;
        this.project = project;
        this.libraries = libraries;
        this.lines = lines;
    }

    void sayAll() throws IOException {
        for (Plugin plugin : project.getBuildPlugins()) {
            boolean isFailsafe = plugin.getKey().equals(FAILSAFE);
            if (!isFailsafe && !plugin.getKey().equals(SUREFIRE)) {
                continue;
            }
            for (PluginExecution execution : plugin.getExecutions()) {
                if (runs(execution, isFailsafe ? "integration-test" : "test")) {
                    settings = (Xpp3Dom) execution.getConfiguration();
                    lines.say("runner", plugin.getArtifactId() + " (" + execution.getId() + ")");
                    saySwitches(plugin, isFailsafe);
                    sayNames(isFailsafe);
                    sayEngines(plugin);
                    sayTheRest();
                }
            }
        }
    }

    private static boolean runs(PluginExecution execution, String goal) {
        String phase = execution.getPhase();
        boolean isInTheBuild = phase == null || phase.matches(".*(test|package|verify|install).*");
        return execution.getGoals().contains(goal) && isInTheBuild;
    }

    private void saySwitches(Plugin plugin, boolean isFailsafe) throws IOException {
        saySkipped("skip", "maven.test.skip");
        saySkipped("skipTests", "skipTests");
        saySkipped("skipExec", "maven.test.skip.exec");
        if (isFailsafe) {
            saySkipped("skipITs", "skipITs");
        }
        if (Boolean.parseBoolean(setting("testFailureIgnore", "maven.test.failure.ignore"))) {
            lines.say("off", "ignores failures");
        }
        if (isFailsafe && plugin.getExecutions().stream().noneMatch(it -> runs(it, "verify"))) {
            lines.say("off", "ignores failures, for want of the goal `verify`");
        }
        if (neverFails()) {
            lines.say("off", "ignores failures, for `--fail-never` in .mvn/maven.config");
        }
        lines.say("groups", setting("groups", "groups"));
        lines.say("excluded_groups", setting("excludedGroups", "excludedGroups"));
        if ("false".equals(setting("enableAssertions", "enableAssertions"))) {
            lines.say("other", "enableAssertions\tfalse");
        }
    }

    /** Our own `--fail-at-end` hides that option from the session. */
    private boolean neverFails() throws IOException {
        File options = new File(session.getRequest().getMultiModuleProjectDirectory(), ".mvn/maven.config");
        return options.isFile()
                && Files.readAllLines(options.toPath()).stream()
                        .anyMatch(line -> line.matches("([^#]*\\s)?(-fn|--fail-never)(\\s.*)?"));
    }

    private void saySkipped(String name, String property) {
        if (Boolean.parseBoolean(setting(name, property))) {
            lines.say("off", "is skipped by `" + property + "`");
        }
    }

    private void sayNames(boolean isFailsafe) throws IOException {
        String only = setting("test", isFailsafe ? "it.test" : "test");
        String prefix = isFailsafe ? "failsafe." : "surefire.";
        if (only != null) {
            lines.say("includes", only);
        } else {
            if (!sayPatterns("includes", prefix)) {
                lines.say("includes", isFailsafe ? "IT*,*IT,*ITCase" : "Test*,*Test,*Tests,*TestCase");
            }
            if (!sayPatterns("excludes", prefix)) {
                lines.say("excludes", "*$*");
            }
        }
        Plugin compiler = project.getPlugin(COMPILER);
        PluginExecution compilation = compiler.getExecutionsAsMap().get("default-testCompile");
        Xpp3Dom ofCompiler = compilation == null ? null : (Xpp3Dom) compilation.getConfiguration();
        Lines.children(ofCompiler, "testExcludes").forEach(it -> lines.say("excludes", it.getValue()));
        for (String name : Arrays.asList("skip", "testIncludes")) {
            sayOther(ofCompiler == null ? null : ofCompiler.getChild(name));
        }
        if (compilation == null || !runs(compilation, "testCompile")) {
            lines.say("other", "default-testCompile\tis off");
        }
    }

    /** Returns whether there are any. */
    private boolean sayPatterns(String name, String prefix) throws IOException {
        Set<String> patterns = list(name, prefix + name);
        String fileName = setting(name + "File", prefix + name + "File");
        if (fileName != null) {
            File file = project.getBasedir().toPath().resolve(fileName).toFile();
            lines.say("settings_file", file);
            if (file.isFile()) {
                Files.readAllLines(file.toPath()).forEach(line -> patterns.add(line.trim()));
            }
        }
        patterns.removeIf(pattern -> pattern.isEmpty() || pattern.startsWith("#"));
        patterns.forEach(pattern -> lines.say(name, pattern));
        return !patterns.isEmpty();
    }

    /** As Surefire chooses its provider. */
    private void sayEngines(Plugin plugin) {
        Set<String> own = new HashSet<>();
        plugin.getDependencies().forEach(it -> own.add(it.getArtifactId()));
        Set<String> all = new HashSet<>(libraries);
        all.addAll(own);
        boolean namesProvider = own.stream().anyMatch(it -> it.startsWith("surefire-"));
        boolean hasPlatform = all.stream().anyMatch(it -> it.matches("junit-(platform|jupiter|vintage).*"));
        boolean usesPlatform = own.contains("surefire-junit-platform")
                || own.contains("junit-platform-surefire-provider")
                || !namesProvider && hasPlatform && isAtLeast(plugin, "2.22.0");
        boolean addsEngines = isAtLeast(plugin, "3.6.0-M1");
        Set<String> engines = new HashSet<>();
        if (usesPlatform && all.stream().anyMatch(it -> it.startsWith("junit-jupiter"))) {
            engines.add("junit-jupiter");
        }
        boolean usesJUnit4 = namesProvider
                ? own.stream().anyMatch(it -> it.matches("surefire-junit\\d+"))
                : !usesPlatform && !all.contains("testng");
        if (usesJUnit4 || addsEngines || usesPlatform && all.contains("junit-vintage-engine")) {
            engines.add("junit-vintage");
        }
        Set<String> included = list("includeJUnit5Engines", "surefire.includeJUnit5Engines");
        engines.removeIf(engine -> !included.isEmpty() && !included.contains(engine));
        engines.removeAll(list("excludeJUnit5Engines", "surefire.excludeJUnit5Engines"));
        engines.forEach(engine -> lines.say("engine", engine));
    }

    private static boolean isAtLeast(Plugin plugin, String version) {
        return plugin.getVersion() == null
                || new ComparableVersion(plugin.getVersion()).compareTo(new ComparableVersion(version)) >= 0;
    }

    private void sayTheRest() {
        for (Xpp3Dom setting : settings == null ? new Xpp3Dom[0] : settings.getChildren()) {
            if (!setting.getName().matches(UNDERSTOOD)) {
                sayOther(setting);
            }
        }
        for (Xpp3Dom property : Lines.children(settings, "systemPropertyVariables")) {
            if (property.getName().matches("junit\\.(platform|jupiter\\.extensions).*")) {
                sayOther(property);
            }
        }
        String line = setting("argLine", "argLine");
        if (line != null && line.matches("(?s)(.*\\s)?-(da|disableassertions|Djunit\\.platform)\\b.*")) {
            lines.say("other", "argLine\tswitches checks off");
        }
    }

    /** By a hash, since it may hold a key. */
    private void sayOther(Xpp3Dom setting) {
        if (setting != null) {
            String value = setting.toString().replace(session.getExecutionRootDirectory(), "");
            lines.say("other", setting.getName() + "\t" + value.hashCode());
        }
    }

    private Set<String> list(String name, String property) {
        Set<String> values = new HashSet<>();
        List<Xpp3Dom> items = Lines.children(settings, name);
        items.forEach(item -> values.add(evaluated(item.getValue())));
        String whole = items.isEmpty() ? setting(name, property) : null;
        if (whole != null) {
            values.addAll(Arrays.asList(whole.split("\\s*,\\s*")));
        }
        values.remove(null);
        return values;
    }

    /** The configuration goes before the property. Null if neither is set. */
    private String setting(String name, String property) {
        Xpp3Dom setting = settings == null ? null : settings.getChild(name);
        String value = setting == null ? null : evaluated(setting.getValue());
        for (Map<Object, Object> source :
                Arrays.asList(session.getUserProperties(), session.getSystemProperties(), project.getProperties())) {
            value = value == null ? evaluated((String) source.get(property)) : value;
        }
        return value;
    }

    /** A plugin gets null for a property that is not set. */
    private static String evaluated(String value) {
        return value == null || value.trim().isEmpty() || value.matches("\\$\\{[^}]*}") ? null : value.trim();
    }
}
