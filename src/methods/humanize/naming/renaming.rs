//! Which tests may get a new name. A name can matter: other code may use it, and JUnit may order
//! tests by it.

use rustc_hash::FxHashMap;

use crate::{
    java::{Method, Node, Suite},
    methods::humanize::{Context, generated},
};

/// With these, a test's own name reaches the code that runs.
const READERS_OF_NAMES: [&str; 5] = [
    "TestName",
    "TestInfo",
    "TestWatcher",
    "getMethodName",
    "getTestMethod",
];

/// What the suite's own file shows of the order of its tests.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// Nothing says that it matters.
    Free,
    /// The tests run in the order of their names, so a new name must sort as the old one did.
    Alphabetical,
    /// It matters, and follows from the names in a way that no new name can keep.
    ByHash,
}

pub struct Renaming<'a> {
    context: &'a Context<'a>,
    /// How often each numbered test's name stands in the file, in code, literals and comments.
    mentions: FxHashMap<&'a str, usize>,
    names_are_read: bool,
    pub order: Order,
}

impl<'a> Renaming<'a> {
    pub fn of(context: &'a Context<'a>) -> Self {
        let suite = context.suite;
        let mut mentions = FxHashMap::default();
        let mut names_are_read = false;
        let is_in_word = |character: char| character.is_alphanumeric() || "_$".contains(character);
        for leaf in suite
            .source
            .root()
            .descendants()
            .filter(|node| node.is_leaf())
        {
            if leaf.text().contains("test") && !is_generators_text(leaf) {
                let words = leaf.text().split(|character| !is_in_word(character));
                words
                    .filter(|word| generated::is_numbered(word))
                    .for_each(|word| *mentions.entry(word).or_default() += 1);
            }
            names_are_read |= READERS_OF_NAMES.contains(&leaf.text()) || is_junit_3s_own_name(leaf);
        }
        Self {
            context,
            mentions,
            names_are_read,
            order: Order::of(suite),
        }
    }

    /// False for a test that something calls or names, as `@MethodSource("test0")` does, or that
    /// overrides another.
    pub fn is_free(&self, test: Method) -> bool {
        self.mentions.get(test.name()) == Some(&1)
            && !self.names_are_read
            && !self.context.style.kept_names.contains(test.name())
            && test.node.annotation(&["Override"]).is_none()
    }

    /// JUnit 3 finds a test by the start of its name, whatever its annotations. Any base class may
    /// be a `TestCase`.
    pub fn needs_test_prefix(&self, test: Method) -> bool {
        let base = test.owner().and_then(|class| class.field("superclass"));
        test.node.annotation(&["Test"]).is_none()
            || base.is_some_and(|base| !base.text().ends_with("_scaffolding"))
    }
}

impl Order {
    fn of(suite: &Suite) -> Self {
        let Some(class) = suite.main_class() else {
            return Self::Free;
        };
        match class
            .annotation(&["FixMethodOrder", "TestMethodOrder"])
            .map(Node::text)
        {
            Some(stated)
                if [
                    "NAME_ASCENDING",
                    "MethodName",
                    "Alphanumeric",
                    "DisplayName",
                ]
                .iter()
                .any(|way| stated.contains(way)) =>
            {
                Self::Alphabetical
            }
            Some(stated) if stated.contains("Random") => Self::Free,
            Some(_) => Self::ByHash,
            None if shares_state(class) => Self::ByHash,
            None => Self::Free,
        }
    }
}

/// Whether the class has a static field through which one test can change what another sees.
fn shares_state(class: Node) -> bool {
    let members = class.field("body").into_iter().flat_map(Node::children);
    members
        .filter(|member| member.kind() == "field_declaration" && member.has_modifier("static"))
        .any(|field| {
            let written = field.field("type").map_or("", Node::text);
            let is_constant = field.has_modifier("final")
                && (written == "String" || crate::java::words::PRIMITIVES.contains(&written));
            !is_constant && field.text() != generated::RANDOOPS_DEBUG_FLAG
        })
}

/// Randoop prints each test's name when its `debug` flag is set, and EvoSuite may put it in a
/// comment.
fn is_generators_text(leaf: Node) -> bool {
    if leaf.is_comment() {
        return !leaf.text().contains('#');
    }
    let is_debug_output = |node: Node| {
        node.field("condition")
            .is_some_and(|condition| condition.text() == "(debug)")
    };
    leaf.kind() == "string_fragment" && leaf.ancestors().any(is_debug_output)
}

fn is_junit_3s_own_name(leaf: Node) -> bool {
    leaf.text() == "getName"
        && leaf.parent().is_some_and(|call| {
            call.kind() == "method_invocation" && call.field("object").is_none()
        })
}
