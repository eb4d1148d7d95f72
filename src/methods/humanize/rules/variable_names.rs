//! Names a variable by its role: what it is expected to be, passed as, or taken from; else by its
//! class.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Additions, Rule, Safety, test_names::letters};
use crate::{
    java::{self, Node, Value, Variable, simple_type, symbols::erased, words},
    methods::humanize::{Context, draft::Draft, generated, naming::facts, print::THROWN},
};

const ORDINALS: [&str; 9] = [
    "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
];
const VAGUE: [&str; 10] = [
    "Set", "Data", "Info", "Impl", "Type", "Object", "Utils", "Value", "Number", "String",
];
/// A method that starts with one of these is named after its result.
const PRODUCING: [&str; 15] = [
    "get",
    "compute",
    "create",
    "read",
    "find",
    "make",
    "build",
    "calculate",
    "fetch",
    "load",
    "lookup",
    "new",
    "next",
    "generate",
    "extract",
];

pub(super) const RULE: Rule = Rule {
    safety: Safety::KeepsBehaviour,
    apply,
};

fn apply<'a>(context: &Context<'a>, drafts: &mut [&mut Draft<'a>], _: &mut Additions) {
    for draft in drafts {
        let numbered = generated::numbered_variables(&draft.locals, draft.method, context.suite);
        let others = draft
            .method
            .node
            .descendants()
            .filter(|node| node.is_variable() || node.kind() == "type_identifier");
        let mut taken: FxHashSet<String> = others
            .map(|node| node.text().to_owned())
            .chain([THROWN.into()])
            .collect();
        let is_written = |variable: &Variable| {
            let statement = variable
                .node
                .parent()
                .filter(|&statement| draft.edit_of(statement).is_none());
            statement.is_some_and(|statement| draft.step_of(statement).is_some())
        };
        let mut variables: Vec<_> = numbered.into_iter().filter(is_written).collect();
        // The object under test and the result have first choice.
        let is_central = |variable: &Variable| {
            let receiver = draft
                .focus
                .and_then(|focus| focus.field("object"))
                .map(|receiver| receiver.bare().text());
            receiver == Some(variable.name())
                && variable.value().is_none_or(|value| {
                    draft
                        .locals
                        .behind(value.bare().field("object").unwrap_or(value))
                        .is_none()
                })
        };
        variables.sort_by_key(|variable| !is_central(variable));
        let locals = draft.locals.iter();
        let classes = locals
            .map(|local| simple_type(local.variable.type_text()))
            .collect();
        let mut letters_used = FxHashMap::<String, usize>::default();
        for variable in variables {
            let base = class_noun(variable, &classes);
            let roles = roles(variable, base.clone(), draft, context);
            let suggested = draft.plan.wording.variables.get(variable.name()).cloned();
            let role = if is_plain(variable) {
                roles.first()
            } else {
                None
            };
            let stem = words::capitalised(role.unwrap_or(&base));
            let ordinals = ["other"]
                .iter()
                .chain(&ORDINALS[1..])
                .map(|ordinal| format!("{ordinal}{stem}"));
            let used = letters_used.entry(base.clone()).or_default();
            let lettered = std::iter::repeat_with(|| {
                *used += 1;
                format!("{base}{}", letters(*used))
            });
            let mut candidates = suggested
                .into_iter()
                .chain(roles.clone())
                .chain(ordinals)
                .chain(lettered);
            let name = candidates
                .find(|name| is_usable(name) && taken.insert(name.clone()))
                .expect("letters do not run out");
            draft.renames.insert(variable.name(), name);
        }
    }
}

pub fn is_usable(name: &str) -> bool {
    name.starts_with(char::is_lowercase)
        && words::as_identifier(name) == name
        && !java::is_keyword(name)
        && !["true", "false", "null", "var", "yield", "record"].contains(&name)
}

/// Its class says next to nothing.
fn is_plain(variable: Variable) -> bool {
    let class = erased(variable.type_text());
    let element = class.trim_end_matches("[]");
    java::is_keyword(element)
        || [
            "String",
            "Object",
            "Integer",
            "Long",
            "Boolean",
            "Character",
            "Double",
        ]
        .contains(&element)
}

/// What it is passed as says more than its class does.
fn is_a_container(variable: Variable) -> bool {
    let class = erased(variable.type_text());
    ["[]", "List", "Set", "Map", "Vector", "Stack"]
        .iter()
        .any(|ending| class.ends_with(ending))
}

