//! JUnit 4's assertions in JUnit 5, which takes the message last.

use super::{Changes, Refusal};
use crate::java::{Call, Node, ValueKind};

/// The methods of `org.junit.Assert`.
pub(super) const NAMES: [&str; 12] = [
    "assertArrayEquals",
    "assertEquals",
    "assertFalse",
    "assertNotEquals",
    "assertNotNull",
    "assertNotSame",
    "assertNull",
    "assertSame",
    "assertThat",
    "assertThrows",
    "assertTrue",
    "fail",
];

pub(super) fn translate(call: Call, changes: &mut Changes) -> Result<(), Refusal> {
    if call.name() == "assertThat" {
        return Err("JUnit 5 has no assertThat".into());
    }
    if let Some(receiver) = call.receiver() {
        let assertions = changes.jupiter("Assertions");
        changes.replace(receiver.range(), assertions);
    }
    let arguments: Vec<_> = call.arguments().collect();
    if let [message, second, ..] = arguments[..]
        && starts_with_message(call, &arguments)?
    {
        let end = arguments[arguments.len() - 1].range().end;
        changes.replace(message.range().start..second.range().start, "");
        changes.replace(end..end, format!(", {}", message.text()));
    }
    Ok(())
}

fn starts_with_message(call: Call, arguments: &[Node]) -> Result<bool, Refusal> {
    let operands = match call.name() {
        "assertTrue" | "assertFalse" | "assertNull" | "assertNotNull" => 1,
        _ => 2,
    };
    // Of three arguments, the third may be a tolerance. Then all three are numbers, or the first
    // two are arrays.
    let &[first, second, third] = arguments else {
        return Ok(arguments.len() > operands);
    };
    if !call.name().ends_with("Equals") {
        return Ok(true);
    }
    match [first, second, third].map(ValueKind::of) {
        [ValueKind::Text, ..]
        | [_, ValueKind::Text, _]
        | [.., ValueKind::Text | ValueKind::Other] => Ok(true),
        [
            ValueKind::Whole | ValueKind::Fractional | ValueKind::Other,
            ..,
        ] => Ok(false),
        // JUnit 4 has no assertion of a message and two fractions alone that can pass.
        [.., ValueKind::Fractional] if call.name() != "assertNotEquals" => Ok(false),
        _ => Err(format!(
            "line {}: the first argument of {} may be a message or a number",
            call.node.line(),
            call.name()
        )),
    }
}
