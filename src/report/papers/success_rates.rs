//! Table 2 of the TestHumanizer paper, with every denominator in sight.

use crate::{
    base::{failure::Cause, row::Datum},
    report::{
        Table,
        frame::{Cell, Frame, Group, percent},
        record::{Columns, Status},
        render::item::Item,
        tables::rows::Rows,
    },
};

const COLUMNS: &str = "attempts pending started parsed compiled passed parsed_of_all compiled_of_all passed_of_all feasibility compilation mean_tests tests_kept tests_kept_n nothing_to_test unavailable \
    paper_methods_mean paper_methods_mean_n first_try_feasibility first_try_compilation first_try_passed_of_all";
const NOTE: &str = "Rates are percentages. A pending cell counts nowhere, and a class with no code (nothing to test) and a cell for which the set-up lacks a subject or a runtime (unavailable) are counted apart; every other cell is an attempt. A suite passes when all its tests do. \
    As in the paper, feasibility is the suites that parse over the attempts that had something to start from (started), and compilation is those that compile over those that parse. \
    The first try's rates are those of each model's first answer, before any gate or round of mending asked again. \
    Mean tests is over the suites that parse; the paper's column of that name counts all methods, as paper methods mean does. Tests kept is the passing tests of each rewrite, up to its original's, over all the originals' passing tests.";

/// How many attempts got how far.
pub struct Stages {
    pub all: u64,
    pub started: u64,
    pub parsed: u64,
    pub compiled: u64,
    passed: u64,
}

impl Stages {
    pub fn of(group: &Group) -> Self {
        Self {
            all: group.attempts.len() as u64,
            started: group.count(|cell| cell.cause != Some(Cause::NoOriginal)),
            parsed: group.count(|cell| cell.parses == Some(true)),
            compiled: group.count(|cell| cell.compiles == Some(true)),
            passed: group.count(|cell| cell.status == Status::Ok),
        }
    }
}

/// Feasibility, compilation and the share that passed, of the models' first answers. They are
/// missing for an approach that notes no first answer.
fn first_try_rates(group: &Group, stages: &Stages) -> [Datum; 3] {
    let is_unnoted = |cell: &Columns| cell.parses.is_some() && cell.first_try_parses.is_none();
    if group.count(is_unnoted) > 0 || group.values("first_try_parses").is_empty() {
        return [Datum::Missing, Datum::Missing, Datum::Missing];
    }
    let parsed = group.count(|cell| cell.first_try_parses == Some(true));
    let compiled = group.count(|cell| cell.first_try_compiles == Some(true));
    let passed = group.count(|cell| cell.first_try_passes == Some(true));
    [
        percent(parsed, stages.started),
        percent(compiled, parsed),
        percent(passed, stages.all),
    ]
}

pub fn item(frame: &Frame, groups: &[Group]) -> Option<Item> {
    Item::table("table2", "Success rates", NOTE, table(frame, groups))
}

