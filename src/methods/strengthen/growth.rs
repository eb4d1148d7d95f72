//! New tests for the mutants that a suite lets live. The suite's own tests stay as they are.
//!
//! Invariant: a new test stays only if it passes among the others and in other surroundings, and kills
//! a mutant that nothing killed before.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use fastrand::Rng;

use super::{
    Strengthener, detected,
    observation::Candidate,
    probes::Place,
    variants::{Body, Varying},
};
use crate::{
    analysis::{mutation::Matrix, suite::Examined},
    java::{self, Method, Node, Source, Suite, test_id},
    methods::prune,
    services::jvm::test_result::TestOutcome,
};

/// Counts and no clock bound the work, so that a replay grows the same tests.
const MOST_ROUNDS: usize = 4;
const TRIES_IN_A_ROUND: usize = 150;
/// javac reports some errors only once others are gone.
const MOST_COMPILATIONS: usize = 4;
const MOCKED: &str = "org.evosuite.runtime.mock.";

impl Strengthener<'_> {
    /// Returns the suite with its new tests, and how many those are. `class` is the source under test.
    pub fn grow(&self, class: Option<&Source>) -> Result<(String, u64)> {
        let own = self.original.check.suite;
        let mut text = own.source.text().to_owned();
        let mut tried = HashSet::new();
        let mut random = Rng::with_seed(1);
        for _ in 0..MOST_ROUNDS {
            let grown = self.examine(&text, |current| {
                if current.passing()?.is_empty() {
                    return Ok(None);
                }
                let matrix = current.matrix_beside(self.original)?;
                let dead = detected(matrix);
                let living: Vec<_> = (0..matrix.rows.len())
                    .filter(|it| !dead.contains(it))
                    .collect();
                let varying = Varying {
                    suite: current.check.suite,
                    class_name: &current.check.target.class,
                    living: &living,
                    matrix,
                    class,
                };
                let bodies = varying.draw(TRIES_IN_A_ROUND, &mut tried, &mut random);
                let promising = self.promising(bodies, &living)?;
                with_those_that_kill(current, promising)
            })?;
            match grown {
                Some(grown) => text = grown,
                None => break,
            }
        }
        let count = Suite::of(&Source::parse(&text)?).tests.len() - own.tests.len();
        Ok((text, count as u64))
    }

    /// Few of the `bodies`, with the assertions by which they would kill all that any of them can.
    fn promising(&self, bodies: Vec<Body>, living: &[usize]) -> Result<Vec<Body>> {
        let Some(text) = self.that_run(bodies)? else {
            return Ok(Vec::new());
        };
        self.examine(&text, |trial| {
            let tries = Strengthener {
                original: trial,
                ..*self
            };
            let (candidates, mut steady) = tries.try_on(living)?;
            let mut killed = BTreeSet::new();
            let mut chosen = Vec::new();
            loop {
                let plans = steady.iter().filter_map(|(&test, own)| {
                    let (assertions, kills) =
                        assertions_for(test, &candidates, own - &killed, &killed)?;
                    Some((test, assertions, kills))
                });
                let size = |test: usize| trial.check.suite.tests[test].node.text().len();
                let best = plans
                    .max_by_key(|(test, _, kills)| (kills.len(), std::cmp::Reverse(size(*test))));
                let Some((test, assertions, kills)) = best else {
                    break;
                };
                steady.remove(&test);
                killed.extend(kills);
                chosen.extend(assertions);
            }
            chosen.sort_by_key(|it| it.number);
            let asserted = Source::parse(tries.with(&chosen).text)?;
            let tests = Suite::of(&asserted).tests;
            let kept: BTreeSet<_> = chosen.iter().map(|it| it.probe.test).collect();
            let body = |&test: &usize| {
                tests[test]
                    .statements()
                    .map(|it| it.text().to_owned())
                    .collect()
            };
            Ok(kept.iter().map(body).collect())
        })
    }

    /// A suite of those bodies that compile. One whose last call throws gets a `catch` for that.
    fn that_run(&self, mut bodies: Vec<Body>) -> Result<Option<String>> {
        let own = self.original.check.suite;
        let frame = Source::parse(prune::without(own.source.text(), &nodes_of(&own.tests)))?;
        let frame = Suite::of(&frame);
        let mut has_run = false;
        for _ in 0..MOST_COMPILATIONS {
            if bodies.is_empty() {
                break;
            }
            let text = with_tests(&frame, own, &bodies);
            let is_ready = self.examine(&text, |trial| {
                let checked = trial.checked()?;
                let tests = &trial.check.suite.tests;
                if !checked.compile_errors.is_empty() {
                    let mut broken = tests
                        .iter()
                        .map(|test| checked.has_compile_error_in(test.node));
                    bodies.retain(|_| broken.next() == Some(false));
                    return Ok(false);
                }
                if has_run || checked.failure().is_none() {
                    return Ok(true);
                }
                has_run = true;
                let mended = std::mem::take(&mut bodies)
                    .into_iter()
                    .zip(tests)
                    .filter_map(|(body, test)| {
                        let result = checked.tests.iter().find(|it| it.test == test.name())?;
                        match result.result {
                            TestOutcome::Passed => Some(body),
                            TestOutcome::Failed => catching(body, result.message.as_deref()?),
                            _ => None,
                        }
                    });
                bodies = mended.collect();
                Ok(false)
            })?;
            if is_ready {
                return Ok(Some(text));
            }
        }
        Ok(None)
    }
}

