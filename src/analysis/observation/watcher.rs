//! Runs tests on the tapped subject: first to list what they are handed, then once for each change.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Result;
use indexmap::IndexMap;

use super::{Observation, Oracles, Watched};
use crate::java::oracle::Oracle;
use crate::services::{
    jvm::{
        handover::{Change, Changing, Handover, NULL, Observer, Role},
        runner::{Allowance, Ending, Isolation, Ran, Request, Runner, Runners, Test, Trust},
    },
    session::{Gate, Step},
};

/// A test may use this much processor time on a change, and `SLOWDOWN` times its usual time.
const ALLOWANCE: Duration = Duration::from_secs(1);
const SLOWDOWN: u32 = 3;

pub struct Watcher<'a> {
    pub runners: &'a dyn Runners,
    pub gate: &'a Gate,
    /// The tapped suite and the tapped subject.
    pub overlays: &'a [PathBuf],
    pub class_under_test: &'a str,
    /// The folder of the suite's class files.
    pub suite: &'a Path,
    pub oracles: &'a Oracles,
    /// The tests start an application, so all runs share one JVM, and each notice is confirmed there.
    pub keeps_its_jvm: bool,
}

/// Some tests that are run together again and again, in the same way.
struct Runs<'r> {
    watcher: &'r Watcher<'r>,
    runner: &'r mut dyn Runner,
    tests: Vec<Test<'r>>,
    isolation: Isolation,
    /// See [`Request::is_trusted`]. Then [`Runs::passes`] shows whether a run has left a trace.
    is_trusted: bool,
    /// Those that the tests execute, each with the site from which it fails.
    oracles: Vec<(&'r str, &'r Oracle)>,
    /// The sites from which the last change that was noticed failed the tests.
    failing_sites: BTreeSet<String>,
}

#[derive(Debug, PartialEq)]
enum Reaction {
    Noticed,
    Missed,
    /// The change could not be made, which says nothing of the test.
    NotMade,
}

impl Watcher<'_> {
    /// What the tests are handed when they run together; `None` if they cannot be watched.
    pub fn list(&self, runner: &mut dyn Runner, tests: &[&str]) -> Result<Option<Vec<Handover>>> {
        self.runs(runner, tests, Isolation::Restored).start()
    }

    /// Tries the changes of the `wanted` hand-overs. `None` if the tests cannot be watched.
    pub fn watch(
        &self,
        runner: &mut dyn Runner,
        tests: &[&str],
        wanted: impl Fn(&Handover) -> bool,
    ) -> Result<Option<Watched>> {
        let mut runs = self.runs(runner, tests, Isolation::Restored);
        let Some(mut handovers) = runs.start()? else {
            return Ok(None);
        };
        // They stay in the list, since hand-overs name each other by their places in it.
        for unwanted in handovers.iter_mut().filter(|handover| !wanted(handover)) {
            forget(unwanted);
        }
        let mut observations = runs.try_all(&handovers)?;
        // A run that failed half-way may have left something that fails all later ones.
        while !runs.passes()? {
            if !runs.isolate_further() {
                return Ok(None);
            }
            observations = runs.try_all(&handovers)?;
        }
        Ok(Some(Watched {
            observations,
            oracles: runs.oracles.iter().map(|&(_, it)| it.clone()).collect(),
            needs_own_jvm: runs.isolation == Isolation::Jvm,
        }))
    }

    /// Whether the tests notice this change each of so many times, with their classes loaded anew.
    pub fn confirms(
        &self,
        runner: &mut dyn Runner,
        (tests, watched): (&[&str], &Watched),
        (observation, change): (&Observation, &str),
        times: usize,
    ) -> Result<bool> {
        if self.keeps_its_jvm {
            return Ok(true);
        }
        let isolation = if watched.needs_own_jvm {
            Isolation::Jvm
        } else {
            Isolation::Loader
        };
        let mut runs = self.runs(runner, tests, isolation);
        let level = observation.noticed[change];
        for _ in 0..times {
            if runs.react(&observation.handover, change, level)? != Reaction::Noticed {
                return Ok(false);
            }
        }
        runs.passes()
    }

    fn runs<'r>(
        &'r self,
        runner: &'r mut dyn Runner,
        tests: &[&'r str],
        isolation: Isolation,
    ) -> Runs<'r> {
        let test = |&name| Test {
            name,
            allowance: Allowance::of_time(self.runners.test_timeout()),
            is_direct: false,
        };
        Runs {
            watcher: self,
            runner,
            tests: tests.iter().map(test).collect(),
            isolation: if self.keeps_its_jvm {
                Isolation::Jvm
            } else {
                isolation
            },
            is_trusted: self.keeps_its_jvm,
            oracles: Vec::new(),
            failing_sites: BTreeSet::new(),
        }
    }
}

