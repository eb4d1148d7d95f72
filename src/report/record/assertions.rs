//! The results of a study of assertion models. They hold numbers alone, and no text of the pairs.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{analysis::asserts::scores::Evaluated, base::store::Output};

pub const FILE_NAME: &str = "assertions.json";
const FORMAT: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub struct Evaluation {
    format: u32,
    /// The assertion that each test calls, such as `assertEquals`.
    pub types: Vec<String>,
    /// A vocabulary's size, the assertions that it covers, and those that it covers with their
    /// tests' tokens.
    pub coverage: Vec<[usize; 3]>,
    /// The tests that repeat a training pair or an earlier test once they are abstracted.
    #[serde(default)]
    pub abstract_duplicates: Option<Vec<usize>>,
    pub models: Vec<Evaluated>,
}

impl Evaluation {
    pub fn read(results: &Path) -> Result<Self> {
        let path = results.join(FILE_NAME);
        if !path.exists() {
            return Ok(Self::default());
        }
        let found: Self = serde_json::from_slice(&std::fs::read(&path)?).with_context(|| {
            format!(
                "{} is damaged\nhint: remove it and run again",
                path.display()
            )
        })?;
        ensure!(
            found.format <= FORMAT,
            "{} was written by a newer suitelab\nhint: upgrade",
            path.display()
        );
        Ok(found)
    }

    pub fn write(&mut self, results: &Output) -> Result<()> {
        self.format = FORMAT;
        results.write_one(FILE_NAME, serde_json::to_vec(self)?)
    }
}
