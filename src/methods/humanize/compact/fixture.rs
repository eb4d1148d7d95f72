//! An object that most tests begin by making in the same way becomes a field.

use indexmap::IndexMap;

use super::Proposal;
use crate::{
    java::{Edit, Locals, Method, Node},
    methods::humanize::{Context, print::INDENT, rules::READ_AT_A_GLANCE},
};

const FEWEST_TESTS: usize = 3;

pub(super) fn proposals<'a>(context: &Context<'a>, tests: &[Method<'a>]) -> Vec<Proposal> {
    let body = context.suite.main_class().and_then(|it| it.field("body"));
    // A field is made for every test, so it would change one that a person wrote.
    let Some(body) = body.filter(|_| tests.len() == context.suite.tests.len()) else {
        return Vec::new();
    };
    let mut sharing = IndexMap::<_, Vec<_>>::new();
    for &test in tests {
        if let Some((creation, name)) = opening_creation(test) {
            let key = (creation.text(), name);
            sharing.entry(key).or_default().push(test);
        }
    }
    let mut proposals = Vec::new();
    for ((creation, name), sharers) in sharing {
        let declares_it = |test: &&Method| Locals::of(**test).named(name).is_some();
        let would_be_hidden = tests.iter().filter(declares_it).count() > sharers.len();
        if sharers.len() < FEWEST_TESTS.max(tests.len().div_ceil(2)) || would_be_hidden {
            continue;
        }
        let mut edits: Vec<_> = sharers.into_iter().flat_map(without_opening).collect();
        let is_constant = |member: &Node| member.kind() == "field_declaration";
        let last_constant = body.named_children().take_while(is_constant).last();
        let at = last_constant.map_or(body.range().start + 1, |it| it.range().end);
        edits.push((at..at, format!("\n\n{INDENT}private final {creation}")));
        proposals.push(Proposal {
            key: creation.to_owned(),
            edits,
        });
    }
    proposals
}

/// The first statement and its variable, if that makes an object from constants and more follows.
fn opening_creation(test: Method<'_>) -> Option<(Node<'_>, &str)> {
    let mut statements = test.statements();
    let (first, _) = statements.next().zip(statements.next())?;
    let variable = first.field("declarator")?;
    let locals = Locals::of(test);
    let is_creation = variable.field("value")?.kind() == "object_creation_expression";
    let is_fixed = !locals.named(variable.name())?.varies;
    (is_creation && is_fixed).then(|| (first, variable.name()))
}

/// Removes the first statement, and each heading that is then left without a use.
fn without_opening(test: Method) -> Vec<Edit> {
    let body = test.body().into_iter().flat_map(Node::children);
    let parts: Vec<_> = body.filter(|part| part.is_named()).collect();
    let statements: Vec<_> = test.statements().collect();
    let is_short = statements.len() - 1 <= READ_AT_A_GLANCE;
    let mut edits = Vec::new();
    let mut is_at_the_start = true;
    for (at, &part) in parts.iter().enumerate() {
        let next = parts.get(at + 1);
        let heads_only_the_opening =
            next == statements.first() && parts.get(at + 2).is_some_and(|it| it.is_comment());
        let is_heading = part.is_comment() && next.is_some();
        let goes = part == statements[0] || is_heading && (is_short || heads_only_the_opening);
        let range = match next {
            Some(next) if goes && (is_at_the_start || part == statements[0]) => {
                part.range().start..next.range().start
            }
            _ if goes => parts[at - 1].range().end..part.range().end,
            _ => {
                is_at_the_start = false;
                continue;
            }
        };
        edits.push((range, String::new()));
    }
    edits
}
