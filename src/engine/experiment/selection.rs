//! Which cells a run covers (`--only`, `--shard`), and which of their results it sets aside
//! (`--retry`).

use std::{collections::HashSet, str::FromStr};

use anyhow::{Result, bail, ensure};
use indexmap::IndexSet;
use strum::VariantNames;

use super::matrix::Cell;
use crate::{
    base::{
        failure::Cause,
        store::Redo,
        terminal,
        yaml::{keywords, sweep},
    },
    java::symbols,
    report::record::{Columns, Record},
};

keywords! {
    enum Axis {
        Dataset,
        Project,
        Class,
        Subject,
        Generator,
        Repeat,
        Approach,
        Context,
        Model,
    }
}

#[derive(Clone, Debug)]
pub struct Filter {
    /// One of [`Axis`], or a setting that is swept.
    axis: String,
    value: String,
}

/// What `--retry` names.
#[derive(Clone, Copy, PartialEq)]
pub enum RetryOf {
    Cause(Cause),
    /// The searches that got too little processor time, whatever came of them.
    Starved,
}

/// One of `count` parts of the matrix, numbered from 1.
#[derive(Clone, Copy)]
pub struct Shard {
    number: usize,
    count: usize,
}

pub struct Selection {
    /// Indices into the matrix.
    pub cells: Vec<usize>,
    /// How many processes share the run.
    pub shards: usize,
    regenerate: HashSet<(usize, usize, u64)>,
    ask_again: HashSet<usize>,
    check_again: HashSet<usize>,
}

/// What one cell sets aside.
#[derive(Clone, Copy)]
pub struct Retry {
    pub original: Redo,
    pub candidate: Redo,
    pub check: Redo,
}

impl FromStr for Filter {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (axis, value) = text
            .split_once('=')
            .ok_or("write AXIS=VALUE, such as approach=direct")?;
        Ok(Self {
            axis: axis.trim().to_lowercase(),
            value: value.trim().to_owned(),
        })
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(number, count)| number.parse().ok().zip(count.parse().ok()));
        let shard = numbers.map(|(number, count)| Self { number, count });
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.number))
            .ok_or("write I/N with I from 1 to N, such as 1/8")
    }
}

impl Axis {
    /// The names that a cell answers to, the full one first.
    fn names(self, cell: &Columns) -> Vec<String> {
        let class = || {
            vec![
                cell.class.clone(),
                symbols::split_name(&cell.class).1.to_owned(),
            ]
        };
        let of_variant = |label: &String| [label.clone(), sweep::entry_of(label).to_owned()];
        let split = ["tests-only", "code-centric", "summary-based"]
            .into_iter()
            .find_map(|context| {
                Some((
                    sweep::entry_of(&cell.approach)
                        .strip_suffix(context)?
                        .strip_suffix('-')?,
                    context,
                ))
            });
        match self {
            Self::Dataset => vec![cell.dataset.clone()],
            Self::Project => vec![cell.project.clone()],
            Self::Class => class(),
            Self::Subject => [class(), vec![cell.project.clone()]].concat(),
            Self::Generator => cell.generator.iter().flat_map(of_variant).collect(),
            Self::Repeat => vec![cell.repeat.to_string()],
            Self::Approach => of_variant(&cell.approach)
                .into_iter()
                .chain(split.map(|(kind, _)| kind.to_owned()))
                .collect(),
            Self::Context => split
                .iter()
                .map(|(_, context)| (*context).to_owned())
                .collect(),
            Self::Model => cell.model.iter().flat_map(of_variant).collect(),
        }
    }
}

impl Filter {
    pub fn project(&self) -> Option<&str> {
        (self.axis == "project").then_some(&self.value)
    }

    pub fn model(&self) -> Option<&str> {
        (self.axis == "model").then_some(&self.value)
    }

