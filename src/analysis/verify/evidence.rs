//! Compares two suites test by test, on what each test covers and kills.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use indexmap::{IndexMap, IndexSet};

use super::{
    Counterpart, Examined, Preservation, Proof, SuiteView, Totals, Verification,
    pairing::{self, Relation},
};
use crate::{
    analysis::{
        mutation::{Baseline, Outcome},
        verify::Loss,
    },
    java::{Node, symbols},
    services::jvm::{jacoco::Instrumented, test_result::TestOutcome, worker::Ending},
};

/// How often the original must repeat what a counterpart lacks, before the counterpart is blamed.
const CONFIRMATIONS: usize = 5;

/// What a passing test achieves.
#[derive(Clone, Default)]
struct TestEvidence {
    probes: BTreeSet<String>,
    kills: BTreeSet<usize>,
    ends_at_an_assumption: bool,
}

pub struct Evidence<'a> {
    original: &'a Examined<'a>,
    candidate: &'a Examined<'a>,
    instrumented: Instrumented,
    before: IndexMap<String, TestEvidence>,
    /// What the original's set-up covers and the candidate keeps, which no single test is asked
    /// for.
    set_up: TestEvidence,
    /// Every test of the candidate, or why it does not pass.
    after: IndexMap<String, Result<TestEvidence, (TestOutcome, String)>>,
    flaky: IndexSet<String>,
}

impl TestEvidence {
    fn keeps(&self, other: &Self) -> bool {
        other.probes.is_subset(&self.probes)
            && other.kills.is_subset(&self.kills)
            && !self.gives_up_before(other)
    }

    fn gives_up_before(&self, other: &Self) -> bool {
        self.ends_at_an_assumption && !other.ends_at_an_assumption
    }

    fn of_all<'f>(tests: impl Iterator<Item = &'f Self>) -> Self {
        tests.fold(Self::default(), |mut all, test| {
            all.probes.extend(test.probes.iter().cloned());
            all.kills.extend(&test.kills);
            all
        })
    }
}

impl<'a> Evidence<'a> {
    pub fn gather(original: &'a Examined<'a>, candidate: &'a Examined<'a>) -> Result<Self> {
        let mut before = test_evidence(original)?;
        let mut steady = test_evidence(candidate)?;
        // EvoSuite's scaffolding initialises every class for every test. It is enough that some
        // test still does.
        let set_up = &original.coverage()?.set_up & &TestEvidence::of_all(steady.values()).probes;
        before
            .values_mut()
            .for_each(|test_evidence| test_evidence.probes.retain(|probe| !set_up.contains(probe)));
        let set_up = TestEvidence {
            probes: set_up,
            ..TestEvidence::default()
        };
        let mut after = IndexMap::new();
        for test in &candidate.checked()?.tests {
            let name = candidate.check.full_name(&test.test);
            let verdict = if test.result == TestOutcome::Passed {
                TestOutcome::Flaky
            } else {
                test.result
            };
            let found = steady
                .swap_remove(&name)
                .ok_or((verdict, test.message.clone().unwrap_or_default()));
            let known = after.entry(name).or_insert(found.clone());
            // Of the runs of a parameterised test, a failing one tells most.
            if matches!(known, Err((TestOutcome::Flaky, _))) {
                *known = found;
            }
        }
        let flaky = original
            .passing()?
            .into_iter()
            .filter(|test| !before.contains_key(test))
            .collect();
        let instrumented = original.step(|| original.jvm.instrument(original.check.target))?;
        Ok(Self {
            original,
            candidate,
            instrumented,
            before,
            set_up,
            after,
            flaky,
        })
    }

