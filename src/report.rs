//! From records to files, tables and figures. It starts no JVM and calls no model.

mod canvas;
mod coverage_figure;
mod export;
mod study;
mod success_rates;
mod table;

use std::path::Path;

use anyhow::Result;
use indexmap::IndexMap;

pub use self::{
    study::{Groups, write as write_study},
    success_rates::table as success_rates,
    table::Table,
};
use crate::{
    record::{Columns, Record, Status},
    store::files,
};

/// The cells of one treatment on one dataset: a row of a table or figure.
struct Group<'a> {
    /// Any of its cells, for the values they share.
    sample: &'a Columns,
    /// The cells with an outcome, good or bad.
    attempts: Vec<&'a Columns>,
    pending: usize,
}

pub fn write(records: &[Record], results: &Path) -> Result<()> {
    export::write(records, results)?;
    let rates = success_rates(records);
    files::write(&results.join("tables/table2.csv"), rates.to_csv()?)?;
    files::write(&results.join("tables/table2.md"), format!("{}\n{}", rates.to_markdown(), success_rates::LEGEND))?;
    coverage_figure::write(&groups(records), &results.join("figures"))
}

fn groups(records: &[Record]) -> Vec<Group<'_>> {
    let mut groups = IndexMap::new();
    for cell in records.iter().map(|record| &record.columns) {
        let key = (&cell.dataset, &cell.generator, &cell.approach, &cell.model);
        let group = groups.entry(key).or_insert(Group { sample: cell, attempts: Vec::new(), pending: 0 });
        match cell.status {
            Status::Pending => group.pending += 1,
            Status::Ok | Status::Failed => group.attempts.push(cell),
        }
    }
    groups.into_values().collect()
}
