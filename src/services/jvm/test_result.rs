//! How one test ended, as records keep it.

use serde::{Deserialize, Serialize};

use crate::base::row::{row, text_column};

row! {
    pub struct TestResult {
        test: String,
        result: TestOutcome,
        message: Option<String>,
        mutation_score: Option<f64>,
        mutants_killed: Option<u64>,
        mutants_survived: Option<u64>,
        mutants_timed_out: Option<u64>,
        original_test: Option<String>,
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TestOutcome {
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

text_column!(TestOutcome);

impl TestOutcome {
    pub fn is_passed_or_skipped(self) -> bool {
        matches!(self, Self::Passed | Self::Skipped)
    }

    /// As by `@Ignore`. A test that ends at an assumption is skipped too, but with a message.
    pub fn is_switched_off(self, has_message: bool) -> bool {
        self == Self::Skipped && !has_message
    }
}
