//! What a test expects, in words, read from its assertions.

use indexmap::IndexSet;

use super::{facts, values};
use crate::{
    java::{Call, Node, Value, simple_type, words},
    methods::humanize::{
        Context,
        draft::{Draft, Step},
    },
};

/// A number beyond this is a hash or a time, whose digits tell a reader nothing.
const LARGEST_NAMED: f64 = 99_999.0;

const SUCCEEDS: &str = "succeeds";
/// For a test whose outcome cannot be read from its code.
const AS_RECORDED: &str = "behavesAsRecorded";

/// What an assertion says of one expression.
#[derive(Clone, Copy)]
pub enum Claim<'a> {
    Is(Value<'a>),
    NotNull,
    Same(Node<'a>),
    NotSame,
    Other,
}

/// Whether an assertion or an expected exception stands behind this outcome.
pub fn is_checked(outcome: &str) -> bool {
    ![AS_RECORDED, SUCCEEDS].contains(&outcome) && !outcome.starts_with("mayThrow")
}

/// In lower camel case, the most telling first. There is always one.
pub fn outcomes<'a>(draft: &Draft<'a>, context: &Context<'a>) -> Vec<String> {
    if let Some(expectation) = draft
        .steps
        .iter()
        .rev()
        .find_map(|step| step.expectation.as_ref())
    {
        let verb = if expectation.fail.is_some() {
            "throws"
        } else {
            "mayThrow"
        };
        return vec![format!(
            "{verb}{}",
            simple_type(expectation.exception.text())
        )];
    }
    let annotation = draft
        .method
        .node
        .annotation(&["Test"])
        .into_iter()
        .flat_map(Node::descendants);
    if let Some(class) = annotation
        .filter_map(|node| node.text().strip_suffix(".class"))
        .next_back()
    {
        return vec![format!("throws{}", simple_type(class))];
    }
    if draft.may_be_cut_short() {
        return vec![AS_RECORDED.to_owned()];
    }
    let start = draft.focus.and_then(|focus| draft.step_of(focus));
    let (before, after) = draft.steps.split_at(start.unwrap_or(0));
    // What held before the call is not its outcome.
    let is_new = |step: &&Step| before.iter().all(|it| it.node.text() != step.node.text());
    let after = after.iter().filter(is_new);
    let own_words = words::lower(draft.focus.map_or("", Node::name));
    let mut ranked = Vec::new();
    for (subject, claim) in after
        .filter_map(Step::assertion)
        .filter_map(|call| claim_of(call, draft))
    {
        let origin = draft.locals.origin(subject);
        // No call brings a constant's value about.
        if draft.focus.is_some() && matches!(draft.locals.value(subject), Value::Constant(_)) {
            continue;
        }
        let receiver = origin.field("object").map(|it| draft.locals.origin(it));
        let is_of_the_result =
            receiver.is_some_and(|it| Some(it) == draft.focus && it.kind() == "method_invocation");
        let is_result = Some(origin) == draft.focus;
        let property = origin
            .field("field")
            .map(Node::text)
            .or((origin.kind() == "method_invocation").then(|| origin.name()));
        let property = if is_result { None } else { property };
        match property {
            None if is_result && origin.kind() == "method_invocation" => {
                let is_vague = matches!(claim, Claim::NotNull | Claim::NotSame);
                ranked.push((if is_vague { 2 } else { 0 }, result(claim, draft, context)))
            }
            // A value that was read before the call says nothing of its outcome.
            Some(property)
                if draft
                    .focus
                    .is_none_or(|focus| origin.index() > focus.index()) =>
            {
                let is_related = words::lower(property)
                    .iter()
                    .skip(1)
                    .any(|word| own_words.contains(word));
                let is_echo = matches!(claim, Claim::Is(value) if draft.focus.into_iter().flat_map(Node::arguments).any(|given| draft.locals.value(given) == value));
                let owner = match receiver {
                    _ if is_of_the_result => Some("result".to_owned()),
                    Some(getter) => property_read_by(getter),
                    None => None,
                };
                let text = of_owner(owner, state(property, claim, draft, context));
                let rank = match (is_related || is_echo, is_of_the_result) {
                    (true, _) => 1,
                    (false, true) => 2,
                    (false, false) => 3,
                };
                ranked.push((rank, text));
            }
            _ => {}
        }
    }
    // A query whose answer is ignored does not bring about the state that is asserted after it.
    if draft
        .focus
        .is_some_and(|focus| facts::is_query(focus.name()))
        && !ranked.is_empty()
    {
        ranked.extend(
            ranked
                .iter()
                .all(|(rank, _)| *rank == 3)
                .then(|| (2, SUCCEEDS.to_owned())),
        );
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    let mut outcomes = Vec::from_iter(
        ranked
            .into_iter()
            .map(|(_, text)| text)
            .collect::<IndexSet<_>>(),
    );
    // Code that we do not follow may hold an expectation of its own.
    let is_opaque = draft.nodes().iter().any(|node| {
        node.kind() == "catch_clause" || node.is_call() && node.name().contains("Throws")
    });
    outcomes.extend(
        outcomes
            .is_empty()
            .then(|| if is_opaque { AS_RECORDED } else { SUCCEEDS }.into()),
    );
    outcomes
}

/// Reads EvoSuite's `assertEquals(1, x)` and Randoop's `assertTrue(message, x == 1)` alike.
pub fn claim_of<'a>(assertion: Call<'a>, draft: &Draft<'a>) -> Option<(Node<'a>, Claim<'a>)> {
    let mut operands: Vec<_> = assertion.arguments().collect();
    if operands.len() > 1 && is_randoops_message(operands[0]) {
        operands.remove(0);
    }
    let equal = |a: Node<'a>, b: Node<'a>| match (draft.locals.value(a), draft.locals.value(b)) {
        (value, Value::Unknown) if value != Value::Unknown => (b, Claim::Is(value)),
        (Value::Unknown, value) if value != Value::Unknown => (a, Claim::Is(value)),
        _ => (b, Claim::Other),
    };
    Some(match (assertion.name(), &operands[..]) {
        ("assertTrue", &[only])
            if only
                .field("operator")
                .is_some_and(|operator| operator.kind() == "==") =>
        {
            equal(only.field("left")?, only.field("right")?)
        }
        ("assertTrue" | "assertFalse", &[only]) => (
            only,
            Claim::Is(Value::Flag(assertion.name() == "assertTrue")),
        ),
        ("assertNull", &[only]) => (only, Claim::Is(Value::Null)),
        ("assertNotNull", &[only]) => (only, Claim::NotNull),
        ("assertEquals" | "assertArrayEquals", &[a, b]) => equal(a, b),
        ("assertEquals" | "assertArrayEquals", &[a, b, delta])
            if matches!(draft.locals.value(a), Value::Number(_) | Value::Constant(_))
                && delta.text().contains('.') =>
        {
            equal(a, b)
        }
        ("assertSame" | "assertNotSame", &[a, b]) => {
            let (subject, other) = if Some(draft.locals.origin(b)) == draft.focus {
                (b, a)
            } else {
                (a, b)
            };
            (
                subject,
                if assertion.name() == "assertSame" {
                    Claim::Same(other)
                } else {
                    Claim::NotSame
                },
            )
        }
        _ => return None,
    })
}

