//! What a passing test achieves on the class under test: the probes that it passes and the mutants
//! that it kills.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use indexmap::IndexMap;

use super::Examined;
use crate::{
    analysis::verify::Loss,
    java::symbols,
    services::jvm::{test_result::TestOutcome, tools::jacoco::Instrumented},
};

#[derive(Clone, Default)]
pub struct Achieved {
    pub probes: BTreeSet<String>,
    pub kills: BTreeSet<usize>,
    pub ends_at_an_assumption: bool,
}

/// Turns probes and kills into the lines and mutants of the classes under test.
pub struct Accountant<'a> {
    original: &'a Examined<'a>,
    instrumented: Instrumented,
}

#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Totals {
    pub tests: u64,
    pub lines: u64,
    pub branches: u64,
    pub kills: u64,
}

impl Achieved {
    /// Of the tests that passed in every run.
    pub fn by_test(suite: &Examined) -> Result<IndexMap<String, Self>> {
        let matrix = suite.matrix()?;
        let coverage = suite.coverage()?;
        let outcomes = suite.outcomes()?;
        let of = |test: &String| {
            let achieved = Self {
                probes: coverage.tests.get(test)?.hits.probes.clone(),
                kills: matrix.kills(test).collect(),
                ends_at_an_assumption: outcomes.get(test)?.result != TestOutcome::Passed,
            };
            Some((test.clone(), achieved))
        };
        Ok(matrix.tests.iter().filter_map(of).collect())
    }

    /// The part that a test owes to its fixture alone, and that a test which has no use for the
    /// fixture may leave to others.
    pub fn by_fixture(suite: &Examined, test: &str) -> Result<Self> {
        let coverage = suite.coverage()?;
        let observed = &coverage.tests[test];
        let mut probes = &observed.hits.probes - &observed.body_hits.probes;
        // EvoSuite's scaffolding initialises every class before a test, and again after it.
        if suite.check.scaffolding.is_some() {
            probes.extend(coverage.set_up.probes.iter().cloned());
        }
        let matrix = suite.matrix()?;
        let index = matrix.tests.iter().position(|one| one == test);
        let fails_the_fixture = |mutant: &usize| {
            index.is_some_and(|index| matrix.rows[*mutant].failing_fixtures.contains(&index))
        };
        Ok(Self {
            probes,
            kills: matrix.kills(test).filter(fails_the_fixture).collect(),
            ..Self::default()
        })
    }

    /// The kills that belong to no single test.
    pub fn by_whole_classes(suite: &Examined) -> Result<Self> {
        let rows = suite.matrix()?.rows.iter().enumerate();
        Ok(Self {
            kills: rows
                .filter(|(_, row)| row.is_detected_by_no_test_alone())
                .map(|(index, _)| index)
                .collect(),
            ..Self::default()
        })
    }

    pub fn of_all<'f>(tests: impl IntoIterator<Item = &'f Self>) -> Self {
        tests.into_iter().fold(Self::default(), |mut all, test| {
            all.probes.extend(test.probes.iter().cloned());
            all.kills.extend(&test.kills);
            all
        })
    }

    pub fn shared_with(&self, other: &Self) -> Self {
        Self {
            probes: &self.probes & &other.probes,
            kills: &self.kills & &other.kills,
            ..Self::default()
        }
    }

    pub fn remove(&mut self, other: &Self) {
        self.probes.retain(|probe| !other.probes.contains(probe));
        self.kills.retain(|kill| !other.kills.contains(kill));
    }

    pub fn keeps(&self, other: &Self) -> bool {
        other.probes.is_subset(&self.probes)
            && other.kills.is_subset(&self.kills)
            && !self.gives_up_before(other)
    }

    pub fn gives_up_before(&self, other: &Self) -> bool {
        self.ends_at_an_assumption && !other.ends_at_an_assumption
    }
}

impl<'a> Accountant<'a> {
    pub fn new(original: &'a Examined<'a>) -> Result<Self> {
        Ok(Self {
            instrumented: original.step(|| original.jvm.instrument(original.check.target))?,
            original,
        })
    }

    /// Without a `test`, they are the whole suite's.
    pub fn losses(
        &self,
        test: Option<&str>,
        before: &Achieved,
        after: &Achieved,
    ) -> Result<Vec<Loss>> {
        let loss = |kind: &str, count, (class, line): (&str, u64), detail| Loss {
            test: test.map(String::from),
            lost: kind.to_owned(),
            count,
            file: format!("{}.java", symbols::split_name(symbols::top_level(class)).1),
            line: (line > 0).then_some(line),
            detail,
        };
        let mut losses = Vec::new();
        if !before.probes.is_subset(&after.probes) {
            // JaCoCo counts a line's branches without naming them: what the original adds to the
            // candidate is lost.
            let kept = self.lines(&after.probes)?;
            let both = self.lines(&(&before.probes | &after.probes))?;
            for (place, branches) in both {
                let line = (place.0.as_str(), place.1);
                losses
                    .extend((!kept.contains_key(&place)).then(|| loss(Loss::LINE, 1, line, None)));
                let fewer = branches - kept.get(&place).unwrap_or(&0);
                losses.extend((fewer > 0).then(|| loss(Loss::BRANCH, fewer, line, None)));
            }
        }
        for &index in before.kills.difference(&after.kills) {
            let mutant = &self.original.matrix()?.rows[index].mutant;
            let detail = Some(format!("{}: {}", mutant.method, mutant.description));
            losses.push(loss(Loss::KILL, 1, (&mutant.class, mutant.line), detail));
        }
        Ok(losses)
    }

    pub fn totals(&self, tests: usize, all: &Achieved) -> Result<Totals> {
        let lines = self.lines(&all.probes)?;
        Ok(Totals {
            tests: tests as u64,
            lines: lines.keys().filter(|(_, line)| *line > 0).count() as u64,
            branches: lines.values().sum(),
            kills: all.kills.len() as u64,
        })
    }

    fn lines(&self, probes: &BTreeSet<String>) -> Result<BTreeMap<(String, u64), u64>> {
        let original = self.original;
        original.step(|| original.jvm.covered_lines(&self.instrumented, probes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn achieved(probes: &[&str], kills: &[usize]) -> Achieved {
        Achieved {
            probes: probes.iter().map(|&probe| probe.to_owned()).collect(),
            kills: kills.iter().copied().collect(),
            ends_at_an_assumption: false,
        }
    }

    #[test]
    fn a_gain_never_makes_up_for_a_loss() {
        let original = achieved(&["A:0", "A:1"], &[1, 2]);
        assert!(achieved(&["A:0", "A:1", "A:2"], &[1, 2, 3]).keeps(&original));
        assert!(!achieved(&["A:0", "A:2", "A:3"], &[1, 2]).keeps(&original));
        assert!(!achieved(&["A:0", "A:1"], &[1, 3, 4]).keeps(&original));
    }

    #[test]
    fn a_test_that_newly_ends_at_an_assumption_keeps_nothing() {
        let original = achieved(&["A:0"], &[]);
        let giving_up = Achieved {
            ends_at_an_assumption: true,
            ..original.clone()
        };
        assert!(!giving_up.keeps(&original));
        assert!(original.keeps(&giving_up) && giving_up.keeps(&giving_up));
    }
}
