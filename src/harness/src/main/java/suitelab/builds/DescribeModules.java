package suitelab.builds;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.maven.eventspy.AbstractEventSpy;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.model.Dependency;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.Resource;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.PluginParameterExpressionEvaluator;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.PlexusContainer;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.resolution.DependencyRequest;

/**
 * Describes each module of a Maven build in the lines that subjects/build/module.rs reads: a key, a tab and a value.
 * A module gets its folders described when its turn comes, and its class paths too once its tests are to be compiled.
 */
public final class DescribeModules extends AbstractEventSpy {
    private static final List<String> USUAL_TEST_NAMES = Arrays.asList(
            "**/Test*.java",
            "**/*Test.java",
            "**/*Tests.java",
            "**/*TestCase.java",
            "**/IT*.java",
            "**/*IT.java",
            "**/*ITCase.java");

    private PlexusContainer container;
    private final StringBuilder lines = new StringBuilder();

    @Override
    public void init(Context context) {
        container = (PlexusContainer) context.getData().get("plexus");
    }

    @Override
    public synchronized void onEvent(Object anything) throws Exception {
        if (!(anything instanceof ExecutionEvent)) {
            return;
        }
        ExecutionEvent event = (ExecutionEvent) anything;
        MojoExecution mojo = event.getMojoExecution();
        lines.setLength(0);
        if (event.getType() == ExecutionEvent.Type.SessionStarted) {
            for (MavenProject project : event.getSession().getProjects()) {
                if (!project.getPackaging().equals("pom")) {
                    sayFolders(project);
                }
            }
        } else if (event.getType() == ExecutionEvent.Type.MojoStarted
                && mojo.getArtifactId().equals("maven-compiler-plugin")
                && mojo.getGoal().equals("testCompile")) {
            sayFolders(event.getProject());
            sayClassPaths(event.getProject());
            sayCompiler(event);
            sayRunners(event.getProject());
            say("jdk", System.getProperty("java.specification.version").replaceFirst("^1\\.", ""));
        } else {
            return;
        }
        String file = event.getSession().getUserProperties().getProperty("suitelab.description");
        Files.write(
                Paths.get(file),
                lines.toString().getBytes(StandardCharsets.UTF_8),
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
    }

    private void sayFolders(MavenProject project) {
        say("module", project.getBasedir());
        say("build_folder", project.getBuild().getDirectory());
        project.getCompileSourceRoots().forEach(folder -> say("sources", folder));
        project.getResources().forEach(resource -> say("resources", describe(resource)));
        say("outputs", project.getBuild().getOutputDirectory());
        project.getTestCompileSourceRoots().forEach(folder -> say("test_sources", folder));
        project.getTestResources().forEach(resource -> say("test_resources", describe(resource)));
        say("test_outputs", project.getBuild().getTestOutputDirectory());
    }

    private static String describe(Resource resource) {
        String target = resource.getTargetPath() == null ? "" : resource.getTargetPath();
        return String.join(
                "\t",
                resource.getDirectory(),
                target,
                String.join(",", resource.getIncludes()),
                String.join(",", resource.getExcludes()));
    }

    private void sayClassPaths(MavenProject project) throws Exception {
        project.getCompileClasspathElements().forEach(entry -> say("class_path", entry));
        project.getRuntimeClasspathElements().forEach(entry -> say("class_path", entry));
        project.getTestClasspathElements().forEach(entry -> say("test_class_path", entry));
    }

    private void sayCompiler(ExecutionEvent event) throws Exception {
        say("encoding", setting(event, "encoding"));
        if ("true".equals(setting(event, "parameters"))) {
            say("compiler_option", "-parameters");
        }
        if ("true".equals(setting(event, "enablePreview"))) {
            say("compiler_option", "--enable-preview");
        }
        Xpp3Dom settings = event.getMojoExecution().getConfiguration();
        children(settings, "compilerArgs").forEach(argument -> say("compiler_option", argument.getValue()));
        say("compiler_option", setting(event, "compilerArgument"));
        if (!"none".equals(setting(event, "proc"))) {
            sayProcessors(event, children(settings, "annotationProcessorPaths"));
        }
    }

    /** Where the build names none, javac looks for them on the class path. */
    private void sayProcessors(ExecutionEvent event, List<Xpp3Dom> named) throws Exception {
        MavenProject project = event.getProject();
        if (named.isEmpty()) {
            project.getTestClasspathElements().forEach(entry -> say("processors", entry));
            return;
        }
        CollectRequest request = new CollectRequest().setRepositories(project.getRemoteProjectRepositories());
        for (Xpp3Dom path : named) {
            String name = path.getChild("groupId").getValue() + ":"
                    + path.getChild("artifactId").getValue();
            String version = path.getChild("version") == null
                    ? managedVersion(project, name)
                    : path.getChild("version").getValue();
            request.addDependency(
                    new org.eclipse.aether.graph.Dependency(new DefaultArtifact(name + ":" + version), "runtime"));
        }
        container
                .lookup(RepositorySystem.class)
                .resolveDependencies(event.getSession().getRepositorySession(), new DependencyRequest(request, null))
                .getArtifactResults()
                .forEach(result -> say("processors", result.getArtifact().getFile()));
    }

    private static String managedVersion(MavenProject project, String name) {
        List<Dependency> known = new ArrayList<>(project.getDependencies());
        if (project.getDependencyManagement() != null) {
            known.addAll(project.getDependencyManagement().getDependencies());
        }
        return known.stream()
                .filter(one -> one.getManagementKey().startsWith(name + ":"))
                .findFirst()
                .get()
                .getVersion();
    }

    private void sayRunners(MavenProject project) {
        Plugin surefire = project.getPlugin("org.apache.maven.plugins:maven-surefire-plugin");
        Xpp3Dom settings = surefire == null ? null : (Xpp3Dom) surefire.getConfiguration();
        Xpp3Dom ownLine = settings == null ? null : settings.getChild("argLine");
        String line =
                project.getProperties().getProperty("argLine", "") + " " + (ownLine == null ? "" : ownLine.getValue());
        Arrays.stream(line.trim().split("\\s+")).forEach(option -> say("jvm_option", option));
        List<Xpp3Dom> includes = children(settings, "includes");
        includes.forEach(pattern -> say("includes", pattern.getValue()));
        if (includes.isEmpty()) {
            USUAL_TEST_NAMES.forEach(pattern -> say("includes", pattern));
        }
        children(settings, "excludes").forEach(pattern -> say("excludes", pattern.getValue()));
    }

    /** As the plugin will see it: from its configuration, a property or its default. */
    private static String setting(ExecutionEvent event, String name) throws Exception {
        Xpp3Dom setting = event.getMojoExecution().getConfiguration().getChild(name);
        if (setting == null) {
            return null;
        }
        PluginParameterExpressionEvaluator evaluator =
                new PluginParameterExpressionEvaluator(event.getSession(), event.getMojoExecution());
        Object value = evaluator.evaluate(setting.getValue());
        value = value == null ? evaluator.evaluate(setting.getAttribute("default-value")) : value;
        return value == null ? null : value.toString();
    }

    private static List<Xpp3Dom> children(Xpp3Dom settings, String name) {
        Xpp3Dom list = settings == null ? null : settings.getChild(name);
        return list == null ? Collections.emptyList() : Arrays.asList(list.getChildren());
    }

    private void say(String key, Object value) {
        if (value != null) {
            lines.append(key)
                    .append('\t')
                    .append(value.toString().replace('\n', ' '))
                    .append('\n');
        }
    }
}
