package suitelab.observations;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Changes of a text: one character, its length, its case and its spaces. */
final class TextChanges {
    static final String LONGER = "an extra character at the end of the text";
    private static final String OTHER = "another text";
    private static final Pattern WORD = Pattern.compile("\\p{L}+|\\p{N}+");
    private static final int MOST_WORDS = 12;
    private static final int MOST_DISTINCT_WORDS = 40;
    private static final int LONGEST_WORD = 40;

    private TextChanges() {}

    /** Returns false if the value is no text. */
    static boolean add(Object value, Changes changes) {
        if (value instanceof String) {
            add((String) value, text -> text, changes);
            changes.add(Changes.COPY, () -> new String((String) value)).refining(LONGER);
        } else if (value instanceof StringBuilder) {
            add(value.toString(), StringBuilder::new, changes);
            changes.madeOnCopy(() -> new StringBuilder(value.toString()));
        } else if (value instanceof StringBuffer) {
            add(value.toString(), StringBuffer::new, changes);
            changes.madeOnCopy(() -> new StringBuffer(value.toString()));
        } else {
            return false;
        }
        return true;
    }

    static void add(String text, Function<String, Object> wrap, Changes changes) {
        changes.add(OTHER, () -> wrap.apply(text.isEmpty() ? "x" : shifted(text, 0, text.length())));
        if (!text.isEmpty()) {
            addCharacter("a change at the start of the text", text, 0, wrap, changes);
        }
        if (text.length() > 1) {
            addCharacter("a change at the end of the text", text, text.length() - 1, wrap, changes);
        }
        List<Integer> wordEnds = new ArrayList<>();
        for (Matcher word = WORD.matcher(text); word.find(); ) {
            wordEnds.add(word.end() - 1);
        }
        for (int word : ContainerChanges.spread(wordEnds.size(), MOST_WORDS)) {
            int index = wordEnds.get(word);
            if (index > 0 && index < text.length() - 1) {
                addCharacter("a change in word " + (word + 1) + " of the text", text, index, wrap, changes);
            }
        }
        addEachWord(text, wordEnds.size() > MOST_WORDS, wrap, changes);
        if (text.length() > 2) {
            addCharacter("a change in the middle of the text", text, text.length() / 2, wrap, changes);
        }
        changes.add(LONGER, () -> wrap.apply(text + "x"));
        changes.add("a space at the end of the text", () -> wrap.apply(text + " "))
                .refining(LONGER);
        if (!text.isEmpty()) {
            changes.add("an extra character at the start of the text", () -> wrap.apply("x" + text))
                    .refining(OTHER);
            changes.add("an empty text", () -> wrap.apply(""));
        }
        String otherCase = inOtherCase(text);
        if (!otherCase.equals(text)) {
            changes.add("a change of case in the text", () -> wrap.apply(otherCase))
                    .refining(OTHER);
        }
        String spaced = text.replaceFirst("(?<=\\S)(\\s)(?=\\s*\\S)", "$1$1");
        if (!spaced.equals(text)) {
            changes.add("extra white space within the text", () -> wrap.apply(spaced))
                    .refining(OTHER);
        }
    }

    /** A test that looks for a word misses a change in one place, if the word stands in another too. */
    private static void addEachWord(String text, boolean isLong, Function<String, Object> wrap, Changes changes) {
        Map<String, List<Integer>> endsByWord = new LinkedHashMap<>();
        for (Matcher word = WORD.matcher(text); word.find(); ) {
            endsByWord
                    .computeIfAbsent(word.group().toLowerCase(Locale.ROOT), none -> new ArrayList<>())
                    .add(word.end());
        }
        endsByWord
                .entrySet()
                .removeIf(word -> word.getKey().length() > LONGEST_WORD
                        || !isLong && word.getValue().size() == 1);
        endsByWord.entrySet().stream().limit(MOST_DISTINCT_WORDS).forEach(word -> {
            changes.add("a change in each \"" + word.getKey() + "\" of the text", () -> {
                        String changed = text;
                        for (int end : word.getValue()) {
                            changed = shifted(changed, end - 1, end);
                        }
                        return wrap.apply(changed);
                    })
                    .refining(OTHER);
        });
    }

    private static void addCharacter(
            String name, String text, int index, Function<String, Object> wrap, Changes changes) {
        changes.add(name, () -> wrap.apply(shifted(text, index, index + 1))).refining(OTHER);
    }

    private static String shifted(String text, int from, int to) {
        char[] characters = text.toCharArray();
        for (int index = from; index < to; index++) {
            characters[index] = next(characters[index]);
        }
        return new String(characters);
    }

    /** A digit stays a digit and a letter a letter, so that a pattern does not see what only an exact text would. */
    static char next(char character) {
        if (character == '9' || character == 'z' || character == 'Z') {
            return (char) (character - 1);
        }
        return character < 128 && Character.isLetterOrDigit(character) ? (char) (character + 1) : 'x';
    }

    private static String inOtherCase(String text) {
        char[] characters = text.toCharArray();
        for (int index = 0; index < characters.length; index++) {
            char upper = Character.toUpperCase(characters[index]);
            characters[index] = upper == characters[index] ? Character.toLowerCase(upper) : upper;
        }
        return new String(characters);
    }
}
