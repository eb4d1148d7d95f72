//! What the standard library's iterators lack.

use std::collections::BTreeSet;

/// The one item, if there is exactly one.
pub fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    match (items.next(), items.next()) {
        (Some(item), None) => Some(item),
        _ => None,
    }
}

/// The places of few sets that together hold all that is not `covered` yet. Each round takes the one
/// that ranks highest by its place and by what it still adds, and of equals the last.
pub fn greedy_cover<T: Ord + Clone, R: Ord>(
    sets: &[BTreeSet<T>],
    mut covered: BTreeSet<T>,
    rank: impl Fn(usize, &BTreeSet<T>) -> R,
) -> BTreeSet<usize> {
    let mut taken = BTreeSet::new();
    loop {
        let gains = sets.iter().map(|set| set - &covered).enumerate();
        let useful = gains.filter(|(_, gain)| !gain.is_empty());
        let Some((best, gain)) = useful.max_by_key(|(place, gain)| rank(*place, gain)) else {
            return taken;
        };
        covered.extend(gain);
        taken.insert(best);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cover_ranks_sets_by_what_they_still_add() {
        let sets = [&[1, 2, 3][..], &[1, 2], &[3, 4], &[0], &[4, 5]];
        let sets = sets.map(|set| set.iter().copied().collect());
        let taken = greedy_cover(&sets, [0].into(), |_, gain| gain.len());
        assert_eq!(taken, [0, 4].into());
    }
}
