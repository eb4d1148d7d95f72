//! What the stages of a cell returned, and the one place where that becomes its record.

use std::collections::HashMap;

use super::detection;
use crate::{
    analysis::{
        metrics::smells::Rules,
        mutation::{Matrix, Outcome, Tally},
        observation,
        verify::{Loss, Proof, Verification},
    },
    base::{failure::Failure, row::Datum},
    java::{Suite, test_id},
    methods::approach::Notes,
    report::record::{Columns, Record, Status},
    services::{
        jvm::{
            check::{Check, Checked},
            generators::search::{Generated, Phase},
            test_result::TestOutcome,
            tools::javac,
        },
        session::Call,
        tools::pins,
    },
};

/// A stage that did not run leaves its `None`.
#[derive(Default)]
pub struct Findings {
    /// The approach's notes, and the receipts of every stage.
    pub notes: Notes,
    /// The search for the original, and its seed.
    pub search: Option<(Generated, u64)>,
    pub original_size: Option<SuiteSize>,
    pub parses: Option<bool>,
    pub size: Option<SuiteSize>,
    pub header_kept: Option<bool>,
    /// Whether a rewrite is its original, byte for byte.
    pub unchanged: Option<bool>,
    pub metrics: Vec<(String, Datum)>,
    pub jdk: Option<String>,
    pub checked: Option<Checked>,
    pub mutants: Option<Mutants>,
    pub observations: Option<observation::Score>,
    pub bug: Option<detection::Found>,
    pub verification: Option<Verification>,
    pub first_try: Option<Reached>,
    pub smell_rules: Option<Rules>,
}

/// How far a model's answer got.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Reached {
    NoSuite,
    Parsed,
    Compiled,
    Passed,
}

#[derive(Clone, Copy)]
pub struct SuiteSize {
    tests: u64,
    assertions: u64,
}

/// What a record keeps of a mutation matrix.
pub struct Mutants {
    of_suite: Tally,
    /// By the name that a test has among the results of the checks.
    of_tests: HashMap<String, Tally>,
    has_flaky_tests: bool,
}

impl SuiteSize {
    pub fn of(suite: &Suite) -> Self {
        Self {
            tests: suite.tests.len() as u64,
            assertions: suite.assertion_count() as u64,
        }
    }

    pub fn add(&mut self, other: Self) {
        self.tests += other.tests;
        self.assertions += other.assertions;
    }
}

impl Mutants {
    pub fn of(matrix: &Matrix, check: &Check, checked: &Checked) -> Self {
        let by_method: HashMap<_, _> = matrix.tests.iter().zip(matrix.test_tallies()).collect();
        let mut of_tests = HashMap::new();
        for result in &checked.tests {
            if let Some(&tally) = by_method.get(&check.full_name(&result.test)) {
                of_tests.insert(result.test.clone(), tally);
            }
        }
        Self {
            of_suite: matrix.suite_tally(),
            of_tests,
            has_flaky_tests: !matrix.flaky.is_empty(),
        }
    }
}

impl Findings {
    /// The record of a cell that came to an end, well or with this `failure`.
    pub fn into_record(self, blank: &Record, failure: Option<&Failure>) -> Record {
        let mut record = blank.clone();
        let columns = &mut record.columns;
        columns.status = Status::Ok;
        columns.cause = None;
        if let Some(failure) = failure {
            columns.fail(failure);
        }
        columns.original_tests = self.original_size.map(|size| size.tests);
        columns.original_assertions = self.original_size.map(|size| size.assertions);
        columns.parses = self.parses;
        columns.tests = self.size.map(|size| size.tests);
        columns.assertions = self.size.map(|size| size.assertions);
        columns.header_kept = self.header_kept;
        columns.flaky = self.is_flaky();
        columns.jdk = self.jdk;
        let proof = self.verification.as_ref().and_then(|it| it.proof);
        if self.mutants.is_some() || proof >= Some(Proof::Coverage) {
            columns.pit_version = Some(pins::PIT.version().to_owned());
        }
        columns.smell_rules = self.smell_rules.map(|rules| rules.to_string());
        if let Some(reached) = self.first_try {
            columns.first_try_parses = Some(reached >= Reached::Parsed);
            columns.first_try_compiles = Some(reached >= Reached::Compiled);
            columns.first_try_passes = Some(reached == Reached::Passed);
        }
        if let Some(score) = self.observations {
            columns.observation_score = score.share();
            columns.observations = Some(score.changes);
            columns.observations_noticed = Some(score.noticed);
        }
        if let Some((search, seed)) = self.search {
            add_search(search, seed, columns);
        }
        add_notes(self.notes, &mut record);
        record.columns.unchanged = self.unchanged;
        record
            .columns
            .why_unchanged
            .take_if(|_| self.unchanged != Some(true));
        record.metrics.extend(self.metrics);
        if let Some(checked) = self.checked {
            add_checks(checked, &mut record);
        }
        if let Some(mutants) = self.mutants {
            add_mutants(&mutants, &mut record);
        }
        if let Some(bug) = self.bug {
            add_bug(bug, &mut record);
        }
        if let Some(verification) = self.verification {
            add_verification(&verification, &mut record);
        }
        record
    }

