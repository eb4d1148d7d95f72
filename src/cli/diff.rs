//! `suitelab diff`.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::Value;

use super::{Format, Located, Printing, printing::results::require};
use crate::{
    base::{terminal, yaml::Document},
    engine::experiment::manifest,
    report::{
        difference::{self, Kind},
        record::{Record, journal},
    },
};

/// Of a table on a terminal.
const MOST_ROWS: usize = 100;

#[derive(Args)]
pub struct Arguments {
    /// A results folder, or an experiment's YAML file for its usual one
    first: PathBuf,
    /// Another
    second: PathBuf,
    /// Compare only the values of the cells that have a result on both sides
    #[arg(long)]
    values: bool,
    #[command(flatten)]
    printing: Printing,
}

pub fn diff(arguments: &Arguments) -> Result<ExitCode> {
    let (first, second) = (read(&arguments.first)?, read(&arguments.second)?);
    let mut differences = difference::of_manifests([&first.0, &second.0]);
    let records = [&first.1, &second.1].map(|records| records.iter().collect());
    let (of_records, compared) = difference::of_records(records);
    differences.extend(of_records);
    if arguments.values {
        differences.retain(|it| it.kind == Kind::Value);
    }
    ensure!(
        compared > 0 || !differences.is_empty(),
        "no cell has a result on both sides\nhint: run the same cells in both"
    );
    let is_for_people = arguments.printing.format == Format::Table;
    let shown = if is_for_people {
        differences.len().min(MOST_ROWS)
    } else {
        differences.len()
    };
    if shown > 0 || !is_for_people {
        arguments
            .printing
            .print(&difference::table(&differences[..shown]))?;
    }
    if shown < differences.len() {
        terminal::note(format!(
            "these are the first {shown}; --format csv lists all"
        ));
    }
    terminal::note(match &differences[..] {
        [] => format!("the same, in all {compared} cells that were compared"),
        some => format!(
            "different: {}; {compared} cells were compared",
            difference::in_words(some)
        ),
    });
    Ok(ExitCode::from(u8::from(!differences.is_empty())))
}

/// The manifest and the records. Those of an experiment's file are the ones that hold for it as it is now.
fn read(path: &Path) -> Result<(Value, Vec<Record>)> {
    if path.is_dir() {
        require(path, journal::FILE_NAME)?;
        let records = journal::read(path)?.into_values().collect();
        return Ok((manifest::read(path).unwrap_or_default(), records));
    }
    let located = Located {
        experiment: path.to_owned(),
        out: None,
    };
    let (results, records) = located.records()?;
    let mut manifest = manifest::read(&results)
        .filter(Value::is_object)
        .unwrap_or_default();
    manifest["settings"] = manifest::settings(&*Document::read(path)?)?;
    Ok((manifest, records))
}
