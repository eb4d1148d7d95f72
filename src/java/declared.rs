//! What one file says of the types of its expressions, for code that has no class path to ask.

use super::{Call, Method, Node, Variable, simple_type};

/// The kinds of value that tell a message from an operand or a tolerance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ValueKind {
    Text,
    Whole,
    Fractional,
    /// A known type that is none of these.
    Other,
    Unknown,
}

/// The simple name of a variable's type, or of the type that one of the file's own methods returns.
pub fn declared_type(expression: Node<'_>) -> Option<&str> {
    declaration_of(expression)?.0.map(simple_type)
}

/// The value that a variable is declared with.
pub fn declared_value(expression: Node<'_>) -> Option<Node<'_>> {
    declaration_of(expression)?.1
}

impl ValueKind {
    pub fn of(expression: Node) -> Self {
        let expression = expression.unwrapped();
        let of_field = |role| expression.field(role).map_or(Self::Unknown, Self::of);
        match expression.kind() {
            "string_literal" => Self::Text,
            "character_literal" | "true" | "false" | "class_literal" | "lambda_expression"
            | "method_reference" => Self::Other,
            "array_creation_expression" => Self::Other,
            kind if kind.ends_with("_integer_literal") => Self::Whole,
            kind if kind.ends_with("_floating_point_literal") => Self::Fractional,
            "cast_expression" | "object_creation_expression" => {
                expression.field("type").map_or(Self::Unknown, |written| {
                    Self::of_type(simple_type(written.text()))
                })
            }
            "unary_expression" => of_field("operand"),
            "ternary_expression" => of_field("consequence"),
            "binary_expression" => Self::of_operation(expression),
            _ => Self::of_name_or_call(expression),
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Whole | Self::Fractional)
    }

    fn of_type(name: &str) -> Self {
        match name {
            "String" => Self::Text,
            "byte" | "short" | "int" | "long" | "Byte" | "Short" | "Integer" | "Long" => {
                Self::Whole
            }
            "float" | "double" | "Float" | "Double" => Self::Fractional,
            "var" => Self::Unknown,
            _ => Self::Other,
        }
    }

    fn of_operation(operation: Node) -> Self {
        let operands: Vec<_> = operation.named_children().map(Self::of).collect();
        match operation.field("operator").map_or("", Node::kind) {
            "+" if operands.contains(&Self::Text) => Self::Text,
            "+" if operands.contains(&Self::Unknown) => Self::Unknown,
            "+" | "-" | "*" | "/" | "%" if operands.iter().all(|kind| *kind == Self::Whole) => {
                Self::Whole
            }
            "+" | "-" | "*" | "/" | "%" => Self::Fractional,
            _ => Self::Other,
        }
    }

    fn of_name_or_call(expression: Node) -> Self {
        match declaration_of(expression) {
            // A value that stands before its use cannot lead back to it.
            Some((Some("var"), Some(value))) if value.range().end <= expression.range().start => {
                return Self::of(value);
            }
            Some((Some(written), _)) => return Self::of_type(simple_type(written)),
            _ => {}
        }
        let call = Call::from_node(expression);
        match call.map_or(("", ""), |call| (call.receiver_text(), call.name())) {
            ("String", "valueOf" | "join" | "format")
            | (_, "toString" | "formatted" | "getMessage") => Self::Text,
            (
                _,
                "size" | "length" | "indexOf" | "hashCode" | "ordinal" | "intValue" | "longValue",
            ) => Self::Whole,
            (_, "doubleValue" | "floatValue") | ("Math", "ulp" | "pow" | "sqrt") => {
                Self::Fractional
            }
            _ if expression
                .field("field")
                .is_some_and(|field| field.text() == "length") =>
            {
                Self::Whole
            }
            _ if ["Double.", "Float.", "Math.PI", "Math.E"]
                .iter()
                .any(|start| expression.text().starts_with(start))
                && call.is_none() =>
            {
                Self::Fractional
            }
            _ => Self::Unknown,
        }
    }
}

/// The type as written, and the first value, of what a name or a call on `this` refers to. The
/// nearest scope wins.
fn declaration_of(expression: Node<'_>) -> Option<(Option<&str>, Option<Node<'_>>)> {
    if let Some(call) = Call::from_node(expression).filter(|call| call.is_on_this()) {
        let members = expression
            .ancestors()
            .filter(|scope| scope.role() == "body")
            .flat_map(Node::children);
        let method = members
            .filter_map(Method::from_node)
            .find(|method| method.name() == call.name())?;
        return Some((method.node.field("type").map(Node::text), None));
    }
    let is_own_field = expression
        .field("object")
        .is_some_and(|object| object.kind() == "this");
    let name = if is_own_field {
        expression.field("field")?
    } else {
        expression
    };
    if name.kind() != "identifier" {
        return None;
    }
    let declared = expression
        .ancestors()
        .flat_map(declarations_in)
        .find(|node| node.name() == name.text())?;
    Some(match Variable::from_node(declared) {
        Some(variable) => (Some(variable.type_text()), variable.value()),
        None => (declared.field("type").map(Node::text), None),
    })
}

/// The variables, fields and parameters that a node declares for the code within it.
fn declarations_in(scope: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let lists = [
        "local_variable_declaration",
        "field_declaration",
        "formal_parameters",
        "resource_specification",
    ];
    let listed = scope
        .children()
        .filter(move |child| lists.contains(&child.kind()))
        .flat_map(Node::named_children);
    listed.chain((scope.kind() == "enhanced_for_statement").then_some(scope))
}
