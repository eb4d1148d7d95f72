//! Which algorithms a version of EvoSuite can run, and under which strategy. It accepts others too,
//! and then crashes in every search.

use anyhow::{Result, bail, ensure};

use super::{EvoSuite, Search};

const FOR_SUITES: &str = "-generateSuite";
const FOR_MANY_OBJECTIVES: &str = "-generateMOSuite";

impl EvoSuite {
    pub(super) fn strategy_for(&self, algorithm: &str) -> &'static str {
        match algorithm {
            "MOSA" | "DYNAMOSA" | "LIPS" => FOR_MANY_OBJECTIVES,
            // In 1.0 it evolves whole suites.
            "MIO" if !self.is_1_0() => FOR_MANY_OBJECTIVES,
            _ => FOR_SUITES,
        }
    }

    pub fn require_algorithm(&self, search: &Search) -> Result<()> {
        let Some(algorithm) = search.algorithm.as_deref() else {
            return Ok(());
        };
        let version = self.version();
        let only_branches = search
            .options
            .get("criterion")
            .is_some_and(|named| named.eq_ignore_ascii_case("BRANCH"));
        match algorithm {
            "DYNAMOSA" if self.is_1_0() => {
                bail!(
                    "EvoSuite {version} has no DynaMOSA\nhint: add `version: 1.2.0` or a `jar`, or use `algorithm: MOSA`"
                )
            }
            "LIPS" if self.is_1_0() && !only_branches => {
                bail!(
                    "EvoSuite {version} runs LIPS on branches alone\nhint: add `options: {{criterion: BRANCH}}`, or use `algorithm: MOSA`"
                )
            }
            _ => {}
        }
        let strategy = self.strategy_for(algorithm);
        let other = if strategy == FOR_SUITES {
            FOR_MANY_OBJECTIVES
        } else {
            FOR_SUITES
        };
        // Later releases adapt an algorithm to either strategy.
        ensure!(
            !(self.is_1_0() && search.flags.iter().any(|flag| flag == other)),
            "EvoSuite {version} cannot run {algorithm} with {other}\nhint: leave that flag out, and it gets {strategy}"
        );
        Ok(())
    }
}
