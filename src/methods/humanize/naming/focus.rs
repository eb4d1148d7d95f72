//! Which call a test is about.

use crate::{
    java::{
        Call, Locals, Node, simple_type,
        symbols::{innermost_name, top_level},
    },
    methods::humanize::{Context, generated, step::Step},
};

/// The call that must throw or else, looking back from the end, the first whose result is asserted
/// or that the class under test answers.
pub fn focus<'a>(
    steps: &[Step<'a>],
    locals: &Locals<'a>,
    context: &Context<'a>,
) -> Option<Node<'a>> {
    let is_own = |call| is_own(call, locals, context);
    let call_of = |step: &Step<'a>| {
        if step.is_simple() {
            return outer_call(step);
        }
        let calls = calls_within(step);
        let own = calls.iter().rfind(|&&call| is_own(call));
        own.or(calls.last()).copied()
    };
    let found = find_focus(steps, locals, context, call_of, is_own)?;
    // A test that ends by putting an object into a list is about that object.
    let throws = steps.iter().any(|step| step.expectation.is_some());
    if throws || !is_of_the_jdk(found, locals, context) {
        return Some(found);
    }
    let acts = steps.iter().rev().filter(|step| step.assertion().is_none());
    let mut calls = acts.filter_map(call_of);
    calls
        .find(|&call| !is_of_the_jdk(call, locals, context))
        .or(Some(found))
}

/// The same from simple statements alone, and from receivers that are declared as the class under
/// test. A prompt names this call, so a change here orphans recorded answers.
pub fn evident_focus<'a>(
    steps: &[Step<'a>],
    locals: &Locals<'a>,
    context: &Context,
) -> Option<Node<'a>> {
    let is_own = |call| receiver_type(call, locals) == Some(innermost_name(context.class));
    find_focus(steps, locals, context, outer_call, is_own)
}

/// Whether a call or a creation is on the class under test, a subclass or a class within it.
pub fn is_own<'a>(call: Node<'a>, locals: &Locals<'a>, context: &Context<'a>) -> bool {
    if receiver_type(call, locals) == Some(innermost_name(context.class)) {
        return true;
    }
    let class = match call.field("object") {
        Some(receiver) => context.scope.class_of(receiver, locals),
        None => context.scope.class_of(call, locals),
    };
    class.is_some_and(|class| {
        top_level(&class) == context.class
            || context.scope.symbols.is_subtype(&class, context.class)
    })
}

fn is_of_the_jdk(call: Node, locals: &Locals, context: &Context) -> bool {
    let Some(class) = receiver_type(call, locals) else {
        return false;
    };
    let ending = format!(".{class};");
    let mut imports = context.suite.source.imports().map(Node::text);
    imports.any(|line| line.starts_with("import java.") && line.ends_with(&ending))
}

/// The simple name of the class that is created, or that the receiver is declared as.
fn receiver_type<'a>(call: Node<'a>, locals: &Locals<'a>) -> Option<&'a str> {
    let receiver = call.field("object").or(call.field("type"))?;
    let declared = locals.behind(receiver).map(|it| it.variable.type_text());
    Some(simple_type(declared.unwrap_or(receiver.bare().text())))
}

fn outer_call<'a>(step: &Step<'a>) -> Option<Node<'a>> {
    let value = step.expression()?.bare();
    (value.is_call() && !is_plumbing(value)).then_some(value)
}

/// The calls in a `try`, a `switch`, a loop or a declaration of several variables, in the order in
/// which they end. What follows a failure is left out.
fn calls_within<'a>(step: &Step<'a>) -> Vec<Node<'a>> {
    let is_aside = |node: Node| {
        matches!(
            node.kind(),
            "catch_clause" | "finally_clause" | "class_body"
        )
    };
    let is_check = |node: Node| Call::from_node(node).is_some_and(Call::is_assertion);
    let mut calls: Vec<_> = step.node.descendants_outside(is_aside).collect();
    calls.retain(|&node| node.is_call() && !is_plumbing(node) && !is_check(node));
    calls.sort_by_key(|call| call.range().end);
    calls
}

fn find_focus<'a>(
    steps: &[Step<'a>],
    locals: &Locals<'a>,
    context: &Context,
    call_of: impl Fn(&Step<'a>) -> Option<Node<'a>>,
    is_own: impl Fn(Node<'a>) -> bool,
) -> Option<Node<'a>> {
    if let Some(step) = steps.iter().rfind(|step| step.expectation.is_some()) {
        return call_of(step);
    }
    let is_asserted = |step: &Step| {
        let mut uses = step
            .declared()
            .and_then(|name| locals.named(name))
            .into_iter()
            .flat_map(|local| &local.uses);
        uses.any(|&used| {
            used.role() != "object"
                && steps
                    .iter()
                    .any(|step| step.assertion().is_some() && step.node.holds(used))
        })
    };
    let acts = || {
        steps
            .iter()
            .rev()
            .filter(|step| step.assertion().is_none())
            .filter_map(|step| Some((step, call_of(step)?)))
    };
    if generated::is_from_randoop(context.suite) {
        // Each of its tests adds one call to an earlier test.
        return acts().next().map(|(_, call)| call);
    }
    let telling = acts().find(|(step, call)| {
        is_own(*call) || is_asserted(step) && call.kind() == "method_invocation"
    });
    let inside_assertions = || {
        steps
            .iter()
            .filter_map(Step::assertion)
            .flat_map(|call| call.arguments())
            .filter(|node| node.is_call())
            .last()
    };
    telling
        .or_else(|| acts().next())
        .map(|(_, call)| call)
        .or_else(inside_assertions)
}

pub fn is_plumbing(call: Node) -> bool {
    let stubs = call
        .field("object")
        .is_some_and(|inner| inner.kind() == "method_invocation" && inner.name() == "when");
    stubs || ["mock", "getClass"].contains(&call.name())
}
