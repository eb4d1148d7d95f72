//! A verification in words.

use std::fmt::Write;

use crate::{
    analysis::verify::{Loss, Preservation, Proof, SuiteView, Verification},
    report::Table,
};

/// The verdict, and every test of the original that it does not speak for.
pub fn headline(verification: &Verification) -> String {
    let all = verification.tests.len();
    let verdict = match (verification.verdict, &verification.reason) {
        (Preservation::Unknown, reason) => {
            format!("could not tell: {}", reason.as_deref().unwrap_or_default())
        }
        (Preservation::NotPreserved, Some(reason)) => format!("not preserved: {reason}"),
        (Preservation::NotPreserved, None) => format!("not preserved: {}", faults(verification)),
        (Preservation::Preserved, _) => {
            format!("preserved: all {all} tests keep their lines, branches, kills and checks")
        }
    };
    let unchecked: Vec<_> = verification
        .unchecked
        .iter()
        .filter(|test| !(test.is_changed && verdict.contains(&format!("{}, which", test.test))))
        .map(|test| format!("{} ({})", test.test, test.why))
        .collect();
    match unchecked.is_empty() {
        true => verdict,
        false => format!("{verdict}; not checked: {}", unchecked.join(", ")),
    }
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

pub fn describe(verification: &Verification) -> String {
    let mut text = headline(verification) + "\n";
    let Some(proof) = proof(verification) else {
        return text + &section("the candidate", &verification.new_failures);
    };
    let _ = writeln!(text, "proof: {proof}");
    if !verification.flaky.is_empty() {
        let _ = writeln!(
            text,
            "flaky in the original, and not held against the candidate: {}",
            verification.flaky.join(", ")
        );
    }
    if let Some(suite) = &verification.suite {
        text += &format!("\n{}", totals(verification, suite).to_text());
    }
    for test in &verification.tests {
        let title = match &test.candidate {
            Some(name) if *name != test.original => format!("{} (now {name})", test.original),
            _ => test.original.clone(),
        };
        text += &section(&title, &test.losses);
    }
    text += &section("the candidate", &verification.new_failures);
    let has_weakened_test = verification.tests_preserved() < verification.tests.len();
    match verification.suite.as_ref().map(|suite| &suite.losses[..]) {
        Some([]) if has_weakened_test => {
            text + "\nthe suite as a whole keeps every line, branch and kill\n"
        }
        losses => text + &section("the suite as a whole", losses.unwrap_or_default()),
    }
}

fn proof(verification: &Verification) -> Option<String> {
    Some(match (verification.proof?, &verification.suite) {
        (Proof::SameBytecode, _) => {
            "the bytecode is the same but for names, and both suites pass; no mutant was run".into()
        }
        (Proof::Coverage, _) => "each test's coverage; the class has no mutants".into(),
        (Proof::Mutants, Some(suite)) => format!(
            "each test's coverage, its outcome on {} mutants, and {} changes to what the edited tests are handed",
            suite.mutants, suite.changes
        ),
        _ => return None,
    })
}

/// Empty where nothing is lost.
fn section(title: &str, losses: &[Loss]) -> String {
    if losses.is_empty() {
        return String::new();
    }
    format!("\n{title}\n  {}\n", Loss::summarise(losses).join("\n  "))
}

fn totals(
    verification: &Verification,
    SuiteView {
        original,
        candidate,
        ..
    }: &SuiteView,
) -> Table {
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
