//! Sorts test classes into groups that are verified apart. A class goes with its namesake, and with
//! each class that one of its tests has moved to.

use std::collections::BTreeSet;

use crate::java::{Method, Suite};
use crate::subjects::build::test_code::SourceFile;

/// A test that shares this part of its tokens with one that is gone may be that test.
const LEAST_LIKENESS: f64 = 0.5;

/// The names of the classes of each group.
pub fn groups<'f>(old: &[&'f SourceFile], new: &[&'f SourceFile]) -> Vec<BTreeSet<&'f str>> {
    let classes = BTreeSet::from_iter(old.iter().chain(new).map(|file| file.class.as_str()));
    let mut groups: Vec<_> = classes
        .into_iter()
        .map(|class| BTreeSet::from([class]))
        .collect();
    let mut join = |one: &str, other: &str| {
        let joined = groups.extract_if(.., |group| group.contains(one) || group.contains(other));
        let joined = joined.flatten().collect();
        groups.push(joined);
    };
    let added = tests_only_in(new, old);
    for (class, test) in tests_only_in(old, new) {
        let scored = added.iter().map(|(other_class, other)| {
            let same_name = if test.name() == other.name() {
                1.0
            } else {
                0.0
            };
            // Of two that are as alike, the one in the test's own class is taken.
            (
                (likeness(test, *other) + same_name, *other_class == class),
                *other_class,
            )
        });
        let best =
            scored.max_by(|one, other| one.0.partial_cmp(&other.0).expect("no score is NaN"));
        if let Some(((score, _), other_class)) = best
            && score >= LEAST_LIKENESS
        {
            join(class, other_class);
        }
    }
    // A class that only inherits its tests has none to recognise it by, so its text must do.
    let is_alone = |file: &&&SourceFile, others: &[&SourceFile]| {
        Suite::of(&file.source).tests.is_empty() && !others.iter().any(|it| it.class == file.class)
    };
    for gone in old.iter().filter(|file| is_alone(file, new)) {
        for come in new.iter().filter(|file| is_alone(file, old)) {
            join(&gone.class, &come.class);
        }
    }
    groups
}

/// The tests of `files`, each with its class, that the namesake among the `others` lacks.
fn tests_only_in<'f>(
    files: &[&'f SourceFile],
    others: &[&SourceFile],
) -> Vec<(&'f str, Method<'f>)> {
    let mut found = Vec::new();
    for file in files {
        let namesake = others.iter().find(|other| other.class == file.class);
        let theirs = namesake
            .map(|it| Suite::of(&it.source).tests)
            .unwrap_or_default();
        let mut own = Suite::of(&file.source).tests;
        own.retain(|test| !theirs.iter().any(|other| other.name() == test.name()));
        found.extend(own.into_iter().map(|test| (file.class.as_str(), test)));
    }
    found
}

fn likeness(one: Method, other: Method) -> f64 {
    fn words(test: Method<'_>) -> BTreeSet<&str> {
        let tokens = test.body().into_iter().flat_map(|body| body.tokens());
        tokens
            .filter(|token| token.is_named())
            .map(|token| token.text())
            .collect()
    }
    let one = words(one);
    let other = words(other);
    one.intersection(&other).count() as f64 / one.union(&other).count().max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::java::Source;

    fn file(class: &str, tests: &[(&str, &str)]) -> SourceFile {
        let tests: String = tests
            .iter()
            .map(|(name, body)| format!("@Test void {name}() {{ {body} }}"))
            .collect();
        SourceFile {
            path: class.into(),
            source: Source::parse(format!("class {class} {{ {tests} }}")).unwrap(),
            class: class.to_owned(),
            named_classes: BTreeSet::new(),
            is_own: true,
            is_test_class: true,
        }
    }

    #[test]
    fn classes_are_joined_only_where_a_test_has_moved() {
        let sums = "assertEquals(3, till.sum(1, 2));";
        let old = [
            file("A", &[("sums", sums), ("rings", "bell.ring();")]),
            file("C", &[("c", "x();")]),
        ];
        let new = [
            file("A", &[("rings", "bell.ring();")]),
            file("B", &[("adds", sums)]),
            file("D", &[("d", "y();")]),
        ];
        let mut found = groups(&Vec::from_iter(&old), &Vec::from_iter(&new));
        found.sort();
        assert_eq!(
            found,
            [
                BTreeSet::from(["A", "B"]),
                BTreeSet::from(["C"]),
                BTreeSet::from(["D"])
            ]
        );
    }
}
