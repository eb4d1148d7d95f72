//! The one place that decides whether a stored record still holds, and says what has changed if not.
//!
//! A record holds while its cell's settings are the same, and the user's files that they name. A file
//! that is not on this machine, as in a clone of the results, changes nothing.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use anyhow::Result;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::{Experiment, imports::Importers, manifest, matrix::Cell};
use crate::{
    base::{store::files, text, yaml::Document},
    methods::generator::Generator,
    report::record::{Record, Status},
    subjects::Listed,
};

/// By what they are to the user, such as `the imported suite`, a short hash of some files.
pub type Inputs = BTreeMap<String, String>;

const DIGITS: usize = 12;
/// The folders of a project that hold nothing of the code under test.
const NO_MAIN_CODE: [&str; 5] = ["target", "build", "results", "test", "node_modules"];

/// Notes in each cell's blank record what its files hold now.
pub fn note_inputs(experiment: &mut Experiment) {
    let settings = &experiment.settings;
    let document = &experiment.document;
    let named = |settings: Value| files_named_in(&settings, document);
    let shared = named(json!([settings.measures, settings.inputs]));
    let of_generators: Vec<_> = settings
        .generators
        .values()
        .map(|it| named(json!(it)))
        .collect();
    let of_approaches: Vec<_> = experiment
        .approaches
        .iter()
        .map(|it| named(it.identity.clone()))
        .collect();
    let mut of_entries = BTreeMap::new();
    for listed in &experiment.subjects {
        let entry = std::sync::Arc::as_ptr(&listed.entry).addr();
        of_entries
            .entry(entry)
            .or_insert_with(|| code_of(listed).ok().flatten());
    }

    // One that cannot be prepared stops a run, with its own message.
    let generators = settings.generators.iter().map(|(name, it)| {
        it.folder()?;
        Generator::prepare(&name.0, it, document).ok()
    });
    let generators: Vec<_> = generators.collect();
    let approaches = experiment.approaches.iter().map(|it| {
        it.identity
            .to_string()
            .contains("\"Folder\"")
            .then(|| it.prepare(document).ok())?
    });
    let approaches: Vec<_> = approaches.collect();

    let inputs_of = |cell: &Cell| {
        let listed = &experiment.subjects[cell.subject];
        let mut inputs = shared.clone();
        inputs.extend(
            cell.generator
                .into_iter()
                .flat_map(|at| of_generators[at].clone()),
        );
        inputs.extend(
            cell.approach
                .into_iter()
                .flat_map(|at| of_approaches[at].clone()),
        );
        let code = &of_entries[&std::sync::Arc::as_ptr(&listed.entry).addr()];
        inputs.extend(code.clone().map(|it| ("the subject's code".to_owned(), it)));
        let importers = Importers {
            of_original: cell
                .generator
                .and_then(|at| generators[at].as_ref()?.importer()),
            of_rewrite: cell
                .approach
                .and_then(|at| approaches[at].as_ref()?.importer()),
        };
        let imported = [
            (
                "the imported suite",
                importers
                    .of_original
                    .map(|_| importers.original_paths(listed, cell)),
            ),
            (
                "the imported rewrite",
                importers.of_rewrite.map(|_| importers.paths(listed, cell)),
            ),
        ];
        for (what, paths) in imported {
            let digest = paths.and_then(|paths| with_neighbours(&paths.ok()?.ok()?).ok());
            inputs.extend(digest.map(|digest| (what.to_owned(), digest)));
        }
        inputs
    };
    let all: Vec<_> = experiment.cells.par_iter().map(inputs_of).collect();
    for (cell, inputs) in experiment.cells.iter_mut().zip(all) {
        cell.blank.inputs = inputs;
    }
}

/// The stored record of a cell if it still holds, or else a pending one that says why not.
pub fn current(cell: &Cell, stored: Option<Record>, changed_settings: &str) -> Record {
    let Some(stored) = stored else {
        return cell.blank.clone();
    };
    let has_changed = |(what, now): &(&String, &String)| {
        stored.inputs.get(*what).is_some_and(|then| then != *now)
    };
    let changed: Vec<_> = cell
        .blank
        .inputs
        .iter()
        .filter(has_changed)
        .map(|(what, _)| what.as_str())
        .collect();
    let what = match &changed[..] {
        _ if stored.plan != cell.blank.plan => changed_settings.to_owned(),
        [] => return stored,
        some => some.join(" and "),
    };
    let mut pending = cell.blank.clone();
    pending.columns.detail = match stored.columns.status {
        Status::Pending => stored.columns.detail,
        Status::Ok | Status::Failed => Some(format!("{what} changed")),
    };
    pending
}

/// Names the keys of the experiment's file that differ from those of its last run.
pub fn changed_settings(document: &Document, results: &Path) -> String {
    let keys = || {
        let (Value::Object(now), Value::Object(then)) = (
            manifest::settings(document).ok()?,
            manifest::read(results)?["settings"].take(),
        ) else {
            return None;
        };
        let keys = now
            .keys()
            .chain(then.keys())
            .filter(|key| now.get(*key) != then.get(*key));
        let keys: BTreeSet<_> = keys.map(|key| format!("`{key}`")).collect();
        (!keys.is_empty()).then(|| Vec::from_iter(keys).join(" or "))
    };
    keys().unwrap_or_else(|| "its settings".to_owned())
}

