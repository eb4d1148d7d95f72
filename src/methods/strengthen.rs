//! Assertions that are found by running a suite: what its values are, and on which mutants they
//! differ.
//! It never asks a model.
//!
//! Invariant: an assertion is offered or added only after a suite that holds it has compiled and
//! passed.

mod edit;
mod observation;
mod probes;
mod steps;
mod strip;

use std::{cmp::Reverse, collections::BTreeSet};

use anyhow::Result;

use self::{
    edit::Edited,
    observation::Candidate,
    probes::{Place, Probe},
};
pub use self::{
    observation::assertion_of,
    steps::{Strengthening, is_in_first_half},
    strip::strip,
};
use crate::{
    analysis::{
        asserts::{Predictor, focal::Focals},
        mutation::Matrix,
        suite::Examined,
    },
    java::{Call, Method, Source, Suite, symbols::Symbols, test_id},
};

/// Raise it when a change could alter a strengthened suite.
pub const VERSION: u32 = 5;
/// How often other assertions are chosen in the place of those that did not hold.
const MOST_CHOICES: usize = 4;

pub struct Strengthener<'a> {
    pub original: &'a Examined<'a>,
    pub symbols: &'a Symbols,
    pub focals: &'a Focals<'a>,
    pub model: &'a dyn Predictor,
}

pub struct Suggestion {
    /// Its test's place in the suite.
    pub test: usize,
    pub assertion: String,
    /// It goes after this line, or takes the place of the call there.
    pub line: usize,
    pub replaces: bool,
    /// Of the mutants that the suite lets live.
    pub new_kills: usize,
}

