//! Which parts of a project's code an edit can have changed.
//!
//! A part is the body of a method, or the rest of a file: its *shape*. A changed body matters to the runs
//! that enter it. A changed shape can alter a constant or an override, so it changes every part of each
//! file that names this one, at any remove.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    ops::RangeInclusive,
};

use serde::{Deserialize, Serialize};

use crate::{
    base::store::files,
    java::{Method, Node, Source},
};

/// The parts of a shape in which there can be mutants.
const WITH_CODE: [&str; 5] = [
    "field_declaration",
    "constant_declaration",
    "enum_constant",
    "block",
    "compact_constructor_declaration",
];

/// Its index in a [`Code`].
pub type Part = u32;

/// One Java file.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outline {
    /// Hashes of its text and of its class files.
    pub text: String,
    pub compiled: String,
    shape: String,
    bodies: Vec<Body>,
    pub classes: Vec<String>,
    #[serde(skip)]
    pub named_classes: BTreeSet<String>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Body {
    /// The method's class, name and types of parameters.
    member: String,
    digest: String,
    lines: RangeInclusive<usize>,
}

/// The files that one module's tests can run, by their paths.
#[derive(Default, Serialize, Deserialize)]
pub struct Code {
    /// Each with the part that is its shape. Its bodies follow that.
    files: BTreeMap<String, (Part, Outline)>,
}

impl Outline {
    /// Of a file whose methods say when they are entered.
    pub fn with_bodies(source: &Source, compiled: String) -> Self {
        let lines: Vec<_> = source.text().lines().collect();
        let with_body =
            |method: Method| Some((method.body()?.index(), Body::of(source, method, &lines)));
        let (nodes, bodies): (HashSet<_>, _) =
            source.outermost_methods().filter_map(with_body).unzip();
        let is_a_body = |node: Node| nodes.contains(&node.index());
        let rest = || source.root().descendants_outside(is_a_body);
        let initialisers = rest().filter(|node| WITH_CODE.contains(&node.kind()));
        Self {
            compiled,
            shape: initialisers.fold(digest_of(rest()), |all, it| {
                files::digest(all + &digest_of_lines(it, &lines))
            }),
            bodies,
            ..Self::whole(source)
        }
    }

    /// Of a file that is all shape.
    pub fn whole(source: &Source) -> Self {
        Self {
            text: files::digest(source.text()),
            shape: digest_of(source.root().descendants()),
            classes: source.types().map(|it| source.binary_name(it)).collect(),
            ..Self::default()
        }
    }

    /// The method in which a line lies, or else an empty name.
    pub fn member_at(&self, line: u64) -> &str {
        let mut bodies = self.bodies.iter();
        let body = bodies.find(|it| it.lines.contains(&(line as usize)));
        body.map_or("", |it| &it.member)
    }

    /// Other class files from the same text mean another compiler, or another constant elsewhere.
    fn has_shape_of(&self, earlier: &Self) -> bool {
        let is_compiled_otherwise = self.text == earlier.text && self.compiled != earlier.compiled;
        self.shape == earlier.shape && !is_compiled_otherwise
    }
}

impl Body {
    fn of(source: &Source, method: Method, lines: &[&str]) -> Self {
        let owner = method.owner().map(|class| source.binary_name(class));
        let parameters = method.node.field("parameters").into_iter();
        let parameters = parameters.flat_map(Node::named_children);
        let types = parameters.map(|it| {
            it.field("type")
                .unwrap_or(it)
                .tokens()
                .map(Node::text)
                .collect()
        });
        let types: Vec<String> = types.collect();
        Self {
            member: format!(
                "{}.{}({})",
                owner.unwrap_or_default(),
                method.name(),
                types.join(",")
            ),
            digest: digest_of_lines(method.node, lines),
            lines: method.node.line()..=method.node.last_line(),
        }
    }
}

/// For code with mutants, whose ids hold the text of their lines.
fn digest_of_lines(node: Node, lines: &[&str]) -> String {
    let own = lines.iter().take(node.last_line()).skip(node.line() - 1);
    files::digest(Vec::from_iter(own.map(|line| line.trim())).join("\n"))[..16].to_owned()
}

/// Layout and comments do not count.
fn digest_of<'a>(nodes: impl Iterator<Item = Node<'a>>) -> String {
    let tokens = nodes.filter(|node| node.is_leaf() && !node.is_comment());
    files::digest(Vec::from_iter(tokens.map(Node::text)).join("\0"))[..16].to_owned()
}

impl Code {
    pub fn new(outlines: impl IntoIterator<Item = (String, Outline)>) -> Self {
        let mut next = 0;
        let numbered = BTreeMap::from_iter(outlines)
            .into_iter()
            .map(|(path, outline)| {
                let shape = next;
                next += 1 + outline.bodies.len() as Part;
                (path, (shape, outline))
            });
        Self {
            files: numbered.collect(),
        }
    }

    /// All of a file's.
    pub fn parts_of(&self, path: &str) -> RangeInclusive<Part> {
        let (shape, outline) = &self.files[path];
        *shape..=shape + outline.bodies.len() as Part
    }

