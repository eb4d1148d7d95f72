//! Runs a suite with a probe for each candidate, on the class and on each living mutant.

use std::{collections::BTreeSet, sync::LazyLock};

use anyhow::Result;
use regex::Regex;

use super::{
    Strengthener, detected, edit,
    probes::{Place, Probe},
};
use crate::{
    analysis::{asserts::spelling::Speller, mutation::Trial, suite::Examined},
    base::terminal,
    java::symbols::Scope,
    services::{
        jvm::{check::OBSERVE, runner::ProbeValues, surroundings::ELSEWHERE, testbed::Testbed},
        session::Step,
    },
};

/// javac reports some errors only once others are gone.
const MOST_COMPILATIONS: usize = 8;

/// An assertion that held whenever the class was not mutated.
pub struct Candidate {
    pub number: usize,
    pub probe: Probe,
    pub assertion: String,
    /// The mutants on which its value differed.
    pub kills: BTreeSet<usize>,
    says_little: bool,
}

impl Candidate {
    /// It is about something that the test itself does, and says more than "not null".
    pub fn is_direct(&self) -> bool {
        self.probe.place != Place::End && !self.says_little
    }

    /// Among those that kill alike: the model's choice, then the result of the latest call.
    pub fn appeal(&self) -> impl Ord + use<> {
        (
            !self.says_little,
            self.probe.rank.map(std::cmp::Reverse),
            self.is_direct(),
            self.probe.range.start,
            usize::MAX - self.number,
        )
    }
}

/// What each probe saw on the class, and on each mutant.
#[derive(Default)]
struct Seen {
    /// The tests that passed there. The others' probes say nothing.
    tests: Vec<String>,
    usual: ProbeValues,
    /// On other days and machines.
    elsewhere: Vec<ProbeValues>,
    on_mutants: Vec<(usize, ProbeValues)>,
}

impl Strengthener<'_> {
    pub(super) fn candidates(&self, counts: &dyn Fn(usize) -> bool) -> Result<Vec<Candidate>> {
        let suite = self.original.check.suite;
        let passing = self.original.passing()?;
        if passing.is_empty() {
            return Ok(Vec::new());
        }
        let matrix = self.original.matrix()?;
        let tests = (0..suite.tests.len()).filter(|&test| matrix.tests.contains(&self.id(test)));
        let mut probes = self.probes_of(tests)?;
        let dead = detected(matrix);
        let living: Vec<_> = (0..matrix.rows.len())
            .filter(|mutant| !dead.contains(mutant) && counts(*mutant))
            .collect();
        let seen = self.observe(&mut probes, &living)?;
        Ok(self.assertions(probes, &seen))
    }

    /// Each with its number.
    fn probes_of(&self, tests: impl Iterator<Item = usize>) -> Result<Vec<(usize, Probe)>> {
        let scope = Scope::new(self.original.check.suite.source, self.symbols);
        let probes = tests.map(|test| self.probes(test, &scope));
        let probes = probes.collect::<Result<Vec<_>>>()?.concat();
        Ok(probes.into_iter().enumerate().collect())
    }

    fn assertions(&self, probes: Vec<(usize, Probe)>, seen: &Seen) -> Vec<Candidate> {
        let suite = self.original.check.suite;
        let speller = Speller::new(suite.source, &self.focals.classes);
        let candidate = |(number, probe): (usize, Probe)| {
            let usual = seen.usual.get(&number).map(String::as_str);
            let is_the_same = |other: &ProbeValues| other.get(&number).map(String::as_str) == usual;
            let is_steady =
                seen.tests.contains(&self.id(probe.test)) && seen.elsewhere.iter().all(is_the_same);
            if !is_steady {
                return None;
            }
            let (name, arguments) = assertion(&probe, usual)?;
            let says_little = usual == Some("object");
            let differs = |other: &String| {
                if says_little {
                    other == "null" || other == "thrown"
                } else {
                    Some(other.as_str()) != usual
                }
            };
            let kills = seen
                .on_mutants
                .iter()
                .filter(|(_, seen)| seen.get(&number).is_some_and(differs))
                .map(|(mutant, _)| *mutant);
            Some(Candidate {
                number,
                assertion: format!("{}({arguments});", speller.assertion(name)),
                kills: kills.collect(),
                probe,
                says_little,
            })
        };
        probes.into_iter().filter_map(candidate).collect()
    }

    /// Drops the probes that do not compile.
    fn observe(&self, probes: &mut Vec<(usize, Probe)>, mutants: &[usize]) -> Result<Seen> {
        for _ in 0..MOST_COMPILATIONS {
            let statements = probes
                .iter()
                .map(|(number, probe)| (*number, probe, statement(*number, probe)));
            let edited = edit::apply(self.original.check.suite.source.text(), statements);
            let found = self.examine(&edited.text, |probed: &Examined| {
                match &probed.checked()?.compile_errors[..] {
                    [] => probed
                        .with_trial(
                            &probed.passing()?,
                            probed.method_of_trial(),
                            |trial, testbed| run(probed, &trial, testbed, mutants),
                        )
                        .map(Ok),
                    errors => Ok(Err(edited.blamed(errors))),
                }
            })?;
            match found {
                Ok(seen) => return Ok(seen),
                Err(blamed) => probes.retain(|(number, _)| !blamed.contains(number)),
            }
        }
        Ok(Seen::default())
    }
}

