//! The expressions of a test that may be worth an assertion, and where it would stand.

use std::ops::Range;

use anyhow::Result;
use indexmap::IndexSet;

use super::Strengthener;
use crate::{
    analysis::asserts::suggestions::{self, assertion_in},
    java::{
        Call, Method, Node, Variable, simple_type,
        symbols::{Member, Scope},
        words,
    },
};

const SUGGESTIONS: usize = 5;
/// Of a longer test, only the last variables are asked about.
const MOST_VARIABLES: usize = 12;
/// Methods whose names start so are taken to change nothing.
const QUERIES: [&str; 14] = [
    "get", "is", "has", "can", "to", "as", "size", "length", "count", "name", "value", "values",
    "contains", "peek",
];
const BUFFERS: [&str; 5] = [
    "StringBuilder",
    "StringBuffer",
    "StringWriter",
    "CharArrayWriter",
    "ByteArrayOutputStream",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// After the statement that gives a variable its value.
    Variable,
    /// Around a call whose result the test drops.
    Call,
    /// At the end of a `try`, which an expected exception keeps the test from. The expression is
    /// that exception.
    Unreached,
    /// After the last statement, with a call of our own.
    End,
}

#[derive(Clone)]
pub struct Probe {
    /// Its test's place in the suite.
    pub test: usize,
    pub place: Place,
    /// What it replaces, or an empty range where it goes.
    pub range: Range<usize>,
    pub indent: String,
    pub expression: String,
    /// The model's rank for it, from 0.
    pub rank: Option<usize>,
}

impl Strengthener<'_> {
    pub(super) fn probes(&self, test: usize, scope: &Scope) -> Result<Vec<Probe>> {
        let suite = self.original.check.suite;
        let mut probes = Vec::new();
        let method = suite.tests[test];
        let text = suite.source.text();
        let mut add = |place, statement: Node, expression: &str| {
            let range = range_at(place, statement, text);
            let indent = indent_of(statement, text);
            probes.push(Probe {
                test,
                place,
                range,
                indent,
                expression: expression.to_owned(),
                rank: None,
            });
        };
        for statement in method.statements() {
            let body = if statement.kind().starts_with("try_") {
                statement.field("body")
            } else {
                None
            };
            let inner: Vec<_> = body.into_iter().flat_map(Node::named_children).collect();
            for &own in inner.iter().chain([&statement]) {
                results_of(own)
                    .into_iter()
                    .for_each(|(place, expression)| add(place, own, expression));
            }
            if let (Some(&last), Some(caught)) = (
                inner.last().filter(|last| goes_on(**last)),
                caught_by(statement),
            ) {
                add(Place::Unreached, last, caught);
            }
        }
        let suggested = suggestions::Suggester::new(self.model, self.focals, suite)
            .suggest(method, SUGGESTIONS)?;
        let suggested: Vec<_> = suggested
            .iter()
            .filter_map(|assertion| actual_in(assertion))
            .collect();
        if let Some(last) = method.statements().last().filter(|last| goes_on(*last)) {
            let is_made = |call: &String| {
                method
                    .node
                    .descendants()
                    .any(|it| it.kind() != "method_declaration" && it.text() == call)
            };
            // The model's come last, as they may change the state. It is not asked to repeat a
            // call.
            let all: IndexSet<_> = self
                .queries(method, scope)
                .into_iter()
                .chain(suggested.iter().filter(|it| !is_made(it)).cloned())
                .collect();
            let is_asserted = |query: &&String| {
                assertion_in(last)
                    .is_some_and(|call| call.arguments().any(|it| it.text() == *query))
            };
            all.iter()
                .filter(|query| !is_asserted(query))
                .for_each(|expression| add(Place::End, last, expression));
        }
        probes
            .iter_mut()
            .for_each(|probe| probe.rank = suggested.iter().position(|it| *it == probe.expression));
        Ok(probes)
    }

    /// What can be asked of the test's objects at its end. javac weeds out what is not accessible.
    fn queries(&self, test: Method, scope: &Scope) -> Vec<String> {
        let declarations = test
            .statements()
            .filter(|it| it.kind() == "local_variable_declaration");
        let mut variables: Vec<_> = declarations
            .flat_map(Node::named_children)
            .filter_map(Variable::from_node)
            .collect();
        variables.retain(|it| {
            !words::PRIMITIVES.contains(&it.type_text())
                && it.type_text() != "String"
                && it.value().is_some_and(|value| value.name() != "mock")
        });
        let mut queries = Vec::new();
        for variable in &variables[variables.len().saturating_sub(MOST_VARIABLES)..] {
            let name = variable.name();
            let written = variable.type_text();
            queries.push(if BUFFERS.contains(&simple_type(written)) {
                format!("{name}.toString()")
            } else {
                name.to_owned()
            });
            let class = if written.ends_with(']') {
                None
            } else {
                scope.class_named(written)
            };
            let hierarchy = class
                .map(|class| self.symbols.hierarchy(&class).0)
                .unwrap_or_default();
            for (_, outline) in hierarchy
                .iter()
                .filter(|(class, _)| self.symbols.is_own(class))
            {
                queries.extend(
                    outline
                        .methods
                        .iter()
                        .filter(|it| is_query(it))
                        .map(|it| format!("{name}.{}()", it.name)),
                );
                let fields = outline
                    .fields
                    .iter()
                    .filter(|(field, _)| field.contains(char::is_lowercase));
                queries.extend(fields.map(|(field, _)| format!("{name}.{field}")));
            }
        }
        queries
    }
}

