//! Method declarations and calls.

use super::Node;

/// A method or constructor.
#[derive(Clone, Copy)]
pub struct Method<'a> {
    pub node: Node<'a>,
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub node: Node<'a>,
}

impl<'a> Method<'a> {
    pub fn from_node(node: Node<'a>) -> Option<Self> {
        matches!(node.kind(), "method_declaration" | "constructor_declaration" | "compact_constructor_declaration")
            .then_some(Self { node })
    }

    pub fn name(self) -> &'a str {
        self.node.name()
    }

    pub fn parameter_count(self) -> usize {
        self.node.field("parameters").map_or(0, |list| list.named_children().count())
    }

    /// The named type that declares it; `None` in an anonymous class.
    pub fn owner(self) -> Option<Node<'a>> {
        let mut bodies = self.node.ancestors().skip_while(|node| node.kind() == "enum_body_declarations");
        bodies.nth(1).filter(|owner| owner.is_type_declaration())
    }
}

impl<'a> Call<'a> {
    pub fn from_node(node: Node<'a>) -> Option<Self> {
        (node.kind() == "method_invocation").then_some(Self { node })
    }

    pub fn name(self) -> &'a str {
        self.node.name()
    }

    /// `fail`, or any name that starts with `assert`, whatever the receiver.
    pub fn is_assertion(self) -> bool {
        let name = self.name();
        name.starts_with("assert") || name == "fail"
    }
}
