//! METEOR as NLTK aligns it: equal words first, then equal stems.
//!
//! NLTK's third stage, WordNet synonyms, is left out. `docs/metrics.md` gives its measured effect.

use super::porter;
use crate::base::diff::Numbered;

/// Both texts are in lower case.
pub(super) fn score(reference: &str, candidate: &str) -> f64 {
    let words = Numbered::new(reference.split_whitespace(), candidate.split_whitespace());
    let mut alignment = Alignment {
        partners: vec![None; words.candidate.len()],
        is_taken: vec![false; words.reference.len()],
    };
    alignment.pair(&words, &(0..words.words.len() as u32).collect::<Vec<_>>());
    let stems: Vec<_> = words.words.iter().map(|word| porter::stem(word)).collect();
    alignment.pair(
        &words,
        &Numbered::new(stems.iter().map(|stem| &**stem), std::iter::empty()).reference,
    );

    let partners = &alignment.partners;
    let matches = partners.iter().flatten().count() as f64;
    if matches == 0.0 {
        return 0.0;
    }
    let continued = partners
        .windows(2)
        .filter(|pair| pair[0].is_some_and(|first| pair[1] == Some(first + 1)))
        .count() as f64;
    let precision = matches / words.candidate.len() as f64;
    let recall = matches / words.reference.len() as f64;
    let fragmentation = (matches - continued) / matches;
    precision * recall / (0.9 * precision + 0.1 * recall) * (1.0 - 0.5 * fragmentation.powi(3))
}

struct Alignment {
    /// For each word of the candidate, its position in the reference.
    partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Alignment {
    /// From last to first, each free word takes the last free word of its class. Chunks are not
    /// minimised.
    fn pair(&mut self, words: &Numbered, class_of: &[u32]) {
        let mut free = vec![Vec::new(); class_of.len()];
        for (position, &word) in words
            .reference
            .iter()
            .enumerate()
            .filter(|(position, _)| !self.is_taken[*position])
        {
            free[class_of[word as usize] as usize].push(position);
        }
        for (partner, &word) in self
            .partners
            .iter_mut()
            .zip(&words.candidate)
            .rev()
            .filter(|(partner, _)| partner.is_none())
        {
            *partner = free[class_of[word as usize] as usize]
                .pop()
                .inspect(|&position| self.is_taken[position] = true);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stems_match_and_order_matters() {
        assert_eq!(score("it parses lines", "it parsed line"), 1.0 - 0.5 / 27.0);
        assert_eq!(score("a b", "b a"), 0.5);
        assert_eq!(score("a", "b"), 0.0);
    }
}
