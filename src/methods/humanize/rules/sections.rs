//! Marks the set-up, the call under test and the checks. A test with a person's comments has its
//! own story.

use super::{Rule, Safety};

/// A test of so few statements needs no headings.
pub const READ_AT_A_GLANCE: usize = 2;

pub(super) const RULE: Rule = Rule {
    safety: Safety::KeepsBehaviour,
    apply: |_, drafts, _| {
        for draft in drafts
            .iter_mut()
            .filter(|draft| !draft.is_commented() && !draft.steps.is_empty())
        {
            let last_action = || {
                draft
                    .steps
                    .iter()
                    .rposition(|step| step.assertion().is_none())
            };
            let when = draft
                .focus
                .and_then(|focus| draft.step_of(focus))
                .or_else(last_action)
                .unwrap_or(0);
            let checks_itself =
                draft.steps[when].expectation.is_some() || draft.steps[when].assertion().is_some();
            let then = (when + 1..draft.steps.len())
                .find(|&index| draft.steps[index].assertion().is_some());
            draft.steps[0].heading = Some("// Given");
            draft.steps[when].heading = Some(if checks_itself {
                "// When / Then"
            } else {
                "// When"
            });
            match then {
                _ if checks_itself => {}
                Some(then) => draft.steps[then].heading = Some("// Then"),
                None if draft.method.node.text().contains("(expected") => {}
                None if draft.may_be_cut_short() => {}
                None if draft.steps.iter().any(|step| step.expression().is_none()) => {}
                None => draft.closing = Some("// Then no exception is thrown"),
            }
            if draft.steps.len() <= READ_AT_A_GLANCE {
                draft.steps.iter_mut().for_each(|step| step.heading = None);
            }
        }
    },
};
