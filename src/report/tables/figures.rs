//! Figures 2 to 8 of the TestHumanizer paper, and ours beside them.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use plotters::style::RGBColor;

use super::rows::name_of;
use crate::{
    base::failure::Cause,
    report::{
        frame::{Axis, Cell, Frame, Group},
        measures,
        record::{Columns, Status},
        render::{
            canvas::{Canvas, PALETTE},
            item::Item,
            plot::{self, Row},
        },
    },
};

pub const BOX_NOTE: &str = "A box spans the middle half of the suites, with a bar at the median; whiskers reach the last values within 1.5 boxes. A dot is a suite; of over 40, only those beyond the whiskers are drawn.";
pub const CHANGE_NOTE: &str =
    "Each rewrite's value less that of its own original, where both have one.";
const CHANGES: [(&str, &str); 2] = [
    ("mutation_score", "Mutation score"),
    ("readability", "Readability"),
];
const COVERAGE_NOTE: &str = "Passing tests only; a suite that does not compile has no value.";
const PAPER_COVERAGE_NOTE: &str = "As in the paper: by all tests of each suite that compiles, failing tests included. The figure called coverage counts passing tests only.";
const COVERAGE: [(&str, &str); 4] = [
    ("instruction_coverage", "Instruction coverage"),
    ("line_coverage", "Line coverage"),
    ("branch_coverage", "Branch coverage"),
    ("method_coverage", "Method coverage"),
];
/// Name, measure, title, note.
const DISTRIBUTIONS: [[&str; 4]; 11] = [
    [
        "tests_preserved",
        "tests_preserved_share",
        "Tests preserved",
        "Of the original's passing tests; a rewrite that does not run keeps none.",
    ],
    [
        "kills_kept",
        "kills_kept_share",
        "Kills kept",
        "Of the mutants that the original kills; a rewrite that does not run keeps none.",
    ],
    [
        "mutation_score",
        "mutation_score",
        "Mutation score",
        "Passing tests only.",
    ],
    [
        "mutation_score_of_all",
        "mutation_score_of_all",
        "Mutation score, over all attempts",
        "Passing tests only. A suite that does not run scores 0.",
    ],
    [
        "false_names",
        "false_name_share",
        "Tests with a false name",
        "Suites that parse.",
    ],
    [
        "figure3",
        "readability",
        "Readability",
        "As in the paper, by Scalabrino's model, which is approximated unless the experiment names rsm.jar. Suites that parse.",
    ],
    [
        "figure4",
        "cyclomatic",
        "Cyclomatic complexity",
        "As in the paper: PMD's count, summed over a suite's methods. Suites that parse.",
    ],
    [
        "figure5",
        "cctr",
        "Test-aware cognitive complexity (CCTR)",
        "As in the paper: the authors' count, summed over a suite. Suites that parse.",
    ],
    [
        "figure6",
        "all_tests_instruction_coverage",
        "Instruction coverage",
        PAPER_COVERAGE_NOTE,
    ],
    [
        "figure7",
        "all_tests_line_coverage",
        "Line coverage",
        PAPER_COVERAGE_NOTE,
    ],
    [
        "figure8",
        "all_tests_method_coverage",
        "Method coverage",
        PAPER_COVERAGE_NOTE,
    ],
];

/// Groups, and how their rows are labelled.
pub struct Layout<'a> {
    groups: &'a [Group<'a>],
    axes: Vec<Axis>,
    section: Vec<Axis>,
    label: Vec<Axis>,
    approaches: IndexSet<&'a str>,
    is_by_approach: bool,
    pending: usize,
    /// The user's words for whole rows, such as `evosuite/rules`.
    pub labels: BTreeMap<String, String>,
}

pub fn all(frame: &Frame, groups: &[Group]) -> Vec<Item> {
    let layout = Layout::new(groups, &frame.treatment());
    let distribution = |[name, measure, title, note]: [&str; 4]| {
        Item::figure(
            name,
            title,
            &format!("{note} {BOX_NOTE}"),
            layout.distribution(measure, title),
        )
    };
    let panels: Vec<_> = COVERAGE
        .iter()
        .filter_map(|(measure, title)| layout.distribution(measure, title))
        .collect();
    let coverage = Item::figure(
        "coverage",
        "Coverage",
        &format!("{COVERAGE_NOTE} {BOX_NOTE}"),
        Canvas::in_two_columns(panels),
    );
    let change = |(measure, title)| {
        Item::figure(
            &format!("{measure}_change"),
            &format!("{title}, against the original"),
            &format!("{CHANGE_NOTE} {BOX_NOTE}"),
            layout.changes(frame, measure, title),
        )
    };
    [outcomes(&layout), compile_errors(&layout)]
        .into_iter()
        .chain(DISTRIBUTIONS.map(distribution))
        .chain([coverage])
        .chain(CHANGES.map(change))
        .flatten()
        .collect()
}

