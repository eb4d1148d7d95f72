//! A class's tear-down that fails here fails none of its tests, so no run shows what it checks. A
//! candidate may keep it as it is, and may add none.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Unchecked;
use crate::{analysis::suite::Examined, java::test_id, services::jvm::runner::concerns};

/// Whether each one that fails in the candidate fails in the original too.
pub(super) fn are_no_more(original: &Examined, candidate: &Examined) -> Result<bool> {
    Ok(failing(candidate)?.is_subset(&failing(original)?))
}

/// The tests before such a tear-down, if the candidate has changed a fixture or a helper.
pub(super) fn doubts(original: &Examined, candidate: &Examined) -> Result<Vec<Unchecked>> {
    let classes = &original.checked()?.failing_tear_downs;
    if classes.is_empty()
        || original.fingerprint()?.surroundings == candidate.fingerprint()?.surroundings
    {
        return Ok(Vec::new());
    }
    let mut tests = original.passing()?;
    tests.retain(|test| classes.iter().any(|class| concerns(class, test)));
    let doubt = |test: &String| {
        Unchecked::changed(
            original.check.short_name(test),
            "has a tear-down that fails",
        )
    };
    Ok(tests.iter().map(doubt).collect())
}

/// The suite's own class has no name here, since a candidate may have given it another.
fn failing(suite: &Examined) -> Result<BTreeSet<String>> {
    let name = |class: &String| suite.check.short_name(&test_id::of(class, "")).to_owned();
    Ok(suite
        .checked()?
        .failing_tear_downs
        .iter()
        .map(name)
        .collect())
}
