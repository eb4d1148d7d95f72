//! The class that takes a suite's new tests.
//!
//! That is the suite's own, unless it runs on EvoSuite's runner. The runner changes what code does
//! (`toString()` of a text that is known as an `Object` gives its address), and lets a test pass that
//! it has cut short. So a true test may fail there and a false one pass, and new tests get a plain
//! class beside the suite.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use super::NewTest;
use crate::{
    analysis::suite::Examined,
    java::{self, Method, Node, Source, Suite, test_id},
    methods::humanize::missing_imports,
    services::jvm::{
        check::{Check, JavaFile, SuiteFiles},
        companions::Companions,
    },
};

pub struct Nursery<'a> {
    pub original: &'a Examined<'a>,
    pub(super) source: Source,
    is_beside: bool,
}

/// A new test in a suite that is being examined.
pub struct Added<'a> {
    pub id: String,
    pub node: Node<'a>,
}

impl<'a> Nursery<'a> {
    pub fn of(original: &'a Examined<'a>) -> Result<Self> {
        let suite = original.check.suite;
        let is_beside = suite.scaffolding_class().is_some();
        let text = if is_beside {
            plain_class_beside(suite, original.check.companions)
        } else {
            suite.source.text().to_owned()
        };
        Ok(Self {
            original,
            source: Source::parse(text)?,
            is_beside,
        })
    }

    /// The `files` are those of the original.
    pub fn add_to(&self, files: &mut SuiteFiles, tests: &[NewTest]) {
        if !self.is_beside {
            files.suite.text = self.with_tests(tests);
        } else if !tests.is_empty() {
            self.put_beside(self.with_tests(tests), &mut files.companions);
        }
    }

    /// Asks something of the whole suite with these tests.
    pub fn examine<T>(
        &self,
        tests: &[NewTest],
        ask: impl FnOnce(&Examined, &[Added]) -> Result<T>,
    ) -> Result<T> {
        let source = Source::parse(self.with_tests(tests))?;
        let suite = Suite::of(&source);
        let mut companions = self.original.check.companions.clone();
        let mut check = self.original.check;
        if self.is_beside {
            self.put_beside(source.text().to_owned(), &mut companions);
        } else {
            check.suite = &suite;
        }
        let new_tests = suite.tests.iter().skip(Suite::of(&self.source).tests.len());
        let added = new_tests.map(|&test| Added {
            id: test_id::of_declared(&source, test).unwrap_or_default(),
            node: test.node,
        });
        let grown = self.original.sibling(Check {
            companions: &companions,
            ..check
        })?;
        ask(&grown, &Vec::from_iter(added))
    }

    fn put_beside(&self, text: String, companions: &mut Companions) {
        let name = format!("{}.java", class_beside(self.original.check.suite));
        companions.suites.retain(|it| it.name != name);
        companions.suites.push(JavaFile { name, text });
    }

    /// At the end of the class, numbered on from its own tests and with their time-out.
    fn with_tests(&self, tests: &[NewTest]) -> String {
        let suite = Suite::of(&self.source);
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
        let class = suite.main_class().or(suite.source.types().next());
        let end = class.map_or(0, |class| class.range().end - 1);
        edits.push((end..end, added));
        java::edited(suite.source.text(), &edits)
    }
}

fn class_beside(suite: &Suite) -> String {
    let own = suite.main_class().map_or("", Node::name);
    format!("{}_Grown_ESTest", own.trim_end_matches("_ESTest"))
}

/// The one that was grown before, or else an empty one.
fn plain_class_beside(suite: &Suite, companions: &Companions) -> String {
    let class = class_beside(suite);
    let name = format!("{class}.java");
    match companions.suites.iter().find(|it| it.name == name) {
        Some(earlier) => earlier.text.clone(),
        None => plain_class(suite.source.package(), &class, ""),
    }
}

/// A test class in JUnit 4 with these members.
pub fn plain_class(package: &str, class: &str, members: &str) -> String {
    let package = match package {
        "" => String::new(),
        named => format!("package {named};\n\n"),
    };
    let imports = "import org.junit.Test;\nimport static org.junit.Assert.*;";
    format!("{package}{imports}\n\npublic class {class} {{\n{members}}}\n")
}
