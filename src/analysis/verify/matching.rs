//! Finds for each observation of an original test one in the candidate that looks as closely.
//!
//! Invariant: an observation of the candidate answers for one of the original only. One outside a
//! test's own counterpart answers only for the very same call with the very same result.

mod unclaimed;

use std::collections::{BTreeSet, HashSet};

use self::unclaimed::Unclaimed;
use crate::{
    analysis::observation::Observation,
    services::jvm::handover::{Identity, Role},
};

/// For a call whose inputs were changed, so many of the counterpart's new calls are considered.
const MOST_NEW_CALLS: usize = 200;

/// An original test.
pub struct Claim<'a> {
    pub observations: &'a [Observation],
    /// Its index among the candidate's tests.
    pub counterpart: Option<usize>,
}

#[derive(Default)]
pub struct Matched<'a> {
    /// The candidate's other tests that have taken over some of its checks.
    pub heirs: BTreeSet<usize>,
    pub shortfalls: Vec<Shortfall<'a>>,
    /// The calls that are gone, and that only set the test up.
    spared: Vec<&'a Observation>,
}

impl Matched<'_> {
    /// Those of the test's observations that have their equals in the candidate.
    pub fn answered<'w>(&self, all: &'w [Observation]) -> Vec<&'w Observation> {
        let short = self.shortfalls.iter().map(|it| it.observation);
        let open = short.chain(self.spared.iter().copied());
        let open: HashSet<_> = open.map(std::ptr::from_ref).collect();
        let is_answered = |it: &&Observation| !open.contains(&std::ptr::from_ref(*it));
        all.iter().filter(is_answered).collect()
    }
}

pub struct Shortfall<'a> {
    pub observation: &'a Observation,
    /// The changes that are no longer noticed, coarsest first.
    pub changes: Vec<&'a str>,
    pub cause: Cause,
    /// For a call that is gone: the counterpart's new call of another method, which may pass its answer on.
    pub stand_in: Option<&'a Observation>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    LooserCheck,
    /// The answer is only compared with another of the same method.
    ComparedWithItself,
    CallIsGone,
}

/// The candidate's observations, by test.
struct Pool<'a>(Vec<Unclaimed<'a>>);

/// Exact answers go first, for all tests, so that a vague one never takes what another test needs.
pub fn match_up<'a>(claims: &[Claim<'a>], candidates: &'a [&'a [Observation]]) -> Vec<Matched<'a>> {
    let mut pool = Pool(candidates.iter().map(|test| Unclaimed::new(test)).collect());
    let mut open: Vec<_> = claims.iter().map(closest_first).collect();
    for (claim, open) in claims.iter().zip(&mut open) {
        open.retain(|wanted| pool.take_equal(wanted, claim.counterpart).is_none());
    }
    let mut matched: Vec<_> = claims.iter().map(|_| Matched::default()).collect();
    // A test that finds its heir frees what was reserved for it, so there is a second round.
    for _ in 0..2 {
        let reserved = pool.reserve(claims, &open);
        for (open, matched) in open.iter_mut().zip(&mut matched) {
            open.retain(|wanted| {
                if wanted.handover.role == Role::Fixture {
                    return true;
                }
                let known_first = matched.heirs.iter().copied().chain(0..candidates.len());
                let heir = pool.take_equal(wanted, known_first);
                matched.heirs.extend(heir);
                heir.is_none()
            });
        }
        for (test, index) in reserved {
            pool.0[test].give_back(index);
        }
    }
    for ((claim, mut open), matched) in claims.iter().zip(open).zip(&mut matched) {
        open.sort_by_key(|wanted| claim.observations.element_offset(wanted));
        let own_calls =
            HashSet::from_iter(claim.observations.iter().map(|it| it.handover.identity()));
        for wanted in open {
            let Some(shortfall) = pool.settle(wanted, claim, &own_calls, &matched.heirs) else {
                continue;
            };
            // Without a counterpart, only its calls can show that a test lives on in another.
            let may_be_spared = shortfall.cause == Cause::CallIsGone && claim.counterpart.is_some();
            if may_be_spared && wanted.handover.role == Role::Incidental {
                matched.spared.push(wanted);
            } else if !may_be_spared || !shows_in_the_whole(wanted, claim.observations) {
                matched.shortfalls.push(shortfall);
            }
        }
    }
    matched
}

