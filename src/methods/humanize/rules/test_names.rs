//! Names a test by its call, its situation and its outcome. Namesakes are told apart by what
//! differs between them.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{Additions, Rule, Safety};
use crate::{
    java::words,
    methods::humanize::{
        Context, Level, Naming,
        draft::Draft,
        facts, generated, outcome,
        renaming::{Order, Renaming},
        situation::{Circumstance, NOTABLE, Situation},
    },
};

/// No circumstance is added to a name that is longer than this.
const LONG: usize = 80;
/// A round may tell only two tests from their namesakes, and has to look at all of them.
const MOST_ROUNDS: usize = 64;
const OUTCOME: &str = "outcome";
/// The order in which circumstances are said.
const LINKS: [&str; 6] = ["", "with", "on", "createdWith", "createdBy", "after"];

pub(super) const RULE: Rule = Rule {
    safety: Safety::KeepsBehaviour,
    apply,
};

struct Name {
    action: String,
    said: Vec<Circumstance>,
    /// The texts of all that is said, or was and has been refined.
    known: Vec<String>,
    outcome: String,
    situation: Situation,
    /// As it reads so far, in one style for all.
    spelt: String,
}

fn apply<'a>(context: &Context<'a>, drafts: &mut [&mut Draft<'a>], additions: &mut Additions) {
    let renaming = Renaming::of(context);
    // Where a check follows, it shows whether the order matters.
    let order = if drafts.iter().any(|draft| draft.plan.level == Level::Full) {
        Order::Free
    } else {
        renaming.order
    };
    let is_open = |draft: &&mut &mut Draft| {
        generated::is_numbered(draft.method.name())
            && !draft.plan.keeps_name
            && renaming.is_free(draft.method)
            && order != Order::ByHash
    };
    let mut open: Vec<_> = drafts.iter_mut().filter(is_open).collect();
    let mut names: Vec<_> = open.iter().map(|draft| Name::of(draft, context)).collect();
    for _ in 0..MOST_ROUNDS {
        let mut namesakes = IndexMap::<&str, Vec<usize>>::new();
        (0..names.len()).for_each(|index| {
            namesakes
                .entry(&names[index].spelt)
                .or_default()
                .push(index)
        });
        let groups = namesakes.values().filter(|group| group.len() > 1);
        let more: Vec<_> = groups.flat_map(|group| tell_apart(group, &names)).collect();
        if more.is_empty() {
            break;
        }
        for (index, circumstance) in more {
            let name = &mut names[index];
            name.known.push(circumstance.text.clone());
            name.said
                .retain(|said| Some(&said.text) != circumstance.refines.as_ref());
            name.said.push(circumstance);
            name.spelt = name.spell(Naming::Underscores, "");
        }
    }
    let mut letters_used = FxHashMap::<String, usize>::default();
    for (draft, name) in open.iter_mut().zip(names) {
        let spell = |variant: String| match order {
            Order::Alphabetical => format!(
                "{}_{}",
                draft.method.name(),
                name.spell(context.style.naming, &variant)
            ),
            _ if renaming.needs_test_prefix(draft.method) => {
                name.spell(Naming::TestPrefix, &variant)
            }
            _ => name.spell(context.style.naming, &variant),
        };
        let used = letters_used.entry(spell(String::new())).or_default();
        let lettered = std::iter::repeat_with(|| {
            *used += 1;
            format!("variant{}", letters(*used))
        });
        let variants = std::iter::once(String::new()).chain(lettered);
        let free_name = variants
            .map(spell)
            .find(|name| additions.taken.insert(name.clone()));
        draft.name = free_name.expect("letters do not run out");
    }
    if order == Order::Alphabetical && !keeps_alphabetical_order(context, &open) {
        open.iter_mut()
            .for_each(|draft| draft.name = draft.method.name().to_owned());
    }
}

/// `test1_…` sorts after `test10_…`, though `test1` sorts before `test10`.
fn keeps_alphabetical_order(context: &Context, renamed: &[&mut &mut Draft]) -> bool {
    let mut names: Vec<_> = context
        .suite
        .tests
        .iter()
        .map(|test| (test.name(), test.name()))
        .collect();
    for draft in renamed {
        names[draft.index].1 = &draft.name;
    }
    names.sort_unstable();
    names.is_sorted_by_key(|(_, new)| *new)
}

