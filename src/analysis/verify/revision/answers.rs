//! Pairs what a test observed of the old main code with what its successor observes of the new. The
//! values, and even the methods, may differ between the two.

use std::collections::{HashMap, VecDeque};

use crate::{
    analysis::{
        observation::{Observation, Watched},
        verify::Members,
    },
    services::jvm::handover::{COMPLETION, COPY, RESULT, Role, THROWN},
};

/// Two levels double a step, and rounding moves a measured tolerance by less.
const SLACK: u64 = 2;

pub struct Answers<'a> {
    /// The successor, and the other new tests that have taken over any of the calls.
    pub tests: Vec<&'a Watched>,
    /// The old observations whose answers miss nothing that they did not miss.
    pub as_strict: Vec<&'a Observation>,
    pub shortfalls: Vec<Shortfall<'a>>,
}

pub struct Shortfall<'a> {
    pub observation: &'a Observation,
    change: &'a str,
    pub is_call_gone: bool,
}

/// A class, its member, the place of the hand-over, and its input where that must be the same.
type Call<'a> = ((&'a str, &'a str), &'a str, Option<&'a Option<String>>);

/// The new observations, each of which answers for one old one.
struct Pool<'a> {
    /// Each with its test, until it is taken.
    all: Vec<Option<(&'a Observation, &'a Watched)>>,
    by_call: HashMap<Call<'a>, VecDeque<usize>>,
}

impl<'a> Answers<'a> {
    /// The `others` answer only for the same call on the same input.
    pub fn find(
        old: &'a Watched,
        successor: Option<&'a Watched>,
        others: &[&'a Watched],
        members: &'a Members,
    ) -> Self {
        let mut pool = Pool::new(successor, others);
        let is_wanted = |it: &&Observation| {
            !it.noticed.is_empty()
                && (it.handover.role != Role::Incidental || !it.failing.is_empty())
        };
        let mut pairs: Vec<_> = old
            .observations
            .iter()
            .filter(is_wanted)
            .map(|it| (it, None))
            .collect();
        // The closest kind of answer goes first, for all, so that a vague one takes nothing from it.
        for keeps_input in [true, false] {
            for (wanted, answer) in pairs.iter_mut().filter(|(_, answer)| answer.is_none()) {
                let handover = &wanted.handover;
                let mut names = members.later_names(handover);
                names.insert(0, handover.member());
                let input = keeps_input.then_some(&handover.input);
                let mut calls = names.iter().flat_map(|&name| {
                    places_for(&handover.place).map(move |place| (name, place, input))
                });
                *answer = calls.find_map(|call| pool.take(&call));
            }
        }
        let mut answers = Self {
            tests: Vec::from_iter(successor),
            as_strict: Vec::new(),
            shortfalls: Vec::new(),
        };
        for (wanted, answer) in pairs {
            answers.add(wanted, answer);
        }
        answers
    }

    fn add(&mut self, wanted: &'a Observation, answer: Option<(&'a Observation, &'a Watched)>) {
        let coarsest = wanted.noticed.keys().next().map(String::as_str);
        let lost = match answer {
            Some((theirs, _)) if theirs.handover.place != wanted.handover.place => {
                coarsest.filter(|_| theirs.noticed.is_empty())
            }
            Some((theirs, _)) => {
                let is_wider = widest(theirs) > widest(wanted) + SLACK;
                let lost = wanted.lost_in_another(theirs).first().copied();
                lost.or(coarsest.filter(|_| is_wider))
            }
            None => coarsest,
        };
        self.shortfalls.extend(lost.map(|change| Shortfall {
            observation: wanted,
            change,
            is_call_gone: answer.is_none(),
        }));
        let Some((theirs, test)) = answer else { return };
        if !self.tests.iter().any(|known| std::ptr::eq(*known, test)) {
            self.tests.push(test);
        }
        let was_missed =
            |change: &String| change.starts_with(COPY) || wanted.missed.contains(change);
        // Few tests read the message of an exception that they expect.
        let expects_an_exception = theirs.handover.place == THROWN
            && wanted.handover.place != THROWN
            && theirs.noticed.len() > 1;
        if lost.is_none() && (expects_an_exception || theirs.missed.iter().all(was_missed)) {
            self.as_strict.push(wanted);
        }
    }
}

impl Shortfall<'_> {
    pub fn sentence(&self) -> String {
        let because = if self.is_call_gone {
            ", since one of those calls is gone"
        } else {
            ""
        };
        let source = self.observation.handover.source();
        format!("no longer notices {} {source}{because}", self.change)
    }
}

impl<'a> Pool<'a> {
    fn new(successor: Option<&'a Watched>, others: &[&'a Watched]) -> Self {
        let mut pool = Self {
            all: Vec::new(),
            by_call: HashMap::new(),
        };
        for (number, &test) in successor.iter().chain(others).enumerate() {
            let mut observations: Vec<_> = test.observations.iter().collect();
            // A call that the test checks goes before an equal one that only sets it up.
            observations.sort_by_key(|it| it.failing.is_empty());
            for observation in observations {
                let handover = &observation.handover;
                let any_input = (successor.is_some() && number == 0).then_some(None);
                for input in any_input.into_iter().chain([Some(&handover.input)]) {
                    let call = (handover.member(), handover.place.as_str(), input);
                    pool.by_call
                        .entry(call)
                        .or_default()
                        .push_back(pool.all.len());
                }
                pool.all.push(Some((observation, test)));
            }
        }
        pool
    }

    fn take(&mut self, call: &Call<'a>) -> Option<(&'a Observation, &'a Watched)> {
        let queue = self.by_call.get_mut(call)?;
        std::iter::from_fn(|| queue.pop_front()).find_map(|index| self.all[index].take())
    }
}

/// A call that returned may now throw, and the other way round.
fn places_for(place: &str) -> impl Iterator<Item = &str> {
    let others: &[&str] = match place {
        THROWN => &[RESULT, COMPLETION],
        RESULT | COMPLETION => &[THROWN],
        _ => &[],
    };
    std::iter::once(place).chain(others.iter().copied())
}

fn widest(observation: &Observation) -> u64 {
    observation.noticed.values().copied().max().unwrap_or(0)
}
