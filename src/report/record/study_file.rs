//! The one JSON file in which a study keeps its records.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::base::store::Output;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    records: T,
}

pub trait StudyFile: Default + Serialize + DeserializeOwned {
    const NAME: &'static str;

    /// A study that has not run has no records.
    fn read(results: &Path) -> Result<Self> {
        let path = results.join(Self::NAME);
        if !path.exists() {
            return Ok(Self::default());
        }
        let place = path.display();
        let file: Versioned<Self> = serde_json::from_slice(&std::fs::read(&path)?)
            .with_context(|| format!("{place} is damaged\nhint: remove it and run again"))?;
        ensure!(
            file.format <= FORMAT,
            "{place} was written by a newer suitelab\nhint: upgrade"
        );
        Ok(file.records)
    }

    fn write(&self, results: &Output) -> Result<()> {
        let file = Versioned {
            format: FORMAT,
            records: self,
        };
        results.write_one(Self::NAME, serde_json::to_vec(&file)?)
    }
}
