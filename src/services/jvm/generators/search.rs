//! What any search for tests leaves in the recording, and when it is worth running again.

use serde::{Deserialize, Serialize};

use crate::{
    base::{failure::Failure, process::Milestone},
    services::jvm::suite_files::SuiteFiles,
};

/// A search that ends before this share of its budget has reached all its goals, or its count of
/// steps.
const WHOLE_BUDGET: f64 = 0.9;

#[derive(Clone, Serialize, Deserialize)]
pub struct Generated {
    pub outcome: Result<SuiteFiles, Failure>,
    /// The version and algorithm that the tool itself reported.
    pub version: Option<String>,
    pub algorithm: Option<String>,
    pub statements_executed: Option<u64>,
    pub jdk: String,
    pub seconds: f64,
    /// `None` if the tool did not say when its search began and ended, and in recordings that
    /// predate this.
    pub effort: Option<Effort>,
    /// EvoSuite's later phases that ran out of time. `None` for other tools, and in recordings that
    /// predate this.
    pub phases_timed_out: Option<Vec<Phase>>,
    /// How many searches were given up before this one.
    #[serde(default)]
    pub reruns: u32,
    /// `None` in recordings that predate this.
    pub heap_mb: Option<u64>,
}

/// A budget is wall time, so this is what shows that a busy machine has weakened a suite.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effort {
    /// Of the search alone, on all threads of the tool's JVMs.
    pub processor_seconds: f64,
    /// Whether the budget ended the search before it had got half of it as processor time.
    pub starved: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Phase {
    Minimising,
    Assertions,
    Checking,
}

/// Why a search's result may be an accident's doing.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubt {
    Starved,
    /// A killed client of EvoSuite's looks like one that crashed.
    Failed,
}

impl Generated {
    pub fn doubt(&self) -> Option<Doubt> {
        if self.effort.is_some_and(|effort| effort.starved) {
            Some(Doubt::Starved)
        } else if self.outcome.is_err() {
            Some(Doubt::Failed)
        } else {
            None
        }
    }
}

impl Effort {
    pub fn between(start: Milestone, end: Milestone, budget_seconds: f64) -> Self {
        let processor_seconds = end.processor_seconds - start.processor_seconds;
        let used_whole_budget =
            end.wall_seconds - start.wall_seconds >= WHOLE_BUDGET * budget_seconds;
        Self {
            processor_seconds: (processor_seconds * 100.0).round() / 100.0,
            starved: used_whole_budget && processor_seconds < budget_seconds / 2.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_is_starved_only_if_its_budget_ended_it() {
        let at = |wall_seconds, processor_seconds| Milestone {
            phrase: "",
            wall_seconds,
            processor_seconds,
        };
        let effort = |wall: f64, processor: f64| {
            Effort::between(at(5.0, 8.0), at(5.0 + wall, 8.0 + processor), 60.0)
        };
        assert_eq!(
            effort(61.0, 29.0),
            Effort {
                processor_seconds: 29.0,
                starved: true
            }
        );
        assert!(!effort(61.0, 31.0).starved);
        assert!(!effort(4.0, 1.0).starved);
    }
}
