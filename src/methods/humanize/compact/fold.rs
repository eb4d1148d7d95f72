//! Tests that differ only in their literals become one parameterised test of JUnit 5.

use indexmap::IndexMap;

use super::Proposal;
use crate::{
    java::{Call, Edit, Framework, Method, Node, simple_type, words},
    methods::humanize::{
        Context, Plan, draft::Draft, naming, naming::facts, print::INDENT, rules::imports,
    },
};

const FEWEST_TESTS: usize = 3;
/// A wider table is harder to read than the tests were.
const MOST_COLUMNS: usize = 4;
const PARAMETERIZED: &str = "org.junit.jupiter.params.ParameterizedTest";
const IMPORTS: [&str; 5] = [
    "java.util.stream.Stream",
    PARAMETERIZED,
    "org.junit.jupiter.params.provider.Arguments",
    "org.junit.jupiter.params.provider.MethodSource",
    "static org.junit.jupiter.params.provider.Arguments.arguments",
];

/// One parameter.
struct Column<'a> {
    name: String,
    class: &'a str,
    /// Where it stands in the first test.
    places: Vec<Node<'a>>,
}

pub(super) fn proposals<'a>(context: &Context<'a>, tests: &[Method<'a>]) -> Vec<Proposal> {
    let symbols = context.scope.symbols;
    let lacks_the_library =
        symbols.is_own("org.junit.jupiter.api.Test") && !symbols.is_own(PARAMETERIZED);
    if lacks_the_library || !Framework::Jupiter.is_used_by(context.suite.source) {
        return Vec::new();
    }
    let mut by_shape = IndexMap::<_, Vec<_>>::new();
    for &test in tests.iter().filter(|it| it.parameter_count() == 0) {
        by_shape.entry(shape(test)).or_default().push(test);
    }
    let groups = by_shape.into_values();
    groups
        .filter(|group| group.len() >= FEWEST_TESTS)
        .filter_map(|group| folded(&group, context))
        .collect()
}

/// The type of a literal, which may have a sign.
fn literal_type(node: Node) -> Option<&'static str> {
    let suffix = node.text().chars().last()?.to_ascii_lowercase();
    Some(match node.kind() {
        "unary_expression" if node.text().starts_with('-') => literal_type(node.field("operand")?)?,
        "string_literal" => "String",
        "character_literal" => "char",
        "true" | "false" => "boolean",
        "decimal_integer_literal" if suffix == 'l' => "long",
        "decimal_integer_literal" => "int",
        "decimal_floating_point_literal" if suffix == 'f' => "float",
        "decimal_floating_point_literal" => "double",
        _ => return None,
    })
}

/// The literals of the body, and the tokens between them.
fn parts(test: Method<'_>) -> Vec<Node<'_>> {
    let mut parts = Vec::<Node>::new();
    for node in test.body().into_iter().flat_map(Node::descendants) {
        let is_within_the_last = parts.last().is_some_and(|last| last.holds(node));
        let is_part = node.is_leaf() && !node.is_comment() || literal_type(node).is_some();
        if is_part && !is_within_the_last {
            parts.push(node);
        }
    }
    parts
}

fn shape(test: Method<'_>) -> Vec<&str> {
    let annotations = test.node.annotations().map(Node::text);
    let body = parts(test).into_iter();
    annotations
        .chain(body.map(|part| literal_type(part).unwrap_or(part.text())))
        .collect()
}

fn folded<'a>(group: &[Method<'a>], context: &Context<'a>) -> Option<Proposal> {
    let plan = Plan::default();
    let mut draft = Draft::new(0, group[0], &plan, context);
    let thrower = throwing_call(group[0]);
    draft.focus = thrower.map(|(call, _)| call).or(draft.focus);
    let action = facts::action(&draft, context);
    let outcome = match thrower {
        Some((_, exception)) => format!("throws{exception}"),
        None if group[0].node.text().contains("assert") => "givesExpectedResult".to_owned(),
        None => "succeeds".to_owned(),
    };
    let name = naming::spelled(&[&action, &outcome], context.style.naming);
    let table = format!("{action}Cases");
    let mut methods = context.suite.source.methods();
    let is_taken = methods.any(|it| it.name() == name || it.name() == table);
    let columns = columns(group, &draft, context);
    if is_taken || !(1..=MOST_COLUMNS).contains(&columns.len()) {
        return None;
    }

    let mut edits = as_parameterized(group[0], &name, &table, &columns)?;
    let rows = group.iter().enumerate().map(|(row, test)| {
        let values = Vec::from_iter(columns.keys().map(|values| values[row]));
        let end = if row + 1 == group.len() { ");" } else { "," };
        let why = situation_in(test.name(), &action).map(|it| format!(" // {it}"));
        let why = why.unwrap_or_default();
        format!(
            "{}arguments({}){end}{why}\n",
            INDENT.repeat(4),
            values.join(", ")
        )
    });
    let source_method = format!(
        "\n\n{INDENT}static Stream<Arguments> {table}() {{\n{INDENT}{INDENT}return Stream.of(\n{}{INDENT}}}",
        String::from_iter(rows)
    );
    let end = group[0].node.range().end;
    edits.push((end..end, source_method));
    edits.extend(group[1..].iter().map(|test| test.node.removal()));
    edits.push(with_imports(&edits, context)?);
    Some(Proposal {
        key: group[0].name().to_owned(),
        edits,
    })
}

