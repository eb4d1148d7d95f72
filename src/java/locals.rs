//! A method's local variables: where each is used, and what it is known to hold.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Method, Node, Variable, simple_type};

const COLLECTIONS: [&str; 12] = [
    "ArrayList",
    "LinkedList",
    "Vector",
    "Stack",
    "HashMap",
    "TreeMap",
    "LinkedHashMap",
    "Hashtable",
    "Properties",
    "HashSet",
    "TreeSet",
    "LinkedHashSet",
];
/// Chains of variables are followed this far.
pub(super) const MAX_STEPS: usize = 50;

pub struct Locals<'a>(IndexMap<&'a str, Local<'a>, FxBuildHasher>);

pub struct Local<'a> {
    pub variable: Variable<'a>,
    /// In source order, without the declaration.
    pub uses: Vec<Node<'a>>,
    /// It is assigned again, or another variable has its name.
    pub varies: bool,
}

/// What an expression is where it stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Value<'a> {
    Null,
    Flag(bool),
    Number(f64),
    /// As written between the quotes.
    Text(&'a str),
    Character(&'a str),
    /// An array without elements, or a collection that nothing has touched.
    Empty,
    /// An array of objects that nothing has filled.
    Nulls,
    Mock,
    /// A field in capitals, by its name.
    Constant(&'a str),
    Unknown,
}

impl<'a> Locals<'a> {
    pub fn of(method: Method<'a>) -> Self {
        let mut locals = IndexMap::<_, Local, _>::default();
        for node in method.node.descendants() {
            if let Some(variable) = Variable::from_node(node) {
                let new = Local {
                    variable,
                    uses: Vec::new(),
                    varies: false,
                };
                locals
                    .entry(variable.name())
                    .and_modify(|twin| twin.varies = true)
                    .or_insert(new);
            } else if let Some(local) = node
                .is_variable()
                .then(|| locals.get_mut(node.text()))
                .flatten()
            {
                let parent = node.parent().map_or("", Node::kind);
                local.varies |= parent == "update_expression"
                    || parent == "assignment_expression" && node.role() == "left";
                local.uses.extend((node.role() != "name").then_some(node));
            }
        }
        Self(locals)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Local<'a>> {
        self.0.values()
    }

    pub fn named(&self, name: &str) -> Option<&Local<'a>> {
        self.0.get(name)
    }

    /// The variable that an expression is, inside any brackets and casts.
    pub fn behind(&self, expression: Node) -> Option<&Local<'a>> {
        self.0.get(
            Some(expression.bare())
                .filter(|node| node.kind() == "identifier")?
                .text(),
        )
    }

    /// The expression that gave this one its value, through variables that never change.
    pub fn origin(&self, expression: Node<'a>) -> Node<'a> {
        let earlier = |node: &Node<'a>| {
            Some(
                self.behind(*node)
                    .filter(|local| !local.varies)?
                    .variable
                    .value()?
                    .bare(),
            )
        };
        std::iter::successors(Some(expression.bare()), earlier)
            .take(MAX_STEPS)
            .last()
            .unwrap_or(expression)
    }

    pub fn value(&self, expression: Node<'a>) -> Value<'a> {
        let origin = self.origin(expression);
        let inside = || {
            origin
                .text()
                .get(1..origin.text().len() - 1)
                .unwrap_or_default()
        };
        let is_untouched = || {
            let Some(local) = self.behind(expression) else {
                return true;
            };
            let statement = expression.ancestors().find(|node| {
                node.kind().ends_with("_statement") || node.kind().ends_with("_declaration")
            });
            local.variable.value().map(Node::bare) == Some(origin)
                && local
                    .uses
                    .iter()
                    .all(|used| statement.is_some_and(|statement| used.index() > statement.index()))
        };
        match origin.kind() {
            "null_literal" => Value::Null,
            "true" | "false" => Value::Flag(origin.kind() == "true"),
            "string_literal" => Value::Text(inside()),
            "character_literal" => Value::Character(inside()),
            "method_invocation" if origin.name() == "mock" => Value::Mock,
            "method_invocation" if origin.name() == "valueOf" && is_box(origin.field("object")) => {
                self.boxed(origin)
            }
            "object_creation_expression" if is_box(origin.field("type")) => self.boxed(origin),
            "object_creation_expression" => {
                let is_collection = origin
                    .field("type")
                    .is_some_and(|class| COLLECTIONS.contains(&simple_type(class.text())));
                let is_bare =
                    origin.named_children().count() == 2 && origin.arguments().next().is_none();
                if is_collection && is_bare && is_untouched() {
                    Value::Empty
                } else {
                    Value::Unknown
                }
            }
            "array_creation_expression" => {
                let length = origin
                    .field("dimensions")
                    .and_then(|first| number(first.named_children().next()?));
                let holds_objects = origin
                    .field("type")
                    .is_some_and(|element| element.kind().contains("type_identifier"));
                match (length, origin.field("value")) {
                    (Some(0.0), _) => Value::Empty,
                    (_, Some(items)) if items.named_children().next().is_none() => Value::Empty,
                    (Some(_), _) if holds_objects && is_untouched() => Value::Nulls,
                    _ => Value::Unknown,
                }
            }
            "field_access" => {
                let name = origin.field("field").map_or("", Node::text);
                if name.contains(char::is_lowercase) {
                    Value::Unknown
                } else {
                    Value::Constant(name)
                }
            }
            _ => number(origin).map_or(Value::Unknown, Value::Number),
        }
    }

    /// `Integer.valueOf("3")` is no text, and a variable in a box is not followed.
    fn boxed(&self, boxing: Node<'a>) -> Value<'a> {
        let inner = boxing.arguments().next().filter(|inner| {
            inner.bare().field("arguments").is_none() && self.behind(*inner).is_none()
        });
        match inner.map(|inner| self.value(inner)) {
            Some(value @ (Value::Number(_) | Value::Flag(_) | Value::Character(_))) => value,
            _ => Value::Unknown,
        }
    }
}

fn is_box(class: Option<Node>) -> bool {
    let boxes = [
        "Boolean",
        "Byte",
        "Character",
        "Short",
        "Integer",
        "Long",
        "Float",
        "Double",
    ];
    class.is_some_and(|class| boxes.contains(&simple_type(class.text())))
}

pub fn number(expression: Node) -> Option<f64> {
    let bare = expression.bare();
    let numeral = if bare.text().starts_with('-') {
        bare.field("operand").map(Node::bare)
    } else {
        None
    };
    let (sign, numeral) = numeral.map_or((1.0, bare), |numeral| (-1.0, numeral));
    let written = numeral.text().replace('_', "");
    let (radix, prefix) = match numeral.kind() {
        "hex_integer_literal" => (16, "0x"),
        "octal_integer_literal" => (8, "0"),
        "binary_integer_literal" => (2, "0b"),
        kind if kind.starts_with("decimal_") => {
            let digits = written.trim_end_matches(['l', 'L', 'f', 'F', 'd', 'D']);
            return digits.parse().ok().map(|value: f64| sign * value);
        }
        _ => return None,
    };
    let digits = written[prefix.len()..].trim_end_matches(['l', 'L']);
    let bits = u64::from_str_radix(digits, radix).ok()?;
    // The highest bit of such a literal is its sign.
    let value = if written.ends_with(['l', 'L']) {
        bits as i64
    } else {
        i64::from(bits as i32)
    };
    Some(sign * value as f64)
}