impl Strengthener<'_> {
    /// The suite with assertions for the living mutants that `counts`, and one for each test that
    /// had none.
    /// Also returns how many there are.
    pub fn strengthen(&self, counts: &dyn Fn(usize) -> bool) -> Result<(String, u64)> {
        let all = self.candidates(counts)?;
        let mut open: Vec<_> = all.iter().collect();
        let mut chosen = self.choose(&open);
        for round in 1.. {
            let unsound = self.unsound(&chosen)?;
            if unsound.is_empty() {
                break;
            }
            [&mut open, &mut chosen]
                .into_iter()
                .for_each(|all| all.retain(|it| !unsound.contains(&it.number)));
            if round < MOST_CHOICES {
                chosen = self.choose(&open);
            }
        }
        Ok((self.with(&chosen).text, chosen.len() as u64))
    }

    /// Up to `count` for each of the `tests`, those with the most new kills first. Each is tried
    /// alone in its test.
    pub fn suggest(&self, tests: &[usize], count: usize) -> Result<Vec<Suggestion>> {
        let mut all = self.candidates(&|_| true)?;
        let suite = self.original.check.suite;
        let unspaced = |text: &str| text.split_whitespace().collect::<String>();
        let is_there = |it: &Candidate| {
            unspaced(suite.tests[it.probe.test].node.text()).contains(&unspaced(&it.assertion))
        };
        // In another place, an assertion that the test has may kill more.
        all.retain(|it| tests.contains(&it.probe.test) && !(it.kills.is_empty() && is_there(it)));
        all.sort_by_key(|it| (it.probe.test, Reverse((it.kills.len(), it.appeal()))));
        all.dedup_by(|a, b| a.probe.test == b.probe.test && a.assertion == b.assertion);
        let mut found = Vec::new();
        for rank in 0..count {
            let mut chosen: Vec<_> = all
                .chunk_by(|a, b| a.probe.test == b.probe.test)
                .filter_map(|own| own.get(rank))
                .collect();
            while let Some(unsound) =
                Some(self.unsound(&chosen)?).filter(|unsound| !unsound.is_empty())
            {
                chosen.retain(|it| !unsound.contains(&it.number));
            }
            if chosen.is_empty() {
                continue;
            }
            let before = detected(self.original.matrix()?);
            let after = self.examine(&self.with(&chosen).text, |it| it.matrix().cloned())?;
            found.extend(chosen.iter().map(
                |Candidate {
                     probe, assertion, ..
                 }| {
                    Suggestion {
                        test: probe.test,
                        assertion: assertion.clone(),
                        line: suite.source.text()[..probe.range.start]
                            .matches('\n')
                            .count()
                            + 1,
                        replaces: probe.place == Place::Call,
                        new_kills: after
                            .kills(&self.id(probe.test))
                            .filter(|mutant| !before.contains(mutant))
                            .count(),
                    }
                },
            ));
        }
        found.sort_by_key(|it| (it.test, Reverse(it.new_kills)));
        Ok(found)
    }

    /// A greedy cover of the mutants. A test that asserts nothing is owed an assertion, and a
    /// `fail` in each `try`.
    fn choose<'c>(&self, open: &[&'c Candidate]) -> Vec<&'c Candidate> {
        let mut chosen = Vec::<&Candidate>::new();
        let mut killed = BTreeSet::new();
        let asserts = |test: &Method| {
            test.node
                .descendants()
                .filter_map(Call::from_node)
                .any(Call::is_assertion)
        };
        let had_none: Vec<_> = self
            .original
            .check
            .suite
            .tests
            .iter()
            .map(|test| !asserts(test))
            .collect();
        let mut added = vec![0; had_none.len()];
        loop {
            let is_fail = |it: &Candidate| it.probe.place == Place::Unreached;
            let is_owed = |it: &Candidate| {
                added[it.probe.test] == 0
                    || is_fail(it) && chosen.iter().all(|other| other.number != it.number)
            };
            let need = |it: &Candidate| {
                (
                    it.kills.difference(&killed).count(),
                    had_none[it.probe.test] && is_owed(it),
                )
            };
            // Spread over the tests, so that none gets all the getters.
            let fit = |it: &Candidate| {
                (
                    is_fail(it),
                    it.is_direct(),
                    it.probe.rank.is_some(),
                    Reverse(added[it.probe.test]),
                )
            };
            let needed = open.iter().filter(|it| need(it) > (0, false));
            let Some(best) =
                needed.max_by_key(|it| (need(it), fit(it), it.kills.len(), it.appeal()))
            else {
                break;
            };
            killed.extend(&best.kills);
            added[best.probe.test] += 1;
            chosen.push(best);
        }
        chosen.sort_by_key(|it| it.number);
        chosen
    }

    /// Those to blame if the suite with them does not compile, or fails a test that passed.
    fn unsound(&self, chosen: &[&Candidate]) -> Result<BTreeSet<usize>> {
        if chosen.is_empty() {
            return Ok(BTreeSet::new());
        }
        let edited = self.with(chosen);
        let (errors, passing) = self.examine(&edited.text, |it| {
            Ok((it.checked()?.compile_errors.clone(), it.passing()?))
        })?;
        let failing: Vec<_> = self
            .original
            .passing()?
            .into_iter()
            .filter(|test| !passing.contains(test))
            .collect();
        if errors.is_empty() && failing.is_empty() {
            return Ok(BTreeSet::new());
        }
        let those = |holds: &dyn Fn(&Probe) -> bool| {
            chosen
                .iter()
                .filter(|it| holds(&it.probe))
                .map(|it| it.number)
                .collect()
        };
        let fails = |probe: &Probe| errors.is_empty() && failing.contains(&self.id(probe.test));
        // Only a call that we add can change what happens, in its own test or in a later one.
        let suspects: [BTreeSet<_>; 5] = [
            edited.blamed(&errors),
            those(&|probe| fails(probe) && probe.place == Place::End),
            those(&fails),
            those(&|probe| probe.place == Place::End),
            those(&|_| true),
        ];
        Ok(suspects
            .into_iter()
            .find(|some| !some.is_empty())
            .unwrap_or_default())
    }

    fn with(&self, chosen: &[&Candidate]) -> Edited {
        edit::apply(
            self.original.check.suite.source.text(),
            chosen
                .iter()
                .map(|it| (it.number, &it.probe, it.assertion.clone())),
        )
    }

    fn examine<T>(&self, text: &str, ask: impl FnOnce(&Examined) -> Result<T>) -> Result<T> {
        examine(self.original, text, ask)
    }

    /// As `class#method`.
    fn id(&self, test: usize) -> String {
        let suite = self.original.check.suite;
        test_id::of_declared(suite.source, suite.tests[test]).unwrap_or_default()
    }
}

/// Asks something of another form of a suite.
pub fn examine<T>(
    original: &Examined,
    text: &str,
    ask: impl FnOnce(&Examined) -> Result<T>,
) -> Result<T> {
    let source = Source::parse(text)?;
    ask(&original.with_suite(&Suite::of(&source))?)
}

/// The mutants that a suite kills or times out on.
pub fn detected(matrix: &Matrix) -> BTreeSet<usize> {
    matrix
        .rows
        .iter()
        .enumerate()
        .filter(|(_, row)| row.outcome().is_detected())
        .map(|(mutant, _)| mutant)
        .collect()
}
