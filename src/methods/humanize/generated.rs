//! Tells what a generator wrote from what a person wrote.

use crate::java::{Locals, Method, Node, Suite, Variable, suite, symbols::erased};

/// What stands in a `catch` that would be empty.
pub const EXPECTED: &str = "// Expected";
pub const TOLERATED: &str = "// Allowed, but not required";

/// How EvoSuite, and no formatter, spaces a test's signature.
const EVOSUITE_SIGNATURE: &str = "()  throws Throwable";
pub const RANDOOPS_DEBUG_FLAG: &str = "public static boolean debug = false;";
pub const UNDECLARED: &str = "// Undeclared exception!";
const REMARKS: [&str; 10] = [
    UNDECLARED,
    "// Unstable assertion",
    "//  // Unstable assertion",
    "// fail(\"Expecting exception",
    "// The following exception was thrown during execution",
    "// Expected exception.",
    "// Regression assertion (captures",
    "// Checks the contract:",
    "// This assertion (symmetry",
    "// EvoSuite did not generate any tests",
];

/// Whether a test of the suite's own class has a generator's name, variables or layout.
pub fn is_generated(test: Method, suite: &Suite) -> bool {
    let locals = || Locals::of(test);
    test.body().is_some()
        && test.owner() == suite.main_class()
        && (test.node.text().contains(EVOSUITE_SIGNATURE)
            || is_numbered_by_a_generator(test, suite)
            || is_renamed_from_evosuite(test, suite)
            || !numbered_variables(&locals(), test, suite).is_empty())
}

/// The header says who wrote the file. A test that a person has added lacks EvoSuite's `throws`, where
/// the others have kept it.
fn is_renamed_from_evosuite(test: Method, suite: &Suite) -> bool {
    let throws_anything = |test: &Method| {
        let mut parts = test.node.children();
        parts.any(|it| it.kind() == "throws" && it.text().ends_with("Throwable"))
    };
    let is_as_written = |test: &Method| throws_anything(test) || is_numbered(test.name());
    suite::has_evosuites_header(suite.source.text())
        && (throws_anything(&test) || !suite.tests.iter().any(is_as_written))
}

/// A generator counts its tests. A person's `test11456` is named for a bug.
fn is_numbered_by_a_generator(test: Method, suite: &Suite) -> bool {
    let is_one_of_a_series = || {
        let numbered = suite.tests.iter().filter(|other| is_numbered(other.name()));
        let number = test.name().trim_start_matches("test").parse::<usize>();
        number.is_ok_and(|number| number <= numbered.count())
    };
    is_numbered(test.name())
        && (is_from_randoop(suite) || suite.scaffolding_class().is_some() || is_one_of_a_series())
}

pub fn is_numbered(name: &str) -> bool {
    name.strip_prefix("test").is_some_and(|number| {
        !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())
    })
}

/// The variables that are called by their type and a number. People count from 1, and EvoSuite from
/// 0.
pub fn numbered_variables<'a>(
    locals: &Locals<'a>,
    test: Method,
    suite: &Suite,
) -> Vec<Variable<'a>> {
    let is_randoops = is_numbered(test.name()) && is_from_randoop(suite);
    let is_typed = |variable: &Variable| {
        let stem = variable
            .name()
            .trim_end_matches(|c: char| c.is_ascii_digit());
        // An array of any number of dimensions has `Array` once in its name.
        let class = erased(variable.type_text())
            .replacen("[]", "Array", 1)
            .replace("[]", "")
            .to_lowercase();
        let class = class.trim_end_matches(|c: char| c.is_ascii_digit());
        // A nested class is written Outer_Inner, and one whose name ends in a digit has an
        // underscore after it.
        let stem_says = stem
            .trim_end_matches(|c: char| c == '_' || c.is_ascii_digit())
            .to_lowercase();
        stem.len() < variable.name().len() && (is_randoops || stem_says.ends_with(class))
    };
    let typed: Vec<_> = locals
        .iter()
        .map(|local| local.variable)
        .filter(is_typed)
        .collect();
    let counts_from_zero = typed.iter().any(|variable| variable.name().ends_with('0'));
    if is_randoops || counts_from_zero {
        typed
    } else {
        Vec::new()
    }
}

pub fn is_from_randoop(suite: &Suite) -> bool {
    let class = suite.main_class();
    let first_member = class.and_then(|class| class.field("body")?.named_children().next());
    first_member.is_some_and(|member| member.text() == RANDOOPS_DEBUG_FLAG)
        || class.is_some_and(|class| {
            ["RegressionTest", "ErrorTest", "RandoopTest"]
                .iter()
                .any(|name| class.name().starts_with(name))
        })
}

pub fn is_generators_comment(comment: Node) -> bool {
    // EvoSuite quotes an exception's message between two bare marks, at the top of a catch.
    let is_quotation = || {
        let block = comment.parent().filter(|block| {
            block
                .parent()
                .is_some_and(|clause| clause.kind() == "catch_clause")
        });
        let marks: Vec<_> = block
            .into_iter()
            .flat_map(Node::children)
            .filter(|node| node.text().trim_end() == "//")
            .collect();
        marks
            .first()
            .zip(marks.last())
            .is_some_and(|(first, last)| (first.index()..=last.index()).contains(&comment.index()))
    };
    let text = comment.text();
    [EXPECTED, TOLERATED].contains(&text)
        || REMARKS.iter().any(|remark| text.starts_with(remark))
        || suite::credits_evosuite(text)
        || is_quotation()
}
