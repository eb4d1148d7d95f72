//! The structural rules on a test that no generator wrote. Each statement that they change is
//! replaced where it stands, so names, comments and layout stay.

use super::{
    Context, Level, Plan, Variant,
    draft::{Draft, Step},
    print::INDENT,
    rules::{self, imports},
};
use crate::java::{Edit, Method, Node};

/// With all the rules that `level` allows, and then with those that need no check.
pub(super) fn variants<'a>(test: Method<'a>, level: Level, context: &Context<'a>) -> Vec<Variant> {
    let mut variants = Vec::<Variant>::new();
    for level in [level, Level::Safe] {
        let edits = edits(test, level, context);
        if !edits.is_empty() && variants.iter().all(|known| known.edits != edits) {
            variants.push(Variant {
                edits,
                inputs_replaced: 0,
                needs_check: level == Level::Full,
            });
        }
    }
    variants
}

fn edits<'a>(test: Method<'a>, level: Level, context: &Context<'a>) -> Vec<Edit> {
    let plan = Plan {
        level,
        ..Plan::default()
    };
    let mut draft = Draft::new(0, test, &plan, context);
    let before = draft.steps.clone();
    rules::apply_structural(context, &mut draft);
    let mut edits = Vec::new();
    for old in before {
        let Some(index) = draft.step_of(old.node) else {
            edits.push(old.node.removal());
            continue;
        };
        let step = &draft.steps[index];
        if step.expectation.as_ref().is_some_and(|it| it.is_lambda) {
            edits.push((step.node.range(), in_its_place(step, &draft, context)));
            edits.extend(import_of_assert_throws(context));
        }
    }
    edits
}

/// The step's new text, with the comments that stood inside it above it.
fn in_its_place<'a>(step: &Step<'a>, draft: &Draft<'a>, context: &Context) -> String {
    let inner_comments = step.node.descendants().filter(|node| node.is_comment());
    let step = Step {
        comments: inner_comments.map(Node::text).collect(),
        ..step.clone()
    };
    let mut printed = String::new();
    draft.write_steps(std::slice::from_ref(&step), &mut printed);
    let before = &context.suite.source.text()[..step.node.range().start];
    let line = before.rsplit('\n').next().unwrap_or_default();
    let margin = &line[..line.len() - line.trim_start().len()];
    let printed_margin = format!("\n{}", INDENT.repeat(2));
    printed
        .trim()
        .replace(&printed_margin, &format!("\n{margin}"))
}

fn import_of_assert_throws(context: &Context) -> Option<Edit> {
    let source = context.suite.source;
    let of_all = imports::assertions(context);
    let of_one = of_all.replace('*', "assertThrows");
    let mut lines = source.imports().map(imports::one_line);
    if lines.any(|line| line == of_all || line == of_one) {
        return None;
    }
    let statics = source
        .imports()
        .filter(|line| line.text().contains("static "));
    let neighbour = statics.last().or(source.imports().last())?;
    let start = neighbour.range().start;
    Some((start..start, of_one + "\n"))
}