fn run(suite: &Examined, trial: &Trial, testbed: &Testbed, mutants: &[usize]) -> Result<Seen> {
    let mut seen = Seen::default();
    for (test, observed) in trial.independent_tests() {
        seen.tests.push(test.to_owned());
        seen.usual.extend(observed.values.clone());
    }
    let mut runner = trial.runners.runner();
    let counter = terminal::quiet_counter("trying assertions", mutants.len());
    for &mutant in mutants {
        suite.session.gate.admit(Step::Check)?;
        counter.inc(1);
        seen.on_mutants
            .push((mutant, trial.values_on(&mut *runner, mutant)?));
    }
    drop(runner);
    for surroundings in &ELSEWHERE {
        let moved = Testbed {
            surroundings: Some(surroundings),
            ..testbed.clone()
        };
        seen.elsewhere
            .push(trial.values_alone(&suite.runners(&moved))?);
    }
    Ok(seen)
}

/// It starts a line, so that an error there is its own.
fn statement(
    number: usize,
    Probe {
        place, expression, ..
    }: &Probe,
) -> String {
    let see = format!("{OBSERVE}.see({number}, {expression});");
    let note = format!("{OBSERVE}.note({number},");
    match place {
        Place::Variable => see,
        Place::Call => format!("\n{see}"),
        Place::Unreached => format!("{note} \"reached\");"),
        Place::End => {
            format!("try {{ {see} }} catch (Throwable thrown$) {{ {note} \"thrown\"); }}")
        }
    }
}

fn assertion(probe: &Probe, observed: Option<&str>) -> Option<(&'static str, String)> {
    let actual = &probe.expression;
    if probe.place == Place::Unreached {
        return observed
            .is_none()
            .then(|| ("fail", format!("\"Expecting exception: {actual}\"")));
    }
    assertion_of(actual, observed?)
}

/// Its name and its arguments, from an observation: see `Observe.java`.
pub fn assertion_of(actual: &str, observed: &str) -> Option<(&'static str, String)> {
    static IDENTITY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[\w;]@[0-9a-f]+\b[^.]|Mock for ").unwrap());
    let (form, expected) = observed.split_once(' ').unwrap_or((observed, ""));
    Some(match form {
        _ if IDENTITY.is_match(expected) => return None,
        "equals" => ("assertEquals", format!("{expected}, {actual}")),
        "close" => ("assertEquals", format!("{expected}, {actual}, 1e-9")),
        "array" => ("assertArrayEquals", format!("{expected}, {actual}")),
        "size" => ("assertEquals", format!("{expected}, {actual}.size()")),
        "length" => ("assertEquals", format!("{expected}, {actual}.length")),
        "same" => ("assertSame", format!("{expected}, {actual}")),
        "null" => ("assertNull", actual.to_owned()),
        "true" => ("assertTrue", actual.to_owned()),
        "false" => ("assertFalse", actual.to_owned()),
        "object" => ("assertNotNull", actual.to_owned()),
        _ => return None,
    })
}
