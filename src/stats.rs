//! Statistical tests and effect sizes, as SciPy computes them. What is undefined is `None`.

use statrs::{
    distribution::{ContinuousCDF, Normal},
    statistics::Statistics,
};

/// SciPy's bound: up to this size of the smaller sample, and without ties, the p-value is exact.
const LARGEST_EXACT: usize = 8;

/// Linear interpolation between order statistics, as in R and NumPy.
pub fn quantile(values: &[f64], share: f64) -> Option<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = share * sorted.len().checked_sub(1)? as f64;
    let (below, above) = (sorted[rank.floor() as usize], sorted[rank.ceil() as usize]);
    Some(below + (above - below) * rank.fract())
}

pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

/// Orders items for a stratified draw: the strata take turns, each in the order of its items' ranks.
pub fn in_turns<T, S: Ord>(mut items: Vec<(T, S, String)>) -> Vec<T> {
    items.sort_by(|a, b| a.2.cmp(&b.2));
    let mut seen = std::collections::BTreeMap::new();
    let with_turn = |(item, stratum, _): (T, S, String)| {
        (*seen.entry(stratum).and_modify(|turn| *turn += 1).or_insert(0_usize), item)
    };
    let mut turns: Vec<_> = items.into_iter().map(with_turn).collect();
    turns.sort_by_key(|(turn, _)| *turn);
    turns.into_iter().map(|(_, item)| item).collect()
}

/// The first sample's U and the two-sided p-value, with corrections for ties and continuity.
pub fn mann_whitney(first: &[f64], second: &[f64]) -> Option<(f64, f64)> {
    if first.is_empty() || second.is_empty() {
        return None;
    }
    let wins =
        |a: &f64| second.iter().map(|b| if a > b { 1.0 } else { f64::from(u8::from(a == b)) / 2.0 }).sum::<f64>();
    let (u, pairs) = (first.iter().map(wins).sum::<f64>(), (first.len() * second.len()) as f64);
    let mut all = [first, second].concat();
    all.sort_by(f64::total_cmp);
    let ties: f64 = all.chunk_by(|a, b| a == b).map(|tied| (tied.len().pow(3) - tied.len()) as f64).sum();
    let (smaller_u, count) = (u.min(pairs - u), all.len() as f64);
    let tail = if ties == 0.0 && first.len().min(second.len()) <= LARGEST_EXACT {
        exact_tail(first.len().min(second.len()), first.len().max(second.len()), smaller_u as usize)
    } else {
        let variance = pairs / 12.0 * (count + 1.0 - ties / (count * (count - 1.0)));
        Normal::standard().sf((pairs / 2.0 - smaller_u - 0.5) / variance.max(0.0).sqrt())
    };
    Some((u, (2.0 * tail).min(1.0)))
}

/// P(U <= u), from the coefficients of the Gaussian binomial, built one factor at a time.
fn exact_tail(smaller: usize, larger: usize, u: usize) -> f64 {
    let (mut ways, mut total) = (vec![0.0; u + 1], 1.0);
    ways[0] = 1.0;
    for step in 1..=smaller {
        (larger + step..=u).rev().for_each(|at| ways[at] -= ways[at - larger - step]);
        (step..=u).for_each(|at| ways[at] += ways[at - step]);
        total *= (larger + step) as f64 / step as f64;
    }
    ways.iter().sum::<f64>() / total
}

/// The difference of the means, in pooled standard deviations.
pub fn cohens_d(first: &[f64], second: &[f64]) -> Option<f64> {
    let squares = |sample: &[f64]| sample.population_variance() * sample.len() as f64;
    let pooled = (squares(first) + squares(second)) / (first.len() + second.len()).checked_sub(2)? as f64;
    (pooled > 1e-24).then_some((mean(first)? - mean(second)?) / pooled.sqrt())
}

/// Sawilowsky's (2009) names for sizes of Cohen's d.
pub fn magnitude(d: f64) -> &'static str {
    let bounds = [
        (0.01, "negligible"),
        (0.2, "very small"),
        (0.5, "small"),
        (0.8, "medium"),
        (1.2, "large"),
        (2.0, "very large"),
    ];
    bounds.iter().find(|(below, _)| d.abs() < *below).map_or("huge", |(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line: two samples, then SciPy 1.17's U and p, and d from its t statistic.
    const CASES: &str = include_str!("../tests/fixtures/scipy-two-samples.txt");

    #[test]
    fn two_samples_compare_as_in_scipy() {
        for case in CASES.lines() {
            let numbers =
                |text: &str| text.split_whitespace().map(|number| number.parse().unwrap()).collect::<Vec<f64>>();
            let [first, second, expected] = &case.split('|').map(numbers).collect::<Vec<_>>()[..] else { panic!() };
            let (u, p) = mann_whitney(first, second).unwrap();
            assert!(u == expected[0] && (p - expected[1]).abs() <= 1e-9 * expected[1], "{case}: {u} {p}");
            match cohens_d(first, second) {
                Some(d) => assert!((d - expected[2]).abs() < 1e-9, "{case}: {d}"),
                None => assert!(!expected[2].is_finite(), "{case}"),
            }
        }
    }

    #[test]
    fn nothing_has_no_statistics() {
        assert_eq!((mann_whitney(&[], &[1.0]), cohens_d(&[], &[1.0, 2.0]), quantile(&[], 0.5)), (None, None, None));
    }
}
