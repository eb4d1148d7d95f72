//! The preprocessing that comes before a comparison.

use memchr::{memchr, memchr3, memmem};

use crate::{
    base::yaml::keywords,
    java::lexical::{self, Span},
};

keywords! {
    #[derive(Default)]
    pub enum CommentRemoval {
        /// Comments, and nothing else.
        #[default]
        Exact,
        /// As for the TestHumanizer paper's tables, blind to literals: `"http://x"` loses the rest
        /// of its line.
        AsPublished,
    }
}

impl CommentRemoval {
    /// Blank lines go too. Both give the same text where no comment's mark stands in a literal or
    /// another comment.
    pub fn apply(self, file: &str) -> String {
        match self {
            Self::Exact => without_comments(file),
            Self::AsPublished => without_comments_as_published(file),
        }
    }
}

fn without_comments(file: &str) -> String {
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut code = String::with_capacity(file.len());
    for (span, range) in lexical::spans(file) {
        if span != Span::Comment {
            code += &file[range];
        } else if code.ends_with(is_in_word) && file[range.end..].starts_with(is_in_word) {
            code.push(' ');
        }
    }
    without_blank_lines(code.lines())
}

fn without_comments_as_published(file: &str) -> String {
    let mut lines = String::with_capacity(file.len());
    for line in file.lines() {
        lines.extend([line.split_once("//").map_or(line, |(code, _)| code), "\n"]);
    }
    let mut code = String::with_capacity(lines.len());
    let mut rest = &*lines;
    while let Some((before, after)) = rest
        .split_once("/*")
        .and_then(|(before, comment)| Some((before, comment.split_once("*/")?.1)))
    {
        code += before;
        rest = after;
    }
    without_blank_lines((code + rest).lines())
}

pub fn trimmed_lines(file: &str) -> String {
    without_blank_lines(file.lines().map(str::trim))
}

/// The `codebleu` package's own removal, before it parses. Each comment becomes a space. Its
/// literals may span lines, which shows in text that the published removal has broken.
pub(super) fn without_comments_as_codebleu(text: &str) -> String {
    let bytes = text.as_bytes();
    let mut code = String::with_capacity(text.len());
    let mut copied = 0;
    let mut at = 0;
    // What was left open once stays open, and is not searched for again.
    let mut never_closed = Vec::new();
    while let Some(start) = memchr3(b'/', b'"', b'\'', &bytes[at..]).map(|offset| at + offset) {
        let opener = bytes[start];
        let rest = &bytes[start + 1..];
        let length = match (opener, rest.first()) {
            (b'/', Some(b'/')) => Some(memchr(b'\n', rest).unwrap_or(rest.len())),
            _ if never_closed.contains(&opener) => Some(0),
            (b'/', Some(b'*')) => memmem::find(&rest[1..], b"*/").map(|end| end + 3),
            (b'/', _) => Some(0),
            _ => literal_length(rest, opener),
        };
        never_closed.extend(length.is_none().then_some(opener));
        at = start + 1 + length.unwrap_or(0);
        if opener == b'/' && at > start + 1 {
            code.extend([&text[copied..start], " "]);
            copied = at;
        }
    }
    without_blank_lines((code + &text[copied..]).lines())
}

/// Up to and with the closing quote.
fn literal_length(rest: &[u8], quote: u8) -> Option<usize> {
    let mut is_escaped = false;
    let closes = |&byte: &u8| {
        let closes = byte == quote && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    };
    rest.iter().position(closes).map(|end| end + 1)
}

fn without_blank_lines<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines
        .filter(|line| !line.trim().is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_exact_removal_knows_literals() {
        let code = "a(\"x://y\\\"\", '\"'); // b\n\n/* c\n */d/e int/**/f /* open";
        assert_eq!(
            CommentRemoval::AsPublished.apply(code),
            "a(\"x:\nd/e intf /* open"
        );
        assert_eq!(
            CommentRemoval::Exact.apply(code),
            "a(\"x://y\\\"\", '\"'); \nd/e int f /* open"
        );
    }

    #[test]
    fn the_two_removals_agree_on_plain_comments() {
        let code = "/*\n * By EvoSuite\n */\n\nclass A { // b\n  int c = /* d */ 1;\n  //\n}\n";
        assert_eq!(
            CommentRemoval::Exact.apply(code),
            CommentRemoval::AsPublished.apply(code)
        );
    }
}
