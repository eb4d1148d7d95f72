//! Contexts are data: the paper's, and those of a user's file.

use std::{path::Path, sync::Arc};

use anyhow::{Result, ensure};
use regex::Regex;
use serde::{Deserialize, Deserializer};

use crate::base::{
    store::files,
    yaml::{self, Document, List, keywords},
};

/// The name for no context.
pub const MISC: &str = "MISC";

keywords! {
    #[derive(Default)]
    pub enum Kind {
        #[default]
        String,
        Number,
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Context {
    pub name: String,
    #[serde(default, rename = "type")]
    pub kind: Kind,
    pub description: String,
    pub seeds: List<String>,
    /// How the names of its parameters end, in lower-case words.
    #[serde(default, deserialize_with = "phrases")]
    pub(super) names: Vec<String>,
    /// How the names of the classes end whose `name` it is.
    #[serde(default, deserialize_with = "phrases")]
    pub(super) owners: Vec<String>,
    /// The calls that take it as their first argument.
    #[serde(default, deserialize_with = "phrases")]
    pub(super) uses: Vec<String>,
    /// The Java types that it is limited to.
    #[serde(default, deserialize_with = "phrases")]
    pub(super) only: Vec<String>,
    #[serde(default, deserialize_with = "whole_pattern")]
    pub(super) pattern: Option<Regex>,
    #[serde(default, deserialize_with = "phrases")]
    pub(super) words: Vec<String>,
    #[serde(default, deserialize_with = "phrases")]
    pub(super) entities: Vec<String>,
}

pub struct Contexts {
    all: Vec<Arc<Context>>,
    /// A hash of the user's own.
    pub digest: Option<String>,
}

impl Contexts {
    /// The user's come first, so they win a tie, and replace those of the same name.
    pub fn load(own: Option<&Path>) -> Result<Self> {
        let built_in = Document {
            path: "contexts.yaml".into(),
            text: include_str!("contexts.yaml").into(),
        };
        let document = own.map(Document::read).transpose()?;
        let mut all = Vec::<Arc<Context>>::new();
        if let Some(document) = &document {
            for mut context in document.parse::<Vec<Context>>()? {
                let place = document.place(&context.name);
                context.name = context.name.to_uppercase();
                let is_word = !context.name.is_empty()
                    && context
                        .name
                        .chars()
                        .all(|c| c.is_ascii_alphanumeric() || c == '_');
                ensure!(
                    is_word
                        && context.name != MISC
                        && all.iter().all(|other| other.name != context.name),
                    "{place}: `{}` cannot name a context\nhint: write one word, such as POSTCODE, and each once",
                    context.name
                );
                ensure!(
                    !context.seeds.0.is_empty()
                        && !context.seeds.0.concat().contains(char::is_control),
                    "{place}: {} needs `seeds`\nhint: list a few typical values, each on one line",
                    context.name
                );
                if context.names.is_empty() {
                    context
                        .names
                        .push(context.name.to_lowercase().replace('_', " "));
                }
                all.push(context.into());
            }
        }
        for context in built_in.parse::<Vec<Context>>()? {
            if all.iter().all(|own| own.name != context.name) {
                all.push(context.into());
            }
        }
        Ok(Self {
            all,
            digest: document.map(|document| files::digest(&document.text)),
        })
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Arc<Context>> {
        self.all.iter().filter(move |context| context.kind == kind)
    }

    pub fn named(&self, name: &str) -> Option<&Arc<Context>> {
        self.all
            .iter()
            .find(|context| context.name.eq_ignore_ascii_case(name))
    }

    pub fn closest(&self, name: &str) -> Option<&str> {
        yaml::closest(
            name,
            self.all
                .iter()
                .map(|context| context.name.as_str())
                .chain([MISC]),
        )
    }
}

/// A list, or one text with commas; in lower case.
fn phrases<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let List::<String>(texts) = List::deserialize(deserializer)?;
    Ok(texts
        .iter()
        .flat_map(|text| text.split(','))
        .map(|phrase| phrase.trim().to_lowercase())
        .filter(|it| !it.is_empty())
        .collect())
}

fn whole_pattern<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Regex>, D::Error> {
    yaml::scalar(deserializer, "a regular expression", |text| {
        Regex::new(&format!("^(?:{text})$"))
            .map(Some)
            .map_err(|why| why.to_string())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_are_the_papers_and_their_seeds_pass_the_default_judge() {
        let contexts = Contexts::load(None).unwrap();
        assert_eq!(
            [Kind::String, Kind::Number].map(|kind| contexts.of_kind(kind).count()),
            [23, 6]
        );
        for context in &contexts.all {
            assert!(
                context.seeds.0.iter().all(|seed| context.accepts(seed)),
                "{}",
                context.name
            );
            let odd = [
                "|x45e*3q4+",
                " [stream]",
                "",
                "hi!",
                "kP",
                "org.example.Thing",
                "/",
                "Qu5ua",
                "a/b",
            ];
            assert!(
                context.kind == Kind::Number || odd.iter().all(|text| !context.accepts(text)),
                "{}",
                context.name
            );
        }
    }
}
