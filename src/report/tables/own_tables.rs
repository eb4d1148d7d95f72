//! The tables that the paper lacks: the headline, what was kept, false names, bugs, cost and
//! failures.

use std::collections::{BTreeMap, HashSet};

use super::rows::Rows;
use crate::{
    base::row::Datum,
    report::{
        Table,
        frame::{Frame, Group, percent},
        measures::{ERROR_KINDS, kills_kept, tests_preserved},
        record::{Columns, Detection, Status},
        render::item::Item,
    },
    services::session::Call,
};

const HEADLINE_NOTE: &str = "Percentages, but for the counts and readability (0 to 1). Each mean and rate has its own number of suites: in brackets, or in the CSV file's columns that end in _n. \
    Passed of all is over the attempts, which leave out the cells for which the set-up lacks a subject or a runtime (unavailable). \
    Preserved of all is over the rewrites with a verdict either way; those whose verdict is unknown are counted apart, and preservable counts all whose original has a passing test. \
    Unchanged suites are their originals, byte for byte, and of discarded rewrites restore kept nothing; both count as preserved, and the table unchanged says why. \
    Tests preserved and kills kept are over all the originals' passing tests and kills, so a rewrite that does not run keeps none. \
    In the means of all, a suite that did not run has 0.";
const HEADLINE_COLUMNS: &str = "attempts pending unavailable passed_of_all preserved_of_all preserved_of_all_n unknown unchanged discarded \
    tests_preserved tests_preserved_n kills_kept kills_kept_n ran line_coverage line_coverage_n mutation_score mutation_score_n \
    parsed readability readability_n preservable line_coverage_of_all line_coverage_of_all_n mutation_score_of_all mutation_score_of_all_n";

pub fn all(frame: &Frame, groups: &[Group]) -> Vec<Item> {
    let rows = Rows {
        axes: frame.treatment(),
        groups,
    };
    [
        Item::table(
            "headline",
            "The approaches compared",
            HEADLINE_NOTE,
            headline(frame, &rows),
        ),
        kept(frame, &rows),
        super::gates::item(frame, &rows),
        unchanged(&rows),
        kills(&rows),
        false_names(&rows),
        bugs(frame, &rows),
        pruned(&rows),
        super::repeats::item(&rows),
        super::searches::item(&rows),
        cost(&rows),
        failures(&rows),
        compile_errors(&rows),
    ]
    .into_iter()
    .flatten()
    .collect()
}

pub fn headline(frame: &Frame, rows: &Rows) -> Table {
    let table = rows.table(HEADLINE_COLUMNS, 2, |group| {
        let all = group.attempts.len() as u64;
        let has_verdicts = group.count(|cell| cell.verdict.is_some()) > 0;
        let originals = group.attempts.iter().filter_map(|cell| cell.original);
        let preservable = originals.filter(|&at| frame.cells[at].columns().tests_passed > Some(0));
        let Kept { tests, kills } = Kept::of(frame, group);
        let mut row = vec![
            all.into(),
            group.pending.into(),
            group.unavailable.len().into(),
            percent(group.count(|cell| cell.status == Status::Ok), all),
        ];
        row.extend(group.mean("preserved", 100.0));
        row.extend([
            has_verdicts.then(|| group.count(is_unknown)).into(),
            group.sum(|cell| cell.unchanged.map(u64::from)).into(),
            group.sum(|cell| is_discarded(cell).map(u64::from)).into(),
        ]);
        row.extend(tests.with_count().into_iter().chain(kills.with_count()));
        row.push(group.values("instruction_coverage").len().into());
        row.extend(group.mean("line_coverage", 100.0));
        row.extend(group.mean("mutation_score", 100.0));
        row.push(group.values("tests").len().into());
        row.extend(group.mean("readability", 1.0));
        row.push(has_verdicts.then(|| preservable.count()).into());
        row.extend(group.mean("line_coverage_of_all", 100.0));
        row.extend(group.mean("mutation_score_of_all", 100.0));
        vec![row]
    });
    let any_is_unavailable = rows
        .groups
        .iter()
        .any(|group| !group.unavailable.is_empty());
    let table = table.with_columns(|name| name != "unavailable" || any_is_unavailable);
    table.without_empty_columns()
}

