//! How much the suites of one class differ from one repeat to the next.

use indexmap::IndexMap;
use statrs::statistics::Statistics;

use super::rows::Rows;
use crate::{
    base::{row::Datum, stats},
    report::{frame::Group, measures::is_share, render::item::Item},
};

const MEASURES: [&str; 6] = [
    "tests",
    "line_coverage",
    "branch_coverage",
    "mutation_score",
    "bug_detected",
    "readability",
];
const COLUMNS: &str = "measure classes mean mean_deviation median_range greatest_range varying";
const SHARES: &str = "mean mean_deviation median_range greatest_range";
const NOTE: &str = "Over the classes that have the measure in two repeats or more, where each revision of a class counts by itself. \
    A class's deviation is the sample standard deviation of its repeats, and its range is the greatest of them less the least. \
    Varying counts the classes whose repeats are not all the same.";

pub fn item(rows: &Rows) -> Option<Item> {
    let table = rows.table(COLUMNS, 2, |group| {
        let row = |measure| variation(group, measure);
        MEASURES.into_iter().filter_map(row).collect()
    });
    let measure_at = rows.axes.len();
    let for_people =
        table.with_percentages(SHARES, |row| row[measure_at].text().is_some_and(is_share));
    let title = "How a class varies between repeats";
    Item::table("repeats", title, NOTE, table.read_as(for_people))
}

fn variation(group: &Group, measure: &str) -> Option<Vec<Datum>> {
    let mut classes = IndexMap::<_, Vec<f64>>::new();
    for cell in &group.attempts {
        let class = (&cell.columns().project, &cell.columns().class);
        let repeats = classes.entry(class).or_default();
        repeats.extend(cell.value(measure));
    }
    classes.retain(|_, repeats| repeats.len() > 1);
    let of_each = |statistic: fn(&[f64]) -> f64| {
        Vec::from_iter(classes.values().map(|repeats| statistic(repeats)))
    };
    let ranges = of_each(|repeats| Statistics::max(repeats) - Statistics::min(repeats));
    Some(vec![
        measure.into(),
        classes.len().into(),
        stats::mean(&of_each(|repeats| repeats.mean()))?.into(),
        stats::mean(&of_each(|repeats| repeats.std_dev())).into(),
        stats::quantile(&ranges, 0.5).into(),
        stats::quantile(&ranges, 1.0).into(),
        ranges.iter().filter(|range| **range > 0.0).count().into(),
    ])
}
