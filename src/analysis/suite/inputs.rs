//! A suite, or one of its tests, as the input of a step that follows the checks.

use anyhow::Result;
use serde::Serialize;

use super::Examined;
use crate::{
    java::test_id,
    services::{
        jvm::{Mutators, check::Conditions},
        tools::pins,
    },
};

/// A checked suite. It serialises as all that a later step can learn from the suite.
#[derive(Serialize)]
pub struct SuiteInput<'a> {
    #[serde(skip)]
    pub examined: &'a Examined<'a>,
    /// The key of its checks, which covers its files, its subject and its JVM.
    checks: String,
    passing: Vec<String>,
    /// In a view of some of the tests, the failing ones may differ too.
    tests: usize,
    mutants: MutantsInput<'a>,
}

/// One test, named by its code and not by the text of its suite. So an edit of one test leaves what
/// is stored for the others.
#[derive(Serialize)]
pub struct TestInput<'a> {
    class: Option<&'a str>,
    code: String,
    /// A hash of the fixtures, helpers and fields around it.
    surroundings: &'a str,
    conditions: Conditions<'a>,
}

/// Which mutants a suite runs on.
#[derive(Serialize)]
pub struct MutantsInput<'a> {
    classes: &'a [String],
    mutators: &'a Mutators,
    pit: &'static str,
}

impl Examined<'_> {
    pub fn as_input(&self) -> Result<SuiteInput<'_>> {
        Ok(SuiteInput {
            examined: self,
            checks: self.check.key(self.jvm).id().to_owned(),
            passing: self.passing()?,
            tests: self.checked()?.tests.len(),
            mutants: self.mutants_as_input(),
        })
    }

    pub fn test_as_input<'s>(&'s self, test: &'s str) -> Result<TestInput<'s>> {
        let fingerprint = self.fingerprint()?;
        Ok(TestInput {
            class: Some(test_id::class(test)),
            code: fingerprint.of_test(test).unwrap_or_else(|| test.to_owned()),
            surroundings: &fingerprint.surroundings,
            conditions: self.check.conditions(self.jvm),
        })
    }

    pub fn mutants_as_input(&self) -> MutantsInput<'_> {
        MutantsInput {
            classes: &self.mutated,
            mutators: &self.jvm.bounds.mutators,
            pit: pins::PIT.file,
        }
    }
}
