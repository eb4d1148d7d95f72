//! An experiment file, the matrix it describes, and running that matrix.
//!
//! It decides what runs and when, and knows nothing of how a tool is called.

mod cell;
mod cluster;
mod detection;
mod file;
mod findings;
mod forecast;
mod freshness;
mod imports;
mod inputs;
pub mod manifest;
mod matrix;
mod measures;
mod ownership;
mod parsed;
mod parts;
mod run;
mod runner;
mod selection;
mod surveys;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};

pub use self::{
    cluster::{cancel, work},
    file::settings::{Limits, Settings},
    forecast::Forecast,
    run::{Mode, Options, Place, Ran, lock, run},
    selection::{Filter, RetryOf, Shard},
    surveys::{input_survey::draw as draw_survey, rating_study::draw as draw_rating_study},
};
use self::{file::sweeps, matrix::Cell, selection::Selection};
use crate::{
    analysis::measures::Measure,
    base::{
        failure::Failure,
        store::{Output, Overwrite, RECORDING, Recording},
        yaml::{Document, Label},
    },
    methods::approach::Planned,
    report::{
        self,
        record::{Record, journal},
    },
    services::jvm::Jvm,
    subjects::{self, Corpora, Listed, Resolver, SourceNeed, Subject},
};

pub struct Experiment {
    pub name: String,
    document: Arc<Document>,
    settings: Settings,
    corpora: Corpora,
    subjects: Vec<Listed>,
    approaches: Vec<Planned>,
    cells: Vec<Cell>,
    imported_folders: Vec<(String, String)>,
}

impl Experiment {
    /// Reads and checks the file. Only a Defects4J bug without `classes` takes more than its YAML.
    pub fn load(path: &Path) -> Result<Self> {
        let document = Document::read(path)?;
        let (settings, approaches) = sweeps::read(&document)?;
        settings.validate(&approaches, &document)?;
        let name = name_of(&document);
        let corpora = Corpora::new(&settings.defects4j, &settings.sf110, &document)?;
        let subjects = subjects::list(&settings.subjects, &document, &name, &corpora)?;
        ensure!(
            !settings.measures.named.contains(&Measure::BugDetection)
                || subjects.iter().any(|it| it.entry.bug.is_some()),
            "{}: no subject has a bug to detect\nhint: add one such as `defects4j: Csv-1`, or remove `bug-detection`",
            document.place("measures")
        );
        let cells = matrix::cells(&settings, &subjects, &approaches)
            .with_context(|| path.display().to_string())?;
        let mut experiment = Self {
            imported_folders: imports::folders(&settings, &approaches),
            name,
            document,
            settings,
            corpora,
            subjects,
            approaches,
            cells,
        };
        freshness::note_inputs(&mut experiment);
        Ok(experiment)
    }

    /// These records of the experiment, as a report takes them.
    pub fn report_source<'a>(
        &'a self,
        results: &'a Path,
        records: &'a [Record],
    ) -> report::Source<'a> {
        report::Source {
            name: &self.name,
            file: &self.document.path,
            own_measures: &self.settings.measures.prefixes,
            imports: &self.imported_folders,
            results,
            records,
            is_pooled: false,
        }
    }

    /// Fetches and builds the subjects of a slice, and runs nothing.
    pub fn resolve_subjects(
        &self,
        only: &[Filter],
    ) -> Result<Vec<(&Listed, Result<Subject, Failure>)>> {
        let cells = Selection::new(&self.cells, &[], only, &[])?.cells;
        let mut wanted: Vec<_> = cells
            .into_iter()
            .map(|index| self.cells[index].subject)
            .collect();
        wanted.dedup();
        self.fetch(wanted)
    }

    fn fetch(&self, wanted: Vec<usize>) -> Result<Vec<(&Listed, Result<Subject, Failure>)>> {
        let session = self.session(Recording::open(PathBuf::new(), true), None)?;
        let subjects = self.resolve(&session.jvm, &wanted, SourceNeed::IfPublished)?;
        Ok(wanted
            .into_iter()
            .map(|index| &self.subjects[index])
            .zip(subjects)
            .collect())
    }

    fn resolve(
        &self,
        jvm: &Jvm,
        wanted: &[usize],
        need: SourceNeed,
    ) -> Result<Vec<Result<Subject, Failure>>> {
        let both_revisions = self
            .settings
            .measures
            .named
            .contains(&Measure::BugDetection);
        let has_others = self
            .subjects
            .iter()
            .any(|listed| !Arc::ptr_eq(&listed.entry, &self.subjects[0].entry));
        // Of all generators, so that a slice of the matrix has the same subjects as the whole.
        let mut newest_release = u32::MAX;
        for generator in self.settings.generators.values() {
            newest_release = newest_release.min(generator.newest_release(&self.document)?);
        }
        let listed: Vec<_> = wanted.iter().map(|&index| &self.subjects[index]).collect();
        Resolver {
            jvm,
            corpora: &self.corpora,
            need,
            both_revisions,
            needs_developer_tests: (self.settings.generators.values())
                .any(|it| it.takes_developer_tests()),
            test_dependencies: &self.settings.test_dependencies.0,
            newest_release,
            has_others,
        }
        .resolve(&listed)
    }

    pub fn own_report(&self) -> &report::Settings {
        &self.settings.report
    }

    pub fn results_folder(&self, chosen: Option<&Path>) -> PathBuf {
        results_folder(&self.document, chosen)
    }

    /// The results folder, for a command that writes there.
    pub fn open_results(&self, chosen: Option<&Path>, overwrite: Overwrite) -> Result<Output> {
        open_results(&self.document, chosen, overwrite)
    }

    /// A record for every cell, in the matrix's order. One that has not run on today's settings and
    /// files is pending.
    pub fn records(&self, results: &Path) -> Result<Vec<Record>> {
        let mut journal = journal::read(results)?;
        let changed = freshness::changed_settings(&self.document, results);
        let latest = |cell: &Cell| {
            freshness::current(cell, journal.remove(&cell.blank.columns.cell), &changed)
        };
        Ok(self.cells.iter().map(latest).collect())
    }
}

fn name_of(document: &Document) -> String {
    Label::from_free_text(
        &document
            .path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy(),
    )
    .0
}

pub fn open_results(
    document: &Document,
    chosen: Option<&Path>,
    overwrite: Overwrite,
) -> Result<Output> {
    let results = results_folder(document, chosen);
    ownership::require(document, &results, overwrite)?;
    report::results::open(&results, &name_of(document), overwrite)
}

/// `results/<name>` beside the file, or beside the `experiments` folder that holds it.
fn results_folder(document: &Document, chosen: Option<&Path>) -> PathBuf {
    let beside = document.path.parent().unwrap_or("".as_ref());
    let top = match beside.parent() {
        Some(top) if beside.ends_with("experiments") => top.to_owned(),
        _ if document.resolve(".").ends_with("experiments") => beside.join(".."),
        _ => beside.to_owned(),
    };
    chosen.map_or_else(
        || top.join("results").join(name_of(document)),
        Path::to_owned,
    )
}

#[cfg(test)]
impl Experiment {
    fn of_text(yaml: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("e.yaml");
        std::fs::write(&file, yaml).unwrap();
        Self::load(&file).unwrap()
    }
}
