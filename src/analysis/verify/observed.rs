//! Compares what the tests of two suites observe, and says each confirmed loss in the user's terms.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use indexmap::IndexMap;

use super::{
    Loss, Unchecked,
    matching::{self, Cause, Claim, Shortfall},
    unmatched::Difference,
};
use crate::analysis::{
    flakiness,
    observation::{Observation, Watched},
    suite::{Examined, declarations::file_name},
};

/// So many of the changes that are lost at one place are tried for that.
const MOST_ATTEMPTS: usize = 4;

#[derive(Default)]
pub(super) struct Comparison {
    /// For each test of the original that the candidate has changed.
    pub tests: IndexMap<String, Compared>,
    /// What only a run of a whole class noticed.
    pub of_whole_classes: Vec<Loss>,
    /// Changed tests of the original that could not be watched, or whose counterparts could not.
    pub unwatched: Vec<String>,
    /// Changed tests of the original that have lost nothing that shows, with the reason to doubt them.
    pub doubts: IndexMap<String, String>,
    /// How many changes the original's changed tests were tried on.
    pub changes: u64,
}

#[derive(Default)]
pub(super) struct Compared {
    /// The candidate's other tests that have taken over some of its checks.
    pub heirs: BTreeSet<String>,
    pub losses: Vec<Loss>,
}

/// `changed` has the counterparts of the original's changed tests. `offered` are the candidate's
/// tests that may answer for them.
pub(super) fn compare(
    (original, candidate): (&Examined, &Examined),
    changed: &IndexMap<String, Option<String>>,
    offered: &[String],
) -> Result<Comparison> {
    let tests: Vec<_> = changed.keys().cloned().collect();
    let offered = if tests.is_empty() { &[] } else { offered };
    let [before, after] = original.watch_beside(&tests, candidate, offered)?;
    let mut comparison = Comparison::default();
    let mut claims = IndexMap::new();
    for (test, counterpart) in changed {
        let is_watched = counterpart.as_ref().is_none_or(|it| after.contains_key(it));
        match before.get(test) {
            Some(watched) if is_watched => {
                let claim = Claim {
                    observations: &watched.observations,
                    counterpart: counterpart.as_ref().and_then(|it| after.get_index_of(it)),
                };
                claims.insert(test, claim);
            }
            _ => comparison.unwatched.push(test.clone()),
        }
    }
    let (claimants, claims): (Vec<_>, Vec<_>) = claims.into_iter().unzip();
    let theirs: Vec<_> = after.values().map(|it| &it.observations[..]).collect();
    let matched = matching::match_up(&claims, &theirs);
    let counterparts: HashSet<_> = changed.values().flatten().collect();
    let new_tests = after
        .iter()
        .filter(|(test, _)| !counterparts.contains(test));
    let new_tests: Vec<_> = new_tests.map(|(_, watched)| watched).collect();
    let suspects: Vec<_> = claimants
        .iter()
        .zip(&matched)
        .map(|(&test, matched)| Suspect {
            tests: vec![test],
            watched: &before[test],
            shortfalls: matched
                .shortfalls
                .iter()
                .filter(|it| it.stand_in.is_none())
                .collect(),
        })
        .collect();
    for ((test, matched), lost) in claimants
        .iter()
        .zip(&matched)
        .zip(confirm(original, &suspects)?)
    {
        let mut compared = Compared::default();
        let name_of = |&heir: &usize| Some(after.get_index(heir)?.0.clone());
        compared
            .heirs
            .extend(matched.heirs.iter().filter_map(name_of));
        for (sentence, count) in lost {
            let loss = original.loss_of(test, Loss::OBSERVATION, &sentence)?;
            compared.losses.push(Loss { count, ..loss });
        }
        let successors = changed[*test].iter().chain(&compared.heirs);
        let successors: Vec<_> = successors.map(|other| &after[other]).collect();
        let answered = matched.answered(&before[*test].observations);
        let difference = Difference::between(&before[*test], &successors);
        let difference = difference.without_those_moved_to(&new_tests);
        let of_a_stand_in = matched.shortfalls.iter().find_map(doubt_of_stand_in);
        if let Some(doubt) = of_a_stand_in.or_else(|| difference.doubt(&answered)) {
            comparison.doubts.insert((*test).clone(), doubt);
        }
        comparison.tests.insert((*test).clone(), compared);
    }
    let tried = before
        .values()
        .flat_map(|it| &it.observations)
        .filter(|it| !it.is_inferred);
    comparison.changes = tried
        .map(|it| (it.noticed.len() + it.missed.len()) as u64)
        .sum();
    compare_whole_classes((original, candidate), changed, &mut comparison)?;
    Ok(comparison)
}

/// Only what a test is handed directly is changed, so nothing shows whether the one method relies on the other.
fn doubt_of_stand_in(shortfall: &Shortfall) -> Option<String> {
    Some(format!(
        "{} its check of the answer {}, and checks the same answer {}",
        Unchecked::NO_MATCH,
        shortfall.observation.handover.source(),
        shortfall.stand_in?.handover.source()
    ))
}