    pub fn into_verification(mut self) -> Result<Verification> {
        let mut pairs = self.pair()?;
        self.ignore_flaky_outcomes(&pairs)?;
        if self.ignore_flaky_kills(&pairs)? || pairs.len() != self.before.len() {
            pairs = self.pair()?;
        }
        let original = self.original;
        let mutants = self.original.matrix()?.rows.len() as u64;
        let (tests, suite) = original.step(|| {
            let tests = pairs
                .iter()
                .map(|(test, other)| self.counterpart(test, other.as_deref()));
            let before = TestEvidence::of_all(self.before.values().chain([&self.set_up]));
            let after = TestEvidence::of_all(self.after.values().flatten());
            let suite = SuiteView {
                original: self.totals(self.before.len(), &before)?,
                candidate: self.totals(self.after.values().flatten().count(), &after)?,
                losses: self.losses(None, &before, &after)?,
                mutants,
            };
            Ok((tests.collect::<Result<Vec<_>>>()?, suite))
        })?;
        let (verdict, reason) = match (
            tests.iter().any(|test| !test.losses.is_empty()),
            tests.len(),
            mutants,
        ) {
            (true, ..) => (Preservation::NotPreserved, None),
            (_, 0, _) => (
                Preservation::Unknown,
                Some("no test of the original passes reliably"),
            ),
            (.., 0) => (
                Preservation::Unknown,
                Some("the class has no mutants, so a lost assertion would not show"),
            ),
            _ => (Preservation::Preserved, None),
        };
        Ok(Verification {
            verdict,
            proof: (verdict != Preservation::Unknown).then_some(if mutants > 0 {
                Proof::Mutants
            } else {
                Proof::Coverage
            }),
            reason: reason.map(String::from),
            tests,
            flaky: self
                .flaky
                .iter()
                .map(|test| original.check.short_name(test).to_owned())
                .collect(),
            suite: Some(suite),
        })
    }

    fn pair(&self) -> Result<IndexMap<String, Option<String>>> {
        let old = self.original.fingerprint()?;
        let new = self.candidate.fingerprint()?;
        let others: Vec<_> = self
            .after
            .iter()
            .map(|(test, test_evidence)| {
                (
                    test,
                    test_evidence,
                    new.of_test(test),
                    words(self.candidate, test),
                )
            })
            .collect();
        let relate = |(test, test_evidence): (&String, &TestEvidence)| {
            let code = old.of_test(test);
            let own_words = words(self.original, test);
            let relation = |(other, theirs, their_code, their_words): &(
                &String,
                &Result<TestEvidence, _>,
                _,
                _,
            )| Relation {
                keeps: theirs
                    .as_ref()
                    .is_ok_and(|theirs| theirs.keeps(test_evidence)),
                same_code: code.is_some() && code == *their_code,
                same_name: self.original.check.short_name(test)
                    == self.candidate.check.short_name(other),
                likeness: likeness(&own_words, their_words),
            };
            others.iter().map(relation).collect()
        };
        let pairs = pairing::pair(&self.before.iter().map(relate).collect::<Vec<_>>());
        Ok(self
            .before
            .keys()
            .cloned()
            .zip(
                pairs
                    .into_iter()
                    .map(|other| other.map(|index| others[index].0.clone())),
            )
            .collect())
    }

    /// Looks for flakiness among the original's failing tests, and those without a passing
    /// counterpart.
    fn ignore_flaky_outcomes(&mut self, pairs: &IndexMap<String, Option<String>>) -> Result<()> {
        let original = self.original;
        let coverage = self.original.coverage()?;
        let unanswered = pairs.iter().filter(|(_, other)| {
            other
                .as_ref()
                .is_none_or(|other| self.after[other].is_err())
        });
        let passed: Vec<_> = unanswered
            .map(|(test, _)| test.as_str())
            .filter(|test| !coverage.tests[*test].needs_own_jvm)
            .collect();
        let with = |verdict| {
            let tests = original
                .checked()
                .into_iter()
                .flat_map(|checked| &checked.tests);
            tests
                .filter(move |test| test.result == verdict)
                .map(|test| original.check.full_name(&test.test))
        };
        let failed: IndexSet<_> = with(TestOutcome::Failed).collect();
        let failed: Vec<_> = failed.iter().map(String::as_str).collect();
        let flaky = original.step(|| {
            let find = |suspects, known| {
                Baseline::find_flaky(original.jvm, &original.built()?.bed, suspects, known)
            };
            Ok([
                find(&passed, Ending::Passed)?,
                find(&failed, Ending::Failed)?,
            ]
            .concat())
        })?;
        self.before.retain(|test, _| !flaky.contains(test));
        self.flaky
            .extend(flaky.into_iter().chain(with(TestOutcome::Flaky)));
        Ok(())
    }

