//! Why a cell has no good suite: an outcome, which is kept, or an accident, which is not.

use serde::{Deserialize, Serialize};

use super::row::text_column;

const DETAIL_LENGTH: usize = 400;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Cause {
    NoSubject,
    /// The suite needs a framework or a runtime that suitelab lacks.
    Unsupported,
    NothingToTest,
    GenerationFailed,
    GenerationTimeout,
    MissingSuite,
    NoOriginal,
    InvalidPrompt,
    Refused,
    PromptTooLong,
    PromptCut,
    Truncated,
    NoCode,
    CommandFailed,
    CommandTimeout,
    SyntaxError,
    CompileError,
    NoTests,
    TestsFailed,

    NotRun,
    Killed,
    RateLimit,
    Quota,
    Outage,
    RequestRejected,
    Budget,
    /// The user's pattern gives one cell the files of several suites.
    AmbiguousSuite,
}

text_column!(Cause);

impl Cause {
    /// The set-up lacks something, which says nothing about a generator or an approach.
    pub fn is_of_the_set_up(self) -> bool {
        matches!(self, Self::NoSubject | Self::Unsupported)
    }

    pub fn is_accident(self) -> bool {
        self >= Self::NotRun
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub cause: Cause,
    pub detail: String,
}

impl Failure {
    /// The detail becomes one short line, fit for a table.
    pub fn new(cause: Cause, detail: impl AsRef<str>) -> Self {
        Self {
            cause,
            detail: Self::one_line(detail.as_ref()),
        }
    }

    pub fn one_line(text: &str) -> String {
        let words = text
            .split(|c: char| c.is_whitespace() || c.is_control())
            .filter(|word| !word.is_empty());
        words
            .flat_map(|word| std::iter::once(' ').chain(word.chars()))
            .skip(1)
            .take(DETAIL_LENGTH)
            .collect()
    }
}

/// An error that leaves its cell pending, where any other error stops the run.
#[derive(Clone, Debug)]
pub struct Accident(pub Failure);

impl Accident {
    pub fn new(cause: Cause, detail: impl AsRef<str>) -> Self {
        debug_assert!(cause.is_accident());
        Self(Failure::new(cause, detail))
    }
}

impl std::fmt::Display for Accident {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0.detail)
    }
}

impl std::error::Error for Accident {}

/// An error that says why a subject's code cannot be had or built.
#[derive(Clone, Debug)]
pub struct Unavailable {
    pub why: String,
    pub is_outage: bool,
}

impl std::fmt::Display for Unavailable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.why)
    }
}

impl std::error::Error for Unavailable {}
