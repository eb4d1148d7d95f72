//! Puts the file together: its header, what the rules added, and each member in its place.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Context, Plan,
    draft::Draft,
    generated,
    print::{Line, write_shifted},
    rules::{Additions, imports},
};
use crate::java::{Method, Node, Suite};

pub struct Rendered {
    pub text: String,
    /// The name of each of the suite's tests.
    pub names: Vec<String>,
    /// The lines of each test and of each member that a model added, with the tests that stand on
    /// them.
    spans: Vec<(Range<usize>, Vec<usize>)>,
}

impl Rendered {
    pub fn unchanged(suite: &Suite) -> Self {
        let tests = suite.tests.iter();
        let span = |(index, test): (usize, &Method)| {
            (test.node.line()..test.node.last_line() + 1, vec![index])
        };
        Self {
            text: suite.source.text().to_owned(),
            names: tests.clone().map(|test| test.name().to_owned()).collect(),
            spans: tests.enumerate().map(span).collect(),
        }
    }

    /// With these ranges replaced. Insertions at one place keep their order, and one within a
    /// replaced range is dropped.
    pub fn edited(mut self, mut edits: Vec<(Range<usize>, String)>) -> Self {
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        let line_breaks = |text: &str| text.matches('\n').count();
        let mut text = String::new();
        let mut copied = 0;
        let mut old_line = 1;
        let mut new_spans = self.spans.clone();
        for (range, new) in edits {
            if range.start < copied {
                continue;
            }
            let kept = &self.text[copied..range.start];
            old_line += line_breaks(kept);
            let removed = line_breaks(&self.text[range.clone()]);
            for ((old, _), (moved, _)) in self.spans.iter().zip(&mut new_spans) {
                for (old_bound, bound) in [(old.start, &mut moved.start), (old.end, &mut moved.end)]
                {
                    if old_bound > old_line {
                        *bound = (*bound + line_breaks(&new)).saturating_sub(removed);
                    }
                }
            }
            old_line += removed;
            text.extend([kept, &new]);
            copied = range.end;
        }
        self.text = text + &self.text[copied..];
        Self {
            spans: new_spans,
            ..self
        }
    }

    pub fn tests_at(&self, line: usize) -> &[usize] {
        self.spans
            .iter()
            .find(|(lines, _)| lines.contains(&line))
            .map_or(&[], |(_, tests)| tests)
    }
}

/// Members in order, each with the tests that stand on it.
type Members = Vec<(String, Vec<usize>)>;

pub fn assemble(
    context: &Context,
    drafts: &[Draft],
    plans: &[Plan],
    additions: &Additions,
) -> Rendered {
    let suite = context.suite;
    let text = context.suite.source.text();
    let mut names: Vec<_> = suite
        .tests
        .iter()
        .map(|test| test.name().to_owned())
        .collect();
    drafts
        .iter()
        .for_each(|draft| names[draft.index] = draft.name.clone());
    let rewritten = || {
        plans
            .iter()
            .enumerate()
            .filter_map(|(index, plan)| Some((index, plan.rewritten.as_ref()?)))
    };
    rewritten().for_each(|(index, test)| names[index] = test.name.clone());
    let is_changed = !drafts.is_empty()
        || rewritten().next().is_some()
        || plans.iter().any(|plan| plan.is_left_out);
    let class = if is_changed { suite.main_class() } else { None };
    let Some(class) = class else {
        return Rendered::unchanged(suite).edited(imports::removals(context));
    };

    let mut members = Members::new();
    members.extend(
        (!additions.constants.is_empty()).then(|| (additions.constants.concat(), Vec::new())),
    );
    let mut helpers = additions.helpers.clone();
    for member in rewritten()
        .flat_map(|(_, test)| &test.members)
        .collect::<IndexSet<_>>()
    {
        let users = rewritten()
            .filter(|(_, test)| test.members.contains(member))
            .map(|(index, _)| index)
            .collect();
        if member.comes_first {
            &mut members
        } else {
            &mut helpers
        }
        .push((shifted(&member.text), users));
    }
    members.extend(own_members(context, class, drafts, plans, additions));
    members.extend(helpers);

    let body: Vec<_> = members.iter().map(|(text, _)| text.as_str()).collect();
    let declaration = declaration(class, additions);
    let body = body.join("\n");
    let rest = &text[class.range().end..];
    let more_imports = additions
        .imports
        .iter()
        .chain(rewritten().flat_map(|(_, test)| &test.imports));
    let import_block = imports::block(suite.source);
    let is_header = |node: &Node| node.index() < class.index() && !import_block.contains(node);
    let mut top = String::new();
    let mut above_class = String::new();
    for node in suite
        .source
        .root()
        .children()
        .filter(is_header)
        .filter(|&node| !generated::is_generators_comment(node))
    {
        let is_top = suite
            .source
            .imports()
            .next()
            .is_none_or(|first| node.index() < first.index());
        let space = if node.is_comment() && !is_top {
            "\n"
        } else {
            "\n\n"
        };
        if is_top { &mut top } else { &mut above_class }.extend([node.text(), space]);
    }
    let imports = imports::tidied(
        context,
        more_imports,
        &[&above_class, &declaration, &body, rest],
    );
    let head = format!("{top}{imports}{above_class}{declaration}\n");

    let mut line = head.matches('\n').count() + 1;
    let mut spans = Vec::new();
    for (text, tests) in members {
        let end = line + text.matches('\n').count() + 1;
        spans.push((line..end, tests));
        line = end;
    }
    Rendered {
        text: format!("{head}{body}}}{}\n", rest.trim_end()),
        names,
        spans,
    }
}

