//! Java as ATLAS's tokens, in which classes have their full names, and back.

use std::{cell::OnceCell, collections::HashSet};

use super::tokens::{self, Kind, PLACEHOLDER, SPACE};
use crate::java::{Framework, Method, Node, Source};

const JAVA_LANG: &str = "AssertionError Boolean Byte CharSequence Character Class ClassLoader Comparable Double Enum \
    Error Exception Float IllegalArgumentException IllegalStateException IndexOutOfBoundsException Integer \
    InterruptedException Iterable Long Math NullPointerException Number Object Override Runnable RuntimeException \
    Short String StringBuffer StringBuilder System Thread Throwable UnsupportedOperationException Void";
const JUNIT_4: &str = "org.junit.Assert";
const JUNIT_5: &str = "org.junit.jupiter.api.Assertions";

/// The names of one file. What its imports and its project do not explain stays as it is written.
pub struct Speller<'a> {
    source: &'a Source,
    /// The full names of the project's top-level classes.
    classes: &'a HashSet<String>,
    imports: Vec<Import<'a>>,
    /// The names of the file's methods.
    own_methods: OnceCell<HashSet<&'a str>>,
}

struct Import<'a> {
    name: &'a str,
    is_static: bool,
    is_star: bool,
}

/// What becomes of a node of a test.
pub enum Treatment {
    Kept,
    Dropped,
    Placeholder,
}

