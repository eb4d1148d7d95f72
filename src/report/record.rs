//! The versioned schema of results: one [`Record`] for each cell of the matrix.
//!
//! What was not measured is `None`, never zero. `docs/results.md` explains every column.

pub mod assertions;
mod cause;
mod columns;
pub mod journal;
pub mod study;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use self::columns::row;
pub use self::{
    cause::{Accident, Cause, Failure, Unavailable},
    columns::{Datum, Kind, Row},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// A hash of the cell's settings. A record made under other settings is stale.
    pub plan: String,
    pub columns: Columns,
    /// Static measures, whose names depend on the experiment.
    pub metrics: IndexMap<String, Datum>,
    pub test_results: Vec<TestResult>,
    pub compile_errors: Vec<CompileError>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub losses: Vec<Loss>,
    pub attempts: Vec<Attempt>,
    pub calls: Vec<Call>,
    /// Ids of the store and recording entries behind this record.
    pub steps: Vec<String>,
}

row! {
    pub struct Columns {
        cell: String,
        dataset: String,
        project: String,
        class: String,
        generator: Option<String>,
        repeat: u64,
        approach: String,
        model: Option<String>,
        status: Status,
        cause: Option<Cause>,
        detail: Option<String>,

        parses: Option<bool>,
        compiles: Option<bool>,
        header_kept: Option<bool>,
        errors_cannot_find_symbol: Option<u64>,
        errors_incompatible_types: Option<u64>,
        errors_package_does_not_exist: Option<u64>,
        errors_other: Option<u64>,
        tests: Option<u64>,
        assertions: Option<u64>,
        original_tests: Option<u64>,
        original_assertions: Option<u64>,
        tests_passed: Option<u64>,
        tests_failed: Option<u64>,
        tests_skipped: Option<u64>,
        tests_not_run: Option<u64>,
        flaky: Option<bool>,

        instruction_coverage: Option<f64>,
        line_coverage: Option<f64>,
        branch_coverage: Option<f64>,
        method_coverage: Option<f64>,
        instructions_covered: Option<u64>,
        instructions_total: Option<u64>,
        lines_covered: Option<u64>,
        lines_total: Option<u64>,
        branches_covered: Option<u64>,
        branches_total: Option<u64>,
        methods_covered: Option<u64>,
        methods_total: Option<u64>,

        evosuite_version: Option<String>,
        algorithm: Option<String>,
        seed: Option<u64>,
        statements_executed: Option<u64>,
        model_version: Option<String>,
        attempts: Option<u64>,
        retries: u64,
        prompt_tokens: Option<u64>,
        completion_tokens: Option<u64>,
        cost: Option<f64>,
        jdk: Option<String>,
        confinement: Option<String>,
        generation_seconds: Option<f64>,
        approach_seconds: Option<f64>,
        check_seconds: Option<f64>,

        mutation_score: Option<f64>,
        mutants: Option<u64>,
        mutants_killed: Option<u64>,
        mutants_timed_out: Option<u64>,
        mutants_survived: Option<u64>,
        mutants_not_covered: Option<u64>,
        mutants_errors: Option<u64>,

        verdict: Option<String>,
        proof: Option<String>,
        tests_preserved: Option<u64>,
        tests_not_preserved: Option<u64>,
        lines_lost: Option<u64>,
        branches_lost: Option<u64>,
        kills_lost: Option<u64>,
        tests_rolled_back: Option<u64>,
        plain_junit: Option<bool>,
        wordings_asked: Option<u64>,
        wordings_refused: Option<u64>,

        bug_detection: Option<String>,
        bug_tests: Option<u64>,
        inputs_replaced: Option<u64>,
        assertions_added: Option<u64>,
        kills_gained: Option<u64>,
        kills_removed: Option<u64>,
        kills_won_back: Option<u64>,

        search_processor_seconds: Option<f64>,
        search_starved: Option<bool>,
        minimising_timed_out: Option<bool>,
        assertions_timed_out: Option<bool>,
        checking_timed_out: Option<bool>,
        bug_tests_left_out: Option<u64>,
        pruned_not_compiling: Option<u64>,
        pruned_failing: Option<u64>,
        pruned_flaky: Option<u64>,
    }
}