fn is_unknown(cell: &Columns) -> bool {
    cell.verdict.as_deref() == Some("unknown")
}

/// `None` unless its approach ends with `restore`.
fn is_discarded(cell: &Columns) -> Option<bool> {
    Some(cell.rewrite_tests_kept? == 0)
}

fn unchanged(rows: &Rows) -> Option<Item> {
    let table = rows.table("why suites of_all", 2, |group| {
        let mut counts = BTreeMap::<&str, u64>::new();
        for cell in group.attempts.iter().map(|cell| cell.columns()) {
            let why = match (is_discarded(cell), cell.unchanged) {
                (Some(true), _) => "no test of the rewrite could be kept, so all are the rules'",
                (_, Some(true)) => cell
                    .why_unchanged
                    .as_deref()
                    .unwrap_or("the approach returned it as it was"),
                _ => continue,
            };
            *counts.entry(why).or_default() += 1;
        }
        let row = |(why, count): (&str, u64)| {
            vec![
                why.into(),
                count.into(),
                percent(count, group.attempts.len() as u64),
            ]
        };
        counts.into_iter().map(row).collect()
    });
    let note = "Such a suite is preserved, and is no success of its approach. The rate is a percentage of all attempts.";
    Item::table("unchanged", "Suites that were not rewritten", note, table)
}

/// Sums of what was kept, and of what there was to keep.
#[derive(Default)]
struct Ratio {
    suites: u64,
    sums: Option<(u64, u64)>,
}

struct Kept {
    tests: Ratio,
    kills: Ratio,
}

impl Ratio {
    fn of(counts: impl Iterator<Item = (u64, u64)>) -> Self {
        counts.fold(Self::default(), |Self { suites, sums }, (part, whole)| {
            let (parts, wholes) = sums.unwrap_or_default();
            Self {
                suites: suites + 1,
                sums: Some((parts + part, wholes + whole)),
            }
        })
    }

    fn with_count(&self) -> [Datum; 2] {
        [self.percent(), self.sums.map(|_| self.suites).into()]
    }

    fn percent(&self) -> Datum {
        let (part, whole) = self.sums.unzip();
        percent(part, whole)
    }
}

impl Kept {
    fn of(frame: &Frame, group: &Group) -> Self {
        let cells = || group.attempts.iter();
        Self {
            tests: Ratio::of(cells().filter_map(|cell| tests_preserved(cell.columns()))),
            kills: Ratio::of(cells().filter_map(|cell| {
                kills_kept(cell.columns(), frame.cells[cell.original?].columns())
            })),
        }
    }
}

fn kept(frame: &Frame, rows: &Rows) -> Option<Item> {
    let columns = "attempts verified preserved unknown original_tests tests_preserved mutated original_kills kills_kept compared lines_lost branches_lost kills_lost";
    let table = rows.table(columns, 2, |group| {
        let Kept { tests, kills } = Kept::of(frame, group);
        let preserved = group.count(|cell| cell.verdict.as_deref() == Some("preserved"));
        let mut row = vec![
            group.attempts.len().into(),
            tests.suites.into(),
            preserved.into(),
            group.count(is_unknown).into(),
            tests.sums.unzip().1.into(),
            tests.percent(),
        ];
        row.extend([
            kills.suites.into(),
            kills.sums.unzip().1.into(),
            kills.percent(),
            group.count(|cell| cell.lines_lost.is_some()).into(),
        ]);
        row.extend(
            [
                group.sum(|cell| cell.lines_lost),
                group.sum(|cell| cell.branches_lost),
                group.sum(|cell| cell.kills_lost),
            ]
            .map(Datum::from),
        );
        if group.count(|cell| cell.verdict.is_some()) > 0 {
            vec![row]
        } else {
            Vec::new()
        }
    });
    let note = "Tests preserved and kills kept are percentages of the originals', over the verified and the mutated attempts; a rewrite that does not run keeps none, and one whose verdict is unknown is not among the verified. The losses are sums over the rewrites that ran (compared). Kills kept needs the mutation measure.";
    Item::table("kept", "What rewrites kept of their originals", note, table)
}

