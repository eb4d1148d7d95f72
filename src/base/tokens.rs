//! Token counts by OpenAI's tokenizers.
//!
//! Code repeats itself, so text is cut where no token can span, and each piece is counted once.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use tiktoken_rs::CoreBPE;

/// The library's pattern overflows its stack on a run of about a million like characters.
const LONGEST_PIECE: usize = 20_000;
const LONGEST_REMEMBERED: usize = 100;
const MOST_REMEMBERED: usize = 100_000;

type KnownPieces = FxHashMap<Box<str>, u64>;

/// By `o200k_base`, the tokenizer of gpt-4o.
pub fn count(text: &str) -> u64 {
    thread_local! {
        static KNOWN: RefCell<KnownPieces> = RefCell::default();
    }
    KNOWN.with_borrow_mut(|known| count_by(tiktoken_rs::o200k_base_singleton(), known, text))
}

/// By `cl100k_base`, with which TestHumanizer's authors count.
pub fn count_cl100k(text: &str) -> u64 {
    thread_local! {
        static KNOWN: RefCell<KnownPieces> = RefCell::default();
    }
    KNOWN.with_borrow_mut(|known| count_by(tiktoken_rs::cl100k_base_singleton(), known, text))
}

fn count_by(tokenizer: &CoreBPE, known: &mut KnownPieces, text: &str) -> u64 {
    let count_piece = |piece: &str| {
        known.get(piece).copied().unwrap_or_else(|| {
            let count = tokenizer.encode_ordinary(piece).len() as u64;
            if piece.len() <= LONGEST_REMEMBERED && known.len() < MOST_REMEMBERED {
                known.insert(piece.into(), count);
            }
            count
        })
    };
    pieces(text).map(count_piece).sum()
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
            "\u{301}", "漢",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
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
