//! Changes to a file's text.

use std::ops::Range;

use super::Node;

/// A range of bytes, and what takes its place.
pub type Edit = (Range<usize>, String);

/// Insertions at one place keep their order. An edit that repeats another, or lies within a
/// replaced range, is dropped.
pub fn edited<'e>(text: &str, edits: impl IntoIterator<Item = &'e Edit>) -> String {
    edited_part(text, 0, edits)
}

impl Node<'_> {
    /// Its own text with these edits, whose ranges are those of the whole file.
    pub fn edited<'e>(self, edits: impl IntoIterator<Item = &'e Edit>) -> String {
        edited_part(self.text(), self.range().start, edits)
    }

    /// Removes it with the comments directly above it, and the blank space before those.
    pub fn removal(self) -> Edit {
        let first = self.first_comment_above().unwrap_or(self);
        let start = first.sibling_before().map_or(0, |node| node.range().end);
        // What follows on its last line must not join a line comment before it.
        let is_after_a_comment = first.sibling_before().is_some_and(Node::is_comment);
        let rest = &self.ancestors().last().unwrap_or(self);
        let following = &rest.text()[self.range().end - rest.range().start..];
        let needs_break = is_after_a_comment && !following.starts_with('\n');
        let text = if needs_break { "\n" } else { "" };
        (start..self.range().end, text.to_owned())
    }

    /// Where the comments begin that stand on lines of their own above it, with no blank line
    /// between.
    fn first_comment_above(self) -> Option<Self> {
        let above = |below: &Self| {
            let comment = below.sibling_before().filter(|node| node.is_comment())?;
            let has_own_line = comment
                .sibling_before()
                .is_none_or(|before| before.last_line() < comment.line());
            (has_own_line && comment.last_line() + 1 >= below.line()).then_some(comment)
        };
        std::iter::successors(above(&self), above).last()
    }

    pub fn sibling_before(self) -> Option<Self> {
        let leaf = self.preceding()?;
        let mut outwards = std::iter::once(leaf).chain(leaf.ancestors());
        outwards.find(|node| node.parent() == self.parent())
    }
}

fn edited_part<'e>(text: &str, start: usize, edits: impl IntoIterator<Item = &'e Edit>) -> String {
    let mut edits = Vec::from_iter(edits);
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    edits.dedup();
    let mut result = String::new();
    let mut copied = start;
    for (range, new) in edits {
        if range.start >= copied {
            result.extend([&text[copied - start..range.start - start], new]);
            copied = range.end;
        }
    }
    result + &text[copied - start..]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::java::Source;

    #[test]
    fn a_member_goes_with_its_own_comments_and_no_others() {
        let text = "class A {\n  int a; // Of a.\n  // Of b.\n  /** Too. */\n  void b() {} int c;\n\n  // A heading.\n\n  void d() {}\n}";
        let source = Source::parse_valid(text).unwrap();
        let edits: Vec<_> = source.methods().map(|it| it.node.removal()).collect();
        assert_eq!(
            edited(text, &edits),
            "class A {\n  int a; // Of a.\n int c;\n\n  // A heading.\n}"
        );
    }
}
