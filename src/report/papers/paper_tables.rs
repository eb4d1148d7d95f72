//! The tables of the TestHumanizer paper that describe classes and suites: 1, 3 to 6, and 10 to 12.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};

use super::success_rates::Stages;
use crate::{
    analysis::metrics::smells,
    base::{row::Datum, stats},
    report::{
        Table,
        frame::{Axis, Cell, Frame, Group, percent},
        measures::SIMILARITY,
        render::item::Item,
        tables::rows::{Rows, extremes, spread, summary},
    },
    services::session::SUMMARY,
};

const THRESHOLD: f64 = 0.5;
const PAPER_SIZES: &str = "The columns that start with paper count as its authors' script does: cl100k_base tokens, the lines that methods span (LOC), and all methods. The others count o200k_base tokens and lines with code.";
const SPREAD: &str = "attempts suites min q1 median mean q3 max";

pub fn all(frame: &Frame, groups: &[Group]) -> Vec<Item> {
    let rows = Rows {
        axes: frame.treatment(),
        groups,
    };
    let items = [
        classes(frame),
        summaries(frame),
        cosines(&rows, &frame.cosines()),
        similarity(&rows),
        smelly(&rows),
        sizes(&rows, "table10", "Generated suites", |group| {
            !group.is_rewrite()
        }),
        sizes(&rows, "table11", "Rewritten suites", |group| {
            group.is_rewrite()
        }),
        coverage(&rows),
        dissimilar(frame),
    ];
    items.into_iter().flatten().collect()
}

fn classes(frame: &Frame) -> Option<Item> {
    let axes = frame.axes(&[Axis::Dataset]);
    let columns = "projects classes measured tokens_max tokens_min tokens_mean code_lines_max code_lines_min code_lines_mean code_lines_total methods_mean \
        paper_tokens_max paper_tokens_min paper_tokens_mean paper_loc_max paper_loc_min paper_loc_mean paper_loc_total paper_methods_mean";
    let table = Rows {
        groups: &frame.groups(&axes),
        axes,
    }
    .table(columns, 2, |group| {
        let mut classes = IndexMap::<_, Option<&Cell>>::new();
        for &cell in &group.attempts {
            let measured = classes
                .entry((&cell.columns().project, &cell.columns().class))
                .or_default();
            *measured = measured.or(cell.value("class_tokens").map(|_| cell));
        }
        let values = |measure| {
            classes
                .values()
                .filter_map(|cell| cell.as_ref()?.value(measure))
                .collect::<Vec<_>>()
        };
        let projects = group
            .attempts
            .iter()
            .map(|cell| cell.unit().0)
            .collect::<HashSet<_>>();
        let lines = values("class_code_lines");
        let mut row = vec![
            projects.len().into(),
            classes.len().into(),
            lines.len().into(),
        ];
        row.extend([extremes(&values("class_tokens")), extremes(&lines)].concat());
        row.extend([total(&lines), stats::mean(&values("class_methods")).into()]);
        row.extend(extremes(&values("class_paper_tokens")));
        row.extend(extremes(&values("class_paper_loc")));
        row.push(total(&values("class_paper_loc")));
        row.push(stats::mean(&values("class_paper_methods")).into());
        vec![row]
    });
    let note = format!(
        "Each class with an outcome counts once. Sizes are of the measured ones: they need the complexity measure, the class's source and a suite that parses. \
         {PAPER_SIZES} The paper's caption speaks of classes, but its figures are those of its EvoSuite suites, which Table 10 has here."
    );
    Item::table("table1", "The classes under test", &note, table)
}

fn total(counts: &[f64]) -> Datum {
    let whole = counts.iter().map(|&count| count as u64);
    whole.reduce(|sum, count| sum + count).into()
}

