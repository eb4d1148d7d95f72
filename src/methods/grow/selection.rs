//! Which of the proposed tests a suite gains by.

use std::{cmp::Reverse, collections::BTreeSet};

use anyhow::Result;

use super::{NewTest, with_tests};
use crate::{
    analysis::suite::Examined,
    java::{Method, test_id},
    methods::strengthen::{detected, examine, kills_of},
};

/// One look at the suite with some new tests.
enum Look {
    /// By their place. All of them, if nothing is wrong.
    Keep(BTreeSet<usize>),
    /// The suite's own tests lose something beside them, and no one of them is to blame.
    Harmful,
}

/// Few of the `tests`, which kill all that the sound ones among them kill.
pub fn worth_keeping(original: &Examined, tests: Vec<NewTest>) -> Result<Vec<NewTest>> {
    let passing = narrow(original, tests, &those_that_pass)?;
    let whole = those_that_reach_their_end(original, passing)?;
    let steady = narrow(original, whole, &|_, grown, _| {
        those_that_pass_elsewhere(original, grown)
    })?;
    narrow(original, steady, &those_that_kill)
}

type Judge<'j> = &'j dyn Fn(&Examined, &Examined, &[NewTest]) -> Result<Look>;

/// Drops tests until the judge keeps all. Of harmful ones it keeps what it can of each half.
fn narrow(original: &Examined, mut tests: Vec<NewTest>, judge: Judge) -> Result<Vec<NewTest>> {
    let look_at = |tests: &[NewTest]| {
        let text = with_tests(original.check.suite, tests);
        examine(original, &text, |grown| judge(original, grown, tests))
    };
    while !tests.is_empty() {
        match look_at(&tests)? {
            Look::Keep(kept) if kept.len() == tests.len() => break,
            Look::Keep(kept) => tests = kept.into_iter().map(|it| tests[it].clone()).collect(),
            Look::Harmful if tests.len() == 1 => tests.clear(),
            Look::Harmful => {
                let second = tests.split_off(tests.len() / 2);
                let first = narrow(original, tests, judge)?;
                let second = narrow(original, second, judge)?;
                let both = [&first[..], &second[..]].concat();
                let is_sound = matches!(look_at(&both)?, Look::Keep(it) if it.len() == both.len());
                return Ok(if is_sound { both } else { first });
            }
        }
    }
    Ok(tests)
}

fn new_tests<'a>(original: &Examined, grown: &Examined<'a>) -> &'a [Method<'a>] {
    let all = &grown.check.suite.tests;
    &all[original.check.suite.tests.len().min(all.len())..]
}

fn id_of(test: Method, suite: &Examined) -> String {
    test_id::of_declared(suite.check.suite.source, test).unwrap_or_default()
}

fn places(tests: &[Method], is_kept: impl Fn(Method) -> bool) -> BTreeSet<usize> {
    (0..tests.len()).filter(|&it| is_kept(tests[it])).collect()
}

fn those_that_pass(original: &Examined, grown: &Examined, tests: &[NewTest]) -> Result<Look> {
    let added = new_tests(original, grown);
    let checked = grown.checked()?;
    if added.len() != tests.len() {
        return Ok(Look::Harmful);
    } else if !checked.compile_errors.is_empty() {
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
    Ok(Look::Keep(places(added, |test| {
        passing.contains(&id_of(test, grown))
    })))
}

/// EvoSuite's runner lets a test pass that it has cut short, whose assertions may then be false.
fn those_that_reach_their_end(original: &Examined, tests: Vec<NewTest>) -> Result<Vec<NewTest>> {
    if tests.is_empty() || original.check.scaffolding.is_none() {
        return Ok(tests);
    }
    let doomed: Vec<_> = tests.iter().map(NewTest::failing_at_its_end).collect();
    let text = with_tests(original.check.suite, &doomed);
    examine(original, &text, |grown| {
        let passing = grown.passing()?;
        let pairs = tests.into_iter().zip(new_tests(original, grown));
        let failed = pairs.filter(|(_, doomed)| !passing.contains(&id_of(**doomed, grown)));
        Ok(failed.map(|(test, _)| test).collect())
    })
}

fn those_that_pass_elsewhere(original: &Examined, grown: &Examined) -> Result<Look> {
    let added = new_tests(original, grown);
    let ids: Vec<_> = added.iter().map(|&test| id_of(test, grown)).collect();
    let steady = grown.passing_elsewhere(&ids)?;
    Ok(Look::Keep(places(added, |test| {
        steady.contains(&id_of(test, grown))
    })))
}

/// A greedy cover of the mutants, in which the shorter of two equal tests wins.
fn those_that_kill(original: &Examined, grown: &Examined, tests: &[NewTest]) -> Result<Look> {
    match those_that_pass(original, grown, tests)? {
        Look::Keep(passing) if passing.len() == tests.len() => {}
        fewer => return Ok(fewer),
    }
    let matrix = grown.matrix_beside(original)?;
    let mut killed = detected(original.matrix()?);
    if !killed.is_subset(&detected(matrix)) {
        return Ok(Look::Harmful);
    }
    let added = new_tests(original, grown).iter();
    let kills: Vec<_> = added.map(|&test| kills_of(matrix, test)).collect();
    let mut kept = BTreeSet::new();
    loop {
        let gain = |test: usize| kills[test].difference(&killed).count();
        let best = (0..kills.len()).max_by_key(|&it| (gain(it), Reverse(tests[it].size())));
        let Some(best) = best.filter(|&it| gain(it) > 0) else {
            return Ok(Look::Keep(kept));
        };
        killed.extend(&kills[best]);
        kept.insert(best);
    }
}
