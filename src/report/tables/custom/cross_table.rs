//! A user's table for a paper: one statistic, with some axes as rows and others as columns.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::{Best, Statistic, WantedTable};
use crate::{
    base::{row::Datum, stats},
    report::{
        Table,
        frame::{Axis, Frame, Group},
        measures,
        render::{item::Item, table::heading},
        tables::comparisons::{Paired, rounded},
        tables::rows::{is_named, name_of},
    },
};

const MOST_COLUMNS: usize = 200;
/// The marks, each with the corrected p-value below which it is given.
const MARKS: [(&str, f64); 3] = [("***", 0.001), ("**", 0.01), ("*", 0.05)];

/// The values on some axes that make a row or a column.
type Key = Vec<Datum>;

struct Column<'a> {
    key: Key,
    measure: &'a str,
}

struct Field<'a> {
    group: &'a Group<'a>,
    measure: &'a str,
    value: f64,
    suites: usize,
    is_best: bool,
    p: Option<f64>,
}

struct CrossTable<'a> {
    wanted: &'a WantedTable,
    row_axes: Vec<Axis>,
    rows: Vec<Key>,
    columns: Vec<Column<'a>>,
    /// By row and column.
    fields: HashMap<(usize, usize), Field<'a>>,
}

pub fn item(wanted: &WantedTable, frame: &Frame, baseline: Option<&str>) -> Option<Item> {
    let mut row_axes = wanted.by.0.clone();
    if row_axes.is_empty() {
        row_axes = frame.treatment();
        row_axes.retain(|axis| !wanted.columns.0.contains(axis));
    }
    let axes = [&row_axes[..], &wanted.columns.0].concat();
    let groups = frame.groups(&axes);
    let mut table = CrossTable::of(wanted, row_axes, &groups);
    if table.columns.len() > MOST_COLUMNS {
        crate::base::terminal::warn(format!(
            "the table {} would have over {MOST_COLUMNS} columns; make one of its `columns` a row",
            wanted.name()
        ));
        return None;
    }
    table.mark_the_best();
    if wanted.significance {
        table.test(frame, baseline);
    }
    let form = table.as_data().read_as(table.for_people());
    Item::table(&wanted.name(), &wanted.title(), &table.note(baseline), form)
}

