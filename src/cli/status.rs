//! `suitelab status`.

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
        counts
            .entry((cell.status, cell.cause))
            .or_insert((0_u64, &cell.cell))
            .0 += 1;
    }
    counts.sort_keys();
    let mut table = Table::new(["status", "cause", "cells", "example"], 0);
    for ((status, cause), (count, example)) in counts {
        table.rows.push(vec![
            status.into(),
            cause.into(),
            count.into(),
            example.clone().into(),
        ]);
    }
    arguments.printing.print(&table)
}
