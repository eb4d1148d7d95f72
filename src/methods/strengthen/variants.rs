//! Tests to try: those that come near a living mutant with one input changed or one more call, and a
//! first call of each method that no test reaches. None has an assertion yet.

use std::collections::{BTreeSet, HashSet};

use fastrand::Rng;
use indexmap::IndexSet;

use super::{
    calls::{self, Calls},
    probes, strip,
};
use crate::{
    analysis::{asserts::suggestions::assertion_in, mutation::Matrix},
    java::{self, Method, Node, Source, Suite, test_id},
};

/// A larger constant of the class is more likely a limit that takes long to reach than a boundary.
const LARGEST_NUMBER: u64 = 100_000;
const LONGEST_TEXT: usize = 60;

/// The statements of a test, each on its own.
pub type Body = Vec<String>;

pub struct Varying<'a> {
    pub suite: &'a Suite<'a>,
    pub matrix: &'a Matrix,
    pub living: &'a [usize],
    /// The source of the class under test, and its binary name.
    pub class: Option<&'a Source>,
    pub class_name: &'a str,
}

impl Varying<'_> {
    /// Up to `count` that are not among those `tried`. Each method with living mutants gets its turn.
    pub fn draw(&self, count: usize, tried: &mut HashSet<Body>, random: &mut Rng) -> Vec<Body> {
        let Ok(stripped) = Source::parse(strip(self.suite)) else {
            return Vec::new();
        };
        let stripped = Suite::of(&stripped);
        let mutants = self.living.iter().map(|&at| &self.matrix.rows[at].mutant);
        let methods: IndexSet<_> = mutants.map(|it| source_name(&it.method)).collect();
        let mut queues: Vec<_> = methods
            .iter()
            .map(|method| self.near(method, &stripped, random))
            .collect();
        random.shuffle(&mut queues);
        let mut drawn = Vec::new();
        while drawn.len() < count && queues.iter().any(|it| !it.is_empty()) {
            for queue in &mut queues {
                let mut new = std::iter::from_fn(|| queue.pop()).filter(|it| !tried.contains(it));
                if let Some(body) = new.next().filter(|_| drawn.len() < count) {
                    tried.insert(body.clone());
                    drawn.push(body);
                }
            }
        }
        drawn
    }

    /// The most promising come last.
    fn near(&self, method: &str, stripped: &Suite, random: &mut Rng) -> Vec<Body> {
        const MOST_PARENTS: usize = 6;
        let declared: Vec<_> = self.declarations(method).collect();
        let constants = Constants::of(&declared, self.class);
        let mut parents = self.reaching(method, stripped);
        random.shuffle(&mut parents);
        parents.truncate(MOST_PARENTS);
        let mut changed = Vec::new();
        for statements in parents.iter().map(|it| plain_statements(*it)) {
            changed.extend(with_other_inputs(&statements, &constants));
            let last = statements.last().and_then(|it| as_expression(*it));
            changed
                .extend(last.map(|call| [texts(&statements), vec![format!("{call};")]].concat()));
        }
        random.shuffle(&mut changed);

        let mut calling = Vec::new();
        if let Some(class) = self.class {
            let calls = Calls::new(class, self.class_name, &constants);
            let mut hosts: Vec<_> = stripped
                .tests
                .iter()
                .map(|it| plain_statements(*it))
                .collect();
            random.shuffle(&mut hosts);
            // A private method is reached through those that name it.
            for target in calls::entries_to(class, &declared) {
                calling.extend(calls.of(target, &hosts, random));
            }
        }
        random.shuffle(&mut calling);
        // In turns, so that neither kind crowds out the other.
        let mut all = Vec::new();
        while !(changed.is_empty() && calling.is_empty()) {
            all.extend(
                [changed.pop(), changed.pop(), calling.pop()]
                    .into_iter()
                    .flatten(),
            );
        }
        all.reverse();
        all
    }

    fn declarations(&self, method: &str) -> impl Iterator<Item = Method<'_>> {
        let all = self.class.into_iter().flat_map(Source::methods);
        all.filter(move |it| match it.node.kind() {
            "constructor_declaration" => method == "<init>",
            _ => it.name() == method,
        })
    }

    /// The tests that reach a living mutant of the method, or else any of its mutants.
    fn reaching<'s>(&self, method: &str, stripped: &Suite<'s>) -> Vec<Method<'s>> {
        let of_method = |at: &usize| source_name(&self.matrix.rows[*at].mutant.method) == method;
        let names_at = |mutants: Vec<usize>| -> BTreeSet<_> {
            let rows = mutants
                .into_iter()
                .filter(of_method)
                .map(|at| &self.matrix.rows[at]);
            let tests = rows
                .flat_map(|row| &row.outcomes)
                .map(|it| &self.matrix.tests[it.0]);
            tests.map(|id| test_id::method(id)).collect()
        };
        let mut names = names_at(self.living.to_vec());
        let is_unreached = |at: &usize| of_method(at) && self.matrix.rows[*at].outcomes.is_empty();
        if self.living.iter().any(is_unreached) {
            names.extend(names_at((0..self.matrix.rows.len()).collect()));
        }
        let is_near = |test: &Method| names.contains(test.name()) && test.parameter_count() == 0;
        stripped.tests.iter().copied().filter(is_near).collect()
    }
}

