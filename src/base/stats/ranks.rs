//! Tests and measures that rest on ranks.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// SciPy's bounds on exact p-values: Mann-Whitney's smaller sample, and Wilcoxon's pairs without
/// and with ties.
const LARGEST_EXACT: usize = 8;
const MOST_EXACT_PAIRS: usize = 50;
const MOST_EXACT_TIED_PAIRS: usize = 13;

pub struct Wilcoxon {
    /// The smaller rank sum.
    pub w: f64,
    /// The pairs that differ.
    pub pairs: usize,
    pub p: f64,
    /// z over the root of `pairs`; positive where the differences are.
    pub r: f64,
}

/// Tied values share the mean of their ranks. Also returns the sum of t³ − t over groups of t ties.
pub(super) fn ranks(values: &[f64]) -> (Vec<f64>, f64) {
    let mut order: Vec<_> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let mut ranks = vec![0.0; values.len()];
    let mut ties = 0.0;
    let mut below = 0.0;
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        let count = tied.len() as f64;
        tied.iter()
            .for_each(|&at| ranks[at] = below + (count + 1.0) / 2.0);
        ties += count.powi(3) - count;
        below += count;
    }
    (ranks, ties)
}

/// The first sample's U and the two-sided p-value, with corrections for ties and continuity.
pub fn mann_whitney(first: &[f64], second: &[f64]) -> Option<(f64, f64)> {
    if first.is_empty() || second.is_empty() {
        return None;
    }
    let (ranks, ties) = ranks(&[first, second].concat());
    let u = ranks[..first.len()].iter().sum::<f64>() - (first.len() * (first.len() + 1) / 2) as f64;
    let pairs = (first.len() * second.len()) as f64;
    let smaller_u = u.min(pairs - u);
    let count = ranks.len() as f64;
    let tail = if ties == 0.0 && first.len().min(second.len()) <= LARGEST_EXACT {
        exact_tail(
            first.len().min(second.len()),
            first.len().max(second.len()),
            smaller_u as usize,
        )
    } else {
        let variance = pairs / 12.0 * (count + 1.0 - ties / (count * (count - 1.0)));
        Normal::standard().sf((pairs / 2.0 - smaller_u - 0.5) / variance.max(0.0).sqrt())
    };
    Some((u, (2.0 * tail).min(1.0)))
}

/// P(U <= u), from the coefficients of the Gaussian binomial, built one factor at a time.
fn exact_tail(smaller: usize, larger: usize, u: usize) -> f64 {
    let mut ways = vec![0.0; u + 1];
    let mut total = 1.0;
    ways[0] = 1.0;
    for step in 1..=smaller {
        (larger + step..=u)
            .rev()
            .for_each(|at| ways[at] -= ways[at - larger - step]);
        (step..=u).for_each(|at| ways[at] += ways[at - step]);
        total *= (larger + step) as f64 / step as f64;
    }
    ways.iter().sum::<f64>() / total
}

/// Vargha and Delaney's A12: the chance that a value of the first sample beats one of the second,
/// with ties as half.
pub fn a12(first: &[f64], second: &[f64]) -> Option<f64> {
    mann_whitney(first, second).map(|(u, _)| u / (first.len() * second.len()) as f64)
}

/// The signed-rank test: two-sided, without the zero differences, and with no correction for
/// continuity.
pub fn wilcoxon(differences: &[f64]) -> Option<Wilcoxon> {
    let differing: Vec<_> = differences
        .iter()
        .copied()
        .filter(|&difference| difference != 0.0)
        .collect();
    if differing.is_empty() {
        return None;
    }
    let (ranks, ties) = ranks(
        &differing
            .iter()
            .map(|difference| difference.abs())
            .collect::<Vec<_>>(),
    );
    let positive: f64 = ranks
        .iter()
        .zip(&differing)
        .filter(|(_, sign)| **sign > 0.0)
        .fold(0.0, |sum, (rank, _)| sum + rank);
    let count = differing.len() as f64;
    let total = count * (count + 1.0) / 2.0;
    let z = (positive - total / 2.0) / (total * (2.0 * count + 1.0) / 12.0 - ties / 48.0).sqrt();
    let w = positive.min(total - positive);
    let is_plain = ties == 0.0 && differing.len() == differences.len();
    let is_exact = differences.len()
        <= if is_plain {
            MOST_EXACT_PAIRS
        } else {
            MOST_EXACT_TIED_PAIRS
        };
    let tail = if is_exact {
        exact_signed_tail(&ranks, w)
    } else {
        Normal::standard().sf(z.abs())
    };
    Some(Wilcoxon {
        w,
        pairs: differing.len(),
        p: (2.0 * tail).min(1.0),
        r: z / count.sqrt(),
    })
}

/// The share of all choices of signs whose rank sum is at most `w`. Ranks are doubled, since tied
/// ones end in a half.
fn exact_signed_tail(ranks: &[f64], w: f64) -> f64 {
    let mut ways = vec![0.0; (2.0 * w) as usize + 1];
    ways[0] = 1.0;
    for rank in ranks.iter().map(|rank| (2.0 * rank) as usize) {
        (rank..ways.len())
            .rev()
            .for_each(|at| ways[at] += ways[at - rank]);
    }
    ways.iter().sum::<f64>() / 2_f64.powi(ranks.len() as i32)
}

/// Spearman's ρ and, from three pairs on, its two-sided p-value by Student's t.
pub fn spearman(first: &[f64], second: &[f64]) -> Option<(f64, Option<f64>)> {
    let centred = |values: &[f64]| {
        ranks(values)
            .0
            .iter()
            .map(|rank| rank - (values.len() + 1) as f64 / 2.0)
            .collect()
    };
    let (first, second): (Vec<f64>, Vec<f64>) = (centred(first), centred(second));
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let spread = (dot(&first, &first) * dot(&second, &second)).sqrt();
    let rho = (spread > 0.0).then(|| (dot(&first, &second) / spread).clamp(-1.0, 1.0))?;
    let freedom = first.len() as f64 - 2.0;
    let t = rho.abs() * (freedom / (1.0 - rho * rho)).sqrt();
    Some((
        rho,
        StudentsT::new(0.0, 1.0, freedom)
            .ok()
            .map(|student| 2.0 * student.sf(t)),
    ))
}
