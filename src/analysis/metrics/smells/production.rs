//! Which of a test's calls go to the class under test, for Eager Test and Lazy Test.

use rustc_hash::{FxHashMap, FxHashSet};

use super::view::{Body, View};
use crate::java::{Call, Node, Source, Variable, simple_type};

/// How far a variable is followed through others, as in `List<A> a = own;`.
const MAX_HOPS: u32 = 3;

#[derive(Default)]
pub struct Production {
    methods: FxHashMap<String, Vec<Signature>>,
    /// The types that the file declares.
    types: FxHashSet<String>,
    /// tsDetect takes the last type in the file for the class, so a nested one wins.
    last_type: String,
}

struct Signature {
    parameters: usize,
    is_variadic: bool,
    is_private: bool,
    is_public_or_protected: bool,
    returns: String,
}

/// Why tsDetect takes a call for one to the class under test.
#[derive(PartialEq)]
pub enum Match {
    Signature,
    Receiver,
}

impl Production {
    pub fn of(source: &Source) -> Self {
        let mut production = Self::default();
        let outside_methods = source.root().descendants_outside(|node| {
            node.parent()
                .is_some_and(|parent| parent.kind() == "method_declaration")
        });
        for node in outside_methods {
            if matches!(
                node.kind(),
                "class_declaration" | "interface_declaration" | "enum_declaration"
            ) {
                production.last_type = node.name().to_owned();
            }
            if node.is_type_declaration() {
                production.types.insert(node.name().to_owned());
            } else if node.kind() == "method_declaration"
                && let Some(parameters) = node.field("parameters")
            {
                production
                    .methods
                    .entry(node.name().to_owned())
                    .or_default()
                    .push(Signature {
                        parameters: parameters.named_children().count(),
                        is_variadic: parameters
                            .named_children()
                            .any(|parameter| parameter.kind() == "spread_parameter"),
                        is_private: node.has_modifier("private"),
                        is_public_or_protected: node.has_modifier("public")
                            || node.has_modifier("protected"),
                        returns: simple_type(node.field("type").map_or("", Node::text)).to_owned(),
                    });
            }
        }
        production
    }

    fn overloads(&self, call: Call) -> impl Iterator<Item = &Signature> {
        self.methods.get(call.name()).into_iter().flatten()
    }

    fn callee(&self, call: Call) -> Option<&Signature> {
        let count = call.arguments().count();
        self.overloads(call).find(|method| {
            !method.is_private
                && (method.parameters == count
                    || method.is_variadic && count + 1 >= method.parameters)
        })
    }
}

impl<'a> View<'a> {
    /// The calls whose receiver is the class under test, as far as this file shows.
    pub fn production_calls(&self, test: &Body<'a>) -> Vec<Call<'a>> {
        let Some(production) = self.production else {
            return Vec::new();
        };
        let locals: FxHashMap<_, _> = test
            .variables
            .iter()
            .map(|variable| (variable.name(), *variable))
            .collect();
        let reaches_the_class = |call: &Call| match call.receiver() {
            Some(receiver) => self.is_production(receiver, &locals, production, MAX_HOPS),
            // A static import.
            None => {
                !call.is_assertion()
                    && !self.is_helper(call.name())
                    && production.callee(*call).is_some()
            }
        };
        test.calls
            .iter()
            .copied()
            .filter(reaches_the_class)
            .collect()
    }

    fn is_production(
        &self,
        value: Node,
        locals: &FxHashMap<&str, Variable>,
        production: &Production,
        hops: u32,
    ) -> bool {
        let value = value.unwrapped();
        let is_own = |written: &str| production.types.contains(simple_type(written));
        let holds_one = |variable: &Variable| {
            is_own(variable.type_text())
                || hops > 0
                    && variable.value().is_some_and(|value| {
                        self.is_production(value, locals, production, hops - 1)
                    })
        };
        match value.kind() {
            "identifier" => locals
                .get(value.text())
                .or(self.fields.get(value.text()))
                .map_or_else(|| is_own(value.text()), holds_one),
            "field_access" => match value.text().strip_prefix("this.") {
                Some(field) => self.fields.get(field).is_some_and(holds_one),
                None => is_own(value.text()),
            },
            "object_creation_expression" | "cast_expression" => value
                .field("type")
                .is_some_and(|written| is_own(written.text())),
            _ => Call::from_node(value)
                .and_then(|call| production.callee(call))
                .is_some_and(|callee| is_own(&callee.returns)),
        }
    }

    /// tsDetect's matches: by name and arity on any receiver, or else by the receiver that
    /// `receiver_of` picks.
    pub fn tsdetect_calls(
        &self,
        test: &Body<'a>,
        receiver_of: fn(Call<'a>) -> Option<Node<'a>>,
    ) -> Vec<(Call<'a>, Match)> {
        let Some(production) = self.production else {
            return Vec::new();
        };
        // It forgets all variables after each test, so a field is known only to the test that
        // follows it.
        let position = self
            .tests
            .partition_point(|other| other.method.node.index() < test.method.node.index());
        let since = position
            .checked_sub(1)
            .map_or(0, |previous| self.tests[previous].method.node.index());
        let is_own = |name: &str, call: Call| {
            let declared = self.fields.get(name).into_iter().chain(
                test.variables
                    .iter()
                    .filter(|variable| variable.name() == name),
            );
            let mut known = declared
                .filter(|variable| (since..call.node.index()).contains(&variable.node.index()));
            name == production.last_type
                || known.any(|variable| variable.type_text() == production.last_type)
        };
        let matched = |&call: &Call<'a>| {
            if production.overloads(call).any(|method| {
                method.is_public_or_protected && method.parameters == call.arguments().count()
            }) {
                return Some((call, Match::Signature));
            }
            receiver_of(call)
                .filter(|receiver| receiver.kind() == "identifier" && is_own(receiver.text(), call))
                .map(|_| (call, Match::Receiver))
        };
        test.calls.iter().filter_map(matched).collect()
    }
}