    /// What a cell answers to on this axis.
    fn names(&self, cell: &Cell) -> Vec<String> {
        let cell = &cell.blank.columns;
        match self.axis.parse::<Axis>() {
            Ok(axis) => axis.names(cell),
            Err(_) => Vec::from_iter(cell.setting(&self.axis).map(String::from)),
        }
    }

    fn admits(&self, cell: &Cell) -> bool {
        match cell.blank.columns.setting(&self.axis) {
            Some(value) => sweep::is_value(value, &self.value),
            None => self.names(cell).contains(&self.value),
        }
    }

    fn require_known_axis(&self, cells: &[Cell]) -> Result<()> {
        let swept = cells.iter().flat_map(|it| it.blank.columns.settings());
        let mut known = IndexSet::<_>::from_iter(Axis::VARIANTS.iter().copied());
        known.extend(swept.map(|(axis, _)| axis));
        ensure!(
            known.contains(self.axis.as_str()),
            "--only: there is no axis called {}\nhint: this experiment has: {}",
            self.axis,
            Vec::from_iter(known).join(", ")
        );
        Ok(())
    }
}

impl Selection {
    pub fn of(cells: Vec<usize>) -> Self {
        Self {
            cells,
            shards: 1,
            regenerate: HashSet::new(),
            ask_again: HashSet::new(),
            check_again: HashSet::new(),
        }
    }

    /// All cells of one subject and repeat stay together, and in the same shard whatever else is
    /// selected.
    pub fn narrow_to_shard(
        &mut self,
        cells: &[Cell],
        repeats: u64,
        Shard { number, count }: Shard,
    ) {
        let unit = |cell: &Cell| cell.subject * repeats as usize + cell.repeat as usize - 1;
        self.cells
            .retain(|&index| unit(&cells[index]) % count == number - 1);
        self.shards = count;
    }

    pub fn sets_results_aside(&self) -> bool {
        !(self.regenerate.is_empty() && self.ask_again.is_empty() && self.check_again.is_empty())
    }

    /// Values of one axis add up; different axes narrow.
    pub fn new(
        cells: &[Cell],
        records: &[Record],
        only: &[Filter],
        retry: &[RetryOf],
    ) -> Result<Self> {
        only.iter()
            .try_for_each(|it| it.require_known_axis(cells))?;
        if let Some(filter @ Filter { axis, value }) = only
            .iter()
            .find(|filter| !cells.iter().any(|cell| filter.admits(cell)))
        {
            let known: IndexSet<_> = cells
                .iter()
                .filter_map(|cell| filter.names(cell).into_iter().next())
                .collect();
            let shown: Vec<_> = known.iter().take(20).map(String::as_str).collect();
            bail!(
                "--only {axis}={value} matches no cell\nhint: this experiment has: {}",
                if shown.is_empty() {
                    "none".into()
                } else {
                    shown.join(", ")
                }
            );
        }
        let in_slice = |cell: &Cell| {
            only.iter().all(|one| {
                only.iter()
                    .any(|other| other.axis == one.axis && other.admits(cell))
            })
        };
        let mut selection = Self::of(
            (0..cells.len())
                .filter(|&index| in_slice(&cells[index]))
                .collect(),
        );
        if selection.cells.is_empty() {
            bail!(
                "no cell matches every --only\nhint: an original has no model, and direct generation has no generator"
            );
        }
        if !retry.is_empty() {
            selection.narrow_to_retries(cells, records, retry);
        }
        Ok(selection)
    }

    fn narrow_to_retries(&mut self, cells: &[Cell], records: &[Record], wanted: &[RetryOf]) {
        let mut retried = HashSet::new();
        for &index in &self.cells {
            let columns = &records[index].columns;
            if wanted.contains(&RetryOf::Starved) && columns.search_starved == Some(true) {
                retried.insert(index);
                self.regenerate.extend(cells[index].origin());
            }
            let Some(cause) = columns
                .cause
                .filter(|&cause| wanted.contains(&RetryOf::Cause(cause)))
            else {
                continue;
            };
            retried.insert(index);
            match cause {
                _ if cause.is_accident() => {}
                Cause::TestsFailed => drop(self.check_again.insert(index)),
                _ if cause == Cause::NoOriginal || cells[index].approach.is_none() => {
                    self.regenerate.extend(cells[index].origin())
                }
                _ => drop(self.ask_again.insert(index)),
            }
        }
        if retried.is_empty() {
            terminal::note("no cell has that cause, so there is nothing to retry");
        }
        // Whatever stood on a replaced original must follow it, in the slice or not.
        self.cells = (0..cells.len())
            .filter(|&index| retried.contains(&index) || self.regenerates(&cells[index]))
            .collect();
    }

