//! Removes Randoop's `if (debug) System.out.format(...)`, and then the flag.

use super::{Rule, Safety};
use crate::{
    java::Node,
    methods::humanize::{draft::Step, generated},
};

pub(super) const RULE: Rule = Rule {
    safety: Safety::KeepsBehaviour,
    apply: |context, drafts, additions| {
        let is_flag = |node: &Node| node.text() == "public static boolean debug = false;";
        if !generated::is_from_randoop(context.suite) {
            return;
        }
        let Some(flag) = context.suite.source.declarations().find(is_flag) else {
            return;
        };
        let prints = |step: &Step| {
            step.node.text().starts_with("if (debug)")
                && step.node.text().contains("System.out.")
                && step.comments.is_empty()
        };
        drafts
            .iter_mut()
            .for_each(|draft| draft.steps.retain(|step| !prints(step)));
        let is_removed = |used: Node| {
            drafts
                .iter()
                .any(|draft| draft.method.node.holds(used) && draft.step_of(used).is_none())
        };
        let mut uses = context
            .suite
            .source
            .root()
            .descendants()
            .filter(|node| node.is_variable() && node.text() == "debug");
        if uses.all(|used| flag.holds(used) || is_removed(used)) {
            additions.dropped_members.push(flag.index());
        }
    },
};
