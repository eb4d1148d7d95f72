//! Sorts the imports, and drops those that nothing uses.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::RuleName;
use crate::methods::humanize::Context;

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
pub(super) fn assertions(context: &Context) -> String {
    let is_junit_5 = context
        .suite
        .source
        .imports()
        .any(|line| line.text().contains("jupiter"));
    format!("import static {}.*;", STARS[usize::from(is_junit_5)].0)
}

/// The import block for this code: static imports first, and a blank line after each group.
pub fn tidied<'a>(
    context: &Context,
    more: impl Iterator<Item = &'a String>,
    code: &[&str],
) -> String {
    let used: FxHashSet<_> = code.iter().flat_map(|code| names_in(code)).collect();
    let own = context
        .suite
        .source
        .imports()
        .map(|line| line.text().split_whitespace().collect::<Vec<_>>().join(" "));
    let is_needed = |line: &String| {
        let path = line
            .trim_start_matches("import ")
            .trim_start_matches("static ")
            .trim_end_matches([';', ' ']);
        match path.rsplit_once('.') {
            _ if context.style.skip.0.contains(&RuleName::Imports)
                && context.style.plain.is_none() =>
            {
                true
            }
            Some((class, "*")) => STARS
                .iter()
                .find(|star| star.0 == class)
                .is_none_or(|star| used.iter().any(|name| star.1(name))),
            Some((package, name)) => {
                used.contains(name) && package != context.suite.source.package()
            }
            None => true,
        }
    };
    let lines: BTreeSet<_> = own.chain(more.cloned()).filter(is_needed).collect();
    let (statics, others): (Vec<_>, Vec<_>) = lines
        .into_iter()
        .partition(|line| line.starts_with("import static "));
    [statics, others]
        .iter()
        .filter(|group| !group.is_empty())
        .map(|group| group.join("\n") + "\n\n")
        .collect()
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
