//! A test that is not in a suite yet, and how it gets there.

use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use crate::{
    analysis::asserts::spelling::Speller,
    java::{self, Method, Node, Suite},
    methods::{
        humanize::{import_line, missing_imports},
        strengthen::assertion_of,
    },
    services::jvm::runner::Proposal,
};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct NewTest {
    statements: Vec<String>,
    /// Whole lines.
    imports: Vec<String>,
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

    pub(super) fn failing_at_its_end(&self) -> Self {
        let mut doomed = self.clone();
        doomed.statements.push("org.junit.Assert.fail();".into());
        doomed
    }

    pub(super) fn size(&self) -> usize {
        self.statements.iter().map(String::len).sum()
    }
}

/// Adds tests at the end of a suite's class, numbered on from its own and with their time-out.
pub fn with_tests(suite: &Suite, tests: &[NewTest]) -> String {
    let annotations = suite
        .tests
        .iter()
        .filter_map(|it| it.node.annotation(&["Test"]));
    let mut annotations = annotations
        .map(Node::text)
        .filter(|it| !it.contains("expected"));
    let annotation = annotations.next().unwrap_or("@Test");
    let taken: HashSet<_> = suite.source.methods().map(Method::name).collect();
    let names = (suite.tests.len()..).map(|number| format!("test{number:02}"));
    let names = names.filter(|it| !taken.contains(it.as_str()));
    let mut added = String::new();
    for (test, name) in tests.iter().zip(names) {
        added += &format!("\n  {annotation}\n  public void {name}()  throws Throwable  {{\n");
        added.extend(test.statements.iter().map(|it| format!("      {it}\n")));
        added += "  }\n";
    }
    let offered: BTreeSet<_> = tests.iter().flat_map(|it| it.imports.clone()).collect();
    let mut edits = missing_imports(suite.source, offered, &added);
    let end = suite.main_class().map_or(0, |class| class.range().end - 1);
    edits.push((end..end, added));
    java::edited(suite.source.text(), &edits)
}