pub fn is_randoops_message(argument: Node) -> bool {
    argument.text().starts_with("\"'\" + ") && argument.text().ends_with(" + \"'\"")
}

fn result<'a>(claim: Claim<'a>, draft: &Draft<'a>, context: &Context<'a>) -> String {
    let receiver = draft
        .focus
        .and_then(|focus| focus.field("object"))
        .map(|receiver| receiver.bare().text());
    let what = match claim {
        Claim::Is(Value::Text("")) => "EmptyString".into(),
        Claim::Is(Value::Empty) => "EmptyArray".into(),
        Claim::Is(value) => match (value_words(value, draft, context), value) {
            (Some(sign), Value::Number(_)) if ["Positive", "Negative"].contains(&sign.as_str()) => {
                sign + "Number"
            }
            (Some(text), _) => text,
            (None, Value::Text(_)) => "ExpectedText".into(),
            (None, _) => "ExpectedValue".into(),
        },
        Claim::NotNull => "NonNull".into(),
        Claim::Same(other) if Some(other.bare().text()) == receiver => "Itself".into(),
        Claim::Same(_) => "SameInstance".into(),
        Claim::NotSame => "AnotherInstance".into(),
        Claim::Other => "ExpectedValue".into(),
    };
    format!("returns{what}")
}

