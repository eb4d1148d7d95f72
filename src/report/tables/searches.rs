//! What the searches were given, since a busy machine or a phase that runs out of time changes a
//! suite.

use super::rows::Rows;
use crate::{
    base::{row::Datum, stats},
    report::{
        Source,
        record::{Columns, ORIGINAL},
        render::item::Item,
    },
};

const COLUMNS: &str = "searches median_processor_seconds least_processor_seconds starved reruns \
    minimising_timed_out assertions_timed_out checking_timed_out";
const NOTE: &str = "Processor time is that of the search alone, which ends early once all goals are covered. \
    A starved search got under half of its budget as processor time, twice. \
    The last three columns count the searches whose later phases ran out of time.";

pub fn item(rows: &Rows) -> Option<Item> {
    let table = rows.table(COLUMNS, 1, |group| {
        let seconds = group.values("search_processor_seconds");
        if !group.is_original() || seconds.is_empty() {
            return Vec::new();
        }
        let count = |flag: fn(&Columns) -> Option<bool>| {
            Datum::from(group.count(|cell| flag(cell) == Some(true)))
        };
        vec![vec![
            seconds.len().into(),
            stats::quantile(&seconds, 0.5).into(),
            stats::quantile(&seconds, 0.0).into(),
            count(|cell| cell.search_starved),
            group.sum(|cell| Some(cell.retries)).into(),
            count(|cell| cell.minimising_timed_out),
            count(|cell| cell.assertions_timed_out),
            count(|cell| cell.checking_timed_out),
        ]]
    });
    Item::table("searches", "What the searches were given", NOTE, table)
}

/// For the terminal and the top of the page. `None` if no search was starved.
pub fn warning(sources: &[Source]) -> Option<String> {
    let cells = sources
        .iter()
        .flat_map(|source| source.records)
        .map(|record| &record.columns);
    let starved = cells
        .filter(|cell| cell.approach == ORIGINAL && cell.search_starved == Some(true))
        .count();
    (starved > 0).then(|| {
        format!(
            "{starved} of the searches twice got under half of their budget as processor time, so their suites may be \
             weak; the column search_starved marks them, and `run --retry starved` searches again"
        )
    })
}
