//! Removes a variable that nothing reads, if making its value has no effect.

use super::{Rule, Safety};
use crate::{
    java::{Node, Variable, is_keyword},
    methods::humanize::draft::Draft,
};

pub(super) const RULE: Rule = Rule {
    safety: Safety::KeepsBehaviour,
    apply: |_, drafts, _| {
        for draft in drafts {
            // Last first, since a removal can leave an earlier variable unread.
            for index in (0..draft.steps.len()).rev() {
                let step = &draft.steps[index];
                let is_unread = step
                    .declared()
                    .is_some_and(|name| draft.uses(name).next().is_none());
                if is_unread
                    && step.comments.is_empty()
                    && step
                        .expression()
                        .is_some_and(|value| is_inert(value, draft))
                {
                    draft.steps.remove(index);
                }
            }
        }
    },
};

fn is_inert(value: Node, draft: &Draft) -> bool {
    let is_numeral = |node: Node| node.kind() == "decimal_integer_literal";
    let bare = value.bare();
    match bare.kind() {
        "true" | "false" => true,
        "unary_expression" => bare
            .field("operand")
            .is_some_and(|operand| operand.kind().ends_with("_literal")),
        "array_creation_expression" => {
            bare.field("value").is_none()
                && bare
                    .named_children()
                    .skip(1)
                    .flat_map(Node::named_children)
                    .all(is_numeral)
        }
        // Unboxing, or a cast to another class, could throw.
        "identifier" => draft.locals.behind(bare).is_some_and(|local| {
            let declared = value
                .parent()
                .and_then(Variable::from_node)
                .map_or("", Variable::type_text);
            let own = local.variable.type_text();
            let is_safe_cast = value
                .field("type")
                .is_none_or(|class| class.text() == "Object" || is_keyword(own));
            is_safe_cast && (is_keyword(own) || !is_keyword(declared))
        }),
        kind => kind.ends_with("_literal"),
    }
}
