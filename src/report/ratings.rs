//! Studies in which people rate suites: the blind page, the key that unblinds it, and the analysis.
//!
//! In a results folder, `ratings/key.csv` says what each page shows, and `ratings/returned/` holds what came back.

mod analysis;
pub mod key;
mod returned;
pub mod survey;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use self::{analysis::Analysis, key::Key};
use super::{
    Table,
    item::{self, Body, Item},
};
use crate::store::files;

pub const FOLDER: &str = "ratings";
pub const KEY: &str = "key.csv";
pub const RETURNED: &str = "returned";

/// The study's tables and figures, if the experiment has a study.
pub(super) fn items_of(results: &Path) -> Result<Vec<Item>> {
    let (key, returned) = (results.join(FOLDER).join(KEY), results.join(FOLDER).join(RETURNED));
    if !key.exists() {
        return Ok(Vec::new());
    }
    let mut sheets = if returned.is_dir() { files::list(&returned)? } else { Vec::new() };
    // Spreadsheets and file managers leave hidden files beside the real ones.
    sheets.retain(|file| !file.file_name().unwrap_or_default().to_string_lossy().starts_with(['.', '~']));
    let key = Key::read(&key)?;
    let ratings = returned::read(&sheets, Some(&key))?;
    Ok(Analysis::new(&ratings, None)?.items(key.classes()))
}

/// Writes the tables and figures of any sheets of ratings, and returns the table of tests.
pub fn analyse(sheets: &[PathBuf], key: Option<&Path>, baseline: Option<&str>, folder: Option<&Path>) -> Result<Table> {
    let key = key.map(Key::read).transpose()?;
    let ratings = returned::read(sheets, key.as_ref())?;
    let classes = key.as_ref().map_or_else(|| ratings.iter().map(|rating| &rating.shown.class).collect(), Key::classes);
    let mut items = Analysis::new(&ratings, baseline)?.items(classes);
    item::put_in_order(&mut items);
    let tests = items.iter().find_map(|item| match &item.body {
        Body::Table(table) if item.name == "table8" => Some(table.clone()),
        _ => None,
    });
    ensure!(
        tests.is_some(),
        "no evaluator rated both versions of a class\nhint: check the column `approach`, or wait for more ratings"
    );
    folder.map(|folder| item::write(&items, folder)).transpose()?;
    Ok(tests.expect("checked above"))
}
