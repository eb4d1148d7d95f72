//! Statistical tests and effect sizes, as SciPy computes them. What is undefined is `None`.
//! It never knows what its numbers measure.

mod agreement;
mod friedman;
mod ranks;

use statrs::statistics::Statistics;

pub use self::{
    agreement::{Level, alpha, kappa, weighted_kappa},
    friedman::Friedman,
    ranks::{a12, mann_whitney, spearman, wilcoxon},
};

const RESAMPLES: usize = 2000;

/// Linear interpolation between order statistics, as in R and NumPy.
pub fn quantile(values: &[f64], share: f64) -> Option<f64> {
    quantiles(values, [share]).map(|[value]| value)
}

/// From the least to the greatest.
pub fn quartiles(values: &[f64]) -> Option<[f64; 5]> {
    quantiles(values, [0.0, 0.25, 0.5, 0.75, 1.0])
}

fn quantiles<const N: usize>(values: &[f64], shares: [f64; N]) -> Option<[f64; N]> {
    let mut sorted = values.to_vec();
    let last = values.len().checked_sub(1)? as f64;
    sorted.sort_by(f64::total_cmp);
    Some(shares.map(|share| share * last).map(|rank| {
        let below = sorted[rank.floor() as usize];
        let above = sorted[rank.ceil() as usize];
        below + (above - below) * rank.fract()
    }))
}

pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

/// Orders items for a stratified draw: the strata take turns, each in the order of its items'
/// ranks.
pub fn in_turns<T, S: Ord>(mut items: Vec<(T, S, String)>) -> Vec<T> {
    items.sort_by(|a, b| a.2.cmp(&b.2));
    let mut seen = std::collections::BTreeMap::new();
    let with_turn = |(item, stratum, _): (T, S, String)| {
        (
            *seen
                .entry(stratum)
                .and_modify(|turn| *turn += 1)
                .or_insert(0_usize),
            item,
        )
    };
    let mut turns: Vec<_> = items.into_iter().map(with_turn).collect();
    turns.sort_by_key(|(turn, _)| *turn);
    turns.into_iter().map(|(_, item)| item).collect()
}

/// The 95% percentile interval of the mean. One value has none.
pub fn bootstrap_mean(values: &[f64], seed: u64) -> Option<(f64, f64)> {
    let mut state = seed;
    // SplitMix64, written out so that a seed gives the same interval in every release.
    let mut draw = || {
        state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        values[((u128::from(mixed ^ mixed >> 31) * values.len() as u128) >> 64) as usize]
    };
    let resample = |_| values.iter().map(|_| draw()).sum::<f64>() / values.len() as f64;
    let means: Vec<_> = (0..if values.len() > 1 { RESAMPLES } else { 0 })
        .map(resample)
        .collect();
    quantiles(&means, [0.025, 0.975]).map(Into::into)
}

/// Wilson's 95% interval of a share.
pub fn wilson(part: u64, whole: u64) -> Option<(f64, f64)> {
    const Z: f64 = 1.959_963_984_540_054;
    let part = part as f64;
    let whole = whole as f64;
    let middle = part + Z * Z / 2.0;
    let spread = Z * (part * (whole - part) / whole + Z * Z / 4.0).sqrt();
    (whole > 0.0).then(|| {
        (
            ((middle - spread) / (whole + Z * Z)).max(0.0),
            ((middle + spread) / (whole + Z * Z)).min(1.0),
        )
    })
}

/// Holm's corrected p-values, in the order given.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<_> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut corrected = p_values.to_vec();
    let mut highest = 0.0_f64;
    for (rank, at) in order.into_iter().enumerate() {
        highest = highest
            .max(p_values[at] * (p_values.len() - rank) as f64)
            .min(1.0);
        corrected[at] = highest;
    }
    corrected
}