    /// Those on a line. Line 0 is that of a class file without line numbers.
    pub fn parts_at(&self, path: &str, line: u64) -> Vec<Part> {
        let (shape, outline) = &self.files[path];
        let is_there =
            |(_, body): &(Part, &Body)| line == 0 || body.lines.contains(&(line as usize));
        let bodies = (shape + 1..).zip(&outline.bodies).filter(is_there);
        std::iter::once(*shape)
            .chain(bodies.map(|(part, _)| part))
            .collect()
    }

    /// For each part of the `earlier` code, the same part of this one if it has not changed.
    pub fn unchanged_since(&self, earlier: &Self) -> HashMap<Part, Part> {
        let reshaped = self.reshaped_since(earlier);
        let mut unchanged = HashMap::new();
        for (path, (shape, now)) in &self.files {
            if reshaped.contains(path.as_str()) {
                continue;
            }
            let (earlier_shape, then) = &earlier.files[path];
            unchanged.insert(*earlier_shape, *shape);
            // The same shape has the same methods in the same order.
            for (offset, (now, then)) in (1..).zip(now.bodies.iter().zip(&then.bodies)) {
                if now.digest == then.digest {
                    unchanged.insert(earlier_shape + offset, shape + offset);
                }
            }
        }
        unchanged
    }

    /// Whether the `unchanged` parts are all that either has.
    pub fn is_as(&self, earlier: &Self, unchanged: &HashMap<Part, Part>) -> bool {
        [self, earlier].iter().all(|code| {
            let files = code.files.values();
            files.map(|(_, it)| 1 + it.bodies.len()).sum::<usize>() == unchanged.len()
        })
    }

    /// Whether a program that lists the main classes and their members finds the same.
    pub fn has_main_shapes_of(&self, earlier: &Self) -> bool {
        self.main_shapes().eq(earlier.main_shapes())
    }

    fn main_shapes(&self) -> impl Iterator<Item = &String> {
        let outlines = self.files.values().map(|(_, outline)| outline);
        outlines
            .filter(|it| !it.compiled.is_empty())
            .map(|it| &it.shape)
    }

    fn reshaped_since(&self, earlier: &Self) -> HashSet<&str> {
        let mut users = HashMap::<&str, Vec<&str>>::new();
        let mut open = Vec::new();
        for (path, (_, now)) in &self.files {
            for class in &now.named_classes {
                users.entry(class).or_default().push(path);
            }
            if !earlier
                .files
                .get(path)
                .is_some_and(|(_, then)| now.has_shape_of(then))
            {
                open.push(path.as_str());
            }
        }
        let users_of = |outline: &Outline| -> Vec<&str> {
            let classes = outline.classes.iter();
            classes
                .filter_map(|it| users.get(it.as_str()))
                .flatten()
                .copied()
                .collect()
        };
        for (path, (_, then)) in &earlier.files {
            if !self.files.contains_key(path) {
                open.extend(users_of(then));
            }
        }
        let mut reshaped = HashSet::new();
        while let Some(path) = open.pop() {
            if reshaped.insert(path) {
                open.extend(users_of(&self.files[path].1));
            }
        }
        reshaped
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RATE: &str = "class Rate { static final int VAT = 20;\nint net() { return 1; }\nint gross() { return 2; } }";

    /// `Shop` names `Till`, which names `Rate`. `Bell` stands apart.
    fn code(rate: &str) -> Code {
        let file = |name: &str, text: &str, named: &str| {
            let mut outline =
                Outline::with_bodies(&Source::parse(text).unwrap(), files::digest(text));
            outline.named_classes.insert(named.to_owned());
            (name.to_owned(), outline)
        };
        Code::new([
            file("Rate", rate, ""),
            file(
                "Till",
                "class Till { int vat() { return Rate.VAT; } }",
                "Rate",
            ),
            file("Shop", "class Shop extends Till {}", "Till"),
            file("Bell", "class Bell { void ring() {} }", ""),
        ])
    }

    fn changed_by(old: &str, new: &str) -> Vec<&'static str> {
        let earlier = code(RATE);
        let unchanged = code(&RATE.replace(old, new)).unchanged_since(&earlier);
        let places = [
            ("net", "Rate", 2),
            ("gross", "Rate", 3),
            ("vat", "Till", 1),
            ("shop", "Shop", 1),
            ("ring", "Bell", 1),
        ];
        let has_changed = |(_, path, line): &(&str, &str, u64)| {
            earlier
                .parts_at(path, *line)
                .iter()
                .any(|part| !unchanged.contains_key(part))
        };
        places
            .into_iter()
            .filter(has_changed)
            .map(|(name, ..)| name)
            .collect()
    }

    #[test]
    fn a_body_changes_itself_and_a_shape_all_that_names_it() {
        assert_eq!(changed_by("return 1", "return 3"), ["net"]);
        assert_eq!(changed_by("int net", "// Without tax.\n\nint net"), [""; 0]);
        for (old, new) in [("20", "21"), ("int net", "void more() {} int net")] {
            assert_eq!(changed_by(old, new), ["net", "gross", "vat", "shop"]);
        }
    }
}
