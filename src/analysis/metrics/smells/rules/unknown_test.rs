//! Unknown Test: with no assertion, a test shows only that nothing threw.
//! tsDetect stops flagging a file at its first `@Test(timeout = …)`, and knows only `assert…` and
//! `fail`.

use super::{Finding, View};
use crate::{
    analysis::metrics::smells::view::Body,
    java::{Call, Node, declared_type, declared_value},
};

pub fn check(view: &View) -> Vec<Finding> {
    if view.as_tsdetect {
        let mut has_stopped = false;
        return view.flag_whole(|test| {
            has_stopped |= settings(test).next().is_some();
            !has_stopped && !test.calls.iter().any(|call| call.is_assertion())
        });
    }
    view.flag_whole(|test| {
        !settings(test).any(|setting| setting == "expected")
            && !view.with_helpers(test).into_iter().any(checks_something)
    })
}

/// The names set in a test's `@Test(…)`.
fn settings<'a>(test: &Body<'a>) -> impl Iterator<Item = &'a str> {
    let arguments = test
        .method
        .node
        .annotation(&["Test"])
        .and_then(|annotation| annotation.field("arguments"));
    arguments
        .into_iter()
        .flat_map(Node::children)
        .filter_map(|pair| pair.field("key"))
        .map(Node::text)
}

/// An assertion, the verification of a mock, or an `ExpectedException` rule.
fn checks_something(body: &Body) -> bool {
    let expects = |call: &Call| {
        let names_a_class = call
            .arguments()
            .any(|argument| argument.kind() == "class_literal");
        let is_of_the_rule = call.receiver().and_then(declared_type) == Some("ExpectedException");
        match call.name() {
            "expect" => names_a_class || is_of_the_rule,
            name => ["expectMessage", "expectCause"].contains(&name),
        }
    };
    let refers_to_an_assertion = |reference: Node| {
        let name = reference
            .text()
            .rsplit("::")
            .next()
            .unwrap_or_default()
            .trim();
        name.starts_with("assert") || name == "fail"
    };
    body.calls
        .iter()
        .any(|call| call.is_assertion() || verifies(*call) || expects(call))
        || body
            .of_kinds(&["method_reference"])
            .any(refers_to_an_assertion)
        || body.of_kinds(&["assert_statement"]).next().is_some()
}

/// `verify(mock)`, `then(mock).should()`, and `verify` on an `InOrder` or a static mock. Not
/// `signature.verify()`.
fn verifies(call: Call) -> bool {
    let is_static = |call: Call| call.is_on_this() || call.receiver_text().contains("Mock");
    let Some(receiver) = call.receiver() else {
        return call.name().starts_with("verify");
    };
    if Call::from_node(receiver).is_some_and(|start| start.name() == "then" && is_static(start)) {
        return true;
    }
    let is_declared_so =
        declared_type(receiver).is_some_and(|name| ["InOrder", "MockedStatic"].contains(&name));
    let origin = Call::from_node(declared_value(receiver).unwrap_or(receiver));
    let is_made_so =
        origin.is_some_and(|origin| ["inOrder", "mockStatic"].contains(&origin.name()));
    let is_a_verifier = ["StepVerifier.", "EqualsVerifier."]
        .iter()
        .any(|start| receiver.text().starts_with(start));
    call.name().starts_with("verify")
        && (is_static(call) || is_declared_so || is_made_so || is_a_verifier)
}
