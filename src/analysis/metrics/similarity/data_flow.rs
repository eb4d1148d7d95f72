//! CodeBLEU's fourth part: the share of the reference's "this value comes from those" facts that
//! the candidate has too, with names replaced by their order of appearance.
//!
//! It follows the `codebleu` package, which knows no scopes. That package lists a value's parents
//! in hash order, so its score changes from run to run; we keep them in the order first seen.

use anyhow::{Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use super::paired;
use crate::java::{Node, Source};

/// Loop bodies are walked twice, which compounds. This allows a dozen nested loops around all of a
/// file.
const STEPS_PER_NODE: usize = 64;
const STEPS_FOR_ANY_FILE: usize = 5_000_000;

type Name = u32;
/// An index into [`Walk::definitions`].
type Definitions = usize;

pub(super) fn score(reference: &Source, candidate: &Source) -> Result<f64> {
    let wanted = facts(reference)?;
    let offered = facts(candidate)?;
    Ok(paired(wanted.iter(), offered.iter()) as f64 / wanted.len().max(1) as f64)
}

/// For each value that flows: its name, whether it is computed, and its parents' names.
fn facts(source: &Source) -> Result<Vec<(Name, bool, Vec<Name>)>> {
    let mut walk = Walk::new(source);
    walk.visit(source.root());
    ensure!(
        walk.steps_left > 0,
        "its loops are nested too deeply to follow the flow of data"
    );
    let mut numbers = vec![None; walk.reaching.len()];
    let mut next = 0;
    let mut number = |name: Name| {
        *numbers[name as usize].get_or_insert_with(|| {
            next += 1;
            next
        })
    };
    let flows = walk
        .values
        .into_iter()
        .filter(|value| value.is_visited && (value.is_parent || !value.parents.is_empty()));
    let fact = |value: Value| {
        let parents = value.parents.into_iter().map(&mut number).collect();
        (number(value.name), value.is_computed, parents)
    };
    Ok(flows.map(fact).collect())
}

/// A leaf whose text says more than its kind: a name or a literal.
#[derive(Default)]
struct Value {
    name: Name,
    parents: Vec<Name>,
    is_computed: bool,
    is_visited: bool,
    is_parent: bool,
}

/// The places that may have defined a name, as a tree, so that joining two branches costs one node.
#[derive(Clone, Copy)]
enum Defined {
    At(usize),
    Either(Definitions, Definitions),
    /// All of them are marked as parents already.
    Marked,
}

struct Walk {
    values: Vec<Value>,
    /// For each node, and one past the last: how many values precede it.
    values_before: Vec<usize>,
    definitions: Vec<Defined>,
    /// By name.
    reaching: Vec<Option<Definitions>>,
    /// What each change to `reaching` replaced, so that a branch can be undone.
    replaced: Vec<(Name, Option<Definitions>)>,
    known_parents: FxHashSet<(usize, Name)>,
    steps_left: usize,
}

impl Walk {
    fn new(source: &Source) -> Self {
        let mut values = Vec::new();
        let mut values_before = Vec::new();
        let mut names = FxHashMap::default();
        let mut cutter = Cutter::new(source.text());
        let mut literal_end = 0;
        for node in source.root().descendants() {
            values_before.push(values.len());
            if node.index() >= literal_end && is_atom(node) {
                literal_end = node.index() + node.descendants().len();
                let text = cutter.text_of(node);
                if text != node.kind() {
                    let next = names.len() as Name;
                    values.push(Value {
                        name: *names.entry(text).or_insert(next),
                        ..Value::default()
                    });
                }
            }
        }
        values_before.push(values.len());
        let steps_left = STEPS_FOR_ANY_FILE + STEPS_PER_NODE * values_before.len();
        Self {
            values,
            values_before,
            definitions: Vec::new(),
            reaching: vec![None; names.len()],
            replaced: Vec::new(),
            known_parents: FxHashSet::default(),
            steps_left,
        }
    }

    fn values_in(&self, node: Option<Node>) -> std::ops::Range<usize> {
        node.map_or(0..0, |node| {
            self.values_before[node.index()]
                ..self.values_before[node.index() + node.descendants().len()]
        })
    }

    fn spend(&mut self, steps: usize) -> bool {
        self.steps_left = self.steps_left.saturating_sub(steps);
        self.steps_left > 0
    }

    fn visit_field(&mut self, node: Node, role: &str) {
        node.field(role)
            .into_iter()
            .for_each(|child| self.visit(child));
    }

    fn visit(&mut self, node: Node) {
        if !self.spend(1) {
            return;
        }
        if is_atom(node) {
            return self
                .values_in(Some(node))
                .for_each(|value| self.read(value, node.kind() == "identifier"));
        }
        match node.kind() {
            "variable_declarator" => {
                self.visit_field(node, "value");
                self.assign(node.field("name"), node.field("value"), false);
            }
            "assignment_expression" => {
                self.visit_field(node, "right");
                self.assign(node.field("left"), node.field("right"), true);
            }
            "update_expression" => self.assign(Some(node), Some(node), true),
            "if_statement" => self.visit_if(node),
            "for_statement" => {
                node.children().for_each(|child| self.visit(child));
                node.children()
                    .skip_while(|child| child.kind() != "local_variable_declaration")
                    .skip(1)
                    .for_each(|child| self.visit(child));
            }
            "enhanced_for_statement" => {
                for _ in 0..2 {
                    self.visit_field(node, "value");
                    self.assign(node.field("name"), node.field("value"), true);
                    self.visit_field(node, "body");
                }
            }
            "while_statement" => node
                .children()
                .chain(node.children())
                .for_each(|child| self.visit(child)),
            _ => node.children().for_each(|child| self.visit(child)),
        }
    }

    fn read(&mut self, value: usize, is_identifier: bool) {
        let name = self.values[value].name;
        self.values[value].is_visited = true;
        match self.reaching[name as usize] {
            Some(definitions) => {
                self.values[value].parents = vec![name];
                self.mark_as_parents(definitions);
            }
            None if is_identifier => self.define(name, Defined::At(value)),
            None => {}
        }
    }

    fn assign(&mut self, targets: Option<Node>, sources: Option<Node>, is_computed: bool) {
        let has_no_initialiser = sources.is_none();
        let targets = self.values_in(targets);
        let sources = self.values_in(sources);
        if !self.spend(targets.len() * sources.len()) {
            return;
        }
        for target in targets {
            for source in sources.clone() {
                let parent = self.values[source].name;
                self.values[source].is_parent = true;
                if self.known_parents.insert((target, parent)) {
                    self.values[target].parents.push(parent);
                }
            }
            // Set from `true` or `this`, which are no values, a variable gets no entry at all.
            self.values[target].is_visited |= has_no_initialiser || !sources.is_empty();
            self.values[target].is_computed = is_computed;
            self.define(self.values[target].name, Defined::At(target));
        }
    }

    /// Each branch starts from what reached the statement; afterwards any of them, or none, may
    /// have run.
    fn visit_if(&mut self, node: Node) {
        let first_alternative = node
            .children()
            .position(|child| matches!(child.kind(), "else" | "if_statement"))
            .unwrap_or(usize::MAX);
        let mut defined = self.branch(node.children().take(first_alternative));
        for alternative in node.children().skip(first_alternative) {
            defined.extend(self.branch(std::iter::once(alternative)));
        }
        self.spend(defined.len());
        for (name, in_branch) in defined {
            self.define(
                name,
                Defined::Either(in_branch, self.reaching[name as usize].unwrap_or(in_branch)),
            );
        }
    }

    /// Walks the nodes, undoes their definitions, and returns the last of each name.
    fn branch<'a>(&mut self, nodes: impl Iterator<Item = Node<'a>>) -> Vec<(Name, Definitions)> {
        let start = self.replaced.len();
        nodes.for_each(|node| self.visit(node));
        let mut seen = FxHashSet::default();
        let mut defined = Vec::new();
        for (name, before) in self.replaced.drain(start..).rev() {
            let last = std::mem::replace(&mut self.reaching[name as usize], before);
            if let Some(last) = last
                && seen.insert(name)
            {
                defined.push((name, last));
            }
        }
        defined
    }

    fn define(&mut self, name: Name, defined: Defined) {
        self.definitions.push(defined);
        self.replaced.push((
            name,
            self.reaching[name as usize].replace(self.definitions.len() - 1),
        ));
    }

    fn mark_as_parents(&mut self, definitions: Definitions) {
        let mut next = Some(definitions);
        let mut later = Vec::new();
        while let Some(definitions) = next.take().or_else(|| later.pop()) {
            match std::mem::replace(&mut self.definitions[definitions], Defined::Marked) {
                Defined::At(value) => self.values[value].is_parent = true,
                Defined::Either(one, other) => later.extend([one, other]),
                Defined::Marked => {}
            }
        }
    }
}