fn kills(rows: &Rows) -> Option<Item> {
    let columns = "attempts suites mutants killed timed_out survived not_covered errors";
    let table = rows.table(columns, 0, |group| {
        let group = group.of_full_repeats();
        let suites = group.count(|cell| cell.mutants.is_some());
        if suites == 0 {
            return Vec::new();
        }
        let sums = [
            group.sum(|cell| cell.mutants),
            group.sum(|cell| cell.mutants_killed),
            group.sum(|cell| cell.mutants_timed_out),
            group.sum(|cell| cell.mutants_survived),
            group.sum(|cell| cell.mutants_not_covered),
            group.sum(|cell| cell.mutants_errors),
        ];
        let mut row = vec![group.attempts.len().into(), suites.into()];
        row.extend(sums.map(Datum::from));
        vec![row]
    });
    let note =
        "Sums over the suites that ran on mutants. A time-out counts as a kill in a suite's score.";
    Item::table("kills", "Mutants and kills", note, table)
}

fn false_names(rows: &Rows) -> Option<Item> {
    rows.groups
        .iter()
        .find(|group| !group.values("false_names").is_empty())?;
    let table = rows.table(
        "attempts suites tests false_names false_of_tests suites_with_one",
        2,
        |group| {
            let judged = || {
                group.attempts.iter().filter_map(|cell| {
                    Some((cell.value("false_names")? as u64, cell.columns().tests?))
                })
            };
            let names = Ratio::of(judged());
            let (false_names, tests) = names.sums.unzip();
            let with_one = judged().filter(|&(false_names, _)| false_names > 0).count();
            vec![vec![
                group.attempts.len().into(),
                names.suites.into(),
                tests.into(),
                false_names.into(),
                names.percent(),
                names.sums.map(|_| with_one).into(),
            ]]
        },
    );
    Item::table(
        "false_names",
        "Names that say something false about their test",
        "Over the suites that parse. The rate is a percentage.",
        table,
    )
}

fn bugs(frame: &Frame, rows: &Rows) -> Option<Item> {
    let is =
        |cell: &Columns, kind: Detection| cell.bug_detection.as_deref() == Some(&kind.to_string());
    let columns = "attempts detected not_detected broken detected_of_all bugs bugs_detected original_detected detections_lost tests_left_out";
    let table = rows.table(columns, 2, |group| {
        let mut group = group.of_full_repeats();
        group
            .attempts
            .retain(|cell| cell.value("bug_detected_of_all").is_some());
        let counts = [
            Detection::Detected,
            Detection::NotDetected,
            Detection::Broken,
        ]
        .map(|kind| group.count(|cell| is(cell, kind)));
        let cells = || {
            group.attempts.iter().map(|cell| {
                (
                    cell.columns(),
                    cell.original.map(|at| frame.cells[at].columns()),
                )
            })
        };
        let bugs = |wanted: &dyn Fn(&Columns) -> bool| {
            cells()
                .filter(|(cell, _)| wanted(cell))
                .map(|(cell, _)| &cell.project)
                .collect::<HashSet<_>>()
                .len()
        };
        let inherited: Vec<_> = cells()
            .filter(|(_, original)| original.is_some_and(|it| is(it, Detection::Detected)))
            .collect();
        let lost = inherited
            .iter()
            .filter(|(cell, _)| !is(cell, Detection::Detected))
            .count();
        let mut row: Vec<Datum> = [group.attempts.len() as u64]
            .into_iter()
            .chain(counts)
            .map(Datum::from)
            .collect();
        row.extend([
            percent(counts[0], group.attempts.len() as u64),
            bugs(&|_| true).into(),
            bugs(&|cell| is(cell, Detection::Detected)).into(),
        ]);
        row.extend(
            [inherited.len(), lost].map(|count| Datum::from(group.is_rewrite().then_some(count))),
        );
        row.push(group.sum(|cell| cell.bug_tests_left_out).into());
        if counts.iter().sum::<u64>() > 0 || !inherited.is_empty() {
            vec![row]
        } else {
            Vec::new()
        }
    });
    let note = "The tests that do not pass on a suite's own revision are left out, and the suite detects a bug if one of the rest fails on the other. The first columns count the suites of classes that have a bug; a bug counts as detected if any suite detects it.";
    Item::table("bugs", "Real bugs detected", note, table)
}

