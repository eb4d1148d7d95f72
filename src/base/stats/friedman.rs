//! Ranks three or more treatments that were all tried on the same blocks, as Demšar describes:
//! Friedman's test, and then Nemenyi's for each pair.

use statrs::distribution::{ChiSquared, Continuous, ContinuousCDF, Normal};

use super::ranks::ranks;

pub struct Friedman {
    /// For each treatment. In a block, the greatest value has rank 1.
    pub mean_ranks: Vec<f64>,
    /// The statistic, corrected for ties, and its p-value. `None` if every block is one tie.
    pub test: Option<(f64, f64)>,
    /// The standard error of one mean rank.
    error: f64,
}

impl Friedman {
    /// Each block has a value for each treatment. `None` with under two blocks or three treatments.
    pub fn of(blocks: &[Vec<f64>]) -> Option<Self> {
        let treatments = blocks.first()?.len();
        if blocks.len() < 2 || treatments < 3 {
            return None;
        }
        let count = blocks.len() as f64;
        let width = treatments as f64;
        let mut sums = vec![0.0; treatments];
        let mut ties = 0.0;
        for block in blocks {
            let (ranks, block_ties) = ranks(&Vec::from_iter(block.iter().map(|value| -value)));
            sums.iter_mut()
                .zip(ranks)
                .for_each(|(sum, rank)| *sum += rank);
            ties += block_ties;
        }
        let mean_ranks: Vec<_> = sums.iter().map(|sum| sum / count).collect();
        let spread: f64 = mean_ranks
            .iter()
            .map(|rank| (rank - (width + 1.0) / 2.0).powi(2))
            .sum();
        let untied_share = 1.0 - ties / (count * width * (width * width - 1.0));
        let statistic = 12.0 * count / (width * (width + 1.0)) * spread / untied_share;
        let chi_squared = ChiSquared::new(width - 1.0).ok()?;
        Some(Self {
            mean_ranks,
            test: (untied_share > 0.0).then(|| (statistic, chi_squared.sf(statistic))),
            error: (width * (width + 1.0) / (12.0 * count)).sqrt(),
        })
    }

    /// Nemenyi's p-value for two treatments. It is corrected for all the pairs that there are.
    pub fn p_value(&self, one: usize, other: usize) -> f64 {
        let difference = (self.mean_ranks[one] - self.mean_ranks[other]).abs();
        range_exceeds(difference / self.error, self.mean_ranks.len())
    }

    /// The difference of two mean ranks at which that p-value is `alpha`.
    pub fn critical_difference(&self, alpha: f64) -> f64 {
        let mut low = 0.0;
        let mut high = 16.0;
        while high - low > 1e-9 {
            let middle = f64::midpoint(low, high);
            if range_exceeds(middle, self.mean_ranks.len()) > alpha {
                low = middle;
            } else {
                high = middle;
            }
        }
        high * self.error
    }
}

/// The chance that so many standard normal values span more than `range`. It integrates over the
/// greatest of them, by the trapezoid rule.
fn range_exceeds(range: f64, values: usize) -> f64 {
    const STEP: f64 = 0.05;
    let normal = Normal::standard();
    let others = values as i32 - 1;
    let density = |step: i32| {
        let greatest = f64::from(step) * STEP;
        let below = normal.cdf(greatest);
        let within = below - normal.cdf(greatest - range);
        normal.pdf(greatest) * (below.powi(others) - within.powi(others))
    };
    (values as f64 * STEP * (-200..=300).map(density).sum::<f64>()).clamp(0.0, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `bench/ranks_reference.py` wrote the cases, and explains them.
    #[test]
    fn it_agrees_with_scipy_and_scikit_posthocs() {
        let numbers = |text: &str| {
            Vec::from_iter(
                text.split_whitespace()
                    .map(|word| word.parse::<f64>().unwrap()),
            )
        };
        let cases = include_str!("../../../tests/fixtures/scipy-ranks.txt");
        assert!(cases.lines().count() > 10);
        for case in cases.lines() {
            let (blocks, expected) = case.split_once('|').unwrap();
            let friedman = Friedman::of(&Vec::from_iter(blocks.split(',').map(numbers))).unwrap();
            let (statistic, p) = friedman.test.unwrap();
            let mut found = vec![statistic, p, friedman.critical_difference(0.05)];
            found.extend((1..friedman.mean_ranks.len()).map(|other| friedman.p_value(0, other)));
            let expected = numbers(expected);
            assert_eq!(found.len(), expected.len());
            for (found, expected) in found.iter().zip(expected) {
                assert!(
                    (found - expected).abs() < 1e-6,
                    "{found} for {expected} in {case}"
                );
            }
        }
    }

    #[test]
    fn blocks_that_are_all_ties_have_no_test() {
        let friedman = Friedman::of(&[vec![1.0; 3], vec![2.0; 3]]).unwrap();
        assert_eq!((friedman.test, friedman.mean_ranks), (None, vec![2.0; 3]));
    }
}