    /// The record of a cell that an accident stopped. Only its calls stay, since they were paid
    /// for.
    pub fn into_pending_record(self, blank: &Record, accident: &Failure) -> Record {
        let mut record = Record {
            calls: self.notes.receipts.calls,
            ..blank.clone()
        };
        record.columns.fail(accident);
        record
    }

    /// `None` for a suite that did not compile.
    fn is_flaky(&self) -> Option<bool> {
        let checked = self
            .checked
            .as_ref()
            .filter(|checked| checked.compile_errors.is_empty())?;
        let on_mutants = self
            .mutants
            .as_ref()
            .is_some_and(|mutants| mutants.has_flaky_tests);
        let on_the_bug = self.bug.as_ref().is_some_and(|bug| bug.is_flaky);
        let when_verified = self
            .verification
            .as_ref()
            .is_some_and(|found| !found.flaky.is_empty());
        Some(checked.flaky || on_mutants || on_the_bug || when_verified)
    }
}

fn add_search(search: Generated, seed: u64, columns: &mut Columns) {
    columns.evosuite_version = search.version;
    columns.algorithm = search.algorithm;
    columns.seed = Some(seed);
    columns.statements_executed = search.statements_executed;
    columns.generation_seconds = Some(search.seconds);
    columns.search_processor_seconds = search.effort.map(|effort| effort.processor_seconds);
    columns.search_starved = search.effort.map(|effort| effort.starved);
    if let Some(phases) = search.phases_timed_out {
        columns.minimising_timed_out = Some(phases.contains(&Phase::Minimising));
        columns.assertions_timed_out = Some(phases.contains(&Phase::Assertions));
        columns.checking_timed_out = Some(phases.contains(&Phase::Checking));
    }
}

fn add_notes(notes: Notes, record: &mut Record) {
    for (name, value) in notes.values {
        record.set(name, value);
    }
    record.attempts = notes.attempts;
    record.steps = notes.receipts.steps;
    record.calls = notes.receipts.calls;
    record.columns.retries = notes.receipts.retries;

    // Calls that cells share are left out, so that these columns can be summed.
    let own: Vec<_> = record
        .calls
        .iter()
        .filter(|call| !call.is_shared())
        .collect();
    let Some(first) = own.first() else { return };
    let is_chosen = |call: &&&Call| {
        record
            .attempts
            .iter()
            .any(|attempt| attempt.chosen && attempt.call == call.id)
    };
    let columns = &mut record.columns;
    columns.attempts = Some(own.len() as u64);
    columns.model_version = own
        .iter()
        .find(is_chosen)
        .unwrap_or(first)
        .model_version
        .clone();
    columns.prompt_tokens = own.iter().map(|call| call.prompt_tokens).sum();
    columns.completion_tokens = own.iter().map(|call| call.completion_tokens).sum();
    columns.cost = own.iter().map(|call| call.cost).sum();
    columns.approach_seconds = Some(own.iter().map(|call| call.seconds).sum());
}

