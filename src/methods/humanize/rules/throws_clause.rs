//! `throws Throwable` goes where nothing checked is thrown, and otherwise narrows to `Exception`.

use super::{Rule, Safety};
use crate::{
    java::{Call, Node},
    methods::humanize::{
        Context,
        draft::{Draft, Step},
    },
};

pub(super) const RULE: Rule = Rule {
    safety: Safety::NeedsCheck,
    apply: |context, drafts, _| {
        for draft in drafts
            .iter_mut()
            .filter(|draft| draft.throws.as_deref() == Some("Throwable"))
        {
            draft.throws = needed_by(&draft.steps, draft, context).map(String::from);
        }
    },
};

/// What a method with these steps must declare. A call that cannot be resolved may throw any
/// exception.
pub(super) fn needed_by<'a>(
    steps: &[Step<'a>],
    draft: &Draft<'a>,
    context: &Context<'a>,
) -> Option<&'static str> {
    let outside_lambdas = steps
        .iter()
        .filter(|step| !step.expectation.as_ref().is_some_and(|one| one.is_lambda));
    let symbols = context.scope.symbols;
    let mut needed = None;
    for node in outside_lambdas.flat_map(|step| step.node.descendants()) {
        if node.kind() == "throw_statement" {
            return Some("Throwable");
        } else if !node.is_call() || is_harmless(node) {
            continue;
        }
        let overloads = context.scope.overloads(node, &draft.locals);
        let candidates = match context.scope.callee(node, &draft.locals) {
            Some(callee) => vec![callee],
            None => overloads
                .iter()
                .flat_map(|all| all.taking(node.arguments().count()))
                .cloned()
                .collect(),
        };
        if candidates.is_empty() || overloads.is_none_or(|all| !all.is_complete) {
            needed = Some("Exception");
        }
        for thrown in candidates.iter().flat_map(|candidate| &candidate.throws) {
            if thrown == "java.lang.Throwable" {
                return Some("Throwable");
            } else if !symbols.is_subtype(thrown, "java.lang.RuntimeException")
                && !symbols.is_subtype(thrown, "java.lang.Error")
            {
                needed = Some("Exception");
            }
        }
    }
    needed
}

/// JUnit's, Mockito's and EvoSuite's own helpers.
fn is_harmless(call: Node) -> bool {
    let name = call.name();
    let has_receiver = call.field("object").is_some();
    Call::from_node(call).is_some_and(Call::is_assertion)
        || name == "when"
        || !has_receiver
            && (["mock", "doReturn", "verifyException"].contains(&name) || name.starts_with("any"))
}
