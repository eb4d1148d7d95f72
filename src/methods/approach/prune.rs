//! `prune`: the original without its tests that do not compile, fail or are flaky.

use anyhow::Result;

use super::{Outcome, Task};
use crate::{
    java::{Source, Suite},
    methods::prune,
    report::record::{Cause, Failure, Record},
};

pub fn run(task: &Task, record: &mut Record) -> Result<Outcome> {
    let mut files = task.original().clone();
    // A syntax error may lie within one test, so a tree with errors will do.
    let source = match Source::parse(&files.suite.text) {
        Ok(source) => source,
        Err(why) => return Ok(Err(Failure::new(Cause::NoOriginal, format!("the original suite: {why}")))),
    };
    let suite = Suite::of(&source);
    let pruned = prune::prune(&task.examine(&suite, task.original())?, prune::USUAL_RUNS)?;
    record.columns.pruned_not_compiling = Some(pruned.not_compiling);
    record.columns.pruned_failing = Some(pruned.failing);
    record.columns.pruned_flaky = Some(pruned.flaky);
    files.suite.text = pruned.text;
    Ok(Ok(files))
}
