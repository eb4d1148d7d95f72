//! Words for the call that a test is about, and for its arguments.

use crate::{
    java::{
        Locals, Node, simple_type,
        symbols::{innermost_name, written_type},
        words,
    },
    methods::humanize::{Context, draft::Draft},
};

const ORDINALS: [&str; 8] = [
    "First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth",
];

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
