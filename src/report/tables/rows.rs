//! What tables of groups share: the columns of their axes, and the usual summaries of values.

use crate::{
    base::{row::Datum, stats},
    report::{
        Table,
        frame::{Axis, Group},
    },
};

pub struct Rows<'a> {
    pub axes: Vec<Axis>,
    pub groups: &'a [Group<'a>],
}

impl Rows<'_> {
    /// Each group gives any number of rows, under the space-separated `columns`.
    pub fn table(
        &self,
        columns: &str,
        decimals: usize,
        rows: impl Fn(&Group) -> Vec<Vec<Datum>>,
    ) -> Table {
        let mut table = Table::new(
            self.axes
                .iter()
                .map(Axis::to_string)
                .chain(columns.split(' ').map(String::from)),
            decimals,
        );
        for group in self.groups {
            table.rows.extend(
                rows(group)
                    .into_iter()
                    .map(|row| [group.sample.key(&self.axes), row].concat()),
            );
        }
        table
    }
}

/// As users name a row or a column, such as `evosuite/rules`.
pub fn name_of(key: &[Datum]) -> String {
    Vec::from_iter(key.iter().filter_map(Datum::text)).join("/")
}

/// Whether a name in the file means this row or column, or one of the values that make it.
pub fn is_named(key: &[Datum], name: &str) -> bool {
    name_of(key) == name || key.iter().any(|part| part.text() == Some(name))
}

/// Attempts, suites, min, q1, median, mean, q3, max.
pub fn spread(group: &Group, values: &[f64]) -> Vec<Datum> {
    [vec![group.attempts.len().into()], summary(values)].concat()
}

/// Count, min, q1, median, mean, q3, max.
pub fn summary(values: &[f64]) -> Vec<Datum> {
    let [min, q1, median, q3, max] =
        stats::quartiles(values).map_or([None; 5], |quartiles| quartiles.map(Some));
    [values.len().into()]
        .into_iter()
        .chain([min, q1, median, stats::mean(values), q3, max].map(Datum::from))
        .collect()
}

/// Max, min and mean of counts.
pub fn extremes(counts: &[f64]) -> Vec<Datum> {
    let whole = || counts.iter().map(|&count| count as u64);
    vec![
        whole().max().into(),
        whole().min().into(),
        stats::mean(counts).into(),
    ]
}
