//! A few words on a class, for someone who will not see its source.

use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::Regex;

use super::Source;

const MOST_CHARACTERS: usize = 600;
const MOST_METHODS: usize = 12;

/// The first paragraph of its Javadoc, and its public methods.
pub fn describe(source: &Source) -> String {
    let start = source.types().next().map_or(0, |class| class.range().start);
    let before = source
        .root()
        .children()
        .take_while(|node| node.range().end <= start)
        .last();
    let javadoc = before
        .filter(|node| node.is_comment() && node.text().starts_with("/**"))
        .map(|node| first_paragraph(node.text()));
    let is_own = |method: &super::Method| {
        method
            .owner()
            .is_some_and(|owner| owner.range().start == start)
    };
    let public = source
        .methods()
        .filter(|method| is_own(method) && method.node.has_modifier("public"));
    let names: IndexSet<_> = public
        .filter(|method| method.node.kind() == "method_declaration")
        .map(|method| method.name())
        .collect();
    let more = if names.len() > MOST_METHODS {
        " and more"
    } else {
        ""
    };
    let listed = names
        .iter()
        .take(MOST_METHODS)
        .copied()
        .collect::<Vec<_>>()
        .join(", ");
    let methods = (!names.is_empty()).then(|| format!("Public methods: {listed}{more}."));
    javadoc
        .into_iter()
        .chain(methods)
        .collect::<Vec<_>>()
        .join(" ")
        .trim()
        .to_owned()
}

fn first_paragraph(javadoc: &str) -> String {
    let lines = javadoc
        .trim_end_matches("*/")
        .lines()
        .map(|line| line.trim_start_matches(['/', '*', ' ', '\t']).trim_end());
    let plain = to_plain_text(&lines.collect::<Vec<_>>().join("\n"));
    let lines = plain
        .lines()
        .map(str::trim)
        .skip_while(|line| line.is_empty());
    let words = lines
        .take_while(|line| !line.is_empty())
        .flat_map(str::split_whitespace);
    let text = words.collect::<Vec<_>>().join(" ");
    let kept = &text[..text.floor_char_boundary(MOST_CHARACTERS)];
    let sentences = match kept.rfind(". ") {
        Some(end) if kept.len() < text.len() => &kept[..=end],
        _ => kept,
    };
    if sentences.is_empty() || sentences.ends_with('.') {
        sentences.to_owned()
    } else {
        format!("{}.", sentences.trim_end_matches(':'))
    }
}

/// Javadoc's main description as a browser would show it. A paragraph ends with an empty line.
fn to_plain_text(mut rest: &str) -> String {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\{@(?<inline>\w+)|(?:^|\s)(?<block>@[a-z]\w*)|</?(?<html>[a-zA-Z]\w*)[^<>]*>|<!--(?s:.*?)-->|&(?<entity>#?\w+);").unwrap()
    });
    let mut plain = String::new();
    while let Some(found) = MARKUP.captures(rest) {
        let range = found.get_match().range();
        plain += &rest[..range.start];
        rest = &rest[range.end..];
        if found.name("block").is_some() {
            return plain;
        } else if let Some(tag) = found.name("inline") {
            let content;
            (content, rest) = until_closing_brace(rest);
            plain += &inline_tag(tag.as_str(), content.trim());
        } else if let Some(tag) = found.name("html") {
            plain += match tag.as_str().to_lowercase().as_str() {
                "p" | "pre" | "table" | "h1" | "h2" | "h3" | "h4" => "\n\n",
                "br" | "li" => " ",
                _ => "",
            };
        } else if let Some(entity) = found.name("entity") {
            plain.push(character_of(entity.as_str()).unwrap_or(' '));
        }
    }
    plain + rest
}

/// The content of an inline tag, which may hold braces of its own, and the text after it.
fn until_closing_brace(text: &str) -> (&str, &str) {
    let mut depth = 1;
    for (at, brace) in text.match_indices(['{', '}']) {
        depth += if brace == "{" { 1 } else { -1 };
        if depth == 0 {
            return (&text[..at], &text[at + 1..]);
        }
    }
    (text, "")
}

/// A link reads as its label, or else as `Till.add(int)`.
fn inline_tag(tag: &str, content: &str) -> String {
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?s)^([^\s(]*(?:\([^)]*\))?)\s*(.*)").unwrap());
    if !["link", "linkplain", "value"].contains(&tag) {
        return content.to_owned();
    }
    match LINK.captures(content).map(|found| found.extract().1) {
        Some([target, ""]) => target.trim_start_matches('#').replace('#', "."),
        // The label's own inline tags are dropped unread, so that nesting cannot run deep.
        Some([_, label]) => to_plain_text(&label.replace("{@code", "").replace(['{', '}'], "")),
        None => content.to_owned(),
    }
}

fn character_of(entity: &str) -> Option<char> {
    match entity {
        "lt" => Some('<'),
        "gt" => Some('>'),
        "amp" => Some('&'),
        "quot" => Some('"'),
        "apos" => Some('\''),
        _ => char::from_u32(entity.strip_prefix('#')?.parse().ok()?),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_markup_is_left() {
        for (javadoc, plain) in [
            (
                "Wraps {@link Till#add(int, int)} and {@link #total()}",
                "Wraps Till.add(int, int) and total().",
            ),
            (
                "See {@link shop.Till#add(int, int) the <b>sum</b>}.",
                "See the sum.",
            ),
            (
                "Holds {@code Map<K, {V}>} &amp; &lt;more&gt;. @author Ann",
                "Holds Map<K, {V}> & <more>.",
            ),
            (
                "<p>\n * <p>Use it:\n * <pre>{@code\n * a();\n *\n * b();}</pre>",
                "Use it.",
            ),
            (
                "Mail ann@example.org {@inheritDoc}",
                "Mail ann@example.org.",
            ),
            ("@author Ann", ""),
        ] {
            assert_eq!(first_paragraph(&format!("/** {javadoc} */")), plain);
        }
    }

    #[test]
    fn a_licence_is_no_description() {
        let described = |text: &str| describe(&Source::parse(text).unwrap());
        let class = "class A { public A() {} public void add() {} void hide() {} class B { public void inner() {} } }";
        assert_eq!(
            described(&format!("/** Licence */ package p; {class}")),
            "Public methods: add."
        );
        let javadoc =
            "/**\n * <p>Adds up {@code int}\n * prices</p>\n *\n * More.\n * @author X\n */";
        assert_eq!(
            described(&format!("package p;\n{javadoc}\n{class}")),
            "Adds up int prices. Public methods: add."
        );
    }
}
