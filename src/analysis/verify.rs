//! Does a candidate still do what the original did?
//!
//! It does when each passing test lives on in passing tests that keep its lines, branches and
//! kills, and notice every change that it noticed in what the subject hands over. A check that is gone
//! or changed, and that no such change shows, makes the verdict unknown. Nothing that the
//! original does only sometimes is held against the candidate, and nothing is claimed of a test
//! that does not pass here.

mod acceptance;
mod changed_tests;
mod evidence;
mod idle;
mod loss;
mod matching;
mod members;
mod observed;
mod pairing;
mod revision;
mod steadiness;
mod tear_downs;
mod unchecked;
mod unmatched;
mod verdict;

use anyhow::Result;
use serde::Serialize;

use self::evidence::Evidence;
pub use self::{
    loss::Loss,
    members::Members,
    revision::{Outdated, Revision},
    unchecked::Unchecked,
    verdict::{Counterpart, Preservation, Proof, Verification},
};
use super::suite::{Examined, SuiteInput};
use crate::{
    analysis::{mutation, observation},
    base::store::ValueStep,
    java::test_id,
    services::jvm::check::Checked,
};

const DOES_NOT_RUN: &str = "the candidate does not run";

#[derive(Clone, Copy, Serialize)]
enum Scope {
    AllTests,
    ChangedTests,
    /// All tests, but only if the changed ones have lost something.
    ChangedTestsFirst,
}

/// The candidate is a suite, or the reason that there is none.
pub fn verify(original: &Examined, candidate: Result<&Examined, &str>) -> Result<Verification> {
    verify_within(Scope::AllTests, original, candidate)
}

/// The same verdict, and much sooner after a small edit. If nothing is lost, it may lack the totals
/// of the whole suite.
pub fn verify_edit(
    original: &Examined,
    candidate: Result<&Examined, &str>,
) -> Result<Verification> {
    verify_within(Scope::ChangedTestsFirst, original, candidate)
}

/// The same verdict for a target that is a whole project. Its totals are those of the changed tests.
pub fn verify_changes(original: &Examined, candidate: &Examined) -> Result<Verification> {
    verify_within(Scope::ChangedTests, original, Ok(candidate))
}

/// Whether a suite compiles, and has no test but those with `@Ignore` or `@Disabled`.
pub fn has_nothing_to_lose(suite: &Examined) -> Result<bool> {
    let checked = suite.checked()?;
    let is_sound =
        checked.compile_errors.is_empty() && suite.check.suite.why_it_cannot_run().is_none();
    let has_run = checked.suite_error.is_none() || !checked.order.is_empty();
    Ok(is_sound && has_run && tests_in_use(suite)?.is_empty())
}

/// The verdict on tests that passed on no version of the main code, and no longer compile.
pub fn verify_unrunnable(original: &Examined) -> Result<Verification> {
    let in_doubt =
        |test: &String| Unchecked::changed(original.check.short_name(test), "does not pass here");
    let verification = Verification {
        unchecked: tests_in_use(original)?.iter().map(in_doubt).collect(),
        ..Verification::default()
    };
    Ok(verification.judged_as_a_part())
}

fn tests_in_use(suite: &Examined) -> Result<Vec<String>> {
    let declarations = suite.declarations()?;
    let mut tests = suite.tests()?;
    tests.retain(|test| !declarations.get(test).is_some_and(|it| it.is_switched_off));
    Ok(tests)
}

/// The verdict on a suite that the candidate no longer has.
pub fn verify_removal(original: &Examined, why: &str) -> Result<Verification> {
    if let Some(reason) = obstacle(original)? {
        return Ok(Verification::unknown(reason));
    }
    Ok(Verification {
        reason: None,
        ..all_lost(original, String::new(), why)?
    })
}

fn verify_within(
    scope: Scope,
    original: &Examined,
    candidate: Result<&Examined, &str>,
) -> Result<Verification> {
    let refusal = candidate
        .ok()
        .and_then(|it| it.check.suite.why_it_cannot_run());
    if let Some(reason) = obstacle(original)?.or(refusal) {
        return Ok(Verification::unknown(reason));
    }
    let checked = original.checked()?;
    let candidate = match candidate {
        Ok(candidate) => candidate,
        Err(reason) => return all_lost(original, reason.to_owned(), DOES_NOT_RUN),
    };
    let theirs = candidate.checked()?;
    let fails_like_the_original = theirs.compile_errors.is_empty()
        && checked.suite_error.is_some()
        && tear_downs::are_no_more(original, candidate)?;
    if !fails_like_the_original && let Some(reason) = why_it_does_not_run(theirs) {
        return all_lost(original, reason, DOES_NOT_RUN);
    }
    original.jvm.home.store().run(&Comparison {
        scope,
        original: original.as_input()?,
        candidate: candidate.as_input()?,
        observations_version: observation::VERSION,
    })
}

/// Compares two suites that both run, by the cheapest proof that holds.
#[derive(Serialize)]
struct Comparison<'a> {
    scope: Scope,
    original: SuiteInput<'a>,
    candidate: SuiteInput<'a>,
    observations_version: u32,
}

