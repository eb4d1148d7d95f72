//! Plain texts for the odd strings of one test: a seed of the parameter's context, or else the
//! parameter's name.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

use crate::{
    analysis::inputs::{Mined, Site, looks_random, string_inputs, unescape},
    java::{Locals, Method, Node, Source, words},
    methods::humanize::{Context, Variant, naming::facts},
};

const ORDINALS: [&str; 7] = [
    "other", "third", "fourth", "fifth", "sixth", "seventh", "last",
];
/// What stands between the special characters that a stand-in keeps.
const FILLERS: [&str; 3] = ["one", "two", "three"];
/// Words of one letter, of two, and so on.
const BY_LENGTH: [&str; 9] = [
    "a",
    "ab",
    "abc",
    "word",
    "plain",
    "sample",
    "example",
    "ordinary",
    "something",
];
/// The class under test looks for the characters of its strings up to this length, such as `"--"`.
const LONGEST_MARK: usize = 3;

/// How much of the old string a stand-in keeps, from least to most.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// Nothing. Each parameter gets what fits it.
    Fitting,
    /// That it equals another string of the test.
    Equal,
    /// That, and its length.
    Sized,
    /// That, and its special characters.
    Marked,
    /// That, its length, and the place of each special character.
    SizedAndMarked,
}

pub struct StandIns<'a> {
    /// By the old literal as it is written.
    strings: IndexMap<&'a str, OddString<'a>>,
}

struct OddString<'a> {
    old: Vec<char>,
    /// The special characters of it that may matter.
    marks: Vec<char>,
    /// Each place where it stands, with the text that fits there.
    places: Vec<(Node<'a>, String)>,
}

impl Shape {
    pub const ALL: [Self; 5] = [
        Self::Fitting,
        Self::Equal,
        Self::Sized,
        Self::Marked,
        Self::SizedAndMarked,
    ];
}

/// The characters other than letters and digits that a class spells out.
pub fn marks_in(class: &Source) -> BTreeSet<char> {
    let literals = class.root().descendants();
    let literals =
        literals.filter(|it| matches!(it.kind(), "character_literal" | "string_literal"));
    let contents =
        literals.map(|it| unescape(&format!("\"{}\"", &it.text()[1..it.text().len() - 1])));
    let short: String = contents.filter(|text| text.len() <= LONGEST_MARK).collect();
    short.chars().filter(|it| !it.is_alphanumeric()).collect()
}

