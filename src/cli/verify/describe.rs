//! A verification in words.

use std::fmt::Write;

use indexmap::IndexMap;

use crate::{
    analysis::{
        suite::Totals,
        verify::{Loss, Outdated, Preservation, Proof, Verification},
    },
    engine::commands::suite_comparison::{Place, Places},
    java::test_id,
    report::Table,
};

const OUTDATED: &str = "changed with the main code, and check as strictly as before";
/// Of the tests that a build no longer runs for one reason, so many are named.
const MOST_NAMED: usize = 3;

pub struct Verdict {
    pub verification: Verification,
    pub places: Places,
    /// For a branch, the commit that it is compared with.
    pub since: Option<String>,
}

/// What one test, or a suite as a whole, has lost.
pub struct Finding {
    pub title: String,
    /// In the candidate.
    pub place: Option<Place>,
    pub losses: Vec<String>,
}

impl Verdict {
    /// The verdict, and every test of the original that it does not speak for.
    pub fn headline(&self) -> String {
        let verification = &self.verification;
        let all = verification.tests.len();
        let verdict = match (verification.verdict, &verification.reason) {
            (Preservation::Unknown, reason) => {
                format!("could not tell: {}", reason.as_deref().unwrap_or_default())
            }
            (Preservation::NotPreserved, Some(reason)) => format!("not preserved: {reason}"),
            (Preservation::NotPreserved, None) => {
                format!("not preserved: {}", faults(verification))
            }
            (Preservation::Accepted, _) => "accepted: nothing else is lost".to_owned(),
            (Preservation::Preserved, _) if !verification.outdated.is_empty() => {
                "preserved".to_owned()
            }
            (Preservation::Preserved, _)
                if all == 0
                    && let Some(commit) = &self.since =>
            {
                format!("preserved: no test of {commit} has changed")
            }
            (Preservation::Preserved, _) if verification.proof == Some(Proof::Observations) => {
                format!("preserved: all {all} tests keep their checks")
            }
            (Preservation::Preserved, _) => {
                format!("preserved: all {all} tests keep their lines, branches, kills and checks")
            }
        };
        let verdict = match verification.outdated.len() {
            0 => verdict,
            1 => {
                verdict
                    + "; 1 test changed with the main code, so review whether the new behaviour was meant"
            }
            count => format!(
                "{verdict}; {count} tests changed with the main code, so review whether the new behaviour was meant"
            ),
        };
        let verdict = match &verification.accepted[..] {
            [] => verdict,
            tests => format!("{verdict}; accepted as weaker: {}", tests.join(", ")),
        };
        let unchecked: Vec<_> = verification
            .unchecked
            .iter()
            .filter(|test| {
                !(test.is_changed
                    && verdict.contains(&format!(
                        "{}, which {}",
                        test_id::method(&test.test),
                        test.why
                    )))
            })
            .map(|test| format!("{} ({})", test.test, test.why))
            .collect();
        if unchecked.is_empty() {
            verdict
        } else {
            format!("{verdict}; not checked: {}", unchecked.join(", "))
        }
    }

    pub fn findings(&self) -> Vec<Finding> {
        let verification = &self.verification;
        let finding = |title: &str, place, losses: &[Loss]| Finding {
            title: title.to_owned(),
            place,
            losses: Loss::summarise(losses),
        };
        let mut findings = Vec::new();
        let mut not_run = IndexMap::<&Option<String>, usize>::new();
        for test in &verification.tests {
            if let [loss] = &test.losses[..]
                && loss.lost == Loss::NOT_RUN
            {
                let count = not_run.entry(&loss.detail).or_default();
                *count += 1;
                if *count > MOST_NAMED {
                    continue;
                }
            }
            let title = match &test.candidate {
                Some(name) if *name != test.original => format!("{} (now {name})", test.original),
                _ => test.original.clone(),
            };
            let name = test.candidate.as_ref().unwrap_or(&test.original);
            if !test.losses.is_empty() {
                findings.push(finding(
                    &title,
                    self.places.of(name, test.candidate.is_none()),
                    &test.losses,
                ));
            }
        }
        for (why, count) in not_run.into_iter().filter(|(_, count)| *count > MOST_NAMED) {
            findings.push(Finding {
                title: format!("{} more", count - MOST_NAMED),
                place: None,
                losses: vec![format!(
                    "the build no longer runs them ({})",
                    why.as_deref().unwrap_or_default()
                )],
            });
        }
        let first_failure = verification
            .new_failures
            .first()
            .and_then(|loss| loss.test.as_ref());
        let place = first_failure.and_then(|test| self.places.of(test, false));
        findings.push(finding("the candidate", place, &verification.new_failures));
        if let Some(suite) = &verification.suite {
            findings.push(finding("the suite as a whole", None, &suite.losses));
        }
        findings.retain(|finding| !finding.losses.is_empty());
        findings
    }

