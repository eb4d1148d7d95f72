//! The preprocessing that comes before a comparison.

use memchr::{memchr, memchr3, memmem};

/// Blind to string literals, as the paper's was: `"http://x"` loses the rest of its line.
pub fn without_comments_as_published(file: &str) -> String {
    let mut lines = String::with_capacity(file.len());
    for line in file.lines() {
        lines.extend([line.split_once("//").map_or(line, |(code, _)| code), "\n"]);
    }
    let (mut code, mut rest) = (String::with_capacity(lines.len()), &*lines);
    while let Some((before, after)) =
        rest.split_once("/*").and_then(|(before, comment)| Some((before, comment.split_once("*/")?.1)))
    {
        code += before;
        rest = after;
    }
    without_blank_lines((code + rest).lines())
}

pub fn trimmed_lines(file: &str) -> String {
    without_blank_lines(file.lines().map(str::trim))
}

/// Each comment becomes a space. String and character literals are left alone.
pub(super) fn without_comments(text: &str) -> String {
    let bytes = text.as_bytes();
    let (mut code, mut copied, mut at) = (String::with_capacity(text.len()), 0, 0);
    // What was left open once stays open, and is not searched for again.
    let mut never_closed = Vec::new();
    while let Some(start) = memchr3(b'/', b'"', b'\'', &bytes[at..]).map(|offset| at + offset) {
        let (opener, rest) = (bytes[start], &bytes[start + 1..]);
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
    lines.filter(|line| !line.trim().is_empty()).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_second_removal_knows_strings() {
        let code = "a(\"x://y\\\"\", '\"'); // b\n\n/* c\n */d/e /* open";
        assert_eq!(without_comments_as_published(code), "a(\"x:\nd/e /* open");
        assert_eq!(without_comments(code), "a(\"x://y\\\"\", '\"');  \n d/e /* open");
    }
}
