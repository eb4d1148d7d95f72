//! How far raters agree. Where all ratings are the same, chance agrees as well as they do, and
//! nothing is defined.

#[derive(Clone, Copy)]
pub enum Level {
    Ordinal,
    Interval,
}

/// Krippendorff's α, from each item's ratings. An item with one rating says nothing.
pub fn alpha(items: &[Vec<f64>], level: Level) -> Option<f64> {
    let items: Vec<_> = items.iter().filter(|ratings| ratings.len() > 1).collect();
    let mut all: Vec<f64> = items
        .iter()
        .flat_map(|ratings| ratings.iter().copied())
        .collect();
    all.sort_by(f64::total_cmp);
    // The ordinal distance between two values is the interval distance between their mid-ranks.
    let place = |&value: &f64| match level {
        Level::Interval => value,
        Level::Ordinal => {
            let below = all.partition_point(|&other| other < value);
            let up_to = all.partition_point(|&other| other <= value);
            (below + up_to) as f64
        }
    };
    let disagreement = |ratings: &[f64]| {
        let places: Vec<_> = ratings.iter().map(place).collect();
        squared_distances(&places, &places) / (ratings.len() as f64 - 1.0)
    };
    let expected = disagreement(&all);
    (expected > 0.0).then(|| {
        1.0 - items
            .iter()
            .map(|ratings| disagreement(ratings))
            .sum::<f64>()
            / expected
    })
}

/// Cohen's κ with quadratic weights, by the ratings' values: a value that nobody chose still lies
/// between its neighbours.
pub fn weighted_kappa(first: &[f64], second: &[f64]) -> Option<f64> {
    let observed: f64 = first.iter().zip(second).map(|(a, b)| (a - b).powi(2)).sum();
    let expected = squared_distances(first, second) / first.len() as f64;
    (expected > 0.0).then(|| 1.0 - observed / expected)
}

/// Cohen's κ for categories, from two raters' answers to each item.
pub fn kappa<T: PartialEq>(pairs: &[(T, T)]) -> Option<f64> {
    let observed = pairs.iter().filter(|(a, b)| a != b).count() * pairs.len();
    let expected: usize = pairs
        .iter()
        .map(|(a, _)| pairs.iter().filter(|(_, b)| a != b).count())
        .sum();
    (expected > 0).then(|| 1.0 - observed as f64 / expected as f64)
}

/// The sum of (a − b)² over all pairs, multiplied out. Ratings and their ranks are whole numbers, so
/// this is exact while the sums stay below 2⁵³.
fn squared_distances(first: &[f64], second: &[f64]) -> f64 {
    let sum = |values: &[f64]| values.iter().sum::<f64>();
    let sum_of_squares = |values: &[f64]| values.iter().map(|value| value * value).sum::<f64>();
    second.len() as f64 * sum_of_squares(first) + first.len() as f64 * sum_of_squares(second)
        - 2.0 * sum(first) * sum(second)
}
