//! Drops what a test neither needs nor checks: an assertion on a constant that an earlier test has too,
//! one that it has made before with only questions asked since, `assertNotNull` of a text that it also
//! compares, and an object of another class that nothing uses.

use rustc_hash::FxHashSet;

use super::{Rule, Safety};
use crate::{
    java::{Call, Method, Node, Value},
    methods::humanize::{
        Context, Plan,
        draft::{Draft, Step},
        naming::{facts, focus},
    },
};

pub(super) const RULE: Rule = Rule {
    safety: Safety::NeedsCheck,
    apply: |context, drafts, _| {
        for draft in drafts.iter_mut().filter(|draft| !draft.plan.keeps_noise) {
            remove(draft, context);
        }
    },
};

pub fn has_noise<'a>(test: Method<'a>, context: &Context<'a>) -> bool {
    let plan = Plan::default();
    let mut draft = Draft::new(0, test, &plan, context);
    let steps = draft.steps.len();
    remove(&mut draft, context);
    draft.steps.len() < steps
}

fn remove<'a>(draft: &mut Draft<'a>, context: &Context<'a>) {
    remove_idle_assertions(draft, context);
    // Last first, since a removal can leave an earlier object unused.
    let mut index = draft.steps.len();
    while let Some(before) = index.checked_sub(1) {
        index = before;
        if let Some(dependants) = unused_object(index, draft, context) {
            for step in dependants.into_iter().rev().chain([index]) {
                draft.steps.remove(step);
            }
        }
    }
}

fn remove_idle_assertions<'a>(draft: &mut Draft<'a>, context: &Context<'a>) {
    let mut made = FxHashSet::default();
    let mut kept = Vec::new();
    let assertions = draft.steps.iter().filter_map(Step::assertion);
    let compared = Vec::from_iter(assertions.filter_map(Call::variable_compared_with_a_text));
    for step in std::mem::take(&mut draft.steps) {
        let mut is_idle = false;
        if !only_asks(&step) {
            made.clear();
        } else if let Some(assertion) = step.assertion() {
            let is_implied = matches!(claim(assertion), ("assertNotNull", only) if only.iter().all(|it| compared.contains(it)));
            is_idle = is_implied
                || is_idle_on_constants(assertion, draft, context)
                || !made.insert(claim(assertion));
        }
        if !is_idle || !step.comments.is_empty() {
            kept.push(step);
        }
    }
    draft.steps = kept;
}

/// By the names of its calls, it changes nothing. `verify` shows whether that is so.
fn only_asks(step: &Step) -> bool {
    let is_harmless = |node: Node| match node.kind() {
        "method_invocation" => facts::is_query(node.name()) || node.name().starts_with("assert"),
        "object_creation_expression" | "assignment_expression" | "update_expression" => false,
        _ => true,
    };
    step.is_simple() && step.expectation.is_none() && step.node.descendants().all(is_harmless)
}

/// `assertSame(a, b)` says what `assertSame(b, a)` does.
fn claim(assertion: Call<'_>) -> (&str, Vec<&str>) {
    let mut operands: Vec<_> = assertion.arguments().map(Node::text).collect();
    if assertion.name().ends_with("Same") {
        operands.sort_unstable();
    }
    (assertion.name(), operands)
}

fn is_idle_on_constants<'a>(assertion: Call<'a>, draft: &Draft<'a>, context: &Context<'a>) -> bool {
    let is_fixed = |operand: Node<'a>| {
        let operand = operand.bare();
        let is_literal = operand
            .descendants()
            .all(|part| part.kind() != "identifier");
        is_literal && draft.locals.value(operand) != Value::Unknown
            || is_constant(operand, draft, context)
    };
    let is_first_check_of_a_constant = || {
        let before = &context.suite.source.text()[..assertion.node.range().start];
        assertion
            .arguments()
            .any(|it| is_constant(it.bare(), draft, context))
            && !before.contains(assertion.node.text())
    };
    assertion.name() == "assertEquals"
        && assertion.arguments().all(is_fixed)
        && !is_first_check_of_a_constant()
}

fn is_constant<'a>(node: Node<'a>, draft: &Draft<'a>, context: &Context<'a>) -> bool {
    let Some((owner, field)) = node.field("object").zip(node.field("field")) else {
        return false;
    };
    let class = context.scope.class_of(owner, &draft.locals);
    let (hierarchy, _) = context.scope.symbols.hierarchy(&class.unwrap_or_default());
    let mut constants = hierarchy.iter().flat_map(|(_, outline)| &outline.constants);
    constants.any(|name| name == field.text())
}

/// If the step makes an object that is only ever stubbed or filled, the later steps that do so.
fn unused_object<'a>(index: usize, draft: &Draft<'a>, context: &Context<'a>) -> Option<Vec<usize>> {
    let step = &draft.steps[index];
    let value = step.expression()?.bare();
    let holds_the_focus = draft.focus.is_some_and(|focus| step.node.holds(focus));
    let stands_alone = value.parent() == Some(step.node);
    if holds_the_focus
        || step.expectation.is_some()
        || !step.comments.is_empty()
        || step.declared().is_none() && !stands_alone
        || !is_idle_value(value, draft, context)
    {
        return None;
    }
    let mut dependants = Vec::new();
    for used in step
        .declared()
        .into_iter()
        .flat_map(|name| draft.uses(name))
    {
        let user = draft.step_of(used)?;
        if !only_prepares(&draft.steps[user], used) {
            return None;
        }
        dependants.push(user);
    }
    dependants.dedup();
    Some(dependants)
}

/// Making it runs no code of the class under test, as far as the test shows.
fn is_idle_value<'a>(value: Node<'a>, draft: &Draft<'a>, context: &Context<'a>) -> bool {
    let mut inner = value.descendants().skip(1);
    if inner.any(|node| node.is_call() && !node.text().contains("ViolatedAssumptionAnswer")) {
        return false;
    }
    let owner = value.field("type").or(value.field("object"));
    let class = owner.and_then(|owner| match value.kind() {
        "object_creation_expression" => context.scope.class_named(owner.text()),
        _ => context.scope.class_of(owner, &draft.locals),
    });
    let is_from_a_library = class.is_some_and(|class| {
        class.starts_with("java.") || class.starts_with("org.evosuite.runtime.mock.")
    });
    let takes_only_values = || {
        let mut given = value.arguments();
        given.all(|argument| draft.locals.value(argument) != Value::Unknown)
    };
    match value.kind() {
        "array_creation_expression" => true,
        "field_access" => is_from_a_library,
        "method_invocation" if value.name() == "mock" => true,
        "method_invocation" => is_from_a_library && facts::is_query(value.name()),
        // Opening a stream creates its file.
        "object_creation_expression"
            if value.text().contains("Mock") && value.arguments().next().is_some() =>
        {
            false
        }
        "object_creation_expression" => {
            !focus::is_own(value, &draft.locals, context) && takes_only_values()
        }
        _ => false,
    }
}

/// Whether the step stubs the mock, or stores a value that costs no call in the array, at `used`.
fn only_prepares(step: &Step, used: Node) -> bool {
    let taker = used.parent().and_then(Node::parent);
    let is_stubbed =
        taker.is_some_and(|call| call.name() == "when" && call.field("object").is_some());
    let is_filled = used.role() == "array"
        && used
            .parent()
            .is_some_and(|element| element.role() == "left")
        && !step.node.descendants().any(Node::is_call);
    step.comments.is_empty() && step.expectation.is_none() && (is_stubbed || is_filled)
}
