//! Which methods and fields of the main code an edit has removed, and what may have become of them.

use std::collections::BTreeSet;

use crate::{
    java::{Method, Node, Source, Variable, simple_type},
    services::jvm::handover::Handover,
};

const CONSTRUCTOR: &str = "<init>";

#[derive(Default)]
pub struct Members {
    removed: Vec<Member>,
    added: Vec<Member>,
    removed_classes: BTreeSet<String>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Member {
    class: String,
    name: String,
    /// The simple names of a method's types, as erased. `None` for a field.
    parameters: Option<Vec<String>>,
}

impl Members {
    /// From the two versions of the main files that differ.
    pub fn between(old: &[Source], new: &[Source]) -> Self {
        let classes = |sources: &[Source]| -> BTreeSet<_> {
            let mut names = BTreeSet::new();
            for source in sources {
                let types = source.declarations().filter(|it| it.is_type_declaration());
                names.extend(types.map(|class| source.binary_name(class)));
            }
            names
        };
        let before: BTreeSet<_> = old.iter().flat_map(members_of).collect();
        let after: BTreeSet<_> = new.iter().flat_map(members_of).collect();
        Self {
            removed: before.difference(&after).cloned().collect(),
            added: after.difference(&before).cloned().collect(),
            removed_classes: &classes(old) - &classes(new),
        }
    }

    /// Whether the code that hands this over is gone, and not just renamed or moved.
    pub(super) fn is_gone(&self, handover: &Handover) -> bool {
        match self.removed_one(handover) {
            Some(member) => self.successors(member).next().is_none(),
            None => self.is_class_gone(handover.member().0),
        }
    }

    pub(super) fn is_class_gone(&self, class: &str) -> bool {
        let mut own = self.removed.iter().filter(|it| it.class == class);
        self.removed_classes.contains(class) && own.all(|it| self.successors(it).next().is_none())
    }

    /// Whether the code names a member or a class that is gone.
    pub(super) fn are_named_in(&self, code: &str) -> bool {
        let words: BTreeSet<_> = code
            .split(|it: char| !it.is_alphanumeric() && it != '_')
            .collect();
        let mut members = self
            .removed
            .iter()
            .filter(|it| words.contains(it.name.as_str()));
        let mut classes = self
            .removed_classes
            .iter()
            .filter(|it| words.contains(simple_name(it)));
        members.any(|it| self.successors(it).next().is_none())
            || classes.any(|it| self.is_class_gone(it))
    }

    /// The class and the name that the member of this hand-over may have today.
    pub(super) fn later_names(&self, handover: &Handover) -> Vec<(&str, &str)> {
        let successors = self
            .removed_one(handover)
            .into_iter()
            .flat_map(|it| self.successors(it));
        successors
            .map(|it| (it.class.as_str(), it.name.as_str()))
            .collect()
    }

    fn removed_one(&self, handover: &Handover) -> Option<&Member> {
        let (class, name) = handover.member();
        let parameters = parameters_of(&handover.method);
        let is_it =
            |it: &&Member| it.class == class && it.name == name && it.parameters == parameters;
        self.removed.iter().find(is_it)
    }

    /// A new member that keeps two of its class, its name and its parameters. A class that is gone
    /// lives on only in one that has most of its members' names.
    fn successors<'a>(&'a self, old: &'a Member) -> impl Iterator<Item = &'a Member> {
        self.added.iter().filter(move |new| {
            let kept = [
                old.class == new.class,
                old.name == new.name,
                old.parameters == new.parameters,
            ];
            kept.iter().filter(|is_kept| **is_kept).count() == 2
                && (old.name == CONSTRUCTOR) == (new.name == CONSTRUCTOR)
                && (!self.removed_classes.contains(&old.class)
                    || self.is_heir(&new.class, &old.class))
        })
    }

    fn is_heir(&self, new_class: &str, old_class: &str) -> bool {
        let names = |members: &'_ [Member], class: &str| -> BTreeSet<String> {
            let own = members
                .iter()
                .filter(|it| it.class == class && it.name != CONSTRUCTOR);
            own.map(|it| it.name.clone()).collect()
        };
        let old = names(&self.removed, old_class);
        old.intersection(&names(&self.added, new_class)).count() * 2 > old.len()
    }
}

fn members_of(source: &Source) -> Vec<Member> {
    let mut members = Vec::new();
    for class in source.declarations().filter(|it| it.is_type_declaration()) {
        let mut add = |name: &str, parameters| {
            members.push(Member {
                class: source.binary_name(class),
                name: name.to_owned(),
                parameters,
            })
        };
        let body = class.field("body").into_iter().flat_map(Node::children);
        let is_list = |it: &Node| it.kind() == "enum_body_declarations";
        let body: Vec<_> = body.collect();
        let listed = body
            .iter()
            .copied()
            .filter(is_list)
            .flat_map(Node::children);
        for member in body.iter().copied().chain(listed) {
            match member.kind() {
                "enum_constant" => add(member.name(), None),
                "field_declaration" | "constant_declaration" => {
                    let fields = member.children().filter_map(Variable::from_node);
                    fields.for_each(|field| add(field.name(), None));
                }
                "method_declaration" => add(member.name(), Some(written_parameters(member))),
                _ if Method::from_node(member).is_some() => {
                    add(CONSTRUCTOR, Some(written_parameters(member)))
                }
                _ => {}
            }
        }
    }
    members
}

fn written_parameters(method: Node) -> Vec<String> {
    let erased = |parameter: Node| {
        let mut parts = parameter
            .named_children()
            .filter(|it| it.kind() != "modifiers");
        let written = parts.next().map_or("", Node::text);
        let name = simple_type(written).trim_end_matches(['[', ']', ' ']);
        let is_variable = name.len() == 1;
        if is_variable { "Object" } else { name }.to_owned()
    };
    let list = method.field("parameters").into_iter();
    list.flat_map(Node::named_children).map(erased).collect()
}

/// From a method's descriptor. An array counts as its element.
fn parameters_of(method: &str) -> Option<Vec<String>> {
    let mut rest = method.split_once('(')?.1;
    let mut names = Vec::new();
    loop {
        let (letter, after) = rest.split_at_checked(1)?;
        rest = after;
        let name = match letter {
            ")" => return Some(names),
            "[" => continue,
            "L" => {
                let (class, after) = rest.split_once(';')?;
                rest = after;
                simple_name(class)
            }
            "Z" => "boolean",
            "B" => "byte",
            "C" => "char",
            "S" => "short",
            "I" => "int",
            "J" => "long",
            "F" => "float",
            _ => "double",
        };
        names.push(name.to_owned());
    }
}

fn simple_name(class: &str) -> &str {
    class.rsplit(['/', '.', '$']).next().unwrap_or(class)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_gone_only_if_it_was_neither_renamed_nor_moved() {
        let old = "class A { int width(String[] s) {} int width(int n) {} }";
        let is_gone = |new: &str| {
            let [old, new] = [old, new].map(|text| [Source::parse_valid(text).unwrap()]);
            Members::between(&old, &new).is_gone(&Handover {
                method: "A.width([Ljava/lang/String;)I".into(),
                ..Handover::default()
            })
        };
        assert!(is_gone("class A { int width(int n) {} }"));
        assert!(is_gone("class B { int other() {} }"));
        assert!(!is_gone(old));
        assert!(!is_gone("class A { int widthOf(String... s) {} }"));
        assert!(!is_gone("class A { int width(String[] s, int more) {} }"));
        assert!(!is_gone("class B { int width(String[] s) {} }"));
    }
}
