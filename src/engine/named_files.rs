//! The Java files that a command line names: finding them, and reading them.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::{
    base::{store::files, terminal, text::Encoding},
    java::{self, Source},
};

/// The file itself, or the Java files under a folder. EvoSuite's scaffolding is no suite, nor is a
/// `package-info.java`.
pub fn java_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut found = files::list_java(path)?;
    found.retain(|file| {
        !file.to_string_lossy().ends_with("_scaffolding.java") && java::declares_a_class(file)
    });
    if found.is_empty() {
        terminal::warn(format!("there is no Java file under {}", path.display()));
    }
    Ok(found)
}

pub fn require_existing(path: &Path) -> Result<()> {
    ensure!(
        path.exists(),
        "there is nothing at {}\nhint: name a Java file, or a folder of them",
        path.display()
    );
    Ok(())
}

/// [`java_files`] of several paths, all of which must exist.
pub fn java_files_of_all(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    paths.iter().try_for_each(|path| require_existing(path))?;
    let of_each = paths.iter().map(|path| java_files(path));
    Ok(of_each.collect::<Result<Vec<_>>>()?.concat())
}

pub fn read(file: &Path, encoding: &Encoding) -> Result<String> {
    refuse_other_languages(file)?;
    encoding.read(file, java::MAX_BYTES)
}

pub fn parse(file: &Path, encoding: &Encoding) -> Result<Source> {
    Source::parse_valid(read(file, encoding)?)
}

pub fn refuse_other_languages(file: &Path) -> Result<()> {
    match java::foreign::why_it_cannot_run(file) {
        Some(refusal) => bail!("{}: {refusal}", file.display()),
        None => Ok(()),
    }
}