pub fn table(frame: &Frame, groups: &[Group]) -> Table {
    let any_has_nothing_to_test = groups.iter().any(|group| group.nothing_to_test > 0);
    let table = Rows {
        axes: frame.treatment(),
        groups,
    }
    .table(COLUMNS, 2, |group| {
        let stages = Stages::of(group);
        let Stages {
            all,
            started,
            parsed,
            compiled,
            passed,
        } = stages;
        let kept: Vec<_> = group
            .attempts
            .iter()
            .filter_map(|cell| tests_kept(frame, cell))
            .collect();
        let mut row: Vec<_> = [all, group.pending as u64, started, parsed, compiled, passed]
            .map(Datum::from)
            .into();
        let rates = [
            (parsed, all),
            (compiled, all),
            (passed, all),
            (parsed, started),
            (compiled, parsed),
        ];
        row.extend(rates.map(|(part, whole)| percent(part, whole)));
        row.extend([
            crate::base::stats::mean(&group.values("tests")).into(),
            percent(
                kept.iter().map(|it| it.0).sum::<u64>(),
                kept.iter().map(|it| it.1).sum::<u64>(),
            ),
            (!kept.is_empty()).then_some(kept.len()).into(),
            group.nothing_to_test.into(),
            group.unavailable.len().into(),
        ]);
        row.extend(group.mean("paper_methods", 1.0));
        row.extend(first_try_rates(group, &stages));
        vec![row]
    });
    let any_has = |measure| groups.iter().any(|group| !group.values(measure).is_empty());
    let has_sizes = any_has("paper_methods");
    let has_first_tries = any_has("first_try_parses");
    table.with_columns(|name| match name {
        "nothing_to_test" => any_has_nothing_to_test,
        "unavailable" => groups.iter().any(|group| !group.unavailable.is_empty()),
        "paper_methods_mean" | "paper_methods_mean_n" => has_sizes,
        _ => has_first_tries || !name.starts_with("first_try"),
    })
}

/// And how many there were to keep: a test that the original skips or fails is no rewrite's loss.
/// `None` for a suite that is no rewrite.
fn tests_kept(frame: &Frame, cell: &Cell) -> Option<(u64, u64)> {
    let own = cell.columns();
    let original = frame.cells[cell.original?].columns();
    let passing = original.tests_passed?.min(original.tests?);
    let kept = own.tests_passed.min(own.tests).unwrap_or(0);
    Some((kept.min(passing), passing))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{
        Source,
        record::{ORIGINAL, Record},
    };

    fn table(records: &[Record]) -> Table {
        crate::report::success_rates(&[Source {
            is_pooled: false,
            name: "",
            file: "".as_ref(),
            own_measures: &[],
            imports: &[],
            results: "".as_ref(),
            records,
        }])
    }

    #[test]
    fn failures_stay_in_the_denominator_and_pending_cells_do_not() {
        let cell = |status, cause, parses, compiles, tests, tests_passed| {
            let original_tests = if cause == Some(Cause::NoOriginal) {
                None
            } else {
                Some(10)
            };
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
            cell(
                Status::Failed,
                Some(Cause::CompileError),
                Some(true),
                Some(false),
                Some(4),
                None,
            ),
            cell(
                Status::Failed,
                Some(Cause::Truncated),
                None,
                None,
                None,
                None,
            ),
            cell(
                Status::Failed,
                Some(Cause::SyntaxError),
                Some(false),
                None,
                None,
                None,
            ),
            cell(
                Status::Failed,
                Some(Cause::NoOriginal),
                None,
                None,
                None,
                None,
            ),
            cell(Status::Pending, Some(Cause::Quota), None, None, None, None),
        ];
        let csv = table(&records).to_csv().unwrap();
        assert_eq!(
            csv.lines().nth(1),
            Some(",,,,5,1,4,2,1,1,40,20,20,50,50,8,,")
        );
    }

    #[test]
    fn a_test_that_the_original_skips_is_no_loss() {
        let cell = |(approach, passed): (&str, u64)| {
            let tests = Some(10);
            let tests_passed = Some(passed);
            let status = Status::Ok;
            let columns = Columns {
                approach: approach.into(),
                status,
                tests,
                tests_passed,
                original_tests: tests,
                ..Columns::default()
            };
            Record {
                columns,
                ..Record::default()
            }
        };
        let table = table(&[(ORIGINAL, 8), ("same", 8), ("worse", 6)].map(cell))
            .with_columns(|name| name == "tests_kept");
        assert_eq!(table.to_csv().unwrap(), "tests_kept\n\"\"\n100\n75\n");
    }

    #[test]
    fn a_rate_over_nothing_is_missing() {
        let csv = table(&[Record::default()]).to_csv().unwrap();
        assert_eq!(csv.lines().nth(1), Some(",,,,0,1,0,0,0,0,,,,,,,,"));
    }
}
