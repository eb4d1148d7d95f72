//! Three measures of how much there is to follow in a file.
//! They never look beyond that file.

mod cctr;
mod cognitive;
mod cyclomatic;

pub use self::{cctr::cctr, cognitive::cognitive, cyclomatic::cyclomatic};
use crate::java::Node;

/// `&&` or `||`, if the node is such an expression.
fn logical_operator(node: Node) -> Option<&'static str> {
    (node.kind() == "binary_expression")
        .then(|| node.field("operator"))
        .flatten()
        .map(Node::kind)
        .filter(|operator| matches!(*operator, "&&" | "||"))
}

#[cfg(test)]
fn in_method(body: &str) -> crate::java::Source {
    crate::java::Source::parse_valid(format!("class A {{ void m() {{ {body} }} }}")).unwrap()
}
