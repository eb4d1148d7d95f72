//! Gives each original test at most one counterpart, through renaming and reordering.

/// Below this likeness, two tests that nothing else ties together are strangers.
pub(super) const LEAST_LIKENESS: f64 = 0.5;

/// What is known of one original test and one candidate test.
#[derive(Clone, Copy, Default)]
pub struct Relation {
    /// The candidate passes, and has every probe and kill of the original.
    pub keeps: bool,
    pub same_code: bool,
    pub same_name: bool,
    /// From 0 to 1.
    pub likeness: f64,
}

/// `relations[original][candidate]`. If every original can be kept, each is. Otherwise tests stay
/// with their evident counterparts, so that the blame falls where a reader would look for it.
pub fn pair(relations: &[Vec<Relation>]) -> Vec<Option<usize>> {
    let mut evident = vec![None; relations.len()];
    take_best(relations, &mut evident, |relation| relation.same_code);
    take_best(relations, &mut evident, |relation| relation.same_name);
    take_best(relations, &mut evident, |relation| {
        relation.keeps && relation.likeness >= LEAST_LIKENESS
    });
    let mut likely = evident.clone();
    take_best(relations, &mut likely, |relation| {
        relation.likeness >= LEAST_LIKENESS
    });
    take_best(relations, &mut likely, |relation| relation.keeps);

    let kept = |(original, candidate): (usize, &Option<usize>)| {
        candidate.filter(|&one| relations[original][one].keeps)
    };
    let mut keeping: Vec<_> = likely.iter().enumerate().map(kept).collect();
    let width = relations.first().map_or(0, Vec::len);
    let keeps_all = (0..relations.len()).all(|original| {
        keeping[original].is_some()
            || augment(relations, &mut keeping, original, &mut vec![false; width])
    });
    if keeps_all { keeping } else { likely }
}

/// Pairs those that are still free and fit, the most alike first.
fn take_best(
    relations: &[Vec<Relation>],
    pairs: &mut [Option<usize>],
    fits: impl Fn(&Relation) -> bool,
) {
    let all = relations
        .iter()
        .enumerate()
        .flat_map(|(original, row)| (0..row.len()).map(move |one| (original, one)));
    let mut options: Vec<_> = all
        .filter(|&(original, one)| fits(&relations[original][one]))
        .collect();
    let rank = |&(original, one): &(usize, usize)| {
        let relation = relations[original][one];
        relation.likeness + f64::from(u8::from(relation.same_name))
    };
    options.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
    for (original, candidate) in options {
        if pairs[original].is_none() && !pairs.contains(&Some(candidate)) {
            pairs[original] = Some(candidate);
        }
    }
}

/// Kuhn's step: finds a keeper for one original, moving others to other keepers if need be.
fn augment(
    relations: &[Vec<Relation>],
    pairs: &mut [Option<usize>],
    original: usize,
    seen: &mut [bool],
) -> bool {
    for candidate in (0..seen.len()).filter(|&candidate| relations[original][candidate].keeps) {
        if !std::mem::replace(&mut seen[candidate], true) {
            let holder = pairs.iter().position(|&held| held == Some(candidate));
            if holder.is_none_or(|holder| augment(relations, pairs, holder, seen)) {
                pairs[original] = Some(candidate);
                return true;
            }
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    fn relation(keeps: bool, same_name: bool, likeness: f64) -> Relation {
        Relation {
            keeps,
            same_name,
            likeness,
            same_code: false,
        }
    }

    #[test]
    fn swapped_names_do_not_hide_that_every_test_is_kept() {
        let relations = [
            vec![relation(true, true, 0.6), relation(true, false, 0.9)],
            vec![relation(true, false, 0.9), relation(false, true, 0.6)],
        ];
        assert_eq!(pair(&relations), [Some(1), Some(0)]);
    }

    #[test]
    fn a_dropped_test_does_not_take_the_counterpart_of_a_weakened_one() {
        let relations = [
            vec![relation(true, false, 0.6)],
            vec![relation(false, true, 0.9)],
        ];
        assert_eq!(pair(&relations), [None, Some(0)]);
    }
}
