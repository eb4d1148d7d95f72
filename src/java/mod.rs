//! The one wrapper of tree-sitter. It never touches the disk.
//!
//! A file is parsed once and flattened into an array in source order, so every later question is a
//! scan of that array. Node kinds and field names are those of tree-sitter-java.

pub mod assertion;
mod declared;
mod describe;
mod edit;
pub mod fence;
pub mod foreign;
mod grammar;
pub mod lexical;
mod locals;
mod method;
mod node;
pub mod oracle;
pub mod suite;
pub mod symbols;
pub mod words;

use anyhow::{Context, Result, ensure};

use self::grammar::Grammar;
pub use self::{
    declared::{ValueKind, declared_type, declared_value},
    describe::describe,
    edit::{Edit, edited},
    locals::{Locals, Value, number},
    method::{Call, Method, Variable, simple_type},
    node::Node,
    suite::{Framework, Suite, test_id},
    words::is_keyword,
};

/// The largest suites of the TestHumanizer study are near 0.1 MiB.
pub const MAX_BYTES: usize = 4 << 20;
/// Levels of syntax tree. Code that follows it recursively relies on this bound.
pub const MAX_DEPTH: usize = 1000;

/// False for `package-info.java` and `module-info.java`.
pub fn declares_a_class(file: &std::path::Path) -> bool {
    !file.ends_with("package-info.java") && !file.ends_with("module-info.java")
}

pub struct Source {
    text: String,
    nodes: Vec<Stored>,
    /// The indices of the nodes that declare something, which many questions start from.
    declarations: Vec<u32>,
    names: &'static Grammar,
    first_error: Option<u32>,
    /// The names of types and methods that are written with Unicode escapes, as the JVM knows them.
    /// By node.
    unescaped_names: Vec<(u32, String)>,
}

struct Stored {
    kind: u16,
    field: u16,
    is_named: bool,
    is_missing: bool,
    start: u32,
    end: u32,
    line: u32,
    parent: u32,
    /// The index just past this node's last descendant.
    next: u32,
}

impl Source {
    /// Fails only past the limits. A file with syntax errors has a tree too: see
    /// [`Self::is_valid`].
    pub fn parse(text: impl Into<String>) -> Result<Self> {
        let text = text.into();
        ensure!(
            text.len() <= MAX_BYTES,
            "it is larger than the limit of {} MiB",
            MAX_BYTES >> 20
        );
        let (tree, grammar) = grammar::parse(&text).context("it is too far from Java to parse")?;
        let mut nodes = Vec::<Stored>::with_capacity(tree.root_node().descendant_count());
        let mut open = Vec::new();
        let mut first_error = None;
        let mut cursor = tree.walk();
        let has_error = tree.root_node().has_error();
        loop {
            let node = cursor.node();
            // The later grammar wraps each keyword among the modifiers in a node of its own.
            let keyword = grammar.keyword_in(node);
            let node = keyword.unwrap_or(node);
            let index = nodes.len() as u32;
            let is_missing = has_error && node.is_missing();
            if first_error.is_none() && (is_missing || has_error && node.is_error()) {
                first_error = Some(index);
            }
            nodes.push(Stored {
                kind: node.kind_id(),
                field: cursor.field_id().map_or(0, u16::from),
                is_named: node.is_named(),
                is_missing,
                start: node.start_byte() as u32,
                end: node.end_byte() as u32,
                line: node.start_position().row as u32 + 1,
                parent: open.last().copied().unwrap_or(0),
                next: index + 1,
            });
            if keyword.is_none() && cursor.goto_first_child() {
                open.push(index);
                ensure!(
                    open.len() <= MAX_DEPTH,
                    "it is nested deeper than the limit of {MAX_DEPTH} levels"
                );
                continue;
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = open.pop() else {
                    // A missing token can be hidden from the walk.
                    let first_error = first_error.or(has_error.then_some(0));
                    return Ok(Self::index(text, nodes, grammar, first_error));
                };
                nodes[parent as usize].next = nodes.len() as u32;
                cursor.goto_parent();
            }
        }
    }

    fn index(
        text: String,
        nodes: Vec<Stored>,
        names: &'static Grammar,
        first_error: Option<u32>,
    ) -> Self {
        let declarations = (0..)
            .zip(&nodes)
            .filter(|(_, node)| names.declares.get(usize::from(node.kind)) == Some(&true));
        let declarations = declarations.map(|(index, _)| index).collect();
        let mut source = Self {
            declarations,
            text,
            nodes,
            names,
            first_error,
            unescaped_names: Vec::new(),
        };
        let escaped = source
            .declarations()
            .filter(|node| node.name().contains('\\'));
        source.unescaped_names = escaped
            .map(|node| (node.index() as u32, lexical::unescaped(node.name())))
            .collect();
        source
    }

    /// Parses a whole Java file, which must be free of syntax errors.
    pub fn parse_valid(text: impl Into<String>) -> Result<Self> {
        let source = Self::parse(text)?;
        source.require_valid()?;
        Ok(source)
    }

    pub fn is_valid(&self) -> bool {
        self.require_valid().is_ok()
    }

    fn require_valid(&self) -> Result<()> {
        // The grammar also accepts bare statements and methods, which javac does not.
        let belongs = |node: &Node| {
            node.is_type_declaration()
                || matches!(
                    node.kind(),
                    "package_declaration" | "import_declaration" | "module_declaration"
                )
        };
        if let Some(index) = self.first_error {
            anyhow::bail!("syntax error at line {}", Node::at(self, index).line());
        }
        if self.is_compact_source_file() {
            return Ok(());
        }
        if let Some(stray) = self.root().named_children().find(|node| !belongs(node)) {
            anyhow::bail!(
                "syntax error at line {}: code outside a class",
                stray.line()
            );
        }
        ensure!(self.types().next().is_some(), "it declares no class");
        Ok(())
    }

