//! Cyclomatic complexity as PMD 7 counts it, summed over every method and constructor of a file.

use super::logical_operator;
use crate::java::{Node, Source};

pub fn cyclomatic(source: &Source) -> u64 {
    // To PMD, the elements of an annotation type are methods too.
    let elements = source
        .declarations()
        .filter(|node| node.kind() == "annotation_type_element_declaration");
    elements.count() as u64
        + source
            .methods()
            // PMD does not take a record's compact constructor for an operation.
            .filter(|method| method.node.kind() != "compact_constructor_declaration")
            .map(|method| {
                1 + own_nodes(method.node)
                    .filter(|node| !node.is_leaf())
                    .map(decisions)
                    .sum::<u64>()
            })
            .sum::<u64>()
}

/// A lambda adds nothing, and the methods of an inner class count on their own.
fn own_nodes(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.descendants_outside(|inner| {
        matches!(inner.kind(), "lambda_expression" | "class_body") || inner.is_type_declaration()
    })
}

fn decisions(node: Node) -> u64 {
    let in_condition = || node.field("condition").map_or(0, operators);
    match node.kind() {
        "if_statement" | "for_statement" | "while_statement" | "do_statement"
        | "ternary_expression" => 1 + in_condition(),
        "enhanced_for_statement" | "catch_clause" | "throw_statement" => 1,
        "switch_expression" => in_condition(),
        "switch_label" => alternatives(node),
        _ => 0,
    }
}

/// PMD counts the constants of a label. A pattern is none, and a label with `default` counts
/// nothing.
fn alternatives(label: Node) -> u64 {
    if label.tokens().any(|token| token.text() == "default") {
        return 0;
    }
    label
        .named_children()
        .filter(|part| !matches!(part.kind(), "guard" | "pattern"))
        .count() as u64
}

fn operators(condition: Node) -> u64 {
    let condition = condition.unwrapped();
    match condition.kind() {
        "ternary_expression" => 2 + condition.named_children().map(operators).sum::<u64>(),
        _ => own_nodes(condition).filter_map(logical_operator).count() as u64,
    }
}

#[cfg(test)]
mod tests {
    use super::{super::in_method, *};

    #[test]
    fn it_counts_as_pmd_does() {
        for (body, expected) in [
            ("", 1),
            ("if (a && b || c) throw e; else return;", 5),
            ("boolean d = a && b; assert a || b;", 1),
            ("try { } catch (A | B e) { } finally { }", 2),
            ("switch (a) { case 1, 2 -> b(); default -> c(); }", 3),
            (
                "switch (a) { case B b when c && d -> e(); case F(G g) -> e(); case null -> e(); }",
                2,
            ),
            (
                "switch (a) { case 1 -> b(); case null, default -> c(); }",
                2,
            ),
            ("record B(int c) { B { if (c < 0) throw d; } }", 1),
            ("if (a ? b && c : d) { }", 6),
            ("run(() -> { if (a) { } });", 1),
            ("new B() { void n() { for (C c : d) { } } };", 3),
        ] {
            assert_eq!(cyclomatic(&in_method(body)), expected, "{body}");
        }
        assert_eq!(
            cyclomatic(&Source::parse("@interface A { int b(); int c() default 1; }").unwrap()),
            2
        );
    }
}
