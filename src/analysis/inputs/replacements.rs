//! Edits that make inputs readable: another format for a number, or a seed for a string, with the
//! expected values that echo it.

use std::ops::Range;

use indexmap::IndexMap;

use super::{Kind, Mined, Site, numbers};
use crate::java::{Call, Locals, Method, Node, words};

/// One input's change, which stands or falls as a whole.
pub struct Replacement {
    /// The name of the test.
    pub test: String,
    edits: Vec<(Range<usize>, String)>,
}

/// Values stay what they were, so nothing needs a check.
pub fn for_numbers(sites: &[Site], mined: &[Mined]) -> Vec<Replacement> {
    let replace = |site: &Site| {
        let context = mined[site.parameter].found()?;
        let written = site.literal.text();
        let in_call = sites
            .iter()
            .filter(|other| other.call == site.call)
            .filter_map(|other| numbers::whole(other.literal.text()));
        let width = in_call
            .map(|value| value.max(1).ilog2() as usize + 1)
            .max()
            .unwrap_or(0);
        let is_due = context.kind == Kind::Number
            && !context.accepts(written)
            && site.method.node.holds(site.literal);
        if !is_due {
            return None;
        }
        let text = numbers::formatted(&context.name, written, width)?;
        Some(Replacement {
            test: site.method.name().into(),
            edits: vec![(site.literal.range(), text)],
        })
    };
    sites.iter().filter_map(replace).collect()
}

/// Each needs a check. Within a test, equal strings for one context stay equal, and different ones
/// stay different while seeds last.
pub fn for_strings(sites: &[Site], mined: &[Mined]) -> Vec<Replacement> {
    let mut replacements = Vec::new();
    for in_test in sites.chunk_by(|a, b| a.method.node == b.method.node) {
        let test = in_test[0].method;
        let mut groups = IndexMap::<_, Vec<&Site>>::new();
        for site in in_test
            .iter()
            .filter(|site| site.literal.kind() == "string_literal" && test.node.holds(site.literal))
        {
            let context = mined[site.parameter]
                .found()
                .filter(|context| site.value().is_some_and(|value| !context.accepts(&value)));
            context.into_iter().for_each(|context| {
                groups
                    .entry((&context.name, site.literal.text()))
                    .or_default()
                    .push(site)
            });
        }
        for (index, ((name, old), own)) in groups.iter().enumerate() {
            let seeds = &mined[own[0].parameter]
                .found()
                .expect("it was grouped by its context")
                .seeds
                .0;
            let earlier = groups
                .keys()
                .take(index)
                .filter(|(other, _)| other == name)
                .count();
            let new = serde_json::json!(seeds[earlier % seeds.len()]).to_string();
            let mut edits: Vec<_> = own
                .iter()
                .map(|site| (site.literal.range(), new.clone()))
                .collect();
            edits.extend(echoes(test, own, mined, old, &new));
            replacements.push(Replacement {
                test: test.name().into(),
                edits,
            });
        }
    }
    replacements
}

/// The expected values that repeat a literal. If it is also passed elsewhere, only those read by a
/// getter of its own parameter.
fn echoes(
    test: Method,
    own: &[&Site],
    mined: &[Mined],
    old: &str,
    new: &str,
) -> Vec<(Range<usize>, String)> {
    let locals = Locals::of(test);
    let assertion_of = |literal: Node<'_>| {
        literal
            .ancestors()
            .filter_map(Call::from_node)
            .next()
            .is_some_and(Call::is_assertion)
    };
    let (expected, passed): (Vec<_>, Vec<_>) = test
        .node
        .descendants()
        .filter(|it| it.kind() == "string_literal")
        .partition(|&it| assertion_of(it));
    let is_shared = passed
        .iter()
        .any(|&it| it.text() == old && own.iter().all(|site| site.literal != it));
    let is_own_getter = |literal: Node| {
        let others = literal
            .parent()
            .into_iter()
            .flat_map(Node::named_children)
            .filter(|&it| it != literal);
        let read: Vec<_> = others
            .map(|it| words::lower(locals.origin(it).name()).concat())
            .collect();
        own.iter()
            .map(|site| &mined[site.parameter].parameter)
            .any(|it| {
                let setter = words::lower(&it.method)
                    .into_iter()
                    .skip(1)
                    .collect::<String>();
                let names = [
                    it.name.to_lowercase(),
                    if it.types.len() == 1 {
                        setter
                    } else {
                        String::new()
                    },
                ];
                read.iter().any(|getter| {
                    names
                        .iter()
                        .any(|name| !name.is_empty() && getter.ends_with(name))
                })
            })
    };
    let old_content = &old[1..old.len() - 1];
    let new_content = &new[1..new.len() - 1];
    let echo = |literal: Node| match literal.text() {
        // An empty string is also what many other getters give.
        text if text == old => (!is_shared && !old_content.is_empty() || is_own_getter(literal))
            .then(|| new.to_owned()),
        text if !is_shared && old_content.len() > 1 => Some(&text[1..text.len() - 1])
            .filter(|it| it.contains(old_content))
            .map(|it| format!("\"{}\"", it.replace(old_content, new_content))),
        _ => None,
    };
    expected
        .into_iter()
        .filter_map(|literal| Some((literal.range(), echo(literal)?)))
        .collect()
}

/// Of two edits of one literal, the first holds.
pub fn apply<'r>(text: &str, replacements: impl IntoIterator<Item = &'r Replacement>) -> String {
    let mut edits: Vec<_> = replacements
        .into_iter()
        .flat_map(|replacement| &replacement.edits)
        .collect();
    edits.sort_by_key(|(range, _)| range.start);
    edits.dedup_by_key(|(range, _)| range.start);
    let mut text = text.to_owned();
    edits
        .into_iter()
        .rev()
        .for_each(|(range, new)| text.replace_range(range.clone(), new));
    text
}
