//! The mutation matrix: which test kills, survives or times out on which mutant, and the scores
//! that follow, as Veloso and Hora define them.
//! It never starts a JVM itself, but asks a `Runner`.
//!
//! Invariant: only a test's own failure or time-out is a kill. What load, a neighbouring mutant or
//! the harness could have caused is confirmed, or is an error.

mod baseline;
mod control;
mod edits;
mod judging;
mod memory;
mod order;
mod project;
mod test_class;
#[cfg(test)]
mod tests;
mod tracing;
mod trial;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

pub use self::{
    baseline::{Baseline, Observed, by_class},
    edits::{Code, Outline, Part},
    memory::{Memory, Run, Survey, Turn},
    order::Order,
    project::{Fate, ID_DIGITS, Listed, Mutated, MutatedFile, TestPlace},
    trial::{Finished, Method, Trial},
};
use crate::{base::row::Datum, services::jvm::tools::pit::Mutant};

/// Raise it when a change could alter a stored matrix or verdict.
pub const VERSION: u32 = 9;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Killed,
    TimedOut,
    /// The JVM ended, or the mutant could not be loaded.
    Error,
    Survived,
    /// Of a mutant: no test reaches it.
    NotCovered,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Matrix {
    /// The passing tests, as `class#method`.
    pub tests: Vec<String>,
    /// Passed once, but not every time. They are in no row.
    pub flaky: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(Default))]
pub struct Row {
    pub mutant: Mutant,
    /// For the tests that reach it or detect it, by their index.
    pub outcomes: Vec<(usize, Outcome)>,
    /// The tests that it fails before their bodies begin.
    pub failing_fixtures: Vec<usize>,
    /// The tests that do not reach it, and fail on what a test before them has left.
    pub failing_on_leftovers: Vec<usize>,
}

/// One test's part of a matrix. Mutants are named by their index.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Column {
    outcomes: Vec<(usize, Outcome)>,
    failing_fixtures: Vec<usize>,
}

/// How many mutants had each outcome, for a suite or for one test.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally([u64; 5]);

impl Outcome {
    pub fn is_detected(self) -> bool {
        matches!(self, Self::Killed | Self::TimedOut)
    }
}

impl Row {
    /// Those of the tests that reach the mutant.
    fn own_outcomes(&self) -> impl Iterator<Item = (usize, Outcome)> {
        let is_own = |(test, _): &(usize, _)| !self.failing_on_leftovers.contains(test);
        self.outcomes.iter().copied().filter(is_own)
    }

    /// Whether it is detected only because of what one test leaves for another.
    pub fn is_detected_by_no_test_alone(&self) -> bool {
        let mut own = self.own_outcomes();
        self.outcome().is_detected() && !own.any(|(_, outcome)| outcome.is_detected())
    }

    /// The suite's outcome.
    pub fn outcome(&self) -> Outcome {
        self.outcomes
            .iter()
            .map(|&(_, outcome)| outcome)
            .min()
            .unwrap_or(Outcome::NotCovered)
    }
}

impl Matrix {
    pub const PAIR_COLUMNS: [&str; 10] = [
        "mutant",
        "class",
        "line",
        "method",
        "descriptor",
        "mutator",
        "indexes",
        "description",
        "test",
        "outcome",
    ];

    /// What each test does to the mutants, by the test's name.
    pub fn columns(&self) -> HashMap<String, Column> {
        let mut columns = vec![Column::default(); self.tests.len()];
        for (mutant, row) in self.rows.iter().enumerate() {
            for (test, outcome) in row.own_outcomes() {
                columns[test].outcomes.push((mutant, outcome));
            }
            for &test in &row.failing_fixtures {
                columns[test].failing_fixtures.push(mutant);
            }
        }
        self.tests.iter().cloned().zip(columns).collect()
    }

