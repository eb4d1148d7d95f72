//! Names that say too little or too much: numbered, suffixed and overlong ones.

use std::collections::HashMap;

use super::Values;
use crate::java::{Method, Suite, words};

/// A name with more characters than this is overlong.
pub const LONG_NAME: usize = 80;
pub const COLUMNS: [&str; 4] = [
    "numbered_names",
    "suffixed_names",
    "long_names",
    "longest_name",
];

pub fn measure(suite: &Suite) -> Values {
    let mut stems = HashMap::<&str, usize>::new();
    for test in &suite.tests {
        *stems.entry(stem(test.name())).or_default() += 1;
    }
    let is_suffixed = |test: &&Method| {
        let name = test.name();
        let stem = stem(name);
        let number = name[stem.len()..].trim_start_matches('_');
        // In `returns42`, the number is a value of the test.
        let is_a_value = test
            .node
            .tokens()
            .any(|token| token.text().trim_end_matches(['L', 'F']) == number);
        let is_counted = !number.is_empty() && stems[stem] > 1 && !is_a_value;
        !is_numbered(name) && (is_counted || ends_in_a_variant(name))
    };
    let lengths = || suite.tests.iter().map(|test| test.name().chars().count());
    let counts = [
        suite
            .tests
            .iter()
            .filter(|test| is_numbered(test.name()))
            .count()
            .into(),
        suite.tests.iter().filter(is_suffixed).count().into(),
        lengths()
            .filter(|length| *length > LONG_NAME)
            .count()
            .into(),
        lengths().max().into(),
    ];
    COLUMNS.into_iter().zip(counts).collect()
}

fn stem(name: &str) -> &str {
    name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '_')
}

/// Such as `test07` or `testCase_3`.
fn is_numbered(name: &str) -> bool {
    stem(name) != name
        && ["test", "testcase", "case"].contains(&words::lower(stem(name)).concat().as_str())
}

/// Such as `close_succeeds_variantB`.
fn ends_in_a_variant(name: &str) -> bool {
    matches!(&words::lower(name)[..], [_, .., word, letters] if word == "variant" && letters.len() <= 2)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{base::row::Datum, java::Source};

    #[test]
    fn a_number_is_a_suffix_only_where_it_counts_tests() {
        let long = "a".repeat(81);
        let names = [
            "test0",
            "testCase_1",
            "adds1",
            "adds2",
            "readsUtf8",
            "returns42",
            "returns",
            "x_variantB",
            &long,
        ];
        let tests = names
            .map(|name| format!("@Test void {name}() {{ f(42); }}"))
            .concat();
        let source = Source::parse_valid(format!("class A {{ {tests} }}")).unwrap();
        let counts = measure(&Suite::of(&source))
            .into_iter()
            .map(|(_, count)| count);
        assert_eq!(Vec::from_iter(counts), [2, 3, 1, 81].map(Datum::Count));
    }
}
