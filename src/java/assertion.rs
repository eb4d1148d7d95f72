//! Tells the message of a JUnit assertion from what it checks.

use super::{Call, Node, ValueKind, words};

const TOLERANCE_WORDS: [&str; 9] = [
    "accuracy",
    "delta",
    "eps",
    "epsilon",
    "margin",
    "precision",
    "threshold",
    "tol",
    "tolerance",
];
const MESSAGE_WORDS: [&str; 6] = ["description", "format", "message", "msg", "reason", "why"];

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// `assertEquals`, `assertSame`, `assertThat` and their like.
    Pair,
    /// `assertTrue`, `assertFalse`, `assertNull`, `assertNotNull`.
    Single,
    Throws,
    Fail,
}

pub struct Assertion<'a> {
    pub call: Call<'a>,
    pub shape: Shape,
    pub message: Option<Node<'a>>,
    /// The arguments without the message.
    pub operands: Vec<Node<'a>>,
}

impl<'a> Assertion<'a> {
    /// Any argument beyond the needed ones passes for a message, even a tolerance.
    pub fn as_tsdetect(call: Call<'a>) -> Option<Self> {
        let (shape, mut operands): (_, Vec<_>) =
            (Shape::of(call.name())?, call.arguments().collect());
        let message = (operands.len() > shape.operand_count()).then(|| operands.remove(0));
        Some(Self {
            call,
            shape,
            message,
            operands,
        })
    }

    /// JUnit 5 takes the message last, JUnit 3 and 4 first, and AssertJ in a later call.
    pub fn as_intended(call: Call<'a>, is_junit_5: bool) -> Option<Self> {
        let shape = match call.name() {
            "assertNotEquals"
            | "assertIterableEquals"
            | "assertLinesMatch"
            | "assertInstanceOf" => Shape::Pair,
            "assertDoesNotThrow" => Shape::Single,
            name => Shape::of(name)?,
        };
        let mut operands: Vec<_> = call.arguments().collect();
        let is_last = (is_junit_5 || call.receiver_text().ends_with("Assertions"))
            && !call.name().starts_with("assertThat");
        let message = match operands[..] {
            _ if operands.len() <= shape.operand_count() => fluent_description(call),
            [first, second, last]
                if call.name().ends_with("Equals")
                    && has_tolerance([first, second, last], is_last) =>
            {
                None
            }
            _ if is_last && shape != Shape::Fail => operands.pop(),
            _ => Some(operands.remove(0)),
        };
        Some(Self {
            call,
            shape,
            message,
            operands,
        })
    }
}

impl Shape {
    fn of(name: &str) -> Option<Self> {
        let pairs = [
            "assertArrayEquals",
            "assertEquals",
            "assertNotSame",
            "assertSame",
            "assertThat",
        ];
        match name {
            "assertTrue" | "assertFalse" | "assertNull" | "assertNotNull" => Some(Self::Single),
            "fail" => Some(Self::Fail),
            _ if name.starts_with("assertThrows") => Some(Self::Throws),
            _ => pairs
                .iter()
                .any(|pair| name.starts_with(pair))
                .then_some(Self::Pair),
        }
    }

    pub fn operand_count(self) -> usize {
        match self {
            Self::Fail => 0,
            Self::Single => 1,
            Self::Pair | Self::Throws => 2,
        }
    }
}

/// The calls after `assertThat(value)`, such as `isEqualTo(1)`.
pub fn chained_calls(call: Call<'_>) -> impl Iterator<Item = Call<'_>> {
    let next = |link: &Call<'_>| link.node.role() == "object";
    let chain = std::iter::successors(Some(call), move |link| {
        if next(link) {
            Call::from_node(link.node.parent()?)
        } else {
            None
        }
    });
    chain.skip(1)
}

pub fn is_description(link: &Call) -> bool {
    matches!(
        link.name(),
        "as" | "describedAs" | "withFailMessage" | "overridingErrorMessage"
    )
}

fn fluent_description(call: Call<'_>) -> Option<Node<'_>> {
    chained_calls(call)
        .filter(is_description)
        .find_map(|link| link.arguments().next())
}

/// Whether three arguments are two numbers and a tolerance, and not two values and a message.
/// The types that the file declares decide, and names only where it declares none.
fn has_tolerance([first, second, last]: [Node; 3], message_is_last: bool) -> bool {
    let kinds = [first, second, last].map(ValueKind::of);
    if kinds.contains(&ValueKind::Text) || kinds[2] == ValueKind::Other {
        return false;
    }
    let is_named_so = has_word(last, &TOLERANCE_WORDS);
    if message_is_last {
        return kinds[2].is_number() || is_named_so;
    }
    match kinds {
        // A message would stand here, and this is no text.
        [
            ValueKind::Whole | ValueKind::Fractional | ValueKind::Other,
            ..,
        ] => true,
        _ if has_word(first, &MESSAGE_WORDS) => false,
        [_, ValueKind::Fractional, _] | [.., ValueKind::Fractional] => true,
        [_, ValueKind::Whole, _] => false,
        _ => is_number(last) || is_named_so,
    }
}

/// In the name of a variable or of the method that is called.
fn has_word(argument: Node, wanted: &[&str]) -> bool {
    let name = match argument.kind() {
        "identifier" => argument.text(),
        "field_access" => argument.field("field").map_or("", Node::text),
        _ => argument.name(),
    };
    words::lower(name)
        .iter()
        .any(|word| wanted.contains(&word.as_str()))
}

/// A numeral, with or without a sign, a cast and brackets.
pub fn is_number(argument: Node) -> bool {
    let argument = argument.bare();
    let numeral = match argument.field("operand") {
        Some(operand) if argument.text().starts_with(['-', '+']) => operand.bare(),
        _ => argument,
    };
    numeral.kind().ends_with("_integer_literal")
        || numeral.kind().ends_with("_floating_point_literal")
}
