//! On request: no EvoSuite runner, scaffolding or `verifyException`. `junit5` moves the result on,
//! if that is asked for.
//! It applies to a whole file or not at all, and always needs a check.

use super::Additions;
use crate::{
    java::Node,
    methods::humanize::{
        Context, Plain, Plan,
        draft::{Draft, Piece},
    },
};

pub(super) fn apply<'a>(
    context: &Context<'a>,
    drafts: &mut [Draft<'a>],
    plans: &[Plan],
    additions: &mut Additions,
) {
    let Some((plain, class)) = context.style.plain.zip(context.suite.main_class()) else {
        return;
    };
    let is_evosuites =
        |node: &Node| node.text().contains("EvoRunner") || node.text().ends_with("_scaffolding");
    let fields = class
        .field("body")
        .into_iter()
        .flat_map(Node::children)
        .filter(|node| node.kind() == "field_declaration");
    let parts = class
        .annotations()
        .chain(class.field("superclass"))
        .chain(fields);
    additions
        .dropped_members
        .extend(parts.filter(is_evosuites).map(Node::index));
    drafts.iter_mut().for_each(replace_origin_checks);
    let in_this_file = plans.iter().filter(|plan| !plan.is_left_out);
    if plain == Plain::Junit5 && drafts.len() == in_this_file.count() {
        share_time_limit(drafts, additions);
    }
}

/// One limit on the class, where every test has EvoSuite's. Others are translated one by one, with
/// the rest of JUnit 4.
fn share_time_limit(drafts: &mut [Draft], additions: &mut Additions) {
    let limited = drafts.iter().map(|draft| {
        draft
            .method
            .node
            .annotation(&["Test"])
            .filter(|test| test.text() == "@Test(timeout = 4000)")
    });
    let Some(annotations) = limited.collect::<Option<Vec<_>>>() else {
        return;
    };
    for (draft, annotation) in drafts.iter_mut().zip(annotations) {
        draft.replace(annotation, ["@Test".into()]);
    }
    // In the test's own thread, JUnit only interrupts, which ends no busy loop.
    let timeout = "@Timeout(value = 4, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)";
    additions.class_annotations.push(timeout.into());
    additions
        .imports
        .insert("import org.junit.jupiter.api.Timeout;".into());
}

fn replace_origin_checks(draft: &mut Draft) {
    for index in 0..draft.steps.len() {
        let Some(expectation) = &mut draft.steps[index].expectation else {
            continue;
        };
        let Some(check) = expectation.origin_check.take() else {
            continue;
        };
        if let (true, [origin, thrown]) = (
            draft.plan.asserts_origin,
            &check.arguments().collect::<Vec<_>>()[..],
        ) {
            expectation.origin_check = Some(check);
            let end = ".getStackTrace()[0].getClassName())";
            draft.replace(
                check,
                [
                    "assertEquals(".into(),
                    Piece::Node(*origin),
                    ", ".into(),
                    Piece::Node(*thrown),
                    end.into(),
                ],
            );
        }
    }
}