    /// Drops the probes and kills that a counterpart lacks and the original does not repeat.
    /// Returns whether any were.
    fn ignore_flaky_kills(&mut self, pairs: &IndexMap<String, Option<String>>) -> Result<bool> {
        let answer = |test: &String| self.after[pairs[test].as_ref()?].as_ref().ok();
        let falls_short =
            |test: &&String| answer(test).is_some_and(|theirs| !theirs.keeps(&self.before[*test]));
        let suspects: Vec<_> = self.before.keys().filter(falls_short).cloned().collect();
        if suspects.is_empty() {
            return Ok(false);
        }
        let lost_kills =
            |test: &String| answer(test).map(|theirs| &self.before[test].kills - &theirs.kills);
        let mutants: BTreeSet<_> = suspects.iter().filter_map(lost_kills).flatten().collect();
        let loses_probes = |test: &&String| {
            answer(test).is_some_and(|theirs| !self.before[*test].probes.is_subset(&theirs.probes))
        };
        let with_lost_probes: Vec<_> = suspects.iter().filter(loses_probes).cloned().collect();
        let earlier = self.before.clone();
        for _ in 0..CONFIRMATIONS {
            for (test, observed) in self.original.observe_coverage(&with_lost_probes)?.tests {
                self.before[&test]
                    .probes
                    .retain(|probe| observed.hits.contains(probe));
            }
        }
        let rows = &self.original.matrix()?.rows;
        self.original.with_trial(&suspects, |trial| {
            let mut worker = trial.worker();
            // A time-out is confirmed already, and slow to repeat.
            let is_quick = |mutant: &&usize| {
                rows[**mutant]
                    .outcomes
                    .iter()
                    .all(|(_, outcome)| *outcome != Outcome::TimedOut)
            };
            for &mutant in mutants.iter().filter(is_quick) {
                for _ in 0..CONFIRMATIONS {
                    let outcomes = trial.judge(&mut worker, mutant)?;
                    for test in &suspects {
                        if !outcomes
                            .get(test.as_str())
                            .is_some_and(|outcome| outcome.is_detected())
                        {
                            self.before[test].kills.remove(&mutant);
                        }
                    }
                }
            }
            Ok(())
        })?;
        let unsteady: Vec<_> = suspects
            .into_iter()
            .filter(|test| !self.before[test].keeps(&earlier[test]))
            .collect();
        let any = !unsteady.is_empty();
        self.flaky.extend(unsteady);
        Ok(any)
    }

    fn counterpart(&self, test: &str, other: Option<&str>) -> Result<Counterpart> {
        let name = self.original.check.short_name(test);
        let whole = |kind, detail: &str| vec![self.original.loss_of(test, kind, detail)];
        let losses = match other.map(|other| &self.after[other]) {
            None => whole(Loss::DROPPED, "it has no counterpart"),
            Some(Err((TestOutcome::Skipped, _))) => {
                whole(Loss::IGNORED, "its counterpart is skipped")
            }
            Some(Err((verdict, message))) => whole(
                Loss::FAILING,
                format!("{verdict}: {message}").trim_end_matches([':', ' ']),
            ),
            Some(Ok(theirs)) if theirs.gives_up_before(&self.before[test]) => {
                whole(Loss::IGNORED, "its counterpart ends at an assumption")
            }
            Some(Ok(theirs)) => self.losses(Some(name), &self.before[test], theirs)?,
        };
        let candidate = other.map(|other| self.candidate.check.short_name(other).to_owned());
        Ok(Counterpart {
            original: name.to_owned(),
            candidate,
            losses,
        })
    }

