//! Sweeps: a list in the place of one setting's value stands for a variant of its entry with each.
//!
//! A variant's label is its entry's with the values behind it, as in `gpt@temperature=0.5`. No name
//! that a user writes has an `@`, so the label alone tells the variant's place on each axis.

use anyhow::{Result, ensure};
use serde_json::{Value as Schema, json};
use serde_yaml::Value;

use super::Label;
use crate::base::store::files;

const MOST_VARIANTS: usize = 1000;
/// A longer value is cut in a label, and a hash tells it from its like.
const LONGEST_VALUE: usize = 40;
/// The keys of an experiment whose entries may be swept.
pub const SECTIONS: [&str; 3] = ["generators", "models", "approaches"];

#[derive(Clone)]
pub struct Variant {
    /// Empty if nothing is swept.
    pub suffix: String,
    pub written: Value,
}

/// The name of the entry that a label is a variant of.
pub fn entry_of(label: &str) -> &str {
    label.split('@').next().unwrap_or(label)
}

/// Each axis of a label, with its value.
pub fn settings_of(label: &str) -> impl Iterator<Item = (&str, &str)> {
    label.split('@').skip(1).filter_map(|it| it.split_once('='))
}

/// Whether a value of a label is the one that a user typed.
pub fn is_value(of_label: &str, typed: &str) -> bool {
    match (of_label.parse::<f64>(), typed.parse::<f64>()) {
        (Ok(one), Ok(other)) => one == other,
        _ => of_label == typed || of_label == shortened(typed),
    }
}

/// Every combination of the lists that stand where the `schema` has none. `root` is the schema that its
/// references point into.
pub fn variants(written: &Value, schema: &Schema, root: &Schema) -> Result<Vec<Variant>> {
    let all = Walk { root }.variants(written, &[schema], "")?;
    let axes: Vec<_> = settings_of(&all[0].suffix).map(|(axis, _)| axis).collect();
    for (at, axis) in axes.iter().enumerate() {
        ensure!(
            !axes[..at].contains(axis),
            "two lists are both called `{axis}`\nhint: sweep one of them, and write an entry for each value of the other"
        );
    }
    Ok(all)
}

/// Lets a schema of entries take a list for any setting, as [`variants`] does.
pub fn allow_in(schema: &mut Schema) {
    let is_a_choice_of_kind = schema["maxProperties"] == 1;
    let Some(keywords) = schema.as_object_mut() else {
        return;
    };
    for (keyword, inner) in keywords {
        match (keyword.as_str(), inner) {
            ("properties", Schema::Object(settings)) => {
                for setting in settings.values_mut() {
                    allow_in(setting);
                    if !is_a_choice_of_kind {
                        *setting = json!({"anyOf": [setting, {"type": "array", "items": setting}]});
                    }
                }
            }
            ("anyOf", Schema::Array(choices)) => choices.iter_mut().for_each(allow_in),
            ("items" | "additionalProperties", inner) => allow_in(inner),
            _ => {}
        }
    }
}

struct Walk<'a> {
    root: &'a Schema,
}

