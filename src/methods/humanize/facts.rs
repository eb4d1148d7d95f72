//! What a test is about: the call under test, and words for its arguments.

use super::{
    Context,
    draft::{Draft, Step},
    generated,
};
use crate::java::{
    Locals, Node, simple_type,
    symbols::{innermost_name, written_type},
    words,
};

const ORDINALS: [&str; 8] = [
    "First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth",
];

/// The call that must throw or else, looking back from the end, the first whose result is asserted
/// or that the class under test answers.
pub fn focus<'a>(steps: &[Step<'a>], locals: &Locals<'a>, context: &Context) -> Option<Node<'a>> {
    let call_of = |step: &Step<'a>| {
        step.expression()
            .map(Node::bare)
            .filter(|node| node.is_call() && !is_plumbing(*node))
    };
    if let Some(step) = steps.iter().rfind(|step| step.expectation.is_some()) {
        return call_of(step);
    }
    let simple = innermost_name(context.class);
    let is_own = |call: Node| {
        let receiver = call.field("object").or(call.field("type"));
        receiver.is_some_and(|it| {
            simple_type(
                locals
                    .behind(it)
                    .map_or(it.bare().text(), |local| local.variable.type_text()),
            ) == simple
        })
    };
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

pub fn class_words(class: &str) -> String {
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

/// The kind of the first character of a literal's content.
pub fn character_name(written: &str) -> Option<&'static str> {
    const NAMES: &str = "\\\" Quote|\\' Apostrophe|' Apostrophe|\" Quote|\\\\ Backslash|\\n Newline|\\r CarriageReturn|\\t Tab|  Space|\
        , Comma|. Dot|: Colon|; Semicolon|- Minus|+ Plus|* Star|/ Slash|= Equals|! Exclamation|? QuestionMark|@ At|# Hash|$ Dollar|\
        % Percent|& Ampersand|_ Underscore|( OpeningParen|) ClosingParen|[ OpeningBracket|] ClosingBracket|{ OpeningBrace|\
        } ClosingBrace|< LessThan|> GreaterThan|^ Caret|~ Tilde|` Backtick";
    let named = || {
        NAMES
            .split('|')
            .filter_map(|pair| pair.rsplit_once(' '))
            .find(|(sign, _)| written.starts_with(sign))
            .map(|(_, name)| name)
    };
    match written.chars().next()? {
        '|' => Some("Pipe"),
        c if c.is_ascii_digit() => Some("Digit"),
        c if c.is_uppercase() => Some("UppercaseLetter"),
        c if c.is_lowercase() => Some("LowercaseLetter"),
        _ => named(),
    }
}