/// The compiler calls the lambdas of `parse` `lambda$parse$0` and so on.
fn source_name(method: &str) -> &str {
    let of_lambda = method
        .strip_prefix("lambda$")
        .and_then(|it| it.split('$').next());
    of_lambda.unwrap_or(method)
}

/// The literals that some methods compare their inputs with, as Java writes them.
#[derive(Default)]
pub struct Constants {
    pub numbers: IndexSet<i64>,
    pub characters: IndexSet<String>,
    pub texts: IndexSet<String>,
}

impl Constants {
    fn of(methods: &[Method], class: Option<&Source>) -> Self {
        let words: HashSet<_> = methods
            .iter()
            .flat_map(|it| it.node.tokens())
            .map(Node::text)
            .collect();
        let variables = class.into_iter().flat_map(|it| it.root().descendants());
        let fields = variables
            .filter(|it| it.kind() == "field_declaration")
            .flat_map(Node::named_children);
        let named = fields
            .filter(|it| words.contains(it.name()))
            .filter_map(|it| it.field("value"));
        let is_thrown = |node: &Node| node.ancestors().any(|it| it.kind() == "throw_statement");
        let mut constants = Self::default();
        for node in methods
            .iter()
            .map(|it| it.node)
            .chain(named)
            .flat_map(Node::descendants)
        {
            let text = node.text();
            let is_a_text =
                node.kind() == "string_literal" && is_short_text(text) && !is_thrown(&node);
            constants.texts.extend(is_a_text.then(|| text.into()));
            constants
                .characters
                .extend((node.kind() == "character_literal").then(|| text.into()));
            constants
                .numbers
                .extend(number_of(node).filter(|it| it.unsigned_abs() <= LARGEST_NUMBER));
        }
        constants
    }

    /// Each with its two neighbours, where a moved boundary shows.
    pub fn numbers_around(&self, own: i64) -> IndexSet<i64> {
        let centres = [own, 0].into_iter().chain(self.numbers.iter().copied());
        let around = centres.flat_map(|it| [it.saturating_sub(1), it, it.saturating_add(1)]);
        around.chain([2, 10]).collect()
    }

    /// `own` and the results are literals, with their quotes.
    pub fn texts_around(&self, own: &str) -> IndexSet<String> {
        let inner = |literal: &str| {
            literal[1..literal.len() - 1]
                .replace('"', "\\\"")
                .replace("\\\\\"", "\\\"")
        };
        let own = inner(own);
        let mut all = IndexSet::from(["", " ", "a", "ab", "a b", "Ab1", "12"].map(String::from));
        all.insert(format!("{own}a"));
        for part in self
            .texts
            .iter()
            .chain(&self.characters)
            .map(|it| inner(it))
        {
            all.extend([
                format!("{part}a"),
                format!("a{part}"),
                format!("a{part}b"),
                format!("{part}{part}"),
            ]);
            all.extend([format!("{own}{part}"), format!("{part}{own}"), part]);
        }
        all.into_iter().map(|text| format!("\"{text}\"")).collect()
    }
}

