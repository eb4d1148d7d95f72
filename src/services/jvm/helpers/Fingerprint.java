package suitelab;

import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pitest.reloc.asm.ClassReader;
import org.pitest.reloc.asm.tree.ClassNode;

/**
 * Hashes a folder of classes so that names, order and line numbers do not count. Equal hashes prove
 * that one suite is the other renamed; unequal hashes prove nothing.
 * The reply is that hash, then each method as class#name with a hash of itself and what it uses.
 */
final class Fingerprint implements Serve.Tool {
    /** How far likeness is followed through calls. Too few rounds can miss a renaming, never invent one. */
    private static final int ROUNDS = 5;

    @Override
    public List<String> answer(String[] request) throws Exception {
        List<ClassNode> classes = new ArrayList<>();
        try (Stream<Path> files = Files.walk(Paths.get(request[0]))) {
            for (Path file : files.filter(Files::isRegularFile).sorted().collect(Collectors.toList())) {
                ClassNode tree = new ClassNode();
                new ClassReader(Files.readAllBytes(file)).accept(tree, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
                classes.add(tree);
            }
        }
        List<Outline.Part> parts = new Outline(classes).parts;
        Map<Outline.Part, String> colours = colour(parts, true);
        parts.sort(Comparator.comparing(colours::get));
        Map<Outline.Part, String> numbers = new IdentityHashMap<>();
        parts.forEach(part -> numbers.put(part, String.valueOf(numbers.size())));

        List<String> reply = new ArrayList<>();
        reply.add(hash(parts.stream().map(part -> part.spell(numbers)).collect(Collectors.joining("\n"))));
        for (Map.Entry<Outline.Part, String> coloured : colour(parts, false).entrySet()) {
            if (coloured.getKey().method != null) {
                reply.add(coloured.getKey().method + "\t" + coloured.getValue());
            }
        }
        return reply;
    }

    /** Tells parts apart by their own words, the parts that they use and, if asked, the parts that use them. */
    private static Map<Outline.Part, String> colour(List<Outline.Part> parts, boolean withUsers) throws Exception {
        Map<Outline.Part, String> colours = new IdentityHashMap<>();
        for (int round = 0; round < ROUNDS; round++) {
            Map<Outline.Part, List<String>> signs = new IdentityHashMap<>();
            for (Outline.Part part : parts) {
                signs.computeIfAbsent(part, none -> new ArrayList<>()).add(part.spell(colours));
                for (int index = 0; withUsers && index < part.words.size(); index++) {
                    if (part.words.get(index) instanceof Outline.Part) {
                        Outline.Part used = (Outline.Part) part.words.get(index);
                        signs.computeIfAbsent(used, none -> new ArrayList<>()).add(colours.get(part) + "@" + index);
                    }
                }
            }
            for (Outline.Part part : parts) {
                Collections.sort(signs.get(part));
                colours.put(part, hash(signs.get(part).toString()));
            }
        }
        return colours;
    }

    private static String hash(String text) throws Exception {
        byte[] digest = MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.US_ASCII));
        return new BigInteger(1, digest).toString(16);
    }
}
