//! A source file seen as a JUnit 3, 4 or 5 suite. It never looks beyond that file.

mod framework;
pub mod test_id;

use indexmap::IndexSet;

pub use self::framework::Framework;
use super::{Call, Method, Node, Source};

const TEST_ANNOTATIONS: &[&str] = &[
    "Test",
    "ParameterizedTest",
    "RepeatedTest",
    "TestFactory",
    "TestTemplate",
    "Theory",
];
/// Their tests do not run here, but a change to one must not go unseen.
const OTHER_ENGINES: [&str; 2] = ["net.jqwik.", "com.tngtech.archunit."];
const OTHER_ENGINES_TESTS: &[&str] = &["Property", "Example", "ArchTest"];
/// The only method of a suite for which EvoSuite found no test.
const EVOSUITE_PLACEHOLDER: &str = "notGeneratedAnyTest";

pub struct Suite<'a> {
    pub source: &'a Source,
    pub tests: Vec<Method<'a>>,
}

impl<'a> Suite<'a> {
    pub fn of(source: &'a Source) -> Self {
        let imports_junit_4_or_5 = source
            .imports()
            .any(|import| import.text().contains("org.junit."));
        let has_other_engine = source
            .imports()
            .any(|import| OTHER_ENGINES.iter().any(|it| import.text().contains(it)));
        let is_test = |method: &Method| {
            method.node.annotation(TEST_ANNOTATIONS).is_some()
                || has_other_engine && method.node.annotation(OTHER_ENGINES_TESTS).is_some()
                || is_junit_3_test(*method, imports_junit_4_or_5)
        };
        Self {
            source,
            tests: source
                .methods()
                .filter(is_test)
                .filter(|test| test.name() != EVOSUITE_PLACEHOLDER)
                .collect(),
        }
    }

    /// Assertion calls anywhere in the file, helpers included.
    pub fn assertion_count(&self) -> usize {
        self.source
            .root()
            .descendants()
            .filter_map(Call::from_node)
            .filter(|call| call.is_assertion())
            .count()
    }

    /// A test, the file's fixtures, and every method of the file that these call by name.
    pub fn with_helpers(&self, test: Method<'a>) -> Vec<Method<'a>> {
        let is_test = |method: &Method| {
            self.tests
                .binary_search_by_key(&method.node.index(), |test| test.node.index())
                .is_ok()
        };
        let others = self
            .source
            .methods()
            .filter(|method| method.owner().is_some() && !is_test(method));
        let is_fixture = |method: &Method| {
            method.name() == "setUp"
                || method
                    .node
                    .annotations()
                    .any(|it| it.name().contains("Before"))
        };
        let (mut found, mut open): (Vec<_>, Vec<_>) = others.partition(is_fixture);
        found.insert(0, test);
        let mut next = 0;
        while let Some(caller) = found.get(next).copied() {
            found.extend(open.extract_if(.., |helper| {
                caller
                    .node
                    .tokens()
                    .any(|token| token.text() == helper.name())
            }));
            next += 1;
        }
        found
    }

    /// The type that gives the file its name.
    pub fn main_class(&self) -> Option<Node<'a>> {
        let with_tests = || {
            self.tests
                .first()?
                .node
                .ancestors()
                .filter(|node| node.is_type_declaration())
                .last()
        };
        self.source
            .types()
            .find(|class| class.has_modifier("public"))
            .or_else(with_tests)
            .or_else(|| self.source.types().next())
    }

