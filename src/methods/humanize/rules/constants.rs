//! A long string that several tests use in one role becomes a constant named for that role.

use indexmap::IndexMap;

use super::{Additions, Rule, Safety};
use crate::{
    java::{Node, symbols::split_name, words},
    methods::humanize::{Context, draft::Draft, naming::facts, print::INDENT},
};

const SHORTEST: usize = 16;
const FEWEST_TESTS: usize = 3;

pub(super) const RULE: Rule = Rule {
    safety: Safety::KeepsBehaviour,
    apply,
};

fn apply<'a>(context: &Context<'a>, drafts: &mut [&mut Draft<'a>], additions: &mut Additions) {
    // By the literal, and whether it names the class that threw.
    let mut places = IndexMap::<(&str, bool), Vec<(usize, Node)>>::new();
    for (index, draft) in drafts.iter().enumerate() {
        for step in &draft.steps {
            let statement = step
                .expectation
                .as_ref()
                .map_or(step.node, |expectation| expectation.statement);
            let check = step
                .expectation
                .as_ref()
                .and_then(|expectation| expectation.origin_check);
            let nodes = statement.descendants().map(|node| (node, false)).chain(
                check
                    .into_iter()
                    .flat_map(Node::arguments)
                    .map(|node| (node, true)),
            );
            for (node, is_origin) in nodes.filter(|(node, _)| {
                node.kind() == "string_literal" && node.text().len() >= SHORTEST + 2
            }) {
                places
                    .entry((node.text(), is_origin))
                    .or_default()
                    .push((index, node));
            }
        }
    }
    for ((literal, _), places) in places {
        let mut roles: Vec<_> = places
            .iter()
            .filter_map(|&(index, node)| Some((role(node, drafts[index], context)?, index)))
            .collect();
        roles.sort();
        roles.dedup();
        let Some((name, _)) = roles.first().filter(|first| {
            roles.len() >= FEWEST_TESTS && roles.iter().all(|role| role.0 == first.0)
        }) else {
            continue;
        };
        if !context.suite.source.text().contains(name.as_str())
            && additions.taken.insert(name.clone())
        {
            let line = format!("{INDENT}private static final String {name} =");
            let space = if line.len() + literal.len() < 99 {
                " ".into()
            } else {
                format!("\n{}", INDENT.repeat(3))
            };
            additions
                .constants
                .push(format!("{line}{space}{literal};\n"));
            places
                .iter()
                .for_each(|&(index, node)| drafts[index].replace(node, [name.into()]));
        }
    }
}

/// `None` for a place that says nothing, such as an assertion.
fn role<'a>(literal: Node<'a>, draft: &Draft<'a>, context: &Context<'a>) -> Option<String> {
    let call = literal.parent()?.parent().filter(|call| call.is_call())?;
    let name = if ["verifyException", "assertThrownBy"].contains(&call.name()) {
        format!("{} class", split_name(literal.text().trim_matches('"')).1)
    } else {
        let position = call.arguments().position(|argument| argument == literal)?;
        let parameter = context
            .scope
            .callee(call, &draft.locals)?
            .parameter_names
            .into_iter()
            .nth(position)?;
        format!(
            "sample {}",
            Some(parameter).filter(|name| facts::is_telling(name))?
        )
    };
    Some(words::split(&name).join("_").to_uppercase())
}
