//! Runs a suite's checks again in new JVMs, to see what it does only sometimes.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Examined;
use crate::{base::store::ValueStep, services::jvm::test_result::TestOutcome};

#[derive(Serialize)]
struct Rerunning<'a> {
    #[serde(skip)]
    suite: &'a Examined<'a>,
    /// The key of the checks that are repeated.
    checks: &'a str,
    runs: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Reruns {
    /// The tests that fail in any of the runs.
    pub failing: BTreeSet<String>,
    /// JaCoCo's probes that the passing tests reach, for each run that has coverage.
    pub probes: Vec<BTreeSet<String>>,
}

impl Examined<'_> {
    pub fn reruns(&self, runs: usize) -> Result<Reruns> {
        self.jvm.home.store().run(&Rerunning {
            suite: self,
            checks: self.check.key(self.jvm).id(),
            runs,
        })
    }
}

impl ValueStep for Rerunning<'_> {
    const KIND: &'static str = "reruns";
    const VERSION: u32 = 1;
    type Value = Reruns;

    fn run(&self) -> Result<Reruns> {
        let mut reruns = Reruns::default();
        for _ in 0..self.runs {
            let checked = self.suite.rerun()?;
            for test in checked.tests {
                if !test.result.is_passed_or_skipped() && test.result != TestOutcome::NotRun {
                    reruns.failing.insert(test.test);
                }
            }
            let probes = checked.coverage.map(|coverage| coverage.probes);
            reruns.probes.extend(probes);
        }
        Ok(reruns)
    }
}
