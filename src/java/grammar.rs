//! Turns text into a syntax tree, with the first of two grammars that reads it without an error.
//!
//! tree-sitter-java stops at Java 21, in part. Its fork reads Java 25, but has other nodes for
//! modifiers and strings, and CodeBLEU compares trees node for node. So the fork gets only the files
//! that the original cannot read.

use std::{cell::RefCell, ops::ControlFlow, sync::LazyLock};

use tree_sitter::{Language, ParseOptions, Parser, Tree};

use super::lexical;

/// The parser reports once in a hundred steps.
const MOST_REPORTS_IN_RECOVERY: usize = 200;

static ORIGINAL: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::of(tree_sitter_java::LANGUAGE.into()));
static FORK: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::of(tree_sitter_java_orchard::LANGUAGE.into()));

pub(super) struct Grammar {
    language: Language,
    /// These three are found by the id of a kind or a field.
    pub kinds: Vec<String>,
    pub fields: Vec<String>,
    pub declares: Vec<bool>,
    /// The ids of the kinds that only wrap a keyword.
    wrappers: Vec<u16>,
}

/// Where neither grammar reads the text, the tree is the original's, with its errors.
pub(super) fn parse(text: &str) -> Option<(Tree, &'static Grammar)> {
    let is_sound = |tree: &Tree| !tree.root_node().has_error();
    let first = ORIGINAL.parse(text);
    if first.as_ref().is_some_and(is_sound) {
        return Some((first?, &ORIGINAL));
    }
    let mut masked = None;
    if text.contains("\\u") {
        masked = Some(lexical::with_escapes_masked(text));
    }
    let attempts = [
        (&*ORIGINAL, masked.as_deref()),
        (&*FORK, Some(text)),
        (&*FORK, masked.as_deref()),
    ];
    attempts
        .into_iter()
        .find_map(|(grammar, text)| Some((grammar.parse(text?).filter(is_sound)?, grammar)))
        .or_else(|| Some((first?, &ORIGINAL)))
}

impl Grammar {
    fn of(language: Language) -> Self {
        let owned = |name: Option<&str>| name.unwrap_or("").to_owned();
        let kinds: Vec<_> = (0..language.node_kind_count() as u16)
            .map(|id| owned(language.node_kind_for_id(id)))
            .collect();
        Self {
            declares: kinds
                .iter()
                .map(|kind| kind.ends_with("_declaration") && kind != "local_variable_declaration")
                .collect(),
            wrappers: (0..)
                .zip(&kinds)
                .filter(|(_, kind)| ["modifier", "visibility"].contains(&kind.as_str()))
                .map(|(id, _)| id)
                .collect(),
            fields: (0..=language.field_count() as u16)
                .map(|id| owned(language.field_name_for_id(id)))
                .collect(),
            kinds,
            language,
        }
    }

    pub fn keyword_in<'t>(&self, node: tree_sitter::Node<'t>) -> Option<tree_sitter::Node<'t>> {
        if self.wrappers.contains(&node.kind_id()) {
            node.child(0)
        } else {
            None
        }
    }

    /// Error recovery can take quadratic time. The budget counts steps, so it is the same everywhere.
    fn parse(&self, text: &str) -> Option<Tree> {
        thread_local! {
            static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
        }
        let mut reports_in_recovery = 0;
        let mut progress = |state: &tree_sitter::ParseState| {
            reports_in_recovery += usize::from(state.has_error());
            if reports_in_recovery > MOST_REPORTS_IN_RECOVERY {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        PARSER.with_borrow_mut(|parser| {
            parser
                .set_language(&self.language)
                .expect("the grammar fits this tree-sitter");
            parser.reset();
            let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
            parser.parse_with_options(
                &mut read,
                None,
                Some(ParseOptions::new().progress_callback(&mut progress)),
            )
        })
    }
}
