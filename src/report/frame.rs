//! Records as a report sees them: each cell with its original, its measures by name, and its place
//! on each axis.

mod axis;

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
    path::Path,
};

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;

pub use self::axis::Axis;
use super::measures::{self, Around};
use crate::{
    base::{failure::Cause, row::Datum, stats, yaml::sweep},
    report::record::{Columns, ORIGINAL, Record, Status},
    subjects::defects4j::without_bug,
};

/// One experiment's records.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub name: &'a str,
    /// The experiment's YAML file.
    pub file: &'a Path,
    /// How the columns of the user's own measures start.
    pub own_measures: &'a [String],
    /// The generators and approaches that import suites, each with the folder that it reads.
    pub imports: &'a [(String, String)],
    pub results: &'a Path,
    pub records: &'a [Record],
    /// It is reported with the other sources as one experiment, after [`super::pool`].
    pub is_pooled: bool,
}

pub struct Frame<'a> {
    pub sources: &'a [Source<'a>],
    pub cells: Vec<Cell<'a>>,
    swept: Vec<Axis>,
}

pub struct Cell<'a> {
    pub source: &'a Source<'a>,
    pub record: &'a Record,
    /// The index of the cell whose suite this one rewrote.
    pub original: Option<usize>,
    pub standing: Standing,
    values: measures::Values,
}

/// Only an attempt counts in any mean or rate.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Attempt,
    Pending,
    NothingToTest,
    Unavailable,
}

/// The cells that agree on some axes: a row of a table or figure.
pub struct Group<'a> {
    /// Any of its cells, for the values they share.
    pub sample: &'a Cell<'a>,
    /// The cells with an outcome, good or bad.
    pub attempts: Vec<&'a Cell<'a>>,
    pub pending: usize,
    /// The cells of classes with no code, such as interfaces. They are no attempts, since nothing
    /// could succeed.
    pub nothing_to_test: usize,
    /// The cells for which the set-up lacks a subject or a runtime. They are no attempts either.
    pub unavailable: Vec<&'a Cell<'a>>,
}

