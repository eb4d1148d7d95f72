//! Token counts by OpenAI's tokenizers.
//!
//! Code repeats itself, so text is cut where no token can span, and each piece is counted once.

use std::{cell::RefCell, sync::LazyLock};

use regex::bytes::Regex;
use rustc_hash::FxHashMap;
use tiktoken_rs::CoreBPE;

/// The library's pattern overflows its stack on a run of about a million like characters.
const LONGEST_PIECE: usize = 20_000;
/// The library takes 150 ms to load its vocabulary, which is most of a command on one file. So plain
/// pieces are counted here, from an index that needs no loading.
const LONGEST_MERGED_HERE: usize = 300;
const LONGEST_REMEMBERED: usize = 100;
const MOST_REMEMBERED: usize = 100_000;

type KnownPieces = FxHashMap<Box<str>, u64>;

/// The library's tokenizer, and what it takes to count plain text without it.
struct Tokenizer {
    library: fn() -> &'static CoreBPE,
    /// Of the tokens that are ASCII.
    ranks: fst::Map<&'static [u8]>,
    /// The next part of ASCII text that is merged by itself.
    word: Regex,
}

/// By `o200k_base`, the tokenizer of gpt-4o.
pub fn count(text: &str) -> u64 {
    static TOKENIZER: LazyLock<Tokenizer> = LazyLock::new(|| {
        let letters = r"[^\r\n[:alnum:]]?(?:[A-Z]*[a-z]+|[A-Z]+)(?i:'(?:[stmd]|re|ve|ll))?";
        Tokenizer::new(
            tiktoken_rs::o200k_base_singleton,
            include_bytes!(concat!(env!("OUT_DIR"), "/o200k_base.fst")),
            [letters, r" ?[^\s[:alnum:]]+[\r\n/]*"],
        )
    });
    thread_local! {
        static KNOWN: RefCell<KnownPieces> = RefCell::default();
    }
    KNOWN.with_borrow_mut(|known| TOKENIZER.count(text, known))
}

/// By `cl100k_base`, with which TestHumanizer's authors count.
pub fn count_cl100k(text: &str) -> u64 {
    static TOKENIZER: LazyLock<Tokenizer> = LazyLock::new(|| {
        let letters = r"(?i:'(?:[stmd]|re|ve|ll))|[^\r\n[:alnum:]]?[A-Za-z]+";
        Tokenizer::new(
            tiktoken_rs::cl100k_base_singleton,
            include_bytes!(concat!(env!("OUT_DIR"), "/cl100k_base.fst")),
            [letters, r" ?[^\s[:alnum:]]+[\r\n]*|\s+$"],
        )
    });
    thread_local! {
        static KNOWN: RefCell<KnownPieces> = RefCell::default();
    }
    KNOWN.with_borrow_mut(|known| TOKENIZER.count(text, known))
}

impl Tokenizer {
    fn new(
        library: fn() -> &'static CoreBPE,
        ranks: &'static [u8],
        [letters, signs]: [&str; 2],
    ) -> Self {
        let word = format!(r"(?-u)^(?:{letters}|[0-9]{{1,3}}|{signs}|\s*[\r\n]+|\s+)");
        Self {
            library,
            ranks: fst::Map::new(ranks).expect("build.rs wrote it"),
            word: Regex::new(&word).unwrap(),
        }
    }

    fn count(&self, text: &str, known: &mut KnownPieces) -> u64 {
        let count_once = |piece: &str| {
            known.get(piece).copied().unwrap_or_else(|| {
                let count = self.count_piece(piece);
                if piece.len() <= LONGEST_REMEMBERED && known.len() < MOST_REMEMBERED {
                    known.insert(piece.into(), count);
                }
                count
            })
        };
        pieces(text).map(count_once).sum()
    }

    fn count_piece(&self, piece: &str) -> u64 {
        if !piece.is_ascii() || piece.len() > LONGEST_MERGED_HERE {
            return (self.library)().encode_ordinary(piece).len() as u64;
        }
        let mut rest = piece.as_bytes();
        let mut count = 0;
        while let Some(found) = self.word.find(rest) {
            // The last of several blanks goes with what follows.
            let is_blank = found
                .as_bytes()
                .iter()
                .all(|byte| b" \t\x0b\x0c".contains(byte));
            let leaves_one = is_blank && (2..rest.len()).contains(&found.len());
            let word;
            (word, rest) = rest.split_at(found.len() - usize::from(leaves_one));
            count += self.count_word(word);
        }
        count
    }

    /// Byte-pair encoding: the neighbours that make the token of the lowest rank are merged, until none
    /// make one.
    fn count_word(&self, word: &[u8]) -> u64 {
        if self.ranks.contains_key(word) {
            return 1;
        }
        let rank_of = |pair: &[usize]| self.ranks.get(&word[pair[0]..pair[2]]);
        let mut bounds: Vec<_> = (0..=word.len()).collect();
        let mut ranks: Vec<_> = bounds.windows(3).map(rank_of).collect();
        let with_place = |(at, rank): (usize, &Option<u64>)| Some(((*rank)?, at));
        while let Some((_, at)) = ranks.iter().enumerate().filter_map(with_place).min() {
            bounds.remove(at + 1);
            ranks.remove(at);
            // A look-up is costly, and only the two pairs around the new token have changed.
            for pair in at.saturating_sub(1)..ranks.len().min(at + 1) {
                ranks[pair] = rank_of(&bounds[pair..]);
            }
        }
        bounds.len() as u64 - 1
    }
}

/// A token that holds a letter or digit ends before any ASCII sign, except the apostrophe of
/// "it's".
fn pieces(mut rest: &str) -> impl Iterator<Item = &str> {
    let is_cut = |pair: &[u8]| {
        pair[0].is_ascii_alphanumeric()
            && pair[1].is_ascii()
            && !pair[1].is_ascii_alphanumeric()
            && pair[1] != b'\''
    };
    std::iter::from_fn(move || {
        let cut = rest
            .as_bytes()
            .windows(2)
            .take(LONGEST_PIECE)
            .position(is_cut);
        let piece;
        (piece, rest) =
            rest.split_at(cut.map_or_else(|| rest.floor_char_boundary(LONGEST_PIECE), |at| at + 1));
        (!piece.is_empty()).then_some(piece)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cutting_changes_no_count() {
        let parts = [
            "it", "'s", "'", "Big", "ID", "1234", " ", "  ", "\n", "\t", "/", ");", "_", ".", "é",
            "'LL", "\r", "\x0b", "\x1c", "qzx", "****", "\"", "0", "\u{301}", "漢",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let text: String = (0..20)
                .map(|_| parts[random.usize(..parts.len())])
                .collect();
            let uncut = |tokenizer: &CoreBPE| tokenizer.encode_ordinary(&text).len() as u64;
            assert_eq!(
                count(&text),
                uncut(tiktoken_rs::o200k_base_singleton()),
                "{text:?}"
            );
            assert_eq!(
                count_cl100k(&text),
                uncut(tiktoken_rs::cl100k_base_singleton()),
                "{text:?}"
            );
        }
    }

    #[test]
    fn absurd_text_is_counted_too() {
        assert!(count(&" ".repeat(1_100_000)) > 0);
    }
}
