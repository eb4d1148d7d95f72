package suitelab.runner.isolation;

import java.io.File;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The subject in a class loader for calls that nobody wrote. Each loop in it can be stopped, and a call that writes a
 * file or whose effect is unknown is refused. The JVM is fit for nothing else afterwards.
 */
public final class Playground {
    public final FreshLoader loader;

    private final Loaders.Order order;
    private final GlobalState before = GlobalState.usual();

    public Playground(Loaders.Order order) {
        this.order = order;
        List<File> overlays = new ArrayList<>();
        order.overlays.forEach(overlay -> overlays.add(new File(overlay)));
        ClassFiles.View files = new ClassFiles(true).new View(overlays, null, Collections.emptyList());
        loader = new FreshLoader(files, new Lineage(), true, false);
        Guard.startSearch();
        begin();
    }

    /** Puts static state back, as far as that can be done. */
    public void restore() {
        loader.state.end();
        before.restore();
        begin();
    }

    private void begin() {
        Thread.currentThread().setContextClassLoader(loader);
        loader.state.begin(new Footprint(before, () -> {}), order);
    }

    /** Whether a call was refused since the last time that this was asked. */
    public boolean takeRefusal() {
        return Guard.takeRefusalInSearch();
    }
}