fn is_named_like_a_query(method: &str) -> bool {
    let words = words::split(method);
    words.first().is_some_and(|verb| QUERIES.contains(verb))
}

fn is_query(member: &Member) -> bool {
    member.parameter_types.is_empty()
        && is_named_like_a_query(&member.name)
        && (member.returns.is_some() || member.generics.is_some())
}

/// The values that a statement gets from a call.
fn results_of(statement: Node<'_>) -> Vec<(Place, &str)> {
    let is_computed = |value: Node| value.descendants().any(Node::is_call);
    match (statement.kind(), statement.named_children().next()) {
        ("local_variable_declaration", _) => {
            let variables = statement.named_children().filter_map(Variable::from_node);
            variables
                .filter(|it| it.value().is_some_and(is_computed))
                .map(|it| (Place::Variable, it.name()))
                .collect()
        }
        ("expression_statement", Some(change))
            if change.kind() == "assignment_expression" && is_computed(change) =>
        {
            change
                .field("left")
                .filter(|left| !is_computed(*left))
                .map(|left| (Place::Variable, left.text()))
                .into_iter()
                .collect()
        }
        ("expression_statement", Some(call)) if call.kind() == "method_invocation" => {
            let is_check =
                |call: Call| call.is_assertion() || ["verify", "when"].contains(&call.name());
            let is_plain = !call.descendants().filter_map(Call::from_node).any(is_check);
            is_plain
                .then_some((Place::Call, call.text()))
                .into_iter()
                .collect()
        }
        _ => Vec::new(),
    }
}

fn goes_on(statement: Node) -> bool {
    !matches!(statement.kind(), "return_statement" | "throw_statement")
        && assertion_in(statement).is_none_or(|it| it.name() != "fail")
}

/// `None` also where the `catch` would swallow a failed assertion.
fn caught_by(statement: Node<'_>) -> Option<&str> {
    let clause = statement
        .named_children()
        .find(|part| part.kind() == "catch_clause")?;
    let caught = simple_type(
        clause
            .descendants()
            .find(|part| part.kind() == "catch_type")?
            .named_children()
            .next()?
            .text(),
    );
    Some(caught).filter(|name| !["Throwable", "Error", "AssertionError"].contains(name))
}

/// The argument that an assertion is about.
fn actual_in(assertion: &str) -> Option<String> {
    let source = suggestions::as_source(assertion)?;
    let call = source.root().descendants().find_map(Call::from_node)?;
    let arguments: Vec<_> = call
        .arguments()
        .filter(|it| it.descendants().any(|part| part.kind() == "identifier"))
        .collect();
    let actual = if call.name() == "assertThat" {
        arguments.first()
    } else {
        arguments.last()
    };
    actual
        .filter(|it| {
            matches!(
                it.kind(),
                "identifier" | "method_invocation" | "field_access"
            )
        })
        .map(|it| it.text().to_owned())
}

fn range_at(place: Place, statement: Node, text: &str) -> Range<usize> {
    let end = statement.range().end;
    let rest = text[end..].split('\n').next().unwrap_or_default();
    match place {
        Place::Call => statement.range(),
        _ if rest.trim_start().starts_with("//") || rest.trim().is_empty() => {
            end + rest.len()..end + rest.len()
        }
        _ => end..end,
    }
}

fn indent_of(statement: Node, text: &str) -> String {
    let line = text[..statement.range().start]
        .rsplit('\n')
        .next()
        .unwrap_or_default();
    line[..line.len() - line.trim_start().len()].to_owned()
}
