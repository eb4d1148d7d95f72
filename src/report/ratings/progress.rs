//! Who has not answered yet, and which pairs are still unrated.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::{
    key::{Entry, Key},
    returned::Rating,
};
use crate::{
    base::terminal,
    report::{Table, render::item::Item},
};

/// One pair of suites before one evaluator.
struct Task<'a> {
    /// The entry of either suite.
    entry: &'a Entry,
    /// Both suites have both scores.
    is_done: bool,
}

/// The tables `ratings_progress` and `ratings_missing`. It also names on the terminal who is late.
pub fn items(key: &Key, ratings: &[Rating]) -> Vec<Item> {
    let complete = ratings.iter().filter(|rating| rating.is_complete());
    let rated: HashSet<_> = complete.map(|rating| &rating.shown).collect();
    let mut by_evaluator = IndexMap::<&str, IndexMap<u64, Task>>::new();
    for entry in &key.entries {
        let tasks = by_evaluator.entry(&entry.evaluator).or_default();
        let task = tasks.entry(entry.task).or_insert(Task {
            entry,
            is_done: true,
        });
        task.is_done &= rated.contains(&entry.shown);
    }

    let mut progress = Table::new(["evaluator", "tasks", "rated", "unrated"], 0);
    let mut missing = Table::new(["evaluator", "dataset", "project", "class", "task"], 0);
    let mut late = Vec::new();
    for (evaluator, tasks) in by_evaluator {
        let open: Vec<_> = tasks.values().filter(|task| !task.is_done).collect();
        let done = tasks.len() - open.len();
        progress.rows.push(vec![
            evaluator.into(),
            tasks.len().into(),
            done.into(),
            open.len().into(),
        ]);
        for Task { entry, .. } in &open {
            let class = &entry.shown.class;
            let names = [evaluator, &class.dataset, &class.project, &class.name];
            let mut row = Vec::from(names.map(Into::into));
            row.push(entry.task.into());
            missing.rows.push(row);
        }
        if !open.is_empty() {
            late.push(format!(
                "{evaluator} has rated {done} of {} pairs",
                tasks.len()
            ));
        }
    }
    if !late.is_empty() {
        terminal::note(format!("ratings are missing: {}", late.join("; ")));
    }
    let items = [
        Item::table(
            "ratings_progress",
            "How far each evaluator is",
            "A task is rated when both of its suites have a score for readability and for adoption.",
            progress,
        ),
        Item::table(
            "ratings_missing",
            "Pairs that are still unrated",
            "The task is the pair's number on that evaluator's page.",
            missing,
        ),
    ];
    items.into_iter().flatten().collect()
}