fn pruned(rows: &Rows) -> Option<Item> {
    let table = rows.table(
        "attempts original_tests not_compiling failing flaky",
        0,
        |group| {
            let sums = [
                group.sum(|cell| cell.original_tests),
                group.sum(|cell| cell.pruned_not_compiling),
                group.sum(|cell| cell.pruned_failing),
                group.sum(|cell| cell.pruned_flaky),
            ];
            let row = [group.attempts.len().into()]
                .into_iter()
                .chain(sums.map(Datum::from))
                .collect();
            if sums[1].is_some() {
                vec![row]
            } else {
                Vec::new()
            }
        },
    );
    Item::table(
        "pruned",
        "Tests that pruning removed",
        "Test methods, summed over the suites.",
        table,
    )
}

fn cost(rows: &Rows) -> Option<Item> {
    let table = rows.table(
        "attempts calls prompt_tokens completion_tokens cost cost_per_attempt cost_per_pass call_seconds",
        4,
        |group| {
            let mut seen = HashSet::new();
            let calls: Vec<&Call> = group
                .attempts
                .iter()
                .flat_map(|cell| &cell.record.calls)
                .filter(|call| seen.insert(&call.id))
                .collect();
            let tokens = |count: fn(&Call) -> Option<u64>| {
                Datum::from(calls.iter().map(|call| count(call)).sum::<Option<u64>>())
            };
            let cost = calls.iter().try_fold(0.0, |sum, call| Some(sum + call.cost?));
            let per = |count: u64| match cost {
                Some(cost) if count > 0 => Datum::Real(cost / count as f64),
                _ => Datum::Missing,
            };
            let mut row = vec![
                group.attempts.len().into(),
                calls.len().into(),
                tokens(|call| call.prompt_tokens),
                tokens(|call| call.completion_tokens),
            ];
            row.extend([
                cost.into(),
                per(group.attempts.len() as u64),
                per(group.count(|cell| cell.status == Status::Ok)),
            ]);
            row.push((calls.iter().map(|call| call.seconds).sum::<f64>().round() as u64).into());
            if calls.is_empty() { Vec::new() } else { vec![row] }
        },
    );
    let note = "Every call behind a row's suites, with retries, summaries and embeddings. A call that rows share counts in each, so take the total from calls.csv. Cost is missing where a model has no price.";
    Item::table("cost", "Model calls and their cost", note, table)
}

fn failures(rows: &Rows) -> Option<Item> {
    let table = rows.table("cause cells of_all", 2, |group| {
        let mut counts = BTreeMap::<_, u64>::new();
        let cells = group.attempts.iter().chain(&group.unavailable);
        for cause in cells.clone().filter_map(|cell| cell.columns().cause) {
            *counts.entry(cause).or_default() += 1;
        }
        counts
            .into_iter()
            .map(|(cause, count)| {
                vec![
                    cause.into(),
                    count.into(),
                    percent(count, cells.clone().count() as u64),
                ]
            })
            .collect()
    });
    Item::table(
        "failures",
        "Failures by cause",
        "The rate is a percentage of all cells with an outcome. Those with the cause no_subject or unsupported are no attempts in any other table.",
        table,
    )
}

