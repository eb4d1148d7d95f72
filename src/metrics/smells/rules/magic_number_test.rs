//! Magic Number Test: a bare number in an assertion does not say what it means.
//! tsDetect flags every test.

use super::{Finding, View};
use crate::{
    java::Node,
    metrics::smells::assertion::{Assertion, Shape, is_number},
};

pub fn check(view: &View) -> Vec<Finding> {
    if view.as_tsdetect {
        return view.flag_whole(|_| true);
    }
    let takes_number =
        |operand: &Node| operand.field("arguments").is_some_and(|arguments| arguments.named_children().any(is_number));
    let has_number = |assertion: &&Assertion| {
        let compares = assertion.shape == Shape::Pair || assertion.call.name().ends_with("Null");
        compares && assertion.operands.iter().any(|operand| is_number(*operand) || takes_number(operand))
    };
    view.flag(|test| test.assertions.iter().filter(has_number).map(|assertion| assertion.call.node))
}
