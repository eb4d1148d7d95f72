//! One suite, and what can be found out about it. Each answer is computed when first wanted.
//! It never compares two suites.

pub mod achieved;
pub mod declarations;
mod elsewhere;
pub mod inputs;
pub mod mutating;
pub mod reruns;
pub mod runtime;
pub mod watching;

use std::{
    cell::OnceCell,
    collections::{BTreeSet, HashSet},
    path::PathBuf,
    rc::Rc,
};

use anyhow::Result;
use indexmap::IndexMap;

use self::declarations::{Declarations, file_name};
pub use self::{achieved::Totals, inputs::SuiteInput};
use crate::{
    analysis::{
        mutation::{self, Baseline, Matrix, Observed, Trial},
        observation::Oracles,
        verify::Loss,
    },
    base::once::once,
    java::{Method, Source, Suite, symbols, test_id},
    services::{
        jvm::{
            Jvm,
            check::{Built, Check, Checked},
            runner::{Isolation, Jvms},
            test_result::{TestOutcome, TestResult},
            testbed::Testbed,
            tools::{
                fingerprint::Fingerprint,
                pit::{Mutants, Weaving},
            },
        },
        session::{Session, Step},
    },
};

pub struct Examined<'a> {
    /// The one that fits the class under test.
    pub jvm: &'a Jvm,
    pub check: Check<'a>,
    pub session: &'a Session,
    checked: OnceCell<Checked>,
    /// The classes whose mutants count.
    pub mutated: Vec<String>,
    /// In a view of some of the tests, all that pass. The others still run beside them.
    all_passing: Option<Vec<String>>,
    // These six are shared with a view of some of the tests.
    built: Rc<OnceCell<Built>>,
    /// The same, with tests that say when their bodies begin.
    marked: Rc<OnceCell<Testbed>>,
    pub tapped: Rc<OnceCell<[PathBuf; 2]>>,
    declarations: Rc<OnceCell<Declarations>>,
    oracles: Rc<OnceCell<Oracles>>,
    fingerprint: Rc<OnceCell<Fingerprint>>,
    coverage: OnceCell<Baseline>,
    pub matrix: OnceCell<Matrix>,
    pub is_only_watched: bool,
}

impl<'a> Examined<'a> {
    pub fn new(session: &'a Session, check: Check<'a>) -> Result<Self> {
        Ok(Self {
            jvm: check.fitting(&session.jvm)?,
            check,
            session,
            checked: OnceCell::new(),
            mutated: vec![check.target.class.clone()],
            all_passing: None,
            built: Rc::default(),
            marked: Rc::default(),
            tapped: Rc::default(),
            declarations: Rc::default(),
            oracles: Rc::default(),
            fingerprint: Rc::default(),
            coverage: OnceCell::new(),
            matrix: OnceCell::new(),
            is_only_watched: false,
        })
    }

    /// On the mutants of these classes, in place of its target's.
    pub fn mutating(self, classes: Vec<String>) -> Self {
        Self {
            mutated: classes,
            ..self
        }
    }

    /// The same suite as if it had none of the `left_out` tests, on the mutants of other classes.
    pub fn narrowed(&self, left_out: &[&String], mutated: &[String]) -> Result<Self> {
        let left_out: HashSet<_> = left_out.iter().copied().collect();
        let mut checked = self.checked()?.clone();
        checked
            .tests
            .retain(|result| !left_out.contains(&self.check.full_name(&result.test)));
        Ok(Self {
            checked: checked.into(),
            mutated: mutated.to_vec(),
            all_passing: Some(self.with_siblings()?),
            built: self.built.clone(),
            marked: self.marked.clone(),
            tapped: self.tapped.clone(),
            declarations: self.declarations.clone(),
            oracles: self.oracles.clone(),
            fingerprint: self.fingerprint.clone(),
            ..Self::new(self.session, self.check)?
        })
    }

