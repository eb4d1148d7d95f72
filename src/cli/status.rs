//! `suitelab status`.

use std::collections::BTreeSet;

use anyhow::Result;
use clap::Args;
use indexmap::IndexMap;

use super::{Located, Printing};
use crate::{base::failure::Cause, report::Table};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    located: Located,
    /// List the cells that have this cause
    #[arg(long, value_parser = super::run::cause_parser(), hide_possible_values = true)]
    cause: Option<Cause>,
    #[command(flatten)]
    printing: Printing,
}

pub fn status(arguments: &Arguments) -> Result<()> {
    let (_, records) = arguments.located.records()?;
    let cells = records.iter().map(|record| &record.columns);
    if arguments.cause.is_some() {
        let mut table = Table::new(["cell", "detail"], 0);
        table.rows.extend(
            cells
                .filter(|cell| cell.cause == arguments.cause)
                .map(|cell| vec![cell.cell.clone().into(), cell.detail.clone().into()]),
        );
        return arguments.printing.print(&table);
    }
    let mut counts = IndexMap::new();
    for cell in cells {
        let (count, _, changes) =
            counts
                .entry((cell.status, cell.cause))
                .or_insert((0_u64, &cell.cell, BTreeSet::new()));
        *count += 1;
        // Of a cell that has not run, the detail says what has changed since it last did.
        if cell.cause == Some(Cause::NotRun) {
            changes.extend(cell.detail.as_deref());
        }
    }
    counts.sort_keys();
    let mut table = Table::new(["status", "cause", "cells", "example", "why"], 0);
    for ((status, cause), (count, example, changes)) in counts {
        let why = (!changes.is_empty()).then(|| Vec::from_iter(changes).join("; "));
        table.rows.push(vec![
            status.into(),
            cause.into(),
            count.into(),
            example.clone().into(),
            why.into(),
        ]);
    }
    let has_changes = table.rows.iter().any(|row| row[4].text().is_some());
    arguments
        .printing
        .print(&table.with_columns(|name| name != "why" || has_changes))
}
