//! Sonar's cognitive complexity, summed over a file's methods and constructors.
//!
//! Known miss: recursion through another method or an overload of the same arity, which needs
//! types.

use rustc_hash::FxHashMap;

use super::logical_operator;
use crate::java::{Call, Method, Node, Source};

pub fn cognitive(source: &Source) -> u64 {
    let mut overloads = FxHashMap::<_, u32>::default();
    let signature = |method: Method<'_>| {
        (
            method.owner().map(|owner| owner.range().start),
            method.name().to_owned(),
            method.parameter_count(),
        )
    };
    for method in source.outermost_methods() {
        *overloads.entry(signature(method)).or_default() += 1;
    }
    let recursion = |method| u64::from(overloads[&signature(method)] == 1 && calls_itself(method));
    source
        .outermost_methods()
        .map(|method| recursion(method) + method.body().map_or(0, |body| points(body, 0)))
        .sum()
}

/// A call in a class within the method, or on another object, is of a namesake.
fn calls_itself(method: Method) -> bool {
    let is_another_class = |node: Node| node.kind() == "class_body" || node.is_type_declaration();
    let mut calls = method
        .node
        .descendants_outside(is_another_class)
        .filter_map(Call::from_node);
    let is_of_itself = |call: Call| {
        let names_own_class = method
            .owner()
            .is_some_and(|owner| owner.name() == call.receiver_text());
        let is_own = call.is_on_this() || names_own_class;
        is_own
            && call.name() == method.name()
            && call.arguments().count() == method.parameter_count()
    };
    method.node.kind() == "method_declaration" && calls.any(is_of_itself)
}

fn points(node: Node, nesting: u64) -> u64 {
    let children = |is_deeper: fn(&str) -> bool| {
        node.named_children()
            .map(|child| points(child, nesting + u64::from(is_deeper(child.role()))))
            .sum::<u64>()
    };
    match node.kind() {
        _ if node.is_leaf() => 0,
        "if_statement" => {
            let is_else_if = node.role() == "alternative";
            let alternative = node
                .field("alternative")
                .map_or(0, |branch| match branch.kind() {
                    "if_statement" => points(branch, nesting),
                    _ => 1 + points(branch, nesting + 1),
                });
            let part = |role, nesting| node.field(role).map_or(0, |part| points(part, nesting));
            1 + if is_else_if
                && node
                    .parent()
                    .is_some_and(|parent| parent.kind() == "if_statement")
            {
                0
            } else {
                nesting
            } + part("condition", nesting)
                + part("consequence", nesting + 1)
                + alternative
        }
        "for_statement"
        | "enhanced_for_statement"
        | "while_statement"
        | "do_statement"
        | "catch_clause"
        | "switch_expression"
        | "ternary_expression" => {
            1 + nesting + children(|role| matches!(role, "body" | "consequence" | "alternative"))
        }
        "lambda_expression" | "method_declaration" | "constructor_declaration" => {
            children(|role| role == "body")
        }
        "break_statement" | "continue_statement" => node.named_children().count() as u64,
        _ if logical_operator(node).is_some() => {
            let mut operators = Vec::new();
            let in_operands = flatten(node, nesting, &mut operators);
            operators.dedup();
            in_operands + operators.len() as u64
        }
        _ => children(|_| false),
    }
}

/// Lists a boolean expression's operators from left to right, and returns the points of its
/// operands.
fn flatten(node: Node, nesting: u64, operators: &mut Vec<&'static str>) -> u64 {
    let node = node.unwrapped();
    let (Some(operator), Some(left), Some(right)) = (
        logical_operator(node),
        node.field("left"),
        node.field("right"),
    ) else {
        return points(node, nesting);
    };
    let on_the_left = flatten(left, nesting, operators);
    operators.push(operator);
    on_the_left + flatten(right, nesting, operators)
}

#[cfg(test)]
mod tests {
    use super::{super::in_method, *};

    #[test]
    fn it_follows_sonars_rules() {
        for (body, expected) in [
            ("for (;;) { while (a) { if (b) { } } }", 6),
            (
                "for (;;) { if (a) { } else if (b) { if (c) { } } else { } }",
                8,
            ),
            ("x = a && b && c || d || e && f;", 3),
            ("x = a && !(b && c);", 2),
            ("switch (a) { case 1: case 2: b = c ? 1 : 2; }", 3),
            ("run(() -> { if (a) { } });", 2),
            ("out: for (;;) { continue out; }", 2),
            ("try { if (a) { } } catch (E e) { if (b) { } }", 4),
            ("m(); m(); other.m();", 1),
            ("other.m(); this.other.m(); super.m(); other().m();", 0),
            (
                "new B() { void n() { m(); } }; enum C { D; void n() { m(); } } interface E { default void n() { m(); } }",
                0,
            ),
        ] {
            assert_eq!(cognitive(&in_method(body)), expected, "{body}");
        }
    }
}
