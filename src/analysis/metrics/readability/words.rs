//! The features of the readability model that look at words.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::text::{Kind, MethodText};
use crate::analysis::metrics::is_keyword;

/// Every pair of blocks in a method is compared.
const MAX_BLOCKS: usize = 2000;

pub struct Words {
    /// How often comments use the word of the code that they use most.
    pub commented: f64,
    /// How often the code uses its most frequent word. A stand-in for the original's count of
    /// synonyms.
    pub repeated: f64,
    /// The highest cosine between the words of two blocks.
    pub coherence: Option<f64>,
}

pub fn features(text: &MethodText) -> Option<Words> {
    let lowered = text.bare.to_ascii_lowercase();
    let mut numbers = FxHashMap::default();
    let mut counts = Vec::new();
    let mut placed = Vec::with_capacity(text.tokens.len());
    numbers.reserve(text.tokens.len() / 2);
    for range in words(&text.bare) {
        let number = *numbers
            .entry(&lowered[range.clone()])
            .or_insert(counts.len());
        counts.resize(numbers.len(), (0, 0));
        counts[number].0 += 1;
        placed.push((range.start, number));
    }
    for comment in text.of_kind(Kind::Comment) {
        let lowered = comment.text.to_ascii_lowercase();
        words(comment.text)
            .filter_map(|range| numbers.get(&lowered[range]))
            .for_each(|&number| counts[number].1 += 1);
    }
    let repeated = numbers
        .iter()
        .filter(|(word, _)| !is_keyword(word))
        .map(|(_, &number)| counts[number].0)
        .max();
    let blocks = Some(blocks(text)).filter(|blocks| blocks.len() <= MAX_BLOCKS)?;
    Some(Words {
        commented: f64::from(counts.iter().map(|count| count.1).max().unwrap_or(0_u32)),
        repeated: f64::from(repeated.unwrap_or(0_u32)),
        coherence: coherence(&blocks, &placed, counts.len()),
    })
}

/// Runs of letters, cut where camel case starts a new word.
fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut end = 0;
    let starts_word = move |at: usize| {
        let precedes_lower_case = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        bytes[at].is_ascii_uppercase()
            && (bytes[at - 1].is_ascii_lowercase() || precedes_lower_case)
    };
    std::iter::from_fn(move || {
        let start = (end..bytes.len()).find(|&at| bytes[at].is_ascii_alphabetic())?;
        end = (start + 1..bytes.len())
            .find(|&at| !bytes[at].is_ascii_alphabetic() || starts_word(at))
            .unwrap_or(bytes.len());
        Some(start..end)
    })
}

/// The brace blocks of three or more lines, as ranges of the bare text.
fn blocks(text: &MethodText) -> Vec<Range<usize>> {
    let mut open = Vec::new();
    let mut blocks = Vec::new();
    for brace in text.of_kind(Kind::Operator) {
        match brace.text {
            "{" => open.push(brace),
            "}" => blocks.extend(
                open.pop()
                    .filter(|first| brace.bare_line >= first.bare_line + 2)
                    .map(|first| first.bare_offset..brace.bare_offset),
            ),
            _ => {}
        }
    }
    blocks
}

fn coherence(blocks: &[Range<usize>], placed: &[(usize, usize)], vocabulary: usize) -> Option<f64> {
    let word_set = |block: &Range<usize>| {
        let mut bits = vec![0_u64; vocabulary.div_ceil(64)];
        let inside = placed[placed.partition_point(|&(at, _)| at < block.start)..]
            .iter()
            .take_while(|&&(at, _)| at < block.end);
        inside.for_each(|&(_, word)| bits[word / 64] |= 1 << (word % 64));
        (
            f64::from(bits.iter().map(|bits| bits.count_ones()).sum::<u32>()),
            bits,
        )
    };
    let sets: Vec<_> = blocks.iter().map(word_set).collect();
    let pairs = sets
        .iter()
        .enumerate()
        .flat_map(|(index, one)| sets[..index].iter().map(move |other| (one, other)));
    let cosines = pairs.map(|((size, bits), (other_size, other_bits))| {
        let common: u32 = bits
            .iter()
            .zip(other_bits)
            .map(|(one, other)| (one & other).count_ones())
            .sum();
        f64::from(common) / (size * other_size).sqrt().max(1.0)
    });
    cosines.reduce(f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_cut_at_camel_case_and_at_anything_but_letters() {
        let text = "parseHTTPHeader2x(MAX_SIZE)";
        assert_eq!(
            words(text).map(|range| &text[range]).collect::<Vec<_>>(),
            ["parse", "HTTP", "Header", "x", "MAX", "SIZE"]
        );
    }
}
