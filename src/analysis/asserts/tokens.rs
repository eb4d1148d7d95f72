//! What can be told from ATLAS's tokens without parsing them, since some of its rows are not valid
//! Java.

use indexmap::IndexMap;

use crate::java::is_keyword;

pub const PLACEHOLDER: &str = "\"<AssertPlaceHolder>\"";
/// Stands for a space inside a literal.
pub const SPACE: &str = "<sp>";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Punctuation,
    Keyword,
    Text,
    Character,
    Integer,
    Decimal,
    /// `name`
    Lower,
    /// `Name`
    Capitalised,
    /// `NAME`
    Constant,
    /// `org . junit . Test`, as one unit.
    Qualified,
}

pub fn kind(token: &str) -> Kind {
    match token.chars().next().unwrap_or(';') {
        '"' => Kind::Text,
        '\'' => Kind::Character,
        '0'..='9' if token.contains('.') => Kind::Decimal,
        '0'..='9' => Kind::Integer,
        first if !(first.is_alphabetic() || "_$".contains(first)) => Kind::Punctuation,
        _ if token.contains(' ') => Kind::Qualified,
        _ if is_keyword(token) || matches!(token, "true" | "false" | "null") => Kind::Keyword,
        first if !first.is_uppercase() => Kind::Lower,
        _ if token.contains(char::is_lowercase) => Kind::Capitalised,
        _ => Kind::Constant,
    }
}

impl Kind {
    pub fn is_name(self) -> bool {
        matches!(
            self,
            Self::Lower | Self::Capitalised | Self::Constant | Self::Qualified
        )
    }

    pub fn is_literal(self) -> bool {
        matches!(
            self,
            Self::Text | Self::Character | Self::Integer | Self::Decimal
        )
    }
}

/// The tokens, with each class's qualified name as one.
pub fn units(text: &str) -> Vec<&str> {
    let tokens: Vec<_> = text.split(' ').collect();
    let mut units = Vec::new();
    let mut at = 0;
    let mut offset = 0;
    while at < tokens.len() {
        let is_package = |pair: &&[&str]| pair.get(1) == Some(&".") && kind(pair[0]) == Kind::Lower;
        let packages = if units.last() == Some(&".") {
            0
        } else {
            tokens[at..].chunks(2).take_while(is_package).count()
        };
        let is_class = tokens
            .get(at + 2 * packages)
            .is_some_and(|name| name.starts_with(char::is_uppercase));
        let count = if packages > 1 && is_class {
            2 * packages + 1
        } else {
            1
        };
        let length: usize = tokens[at..at + count]
            .iter()
            .map(|token| token.len() + 1)
            .sum();
        units.push(&text[offset..offset + length - 1]);
        at += count;
        offset += length;
    }
    units
}

/// The places of an input's placeholder, and of its focal method's name. The second is the length
/// if there is none.
pub fn landmarks(tokens: &[&str]) -> (usize, usize) {
    let hole = tokens
        .iter()
        .position(|token| *token == PLACEHOLDER)
        .unwrap_or(0);
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate() {
        depth += i32::from(*token == "{") - i32::from(*token == "}");
        if depth == 0 && at > hole && *token == "}" {
            return (hole, at + 1);
        }
    }
    (hole, tokens.len())
}

/// At most `size` tokens: those that lead up to the placeholder, and the start of the focal method.
pub fn window<'a>(tokens: &[&'a str], size: usize) -> Vec<&'a str> {
    if tokens.len() <= size {
        return tokens.to_vec();
    }
    let (hole, focal) = landmarks(tokens);
    let before = (hole + 1).min(size - (tokens.len() - focal).min(size / 4));
    tokens[hole + 1 - before..=hole]
        .iter()
        .chain(&tokens[focal..])
        .take(size)
        .copied()
        .collect()
}

/// `assertEquals`, however it is qualified.
pub fn assertion_name(target: &str) -> &str {
    target
        .split(" (")
        .next()
        .and_then(|head| head.rsplit(' ').next())
        .unwrap_or_default()
}

/// Each text with its count, the commonest first, and ties in the order of their first use.
pub fn by_frequency<'a>(texts: impl Iterator<Item = &'a str>) -> IndexMap<&'a str, usize> {
    let mut counts = IndexMap::<_, usize>::new();
    texts.for_each(|text| *counts.entry(text).or_default() += 1);
    counts.sort_by(|_, a, _, b| b.cmp(a));
    counts
}

/// As a person would space it.
pub fn to_java(tokens: &str) -> String {
    let mut java = String::new();
    let mut previous = "(";
    for token in tokens.split(' ') {
        let follows_name = kind(previous).is_name();
        let is_tight = matches!(token, "." | "," | ")" | "]" | "[" | ";" | "::")
            || matches!(previous, "(" | "." | "[" | "!" | "::")
            || token == "(" && follows_name
            || previous == "-" && java.trim_end_matches([' ', '-']).ends_with(['(', ',']);
        java.extend([if is_tight { "" } else { " " }, &token.replace(SPACE, " ")]);
        previous = token;
    }
    java
}

/// A test and its focal method, with a line for each statement.
pub fn to_lines(input: &str) -> String {
    let mut text = String::new();
    let mut depth = 0_usize;
    let all: Vec<_> = units(input)
        .into_iter()
        .map(|unit| unit.rsplit(' ').next().unwrap_or(unit))
        .collect();
    for line in all.split_inclusive(|token| matches!(*token, ";" | "{" | "}")) {
        depth = depth.saturating_sub(usize::from(line.last() == Some(&"}")));
        text += &format!(
            "{}{}\n",
            "  ".repeat(depth.min(20)),
            to_java(&line.join(" "))
        );
        depth += usize::from(line.last() == Some(&"{"));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn qualified_names_are_units_and_chains_of_fields_are_not() {
        let text = "java . util . Map . Entry e = a . b . c ( order . ID ) .";
        assert_eq!(units(text)[..3], ["java . util . Map", ".", "Entry"]);
        assert_eq!(
            (units(text).len(), units(text).join(" ")),
            (16, text.to_owned())
        );
    }

    #[test]
    fn a_window_keeps_the_placeholder_and_the_focal_name() {
        let text = format!("t ( ) {{ a ; {{ b ; {PLACEHOLDER} ; }} c ; }} f ( ) {{ d ; }}");
        let tokens: Vec<_> = text.split(' ').collect();
        assert_eq!(landmarks(&tokens), (9, 15));
        assert_eq!(window(&tokens, 4), ["b", ";", PLACEHOLDER, "f"]);
    }

    #[test]
    fn tokens_become_java_again() {
        let tokens = "assertEquals ( \"a<sp>b\" , x . get ( - 1 ) [ n - 2 ] )";
        assert_eq!(to_java(tokens), "assertEquals(\"a b\", x.get(-1)[n - 2])");
    }
}
