//! What `measure` and `compare` share: finding Java files, and a row for each even if it fails.

use std::{
    path::{Path, PathBuf},
    sync::{LazyLock, OnceLock},
};

use anyhow::{Result, bail, ensure};

use crate::{
    analysis::metrics::Values,
    base::{diff, row::Datum, store::files, terminal, text::Encoding},
    java,
    report::Table,
};

static ENCODING: OnceLock<Encoding> = OnceLock::new();

/// A row's values, or its status and error.
pub type Outcome = Result<Values, (&'static str, String)>;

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

/// The first to be stated holds: that of `--encoding`, or else the project's.
pub fn state_encoding(encoding: Encoding) {
    ENCODING.get_or_init(|| encoding);
}

pub fn stated_encoding() -> Option<&'static Encoding> {
    ENCODING.get()
}

/// That of the files that the command line names.
pub fn encoding() -> &'static Encoding {
    static USUAL: LazyLock<Encoding> = LazyLock::new(Encoding::default);
    stated_encoding().unwrap_or(&USUAL)
}

pub fn read(file: &Path) -> Result<String> {
    refuse_other_languages(file)?;
    encoding().read(file, java::MAX_BYTES)
}

pub fn refuse_other_languages(file: &Path) -> Result<()> {
    match java::foreign::why_it_cannot_run(file) {
        Some(refusal) => bail!("{}: {refusal}", file.display()),
        None => Ok(()),
    }
}

pub fn print_diff(old: (&Path, &str), new: (&Path, &str)) -> Result<()> {
    super::print(&terminal::printable(&diff::unified(old, new)?))
}

pub fn failed(error: &anyhow::Error) -> (&'static str, String) {
    ("failed", format!("{error:#}"))
}

/// `file`, then the columns, then `status` and `error`.
pub fn table(columns: &[&str], rows: impl IntoIterator<Item = (String, Outcome)>) -> Table {
    let mut table = Table::new([&["file"], columns, &["status", "error"]].concat(), 4);
    for (file, outcome) in rows {
        let (values, status, error) = outcome.map_or_else(
            |(status, error)| (Values::new(), status, Some(error)),
            |values| (values, "ok", None),
        );
        let value = |column: &&str| {
            values
                .iter()
                .find(|(name, _)| name == column)
                .map_or(Datum::Missing, |(_, value)| value.clone())
        };
        table.rows.push(
            std::iter::once(file.into())
                .chain(columns.iter().map(value))
                .chain([status.into(), error.into()])
                .collect(),
        );
    }
    match table
        .rows
        .iter()
        .filter(|row| row.last() != Some(&Datum::Missing))
        .count()
    {
        0 => {}
        count => terminal::warn(format!(
            "{count} of {} rows have no values; their `error` says why",
            table.rows.len()
        )),
    }
    table
}
