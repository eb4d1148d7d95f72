//! The tests that a branch adds, and that check nothing.

use std::collections::HashSet;

use anyhow::Result;

use super::{batch::place_of, project::TestCode};
use crate::{
    analysis::mutation::{Mutated, TestPlace},
    engine::commands::bench::Bench,
    java::{Method, Suite, test_id},
    services::work_tree::Changes,
    subjects::build::test_code::SourceFile,
};

pub fn idle(
    bench: &Bench,
    test_code: &[TestCode],
    changes: &Changes,
    mutated: &Mutated,
) -> Result<Vec<(String, TestPlace)>> {
    let killers = mutated.all().flat_map(|(_, fate)| fate.killers());
    let killers: HashSet<_> = killers.map(|test| mutated.test(test)).collect();
    let mut idle = Vec::new();
    for tests in test_code {
        for file in tests
            .classes()
            .filter(|it| changes.files.contains_key(&it.path))
        {
            let mut added = added_to(file, changes, tests)?;
            added
                .retain(|test| tests.is_run_by_the_build(test) && !killers.contains(test.as_str()));
            if added.is_empty() {
                continue;
            }
            let Some(target) = bench.target_in(tests.module, &file.source)? else {
                continue;
            };
            let prepared = bench.prepare_version(&tests.version, &[&file.source], target)?;
            let (suite, prepared) = prepared.expect("it has a class");
            let examined = bench.examine(&suite, &prepared)?;
            let passing = examined.passing()?;
            added.retain(|test| passing.contains(test));
            for test in examined.idle_among(&added)? {
                idle.push((test.clone(), place_of(&test, file)));
            }
        }
    }
    Ok(idle)
}

/// A test that has only a new name is not among them.
fn added_to(file: &SourceFile, changes: &Changes, tests: &TestCode) -> Result<Vec<String>> {
    let read = |content| SourceFile::read(file.path.clone(), content, &tests.module.encoding);
    let earlier = changes.earlier_version(&file.path).map(read).transpose()?;
    let earlier = earlier
        .as_ref()
        .map(|it| Suite::of(&it.source).tests)
        .unwrap_or_default();
    let is_new = |test: &Method| {
        !earlier.iter().any(|old| {
            let bodies = old.body().zip(test.body());
            old.name() == test.name() || bodies.is_some_and(|(old, new)| old.reads_like(new))
        })
    };
    let id = |test: Method| test_id::of_declared(&file.source, test);
    let tests = Suite::of(&file.source).tests.into_iter();
    Ok(tests.filter(is_new).filter_map(id).collect())
}
