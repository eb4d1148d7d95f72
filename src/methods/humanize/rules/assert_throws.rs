//! `try`, `fail` and `catch` become `assertThrows`, where the user's JUnit has it.
//! `verifyException` stays.

use super::{Additions, Rule, Safety};
use crate::{
    java::{Framework, Node},
    methods::humanize::{
        Context, Plain,
        draft::{Draft, Step},
        print::THROWN,
    },
};

pub(super) const RULE: Rule = Rule {
    safety: Safety::NeedsCheck,
    apply,
};

fn apply<'a>(context: &Context<'a>, drafts: &mut [&mut Draft<'a>], additions: &mut Additions) {
    let symbols = context.scope.symbols;
    let own_junit = if symbols.is_own("org.junit.Assert") {
        symbols.class("org.junit.Assert")
    } else {
        None
    };
    let is_too_old = own_junit.is_some_and(|junit| {
        junit
            .methods
            .iter()
            .all(|method| method.name != "assertThrows")
    });
    let is_junit_3 = Framework::Junit3.is_used_by(context.suite.source);
    if is_junit_3 || is_too_old && context.style.plain != Some(Plain::Junit5) {
        return;
    }
    for draft in drafts {
        if may_end_at_an_assumption(draft) {
            continue;
        }
        let checks = draft.steps.iter().filter(|step| {
            step.expectation
                .as_ref()
                .is_some_and(|one| one.origin_check.is_some())
        });
        if checks.count() > 1 || draft.locals.named(THROWN).is_some() {
            continue;
        }
        for index in (0..draft.steps.len()).rev() {
            if convert(index, draft).is_some() {
                additions
                    .imports
                    .insert(super::imports::assertions(context));
            }
        }
    }
}

/// An unforeseen call of one of EvoSuite's mocks skips the test, by throwing. A `catch` lets that
/// through, but `assertThrows` would turn it into a failure, and so into a bug that is not there.
fn may_end_at_an_assumption(draft: &Draft) -> bool {
    draft
        .method
        .node
        .text()
        .contains("ViolatedAssumptionAnswer")
}

fn convert(index: usize, draft: &mut Draft) -> Option<()> {
    let step = &draft.steps[index];
    let expectation = step.expectation.as_ref()?;
    let call = step.expression()?.bare();
    let changes = |node: Node| {
        node.is_variable()
            && draft
                .locals
                .named(node.text())
                .is_some_and(|local| local.varies)
    };
    let is_simple = call.is_call()
        && !call
            .descendants()
            .any(|node| changes(node) || node.is_comment() || node.kind() == "class_body");
    // `fail` throws an AssertionError, which a wide enough `catch` takes too.
    let takes_the_failure =
        ["Throwable", "Error", "AssertionError"].contains(&expectation.exception.text());
    (expectation.fail.is_some() && is_simple && !takes_the_failure).then_some(())?;
    // EvoSuite declares `Type x = null;` above a constructor that throws.
    let assigned = expectation
        .statement
        .named_children()
        .next()
        .and_then(|inner| inner.field("left"));
    let declaration = match assigned {
        None => None,
        Some(name) if draft.uses(name.text()).count() == 1 => {
            let is_it =
                |step: &Step| step.declared() == Some(name.text()) && step.comments.is_empty();
            Some(draft.steps.iter().position(|step| {
                is_it(step)
                    && step
                        .expression()
                        .is_some_and(|value| value.text() == "null")
            })?)
        }
        Some(_) => return None,
    };
    draft.steps[index].expectation.as_mut()?.is_lambda = true;
    declaration.map(|index| draft.steps.remove(index));
    Some(())
}