/// For each namesake, its most telling circumstance that another lacks. Failing that, the extremes
/// of a size.
fn tell_apart(group: &[usize], names: &[Name]) -> Vec<(usize, Circumstance)> {
    let mut holders = FxHashMap::<(&str, &str), usize>::default();
    for one in group
        .iter()
        .flat_map(|&index| &names[index].situation.circumstances)
    {
        *holders.entry((one.link, &one.text)).or_default() += 1;
    }
    let has_room = |index: &&usize| names[**index].spelt.len() < LONG;
    let is_new = |index: usize, one: &Circumstance| !names[index].known.contains(&one.text);
    let telling = |&index: &usize| {
        let own = names[index]
            .situation
            .circumstances
            .iter()
            .filter(|one| is_new(index, one));
        let shared_by = |one: &Circumstance| holders[&(one.link, one.text.as_str())];
        let best = own
            .filter(|one| shared_by(one) < group.len())
            .min_by_key(|one| (one.rank, shared_by(one)))?;
        Some((index, best.clone()))
    };
    let mut more: Vec<_> = group.iter().filter(has_room).filter_map(telling).collect();
    // A test that is alone in having nothing remarkable is best known by the short name.
    let best_rank = more.iter().map(|(_, one)| one.rank).min().unwrap_or(0);
    more.retain(|(_, one)| one.rank <= best_rank + 1);
    if !more.is_empty() {
        return more;
    }
    for (position, first) in names[group[0]].situation.sizes.iter().enumerate() {
        let size = |index: &usize| {
            names[*index]
                .situation
                .sizes
                .get(position)
                .filter(|size| size.phrases == first.phrases)
        };
        let Some(values) = group
            .iter()
            .map(|index| Some(size(index)?.value))
            .collect::<Option<Vec<_>>>()
        else {
            continue;
        };
        let extremes = [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick));
        let is_open = |index: &&usize| {
            has_room(index) && first.phrases.iter().all(|phrase| is_new(**index, phrase))
        };
        for (index, value) in group
            .iter()
            .zip(values)
            .filter(|(index, _)| extremes[0] < extremes[1] && is_open(index))
        {
            more.extend(
                extremes
                    .iter()
                    .position(|extreme| *extreme == Some(value))
                    .map(|end| (*index, first.phrases[end].clone())),
            );
        }
        if !more.is_empty() {
            break;
        }
    }
    more
}

impl Name {
    fn of<'a>(draft: &Draft<'a>, context: &Context<'a>) -> Self {
        let mut situation = Situation::of(draft, context);
        let mut outcomes = outcome::outcomes(draft, context);
        let outcome = outcomes.remove(0);
        let others = outcomes
            .iter()
            .take(3)
            .map(|text| Circumstance::new(OUTCOME, words::capitalised(text), 6));
        situation.circumstances.extend(others);
        // A null anywhere says more about this exception than anything else does.
        let blames_null = |one: &Circumstance| {
            outcome.ends_with("NullPointerException") && one.text.contains("Null") && one.rank <= 6
        };
        let blames_size = |one: &Circumstance| {
            outcome.contains("OutOfBounds")
                && one.text.starts_with("Negative")
                && one.rank <= NOTABLE
        };
        let may_explain = |one: &Circumstance| {
            outcome.starts_with("throws")
                && one.rank <= 6
                && ["Empty", "Negative"]
                    .iter()
                    .any(|odd| one.text.starts_with(odd))
        };
        let notable = situation
            .circumstances
            .iter()
            .filter(|one| one.rank <= NOTABLE || blames_null(one) || may_explain(one));
        let best = notable
            .min_by_key(|one| (!blames_null(one) && !blames_size(one), one.rank))
            .cloned();
        let worded = draft
            .plan
            .wording
            .situation
            .as_ref()
            .map(|text| Circumstance::new("", text.clone(), 0));
        let said: Vec<_> = worded.or(best).into_iter().collect();
        let known = said.iter().map(|one| one.text.clone()).collect();
        let mut name = Self {
            action: facts::action(draft, context),
            said,
            known,
            outcome,
            situation,
            spelt: String::new(),
        };
        name.spelt = name.spell(Naming::Underscores, "");
        name
    }

    fn spell(&self, style: Naming, variant: &str) -> String {
        let said = |link: &str| {
            self.said
                .iter()
                .filter(|one| one.link == link)
                .map(|one| one.text.as_str())
                .collect::<Vec<_>>()
                .join("And")
        };
        let phrases = LINKS
            .iter()
            .map(|link| (link, said(link)))
            .filter(|(_, text)| !text.is_empty());
        let situation: String = phrases
            .enumerate()
            .map(|(index, (link, text))| if index == 0 { link.to_string() } else { words::capitalised(link) } + &text)
            .collect();
        let more = said(OUTCOME);
        let outcome = if more.is_empty() {
            self.outcome.clone()
        } else {
            format!("{}And{more}", self.outcome)
        };
        let parts: Vec<_> = [self.action.as_str(), &situation, &outcome, variant]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect();
        let joined = |first: usize| {
            parts
                .iter()
                .enumerate()
                .map(|(index, part)| {
                    if index < first {
                        part.to_string()
                    } else {
                        words::capitalised(part)
                    }
                })
                .collect::<String>()
        };
        let name = match style {
            Naming::Underscores => parts.join("_"),
            Naming::Camel => joined(1),
            Naming::TestPrefix => format!("test{}", joined(0)),
            Naming::Snake => words::lower(&parts.join("_")).join("_"),
        };
        words::as_identifier(&name)
    }
}

/// B, C and so on, then BA: the last resort for things that nothing else tells apart.
pub fn letters(number: usize) -> String {
    let last = char::from(b'A' + (number % 26) as u8);
    if number < 26 {
        last.to_string()
    } else {
        format!("{}{last}", letters(number / 26))
    }
}
