package suitelab.tools;

import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

/**
 * Hashes a folder of classes so that names, order and line numbers do not count. Equal hashes prove
 * that one suite is the other renamed; unequal hashes prove nothing.
 * Request: that folder, and one with the class under test.
 * Reply: that hash; a hash of what surrounds the tests; whether they may be coupled; then each test as
 * class#name, with a hash of itself and all that it uses, and whether it may share the suite's state with others.
 */
final class Fingerprint implements Serve.Tool {
    /** How far likeness is followed through calls. Too few rounds can miss a renaming, never invent one. */
    private static final int ROUNDS = 5;

    @Override
    public List<String> answer(String[] request) throws Exception {
        List<ClassNode> classes = read(request[0]);
        List<Outline.Part> parts = new Outline(classes).parts;
        Map<Outline.Part, String> colours = colour(parts);
        parts.sort(Comparator.comparing(colours::get));
        Map<Outline.Part, String> numbers = new IdentityHashMap<>();
        parts.forEach(part -> numbers.put(part, String.valueOf(numbers.size())));

        List<String> reply = new ArrayList<>();
        reply.add(hash(parts.stream().map(part -> part.spell(numbers)).collect(Collectors.joining("\n"))));
        reply.add(hashSurroundings(parts));
        reply.add(String.valueOf(Coupling.isPossible(classes, read(request[1]))));
        boolean allShareState = Coupling.isCheckedWhole(classes)
                || parts.stream().filter(Fingerprint::isFixture).anyMatch(Fingerprint::usesState);
        for (Outline.Part part : parts) {
            if (part.isTest) {
                reply.add(part.method + "\t" + hashWithUses(part) + "\t" + (allShareState || usesState(part)));
            }
        }
        return reply;
    }

    private static boolean isFixture(Outline.Part part) {
        return part.surroundsTests && part.method != null && !part.method.endsWith("#<clinit>");
    }

    private static boolean usesState(Outline.Part part) {
        return withUses(part).stream().anyMatch(used -> used.mayHoldState);
    }

    private static List<ClassNode> read(String folder) throws Exception {
        List<ClassNode> classes = new ArrayList<>();
        try (Stream<Path> files = Files.walk(Paths.get(folder))) {
            for (Path file : files.filter(one -> one.toString().endsWith(".class"))
                    .sorted()
                    .collect(Collectors.toList())) {
                ClassNode tree = new ClassNode();
                new ClassReader(Files.readAllBytes(file))
                        .accept(tree, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
                classes.add(tree);
            }
        }
        return classes;
    }

    /** A class that no code names counts too, since a string or a service file may name it. */
    private static String hashSurroundings(List<Outline.Part> parts) throws Exception {
        Set<Outline.Part> used = new HashSet<>();
        parts.stream().filter(part -> part.isTest || part.surroundsTests).forEach(part -> used.addAll(withUses(part)));
        List<String> hashes = new ArrayList<>();
        for (Outline.Part part : parts) {
            if (part.surroundsTests || !part.members.isEmpty() && !used.contains(part)) {
                hashes.add(hashWithUses(part));
            }
        }
        Collections.sort(hashes);
        return hash(hashes.toString());
    }

    private static String hashWithUses(Outline.Part start) throws Exception {
        List<Outline.Part> reached = withUses(start);
        Map<Outline.Part, String> numbers = new IdentityHashMap<>();
        reached.forEach(part -> numbers.put(part, String.valueOf(numbers.size())));
        return hash(reached.stream().map(part -> part.spell(numbers)).collect(Collectors.joining("\n")));
    }

    /** The part and all that it leads to, in the order of their first mention. */
    private static List<Outline.Part> withUses(Outline.Part start) {
        List<Outline.Part> reached = new ArrayList<>(Collections.singleton(start));
        Set<Object> seen = new HashSet<>(reached);
        for (int next = 0; next < reached.size(); next++) {
            Outline.Part part = reached.get(next);
            Stream.concat(part.words.stream(), part.members.stream())
                    .filter(word -> word instanceof Outline.Part && seen.add(word))
                    .forEachOrdered(word -> reached.add((Outline.Part) word));
        }
        return reached;
    }

    /** Tells parts apart by their own words, the parts that they use, and the parts that use them. */
    private static Map<Outline.Part, String> colour(List<Outline.Part> parts) throws Exception {
        Map<Outline.Part, String> colours = new IdentityHashMap<>();
        for (int round = 0; round < ROUNDS; round++) {
            Map<Outline.Part, List<String>> signs = new IdentityHashMap<>();
            for (Outline.Part part : parts) {
                signs.computeIfAbsent(part, none -> new ArrayList<>()).add(part.spell(colours));
                for (int index = 0; index < part.words.size(); index++) {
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
