//! `Type x = call();` becomes `call();` where nothing reads `x`.
//!
//! `Type x = (Type) call();` stays, because its cast checks the class of the result. No mutant
//! need show that, so `verify` cannot be relied on to notice the loss.

use super::{Rule, Safety};
use crate::{
    java::Node,
    methods::humanize::draft::{Draft, Piece, Step},
};

pub(super) const RULE: Rule = Rule {
    safety: Safety::NeedsCheck,
    apply: |_, drafts, _| {
        for draft in drafts {
            for step in draft.steps.clone() {
                drop_variable(&step, draft);
            }
        }
    },
};

fn drop_variable<'a>(step: &Step<'a>, draft: &mut Draft<'a>) {
    let Some(value) = step.expression() else {
        return;
    };
    // A call that is expected to throw has no result to check.
    if step.expectation.is_none() && checks_a_class(value) {
        return;
    }
    let statement = step
        .expectation
        .as_ref()
        .map_or(step.node, |expectation| expectation.statement);
    let declarators: Vec<_> = statement
        .children()
        .filter(|child| child.role() == "declarator")
        .collect();
    let is_unread = matches!(declarators[..], [only] if draft.uses(only.name()).next().is_none());
    if is_unread && value.bare().is_call() {
        draft.replace(statement, [Piece::Node(value.bare()), ";".into()]);
    }
}

fn checks_a_class(value: Node) -> bool {
    let value = value.unwrapped();
    value.kind() == "cast_expression"
        && value
            .field("type")
            .is_some_and(|class| class.text() != "Object")
}