/// The best name first.
fn roles<'a>(
    variable: Variable<'a>,
    noun: String,
    draft: &Draft<'a>,
    context: &Context<'a>,
) -> Vec<String> {
    let origin = variable.value().map(Node::bare);
    let value = origin.map_or(Value::Unknown, |origin| draft.locals.value(origin));
    let capitalised = words::capitalised(&noun);
    let method = origin
        .filter(|origin| origin.kind() == "method_invocation" && value == Value::Unknown)
        .map(Node::name);
    let is_result = method.is_some() && origin == draft.focus;
    let passed = |used: Node<'a>| {
        let argument = std::iter::once(used)
            .chain(used.ancestors())
            .take_while(|node| node.bare() == used)
            .last()?;
        let call = argument
            .parent()
            .filter(|list| list.kind() == "argument_list")?
            .parent()?;
        Some((call, call.arguments().position(|one| one == argument)?))
    };
    let mut passes: Vec<_> = draft.uses(variable.name()).filter_map(passed).collect();
    passes.sort_by_key(|(call, _)| Some(*call) != draft.focus);
    let parameters = passes.iter().filter_map(|&(call, position)| {
        context
            .scope
            .callee(call, &draft.locals)?
            .parameter_names
            .into_iter()
            .nth(position)
    });
    let parameters: Vec<_> = parameters
        .filter(|name| facts::is_telling(name))
        .map(|name| words::lower_camel(&name))
        .collect();
    let is_expected = method.is_none()
        && passes
            .iter()
            .all(|(call, _)| call.name().ends_with("Equals"))
        && passes.iter().any(|(_, position)| *position == 0);

    let mut names = Vec::new();
    names.extend((is_expected && is_plain(variable)).then(|| "expected".to_owned()));
    match value {
        Value::Null
            if !draft
                .locals
                .named(variable.name())
                .is_some_and(|local| local.varies) =>
        {
            names.push(format!(
                "null{}",
                parameters
                    .first()
                    .map_or(capitalised.clone(), |name| words::capitalised(name))
            ))
        }
        Value::Mock => names.push(format!("mock{capitalised}")),
        Value::Constant(constant)
            if is_plain(variable)
                || words::lower(constant).last() == words::lower(&noun).last() =>
        {
            names.push(words::lower_camel(constant))
        }
        Value::Constant(constant) => names.push(words::lower_camel(constant) + &capitalised),
        _ => {}
    }
    let product = method.and_then(product_of);
    if is_plain(variable) {
        if is_result {
            names.extend(product.clone());
        }
        names.extend(parameters.clone());
        names.extend(product);
        names.extend(is_result.then(|| "result".to_owned()));
        names.extend(method.map(|method| format!("{}Result", words::lower_camel(method))));
        names.push(noun);
    } else {
        let is_fluent = origin
            .and_then(|origin| draft.locals.behind(origin.field("object")?))
            .is_some_and(|from| from.variable.type_text() == variable.type_text());
        let with = method
            .filter(|name| name.starts_with("with"))
            .map(|name| format!("{noun}{}", words::capitalised(name)));
        names.extend(
            product
                .filter(|product| *product != noun)
                .into_iter()
                .chain(with),
        );
        names.extend((is_fluent && is_result).then(|| "result".to_owned()));
        if is_a_container(variable) {
            names.extend(parameters.clone());
        }
        names.push(noun.clone());
        names.extend(
            parameters
                .into_iter()
                .chain(is_result.then(|| "result".to_owned())),
        );
        if is_fluent {
            names.extend(method.map(|name| format!("{noun}After{}", words::capitalised(name))));
        }
        names.extend(
            (value == Value::Empty && draft.uses(variable.name()).count() == 1)
                .then(|| format!("empty{capitalised}")),
        );
    }
    names
}

/// `longOpt`, from `getLongOpt`.
fn product_of(method: &str) -> Option<String> {
    let parts = words::split(method);
    match (*parts.first()?, parts.len()) {
        _ if method == "toString" => Some("text".into()),
        _ if method == "equals" => Some("isEqual".into()),
        _ if ["size", "length", "hashCode", "iterator", "clone"].contains(&method) => {
            Some(method.into())
        }
        ("is" | "has" | "can" | "contains", 2..) => Some(words::lower_camel(method)),
        (verb, 2..) if PRODUCING.contains(&verb) && parts[1] != "Instance" => {
            Some(words::lower_camel(&parts[1..].concat()))
        }
        _ => None,
    }
    .filter(|name| !name.ends_with(|c: char| c.is_ascii_digit()))
}

/// `classes` are those of all the test's variables.
fn class_noun(variable: Variable, classes: &FxHashSet<&str>) -> String {
    let class = erased(variable.type_text());
    let element = class.trim_end_matches("[]");
    let element = element
        .strip_prefix("Mock")
        .filter(|rest| rest.starts_with(char::is_uppercase))
        .unwrap_or(element);
    let parts = words::split(element);
    let last = parts.last().copied().unwrap_or("value");
    // A class's last word is enough, where no other in the test has it.
    let own = simple_type(variable.type_text());
    let shares_last = classes
        .iter()
        .any(|&other| other != own && other.ends_with(last));
    let is_enough =
        !shares_last && is_usable(&last.to_lowercase()) && last.len() > 2 && !VAGUE.contains(&last);
    let noun = match element {
        "String" if class == element => "text",
        "int" | "long" | "short" | "float" | "double" | "Integer" | "Long" | "Short" | "Float"
        | "Double" => "number",
        "byte" | "Byte" if class == element => "number",
        "char" if class == element => "character",
        "boolean" | "Boolean" => "flag",
        "Class" => "type",
        _ if is_enough => last,
        _ => element,
    };
    let noun = words::lower_camel(noun.trim_end_matches(|c: char| c.is_ascii_digit()));
    let noun = if class.ends_with(']') {
        format!("{}s", noun.trim_end_matches('s'))
    } else {
        noun
    };
    if is_usable(&noun) {
        noun
    } else {
        format!("a{}", words::capitalised(&noun))
    }
}
