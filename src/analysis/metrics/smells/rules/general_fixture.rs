//! General Fixture: the set-up prepares fields that a test does not use.
//! tsDetect reads only the last set-up method of a top-level class, misses `this.field` and
//! helpers, and flags every test when a field is assigned twice.

use rustc_hash::FxHashSet;

use super::{Finding, View};
use crate::{analysis::metrics::smells::view::Body, java::Node};

pub fn check(view: &View) -> Vec<Finding> {
    if view.as_tsdetect {
        return check_as_tsdetect(view);
    }
    let assigned_by = |set_up| {
        view.with_helpers(set_up)
            .into_iter()
            .flat_map(|body| body.of_kinds(&["assignment_expression"]))
    };
    let fixtures: Vec<_> = view
        .set_ups
        .iter()
        .map(|set_up| {
            let names = assigned_by(set_up).filter_map(|assignment| {
                Some(assignment.field("left")?.text().trim_start_matches("this."))
            });
            (
                set_up.method.owner(),
                names
                    .filter(|name| view.fields.contains_key(name))
                    .collect::<Vec<_>>(),
            )
        })
        .collect();
    view.flag_whole(|test| {
        let mut applicable = fixtures
            .iter()
            .filter(|(owner, _)| {
                test.method
                    .node
                    .ancestors()
                    .any(|class| Some(class) == *owner)
            })
            .flat_map(|(_, names)| names)
            .peekable();
        applicable.peek().is_some() && {
            let identifiers = view
                .with_helpers(test)
                .into_iter()
                .flat_map(|body| body.identifiers.iter().copied());
            let used: FxHashSet<_> = identifiers
                .filter(|identifier| identifier.role() != "name")
                .map(Node::text)
                .collect();
            applicable.any(|name| !used.contains(name))
        }
    })
}

fn check_as_tsdetect(view: &View) -> Vec<Finding> {
    let is_top_level =
        |body: &Body| body.method.owner().and_then(Node::parent) == Some(view.suite.source.root());
    let statements = view
        .set_ups
        .iter()
        .rfind(|set_up| is_top_level(set_up))
        .into_iter()
        .flat_map(|set_up| set_up.method.statements());
    let assignments = statements
        .filter_map(|statement| statement.named_children().next())
        .filter(|node| node.kind() == "assignment_expression");
    let assigned: Vec<_> = assignments
        .filter_map(|assignment| assignment.field("left"))
        .map(Node::text)
        .filter(|name| view.fields.contains_key(name))
        .collect();
    let is_bare_name = |identifier: &Node| {
        !matches!(identifier.role(), "name" | "field")
            && identifier
                .parent()
                .is_some_and(|parent| parent.kind() != "method_reference")
    };
    view.flag_whole(|test| {
        let used: FxHashSet<_> = test
            .identifiers
            .iter()
            .copied()
            .filter(is_bare_name)
            .map(Node::text)
            .filter(|name| assigned.contains(name))
            .collect();
        is_top_level(test) && used.len() != assigned.len()
    })
}