impl<'a> Frame<'a> {
    pub fn new(sources: &'a [Source<'a>]) -> Self {
        let originals = originals_by_origin(sources);
        let mut cells = Vec::new();
        for source in sources {
            let classes_where = |holds: fn(&Columns) -> bool| -> HashSet<_> {
                let all = source.records.iter().map(|record| &record.columns);
                all.filter(|it| holds(it))
                    .map(|it| (&it.project, &it.class))
                    .collect()
            };
            let without_lines = classes_where(|it| it.lines_total == Some(0) || has_no_code(it));
            let without_mutants = classes_where(|it| it.mutants == Some(0) || has_no_code(it));
            let mut with_a_bug = classes_where(|it| it.bug_detection.is_some());
            if !with_a_bug.is_empty() {
                // A bug counts even if none of its suites got far enough to meet it.
                with_a_bug.extend(classes_where(|it| without_bug(&it.project) != it.project));
            }
            let has_mutation = !classes_where(|it| it.mutants.is_some()).is_empty();
            cells.par_extend(source.records.par_iter().map(|record| {
                let original = if record.columns.approach == ORIGINAL {
                    None
                } else {
                    originals.get(&origin(source, record))
                };
                let class = (&record.columns.project, &record.columns.class);
                let around = Around {
                    original: original.map(|(_, original)| &original.columns),
                    class_has_a_bug: with_a_bug.contains(&class),
                    class_has_lines: !without_lines.contains(&class),
                    class_has_mutants: has_mutation && !without_mutants.contains(&class),
                };
                let values = measures::Values::of(record, &around);
                Cell {
                    source,
                    record,
                    original: original.map(|(at, _)| *at),
                    standing: Standing::of(&record.columns, around.original),
                    values,
                }
            }));
        }
        let settings = cells.iter().flat_map(|it| it.columns().settings());
        let swept = IndexSet::<_>::from_iter(settings.map(|(name, _)| name));
        Self {
            swept: swept.into_iter().map(Axis::named).collect(),
            sources,
            cells,
        }
    }

    /// `axes`, after the experiment if there are several side by side.
    pub fn axes(&self, axes: &[Axis]) -> Vec<Axis> {
        let is_side_by_side = self.sources.len() > 1 && !self.sources[0].is_pooled;
        let experiment =
            (is_side_by_side && !axes.contains(&Axis::Experiment)).then_some(Axis::Experiment);
        experiment.into_iter().chain(axes.iter().copied()).collect()
    }

    /// The axes that tell one row of most tables from another.
    pub fn treatment(&self) -> Vec<Axis> {
        let fixed = [Axis::Dataset, Axis::Generator, Axis::Approach, Axis::Model];
        self.axes(&[&fixed[..], &self.swept].concat())
    }

    /// In the matrix's order, with the groups that share their first axes side by side.
    pub fn groups(&'a self, axes: &[Axis]) -> Vec<Group<'a>> {
        let mut groups = IndexMap::new();
        let mut prefixes = IndexSet::new();
        for cell in &self.cells {
            let key: Vec<_> = axes
                .iter()
                .map(|axis| cell.on_one_of(*axis, axes))
                .collect();
            let group = groups.entry(key).or_insert(Group {
                sample: cell,
                attempts: Vec::new(),
                pending: 0,
                nothing_to_test: 0,
                unavailable: Vec::new(),
            });
            match cell.standing {
                Standing::Pending => group.pending += 1,
                Standing::NothingToTest => group.nothing_to_test += 1,
                Standing::Unavailable => group.unavailable.push(cell),
                Standing::Attempt => group.attempts.push(cell),
            }
        }
        groups.sort_by_cached_key(|key, _| {
            (1..=key.len())
                .map(|length| prefixes.insert_full(key[..length].to_vec()).0)
                .collect::<Vec<_>>()
        });
        groups.into_values().collect()
    }

    pub fn pending(&self) -> usize {
        self.cells
            .iter()
            .filter(|cell| cell.columns().status == Status::Pending)
            .count()
    }

    /// The numbers that the users' own commands have measured.
    pub fn own_measures(&self) -> Vec<&'a str> {
        let mut names = IndexSet::new();
        for cell in &self.cells {
            let is_own = |name: &str| {
                cell.source
                    .own_measures
                    .iter()
                    .any(|prefix| name.starts_with(prefix))
            };
            let numbers = cell
                .record
                .metrics
                .iter()
                .filter(|(_, value)| value.number().is_some());
            names.extend(
                numbers
                    .map(|(name, _)| name.as_str())
                    .filter(|name| is_own(name)),
            );
        }
        names.into_iter().collect()
    }

    /// The measures called `cosine_<encoder>`.
    pub fn cosines(&self) -> Vec<&'a str> {
        let names = self
            .cells
            .iter()
            .flat_map(|cell| cell.record.metrics.keys())
            .map(String::as_str);
        names
            .filter(|name| name.starts_with("cosine_"))
            .collect::<IndexSet<_>>()
            .into_iter()
            .collect()
    }
}

impl<'a> Cell<'a> {
    pub fn columns(&self) -> &'a Columns {
        &self.record.columns
    }

    pub fn value(&self, measure: &str) -> Option<f64> {
        let value = self.values.get(self.record, measure);
        value.filter(|_| self.standing == Standing::Attempt)
    }

    pub fn on(&self, axis: Axis) -> Option<Cow<'a, str>> {
        let cell = self.columns();
        match axis {
            Axis::Experiment => Some(self.source.name),
            Axis::Dataset => Some(&*cell.dataset),
            Axis::Project => Some(&*cell.project),
            Axis::BugProject => Some(without_bug(&cell.project)),
            Axis::Class => Some(&*cell.class),
            Axis::Generator => cell.generator.as_deref(),
            Axis::Repeat => return Some(cell.repeat.to_string().into()),
            Axis::Approach => Some(&*cell.approach),
            Axis::Model => cell.model.as_deref(),
            Axis::Setting(name) => cell.setting(name),
        }
        .map(Into::into)
    }

    /// A variant's label leaves out the settings that are among the `axes` themselves.
    pub fn on_one_of(&self, axis: Axis, axes: &[Axis]) -> Option<Cow<'a, str>> {
        let label = self.on(axis)?;
        if ![Axis::Generator, Axis::Approach, Axis::Model].contains(&axis) || !label.contains('@') {
            return Some(label);
        }
        let mut short = sweep::entry_of(&label).to_owned();
        for (name, value) in sweep::settings_of(&label) {
            if !axes
                .iter()
                .any(|it| matches!(it, Axis::Setting(own) if *own == name))
            {
                short += &format!("@{name}={value}");
            }
        }
        Some(short.into())
    }

    pub fn key(&self, axes: &[Axis]) -> Vec<Datum> {
        axes.iter()
            .map(|axis| self.on_one_of(*axis, axes).as_deref().into())
            .collect()
    }

    /// What counts as one observation. A class that several bugs of a project changed is still one
    /// class.
    pub fn unit(&self) -> (&'a str, &'a str) {
        (without_bug(&self.columns().project), &self.columns().class)
    }
}