impl Runs<'_> {
    /// Finds the quickest way in which the tests pass twice and are handed the same both times.
    fn start(&mut self) -> Result<Option<Vec<Handover>>> {
        if self.watcher.keeps_its_jvm {
            // The application's start makes calls that no later run makes.
            self.record()?;
        }
        let mut first = self.record()?;
        while first.is_none() && self.isolation != Isolation::Jvm {
            self.isolate_further();
            first = self.record()?;
        }
        let Some(first) = first else { return Ok(None) };
        let is_the_same = |second: &Option<Ran>| {
            second
                .as_ref()
                .is_some_and(|it| have_same_calls(&first, it))
        };
        self.call_directly(self.isolation == Isolation::Restored);
        let mut second = self.record()?;
        if !is_the_same(&second) {
            self.isolate_further();
            second = self.record()?;
        }
        let Some(second) = second else {
            return Ok(None);
        };
        for test in &mut self.tests {
            let usual = first.tests.get(test.name).map(|it| it.time);
            test.allowance = Allowance::of_time(ALLOWANCE + usual.unwrap_or_default() * SLOWDOWN);
        }
        self.oracles = self.watcher.oracles.executed(&first.sites);
        Ok(Some(steady_part(first, &second)))
    }

    /// Returns false if each run has a new JVM already.
    fn isolate_further(&mut self) -> bool {
        self.call_directly(false);
        (self.isolation, self.is_trusted) = match (self.isolation, self.is_trusted) {
            (Isolation::Restored, is_trusted) => (Isolation::Loader, is_trusted),
            (Isolation::Loader, _) => (Isolation::Jvm, true),
            (Isolation::Jvm, true) if !self.watcher.keeps_its_jvm => (Isolation::Jvm, false),
            (Isolation::Jvm, _) => return false,
        };
        if self.isolation == Isolation::Jvm {
            self.runner.retire();
        }
        true
    }

    fn call_directly(&mut self, is_direct: bool) {
        for test in &mut self.tests {
            test.is_direct = is_direct;
        }
    }

    /// `None` unless the tests pass, in sight of the tap. A runner with a class loader of its own
    /// can hide them from it.
    fn record(&mut self) -> Result<Option<Ran>> {
        let ran = self.run(None)?;
        let is_in_sight = has_begun_any_body(&ran) || !ran.handovers.is_empty();
        Ok((self.all_passed(&ran) && is_in_sight).then_some(ran))
    }

    fn passes(&mut self) -> Result<bool> {
        let ran = self.run(None)?;
        Ok(self.all_passed(&ran))
    }

    fn try_all(&mut self, handovers: &[Handover]) -> Result<Vec<Observation>> {
        let mut observations = Vec::new();
        let mut noticed_at_site = HashMap::<&str, IndexMap<String, u64>>::new();
        for handover in handovers {
            let mut observation = self.try_changes(handover)?;
            let earlier = noticed_at_site.entry(&handover.site).or_default();
            if handover.changes.is_empty() && !handover.site.is_empty() {
                observation.is_inferred = true;
                observation.noticed = earlier.clone();
            } else {
                earlier.extend(observation.noticed.clone());
            }
            observations.push(observation);
        }
        self.find_relative(&mut observations)?;
        Ok(observations)
    }

    fn try_changes(&mut self, handover: &Handover) -> Result<Observation> {
        let mut observation = Observation {
            handover: handover.clone(),
            ..Observation::default()
        };
        for change in &handover.changes {
            if change.is_last_resort && observation.noticed.keys().any(|it| it != NULL) {
                continue;
            }
            if observation.missed.contains(&change.refines) {
                observation.missed.insert(change.name.clone());
                continue;
            }
            let level = match self.react(handover, &change.name, 1)? {
                Reaction::Noticed => Some(1),
                Reaction::Missed => self.smallest_level(handover, change)?,
                Reaction::NotMade => continue,
            };
            let Some(level) = level else {
                observation
                    .missed
                    .extend((!change.is_last_resort).then(|| change.name.clone()));
                continue;
            };
            if self.watcher.keeps_its_jvm
                && self.react(handover, &change.name, level)? != Reaction::Noticed
            {
                continue;
            }
            observation.noticed.insert(change.name.clone(), level);
            for (index, (site, _)) in self.oracles.iter().enumerate() {
                if self.failing_sites.contains(*site) {
                    let changes = observation.failing.entry(index).or_default();
                    changes.insert(change.name.clone());
                }
            }
        }
        Ok(observation)
    }

    /// Measures a bound or a tolerance, of a change that is missed at level 1.
    fn smallest_level(&mut self, handover: &Handover, change: &Change) -> Result<Option<u64>> {
        let mut notices = |level| -> Result<bool> {
            Ok(matches!(
                self.react(handover, &change.name, level)?,
                Reaction::Noticed
            ))
        };
        if change.levels <= 1 || !notices(change.levels)? {
            return Ok(None);
        }
        let mut missed = 1;
        let mut noticed = change.levels;
        while noticed - missed > 1 {
            let middle = missed.midpoint(noticed);
            if notices(middle)? {
                noticed = middle;
            } else {
                missed = middle;
            }
        }
        Ok(Some(noticed))
    }

    /// `assertEquals(a.size(), b.size())` notices a change to either answer, but not one to both.
    fn find_relative(&mut self, observations: &mut [Observation]) -> Result<()> {
        let mut equal_answers = IndexMap::<_, Vec<usize>>::new();
        for (index, observation) in observations.iter().enumerate() {
            let Handover {
                method,
                place,
                value,
                role,
                ..
            } = observation.handover.clone();
            if role == Role::Body && !observation.is_inferred && !observation.noticed.is_empty() {
                equal_answers
                    .entry((method, place, value))
                    .or_default()
                    .push(index);
            }
        }
        for group in equal_answers.values().filter(|group| group.len() > 1) {
            let first = &observations[group[0]];
            let mut together = first.handover.clone();
            let calls = |&index: &usize| observations[index].handover.calls.clone();
            together.calls = group.iter().flat_map(calls).collect();
            let (change, &level) = first.noticed.first().expect("it notices something");
            if matches!(self.react(&together, change, level)?, Reaction::Missed) {
                for &index in group {
                    observations[index].is_relative = true;
                }
            }
        }
        Ok(())
    }

    /// A test that ends at an assumption has not failed, and so has noticed nothing.
    fn react(&mut self, handover: &Handover, change: &str, level: u64) -> Result<Reaction> {
        let changing = Some(handover.changing(change, level));
        let mut ran = self.run(changing)?;
        // A busy machine can cause a time-out, and an earlier run a crash.
        if ran.refusal.is_some() || ran.worst_ending() >= Some(Ending::TimedOut) {
            let request = Request {
                isolation: Isolation::Jvm,
                is_trusted: false,
                is_confirmation: true,
                ..request(self.watcher, &self.tests, changing)
            };
            ran = self.runner.run(&request)?;
        }
        Ok(if !ran.has_changed || ran.harness_failure.is_some() {
            Reaction::NotMade
        } else if ran.worst_ending() >= Some(Ending::Failed) {
            self.failing_sites = ran.sites;
            Reaction::Noticed
        } else {
            Reaction::Missed
        })
    }

    fn run(&mut self, change: Option<Changing>) -> Result<Ran> {
        self.watcher.gate.admit(Step::Check)?;
        let ran = self.runner.run(&Request {
            isolation: self.isolation,
            is_trusted: self.is_trusted,
            ..request(self.watcher, &self.tests, change)
        })?;
        if ran.needs() == Some(Trust::Full) {
            self.is_trusted = true;
            return self.run(change);
        }
        // Or else each run would cost a JVM.
        self.is_trusted |= change.is_none() && ran.leaves_threads();
        Ok(ran)
    }

    fn all_passed(&self, ran: &Ran) -> bool {
        self.tests.iter().all(|test| ran.passed(test.name))
    }
}