/// The assertions of one test that add to its `own` kills, and all that it then kills. It gets one in
/// any case, and a `fail` for an exception that it expects.
fn assertions_for<'c>(
    test: usize,
    candidates: &'c [Candidate],
    own: BTreeSet<usize>,
    killed: &BTreeSet<usize>,
) -> Option<(Vec<&'c Candidate>, BTreeSet<usize>)> {
    let all = || candidates.iter().filter(|it| it.probe.test == test);
    let mut chosen: Vec<_> = all()
        .filter(|it| it.probe.place == Place::Unreached)
        .collect();
    let mut kills = own;
    kills.extend(chosen.iter().flat_map(|it| it.kills.difference(killed)));
    loop {
        let gain = |it: &Candidate| {
            it.kills
                .difference(killed)
                .filter(|it| !kills.contains(it))
                .count()
        };
        let best = all().max_by_key(|it| {
            (
                gain(it),
                it.is_direct(),
                it.probe.place != Place::End,
                it.appeal(),
            )
        })?;
        if gain(best) == 0 && !chosen.is_empty() {
            return (!kills.is_empty()).then_some((chosen, kills));
        }
        kills.extend(best.kills.difference(killed));
        chosen.push(best);
    }
}

/// `None` unless the `message` names an exception that the last statement can be made to expect. A
/// null or an index that the test gave by chance is no behaviour to hold the class to.
fn catching(mut body: Body, message: &str) -> Option<Body> {
    let thrown = message.split(':').next()?.trim();
    let thrown = match thrown.strip_prefix(MOCKED) {
        Some(mocked) => mocked.replace(".Mock", "."),
        None => thrown.replace('$', "."),
    };
    let by_chance = [
        "NullPointer",
        "ArrayIndexOutOf",
        "ClassCast",
        "NegativeArraySize",
        "org.evosuite",
    ];
    if !thrown.ends_with("Exception") || by_chance.iter().any(|it| thrown.contains(it)) {
        return None;
    }
    let name = thrown
        .strip_prefix("java.lang.")
        .filter(|it| !it.contains('.'))
        .unwrap_or(&thrown);
    let last = body.pop()?;
    let call = match last.split_once(" = ") {
        Some((declared, value)) if !declared.contains(['(', '"']) => value,
        _ => &last,
    };
    body.push(format!(
        "try {{\n        {call}\n      }} catch({name} e) {{\n        // Expected\n      }}"
    ));
    Some(body)
}

/// The `current` suite with those of the bodies that kill something new. `None` if that gains nothing,
/// or costs a test or a kill.
fn with_those_that_kill(current: &Examined, mut bodies: Vec<Body>) -> Result<Option<String>> {
    let suite = current.check.suite;
    let dead = detected(current.matrix()?);
    while !bodies.is_empty() {
        let text = with_tests(suite, suite, &bodies);
        let count = bodies.len();
        let is_sound = super::examine(current, &text, |grown| {
            let passing = grown.passing()?;
            if !current.passing()?.iter().all(|it| passing.contains(it)) {
                return Ok(false);
            }
            let matrix = grown.matrix_beside(current)?;
            let mut killed = dead.clone();
            let mut new_tests = grown.check.suite.tests[suite.tests.len()..].iter();
            bodies.retain(|_| {
                let before = killed.len();
                killed.extend(
                    new_tests
                        .next()
                        .map(|it| kills_of(matrix, *it))
                        .unwrap_or_default(),
                );
                killed.len() > before
            });
            Ok(dead.is_subset(&detected(matrix)))
        })?;
        if !is_sound {
            break;
        } else if bodies.len() == count {
            return Ok(Some(text));
        }
    }
    Ok(None)
}

pub fn kills_of(matrix: &Matrix, test: Method) -> BTreeSet<usize> {
    let id = matrix
        .tests
        .iter()
        .find(|id| test_id::method(id) == test.name());
    id.into_iter().flat_map(|id| matrix.kills(id)).collect()
}

pub fn nodes_of<'a>(tests: &[Method<'a>]) -> Vec<Node<'a>> {
    tests.iter().map(|it| it.node).collect()
}

/// Adds tests at the end of a suite's class, numbered on from those of `like` and with its time-out.
fn with_tests(suite: &Suite, like: &Suite, bodies: &[Body]) -> String {
    let annotations = like
        .tests
        .iter()
        .filter_map(|it| it.node.annotation(&["Test"]));
    let mut annotations = annotations
        .map(Node::text)
        .filter(|it| !it.contains("expected"));
    let annotation = annotations.next().unwrap_or("@Test");
    let taken: HashSet<_> = like.source.methods().map(Method::name).collect();
    let names = (like.tests.len()..).map(|number| format!("test{number:02}"));
    let mut added = String::new();
    for (body, name) in bodies
        .iter()
        .zip(names.filter(|it| !taken.contains(it.as_str())))
    {
        let statements: String = body.iter().map(|it| format!("      {it}\n")).collect();
        added += &format!(
            "\n  {annotation}\n  public void {name}()  throws Throwable  {{\n{statements}  }}\n"
        );
    }
    let end = suite.main_class().map_or(0, |class| class.range().end - 1);
    java::edited(suite.source.text(), &[(end..end, added)])
}
