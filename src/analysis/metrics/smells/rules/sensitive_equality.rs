//! Sensitive Equality: a test that compares `toString()` breaks when only the wording changes.
//! tsDetect flags the word inside strings too, and misses a result that is first put in a variable.

use rustc_hash::FxHashSet;

use super::{Finding, View};
use crate::java::{Call, Node};

pub fn check(view: &View) -> Vec<Finding> {
    if view.as_tsdetect {
        let has_the_word = |argument: Node| {
            argument
                .tokens()
                .any(|token| token.text().contains("toString"))
        };
        return view.flag_calls(|call| call.is_assertion() && call.arguments().any(has_the_word));
    }
    view.flag(|test| {
        let texts: FxHashSet<_> = test
            .variables
            .iter()
            .filter(|variable| variable.value().is_some_and(is_to_string))
            .map(|variable| variable.name())
            .collect();
        let is_sensitive = move |node: Node| {
            is_to_string(node)
                || node.kind() == "identifier"
                    && node.role() != "name"
                    && texts.contains(node.text())
        };
        let assertions = test.assertions.iter().filter(move |assertion| {
            assertion
                .operands
                .iter()
                .any(|operand| operand.descendants().any(&is_sensitive))
        });
        assertions.map(|assertion| assertion.call.node)
    })
}

fn is_to_string(node: Node) -> bool {
    Call::from_node(node).is_some_and(|call| call.name() == "toString")
}