fn outcomes(layout: &Layout) -> Option<Item> {
    let stage = |cell: &Columns| match (cell.status, cell.compiles, cell.parses, cell.cause) {
        (Status::Ok, ..) => 0,
        (_, Some(true), ..) => 1,
        (_, _, Some(_), _) => 2,
        (.., Some(Cause::NoOriginal | Cause::NothingToTest)) => 4,
        _ => 3,
    };
    let parts = [
        ("Passed", PALETTE[0]),
        ("Ran, did not pass", PALETTE[3]),
        ("Did not compile", PALETTE[1]),
        ("No suite", PALETTE[4]),
        ("Nothing to start from", RGBColor(200, 200, 200)),
    ];
    let rows = layout.rows(|group| {
        let counts = (0..parts.len())
            .map(|part| group.count(|cell| stage(cell) == part) as f64)
            .collect();
        Some((group.attempts.len().to_string(), counts))
    });
    let canvas = plot::bars(
        "Attempts (%)",
        &rows,
        &parts,
        true,
        &layout.legend("At the right: attempts."),
    );
    Item::figure(
        "outcomes",
        "How attempts ended",
        "Every attempt. The numbers in a bar are counts.",
        Some(canvas),
    )
}

fn compile_errors(layout: &Layout) -> Option<Item> {
    let names = [
        "Cannot find symbol",
        "Incompatible types",
        "Package does not exist",
        "Other",
    ];
    let rows = layout.rows(|group| {
        let broken = group.count(|cell| cell.compiles == Some(false));
        let tried = group.count(|cell| cell.compiles.is_some());
        let counts = measures::ERROR_KINDS
            .map(|column| group.values(column).iter().sum())
            .into();
        (broken > 0 || !group.is_original()).then(|| (format!("{broken}/{tried}"), counts))
    });
    let legend = layout.legend("At the right: suites that do not compile / suites that parse.");
    let parts: Vec<_> = names.into_iter().zip(PALETTE).collect();
    let canvas = (!rows.is_empty())
        .then(|| plot::bars("Errors reported by javac", &rows, &parts, false, &legend));
    Item::figure(
        "figure2",
        "Compile errors by kind",
        "As in the paper: errors, of which one suite may have many.",
        canvas,
    )
}