fn compile_errors(rows: &Rows) -> Option<Item> {
    rows.groups
        .iter()
        .find(|group| group.count(|cell| cell.compiles == Some(false)) > 0)?;
    let table = rows.table(
        &format!("parsed not_compiled {}", ERROR_KINDS.join(" ")),
        0,
        |group| {
            let counts = [
                group.count(|cell| cell.compiles.is_some()),
                group.count(|cell| cell.compiles == Some(false)),
            ];
            let errors = ERROR_KINDS.map(|kind| {
                group
                    .values(kind)
                    .into_iter()
                    .map(|count| count as u64)
                    .reduce(|a, b| a + b)
            });
            vec![
                counts
                    .map(Some)
                    .into_iter()
                    .chain(errors)
                    .map(Datum::from)
                    .collect(),
            ]
        },
    );
    Item::table(
        "compile_errors",
        "Compile errors by kind",
        "Errors, of which one suite may have many.",
        table,
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        base::failure::Cause,
        report::{
            Source,
            record::{ORIGINAL, Record},
            render::item::Body,
        },
    };

    fn table_of(originals: impl IntoIterator<Item = Columns>, name: &str) -> Table {
        let record = |columns| Record {
            columns: Columns {
                approach: ORIGINAL.into(),
                ..columns
            },
            ..Record::default()
        };
        let sources = [Source {
            is_pooled: false,
            name: "e",
            file: "e.yaml".as_ref(),
            own_measures: &[],
            imports: &[],
            results: "results".as_ref(),
            records: &Vec::from_iter(originals.into_iter().map(record)),
        }];
        let frame = Frame::new(&sources);
        let items = all(&frame, &frame.groups(&frame.treatment()));
        match items
            .into_iter()
            .find(|item| item.name == name)
            .unwrap()
            .body
        {
            Body::Table(table) => table,
            Body::Figure(_) => panic!("{name} is a figure"),
        }
    }

    #[test]
    fn a_bug_whose_only_suite_is_missing_counts_as_not_found() {
        let found = Columns {
            project: "Csv-1b".into(),
            status: Status::Ok,
            bug_detection: Some("detected".into()),
            ..Columns::default()
        };
        let missing = |project: &str| Columns {
            project: project.into(),
            status: Status::Failed,
            cause: Some(Cause::MissingSuite),
            ..Columns::default()
        };
        let table = table_of([found, missing("Csv-2b"), missing("csv-1.0")], "bugs");
        let table = table.with_columns(|name| name.starts_with("bugs"));
        assert_eq!(table.to_csv().unwrap(), "bugs,bugs_detected\n2,1\n");
    }

    #[test]
    fn a_suite_that_does_not_run_scores_zero_of_all_unless_it_could_have_no_score() {
        let ran = |class: &str, mutants, mutation_score| Columns {
            class: class.into(),
            status: Status::Ok,
            tests_passed: Some(1),
            line_coverage: Some(0.8),
            mutants: Some(mutants),
            mutation_score,
            ..Columns::default()
        };
        let broken = |class: &str, full_repeat| Columns {
            class: class.into(),
            status: Status::Failed,
            cause: Some(Cause::CompileError),
            full_repeat: Some(full_repeat),
            ..Columns::default()
        };
        let cells = [
            ran("A", 10, Some(0.6)),
            broken("A", true),
            broken("A", false),
            ran("WithoutMutants", 0, None),
            broken("WithoutMutants", true),
        ];
        let table = table_of(cells, "headline").with_columns(|name| {
            (name.contains("coverage") || name.contains("score")) && !name.ends_with("_n")
        });
        assert_eq!(
            table
                .to_text()
                .split_whitespace()
                .skip(4)
                .collect::<Vec<_>>(),
            ["80.00", "60.00", "32.00", "30.00"]
        );
    }
}
