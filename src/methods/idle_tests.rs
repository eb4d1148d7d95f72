//! Drops the tests that add nothing to the others, and those that only pass on this machine.

use std::{cmp::Reverse, collections::BTreeSet};

use anyhow::Result;

use crate::{
    analysis::suite::{Examined, achieved::Achieved},
    base::iter::greedy_cover,
    java::Method,
    methods::prune,
};

/// What a test must add in order to stay.
#[derive(Clone, Copy, PartialEq)]
pub enum Worth {
    KillOrCoverage,
    KillCoverageOrObservation,
}

/// One thing that a test does for its suite.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Merit {
    Kill(usize),
    Probe(String),
    /// A method of the subject, what it hands over, and a change to that which the test notices.
    Observation([String; 3]),
}

/// The suite with few of its tests, which add all that it has beyond what was achieved `before`. A test
/// stays unless it `may_go`, and so does one that fails, since nothing is known of what that adds.
pub fn without_idle_tests(
    examined: &Examined,
    before: &Achieved,
    worth: Worth,
    may_go: impl Fn(Method) -> bool,
) -> Result<String> {
    let text = examined.check.suite.source.text();
    let passing = examined.passing()?;
    if passing.is_empty() {
        return Ok(text.to_owned());
    }
    let steady = examined.passing_elsewhere(&passing)?;
    let mut have = merits(before);
    let mut open = Vec::new();
    let mut dropped = Vec::new();
    for (id, merits) in merits_by_test(examined, worth)? {
        match examined.method(&id).filter(|&test| may_go(test)) {
            None => have.extend(merits),
            Some(test) if steady.contains(&id) => open.push((test.node, merits)),
            Some(test) => dropped.push(test.node),
        }
    }
    let (tests, merits): (Vec<_>, Vec<_>) = open.into_iter().unzip();
    let kept = greedy_cover(&merits, have, |at, gain| {
        let kills = gain.iter().filter(|it| matches!(it, Merit::Kill(_)));
        (kills.count(), gain.len(), Reverse(tests[at].text().len()))
    });
    let idle = (0..tests.len()).filter(|at| !kept.contains(at));
    dropped.extend(idle.map(|at| tests[at]));
    Ok(prune::without(text, &dropped))
}

fn merits(achieved: &Achieved) -> BTreeSet<Merit> {
    let kills = achieved.kills.iter().copied().map(Merit::Kill);
    let probes = achieved.probes.iter().cloned().map(Merit::Probe);
    kills.chain(probes).collect()
}

fn merits_by_test(examined: &Examined, worth: Worth) -> Result<Vec<(String, BTreeSet<Merit>)>> {
    let watched = match worth {
        Worth::KillOrCoverage => Default::default(),
        Worth::KillCoverageOrObservation => examined.watch(&examined.passing()?)?,
    };
    let of_test = |(test, achieved): (String, Achieved)| {
        let mut merits = merits(&achieved);
        for seen in watched.get(&test).iter().flat_map(|it| &it.observations) {
            let (method, place) = (&seen.handover.method, &seen.handover.place);
            let noticed = |change| Merit::Observation([method, place, change].map(String::clone));
            merits.extend(seen.noticed.keys().map(noticed));
        }
        (test, merits)
    };
    Ok(Achieved::by_test(examined)?
        .into_iter()
        .map(of_test)
        .collect())
}
