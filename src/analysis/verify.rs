//! Does a candidate still do what the original did?
//!
//! It does when each passing test has a passing counterpart of its own that keeps its lines,
//! branches and kills. Nothing that the original does only sometimes is held against the candidate.

mod evidence;
mod examined;
mod loss;
mod pairing;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::evidence::Evidence;
pub use self::{examined::Examined, loss::Loss};
use crate::{analysis::mutation, base::store::Key, services::jvm::check::Checked};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Preservation {
    Preserved,
    NotPreserved,
    #[default]
    Unknown,
}

/// What it took to tell, cheapest first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Proof {
    /// The candidate has no passing test.
    Tests,
    /// The class files are the same but for names, and both suites pass.
    SameBytecode,
    /// The class has no mutants.
    Coverage,
    Mutants,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Verification {
    pub verdict: Preservation,
    pub proof: Option<Proof>,
    /// Why the verdict is unknown, or why the candidate has no passing test.
    pub reason: Option<String>,
    /// One for each test that passes reliably in the original.
    pub tests: Vec<Counterpart>,
    /// Tests of the original whose verdict, coverage or kills vary from run to run.
    pub flaky: Vec<String>,
    /// The view for rewrites that merge or split tests. It needs coverage and mutants to have run.
    pub suite: Option<SuiteView>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counterpart {
    pub original: String,
    pub candidate: Option<String>,
    pub losses: Vec<Loss>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SuiteView {
    pub original: Totals,
    pub candidate: Totals,
    pub mutants: u64,
    /// What some original test has, and no test of the candidate.
    pub losses: Vec<Loss>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Totals {
    pub tests: u64,
    pub lines: u64,
    pub branches: u64,
    pub kills: u64,
}

/// The candidate is a suite, or the reason that there is none.
pub fn verify(original: &Examined, candidate: Result<&Examined, &str>) -> Result<Verification> {
    if let Some(reason) = obstacle(original)? {
        return Ok(Verification {
            reason: Some(reason),
            ..Verification::default()
        });
    }
    let checked = original.checked()?;
    let candidate = match candidate {
        Ok(candidate) => candidate,
        Err(reason) => return all_lost(original, reason.to_owned()),
    };
    if let Some(error) = candidate.checked()?.compile_errors.first() {
        return all_lost(original, format!("the candidate does not compile: {error}"));
    } else if checked.suite_error.is_none()
        && let Some(error) = &candidate.checked()?.suite_error
    {
        return all_lost(
            original,
            format!("the candidate fails outside its tests: {error}"),
        );
    }
    let key = Key::new(
        "verdicts",
        json!([
            mutation::VERSION,
            original.identity()?,
            candidate.identity()?
        ]),
    );
    original
        .jvm
        .home
        .store()
        .value(&key, || match same_bytecode(original, candidate)? {
            Some(proved) => Ok(proved),
            None => Evidence::gather(original, candidate)?.into_verification(),
        })
}

/// Why nothing can be verified against this suite, if that is so.
pub fn obstacle(original: &Examined) -> Result<Option<String>> {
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

fn all_lost(original: &Examined, reason: String) -> Result<Verification> {
    let lost = |test: &String| Counterpart {
        original: original.check.short_name(test).to_owned(),
        candidate: None,
        losses: vec![original.loss_of(test, Loss::DROPPED, "the candidate does not run")],
    };
    Ok(Verification {
        verdict: Preservation::NotPreserved,
        proof: Some(Proof::Tests),
        reason: Some(reason),
        tests: original.passing()?.iter().map(lost).collect(),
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
    if !(passes(original.checked()?) && passes(candidate.checked()?)) {
        return Ok(None);
    }
    let before = original.fingerprint()?;
    let after = candidate.fingerprint()?;
    if before.whole != after.whole {
        return Ok(None);
    }
    let mut unpaired = candidate.passing()?;
    let mut tests = Vec::new();
    for test in original.passing()? {
        let is_twin = |other: &String| before.of_test(&test) == after.of_test(other);
        let namesake = unpaired
            .iter()
            .position(|other| *other == test && is_twin(other));
        let Some(twin) = namesake.or_else(|| unpaired.iter().position(is_twin)) else {
            return Ok(None);
        };
        tests.push(Counterpart {
            original: original.check.short_name(&test).to_owned(),
            candidate: Some(
                candidate
                    .check
                    .short_name(&unpaired.remove(twin))
                    .to_owned(),
            ),
            losses: Vec::new(),
        });
    }
    let proof = Some(Proof::SameBytecode);
    Ok(Some(Verification {
        verdict: Preservation::Preserved,
        proof,
        tests,
        ..Verification::default()
    }))
}

impl Verification {
    /// Each test's losses, then the suite's.
    pub fn losses(&self) -> impl Iterator<Item = &Loss> {
        self.tests
            .iter()
            .flat_map(|test| &test.losses)
            .chain(self.suite.iter().flat_map(|suite| &suite.losses))
    }

    pub fn tests_preserved(&self) -> usize {
        self.tests
            .iter()
            .filter(|test| test.losses.is_empty())
            .count()
    }

    /// How many lines, branches or kills the suite as a whole has lost; `None` if that was not
    /// measured.
    pub fn lost(&self, kind: &str) -> Option<u64> {
        match &self.suite {
            Some(suite) => Some(
                suite
                    .losses
                    .iter()
                    .filter(|loss| loss.lost == kind)
                    .map(|loss| loss.count)
                    .sum(),
            ),
            None => (self.proof == Some(Proof::SameBytecode)).then_some(0),
        }
    }
}
