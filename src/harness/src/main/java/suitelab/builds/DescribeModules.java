package suitelab.builds;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.maven.eventspy.AbstractEventSpy;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Dependency;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.Resource;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.PluginParameterExpressionEvaluator;
import org.apache.maven.project.DefaultDependencyResolutionRequest;
import org.apache.maven.project.DependencyResolutionException;
import org.apache.maven.project.DependencyResolutionRequest;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.codehaus.plexus.PlexusContainer;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.DependencyNode;
import org.eclipse.aether.resolution.DependencyRequest;
import org.eclipse.aether.util.graph.visitor.PreorderNodeListGenerator;

/**
 * Describes each module of a Maven build in the lines that subjects/build/module.rs reads: a key, a tab and a value.
 * A module gets its folders and runners described at the start, and its class paths too once its tests are to be compiled.
 */
public final class DescribeModules extends AbstractEventSpy {
    private PlexusContainer container;
    private Lines lines;
    /** By the id of each project. */
    private final Map<String, String> runners = new HashMap<>();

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
        StringBuilder text = new StringBuilder();
        if (event.getType() == ExecutionEvent.Type.SessionStarted) {
            for (MavenProject project : event.getSession().getProjects()) {
                if (!project.getPackaging().equals("pom")) {
                    runners.put(project.getId(), describeRunners(event.getSession(), project));
                    sayFolders(project);
                    text.append(lines).append(runners.get(project.getId()));
                }
            }
        } else if (event.getType() == ExecutionEvent.Type.MojoStarted
                && mojo.getArtifactId().equals("maven-compiler-plugin")
                && mojo.getGoal().equals("testCompile")) {
            sayFolders(event.getProject());
            sayClassPaths(event.getProject());
            sayCompiler(event);
            sayJvmOptions(event.getProject());
            say("jdk", System.getProperty("java.specification.version").replaceFirst("^1\\.", ""));
            text.append(lines).append(runners.getOrDefault(event.getProject().getId(), ""));
        } else {
            return;
        }
        String file = event.getSession().getUserProperties().getProperty("suitelab.description");
        Files.write(
                Paths.get(file),
                text.toString().getBytes(StandardCharsets.UTF_8),
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
    }

    private void sayFolders(MavenProject project) {
        lines = new Lines();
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
                String.join(",", resource.getExcludes()),
                String.valueOf(resource.isFiltering()));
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
        Lines.children(settings, "compilerArgs").forEach(it -> lines.sayOptions("compiler_option", it.getValue()));
        lines.sayOptions("compiler_option", setting(event, "compilerArgument"));
        if (!"none".equals(setting(event, "proc"))) {
            sayProcessors(event, Lines.children(settings, "annotationProcessorPaths"));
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

    /** Before any plugin has run, so that a build which is only described has the same. */
    private String describeRunners(MavenSession session, MavenProject project) throws Exception {
        DependencyResolutionRequest request =
                new DefaultDependencyResolutionRequest(project, session.getRepositorySession());
        // Their names are enough.
        request.setResolutionFilter((node, parents) -> false);
        DependencyNode graph;
        try {
            graph = container
                    .lookup(ProjectDependenciesResolver.class)
                    .resolve(request)
                    .getDependencyGraph();
        } catch (DependencyResolutionException incomplete) {
            graph = incomplete.getResult().getDependencyGraph();
        }
        Set<String> libraries = new HashSet<>();
        project.getDependencies().forEach(it -> libraries.add(it.getArtifactId()));
        if (graph != null) {
            PreorderNodeListGenerator nodes = new PreorderNodeListGenerator();
            graph.accept(nodes);
            nodes.getArtifacts(true).forEach(it -> libraries.add(it.getArtifactId()));
        }
        Lines own = new Lines();
        new SpelledOut(project).say(own);
        new Runners(session, project, libraries, own).sayAll();
        return own.toString();
    }

    private void sayJvmOptions(MavenProject project) {
        Plugin surefire = project.getPlugin(Runners.SUREFIRE);
        Xpp3Dom settings = surefire == null ? null : (Xpp3Dom) surefire.getConfiguration();
        Xpp3Dom ownLine = settings == null ? null : settings.getChild("argLine");
        lines.sayOptions("jvm_option", project.getProperties().getProperty("argLine"));
        lines.sayOptions("jvm_option", ownLine == null ? null : ownLine.getValue());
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

    private void say(String key, Object value) {
        lines.say(key, value);
    }
}
