//! An experiment's results folder: whose files it holds, and which of them stay out of git.

use std::{fs, path::Path};

use anyhow::Result;

use crate::{
    base::{
        store::{Output, OutputFile, Overwrite, files, output::BEFORE_UPGRADE},
        text,
    },
    java,
    report::record::{Record, StudyFile, assertions::Evaluation, journal, study::MethodStudy},
};

/// What the report's page loads to show one cell.
pub const DETAILS: &str = "details.js";
pub const MUTANTS: &str = "mutants.csv";
pub const ALL_MUTANTS: &str = "mutants.parquet";
const SUITES: &str = "suites";
/// A cell's folder has a ledger of its own, so that cells are written side by side.
const CELL_WRITER: &str = "cell";
/// What a run or a report writes at the top of the folder, beside the records themselves.
const REPORTS: [&str; 11] = [
    "all.tex",
    "attempts.csv",
    "calls.csv",
    "compile_errors.csv",
    "losses.csv",
    "manifest.json",
    ALL_MUTANTS,
    "records.csv",
    "records.parquet",
    super::PAGE,
    "tests.csv",
];
const RECORDS: [&str; 3] = [journal::FILE_NAME, MethodStudy::NAME, Evaluation::NAME];
/// They quote the subjects' source or other people's data, or name local folders.
const PRIVATE_FOLDERS: [&str; 7] = [
    SUITES,
    ".run",
    "predictions",
    "sample",
    "ratings/pages",
    "survey/pages",
    BEFORE_UPGRADE,
];

/// Opens the folder for one experiment or study. One of format 1 gets its ledgers here.
pub fn open(folder: &Path, experiment: &str, overwrite: Overwrite) -> Result<Output> {
    let results = Output::new(folder, format!("experiment {experiment}"), overwrite);
    if !results.has_ledger() && is_from_format_1(folder) {
        inherit(&results)?;
    }
    Ok(results)
}

/// Stops, before any work, for the files that a run of these cells would have to replace and may
/// not.
pub fn require_free<'a>(results: &Output, cells: impl Iterator<Item = &'a Record>) -> Result<()> {
    let mut paths = results.paths()?;
    paths.extend(REPORTS.map(String::from));
    let mut in_the_way = results.in_the_way(paths)?;
    // Shards append to the journal, so it is known by its lines and not by the ledger.
    let journal = results.folder().join(journal::FILE_NAME);
    if journal.metadata().is_ok_and(|file| file.len() > 0)
        && !journal::holds_a_record(results.folder())
    {
        in_the_way.push(journal);
    }
    for cell in cells.map(|record| cell(results.folder(), record, Overwrite::OwnFiles)) {
        in_the_way.extend(cell.in_the_way(cell.paths()?)?);
    }
    results.refuse(in_the_way)
}

/// The folder of a cell's suite.
pub fn cell(results: &Path, record: &Record, overwrite: Overwrite) -> Output {
    Output::new(
        &results.join(SUITES).join(&record.columns.cell),
        CELL_WRITER,
        overwrite,
    )
}

/// These files take the place of all that an earlier run wrote for the cell.
pub fn write_cell(
    results: &Path,
    record: &Record,
    files: &[OutputFile],
    overwrite: Overwrite,
) -> Result<()> {
    let cell = cell(results, record, overwrite);
    if files.is_empty() && !cell.has_ledger() {
        Ok(())
    } else {
        cell.replace(files, |_| true)
    }
}

/// The text of the suite that a run wrote for a cell, with its files one after the other.
pub fn suite_of(results: &Path, record: &Record) -> Option<String> {
    let texts = Vec::from_iter(files_of(results, record)?.into_iter().map(|(_, text)| text));
    (!texts.is_empty()).then(|| texts.join("\n"))
}

/// The name and the text of each.
pub fn files_of(results: &Path, record: &Record) -> Option<Vec<(String, String)>> {
    let cell = cell(results, record, Overwrite::OwnFiles);
    let is_suite = |name: &String| name.ends_with(".java") && !name.ends_with("_scaffolding.java");
    let read = |name: String| {
        let text = text::read(&cell.folder().join(&name), java::MAX_BYTES).ok()?;
        Some((name, text))
    };
    cell.paths()
        .ok()?
        .into_iter()
        .filter(is_suite)
        .map(read)
        .collect()
}

/// A `.gitignore` that is there already is the user's to keep, so each private folder then gets its
/// own.
pub fn keep_private_files_out_of_git(results: &Path) -> Result<()> {
    let rules: String = PRIVATE_FOLDERS
        .iter()
        .map(|folder| format!("/{folder}/\n"))
        .collect();
    let rules =
        format!("# These quote other people's code or name local folders.\n{rules}/.lock\n");
    let top = results.join(".gitignore");
    let Ok(written) = fs::read(&top) else {
        return files::write(&top, rules);
    };
    for folder in PRIVATE_FOLDERS {
        let is_listed = written
            .split(|&byte| byte == b'\n')
            .any(|line| line.trim_ascii_end() == format!("/{folder}/").as_bytes());
        let own = results.join(folder).join(".gitignore");
        if !is_listed && results.join(folder).is_dir() && !own.exists() {
            files::write(&own, "*\n")?;
        }
    }
    Ok(())
}

/// For a command that is no experiment, whose report must not replace an experiment's.
pub fn require_apart(folder: &Path) -> Result<()> {
    let is_taken = RECORDS.iter().any(|file| folder.join(file).exists());
    anyhow::ensure!(
        !is_taken,
        "{} holds an experiment's results\nhint: name a new folder with --out",
        folder.display()
    );
    Ok(())
}

fn is_from_format_1(folder: &Path) -> bool {
    journal::holds_a_record(folder)
        || MethodStudy::read(folder).is_ok_and(|study| !study.repositories.is_empty())
        || Evaluation::read(folder).is_ok_and(|evaluation| !evaluation.models.is_empty())
}

/// Format 1 kept no ledgers, so its files are known by their names. The top ledger comes last and
/// marks this as done.
fn inherit(results: &Output) -> Result<()> {
    let folder = results.folder();
    for record in journal::read(folder)?.values() {
        let cell = cell(folder, record, Overwrite::OwnFiles);
        if cell.folder().is_dir() && !cell.has_ledger() {
            let is_ours =
                |name: &String| name.ends_with(".java") || [DETAILS, MUTANTS].contains(&&**name);
            cell.inherit(names_in(cell.folder()).filter(is_ours))?;
        }
    }
    let within = |inner: &'static str| {
        names_in(&folder.join(inner)).map(move |name| format!("{inner}/{name}"))
    };
    let mut paths: Vec<_> = REPORTS
        .into_iter()
        .chain(["methods.csv", MethodStudy::NAME, Evaluation::NAME])
        .map(String::from)
        .collect();
    paths.extend(within("predictions").chain(within("sample")));
    match fs::read_to_string(folder.join("tables/index.txt")) {
        Ok(index) => paths.extend(index.lines().chain(["tables/index.txt"]).map(String::from)),
        Err(_) => paths.extend(within("tables").chain(within("figures"))),
    }
    results.inherit(paths)
}

fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let files = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.path().is_file());
    files.filter_map(|entry| entry.file_name().into_string().ok())
}
