//! Chooses the facts that go into each test's name: the most telling one, and then as few more as
//! let a reader pick the test from the others with the same call and outcome.
//! It never asks a model.

pub mod conditions;
pub mod facts;
pub mod focus;
pub mod idle_arguments;
pub mod outcome;
pub mod reasons;
pub mod renaming;
pub mod situation;
pub mod values;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use self::{
    reasons::{DIRECT, WHEN},
    situation::{Circumstance, IDLE, NOTABLE, Situation},
    values::EXACT,
};
use super::{Context, Naming, draft::Draft};
use crate::{analysis::metrics::poor_names::LONG_NAME, java::words};

/// No name is longer, with its suffix.
const LONGEST_NAME: usize = 100;
const MOST_FACTS: usize = 3;
/// A test is compared with so many others at most, which bounds the work on a huge suite.
const MOST_RIVALS: usize = 200;
/// The links of the facts that follow the outcome.
const ALSO: &str = "and";
/// The order in which the other facts are said.
const LINKS: [&str; 7] = ["", "with", "on", "createdWith", "createdBy", "after", WHEN];

type FactKey = (&'static str, String);

pub struct Name {
    action: String,
    outcome: String,
    said: Vec<Circumstance>,
    /// All that is true of the test.
    facts: Vec<Circumstance>,
    keys: FxHashSet<FactKey>,
    /// An exception goes without the word `Exception`, to make room.
    is_terse: bool,
}

/// One pass over the names that still have rivals.
#[derive(Clone, Copy)]
struct Effort {
    highest_rank: u8,
    most_facts: usize,
    longest: usize,
    /// How many ranks it is worth that a fact rules out all rivals.
    worth_of_ruling_out: f64,
}

const TELLING_FACTS: Effort = Effort {
    highest_rank: EXACT - 1,
    most_facts: 2,
    longest: LONG_NAME,
    worth_of_ruling_out: 3.0,
};
const ANY_FACTS: Effort = Effort {
    highest_rank: u8::MAX,
    most_facts: MOST_FACTS,
    worth_of_ruling_out: 8.0,
    ..TELLING_FACTS
};
const FACTS_THAT_MATTER: Effort = Effort {
    highest_rank: IDLE - 1,
    ..ANY_FACTS
};
const SHORTEST_WAY: Effort = Effort {
    worth_of_ruling_out: 40.0,
    ..ANY_FACTS
};
const LONGER_NAMES: Effort = Effort {
    longest: LONGEST_NAME - "_variantB".len(),
    ..SHORTEST_WAY
};

/// A name for each draft. Two are equal only where no fact that fits tells their tests apart.
pub fn names<'a>(drafts: &[&Draft<'a>], context: &Context<'a>) -> Vec<Name> {
    let style = context.style.naming;
    let mut names: Vec<_> = drafts
        .iter()
        .map(|draft| Name::of(draft, context))
        .collect();
    for group in groups(&names, |name| name.action.clone()) {
        promote_own_branches(&mut names, &group);
    }
    for (name, draft) in names.iter_mut().zip(drafts) {
        name.say_first_fact(draft, style);
    }
    for group in groups(&names, |name| (name.action.clone(), name.outcome.clone())) {
        for &index in &group {
            tell_apart(&mut names, index, &group, TELLING_FACTS, style);
            // With one rival left, a reader can pick by what that one's name says.
            if rivals(&names, index, &group).len() > 1 {
                tell_apart(&mut names, index, &group, FACTS_THAT_MATTER, style);
            }
            drop_needless_facts(&mut names, index, &group);
        }
    }
    for effort in [FACTS_THAT_MATTER, ANY_FACTS, SHORTEST_WAY, LONGER_NAMES] {
        for namesakes in groups(&names, |name| name.spell(style, "")) {
            for &index in &namesakes {
                tell_from_namesakes(&mut names, index, &namesakes, effort, style);
            }
        }
    }
    names
}

/// The indices of the names that share a key with others.
fn groups<K: std::hash::Hash + Eq>(names: &[Name], key: impl Fn(&Name) -> K) -> Vec<Vec<usize>> {
    let mut groups = IndexMap::<K, Vec<usize>>::new();
    for (index, name) in names.iter().enumerate() {
        groups.entry(key(name)).or_default().push(index);
    }
    groups
        .into_values()
        .filter(|group| group.len() > 1)
        .collect()
}

