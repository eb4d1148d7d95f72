//! Table 2 of the TestHumanizer paper, with every denominator in sight.

use super::{Group, Table, groups};
use crate::record::{Cause, Columns, Datum, ORIGINAL, Record, Status};

pub const LEGEND: &str = "\
Rates are percentages. A pending cell counts nowhere; every other cell is an attempt.

- `parsed_of_all`, `compiled_of_all`, `passed_of_all`: over all attempts. A suite passes when all its tests do.
- `feasibility`: as in the paper, the suites that parse over the attempts that had something to start from (`started`).
- `compilation`: as in the paper, the suites that compile over those that parse.
- `mean_tests`: test methods in a suite that parses.
- `tests_kept`: the passing tests of each attempt, up to its original's number, over all the originals' tests.
";

const COLUMNS: [&str; 17] = [
    "dataset",
    "generator",
    "approach",
    "model",
    "attempts",
    "pending",
    "started",
    "parsed",
    "compiled",
    "passed",
    "parsed_of_all",
    "compiled_of_all",
    "passed_of_all",
    "feasibility",
    "compilation",
    "mean_tests",
    "tests_kept",
];

pub fn table(records: &[Record]) -> Table {
    let mut table = Table::new(COLUMNS, 2);
    table.rows = groups(records).iter().map(row).collect();
    table
}

fn row(Group { sample, attempts, pending }: &Group) -> Vec<Datum> {
    let count = |holds: fn(&Columns) -> bool| attempts.iter().filter(|cell| holds(cell)).count() as u64;
    let sum = |value: fn(&Columns) -> Option<u64>| attempts.iter().filter_map(|cell| value(cell)).sum::<u64>();
    let ratio = |part: u64, whole: u64| Datum::from((whole > 0).then(|| part as f64 / whole as f64));
    let percent = |part: u64, whole: u64| ratio(100 * part, whole);
    let all = attempts.len() as u64;
    let started = count(|cell| {
        !matches!(cell.cause, Some(Cause::NoOriginal | Cause::NoSubject))
            && (cell.approach == ORIGINAL || cell.cause != Some(Cause::NothingToTest))
    });
    let parsed = count(|cell| cell.parses == Some(true));
    let compiled = count(|cell| cell.compiles == Some(true));
    let passed = count(|cell| cell.status == Status::Ok);
    let kept = sum(|cell| Some(cell.tests_passed?.min(cell.tests?).min(cell.original_tests?)));
    vec![
        sample.dataset.clone().into(),
        sample.generator.clone().into(),
        sample.approach.clone().into(),
        sample.model.clone().into(),
        all.into(),
        (*pending).into(),
        started.into(),
        parsed.into(),
        compiled.into(),
        passed.into(),
        percent(parsed, all),
        percent(compiled, all),
        percent(passed, all),
        percent(parsed, started),
        percent(compiled, parsed),
        ratio(sum(|cell| cell.tests), parsed),
        percent(kept, sum(|cell| cell.original_tests)),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failures_stay_in_the_denominator_and_pending_cells_do_not() {
        let cell = |status, cause, parses, compiles, tests, tests_passed| {
            let original_tests = Some(10).filter(|_| cause != Some(Cause::NoOriginal));
            Record {
                columns: Columns {
                    status,
                    cause,
                    parses,
                    compiles,
                    tests,
                    tests_passed,
                    original_tests,
                    ..Columns::default()
                },
                ..Record::default()
            }
        };
        let records = [
            cell(Status::Ok, None, Some(true), Some(true), Some(12), Some(12)),
            cell(Status::Failed, Some(Cause::CompileError), Some(true), Some(false), Some(4), None),
            cell(Status::Failed, Some(Cause::Truncated), None, None, None, None),
            cell(Status::Failed, Some(Cause::SyntaxError), Some(false), None, None, None),
            cell(Status::Failed, Some(Cause::NoOriginal), None, None, None, None),
            cell(Status::Pending, Some(Cause::Quota), None, None, None, None),
        ];
        let csv = table(&records).to_csv().unwrap();
        assert_eq!(csv.lines().nth(1), Some(",,,,5,1,4,2,1,1,40,20,20,50,50,8,25"));
    }

    #[test]
    fn a_rate_over_nothing_is_missing() {
        let csv = table(&[Record::default()]).to_csv().unwrap();
        assert_eq!(csv.lines().nth(1), Some(",,,,0,1,0,0,0,0,,,,,,,"));
    }
}
