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
    static MARKUP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{@\w+\s*([^}]*)\}|</?\w[^>]*>").unwrap());
    let lines = javadoc
        .trim_end_matches("*/")
        .lines()
        .map(|line| line.trim_start_matches(['/', '*', ' ', '\t']).trim_end());
    let lines = lines.skip_while(|line| line.is_empty() || line.eq_ignore_ascii_case("<p>"));
    let text = lines
        .take_while(|line| !line.is_empty() && !line.starts_with('@'))
        .collect::<Vec<_>>()
        .join(" ");
    let text = MARKUP
        .replace_all(&text, "$1")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    let kept = &text[..text.floor_char_boundary(MOST_CHARACTERS)];
    let sentences = match kept.rfind(". ") {
        Some(end) if kept.len() < text.len() => &kept[..=end],
        _ => kept,
    };
    if sentences.is_empty() || sentences.ends_with('.') {
        sentences.to_owned()
    } else {
        format!("{sentences}.")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
