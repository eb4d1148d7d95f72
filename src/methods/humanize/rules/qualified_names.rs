//! Randoop's `java.util.List` and `org.junit.Assert.assertNull` become imports and simple names.

use std::collections::HashMap;

use super::{Additions, Rule, Safety};
use crate::{
    java::Node,
    methods::humanize::{
        Context,
        draft::{Draft, Piece},
    },
};

pub(super) const RULE: Rule = Rule {
    safety: Safety::NeedsCheck,
    apply,
};

fn apply<'a>(context: &Context<'a>, drafts: &mut [&mut Draft<'a>], additions: &mut Additions) {
    let is_qualified = |node: &Node| {
        let starts_with_a_package = node.text().starts_with(char::is_lowercase)
            && !node.text().contains(['(', '<', '[', ' ']);
        matches!(node.kind(), "scoped_type_identifier" | "field_access") && starts_with_a_package
    };
    let mut meanings = HashMap::<&str, &str>::new();
    for draft in drafts {
        for node in draft.nodes().into_iter().filter(is_qualified) {
            let Some((package, simple)) = node.text().rsplit_once('.') else {
                continue;
            };
            if context.scope.symbols.class(node.text()).is_none()
                && node.text() != "org.junit.Assert"
            {
                continue;
            }
            let call = node.parent().filter(|call| {
                node.text() == "org.junit.Assert" && call.kind() == "method_invocation"
            });
            if let Some((call, arguments)) =
                call.and_then(|call| Some((call, call.field("arguments")?)))
            {
                draft.replace(call, [call.name().into(), Piece::Node(arguments)]);
                additions
                    .imports
                    .insert(super::imports::assertions(context));
                continue;
            }
            let is_free = context
                .scope
                .class_named(simple)
                .is_none_or(|known| known == node.text())
                && !additions.taken.contains(simple);
            let is_imported_otherwise = context.suite.source.imports().any(|line| {
                line.text().ends_with(&format!(".{simple};")) && !line.text().contains(package)
            });
            if is_free
                && !is_imported_otherwise
                && *meanings.entry(simple).or_insert(package) == package
            {
                draft.replace(node, [simple.into()]);
                additions
                    .imports
                    .extend((package != "java.lang").then(|| format!("import {};", node.text())));
            }
        }
    }
}