    /// The same as [`Self::narrowed`], but with no mutants, and with coverage only of the whole. For tests
    /// that start an application, each of those would cost a start.
    pub fn only_watched(&self, left_out: &[&String]) -> Result<Self> {
        let view = self.narrowed(left_out, &[])?;
        let tests = view.passing()?;
        let unmeasured = tests.iter().map(|test| (test.clone(), Observed::default()));
        let coverage = Baseline {
            tests: unmeasured.collect(),
            ..Baseline::default()
        };
        Ok(Self {
            coverage: coverage.into(),
            matrix: Matrix {
                tests,
                rows: Vec::new(),
                flaky: Vec::new(),
            }
            .into(),
            is_only_watched: true,
            ..view
        })
    }

    /// The same suite as if it had none of these tests.
    pub fn without<'t>(&self, tests: impl IntoIterator<Item = &'t String>) -> Result<Self> {
        self.narrowed(&Vec::from_iter(tests), &self.mutated)
    }

    /// Every test that it has, as `class#method`, whether or not that passes.
    pub fn tests(&self) -> Result<Vec<String>> {
        Ok(self.outcomes()?.into_keys().collect())
    }

    /// Another suite in the same session.
    pub fn sibling<'s>(&'s self, check: Check<'s>) -> Result<Examined<'s>> {
        Examined::new(self.session, check)
    }

    /// Another text of this suite, with the same scaffolding and class under test.
    pub fn with_suite<'s>(&'s self, suite: &'s Suite<'s>) -> Result<Examined<'s>> {
        self.sibling(Check {
            suite,
            ..self.check
        })
    }

    /// Runs a step in one of the JVM's slots. Steps do not nest, or the slots could run out.
    pub fn step<T>(&self, run: impl FnOnce() -> Result<T>) -> Result<T> {
        let _slot = self.jvm.slots.take();
        self.session.gate.admit(Step::Check)?;
        run()
    }

    pub fn checked(&self) -> Result<&Checked> {
        let run = || self.step(|| self.check.run(self.jvm, self.built()?));
        once(&self.checked, || {
            self.jvm.home.store().value(&self.check.key(self.jvm), run)
        })
    }

    /// Has both suites checked at the same time, where there is a JVM to spare.
    pub fn check_beside(&self, other: &Examined) -> Result<()> {
        other.meanwhile(
            |other| other.checked().map(drop),
            || self.checked().map(drop),
        )
    }

    /// Does `work` on a copy of this suite in another thread, which leaves its results in the store.
    pub fn meanwhile<T>(
        &self,
        work: impl FnOnce(&Examined) -> Result<()> + Send,
        own: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let (session, check) = (self.session, self.check);
        std::thread::scope(|scope| {
            let other = scope.spawn(move || work(&Examined::new(session, check)?));
            let own = own();
            other.join().expect("workers do not panic").and(own)
        })
    }

    pub fn rerun(&self) -> Result<Checked> {
        self.step(|| self.check.run_in_new_jvms(self.jvm, self.built()?))
    }

    /// Replaces the stored checks with a new run of them.
    pub fn check_again(&self) -> Result<&Checked> {
        once(&self.checked, || {
            let store = self.jvm.home.store();
            let key = self.check.key(self.jvm);
            let mut checked = self.rerun()?;
            let results = |checked: &Checked| {
                checked
                    .tests
                    .iter()
                    .map(|test| test.result)
                    .collect::<Vec<_>>()
            };
            let earlier = store.get::<Checked>(&key);
            checked.flaky |= earlier
                .is_some_and(|earlier| earlier.flaky || results(&earlier) != results(&checked));
            store.put(&key, &checked).map(|()| checked)
        })
    }

    /// By `class#method`. Of the rows of a parameterised test, a failing one tells most and a skipped
    /// one least.
    pub fn outcomes(&self) -> Result<IndexMap<String, &TestResult>> {
        let weight = |result: &TestResult| match result.result {
            TestOutcome::Skipped => 0,
            TestOutcome::Passed => 1,
            TestOutcome::NotRun => 2,
            _ => 3,
        };
        let mut outcomes = IndexMap::new();
        for result in &self.checked()?.tests {
            let known = outcomes
                .entry(self.check.full_name(&result.test))
                .or_insert(result);
            if weight(result) > weight(known) {
                *known = result;
            }
        }
        Ok(outcomes)
    }

    pub fn passing(&self) -> Result<Vec<String>> {
        Ok(self.check.passing(self.checked()?))
    }

    /// The tests that pass or fail, and those that hang, end the JVM or never start. A skipped one is
    /// among neither.
    pub fn tests_by_ending(&self) -> Result<(Vec<String>, Vec<String>)> {
        let (mut ending, mut stuck) = (self.passing()?, Vec::new());
        for (test, result) in self.outcomes()? {
            match result.result {
                TestOutcome::Passed | TestOutcome::Skipped => {}
                TestOutcome::Failed | TestOutcome::Flaky => ending.push(test),
                TestOutcome::TimedOut | TestOutcome::Crashed | TestOutcome::NotRun => {
                    stuck.push(test)
                }
            }
        }
        ending.sort();
        Ok((ending, stuck))
    }

    fn with_siblings(&self) -> Result<Vec<String>> {
        self.all_passing.clone().map_or_else(|| self.passing(), Ok)
    }

    /// Only within a [`Self::step`].
    pub fn built(&self) -> Result<&Built> {
        once(&self.built, || self.check.build(self.jvm))
    }

    /// Only within a [`Self::step`].
    fn marked(&self) -> Result<&Testbed> {
        once(&self.marked, || {
            let built = self.built()?;
            let folder = built.folder("marked");
            self.jvm.mark_test_bodies(&built.output, &folder)?;
            let mut testbed = built.testbed.clone();
            testbed.class_path.insert(0, folder);
            Ok(testbed)
        })
    }

    pub fn declarations(&self) -> Result<&Declarations> {
        once(&self.declarations, || Declarations::of(&self.check))
    }

    pub fn oracles(&self) -> Result<&Oracles> {
        once(&self.oracles, || {
            let mut oracles = Oracles::default();
            oracles.add(self.check.suite.source);
            for file in self.check.companions.sources() {
                oracles.add(&Source::parse(&file.text)?);
            }
            Ok(oracles)
        })
    }

    pub fn fingerprint(&self) -> Result<&Fingerprint> {
        once(&self.fingerprint, || {
            self.step(|| {
                let classes = self.check.target.own_classes(self.jvm.release())?;
                let subject = self.jvm.instrument_classes(&classes)?;
                self.jvm.fingerprint(&self.built()?.output, &subject)
            })
        })
    }

    /// Whether a test of another suite is this one under any name, in the same surroundings.
    pub fn is_twin(&self, test: &str, suite: &Examined, other: &str) -> Result<bool> {
        let own = self.fingerprint()?;
        let theirs = suite.fingerprint()?;
        let name = self.check.short_name(test);
        let their_name = suite.check.short_name(other);
        let class = |name: &'_ str| test_id::parts(name).map(|(class, _)| class.to_owned());
        let has_same_code = match own.of_test(test) {
            Some(code) => Some(code) == theirs.of_test(other),
            None => theirs.of_test(other).is_none() && name == their_name,
        };
        Ok(has_same_code
            && own.surroundings == theirs.surroundings
            && class(name) == class(their_name)
            && self.check.data(self.jvm) == suite.check.data(suite.jvm))
    }

    /// A twin of the same name goes before any other.
    pub fn twin_among<'t>(
        &self,
        test: &str,
        suite: &Examined,
        others: &'t [String],
    ) -> Result<Option<&'t String>> {
        let name = self.check.short_name(test);
        let namesake = others
            .iter()
            .find(|other| suite.check.short_name(other) == name);
        for other in namesake.into_iter().chain(others) {
            if self.is_twin(test, suite, other)? {
                return Ok(Some(other));
            }
        }
        Ok(None)
    }

    /// The lines of the class under test that each passing test covers in its body.
    pub fn lines_by_test(&self) -> Result<Vec<(String, BTreeSet<u64>)>> {
        let coverage = self.coverage()?;
        self.step(|| {
            let subject = self.jvm.instrument(self.check.target)?;
            let mut found = Vec::new();
            for (test, observed) in &coverage.tests {
                let places = self
                    .jvm
                    .covered_lines(&subject, &observed.body_hits.probes)?;
                let own = places
                    .into_keys()
                    .filter(|(class, _)| class == symbols::top_level(&self.check.target.class));
                found.push((test.clone(), own.map(|(_, line)| line).collect()));
            }
            Ok(found)
        })
    }

    /// JaCoCo's probes for each passing test.
    pub fn coverage(&self) -> Result<&Baseline> {
        once(&self.coverage, || self.observe_coverage(&self.passing()?))
    }

    pub fn observe_coverage(&self, tests: &[String]) -> Result<Baseline> {
        let passing = self.passing()?;
        self.step(|| {
            let overlays = [self.jvm.instrument(self.check.target)?.classes()];
            Baseline::observe(&self.runners(self.marked()?), &overlays, tests, &passing)
        })
    }

    /// Whether any of these tests may depend on what another test has done. `alone` is their coverage.
    pub fn may_lean_on_others(&self, alone: &Baseline) -> Result<bool> {
        let fingerprint = self.fingerprint()?;
        if alone.tests.iter().any(|(test, it)| {
            it.needs_siblings || fingerprint.is_coupled && fingerprint.may_share_state(test)
        }) {
            return Ok(true);
        }
        let passing = self.passing()?;
        self.step(|| {
            let overlays = [self.jvm.instrument(self.check.target)?.classes()];
            alone.differs_among_siblings(&self.runners(self.marked()?), &overlays, &passing)
        })
    }

    /// Once the suite is checked, they excuse its failing tear-downs.
    pub fn runners<'s>(&'s self, testbed: &'s Testbed) -> Jvms<'s> {
        Jvms {
            jvm: self.jvm,
            testbed,
            failing_tear_downs: self.checked.get().map_or(&[], |it| &it.failing_tear_downs),
        }
    }

    /// The quickest way to every outcome.
    pub fn method_of_trial(&self) -> mutation::Method {
        mutation::Method {
            is_on_evosuite: self.check.uses_evosuite(),
            ..mutation::Method::default()
        }
    }

    /// `run` gets the trial of these tests, and their testbed.
    pub fn with_trial<T>(
        &self,
        tests: &[String],
        method: mutation::Method,
        run: impl FnOnce(Trial, &Testbed) -> Result<T>,
    ) -> Result<T> {
        let passing = self.with_siblings()?;
        self.step(|| {
            let weaving = Weaving {
                keeps_mutants_apart: method.isolation != Isolation::Restored,
                traced: None,
            };
            let mutants = self.jvm.mutate(self.check.target, &self.mutated, weaving)?;
            let testbed = self.marked()?;
            let runners = self.runners(testbed);
            run(
                Trial::prepare(&runners, &mutants, (tests, &passing), method)?,
                testbed,
            )
        })
    }

    /// The same on these mutants, for tests that need not pass: the trial leaves out those that do not.
    pub fn with_trial_on<T>(
        &self,
        mutants: &Mutants,
        tests: &[String],
        method: mutation::Method,
        run: impl FnOnce(Trial) -> Result<T>,
    ) -> Result<T> {
        self.step(|| {
            let runners = self.runners(self.marked()?);
            run(Trial::prepare(&runners, mutants, (tests, tests), method)?)
        })
    }

    /// `None` for a test that is inherited from another file.
    pub fn method(&self, test: &str) -> Option<Method<'a>> {
        let (class, name) = test_id::parts(test)?;
        let named = || {
            self.check
                .suite
                .tests
                .iter()
                .copied()
                .filter(|method| method.name() == name)
        };
        let is_in_class = |method: &Method<'a>| {
            method
                .owner()
                .is_some_and(|owner| self.check.suite.source.binary_name(owner) == class)
        };
        named().find(is_in_class).or_else(|| named().next())
    }

    /// A loss that is placed at the test's declaration.
    pub fn loss_of(&self, test: &str, kind: &str, detail: &str) -> Result<Loss> {
        let declaration = self.declarations()?.get(test);
        Ok(Loss {
            test: Some(self.check.short_name(test).to_owned()),
            lost: kind.to_owned(),
            count: 1,
            file: declaration.map_or_else(|| file_name(self.check.suite), |it| it.file.clone()),
            line: declaration.and_then(|it| it.line),
            detail: Some(detail.to_owned()),
        })
    }
}