fn is_atom(node: Node) -> bool {
    node.is_leaf() || matches!(node.kind(), "string_literal" | "character_literal")
}

/// Cuts a leaf's text as the package does, taking byte columns for character columns. That garbles
/// the leaves after a non-ASCII character on its line, and published values include the damage.
struct Cutter<'a> {
    text: &'a str,
    is_ascii: bool,
    /// The current line: its end, and the offset of each character and of that end.
    line: Option<(usize, Vec<usize>)>,
}

impl<'a> Cutter<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text,
            is_ascii: text.is_ascii(),
            line: None,
        }
    }

    /// Leaves must come in order.
    fn text_of(&mut self, leaf: Node<'a>) -> &'a str {
        if self.is_ascii || leaf.text().contains('\n') {
            return leaf.text();
        }
        let text = self.text;
        let range = leaf.range();
        let (end, offsets) = match &mut self.line {
            Some(line) if range.start <= line.0 => line,
            line => {
                let start =
                    memchr::memrchr(b'\n', &text.as_bytes()[..range.start]).map_or(0, |at| at + 1);
                let end = text[start..].find('\n').map_or(text.len(), |at| start + at);
                line.insert((
                    end,
                    text[start..end]
                        .char_indices()
                        .map(|(at, _)| start + at)
                        .chain([end])
                        .collect(),
                ))
            }
        };
        let misread = |offset: usize| offsets.get(offset - offsets[0]).copied().unwrap_or(*end);
        &text[misread(range.start)..misread(range.end)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_method(body: &str) -> Source {
        Source::parse(format!("class A {{ void m() {{ {body} }} }}")).unwrap()
    }

    #[test]
    fn names_are_invisible_but_flows_are_not() {
        let reference =
            in_method("int a = 1; int b = 2; if (a > 0) { b = a; } else { b++; } f(b);");
        assert_eq!(
            score(
                &reference,
                &in_method("int x = 1; int y = 2; if (x > 0) { y = x; } else { y++; } g(y);")
            )
            .unwrap(),
            1.0
        );
        assert!(
            score(
                &reference,
                &in_method("int a = 1; int b = 2; if (a > 0) { a = b; } else { a++; } f(b);")
            )
            .unwrap()
                < 1.0
        );
    }

    #[test]
    fn loops_that_would_take_years_are_refused() {
        assert!(facts(&in_method(&format!("{}a++;", "while (a) ".repeat(60)))).is_err());
    }
}
