//! The inputs that reach parameters: literals, locals that hold one, and the suite's static finals.

use super::{Kind, Mined, Parameter};
use crate::java::{
    Locals, Method, Node, Suite, Variable, simple_type,
    symbols::{Scope, written_type},
};

#[derive(Clone, Copy)]
pub struct Site<'a> {
    /// An index into the mined parameters.
    pub parameter: usize,
    /// The test, fixture or helper that makes the call.
    pub method: Method<'a>,
    pub call: Node<'a>,
    /// A string, a number without its sign, or `null`.
    pub literal: Node<'a>,
}

impl Site<'_> {
    /// A string's content, or a number as it is written. `None` for `null`.
    pub fn value(&self) -> Option<String> {
        match self.literal.kind() {
            "null_literal" => None,
            "string_literal" => Some(unescape(
                self.literal
                    .text()
                    .trim_start_matches("\"\"\"")
                    .trim_end_matches("\"\"\""),
            )),
            _ => Some(self.literal.text().to_owned()),
        }
    }
}

/// Of the parameters that have a context. A call whose overload is unclear is left out.
pub fn sites<'a>(suite: &Suite<'a>, scope: &Scope<'a>, mined: &[Mined]) -> Vec<Site<'a>> {
    let fields: Vec<_> = suite
        .source
        .declarations()
        .filter(|node| node.kind() == "field_declaration")
        .flat_map(Node::children)
        .filter_map(Variable::from_node)
        .collect();
    let mut found = Vec::new();
    for method in suite.source.outermost_methods() {
        let resolver = Resolver {
            locals: Locals::of(method),
            fields: &fields,
            scope,
            suite,
        };
        for call in method.node.descendants().filter(|node| node.is_call()) {
            let Some(callee) = resolver.callee(call, mined) else {
                continue;
            };
            for (parameter, own) in mined
                .iter()
                .enumerate()
                .filter(|(_, it)| it.found().is_some() && it.parameter.shares_method_with(callee))
            {
                let literal = call
                    .arguments()
                    .nth(own.parameter.position)
                    .and_then(|argument| resolver.literal(argument));
                let fits = |literal: &Node| {
                    literal.kind() == "null_literal"
                        || (literal.kind() == "string_literal")
                            == (own.parameter.kind == Kind::String)
                };
                found.extend(literal.filter(fits).map(|literal| Site {
                    parameter,
                    method,
                    call,
                    literal,
                }));
            }
        }
    }
    found
}

struct Resolver<'r, 'a> {
    locals: Locals<'a>,
    fields: &'r [Variable<'a>],
    scope: &'r Scope<'a>,
    suite: &'r Suite<'a>,
}

