//! Reads an experiment's file, with a generator, a model or an approach for each variant of a sweep.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use indexmap::{IndexMap, IndexSet};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value as Schema, json};
use serde_yaml::Value;

use crate::{
    base::yaml::{
        self, Document, Label,
        sweep::{self, Variant},
    },
    engine::experiment::Settings,
    methods::approach::{Entry, Planned},
};

/// The variants of each entry of a section, in the file's order.
type Entries = Vec<Vec<Variant>>;

pub fn read(document: &Document) -> Result<(Settings, Vec<Planned>)> {
    let as_written = document.untyped()?;
    let mut first_variants = as_written.clone();
    let root = yaml::schema::whole(|it| it.subschema_for::<Settings>()).to_value();
    let [generators, models, approaches] =
        sweep::SECTIONS.map(|name| take_variants(&mut first_variants, name, &root, document));
    let (generators, models, approaches) = (generators?, models?, approaches?);
    let mut settings: Settings = if first_variants == as_written {
        document.parse()?
    } else {
        document.parse_part(&first_variants)?
    };
    settings.generators = named(settings.generators, generators, document)?;
    settings.models = named(settings.models, models, document)?;
    let mut planned = Vec::new();
    for (first, variants) in settings.approaches.drain(..).zip(approaches) {
        if variants[0].suffix.is_empty() {
            planned.extend(first.0);
            continue;
        }
        let mut identities = Vec::new();
        for Variant { suffix, written } in variants {
            let Entry(mut some) = document.parse_part(&written)?;
            identities.push(json!(Vec::from_iter(some.iter().map(|it| &it.identity))));
            some.iter_mut().for_each(|it| it.label += &suffix);
            planned.extend(some);
        }
        require_distinct(&identities).with_context(|| document.place("approaches"))?;
    }
    require_one_section_for_each_axis(&settings, &planned, document)?;
    Ok((settings, planned))
}

/// The settings that are swept.
pub fn axes<'a>(settings: &'a Settings, approaches: &'a [Planned]) -> IndexSet<&'a str> {
    let labels = labels(settings, approaches).into_iter().flatten();
    labels
        .flat_map(|label| sweep::settings_of(label).map(|(axis, _)| axis))
        .collect()
}

/// In the order of [`sweep::SECTIONS`].
fn labels<'a>(settings: &'a Settings, approaches: &'a [Planned]) -> [Vec<&'a str>; 3] {
    [
        settings.generators.keys().map(|it| &*it.0).collect(),
        settings.models.keys().map(|it| &*it.0).collect(),
        approaches.iter().map(|it| &*it.label).collect(),
    ]
}

/// Leaves each entry's first variant in the `file`.
fn take_variants(
    file: &mut Value,
    section: &str,
    root: &Schema,
    document: &Document,
) -> Result<Entries> {
    let schema = &root["properties"][section];
    let (entries, schema): (Vec<_>, _) = match file.get_mut(section) {
        Some(Value::Mapping(named)) => (
            named.values_mut().collect(),
            &schema["additionalProperties"],
        ),
        Some(Value::Sequence(listed)) => (listed.iter_mut().collect(), &schema["items"]),
        _ => return Ok(Vec::new()),
    };
    let take = |entry: &mut Value| {
        let variants =
            sweep::variants(entry, schema, root).with_context(|| document.place(section))?;
        *entry = variants[0].written.clone();
        Ok(variants)
    };
    entries.into_iter().map(take).collect()
}

fn named<T: Serialize + DeserializeOwned>(
    firsts: IndexMap<Label, T>,
    entries: Entries,
    document: &Document,
) -> Result<IndexMap<Label, T>> {
    let mut entries = entries.into_iter();
    let mut all = IndexMap::new();
    for (label, first) in firsts {
        let Some(variants) = entries.next().filter(|it| !it[0].suffix.is_empty()) else {
            all.insert(label, first);
            continue;
        };
        let mut identities = Vec::new();
        for Variant { suffix, written } in variants {
            let settings: T = document.parse_part(&written)?;
            identities.push(json!(settings));
            all.insert(Label(format!("{}{suffix}", label.0)), settings);
        }
        require_distinct(&identities)
            .with_context(|| format!("{}: {}", document.place(&label.0), label.0))?;
    }
    Ok(all)
}

