//! Gives each numbered test a name that says its call, its situation and its outcome, unless the old
//! name matters.

use rustc_hash::FxHashMap;

use super::{Additions, Rule, Safety};
use crate::methods::humanize::{
    Context, Level, Naming,
    draft::Draft,
    generated,
    naming::{
        self,
        renaming::{Order, Renaming},
    },
};

pub(super) const RULE: Rule = Rule {
    safety: Safety::KeepsBehaviour,
    apply,
};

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
    let names = naming::names(&Vec::from_iter(open.iter().map(|draft| &***draft)), context);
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

/// B, C and so on, then BA: the last resort for things that nothing else tells apart.
pub fn letters(number: usize) -> String {
    let last = char::from(b'A' + (number % 26) as u8);
    if number < 26 {
        last.to_string()
    } else {
        format!("{}{last}", letters(number / 26))
    }
}
