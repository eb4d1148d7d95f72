//! The mutants of a project as tables, and as files for a browser and for other tools.
//! It never runs one.

pub mod parquet;
mod pit_xml;
mod schema;

use std::collections::BTreeMap;

use anyhow::Result;

use super::{Table, html};
use crate::{
    analysis::mutation::{Fate, Mutated, Outcome, Tally},
    base::{row::Datum, store::OutputFile},
};

pub const PAGE: &str = "index.html";
const JSON: &str = "mutations.json";
const XML: &str = "mutations.xml";
const VIEWER: &str = "mutation-test-elements.js";
pub const FILES: [&str; 4] = [PAGE, JSON, XML, VIEWER];

pub fn by_package(mutated: &Mutated) -> Table {
    let mut tallies = BTreeMap::<&str, Tally>::new();
    for file in &mutated.files {
        let tally = tallies.entry(&file.package).or_default();
        *tally = [*tally, file.tally()].into_iter().sum();
    }
    let mut table = Table::new(
        [
            "package",
            "mutants",
            "killed",
            "survived",
            "not_covered",
            "errors",
            "score",
        ],
        1,
    );
    for (package, tally) in tallies {
        let counts =
            [Outcome::Survived, Outcome::NotCovered, Outcome::Error].map(|it| tally.count(it));
        let mut row = vec![
            package.into(),
            tally.total().into(),
            tally.detected().into(),
        ];
        row.extend(counts.map(Datum::from));
        row.push(tally.suite_score().map(|score| 100.0 * score).into());
        table.rows.push(row);
    }
    table.with_columns(|name| name != "errors" || mutated.tally().count(Outcome::Error) > 0)
}

pub fn by_test<'a>(tests: impl Iterator<Item = &'a str>, tallies: Vec<Tally>) -> Table {
    let row = |(test, tally): (&str, Tally)| {
        let outcomes = [
            Outcome::Killed,
            Outcome::Survived,
            Outcome::TimedOut,
            Outcome::Error,
        ];
        let mut row = vec![test.into()];
        row.extend(outcomes.map(|it| Datum::from(tally.count(it))));
        row.push(tally.test_score().into());
        row
    };
    let columns = ["test", "killed", "survived", "timed_out", "errors", "score"];
    Table::with_rows(columns, tests.zip(tallies).map(row).collect())
}

pub fn of_tests(mutated: &Mutated) -> Table {
    by_test(
        mutated.tests.keys().map(String::as_str),
        mutated.test_tallies(),
    )
}

/// With `each_pair`, a row for each mutant and test that ran on it.
pub fn by_mutant(mutated: &Mutated, each_pair: bool) -> Table {
    let columns = [
        "id",
        "file",
        "line",
        "class",
        "method",
        "mutator",
        "description",
        "outcome",
        "test",
    ];
    let mut table = Table::new(columns, 0);
    for (file, fate) in mutated.all() {
        let mutant = &fate.listed.mutant;
        let path = file.path.strip_prefix(&mutated.root).unwrap_or(&file.path);
        let mut add = |outcome: String, test: Option<usize>| {
            let mut row = vec![
                fate.listed.id.clone().into(),
                path.display().to_string().into(),
                mutant.line.into(),
            ];
            let texts = [
                &mutant.class,
                &mutant.method,
                &mutant.mutator,
                &mutant.description,
                &outcome,
            ];
            row.extend(texts.map(|text| Datum::from(text.clone())));
            row.push(test.map(|test| mutated.test(test)).into());
            table.rows.push(row);
        };
        if each_pair && !fate.outcomes.is_empty() {
            fate.outcomes
                .iter()
                .for_each(|&(test, outcome)| add(outcome.to_string(), Some(test)));
        } else {
            add(outcome_of(fate), fate.killers().next());
        }
    }
    table
}

fn outcome_of(fate: &Fate) -> String {
    fate.outcome()
        .map_or("set_aside".to_owned(), |it| it.to_string())
}

/// `viewer` is the script of Stryker's `mutation-testing-elements`.
pub fn files(mutated: &Mutated, summary: &str, viewer: Vec<u8>) -> Result<Vec<OutputFile>> {
    let report = serde_json::to_string(&schema::report(mutated))?;
    Ok(vec![
        (
            PAGE.to_owned(),
            page(mutated, summary, &report).into_bytes(),
        ),
        (JSON.to_owned(), report.into_bytes()),
        (XML.to_owned(), pit_xml::report(mutated).into_bytes()),
        (VIEWER.to_owned(), viewer),
    ])
}

fn page(mutated: &Mutated, summary: &str, report: &str) -> String {
    let mut scores = String::new();
    if mutated.has_every_pair {
        let mut tests: Vec<_> = mutated.tests.keys().zip(mutated.test_tallies()).collect();
        let score = |tally: &Tally| tally.test_score().unwrap_or(f64::MAX);
        tests.sort_by(|one, other| score(&one.1).total_cmp(&score(&other.1)));
        let row = |(test, tally): (&String, Tally)| {
            let score = tally
                .test_score()
                .map_or("-".to_owned(), |it| format!("{:.1}%", 100.0 * it));
            let [killed, survived] = [Outcome::Killed, Outcome::Survived].map(|it| tally.count(it));
            format!(
                "<tr><th>{}<td>{killed}<td>{survived}<td>{score}\n",
                html::escape(test)
            )
        };
        scores = format!(
            "<details id=\"scores\"><summary>Each test's own score, weakest first</summary>\n\
             <table><tr><th>Test<td>Killed<td>Survived<td>Score\n{}</table></details>\n",
            String::from_iter(tests.into_iter().map(row))
        );
    }
    // No text of a source file can then end the script that holds it.
    let report = report.replace('<', "\\u003c");
    let summary = html::escape(summary);
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Mutants</title>
<style>
body {{ margin: 0; font-family: system-ui, sans-serif }}
header {{ padding: 0 1rem }}
summary {{ cursor: pointer }}
th {{ font-weight: normal; text-align: left }}
td {{ padding: 0.1rem 0.6rem; text-align: right }}
tr:first-child > * {{ font-weight: bold }}
</style>
<header><p>{summary}</p>
{scores}</header>
<mutation-test-report-app title-postfix="suitelab" theme="light"></mutation-test-report-app>
<script type="application/json" id="report">{report}</script>
<script src="{VIEWER}"></script>
<script>document.querySelector("mutation-test-report-app").report = JSON.parse(document.getElementById("report").textContent);</script>
</html>
"#
    )
}
