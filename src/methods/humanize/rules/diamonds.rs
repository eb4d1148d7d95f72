//! `List<String> a = new ArrayList<String>()` says its type arguments once.

use super::{Rule, Safety};
use crate::{java::Node, methods::humanize::draft::Step};

pub(super) const RULE: Rule = Rule {
    safety: Safety::KeepsBehaviour,
    apply: |_, drafts, _| {
        for draft in drafts {
            for repeated in draft
                .steps
                .iter()
                .filter_map(repeated_arguments)
                .collect::<Vec<_>>()
            {
                draft.replace(repeated, ["<>".into()]);
            }
        }
    },
};

/// Only where the constructor takes nothing that could steer inference.
fn repeated_arguments<'a>(step: &Step<'a>) -> Option<Node<'a>> {
    let of = |node: Node<'a>| {
        node.field("type")?
            .named_children()
            .find(|part| part.kind() == "type_arguments")
    };
    let creation = step.expression().filter(|value| {
        value.kind() == "object_creation_expression" && value.text().ends_with("()")
    })?;
    of(creation)
        .filter(|repeated| of(step.node).is_some_and(|declared| declared.reads_like(*repeated)))
}
