//! Names a test by its call, its situation and its outcome. Namesakes are told apart by what differs between them.

use indexmap::IndexMap;

use super::{Additions, Rule, Safety};
use crate::{
    humanize::{
        Context, Naming,
        draft::Draft,
        facts::{self, Circumstance, NOTABLE, Situation},
        generated, outcome,
    },
    java::words,
};

/// No circumstance is added to a name that is longer than this.
const LONG: usize = 80;
const OUTCOME: &str = "outcome";
/// The order in which circumstances are said.
const LINKS: [&str; 6] = ["", "with", "on", "createdWith", "createdBy", "after"];

pub(super) const RULE: Rule = Rule { safety: Safety::KeepsBehaviour, apply };

struct Name {
    action: String,
    said: Vec<Circumstance>,
    outcome: String,
    situation: Situation,
}

fn apply<'a>(context: &Context<'a>, drafts: &mut [&mut Draft<'a>], additions: &mut Additions) {
    let is_open = |draft: &&mut &mut Draft| generated::is_numbered(draft.method.name()) && !draft.plan.keeps_name;
    let mut open: Vec<_> = drafts.iter_mut().filter(is_open).collect();
    let mut names: Vec<_> = open.iter().map(|draft| Name::of(draft, context)).collect();
    loop {
        let mut namesakes = IndexMap::<String, Vec<usize>>::new();
        (0..names.len())
            .for_each(|index| namesakes.entry(names[index].spell(Naming::Underscores)).or_default().push(index));
        let groups = namesakes.values().filter(|group| group.len() > 1);
        let more: Vec<_> = groups.flat_map(|group| tell_apart(group, &names)).collect();
        if more.is_empty() {
            break;
        }
        more.into_iter().for_each(|(index, circumstance)| names[index].said.push(circumstance));
    }
    // JUnit 3 finds a test by its name.
    let style = |draft: &Draft| {
        if draft.method.node.annotation(&["Test"]).is_some() { context.style.naming } else { Naming::TestPrefix }
    };
    for (draft, name) in open.iter_mut().zip(names) {
        let variant =
            |number: usize| Name { outcome: format!("{} variant {}", name.outcome, letters(number)), ..name.copy() };
        let candidates = [name.copy()].into_iter().chain((1..).map(variant));
        let mut spelled = candidates.map(|name| name.spell(style(draft)));
        draft.name = spelled.find(|name| additions.taken.insert(name.clone())).expect("letters do not run out");
    }
}

/// For each namesake, its most telling circumstance that another lacks. Failing that, the extremes of a size.
fn tell_apart(group: &[usize], names: &[Name]) -> Vec<(usize, Circumstance)> {
    let has = |index: usize, one: &Circumstance| {
        names[index].situation.circumstances.iter().any(|own| own.link == one.link && own.text == one.text)
    };
    let has_room = |index: &&usize| names[**index].spell(Naming::Underscores).len() < LONG;
    let is_new = |index: usize, one: &Circumstance| !names[index].said.iter().any(|said| said.text == one.text);
    let telling = |&index: &usize| {
        let own = names[index].situation.circumstances.iter().filter(|one| is_new(index, one));
        let shared_by = |one: &Circumstance| group.iter().filter(|&&other| has(other, one)).count();
        let best = own.filter(|one| shared_by(one) < group.len()).min_by_key(|one| (one.rank, shared_by(one)))?;
        Some((index, best.clone()))
    };
    let mut more: Vec<_> = group.iter().filter(has_room).filter_map(telling).collect();
    // A test that is alone in having nothing remarkable is best known by the short name.
    let best_rank = more.iter().map(|(_, one)| one.rank).min().unwrap_or(0);
    more.retain(|(_, one)| one.rank <= best_rank + 1);
    if !more.is_empty() {
        return more;
    }
    for (position, (noun, _, adjectives)) in names[group[0]].situation.sizes.iter().enumerate() {
        let size = |index: &usize| {
            names[*index].situation.sizes.get(position).filter(|size| size.0 == *noun).map(|size| size.1)
        };
        let Some(sizes) = group.iter().map(size).collect::<Option<Vec<_>>>() else { continue };
        let extremes = [
            sizes.iter().copied().fold(f64::INFINITY, f64::min),
            sizes.iter().copied().fold(f64::NEG_INFINITY, f64::max),
        ];
        for (extreme, adjective) in extremes.into_iter().zip(adjectives).filter(|_| extremes[0] < extremes[1]) {
            let one = Circumstance { link: "with", text: format!("{adjective}{noun}"), rank: u8::MAX };
            let is_compared =
                |index: usize| names[index].said.iter().any(|said| said.rank == u8::MAX && said.text.ends_with(noun));
            let holders = group
                .iter()
                .zip(&sizes)
                .filter(|(index, size)| **size == extreme && has_room(index) && !is_compared(**index));
            more.extend(holders.map(|(&index, _)| (index, one.clone())));
        }
        if !more.is_empty() {
            break;
        }
    }
    more
}

