//! Sizes that need the syntax tree.

use crate::{
    base::tokens,
    java::{Node, Source},
};

/// The size of a file as TestHumanizer's authors count it.
#[derive(Clone, Copy)]
pub struct PaperSize {
    pub tokens: u64,
    /// The paper's "LOC".
    pub method_lines: u64,
    /// Tests, fixtures and helpers alike, but no constructors.
    pub methods: usize,
}

impl PaperSize {
    pub fn of(source: &Source) -> Self {
        Self {
            tokens: tokens::count_cl100k(source.text()),
            method_lines: method_lines(source.root()),
            methods: methods(source.root()).count(),
        }
    }
}

/// The lines that methods span, with their annotations, comments and blank lines. As in the
/// authors' script, the lines of a method within another count twice.
pub fn method_lines(node: Node) -> u64 {
    let lines = |method: Node| method.text().lines().count() as u64;
    methods(node).map(lines).sum()
}

fn methods(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.descendants()
        .filter(|node| node.kind() == "method_declaration")
}

/// Lines that hold code, and not only comments or white space.
pub fn code_lines(node: Node) -> u64 {
    let mut count = 0;
    let mut last_counted = 0;
    for token in node.tokens() {
        let breaks = if token.is_text_of_a_block() {
            token.text().matches('\n').count()
        } else {
            0
        };
        let last_line = token.line() + breaks;
        count += last_line - last_counted.max(token.line() - 1);
        last_counted = last_line;
    }
    count as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_papers_lines_are_those_that_methods_span() {
        let text = "class A {\n  int field;\n  A() {}\n  /** Not this. */\n  @Test\n  void a() {\n\n    \
                    new B() {\n      void inner() {}\n    };\n  }\n}";
        let size = PaperSize::of(&Source::parse(text).unwrap());
        assert_eq!((size.methods, size.method_lines), (2, 7 + 1));
    }

    #[test]
    fn comments_and_blank_lines_are_not_code() {
        let text =
            "/* a\n b */\nclass A { // c\n\n  String d = \"\"\"\n    e\n    \"\"\";\n  // f\n}\n";
        assert_eq!(
            code_lines(crate::java::Source::parse(text).unwrap().root()),
            5
        );
    }
}