fn is_short_text(literal: &str) -> bool {
    literal.len() <= LONGEST_TEXT && !literal.starts_with("\"\"\"")
}

fn number_of(node: Node) -> Option<i64> {
    let digits = node.text().trim_end_matches(['l', 'L']).replace('_', "");
    match node.kind() {
        "decimal_integer_literal" => digits.parse().ok(),
        "hex_integer_literal" => i64::from_str_radix(&digits[2..], 16).ok(),
        "unary_expression" if node.text().starts_with('-') => {
            number_of(node.field("operand")?).map(|it| -it)
        }
        _ => None,
    }
}

/// A literal of any kind is one place, with its sign.
fn other_values(node: Node, constants: &Constants) -> Vec<String> {
    let own = node.text();
    let has_a_sign = node.parent().is_some_and(|it| number_of(it).is_some());
    let mut values: Vec<String> = match (node.kind(), number_of(node)) {
        _ if has_a_sign => Vec::new(),
        (_, Some(number)) => {
            let suffix = if own.ends_with(['l', 'L']) { "L" } else { "" };
            let spell = |it: i64| {
                if it < 0 {
                    format!("({it}{suffix})")
                } else {
                    format!("{it}{suffix}")
                }
            };
            constants
                .numbers_around(number)
                .into_iter()
                .map(spell)
                .collect()
        }
        ("decimal_floating_point_literal", _) => {
            let suffix = if own.ends_with(['f', 'F']) { "F" } else { "" };
            ["0.0", "0.5", "1.0", "2.5"]
                .map(|it| format!("{it}{suffix}"))
                .into()
        }
        ("character_literal", _) => {
            let usual = ["'a'", "'Z'", "'0'", "' '"].map(String::from);
            constants.characters.iter().cloned().chain(usual).collect()
        }
        ("string_literal", _) if is_short_text(own) => {
            constants.texts_around(own).into_iter().collect()
        }
        ("true" | "false", _) => vec!["true".into(), "false".into()],
        _ => Vec::new(),
    };
    values.retain(|it| it != own);
    values
}

fn with_other_inputs(statements: &[Node], constants: &Constants) -> Vec<Body> {
    let mut bodies = Vec::new();
    for (at, statement) in statements.iter().enumerate() {
        let start = statement.range().start;
        for node in statement.descendants() {
            // A new value brings its own brackets.
            let brackets = node
                .parent()
                .filter(|it| it.kind() == "parenthesized_expression");
            let whole = brackets.unwrap_or(node).range();
            let place = whole.start - start..whole.end - start;
            for value in other_values(node, constants) {
                let mut body = texts(statements);
                body[at] = java::edited(statement.text(), &[(place.clone(), value)]);
                bodies.push(body);
            }
        }
    }
    bodies
}

/// With another input, a call that threw may return, so the statements of a `try` stand in its place.
fn plain_statements(test: Method<'_>) -> Vec<Node<'_>> {
    let mut all = Vec::new();
    for statement in test.statements() {
        match statement
            .field("body")
            .filter(|_| statement.kind() == "try_statement")
        {
            Some(body) => all.extend(body.named_children()),
            None => all.push(statement),
        }
    }
    all.retain(|it| !it.is_comment() && assertion_in(*it).is_none());
    // What is left of the assertions on getters.
    let last = all.last().copied();
    all.retain(|it| Some(*it) == last || !asks_in_vain(*it));
    all
}

fn asks_in_vain(statement: Node) -> bool {
    let call = statement
        .named_children()
        .next()
        .filter(|_| statement.kind() == "expression_statement");
    call.is_some_and(|it| {
        it.is_call() && it.arguments().count() == 0 && probes::is_named_like_a_query(it.name())
    })
}

pub fn texts(statements: &[Node]) -> Body {
    statements.iter().map(|it| it.text().to_owned()).collect()
}

/// The call that a statement makes, without the variable that takes its result.
fn as_expression(statement: Node<'_>) -> Option<&str> {
    let value = match statement.kind() {
        "local_variable_declaration" => statement.field("declarator")?.field("value")?,
        _ => statement.named_children().next()?,
    };
    (value.bare().kind() == "method_invocation").then(|| value.bare().text())
}
