//! Tells code from comments and literals without a parser, so it works on text that is not Java
//! throughout.

use std::{ops::Range, sync::LazyLock};

use memchr::{memchr, memchr3, memmem};
use regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Span {
    Code,
    Comment,
    /// A string, a character or a text block.
    Literal,
}

/// The whole text, in order. A quote or a `/*` that is never closed counts as code.
pub fn spans(text: &str) -> impl Iterator<Item = (Span, Range<usize>)> {
    let mut scanner = Scanner {
        bytes: text.as_bytes(),
        comments_close: true,
        text_blocks_close: true,
    };
    let mut start = 0;
    std::iter::from_fn(move || {
        if start == text.len() {
            return None;
        }
        let (span, end) = scanner.span_at(start);
        let range = start..end;
        start = end;
        Some((span, range))
    })
}

struct Scanner<'a> {
    bytes: &'a [u8],
    /// False once one has been left open. No later one can close, and searching again would take
    /// quadratic time.
    comments_close: bool,
    text_blocks_close: bool,
}

impl Scanner<'_> {
    /// The span that starts here, and its end.
    fn span_at(&mut self, start: usize) -> (Span, usize) {
        let rest = &self.bytes[start..];
        if rest.starts_with(b"//") {
            return (Span::Comment, start + line_length(rest));
        }
        if rest.starts_with(b"/*") && self.comments_close {
            match memmem::find(&rest[2..], b"*/") {
                Some(length) => return (Span::Comment, start + length + 4),
                None => self.comments_close = false,
            }
        }
        if rest.starts_with(b"\"\"\"") && self.text_blocks_close {
            match literal_length(rest, b"\"\"\"") {
                Some(length) => return (Span::Literal, start + length),
                None => self.text_blocks_close = false,
            }
        }
        if let [b'"' | b'\'', ..] = rest {
            return match literal_length(rest, &rest[..1]) {
                Some(length) => (Span::Literal, start + length),
                None => (Span::Code, start + line_length(rest)),
            };
        }
        let next_opener = memchr3(b'/', b'"', b'\'', &rest[1..]);
        (
            Span::Code,
            start + next_opener.map_or(rest.len(), |offset| offset + 1),
        )
    }
}

fn line_length(bytes: &[u8]) -> usize {
    memchr(b'\n', bytes).unwrap_or(bytes.len())
}

/// With both its quotes. Only a text block may go on past its line.
fn literal_length(bytes: &[u8], quote: &[u8]) -> Option<usize> {
    let mut at = quote.len();
    while at < bytes.len() {
        match bytes[at] {
            b'\\' => at += 2,
            b'\n' if quote.len() == 1 => return None,
            byte if byte == quote[0] && bytes[at..].starts_with(quote) => {
                return Some(at + quote.len());
            }
            _ => at += 1,
        }
    }
    None
}

static ESCAPE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\\u+([0-9a-fA-F]{4})").unwrap());

/// Java allows a Unicode escape for any character, and the grammar knows them only in literals. In
/// this copy each escape in the code is replaced by something of its length that the grammar takes
/// for the same kind of thing.
pub fn with_escapes_masked(text: &str) -> String {
    let mask = |found: &regex::Captures| {
        let length = found[0].len();
        match u8::from_str_radix(&found[1], 16).map(char::from) {
            Ok(sign) if sign.is_ascii_punctuation() && !matches!(sign, '_' | '$') => {
                format!("{sign}{}", " ".repeat(length - 1))
            }
            Ok(space) if space.is_ascii_whitespace() => " ".repeat(length),
            _ => "_".repeat(length),
        }
    };
    let mut masked = String::with_capacity(text.len());
    for (span, range) in spans(text) {
        match span {
            Span::Code => masked += &ESCAPE.replace_all(&text[range], mask),
            Span::Comment | Span::Literal => masked += &text[range],
        }
    }
    masked
}

/// Where the word first stands outside comments and literals.
pub fn find_in_code(text: &str, word: &str) -> Option<usize> {
    if !text.contains(word) {
        return None;
    }
    let mut code = spans(text).filter(|(span, _)| *span == Span::Code);
    code.find_map(|(_, range)| Some(range.start + text[range].find(word)?))
}

/// An identifier as the JVM knows it.
pub fn unescaped(identifier: &str) -> String {
    let mut units = Vec::new();
    let mut copied = 0;
    for found in ESCAPE.captures_iter(identifier) {
        let escape = found.get_match();
        units.extend(identifier[copied..escape.start()].encode_utf16());
        units.extend(u16::from_str_radix(&found[1], 16));
        copied = escape.end();
    }
    units.extend(identifier[copied..].encode_utf16());
    String::from_utf16(&units).unwrap_or_else(|_| identifier.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_kind(text: &str, kind: Span) -> Vec<&str> {
        spans(text)
            .filter(|(span, _)| *span == kind)
            .map(|(_, range)| &text[range])
            .collect()
    }

    #[test]
    fn comments_and_literals_hide_each_other() {
        let text =
            "a(\"x://\\\"\", '\"', \"\"\"\n \" /* \"\"\"); // it's\n/* \"é\n */ b / c /* open";
        assert_eq!(
            of_kind(text, Span::Literal),
            ["\"x://\\\"\"", "'\"'", "\"\"\"\n \" /* \"\"\""]
        );
        assert_eq!(of_kind(text, Span::Comment), ["// it's", "/* \"é\n */"]);
    }

    #[test]
    fn the_spans_of_damaged_text_still_make_up_the_text() {
        for text in
            crate::base::fuzz::damaged("é(\"é\\\"\", 'é'); // é\n/* é */ \"\"\"\né\"\"\" \\u00e9")
        {
            assert_eq!(
                spans(&text)
                    .map(|(_, range)| &text[range])
                    .collect::<String>(),
                text
            );
            assert_eq!(with_escapes_masked(&text).len(), text.len());
        }
    }
}
