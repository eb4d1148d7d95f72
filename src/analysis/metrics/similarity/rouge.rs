//! ROUGE-L: the F1 of the longest common subsequence of two texts' alphanumeric runs.

use crate::base::diff::Numbered;

/// Both texts are in lower case.
pub(super) fn score(reference: &str, candidate: &str) -> f64 {
    let runs =
        |text| str::split(text, |c: char| !c.is_ascii_alphanumeric()).filter(|run| !run.is_empty());
    let words = Numbered::new(runs(reference), runs(candidate));
    2.0 * common_length(&words) as f64
        / (words.reference.len() + words.candidate.len()).max(1) as f64
}

/// The bit-parallel method of Crochemore et al. It takes the reference 128 words at a time, and
/// hands each row's carry on to the next block, so that memory stays linear.
fn common_length(
    Numbered {
        reference,
        candidate,
        words,
    }: &Numbered,
) -> usize {
    let mut positions = vec![0_u128; words.len()];
    let mut carries = vec![false; candidate.len()];
    let mut length = 0;
    for block in reference.chunks(u128::BITS as usize) {
        block
            .iter()
            .enumerate()
            .for_each(|(bit, &word)| positions[word as usize] |= 1 << bit);
        let mut unmatched = u128::MAX;
        for (&word, carry) in candidate.iter().zip(&mut carries) {
            let matching = positions[word as usize];
            let sum;
            (sum, *carry) = unmatched.carrying_add(unmatched & matching, *carry);
            unmatched = sum | unmatched & !matching;
        }
        length += unmatched.count_zeros() as usize;
        block.iter().for_each(|&word| positions[word as usize] = 0);
    }
    length
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_textbook_table() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut text = || {
                (0..random.usize(0..400))
                    .map(|_| ["a", "b", "c", "d", "e"][random.usize(0..5)])
                    .collect::<Vec<_>>()
            };
            let reference = text();
            let candidate = text();
            let mut row = vec![0; candidate.len() + 1];
            for word in &reference {
                let above = row.clone();
                for (index, other) in candidate.iter().enumerate() {
                    row[index + 1] = if word == other {
                        above[index] + 1
                    } else {
                        row[index].max(above[index + 1])
                    };
                }
            }
            assert_eq!(
                common_length(&Numbered::new(
                    reference.into_iter(),
                    candidate.iter().copied()
                )),
                row[candidate.len()]
            );
        }
    }
}