fn summaries(frame: &Frame) -> Option<Item> {
    let axes = frame.axes(&[Axis::Dataset, Axis::Model]);
    let columns = "classes summaries tokens_min tokens_max scored side_min side_max side_mean";
    let table = Rows {
        groups: &frame.groups(&axes),
        axes,
    }
    .table(columns, 3, |group| {
        let mut chosen = IndexMap::new();
        for record in group.attempts.iter().map(|cell| cell.record) {
            for attempt in record
                .attempts
                .iter()
                .filter(|attempt| attempt.chosen && attempt.purpose == SUMMARY)
            {
                let tokens = record
                    .calls
                    .iter()
                    .find(|call| call.id == attempt.call)
                    .and_then(|call| call.completion_tokens);
                chosen.insert(
                    &attempt.call,
                    attempt.cause.is_none().then_some((tokens, attempt.side)),
                );
            }
        }
        let usable = || chosen.values().flatten();
        let tokens = || usable().filter_map(|it| it.0);
        let sides = usable().filter_map(|it| it.1).collect::<Vec<_>>();
        let mut row = vec![
            chosen.len().into(),
            usable().count().into(),
            tokens().min().into(),
            tokens().max().into(),
            sides.len().into(),
        ];
        row.extend(
            [
                stats::quantile(&sides, 0.0),
                stats::quantile(&sides, 1.0),
                stats::mean(&sides),
            ]
            .map(Datum::from),
        );
        if chosen.is_empty() {
            Vec::new()
        } else {
            vec![row]
        }
    });
    let encoders: IndexSet<_> = frame
        .cells
        .iter()
        .filter_map(|cell| cell.record.metrics.get("side_encoder")?.text())
        .collect();
    let scored_by = encoders
        .iter()
        .map(|encoder| format!(" SIDE is by the {encoder}."))
        .collect::<String>();
    let note = format!(
        "As in the paper: the summary that was kept for each class. Tokens are the whole answer's, as the server counted them.{scored_by}"
    );
    Item::table("table3", "Class summaries", &note, table)
}

fn cosines(rows: &Rows, measures: &[&str]) -> Option<Item> {
    let table = rows.table(&format!("encoder {SPREAD}"), 4, |group| {
        let row = |measure: &&str| {
            [
                vec![measure["cosine_".len()..].into()],
                spread(group, &group.values(measure)),
            ]
            .concat()
        };
        if group.is_rewrite() {
            measures.iter().map(row).collect()
        } else {
            Vec::new()
        }
    });
    Item::table(
        "table4",
        "Cosine similarity to the original",
        "As in the paper: over the rewrites that compile (suites).",
        table,
    )
}

fn similarity(rows: &Rows) -> Option<Item> {
    rows.groups.iter().find(|group| {
        group
            .attempts
            .iter()
            .any(|cell| cell.record.metrics.contains_key("meteor"))
    })?;
    let table = rows.table(
        &format!("metric {SPREAD} below_half half_or_more half_or_more_of_all"),
        4,
        |group| {
            let row = |measure: &str| {
                let values = group.values(measure);
                let suites = values.len() as u64;
                let near = values.iter().filter(|&&value| value >= THRESHOLD).count() as u64;
                let rates = [
                    percent(suites - near, suites),
                    percent(near, suites),
                    percent(near, group.attempts.len() as u64),
                ];
                [vec![measure.into()], spread(group, &values), rates.into()].concat()
            };
            if group.is_rewrite() {
                SIMILARITY.map(row).into()
            } else {
                Vec::new()
            }
        },
    );
    let note = "As in the paper: over the rewrites that compile (suites). The last three columns are percentages; the last is over all attempts.";
    Item::table(
        "table5",
        "Lexical and structural similarity to the original",
        note,
        table.with_decimals(2, |column| column.contains("half")),
    )
}

fn smelly(rows: &Rows) -> Option<Item> {
    let names = smells::names();
    rows.groups
        .iter()
        .find(|group| !group.values(names[0]).is_empty())?;
    let table = rows.table(
        &format!("attempts suites with_source {}", names.join(" ")),
        2,
        |group| {
            let rate = |smell| {
                let counts = group.values(smell);
                percent(
                    counts.iter().filter(|&&count| count > 0.0).count() as u64,
                    counts.len() as u64,
                )
            };
            let sizes = [
                group.attempts.len(),
                group.values(names[0]).len(),
                group.values("eager_test").len(),
            ];
            vec![
                sizes
                    .map(Datum::from)
                    .into_iter()
                    .chain(names.map(rate))
                    .collect(),
            ]
        },
    );
    let note = format!(
        "The percentage of the suites that parse (suites) with each smell; the paper's \"tests\" are such files too. Eager and lazy tests need the class's source, and are over those that have it.{}",
        smell_settings(rows)
    );
    Item::table("table6", "Test smells", &note, table)
}

/// Says which rules found the smells, and which prompts asked for them to go.
fn smell_settings(rows: &Rows) -> String {
    let mut sentences = IndexSet::new();
    let cells = rows.groups.iter().flat_map(|group| &group.attempts);
    for cell in cells.map(|cell| cell.columns()) {
        sentences.extend(cell.smell_rules.as_deref().map(|rules| match rules {
            "tsdetect" => " As in the paper, the rules are tsDetect's.".to_owned(),
            _ => " The rules are suitelab's, which do what tsDetect's are meant to; smell_rules: tsdetect gives the paper's.".to_owned(),
        }));
        sentences.extend(cell.prompt_asks_to_remove_smells.map(|asks| {
            let verb = if asks { "asks" } else { "does not ask" };
            format!(" The prompt of {} {verb} for smells to go.", cell.approach)
        }));
    }
    sentences.into_iter().collect()
}