    /// The same mutants and flaky tests, with these tests in place of its own.
    pub fn with_columns(mut self, columns: Vec<(String, Column)>) -> Self {
        self.tests.clear();
        for row in &mut self.rows {
            row.outcomes.clear();
            row.failing_fixtures.clear();
            row.failing_on_leftovers.clear();
        }
        for (index, (test, column)) in columns.into_iter().enumerate() {
            self.tests.push(test);
            for (mutant, outcome) in column.outcomes {
                self.rows[mutant].outcomes.push((index, outcome));
            }
            for mutant in column.failing_fixtures {
                self.rows[mutant].failing_fixtures.push(index);
            }
        }
        self
    }

    pub fn suite_tally(&self) -> Tally {
        self.rows.iter().map(Row::outcome).collect()
    }

    /// In the order of [`Self::tests`].
    pub fn test_tallies(&self) -> Vec<Tally> {
        let mut tallies = vec![Tally::default(); self.tests.len()];
        for &(test, outcome) in self.rows.iter().flat_map(|row| &row.outcomes) {
            tallies[test].add(outcome);
        }
        tallies
    }

    /// The mutants that a test reaches, and kills or times out on.
    pub fn kills(&self, test: &str) -> impl Iterator<Item = usize> {
        let index = self.tests.iter().position(|one| one == test);
        let kills = move |row: &Row| {
            row.own_outcomes()
                .any(|(test, outcome)| Some(test) == index && outcome.is_detected())
        };
        self.rows
            .iter()
            .enumerate()
            .filter(move |(_, row)| kills(row))
            .map(|(mutant, _)| mutant)
    }

    /// A row of [`Self::PAIR_COLUMNS`] for each mutant and test that reaches it, and one for a
    /// mutant that none reaches.
    pub fn pairs(&self, name_of: impl Fn(&str) -> String) -> Vec<Vec<Datum>> {
        let mut pairs = Vec::new();
        for (number, row) in (1_u64..).zip(&self.rows) {
            let mutant = &row.mutant;
            let named = row
                .outcomes
                .iter()
                .map(|&(test, outcome)| (Some(name_of(&self.tests[test])), outcome));
            let is_of_no_test = row.outcomes.is_empty();
            for (test, outcome) in named.chain(is_of_no_test.then_some((None, row.outcome()))) {
                let texts = [
                    &mutant.method,
                    &mutant.descriptor,
                    &mutant.mutator,
                    &mutant.indexes,
                    &mutant.description,
                ];
                let head = [
                    number.into(),
                    mutant.class.clone().into(),
                    mutant.line.into(),
                ]
                .into_iter();
                let texts = texts.map(|text| Datum::from(text.clone()));
                pairs.push(
                    head.chain(texts)
                        .chain([test.into(), outcome.to_string().into()])
                        .collect(),
                );
            }
        }
        pairs
    }
}

impl Tally {
    pub fn add(&mut self, outcome: Outcome) {
        self.0[outcome as usize] += 1;
    }

    pub fn count(self, outcome: Outcome) -> u64 {
        self.0[outcome as usize]
    }

    pub fn total(self) -> u64 {
        self.0.iter().sum()
    }

    pub fn detected(self) -> u64 {
        self.count(Outcome::Killed) + self.count(Outcome::TimedOut)
    }

    /// Kills and time-outs over all mutants.
    pub fn suite_score(self) -> Option<f64> {
        (self.total() > 0).then(|| self.detected() as f64 / self.total() as f64)
    }

    /// Kills over the mutants that the test kills or survives.
    pub fn test_score(self) -> Option<f64> {
        let judged = self.count(Outcome::Killed) + self.count(Outcome::Survived);
        (judged > 0).then(|| self.count(Outcome::Killed) as f64 / judged as f64)
    }
}

impl FromIterator<Outcome> for Tally {
    fn from_iter<I: IntoIterator<Item = Outcome>>(outcomes: I) -> Self {
        let mut tally = Self::default();
        outcomes.into_iter().for_each(|outcome| tally.add(outcome));
        tally
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, more| {
            Self(std::array::from_fn(|index| sum.0[index] + more.0[index]))
        })
    }
}
