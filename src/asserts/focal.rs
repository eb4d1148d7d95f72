//! The methods of a project, and the paper's guess at which of them a test is about.

use std::collections::{HashMap, HashSet};

use super::spelling::{Speller, Treatment};
use crate::java::{Call, Method, Node, Source, Suite};

pub struct Focals<'a> {
    /// The full names of the top-level classes.
    pub classes: HashSet<String>,
    /// Those with a body outside any suite, by name.
    methods: HashMap<&'a str, Vec<(&'a Source, Method<'a>)>>,
}

impl<'a> Focals<'a> {
    pub fn of(sources: &'a [Source]) -> Self {
        let mut focals = Self { classes: HashSet::new(), methods: HashMap::new() };
        for source in sources {
            focals.classes.extend(source.types().map(|class| format!("{}.{}", source.package(), class.name())));
            if Suite::of(source).tests.is_empty() {
                for method in source.methods().filter(|method| method.body().is_some()) {
                    focals.methods.entry(method.name()).or_default().push((source, method));
                }
            }
        }
        focals
    }

    /// The tokens of the project's method that is called last, in the assertion or else before it.
    /// A call is matched by its name and number of arguments, and the class that the suite is named after wins.
    pub fn tokens(&self, suite: &Suite, test: Method, until: usize) -> Vec<String> {
        let mut calls: Vec<_> = test.node.descendants().filter_map(Call::from_node).collect();
        calls.retain(|call| call.node.range().end <= until && !call.is_assertion());
        calls.sort_by_key(|call| call.node.range().end);
        let declared = |call: &Call| {
            let fitting = self
                .methods
                .get(call.name())?
                .iter()
                .filter(|(_, it)| it.parameter_count() == call.arguments().count());
            let is_subject =
                |method: Method| suite.subject_names().any(|name| method.owner().map(Node::name) == Some(name));
            fitting.min_by_key(|(_, method)| !is_subject(*method))
        };
        let spell = |(source, method): &(&Source, Method)| {
            Speller::new(source, &self.classes).method(*method, &|_| Treatment::Kept)
        };
        calls.iter().rev().find_map(declared).map(spell).unwrap_or_default()
    }
}