impl<'a> Speller<'a> {
    pub fn new(source: &'a Source, classes: &'a HashSet<String>) -> Self {
        let import = |line: Node<'a>| {
            let has = |kind| line.children().any(|part| part.kind() == kind);
            Some(Import {
                name: line.named_children().next()?.text(),
                is_static: has("static"),
                is_star: has("asterisk"),
            })
        };
        Self {
            source,
            classes,
            imports: source.imports().filter_map(import).collect(),
            own_methods: OnceCell::new(),
        }
    }

    /// Its name, its parameters' types and its body.
    pub fn method(&self, method: Method, treat: &dyn Fn(Node) -> Treatment) -> Vec<String> {
        let mut out = vec![ascii(method.name()), "(".into()];
        for (at, parameter) in method
            .node
            .field("parameters")
            .into_iter()
            .flat_map(Node::named_children)
            .enumerate()
        {
            out.extend((at > 0).then(|| ",".into()));
            let written = parameter
                .named_children()
                .find(|part| part.kind() != "modifiers");
            written
                .into_iter()
                .for_each(|written| self.spell(written, treat, &mut out));
        }
        out.push(")".into());
        method
            .body()
            .into_iter()
            .for_each(|body| self.spell(body, treat, &mut out));
        out
    }

    pub fn expression(&self, node: Node) -> String {
        let mut out = Vec::new();
        self.spell(node, &|_| Treatment::Kept, &mut out);
        out.join(" ")
    }

    /// A predicted assertion as this file would write it.
    pub fn to_java(&self, assertion: &str) -> String {
        let name = tokens::assertion_name(assertion);
        let rest = assertion.split_once(" (").map_or("", |(_, rest)| rest);
        let short = |unit: &str| {
            let full = unit.replace(' ', "");
            let simple = unit.rsplit(' ').next().unwrap_or(unit);
            let is_known =
                tokens::kind(unit) == Kind::Qualified && self.class(simple) == Some(full);
            if is_known { simple } else { unit }.to_owned()
        };
        let arguments: Vec<_> = tokens::units(rest.trim_start())
            .into_iter()
            .map(short)
            .collect();
        format!(
            "{}({}",
            self.assertion(name),
            tokens::to_java(&arguments.join(" "))
        )
    }

    /// The shortest way in which this file can call one of JUnit's assertions.
    pub fn assertion(&self, name: &str) -> String {
        let is_junit_5 = Framework::Jupiter.is_used_by(self.source);
        let class = match (is_junit_5, name) {
            (true, "assertThat") => "org.hamcrest.MatcherAssert",
            (true, _) => JUNIT_5,
            (false, _) => JUNIT_4,
        };
        let simple = class.rsplit('.').next().unwrap_or(class);
        let is_inherited = self.is_junit_3()
            && !["assertThat", "assertArrayEquals", "assertNotEquals"].contains(&name);
        match self.owner(name) {
            _ if is_inherited => name.to_owned(),
            Some(owner) if owner == class => name.to_owned(),
            _ if self.class(simple).as_deref() == Some(class) => format!("{simple}.{name}"),
            _ => format!("{class}.{name}"),
        }
    }

    fn spell(&self, node: Node, treat: &dyn Fn(Node) -> Treatment, out: &mut Vec<String>) {
        match treat(node) {
            Treatment::Dropped => {}
            Treatment::Placeholder => out.push(PLACEHOLDER.into()),
            Treatment::Kept if node.is_comment() => {}
            Treatment::Kept if node.is_leaf() || node.kind() == "string_literal" => {
                match self.qualified(node) {
                    Some(full) => out.extend(
                        ascii(&full)
                            .replace('.', " . ")
                            .split(' ')
                            .map(String::from),
                    ),
                    None => out.push(ascii(node.text())),
                }
            }
            Treatment::Kept => node
                .children()
                .for_each(|child| self.spell(child, treat, out)),
        }
    }

    fn qualified(&self, leaf: Node) -> Option<String> {
        let name = leaf.text();
        let parent = leaf.parent()?;
        let is_first = parent.children().next() == Some(leaf);
        match (leaf.kind(), parent.kind()) {
            ("type_identifier", "scoped_type_identifier") if !is_first => None,
            ("type_identifier", _) => self.class(name),
            ("identifier", "method_invocation") if is_first && leaf.role() == "name" => {
                let is_in_that = parent.ancestors().any(|outer| outer.name() == "assertThat");
                let is_matchers = |import: &&Import| {
                    import.is_static && import.is_star && import.name.ends_with("Matchers")
                };
                let matchers = if is_in_that {
                    self.imports
                        .iter()
                        .find(is_matchers)
                        .map(|import| import.name)
                } else {
                    None
                };
                let all = || self.source.methods().map(|it| it.name()).collect();
                let is_own = self.own_methods.get_or_init(all).contains(name);
                if is_own {
                    return None;
                }
                Some(format!("{}.{name}", self.owner(name).or(matchers)?))
            }
            ("identifier", "method_invocation" | "field_access" | "method_reference")
                if is_first =>
            {
                if tokens::kind(name) == Kind::Capitalised || self.is_imported(name) {
                    self.class(name)
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    fn is_imported(&self, name: &str) -> bool {
        self.imports.iter().any(|import| {
            !import.is_star && !import.is_static && import.name.rsplit('.').next() == Some(name)
        })
    }

    fn class(&self, name: &str) -> Option<String> {
        let plain = || self.imports.iter().filter(|import| !import.is_static);
        let imported =
            plain().find(|import| !import.is_star && import.name.rsplit('.').next() == Some(name));
        let packages = [self.source.package()]
            .into_iter()
            .chain(plain().filter(|it| it.is_star).map(|it| it.name));
        let mut in_packages = packages.map(|package| format!("{package}.{name}"));
        let of_project = || {
            in_packages
                .find(|full| self.classes.contains(full) || full == JUNIT_4 || full == JUNIT_5)
        };
        let of_java = || {
            JAVA_LANG
                .split_whitespace()
                .any(|own| own == name)
                .then(|| format!("java.lang.{name}"))
        };
        imported
            .map(|import| import.name.to_owned())
            .or_else(of_project)
            .or_else(of_java)
    }

    /// The class from which a method is imported.
    fn owner(&self, method: &str) -> Option<&'a str> {
        let statics = || self.imports.iter().filter(|import| import.is_static);
        let by_name = statics()
            .filter(|it| !it.is_star)
            .find_map(|it| it.name.strip_suffix(method)?.strip_suffix('.'));
        let has_it =
            |class: &&str| *class == JUNIT_4 || *class == JUNIT_5 && method != "assertThat";
        let by_star = statics()
            .filter(|import| import.is_star)
            .map(|import| import.name)
            .find(has_it);
        let inherited = self.is_junit_3().then_some("junit.framework.Assert");
        if method.starts_with("assert") || method == "fail" {
            by_name.or(by_star).or(inherited)
        } else {
            by_name
        }
    }

    fn is_junit_3(&self) -> bool {
        self.source
            .types()
            .filter_map(|class| class.field("superclass"))
            .any(|parent| parent.text().ends_with("TestCase"))
    }
}

/// With Java's own escapes, so that a line reads the same in Latin-1 and in UTF-8.
fn ascii(token: &str) -> String {
    let escaped = |unit: u16| match u8::try_from(unit) {
        Ok(b' ') => SPACE.to_owned(),
        Ok(b'\n') => "\\n".to_owned(),
        Ok(b'\t') => "\\t".to_owned(),
        Ok(byte) if byte.is_ascii_graphic() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    if token.bytes().all(|byte| byte.is_ascii_graphic()) {
        token.to_owned()
    } else {
        token.encode_utf16().map(escaped).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_qualified_by_imports_and_shortened_again() {
        let text = "package a.b; import java.util.List; import static org.junit.Assert.*; class T { \
                    void t(List<X> l) { /* no */ assertEquals(\"é x\", Till.of(Integer.MAX_VALUE, N.size())); } }";
        let source = Source::parse_valid(text).unwrap();
        let classes = ["a.b.Till".to_owned()].into();
        let speller = Speller::new(&source, &classes);
        let spelled = speller
            .method(source.methods().next().unwrap(), &|_| Treatment::Kept)
            .join(" ");
        let assertion = "org . junit . Assert . assertEquals ( \"\\u00e9<sp>x\" , \
                         a . b . Till . of ( java . lang . Integer . MAX_VALUE , N . size ( ) ) )";
        assert_eq!(
            spelled,
            format!("t ( java . util . List < X > ) {{ {assertion} ; }}")
        );
        assert_eq!(
            speller.to_java(assertion),
            "assertEquals(\"\\u00e9 x\", Till.of(Integer.MAX_VALUE, N.size()))"
        );
    }

    #[test]
    fn an_assertion_is_called_as_the_file_can() {
        let call = |header: &str| {
            Speller::new(
                &Source::parse_valid(format!("{header} {{}}")).unwrap(),
                &HashSet::new(),
            )
            .assertion("fail")
        };
        assert_eq!(
            call("import static org.junit.Assert.assertTrue; class T"),
            "org.junit.Assert.fail"
        );
        assert_eq!(
            call("import org.junit.jupiter.api.*; class T"),
            "Assertions.fail"
        );
        assert_eq!(call("class T extends TestCase"), "fail");
    }
}
