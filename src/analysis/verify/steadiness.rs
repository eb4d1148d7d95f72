//! Runs the original again where the candidate seems to have lost something, since nothing that
//! the original does only sometimes is held against the candidate.

use std::collections::BTreeSet;

use anyhow::Result;
use indexmap::IndexMap;

use crate::{
    analysis::{
        flakiness,
        mutation::{Baseline, Outcome},
        suite::{Examined, achieved::Achieved},
    },
    services::jvm::{runner::Ending, test_result::TestOutcome},
};

/// The flaky ones among the original's failing tests, and among these passing ones.
pub(super) fn flaky_tests(original: &Examined, passed: &[&str]) -> Result<Vec<String>> {
    let coverage = original.coverage()?;
    let runs_alone = |test: &&str| !coverage.tests[*test].needs_siblings;
    let passed: Vec<_> = passed.iter().copied().filter(runs_alone).collect();
    let outcomes = original.outcomes()?;
    let with = |outcome| {
        let tests = outcomes
            .iter()
            .filter(move |(_, result)| result.result == outcome);
        tests.map(|(test, _)| test.as_str())
    };
    let failed: Vec<_> = with(TestOutcome::Failed).collect();
    original.step(|| {
        let runners = &original.runners(&original.built()?.testbed);
        let mut flaky = Baseline::find_flaky(runners, &passed, Ending::Passed)?;
        flaky.extend(Baseline::find_flaky(runners, &failed, Ending::Failed)?);
        flaky.extend(with(TestOutcome::Flaky).map(String::from));
        Ok(flaky)
    })
}

/// Of what each test seems to have `lost`, the part that the original does not repeat.
pub(super) fn unsteady_part(
    original: &Examined,
    lost: &IndexMap<String, Achieved>,
) -> Result<IndexMap<String, Achieved>> {
    let mut unsteady = IndexMap::<String, Achieved>::new();
    let losing = |has_lost: fn(&Achieved) -> bool| -> Vec<String> {
        let tests = lost.iter().filter(|(_, lost)| has_lost(lost));
        tests.map(|(test, _)| test.clone()).collect()
    };
    let losing_probes = losing(|lost| !lost.probes.is_empty());
    for _ in 0..flakiness::IN_A_ROW {
        if losing_probes.is_empty() {
            break;
        }
        for (test, observed) in original.observe_coverage(&losing_probes)?.tests {
            for probe in lost[&test].probes.difference(&observed.hits.probes) {
                unsteady
                    .entry(test.clone())
                    .or_default()
                    .probes
                    .insert(probe.clone());
            }
        }
    }
    let losing_kills = losing(|lost| !lost.kills.is_empty());
    if losing_kills.is_empty() {
        return Ok(unsteady);
    }
    let rows = &original.matrix()?.rows;
    // A time-out is confirmed already, and slow to repeat.
    let is_quick = |mutant: &usize| {
        rows[*mutant]
            .outcomes
            .iter()
            .all(|(_, it)| *it != Outcome::TimedOut)
    };
    let mutants: Vec<_> = Achieved::of_all(lost.values())
        .kills
        .into_iter()
        .filter(is_quick)
        .collect();
    let lapses = original.with_trial(&losing_kills, original.method_of_trial(), |trial, _| {
        trial.runners.slots().share(
            &mutants,
            || trial.runners.runner(),
            |runner, &mutant| {
                let mut lapsed = BTreeSet::new();
                for _ in 0..flakiness::IN_A_ROW {
                    let judged = trial.judge(&mut **runner, mutant)?;
                    let misses = |test: &&String| {
                        lost[*test].kills.contains(&mutant)
                            && !judged
                                .get(test.as_str())
                                .is_some_and(|it| it.outcome.is_detected())
                    };
                    lapsed.extend(losing_kills.iter().filter(misses));
                }
                Ok(lapsed)
            },
        )
    })?;
    for (mutant, tests) in mutants.into_iter().zip(lapses) {
        for test in tests {
            unsteady
                .entry(test.clone())
                .or_default()
                .kills
                .insert(mutant);
        }
    }
    Ok(unsteady)
}

/// The probes that the original passes whenever it runs as its build runs it, and the candidate
/// never does. Those that are `known` to be lost need no second look.
pub(super) fn lost_in_order(
    (original, candidate): (&Examined, &Examined),
    known: &BTreeSet<String>,
) -> Result<BTreeSet<String>> {
    let coverages = original
        .checked()?
        .coverage
        .as_ref()
        .zip(candidate.checked()?.coverage.as_ref());
    let Some((before, after)) = coverages else {
        return Ok(BTreeSet::new());
    };
    let mut lost = &(&before.probes - &after.probes) - known;
    if !lost.is_empty() {
        for probes in original.reruns(flakiness::IN_A_ROW)?.probes {
            lost = &lost & &probes;
        }
    }
    if !lost.is_empty() {
        for probes in candidate.reruns(flakiness::IN_A_ROW)?.probes {
            lost = &lost - &probes;
        }
    }
    Ok(lost)
}
