//! CodeBLEU's first two parts: BLEU, and a recall in which keywords weigh five times as much.

use super::paired;
use crate::analysis::metrics::is_keyword;
use crate::base::diff::Numbered;

const OTHER_WORD_WEIGHT: f64 = 0.2;
/// Stands in for a count of zero, which would zero the geometric mean.
const SMOOTHING: f64 = 0.1;

pub(super) fn scores(
    Numbered {
        reference,
        candidate,
        words,
    }: &Numbered,
) -> (f64, f64) {
    let mut counts = vec![[0_u32; 2]; words.len()];
    reference
        .iter()
        .for_each(|&word| counts[word as usize][0] += 1);
    candidate
        .iter()
        .for_each(|&word| counts[word as usize][1] += 1);
    let mut matched = 0.0;
    let mut weighted_matched = 0.0;
    let mut weighted_total = 0.0;
    for (word, [in_reference, in_candidate]) in words.iter().zip(counts) {
        let weight = if is_keyword(word) {
            1.0
        } else {
            OTHER_WORD_WEIGHT
        };
        let common = f64::from(in_reference.min(in_candidate));
        matched += common;
        weighted_matched += weight * common;
        weighted_total += weight * f64::from(in_reference);
    }
    if matched == 0.0 {
        return (0.0, 0.0);
    }
    let mut precision = matched / candidate.len() as f64;
    let mut recall = weighted_matched / f64::max(1.0, weighted_total);
    for n in 2..=4 {
        let packed = |gram: &[u32]| {
            gram.iter()
                .fold(0_u128, |packed, &word| packed << 32 | u128::from(word))
        };
        let common = (paired(
            reference.windows(n).map(packed),
            candidate.windows(n).map(packed),
        ) as f64)
            .max(SMOOTHING);
        precision *= common / candidate.windows(n).len().max(1) as f64;
        recall *= common / reference.windows(n).len().max(1) as f64;
    }
    let brevity = |reference_length: usize| {
        (1.0 - reference_length as f64 / candidate.len() as f64)
            .exp()
            .min(1.0)
    };
    // The reference package takes the length of a two-item list for that of the reference.
    (
        precision.powf(0.25) * brevity(reference.len()),
        recall.powf(0.25) * brevity(2),
    )
}