impl<'a> StandIns<'a> {
    pub fn of(
        test: Method<'a>,
        sites: &[Site<'a>],
        mined: &[Mined],
        marks: &BTreeSet<char>,
        context: &Context<'a>,
    ) -> Self {
        let locals = Locals::of(test);
        let literals: Vec<_> = string_inputs(test.node).collect();
        let mut taken: IndexSet<_> = literals.iter().map(|it| unescape(it.text())).collect();
        // By the old literal and its context.
        let mut chosen = IndexMap::<_, String>::new();
        let mut strings = IndexMap::<_, OddString>::new();
        for literal in literals {
            let old = unescape(literal.text());
            let site = sites.iter().find(|site| site.literal == literal);
            let own_context = site.and_then(|site| mined[site.parameter].found());
            let options = match own_context {
                Some(own) if !own.accepts(&old) => own.seeds.0.clone(),
                None if looks_random(&old) => words_for(literal, &locals, context),
                _ => continue,
            };
            let key = (literal.text(), own_context.map(|it| &it.name));
            let new = chosen.entry(key).or_insert_with(|| {
                let free = options
                    .iter()
                    .find(|option| taken.insert((*option).clone()));
                free.unwrap_or(&options[0]).clone()
            });
            let string = strings
                .entry(literal.text())
                .or_insert_with(|| OddString::of(&old, marks));
            string.places.push((literal, new.clone()));
        }
        Self { strings }
    }

    /// How many different strings are odd.
    pub fn strings(&self) -> usize {
        self.strings.len()
    }

    /// Replaces the strings that are wanted, by their index.
    pub(in crate::methods::humanize) fn variant(
        &self,
        shape: Shape,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Variant {
        let mut edits = Vec::new();
        let mut new_texts = IndexSet::new();
        for (index, string) in self.strings.values().enumerate() {
            for (literal, fitting) in &string.places {
                let text = string.stand_in(shape, fitting);
                // A seed is readable even where few of its letters form words, as in a URL.
                let is_seed_or_name = matches!(shape, Shape::Fitting | Shape::Equal);
                let is_readable = is_seed_or_name || !looks_random(&text);
                if is_wanted(index) && is_readable && text != String::from_iter(&string.old) {
                    edits.push((literal.range(), serde_json::json!(text).to_string()));
                    new_texts.insert((index, text));
                }
            }
        }
        Variant {
            edits,
            inputs_replaced: new_texts.len() as u64,
            needs_check: true,
        }
    }
}

impl OddString<'_> {
    /// If it has no character that the class looks for, any special one may be why it is refused.
    fn of(old: &str, of_the_class: &BTreeSet<char>) -> Self {
        let is_special = |it: &char| !it.is_alphanumeric() && it.is_ascii() && !it.is_control();
        let special: IndexSet<_> = old
            .chars()
            .filter(|it| is_special(it) || of_the_class.contains(it))
            .collect();
        let mut marks: Vec<_> = special
            .iter()
            .copied()
            .filter(|it| of_the_class.contains(it))
            .collect();
        if marks.is_empty() {
            marks.extend(special.first());
        }
        marks.truncate(FILLERS.len());
        Self {
            old: old.chars().collect(),
            marks,
            places: Vec::new(),
        }
    }

    fn stand_in(&self, shape: Shape, fitting: &str) -> String {
        let word = &self.places[0].1;
        match shape {
            Shape::Fitting => fitting.to_owned(),
            Shape::Equal => word.clone(),
            Shape::Marked => {
                let mut text = word.clone();
                for (mark, filler) in self.marks.iter().zip(FILLERS) {
                    if self.old.first() == Some(mark) {
                        text.insert(0, *mark);
                    } else if self.old.last() == Some(mark) {
                        text.push(*mark);
                    } else {
                        text += &format!("{mark}{filler}");
                    }
                }
                text
            }
            Shape::Sized => of_length(self.old.len(), word),
            Shape::SizedAndMarked => {
                let mut text = String::new();
                for run in self.old.split_inclusive(|it| self.marks.contains(it)) {
                    let mark = run.last().filter(|it| self.marks.contains(it));
                    text += &of_length(run.len() - usize::from(mark.is_some()), word);
                    text.extend(mark);
                }
                text
            }
        }
    }
}

/// So many letters that can be read, from the `word` on if it fits.
fn of_length(length: usize, word: &str) -> String {
    let word = if word.len() <= length { word } else { "" };
    let mut text = word.to_owned();
    while text.len() < length {
        let filler = BY_LENGTH[(length - text.len()).min(BY_LENGTH.len()) - 1];
        text += &if text.is_empty() {
            filler.to_owned()
        } else {
            words::capitalised(filler)
        };
    }
    text
}

/// Such as `name`, `otherName` and `thirdName`.
fn words_for<'a>(literal: Node<'a>, locals: &Locals<'a>, context: &Context<'a>) -> Vec<String> {
    let named = parameter_name(literal, locals, context).filter(|name| !looks_random(name));
    let word = words::lower_camel(named.as_deref().unwrap_or("text"));
    let others = ORDINALS.map(|ordinal| format!("{ordinal}{}", words::capitalised(&word)));
    std::iter::once(word).chain(others).collect()
}

/// That of the parameter which the literal reaches, directly or through a variable or an array.
fn parameter_name<'a>(
    literal: Node<'a>,
    locals: &Locals<'a>,
    context: &Context<'a>,
) -> Option<String> {
    let holder = outermost(literal).parent()?;
    let array = holder.field("left").and_then(|left| left.field("array"));
    let variable = match holder.kind() {
        "variable_declarator" => locals.named(holder.name()),
        _ => array.and_then(|array| locals.behind(array)),
    };
    let uses = variable.map_or(vec![literal], |variable| variable.uses.clone());
    let name_at = |used: Node<'a>| {
        let argument = outermost(used);
        let call = argument
            .parent()
            .filter(|it| it.kind() == "argument_list")?
            .parent()?;
        let position = call.arguments().position(|it| it == argument)?;
        let names = context
            .scope
            .callee(call, locals)
            .map(|it| it.parameter_names);
        let declared = names.and_then(|names| names.into_iter().nth(position));
        let of_a_setter = || call.name().strip_prefix("set").map(String::from);
        declared
            .filter(|name| facts::is_telling(name))
            .or_else(of_a_setter)
    };
    let name = uses
        .into_iter()
        .find_map(name_at)
        .filter(|name| name.len() > 2)?;
    let singular = name
        .strip_suffix('s')
        .filter(|it| array.is_some() && it.len() > 2);
    Some(singular.unwrap_or(&name).to_owned())
}

/// The expression with the brackets and casts around it.
fn outermost(node: Node<'_>) -> Node<'_> {
    let around = node.ancestors().take_while(|outer| outer.bare() == node);
    around.last().unwrap_or(node)
}
