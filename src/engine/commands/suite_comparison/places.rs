//! Where the tests of a candidate are written, for notes that point at its lines.

use std::path::{Path, PathBuf};

use crate::{
    base::iter,
    java::{Node, Source, Suite, symbols, test_id},
};

#[derive(Clone)]
pub struct Place {
    pub file: PathBuf,
    pub line: usize,
}

#[derive(Default)]
pub struct Places(Vec<TestClass>);

struct TestClass {
    name: String,
    place: Place,
    /// Each test's name and line.
    tests: Vec<(String, usize)>,
}

impl Places {
    pub fn add(&mut self, file: &Path, source: &Source) {
        let suite = Suite::of(source);
        let Some(class) = suite.main_class() else {
            return;
        };
        let line_of = |node: Node| node.field("name").unwrap_or(node).line();
        self.0.push(TestClass {
            name: source.binary_name(class),
            place: Place {
                file: file.to_owned(),
                line: line_of(class),
            },
            tests: suite
                .tests
                .iter()
                .map(|it| (it.name().to_owned(), line_of(it.node)))
                .collect(),
        });
    }

    /// Of a test that is named as `class#method`, `method` or `class`. One that is gone has the
    /// place of its class, if that is still there.
    pub fn of(&self, test: &str, is_gone: bool) -> Option<Place> {
        let (class, method) = test_id::parts(test).unwrap_or((test, test));
        let named = self
            .0
            .iter()
            .find(|it| it.name == symbols::top_level(class));
        let of_method = |class: &TestClass| {
            let (_, line) = class.tests.iter().find(|(name, _)| name == method)?;
            Some(Place {
                line: *line,
                ..class.place.clone()
            })
        };
        let mut found = None;
        if !is_gone {
            found = named.into_iter().chain(&self.0).find_map(of_method);
        }
        // The tests of a lone class are named without it.
        let only = if test_id::is_whole(test) {
            None
        } else {
            iter::only(&self.0)
        };
        found.or(named.or(only).map(|class| class.place.clone()))
    }
}
