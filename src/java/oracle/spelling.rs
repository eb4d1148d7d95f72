//! Spells an expression so that its wording does not count: names of variables, casts, brackets,
//! packages and the forms of numbers.

use crate::java::{Locals, Node, declared_value, number};

/// Variables are replaced by their values until a spelling is this long.
const LONGEST: usize = 4000;
/// A numeral of more characters may not fit a double.
const LONGEST_NUMERAL: usize = 15;

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// A variable stands for all of the expression that made it.
    Exact,
    /// A variable that a call made stands for the call's name, whatever its arguments.
    Loose,
}

pub struct Speller<'a, 'l> {
    locals: &'l Locals<'a>,
    detail: Detail,
    /// The variables met so far, each with its spelling. Two that are made alike get numbers.
    variables: Vec<(&'a str, String)>,
    open: usize,
    length: usize,
    /// Whether it has met anything whose value a run decides.
    pub is_computed: bool,
    pub names_a_constant: bool,
    pub literals: Vec<String>,
}

impl<'a, 'l> Speller<'a, 'l> {
    pub fn new(locals: &'l Locals<'a>, detail: Detail) -> Self {
        Self {
            locals,
            detail,
            variables: Vec::new(),
            open: 0,
            length: 0,
            is_computed: false,
            names_a_constant: false,
            literals: Vec::new(),
        }
    }

    /// One that has met nothing yet.
    pub fn apart(&self) -> Self {
        Self::new(self.locals, self.detail)
    }

    pub fn origin(&self, expression: Node<'a>) -> Node<'a> {
        self.locals.origin(expression)
    }

    pub fn spell_all(&mut self, nodes: impl IntoIterator<Item = Node<'a>>) -> String {
        let parts: Vec<_> = nodes.into_iter().map(|node| self.spell(node)).collect();
        parts.join(", ")
    }

    pub fn spell(&mut self, node: Node<'a>) -> String {
        let node = without_idle_casts(node);
        self.length += 1;
        if let Some(literal) = literal(node) {
            self.literals.push(literal.clone());
            return literal;
        }
        match node.kind() {
            "identifier" if node.is_variable() => self.spell_name(node),
            "field_access" => self.spell_field(node),
            "scoped_type_identifier" => last_word(node).to_owned(),
            "type_arguments" => String::new(),
            "binary_expression" | "ternary_expression" => format!("({})", self.spell_parts(node)),
            _ if node.is_leaf() => node.text().to_owned(),
            kind => {
                self.is_computed |= node.is_call() || kind.starts_with("array_");
                self.spell_parts(node)
            }
        }
    }

    fn spell_parts(&mut self, node: Node<'a>) -> String {
        let parts = node.children().filter(|part| !part.is_comment());
        parts.map(|part| self.spell(part)).collect()
    }

    fn spell_field(&mut self, access: Node<'a>) -> String {
        let name = last_word(access);
        if is_type_name(name) {
            return name.to_owned();
        }
        self.names_a_constant |= is_constant_name(name);
        self.is_computed |= !is_constant_name(name);
        match access.field("object") {
            Some(object) if object.kind() != "this" => format!("{}.{name}", self.spell(object)),
            _ => name.to_owned(),
        }
    }

    fn spell_name(&mut self, identifier: Node<'a>) -> String {
        let name = identifier.text();
        if let Some(local) = self.locals.named(name) {
            return self.spell_variable(name, local.variable.value().filter(|_| !local.varies));
        }
        if is_constant_name(name) {
            if let Some(value) = declared_value(identifier) {
                return self.spell_variable(name, Some(value));
            }
            self.names_a_constant = true;
        } else {
            self.is_computed |= !is_type_name(name);
        }
        name.to_owned()
    }

    fn spell_variable(&mut self, name: &'a str, value: Option<Node<'a>>) -> String {
        let known = self.variables.iter().position(|(other, _)| *other == name);
        let index = known.unwrap_or_else(|| {
            let made = self.spell_value(value);
            self.variables.push((name, made));
            self.variables.len() - 1
        });
        let made = &self.variables[index].1;
        self.length += made.len();
        let alike = self.variables[..index].iter();
        let is_fixed = value.is_some_and(|value| literal(value.bare()).is_some());
        match alike.filter(|(_, other)| other == made).count() {
            count if count == 0 || is_fixed => made.clone(),
            count => format!("{made}#{count}"),
        }
    }

    fn spell_value(&mut self, value: Option<Node<'a>>) -> String {
        let has_room = self.length < LONGEST && self.open < crate::java::locals::MAX_STEPS;
        let Some(value) = value.filter(|_| has_room) else {
            self.is_computed = true;
            return "variable".to_owned();
        };
        if self.detail == Detail::Loose && value.bare().is_call() {
            self.is_computed = true;
            let made = value.bare().field("type").map(Node::text);
            return made
                .map_or(value.bare().name(), crate::java::simple_type)
                .to_owned();
        }
        self.open += 1;
        let spelled = self.spell(value);
        self.open -= 1;
        spelled
    }
}

/// A cast of a computed number can round it, and so stays.
fn without_idle_casts(node: Node<'_>) -> Node<'_> {
    let mut node = node.unwrapped();
    while let Some((to, value)) = node.field("type").zip(node.field("value")) {
        let may_round = matches!(to.kind(), "integral_type" | "floating_point_type")
            && literal(value.bare()).is_none();
        if node.kind() != "cast_expression" || may_round {
            break;
        }
        node = value.unwrapped();
    }
    node
}

pub fn literal(node: Node) -> Option<String> {
    let is_literal = node.kind().ends_with("_literal") || matches!(node.kind(), "true" | "false");
    match number(node) {
        Some(value) if node.text().len() <= LONGEST_NUMERAL => Some(value.to_string()),
        _ if node.kind() == "class_literal" => {
            let class = node.named_children().next()?;
            Some(format!("{}.class", last_word(class)))
        }
        _ => is_literal.then(|| node.text().to_owned()),
    }
}

pub fn last_word(node: Node<'_>) -> &str {
    node.text().rsplit('.').next().unwrap_or_default().trim()
}

fn is_constant_name(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && !name.contains(char::is_lowercase)
}

fn is_type_name(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}
