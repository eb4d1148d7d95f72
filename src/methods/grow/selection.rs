//! Which of the proposed tests a suite gains by.

use std::{cmp::Reverse, collections::BTreeSet};

use anyhow::Result;

use super::{NewTest, Nursery, nursery::Added};
use crate::{analysis::suite::Examined, base::iter::greedy_cover, methods::strengthen::detected};

/// One look at the suite with some new tests.
enum Look {
    /// By their place. All of them, if nothing is wrong.
    Keep(BTreeSet<usize>),
    /// The suite's own tests lose something beside them, and no one of them is to blame.
    Harmful,
}

/// Is given the suite with the new tests.
type Judge<'j> = &'j dyn Fn(&Examined, &[Added]) -> Result<Look>;

/// Few of the `tests`, which kill all that the sound ones among them kill.
pub fn worth_keeping(nursery: &Nursery, tests: Vec<NewTest>) -> Result<Vec<NewTest>> {
    let original = nursery.original;
    let passing = narrow(nursery, tests, &|grown, added| {
        those_that_pass(original, grown, added)
    })?;
    let steady = narrow(nursery, passing, &those_that_pass_elsewhere)?;
    narrow(nursery, steady, &|grown, added| {
        those_that_kill(original, grown, added)
    })
}

/// Drops tests until the judge keeps all. Of harmful ones it keeps what it can of each half.
fn narrow(nursery: &Nursery, mut tests: Vec<NewTest>, judge: Judge) -> Result<Vec<NewTest>> {
    let look_at = |tests: &[NewTest]| {
        nursery.examine(tests, |grown, added| {
            // A model's statement may open or close a method.
            if added.len() == tests.len() {
                judge(grown, added)
            } else {
                Ok(Look::Harmful)
            }
        })
    };
    while !tests.is_empty() {
        match look_at(&tests)? {
            Look::Keep(kept) if kept.len() == tests.len() => break,
            Look::Keep(kept) => tests = kept.into_iter().map(|it| tests[it].clone()).collect(),
            Look::Harmful if tests.len() == 1 => tests.clear(),
            Look::Harmful => {
                let second = tests.split_off(tests.len() / 2);
                let first = narrow(nursery, tests, judge)?;
                let second = narrow(nursery, second, judge)?;
                let both = [&first[..], &second[..]].concat();
                let is_sound = matches!(look_at(&both)?, Look::Keep(it) if it.len() == both.len());
                return Ok(if is_sound { both } else { first });
            }
        }
    }
    Ok(tests)
}

fn places(tests: &[Added], is_kept: impl Fn(&Added) -> bool) -> BTreeSet<usize> {
    (0..tests.len()).filter(|&it| is_kept(&tests[it])).collect()
}

fn those_that_pass(original: &Examined, grown: &Examined, added: &[Added]) -> Result<Look> {
    let checked = grown.checked()?;
    if !checked.compile_errors.is_empty() {
        let compiling = places(added, |test| !checked.has_compile_error_in(test.node));
        let has_culprit = compiling.len() < added.len();
        return Ok(if has_culprit {
            Look::Keep(compiling)
        } else {
            Look::Harmful
        });
    }
    let passing = grown.passing()?;
    if !original.passing()?.iter().all(|it| passing.contains(it)) {
        return Ok(Look::Harmful);
    }
    Ok(Look::Keep(places(added, |test| passing.contains(&test.id))))
}

fn those_that_pass_elsewhere(grown: &Examined, added: &[Added]) -> Result<Look> {
    let ids: Vec<_> = added.iter().map(|test| test.id.clone()).collect();
    let steady = grown.passing_elsewhere(&ids)?;
    Ok(Look::Keep(places(added, |test| steady.contains(&test.id))))
}

/// A greedy cover of the mutants, in which the shorter of two equal tests wins.
fn those_that_kill(original: &Examined, grown: &Examined, added: &[Added]) -> Result<Look> {
    match those_that_pass(original, grown, added)? {
        Look::Keep(passing) if passing.len() == added.len() => {}
        fewer => return Ok(fewer),
    }
    let matrix = grown.matrix_beside(original)?;
    let killed = detected(original.matrix()?);
    if !killed.is_subset(&detected(matrix)) {
        return Ok(Look::Harmful);
    }
    let kills_of = |test: &Added| BTreeSet::from_iter(matrix.kills(&test.id));
    let kills: Vec<_> = added.iter().map(kills_of).collect();
    let size = |test: usize| added[test].node.text().len();
    let rank = |test, gain: &BTreeSet<_>| (gain.len(), Reverse(size(test)));
    Ok(Look::Keep(greedy_cover(&kills, killed, rank)))
}