impl ValueStep for Comparison<'_> {
    const KIND: &'static str = "verdicts";
    const VERSION: u32 = mutation::VERSION;
    type Value = Verification;

    fn run(&self) -> Result<Verification> {
        let original = self.original.examined;
        let candidate = self.candidate.examined;
        let proved = match (same_bytecode(original, candidate)?, self.scope) {
            (Some(proved), _) => Some(proved),
            _ if original.check.starts_an_application() => {
                Some(changed_tests::compare(original, candidate)?)
            }
            (None, Scope::AllTests) => None,
            (None, Scope::ChangedTests) => Some(changed_tests::compare(original, candidate)?),
            (None, Scope::ChangedTestsFirst) => changed_tests::prove(original, candidate)?,
        };
        let mut verification = match proved {
            Some(proved) => proved,
            None => Evidence::gather(original, candidate)?.into_verification(Vec::new())?,
        };
        let mut doubts = unmatched::doubts_of_constants(original, candidate)?;
        doubts.extend(tear_downs::doubts(original, candidate)?);
        doubts.retain(|doubt| !verification.names(&doubt.test));
        if doubts.is_empty() {
            return Ok(verification);
        }
        verification.unchecked.extend(doubts);
        Ok(verification.judged())
    }
}

/// Why nothing can be verified against this suite, if that is so.
pub fn obstacle(original: &Examined) -> Result<Option<String>> {
    if let Some(refusal) = original.check.suite.why_it_cannot_run() {
        return Ok(Some(refusal));
    }
    let checked = original.checked()?;
    if let Some(error) = checked.compile_errors.first() {
        return Ok(Some(format!("the original does not compile: {error}")));
    }
    let message = checked
        .suite_error
        .as_ref()
        .or(checked.tests.iter().find_map(|test| test.message.as_ref()));
    let message = message
        .map(|message| format!(": {message}"))
        .unwrap_or_default();
    Ok(original
        .passing()?
        .is_empty()
        .then(|| format!("no test of the original passes{message}")))
}

/// The verdict on a suite that the original does not have. All it must do is pass.
pub fn verify_addition(candidate: &Examined) -> Result<Verification> {
    if let Some(refusal) = candidate.check.suite.why_it_cannot_run() {
        return Ok(Verification::unknown(refusal));
    }
    let checked = candidate.checked()?;
    let tests: Vec<_> = candidate.outcomes()?.into_keys().collect();
    let new_failures = unchecked::failures(candidate, &tests, |_| false)?;
    let reason = why_it_does_not_run(checked);
    Ok(Verification {
        verdict: if reason.is_none() && new_failures.is_empty() {
            Preservation::Preserved
        } else {
            Preservation::NotPreserved
        },
        reason,
        new_failures,
        ..Verification::default()
    })
}

fn why_it_does_not_run(candidate: &Checked) -> Option<String> {
    match (candidate.compile_errors.first(), &candidate.suite_error) {
        (Some(error), _) => Some(format!("the candidate does not compile: {error}")),
        (None, Some(error)) => Some(format!("the candidate fails outside its tests: {error}")),
        (None, None) => None,
    }
}

fn all_lost(original: &Examined, reason: String, detail: &str) -> Result<Verification> {
    let lost = |test: &String| {
        Ok(Counterpart {
            original: original.check.short_name(test).to_owned(),
            candidate: None,
            losses: vec![original.loss_of(test, Loss::DROPPED, detail)?],
        })
    };
    Ok(Verification {
        verdict: Preservation::NotPreserved,
        proof: Some(Proof::Tests),
        reason: Some(reason),
        tests: original
            .passing()?
            .iter()
            .map(lost)
            .collect::<Result<_>>()?,
        ..Verification::default()
    })
}

fn same_bytecode(original: &Examined, candidate: &Examined) -> Result<Option<Verification>> {
    let passes = |checked: &Checked| {
        checked.suite_error.is_none()
            && checked
                .tests
                .iter()
                .all(|test| test.result.is_passed_or_skipped())
    };
    let is_renaming = passes(original.checked()?)
        && passes(candidate.checked()?)
        && original.fingerprint()?.whole == candidate.fingerprint()?.whole
        && is_order_harmless(original, candidate)?;
    if !is_renaming {
        return Ok(None);
    }
    let passing = original.passing()?;
    let mut unpaired: Vec<_> = candidate.outcomes()?.into_keys().collect();
    let mut tests = Vec::new();
    for test in &passing {
        let Some(twin) = original.twin_among(test, candidate, &unpaired)?.cloned() else {
            return Ok(None);
        };
        unpaired.retain(|other| *other != twin);
        tests.push((test, twin));
    }
    let their_passing = candidate.passing()?;
    if tests.iter().any(|(_, twin)| !their_passing.contains(twin)) {
        return Ok(None);
    }
    let is_compared = |test: &str| passing.iter().any(|one| one == test);
    let counterpart = |(test, twin): (&String, String)| Counterpart {
        original: original.check.short_name(test).to_owned(),
        candidate: Some(candidate.check.short_name(&twin).to_owned()),
        losses: Vec::new(),
    };
    let verification = Verification {
        proof: Some(Proof::SameBytecode),
        tests: tests.into_iter().map(counterpart).collect(),
        unchecked: unchecked::find((original, candidate), is_compared, unpaired)?.unchecked,
        ..Verification::default()
    };
    Ok(Some(verification.judged()))
}

/// JUnit orders tests by their names, and static state can make that order matter.
fn is_order_harmless(original: &Examined, candidate: &Examined) -> Result<bool> {
    let probes = |suite: &Examined| -> Result<_> {
        Ok(suite
            .checked()?
            .coverage
            .clone()
            .map(|it| it.probes)
            .unwrap_or_default())
    };
    let order = |suite: &Examined| -> Result<Vec<_>> {
        let fingerprint = suite.fingerprint()?;
        let code = |test: &String| fingerprint.of_test(test_id::without_row(test));
        Ok(suite.checked()?.order.iter().map(code).collect())
    };
    let is_coupled = original.fingerprint()?.is_coupled;
    Ok(probes(original)?.is_subset(&probes(candidate)?)
        && (!is_coupled || order(original)? == order(candidate)?))
}
