//! A test's id is `class#method`, with the class's binary name. One row of a parameterised test has its
//! index in brackets behind that. Where the class is known, the id is the method alone.
//!
//! This file is the only one that knows how an id is spelt.

use crate::java::{Method, Source};

pub fn of(class: &str, method: &str) -> String {
    format!("{class}#{method}")
}

/// `None` for a method of an anonymous class.
pub fn of_declared(source: &Source, test: Method) -> Option<String> {
    Some(of(&source.binary_name(test.owner()?), test.name()))
}

/// The class and the method. `None` for an id that names only one of them.
pub fn parts(id: &str) -> Option<(&str, &str)> {
    id.split_once('#')
}

pub fn is_whole(id: &str) -> bool {
    parts(id).is_some()
}

pub fn method(id: &str) -> &str {
    parts(id).map_or(id, |(_, method)| method)
}

/// An id without a method is that of a class.
pub fn class(id: &str) -> &str {
    parts(id).map_or(id, |(class, _)| class)
}

pub fn without_row(id: &str) -> &str {
    id.split('[').next().unwrap_or(id)
}

/// Whether two whole ids have one method's name, as an inherited test and its declaration do.
pub fn are_namesakes(one: &str, other: &str) -> bool {
    is_whole(one) && is_whole(other) && method(one) == method(other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rows_label_may_hold_any_sign() {
        let id = "p.A$B#adds[#1 [x]]";
        assert_eq!((class(id), method(id)), ("p.A$B", "adds[#1 [x]]"));
        assert_eq!(without_row(id), of("p.A$B", "adds"));
        assert!(are_namesakes("A#adds", "B#adds") && !are_namesakes("A#adds", "adds"));
    }
}
