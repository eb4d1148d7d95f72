//! Where a suite's tests are written, and what can be read off their source.

use std::collections::BTreeSet;

use anyhow::Result;
use indexmap::IndexMap;

use crate::{
    java::{Method, Node, Source, Suite, test_id},
    services::jvm::check::Check,
};

pub struct Declaration {
    pub file: String,
    pub line: Option<u64>,
    /// What renaming leaves of a test: its calls, types and literals.
    pub words: BTreeSet<String>,
    /// It or its class has `@Ignore` or `@Disabled`, so it runs nowhere.
    pub is_switched_off: bool,
}

/// By `class#method`.
pub struct Declarations(IndexMap<String, Declaration>);

impl Declarations {
    pub fn of(check: &Check) -> Result<Self> {
        let mut declarations = Self(IndexMap::new());
        declarations.add(check.suite);
        for file in check.companions.sources() {
            declarations.add(&Suite::of(&Source::parse(&file.text)?));
        }
        Ok(declarations)
    }

    /// `None` for a test that is inherited from a class on the class path.
    pub fn get(&self, test: &str) -> Option<&Declaration> {
        let inherited = || {
            self.0
                .iter()
                .find(|(id, _)| test_id::are_namesakes(id, test))
        };
        self.0.get(test).or_else(|| Some(inherited()?.1))
    }

    pub fn method_names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(|test| test_id::method(test))
    }

    fn add(&mut self, suite: &Suite) {
        for &test in &suite.tests {
            let Some(owner) = test.owner() else { continue };
            let is_switched_off = std::iter::once(test.node)
                .chain(test.node.ancestors())
                .any(|node| node.annotation(&["Ignore", "Disabled"]).is_some());
            let declaration = Declaration {
                file: file_name(suite),
                line: test.node.field("name").map(|name| name.line() as u64),
                words: words(test),
                is_switched_off,
            };
            let id = test_id::of(&suite.source.binary_name(owner), test.name());
            self.0.entry(id).or_insert(declaration);
        }
    }
}

pub fn file_name(suite: &Suite) -> String {
    format!("{}.java", suite.main_class().map_or("", Node::name))
}

fn words(test: Method) -> BTreeSet<String> {
    let names_a_call = |node: Node| {
        node.role() == "name"
            && node
                .parent()
                .is_some_and(|call| call.kind() == "method_invocation")
    };
    let nodes = test.body().into_iter().flat_map(Node::descendants);
    let kept = nodes.filter(|&node| {
        names_a_call(node) || node.kind() == "type_identifier" || node.kind().ends_with("_literal")
    });
    kept.map(|node| node.text().to_owned()).collect()
}
