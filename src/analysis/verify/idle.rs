//! Finds the tests that check nothing.

use anyhow::Result;

use super::changed_tests::executed_classes;
use crate::analysis::suite::Examined;

impl Examined<'_> {
    /// Those of these passing tests that notice no change, and kill no mutant of any class that they execute.
    pub fn idle_among(&self, tests: &[String]) -> Result<Vec<String>> {
        let mut watched = self.watch(tests)?;
        watched.retain(|_, test| {
            let mut scored = test.observations.iter().filter(|it| it.is_scored());
            scored.all(|it| it.noticed.is_empty())
        });
        let mut idle = Vec::from_iter(watched.into_keys());
        if idle.is_empty() || self.check.starts_an_application() {
            return Ok(idle);
        }
        let passing = self.passing()?;
        let others = Vec::from_iter(passing.iter().filter(|it| !idle.contains(it)));
        let alone = self.narrowed(&others, &executed_classes(&self.observe_coverage(&idle)?))?;
        let matrix = alone.matrix()?;
        idle.retain(|test| matrix.tests.contains(test) && matrix.kills(test).next().is_none());
        Ok(idle)
    }
}
