//! Moves a rendered suite from JUnit 4 to JUnit 5, with all that a person added to it.
//!
//! Invariant: every use of JUnit 4 is translated, or the suite is refused. JUnit 5 passes over an
//! `@After` or an `@Ignore` in silence, and takes a message for an operand, so a suite that is half
//! moved still passes.

mod annotations;
mod assertions;

use std::{collections::BTreeSet, ops::Range};

use super::layout::Rendered;
use crate::java::{Call, Node, Source, Suite};

const JUPITER: &str = "org.junit.jupiter.api";
/// The classes of `org.junit` that are translated wherever they are used.
const TRANSLATED: [&str; 9] = [
    "After",
    "AfterClass",
    "Assert",
    "Before",
    "BeforeClass",
    "FixMethodOrder",
    "Ignore",
    "Test",
    "runners.MethodSorters",
];
/// The others that `import org.junit.*` brings.
const UNTRANSLATED: [&str; 5] = [
    "Assume",
    "AssumptionViolatedException",
    "ClassRule",
    "ComparisonFailure",
    "Rule",
];

/// What the suite uses that JUnit 5 has no sure counterpart for.
type Refusal = String;

#[derive(Default)]
struct Changes {
    edits: Vec<(Range<usize>, String)>,
    /// Whole lines.
    imports: BTreeSet<String>,
}

impl Changes {
    fn replace(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.edits.push((range, text.into()));
    }

    /// Imports a class of JUnit 5's, and returns its simple name.
    fn jupiter(&mut self, class: &'static str) -> &'static str {
        self.imports.insert(format!("import {JUPITER}.{class};"));
        class
    }

    fn covers(&self, node: Node) -> bool {
        self.edits
            .iter()
            .any(|(range, _)| range.contains(&node.range().start))
    }
}

pub fn translate(rendered: Rendered) -> Result<Rendered, Refusal> {
    let source = Source::parse_valid(&rendered.text).map_err(|why| why.to_string())?;
    let suite = Suite::of(&source);
    if let Some(base) = suite
        .tests
        .iter()
        .find_map(|test| test.owner()?.field("superclass"))
    {
        return Err(format!("it {}, which may rely on JUnit 4", base.text()));
    }
    let mut changes = Changes::default();
    let imported = Imported::of(&source);
    annotations::translate(&source, &imported, &mut changes)?;
    for call in source
        .root()
        .descendants()
        .filter_map(Call::from_node)
        .filter(|call| imported.is_assertion(*call))
    {
        assertions::translate(call, &mut changes)?;
    }
    translate_imports(&source, &mut changes)?;
    require_nothing_left(&source, &imported, &changes)?;
    Ok(rendered.edited(changes.edits))
}

/// What a simple name in the suite may mean.
struct Imported<'a> {
    /// Such as `org.junit.Test` or `org.junit.Assert.*`.
    paths: Vec<String>,
    own_methods: BTreeSet<&'a str>,
}

impl<'a> Imported<'a> {
    fn of(source: &'a Source) -> Self {
        Self {
            paths: source.imports().map(path_of).collect(),
            own_methods: source.methods().map(|method| method.name()).collect(),
        }
    }

    /// Whether a name as written means this member of `container`. An import by name wins over one
    /// with a star.
    fn means(&self, written: &str, container: &str) -> bool {
        if let Some((qualifier, _)) = written.rsplit_once('.') {
            return qualifier == container;
        }
        match self
            .paths
            .iter()
            .find(|path| path.rsplit('.').next() == Some(written))
        {
            Some(path) => *path == format!("{container}.{written}"),
            None => self.paths.contains(&format!("{container}.*")),
        }
    }

    fn is_assertion(&self, call: Call) -> bool {
        match call.receiver_text() {
            "" => {
                let is_hidden = self.own_methods.contains(call.name());
                assertions::NAMES.contains(&call.name())
                    && !is_hidden
                    && self.means(call.name(), "org.junit.Assert")
            }
            receiver => {
                receiver.ends_with("Assert")
                    && receiver.rsplit('.').next() == Some("Assert")
                    && self.means(receiver, "org.junit")
            }
        }
    }
}

fn path_of(import: Node) -> String {
    let words = import
        .tokens()
        .map(Node::text)
        .filter(|word| !["import", "static", ";"].contains(word));
    words.collect()
}

