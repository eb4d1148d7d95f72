//! The string and number parameters of a source file, each with what its surroundings say of it.

use indexmap::IndexSet;

use super::Kind;
use crate::java::{
    Method, Node, Source, simple_type,
    symbols::{innermost_name, parameter_type},
};

const NUMBERS: [&str; 12] = [
    "byte", "short", "int", "long", "float", "double", "Byte", "Short", "Integer", "Long", "Float",
    "Double",
];

#[derive(Clone)]
pub struct Parameter {
    /// A binary name.
    pub class: String,
    /// For a constructor, its class's simple name.
    pub method: String,
    pub is_constructor: bool,
    pub is_private: bool,
    /// Those of all the method's parameters.
    pub types: Vec<String>,
    pub position: usize,
    pub name: String,
    pub kind: Kind,
    /// The method with its Javadoc.
    pub code: String,
    /// Its own `@param` text.
    pub(super) javadoc: String,
    pub(super) operators: Vec<String>,
    pub(super) meets_hexadecimal: bool,
    /// The calls that take it first, as `name` and as `Receiver.name`.
    pub(super) uses: Vec<String>,
    /// The fields that it is stored in.
    pub(super) fields: Vec<String>,
}

impl Parameter {
    pub fn all_in(source: &Source) -> Vec<Self> {
        let mut found = Vec::new();
        for (method, class) in source
            .methods()
            .filter_map(|method| Some((method, binary_name(method.owner()?, source)?)))
        {
            let declared = method
                .node
                .field("parameters")
                .into_iter()
                .flat_map(Node::named_children);
            let declared: Vec<_> = declared
                .filter(|node| node.kind() != "receiver_parameter")
                .collect();
            let types: Vec<_> = declared.iter().map(|&node| parameter_type(node)).collect();
            for (position, node) in declared.iter().enumerate() {
                let kind = match &*types[position] {
                    "String" => Kind::String,
                    name if NUMBERS.contains(&name) => Kind::Number,
                    _ => continue,
                };
                found.push(Self::new(
                    method,
                    class.clone(),
                    types.clone(),
                    position,
                    node.name(),
                    kind,
                ));
            }
        }
        found
    }

    fn new(
        method: Method,
        class: String,
        types: Vec<String>,
        position: usize,
        name: &str,
        kind: Kind,
    ) -> Self {
        let javadoc = method.javadoc().map_or("", Node::text);
        let mentions = || {
            method
                .body()
                .into_iter()
                .flat_map(Node::descendants)
                .filter(|it| it.is_variable() && it.text() == name)
        };
        let around = || {
            mentions().filter_map(|it| {
                it.ancestors().find(|it| {
                    !["parenthesized_expression", "cast_expression"].contains(&it.kind())
                })
            })
        };
        // How far bits are shifted is no set of bits.
        let is_distance = |node: Node, sign: &str| {
            (sign.starts_with("<<") || sign.starts_with(">>"))
                && node
                    .field("right")
                    .is_some_and(|it| it.bare().text() == name)
        };
        let operations = || {
            around()
                .filter_map(|node| Some((node, node.field("operator")?.text())))
                .filter(|&(node, sign)| sign != "=" && !is_distance(node, sign))
        };
        let calls = around().filter(|node| {
            node.kind() == "argument_list"
                && node
                    .named_children()
                    .next()
                    .is_some_and(|it| it.bare().text() == name)
        });
        let call_names = |call: Node| match (call.field("type"), call.field("object")) {
            (Some(class), _) => vec![simple_type(class.text()).to_owned()],
            (_, object) => vec![
                call.name().to_owned(),
                format!("{}.{}", object.map_or("", Node::text), call.name()),
            ],
        };
        let stores = around()
            .filter(|node| node.kind() == "assignment_expression")
            .filter_map(|node| node.field("left"));
        Self {
            method: method.name().to_owned(),
            is_constructor: method.node.kind() != "method_declaration",
            is_private: method.node.has_modifier("private"),
            name: name.to_owned(),
            code: format!("{javadoc}\n{}", method.node.text())
                .trim()
                .to_owned(),
            javadoc: param_text(javadoc, name),
            operators: operations()
                .map(|(_, sign)| sign.to_owned())
                .collect::<IndexSet<_>>()
                .into_iter()
                .collect(),
            meets_hexadecimal: operations().any(|(node, _)| {
                node.descendants()
                    .any(|it| it.kind() == "hex_integer_literal")
            }),
            uses: calls
                .filter_map(Node::parent)
                .flat_map(call_names)
                .map(|name| name.to_lowercase())
                .collect(),
            fields: stores
                .map(|left| left.field("field").unwrap_or(left).text().to_owned())
                .collect(),
            class,
            types,
            position,
            kind,
        }
    }

    /// Its Java type; for a box, the primitive.
    pub fn own_type(&self) -> String {
        match &*self.types[self.position] {
            "Integer" => "int".into(),
            "String" => "String".into(),
            number => number.to_lowercase(),
        }
    }

    pub fn simple_class(&self) -> &str {
        innermost_name(&self.class)
    }

    /// Such as `(String,int)`.
    pub fn signature(&self) -> String {
        format!("({})", self.types.join(","))
    }

    pub fn shares_method_with(&self, other: &Self) -> bool {
        (&self.class, &self.method, &self.types) == (&other.class, &other.method, &other.types)
    }
}

/// `None` for a class inside a method, which no test can name.
fn binary_name(class: Node, source: &Source) -> Option<String> {
    class
        .ancestors()
        .all(|node| node.kind() != "block")
        .then(|| source.binary_name(class))
}

fn param_text(javadoc: &str, name: &str) -> String {
    let mut tags = javadoc.split("@param").skip(1).map(|tag| {
        tag.split_whitespace()
            .filter(|word| !["*", "*/"].contains(word))
    });
    let own = tags.find_map(|mut words| (words.next()? == name).then_some(words));
    own.into_iter()
        .flatten()
        .take_while(|word| !word.starts_with('@'))
        .collect::<Vec<_>>()
        .join(" ")
}