/// Drafts fill the places of the generated tests, in the order that the rules gave them.
fn own_members(
    context: &Context,
    class: Node,
    drafts: &[Draft],
    plans: &[Plan],
    additions: &Additions,
) -> Members {
    let body: Vec<_> = class
        .field("body")
        .into_iter()
        .flat_map(Node::children)
        .filter(|node| node.is_named())
        .collect();
    let tests = context.suite.tests.iter().enumerate();
    let by_node: FxHashMap<_, _> = tests.map(|(index, it)| (it.node.index(), index)).collect();
    let test_at = |node: Node| by_node.get(&node.index()).copied();
    let drafted: FxHashSet<_> = drafts.iter().map(|draft| draft.index).collect();
    let mut comments_above = vec![String::new(); plans.len()];
    let mut members = Members::new();
    let mut places = Vec::new();
    let mut comments = String::new();
    for (position, &node) in body.iter().enumerate() {
        let follows_on_its_line = position > 0 && body[position - 1].last_line() == node.line();
        if let Some((text, _)) = members
            .last_mut()
            .filter(|(text, _)| node.is_comment() && follows_on_its_line && !text.is_empty())
        {
            *text = format!("{} {}\n", text.trim_end(), node.text());
        } else if node.is_comment() {
            comments += &shifted(node.text());
        } else if test_at(node).is_some_and(|index| plans[index].is_left_out) {
            comments.clear();
        } else if let Some(index) = test_at(node).filter(|index| drafted.contains(index)) {
            comments_above[index] = std::mem::take(&mut comments);
            places.push(members.len());
            members.push(Default::default());
        } else if !additions.dropped_members.contains(&node.index()) {
            let test = test_at(node);
            let rewritten = test.and_then(|index| plans[index].rewritten.as_ref());
            let text = std::mem::take(&mut comments)
                + &shifted(rewritten.map_or(node.text(), |test| &test.text));
            let joins_the_last = Method::from_node(node).is_none()
                && position > 0
                && body[position - 1].last_line() + 1 == node.line();
            match members
                .last_mut()
                .filter(|(last, tests)| joins_the_last && tests.is_empty() && !last.is_empty())
            {
                Some((last, _)) => *last += &text,
                None => members.push((text, test.into_iter().collect())),
            }
        }
    }
    members.extend((!comments.is_empty()).then(|| (comments, Vec::new())));
    for (place, draft) in places.into_iter().zip(drafts) {
        members[place] = (
            std::mem::take(&mut comments_above[draft.index]),
            vec![draft.index],
        );
        draft.write(&mut members[place].0);
    }
    members
}

/// The class's annotations, one to a line, and its declaration up to the brace.
fn declaration(class: Node, additions: &Additions) -> String {
    let mut annotations = String::new();
    let mut words = Vec::new();
    let parts = class.children().filter(|part| part.role() != "body");
    for part in parts.flat_map(|part| {
        if part.kind() == "modifiers" {
            part.children().collect()
        } else {
            vec![part]
        }
    }) {
        if additions.dropped_members.contains(&part.index()) {
            continue;
        } else if part.is_comment() || part.kind().ends_with("annotation") {
            Line::of(None, part).write(0, &mut annotations);
        } else {
            words.push(part.text());
        }
    }
    annotations.extend(
        additions
            .class_annotations
            .iter()
            .map(|annotation| format!("{annotation}\n")),
    );
    format!("{annotations}{} {{\n", words.join(" "))
}

fn shifted(text: &str) -> String {
    let mut out = String::new();
    write_shifted(text, 1, &mut out);
    out
}