/// The observations that notice anything. Among equal calls the closest look needs the most.
fn closest_first<'a>(claim: &Claim<'a>) -> Vec<&'a Observation> {
    let mut wanted: Vec<_> = claim
        .observations
        .iter()
        .filter(|observation| !observation.noticed.is_empty())
        .collect();
    wanted.sort_by_key(|it| {
        (
            it.handover.role != Role::Body,
            std::cmp::Reverse(it.noticed.len()),
        )
    });
    wanted
}

impl<'a> Pool<'a> {
    /// Takes the least of the observations that answer for this one, from the first test that has
    /// any. Returns that test.
    fn take_equal(
        &mut self,
        wanted: &'a Observation,
        tests: impl IntoIterator<Item = usize>,
    ) -> Option<usize> {
        let answer_in = |test: usize| Some((test, self.0[test].least_answer(wanted)?));
        let (test, index) = tests.into_iter().find_map(answer_in)?;
        self.0[test].take(index);
        Some(test)
    }

    /// Sets aside, for each `open` observation, the same call in its own counterpart. Another test
    /// that took it would pass its own loss on to this one.
    fn reserve(&mut self, claims: &[Claim], open: &[Vec<&'a Observation>]) -> Vec<(usize, usize)> {
        let mut reserved = Vec::new();
        for (claim, open) in claims.iter().zip(open) {
            let Some(test) = claim.counterpart else {
                continue;
            };
            for wanted in open {
                if let Some(index) = self.0[test].same_call(wanted) {
                    self.0[test].take(index);
                    reserved.push((test, index));
                }
            }
        }
        reserved
    }

    /// For an observation that has no equal of its own.
    fn settle(
        &mut self,
        wanted: &'a Observation,
        claim: &Claim<'a>,
        own_calls: &HashSet<Identity>,
        heirs: &BTreeSet<usize>,
    ) -> Option<Shortfall<'a>> {
        let sharing: Vec<_> = match wanted.handover.role {
            Role::Body => Vec::new(),
            Role::Input | Role::Incidental => {
                claim.counterpart.iter().chain(heirs).copied().collect()
            }
            Role::Fixture => (0..self.0.len()).collect(),
        };
        if sharing.iter().any(|&test| self.0[test].has_answer(wanted)) {
            return None;
        }
        let Some(theirs) = self.take_nearest(wanted, claim.counterpart, own_calls, heirs) else {
            return Some(Shortfall {
                observation: wanted,
                changes: wanted.noticed.keys().map(String::as_str).collect(),
                cause: Cause::CallIsGone,
                stand_in: claim
                    .counterpart
                    .and_then(|test| self.stand_in(wanted, test, own_calls)),
            });
        };
        let changes = if theirs.handover.value == wanted.handover.value {
            wanted.lost_in(theirs)
        } else {
            wanted.lost_in_another(theirs)
        };
        let cause = if theirs.is_relative && !wanted.is_relative {
            Cause::ComparedWithItself
        } else {
            Cause::LooserCheck
        };
        (!changes.is_empty()).then_some(Shortfall {
            observation: wanted,
            changes,
            cause,
            stand_in: None,
        })
    }

    /// A call that the original did not make, which gets the same answer from the same receiver and
    /// arguments, and is checked as closely.
    fn stand_in(
        &self,
        wanted: &Observation,
        test: usize,
        own_calls: &HashSet<Identity>,
    ) -> Option<&'a Observation> {
        self.0[test]
            .new_calls(own_calls)
            .map(|(_, theirs)| theirs)
            .take(MOST_NEW_CALLS)
            .find(|theirs| {
                theirs.handover.has_the_answer_of(&wanted.handover)
                    && wanted.lost_in(theirs).is_empty()
            })
    }

    /// The same call with a looser check or, in the test's own counterpart, a call of that method
    /// which the original did not make: its inputs have been changed.
    fn take_nearest(
        &mut self,
        wanted: &'a Observation,
        counterpart: Option<usize>,
        own_calls: &HashSet<Identity>,
        heirs: &BTreeSet<usize>,
    ) -> Option<&'a Observation> {
        let handover = &wanted.handover;
        let same_call_in = |&test: &usize| Some((test, self.0[test].same_call(wanted)?));
        let same_call = counterpart.iter().chain(heirs).find_map(same_call_in);
        let new_call = || {
            let test = counterpart?;
            let (index, _) = self.0[test]
                .new_calls(own_calls)
                .filter(|(_, theirs)| theirs.handover.is_of_same_method(handover))
                .take(MOST_NEW_CALLS)
                .min_by_key(|(_, theirs)| {
                    (
                        !wanted.lost_in_another(theirs).is_empty(),
                        theirs.handover.value != handover.value,
                    )
                })?;
            Some((test, index))
        };
        let (test, index) = same_call.or_else(new_call)?;
        self.0[test].take(index);
        Some(&self.0[test].observations[index])
    }
}