    /// The class of EvoSuite's that it extends.
    pub fn scaffolding_class(&self) -> Option<&'a str> {
        let parent = self
            .main_class()?
            .field("superclass")?
            .named_children()
            .next()?;
        Some(parent.text()).filter(|name| name.ends_with("_scaffolding"))
    }

    /// The binary names of the classes to hand to JUnit, which passes over any that has no test.
    pub fn test_classes(&self) -> Vec<String> {
        let main = self.main_class();
        let runs_nested_classes = main
            .and_then(|class| class.annotation(&["RunWith"]))
            .is_some_and(|runner| runner.text().contains("Enclosed"));
        let mut classes = Vec::new();
        if runs_nested_classes || self.may_inherit_tests() {
            classes.extend(main);
        }
        if !runs_nested_classes {
            classes.extend(self.tests.iter().filter_map(|test| test.owner()));
        }
        let names: IndexSet<_> = classes
            .into_iter()
            .filter(|class| !is_abstract(*class))
            .map(|class| self.source.binary_name(class))
            .collect();
        names.into_iter().collect()
    }

    /// Whether the main class, or a `@Nested` class in it, has a supertype.
    pub fn may_inherit_tests(&self) -> bool {
        let nested =
            self.source.root().descendants().filter(|node| {
                node.is_type_declaration() && node.annotation(&["Nested"]).is_some()
            });
        self.main_class()
            .into_iter()
            .chain(nested)
            .any(|class| class.field("superclass").is_some() || class.field("interfaces").is_some())
    }

    /// The simple names of the classes that it may be named after.
    pub fn subject_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let own = self.main_class().map_or("", Node::name);
        let stripped = ["_ESTest", "Test", "Tests", "TestCase", "IT"]
            .into_iter()
            .filter_map(|suffix| own.strip_suffix(suffix));
        stripped.chain(own.strip_prefix("Test"))
    }

    /// The frozen header (package, imports, and the class's declaration up to its brace) and all
    /// after it.
    pub fn split(&self) -> Option<(&'a str, &'a str)> {
        let start = self.source.root().named_children().next()?.range().start;
        let brace = self.main_class()?.field("body")?.range().start + 1;
        Some((
            self.source.text().get(start..brace)?,
            self.source.text().get(brace..)?,
        ))
    }

    /// Whether the headers are the same but for layout, comments and the order of imports.
    pub fn has_header_of(&self, other: &Suite) -> bool {
        self.header_lines() == other.header_lines()
    }

    fn header_lines(&self) -> Vec<Vec<&'a str>> {
        let words = |node: Node<'a>| node.tokens().map(Node::text);
        let mut lines: Vec<Vec<_>> = self
            .source
            .imports()
            .map(|import| words(import).collect())
            .collect();
        lines.sort();
        lines.push(vec![self.source.package()]);
        let declaration = self
            .main_class()
            .into_iter()
            .flat_map(Node::children)
            .filter(|part| part.role() != "body");
        lines.push(declaration.flat_map(words).collect());
        lines
    }
}

/// The comment with which EvoSuite begins a suite and its scaffolding.
pub fn has_evosuites_header(text: &str) -> bool {
    let header = &text[..text.find("import ").unwrap_or(text.len())];
    credits_evosuite(header)
}

/// A tool that is built on it adds its own name, as in "generated by UTestGen and EvoSuite".
pub fn credits_evosuite(comment: &str) -> bool {
    let mut tools = comment
        .lines()
        .filter_map(|line| line.split_once("automatically generated by "));
    tools.any(|(_, tools)| {
        tools
            .split(" and ")
            .any(|tool| tool.starts_with("EvoSuite"))
    })
}

/// Whether a type's tests run only in its subclasses.
pub fn is_abstract(class: Node) -> bool {
    class.has_modifier("abstract") || class.kind() == "interface_declaration"
}

/// We see one file, so a superclass is taken for a `TestCase` unless the file speaks of a later
/// JUnit.
fn is_junit_3_test(method: Method, imports_junit_4_or_5: bool) -> bool {
    let superclass = || method.owner()?.field("superclass");
    method.name().starts_with("test")
        && method.node.has_modifier("public")
        && method.parameter_count() == 0
        && superclass()
            .is_some_and(|name| name.text().ends_with("TestCase") || !imports_junit_4_or_5)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn test_names(text: &str) -> Vec<String> {
        Suite::of(&Source::parse(text).unwrap())
            .tests
            .iter()
            .map(|test| test.name().to_owned())
            .collect()
    }

    #[test]
    fn tests_of_each_junit_are_found_and_near_misses_are_not() {
        assert_eq!(
            test_names(
                "class A extends TestCase { public void testA() {} public void testB(int n) {} void testC() {} }"
            ),
            ["testA"]
        );
        assert_eq!(
            test_names(
                "class A { @org.junit.Test public void a() {} @Nested class B { @RepeatedTest(2) void b() {} } }"
            ),
            ["a", "b"]
        );
        assert!(
            test_names("import org.junit.Test; class A extends A_scaffolding { public void test0() {} /* @Test */ }")
                .is_empty()
        );
        assert!(test_names("class A { @Test public void notGeneratedAnyTest() {} }").is_empty());
    }

    #[test]
    fn the_header_ends_at_the_brace_of_the_class() {
        let source =
            Source::parse("/* by EvoSuite */\npackage a;\n@Run({B.class}) public class A extends S {\n int c;\n}\n")
                .unwrap();
        let (header, body) = Suite::of(&source).split().unwrap();
        assert_eq!(
            (header, body),
            (
                "package a;\n@Run({B.class}) public class A extends S {",
                "\n int c;\n}\n"
            )
        );
    }

    #[test]
    fn a_header_may_change_in_layout_only() {
        let original =
            Source::parse("package a; import b.C; import d.E; @Run class A extends S { }").unwrap();
        let kept = |text: &str| {
            Suite::of(&Source::parse(text).unwrap()).has_header_of(&Suite::of(&original))
        };
        assert!(kept(
            "package a;\nimport d.E;\nimport b.C;\n/** Doc. */\n@Run\nclass A extends S { int f; }"
        ));
        assert!(!kept(
            "package a; import b.C; import d.E; class A extends S { }"
        ));
        assert!(!kept("package a; import b.C; @Run class A extends S { }"));
    }
}
