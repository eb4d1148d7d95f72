//! Contexts that raters gave: reading their sheets, and how far two raters agree.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use indexmap::IndexMap;

use super::{Contexts, MISC, Parameter};
use crate::base::{sheet::Sheet, text::Encoding};

/// The columns that name a parameter.
pub const KEY: [&str; 4] = ["class", "method", "signature", "parameter"];

pub struct Label {
    /// `None` where the rater left it empty.
    pub context: Option<String>,
    pub project: Option<String>,
    pub category: Option<String>,
    pub place: String,
}

/// By [`KEY`]. An empty signature stands for every overload.
pub struct Labels(pub IndexMap<[String; 4], Label>);

impl Labels {
    pub fn read(path: &Path, encoding: &Encoding, contexts: &Contexts) -> Result<Self> {
        let sheet = Sheet::read_in(encoding, path, &["class", "method", "parameter", "context"])?;
        let mut labels = IndexMap::<_, Label>::new();
        for row in sheet.rows() {
            let context = match row.get("context").map(str::to_uppercase) {
                Some(name) if name != MISC && contexts.named(&name).is_none() => {
                    let meant = contexts
                        .closest(&name)
                        .map_or("write MISC, or add it with --contexts".into(), |it| {
                            format!("did you mean {it}?")
                        });
                    bail!("{}: there is no context {name}\nhint: {meant}", row.place())
                }
                context => context,
            };
            let signature = row.get("signature").unwrap_or_default().replace(' ', "");
            let key = [
                row.require("class")?.into(),
                row.require("method")?.into(),
                signature,
                row.require("parameter")?.into(),
            ];
            let own = |column| row.get(column).map(String::from);
            let label = Label {
                context: context.clone(),
                project: own("project"),
                category: own("category"),
                place: row.place(),
            };
            let kept = labels.entry(key).or_insert(label);
            ensure!(
                kept.context == context,
                "{} and {} label one parameter differently\nhint: remove one, or give each its `signature`",
                kept.place,
                row.place()
            );
        }
        Ok(Self(labels))
    }

    pub fn key_of(parameter: &Parameter) -> [String; 4] {
        [
            parameter.class.clone(),
            parameter.method.clone(),
            parameter.signature(),
            parameter.name.clone(),
        ]
    }

    /// With its place among the labels.
    pub fn of(&self, parameter: &Parameter) -> Option<(usize, &Label)> {
        let [class, method, signature, name] = Self::key_of(parameter);
        let find = |signature: String| {
            self.0
                .get_full(&[class.clone(), method.clone(), signature, name.clone()])
        };
        find(signature)
            .or_else(|| find(String::new()))
            .map(|(index, _, label)| (index, label))
    }
}
