//! Tells the message of a JUnit assertion from what it checks.

use crate::java::{Call, Node};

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
        let (shape, mut operands): (_, Vec<_>) = (Shape::of(call.name())?, call.arguments().collect());
        let message = (operands.len() > shape.operand_count()).then(|| operands.remove(0));
        Some(Self { call, shape, message, operands })
    }

    /// JUnit 5 takes the message last, JUnit 3 and 4 first, and AssertJ in a later call.
    pub fn as_intended(call: Call<'a>, is_junit_5: bool) -> Option<Self> {
        let shape = match call.name() {
            "assertNotEquals" | "assertIterableEquals" | "assertLinesMatch" | "assertInstanceOf" => Shape::Pair,
            "assertDoesNotThrow" => Shape::Single,
            name => Shape::of(name)?,
        };
        let mut operands: Vec<_> = call.arguments().collect();
        let is_last =
            (is_junit_5 || call.receiver_text().ends_with("Assertions")) && !call.name().starts_with("assertThat");
        let message = match operands[..] {
            _ if operands.len() <= shape.operand_count() => fluent_description(call),
            [first, _, last]
                if call.name().ends_with("Equals") && is_tolerance(last) && (is_last || !is_text(first)) =>
            {
                None
            }
            _ if is_last && shape != Shape::Fail => operands.pop(),
            _ => Some(operands.remove(0)),
        };
        Some(Self { call, shape, message, operands })
    }
}

impl Shape {
    fn of(name: &str) -> Option<Self> {
        let pairs = ["assertArrayEquals", "assertEquals", "assertNotSame", "assertSame", "assertThat"];
        match name {
            "assertTrue" | "assertFalse" | "assertNull" | "assertNotNull" => Some(Self::Single),
            "fail" => Some(Self::Fail),
            _ if name.starts_with("assertThrows") => Some(Self::Throws),
            _ => pairs.iter().any(|pair| name.starts_with(pair)).then_some(Self::Pair),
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

fn fluent_description(call: Call<'_>) -> Option<Node<'_>> {
    let next = |call: &Call<'_>| call.node.role() == "object";
    let chain =
        std::iter::successors(Some(call), |link| link.node.parent().filter(|_| next(link)).and_then(Call::from_node));
    chain
        .filter(|link| matches!(link.name(), "as" | "describedAs" | "withFailMessage"))
        .find_map(|link| link.arguments().next())
}

fn is_tolerance(argument: Node) -> bool {
    let is_name = matches!(argument.kind(), "identifier" | "field_access");
    is_number(argument) || is_name && mentions(argument, &["delta", "eps", "tol", "precision", "accuracy"])
}

fn is_text(argument: Node) -> bool {
    match argument.kind() {
        "string_literal" => true,
        "binary_expression" => argument.named_children().any(is_text),
        "method_invocation" => matches!(argument.name(), "format" | "toString"),
        _ => mentions(argument, &["msg", "message"]),
    }
}

fn mentions(node: Node, words: &[&str]) -> bool {
    let text = node.text().to_lowercase();
    words.iter().any(|word| text.contains(word))
}

/// A numeral, with or without a sign and brackets.
pub fn is_number(argument: Node) -> bool {
    let argument = argument.unwrapped();
    let numeral = argument.field("operand").filter(|_| argument.text().starts_with(['-', '+'])).unwrap_or(argument);
    numeral.kind().ends_with("_integer_literal") || numeral.kind().ends_with("_floating_point_literal")
}
