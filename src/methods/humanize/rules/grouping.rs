//! Tests of one method stand together: constructors first, and in each group those that throw last.
//! JUnit pays no heed to the order in the file.

use crate::methods::humanize::draft::Draft;

pub(super) fn sort(drafts: &mut [Draft]) {
    drafts.sort_by_cached_key(|draft| {
        let method = draft.focus.map_or("", |focus| focus.name());
        (
            method.to_lowercase(),
            draft.steps.iter().any(|step| step.expectation.is_some()),
            draft.name.clone(),
        )
    });
}