impl<'a> Layout<'a> {
    /// Labels leave out an axis on which all groups agree.
    pub fn new(groups: &'a [Group<'a>], axes: &[Axis]) -> Self {
        let varies = |axis: &Axis| {
            groups
                .iter()
                .filter_map(|group| group.sample.on_one_of(*axis, axes))
                .collect::<IndexSet<_>>()
                .len()
                > 1
        };
        let shown: Vec<_> = axes
            .iter()
            .copied()
            .filter(|axis| varies(axis) || *axis == Axis::Approach)
            .collect();
        let shown = if shown.is_empty() {
            axes.to_vec()
        } else {
            shown
        };
        let is_outer =
            |axis: &&Axis| [Axis::Experiment, Axis::Dataset, Axis::Project].contains(axis);
        let (section, label) = shown.split_at(
            shown[..shown.len().saturating_sub(1)]
                .iter()
                .take_while(is_outer)
                .count(),
        );
        Self {
            groups,
            axes: axes.to_vec(),
            section: section.into(),
            label: label.into(),
            approaches: groups
                .iter()
                .map(|group| group.sample.columns().approach.as_str())
                .collect(),
            is_by_approach: axes.contains(&Axis::Approach),
            pending: groups.iter().map(|group| group.pending).sum(),
            labels: BTreeMap::new(),
        }
    }

    /// `None` if no suite has the measure.
    pub fn distribution(&self, measure: &str, title: &str) -> Option<Canvas> {
        let is_share = measures::is_share(measure);
        let is_of_rewrites =
            ["tests_preserved_share", "kills_kept_share"].contains(&measure) && self.is_by_approach;
        let rows = self.rows(|group| {
            let values: Vec<_> = group
                .values(measure)
                .iter()
                .map(|value| if is_share { 100.0 * value } else { *value })
                .collect();
            let attempts = if measure.starts_with("mutation_score") {
                group.of_full_repeats().attempts.len()
            } else {
                group.attempts.len()
            };
            (group.is_rewrite() || !is_of_rewrites)
                .then(|| (format!("{}/{attempts}", values.len()), values))
        });
        let (title, span) = match measure {
            _ if is_share => (format!("{title} (%)"), Some((0.0, 100.0))),
            "readability" | "test_readability" => (format!("{title} (0 to 1)"), Some((0.0, 1.0))),
            _ => (title.to_owned(), None),
        };
        let legend = self.legend("At the right: suites with a value / attempts.");
        rows.iter()
            .any(|row| !row.values.is_empty())
            .then(|| plot::boxes(&title, &rows, span, &legend))
    }

    /// `None` if no rewrite and its original both have the measure.
    pub fn changes(&self, frame: &Frame, measure: &str, title: &str) -> Option<Canvas> {
        let (unit, in_words) = if measures::is_share(measure) {
            (100.0, "change in percentage points")
        } else {
            (1.0, "change")
        };
        let rows = self.rows(|group| {
            let change = |cell: &&Cell| {
                let before = frame.cells[cell.original?].value(measure)?;
                Some(unit * (cell.value(measure)? - before))
            };
            let changes: Vec<_> = group.attempts.iter().filter_map(change).collect();
            let count = |holds: fn(&&f64) -> bool| changes.iter().filter(holds).count();
            let (lower, higher) = (count(|it| **it < -1e-9), count(|it| **it > 1e-9));
            let same = changes.len() - lower - higher;
            (!changes.is_empty()).then(|| (format!("{lower} : {same} : {higher}"), changes))
        });
        let legend = self.legend("At the right: how many are lower : the same : higher.");
        let title = format!("{title}, {in_words}");
        (!rows.is_empty()).then(|| plot::boxes(&title, &rows, Some(plot::AROUND_ZERO), &legend))
    }

    /// A bar for each group, divided by the sums of some measures. `None` if no suite has them.
    pub fn shares(
        &self,
        parts: &[(&str, &str, RGBColor)],
        title: &str,
        legend: &str,
    ) -> Option<Canvas> {
        let rows = self.rows(|group| {
            let sum = |(measure, ..): &(&str, _, _)| group.values(measure).iter().sum();
            let sums: Vec<f64> = parts.iter().map(sum).collect();
            let total: f64 = sums.iter().sum();
            (total > 0.0).then(|| (total.to_string(), sums))
        });
        let labels: Vec<_> = parts
            .iter()
            .map(|&(_, label, colour)| (label, colour))
            .collect();
        (!rows.is_empty()).then(|| plot::bars(title, &rows, &labels, true, &self.legend(legend)))
    }

    fn rows(&self, content: impl Fn(&Group) -> Option<(String, Vec<f64>)>) -> Vec<Row> {
        let row = |group: &Group| {
            let joined = |axes: &[Axis]| {
                let value = |axis: &Axis| {
                    let value = group.sample.on_one_of(*axis, &self.axes)?;
                    Some(match axis {
                        Axis::Setting(name) => format!("{name} {value}"),
                        _ => value.into_owned(),
                    })
                };
                Vec::from_iter(axes.iter().filter_map(value)).join(" / ")
            };
            let mut label = joined(&self.label);
            if self.is_by_approach && group.is_original() && !self.label.contains(&Axis::Generator)
            {
                label += &group
                    .sample
                    .on_one_of(Axis::Generator, &self.axes)
                    .map_or(String::new(), |generator| format!(" ({generator})"));
            }
            let approach = if self.is_by_approach {
                self.approaches
                    .get_index_of(group.sample.columns().approach.as_str())
            } else {
                None
            };
            let (count, values) = content(group)?;
            let label = match self.labels.get(&name_of(&group.sample.key(&self.axes))) {
                Some(chosen) => chosen.clone(),
                None if label.is_empty() => "none".into(),
                None => label,
            };
            Some(Row {
                section: joined(&self.section),
                label,
                count,
                colour: PALETTE[approach.unwrap_or(0) % PALETTE.len()],
                values,
            })
        };
        self.groups.iter().filter_map(row).collect()
    }

    fn legend(&self, text: &str) -> String {
        if self.pending == 0 {
            text.into()
        } else {
            format!("{text} {} cells are pending.", self.pending)
        }
    }
}