/// A branch that only one test of a method takes is why that test exists.
fn promote_own_branches(names: &mut [Name], group: &[usize]) {
    let mut takers = FxHashMap::<String, usize>::default();
    for fact in group.iter().flat_map(|&index| &names[index].facts) {
        if fact.link == WHEN {
            *takers.entry(fact.text.clone()).or_default() += 1;
        }
    }
    for &index in group {
        for fact in &mut names[index].facts {
            if fact.link == WHEN && fact.rank == DIRECT && takers[&fact.text] == 1 {
                fact.rank = 1;
            }
        }
    }
}

/// The other tests of the group of which all that this name says is true too.
fn rivals(names: &[Name], index: usize, group: &[usize]) -> Vec<usize> {
    let said: Vec<_> = names[index].said.iter().map(key_of).collect();
    let is_rival =
        |&other: &usize| other != index && said.iter().all(|it| names[other].keys.contains(it));
    let others = group.iter().copied().take(MOST_RIVALS + 1);
    others.filter(is_rival).collect()
}

/// A later fact may rule out all that an earlier one did. One that explains the outcome stays.
fn drop_needless_facts(names: &mut [Name], index: usize, group: &[usize]) {
    let left = rivals(names, index, group).len();
    for position in (0..names[index].said.len().saturating_sub(1)).rev() {
        let fact = names[index].said.remove(position);
        if fact.rank <= NOTABLE || rivals(names, index, group).len() > left {
            names[index].said.insert(position, fact);
        }
    }
}

/// With no room left for what differs, it starts again from that.
fn tell_from_namesakes(
    names: &mut [Name],
    index: usize,
    namesakes: &[usize],
    effort: Effort,
    style: Naming,
) {
    if tell_apart(names, index, namesakes, effort, style) {
        return;
    }
    let before = std::mem::take(&mut names[index].said);
    let was_terse = std::mem::replace(&mut names[index].is_terse, true);
    let is_told = tell_apart(names, index, namesakes, effort, style);
    let name = &mut names[index];
    if is_told {
        name.is_terse = false;
        name.is_terse = name.spell(style, "").len() > effort.longest;
    } else {
        name.said = before;
        name.is_terse = was_terse;
    }
}

/// Adds the best facts that rule out rivals. Returns whether it added any.
fn tell_apart(
    names: &mut [Name],
    index: usize,
    group: &[usize],
    effort: Effort,
    style: Naming,
) -> bool {
    let mut has_added = false;
    loop {
        let rivals = rivals(names, index, group);
        let name = &names[index];
        let mut ranked = Vec::new();
        for fact in name
            .facts
            .iter()
            .filter(|fact| fact.rank <= effort.highest_rank)
        {
            let key = key_of(fact);
            let left = rivals
                .iter()
                .filter(|&&other| names[other].keys.contains(&key))
                .count();
            if left < rivals.len() {
                let share_left = left as f64 / rivals.len() as f64;
                let cost = f64::from(fact.rank) + fact.text.len() as f64 / 15.0;
                ranked.push((cost + share_left * effort.worth_of_ruling_out, fact));
            }
        }
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut options = ranked.into_iter().map(|(_, fact)| name.said_with(fact));
        let fits = |said: &Vec<_>| {
            said.len() <= effort.most_facts
                && name.spell_with(said, style, "").len() <= effort.longest
        };
        let Some(said) = options.find(fits) else {
            return has_added;
        };
        names[index].said = said;
        has_added = true;
    }
}

fn key_of(fact: &Circumstance) -> FactKey {
    (fact.link, fact.text.clone())
}