    fn regenerates(&self, cell: &Cell) -> bool {
        cell.origin()
            .is_some_and(|origin| self.regenerate.contains(&origin))
    }

    pub fn retry(&self, index: usize, cell: &Cell) -> Retry {
        let redo = |wanted| if wanted { Redo::Always } else { Redo::Never };
        Retry {
            original: redo(self.regenerates(cell)),
            candidate: redo(self.ask_again.contains(&index)),
            check: redo(self.check_again.contains(&index)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::experiment::Experiment;

    const TWO_BY_TWO: &str =
        "subjects: [{maven: 'g:a:1', classes: [p.A, p.B]}]\nrepeats: 2\napproaches: [rules, prune]";

    fn names(experiment: &Experiment, selection: &Selection) -> Vec<String> {
        let name = |&index: &usize| {
            let cell = &experiment.cells[index].blank.columns;
            format!("{} {} {}", cell.class, cell.repeat, cell.approach)
        };
        selection.cells.iter().map(name).collect()
    }

    #[test]
    fn values_of_one_axis_add_up_and_other_axes_narrow() {
        let experiment = Experiment::of_text(TWO_BY_TWO);
        let select = |written: &[&str]| {
            let only: Vec<Filter> = written.iter().map(|it| it.parse().unwrap()).collect();
            Selection::new(&experiment.cells, &[], &only, &[])
        };
        let some = select(&["approach=rules", "approach=prune", "class=B", "repeat=2"]).unwrap();
        assert_eq!(names(&experiment, &some), ["p.B 2 rules", "p.B 2 prune"]);
        assert!(select(&["approach=rule"]).is_err() && select(&["colour=red"]).is_err());
    }

    #[test]
    fn shards_cover_each_cell_once_and_keep_a_suite_with_its_rewrites() {
        let experiment = Experiment::of_text(TWO_BY_TWO);
        let mut covered = Vec::new();
        for number in 1..=3 {
            let mut selection = Selection::of(Vec::from_iter(0..experiment.cells.len()));
            selection.narrow_to_shard(&experiment.cells, 2, Shard { number, count: 3 });
            let origins = selection
                .cells
                .iter()
                .map(|&it| experiment.cells[it].origin());
            assert_eq!(
                HashSet::<_>::from_iter(origins).len() * 3,
                selection.cells.len()
            );
            covered.extend(selection.cells);
        }
        covered.sort_unstable();
        assert_eq!(covered, Vec::from_iter(0..12));
    }

    #[test]
    fn a_new_original_takes_its_rewrites_along_even_from_outside_the_slice() {
        let experiment = Experiment::of_text(TWO_BY_TWO);
        let mut records: Vec<_> = experiment.cells.iter().map(|it| it.blank.clone()).collect();
        records[0].columns.cause = Some(Cause::GenerationFailed);
        let only = ["approach=original".parse().unwrap()];
        let retry = [RetryOf::Cause(Cause::GenerationFailed)];
        let selection = Selection::new(&experiment.cells, &records, &only, &retry).unwrap();
        assert_eq!(
            names(&experiment, &selection),
            ["p.A 1 original", "p.A 1 rules", "p.A 1 prune"]
        );
        let of_the_rewrite = selection.retry(1, &experiment.cells[1]);
        assert!(of_the_rewrite.original == Redo::Always && of_the_rewrite.candidate == Redo::Never);
    }
}
