package suitelab.mutants;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import org.pitest.mutationtest.engine.Location;
import org.pitest.mutationtest.engine.MutationDetails;
import suitelab.protocol.Incoming;
import suitelab.protocol.Outgoing;
import suitelab.tools.Serve;

/**
 * Lists PIT's mutants of some classes, and writes those classes under woven/ with their mutants behind a switch. A
 * mutant that is not woven is written whole, under its number.
 */
public final class Mutate implements Serve.Service {
    @Override
    public Object answer(Incoming request) throws IOException {
        Path output = Paths.get(request.text("output"));
        List<String> classes = request.texts("classes");
        Pit pit = new Pit(request.texts("class_path"), classes, request.texts("mutators"));
        List<Outgoing> listed = new ArrayList<>();
        int blocks = 0;
        List<Outgoing> entries = new ArrayList<>();
        List<String> all = new ArrayList<>(classes);
        all.addAll(request.texts("only_traced"));
        for (int index = 0; index < all.size(); index++) {
            String name = all.get(index);
            List<MutationDetails> mutants = index < classes.size() ? pit.mutantsOf(name) : new ArrayList<>();
            Weaver weaver = new Weaver(pit, name, mutants, listed.size(), blocks, request.flag("traces"));
            Weaver.Woven woven = weaver.weave(request.flag("weaves"));
            woven.entries.forEach((block, line) -> entries.add(
                    new Outgoing().with("block", block).with("class", name).with("line", line)));
            write(output.resolve("woven"), name, woven.bytes);
            blocks += woven.blockCount;
            for (MutationDetails mutant : mutants) {
                boolean isWoven = woven.mutants.contains(mutant);
                if (!isWoven) {
                    write(output.resolve(String.valueOf(listed.size())), name, Ticks.addTo(pit.classWith(mutant)));
                }
                listed.add(new Outgoing()
                        .with("mutant", describe(mutant))
                        .with("blocks", woven.blocks.get(mutant))
                        .with("is_woven", isWoven)
                        .with("mutator_class", mutant.getMutator())
                        .with("pit_blocks", mutant.getBlocks()));
            }
        }
        return new Outgoing().with("list", listed).with("entries", entries);
    }

    private static Outgoing describe(MutationDetails mutant) {
        Location place = mutant.getId().getLocation();
        String mutator = mutant.getMutator();
        List<String> indexes = new ArrayList<>();
        mutant.getId().getIndexes().forEach(index -> indexes.add(index.toString()));
        return new Outgoing()
                .with("class", mutant.getClassName().asJavaName())
                .with("file", mutant.getFilename())
                .with("line", Math.max(0, mutant.getLineNumber()))
                .with("method", place.getMethodName())
                .with("descriptor", place.getMethodDesc())
                .with("mutator", mutator.substring(mutator.lastIndexOf('.') + 1))
                .with("indexes", String.join(" ", indexes))
                .with("description", mutant.getDescription());
    }

    private static void write(Path folder, String name, byte[] bytes) throws IOException {
        Path file = folder.resolve(name.replace('.', '/') + ".class");
        Files.createDirectories(file.getParent());
        Files.write(file, bytes);
    }
}
