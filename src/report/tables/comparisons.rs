//! Each treatment against its baseline, with tests and effect sizes. A class is one observation,
//! however often it was repeated.

use std::collections::HashSet;

use indexmap::IndexMap;
use rayon::prelude::*;

use crate::{
    base::{row::Datum, stats},
    report::{
        Table,
        frame::{Axis, Cell, Frame, Group},
        record::ORIGINAL,
        render::item::Item,
    },
};

pub const MEASURES: [&str; 13] = [
    "passed",
    "tests",
    "line_coverage",
    "branch_coverage",
    "mutation_score",
    "line_coverage_of_all",
    "mutation_score_of_all",
    "observation_score",
    "bug_detected",
    "readability",
    "cyclomatic",
    "cctr",
    "false_name_share",
];
/// An original has kept all, so it counts as 1 in these.
const OF_PRESERVATION: [&str; 3] = ["preserved", "tests_preserved_share", "kills_kept_share"];
const COLUMNS: &str = "baseline classes suites baseline_mean mean difference low high differing r wilcoxon_p holm_p a12 mann_whitney_p cohens_d";
const NOTE: &str = "Each class's repeats are averaged first, and a class counts only where both sides have a value; a rewrite that is set against its originals counts only where both have one in the same repeat. Low and high bound the mean difference (95%, bootstrap). Holm's correction is of the Wilcoxon p-values of one measure. Wilcoxon's test is over the classes that differ (differing), and there is none without any. In the measures of preservation, an original counts as 100%, and an unknown verdict has no value.";
const SEED: u64 = 1;

/// The means of each class.
pub struct Paired {
    baseline: Vec<f64>,
    own: Vec<f64>,
    suites: usize,
}

pub fn table(
    frame: &Frame,
    groups: &[Group],
    measures: &[&str],
    chosen_baseline: Option<&str>,
) -> Option<Item> {
    let axes = frame.treatment();
    let columns = ["measure".to_owned()]
        .into_iter()
        .chain(axes.iter().map(Axis::to_string))
        .chain(COLUMNS.split(' ').map(String::from));
    let mut table = Table::new(columns, 3);
    let place = |name| {
        table
            .columns
            .iter()
            .position(|column| column == name)
            .expect("it is among the columns")
    };
    let wilcoxon_p = place("wilcoxon_p");
    let holm_p = place("holm_p");
    let more = OF_PRESERVATION.iter().filter(|it| !measures.contains(it));
    for &measure in measures.iter().chain(more) {
        let row = |group: &Group| {
            let baseline = baseline_of(frame, group, groups, chosen_baseline)?;
            let compared = Paired::of(frame, group, baseline, measure).compare()?;
            Some(
                [
                    vec![measure.into()],
                    group.sample.key(&axes),
                    vec![baseline.name().into()],
                    compared,
                ]
                .concat(),
            )
        };
        let mut rows: Vec<_> = groups.par_iter().filter_map(row).collect();
        let corrected = stats::holm(
            &rows
                .iter()
                .filter_map(|row| row[wilcoxon_p].number())
                .collect::<Vec<_>>(),
        );
        let tested = rows
            .iter_mut()
            .filter(|row| row[wilcoxon_p].number().is_some());
        tested
            .zip(corrected)
            .for_each(|(row, p)| row[holm_p] = p.into());
        table.rows.extend(rows);
    }
    let for_people = table
        .with_percentages("baseline_mean mean difference low high", is_of_a_share)
        .with_first("difference holm_p");
    Item::table(
        "comparisons",
        "Differences from the baseline",
        NOTE,
        table.read_as(for_people),
    )
}

/// For a row that starts with its measure.
pub fn is_of_a_share(row: &[Datum]) -> bool {
    row[0].text().is_some_and(crate::report::measures::is_share)
}

