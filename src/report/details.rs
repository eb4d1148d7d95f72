//! What the report's page loads when a cell is opened: its suite, its findings, its prompts,
//! answers and logs.
//!
//! It lies beside the suite, as a script, since a page opened from disk may load nothing else. Like
//! the suites, it is not for publishing: prompts quote other people's source.

use std::{collections::HashMap, path::Path};

use anyhow::Result;
use indexmap::IndexMap;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::{Source, Table, results};
use crate::{
    analysis::verify::Loss,
    base::{
        row::{Datum, Row},
        store::{Home, Overwrite, RECORDING, Recording, Store},
    },
    java::{self, Method, Suite, test_id},
    report::record::{Columns, Record, Status},
    services::{
        jvm::check::Checked,
        llm::{ANSWERS, Answer},
        session::log_key,
    },
};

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
            if cell.folder().join(results::DETAILS).exists() {
                return Ok(());
            }
            let mut logs = logs(record, source.results, &store)?;
            logs.iter_mut()
                .for_each(|(_, log)| *log = home.without_local_paths(log, &scratch));
            let mut details = details(record, results::suite_of(source.results, record), logs)?;
            details["starts"] =
                first_lines(results::files_of(source.results, record).unwrap_or_default());
            cell.write_one(results::DETAILS, format!("receive({details})\n"))
        })
}

/// By the name of each file, the line on which it begins in the text of them all.
fn first_lines(files: Vec<(String, String)>) -> Value {
    let mut starts = json!({});
    let mut line = 1;
    for (path, text) in files {
        starts[path.rsplit('/').next().unwrap_or_default()] = line.into();
        line += text.matches('\n').count() + 1;
    }
    starts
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
        "tests": suite.as_deref().map(|text| tests_in(text, record)),
        "losses": losses_by_test(record),
        "suite": suite,
        "fields": fields.filter(|(_, value)| *value != Datum::Missing).collect::<Vec<_>>(),
        "tables": findings.map(|(title, table)| json!([title, table.columns, table.rows])).collect::<Vec<_>>(),
        "logs": logs,
    }))
}

/// Each test's name, its first and last line, and the test of the original that `verify` paired it
/// with. The page compares test with test.
fn tests_in(text: &str, record: &Record) -> Vec<Value> {
    let Ok(source) = java::Source::parse(text) else {
        return Vec::new();
    };
    let suite = Suite::of(&source);
    let mut originals = HashMap::new();
    for result in &record.test_results {
        let method = test_id::without_row(&result.test);
        originals.insert(method, &result.original_test);
    }
    let main_class = suite.main_class().map(|class| source.binary_name(class));
    let describe = |test: &Method| {
        let name = match test.owner().map(|class| source.binary_name(class)) {
            Some(class) if Some(&class) != main_class.as_ref() => test_id::of(&class, test.name()),
            _ => test.name().to_owned(),
        };
        json!({
            "first": test.javadoc().unwrap_or(test.node).line(),
            "last": test.node.last_line(),
            "original": originals.get(name.as_str()),
            "name": name,
        })
    };
    suite.tests.iter().map(describe).collect()
}

/// Each test of the original that lost something, with a line for each cause.
fn losses_by_test(record: &Record) -> Vec<(&str, Vec<String>)> {
    let mut by_test = IndexMap::<_, Vec<_>>::new();
    for loss in record
        .losses
        .iter()
        .filter(|loss| loss.lost != Loss::NEW_FAILURE)
    {
        if let Some(test) = &loss.test {
            by_test.entry(test.as_str()).or_default().push(loss);
        }
    }
    let summarise = |(test, losses)| (test, Loss::summarise(losses));
    by_test.into_iter().map(summarise).collect()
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
