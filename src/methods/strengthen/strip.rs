//! A suite without its assertions, to see how much of their work can be won back.

use crate::{
    analysis::asserts::suggestions::assertion_in,
    java::{Node, Suite},
};

/// The calls inside them stay. So does an assertion that runs code of its own, such as
/// `assertThrows`.
pub fn strip(suite: &Suite) -> String {
    let text = suite.source.text();
    let mut stripped = String::new();
    let mut done = 0;
    for statement in suite.tests.iter().flat_map(|test| test.node.descendants()) {
        let runs_code = |node: Node| {
            matches!(
                node.kind(),
                "lambda_expression" | "method_reference" | "class_body"
            )
        };
        let Some(assertion) = assertion_in(statement) else {
            continue;
        };
        if statement.descendants().any(runs_code) {
            continue;
        }
        if statement.range().start < done {
            continue;
        }
        let is_outermost =
            |call: &Node| call.ancestors().find(|outer| outer.is_call()) == Some(assertion.node);
        let calls = assertion
            .arguments()
            .flat_map(Node::descendants)
            .filter(|node| node.is_call())
            .filter(is_outermost);
        let before = &text[done..statement.range().start];
        let gap = &before[before
            .rfind('\n')
            .filter(|&at| before[at..].trim().is_empty())
            .unwrap_or(before.len())..];
        let kept = calls
            .map(|call| format!("{gap}{};", call.text()))
            .collect::<String>();
        let is_in_block = statement
            .parent()
            .is_some_and(|parent| parent.kind() == "block");
        stripped += &before[..before.len() - gap.len()];
        stripped += &if is_in_block {
            kept
        } else {
            format!("{{{kept}}}")
        };
        done = statement.range().end;
    }
    stripped + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::java::Source;

    #[test]
    fn assertions_go_and_their_calls_stay() {
        let around = |body: &str| format!("class T {{ @Test void t() {{{body}\n}} }}");
        let body = "\n a();\n assertEquals(b(c()), d().length);\n assertNull(x);\n if (y) fail();\n assertThrows(E.class, () -> e());";
        let stripped = strip(&Suite::of(&Source::parse_valid(around(body)).unwrap()));
        assert_eq!(
            stripped,
            around("\n a();\n b(c());\n d();\n if (y) {}\n assertThrows(E.class, () -> e());")
        );
    }
}
