//! Which file each imported cell gets, and which files no cell gets. A wrong match would put
//! somebody else's tests into a tool's score, so both are shown to the user.

use std::{collections::BTreeSet, path::PathBuf};

use anyhow::Result;
use indexmap::IndexMap;

use super::{Settings, matrix::Cell, runner::Runner};
use crate::{
    base::{failure::Accident, terminal},
    methods::approach::Planned,
    methods::import::{Importer, Wanted},
    subjects::Listed,
};

const EXAMPLES: usize = 3;

/// An accident if the files are those of several suites.
type Paths = Result<Vec<PathBuf>, Accident>;

/// Those of one cell.
pub struct Importers<'a> {
    pub of_original: Option<&'a Importer>,
    pub of_rewrite: Option<&'a Importer>,
}

/// For each selected cell that imports its suite: its id, and its files or why it has none.
pub fn list(runner: &Runner) -> Result<Vec<[String; 2]>> {
    let mut rows = Vec::new();
    for &index in &runner.selection.cells {
        let cell = &runner.experiment.cells[index];
        let Some(importer) = importer_of(runner, cell) else {
            continue;
        };
        let files = match paths_of(runner, cell)? {
            Ok(paths) if paths.is_empty() => "no file".to_owned(),
            Ok(paths) => Vec::from_iter(paths.iter().map(|path| importer.shown(path))).join(" "),
            Err(Accident(failure)) => failure.detail,
        };
        rows.push([cell.blank.columns.cell.clone(), files]);
    }
    Ok(rows)
}

/// Warns of suites that no cell of the whole matrix gets, whether it is selected or not.
pub fn warn_of_left_over_files(runner: &Runner) -> Result<()> {
    let mut importers = IndexMap::new();
    let mut taken = BTreeSet::new();
    for cell in &runner.experiment.cells {
        if let Some(importer) = importer_of(runner, cell) {
            let columns = &cell.blank.columns;
            let name = if cell.approach.is_some() {
                Some(&columns.approach)
            } else {
                columns.generator.as_ref()
            };
            importers.insert(name.cloned().unwrap_or_default(), importer);
            taken.extend(paths_of(runner, cell)?.unwrap_or_default());
        }
    }
    for (name, importer) in importers {
        let left = importer.left_over(&taken)?;
        if !left.is_empty() {
            terminal::warn(format!(
                "{} of the files of {name} matched no cell, such as {}; --dry-run lists the files that each cell gets",
                left.len(),
                left[..left.len().min(EXAMPLES)].join(", ")
            ));
        }
    }
    Ok(())
}

/// The text of the Java file that a cell imports as its original, which needs no subject.
pub fn original_text(runner: &Runner, cell: &Cell) -> Result<Option<String>> {
    let importers = importers_of(runner, cell);
    let paths = importers.original_paths(&runner.experiment.subjects[cell.subject], cell)?;
    let first = paths.unwrap_or_default().into_iter().next();
    Ok((importers.of_original.zip(first)).and_then(|(importer, path)| importer.text_of(&path)))
}

fn importers_of<'r>(runner: &'r Runner, cell: &Cell) -> Importers<'r> {
    let parts = &runner.parts;
    Importers {
        of_original: cell
            .generator
            .and_then(|at| parts.generators.get(&at)?.importer()),
        of_rewrite: cell
            .approach
            .and_then(|at| parts.approaches.get(&at)?.0.importer()),
    }
}

fn importer_of<'r>(runner: &'r Runner, cell: &Cell) -> Option<&'r Importer> {
    let importers = importers_of(runner, cell);
    cell.approach
        .map_or(importers.of_original, |_| importers.of_rewrite)
}

fn paths_of(runner: &Runner, cell: &Cell) -> Result<Paths> {
    importers_of(runner, cell).paths(&runner.experiment.subjects[cell.subject], cell)
}

impl Importers<'_> {
    /// Those of the cell's own suite: its rewrite, if it has an approach.
    pub fn paths(&self, listed: &Listed, cell: &Cell) -> Result<Paths> {
        let mut original_paths = self.original_paths(listed, cell)?;
        let Some(importer) = self.of_rewrite else {
            return Ok(original_paths);
        };
        let wanted = Wanted {
            generator: cell.blank.columns.generator.as_deref().unwrap_or_default(),
            ..wanted(listed, cell)
        };
        // A rewrite is found under its original's name. A search's suite has the first of the usual names.
        let mut originals = original_paths
            .as_mut()
            .map(std::mem::take)
            .unwrap_or_default();
        originals.retain(|path| path.extension().is_some_and(|ending| ending == "java"));
        if importer.names_files() || originals.is_empty() {
            return unless_ambiguous(importer.paths(&wanted));
        }
        let namesakes = originals.iter().map(|path| {
            let original_name = path.file_name().and_then(|name| name.to_str());
            importer.paths(&Wanted {
                original_name,
                ..wanted
            })
        });
        unless_ambiguous(
            namesakes
                .collect::<Result<Vec<_>>>()
                .map(|paths| paths.concat()),
        )
    }

    pub fn original_paths(&self, listed: &Listed, cell: &Cell) -> Result<Paths> {
        let paths = self.of_original.map(|it| it.paths(&wanted(listed, cell)));
        unless_ambiguous(paths.unwrap_or(Ok(Vec::new())))
    }
}

fn wanted<'a>(listed: &'a Listed, cell: &Cell) -> Wanted<'a> {
    Wanted {
        dataset: &listed.dataset,
        project: &listed.project,
        class: &listed.class,
        bug: listed.entry.bug,
        generator: "",
        repeat: cell.repeat,
        original_name: None,
    }
}

fn unless_ambiguous(paths: Result<Vec<PathBuf>>) -> Result<Paths> {
    paths.map(Ok).or_else(|error| error.downcast().map(Err))
}

/// The label of each generator and approach that imports suites, and the fixed start of its pattern.
pub fn folders(settings: &Settings, approaches: &[Planned]) -> Vec<(String, String)> {
    let of_generators = settings.generators.iter();
    let of_generators = of_generators.filter_map(|(label, it)| Some((&label.0, it.folder()?)));
    let of_approaches = approaches.iter().filter_map(|it| {
        let first_step = it.identity.pointer("/Chain/0").unwrap_or(&it.identity);
        Some((&it.label, first_step.pointer("/Folder/path")?.as_str()?))
    });
    let fixed_start = |(label, pattern): (&String, &str)| {
        let steps = pattern.split('/').take_while(|it| !it.contains(['{', '*']));
        (label.clone(), Vec::from_iter(steps).join("/"))
    };
    of_generators
        .chain(of_approaches)
        .map(fixed_start)
        .collect()
}
