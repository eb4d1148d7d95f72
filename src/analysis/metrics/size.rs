//! Sizes that need the syntax tree.

use crate::java::Node;

/// Lines that hold code, and not only comments or white space.
pub fn code_lines(node: Node) -> u64 {
    let mut count = 0;
    let mut last_counted = 0;
    for token in node.tokens() {
        // A text block's content is the only token that can span lines.
        let breaks = if token.kind() == "multiline_string_fragment" {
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
    fn comments_and_blank_lines_are_not_code() {
        let text =
            "/* a\n b */\nclass A { // c\n\n  String d = \"\"\"\n    e\n    \"\"\";\n  // f\n}\n";
        assert_eq!(
            code_lines(crate::java::Source::parse(text).unwrap().root()),
            5
        );
    }
}
