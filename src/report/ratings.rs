//! Studies in which people rate suites: the blind page, the key that unblinds it, and the analysis.
//! A page never tells which approach made a suite.
//!
//! In a results folder, `ratings/key.csv` says what each page shows, and `ratings/returned/` holds
//! what came back.

mod age;
mod analysis;
pub mod key;
pub mod preferences;
mod progress;
mod returned;
pub mod survey;

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use self::{analysis::Analysis, key::Key};
use super::{
    Table,
    render::item::{self, Body, Item},
};
use crate::base::{
    sheet::Sheet,
    store::{Output, Overwrite, files},
    terminal,
    text::Encoding,
};

pub const FOLDER: &str = "ratings";
pub const KEY: &str = "key.csv";
pub const RETURNED: &str = "returned";

/// The study's tables and figures, if the experiment has a study.
pub(super) fn items_of(results: &Path, encoding: &Encoding) -> Result<Vec<Item>> {
    let folder = results.join(FOLDER);
    if !folder.join(KEY).exists() {
        return Ok(Vec::new());
    }
    let key = Key::read(&folder.join(KEY))?;
    let ratings = returned::read(&returned_in(&folder)?, encoding, Some(&key))?;
    let mut items = progress::items(&key, &ratings);
    items.extend(Analysis::new(&ratings, None)?.items(key.classes()));
    Ok(items)
}

/// The sheets that came back, in any folder under `returned`. No other file there stops a report.
pub(super) fn returned_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let returned = folder.join(RETURNED);
    if !returned.is_dir() {
        return Ok(Vec::new());
    }
    let entries = WalkDir::new(returned)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    let mut sheets = Vec::new();
    for entry in entries.filter_entry(|entry| !is_left_by_a_program(entry.file_name())) {
        if entry.as_ref().is_err_and(files::is_link_to_nothing) {
            continue;
        }
        let file = entry?.into_path();
        if file.is_dir() {
            continue;
        } else if is_sheet(&file) {
            sheets.push(file);
        } else {
            terminal::warn(format!(
                "{} is not read, since it has no column of a rating page; if it holds ratings, save it as CSV with its header",
                file.display()
            ));
        }
    }
    Ok(sheets)
}

/// Such as a spreadsheet's lock file, an editor's backup or a file manager's thumbnails.
fn is_left_by_a_program(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    name.starts_with(['.', '~'])
        || ["~", ".tmp", ".bak", ":zone.identifier"]
            .iter()
            .any(|end| name.ends_with(end))
        || ["thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx"].contains(&name.as_str())
}

/// One with a damaged header is a sheet too, so that its error is shown and its ratings are not lost.
fn is_sheet(file: &Path) -> bool {
    let ending = file.extension().unwrap_or_default().to_ascii_lowercase();
    let has_column = |column: &&str| Sheet::has_header(file, &[column]);
    let columns = ["evaluator", returned::SCALES[0], preferences::CHOICE];
    (ending == "csv" || ending == "tsv") && columns.iter().any(has_column)
        || Sheet::has_header(file, &["evaluator", "task"])
}

/// With a letter in front, so that no spreadsheet takes it for a number.
pub fn study_name(content: &str) -> String {
    format!("s{}", &files::digest(content)[..8])
}

/// The key, and each evaluator's page. It never replaces another draw.
pub fn write_draw(
    results: &Path,
    folder: &str,
    overwrite: Overwrite,
    study: &str,
    key: &str,
    pages: &[(String, String)],
) -> Result<()> {
    let folder = results.join(folder);
    let is_same_draw =
        |earlier: Vec<u8>| memchr::memmem::find(&earlier, study.as_bytes()).is_some();
    ensure!(
        std::fs::read(folder.join(KEY)).map_or(true, is_same_draw),
        "{} holds another draw, whose answers cannot be read without its key\nhint: move that folder away to draw anew",
        folder.display()
    );
    let mut files = vec![(KEY.to_owned(), key.into())];
    files.extend(
        pages
            .iter()
            .map(|(evaluator, page)| (format!("pages/{evaluator}.html"), page.as_str().into())),
    );
    Output::new(&folder, "draw", overwrite).write(&files)?;
    std::fs::create_dir_all(folder.join(RETURNED))?;
    super::results::keep_private_files_out_of_git(results)
}

/// Writes the tables and figures of any sheets of ratings, and returns the table of tests.
pub fn analyse(
    sheets: &[PathBuf],
    encoding: &Encoding,
    key: Option<&Path>,
    baseline: Option<&str>,
    folder: Option<&Output>,
) -> Result<Table> {
    let key = key.map(Key::read).transpose()?;
    let ratings = returned::read(sheets, encoding, key.as_ref())?;
    let classes = key.as_ref().map_or_else(
        || ratings.iter().map(|rating| &rating.shown.class).collect(),
        Key::classes,
    );
    let mut items = Analysis::new(&ratings, baseline)?.items(classes);
    items.extend(key.iter().flat_map(|key| progress::items(key, &ratings)));
    item::put_in_order(&mut items);
    let tests = items.iter().find_map(|item| match &item.body {
        Body::Table(table) if item.name == "table8" => Some(table.clone()),
        _ => None,
    });
    ensure!(
        tests.is_some(),
        "no evaluator rated both versions of a class\nhint: check the column `approach`, or wait for more ratings"
    );
    folder
        .map(|folder| item::write_apart(&items, folder))
        .transpose()?;
    Ok(tests.expect("checked above"))
}
