//! Randoop's `assertTrue("'" + x + "' != '" + 3 + "'", x == 3)` becomes `assertEquals(3, x)`, and
//! so on.

use super::{Rule, Safety};
use crate::{
    java::{Call, Node, symbols::written_type},
    methods::humanize::{
        draft::{Draft, Piece, Step},
        naming::outcome::is_randoops_message,
    },
};

pub(super) const RULE: Rule = Rule {
    safety: Safety::NeedsCheck,
    apply: |context, drafts, additions| {
        for draft in drafts {
            for call in draft
                .steps
                .iter()
                .filter_map(Step::assertion)
                .collect::<Vec<_>>()
            {
                if let Some(pieces) = simpler(call, draft) {
                    draft.replace(call.node, pieces);
                    additions
                        .imports
                        .insert(super::imports::assertions(context));
                }
            }
        }
    },
};

fn simpler<'a>(call: Call<'a>, draft: &Draft<'a>) -> Option<Vec<Piece<'a>>> {
    let equals = |expected, actual, end: &str| {
        vec![
            "assertEquals(".into(),
            Piece::Node(expected),
            ", ".into(),
            Piece::Node(actual),
            end.into(),
        ]
    };
    match (call.name(), &call.arguments().collect::<Vec<_>>()[..]) {
        ("assertEquals", &[message, actual, expected]) if is_randoops_message(message) => {
            Some(equals(expected, actual, ")"))
        }
        ("assertTrue", &[message, comparison]) if is_randoops_message(message) => {
            comparison
                .field("operator")
                .filter(|operator| operator.kind() == "==")?;
            let (actual, expected): (Node, Node) =
                (comparison.field("left")?, comparison.field("right")?);
            Some(
                match (
                    written_type(actual, &draft.locals)?.as_str(),
                    expected.kind(),
                ) {
                    ("boolean", "true") => {
                        vec!["assertTrue(".into(), Piece::Node(actual), ")".into()]
                    }
                    ("boolean", "false") => {
                        vec!["assertFalse(".into(), Piece::Node(actual), ")".into()]
                    }
                    ("byte" | "short" | "char" | "int" | "long", _) => {
                        equals(expected, actual, ")")
                    }
                    ("float" | "double", _) => equals(expected, actual, ", 0)"),
                    _ => vec!["assertTrue(".into(), Piece::Node(comparison), ")".into()],
                },
            )
        }
        _ => None,
    }
}
