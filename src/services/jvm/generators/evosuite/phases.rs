//! What EvoSuite's phases were given. All their limits are wall time, so a busy machine or a large
//! class changes the suite, and EvoSuite's only sign of that is in what it prints.

use super::Search;
use crate::{
    base::process::Milestone,
    services::jvm::generators::search::{Effort, Phase},
};

const SEARCH_STARTS: &str = "* Starting evolution";
const SEARCH_ENDS: &str = "* Search finished after";
const CHECK_STARTS: &str = "* Compiling and checking tests";
const CHECK_ENDS: &str = "* Writing JUnit test case";
const MINIMISING_CUT: &str = "Minimization timeout";
const MINIMISING_SKIPPED: &str = "Skipping minimization because";
const ASSERTIONS_CUT: &str = "Reached maximum time to generate assertions";
const ASSERTIONS_UNFILTERED: &str = "Assertion minimization is taking too long";
const ASSERTIONS_SKIPPED: &str = "Skipping assertion generation because";

pub const PHRASES: &[&str] = &[
    SEARCH_STARTS,
    SEARCH_ENDS,
    CHECK_STARTS,
    CHECK_ENDS,
    MINIMISING_CUT,
    MINIMISING_SKIPPED,
    ASSERTIONS_CUT,
    ASSERTIONS_UNFILTERED,
    ASSERTIONS_SKIPPED,
];

/// EvoSuite's defaults for `junit_check_timeout`, and for `timeout`, which is one test's limit.
const CHECK_SECONDS: f64 = 60.0;
const TEST_MILLISECONDS: f64 = 3000.0;

pub fn effort(milestones: &[Milestone], search: &Search) -> Option<Effort> {
    let start = Milestone::find(milestones, SEARCH_STARTS)?;
    let end = Milestone::find(milestones, SEARCH_ENDS)?;
    Some(Effort::between(start, end, search.time_limit()))
}

/// The phases after the search that ran out of time.
pub fn timed_out(milestones: &[Milestone], search: &Search) -> Vec<Phase> {
    let find = |phrase: &str| Milestone::find(milestones, phrase);
    let printed_any = |phrases: &[&str]| phrases.iter().any(|phrase| find(phrase).is_some());
    let mut phases = Vec::new();
    if printed_any(&[MINIMISING_CUT, MINIMISING_SKIPPED]) {
        phases.push(Phase::Minimising);
    }
    if printed_any(&[ASSERTIONS_CUT, ASSERTIONS_UNFILTERED, ASSERTIONS_SKIPPED]) {
        phases.push(Phase::Assertions);
    }
    if let (Some(start), Some(end)) = (find(CHECK_STARTS), find(CHECK_ENDS)) {
        // The check stops without a word once less than one test's limit is left.
        let limit = search
            .number("junit_check_timeout")
            .unwrap_or(CHECK_SECONDS);
        let one_test = search.number("timeout").unwrap_or(TEST_MILLISECONDS) / 1000.0;
        if end.wall_seconds - start.wall_seconds >= limit - one_test {
            phases.push(Phase::Checking);
        }
    }
    phases
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_that_stops_in_silence_has_timed_out() {
        let search = Search {
            budget_seconds: 60,
            algorithm: None,
            options: Default::default(),
            flags: vec![],
        };
        let at = |phrase, wall_seconds| Milestone {
            phrase,
            wall_seconds,
            processor_seconds: 0.0,
        };
        let check = |seconds: f64| {
            timed_out(
                &[at(CHECK_STARTS, 100.0), at(CHECK_ENDS, 100.0 + seconds)],
                &search,
            )
        };
        assert_eq!(check(57.5), [Phase::Checking]);
        assert_eq!(check(20.0), []);
    }
}
