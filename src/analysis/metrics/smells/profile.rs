//! The measures of the test-method study, for each test of a suite.

use super::{Finding, Rules, rules, view::View};
use crate::java::assertion::{Assertion, is_number};
use crate::{
    analysis::metrics::size,
    java::{Method, Suite},
};

pub struct Profile<'a> {
    pub method: Method<'a>,
    pub code_lines: u64,
    /// Assertions without a message.
    pub bad_asserts: usize,
    /// `catch` clauses and `throw` statements.
    pub exceptions: usize,
    /// Numerals that an assertion compares, or passes to the call that it compares.
    pub magic_numbers: usize,
    pub smells: Vec<&'static str>,
}

/// Tests that are ignored have none.
pub fn profiles<'a>(suite: &'a Suite<'a>) -> Vec<Profile<'a>> {
    let view = View::new(suite, None, Rules::Intended);
    let judged = rules::ALL
        .iter()
        .filter(|(name, _)| !rules::NEED_THE_CLASS.contains(name));
    let findings: Vec<_> = judged.map(|(name, check)| (*name, check(&view))).collect();
    let numbers = |assertion: &Assertion| {
        let passed = assertion
            .operands
            .iter()
            .filter_map(|operand| operand.field("arguments"))
            .flat_map(|list| list.named_children());
        assertion
            .operands
            .iter()
            .copied()
            .chain(passed)
            .filter(|&operand| is_number(operand))
            .count()
    };
    let profiles = view.tests.iter().map(|test| {
        let lines = test.method.node.line()..=test.method.node.last_line();
        let has = |found: &Vec<Finding>| {
            found
                .iter()
                .any(|one| one.name == test.method.name() && lines.contains(&one.lines[0]))
        };
        Profile {
            method: test.method,
            code_lines: size::code_lines(test.method.node),
            bad_asserts: test
                .assertions
                .iter()
                .filter(|assertion| assertion.message.is_none())
                .count(),
            exceptions: test.of_kinds(&["catch_clause", "throw_statement"]).count(),
            magic_numbers: test.assertions.iter().map(numbers).sum(),
            smells: findings
                .iter()
                .filter(|(_, found)| has(found))
                .map(|(name, _)| *name)
                .collect(),
        }
    });
    profiles.collect()
}