row! {
    /// How one test ended.
    pub struct TestResult {
        test: String,
        result: Verdict,
        message: Option<String>,
        mutation_score: Option<f64>,
        mutants_killed: Option<u64>,
        mutants_survived: Option<u64>,
        mutants_timed_out: Option<u64>,
    }
}

row! {
    /// What an original test has and its counterpart lacks. Without a test, it is the whole suite's loss.
    pub struct Loss {
        test: Option<String>,
        lost: String,
        count: u64,
        file: String,
        line: Option<u64>,
        detail: Option<String>,
    }
}

row! {
    pub struct CompileError {
        category: String,
        file: String,
        line: u64,
        message: String,
    }
}

row! {
    /// One answer as a cell's gates saw it.
    pub struct Attempt {
        call: String,
        purpose: String,
        attempt: u64,
        chosen: bool,
        cause: Option<Cause>,
        side: Option<f64>,
        cosine: Option<f64>,
        ctses: Option<f64>,
    }
}

row! {
    /// One request to a model. Summaries and embeddings are shared between cells.
    pub struct Call {
        id: String,
        purpose: String,
        cause: Option<Cause>,
        model_version: Option<String>,
        prompt_tokens: Option<u64>,
        completion_tokens: Option<u64>,
        cost: Option<f64>,
        seconds: f64,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    /// The suite compiled, and its tests passed.
    Ok,
    /// The inputs caused a failure. It counts in every denominator.
    Failed,
    /// No result yet. It counts in none.
    #[default]
    Pending,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Verdict {
    Passed,
    Failed,
    TimedOut,
    /// The JVM ended while this test ran.
    Crashed,
    /// Passed at first, but not among the passing tests alone.
    Flaky,
    Skipped,
    #[default]
    NotRun,
}

/// The size classes of the TestHumanizer paper.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum SizeBin {
    Small,
    Medium,
    Large,
}

impl SizeBin {
    pub fn of(code_lines: u64) -> Self {
        match code_lines {
            ..80 => Self::Small,
            80..180 => Self::Medium,
            _ => Self::Large,
        }
    }
}

/// The values of `bug_detection`, by Defects4J's rule.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Detection {
    Detected,
    NotDetected,
    /// No test of it is left on its own revision, or what is left does not compile on the other.
    Broken,
}

impl Loss {
    pub const DROPPED: &str = "dropped";
    pub const FAILING: &str = "failing";
    pub const IGNORED: &str = "ignored";
    pub const LINE: &str = "line";
    pub const BRANCH: &str = "branch";
    pub const KILL: &str = "kill";

    pub fn is_of_a_whole_test(&self) -> bool {
        [Self::DROPPED, Self::FAILING, Self::IGNORED].contains(&self.lost.as_str())
    }
}

impl std::fmt::Display for Loss {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}: ", self.file, self.line.map(|line| format!(":{line}")).unwrap_or_default())?;
        let detail = self.detail.as_deref().unwrap_or_default();
        match (self.lost.as_str(), self.count) {
            (Self::LINE, _) => write!(f, "line no longer covered"),
            (Self::BRANCH, 1) => write!(f, "branch no longer covered"),
            (Self::BRANCH, count) => write!(f, "{count} branches no longer covered"),
            (Self::KILL, _) => write!(f, "mutant no longer killed ({detail})"),
            (kind, _) => write!(f, "test {kind} ({detail})"),
        }
    }
}

impl Columns {
    pub fn fail(&mut self, failure: &Failure) {
        self.status = failure.status();
        self.cause = Some(failure.cause);
        self.detail = Some(failure.detail.clone()).filter(|detail| !detail.is_empty());
    }
}

/// The approach label of a generator's own suite.
pub const ORIGINAL: &str = "original";
/// The purpose of a call that asks for a class's summary.
pub const SUMMARY: &str = "summary";
/// The purpose of a call that mines a context or judges an input.
pub const INPUTS: &str = "inputs";
pub const EMBEDDING: &str = "embedding";

/// Each model call once, with the first record that stands on it.
pub fn distinct_calls(records: &[Record]) -> impl Iterator<Item = (&Record, &Call)> {
    let mut seen = std::collections::HashSet::new();
    records
        .iter()
        .flat_map(|record| record.calls.iter().map(move |call| (record, call)))
        .filter(move |(_, call)| seen.insert(&call.id))
}