/// `options`, for a call of `getOptions()`.
fn property_read_by(call: Node) -> Option<String> {
    let is_plain_call = call.kind() == "method_invocation" && call.arguments().next().is_none();
    match &words::split(call.name())[..] {
        ["get", property @ ..] if is_plain_call && !property.is_empty() => {
            Some(words::lower_camel(&property.concat()))
        }
        _ => None,
    }
}

/// A state that any object may have says whose it is, unless that is the object under test.
fn of_owner(owner: Option<String>, state: String) -> String {
    let is_general = ["is", "has", "size", "length", "contains", "does"]
        .contains(&words::split(&state).first().copied().unwrap_or_default());
    match owner.filter(|_| is_general) {
        Some(owner) if state == "sizeIsZero" => format!("{owner}IsEmpty"),
        Some(owner) => owner + &words::capitalised(&state),
        None => state,
    }
}

fn state<'a>(property: &str, claim: Claim<'a>, draft: &Draft<'a>, context: &Context<'a>) -> String {
    let parts = words::split(property);
    let verb = parts.first().copied().unwrap_or_default();
    let rest = words::upper_camel(&parts[1.min(parts.len())..].concat());
    let noun = match verb {
        "get" if !rest.is_empty() => words::lower_camel(&rest),
        _ if property == "toString" => "text".into(),
        "to" if !rest.is_empty() => words::lower_camel(&rest),
        _ if draft.focus.is_none() => "value".into(),
        _ => words::lower_camel(property),
    };
    match (verb, claim) {
        ("is" | "has" | "can", Claim::Is(Value::Flag(true))) => property.into(),
        ("is", Claim::Is(Value::Flag(false))) => format!("isNot{rest}"),
        ("has", Claim::Is(Value::Flag(false))) => format!("hasNo{rest}"),
        ("contains", Claim::Is(Value::Flag(contains))) => {
            let verb = if contains {
                "contains"
            } else {
                "doesNotContain"
            };
            format!("{verb}{}", if rest.is_empty() { "Value" } else { &rest })
        }
        ("equals", Claim::Is(Value::Flag(equal))) => if equal {
            "isEqualToOther"
        } else {
            "differsFromOther"
        }
        .into(),
        (_, Claim::NotNull) => format!("{noun}IsNotNull"),
        (_, Claim::Is(value)) if let Some(text) = value_words(value, draft, context) => {
            if text == format!("Given{}", words::capitalised(&noun)) || text == "GivenValue" {
                format!("{noun}IsAsGiven")
            } else {
                format!("{noun}Is{text}")
            }
        }
        _ => format!("hasExpected{}", words::capitalised(&noun)),
    }
}

fn value_words<'a>(value: Value<'a>, draft: &Draft<'a>, context: &Context<'a>) -> Option<String> {
    Some(match value {
        Value::Null => "Null".into(),
        Value::Flag(flag) => if flag { "True" } else { "False" }.into(),
        Value::Empty | Value::Text("") => "Empty".into(),
        _ if let Some(noun) = echoed(value, draft, context) => format!("Given{noun}"),
        Value::Number(number) => match values::number(number) {
            Some(words) if number.abs() <= LARGEST_NAMED => words,
            _ if number < 0.0 => "Negative".into(),
            _ => "Positive".into(),
        },
        Value::Constant(name) => words::upper_camel(name),
        Value::Character(text) => values::character(text)?,
        _ => return None,
    })
}

/// The noun of the argument that has this very value, if the value is rare enough for that to be no
/// accident.
/// Where several arguments have it, the noun is `Value`.
fn echoed<'a>(value: Value<'a>, draft: &Draft<'a>, context: &Context<'a>) -> Option<String> {
    let is_rare = match value {
        Value::Text(text) => !text.is_empty(),
        Value::Number(number) => number.abs() > 10.0,
        _ => matches!(value, Value::Character(_)),
    };
    let calls = draft
        .steps
        .iter()
        .filter(|step| is_rare && step.assertion().is_none())
        .filter_map(Step::expression);
    let mut passed = calls.map(Node::bare).flat_map(|call| {
        call.arguments()
            .enumerate()
            .map(move |(index, given)| (call, index, given))
    });
    let mut next = || passed.find(|&(.., given)| draft.locals.value(given) == value);
    let (call, index, _) = next()?;
    Some(if next().is_some() {
        "Value".into()
    } else {
        facts::nouns(call, draft, context).swap_remove(index)
    })
}
