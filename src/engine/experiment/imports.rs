//! Which file each imported cell gets, and which files no cell gets. A wrong match would put
//! somebody else's tests into a tool's score, so both are shown to the user.

use std::{collections::BTreeSet, path::PathBuf};

use anyhow::Result;
use indexmap::IndexMap;

use super::{matrix::Cell, runner::Runner};
use crate::{
    base::{failure::Accident, terminal},
    methods::import::{Importer, Wanted},
};

const EXAMPLES: usize = 3;

/// For each selected cell that imports its suite: its id, and its files or why it has none.
pub fn list(runner: &Runner) -> Result<Vec<[String; 2]>> {
    let mut rows = Vec::new();
    for &index in &runner.selection.cells {
        let cell = &runner.experiment.cells[index];
        let Some(importer) = importer_of(runner, cell) else {
            continue;
        };
        let files = match paths_of(runner, importer, cell)? {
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
            taken.extend(paths_of(runner, importer, cell)?.unwrap_or_default());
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

fn importer_of<'r>(runner: &'r Runner, cell: &Cell) -> Option<&'r Importer> {
    match cell.approach {
        Some(approach) => runner.parts.approaches.get(&approach)?.0.importer(),
        None => runner.parts.generators.get(&cell.generator?)?.importer(),
    }
}

fn paths_of(
    runner: &Runner,
    importer: &Importer,
    cell: &Cell,
) -> Result<Result<Vec<PathBuf>, Accident>> {
    let listed = &runner.experiment.subjects[cell.subject];
    let mut wanted = Wanted {
        dataset: &listed.dataset,
        project: &listed.project,
        class: &listed.class,
        bug: listed.entry.bug,
        generator: "",
        repeat: cell.repeat,
        original_name: None,
    };
    // A rewrite is found under its original's name. A search's suite has the first of the usual names.
    let generator = cell
        .generator
        .and_then(|index| runner.parts.generators.get(&index));
    let mut original_paths = Vec::new();
    if cell.approach.is_some() {
        if let Some(of_originals) = generator.and_then(|generator| generator.importer()) {
            original_paths = unless_ambiguous(of_originals.paths(&wanted))?.unwrap_or_default();
        }
        wanted.generator = cell.blank.columns.generator.as_deref().unwrap_or_default();
    }
    original_paths.retain(|path| path.extension().is_some_and(|ending| ending == "java"));
    if importer.names_files() || original_paths.is_empty() {
        return unless_ambiguous(importer.paths(&wanted));
    }
    let namesakes = original_paths.iter().map(|path| {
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

fn unless_ambiguous(paths: Result<Vec<PathBuf>>) -> Result<Result<Vec<PathBuf>, Accident>> {
    paths.map(Ok).or_else(|error| error.downcast().map(Err))
}