fn add_checks(checked: Checked, record: &mut Record) {
    let columns = &mut record.columns;
    let errors = |category: &str| {
        Some(
            checked
                .compile_errors
                .iter()
                .filter(|error| error.category == category)
                .count() as u64,
        )
    };
    columns.compiles = Some(checked.compile_errors.is_empty());
    columns.errors_cannot_find_symbol = errors(javac::CANNOT_FIND_SYMBOL);
    columns.errors_incompatible_types = errors(javac::INCOMPATIBLE_TYPES);
    columns.errors_package_does_not_exist = errors(javac::PACKAGE_DOES_NOT_EXIST);
    columns.errors_other = errors(javac::OTHER);
    columns.check_seconds = Some(checked.seconds);
    record.compile_errors = checked.compile_errors;
    if !record.compile_errors.is_empty() {
        return;
    }

    use TestOutcome::{Crashed, Failed, Flaky, NotRun, Passed, Skipped, TimedOut};
    let count = |outcomes: &[TestOutcome]| {
        Some(
            checked
                .tests
                .iter()
                .filter(|test| outcomes.contains(&test.result))
                .count() as u64,
        )
    };
    columns.tests_passed = count(&[Passed]);
    columns.tests_failed = count(&[Failed, TimedOut, Crashed, Flaky]);
    columns.tests_skipped = count(&[Skipped]);
    columns.tests_not_run = count(&[NotRun]);
    columns.confinement = checked.confinement;
    columns.junit = checked.junit;
    columns.evosuite_runtime = checked.evosuite_runtime;
    record.test_results = checked.tests;

    if let Some(coverage) = checked.all_tests_coverage {
        columns.all_tests_instruction_coverage = coverage.instructions.share();
        columns.all_tests_line_coverage = coverage.lines.share();
        columns.all_tests_branch_coverage = coverage.branches.share();
        columns.all_tests_method_coverage = coverage.methods.share();
    }
    let Some(coverage) = checked.coverage else {
        return;
    };
    columns.instruction_coverage = coverage.instructions.share();
    columns.instructions_covered = Some(coverage.instructions.covered);
    columns.instructions_total = Some(coverage.instructions.total);
    columns.line_coverage = coverage.lines.share();
    columns.lines_covered = Some(coverage.lines.covered);
    columns.lines_total = Some(coverage.lines.total);
    columns.branch_coverage = coverage.branches.share();
    columns.branches_covered = Some(coverage.branches.covered);
    columns.branches_total = Some(coverage.branches.total);
    columns.method_coverage = coverage.methods.share();
    columns.methods_covered = Some(coverage.methods.covered);
    columns.methods_total = Some(coverage.methods.total);
}

fn add_mutants(mutants: &Mutants, record: &mut Record) {
    let columns = &mut record.columns;
    let tally = mutants.of_suite;
    columns.mutation_score = tally.suite_score();
    columns.mutants = Some(tally.total());
    columns.mutants_killed = Some(tally.count(Outcome::Killed));
    columns.mutants_timed_out = Some(tally.count(Outcome::TimedOut));
    columns.mutants_survived = Some(tally.count(Outcome::Survived));
    columns.mutants_not_covered = Some(tally.count(Outcome::NotCovered));
    columns.mutants_errors = Some(tally.count(Outcome::Error));
    for result in &mut record.test_results {
        let Some(tally) = mutants.of_tests.get(&result.test) else {
            continue;
        };
        result.mutation_score = tally.test_score();
        result.mutants_killed = Some(tally.count(Outcome::Killed));
        result.mutants_survived = Some(tally.count(Outcome::Survived));
        result.mutants_timed_out = Some(tally.count(Outcome::TimedOut));
    }
}

fn add_bug(bug: detection::Found, record: &mut Record) {
    record.columns.bug_detection = Some(bug.detection().to_string());
    record.columns.bug_tests = bug.failing_on_other;
    record.columns.bug_tests_left_out = Some(bug.left_out);
    record.steps.extend(bug.step);
}

fn add_verification(verification: &Verification, record: &mut Record) {
    let columns = &mut record.columns;
    columns.verdict = Some(verification.verdict.to_string());
    columns.proof = verification.proof.map(|proof| proof.to_string());
    if !verification.tests.is_empty() {
        let is_compared = |name: &str| {
            verification
                .tests
                .iter()
                .any(|it| it.original == name && it.losses.is_empty())
        };
        let in_doubt = verification
            .unchecked
            .iter()
            .filter(|it| it.is_changed && is_compared(&it.test));
        columns.tests_preserved = Some(
            verification
                .tests_preserved()
                .saturating_sub(in_doubt.count()) as u64,
        );
        columns.tests_not_preserved =
            Some((verification.tests.len() - verification.tests_preserved()) as u64);
    }
    columns.lines_lost = verification.lost(Loss::LINE);
    columns.branches_lost = verification.lost(Loss::BRANCH);
    columns.kills_lost = verification.lost(Loss::KILL);
    columns.observations_lost = verification.observations_lost();
    if !verification.tests.is_empty() && verification.proof != Some(Proof::Tests) {
        columns.tests_unchecked = Some(verification.unchecked.len() as u64);
    }
    let originals: HashMap<_, _> = verification
        .tests
        .iter()
        .filter_map(|pair| Some((pair.candidate.as_deref()?, &pair.original)))
        .collect();
    for result in &mut record.test_results {
        let method = test_id::without_row(&result.test);
        result.original_test = originals.get(method).map(|&original| original.clone());
    }
    // Where the candidate does not run, its cause says it all.
    if verification.reason.is_none() {
        record.losses = verification.losses().cloned().collect();
    }
}