    pub fn describe(&self) -> String {
        let verification = &self.verification;
        let mut text = self.headline() + "\n";
        let proof = proof(verification);
        if let Some(commit) = &self.since {
            let _ = writeln!(text, "compared with commit {commit}");
        }
        if let Some(proof) = &proof {
            let _ = writeln!(text, "proof: {proof}");
        }
        if !verification.flaky.is_empty() {
            let _ = writeln!(
                text,
                "flaky in the original, and not held against the candidate: {}",
                verification.flaky.join(", ")
            );
        }
        let suite = verification.suite.as_ref();
        let totals = suite.and_then(|suite| suite.original.as_ref().zip(suite.candidate.as_ref()));
        if let Some((original, candidate)) = totals {
            text += &format!(
                "\n{}",
                totals_table(verification, original, candidate).to_text()
            );
        }
        // Where a lone candidate does not run, the headline says all.
        let lists_tests = proof.is_some() || self.since.is_some() || verification.reason.is_none();
        for finding in self.findings() {
            if lists_tests || finding.title == "the candidate" {
                let _ = write!(
                    text,
                    "\n{}\n  {}\n",
                    finding.title,
                    finding.losses.join("\n  ")
                );
            }
        }
        let has_weakened_test = verification.tests_preserved() < verification.tests.len();
        let keeps_all = totals.is_some() && suite.is_some_and(|suite| suite.losses.is_empty());
        if has_weakened_test && keeps_all {
            text += "\nthe suite as a whole keeps every line, branch and kill\n";
        }
        if !verification.outdated.is_empty() {
            let _ = writeln!(text, "\nthese tests {OUTDATED}");
            for test in &verification.outdated {
                let _ = writeln!(text, "  {} ({})", test.test, test.why);
                both_versions(test).for_each(|line| text += &format!("    {line}\n"));
            }
        }
        text
    }
}

/// As the lines of a diff.
pub fn both_versions(test: &Outdated) -> impl Iterator<Item = String> {
    let before = test.before.iter().map(|line| format!("- {line}"));
    before.chain(test.after.iter().map(|line| format!("+ {line}")))
}

fn faults(verification: &Verification) -> String {
    let all = verification.tests.len();
    let weakened = all - verification.tests_preserved();
    let mut faults = Vec::new();
    if weakened > 0 {
        faults.push(format!("{weakened} of {all} tests lost something"));
    }
    match verification.new_failures.len() {
        0 => {}
        1 => faults.push("a new test does not pass".into()),
        count => faults.push(format!("{count} new tests do not pass")),
    }
    if faults.is_empty() {
        faults.push("the tests lose something when they run together".into());
    }
    faults.join(", and ")
}

fn proof(verification: &Verification) -> Option<String> {
    Some(match (verification.proof?, &verification.suite) {
        (Proof::SameBytecode, _) => {
            "each test's bytecode is the same but for names, and it still passes; no mutant was run"
                .into()
        }
        (Proof::Coverage, _) => "each test's coverage; the class has no mutants".into(),
        (Proof::Observations, Some(suite)) => format!(
            "the suite's coverage, each edited test's assertions, and {} changes to what it is handed; no mutant was run, since the tests start an application",
            suite.changes
        ),
        (Proof::Mutants, Some(suite)) if suite.original.is_none() => format!(
            "each edited test's coverage, its outcome on {} mutants, and {} changes to what it is handed",
            suite.mutants, suite.changes
        ),
        (Proof::Mutants, Some(suite)) => format!(
            "each test's coverage, its outcome on {} mutants, and {} changes to what the edited tests are handed",
            suite.mutants, suite.changes
        ),
        _ => return None,
    })
}

fn totals_table(verification: &Verification, original: &Totals, candidate: &Totals) -> Table {
    let mut table = Table::new(["whole suite", "original", "candidate", "lost"], 0);
    let gone = verification
        .tests
        .iter()
        .flat_map(|test| &test.losses)
        .filter(|loss| loss.is_of_a_whole_test());
    for (name, before, after, lost) in [
        (
            "passing tests",
            original.tests,
            candidate.tests,
            Some(gone.count() as u64),
        ),
        (
            "lines",
            original.lines,
            candidate.lines,
            verification.lost(Loss::LINE),
        ),
        (
            "branches",
            original.branches,
            candidate.branches,
            verification.lost(Loss::BRANCH),
        ),
        (
            "kills",
            original.kills,
            candidate.kills,
            verification.lost(Loss::KILL),
        ),
    ] {
        table
            .rows
            .push(vec![name.into(), before.into(), after.into(), lost.into()]);
    }
    table
}
