//! How commands print their work on many files: a diff, or a row for each file even if it fails.

use std::path::Path;

use anyhow::Result;

use crate::{
    analysis::metrics::Values,
    base::{diff, row::Datum, terminal},
    report::Table,
};

/// A row's values, or its status and error.
pub type Outcome = Result<Values, (&'static str, String)>;

pub fn print_diff(old: (&Path, &str), new: (&Path, &str)) -> Result<()> {
    crate::cli::print(&terminal::printable(&diff::unified(old, new)?))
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
