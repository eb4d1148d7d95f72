//! Whether tests also pass on other days and machines.

use anyhow::Result;

use super::Examined;
use crate::services::jvm::{
    runner::{Allowance, Isolation, Request, Runners, Test},
    surroundings::ELSEWHERE,
    testbed::Testbed,
};

impl Examined<'_> {
    /// Those of the `tests` that pass in all surroundings, each of which is a new JVM.
    pub fn passing_elsewhere(&self, tests: &[String]) -> Result<Vec<String>> {
        self.step(|| {
            let mut passing = tests.to_vec();
            for surroundings in &ELSEWHERE {
                let moved = Testbed {
                    surroundings: Some(surroundings),
                    ..self.built()?.testbed.clone()
                };
                let runners = self.runners(&moved);
                let order = passing.iter().map(|name| Test {
                    name,
                    allowance: Allowance::of_time(runners.test_timeout()),
                    is_direct: false,
                });
                let ran = runners.runner().run(&Request {
                    tests: &Vec::from_iter(order),
                    isolation: Isolation::Jvm,
                    ..Request::default()
                })?;
                passing.retain(|test| ran.passed(test));
            }
            Ok(passing)
        })
    }
}