impl<'a> Walk<'a> {
    /// `axis` is the name that a list here would have.
    fn variants(
        &self,
        written: &Value,
        schemas: &[&'a Schema],
        axis: &str,
    ) -> Result<Vec<Variant>> {
        let schemas: Vec<_> = schemas.iter().flat_map(|it| self.choices(it)).collect();
        let mut all = vec![Variant {
            suffix: String::new(),
            written: written.clone(),
        }];
        // A setting of any form, such as a field of a request, is taken as it stands.
        if schemas.iter().any(|it| it.is_boolean()) {
            return Ok(all);
        }
        match written {
            Value::Mapping(settings) => {
                let is_a_choice_of_kind = schemas.iter().any(|it| it["maxProperties"] == 1);
                for (key, value) in settings {
                    let Some(name) = key.as_str() else { continue };
                    let of_key = |it: &&'a Schema| {
                        let others = it.get("additionalProperties");
                        it["properties"].get(name).or(others)
                    };
                    let inner: Vec<_> = schemas.iter().filter_map(of_key).collect();
                    let axis = match (axis, name) {
                        _ if is_a_choice_of_kind => String::new(),
                        // `model` is the axis of the entries themselves.
                        ("", "model") => "model_name".to_owned(),
                        ("", _) => name.to_owned(),
                        _ => format!("{axis}_{}", Label::from_free_text(name).0),
                    };
                    all = combined(&all, key, &self.variants(value, &inner, &axis)?)?;
                }
            }
            Value::Sequence(items) if !items.is_empty() => {
                let inner: Vec<_> = schemas.iter().filter_map(|it| it.get("items")).collect();
                let is_a_list = !inner.is_empty() && !items.iter().all(Value::is_sequence);
                if !is_a_list && !axis.is_empty() {
                    return swept(items, axis);
                }
                for (index, item) in items.iter().enumerate().filter(|(_, it)| it.is_mapping()) {
                    all = combined(&all, index, &self.variants(item, &inner, axis)?)?;
                }
            }
            _ => {}
        }
        Ok(all)
    }

    fn choices(&self, schema: &'a Schema) -> Vec<&'a Schema> {
        let reference = schema["$ref"].as_str();
        if let Some(target) = reference.and_then(|it| self.root.pointer(it.strip_prefix('#')?)) {
            return self.choices(target);
        }
        match schema["anyOf"].as_array().or(schema["allOf"].as_array()) {
            Some(choices) => choices.iter().flat_map(|it| self.choices(it)).collect(),
            None => vec![schema],
        }
    }
}

fn swept(values: &[Value], axis: &str) -> Result<Vec<Variant>> {
    let mut all = Vec::<Variant>::new();
    ensure!(values.len() <= MOST_VARIANTS, too_many());
    for value in values {
        let name = shortened(&in_words(value));
        let suffix = format!("@{axis}={name}");
        ensure!(
            all.iter().all(|earlier| earlier.suffix != suffix),
            "two values of `{axis}` are both called {name}\nhint: list each once"
        );
        all.push(Variant {
            suffix,
            written: value.clone(),
        });
    }
    Ok(all)
}

/// Each of `wholes` with each of `parts` at one place.
fn combined(
    wholes: &[Variant],
    place: impl serde_yaml::Index + Copy,
    parts: &[Variant],
) -> Result<Vec<Variant>> {
    ensure!(wholes.len() * parts.len() <= MOST_VARIANTS, too_many());
    let mut all = Vec::new();
    for whole in wholes {
        for part in parts {
            let mut variant = whole.clone();
            variant.suffix += &part.suffix;
            variant.written[place] = part.written.clone();
            all.push(variant);
        }
    }
    Ok(all)
}

fn too_many() -> String {
    format!("its lists make over {MOST_VARIANTS} variants\nhint: sweep fewer values")
}

fn in_words(value: &Value) -> String {
    let words: Vec<_> = match value {
        Value::String(text) => vec![text.clone()],
        Value::Number(number) => vec![number.to_string()],
        Value::Bool(flag) => vec![flag.to_string()],
        Value::Sequence(items) => items.iter().map(in_words).collect(),
        Value::Mapping(fields) => fields
            .iter()
            .map(|(key, value)| format!("{}:{}", in_words(key), in_words(value)))
            .collect(),
        Value::Null | Value::Tagged(_) => Vec::new(),
    };
    words.join("+")
}

/// Safe in the name of a folder.
fn shortened(value: &str) -> String {
    if value.parse::<f64>().is_ok() {
        return value.to_owned();
    }
    match Label::from_free_text(value).0 {
        safe if safe.is_empty() => "none".to_owned(),
        safe if safe.len() <= LONGEST_VALUE => safe,
        safe => {
            let start = &safe[..safe.floor_char_boundary(LONGEST_VALUE - 7)];
            format!("{start}-{}", &files::digest(value)[..6])
        }
    }
}