/// Tests that lean on each other, and runners that check a class at its end.
fn compare_whole_classes(
    (original, candidate): (&Examined, &Examined),
    changed: &IndexMap<String, Option<String>>,
    comparison: &mut Comparison,
) -> Result<()> {
    let classes = original.watch_whole_classes()?;
    if classes.is_empty() {
        return Ok(());
    }
    let their_classes = candidate.watch_whole_classes()?;
    let alone = candidate.watch(&candidate.passing()?)?;
    let together: Vec<_> = their_classes
        .iter()
        .flat_map(|(_, it)| it.observations.clone())
        .collect();
    let together = [&together[..]];
    let claims: Vec<_> = classes
        .iter()
        .map(|(_, watched)| Claim {
            observations: &watched.observations,
            counterpart: Some(0),
        })
        .collect();
    // The candidate's classes were tried only on what its single tests do not show.
    let is_noticed_alone = |wanted: &Observation| {
        let was_tried = together[0].iter().any(|theirs| {
            theirs.handover.is_same_as(&wanted.handover) && !theirs.handover.site.is_empty()
        });
        let mut all = alone.values().flat_map(|watched| &watched.observations);
        !was_tried
            && all.any(|theirs| {
                theirs.handover.is_same_as(&wanted.handover) && wanted.lost_in(theirs).is_empty()
            })
    };
    let matched = matching::match_up(&claims, &together);
    let suspects: Vec<_> = classes
        .iter()
        .zip(&matched)
        .map(|((tests, watched), matched)| Suspect {
            tests: tests.iter().map(String::as_str).collect(),
            watched,
            shortfalls: matched
                .shortfalls
                .iter()
                .filter(|it| !is_noticed_alone(it.observation))
                .collect(),
        })
        .collect();
    for (sentence, count) in confirm(original, &suspects)?.into_iter().flatten() {
        comparison.of_whole_classes.push(Loss {
            test: None,
            lost: Loss::OBSERVATION.to_owned(),
            count,
            file: file_name(original.check.suite),
            line: None,
            detail: Some(sentence),
        });
    }
    let is_among = |classes: &[(Vec<String>, Watched)], test: &String| {
        classes.iter().any(|(tests, _)| tests.contains(test))
    };
    let theirs = their_classes.iter().map(|(_, watched)| watched);
    let theirs: Vec<_> = theirs.chain(alone.values()).collect();
    for ((tests, watched), matched) in classes.iter().zip(&matched) {
        let answered = matched.answered(&watched.observations);
        let doubt = Difference::between(watched, &theirs).doubt(&answered);
        let dependent = comparison.unwatched.iter().find(|it| tests.contains(it));
        comparison.doubts.extend(dependent.cloned().zip(doubt));
    }
    comparison.unwatched.retain(|test| {
        let counterpart_is_watched = changed[test]
            .as_ref()
            .is_none_or(|other| alone.contains_key(other) || is_among(&their_classes, other));
        !(is_among(&classes, test) && counterpart_is_watched)
    });
    Ok(())
}

/// Some tests of the original, and what they seem to have lost.
struct Suspect<'a> {
    tests: Vec<&'a str>,
    watched: &'a Watched,
    shortfalls: Vec<&'a Shortfall<'a>>,
}

/// For each suspect, one sentence for each place that it looks at less closely, with the number of
/// changes that are lost there.
fn confirm(original: &Examined, suspects: &[Suspect]) -> Result<Vec<Vec<(String, u64)>>> {
    if suspects.iter().all(|suspect| suspect.shortfalls.is_empty()) {
        return Ok(vec![Vec::new(); suspects.len()]);
    }
    original.with_watcher(|watcher| {
        watcher.runners.slots().share(
            suspects,
            || watcher.runners.runner(),
            |runner, suspect| {
                let mut places = IndexMap::<String, Vec<&Shortfall>>::new();
                for &shortfall in &suspect.shortfalls {
                    let source = shortfall.observation.handover.source();
                    places.entry(source).or_default().push(shortfall);
                }
                let mut sentences = Vec::new();
                for (source, shortfalls) in places {
                    let lost: Vec<_> = shortfalls
                        .iter()
                        .flat_map(|&it| it.changes.iter().map(move |&change| (it, change)))
                        .collect();
                    for &(shortfall, change) in lost.iter().take(MOST_ATTEMPTS) {
                        let observation = shortfall.observation;
                        let tests = (&suspect.tests[..], suspect.watched);
                        // A row past the first few stands for itself: what was inferred cannot be made.
                        if observation.is_inferred
                            || watcher.confirms(
                                &mut **runner,
                                tests,
                                (observation, change),
                                flakiness::IN_A_ROW,
                            )?
                        {
                            sentences.push((
                                sentence(shortfall.cause, change, &source),
                                lost.len() as u64,
                            ));
                            break;
                        }
                    }
                }
                Ok(sentences)
            },
        )
    })
}

fn sentence(cause: Cause, change: &str, source: &str) -> String {
    let because = match cause {
        Cause::LooserCheck => "",
        Cause::ComparedWithItself => ", since it compares that method only with itself",
        Cause::CallIsGone => ", since one of those calls is gone",
    };
    format!("no longer notices {change} {source}{because}")
}