impl Name {
    fn of<'a>(draft: &Draft<'a>, context: &Context<'a>) -> Self {
        let (mut situation, mut outcomes) = (Situation::of(draft, context), outcome::outcomes(draft, context));
        let outcome = outcomes.remove(0);
        let others =
            outcomes.iter().take(3).map(|text| Circumstance { link: OUTCOME, text: words::capitalised(text), rank: 6 });
        situation.circumstances.extend(others);
        // A null anywhere says more about this exception than anything else does.
        let blames_null = |one: &Circumstance| {
            outcome.ends_with("NullPointerException") && one.text.contains("Null") && one.rank <= 6
        };
        let blames_size = |one: &Circumstance| {
            outcome.contains("OutOfBounds") && one.text.starts_with("Negative") && one.rank <= NOTABLE
        };
        let notable = situation.circumstances.iter().filter(|one| one.rank <= NOTABLE || blames_null(one));
        let best = notable.min_by_key(|one| (!blames_null(one) && !blames_size(one), one.rank)).cloned();
        let worded =
            draft.plan.wording.situation.as_ref().map(|text| Circumstance { link: "", text: text.clone(), rank: 0 });
        Self { action: facts::action(draft, context), said: worded.or(best).into_iter().collect(), outcome, situation }
    }

    fn copy(&self) -> Self {
        let situation = Situation { circumstances: Vec::new(), sizes: Vec::new() };
        Self { action: self.action.clone(), said: self.said.clone(), outcome: self.outcome.clone(), situation }
    }

    fn spell(&self, style: Naming) -> String {
        let said = |link: &str| {
            self.said.iter().filter(|one| one.link == link).map(|one| one.text.as_str()).collect::<Vec<_>>().join("And")
        };
        let phrases = LINKS.iter().map(|link| (link, said(link))).filter(|(_, text)| !text.is_empty());
        let situation: String = phrases
            .enumerate()
            .map(|(index, (link, text))| if index == 0 { link.to_string() } else { words::capitalised(link) } + &text)
            .collect();
        let (outcome, variant) = self.outcome.split_once(' ').unwrap_or((&self.outcome, ""));
        let more = said(OUTCOME);
        let outcome = if more.is_empty() { outcome.to_owned() } else { format!("{outcome}And{more}") };
        let variant = variant.replace(' ', "");
        let parts: Vec<_> = [&self.action, &situation, &outcome, &variant]
            .into_iter()
            .filter(|part| !part.is_empty())
            .map(String::as_str)
            .collect();
        let joined = |first: usize| {
            parts
                .iter()
                .enumerate()
                .map(|(index, part)| if index < first { part.to_string() } else { words::capitalised(part) })
                .collect::<String>()
        };
        match style {
            Naming::Underscores => parts.join("_"),
            Naming::Camel => joined(1),
            Naming::TestPrefix => format!("test{}", joined(0)),
            Naming::Snake => words::lower(&parts.join("_")).join("_"),
        }
    }
}

/// B, C and so on, then BA: the last resort for things that nothing else tells apart.
pub fn letters(number: usize) -> String {
    let last = char::from(b'A' + (number % 26) as u8);
    if number < 26 { last.to_string() } else { format!("{}{last}", letters(number / 26)) }
}
