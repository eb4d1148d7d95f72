//! `suitelab show`.

use std::fmt::Write;

use anyhow::{Result, bail};
use clap::Args;

use super::Located;
use crate::{
    base::{
        row::{Datum, Row},
        store::{Home, Overwrite, files, output::LEDGER},
        terminal,
    },
    report::{
        self, Table,
        record::{Columns, Record},
    },
};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    located: Located,
    /// The cell's id, or enough of its parts to tell it, such as CSVRecord/1/original
    cell: String,
}

pub fn show(arguments: &Arguments) -> Result<()> {
    let (results, records) = arguments.located.records()?;
    let record = find(&records, &arguments.cell)?;
    let mut fields = Table::new(["field", "value"], 4);
    let fixed = Columns::schema()
        .into_iter()
        .map(|(name, _)| name)
        .zip(record.columns.data());
    let known = fixed
        .chain(
            record
                .metrics
                .iter()
                .map(|(name, value)| (name.as_str(), value.clone())),
        )
        .filter(|(_, value)| *value != Datum::Missing);
    for (name, value) in known {
        fields
            .rows
            .push(vec![name.into(), fields.readable(&value).into()]);
    }
    let mut text = fields.to_text();
    let cell = report::results::cell(&results, record, Overwrite::OwnFiles);
    let folder = cell.folder();
    if folder.is_dir() {
        section(
            &mut text,
            "files",
            &files::list(folder)?
                .iter()
                .filter(|file| !file.ends_with(LEDGER))
                .map(|file| format!("{}\n", file.display()))
                .collect::<String>(),
        );
    }
    section(&mut text, "compile errors", &rows(&record.compile_errors));
    section(&mut text, "tests", &rows(&record.test_results));
    section(&mut text, "losses", &rows(&record.losses));
    section(&mut text, "attempts", &rows(&record.attempts));
    section(&mut text, "model calls", &rows(&record.calls));
    for (title, log) in report::logs(record, &results, &Home::locate()?.store())? {
        section(&mut text, &title, &log);
    }
    super::print(&terminal::printable(&text))
}

fn find<'a>(records: &'a [Record], wanted: &str) -> Result<&'a Record> {
    let has_parts = |record: &&Record| {
        let mut own = record.columns.cell.split('/');
        wanted.split('/').all(|part| {
            own.any(|own| {
                own == part || own.ends_with(&format!(".{part}")) && own == record.columns.class
            })
        })
    };
    let exact = records.iter().find(|record| record.columns.cell == wanted);
    let found: Vec<_> = exact.map_or_else(
        || records.iter().filter(has_parts).collect(),
        |record| vec![record],
    );
    let some = |records: &mut dyn Iterator<Item = &Record>| {
        records
            .take(8)
            .map(|record| format!("\n  {}", record.columns.cell))
            .collect::<String>()
    };
    match found[..] {
        [record] => Ok(record),
        [] => bail!(
            "no cell is called {wanted}\nhint: ids look like these:{}",
            some(&mut records.iter())
        ),
        _ => {
            bail!(
                "{} cells match {wanted}\nhint: name one, such as:{}",
                found.len(),
                some(&mut found.iter().copied())
            )
        }
    }
}

fn rows<T: Row>(items: &[T]) -> String {
    if items.is_empty() {
        String::new()
    } else {
        Table::of(items).to_text()
    }
}

fn section(text: &mut String, title: &str, body: &str) {
    if !body.is_empty() {
        let _ = writeln!(text, "\n== {title}\n{}", body.trim_end());
    }
}