/// A getter may give way to `equals` on the whole object and the other way round, since the changes of
/// that object's fields show what is still checked.
fn shows_in_the_whole(observation: &Observation, of_its_test: &[Observation]) -> bool {
    let Some((whole, field)) = &observation.handover.part_of else {
        return false;
    };
    let words = format!("in field {field}");
    let mut changes = of_its_test[*whole].noticed.keys();
    changes.any(|change| change.contains(&words))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::observation::tests::observation;

    fn exact(input: &str) -> Observation {
        observation(input, &[("a", 1), ("b", 1)])
    }

    /// For each original, which is the counterpart's namesake where there is one: its heirs and causes.
    fn outcome(
        originals: &[&[Observation]],
        candidates: &[&[Observation]],
    ) -> Vec<(Vec<usize>, Vec<Cause>)> {
        let claim = |(index, observations)| Claim {
            observations,
            counterpart: (index < candidates.len()).then_some(index),
        };
        let claims: Vec<_> = originals.iter().copied().enumerate().map(claim).collect();
        let summary = |matched: Matched| {
            let causes = matched.shortfalls.iter().map(|it| it.cause).collect();
            (matched.heirs.into_iter().collect(), causes)
        };
        match_up(&claims, candidates)
            .into_iter()
            .map(summary)
            .collect()
    }

    #[test]
    fn a_check_may_move_to_a_new_test_but_only_on_the_same_input() {
        let original: &[&[_]] = &[&[exact("x"), exact("y")]];
        assert_eq!(
            outcome(original, &[&[exact("x")], &[exact("y")]]),
            [(vec![1], vec![])]
        );
        assert_eq!(
            outcome(original, &[&[exact("x")], &[exact("z")]]),
            [(vec![], vec![Cause::CallIsGone])]
        );
    }

    #[test]
    fn another_tests_own_check_does_not_make_up_for_a_looser_one() {
        let loose = observation("x", &[("a", 1)]);
        assert_eq!(
            outcome(&[&[exact("x")], &[exact("x")]], &[&[loose], &[exact("x")]]),
            [(vec![], vec![Cause::LooserCheck]), (vec![], vec![])]
        );
    }

    #[test]
    fn two_tests_that_both_look_less_closely_are_both_blamed() {
        let loose = observation("x", &[("a", 1)]);
        let blind = observation("x", &[]);
        let both = (vec![], vec![Cause::LooserCheck]);
        assert_eq!(
            outcome(
                &[std::slice::from_ref(&loose), &[exact("x")]],
                &[&[blind], std::slice::from_ref(&loose)]
            ),
            [both.clone(), both]
        );
    }

    #[test]
    fn a_counterpart_may_change_an_input_if_it_looks_as_closely() {
        let original: &[&[_]] = &[&[exact("x")]];
        assert_eq!(outcome(original, &[&[exact("y")]])[0].1, []);
        let loose = observation("y", &[("a", 1), ("b", 4)]);
        assert_eq!(outcome(original, &[&[loose]])[0].1, [Cause::LooserCheck]);
    }

    #[test]
    fn a_row_answers_for_one_test_only() {
        let originals: &[&[_]] = &[&[exact("x")], &[exact("y")], &[exact("y")]];
        assert_eq!(
            outcome(originals, &[&[exact("x"), exact("y")]]),
            [
                (vec![], vec![]),
                (vec![0], vec![]),
                (vec![], vec![Cause::CallIsGone])
            ]
        );
    }
}
