//! `Type x = call();` becomes `call();` where nothing reads `x`. The check is for the cast that
//! goes with it.

use super::{Rule, Safety};
use crate::{java::Node, methods::humanize::draft::Piece};

pub(super) const RULE: Rule = Rule {
    safety: Safety::NeedsCheck,
    apply: |_, drafts, _| {
        for draft in drafts {
            for step in draft.steps.clone() {
                let statement = step
                    .expectation
                    .as_ref()
                    .map_or(step.node, |expectation| expectation.statement);
                let declarators: Vec<_> = statement
                    .children()
                    .filter(|child| child.role() == "declarator")
                    .collect();
                let is_unread =
                    matches!(declarators[..], [only] if draft.uses(only.name()).next().is_none());
                if let Some(call) = step
                    .expression()
                    .map(Node::bare)
                    .filter(|value| is_unread && value.is_call())
                {
                    draft.replace(statement, [Piece::Node(call), ";".into()]);
                }
            }
        }
    },
};
