//! The results of a test-method study: one [`Studied`] for each repository.

use serde::{Deserialize, Serialize};

use super::StudyFile;
use crate::base::row::row;

/// The study's ten smells.
pub const SMELLS: [&str; 10] = [
    "assertion_roulette",
    "duplicate_assert",
    "conditional_test_logic",
    "dependent_test",
    "sleepy_test",
    "sensitive_equality",
    "general_fixture",
    "magic_number_test",
    "exception_catching_throwing",
    "unknown_test",
];

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Studied {
    /// A hash of its settings. A record made under other settings is stale.
    pub plan: String,
    pub overview: Overview,
    pub methods: Vec<TestMethod>,
}

row! {
    /// A row of the paper's Table 1. Without a `commit` the repository is pending, and `error` says
    /// why.
    pub struct Overview {
        project: String,
        tests: Option<u64>,
        mutants: Option<u64>,
        test_runs: Option<u64>,
        mutation_score: Option<f64>,
        line_coverage: Option<f64>,
        tests_left_out: Option<u64>,
        methods_selected: Option<u64>,
        commit: Option<String>,
        jdk: Option<String>,
        error: Option<String>,
    }
}

row! {
    /// A selected test method.
    pub struct TestMethod {
        project: String,
        file: String,
        line: u64,
        last_line: u64,
        test: String,
        score: f64,
        killed: u64,
        survived: u64,
        timed_out: u64,
        code_lines: u64,
        bad_asserts: u64,
        exceptions: u64,
        magic_numbers: u64,
        contributors: Option<u64>,
        modifications: Option<u64>,
        expertise: Option<f64>,
        smells: String,
        commits: String,
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct MethodStudy {
    pub repositories: Vec<Studied>,
}

impl StudyFile for MethodStudy {
    const NAME: &'static str = "study.json";
}