    /// Since Java 25, a program may be a `main` method and its helpers, with no class around them.
    fn is_compact_source_file(&self) -> bool {
        let is_member = |node: Node| {
            node.is_type_declaration()
                || [
                    "import_declaration",
                    "method_declaration",
                    "local_variable_declaration",
                ]
                .contains(&node.kind())
        };
        let top = || self.root().named_children();
        top().any(|node| node.kind() == "method_declaration" && node.name() == "main")
            && top().all(is_member)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn root(&self) -> Node<'_> {
        Node::at(self, 0)
    }

    /// The package's name; empty for the default package.
    pub fn package(&self) -> &str {
        let declaration = self
            .root()
            .children()
            .find(|node| node.kind() == "package_declaration");
        declaration
            .and_then(|declaration| declaration.named_children().last())
            .map_or("", Node::text)
    }

    /// The name by which the JVM knows a class of this file.
    pub fn binary_name(&self, class: Node) -> String {
        let mut names: Vec<_> = std::iter::once(class)
            .chain(class.ancestors())
            .filter(|node| node.is_type_declaration())
            .map(Node::name)
            .collect();
        names.reverse();
        match self.package() {
            "" => names.join("$"),
            package => format!("{package}.{}", names.join("$")),
        }
    }

    /// The top-level classes, interfaces, enums and records.
    pub fn types(&self) -> impl Iterator<Item = Node<'_>> {
        self.root()
            .children()
            .filter(|node| node.is_type_declaration())
    }

    /// Every declaration but those of local variables, at any depth.
    pub fn declarations(&self) -> impl Iterator<Item = Node<'_>> {
        self.declarations.iter().map(|&index| Node::at(self, index))
    }

    /// Every method and constructor, at any depth.
    pub fn methods(&self) -> impl Iterator<Item = Method<'_>> {
        self.declarations().filter_map(Method::from_node)
    }

    /// The methods and constructors that are not inside another.
    pub fn outermost_methods(&self) -> impl Iterator<Item = Method<'_>> {
        self.methods().filter(|method| {
            method
                .node
                .ancestors()
                .all(|outer| Method::from_node(outer).is_none())
        })
    }

    pub fn imports(&self) -> impl Iterator<Item = Node<'_>> {
        self.root()
            .children()
            .filter(|node| node.kind() == "import_declaration")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(text: &str) -> String {
        Source::parse_valid(text)
            .err()
            .map(|error| error.to_string())
            .unwrap_or_default()
    }

    #[test]
    fn only_whole_java_files_are_valid() {
        assert_eq!(error("package a; /* b */ import c.D; class E { ; };"), "");
        assert_eq!(
            error("class A {\n void b() { c() }\n}"),
            "syntax error at line 2"
        );
        assert_eq!(
            error("@Test public void a() { }"),
            "syntax error at line 1: code outside a class"
        );
        assert_eq!(error("// nothing"), "it declares no class");
    }

    #[test]
    fn a_unicode_escape_may_stand_for_any_character() {
        let text = r"class Caf\u00e9 { void \uu00e9t\u00e9() { int\u0020a = '\u00e9'\u003b } }";
        let source = Source::parse_valid(text).unwrap();
        assert_eq!(
            source.declarations().map(Node::name).collect::<Vec<_>>(),
            ["Café", "été"]
        );
        assert_eq!(source.text(), text);
    }

    #[test]
    fn all_of_java_25_parses() {
        let bodies = [
            "boolean b = o instanceof Event.Paid(int cents) && cents > 1;",
            "boolean b = o instanceof Pair<?, ?>(Point(var x, _), final String s);",
            "int n = switch (o) { case Integer _, Long _ -> 1; case null, default -> 0; };",
            "switch (o) { case Shape.Circle(double r) when r > 0 -> {} case final String s -> {} default -> {} }",
            "switch (o) { case Suit.HEARTS, Suit.SPADES: break; case int i when i > 0: break; }",
            "for (var _ : all) try (var _ = open()) { all.forEach((_, _) -> {}); } catch (Exception _) {}",
            "record Local(int... values) {} enum Kind { A } interface Port {}",
            "var text = \"\"\"\n  a \\\n  b\\s\"\"\"; var when = 1; int record = when, sealed = 2, permits = 3;",
            "class Code extends Error { Code(int n) { if (n < 0) throw new Error(); super(\"\" + n); } }",
        ];
        for body in bodies {
            assert_eq!(
                error(&format!("class A {{ void a() {{ {body} }} }}")),
                "",
                "{body}"
            );
        }
        assert_eq!(error("int count; void main() { IO.println(count); }"), "");
        assert_eq!(
            error("sealed interface A permits B {} non-sealed class B implements A {}"),
            ""
        );
    }

    #[test]
    fn both_grammars_give_the_same_modifiers_and_tests() {
        let class = "public class A { @Test public static void a() {} }";
        for text in [
            class.to_owned(),
            format!("import module java.base; {class}"),
        ] {
            let source = Source::parse_valid(text).unwrap();
            let test = Suite::of(&source).tests[0].node;
            assert!(test.has_modifier("public") && test.has_modifier("static"));
        }
    }

    #[test]
    fn absurd_files_are_refused() {
        let nested = format!(
            "class A {{ int a = {}1{}; }}",
            "(".repeat(100_000),
            ")".repeat(100_000)
        );
        assert!(error(&nested).contains("nested deeper"));
        assert!(error(&" ".repeat(MAX_BYTES + 1)).contains("larger than"));
    }
}
