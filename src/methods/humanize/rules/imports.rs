//! Sorts the imports, and drops those that nothing uses.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::RuleName;
use crate::{
    java::{Edit, Node, Source},
    methods::humanize::Context,
};

/// A class whose members a generator imports, and the test for a name that shows a need of them.
type Star = (&'static str, fn(&str) -> bool);

const STARS: [Star; 4] = [
    ("org.junit.Assert", is_junits),
    ("org.junit.jupiter.api.Assertions", is_junits),
    ("org.evosuite.runtime.EvoAssertions", |name| {
        ["verifyException", "assertThrownBy"].contains(&name)
    }),
    ("org.evosuite.shaded.org.mockito.Mockito", |name| {
        ["mock", "spy", "when", "verify"].contains(&name)
    }),
];

fn is_junits(name: &str) -> bool {
    name.starts_with("assert") || name == "fail"
}

/// The line that imports all assertions.
pub fn assertions(context: &Context) -> String {
    let is_junit_5 = context
        .suite
        .source
        .imports()
        .any(|line| line.text().contains("jupiter"));
    format!("import static {}.*;", STARS[usize::from(is_junit_5)].0)
}

/// The imports, with the comments between them and at the end of their last line.
pub fn block(source: &Source) -> Vec<Node<'_>> {
    let Some((first, last)) = source.imports().next().zip(source.imports().last()) else {
        return Vec::new();
    };
    let is_within = |node: &Node| {
        let ends_the_last_line = node.is_comment() && node.line() == last.last_line();
        node.index() >= first.index() && (node.index() <= last.index() || ends_the_last_line)
    };
    source.root().children().filter(is_within).collect()
}

/// The import block for this code: static imports first, and a blank line after each group. A block
/// with comments keeps its order, so that each comment stays with its import.
pub fn tidied<'a>(
    context: &Context,
    more: impl Iterator<Item = &'a String>,
    code: &[&str],
) -> String {
    let source = context.suite.source;
    let used = Used::by(code, source.package());
    let keeps_all =
        context.style.skip.0.contains(&RuleName::Imports) && context.style.plain.is_none();
    let is_needed = |line: &String| keeps_all || used.needs(line);
    let own: Vec<_> = source.imports().map(one_line).collect();
    let mut lines: BTreeSet<_> = own
        .iter()
        .cloned()
        .chain(more.cloned())
        .filter(is_needed)
        .collect();
    let block = block(source);
    if block.iter().any(|node| node.is_comment()) {
        let mut text = String::new();
        for (position, &node) in block.iter().enumerate() {
            if !node.is_comment() && !lines.remove(&one_line(node)) {
                continue;
            }
            let shares_its_line = position > 0 && block[position - 1].last_line() == node.line();
            if shares_its_line && text.ends_with(&format!("{}\n", block[position - 1].text())) {
                text.replace_range(text.len() - 1.., " ");
            }
            text.extend([node.text(), "\n"]);
        }
        text.extend(lines.into_iter().map(|line| line + "\n"));
        return text + "\n";
    }
    let (statics, others): (Vec<_>, Vec<_>) = lines
        .into_iter()
        .partition(|line| line.starts_with("import static "));
    [statics, others]
        .iter()
        .filter(|group| !group.is_empty())
        .map(|group| group.join("\n") + "\n\n")
        .collect()
}

/// For a person's suite, whose imports keep their order: the unused ones go, if the style says so.
pub fn removals(context: &Context) -> Vec<Edit> {
    if !context.style.all_tests || context.style.skip.0.contains(&RuleName::Imports) {
        return Vec::new();
    }
    let source = context.suite.source;
    let others = source
        .root()
        .children()
        .filter(|node| node.kind() != "import_declaration");
    let code: Vec<_> = others.map(Node::text).collect();
    let used = Used::by(&code, source.package());
    let removal = |import: Node| {
        let ends_its_line = source.text()[import.range().end..].starts_with('\n');
        let end = import.range().end + usize::from(ends_its_line);
        (import.range().start..end, String::new())
    };
    let unused = source
        .imports()
        .filter(|&import| !used.needs(&one_line(import)));
    unused.map(removal).collect()
}

pub fn one_line(import: Node) -> String {
    Vec::from_iter(import.text().split_whitespace()).join(" ")
}

/// The names that some code uses.
pub struct Used<'a> {
    names: FxHashSet<&'a str>,
    package: &'a str,
}

impl<'a> Used<'a> {
    pub fn by(code: &[&'a str], package: &'a str) -> Self {
        Self {
            names: code.iter().flat_map(|code| names_in(code)).collect(),
            package,
        }
    }

    pub fn needs(&self, import: &str) -> bool {
        let path = import
            .trim_start_matches("import ")
            .trim_start_matches("static ")
            .trim_end_matches([';', ' ']);
        match path.rsplit_once('.') {
            Some((class, "*")) => STARS
                .iter()
                .find(|star| star.0 == class)
                .is_none_or(|star| self.names.iter().any(|name| star.1(name))),
            Some((package, name)) => self.names.contains(name) && package != self.package,
            None => true,
        }
    }
}

/// The words of code and comments, but not of strings. It errs towards more words.
fn names_in(code: &str) -> impl Iterator<Item = &str> {
    code.lines().flat_map(|line| {
        let is_plain = !line.contains(['\\', '\''])
            && !line.contains("//")
            && !line.contains("/*")
            && !line.contains("\"\"\"");
        let parts = line.split('"').step_by(if is_plain { 2 } else { 1 });
        parts.flat_map(|part| part.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '$')))
    })
}

/// Adds those of the offered import lines that the added code needs, unless the file has a class of that name.
pub fn missing(
    source: &Source,
    offered: impl IntoIterator<Item = String>,
    added: &str,
) -> Vec<Edit> {
    let used = Used::by(&[added], source.package());
    let own: Vec<_> = source.imports().map(one_line).collect();
    let is_had = |line: &String| match line.rsplit('.').next() {
        Some("*;") => own.contains(line),
        name => own.iter().any(|other| other.rsplit('.').next() == name),
    };
    let is_header =
        |node: &Node| matches!(node.kind(), "package_declaration" | "import_declaration");
    let header = source.root().children().filter(is_header);
    let end = header.last().map_or(0, |node| node.range().end);
    offered
        .into_iter()
        .filter(|line| used.needs(line) && !is_had(line))
        .map(|line| (end..end, format!("\n{line}")))
        .collect()
}
