//! Removes casts that change nothing. One that picks an overload, narrows, or steers inference
//! stays.

use super::{Rule, Safety};
use crate::{
    java::{
        Node, number,
        symbols::{Member, erased, written_type},
        words,
    },
    methods::humanize::{
        Context,
        draft::{Draft, Piece},
    },
};

pub(super) const RULE: Rule = Rule {
    safety: Safety::NeedsCheck,
    apply: |context, drafts, _| {
        for draft in drafts {
            for cast in draft
                .nodes()
                .into_iter()
                .filter(|node| node.kind() == "cast_expression")
            {
                if let Some(value) = cast
                    .field("value")
                    .filter(|&value| is_needless(cast, value, draft, context) == Some(true))
                {
                    draft.replace(cast, [Piece::Node(value)]);
                }
            }
        }
    },
};

fn is_needless<'a>(
    cast: Node<'a>,
    value: Node<'a>,
    draft: &Draft<'a>,
    context: &Context<'a>,
) -> Option<bool> {
    let written = cast.field("type")?.text();
    let parent = cast.parent()?;
    let target = erased(written);
    let is_null = value.kind() == "null_literal";
    let widens = || {
        let classes = context
            .scope
            .class_of(value, &draft.locals)
            .zip(context.scope.class_named(written));
        value.kind() == "identifier"
            && classes.is_some_and(|(own, target)| context.scope.symbols.is_subtype(&own, &target))
    };
    let is_own_type = !written.contains('<')
        && written_type(value, &draft.locals).is_some_and(|own| own == target);
    let keeps_value = is_null || target == "Object" || is_own_type || widens();
    Some(match parent.kind() {
        "variable_declarator" | "assignment_expression" => {
            is_null || target == "Object" || fits_unaided(value, &target)
        }
        "argument_list" if keeps_value => {
            let call = parent.parent()?;
            let position = parent
                .named_children()
                .position(|argument| argument == cast)?;
            let overloads = context
                .scope
                .overloads(call, &draft.locals)
                .filter(|overloads| overloads.is_complete)?;
            let mut candidates: Vec<_> = overloads.taking(call.arguments().count()).collect();
            // An object never picks an overload that takes a primitive while another takes it as it is.
            if !words::PRIMITIVES.contains(&target.as_str()) {
                let is_primitive = |class: &String| words::PRIMITIVES.contains(&class.as_str());
                candidates.retain(|it| !it.parameter_types.get(position).is_some_and(is_primitive));
            }
            if let [only] = candidates[..] {
                let is_inferred = only
                    .generics
                    .as_deref()
                    .is_some_and(|it| it.starts_with('<'));
                return Some(!only.is_varargs && !is_inferred);
            }
            let is_plain = |member: &&Member| {
                let generics = member
                    .generics
                    .as_deref()
                    .filter(|signature| !is_null || signature.starts_with('<'));
                !member.is_varargs
                    && generics.is_none()
                    && member.parameter_types.get(position) == Some(&target)
            };
            !candidates.is_empty() && candidates.iter().all(is_plain)
        }
        _ => false,
    })
}

/// An assignment narrows a constant by itself, if nothing is lost by that.
fn fits_unaided(value: Node, target: &str) -> bool {
    let range = match target {
        "byte" => f64::from(i8::MIN)..=f64::from(i8::MAX),
        "short" => f64::from(i16::MIN)..=f64::from(i16::MAX),
        _ => return false,
    };
    let is_an_int =
        |token: Node| ["decimal_integer_literal", "-", "(", ")"].contains(&token.kind());
    let is_long = value.text().contains(['l', 'L']);
    value.tokens().all(is_an_int) && !is_long && number(value).is_some_and(|it| range.contains(&it))
}
