//! The versioned schema of results: one [`Record`] for each cell of the matrix.
//!
//! What was not measured is `None`, never zero. `docs/results.md` explains every column.

pub mod assertions;
pub mod journal;
pub mod study;
mod study_file;

pub use self::study_file::StudyFile;
use crate::{
    analysis::verify::Loss,
    base::{
        failure::{Cause, Failure},
        row::{Datum, Row, row, text_column},
        yaml::sweep,
    },
    methods::approach::Attempt,
    services::{
        jvm::{test_result::TestResult, tools::javac::CompileError},
        session::Call,
    },
};

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize, Serializer};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// A hash of the cell's settings. A record made under other settings is stale.
    pub plan: String,
    /// The same for the user's files that those name, such as a prompt or an imported suite.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub inputs: BTreeMap<String, String>,
    #[serde(serialize_with = "without_empty_columns")]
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
        pit_version: Option<String>,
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
        observation_score: Option<f64>,
        observations: Option<u64>,
        observations_noticed: Option<u64>,

        verdict: Option<String>,
        proof: Option<String>,
        tests_preserved: Option<u64>,
        tests_not_preserved: Option<u64>,
        tests_unchecked: Option<u64>,
        lines_lost: Option<u64>,
        branches_lost: Option<u64>,
        kills_lost: Option<u64>,
        observations_lost: Option<u64>,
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

        all_tests_instruction_coverage: Option<f64>,
        all_tests_line_coverage: Option<f64>,
        all_tests_branch_coverage: Option<f64>,
        all_tests_method_coverage: Option<f64>,
        first_try_parses: Option<bool>,
        first_try_compiles: Option<bool>,
        first_try_passes: Option<bool>,
        prompt_asks_to_remove_smells: Option<bool>,
        smell_rules: Option<String>,
        imported_from: Option<String>,
        repairs_unfenced: Option<u64>,
        repairs_package_added: Option<u64>,
        repairs_renamed: Option<u64>,
        full_repeat: Option<bool>,
        plain_tests: Option<u64>,
        rewrite_tests: Option<u64>,
        rewrite_tests_kept: Option<u64>,
        unchanged: Option<bool>,
        why_unchanged: Option<String>,
        junit: Option<String>,
        evosuite_runtime: Option<String>,
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
)]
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

text_column!(Status);

impl Status {
    pub fn after(failure: &Failure) -> Self {
        if failure.cause.is_accident() {
            Self::Pending
        } else {
            Self::Failed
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

impl Record {
    /// A value goes into the column of its name, or among the metrics if there is none.
    pub fn set(&mut self, name: &str, value: Datum) {
        if !self.columns.set(name, &value) {
            self.metrics.insert(name.to_owned(), value);
        }
    }

    /// Keeps the counts and drops all that can repeat a suite's words: tests' names, and the
    /// messages of tests, tools and the compiler.
    pub fn remove_quotations(&mut self) {
        if self.columns.status == Status::Failed {
            self.columns.detail = None;
        }
        self.test_results.clear();
        self.losses.clear();
        self.compile_errors.clear();
    }
}

/// Most columns of most records are empty, and would be two thirds of `records.jsonl`.
fn without_empty_columns<S: Serializer>(columns: &Columns, output: S) -> Result<S::Ok, S::Error> {
    let names = Columns::schema().into_iter().map(|(name, _)| name);
    let values = names.zip(columns.data());
    output.collect_map(values.filter(|(_, value)| *value != Datum::Missing))
}

impl Columns {
    /// The swept settings of its generator, approach and model, each with its value.
    pub fn settings(&self) -> impl Iterator<Item = (&str, &str)> {
        let labels = [
            self.generator.as_ref(),
            Some(&self.approach),
            self.model.as_ref(),
        ];
        labels
            .into_iter()
            .flatten()
            .flat_map(|it| sweep::settings_of(it))
    }

    pub fn setting(&self, axis: &str) -> Option<&str> {
        self.settings().find(|it| it.0 == axis).map(|it| it.1)
    }

    pub fn fail(&mut self, failure: &Failure) {
        self.status = Status::after(failure);
        self.cause = Some(failure.cause);
        self.detail = Some(failure.detail.clone()).filter(|detail| !detail.is_empty());
    }
}

/// The approach label of a generator's own suite.
pub const ORIGINAL: &str = "original";

/// Each model call once, with the first record that stands on it.
pub fn distinct_calls(records: &[Record]) -> impl Iterator<Item = (&Record, &Call)> {
    let mut seen = std::collections::HashSet::new();
    records
        .iter()
        .flat_map(|record| record.calls.iter().map(move |call| (record, call)))
        .filter(move |(_, call)| seen.insert(&call.id))
}