/// Writes the block of imports anew, in the order that the rules gave it.
fn translate_imports(source: &Source, changes: &mut Changes) -> Result<(), Refusal> {
    let mut lines = std::mem::take(&mut changes.imports);
    for import in source.imports() {
        let path = path_of(import);
        if let Some(member) = path.strip_prefix("org.junit.Assert.") {
            if member != "*" && !assertions::NAMES.contains(&member) || member == "assertThat" {
                return Err(format!("JUnit 5 has no {member}"));
            }
            lines.insert(format!("import static {JUPITER}.Assertions.{member};"));
        } else if !is_of_junit_4(&path) {
            lines.insert(import.text().to_owned());
        } else if !path
            .strip_prefix("org.junit.")
            .is_some_and(|class| class == "*" || TRANSLATED.contains(&class))
        {
            return Err(format!("it uses {path}"));
        }
    }
    let (statics, others): (Vec<_>, Vec<_>) = lines
        .into_iter()
        .partition(|line| line.starts_with("import static "));
    let groups: Vec<_> = [statics, others]
        .iter()
        .filter(|group| !group.is_empty())
        .map(|group| group.join("\n"))
        .collect();
    let block = groups.join("\n\n");
    match (
        source.imports().next(),
        source.imports().last(),
        source.types().next(),
    ) {
        (Some(first), Some(last), _) => {
            changes.replace(first.range().start..last.range().end, block)
        }
        (.., Some(class)) => {
            changes.replace(class.range().start..class.range().start, block + "\n\n")
        }
        _ => {}
    }
    Ok(())
}

fn is_of_junit_4(path: &str) -> bool {
    let is_newer = ["org.junit.jupiter.", "org.junit.platform."]
        .iter()
        .any(|newer| path.starts_with(newer));
    (path.starts_with("org.junit.") || path.starts_with("junit.")) && !is_newer
}

fn require_nothing_left(
    source: &Source,
    imported: &Imported,
    changes: &Changes,
) -> Result<(), Refusal> {
    let is_qualified = |node: Node| {
        matches!(
            node.kind(),
            "scoped_identifier" | "scoped_type_identifier" | "field_access"
        )
    };
    let is_left = |node: &Node| {
        let is_whole_name = is_qualified(*node) && !node.parent().is_some_and(is_qualified);
        let is_untranslated =
            UNTRANSLATED.contains(&node.text()) && imported.means(node.text(), "org.junit");
        (is_whole_name && is_of_junit_4(node.text()) || is_untranslated) && !changes.covers(*node)
    };
    match source.types().flat_map(Node::descendants).find(is_left) {
        Some(left) => Err(format!("it uses {}", left.text())),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const IMPORTS: &str = "import static org.junit.Assert.*;\nimport org.junit.*;\n";

    /// The class's members in JUnit 5.
    fn translated(members: &str) -> Result<String, Refusal> {
        let source = Source::parse(format!("{IMPORTS}class A {{\n{members}\n}}")).unwrap();
        let text = translate(Rendered::unchanged(&Suite::of(&source)))?.text;
        assert!(!text.replace(JUPITER, "").contains("org.junit"), "{text}");
        Ok(text
            .split_once("class A {\n")
            .unwrap()
            .1
            .trim_end_matches("\n}")
            .to_owned())
    }

    #[test]
    fn a_message_goes_last_and_a_tolerance_stays() {
        for (before, after) in [
            (
                r#"assertNotEquals("why", "5", f())"#,
                r#"assertNotEquals("5", f(), "why")"#,
            ),
            ("assertTrue(why(), a)", "assertTrue(a, why())"),
            ("assertEquals(text, a, b)", "assertEquals(a, b, text)"),
            ("assertEquals(1.5, a, DELTA)", "assertEquals(1.5, a, DELTA)"),
            ("assertEquals(m, a, b, 0.1)", "assertEquals(a, b, 0.1, m)"),
            (
                r#"Assert.assertNull("why", a)"#,
                r#"Assertions.assertNull(a, "why")"#,
            ),
            (
                r#"org.junit.Assert.fail("why")"#,
                r#"Assertions.fail("why")"#,
            ),
            (
                r#"assertThrows("m", E.class, () -> assertTrue("n", a))"#,
                r#"assertThrows(E.class, () -> assertTrue(a, "n"), "m")"#,
            ),
        ] {
            let in_method = |call| format!("void a(String text) {{ {call}; }}");
            assert_eq!(translated(&in_method(before)).unwrap(), in_method(after));
        }
    }

    #[test]
    fn fixtures_ignored_tests_and_settings_of_a_test_keep_their_meaning() {
        let before = r#"@After void a() {} @org.junit.BeforeClass static void b() {} @Ignore("later") @Test void c() {}"#;
        let after = r#"@AfterEach void a() {} @BeforeAll static void b() {} @Disabled("later") @Test void c() {}"#;
        assert_eq!(translated(before).unwrap(), after);
        assert_eq!(
            translated(
                "    @Test(expected = E.class, timeout = 50)\n    void a() {\n        f();\n    }"
            )
            .unwrap(),
            "    @Test\n    @Timeout(value = 50, unit = TimeUnit.MILLISECONDS, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)\n    void a() {\n        \
             assertThrows(E.class, () -> {\n            f();\n        });\n    }"
        );
    }

    #[test]
    fn what_has_no_sure_counterpart_is_refused() {
        for member in [
            "@Rule public Object rule;",
            "@org.junit.runner.RunWith(B.class) class C {}",
            "void a() { Assume.assumeTrue(b); }",
            "void a() { assertThat(a, is(b)); }",
            "void a() { assertEquals(a.b(), c.d(), e.f()); }",
            "class B extends Base { @Test public void a() {} }",
        ] {
            assert!(translated(member).is_err(), "{member}");
        }
    }
}