/// Prompts and scripts. A tool that is named by an absolute path is one machine's.
fn files_named_in(settings: &Value, document: &Document) -> Inputs {
    match settings {
        Value::String(written) => {
            let words = shlex::split(written).unwrap_or_default();
            let names = words
                .into_iter()
                .chain([written.clone()])
                .filter(|it| !it.starts_with('/'));
            let digest = |name: String| {
                let file = document.resolve(&name);
                let digest = file.is_file().then(|| digest_of([file.as_path()]).ok())??;
                Some((name, digest))
            };
            names.filter_map(digest).collect()
        }
        Value::Array(items) => items
            .iter()
            .flat_map(|it| files_named_in(it, document))
            .collect(),
        Value::Object(fields) => fields
            .values()
            .flat_map(|it| files_named_in(it, document))
            .collect(),
        _ => Inputs::new(),
    }
}

/// `None` for a published subject, which its name fixes.
fn code_of(listed: &Listed) -> Result<Option<String>> {
    let entry = &listed.entry;
    let mut found = Vec::new();
    for written in entry.sources.0.iter().chain(&entry.classpath.0) {
        let path = listed.document.resolve(written);
        let is_code = |file: &Path| {
            file.extension()
                .is_some_and(|it| it == "java" || it == "class" || it == "jar")
        };
        let folder = crate::subjects::folder_of_wildcard(&path).unwrap_or(&path);
        found.extend(
            files::list(folder)?
                .into_iter()
                .filter(|file| is_code(file)),
        );
    }
    if let Some(project) = entry.project.as_ref().map(|it| listed.document.resolve(it)) {
        let holds_main_code = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !name.starts_with('.') && !NO_MAIN_CODE.contains(&&*name)
        };
        let entries = walkdir::WalkDir::new(project)
            .sort_by_file_name()
            .into_iter();
        let files = entries
            .filter_entry(holds_main_code)
            .flatten()
            .map(|it| it.into_path());
        found
            .extend(files.filter(|it| {
                it.is_file() && it.extension().is_some_and(|ending| ending == "java")
            }));
    }
    (!found.is_empty())
        .then(|| digest_of(found.iter().map(|it| it.as_path())))
        .transpose()
}

/// With the Java files beside them that they name, such as a scaffolding or a helper.
fn with_neighbours(paths: &[std::path::PathBuf]) -> Result<String> {
    let mut all = paths.to_vec();
    let mut next = 0;
    while let Some(file) = all.get(next).cloned() {
        next += 1;
        let Ok(code) = text::Encoding::latin_1().read(&file, crate::java::MAX_BYTES) else {
            continue;
        };
        let words = code.split(|it: char| !it.is_alphanumeric() && it != '_');
        let names: BTreeSet<_> = words
            .filter(|it| it.starts_with(char::is_uppercase))
            .collect();
        for neighbour in names
            .into_iter()
            .map(|name| file.with_file_name(format!("{name}.java")))
        {
            if !all.contains(&neighbour) && neighbour.is_file() {
                all.push(neighbour);
            }
        }
    }
    digest_of(all.iter().map(|it| it.as_path()))
}

fn digest_of<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result<String> {
    let digests = paths.into_iter().map(files::digest_as_committed);
    Ok(files::digest(digests.collect::<Result<String>>()?)[..DIGITS].to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(rest: &str) -> Vec<Cell> {
        Experiment::of_text(&format!(
            "subjects: [{{maven: 'g:a:1', classes: p.A}}]\n{rest}"
        ))
        .cells
    }

    fn finished(cell: &Cell) -> Record {
        let mut record = cell.blank.clone();
        record.columns.status = Status::Ok;
        record
    }

    #[test]
    fn a_record_outlives_only_the_settings_that_cannot_change_it() {
        let stored = finished(&cells("")[0]);
        let now = |rest| current(&cells(rest)[0], Some(stored.clone()), "`key`").columns;
        assert_eq!(now("approaches: [rules]\nrepeats: 3").status, Status::Ok);
        for changed in [
            "measures: [mutation]",
            "seed: 2",
            "generators: {evosuite: {budget: 2m}}",
        ] {
            assert_eq!(now(changed).status, Status::Pending, "{changed}");
            assert_eq!(now(changed).detail.unwrap(), "`key` changed");
        }
    }

    #[test]
    fn an_edited_file_outdates_a_record_and_a_missing_one_does_not() {
        let mut cell = cells("").remove(0);
        cell.blank
            .inputs
            .insert("prompt.txt".into(), "before".into());
        let stored = finished(&cell);
        cell.blank
            .inputs
            .insert("prompt.txt".into(), "after".into());
        let edited = current(&cell, Some(stored.clone()), "").columns;
        assert_eq!(edited.detail.unwrap(), "prompt.txt changed");
        cell.blank.inputs.clear();
        assert_eq!(current(&cell, Some(stored), "").columns.status, Status::Ok);
    }
}