impl Name {
    fn of<'a>(draft: &Draft<'a>, context: &Context<'a>) -> Self {
        let mut situation = Situation::of(draft, context);
        let mut outcomes = outcome::outcomes(draft, context);
        let outcome = outcomes.remove(0);
        let others = outcomes.iter().take(8).map(|text| words::capitalised(text));
        let others = others.map(|text| Circumstance::new(ALSO, text, EXACT));
        for fact in draft.plan.reasons.iter().cloned().chain(others) {
            situation.add_new(fact);
        }
        Self {
            action: facts::action(draft, context),
            outcome,
            said: Vec::new(),
            keys: situation.circumstances.iter().map(key_of).collect(),
            facts: situation.circumstances,
            is_terse: false,
        }
    }

    /// A model's wording if there is one, and else the fact that best explains the outcome.
    fn say_first_fact(&mut self, draft: &Draft, style: Naming) {
        if let Some(text) = &draft.plan.wording.situation {
            self.said = vec![Circumstance::new("", text.clone(), 0)];
            return;
        }
        let throws = self.outcome.starts_with("throws");
        let weight = |fact: &Circumstance| {
            let is_null = fact.text.contains("Null") && !fact.text.contains("NotNull");
            let is_odd = ["Empty", "Negative"]
                .iter()
                .any(|odd| fact.text.starts_with(odd));
            match fact.link {
                WHEN if fact.rank == 0 => Some(0),
                _ if self.outcome.ends_with("NullPointerException")
                    && is_null
                    && fact.rank <= EXACT =>
                {
                    Some(1)
                }
                _ if self.outcome.contains("OutOfBounds") && is_odd && fact.rank <= NOTABLE => {
                    Some(3)
                }
                WHEN if fact.rank <= NOTABLE => Some(4),
                _ if fact.rank == 0 => Some(3),
                _ if fact.rank <= NOTABLE || throws && is_odd && fact.rank <= EXACT => Some(5),
                _ => None,
            }
        };
        let mut notable: Vec<_> = self
            .facts
            .iter()
            .filter_map(|it| Some((weight(it)?, it)))
            .collect();
        notable.sort_by_key(|(weight, fact)| (*weight, fact.rank));
        let mut options = notable.into_iter().map(|(_, fact)| vec![fact.clone()]);
        let fitting = options.find(|said| self.spell_with(said, style, "").len() <= LONG_NAME);
        self.said = fitting.unwrap_or_default();
    }

    /// What it would say with one more fact, in place of any that this refines.
    fn said_with(&self, fact: &Circumstance) -> Vec<Circumstance> {
        let refined = |fact: &Circumstance| {
            let vaguer = fact.refines.as_ref()?;
            self.facts
                .iter()
                .find(|it| it.link == fact.link && it.text == *vaguer)
        };
        let vaguer: Vec<_> = std::iter::successors(refined(fact), |it| refined(it))
            .take(MOST_FACTS)
            .collect();
        let mut said = self.said.clone();
        said.retain(|old| !vaguer.contains(&old));
        said.push(fact.clone());
        said
    }

    /// It is cut at a word if nothing else keeps it within [`LONGEST_NAME`].
    pub fn spell(&self, style: Naming, suffix: &str) -> String {
        let whole = self.spell_with(&self.said, style, suffix);
        if whole.len() <= LONGEST_NAME {
            return whole;
        }
        let stem = self.spell_with(&self.said, style, "");
        let suffix = &whole[stem.len()..];
        let starts = stem
            .char_indices()
            .filter(|(_, it)| it.is_uppercase() || *it == '_');
        let room = LONGEST_NAME - suffix.len();
        let end = starts.map(|(at, _)| at).rfind(|at| (1..=room).contains(at));
        format!(
            "{}{suffix}",
            &stem[..end.unwrap_or(stem.floor_char_boundary(room))]
        )
    }

    fn spell_with(&self, said: &[Circumstance], style: Naming, suffix: &str) -> String {
        let phrase = |link: &str| {
            let facts = said.iter().filter(|fact| fact.link == link);
            let texts = Vec::from_iter(facts.map(|fact| fact.text.as_str())).join("And");
            if texts.is_empty() {
                texts
            } else {
                words::capitalised(link) + &texts
            }
        };
        let situation = LINKS.map(phrase).concat();
        let mut letters = situation.chars();
        let situation: String = letters
            .next()
            .into_iter()
            .flat_map(char::to_lowercase)
            .chain(letters)
            .collect();
        let outcome = match self.outcome.strip_suffix("Exception") {
            Some(terse) if self.is_terse && terse != "throws" && terse != "mayThrow" => terse,
            _ => &self.outcome,
        };
        let outcome = [outcome, &phrase(ALSO)].concat();
        let mut parts = vec![self.action.as_str(), &situation, &outcome, suffix];
        parts.retain(|part| !part.is_empty());
        spelled(&parts, style)
    }
}

/// A name from its parts, each of which is in lower camel case.
pub fn spelled(parts: &[&str], style: Naming) -> String {
    let in_camel_case =
        |parts: &[&str]| String::from_iter(parts.iter().map(|it| words::capitalised(it)));
    let name = match style {
        Naming::Underscores => parts.join("_"),
        Naming::Camel => parts[0].to_owned() + &in_camel_case(&parts[1..]),
        Naming::TestPrefix => format!("test{}", in_camel_case(parts)),
        Naming::Snake => words::lower(&parts.join("_")).join("_"),
    };
    words::as_identifier(&name)
}
