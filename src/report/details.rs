//! What the report's page loads when a cell is opened: its suite, its findings, its prompts,
//! answers and logs.
//!
//! It lies beside the suite, as a script, since a page opened from disk may load nothing else. Like
//! the suites, it is not for publishing: prompts quote other people's source.

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::{Source, Table, results};
use crate::{
    base::{
        row::{Datum, Row},
        store::{Home, Overwrite, RECORDING, Recording, Store},
    },
    report::record::{Columns, Record, Status},
    services::{
        jvm::check::Checked,
        llm::{ANSWERS, Answer},
        session::log_key,
    },
};

pub const FILE_NAME: &str = "details.js";

/// Only what is missing: a run deletes this file of each cell that it records.
pub fn write(source: &Source) -> Result<()> {
    let home = Home::locate()?;
    let store = home.store();
    let scratch = home.root().join("scratch");
    source
        .records
        .par_iter()
        .filter(|record| record.columns.status != Status::Pending)
        .try_for_each(|record| {
            let cell = results::cell(source.results, record, Overwrite::OwnFiles);
            if cell.folder().join(FILE_NAME).exists() {
                return Ok(());
            }
            let mut logs = logs(record, source.results, &store)?;
            logs.iter_mut()
                .for_each(|(_, log)| *log = home.without_local_paths(log, &scratch));
            let details = details(record, results::suite_of(source.results, record), logs)?;
            cell.write_one(FILE_NAME, format!("receive({details})\n"))
        })
}

fn details(record: &Record, suite: Option<String>, logs: Vec<(String, String)>) -> Result<Value> {
    let fixed = Columns::schema()
        .into_iter()
        .map(|(name, _)| name)
        .zip(record.columns.data());
    let fields = fixed.chain(
        record
            .metrics
            .iter()
            .map(|(name, value)| (name.as_str(), value.clone())),
    );
    let findings = [
        ("Compile errors", Table::of(&record.compile_errors)),
        ("Losses", Table::of(&record.losses)),
        ("Tests", Table::of(&record.test_results)),
        ("Attempts", Table::of(&record.attempts)),
    ];
    let findings = findings
        .into_iter()
        .filter(|(_, table)| !table.rows.is_empty());
    Ok(json!({
        "suite": suite,
        "fields": fields.filter(|(_, value)| *value != Datum::Missing).collect::<Vec<_>>(),
        "tables": findings.map(|(title, table)| json!([title, table.columns, table.rows])).collect::<Vec<_>>(),
        "logs": logs,
    }))
}

/// The prompts, answers and commands behind a record, each under a title.
pub fn logs(record: &Record, results: &Path, store: &Store) -> Result<Vec<(String, String)>> {
    let recording = Recording::open(results.join(RECORDING), true);
    let mut logs = Vec::new();
    for step in &record.steps {
        let (title, log) = match step.split('/').next() {
            Some("checks") => (
                "the checks",
                store.find::<Checked>(step).map(|checked| checked.log),
            ),
            Some(ANSWERS) => ("the prompt", store.get(&log_key(step))),
            Some("suites") => ("the search", store.get(&log_key(step))),
            _ => ("the log", store.get(&log_key(step))),
        };
        logs.push((
            format!("{title}: {step}"),
            log.unwrap_or("(this machine's store has no log of it)".into()),
        ));
        if step.starts_with(ANSWERS) {
            logs.extend(
                recording
                    .find::<Answer>(step)?
                    .map(|answer| ("the answer".into(), answer.text)),
            );
        }
    }
    Ok(logs)
}