fn request<'a>(
    watcher: &'a Watcher,
    tests: &'a [Test],
    change: Option<Changing<'a>>,
) -> Request<'a> {
    Request {
        overlays: watcher.overlays,
        tests,
        keeps_order: true,
        observer: Some(Observer {
            class_under_test: watcher.class_under_test,
            suite: watcher.suite,
            change,
        }),
        ..Request::default()
    }
}

fn has_begun_any_body(ran: &Ran) -> bool {
    ran.tests.values().any(|test| test.has_begun_body)
}

fn is_same_call(one: &Handover, other: &Handover) -> bool {
    one.is_of_same_method(other) && one.calls == other.calls
}

fn have_same_calls(first: &Ran, second: &Ran) -> bool {
    let mut pairs = first.handovers.iter().zip(&second.handovers);
    first.handovers.len() == second.handovers.len()
        && pairs.all(|(one, other)| is_same_call(one, other))
}

/// The first run's hand-overs, without what differs in the second: a time, say, or a random number.
fn steady_part(first: Ran, second: &Ran) -> Vec<Handover> {
    let again: HashMap<_, _> = second
        .handovers
        .iter()
        .map(|it| ((&it.method, &it.place, &it.calls), it))
        .collect();
    let marks_no_body = !has_begun_any_body(&first);
    let mut handovers = first.handovers;
    for handover in &mut handovers {
        if marks_no_body && handover.role == Role::Fixture {
            handover.role = Role::Body;
        }
        let key = (&handover.method, &handover.place, &handover.calls);
        let Some((input, value)) = again
            .get(&key)
            .map(|it| (it.input.clone(), it.value.clone()))
        else {
            forget(handover);
            continue;
        };
        handover.input.take_if(|own| Some(&*own) != input.as_ref());
        handover.value.take_if(|own| Some(&*own) != value.as_ref());
    }
    handovers
}

