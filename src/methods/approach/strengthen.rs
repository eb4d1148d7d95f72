//! `strengthen`: more assertions for the original, or for what is left of it without its own.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::json;

use super::{
    Outcome, Task,
    settings::{Mutants, StrengthenSettings},
};
use crate::{
    analysis::{
        asserts::{self, focal::Focals},
        verify::Examined,
    },
    base::store::{Key, files},
    java::{Source, Suite},
    methods::strengthen::{self, Strengthener},
    report::record::{Cause, Failure, Record},
    services::{jvm::check::SuiteFiles, lab::Step},
};

pub fn run(settings: &StrengthenSettings, task: &Task, record: &mut Record) -> Result<Outcome> {
    let mut files: SuiteFiles = task.original().clone();
    let Ok(source) = Source::parse_valid(&files.suite.text) else {
        return Ok(Err(Failure::new(Cause::NoOriginal, "the original suite does not parse")));
    };
    let suite = Suite::of(&source);
    let original = task.examine(&suite, task.original())?;
    // By a hash, since neighbours in the list are mutants of one line.
    let is_in_first_half = |mutant: usize| files::digest(format!("{}/{mutant}", task.repeat)).as_str() < "8";
    let is_ranked = |mutant: usize| settings.rank_on == Mutants::All || is_in_first_half(mutant);
    let kills = |suite: &Examined| -> Result<BTreeSet<usize>> {
        let all = if suite.passing()?.is_empty() { BTreeSet::new() } else { strengthen::detected(suite.matrix()?) };
        Ok(all.into_iter().filter(|&mutant| settings.rank_on == Mutants::All || !is_ranked(mutant)).collect())
    };

    let start = if settings.strip { strengthen::strip(&suite) } else { source.text().to_owned() };
    let ((text, added), at_start) = strengthen::examine(&original, &start, |start| {
        let half = (settings.rank_on == Mutants::Half).then_some(task.repeat);
        let key = json!([
            strengthen::VERSION,
            asserts::shipped_digest(),
            start.identity()?,
            half,
            task.subject.source.is_some()
        ]);
        let found = task.lab.jvm.home.store().value(&Key::new("strengthened", key), || {
            task.lab.gate.admit(Step::Check)?;
            let class = Vec::from_iter(task.subject.source.as_ref().and_then(|text| Source::parse_valid(text).ok()));
            let (symbols, model) = (start.check.symbols(start.jvm, &[])?, asserts::shipped()?);
            Strengthener { original: start, symbols: &symbols, focals: &Focals::of(&class), model: &*model }
                .strengthen(&is_ranked)
        })?;
        Ok((found, kills(start)?))
    })?;

    let (at_end, columns) = (strengthen::examine(&original, &text, kills)?, &mut record.columns);
    (columns.assertions_added, columns.kills_gained) = (Some(added), Some((&at_end - &at_start).len() as u64));
    if settings.strip {
        let removed = &kills(&original)? - &at_start;
        (columns.kills_removed, columns.kills_won_back) =
            (Some(removed.len() as u64), Some((&removed & &at_end).len() as u64));
    }
    files.suite.text = text;
    Ok(Ok(files))
}