/// The generator or approach that was `chosen`, with this group's own generator and model where it
/// has several. Otherwise a rewrite's originals, and for any other suite those of the first generator.
fn baseline_of<'a>(
    frame: &Frame,
    group: &Group,
    groups: &'a [Group<'a>],
    chosen: Option<&str>,
) -> Option<&'a Group<'a>> {
    let shares = |other: &Group, axis| other.sample.on(axis) == group.sample.on(axis);
    let is_baseline = |other: &&Group| {
        let cell = other.sample.columns();
        match chosen {
            Some(name) if other.is_original() => cell.generator.as_deref() == Some(name),
            Some(name) => cell.approach == name,
            None => other.is_original(),
        }
    };
    let scope = frame.axes(&[Axis::Dataset]);
    let same_dataset = groups
        .iter()
        .filter(|other| scope.iter().all(|&axis| shares(other, axis)));
    let distance = |other: &&Group| [Axis::Generator, Axis::Model].map(|axis| !shares(other, axis));
    let mut candidates = same_dataset.filter(is_baseline);
    let baseline = if chosen.is_none() && group.is_original() {
        candidates.next()?
    } else {
        candidates.min_by_key(distance)?
    };
    (baseline.sample.columns().cell != group.sample.columns().cell).then_some(baseline)
}

impl Paired {
    pub fn of(frame: &Frame, group: &Group, baseline: &Group, measure: &str) -> Self {
        let mut classes = IndexMap::<_, [Vec<f64>; 2]>::new();
        let mut add = |cell: &Cell, side: usize, value| {
            classes
                .entry((cell.unit().0.to_owned(), cell.unit().1.to_owned()))
                .or_default()[side]
                .extend(value)
        };
        let of_baseline: HashSet<_> = baseline
            .attempts
            .iter()
            .map(|it| &it.columns().cell)
            .collect();
        let originals = || group.attempts.iter().filter_map(|it| it.original);
        let is_of_baseline = |at: usize| of_baseline.contains(&frame.cells[at].columns().cell);
        if group.is_rewrite()
            && baseline
                .attempts
                .iter()
                .all(|it| it.columns().approach == ORIGINAL)
            && originals().any(is_of_baseline)
        {
            let of_an_original = OF_PRESERVATION.contains(&measure).then_some(1.0);
            for cell in &group.attempts {
                let of_original = cell
                    .original
                    .and_then(|at| of_an_original.or(frame.cells[at].value(measure)));
                let (before, after) = of_original.zip(cell.value(measure)).unzip();
                add(cell, 0, before);
                add(cell, 1, after);
            }
        } else {
            for cell in &group.attempts {
                add(cell, 1, cell.value(measure));
            }
            for cell in &baseline.attempts {
                add(cell, 0, cell.value(measure));
            }
        }
        classes.retain(|_, sides| sides.iter().all(|values| !values.is_empty()));
        let means = |side: usize| {
            classes
                .values()
                .filter_map(|sides| stats::mean(&sides[side]))
                .map(rounded)
                .collect()
        };
        Self {
            baseline: means(0),
            own: means(1),
            suites: classes.values().map(|sides| sides[1].len()).sum(),
        }
    }

    /// Wilcoxon's, before any correction.
    pub fn p(&self) -> Option<f64> {
        stats::wilcoxon(&tied(&self.differences())).map(|test| test.p)
    }

    fn differences(&self) -> Vec<f64> {
        let pairs = self.own.iter().zip(&self.baseline);
        pairs.map(|(own, baseline)| own - baseline).collect()
    }

    fn compare(&self) -> Option<Vec<Datum>> {
        let Self {
            baseline,
            own,
            suites,
        } = self;
        let differences = self.differences();
        let (low, high) = stats::bootstrap_mean(&differences, SEED).unzip();
        let tied = tied(&differences);
        let (r, p) = stats::wilcoxon(&tied).map(|test| (test.r, test.p)).unzip();
        let means = [
            stats::mean(baseline),
            stats::mean(own),
            Some(stats::mean(&differences)?),
        ];
        let unpaired = [
            stats::a12(own, baseline),
            stats::mann_whitney(own, baseline).map(|(_, p)| p),
            stats::cohens_d(own, baseline),
        ];
        let mut row = vec![own.len().into(), (*suites).into()];
        row.extend(means.into_iter().chain([low, high]).map(Datum::from));
        row.push(
            tied.iter()
                .filter(|difference| **difference != 0.0)
                .count()
                .into(),
        );
        row.extend([r, p, None].into_iter().chain(unpaired).map(Datum::from));
        Some(row)
    }
}

/// Differences that are equal on paper share a rank.
fn tied(differences: &[f64]) -> Vec<f64> {
    differences.iter().map(|it| (it * 1e9).round()).collect()
}

/// Means that are equal on paper must tie, whatever order they were summed in.
pub fn rounded(value: f64) -> f64 {
    (value * 1e12).round() / 1e12
}