/// No change is tried on it, and nothing is inferred for it.
fn forget(handover: &mut Handover) {
    handover.changes.clear();
    handover.site.clear();
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::process::Slots;

    /// It ends each run as the next of these says: how the test ends, and whether it was changed.
    struct Scripted(Vec<(Ending, bool)>);

    impl Runner for Scripted {
        fn run(&mut self, _: &Request) -> Result<Ran> {
            let (ending, has_changed) = self.0.remove(0);
            let mut ran = Ran {
                has_changed,
                ..Ran::default()
            };
            ran.tests.entry("A#a".into()).or_default().ending = ending;
            Ok(ran)
        }

        fn retire(&mut self) {}
    }

    impl Runners for Slots {
        fn runner(&self) -> Box<dyn Runner + '_> {
            Box::new(Scripted(Vec::new()))
        }

        fn slots(&self) -> &Slots {
            self
        }

        fn test_timeout(&self) -> Duration {
            ALLOWANCE
        }
    }

    fn reaction_to(script: &[(Ending, bool)]) -> Reaction {
        let watcher = Watcher {
            runners: &Slots::new(0),
            gate: &Gate::new(None),
            overlays: &[],
            class_under_test: "S",
            suite: Path::new(""),
            oracles: &Oracles::default(),
            keeps_its_jvm: false,
        };
        let mut runner = Scripted(script.to_vec());
        let mut runs = watcher.runs(&mut runner, &["A#a"], Isolation::Restored);
        runs.react(&Handover::default(), "a change", 1).unwrap()
    }

    #[test]
    fn a_stop_is_a_notice_only_if_the_change_was_made_and_the_stop_repeats() {
        use Ending::{Crashed, Passed, Spun, TimedOut};
        assert_eq!(reaction_to(&[(Spun, true)]), Reaction::Noticed);
        assert_eq!(reaction_to(&[(Spun, false)]), Reaction::NotMade);
        assert_eq!(reaction_to(&[(Crashed, false); 2]), Reaction::NotMade);
        assert_eq!(reaction_to(&[(TimedOut, true); 2]), Reaction::Noticed);
        assert_eq!(
            reaction_to(&[(TimedOut, true), (Passed, true)]),
            Reaction::Missed
        );
    }
}
