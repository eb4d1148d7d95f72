//! Keeps two experiment files of one name, such as `e.yaml` and `experiments/e.yaml`, out of each
//! other's results.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::manifest;
use crate::base::{
    store::{Overwrite, files},
    yaml::Document,
};

/// The way from the results to their experiment, which holds in a copy of both too.
const OWNER: &str = ".run/experiment";

/// Stops if the results are those of another file that is still there.
pub fn require(document: &Document, results: &Path, overwrite: Overwrite) -> Result<()> {
    let own = files::resolved(&document.path)?;
    let owner = match std::fs::read_to_string(results.join(OWNER)) {
        Ok(way) => results.join(way).canonicalize().ok(),
        Err(_) => by_the_manifest(&own, results),
    };
    let is_a_namesake = |other: &Path| other != own && other.file_stem() == own.file_stem();
    match owner {
        Some(owner) if is_a_namesake(&owner) && overwrite == Overwrite::OwnFiles => bail!(
            "{} holds the results of {}, which has the same name\nhint: rename one of the two files, or name another folder with --out",
            results.display(),
            owner.display()
        ),
        _ => Ok(()),
    }
}

pub fn claim(document: &Document, results: &Path) -> Result<()> {
    let way = files::relative(results, &document.path)?;
    files::write(&results.join(OWNER), way.join("/"))
}

/// In a clone, the namesake whose text the manifest was written for.
fn by_the_manifest(own: &Path, results: &Path) -> Option<PathBuf> {
    let written_for = manifest::read(results)?["experiment_sha256"].take();
    let top = files::resolved(results)
        .ok()?
        .ancestors()
        .nth(2)?
        .to_owned();
    let folders = [top.join("experiments"), top];
    let namesakes = folders.iter().flat_map(|folder| {
        let file = folder.join(own.file_name().unwrap_or_default());
        [file.with_extension("yaml"), file.with_extension("yml")]
    });
    let is_it = |file: &PathBuf| {
        Document::read(file).is_ok_and(|it| written_for == files::digest(&it.text))
    };
    std::iter::once(own.to_owned()).chain(namesakes).find(is_it)
}
