//! An experiment file, the matrix it describes, and running that matrix.
//!
//! It decides what runs and when, and knows nothing of how a tool is called.

mod cell;
mod forecast;
mod manifest;
mod matrix;
mod measures;
mod outcomes;
mod parts;
mod run;
mod selection;
mod settings;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};

pub use self::{
    forecast::Forecast,
    run::{Mode, Options, Ran, lock, run},
    selection::Filter,
    settings::Limits,
};
use self::{matrix::Cell, settings::Settings};
use crate::{
    approach::Planned,
    dataset::{self, Listed},
    record::{Record, journal},
    yaml::{Document, Label},
};

pub const RECORDING: &str = "recording";

pub struct Experiment {
    pub name: String,
    document: Arc<Document>,
    settings: Settings,
    subjects: Vec<Listed>,
    approaches: Vec<Planned>,
    cells: Vec<Cell>,
}

impl Experiment {
    /// Reads and checks the file. It needs no tool and no network.
    pub fn load(path: &Path) -> Result<Self> {
        let document = Document::read(path)?;
        let mut settings: Settings = document.parse()?;
        let approaches: Vec<_> = settings.approaches.drain(..).flat_map(|entry| entry.0).collect();
        settings.validate(&approaches, &document)?;
        let name = name_of(&document);
        let subjects = dataset::list(&settings.subjects, &document, &name)?;
        let cells = matrix::cells(&settings, &subjects, &approaches).with_context(|| path.display().to_string())?;
        Ok(Self { name, document, settings, subjects, approaches, cells })
    }

    pub fn results_folder(&self, chosen: Option<&Path>) -> PathBuf {
        results_folder(&self.document, chosen)
    }

    /// A record for every cell, in the matrix's order. One that has not run under today's settings is pending.
    pub fn records(&self, results: &Path) -> Result<Vec<Record>> {
        let mut journal = journal::read(results)?;
        let latest = |cell: &Cell| {
            journal
                .remove(&cell.blank.columns.cell)
                .filter(|record| record.plan == cell.blank.plan)
                .unwrap_or_else(|| cell.blank.clone())
        };
        Ok(self.cells.iter().map(latest).collect())
    }
}

fn name_of(document: &Document) -> String {
    Label::from_free_text(&document.path.file_stem().unwrap_or_default().to_string_lossy()).0
}

/// `results/<name>` beside the file, or beside the `experiments` folder that holds it.
pub fn results_folder(document: &Document, chosen: Option<&Path>) -> PathBuf {
    let beside = document.path.parent().unwrap_or("".as_ref());
    let top = match beside.parent().filter(|_| beside.ends_with("experiments")) {
        Some(top) => top.to_owned(),
        None if document.resolve(".").ends_with("experiments") => beside.join(".."),
        None => beside.to_owned(),
    };
    chosen.map_or_else(|| top.join("results").join(name_of(document)), Path::to_owned)
}

/// Where a cell's suite is written.
pub fn suite_folder(results: &Path, record: &Record) -> PathBuf {
    results.join("suites").join(&record.columns.cell)
}
