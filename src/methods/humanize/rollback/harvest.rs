//! Takes single tests out of other versions of a suite, each with the members that it needs, and keeps
//! their names apart.

use std::collections::HashMap;

use indexmap::IndexSet;

use crate::{
    analysis::metrics::names::Truth,
    java::{Method, Node, Source, Suite, symbols::Scope},
    methods::humanize::{Context, generated, rules::test_names::letters},
};

#[derive(Clone)]
pub struct Rewritten {
    pub name: String,
    pub text: String,
    pub members: Vec<Member>,
    pub imports: Vec<String>,
    /// The model returned it as the generator wrote it, layout and comments aside.
    pub is_echo: bool,
    has_true_name: bool,
}

/// A field, helper, fixture or nested class of the model's own.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Member {
    pub name: String,
    pub text: String,
    /// A field or a fixture.
    pub comes_first: bool,
    /// JUnit runs it for every test of the suite.
    pub is_fixture: bool,
}

/// The names in the merged suite, with the texts of the members that have them.
pub struct Taken(HashMap<String, Vec<String>>);

impl Rewritten {
    pub fn of(test: Method, answer: &Suite, context: &Context) -> Self {
        let is_new = |node: &Node| !members_of(context.suite).any(|own| own.reads_like(*node));
        let others: Vec<_> = members_of(answer)
            .filter(|node| answer.tests.iter().all(|test| test.node != *node))
            .filter(is_new)
            .collect();
        let is_fixture = |node: Node| {
            node.annotations()
                .any(|annotation| annotation.name() != "SuppressWarnings")
        };
        let mut needed: Vec<_> = [test.node]
            .into_iter()
            .chain(others.iter().copied().filter(|&node| is_fixture(node)))
            .collect();
        let mut next = 0;
        while let Some(&user) = needed.get(next) {
            let mentioned: IndexSet<_> = user.tokens().map(Node::text).collect();
            let more: Vec<_> = others
                .iter()
                .filter(|node| mentioned.contains(name_of(**node)) && !needed.contains(node))
                .collect();
            needed.extend(more);
            next += 1;
        }
        let member = |&node: &Node| Member {
            name: name_of(node).to_owned(),
            text: with_comment(node),
            comes_first: node.kind() == "field_declaration" || is_fixture(node),
            is_fixture: is_fixture(node),
        };
        let scope = Scope::new(answer.source, context.scope.symbols);
        Self {
            name: test.name().to_owned(),
            text: with_comment(test.node),
            members: others
                .iter()
                .filter(|node| needed.contains(node))
                .map(member)
                .collect(),
            imports: answer
                .source
                .imports()
                .map(|line| line.text().split_whitespace().collect::<Vec<_>>().join(" "))
                .collect(),
            is_echo: context
                .suite
                .tests
                .iter()
                .any(|own| own.node.reads_like(test.node)),
            has_true_name: Truth::of(test, answer, &scope, context.class)
                .denies(test.name())
                .is_none(),
        }
    }

    fn rename(&mut self, old: &str, new: &str) {
        self.text = renamed(&self.text, old, new);
        for member in &mut self.members {
            member.text = renamed(&member.text, old, new);
            member.name = if member.name == old {
                new.to_owned()
            } else {
                member.name.clone()
            };
        }
    }
}

impl Taken {
    pub fn of(suite: &Suite) -> Self {
        Self(
            members_of(suite)
                .map(|node| (name_of(node).to_owned(), Vec::new()))
                .collect(),
        )
    }

    /// Renames the members of one answer that clash with different ones of earlier answers.
    pub fn admit(&mut self, mut tests: Vec<(String, Rewritten)>) -> Vec<(String, Rewritten)> {
        let texts_of = |tests: &[(String, Rewritten)], name: &str| {
            let members = tests
                .iter()
                .flat_map(|(_, test)| &test.members)
                .filter(|member| member.name == name);
            members
                .map(|member| member.text.clone())
                .collect::<IndexSet<_>>()
                .into_iter()
                .collect::<Vec<_>>()
        };
        let names: IndexSet<_> = tests
            .iter()
            .flat_map(|(_, test)| &test.members)
            .map(|member| member.name.clone())
            .collect();
        for mut name in names {
            if self
                .0
                .get(&name)
                .is_some_and(|earlier| *earlier != texts_of(&tests, &name))
            {
                let joint = if name.contains(char::is_lowercase) {
                    ""
                } else {
                    "_"
                };
                let mut free = (1..)
                    .map(|number| format!("{name}{joint}{}", letters(number)))
                    .filter(|new| !self.0.contains_key(new));
                let new = free.next().expect("letters do not run out");
                tests
                    .iter_mut()
                    .for_each(|(_, test)| test.rename(&name, &new));
                name = new;
            }
            self.0.insert(name.clone(), texts_of(&tests, &name));
        }
        tests
    }

    /// The name itself, or the first with a letter after it that is not in use.
    pub fn free_name(&self, name: &str) -> String {
        let lettered = (1..).map(|number| format!("{name}_variant{}", letters(number)));
        let mut names = std::iter::once(name.to_owned()).chain(lettered);
        let free = names.find(|name| !self.0.contains_key(name));
        free.expect("letters do not run out")
    }

    /// A test whose name is false, numbered or in use gets the name that the rules give it.
    pub fn named_truly(&mut self, mut test: Rewritten, by_rules: &str) -> Rewritten {
        if !test.has_true_name
            || generated::is_numbered(&test.name)
            || self.0.contains_key(&test.name)
        {
            let source = Source::parse(format!("{WRAPPER}{}\n}}", test.text)).ok();
            let name = source
                .as_ref()
                .and_then(|source| source.methods().next()?.node.field("name"))
                .map(Node::range);
            if let Some(range) = name {
                test.text.replace_range(
                    range.start - WRAPPER.len()..range.end - WRAPPER.len(),
                    by_rules,
                );
                test.name = by_rules.to_owned();
            }
        }
        self.0.insert(test.name.clone(), Vec::new());
        test
    }
}

const WRAPPER: &str = "class A {";

/// Every use of a member's name, but not that of another object's method or field.
fn renamed(member: &str, old: &str, new: &str) -> String {
    let Ok(source) = Source::parse(format!("{WRAPPER}{member}\n}}")) else {
        return member.to_owned();
    };
    let is_own = |node: &Node| {
        let receiver = node
            .parent()
            .and_then(|parent| parent.field("object"))
            .filter(|object| object != node);
        node.kind().ends_with("identifier")
            && node.text() == old
            && receiver.is_none_or(|object| object.kind() == "this")
    };
    let mut text = member.to_owned();
    for node in source
        .root()
        .descendants()
        .rev()
        .filter(is_own)
        .filter(|node| node.range().start >= WRAPPER.len())
    {
        text.replace_range(
            node.range().start - WRAPPER.len()..node.range().end - WRAPPER.len(),
            new,
        );
    }
    text
}

fn members_of<'a>(suite: &Suite<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    suite
        .main_class()
        .and_then(|class| class.field("body"))
        .into_iter()
        .flat_map(Node::named_children)
}

fn name_of(member: Node<'_>) -> &str {
    member.field("declarator").unwrap_or(member).name()
}

/// With the Javadoc above it.
fn with_comment(member: Node) -> String {
    let javadoc = Method::from_node(member).and_then(Method::javadoc);
    match javadoc.zip(member.parent()) {
        Some((comment, body)) => body.text()
            [comment.range().start - body.range().start..member.range().end - body.range().start]
            .to_owned(),
        None => member.text().to_owned(),
    }
}
