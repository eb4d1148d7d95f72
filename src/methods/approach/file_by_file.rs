//! Lets an approach that knows one test class work on a suite with several.

use anyhow::Result;

use super::{Notes, Outcome, Task};
use crate::{
    base::row::Datum,
    services::jvm::{check::JavaFile, companions::Companions},
};

/// Runs `approach` on each test class, and puts the results together. If it fails for one, it fails
/// for the suite. The counts that it notes are summed.
pub fn run(
    approach: impl Fn(&Task, &mut Notes) -> Result<Outcome>,
    task: &Task,
    notes: &mut Notes,
) -> Result<Outcome> {
    let Some(original) = task
        .original
        .filter(|files| !files.companions.suites.is_empty())
    else {
        return approach(task, notes);
    };
    let earlier_values = std::mem::take(&mut notes.values);
    let mut rewritten = Vec::new();
    let mut added = Companions::default();
    for alone in original.one_by_one() {
        let task = Task {
            original: Some(&alone),
            ..*task
        };
        match approach(&task, notes)? {
            Ok(mut files) => {
                rewritten.push(files.suite);
                added.suites.append(&mut files.companions.suites);
                let helpers = files.companions.helpers.into_iter();
                let is_new = |file: &JavaFile| original.all().all(|old| old.name != file.name);
                added.helpers.extend(helpers.filter(is_new));
            }
            Err(failure) => return Ok(Err(failure)),
        }
    }
    notes.values = [earlier_values, summed(&notes.values)].concat();
    // Each file had a first try of its own, and no suite is made of those.
    notes.first_try = None;
    let mut files = original.clone();
    files.suite = rewritten.remove(0);
    files.companions.suites = [rewritten, added.suites].concat();
    files.companions.helpers.extend(added.helpers);
    Ok(Ok(files))
}

/// A flag holds if it holds for every file.
fn summed(values: &[(&'static str, Datum)]) -> Vec<(&'static str, Datum)> {
    let mut sums = indexmap::IndexMap::new();
    for (name, value) in values {
        let sum = match (sums.get(name), value) {
            (Some(Datum::Count(sum)), Datum::Count(count)) => Datum::Count(sum + count),
            (Some(Datum::Real(sum)), Datum::Real(real)) => Datum::Real(sum + real),
            (Some(Datum::Flag(all)), Datum::Flag(flag)) => Datum::Flag(*all && *flag),
            (Some(earlier), Datum::Missing) => earlier.clone(),
            _ => value.clone(),
        };
        sums.insert(*name, sum);
    }
    sums.into_iter().collect()
}