/// Variants with one identity would share their recordings, and look like independent results.
fn require_distinct(identities: &[Schema]) -> Result<()> {
    ensure!(
        identities.iter().collect::<HashSet<_>>().len() == identities.len(),
        "a list stands for a setting that no result depends on, such as `url` or `repeats`\nhint: write an entry for each value"
    );
    Ok(())
}

fn require_one_section_for_each_axis(
    settings: &Settings,
    approaches: &[Planned],
    document: &Document,
) -> Result<()> {
    let mut sections = HashMap::new();
    for (section, labels) in sweep::SECTIONS.iter().zip(labels(settings, approaches)) {
        for (axis, _) in labels.into_iter().flat_map(sweep::settings_of) {
            let first = *sections.entry(axis).or_insert(section);
            ensure!(
                first == section,
                "{}: `{axis}` is swept in both {first} and {section}\nhint: in one of them, write an entry for each value",
                document.place(axis)
            );
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels_of(text: &str) -> Result<String, String> {
        let document = Document {
            path: "a.yaml".into(),
            text: format!("subjects: []\n{text}"),
        };
        let (settings, approaches) = read(&document).map_err(|error| format!("{error:#}"))?;
        Ok(labels(&settings, &approaches).concat().join(" "))
    }

    #[test]
    fn a_list_is_an_axis_only_where_the_setting_takes_none() {
        let cases = [
            (
                "generators: {es: {budget: [1m, 3m], flags: [-a, -b], options: {criterion: [LINE, BRANCH]}}}",
                "es@budget=1m es@budget=3m",
            ),
            (
                "generators: {es: {options: {population: [[50], [100]]}}}",
                "es@options_population=50 es@options_population=100",
            ),
            (
                "models: {m: {model: [a/x, b], temperature: [0.5], request: {stop: [x, y]}}}",
                "evosuite m@model_name=a-x@temperature=0.5 m@model_name=b@temperature=0.5",
            ),
            (
                "approaches: [{rewrite: {context: [tests-only, code-centric], gates: {cosine: [0.8]}}}, rules]",
                "evosuite rewrite-tests-only@gates_cosine=0.8 rewrite-code-centric@gates_cosine=0.8 rules",
            ),
            (
                "approaches: [{chain: [{direct: {rounds: [1, 2]}}, {guided: {ask: [situation, intent]}}]}]",
                "evosuite direct+guided@rounds=1 direct+guided@rounds=2",
            ),
            (
                "models: {a: &common {provider: local, temperature: [0, 1]}, b: {<<: *common, temperature: 2}}",
                "evosuite a@temperature=0 a@temperature=1 b",
            ),
        ];
        for (text, labels) in cases {
            assert_eq!(labels_of(text).as_deref(), Ok(labels));
        }
    }

    #[test]
    fn a_sweep_that_would_mislead_is_refused_with_its_place() {
        let many = format!("{:?}", Vec::from_iter(1..40));
        let cases = [
            (
                "models: {m: {url: [http://a, http://b]}}",
                "a.yaml:2: m: a list stands",
            ),
            ("models: {m: {temperature: [1, 1]}}", "both called 1"),
            (
                "models: {m: {temperature: [1, hot]}}",
                "a.yaml:2: temperature: invalid",
            ),
            (
                "models: {m: {temprature: [1, 2]}}",
                "did you mean `temperature`?",
            ),
            (
                &format!("models: {{m: {{max_tokens: {many}, context_window: {many}}}}}"),
                "over 1000 variants",
            ),
        ];
        for (text, words) in cases {
            let error = labels_of(text).unwrap_err();
            assert!(error.contains(words), "{error}");
        }
    }
}
