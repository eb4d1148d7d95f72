//! Redundant Assertion: it checks a constant, or a value against itself, so the code has no say.
//! tsDetect compares the last two arguments of any `assert…`, so a tolerance or a JUnit 5 message
//! misleads it.

use super::{Finding, View};
use crate::{
    java::Call,
    java::assertion::{Assertion, Shape},
};

pub fn check(view: &View) -> Vec<Finding> {
    if view.as_tsdetect {
        return view.flag_calls(is_redundant_to_tsdetect);
    }
    let is_redundant = |assertion: &&Assertion| match (assertion.shape, &assertion.operands[..]) {
        (Shape::Single, [value]) => {
            matches!(value.unwrapped().kind(), "true" | "false" | "null_literal")
        }
        (Shape::Pair, [expected, actual, ..]) => expected.reads_like(*actual),
        _ => false,
    };
    view.flag(|test| {
        test.assertions
            .iter()
            .filter(is_redundant)
            .map(|assertion| assertion.call.node)
    })
}

fn is_redundant_to_tsdetect(call: Call) -> bool {
    match (call.name(), &call.arguments().collect::<Vec<_>>()[..]) {
        ("assertTrue" | "assertFalse", [last] | [_, last]) => {
            matches!(last.kind(), "true" | "false")
        }
        ("assertNull" | "assertNotNull", [last] | [_, last]) => last.kind() == "null_literal",
        (name, [one, other] | [_, one, other]) => {
            name.starts_with("assert") && one.reads_like(*other)
        }
        _ => false,
    }
}
