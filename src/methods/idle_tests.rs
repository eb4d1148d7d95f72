//! Drops the tests that add nothing to the others, and those that only pass on this machine.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap},
};

use anyhow::Result;

use crate::{
    analysis::suite::Examined,
    java::Method,
    methods::{prune, strengthen::detected},
};

/// What some tests kill, cover and observe.
#[derive(Clone, Default)]
pub struct Achieved {
    pub kills: BTreeSet<usize>,
    lines: BTreeSet<u64>,
    /// A method of the subject, what it hands over, and a change to that which is noticed.
    observations: BTreeSet<[String; 3]>,
}

/// What a test must add in order to stay.
#[derive(Clone, Copy, PartialEq)]
pub enum Worth {
    KillOrLine,
    KillLineOrObservation,
}

impl Achieved {
    /// Adds the kills and lines of a suite.
    pub fn add_suite(&mut self, suite: &Examined) -> Result<()> {
        if !suite.passing()?.is_empty() {
            let lines = suite.lines_by_test()?.into_iter();
            self.lines.extend(lines.flat_map(|(_, lines)| lines));
            self.kills.extend(detected(suite.matrix()?));
        }
        Ok(())
    }

    fn add(&mut self, other: Self) {
        self.kills.extend(other.kills);
        self.lines.extend(other.lines);
        self.observations.extend(other.observations);
    }

    fn beyond(&self, other: &Self) -> [usize; 3] {
        [
            self.kills.difference(&other.kills).count(),
            self.lines.difference(&other.lines).count(),
            self.observations.difference(&other.observations).count(),
        ]
    }
}

/// The suite with few of its tests, which add all that it has beyond what was achieved `before`. A test
/// stays unless it `may_go`, and so does one that fails, since nothing is known of what that adds.
pub fn without_idle_tests(
    examined: &Examined,
    before: &Achieved,
    worth: Worth,
    may_go: impl Fn(Method) -> bool,
) -> Result<String> {
    let passing = examined.passing()?;
    let steady = examined.passing_elsewhere(&passing)?;
    let mut have = before.clone();
    let mut open = Vec::new();
    let mut dropped = Vec::new();
    for (id, achieved) in by_test(examined, worth)? {
        match examined.method(&id).filter(|&test| may_go(test)) {
            None => have.add(achieved),
            Some(test) if steady.contains(&id) => open.push((test.node, achieved)),
            Some(test) => dropped.push(test.node),
        }
    }
    loop {
        let merit = |&at: &usize| (open[at].1.beyond(&have), Reverse(open[at].0.text().len()));
        let best = (0..open.len()).max_by_key(merit);
        match best.filter(|at| merit(at).0 != [0; 3]) {
            Some(best) => have.add(open.remove(best).1),
            None => break,
        }
    }
    dropped.extend(open.into_iter().map(|(test, _)| test));
    Ok(prune::without(examined.check.suite.source.text(), &dropped))
}

/// For each passing test.
fn by_test(examined: &Examined, worth: Worth) -> Result<Vec<(String, Achieved)>> {
    let passing = examined.passing()?;
    if passing.is_empty() {
        return Ok(Vec::new());
    }
    let matrix = examined.matrix()?;
    let mut lines = HashMap::<_, _>::from_iter(examined.lines_by_test()?);
    let watched = match worth {
        Worth::KillOrLine => Default::default(),
        Worth::KillLineOrObservation => examined.watch(&passing)?,
    };
    let of_test = |test: String| {
        let mut observations = BTreeSet::new();
        for seen in watched.get(&test).iter().flat_map(|it| &it.observations) {
            let (method, place) = (&seen.handover.method, &seen.handover.place);
            let changes = seen.noticed.keys();
            observations.extend(changes.map(|change| [method, place, change].map(String::clone)));
        }
        let achieved = Achieved {
            kills: BTreeSet::from_iter(matrix.kills(&test)),
            lines: lines.remove(&test).unwrap_or_default(),
            observations,
        };
        (test, achieved)
    };
    Ok(passing.into_iter().map(of_test).collect())
}
