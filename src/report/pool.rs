//! Makes several experiments one, so that their treatments can be compared on the same classes.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};

use super::record::{Columns, Record, Status};

/// An experiment's name and its records.
pub type Named<'a> = (&'a str, &'a mut Vec<Record>);

/// Leaves each class only if every experiment with its dataset has it, and each cell only in the
/// first experiment that has it.
pub fn pool(experiments: &mut [Named]) -> Result<()> {
    join_unnamed_datasets(experiments)?;
    keep_common_classes(experiments)?;
    keep_each_cell_once(experiments)
}

/// The classes that an experiment lists itself are a dataset with the experiment's name. It is one
/// with any other dataset that has one of its classes.
fn join_unnamed_datasets(experiments: &mut [Named]) -> Result<()> {
    while let Some((class, [one, other])) = class_in_two_datasets(experiments) {
        let is_unnamed = |dataset: &str| experiments.iter().any(|(name, _)| *name == dataset);
        let (from, to) = if is_unnamed(&other) {
            (other, one)
        } else {
            (one, other)
        };
        ensure!(
            is_unnamed(&from),
            "{class} is in the datasets {from} and {to}\nhint: give both datasets one name"
        );
        let records = experiments
            .iter_mut()
            .flat_map(|(_, records)| records.iter_mut());
        for record in records.filter(|it| it.columns.dataset == from) {
            record.columns.dataset = to.clone();
        }
    }
    Ok(())
}

fn class_in_two_datasets(experiments: &[Named]) -> Option<(String, [String; 2])> {
    let mut first_in = HashMap::new();
    let records = experiments.iter().flat_map(|(_, records)| records.iter());
    records.map(|record| &record.columns).find_map(|cell| {
        let first = *first_in
            .entry((&cell.project, &cell.class))
            .or_insert(&cell.dataset);
        (*first != cell.dataset)
            .then(|| (cell.class.clone(), [first.clone(), cell.dataset.clone()]))
    })
}

fn keep_common_classes(experiments: &mut [Named]) -> Result<()> {
    let class_of = |record: &Record| (record.columns.project.clone(), record.columns.class.clone());
    let mut common = HashMap::<String, HashSet<_>>::new();
    for (name, records) in experiments.iter() {
        let mut own = HashMap::<_, HashSet<_>>::new();
        for record in records.iter() {
            let classes = own.entry(&record.columns.dataset).or_default();
            classes.insert(class_of(record));
        }
        for (dataset, classes) in own {
            let shared = common
                .entry(dataset.clone())
                .or_insert_with(|| classes.clone());
            shared.retain(|class| classes.contains(class));
            ensure!(
                !shared.is_empty(),
                "{name} shares no class of {dataset} with the experiments before it\n\
                 hint: leave out --pool to set them side by side"
            );
        }
    }
    for (_, records) in experiments {
        records.retain(|record| common[&record.columns.dataset].contains(&class_of(record)));
    }
    Ok(())
}

fn keep_each_cell_once(experiments: &mut [Named]) -> Result<()> {
    let mut seen = HashMap::<String, (&str, Columns)>::new();
    for (name, records) in experiments {
        for cell in records.iter().map(|record| &record.columns) {
            let Some((earlier_name, earlier)) = seen.get(&cell.cell) else {
                seen.insert(cell.cell.clone(), (name, cell.clone()));
                continue;
            };
            ensure!(
                cell.status != Status::Pending && earlier.status != Status::Pending,
                "{} is pending in {earlier_name} or {name}\nhint: run both to their end first",
                cell.cell
            );
            ensure!(
                is_the_same_suite(cell, earlier),
                "{earlier_name} and {name} have different suites for {}\n\
                 hint: give the generator or approach of one of them another name",
                cell.cell
            );
        }
        records.retain(|record| seen[&record.columns.cell].0 == *name);
    }
    Ok(())
}

/// Records hold no suite's text. The recorded time of a search tells two searches apart.
fn is_the_same_suite(a: &Columns, b: &Columns) -> bool {
    let marks = |it: &Columns| {
        let search = it.statements_executed.and(it.generation_seconds);
        (it.tests, it.assertions, it.completion_tokens, search)
    };
    marks(a) == marks(b)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From `dataset class approach tests`.
    fn records(cells: &[&str]) -> Vec<Record> {
        let record = |cell: &&str| {
            let words: Vec<_> = cell.split(' ').collect();
            let columns = Columns {
                cell: words[1..3].join("/"),
                dataset: words[0].into(),
                class: words[1].into(),
                tests: words[3].parse().ok(),
                status: if words[3] == "pending" {
                    Status::Pending
                } else {
                    Status::Ok
                },
                ..Columns::default()
            };
            Record {
                columns,
                ..Record::default()
            }
        };
        cells.iter().map(record).collect()
    }

    #[test]
    fn a_pool_has_the_classes_of_all_and_each_cell_once() {
        let mut ours = records(&["d A original 3", "d A rules 3", "d B original 5"]);
        let mut theirs = records(&["d A original 3", "d A prune 2", "e C original 1"]);
        pool(&mut [("ours", &mut ours), ("theirs", &mut theirs)]).unwrap();
        assert_eq!(ours, records(&["d A original 3", "d A rules 3"]));
        assert_eq!(theirs, records(&["d A prune 2", "e C original 1"]));
    }

    #[test]
    fn experiments_that_list_one_class_themselves_share_a_dataset() {
        let mut ours = records(&["ours A tool-a 3"]);
        let mut theirs = records(&["theirs A tool-b 3", "theirs B tool-b 1"]);
        pool(&mut [("ours", &mut ours), ("theirs", &mut theirs)]).unwrap();
        assert_eq!(theirs, records(&["ours A tool-b 3"]));
    }

    #[test]
    fn experiments_that_cannot_be_one_are_refused() {
        for (theirs, cause) in [
            ("d A original 4", "different suites for A/original"),
            ("d B original 3", "shares no class of d"),
            ("d A original pending", "run both to their end"),
            ("e A original 3", "give both datasets one name"),
        ] {
            let mut ours = records(&["d A original 3"]);
            let mut theirs = records(&[theirs]);
            let error = pool(&mut [("ours", &mut ours), ("theirs", &mut theirs)]).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
}
