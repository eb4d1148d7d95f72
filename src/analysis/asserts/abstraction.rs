//! Replaces a pair's rare tokens by typed ids such as `METHOD_0`, and back. The commonest tokens,
//! the idioms, stay.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::{
    Pair,
    tokens::{self, Kind, PLACEHOLDER},
};

/// As in the paper.
pub const IDIOMS: usize = 1000;

pub type Idioms = IndexSet<String>;

pub fn idioms(pairs: &[Pair], count: usize) -> Idioms {
    let all = pairs
        .iter()
        .flat_map(|pair| [&pair.input, &pair.target])
        .flat_map(|line| line.split(' '));
    tokens::by_frequency(all)
        .into_keys()
        .take(count)
        .map(String::from)
        .collect()
}

/// Finds the pairs that repeat an earlier one once both are abstracted. The paper removes them.
pub struct Duplicates<'a> {
    idioms: &'a Idioms,
    seen: HashSet<(String, String)>,
}

impl<'a> Duplicates<'a> {
    pub fn new(idioms: &'a Idioms) -> Self {
        Self {
            idioms,
            seen: HashSet::new(),
        }
    }

    /// Returns whether this pair is the first of its abstract form.
    pub fn add(&mut self, pair: &Pair) -> bool {
        let hidden = Abstraction::new(self.idioms).hide_pair(pair);
        self.seen.insert((hidden.input, hidden.target))
    }
}

/// The ids of one pair.
pub struct Abstraction<'a> {
    idioms: &'a Idioms,
    /// By the token that each stands for.
    pub ids: IndexMap<&'a str, String>,
    counts: HashMap<&'static str, usize>,
}

impl<'a> Abstraction<'a> {
    pub fn new(idioms: &'a Idioms) -> Self {
        Self {
            idioms,
            ids: IndexMap::new(),
            counts: HashMap::new(),
        }
    }

    pub fn hide(&mut self, line: &[&'a str]) -> Vec<String> {
        let mut hidden = Vec::new();
        for (at, &token) in line.iter().enumerate() {
            if token == PLACEHOLDER || self.idioms.contains(token) {
                hidden.push(token.to_owned());
                continue;
            }
            if !self.ids.contains_key(token) {
                let id = self.next_id(type_of(token, line.get(at + 1) == Some(&"(")));
                self.ids.insert(token, id);
            }
            hidden.push(self.ids[token].clone());
        }
        hidden
    }

    pub fn hide_pair(&mut self, pair: &'a Pair) -> Pair {
        let [input, target] = [&pair.input, &pair.target]
            .map(|line| self.hide(&line.split(' ').collect::<Vec<_>>()).join(" "));
        Pair { input, target }
    }

    /// An id that stands for nothing stays.
    pub fn restore(&self, line: &str) -> String {
        let raw = |word: &str| {
            self.ids
                .iter()
                .find(|(_, id)| *id == word)
                .map(|(token, _)| *token)
        };
        line.split(' ')
            .map(|word| raw(word).unwrap_or(word))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// Real code can have an idiom that looks like an id.
    fn next_id(&mut self, kind: &'static str) -> String {
        let count = self.counts.entry(kind).or_default();
        loop {
            let id = format!("{kind}_{count}");
            *count += 1;
            if !self.idioms.contains(&id) {
                return id;
            }
        }
    }
}

fn type_of(token: &str, is_called: bool) -> &'static str {
    match tokens::kind(token) {
        Kind::Text | Kind::Character => "STRING",
        Kind::Integer => "INT",
        Kind::Decimal => "FLOAT",
        Kind::Punctuation => "OP",
        Kind::Keyword => "MOD",
        _ if is_called => "METHOD",
        _ => "IDENT",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pairs_that_differ_only_in_rare_names_are_duplicates() {
        let idioms: Idioms = ["(", ")", "g"].map(String::from).into();
        let mut duplicates = Duplicates::new(&idioms);
        let pairs = [
            ("f ( x )", "g ( x )"),
            ("h ( y )", "g ( y )"),
            ("h ( y )", "g ( z )"),
        ];
        let is_first = pairs.map(|(input, target)| {
            duplicates.add(&Pair {
                input: input.into(),
                target: target.into(),
            })
        });
        assert_eq!(is_first, [true, false, true]);
    }

    #[test]
    fn abstraction_is_reversible_even_where_code_looks_like_an_id() {
        let idioms: Idioms = ["(", ")", "IDENT_0"].map(String::from).into();
        let pair = Pair {
            input: "f ( IDENT_0 x 7 \"s\" x )".into(),
            target: "g ( x IDENT_1 )".into(),
        };
        let mut abstraction = Abstraction::new(&idioms);
        let hidden = abstraction.hide_pair(&pair);
        assert_eq!(
            hidden.input,
            "METHOD_0 ( IDENT_0 IDENT_1 INT_0 STRING_0 IDENT_1 )"
        );
        assert_eq!(hidden.target, "METHOD_1 ( IDENT_1 IDENT_2 )");
        assert_eq!(
            (
                abstraction.restore(&hidden.input),
                abstraction.restore(&hidden.target)
            ),
            (pair.input.clone(), pair.target.clone())
        );
    }
}
