//! A test that is not in a suite yet.

use serde::{Deserialize, Serialize};

use crate::{
    analysis::asserts::spelling::Speller,
    java::{Method, Suite},
    methods::{
        humanize::{UNDECLARED, import_line},
        strengthen::assertion_of,
    },
    services::jvm::runner::Proposal,
};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct NewTest {
    pub(super) statements: Vec<String>,
    /// Whole lines.
    pub(super) imports: Vec<String>,
}

impl NewTest {
    /// As EvoSuite would write it, so that the humanizer takes it for a generated test.
    pub(super) fn proposed(proposal: Proposal, speller: &Speller) -> Self {
        let mut statements = Vec::new();
        for line in proposal.lines {
            let Some(observed) = line.observed else {
                statements.push(line.code);
                continue;
            };
            if let Some((name, arguments)) = assertion_of(&line.code, &observed) {
                statements.push(format!("{}({arguments});", speller.assertion(name)));
            }
        }
        if let Some((thrown, call)) = proposal.thrown.and_then(|it| Some((it, statements.pop()?))) {
            let fail = speller.assertion("fail");
            statements.push(format!(
                "try {{\n        {call}\n        {fail}(\"Expecting exception: {thrown}\");\n      \
                 }} catch({thrown} e) {{\n        // Expected\n      }}"
            ));
        }
        let line = |class| format!("import {class};");
        Self {
            statements,
            imports: proposal.imports.iter().map(line).collect(),
        }
    }

    /// The tests of another file. One that needs a field or a helper of that file will not compile.
    pub fn all_of(suite: &Suite) -> Vec<Self> {
        let imports: Vec<_> = suite.source.imports().map(import_line).collect();
        let of_test = |test: &Method| Self {
            statements: test.statements().map(|it| it.text().to_owned()).collect(),
            imports: imports.clone(),
        };
        suite.tests.iter().map(of_test).collect()
    }

    /// The tests of an EvoSuite suite without its runtime. One that needs that will not compile or pass.
    pub fn without_evosuite(suite: &Suite) -> Vec<Self> {
        let is_plain = |line: &&str| !line.trim_start().starts_with("verifyException(");
        let plain =
            |statement: &String| Vec::from_iter(statement.lines().filter(is_plain)).join("\n");
        let mut tests = Vec::new();
        for (mut test, method) in Self::all_of(suite).into_iter().zip(&suite.tests) {
            // Only the runner's limit on loops may have ended such a test.
            let text = method.node.text();
            if !text.contains(UNDECLARED) || text.contains("catch(") {
                test.statements = test.statements.iter().map(plain).collect();
                test.imports.retain(|line| !line.contains("org.evosuite"));
                tests.push(test);
            }
        }
        tests
    }
}
