//! Notes in a cell's record what the checks, the mutants and the verification found.

use crate::{
    analysis::{
        mutation::{Matrix, Outcome},
        verify::Verification,
    },
    report::record::{Cause, Failure, Loss, Record, Verdict},
    services::jvm::{
        check::{Check, Checked, Counter},
        javac,
    },
};

pub fn note_mutants(matrix: &Matrix, check: &Check, record: &mut Record) {
    let (columns, tally) = (&mut record.columns, matrix.suite_tally());
    columns.mutation_score = tally.suite_score();
    columns.mutants = Some(tally.total());
    columns.mutants_killed = Some(tally.count(Outcome::Killed));
    columns.mutants_timed_out = Some(tally.count(Outcome::TimedOut));
    columns.mutants_survived = Some(tally.count(Outcome::Survived));
    columns.mutants_not_covered = Some(tally.count(Outcome::NotCovered));
    columns.mutants_errors = Some(tally.count(Outcome::Error));
    columns.flaky = columns.flaky.map(|flaky| flaky || !matrix.flaky.is_empty());
    for (test, tally) in matrix.tests.iter().zip(matrix.test_tallies()) {
        for result in record.test_results.iter_mut().filter(|result| check.full_name(&result.test) == *test) {
            result.mutation_score = tally.test_score();
            result.mutants_killed = Some(tally.count(Outcome::Killed));
            result.mutants_survived = Some(tally.count(Outcome::Survived));
            result.mutants_timed_out = Some(tally.count(Outcome::TimedOut));
        }
    }
}

pub fn note_verification(verification: &Verification, record: &mut Record) {
    let columns = &mut record.columns;
    columns.verdict = Some(verification.verdict.to_string());
    columns.proof = verification.proof.map(|proof| proof.to_string());
    if !verification.tests.is_empty() {
        columns.tests_preserved = Some(verification.tests_preserved() as u64);
        columns.tests_not_preserved = Some((verification.tests.len() - verification.tests_preserved()) as u64);
    }
    columns.lines_lost = verification.lost(Loss::LINE);
    columns.branches_lost = verification.lost(Loss::BRANCH);
    columns.kills_lost = verification.lost(Loss::KILL);
    columns.flaky = columns.flaky.map(|flaky| flaky || !verification.flaky.is_empty());
    // Where the candidate does not run, its cause says it all.
    record.losses = verification.losses().filter(|_| verification.reason.is_none()).cloned().collect();
}

pub fn note_checks(checked: Checked, record: &mut Record) -> Result<(), Failure> {
    let columns = &mut record.columns;
    let errors =
        |category: &str| Some(checked.compile_errors.iter().filter(|error| error.category == category).count() as u64);
    columns.compiles = Some(checked.compile_errors.is_empty());
    columns.errors_cannot_find_symbol = errors(javac::CANNOT_FIND_SYMBOL);
    columns.errors_incompatible_types = errors(javac::INCOMPATIBLE_TYPES);
    columns.errors_package_does_not_exist = errors(javac::PACKAGE_DOES_NOT_EXIST);
    columns.errors_other = errors(javac::OTHER);
    columns.check_seconds = Some(checked.seconds);
    record.compile_errors = checked.compile_errors;
    if let Some(first) = record.compile_errors.first() {
        return Err(Failure::new(Cause::CompileError, first.to_string()));
    }

    let count =
        |verdicts: &[Verdict]| Some(checked.tests.iter().filter(|test| verdicts.contains(&test.result)).count() as u64);
    columns.tests_passed = count(&[Verdict::Passed]);
    columns.tests_failed = count(&[Verdict::Failed, Verdict::TimedOut, Verdict::Crashed, Verdict::Flaky]);
    columns.tests_skipped = count(&[Verdict::Skipped]);
    columns.tests_not_run = count(&[Verdict::NotRun]);
    columns.flaky = Some(checked.flaky);
    columns.confinement = checked.confinement;
    if let Some(coverage) = checked.coverage {
        let three = |counter: Counter| (counter.share(), Some(counter.covered), Some(counter.total));
        (columns.instruction_coverage, columns.instructions_covered, columns.instructions_total) =
            three(coverage.instructions);
        (columns.line_coverage, columns.lines_covered, columns.lines_total) = three(coverage.lines);
        (columns.branch_coverage, columns.branches_covered, columns.branches_total) = three(coverage.branches);
        (columns.method_coverage, columns.methods_covered, columns.methods_total) = three(coverage.methods);
    }
    record.test_results = checked.tests;
    let mut bad = record.test_results.iter().filter(|test| !matches!(test.result, Verdict::Passed | Verdict::Skipped));
    match (checked.suite_error, bad.next()) {
        (Some(error), _) => Err(Failure::new(Cause::TestsFailed, error)),
        (None, Some(test)) => {
            let (count, message) = (1 + bad.count(), test.message.as_deref().unwrap_or_default());
            Err(Failure::new(
                Cause::TestsFailed,
                format!("{count} did not pass; first {} ({}) {message}", test.test, test.result),
            ))
        }
        (None, None) if columns.tests_passed == Some(0) => {
            Err(Failure::new(Cause::NoTests, "the suite has no test that runs"))
        }
        (None, None) => Ok(()),
    }
}
