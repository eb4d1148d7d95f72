//! The tests that no comparison can speak for: those of the original that do not pass reliably
//! here, and those of the candidate that fail.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Loss;
use crate::{analysis::suite::Examined, services::jvm::test_result::TestOutcome};

/// A test of the original whose strength is not known.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unchecked {
    pub test: String,
    /// Such as `fails` or `is flaky`.
    pub why: String,
    /// The candidate has changed or removed it, or what it stands on.
    pub is_changed: bool,
}

impl Unchecked {
    pub(super) const NO_MATCH: &str = "has no proven match for";

    /// Whether it runs well, and only an edit of one of its checks is in doubt.
    pub fn lacks_a_match(&self) -> bool {
        self.why.starts_with(Self::NO_MATCH)
    }

    pub fn changed(test: &str, why: impl Into<String>) -> Self {
        Self {
            test: test.to_owned(),
            why: why.into(),
            is_changed: true,
        }
    }
}

#[derive(Default)]
pub(super) struct LeftOut {
    pub unchecked: Vec<Unchecked>,
    /// The tests of the candidate, as `class#method`, that stand where the unchecked ones stood.
    pub successors: Vec<String>,
}

/// Finds the original's unchecked tests. `is_compared` says which of its tests pass reliably, and
/// `unpaired` are the candidate's tests that are the counterparts of none of those.
pub(super) fn find(
    (original, candidate): (&Examined, &Examined),
    is_compared: impl Fn(&str) -> bool,
    mut unpaired: Vec<String>,
) -> Result<LeftOut> {
    let theirs = candidate.outcomes()?;
    let mut left_out = LeftOut::default();
    let mut without_successor = Vec::new();
    for (test, result) in original.outcomes()? {
        let is_switched_off = original
            .declarations()?
            .get(&test)
            .is_some_and(|it| it.is_switched_off);
        let why = match result.result {
            TestOutcome::Passed if is_compared(&test) => continue,
            TestOutcome::Skipped | TestOutcome::NotRun if is_switched_off => continue,
            TestOutcome::Passed | TestOutcome::Flaky => "is flaky",
            TestOutcome::Failed => "fails",
            TestOutcome::TimedOut => "times out",
            TestOutcome::Crashed => "ends the JVM",
            TestOutcome::Skipped => "is skipped here",
            TestOutcome::NotRun => "does not run",
        };
        // One that ends at an assumption is compared as far as it runs, and so has a counterpart.
        let among: Vec<_> = if is_compared(&test) {
            theirs.keys().cloned().collect()
        } else {
            unpaired.clone()
        };
        let twin = original.twin_among(&test, candidate, &among)?;
        let name = original.check.short_name(&test);
        let namesake = among
            .iter()
            .find(|other| candidate.check.short_name(other) == name);
        match twin.or(namesake) {
            Some(successor) => {
                unpaired.retain(|other| other != successor);
                left_out.successors.push(successor.clone());
            }
            None => without_successor.push(result.result),
        }
        left_out.unchecked.push(Unchecked {
            test: name.to_owned(),
            why: why.to_owned(),
            is_changed: twin.is_none(),
        });
    }
    // A failing test that was both renamed and edited is not a new one.
    let failing = unpaired
        .into_iter()
        .filter(|test| is_failure(theirs[test].result));
    let vanished = without_successor
        .into_iter()
        .filter(|outcome| is_failure(*outcome));
    left_out.successors.extend(failing.take(vanished.count()));
    Ok(left_out)
}

/// A loss for each of these tests of the candidate that fails, or passes only at times.
pub(super) fn failures(
    candidate: &Examined,
    tests: &[String],
    is_flaky: impl Fn(&str) -> bool,
) -> Result<Vec<Loss>> {
    let outcomes = candidate.outcomes()?;
    let mut losses = Vec::new();
    for test in tests {
        let result = outcomes[test];
        let outcome = match result.result {
            TestOutcome::Passed if is_flaky(test) => TestOutcome::Flaky,
            outcome => outcome,
        };
        if is_failure(outcome) {
            let detail = describe(outcome, result.message.as_deref());
            losses.push(candidate.loss_of(test, Loss::NEW_FAILURE, &detail)?);
        }
    }
    Ok(losses)
}

pub(super) fn describe(outcome: TestOutcome, message: Option<&str>) -> String {
    match message {
        Some(message) => format!("{outcome}: {message}"),
        None => outcome.to_string(),
    }
}

fn is_failure(outcome: TestOutcome) -> bool {
    !outcome.is_passed_or_skipped() && outcome != TestOutcome::NotRun
}
