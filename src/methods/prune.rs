//! Removes the tests of a suite that do not compile, fail or are flaky, as Defects4J's
//! `fix_test_suite` does.

use anyhow::Result;

use crate::{
    analysis::suite::Examined,
    java::{self, Method, Node, Source, Suite},
    services::jvm::{test_result::TestOutcome, tools::javac::CompileError},
};

#[derive(Default)]
pub struct Pruned {
    pub text: String,
    pub not_compiling: u64,
    pub failing: u64,
    pub flaky: u64,
}

/// What one look at a suite found to remove.
#[derive(Default)]
struct Faults<'a> {
    not_compiling: Vec<Node<'a>>,
    failing: Vec<Node<'a>>,
    flaky: Vec<Node<'a>>,
    /// Imports and helpers that do not compile. The tests that need them go in the next round.
    others: Vec<Node<'a>>,
}

impl Pruned {
    pub fn removed(&self) -> u64 {
        self.not_compiling + self.failing + self.flaky
    }
}

/// Removes tests until the rest pass `runs` times in a row, or what is wrong belongs to no test.
pub fn prune(original: &Examined, runs: usize) -> Result<Pruned> {
    prune_sparing(original, runs, |_| false)
}

/// The same, but a test that compiles stays if it `is_spared` by its name.
pub fn prune_sparing(
    original: &Examined,
    runs: usize,
    is_spared: impl Fn(&str) -> bool,
) -> Result<Pruned> {
    let mut pruned = Pruned {
        text: original.check.suite.source.text().to_owned(),
        ..Pruned::default()
    };
    loop {
        let source = Source::parse(&pruned.text)?;
        let suite = Suite::of(&source);
        let mut faults = find_faults(&original.with_suite(&suite)?, runs)?;
        faults.failing.retain(|test| !is_spared(test.name()));
        faults.flaky.retain(|test| !is_spared(test.name()));
        pruned.not_compiling += faults.not_compiling.len() as u64;
        pruned.failing += faults.failing.len() as u64;
        pruned.flaky += faults.flaky.len() as u64;
        let nodes = [
            faults.not_compiling,
            faults.failing,
            faults.flaky,
            faults.others,
        ]
        .concat();
        if nodes.is_empty() {
            return Ok(pruned);
        }
        pruned.text = without(source.text(), &nodes);
    }
}

fn find_faults<'a>(examined: &Examined<'a>, runs: usize) -> Result<Faults<'a>> {
    let checked = examined.checked()?;
    if !checked.compile_errors.is_empty() {
        return Ok(blame(&checked.compile_errors, examined.check.suite));
    }
    let with = |verdicts: &[TestOutcome]| {
        let results = checked
            .tests
            .iter()
            .filter(|test| verdicts.contains(&test.result));
        methods_of(results.map(|test| &test.test), examined)
    };
    let failing = with(&[
        TestOutcome::Failed,
        TestOutcome::TimedOut,
        TestOutcome::Crashed,
    ]);
    let mut flaky = with(&[TestOutcome::Flaky]);
    flaky.retain(|test| !failing.contains(test));
    if failing.is_empty() && flaky.is_empty() && runs > 1 && checked.suite_error.is_none() {
        flaky = methods_of(examined.reruns(runs - 1)?.failing.iter(), examined);
    }
    Ok(Faults {
        failing,
        flaky,
        ..Faults::default()
    })
}

/// Each once, though a parameterised test may have failed many times. An inherited test has no
/// method here.
fn methods_of<'a, 't>(
    tests: impl Iterator<Item = &'t String>,
    examined: &Examined<'a>,
) -> Vec<Node<'a>> {
    let methods = tests.filter_map(|test| examined.method(&examined.check.full_name(test)));
    let mut nodes: Vec<_> = methods.map(|method| method.node).collect();
    nodes.sort_by_key(|node| node.index());
    nodes.dedup();
    nodes
}

fn blame<'a>(errors: &[CompileError], suite: &Suite<'a>) -> Faults<'a> {
    let file = format!("{}.java", suite.main_class().map_or("", Node::name));
    let has_error = |node: &Node| {
        let lines = node.line()..=node.last_line();
        errors
            .iter()
            .any(|error| error.file == file && lines.contains(&(error.line as usize)))
    };
    // A fixture stays, since the tests would check something else without it.
    let is_helper = |method: &Method| {
        let is_fixture = method.node.annotations().next().is_some()
            || ["setUp", "tearDown"].contains(&method.name());
        let is_test = suite.tests.iter().any(|test| test.node == method.node);
        method.node.kind() == "method_declaration"
            && method.owner().is_some()
            && !is_fixture
            && !is_test
    };
    let helpers = suite
        .source
        .outermost_methods()
        .filter(is_helper)
        .map(|method| method.node);
    Faults {
        not_compiling: suite
            .tests
            .iter()
            .map(|test| test.node)
            .filter(has_error)
            .collect(),
        others: suite
            .source
            .imports()
            .chain(helpers)
            .filter(has_error)
            .collect(),
        ..Faults::default()
    }
}

/// The text without these declarations, their Javadoc, and the blank space before each.
pub fn without(text: &str, nodes: &[Node]) -> String {
    let cut = |node: &Node| {
        let first = Method::from_node(*node)
            .and_then(Method::javadoc)
            .unwrap_or(*node);
        let start = text[..first.range().start].trim_end().len();
        let end = node.range().end;
        // What follows on the cut's last line must not join a line comment before the cut.
        let line_break = if text[end..].starts_with('\n') {
            ""
        } else {
            "\n"
        };
        (start..end, line_break.to_owned())
    };
    java::edited(text, &Vec::from_iter(nodes.iter().map(cut)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_remove_their_tests_imports_and_helpers_and_never_a_fixture() {
        let text = "import a.Gone;\nclass A {\n  @Before void set() { x(); }\n\n  /** Doc. */\n  @Test void bad() {\n    x();\n  }\n\n  @Test void good() {} // Why.\n  void help() { x(); } }\n";
        let source = Source::parse_valid(text).unwrap();
        let errors = [1, 3, 7, 11].map(|line| CompileError {
            file: "A.java".into(),
            line,
            ..CompileError::default()
        });
        let faults = blame(&errors, &Suite::of(&source));
        assert_eq!(faults.not_compiling.len(), 1);
        assert_eq!(
            without(text, &[faults.not_compiling, faults.others].concat()),
            "\nclass A {\n  @Before void set() { x(); }\n\n  @Test void good() {} // Why.\n }\n"
        );
    }
}