fn sizes(rows: &Rows, name: &str, title: &str, wanted: fn(&Group) -> bool) -> Option<Item> {
    let columns = "classes attempts suites feasibility compilation compiled_of_all measured tokens_max tokens_min tokens_mean code_lines_max code_lines_min code_lines_mean tests_mean \
        paper_tokens_max paper_tokens_min paper_tokens_mean paper_loc_max paper_loc_min paper_loc_mean paper_methods_mean";
    let table = rows.table(columns, 2, |group| {
        let Stages {
            all,
            started,
            parsed,
            compiled,
            ..
        } = Stages::of(group);
        let classes: HashSet<_> = group
            .attempts
            .iter()
            .map(|cell| (&cell.columns().project, &cell.columns().class))
            .collect();
        let mut row = vec![classes.len().into(), all.into(), parsed.into()];
        row.extend([
            percent(parsed, started),
            percent(compiled, parsed),
            percent(compiled, all),
            group.values("tokens").len().into(),
        ]);
        row.extend(
            [
                extremes(&group.values("tokens")),
                extremes(&group.values("code_lines")),
            ]
            .concat(),
        );
        row.push(stats::mean(&group.values("tests")).into());
        row.extend(extremes(&group.values("paper_tokens")));
        row.extend(extremes(&group.values("paper_loc")));
        row.push(stats::mean(&group.values("paper_methods")).into());
        if wanted(group) { vec![row] } else { Vec::new() }
    });
    Item::table(
        name,
        title,
        &format!(
            "Rates are percentages, as in the table of success rates. The mean of tests is over the suites that parse (suites), and the other sizes over those that have the complexity measure (measured). {PAPER_SIZES}"
        ),
        table,
    )
}

fn coverage(rows: &Rows) -> Option<Item> {
    let of_all_tests = "paper_suites paper_min paper_q1 paper_median paper_mean paper_q3 paper_max";
    let table = rows.table(&format!("coverage {SPREAD} {of_all_tests}"), 2, |group| {
        let percentages = |measure: String| {
            let shares = group.values(&measure);
            Vec::from_iter(shares.iter().map(|share| 100.0 * share))
        };
        let row = |kind: &str| {
            let mut row = vec![kind.into()];
            row.extend(spread(group, &percentages(format!("{kind}_coverage"))));
            row.extend(summary(&percentages(format!("all_tests_{kind}_coverage"))));
            row
        };
        ["instruction", "line", "branch", "method"].map(row).into()
    });
    Item::table(
        "table12",
        "Coverage in percent",
        "The columns that start with paper count as it does: all tests of each suite that compiles, failing tests included. The others count passing tests only, over the suites that ran. A class with no branches has no branch coverage.",
        table,
    )
}

fn dissimilar(frame: &Frame) -> Option<Item> {
    const SCORES: [&str; 3] = ["codebleu", "meteor", "rouge_l"];
    let scored = frame.cells.iter().filter_map(|cell| {
        Some((
            cell,
            SCORES
                .iter()
                .map(|name| cell.value(name))
                .collect::<Option<Vec<_>>>()?,
        ))
    });
    let mut low: Vec<_> = scored
        .filter(|(_, scores)| scores.iter().all(|&score| score < THRESHOLD))
        .collect();
    low.sort_by(|a, b| a.1.iter().sum::<f64>().total_cmp(&b.1.iter().sum()));
    let axes = frame.axes(&[]);
    let row = |(cell, scores): (&Cell, Vec<f64>)| {
        let it = cell.columns();
        let facts = vec![
            it.original_tests.into(),
            it.tests.into(),
            it.verdict.clone().into(),
        ];
        [
            cell.key(&axes),
            vec![it.cell.clone().into()],
            scores.into_iter().map(Datum::from).collect(),
            facts,
        ]
        .concat()
    };
    let columns = axes.iter().map(Axis::to_string).chain(
        ["cell"]
            .into_iter()
            .chain(SCORES)
            .chain(["original_tests", "tests", "verdict"])
            .map(String::from),
    );
    let note = "Rewrites that compile and score below 0.5 on all three, lowest first. Compare their numbers of tests before calling one a restructuring.";
    Item::table(
        "dissimilar",
        "Pairs to read",
        note,
        Table::with_rows(columns, low.into_iter().map(row).collect()),
    )
}
