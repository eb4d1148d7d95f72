package suitelab.runner.isolation;

import java.io.File;
import java.io.IOException;
import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import suitelab.protocol.Incoming;
import suitelab.runner.Watch;

/** Chooses the class loader of each run, and makes a new one only where putting static state back will not do. */
public final class Loaders {
    private static final int MOST_FAMILIES = 8;

    private ClassFiles classFiles = new ClassFiles(false);
    /** The annotation with EvoRunner's settings, or null, for each test class that has run. */
    private final Map<String, Annotation> runnerSettings = new HashMap<>();
    /** By their overlays, with the one that was used last at the end. */
    private final Map<String, Family> families = new LinkedHashMap<>(16, 1, true);

    private EvoSuiteRuntime evosuite;

    /** What a request says about loading. */
    public static final class Order {
        final List<String> overlays;
        final boolean isRestored;
        /** The folder of a mutant that is not woven; otherwise null. */
        final String mutantOverlay;

        final BitSet mutantBlocks = new BitSet();
        final boolean wantsHits;
        final boolean tracksState;
        final boolean isOfLoneTest;

        public Order(Incoming request, boolean wantsHits) {
            this.wantsHits = wantsHits;
            overlays = request.texts("overlays");
            isRestored = request.flag("is_restored");
            tracksState = request.flag("tracks_state");
            isOfLoneTest = request.parts("tests").size() == 1;
            Incoming mutant = request.part("mutant");
            mutantOverlay = mutant == null ? null : mutant.text("overlay");
            if (mutant != null) {
                mutant.numbers("blocks").forEach(mutantBlocks::set);
            }
        }
    }

    /** The loaders of the same class files. */
    private static final class Family {
        final Lineage lineage = new Lineage();
        ClassFiles.View files;
        /** For the unchanged subject, and for each woven mutant that no initialiser reaches. */
        FreshLoader common;

        FreshLoader ofMutant;
        int mutant;
    }

    public void use(String classPath, boolean isSameSubject) throws IOException {
        ((SharedLoader) ClassLoader.getSystemClassLoader()).useClassPath(classPath, Guard::note);
        if (!isSameSubject) {
            classFiles = new ClassFiles(false);
            Hooks.forgetNumbers();
        }
        classFiles.forgetPlaces();
        runnerSettings.clear();
        families.clear();
        GlobalState.settle();
    }

    /** The test classes that can share a loader: the plain ones, and each one on EvoSuite's runner by itself. */
    public Collection<List<String>> group(List<String> testClasses, Order order) {
        Map<String, List<String>> groups = new LinkedHashMap<>();
        for (String testClass : testClasses) {
            if (FreshLoader.isOfFramework(testClass)) {
                Guard.note("the class " + testClass + ", which lies in a test framework's package");
                return Collections.emptyList();
            }
            groups.computeIfAbsent(settingsOf(testClass, order) == null ? "" : testClass, none -> new ArrayList<>())
                    .add(testClass);
        }
        return groups.values();
    }

    private Annotation settingsOf(String testClass, Order order) {
        if (EvoSuiteRuntime.isPresent() && !runnerSettings.containsKey(testClass)) {
            ClassFiles.View files = classFiles.new View(Collections.emptyList(), null, null);
            FreshLoader plain = new FreshLoader(files, new Lineage(), false, false);
            // Reading an annotation can initialise an enum.
            plain.state.begin(new Footprint(GlobalState.usual(), () -> {}), order);
            runnerSettings.put(testClass, EvoSuiteRuntime.parametersOf(testClass, plain));
        }
        return runnerSettings.get(testClass);
    }

    /** Takes one of the {@link #group}s. */
    public FreshLoader open(List<String> testClasses, Order order) throws ReflectiveOperationException {
        Family family = familyOf(testClasses, order.overlays);
        if (family.files.evosuite != null) {
            evosuite.forgetJumps();
        }
        boolean needsOwn =
                order.mutantOverlay != null || order.mutantBlocks.intersects(family.lineage.initialiserBlocks);
        if (order.isRestored && !needsOwn) {
            if (family.common == null || family.common.state.isSpoilt()) {
                family.common = new FreshLoader(family.files, family.lineage, true, false);
            }
            return family.common;
        }
        if (order.isRestored
                && family.ofMutant != null
                && family.mutant == Watch.mutant
                && !family.ofMutant.state.isSpoilt()) {
            return family.ofMutant;
        }
        ClassFiles.View files = family.files;
        if (order.mutantOverlay != null) {
            List<String> overlays = new ArrayList<>(order.overlays);
            overlays.add(0, order.mutantOverlay);
            files = viewOf(testClasses, overlays);
        }
        FreshLoader loader = new FreshLoader(files, family.lineage, order.isRestored || order.tracksState, true);
        if (order.isRestored) {
            family.ofMutant = loader;
            family.mutant = Watch.mutant;
        }
        return loader;
    }

    private Family familyOf(List<String> testClasses, List<String> overlays) throws ReflectiveOperationException {
        String key = overlays + (runnerSettings.get(testClasses.get(0)) == null ? "" : testClasses.get(0));
        Family family = families.get(key);
        if (family == null) {
            family = new Family();
            family.files = viewOf(testClasses, overlays);
            if (families.size() == MOST_FAMILIES) {
                families.remove(families.keySet().iterator().next());
            }
            families.put(key, family);
        }
        return family;
    }

    private ClassFiles.View viewOf(List<String> testClasses, List<String> overlays)
            throws ReflectiveOperationException {
        List<File> folders = new ArrayList<>();
        for (String overlay : overlays) {
            folders.add(new File(overlay));
            if (FreshLoader.replacesFramework(new File(overlay))) {
                Guard.note("a subject that belongs to a test framework");
            }
        }
        Annotation settings = runnerSettings.get(testClasses.get(0));
        if (settings != null && evosuite == null) {
            evosuite = new EvoSuiteRuntime(settings);
        }
        return classFiles.new View(folders, settings == null ? null : evosuite, testClasses);
    }
}