/// The difference of the means, in pooled standard deviations.
pub fn cohens_d(first: &[f64], second: &[f64]) -> Option<f64> {
    let squares = |sample: &[f64]| sample.population_variance() * sample.len() as f64;
    let pooled =
        (squares(first) + squares(second)) / (first.len() + second.len()).checked_sub(2)? as f64;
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
    bounds
        .iter()
        .find(|(below, _)| d.abs() < *below)
        .map_or("huge", |(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line: two samples, then SciPy 1.17's U and p, and d from its t statistic.
    const CASES: &str = include_str!("../../tests/fixtures/scipy-two-samples.txt");

    fn parts(case: &str) -> [Vec<f64>; 3] {
        let numbers = |text: &str| {
            text.split_whitespace()
                .map(|number| number.parse().unwrap())
                .collect()
        };
        case.split('|')
            .map(numbers)
            .collect::<Vec<_>>()
            .try_into()
            .unwrap()
    }

    /// `bench/stats_reference.py` wrote the cases, and explains them.
    #[test]
    fn paired_samples_compare_as_in_scipy_and_its_kin() {
        for case in include_str!("../../tests/fixtures/scipy-pairs.txt").lines() {
            let [first, second, expected] = &parts(case);
            let differences: Vec<_> = first.iter().zip(second).map(|(a, b)| a - b).collect();
            let items: Vec<_> = first
                .iter()
                .zip(second)
                .map(|(&a, &b)| vec![a, b])
                .collect();
            let (w, p) = wilcoxon(&differences).map(|it| (it.w, it.p)).unzip();
            let (rho, rho_p) = spearman(first, second).unzip();
            let mut found = vec![w, p, rho, rho_p.flatten(), weighted_kappa(first, second)];
            found.extend([
                alpha(&items, Level::Ordinal),
                alpha(&items, Level::Interval),
            ]);
            found.extend(
                holm(&first.iter().map(|value| value / 200.0).collect::<Vec<_>>())
                    .into_iter()
                    .map(Some),
            );
            assert_eq!(found.len(), expected.len());
            for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
                let is_close =
                    |found: f64| (found - expected).abs() <= 1e-8 * expected.abs() + 1e-15;
                assert!(
                    found.map_or(expected.is_nan(), is_close),
                    "{case}: {found:?} at {at}"
                );
            }
        }
    }

    /// Krippendorff's own example of four observers with gaps (2011), for which he gives 0.815 and
    /// 0.849.
    #[test]
    fn alpha_takes_any_number_of_raters() {
        let digits = |item: &str| item.bytes().map(|digit| f64::from(digit - b'0')).collect();
        let items: Vec<_> = "111 2232 3333 3333 2222 1234 4444 1121 2222 555 11 3"
            .split(' ')
            .map(digits)
            .collect();
        assert_eq!(
            [Level::Ordinal, Level::Interval]
                .map(|level| format!("{:.3}", alpha(&items, level).unwrap())),
            ["0.815", "0.849"]
        );
    }

    /// SciPy's percentile interval from a million resamples is 7.8 to 20.35; ours may stray as
    /// 2,000 do.
    #[test]
    fn a_bootstrap_follows_its_seed_and_nears_scipys() {
        let values = [
            0.0, 0.0, 1.0, 2.0, 2.0, 3.0, 5.0, 5.0, 7.0, 8.0, 9.0, 11.0, 13.0, 14.0, 18.0, 21.0,
            25.0, 30.0, 42.0, 55.0,
        ];
        let (low, high) = bootstrap_mean(&values, 1).unwrap();
        assert!(
            (low - 7.8).abs() < 0.4 && (high - 20.35).abs() < 0.6,
            "{low} {high}"
        );
        assert!(
            bootstrap_mean(&values, 1) == Some((low, high))
                && bootstrap_mean(&values, 2) != Some((low, high))
        );
        assert_eq!(
            (bootstrap_mean(&[2.0, 2.0], 1), bootstrap_mean(&[2.0], 1)),
            (Some((2.0, 2.0)), None)
        );
    }

    #[test]
    fn two_samples_compare_as_in_scipy() {
        for case in CASES.lines() {
            let [first, second, expected] = &parts(case);
            let (u, p) = mann_whitney(first, second).unwrap();
            assert!(
                u == expected[0] && (p - expected[1]).abs() <= 1e-9 * expected[1],
                "{case}: {u} {p}"
            );
            assert_eq!(
                a12(first, second),
                Some(expected[0] / (first.len() * second.len()) as f64)
            );
            match cohens_d(first, second) {
                Some(d) => assert!((d - expected[2]).abs() < 1e-9, "{case}: {d}"),
                None => assert!(!expected[2].is_finite(), "{case}"),
            }
        }
    }

    /// The values are statsmodels' and scikit-learn's.
    #[test]
    fn shares_and_categories_compare_as_elsewhere() {
        let (low, high) = wilson(864, 1024).unwrap();
        let pairs: Vec<_> = "aabbcaab".chars().zip("abbbcacb".chars()).collect();
        assert_eq!(
            format!("{low:.5} {high:.5} {:.5}", kappa(&pairs).unwrap()),
            "0.82023 0.86470 0.61905"
        );
        assert_eq!((wilson(0, 0), kappa(&[(1, 1), (1, 1)])), (None, None));
    }

    #[test]
    fn nothing_has_no_statistics() {
        assert_eq!(
            (
                mann_whitney(&[], &[1.0]),
                cohens_d(&[], &[1.0, 2.0]),
                quantile(&[], 0.5)
            ),
            (None, None, None)
        );
    }
}
