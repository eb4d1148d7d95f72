//! Whether a suite detects its subject's bug, by Defects4J's rule: the tests that do not pass on
//! the suite's own revision are left out, and the bug is detected if one of the rest fails on the
//! other revision.

use anyhow::Result;

use crate::{
    analysis::{flakiness, suite::Examined},
    java::{Source, Suite},
    methods::prune,
    report::record::Detection,
    services::jvm::{
        check::{Check, Checked, Target},
        test_result::TestOutcome,
    },
};

/// How a suite fared on the bug's other revision.
pub struct Found {
    pub left_out: u64,
    /// `None` for a broken suite.
    pub failing_on_other: Option<u64>,
    pub is_flaky: bool,
    /// The id of the checks on the other revision.
    pub step: Option<String>,
}

impl Found {
    pub fn detection(&self) -> Detection {
        match self.failing_on_other {
            None => Detection::Broken,
            Some(0) => Detection::NotDetected,
            Some(_) => Detection::Detected,
        }
    }
}

/// `other` is the class in the bug's other revision, if it exists there.
pub fn detect(suite: &Examined, other: Option<&Target>) -> Result<Found> {
    let found = try_on_other(suite, other, 1)?;
    // A flaky test can only turn a miss into a detection, so only a detection pays for the reruns.
    if found.failing_on_other > Some(0) {
        return try_on_other(suite, other, flakiness::IN_A_ROW);
    }
    Ok(found)
}

fn try_on_other(suite: &Examined, other: Option<&Target>, runs: usize) -> Result<Found> {
    let pruned = prune::prune(suite, runs)?;
    let mut found = Found {
        left_out: pruned.removed(),
        failing_on_other: None,
        is_flaky: pruned.flaky > 0,
        step: None,
    };
    let source = Source::parse(pruned.text)?;
    let rest = Suite::of(&source);
    let on_own = suite.with_suite(&rest)?;
    let Some(target) = other else {
        return Ok(found);
    };
    if failing_tests(on_own.checked()?) != Some(0) || on_own.passing()?.is_empty() {
        return Ok(found);
    }
    let on_other = on_own.sibling(Check {
        target,
        ..on_own.check
    })?;
    found.failing_on_other = failing_tests(on_other.checked()?);
    found.is_flaky |= on_other.checked()?.flaky;
    found.step = Some(on_other.check.key(on_other.jvm).id().to_owned());
    Ok(found)
}

/// `None` if the suite does not compile, or fails outside its tests.
fn failing_tests(checked: &Checked) -> Option<u64> {
    if !checked.compile_errors.is_empty() || checked.suite_error.is_some() {
        return None;
    }
    let failures = [
        TestOutcome::Failed,
        TestOutcome::TimedOut,
        TestOutcome::Crashed,
    ];
    Some(
        checked
            .tests
            .iter()
            .filter(|test| failures.contains(&test.result))
            .count() as u64,
    )
}
