//! Finds the test classes that a change of test code or test data can have weakened.

use std::{collections::BTreeSet, path::Path};

use anyhow::Result;

use crate::subjects::build::test_code::{SourceFile, Version, is_java, is_plain_data};
use crate::{java::foreign, services::work_tree::Changes, subjects::build::Module};

/// The names of the changed classes, and of all that use them, however indirectly. `owners` are the
/// modules whose test code the two versions hold.
pub fn classes(
    old: &Version,
    new: &Version,
    changes: &Changes,
    owners: &[&Module],
) -> Result<BTreeSet<String>> {
    let all = || old.files.iter().chain(&new.files);
    let mut affected = BTreeSet::new();
    for (path, earlier) in &changes.files {
        if !owners.iter().any(|owner| owner.holds_test_file(path)) {
            continue;
        }
        let touched: Vec<_> = match (old.file(path), new.file(path)) {
            (Some(before), Some(after)) if before.reads_like(after) => continue,
            (None, None) if is_java(path) && !is_resource(path, owners) => continue,
            (None, None)
                if foreign::why_it_cannot_run(path).is_some() && !is_resource(path, owners) =>
            {
                continue;
            }
            (None, None) => readers_of(path, earlier.is_none(), all().collect()),
            (before, after) => before.into_iter().chain(after).collect(),
        };
        affected.extend(touched.into_iter().flat_map(SourceFile::declared_classes));
    }
    if affected.is_empty() {
        return Ok(affected);
    }
    let mut resources = Vec::from_iter(old.tree.named_by_resources()?);
    resources.extend(new.tree.named_by_resources()?);
    loop {
        let mut users =
            Vec::from_iter(all().filter(|file| !file.named_classes.is_disjoint(&affected)));
        // Each only once, since finding its readers walks the files' trees.
        for (resource, _) in
            resources.extract_if(.., |(_, helpers)| !helpers.is_disjoint(&affected))
        {
            users.extend(readers_of(resource, false, all().collect()));
        }
        let more = Vec::from_iter(users.into_iter().flat_map(SourceFile::declared_classes));
        let known = affected.len();
        affected.extend(more);
        if affected.len() == known {
            return Ok(affected);
        }
    }
}

fn is_resource(path: &Path, owners: &[&Module]) -> bool {
    owners
        .iter()
        .any(|owner| owner.test_resource_name(path).is_some())
}

/// The files whose strings name a data file or its folder. If none names the file, any may read it,
/// since a name can be computed.
fn readers_of<'f>(
    data: &Path,
    is_new: bool,
    mut files: Vec<&'f SourceFile>,
) -> Vec<&'f SourceFile> {
    if !is_plain_data(data) {
        return files;
    } else if is_new {
        return Vec::new();
    }
    let names = [data.file_stem(), data.parent().and_then(Path::file_name)];
    let names: Vec<_> = names
        .into_iter()
        .flatten()
        .map(|name| name.to_string_lossy())
        .collect();
    let has_name = |file: &SourceFile, name: &str| {
        let mut strings = file
            .source
            .root()
            .descendants()
            .filter(|it| it.kind() == "string_literal");
        file.source.text().contains(name) && strings.any(|string| string.text().contains(name))
    };
    let is_named = files.iter().any(|file| has_name(file, &names[0]));
    if is_named {
        // Those that name its folder may list all files in it, or add the name of this one.
        files.retain(|file| names.iter().any(|name| has_name(file, name)));
    }
    files
}