impl<'a> CrossTable<'a> {
    fn of(wanted: &'a WantedTable, row_axes: Vec<Axis>, groups: &'a [Group<'a>]) -> Self {
        let axes = [&row_axes[..], &wanted.columns.0].concat();
        let has_a_value = |group: &&Group| wanted.measures().any(|it| !group.values(it).is_empty());
        let placed: Vec<_> = groups
            .iter()
            .filter(has_a_value)
            .map(|group| {
                let mut row = group.sample.key(&axes);
                let column = row.split_off(row_axes.len());
                (row, column, group)
            })
            .collect();
        let arranged = |keys: Vec<&Key>| {
            let mut names = IndexSet::new();
            let mut keys: Vec<_> = keys.into_iter().cloned().collect();
            keys.retain(|key| names.insert(format!("{key:?}")));
            keys.retain(|key| !wanted.leave_out.0.iter().any(|name| is_named(key, name)));
            let order = &wanted.order.0;
            keys.sort_by_key(|key| {
                let place = order.iter().position(|name| is_named(key, name));
                place.unwrap_or(order.len())
            });
            keys
        };
        let rows = arranged(placed.iter().map(|it| &it.0).collect());
        let column_keys = arranged(placed.iter().map(|it| &it.1).collect());
        let mut columns = Vec::new();
        for measure in wanted.measures() {
            columns.extend(
                column_keys
                    .iter()
                    .cloned()
                    .map(|key| Column { key, measure }),
            );
        }
        let row_of: HashMap<_, _> = rows.iter().map(|it| format!("{it:?}")).zip(0..).collect();
        let mut fields = HashMap::new();
        for (row, key, group) in &placed {
            let Some(&row) = row_of.get(&format!("{row:?}")) else {
                continue;
            };
            for (at, column) in columns.iter().enumerate().filter(|it| it.1.key == *key) {
                let field = Field::of(group, column.measure, wanted.statistic());
                fields.extend(field.map(|field| ((row, at), field)));
            }
        }
        Self {
            wanted,
            row_axes,
            rows,
            columns,
            fields,
        }
    }

    /// The places of the fields that compete: those of one measure in a row, or with no `columns` in all rows.
    fn contests(&self) -> Vec<Vec<(usize, usize)>> {
        let rows = || 0..self.rows.len();
        let mut contests = Vec::new();
        for measure in self.wanted.measures() {
            let columns =
                || (0..self.columns.len()).filter(|&at| self.columns[at].measure == measure);
            if self.wanted.columns.0.is_empty() {
                contests.extend(columns().map(|column| rows().map(|row| (row, column)).collect()));
            } else {
                contests.extend(rows().map(|row| columns().map(|column| (row, column)).collect()));
            }
        }
        contests
    }

    /// Values that print alike are equally good.
    fn mark_the_best(&mut self) {
        let Some(best) = self.wanted.bold else { return };
        for contest in self.contests() {
            let fields = || contest.iter().filter_map(|place| self.fields.get(place));
            let by_value = |one: &&Field, other: &&Field| one.value.total_cmp(&other.value);
            let winner = match best {
                Best::Highest => fields().max_by(by_value),
                Best::Lowest => fields().min_by(by_value),
            };
            let shown = winner.map(|it| self.number(it));
            for place in &contest {
                if self.fields.get(place).map(|it| self.number(it)) == shown {
                    self.fields.entry(*place).and_modify(|it| it.is_best = true);
                }
            }
        }
    }

    /// The index of the column, or with no `columns` of the row, that the others are tested against.
    fn baseline(&self, chosen: Option<&str>) -> (usize, String) {
        let keys: Vec<_> = match &self.wanted.columns.0[..] {
            [] => self.rows.iter().collect(),
            _ => self.columns.iter().map(|it| &it.key).collect(),
        };
        let named = chosen.and_then(|name| keys.iter().position(|key| is_named(key, name)));
        let at = named.unwrap_or(0);
        (
            at,
            keys.get(at).map(|key| self.label(key)).unwrap_or_default(),
        )
    }

    fn test(&mut self, frame: &Frame, chosen: Option<&str>) {
        let (baseline, _) = self.baseline(chosen);
        let mut tested = Vec::new();
        for contest in self.contests() {
            let Some(first) = self.fields.get(&contest[baseline]) else {
                continue;
            };
            for place in contest.iter().filter(|it| **it != contest[baseline]) {
                let p = self
                    .fields
                    .get(place)
                    .and_then(|it| it.p_against(first, frame));
                tested.extend(p.map(|p| (*place, p)));
            }
        }
        let corrected = stats::holm(&Vec::from_iter(tested.iter().map(|it| it.1)));
        for ((place, _), p) in tested.into_iter().zip(corrected) {
            self.fields.entry(place).and_modify(|it| it.p = Some(p));
        }
    }

    /// With every digit, shares from 0 to 1, and each value's count.
    fn as_data(&self) -> Table {
        let endings = ["", "_n", "_holm_p"];
        let endings = &endings[..if self.wanted.significance { 3 } else { 2 }];
        let mut names: Vec<_> = self.row_axes.iter().map(Axis::to_string).collect();
        for Column { key, measure } in &self.columns {
            let name = name_of(&[key.clone(), vec![(*measure).into()]].concat());
            names.extend(endings.iter().map(|ending| format!("{name}{ending}")));
        }
        let row = |(row, key): (usize, &Key)| {
            let mut data = key.clone();
            for column in 0..self.columns.len() {
                let field = self.fields.get(&(row, column));
                let all: [Datum; 3] = [
                    field.map(|it| it.value).into(),
                    field.map(|it| it.suites).into(),
                    field.and_then(|it| it.p).into(),
                ];
                data.extend(all.into_iter().take(endings.len()));
            }
            data
        };
        Table::with_rows(names, self.rows.iter().enumerate().map(row).collect())
    }

    fn for_people(&self) -> Table {
        let label = |name: &str| self.wanted.labels.get(name).cloned();
        let has_labelled_rows = self.rows.iter().all(|key| label(&name_of(key)).is_some());
        let row_axes = if has_labelled_rows {
            &self.row_axes[self.row_axes.len().saturating_sub(1)..]
        } else {
            &self.row_axes
        };
        let of_axis = |axis: &Axis| label(&axis.to_string()).unwrap_or(heading(&axis.to_string()));
        let mut titles: Vec<_> = row_axes.iter().map(of_axis).collect();
        let has_one_count = self.has_one_count_in_each_row();
        titles.extend(has_one_count.then(|| label("suites").unwrap_or("Suites".into())));
        let first_value = titles.len();
        let has_one_measure = self.wanted.measure.0.len() == 1;
        for Column { key, measure } in &self.columns {
            let measure = label(measure).unwrap_or(heading(measure));
            titles.push(match &key[..] {
                [] => measure,
                _ if has_one_measure => self.label(key),
                _ => format!("{measure}: {}", self.label(key)),
            });
        }
        let mut table = Table::titled(titles, first_value);
        for (row, key) in self.rows.iter().enumerate() {
            let fields: Vec<_> = (0..self.columns.len())
                .map(|column| self.fields.get(&(row, column)))
                .collect();
            let mut data: Vec<Datum> = if has_labelled_rows && !key.is_empty() {
                vec![self.label(key).into()]
            } else {
                key.iter()
                    .map(|it| it.text().and_then(label).map_or(it.clone(), Datum::from))
                    .collect()
            };
            data.extend(
                has_one_count.then(|| fields.iter().flatten().next().map(|it| it.suites).into()),
            );
            for field in fields {
                if field.is_some_and(|it| it.is_best) {
                    table.set_bold(row, data.len());
                }
                data.push(field.map(|it| self.text(it, !has_one_count)).into());
            }
            table.rows.push(data);
        }
        table
    }

    fn has_one_count_in_each_row(&self) -> bool {
        let mut counts = HashMap::new();
        let mut fields = self.fields.iter();
        fields.all(|((row, _), field)| *counts.entry(row).or_insert(field.suites) == field.suites)
    }

    fn label(&self, key: &[Datum]) -> String {
        let labels = &self.wanted.labels;
        let parts = key.iter().filter_map(Datum::text);
        let parts: Vec<_> = parts
            .map(|it| labels.get(it).map_or(it, String::as_str))
            .collect();
        match labels.get(&name_of(key)) {
            Some(label) => label.clone(),
            None if parts.is_empty() => "none".to_owned(),
            None => parts.join(" / "),
        }
    }

    fn is_percentage(&self, measure: &str) -> bool {
        measures::is_share(measure) && self.wanted.statistic() != Statistic::Sum
    }

    fn number(&self, field: &Field) -> String {
        let (unit, usual) = if self.is_percentage(field.measure) {
            (100.0, 1)
        } else {
            (1.0, 2)
        };
        let decimals = usize::from(self.wanted.decimals.unwrap_or(usual));
        format!("{:.decimals$}", unit * field.value)
    }

    fn text(&self, field: &Field, with_count: bool) -> String {
        let mut text = self.number(field);
        if self.is_percentage(field.measure) {
            text.push('%');
        }
        let mark = MARKS
            .iter()
            .find(|(_, below)| field.p.is_some_and(|p| p < *below));
        text.extend(mark.map(|it| it.0));
        text.extend(with_count.then(|| format!(" ({})", field.suites)));
        text
    }

    fn note(&self, baseline: Option<&str>) -> String {
        let measures = Vec::from_iter(self.wanted.measures()).join(", ");
        let mut note = format!(
            "The {} of {measures}, over the suites that have it",
            self.wanted.statistic()
        );
        note += if self.has_one_count_in_each_row() {
            "."
        } else {
            ", whose number is in brackets."
        };
        if let Some(best) = self.wanted.bold {
            note += &format!(" The {best} value is bold.");
        }
        if self.wanted.significance {
            note += &format!(
                " Stars mark a difference from {}: * p < 0.05, ** p < 0.01, *** p < 0.001, with Holm's correction over the table. \
                 The test is Wilcoxon's over classes, or within one class Mann and Whitney's over its suites.",
                self.baseline(baseline).1
            );
        }
        note
    }
}

impl<'a> Field<'a> {
    fn of(group: &'a Group<'a>, measure: &'a str, statistic: Statistic) -> Option<Self> {
        let values = group.values(measure);
        let [min, _, median, _, max] = stats::quartiles(&values)?;
        let value = match statistic {
            Statistic::Mean => stats::mean(&values)?,
            Statistic::Median => median,
            Statistic::Min => min,
            Statistic::Max => max,
            Statistic::Sum => values.iter().sum(),
        };
        Some(Self {
            group,
            measure,
            value: rounded(value),
            suites: values.len(),
            is_best: false,
            p: None,
        })
    }

    fn p_against(&self, baseline: &Self, frame: &Frame) -> Option<f64> {
        let mut cells = self.group.attempts.iter().chain(&baseline.group.attempts);
        if cells.all(|it| it.unit() == self.group.sample.unit()) {
            let [own, theirs] = [self, baseline].map(|it| it.group.values(self.measure));
            return stats::mann_whitney(&own, &theirs).map(|(_, p)| p);
        }
        Paired::of(frame, self.group, baseline.group, self.measure).p()
    }
}
