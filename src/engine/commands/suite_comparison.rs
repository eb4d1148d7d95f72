//! Verifies one version of a suite against another, where each is a file or a folder.

mod places;
mod side;

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use indexmap::IndexMap;

pub use self::places::{Place, Places};
pub use self::side::Side;
use self::side::TestFile;
use super::{bench::Bench, tally::Tally};
use crate::{
    analysis::verify::{self, Preservation, Unchecked, Verification},
    base::terminal,
    java::Suite,
    services::jvm::check::Target,
};

/// The test files, of both versions, that test one class.
struct Group<'a> {
    target: Target,
    old: Vec<TestFile<'a>>,
    new: Vec<TestFile<'a>>,
}

pub fn verify(bench: &Bench, original: &Path, candidate: &Path, tally: &Tally) -> Result<()> {
    let old = Side::read(original, None, &bench.encoding)?.map_err(|why| anyhow!(why))?;
    let new = Side::read(candidate, Some(original), &bench.encoding)?
        .map_err(|why| format!("the candidate does not parse: {why}"));
    ensure!(
        !old.test_files().is_empty(),
        "there is no test class under {}\nhint: name a suite's file, or the folder of its files",
        original.display()
    );
    for file in new.iter().flat_map(Side::test_files) {
        tally.place(file.path, file.source);
    }
    verify_all(bench, &old, new.as_ref().map_err(String::as_str), tally)
}

/// Verifies the tests of each class under test apart.
fn verify_all(bench: &Bench, old: &Side, new: Result<&Side, &str>, tally: &Tally) -> Result<()> {
    let new_files = new.map(Side::test_files).unwrap_or_default();
    let mut groups = IndexMap::<String, Group>::new();
    let mut homeless = Vec::new();
    for file in old.test_files() {
        match old.target(file, bench)? {
            Some(target) => group_of(target, &mut groups).old.push(file),
            None => homeless.push(file),
        }
    }
    ensure!(
        !groups.is_empty(),
        "cannot tell the class under test of any test class\nhint: check --classpath, or name the class with --class"
    );
    if let Ok(new) = new {
        tally.add(old.other_languages_changed_in(new)?);
    }
    for file in homeless.iter().copied() {
        tally.finish(file.class(), without_class(file, &new_files));
    }
    if let Ok(new) = new {
        for file in new_files {
            if !homeless.iter().any(|other| other.class() == file.class()) {
                place(file, new, bench, &mut groups)?;
            }
        }
    }
    groups
        .values()
        .for_each(|group| tally.expect(&group.name()));
    for group in groups.values() {
        let _spinner = terminal::spinner(&format!("verifying against {}", group.target.class));
        tally.finish(group.name(), verify_group(bench, group, old, new)?);
    }
    Ok(())
}

impl Group<'_> {
    fn name(&self) -> String {
        let mut files = self.old.iter().chain(&self.new);
        files.next().expect("a group has a file").class()
    }
}

fn group_of<'g, 'a>(
    target: Target,
    groups: &'g mut IndexMap<String, Group<'a>>,
) -> &'g mut Group<'a> {
    groups.entry(target.class.clone()).or_insert(Group {
        target,
        old: Vec::new(),
        new: Vec::new(),
    })
}

/// A file of the candidate goes with its namesake, or else with the class that it tests.
fn place<'a>(
    file: TestFile<'a>,
    side: &Side,
    bench: &Bench,
    groups: &mut IndexMap<String, Group<'a>>,
) -> Result<()> {
    let class = file.class();
    let has_namesake = |group: &&mut Group| group.old.iter().any(|old| old.class() == class);
    if let Some(group) = groups.values_mut().find(has_namesake) {
        // Tests are named from the main file on, so both versions need the same one.
        let is_main = group.old[0].class() == class;
        group
            .new
            .insert(if is_main { 0 } else { group.new.len() }, file);
        return Ok(());
    }
    let is_only_version = groups.len() == 1 && side.test_files().len() == 1;
    let target = if is_only_version {
        None
    } else {
        side.target(file, bench)?
    };
    match target {
        Some(target) => group_of(target, groups).new.push(file),
        None => groups[0].new.push(file),
    }
    Ok(())
}

fn verify_group(
    bench: &Bench,
    group: &Group,
    old: &Side,
    new: Result<&Side, &str>,
) -> Result<Verification> {
    let load = |side: &Side, files| -> Result<_> {
        let files: &[TestFile] = files;
        Ok((
            Suite::of(files[0].source),
            side.prepare(files, &group.target, bench)?,
        ))
    };
    let candidate = match new {
        Ok(new) if !group.new.is_empty() => Ok(load(new, &group.new)?),
        Ok(_) => Err("the candidate has no test of this class"),
        Err(reason) => Err(reason),
    };
    let candidate = match &candidate {
        Ok((suite, prepared)) => Ok(bench.examine(suite, prepared)?),
        Err(reason) => Err(*reason),
    };
    if let ([], Ok(candidate)) = (&group.old[..], &candidate) {
        return verify::verify_addition(candidate);
    }
    let (suite, prepared) = load(old, &group.old)?;
    let original = bench.examine(&suite, &prepared)?;
    verify::verify_edit(&original, candidate.as_ref().map_err(|reason| *reason))
}

/// Nothing can be measured of a test file without a class under test, so only its text is compared.
fn without_class(file: TestFile, candidates: &[TestFile]) -> Verification {
    let is_changed = !candidates
        .iter()
        .any(|other| other.source.text() == file.source.text());
    let unchecked = Unchecked {
        test: file.class(),
        why: "tests no class on the class path".into(),
        is_changed,
    };
    Verification {
        verdict: if is_changed {
            Preservation::Unknown
        } else {
            Preservation::Preserved
        },
        reason: is_changed.then(|| "cannot tell the class under test; name it with --class".into()),
        unchecked: vec![unchecked],
        ..Verification::default()
    }
}