impl Standing {
    fn of(cell: &Columns, original: Option<&Columns>) -> Self {
        let lacks_something = |it: &Columns| it.cause.is_some_and(Cause::is_of_the_set_up);
        match cell.status {
            Status::Pending => Self::Pending,
            Status::Failed if has_no_code(original.unwrap_or(cell)) => Self::NothingToTest,
            Status::Failed if lacks_something(cell) || original.is_some_and(lacks_something) => {
                Self::Unavailable
            }
            Status::Ok | Status::Failed => Self::Attempt,
        }
    }
}

impl Group<'_> {
    /// The mean of a measure, times `unit`, and how many suites it is over. Both are missing if none has it.
    pub fn mean(&self, measure: &str, unit: f64) -> [Datum; 2] {
        let values = self.values(measure);
        let mean = stats::mean(&values).map(|mean| unit * mean);
        [mean.into(), mean.map(|_| values.len()).into()]
    }

    /// Without the repeats past `full_repeats`, which meet no mutant and no bug.
    pub fn of_full_repeats(&self) -> Self {
        let mut attempts = self.attempts.clone();
        attempts.retain(|cell| cell.columns().full_repeat != Some(false));
        Self {
            attempts,
            unavailable: self.unavailable.clone(),
            ..*self
        }
    }

    pub fn values(&self, measure: &str) -> Vec<f64> {
        self.attempts
            .iter()
            .filter_map(|cell| cell.value(measure))
            .collect()
    }

    pub fn count(&self, holds: impl Fn(&Columns) -> bool) -> u64 {
        self.attempts
            .iter()
            .filter(|cell| holds(cell.columns()))
            .count() as u64
    }

    /// `None` if no cell has the value.
    pub fn sum(&self, value: impl Fn(&Columns) -> Option<u64>) -> Option<u64> {
        self.attempts
            .iter()
            .filter_map(|cell| value(cell.columns()))
            .reduce(|sum, value| sum + value)
    }

    /// Such as `evosuite`, `evosuite/rules` or `direct/gpt`.
    pub fn name(&self) -> String {
        let cell = self.sample.columns();
        let approach = (!self.is_original()).then_some(&cell.approach);
        let parts = [cell.generator.as_ref(), approach, cell.model.as_ref()];
        Vec::from_iter(parts.into_iter().flatten().map(String::as_str)).join("/")
    }

    pub fn is_original(&self) -> bool {
        self.sample.columns().approach == ORIGINAL
    }

    pub fn is_rewrite(&self) -> bool {
        !self.is_original() && self.sample.columns().generator.is_some()
    }
}

/// What a rewrite has in common with its original: the experiment, unless that is pooled, and the
/// project, class, generator and repeat.
type Origin<'a> = (Option<&'a str>, &'a str, &'a str, Option<&'a str>, u64);

fn origin<'a>(source: &Source<'a>, Record { columns: it, .. }: &'a Record) -> Origin<'a> {
    let experiment = (!source.is_pooled).then_some(source.name);
    let generator = it.generator.as_deref();
    (experiment, &it.project, &it.class, generator, it.repeat)
}

/// Each original with its index among the records of all sources.
fn originals_by_origin<'a>(sources: &[Source<'a>]) -> HashMap<Origin<'a>, (usize, &'a Record)> {
    let records = sources
        .iter()
        .flat_map(|source| source.records.iter().map(move |record| (source, record)));
    records
        .enumerate()
        .filter(|(_, (_, record))| record.columns.approach == ORIGINAL)
        .map(|(at, (source, record))| (origin(source, record), (at, record)))
        .collect()
}

fn has_no_code(cell: &Columns) -> bool {
    // In format 1, a search that found no test had this cause too. It has a seed.
    cell.cause == Some(Cause::NothingToTest) && cell.seed.is_none()
}

/// Missing if there is nothing to divide by.
pub fn percent(part: impl Into<Option<u64>>, whole: impl Into<Option<u64>>) -> Datum {
    let known = part
        .into()
        .zip(whole.into())
        .filter(|&(_, whole)| whole > 0);
    known
        .map(|(part, whole)| (100 * part) as f64 / whole as f64)
        .into()
}