/// The import block for the class with these edits.
fn with_imports(edits: &[Edit], context: &Context) -> Option<Edit> {
    let block = imports::block(context.suite.source);
    let code = context.suite.main_class()?.edited(edits);
    let more = IMPORTS.map(|path| format!("import {path};"));
    let tidied = imports::tidied(context, more.iter(), &[&code]);
    let range = block.first()?.range().start..block.last()?.range().end;
    Some((range, tidied.trim_end().to_owned()))
}

/// The call within `assertThrows`, and the exception.
fn throwing_call(test: Method<'_>) -> Option<(Node<'_>, &str)> {
    let mut calls = test.node.descendants().filter_map(Call::from_node);
    let mut arguments = calls.find(|it| it.name() == "assertThrows")?.arguments();
    let (class, lambda) = arguments.next().zip(arguments.next())?;
    let exception = simple_type(class.text().strip_suffix(".class")?);
    Some((lambda.field("body").filter(|it| it.is_call())?, exception))
}

/// By their values, one for each test. Literals that are equal in every test share a column.
fn columns<'a>(
    group: &[Method<'a>],
    draft: &Draft<'a>,
    context: &Context<'a>,
) -> IndexMap<Vec<&'a str>, Column<'a>> {
    let rows: Vec<_> = group.iter().map(|&test| parts(test)).collect();
    let mut columns = IndexMap::<Vec<&str>, Column>::new();
    for (at, &place) in rows[0].iter().enumerate() {
        let values = Vec::from_iter(rows.iter().map(|row| row[at].text()));
        if values.iter().all(|value| *value == place.text()) {
            continue;
        }
        let stem = noun(place, draft, context);
        let numbered = (2..).map(|number| format!("{stem}{number}"));
        let is_free = |name: &String| {
            let is_a_local = draft.locals.named(name).is_some();
            !is_a_local && !words::is_keyword(name) && columns.values().all(|it| it.name != *name)
        };
        let name = std::iter::once(stem.clone()).chain(numbered).find(is_free);
        let new = Column {
            name: name.expect("numbers do not run out"),
            class: literal_type(place).unwrap_or_default(),
            places: Vec::new(),
        };
        columns.entry(values).or_insert(new).places.push(place);
    }
    columns
}

fn noun<'a>(literal: Node<'a>, draft: &Draft<'a>, context: &Context<'a>) -> String {
    let Some(call) = literal.ancestors().find(|it| it.is_call()) else {
        return "value".to_owned();
    };
    if Call::from_node(call).is_some_and(Call::is_assertion) {
        return "expected".to_owned();
    }
    let position = call.arguments().position(|it| it.holds(literal));
    let noun = position.map(|at| facts::nouns(call, draft, context).swap_remove(at));
    words::lower_camel(noun.as_deref().unwrap_or("value"))
}

/// Turns the first test into the one for all.
fn as_parameterized(
    test: Method,
    name: &str,
    table: &str,
    columns: &IndexMap<Vec<&str>, Column>,
) -> Option<Vec<Edit>> {
    let parameters = columns
        .values()
        .map(|it| format!("{} {}", it.class, it.name));
    let parameters = Vec::from_iter(parameters).join(", ");
    let mut edits = vec![
        (
            test.node.annotation(&["Test"])?.range(),
            format!("@ParameterizedTest\n{INDENT}@MethodSource(\"{table}\")"),
        ),
        (test.node.field("name")?.range(), name.to_owned()),
        (
            test.node.field("parameters")?.range(),
            format!("({parameters})"),
        ),
    ];
    for column in columns.values() {
        let places = column.places.iter();
        edits.extend(places.map(|place| (place.range(), column.name.clone())));
    }
    Some(edits)
}

/// What an old name said between the call and the outcome, as words.
fn situation_in(name: &str, action: &str) -> Option<String> {
    let all = words::lower(name);
    let has_prefix = all.first()? == "test" && !action.starts_with("test");
    let start = usize::from(has_prefix) + words::lower(action).len();
    let rest = all.get(start..)?.iter().map(String::as_str);
    let situation: Vec<_> = rest
        .take_while(|it| !["returns", "throws"].contains(it))
        .collect();
    (!situation.is_empty()).then(|| situation.join(" "))
}
