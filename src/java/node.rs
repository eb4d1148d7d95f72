//! A node of the syntax tree that knows its source.

use std::ops::Range;

use super::{Source, Stored};

#[derive(Clone, Copy)]
pub struct Node<'a> {
    source: &'a Source,
    index: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.source, other.source) && self.index == other.index
    }
}

impl<'a> Node<'a> {
    pub(super) fn at(source: &'a Source, index: u32) -> Self {
        Self { source, index }
    }

    fn stored(self) -> &'a Stored {
        &self.source.nodes[self.index as usize]
    }

    #[inline]
    pub fn kind(self) -> &'static str {
        self.source
            .names
            .kinds
            .get(usize::from(self.stored().kind))
            .map_or("ERROR", String::as_str)
    }

    /// What this node is to its parent, such as `name` or `body`; empty if nothing.
    #[inline]
    pub fn role(self) -> &'static str {
        &self.source.names.fields[usize::from(self.stored().field)]
    }

    /// False for keywords and punctuation.
    pub fn is_named(self) -> bool {
        self.stored().is_named
    }

    /// A token that the parser supplied to get past an error.
    pub fn is_missing(self) -> bool {
        self.stored().is_missing
    }

    pub fn is_comment(self) -> bool {
        matches!(self.kind(), "line_comment" | "block_comment")
    }

    /// The only token that can span lines: a text block's content or, in one grammar, all of it.
    pub fn is_text_of_a_block(self) -> bool {
        match self.kind() {
            "multiline_string_fragment" => true,
            "string_literal" => self.is_leaf() && self.text().starts_with("\"\"\""),
            _ => false,
        }
    }

    pub fn is_leaf(self) -> bool {
        self.stored().next == self.index + 1
    }

    pub fn is_type_declaration(self) -> bool {
        matches!(
            self.kind(),
            "class_declaration"
                | "interface_declaration"
                | "enum_declaration"
                | "record_declaration"
                | "annotation_type_declaration"
        )
    }

    pub fn range(self) -> Range<usize> {
        self.stored().start as usize..self.stored().end as usize
    }

    #[inline]
    pub fn text(self) -> &'a str {
        self.source.text.get(self.range()).unwrap_or_default()
    }

    /// The line it starts on, from 1.
    pub fn line(self) -> usize {
        self.stored().line as usize
    }

    pub fn last_line(self) -> usize {
        self.line() + self.text().matches('\n').count()
    }

    pub fn parent(self) -> Option<Self> {
        (self.index != 0).then(|| Self::at(self.source, self.stored().parent))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let child =
            move |index: u32| (index < self.stored().next).then(|| Self::at(self.source, index));
        std::iter::successors(child(self.index + 1), move |previous| {
            child(previous.stored().next)
        })
    }

    /// The children without keywords, punctuation and comments.
    pub fn named_children(self) -> impl Iterator<Item = Self> {
        self.children()
            .filter(|child| child.is_named() && !child.is_comment())
    }

    pub fn field(self, role: &str) -> Option<Self> {
        self.children().find(|child| child.role() == role)
    }

    /// The text of the `name` field; empty if there is none.
    pub fn name(self) -> &'a str {
        let unescaped = &self.source.unescaped_names;
        match unescaped.binary_search_by_key(&self.index, |(index, _)| *index) {
            Ok(found) => &unescaped[found].1,
            Err(_) => self.field("name").map_or("", Self::text),
        }
    }

    /// This node and all below it, in source order.
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        (self.index..self.stored().next).map(move |index| Self::at(self.source, index))
    }

    /// As [`Self::descendants`], without the nodes below this one that `is_left_out`, and what they
    /// hold.
    pub fn descendants_outside(
        self,
        is_left_out: impl Fn(Self) -> bool,
    ) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), move |previous| {
            let within =
                |index: u32| (index < self.stored().next).then(|| Self::at(self.source, index));
            let mut next = within(previous.index + 1)?;
            while is_left_out(next) {
                next = within(next.stored().next)?;
            }
            Some(next)
        })
    }

    /// Its position among all nodes of the file, in source order.
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// The node just before it in source order: its parent, or the last leaf of the sibling before.
    pub(super) fn preceding(self) -> Option<Self> {
        Some(Self::at(self.source, self.index.checked_sub(1)?))
    }

    /// The expression inside any brackets.
    pub fn unwrapped(self) -> Self {
        let inner = |node: &Self| match node.kind() {
            "parenthesized_expression" => node.named_children().next(),
            _ => None,
        };
        std::iter::successors(Some(self), inner)
            .last()
            .unwrap_or(self)
    }

    /// The expression inside any brackets and casts.
    pub fn bare(self) -> Self {
        let inner = |node: &Self| match node.kind() {
            "cast_expression" => node.field("value").map(Self::unwrapped),
            _ => None,
        };
        std::iter::successors(Some(self.unwrapped()), inner)
            .last()
            .unwrap_or(self)
    }

    /// Whether the other node is this one or lies below it.
    pub fn holds(self, other: Self) -> bool {
        (self.index..self.stored().next).contains(&other.index)
    }

    /// A method's call or an object's creation.
    pub fn is_call(self) -> bool {
        matches!(
            self.kind(),
            "method_invocation" | "object_creation_expression"
        )
    }

    /// Those of a call or a creation.
    pub fn arguments(self) -> impl Iterator<Item = Self> {
        self.field("arguments")
            .into_iter()
            .flat_map(Self::named_children)
    }

    /// An identifier that may name a variable, and not a method, a label or another object's field.
    pub fn is_variable(self) -> bool {
        let is_in = |kinds: &[&str]| {
            self.parent()
                .is_some_and(|parent| kinds.contains(&parent.kind()))
        };
        self.kind() == "identifier"
            && match self.role() {
                "name" => is_in(&[
                    "variable_declarator",
                    "formal_parameter",
                    "catch_formal_parameter",
                    "resource",
                    "enhanced_for_statement",
                ]),
                "field" | "key" => false,
                _ => !is_in(&["method_reference"]) || self.preceding() == self.parent(),
            }
    }

    /// Whether two nodes are the same code, layout and comments aside.
    pub fn reads_like(self, other: Self) -> bool {
        self.tokens()
            .map(Self::text)
            .eq(other.tokens().map(Self::text))
    }

    /// The tokens, without comments. Equal tokens mean equal code.
    pub fn tokens(self) -> impl Iterator<Item = Self> {
        self.descendants()
            .filter(|node| node.is_leaf() && !node.is_comment())
    }

    fn modifiers(self) -> impl Iterator<Item = Self> {
        self.children()
            .take(1)
            .filter(|child| child.kind() == "modifiers")
            .flat_map(Self::children)
    }

    pub fn has_modifier(self, keyword: &str) -> bool {
        self.modifiers().any(|modifier| modifier.kind() == keyword)
    }

    pub fn annotations(self) -> impl Iterator<Item = Self> {
        self.modifiers()
            .filter(|modifier| matches!(modifier.kind(), "annotation" | "marker_annotation"))
    }

    /// A declaration's annotation with one of these simple names, qualified or not.
    pub fn annotation(self, names: &[&str]) -> Option<Self> {
        self.annotations().find(|annotation| {
            annotation
                .name()
                .rsplit('.')
                .next()
                .is_some_and(|name| names.contains(&name))
        })
    }
}
