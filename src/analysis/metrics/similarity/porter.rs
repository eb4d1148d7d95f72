//! Porter's stemmer (1980), with the departures that NLTK makes by default.

use std::borrow::Cow;

type Suffixes = &'static [(&'static str, &'static str)];

const IRREGULAR: Suffixes = &[
    ("sky", "sky"),
    ("skies", "sky"),
    ("dying", "die"),
    ("lying", "lie"),
    ("tying", "tie"),
    ("news", "news"),
    ("innings", "inning"),
    ("inning", "inning"),
    ("outings", "outing"),
    ("outing", "outing"),
    ("cannings", "canning"),
    ("canning", "canning"),
    ("howe", "howe"),
    ("proceed", "proceed"),
    ("exceed", "exceed"),
    ("succeed", "succeed"),
];
const PLURALS: Suffixes = &[("sses", "ss"), ("ies", "i"), ("ss", "ss"), ("s", "")];
const DOUBLE_SUFFIXES: Suffixes = &[
    ("ational", "ate"),
    ("tional", "tion"),
    ("enci", "ence"),
    ("anci", "ance"),
    ("izer", "ize"),
    ("bli", "ble"),
    ("entli", "ent"),
    ("eli", "e"),
    ("ousli", "ous"),
    ("ization", "ize"),
    ("ation", "ate"),
    ("ator", "ate"),
    ("alism", "al"),
    ("iveness", "ive"),
    ("fulness", "ful"),
    ("ousness", "ous"),
    ("aliti", "al"),
    ("iviti", "ive"),
    ("biliti", "ble"),
    ("fulli", "ful"),
];
const DERIVATIONS: Suffixes = &[
    ("icate", "ic"),
    ("ative", ""),
    ("alize", "al"),
    ("iciti", "ic"),
    ("ical", "ic"),
    ("ful", ""),
    ("ness", ""),
];
const ENDINGS: Suffixes = &[
    ("al", ""),
    ("ance", ""),
    ("ence", ""),
    ("er", ""),
    ("ic", ""),
    ("able", ""),
    ("ible", ""),
    ("ant", ""),
    ("ement", ""),
    ("ment", ""),
    ("ent", ""),
    ("ou", ""),
    ("ism", ""),
    ("ate", ""),
    ("iti", ""),
    ("ous", ""),
    ("ive", ""),
    ("ize", ""),
];

/// The word is in lower case.
pub(super) fn stem(word: &str) -> Cow<'_, str> {
    // Every rule needs a letter at the end, which most words of code lack.
    if !word.ends_with(|c: char| c.is_ascii_lowercase()) || word.chars().count() <= 2 {
        return word.into();
    }
    if let Some((_, stem)) = IRREGULAR.iter().find(|(form, _)| *form == word) {
        return (*stem).into();
    }
    let mut word = word.to_owned();
    remove_inflection(&mut word);
    replace(&mut word, &[("y", "i")], |stem| {
        matches!(consonants(stem)[..], [_, .., true])
    });
    replace(&mut word, &[("alli", "al")], |stem| measure(stem) > 0);
    replace(&mut word, DOUBLE_SUFFIXES, |stem| measure(stem) > 0);
    replace(&mut word, &[("ogi", "og")], |stem| {
        stem.ends_with('l') && measure(stem) > 0
    });
    replace(&mut word, DERIVATIONS, |stem| measure(stem) > 0);
    if word.ends_with("ion") {
        replace(&mut word, &[("ion", "")], |stem| {
            measure(stem) > 1 && stem.ends_with(['s', 't'])
        })
    } else {
        replace(&mut word, ENDINGS, |stem| measure(stem) > 1)
    };
    replace(&mut word, &[("e", "")], |stem| {
        measure(stem) > 1 || measure(stem) == 1 && !ends_short(stem)
    });
    replace(&mut word, &[("l", "")], |stem| {
        stem.ends_with('l') && measure(stem) > 1
    });
    word.into()
}

fn remove_inflection(word: &mut String) {
    let is_one_letter = |stem: &str| stem.chars().count() == 1;
    if !replace(word, &[("ies", "ie")], is_one_letter) {
        replace(word, PLURALS, |_| true);
    }
    if replace(word, &[("ied", "ie")], is_one_letter) || replace(word, &[("ied", "i")], |_| true) {
        return;
    }
    if word.ends_with("eed") {
        replace(word, &[("eed", "ee")], |stem| measure(stem) > 0);
    } else if replace(word, &[("ed", ""), ("ing", "")], |stem| {
        consonants(stem).contains(&false)
    }) {
        let mut last_two = word.chars().rev();
        let is_doubled =
            last_two.next() == last_two.next() && consonants(word).last() == Some(&true);
        if is_doubled && !word.ends_with(['l', 's', 'z']) {
            word.pop();
        } else if ["at", "bl", "iz"].iter().any(|end| word.ends_with(end))
            || !is_doubled && measure(word) == 1 && ends_short(word)
        {
            word.push('e');
        }
    }
}

/// Only the first suffix that fits is tried. Returns whether it was replaced.
fn replace(word: &mut String, suffixes: Suffixes, allows: impl Fn(&str) -> bool) -> bool {
    let found = suffixes
        .iter()
        .find_map(|(suffix, replacement)| Some((word.strip_suffix(suffix)?.len(), replacement)));
    found
        .filter(|&(stem, _)| allows(&word[..stem]))
        .map(|(stem, replacement)| word.replace_range(stem.., replacement))
        .is_some()
}

/// A `y` is a vowel after a consonant.
fn consonants(word: &str) -> Vec<bool> {
    let mut follows_consonant = false;
    let is_consonant = |letter| {
        follows_consonant = !("aeiou".contains(letter) || letter == 'y' && follows_consonant);
        follows_consonant
    };
    word.chars().map(is_consonant).collect()
}

/// How often a vowel is followed by a consonant.
fn measure(word: &str) -> usize {
    consonants(word)
        .windows(2)
        .filter(|pair| *pair == [false, true])
        .count()
}

fn ends_short(word: &str) -> bool {
    match consonants(word)[..] {
        [false, true] => true,
        [.., true, false, true] => !word.ends_with(['w', 'x', 'y']),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_stems_as_nltk_does() {
        let words = "caresses ties flies dying agreed hopping filing falling happy enjoy relational radically geology adoption controlling as x(s";
        let stems = "caress tie fli die agre hop file fall happi enjoy relat radic geolog adopt control as x(";
        assert_eq!(
            words.split(' ').map(stem).collect::<Vec<_>>().join(" "),
            stems
        );
    }
}
