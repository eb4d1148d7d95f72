//! Resource Optimism: a test or set-up uses a file without asking whether it is there.
//! tsDetect flags mocks too, and does not know `isDirectory`.

use rustc_hash::FxHashSet;

use super::{Finding, View};
use crate::{
    analysis::metrics::smells::view::{Body, is_mocked},
    java::{Node, Variable},
};

pub fn check(view: &View) -> Vec<Finding> {
    view.set_ups
        .iter()
        .chain(&view.tests)
        .filter_map(|body| Finding::of(body.method.name(), unchecked_files(body, view.as_tsdetect)))
        .collect()
}

fn unchecked_files<'a>(body: &Body<'a>, as_tsdetect: bool) -> Vec<Node<'a>> {
    let is_question = |name: &str| {
        matches!(name, "exists" | "isFile" | "notExists") || !as_tsdetect && name == "isDirectory"
    };
    let checked: FxHashSet<_> = body
        .calls
        .iter()
        .filter(|call| is_question(call.name()))
        .map(|call| call.receiver_text())
        .collect();
    let files = body.variables.iter().filter(|variable| {
        variable.type_text() == "File" && (as_tsdetect || !is_mocked(**variable))
    });
    let is_unnamed = |created: &Node| match created.parent() {
        Some(parent) if parent.kind() == "assignment_expression" && !as_tsdetect => {
            !checked.contains(parent.field("left").map_or("", Node::text))
        }
        parent => {
            parent.and_then(Variable::from_node).is_none()
                && (as_tsdetect || !checked.contains(created.text()))
        }
    };
    let created = body
        .of_kinds(&["object_creation_expression"])
        .filter(|created| {
            created
                .field("type")
                .is_some_and(|name| name.text() == "File")
        });
    files
        .filter(|file| !checked.contains(file.name()))
        .map(|file| file.node)
        .chain(created.filter(is_unnamed))
        .collect()
}
