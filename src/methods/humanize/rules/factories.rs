//! Opening statements that several tests share, and that yield one object, become a factory method.

use indexmap::IndexMap;

use super::{Additions, Rule, Safety, throws_clause};
use crate::{
    java::{Node, Value, simple_type, words},
    methods::humanize::{
        Context,
        draft::{Draft, Piece},
        print::{INDENT, Line},
    },
};

/// A reader must look a factory up, so it has to spare this many lines in all.
const FEWEST_LINES_SPARED: usize = 4;
const MOST_STEPS: usize = 12;

pub(super) const RULE: Rule = Rule {
    safety: Safety::NeedsCheck,
    apply,
};

/// One test's opening: the draft, how many steps, and the index of the step that declares the
/// product.
type Opening = (usize, usize, usize);

fn apply<'a>(context: &Context<'a>, drafts: &mut [&mut Draft<'a>], additions: &mut Additions) {
    let mut shared = IndexMap::<(String, usize), Vec<Opening>>::new();
    for (index, draft) in drafts.iter().enumerate() {
        let before_focus = draft
            .focus
            .and_then(|focus| draft.step_of(focus))
            .unwrap_or(0)
            .min(MOST_STEPS);
        let is_plain = |at: &usize| {
            let step = &draft.steps[*at];
            step.comments.is_empty()
                && step.expectation.is_none()
                && step.assertion().is_none()
                && step.expression().is_some()
        };
        let mut text = String::new();
        if before_focus <= 1 {
            continue;
        }
        for last in (0..before_focus).take_while(is_plain) {
            text += Line::of(Some(draft), draft.steps[last].node).text();
            if last > 0
                && let Some(product) = product(draft, last + 1)
            {
                shared
                    .entry((text.clone(), product))
                    .or_default()
                    .push((index, last + 1, product));
            }
        }
    }
    let (mut groups, mut is_done): (Vec<_>, _) =
        (shared.into_values().collect(), vec![false; drafts.len()]);
    let spared = |group: &[Opening]| {
        group
            .first()
            .map_or(0, |(_, length, _)| (length - 1) * group.len())
    };
    groups.sort_by_key(|group| std::cmp::Reverse(spared(group)));
    for mut group in groups {
        group.retain(|(index, ..)| !is_done[*index]);
        let [(first, length, product), _, ..] = group[..] else {
            continue;
        };
        if spared(&group) < FEWEST_LINES_SPARED {
            continue;
        }
        let Some(name) = names(drafts[first], length, product)
            .into_iter()
            .find(|name| additions.taken.insert(name.clone()))
        else {
            continue;
        };
        let callers = group
            .iter()
            .map(|(index, ..)| drafts[*index].index)
            .collect();
        additions.helpers.push((
            factory(&name, drafts[first], length, product, context),
            callers,
        ));
        for (index, ..) in group {
            let draft = &mut drafts[index];
            let call = Piece::from(format!("{name}()"));
            let declaration = draft.steps[product].clone();
            declaration
                .expression()
                .into_iter()
                .for_each(|value| draft.replace(value, [call.clone()]));
            draft.steps.splice(..length, [declaration]);
            is_done[index] = true;
        }
    }
}

/// The step that declares the only variable of the opening that later steps use.
fn product(draft: &Draft, length: usize) -> Option<usize> {
    let is_used_later = |name| {
        draft
            .uses(name)
            .any(|used| draft.step_of(used) >= Some(length))
    };
    let used = (0..length).filter(|&at| draft.steps[at].declared().is_some_and(is_used_later));
    let only = crate::base::iter::only(used)?;
    let is_an_object = draft.steps[only]
        .node
        .field("type")?
        .text()
        .starts_with(char::is_uppercase);
    (is_an_object && !draft.locals.named(draft.steps[only].declared()?)?.varies).then_some(only)
}

/// From the plainest to the most exact.
fn names(draft: &Draft, length: usize, product: usize) -> Vec<String> {
    let class = draft.steps[product]
        .node
        .field("type")
        .map_or("", |class| simple_type(class.text()));
    let class = words::upper_camel(&class.replace("[]", "s"));
    let steps = &draft.steps[..length];
    let values = || {
        steps
            .iter()
            .filter_map(|step| step.expression())
            .map(Node::bare)
    };
    let constant = values().find_map(|value| match draft.locals.value(value) {
        Value::Constant(name) => Some(words::upper_camel(name)),
        _ => None,
    });
    let last_change = values()
        .skip(product + 1)
        .filter(|value| {
            value.kind() == "method_invocation"
                && value
                    .field("object")
                    .is_some_and(|on| on.kind() == "identifier")
        })
        .last();
    let source = values()
        .take(product)
        .filter_map(|value| value.field("type"))
        .last();
    let base = format!(
        "create{}{class}{}",
        constant.unwrap_or_default(),
        last_change
            .map(|call| format!("After{}", words::capitalised(call.name())))
            .unwrap_or_default()
    );
    let exact = source.map(|source| {
        format!(
            "{base}From{}",
            words::upper_camel(&simple_type(source.text()).replace("Mock", ""))
        )
    });
    exact.into_iter().chain([base]).collect()
}

fn factory<'a>(
    name: &str,
    draft: &Draft<'a>,
    length: usize,
    product: usize,
    context: &Context<'a>,
) -> String {
    let steps = &draft.steps[..length];
    let declaration = &draft.steps[product];
    let class = declaration
        .node
        .field("type")
        .map(|class| Line::of(Some(draft), class));
    let throws = throws_clause::needed_by(steps, draft, context)
        .map(|class| format!(" throws {class}"))
        .unwrap_or_default();
    let mut text = format!(
        "{INDENT}private static {} {name}(){throws} {{\n",
        class.as_ref().map_or("", Line::text)
    );
    let is_last = product + 1 == length;
    draft.write_steps(&steps[..length - usize::from(is_last)], &mut text);
    let returned = if is_last {
        declaration.expression()
    } else {
        declaration
            .node
            .field("declarator")
            .and_then(|it| it.field("name"))
    };
    returned
        .into_iter()
        .for_each(|value| Line::returning(draft, value).write(2, &mut text));
    text + INDENT + "}\n"
}
