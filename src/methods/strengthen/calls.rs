//! Calls of the class under test that no test has made, with arguments that are simple to make.

use fastrand::Rng;

use super::variants::{Body, Constants, texts};
use crate::java::{Method, Node, Source, Variable, simple_type, symbols, words};

/// Of each method.
const CALLS: usize = 8;

pub struct Calls<'a> {
    source: &'a Source,
    /// The declaration of the class, and its name in a test of its package.
    class: Option<Node<'a>>,
    name: &'a str,
    constructors: Vec<Method<'a>>,
    constants: &'a Constants,
}

/// Those of the `methods` that a test can call, and for the others the methods that call them.
pub fn entries_to<'a>(class: &'a Source, methods: &[Method<'a>]) -> Vec<Method<'a>> {
    let is_private = |it: &Method| it.node.has_modifier("private");
    let hidden: Vec<_> = methods
        .iter()
        .filter(|it| is_private(it))
        .map(|it| it.name())
        .collect();
    let leads_there = |it: &Method| {
        let mut calls = it.node.descendants().filter(|node| node.is_call());
        methods.iter().any(|own| own.node == it.node)
            || calls.any(|call| hidden.contains(&call.name()))
    };
    class
        .methods()
        .filter(|it| !is_private(it) && leads_there(it))
        .collect()
}

impl<'a> Calls<'a> {
    pub fn new(source: &'a Source, binary_name: &'a str, constants: &'a Constants) -> Self {
        let name = symbols::split_name(binary_name).1;
        let class = source.types().find(|it| it.name() == name);
        let builds_it = |it: &Method| {
            let is_factory = it.node.has_modifier("static")
                && it
                    .node
                    .field("type")
                    .is_some_and(|it| simple_type(it.text()) == name);
            it.owner() == class
                && !it.node.has_modifier("private")
                && (is_constructor(*it) || is_factory)
        };
        Self {
            constructors: source.methods().filter(builds_it).collect(),
            source,
            class,
            name,
            constants,
        }
    }

    /// Each ends in a call of the method: on a new object, or on the one that a `host` has built.
    pub fn of(&self, method: Method, hosts: &[Vec<Node>], random: &mut Rng) -> Vec<Body> {
        if self.class.is_none() || method.owner() != self.class {
            return Vec::new();
        }
        let needs_an_object = !is_constructor(method) && !method.node.has_modifier("static");
        let mut built = hosts.iter().filter_map(|it| self.object_in(it));
        let mut one = |number: usize| {
            let (mut body, receiver) = match needs_an_object {
                false => (Vec::new(), self.name.to_owned()),
                true if number.is_multiple_of(2)
                    && let Some(found) = built.next() =>
                {
                    found
                }
                true => {
                    let statement = match random.choice(&self.constructors) {
                        Some(constructor) => self.call(*constructor, self.name, &[], random)?,
                        None => format!(
                            "{0} {1} = new {0}();",
                            self.name,
                            self.variable(self.name, &[])
                        ),
                    };
                    (vec![statement], self.variable(self.name, &[]))
                }
            };
            if needs_an_object && random.bool() {
                let change = self.change_before(method, random);
                body.extend(change.and_then(|it| self.call(it, &receiver, &body, random)));
            }
            body.push(self.call(method, &receiver, &body, random)?);
            Some(body)
        };
        (0..CALLS).filter_map(&mut one).collect()
    }

    /// A method that may give the object a state worth asking about: a getter's own setter, or else any.
    fn change_before(&self, method: Method, random: &mut Rng) -> Option<Method<'a>> {
        let changes_it = |it: &Method| {
            let is_void = it.node.field("type").is_some_and(|it| it.text() == "void");
            is_void
                && it.owner() == self.class
                && !["private", "static"]
                    .iter()
                    .any(|word| it.node.has_modifier(word))
        };
        let all: Vec<_> = self.source.methods().filter(changes_it).collect();
        let setter = format!(
            "set{}",
            method.name().trim_start_matches(char::is_lowercase)
        );
        all.iter()
            .find(|it| it.name() == setter)
            .or(random.choice(&all))
            .copied()
    }

    /// A test's statements before its last, which may throw, and an object of the class among them.
    fn object_in(&self, host: &[Node]) -> Option<(Body, String)> {
        let (_, before) = host.split_last()?;
        let variables = before
            .iter()
            .flat_map(|it| it.named_children())
            .filter_map(Variable::from_node);
        let is_one = |it: &Variable| {
            simple_type(it.type_text()) == self.name
                && it.value().is_some_and(|it| it.text() != "null")
        };
        let object = variables.filter(is_one).last()?;
        Some((texts(before), object.name().to_owned()))
    }

    /// A statement that follows those `before`. `None` if there is no value for a parameter.
    fn call(
        &self,
        method: Method,
        receiver: &str,
        before: &[String],
        random: &mut Rng,
    ) -> Option<String> {
        let parameters = method
            .node
            .field("parameters")?
            .named_children()
            .filter(|it| !it.is_comment());
        let value = |parameter: Node| match parameter.field("type") {
            Some(written) if simple_type(written.text()) == self.name && receiver != self.name => {
                Some(receiver.to_owned())
            }
            Some(written) => self.value(written.text(), random),
            // Any number of arguments.
            None => self.value(
                parameter
                    .named_children()
                    .find(|it| it.kind() != "modifiers")?
                    .text(),
                random,
            ),
        };
        let arguments = parameters
            .map(value)
            .collect::<Option<Vec<_>>>()?
            .join(", ");
        let (result, call) = match method.node.field("type") {
            Some(result) => (
                simple_type(result.text()),
                format!("{receiver}.{}({arguments})", method.name()),
            ),
            None => (self.name, format!("new {}({arguments})", self.name)),
        };
        let is_an_array = method
            .node
            .field("type")
            .is_some_and(|it| it.text().ends_with(']'));
        let is_plain =
            [self.name, "String"].contains(&result) || words::PRIMITIVES.contains(&result);
        // Any other result gets its assertion around the call, and so needs no import.
        Some(if is_plain && !is_an_array && result != "void" {
            format!("{result} {} = {call};", self.variable(result, before))
        } else {
            format!("{call};")
        })
    }

    /// As EvoSuite names them, so that the humanizer renames them.
    fn variable(&self, class: &str, before: &[String]) -> String {
        let names =
            (0..=before.len()).map(|number| format!("{}{number}", words::lower_camel(class)));
        let mut free =
            names.filter(|name| before.iter().all(|it| !it.contains(&format!("{name} ="))));
        free.next().unwrap_or_default()
    }

    /// The full name of a class that the source imports, and else its simple one.
    fn imported<'s>(&'s self, class: &'s str) -> &'s str {
        let mut names = self
            .source
            .imports()
            .filter_map(|it| it.named_children().next())
            .map(Node::text);
        names
            .find(|it| it.rsplit('.').next() == Some(class))
            .unwrap_or(class)
    }

    fn value(&self, written: &str, random: &mut Rng) -> Option<String> {
        let several = |element: &str, random: &mut Rng| {
            let values = (0..random.usize(..4)).map(|_| self.value(element, random));
            Some(values.collect::<Option<Vec<_>>>()?.join(", "))
        };
        if let Some(element) = written.strip_suffix("[]") {
            return Some(format!("new {written} {{{}}}", several(element, random)?));
        }
        let element = written
            .split_once('<')
            .and_then(|it| it.1.strip_suffix('>'))
            .unwrap_or("String");
        let number = *random.choice(&self.constants.numbers_around(3))?;
        let text = random.choice(self.constants.texts_around("\"text\""))?;
        Some(match simple_type(written) {
            "int" | "Integer" => number.to_string(),
            "long" | "Long" => format!("{number}L"),
            "short" | "byte" => format!("({written}) {}", number % 100),
            "double" | "Double" => format!("{number}.5"),
            "float" | "Float" => format!("{number}.5F"),
            "boolean" | "Boolean" => random.bool().to_string(),
            "char" | "Character" => random
                .choice(&self.constants.characters)
                .map_or("'a'", String::as_str)
                .into(),
            "String" | "CharSequence" | "Object" => text,
            "StringBuilder" | "Appendable" => format!("new StringBuilder({text})"),
            "List" | "Collection" | "Iterable" => {
                format!("java.util.Arrays.asList({})", several(element, random)?)
            }
            "Map" => "new java.util.HashMap<>()".into(),
            "Set" => "new java.util.HashSet<>()".into(),
            // javac weeds out the classes that have no such constructor.
            class if class.starts_with(char::is_uppercase) => {
                format!("new {}()", self.imported(class))
            }
            _ => return None,
        })
    }
}

fn is_constructor(method: Method) -> bool {
    method.node.kind() == "constructor_declaration"
}
