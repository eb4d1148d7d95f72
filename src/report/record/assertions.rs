//! The results of a study of assertion models. They hold numbers alone, and no text of the pairs.

use serde::{Deserialize, Serialize};

use super::StudyFile;
use crate::analysis::asserts::scores::Evaluated;

#[derive(Default, Serialize, Deserialize)]
pub struct Evaluation {
    /// The assertion that each test calls, such as `assertEquals`.
    pub types: Vec<String>,
    /// A vocabulary's size, the assertions that it covers, and those that it covers with their
    /// tests' tokens.
    pub coverage: Vec<[usize; 3]>,
    /// The tests that repeat a training pair or an earlier test once they are abstracted.
    #[serde(default)]
    pub abstract_duplicates: Option<Vec<usize>>,
    /// The tests whose input is nearly that of a training pair.
    #[serde(default)]
    pub near_duplicates: Option<Vec<usize>>,
    pub models: Vec<Evaluated>,
}

impl StudyFile for Evaluation {
    const NAME: &'static str = "assertions.json";
}
