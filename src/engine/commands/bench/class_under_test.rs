//! Tells from a suite's text which class it tests.

use std::{collections::BTreeMap, path::PathBuf, sync::LazyLock};

use anyhow::Result;
use indexmap::IndexSet;
use regex::Regex;

use crate::{
    java::{
        Locals, Suite,
        symbols::{Scope, Symbols},
    },
    services::jvm::check::JavaFile,
};

/// The class that the scaffolding names or, without one, those that the suite may be named after.
pub fn guess_classes(suite: &Suite, scaffolding: Option<&JavaFile>) -> IndexSet<String> {
    static NAMED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"RuntimeSettings\.className = "([^"]+)""#).unwrap());
    if let Some(found) = scaffolding.and_then(|file| NAMED.captures(&file.text)) {
        return [found[1].to_owned()].into();
    }
    let package = suite.source.package();
    let mut guesses = IndexSet::new();
    for name in suite.subject_names() {
        let imported = suite
            .source
            .imports()
            .filter(|import| !import.text().contains("static "));
        for import in imported.filter_map(|import| {
            Some((
                import.named_children().next()?.text(),
                import.text().contains('*'),
            ))
        }) {
            match import {
                (folder, true) => drop(guesses.insert(format!("{folder}.{name}"))),
                (class, false) if class.rsplit('.').next() == Some(name) => {
                    return [class.to_owned()].into();
                }
                _ => {}
            }
        }
        guesses.shift_insert(
            0,
            if package.is_empty() {
                name.to_owned()
            } else {
                format!("{package}.{name}")
            },
        );
    }
    guesses
}

/// The classes on the class path that the tests call, the most called first.
pub(super) fn called_classes(suite: &Suite, class_path: &[PathBuf]) -> Result<Vec<String>> {
    let symbols = Symbols::new(class_path, &[], &[])?;
    let scope = Scope::new(suite.source, &symbols);
    let mut counts = BTreeMap::<String, usize>::new();
    for &test in &suite.tests {
        let locals = Locals::of(test);
        let owners = test
            .node
            .descendants()
            .filter(|node| node.is_call())
            .filter_map(|call| call.field("object").or(Some(call)));
        owners
            .filter_map(|owner| scope.class_of(owner, &locals))
            .for_each(|class| *counts.entry(class).or_default() += 1);
    }
    let mut counts = Vec::from_iter(counts);
    counts.retain(|(class, _)| !class.starts_with("org.junit."));
    counts.sort_by_key(|&(_, count)| count);
    Ok(counts.into_iter().rev().map(|(class, _)| class).collect())
}
