//! The methods of a project, and the paper's guess at which of them a test is about.

use std::collections::{HashMap, HashSet};

use super::spelling::{Speller, Treatment};
use crate::java::{Call, Method, Node, Source, Suite};

type Declared<'a> = (&'a Source, Method<'a>);

pub struct Focals<'a> {
    /// The full names of the top-level classes.
    pub classes: HashSet<String>,
    /// Those with a body outside any suite, by name.
    methods: HashMap<&'a str, Vec<Declared<'a>>>,
}

impl<'a> Focals<'a> {
    pub fn of(sources: &'a [Source]) -> Self {
        let mut focals = Self {
            classes: HashSet::new(),
            methods: HashMap::new(),
        };
        for source in sources {
            focals.classes.extend(
                source
                    .types()
                    .map(|class| format!("{}.{}", source.package(), class.name())),
            );
            if Suite::of(source).tests.is_empty() {
                for method in source.methods().filter(|method| method.body().is_some()) {
                    focals
                        .methods
                        .entry(method.name())
                        .or_default()
                        .push((source, method));
                }
            }
        }
        focals
    }

    /// The tokens of the project's method that is called last, in the assertion or else before it.
    pub fn tokens(&self, suite: &Suite, test: Method, until: usize) -> Vec<String> {
        self.spell(self.last_called(suite, test, until))
    }

    /// The same for an assertion that is yet to be written. After a setter, it would call the
    /// getter.
    pub fn likely_tokens(&self, suite: &Suite, test: Method) -> Vec<String> {
        let last = self.last_called(suite, test, test.node.range().end);
        let property = last.and_then(|(_, method)| method.name().strip_prefix("set"));
        let getter = |verb: &&str| self.declared(suite, &format!("{verb}{}", property?), 0);
        self.spell(["get", "is"].iter().find_map(getter).or(last))
    }

    fn last_called(&self, suite: &Suite, test: Method, until: usize) -> Option<Declared<'a>> {
        let mut calls: Vec<_> = test
            .node
            .descendants()
            .filter_map(Call::from_node)
            .collect();
        calls.retain(|call| call.node.range().end <= until && !call.is_assertion());
        calls.sort_by_key(|call| call.node.range().end);
        calls
            .iter()
            .rev()
            .find_map(|call| self.declared(suite, call.name(), call.arguments().count()))
    }

    /// Among namesakes, the class that the suite is named after wins.
    fn declared(&self, suite: &Suite, name: &str, arguments: usize) -> Option<Declared<'a>> {
        let fitting = self
            .methods
            .get(name)?
            .iter()
            .filter(|(_, it)| it.parameter_count() == arguments);
        let is_subject = |method: Method| {
            suite
                .subject_names()
                .any(|name| method.owner().map(Node::name) == Some(name))
        };
        fitting
            .min_by_key(|(_, method)| !is_subject(*method))
            .copied()
    }

    fn spell(&self, found: Option<Declared>) -> Vec<String> {
        let spell = |(source, method)| {
            Speller::new(source, &self.classes).method(method, &|_| Treatment::Kept)
        };
        found.map(spell).unwrap_or_default()
    }
}
