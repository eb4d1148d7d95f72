//! The statements, calls and variables of an input, as far as its tokens show them.

use rustc_hash::FxHashMap;

use crate::{
    analysis::asserts::tokens::{self, Kind},
    java::words::PRIMITIVES,
};

/// Of a longer test, only the end matters.
const MOST_UNITS: usize = 800;
const MOST_FOCAL_UNITS: usize = 120;

pub struct Outline<'a> {
    pub name: &'a str,
    pub units: Vec<&'a str>,
    pub hole: usize,
    /// Where the focal method starts; the length if there is none.
    pub focal_at: usize,
    /// Empty if there is none.
    pub focal: &'a str,
    pub parameters: Vec<&'a str>,
    /// For each unit, how many statements end between it and the placeholder.
    pub distances: Vec<usize>,
    /// For each unit, the place of the name of the call that it is passed to, and as which
    /// argument.
    pub passed_to: Vec<Option<(usize, usize)>>,
    /// Those declared before the placeholder, by name.
    pub variables: FxHashMap<&'a str, Variable<'a>>,
    /// The keyword of the block that holds the placeholder.
    pub block: &'a str,
}

pub struct Variable<'a> {
    pub at: usize,
    /// Its simple name, and whether it is an array of that.
    pub declared: (&'a str, bool),
    /// Its block has ended before the placeholder.
    pub is_gone: bool,
}

impl<'a> Outline<'a> {
    pub fn of(input: &'a str) -> Self {
        let all = tokens::units(input);
        let (hole, focal_at) = tokens::landmarks(&all);
        let start = hole.saturating_sub(MOST_UNITS);
        let end = focal_at.min(hole + MOST_UNITS / 8);
        let units = [
            &all[start..end],
            &all[focal_at..all.len().min(focal_at + MOST_FOCAL_UNITS)],
        ]
        .concat();
        let hole = hole - start;
        let focal_at = end - start;
        let mut outline = Self {
            name: all[0],
            focal: units.get(focal_at).copied().unwrap_or_default(),
            parameters: Vec::new(),
            distances: vec![0; units.len()],
            passed_to: passed_to(&units),
            variables: FxHashMap::default(),
            block: "",
            units,
            hole,
            focal_at,
        };
        for at in (0..hole.saturating_sub(1)).rev() {
            outline.distances[at] =
                outline.distances[at + 1] + usize::from(outline.units[at] == ";" && at + 1 < hole);
        }
        let header = (focal_at + 2..outline.units.len()).take_while(|&at| outline.units[at] != "{");
        let ends = header.filter(|&at| matches!(outline.units[at], "," | ")"));
        outline.parameters = ends
            .filter_map(|at| Some(outline.type_before(at)?.0))
            .collect();
        outline.find_variables();
        outline
    }

    /// Empty outside the input.
    pub fn unit(&self, at: usize, offset: isize) -> &'a str {
        at.checked_add_signed(offset)
            .and_then(|at| self.units.get(at))
            .copied()
            .unwrap_or_default()
    }

    pub fn is_call(&self, at: usize) -> bool {
        self.unit(at, 1) == "(" && tokens::kind(self.units[at]).is_name()
    }

    /// The places from here to the end of the statement.
    pub fn rest_of_statement(&self, from: usize) -> impl Iterator<Item = usize> {
        (from..self.hole).take_while(|&at| self.units[at] != ";")
    }

    fn find_variables(&mut self) {
        let mut blocks = Vec::new();
        let mut keyword = "";
        for at in 0..self.hole {
            match self.units[at] {
                word @ ("for" | "while" | "if" | "else" | "try" | "catch" | "finally" | "new"
                | "->") => keyword = word,
                "{" => blocks.push((at, std::mem::take(&mut keyword))),
                "}" => {
                    let start = blocks.pop().map_or(at, |(start, _)| start);
                    self.variables
                        .values_mut()
                        .for_each(|variable| variable.is_gone |= variable.at > start);
                }
                name if tokens::kind(name).is_name()
                    && matches!(self.unit(at, 1), "=" | ";" | ":" | ")") =>
                {
                    if let Some(declared) = self.type_before(at) {
                        self.variables.insert(
                            name,
                            Variable {
                                at,
                                declared,
                                is_gone: false,
                            },
                        );
                    }
                }
                _ => {}
            }
        }
        self.block = blocks.last().map_or("", |(_, keyword)| keyword);
    }

    fn type_before(&self, end: usize) -> Option<(&'a str, bool)> {
        let mut depth = 0;
        let mut is_array = false;
        for (at, &unit) in self.units[..end].iter().enumerate().rev().take(40) {
            match unit {
                "]" if self.unit(at, -1) == "[" => is_array |= depth == 0,
                "[" if self.unit(at, 1) == "]" => {}
                ">" | ">>" | ">>>" => depth += unit.len(),
                "<" if depth > 0 => depth -= 1,
                "(" | ")" | ";" | "=" => return None,
                _ if depth > 0 => {}
                _ if PRIMITIVES.contains(&unit)
                    || matches!(
                        tokens::kind(unit),
                        Kind::Capitalised | Kind::Constant | Kind::Qualified
                    ) =>
                {
                    return Some((simple(unit), is_array));
                }
                _ => return None,
            }
        }
        None
    }
}

/// A class's name without its package.
pub fn simple(unit: &str) -> &str {
    unit.rsplit(' ').next().unwrap_or(unit)
}

fn passed_to(units: &[&str]) -> Vec<Option<(usize, usize)>> {
    let mut open = Vec::<Option<(usize, usize)>>::new();
    let mut found = Vec::new();
    for (at, &unit) in units.iter().enumerate() {
        found.push(open.last().copied().flatten());
        match unit {
            "(" if at > 0 && tokens::kind(units[at - 1]).is_name() => open.push(Some((at - 1, 0))),
            "(" => open.push(found[at]),
            ")" => drop(open.pop()),
            "," => open
                .last_mut()
                .into_iter()
                .flatten()
                .for_each(|(_, argument)| *argument += 1),
            _ => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_and_the_focal_method_are_found() {
        let input = "t ( ) { java . util . Map < A , B [ ] > m = f ( a > b ) ; { int [ ] n ; } try { } catch ( E e ) { _ ; } } \
                     get ( int , java . util . List ) { }";
        let input = input.replace('_', tokens::PLACEHOLDER);
        let outline = Outline::of(&input);
        let of = |name| {
            outline
                .variables
                .get(name)
                .map(|it| (it.declared, it.is_gone))
        };
        assert_eq!(
            [of("m"), of("n"), of("b")],
            [
                Some((("Map", false), false)),
                Some((("int", true), true)),
                None
            ]
        );
        assert_eq!(
            (outline.block, outline.focal, &outline.parameters[..]),
            ("catch", "get", &["int", "List"][..])
        );
    }
}
