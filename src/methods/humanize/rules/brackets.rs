//! `(-1)` loses its brackets, except where a minus sign could change meaning: after a cast to a
//! class, or an operator.

use super::{Rule, Safety};
use crate::{java::Node, methods::humanize::draft::Piece};

pub(super) const RULE: Rule = Rule {
    safety: Safety::KeepsBehaviour,
    apply: |_, drafts, _| {
        for draft in drafts {
            for node in draft.nodes().into_iter().filter(|&node| is_needless(node)) {
                draft.replace(node, [Piece::Node(node.unwrapped())]);
            }
        }
    },
};

fn is_needless(node: Node) -> bool {
    let is_signed_numeral = || {
        let inner = node.unwrapped();
        inner.text().starts_with('-')
            && inner
                .field("operand")
                .is_some_and(|operand| operand.kind().ends_with("_literal"))
    };
    let is_free = |parent: Node| match parent.kind() {
        "argument_list"
        | "variable_declarator"
        | "assignment_expression"
        | "array_initializer"
        | "dimensions_expr" => true,
        "cast_expression" => parent
            .field("type")
            .is_some_and(|class| matches!(class.kind(), "integral_type" | "floating_point_type")),
        _ => parent
            .field("operator")
            .is_some_and(|operator| operator.kind() == "=="),
    };
    node.kind() == "parenthesized_expression"
        && is_signed_numeral()
        && node.parent().is_some_and(is_free)
}
