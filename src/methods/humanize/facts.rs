//! What a test is about: the call under test, and words for its arguments.

use super::{
    Context,
    draft::{Draft, Step},
    generated,
};
use crate::java::{
    Call, Locals, Node, simple_type,
    symbols::{innermost_name, top_level, written_type},
    words,
};

const ORDINALS: [&str; 8] = [
    "First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth",
];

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

/// The first part of the test's name.
pub fn action(draft: &Draft, context: &Context) -> String {
    let own = innermost_name(context.class);
    let field = || {
        draft
            .steps
            .iter()
            .rev()
            .filter_map(|step| step.expression()?.bare().field("field"))
            .next()
    };
    match draft.focus.map(|call| {
        (
            call.name(),
            call.field("type").map(|class| simple_type(class.text())),
        )
    }) {
        Some((_, Some(class))) if class == own => "constructor".into(),
        Some((_, Some(class))) => format!("new{}", words::capitalised(class)),
        Some((name, None)) => name.into(),
        None => field().map_or("scenario".into(), |field| words::lower_camel(field.text())),
    }
}

/// What to call each argument: its parameter's name, else its type, with its position if that is
/// not enough.
pub fn nouns<'a>(call: Node<'a>, draft: &Draft<'a>, context: &Context<'a>) -> Vec<String> {
    let names = context
        .scope
        .callee(call, &draft.locals)
        .map(|callee| callee.parameter_names)
        .unwrap_or_default();
    let types: Vec<_> = call
        .arguments()
        .map(|argument| type_noun(argument, &draft.locals))
        .collect();
    let noun =
        |(index, class): (usize, &String)| match names.get(index).filter(|name| is_telling(name)) {
            Some(name) => words::upper_camel(name),
            None if types.iter().filter(|other| *other == class).count() == 1 => class.clone(),
            None => format!("{}{class}", ORDINALS.get(index).unwrap_or(&"Later"))
                .replace("Number", "Argument"),
        };
    types.iter().enumerate().map(noun).collect()
}

/// Whether a parameter's name says more than its type does.
pub fn is_telling(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    stem.len() == name.len()
        && stem.len() > 2
        && !["arg", "obj", "str", "val", "var", "param"].contains(&stem)
        || name == "id"
}

pub fn type_noun(argument: Node, locals: &Locals) -> String {
    match written_type(argument, locals).as_deref() {
        None => "Argument".into(),
        Some("int" | "long" | "short" | "byte" | "float" | "double") => "Number".into(),
        Some("boolean") => "Flag".into(),
        Some("char") => "Character".into(),
        Some(class) => class_words(class),
    }
}

/// `Boolean[]` and `boolean[]` are often the two sides of an overload, so they get different words.
pub fn class_words(class: &str) -> String {
    if let Some(element) = class.strip_suffix("[]")
        && element.starts_with(char::is_uppercase)
        && words::PRIMITIVES.contains(&element.to_lowercase().as_str())
    {
        return format!("Boxed{element}Array");
    }
    words::upper_camel(
        &class
            .strip_prefix("Mock")
            .unwrap_or(class)
            .replace("[]", " array"),
    )
}

pub fn is_query(method: &str) -> bool {
    let first = words::split(method).first().copied().unwrap_or_default();
    [
        "get", "is", "has", "to", "size", "length", "hash", "equals", "contains", "clone",
        "compare",
    ]
    .contains(&first)
}
