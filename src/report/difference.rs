//! How two sets of results differ, times aside.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{
    Table,
    record::{Columns, Record, Status},
};
use crate::base::row::{Datum, Row};

/// The columns that say what ran, and not what came of it.
const TOOLS: [&str; 6] = [
    "jdk",
    "junit",
    "evosuite_runtime",
    "evosuite_version",
    "pit_version",
    "confinement",
];
/// The parts of a manifest that name tools.
const OF_THE_MANIFEST: [&str; 4] = ["versions", "prompts", "confinement", "platform"];

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Setting,
    Tool,
    Cell,
    Value,
}

pub struct Difference {
    pub kind: Kind,
    pub cell: Option<String>,
    pub name: String,
    sides: [Option<String>; 2],
}

/// By a name, the value as text.
type Facts = BTreeMap<String, String>;

pub fn of_manifests(manifests: [&Value; 2]) -> Vec<Difference> {
    let facts = |parts: &[&str], prefix: fn(&str) -> &str| {
        manifests.map(|manifest| {
            let mut facts = Facts::new();
            for part in parts {
                flatten(prefix(part), &manifest[part], &mut facts);
            }
            facts
        })
    };
    let settings = between(Kind::Setting, None, facts(&["settings"], |_| ""));
    let tools = between(Kind::Tool, None, facts(&OF_THE_MANIFEST, |part| part));
    settings.into_iter().chain(tools).collect()
}

/// Also returns how many cells have a result on both sides.
pub fn of_records<'a>(sides: [Vec<&'a Record>; 2]) -> (Vec<Difference>, usize) {
    let [one, other] = sides.map(|records| {
        let finished = records
            .into_iter()
            .filter(|it| it.columns.status != Status::Pending);
        BTreeMap::from_iter(finished.map(|it: &'a Record| (&it.columns.cell, it)))
    });
    let mut differences = Vec::new();
    let mut compared = 0;
    for cell in BTreeSet::from_iter(one.keys().chain(other.keys())) {
        match [one.get(cell), other.get(cell)] {
            [Some(first), Some(second)] => {
                compared += 1;
                differences.extend(between(
                    Kind::Value,
                    Some(cell),
                    [first, second].map(|it| values(it)),
                ));
            }
            sides => differences.push(Difference {
                kind: Kind::Cell,
                cell: Some((*cell).clone()),
                name: "status".into(),
                sides: sides.map(|it| Some(it?.columns.status.to_string())),
            }),
        }
    }
    (differences, compared)
}

pub fn table(differences: &[Difference]) -> Table {
    let row = |it: &Difference| {
        let [first, second] = it.sides.clone();
        let texts = [
            Some(it.kind.to_string()),
            it.cell.clone(),
            Some(it.name.clone()),
            first,
            second,
        ];
        texts.map(Datum::from).into()
    };
    Table::with_rows(
        ["kind", "cell", "name", "first", "second"],
        differences.iter().map(row).collect(),
    )
}

/// Such as `2 settings and 14 values in 3 cells`.
pub fn in_words(differences: &[Difference]) -> String {
    let counted =
        |count: usize, word: &str| format!("{count} {word}{}", if count == 1 { "" } else { "s" });
    let mut parts = Vec::new();
    for kind in [Kind::Setting, Kind::Tool, Kind::Cell, Kind::Value] {
        let all: Vec<_> = differences.iter().filter(|it| it.kind == kind).collect();
        let cells = BTreeSet::from_iter(all.iter().map(|it| &it.cell)).len();
        let words = counted(all.len(), &kind.to_string());
        parts.extend((!all.is_empty()).then(|| match kind {
            Kind::Setting | Kind::Tool => words,
            Kind::Cell => format!("{words} with a result on one side"),
            Kind::Value => format!("{words} in {}", counted(cells, "cell")),
        }));
    }
    parts.join(", ")
}

fn values(record: &Record) -> Facts {
    let names = Columns::schema().into_iter().map(|(name, _)| name);
    let metrics = record
        .metrics
        .iter()
        .map(|(name, it)| (name.as_str(), it.clone()));
    let mut facts = Facts::new();
    for (name, value) in names.zip(record.columns.data()).chain(metrics) {
        // A message can hold an address or a time.
        if !name.ends_with("_seconds") && name != "detail" && !TOOLS.contains(&name) {
            flatten(name, &json!(value), &mut facts);
        }
    }
    for test in &record.test_results {
        let outcome = json!({"result": test.result, "mutants_killed": test.mutants_killed});
        flatten(&test.test, &outcome, &mut facts);
    }
    facts
}

fn flatten(name: &str, value: &Value, facts: &mut Facts) {
    let within = |part: &str| format!("{name}.{part}").trim_start_matches('.').to_owned();
    match value {
        Value::Null => {}
        Value::Object(fields) => {
            for (key, inner) in fields {
                flatten(&within(key), inner, facts);
            }
        }
        Value::Array(items) if items.iter().any(Value::is_object) => {
            for (number, inner) in (1..).zip(items) {
                flatten(&within(&format!("{number}")), inner, facts);
            }
        }
        Value::String(text) => drop(facts.insert(name.to_owned(), text.clone())),
        other => drop(facts.insert(name.to_owned(), other.to_string())),
    }
}

fn between(kind: Kind, cell: Option<&String>, [one, other]: [Facts; 2]) -> Vec<Difference> {
    let names = BTreeSet::from_iter(one.keys().chain(other.keys()));
    let differing = names
        .into_iter()
        .filter(|name| one.get(*name) != other.get(*name));
    let difference = |name: &String| Difference {
        kind,
        cell: cell.cloned(),
        name: name.clone(),
        sides: [&one, &other].map(|facts| facts.get(name).cloned()),
    };
    differing.map(difference).collect()
}
