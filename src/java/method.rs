//! Method declarations, calls and variables.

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
        matches!(
            node.kind(),
            "method_declaration" | "constructor_declaration" | "compact_constructor_declaration"
        )
        .then_some(Self { node })
    }

    pub fn name(self) -> &'a str {
        self.node.name()
    }

    pub fn parameter_count(self) -> usize {
        self.node
            .field("parameters")
            .map_or(0, |list| list.named_children().count())
    }

    pub fn body(self) -> Option<Node<'a>> {
        self.node.field("body")
    }

    /// The statements directly in its body.
    pub fn statements(self) -> impl Iterator<Item = Node<'a>> {
        self.body()
            .into_iter()
            .flat_map(Node::children)
            .filter(|node| node.is_named() && !node.is_comment() || node.kind() == ";")
    }

    pub fn javadoc(self) -> Option<Node<'a>> {
        self.node
            .preceding()
            .filter(|node| node.is_comment() && node.text().starts_with("/**"))
    }

    /// The named type that declares it; `None` in an anonymous class.
    pub fn owner(self) -> Option<Node<'a>> {
        let mut bodies = self
            .node
            .ancestors()
            .skip_while(|node| node.kind() == "enum_body_declarations");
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

    pub fn receiver(self) -> Option<Node<'a>> {
        self.node.field("object")
    }

    /// The receiver's text; empty if there is none.
    pub fn receiver_text(self) -> &'a str {
        self.receiver().map_or("", Node::text)
    }

    pub fn is_on_this(self) -> bool {
        matches!(self.receiver_text(), "" | "this")
    }

    /// The variable that it asserts to equal a string, and that therefore is not null.
    pub fn variable_compared_with_a_text(self) -> Option<&'a str> {
        match self.arguments().collect::<Vec<_>>()[..] {
            [expected, actual] if expected.kind() == "string_literal" && actual.is_variable() => {
                (self.name() == "assertEquals").then(|| actual.text())
            }
            _ => None,
        }
    }

    pub fn arguments(self) -> impl Iterator<Item = Node<'a>> {
        self.node.arguments()
    }

    /// `fail`, or any name that starts with `assert`, whatever the receiver.
    pub fn is_assertion(self) -> bool {
        let name = self.name();
        name.starts_with("assert") || name == "fail"
    }
}

/// A field, a local variable or a resource of a `try`.
#[derive(Clone, Copy)]
pub struct Variable<'a> {
    pub node: Node<'a>,
}

impl<'a> Variable<'a> {
    pub fn from_node(node: Node<'a>) -> Option<Self> {
        (node.kind() == "variable_declarator"
            || node.kind() == "resource" && node.field("type").is_some())
        .then_some(Self { node })
    }

    pub fn name(self) -> &'a str {
        self.node.name()
    }

    pub fn value(self) -> Option<Node<'a>> {
        self.node.field("value")
    }

    /// Its type as written.
    pub fn type_text(self) -> &'a str {
        self.node
            .field("type")
            .or_else(|| self.node.parent()?.field("type"))
            .map_or("", Node::text)
    }
}

/// A type as written, without its package, outer classes and type arguments.
pub fn simple_type(written: &str) -> &str {
    written
        .split('<')
        .next()
        .and_then(|raw| raw.rsplit('.').next())
        .unwrap_or(written)
        .trim()
}
