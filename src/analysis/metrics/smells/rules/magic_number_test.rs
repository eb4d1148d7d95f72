//! Magic Number Test: a bare number in an assertion does not say what it means.
//! tsDetect flags every test.

use super::{Finding, View};
use crate::java::{
    Call, Node,
    assertion::{Assertion, Shape, chained_calls, is_description, is_number},
};

pub fn check(view: &View) -> Vec<Finding> {
    if view.as_tsdetect {
        return view.flag_whole(|_| true);
    }
    view.flag(|test| {
        test.assertions
            .iter()
            .filter(|assertion| has_number(assertion))
            .map(|assertion| assertion.call.node)
    })
}

fn has_number(assertion: &Assertion) -> bool {
    let call = assertion.call;
    if call.name().starts_with("assertThat") {
        // AssertJ's expected values are in the calls that follow, and Hamcrest's in nested
        // matchers.
        let chained = chained_calls(call)
            .filter(|link| !is_description(link))
            .flat_map(Call::arguments);
        return assertion
            .operands
            .iter()
            .copied()
            .chain(chained)
            .any(holds_number);
    }
    let compares = assertion.shape == Shape::Pair || call.name().ends_with("Null");
    compares
        && assertion
            .operands
            .iter()
            .any(|operand| is_number(*operand) || operand.bare().arguments().any(is_number))
}

/// A numeral, or a call that takes one at any depth.
fn holds_number(value: Node) -> bool {
    is_number(value) || value.bare().arguments().any(holds_number)
}