    fn losses(
        &self,
        test: Option<&str>,
        before: &TestEvidence,
        after: &TestEvidence,
    ) -> Result<Vec<Loss>> {
        let class = symbols::split_name(&self.original.check.target.class).1;
        let loss = |kind: &str, count, line: u64, detail| Loss {
            test: test.map(String::from),
            lost: kind.to_owned(),
            count,
            file: format!("{}.java", class.split('$').next().unwrap_or(class)),
            line: (line > 0).then_some(line),
            detail,
        };
        let mut losses = Vec::new();
        if !before.probes.is_subset(&after.probes) {
            // JaCoCo counts a line's branches without naming them: what the original adds to the
            // candidate is lost.
            let kept = self.lines(&after.probes)?;
            let both = self.lines(&(&before.probes | &after.probes))?;
            for (line, branches) in both {
                losses.extend((!kept.contains_key(&line)).then(|| loss(Loss::LINE, 1, line, None)));
                let fewer = branches - kept.get(&line).unwrap_or(&0);
                losses.extend((fewer > 0).then(|| loss(Loss::BRANCH, fewer, line, None)));
            }
        }
        for &index in before.kills.difference(&after.kills) {
            let mutant = &self.original.matrix()?.rows[index].mutant;
            let detail = Some(format!("{}: {}", mutant.method, mutant.description));
            losses.push(loss(Loss::KILL, 1, mutant.line, detail));
        }
        Ok(losses)
    }

    fn totals(&self, tests: usize, all: &TestEvidence) -> Result<Totals> {
        let lines = self.lines(&all.probes)?;
        Ok(Totals {
            tests: tests as u64,
            lines: lines.range(1..).count() as u64,
            branches: lines.values().sum(),
            kills: all.kills.len() as u64,
        })
    }

    fn lines(&self, probes: &BTreeSet<String>) -> Result<BTreeMap<u64, u64>> {
        self.original.jvm.covered_lines(&self.instrumented, probes)
    }
}

/// Of the tests that passed in every run.
fn test_evidence(suite: &Examined) -> Result<IndexMap<String, TestEvidence>> {
    let matrix = suite.matrix()?;
    let coverage = suite.coverage()?;
    let passed = suite
        .checked()?
        .tests
        .iter()
        .filter(|test| test.result == TestOutcome::Passed);
    let passed: BTreeSet<_> = passed
        .map(|test| suite.check.full_name(&test.test))
        .collect();
    let of = |test: &String| {
        let probes = coverage.tests.get(test)?.hits.clone();
        let kills = matrix.kills(test).collect();
        Some((
            test.clone(),
            TestEvidence {
                probes,
                kills,
                ends_at_an_assumption: !passed.contains(test),
            },
        ))
    };
    Ok(matrix.tests.iter().filter_map(of).collect())
}

/// What renaming leaves of a test: its calls, types and literals.
fn words<'a>(suite: &Examined<'a>, test: &str) -> BTreeSet<&'a str> {
    let nodes = suite
        .method(test)
        .and_then(|method| method.body())
        .into_iter()
        .flat_map(|body| body.descendants());
    let calls = |node: Node| {
        node.role() == "name"
            && node
                .parent()
                .is_some_and(|call| call.kind() == "method_invocation")
    };
    let kept = nodes.filter(|&node| {
        calls(node) || node.kind() == "type_identifier" || node.kind().ends_with("_literal")
    });
    kept.map(|node| node.text()).collect()
}

fn likeness(some: &BTreeSet<&str>, others: &BTreeSet<&str>) -> f64 {
    some.intersection(others).count() as f64 / some.union(others).count().max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn evidence(probes: &[&str], kills: &[usize]) -> TestEvidence {
        TestEvidence {
            probes: probes.iter().map(|&probe| probe.to_owned()).collect(),
            kills: kills.iter().copied().collect(),
            ends_at_an_assumption: false,
        }
    }

    #[test]
    fn a_gain_never_makes_up_for_a_loss() {
        let original = evidence(&["A:0", "A:1"], &[1, 2]);
        assert!(evidence(&["A:0", "A:1", "A:2"], &[1, 2, 3]).keeps(&original));
        assert!(!evidence(&["A:0", "A:2", "A:3"], &[1, 2]).keeps(&original));
        assert!(!evidence(&["A:0", "A:1"], &[1, 3, 4]).keeps(&original));
    }

    #[test]
    fn a_test_that_newly_ends_at_an_assumption_keeps_nothing() {
        let original = evidence(&["A:0"], &[]);
        let giving_up = TestEvidence {
            ends_at_an_assumption: true,
            ..original.clone()
        };
        assert!(!giving_up.keeps(&original));
        assert!(original.keeps(&giving_up) && giving_up.keeps(&giving_up));
    }
}
