//! What a verification found, and the verdict that follows from it.

use serde::{Deserialize, Serialize};

use super::{Loss, Outdated, Unchecked};
use crate::{analysis::suite::Totals, java::test_id};

/// From the best to the worst.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Preservation {
    Preserved,
    /// The user has named every test that has lost something or is in doubt.
    Accepted,
    #[default]
    Unknown,
    NotPreserved,
}

/// What it took to tell, cheapest first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Proof {
    /// The candidate has no passing test.
    Tests,
    /// The class files are the same but for names, and both suites pass.
    SameBytecode,
    /// The class has no mutants, and hands nothing to a changed test.
    Coverage,
    Mutants,
    /// The tests start an application, and so no mutant is run. It comes last so that the verdict on
    /// several classes says so.
    Observations,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Verification {
    pub verdict: Preservation,
    pub proof: Option<Proof>,
    /// Why the verdict is unknown, or why the candidate has no passing test.
    pub reason: Option<String>,
    /// One for each test that passes reliably in the original.
    pub tests: Vec<Counterpart>,
    pub unchecked: Vec<Unchecked>,
    /// The tests that the candidate adds and that do not pass.
    pub new_failures: Vec<Loss>,
    /// Tests of the original whose verdict, coverage or kills vary from run to run.
    pub flaky: Vec<String>,
    /// It needs coverage and mutants to have run.
    pub suite: Option<SuiteView>,
    /// Tests that passed on an earlier version of the main code, and had to change with it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outdated: Vec<Outdated>,
    /// Tests whose losses and doubts the user has accepted, and that are listed nowhere else.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accepted: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counterpart {
    pub original: String,
    pub candidate: Option<String>,
    pub losses: Vec<Loss>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SuiteView {
    /// Both are `None` where only the changed tests ran on the mutants.
    pub original: Option<Totals>,
    pub candidate: Option<Totals>,
    pub mutants: u64,
    /// How many changes to what the subject hands over were tried on the original's changed tests.
    pub changes: u64,
    /// What the original has, and no test of the candidate.
    pub losses: Vec<Loss>,
}

impl Verification {
    pub fn unknown(reason: String) -> Self {
        Self {
            reason: Some(reason),
            ..Self::default()
        }
    }

    /// Whether it has a loss of this test, or a doubt about it.
    pub(super) fn names(&self, test: &str) -> bool {
        let has_lost = |it: &Counterpart| it.original == test && !it.losses.is_empty();
        self.tests.iter().any(has_lost) || self.unchecked.iter().any(|it| it.test == test)
    }

    /// Gives the verdict on the losses and the unchecked tests.
    pub(super) fn judged(self) -> Self {
        if self.tests.is_empty() && self.losses().next().is_none() {
            return self.in_doubt("no test of the original passes reliably".to_owned());
        }
        self.judged_as_a_part()
    }

    /// The same for a part of a suite, which need not have any test to compare.
    pub fn judged_as_a_part(self) -> Self {
        let changed: Vec<_> = self
            .unchecked
            .iter()
            .filter(|test| test.is_changed)
            .map(|test| format!("{}, which {}", test.test, test.why))
            .collect();
        let reason = if self.losses().next().is_some() {
            return Self {
                verdict: Preservation::NotPreserved,
                ..self
            };
        } else if !changed.is_empty() {
            format!("the candidate changes {}", changed.join("; "))
        } else if self.proof == Some(Proof::Coverage) {
            "the class has no mutants, so a lost assertion would not show".to_owned()
        } else {
            return Self {
                verdict: Preservation::Preserved,
                ..self
            };
        };
        self.in_doubt(reason)
    }

    fn in_doubt(self, reason: String) -> Self {
        Self {
            verdict: Preservation::Unknown,
            proof: None,
            reason: Some(reason),
            ..self
        }
    }

    /// For work that did not come to its end. A loss that was found until then stands.
    pub fn stop_early(&mut self, why: &str) {
        if self.verdict == Preservation::NotPreserved {
            self.unchecked.push(Unchecked::changed("the rest", why));
            return;
        }
        let reasons = self.reason.take().into_iter().chain([why.to_owned()]);
        *self = std::mem::take(self).in_doubt(Vec::from_iter(reasons).join("; "));
    }

    /// One verdict on the suites of several classes, each with the name of its own test class.
    pub fn of_several(parts: Vec<(String, Self)>) -> Self {
        let worst = parts.iter().map(|(_, part)| part.verdict).max();
        let mut all = Self {
            verdict: worst.unwrap_or(Preservation::Preserved),
            ..Self::default()
        };
        let mut reasons = Vec::new();
        for (class, mut part) in parts {
            part.name_tests_in(&class);
            if part.verdict == all.verdict {
                reasons.extend(part.reason.map(|reason| format!("{class}: {reason}")));
            }
            all.proof = all.proof.max(part.proof);
            all.tests.extend(part.tests);
            all.unchecked.extend(part.unchecked);
            all.new_failures.extend(part.new_failures);
            all.flaky.extend(part.flaky);
            all.outdated.extend(part.outdated);
            all.accepted.extend(part.accepted);
            match (&mut all.suite, part.suite) {
                (Some(sum), Some(view)) => sum.add(view),
                (None, view) => all.suite = view,
                (Some(_), None) => {}
            }
        }
        all.proof.take_if(|_| all.verdict == Preservation::Unknown);
        all.reason = (!reasons.is_empty()).then(|| reasons.join("; "));
        all
    }

    /// Writes `class#` before each test that lacks its class.
    fn name_tests_in(&mut self, class: &str) {
        let mut names = Vec::new();
        let mut losses = Vec::from_iter(&mut self.new_failures);
        for test in &mut self.tests {
            names.push(&mut test.original);
            names.extend(&mut test.candidate);
            losses.extend(&mut test.losses);
        }
        names.extend(losses.into_iter().flat_map(|loss| &mut loss.test));
        names.extend(self.unchecked.iter_mut().map(|it| &mut it.test));
        names.extend(&mut self.flaky);
        names.extend(self.outdated.iter_mut().map(|it| &mut it.test));
        names.extend(&mut self.accepted);
        for name in names
            .into_iter()
            .filter(|name| !test_id::is_whole(name) && !name.contains('.') && *name != class)
        {
            *name = test_id::of(class, name);
        }
    }

    /// Each test's losses, the candidate's new failures, then the suite's losses.
    pub fn losses(&self) -> impl Iterator<Item = &Loss> {
        self.tests
            .iter()
            .flat_map(|test| &test.losses)
            .chain(&self.new_failures)
            .chain(self.suite.iter().flat_map(|suite| &suite.losses))
    }

    pub fn tests_preserved(&self) -> usize {
        self.tests
            .iter()
            .filter(|test| test.losses.is_empty())
            .count()
    }

    /// How many lines, branches or kills the suite as a whole has lost; `None` if that was not
    /// measured.
    pub fn lost(&self, kind: &str) -> Option<u64> {
        match &self.suite {
            Some(suite) => Some(
                suite
                    .losses
                    .iter()
                    .filter(|loss| loss.lost == kind)
                    .map(|loss| loss.count)
                    .sum(),
            ),
            None => (self.proof == Some(Proof::SameBytecode)).then_some(0),
        }
    }

    /// How many changes some test no longer notices; `None` if that was not measured.
    pub fn observations_lost(&self) -> Option<u64> {
        self.lost(Loss::OBSERVATION)?;
        let lost = self.losses().filter(|loss| loss.lost == Loss::OBSERVATION);
        Some(lost.map(|loss| loss.count).sum())
    }
}

impl SuiteView {
    fn add(&mut self, other: Self) {
        let sum = |own: Option<Totals>, more: Option<Totals>| {
            let (own, more) = own.zip(more)?;
            Some(Totals {
                tests: own.tests + more.tests,
                lines: own.lines + more.lines,
                branches: own.branches + more.branches,
                kills: own.kills + more.kills,
            })
        };
        self.original = sum(self.original.take(), other.original);
        self.candidate = sum(self.candidate.take(), other.candidate);
        self.mutants += other.mutants;
        self.changes += other.changes;
        self.losses.extend(other.losses);
    }
}