impl<'a> Resolver<'_, 'a> {
    /// Any parameter of the method that the call means.
    fn callee<'m>(&self, call: Node<'a>, mined: &'m [Mined]) -> Option<&'m Parameter> {
        let name = call
            .field("type")
            .map_or(call.name(), |class| simple_type(class.text()));
        let count = call.arguments().count();
        let is_namesake = |it: &&Parameter| {
            it.method == name
                && it.types.len() == count
                && it.is_constructor == call.field("type").is_some()
        };
        let mut candidates: Vec<_> = mined
            .iter()
            .map(|it| &it.parameter)
            .filter(is_namesake)
            .filter(|it| self.may_be_on(call, it))
            .collect();
        candidates.dedup_by(|a, b| a.shares_method_with(b));
        if let Some(member) = (!candidates.is_empty())
            .then(|| self.scope.callee(call, &self.locals))
            .flatten()
        {
            return candidates
                .into_iter()
                .find(|it| it.types == member.parameter_types);
        }
        let given: Vec<_> = call
            .arguments()
            .map(|argument| {
                written_type(
                    self.literal(argument)
                        .filter(|it| it.kind() != "null_literal")
                        .map_or(argument, |it| {
                            if argument.kind() == "cast_expression" {
                                argument
                            } else {
                                it
                            }
                        }),
                    &self.locals,
                )
            })
            .collect();
        let fitting = |fits: fn(&str, &str) -> bool| {
            let all_fit = |it: &&&Parameter| {
                it.types
                    .iter()
                    .zip(&given)
                    .all(|(own, given)| given.as_ref().is_none_or(|given| fits(own, given)))
            };
            candidates
                .iter()
                .filter(all_fit)
                .copied()
                .collect::<Vec<_>>()
        };
        let loosely =
            fitting(|own, given| own == "Object" || (own == "String") == (given == "String"));
        [fitting(|own, given| own == given), loosely]
            .into_iter()
            .find(|found| found.len() == 1)
            .map(|found| found[0])
    }

    /// False where the receiver is known to be of another class.
    fn may_be_on(&self, call: Node<'a>, parameter: &Parameter) -> bool {
        let Some(receiver) = call.field("object").map(Node::bare) else {
            return parameter.is_constructor
                || self
                    .suite
                    .source
                    .methods()
                    .all(|own| own.name() != call.name());
        };
        let declared = self
            .locals
            .behind(receiver)
            .map(|local| local.variable)
            .or_else(|| self.field(receiver))
            .map(Variable::type_text);
        let created = self.locals.origin(receiver).field("type").map(Node::text);
        let is_a_class =
            !receiver.is_call() && simple_type(receiver.text()).starts_with(char::is_uppercase);
        let named = is_a_class.then(|| receiver.text());
        let resolved = self.scope.class_of(receiver, &self.locals);
        let written: Vec<_> = created
            .into_iter()
            .chain(declared.or(named))
            .filter(|name| *name != "var")
            .collect();
        let classes = written
            .iter()
            .filter_map(|name| self.scope.class_named(name))
            .chain(resolved.clone());
        written
            .iter()
            .any(|name| simple_type(name) == parameter.simple_class())
            || classes
                .into_iter()
                .any(|class| self.scope.symbols.is_subtype(&class, &parameter.class))
            || written.is_empty() && resolved.is_none() && receiver.kind() != "string_literal"
    }

    fn field(&self, node: Node) -> Option<Variable<'a>> {
        let name = match node.field("field") {
            Some(field) if node.text().starts_with("this.") => field.text(),
            _ => node.text(),
        };
        self.fields
            .iter()
            .copied()
            .find(|field| field.name() == name && self.locals.behind(node).is_none())
    }

    fn literal(&self, argument: Node<'a>) -> Option<Node<'a>> {
        let is_constant = |field: &Variable| {
            field
                .node
                .parent()
                .is_some_and(|it| it.has_modifier("static") && it.has_modifier("final"))
        };
        let origin = self.locals.origin(argument);
        let origin = self
            .field(origin)
            .filter(is_constant)
            .and_then(Variable::value)
            .map_or(origin, Node::bare);
        let may_box = origin.is_call() && matches!(origin.name(), "" | "valueOf");
        let boxed = if may_box {
            origin.field("type").or(origin.field("object"))
        } else {
            None
        };
        let is_box = boxed.is_some_and(|class| {
            ["Byte", "Short", "Integer", "Long", "Float", "Double"].contains(&class.text())
        });
        let inner = match origin.arguments().next() {
            Some(argument) if is_box => argument.bare(),
            _ => origin,
        };
        let unsigned = match inner.field("operand") {
            Some(operand) if inner.text().starts_with('-') => operand.bare(),
            _ => inner,
        };
        let kind = unsigned.kind();
        (["string_literal", "null_literal"].contains(&kind)
            || kind.ends_with("integer_literal")
            || kind.ends_with("point_literal"))
        .then_some(unsigned)
    }
}

/// The content of a string literal.
pub fn unescape(written: &str) -> String {
    let content = written
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .unwrap_or(written);
    // But for `\'` and octal escapes, Java writes strings as JSON does.
    serde_json::from_str(&format!("\"{}\"", content.replace("\\'", "'")))
        .unwrap_or_else(|_| content.trim().to_owned())
}
