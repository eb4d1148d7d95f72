//! Runs some test classes of one module on the open mutants, as far as the outcomes are not remembered.

use std::{
    collections::{BTreeSet, HashSet},
    path::Path,
};

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde_json::json;

use super::{
    ledger::{Ledger, classes_of},
    main_code::{MainCode, MainFile, name_from},
    project::TestCode,
    round::Round,
};
use crate::{
    analysis::mutation::{self, Code, Listed, Memory, Method, Outline, TestPlace, Turn},
    base::store::{Key, files},
    engine::commands::bench::Bench,
    java::{Framework, Source, lexical, test_id},
    services::jvm::{
        check::{APPLICATION_TESTS, Target},
        harness,
        tools::pit::Weaving,
    },
    subjects::build::test_code::{SourceFile, Version},
};

/// A round leaves work for another only where an edit has let tests reach more, or kill less.
const MOST_ROUNDS: usize = 12;

/// Tests that need different JVMs. The quick ones meet the mutants first.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub enum Kind {
    Plain,
    EvoSuite,
    Application,
}

pub struct Batch<'a> {
    bench: &'a Bench,
    root: &'a Path,
    tests: &'a TestCode<'a>,
    kind: Kind,
    classes: Vec<&'a SourceFile>,
    seen: &'a [&'a MainCode<'a>],
    files: Vec<&'a MainFile>,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Plain, Self::EvoSuite, Self::Application];

    pub fn of(class: &SourceFile, version: &Version) -> Self {
        let used = version.used_by(class);
        let mentions = |word: &&str| {
            let mut texts = used.iter().map(|file| file.source.text());
            texts.any(|text| lexical::find_in_code(text, word).is_some())
        };
        if used
            .iter()
            .any(|file| Framework::EvoSuite.is_used_by(&file.source))
        {
            Self::EvoSuite
        } else if APPLICATION_TESTS.iter().any(mentions) {
            Self::Application
        } else {
            Self::Plain
        }
    }
}

impl<'a> Batch<'a> {
    pub fn new(
        bench: &'a Bench,
        root: &'a Path,
        tests: &'a TestCode<'a>,
        (kind, classes): (Kind, Vec<&'a SourceFile>),
        seen: &'a [&'a MainCode<'a>],
    ) -> Self {
        Self {
            files: seen.iter().flat_map(|code| &code.files).collect(),
            bench,
            root,
            tests,
            kind,
            classes,
            seen,
        }
    }

    pub fn run(&self, ledger: &mut Ledger) -> Result<()> {
        ledger.recall(&self.files);
        if !self.files.iter().any(|file| ledger.is_open(file)) {
            return Ok(());
        }
        let class_path = self.bench.class_path_of(self.tests.module)?;
        let target = class_path.find(&self.files[0].outline.classes[0])?;
        let target = target.context("a compiled class is not on its tests' class path")?;
        let store = self.bench.session.jvm.home.store();
        let key = self.key(&target, ledger.stops_at_first_kill())?;
        let mut memory = store
            .get::<Memory>(&key)
            .unwrap_or_default()
            .after_edits(self.code());
        for _ in 0..MOST_ROUNDS {
            let needed = self.needed(&memory, ledger);
            if !needed.is_empty() {
                self.run_round(&needed, &target, &mut memory, ledger)?;
                store.put(&key, &memory)?;
            } else if self
                .files
                .iter()
                .all(|it| ledger.is_listed(it) || !ledger.is_open(it))
            {
                self.report(&memory, ledger);
                return Ok(());
            } else {
                self.seen
                    .iter()
                    .try_for_each(|code| ledger.list_the_rest(code))?;
            }
        }
        bail!(
            "the tests of {} reach other code in every run\nhint: narrow the run to some tests, to find those that depend on chance",
            self.tests.module.folder.display()
        )
    }

    fn names(&self) -> Vec<&str> {
        self.classes.iter().map(|it| it.class.as_str()).collect()
    }

    /// The classes of which it is not known what they reach, or how they end on an open mutant.
    fn needed(&self, memory: &Memory, ledger: &Ledger) -> Vec<&'a SourceFile> {
        let open = self.files.iter().filter(|file| ledger.is_open(file));
        let open_names = open.clone().map(|file| file.name.as_str()).collect();
        let names = self.names();
        let turns = open.flat_map(|file| ledger.open(file));
        let turns = turns.flat_map(|it| turns_of(it, &names, memory, ledger.stops_at_first_kill()));
        let waiting: HashSet<_> = turns
            .filter(|it| it.outcomes.is_none())
            .map(|it| it.class)
            .collect();
        let is_needed = |file: &&SourceFile| {
            waiting.contains(file.class.as_str()) || !memory.knows_reach(&file.class, &open_names)
        };
        self.classes.iter().copied().filter(is_needed).collect()
    }

    fn run_round(
        &self,
        needed: &[&SourceFile],
        target: &Target,
        memory: &mut Memory,
        ledger: &mut Ledger,
    ) -> Result<()> {
        let may_be_entered = |file: &MainFile| {
            let enters = |it: &&SourceFile| {
                let known = memory.classes.get(&it.class);
                known.is_none_or(|known| known.files.contains(&file.name))
            };
            !ledger.is_listed(file) || needed.iter().any(enters)
        };
        let is_mutated = |file: &&MainFile| ledger.is_open(file) && may_be_entered(file);
        let (mutated, others): (Vec<_>, Vec<_>) = self.files.iter().copied().partition(is_mutated);

        let sources: Vec<&Source> = needed.iter().map(|file| &file.source).collect();
        let prepared = self
            .bench
            .prepare_version(&self.tests.version, &sources, target.clone())?;
        let (suite, prepared) = prepared.expect("a class is needed");
        let examined = self.bench.examine(&suite, &prepared)?;
        let weaving = Weaving {
            traced: Some(&classes_of(&others)),
            ..Weaving::default()
        };
        let (jvm, classes) = (examined.jvm, classes_of(&mutated));
        let (mutants, checked) = std::thread::scope(|scope| {
            let mutants = scope.spawn(|| jvm.mutate(target, &classes, weaving));
            let checked = examined.checked();
            (mutants.join().expect("workers do not panic"), checked)
        });
        if let Some(error) = checked?.compile_errors.first() {
            bail!("the tests do not compile: {error}\nhint: run the project's own build first");
        }
        let mutants = mutants?;
        let (mut tests, mut stuck) = examined.tests_by_ending()?;
        let surveys = needed
            .iter()
            .filter_map(|it| memory.classes.get(&it.class)?.baseline.as_ref());
        let unsteady: HashSet<_> = surveys.flat_map(|it| &it.unsteady).collect();
        stuck.extend(tests.extract_if(.., |test| unsteady.contains(test)));
        for tests in [&mut tests, &mut stuck] {
            tests.retain(|test| self.tests.is_run_by_the_build(test));
        }
        let round = Round {
            ids: ledger.list(&mutated, &mutants)?,
            test_files: needed
                .iter()
                .map(|it| (*it, name_from(self.root, &it.path)))
                .collect(),
            files: &self.files,
            mutated: &mutated,
            mutants: &mutants,
            stuck,
        };
        let method = Method {
            stops_at_first_kill: ledger.stops_at_first_kill(),
            keeps_application: self.kind == Kind::Application,
            ..examined.method_of_trial()
        };
        let (names, key) = (self.names(), examined.check.key(jvm));
        examined.with_trial_on(&mutants, &tests, method, |trial| {
            round.take_baselines(&trial, memory);
            let open = mutated.iter().flat_map(|file| ledger.open(file));
            let turns =
                open.map(|it| (it, turns_of(it, &names, memory, method.stops_at_first_kill)));
            let orders = round.orders(&trial, turns);
            let key = Key::new(
                "unfinished-matrices",
                json!([key.id(), mutants.folder.file_name()]),
            );
            let finished = trial.run(&orders, &jvm.home.store(), &key, &self.bench.session.gate)?;
            round.take_runs(&trial, finished, memory);
            Ok(())
        })
    }

    fn report(&self, memory: &Memory, ledger: &mut Ledger) {
        for file in &self.classes {
            let survey = memory.classes[&file.class]
                .baseline
                .as_ref()
                .expect("it is not needed");
            for test in survey
                .tests
                .iter()
                .filter(|it| !survey.left_out.contains(*it))
            {
                ledger.add_test(test, place_of(test, file));
            }
            let left_out = survey
                .left_out
                .iter()
                .map(|it| (it.clone(), "does not pass every time".to_owned()));
            ledger.mutated.left_out.extend(left_out);
        }
        let (names, stops_at_first_kill) = (self.names(), ledger.stops_at_first_kill());
        for file in &self.files {
            ledger.add_turns(file, |listed| {
                turns_of(listed, &names, memory, stops_at_first_kill)
            });
        }
    }

    fn code(&self) -> Code {
        let main = self
            .files
            .iter()
            .map(|file| (file.name.clone(), file.outline.clone()));
        let tests = self.tests.version.files.iter().map(|file| {
            let mut outline = Outline::whole(&file.source);
            outline.named_classes = file.named_classes.clone();
            (name_from(self.root, &file.path), outline)
        });
        Code::new(main.chain(tests))
    }

    /// All that the outcomes depend on, beside the main sources and the test classes.
    fn key(&self, target: &Target, stops_at_first_kill: bool) -> Result<Key> {
        let jvm = &self.bench.session.jvm;
        let mut libraries = target.class_path.clone();
        libraries.retain(|entry| !self.seen.iter().any(|it| it.module.outputs.contains(entry)));
        let helpers = self
            .tests
            .version
            .files
            .iter()
            .filter(|file| !file.is_test_class);
        let helpers = helpers.map(|file| file.source.text());
        let folder = target
            .test_setup
            .working_folder
            .as_ref()
            .or(jvm.bounds.working_folder.as_ref());
        let not_run = self
            .tests
            .plan
            .keys()
            .filter(|it| !self.tests.is_run_by_the_build(it));
        let input = json!({
            "module": name_from(self.root, &self.tests.module.test_sources.first().cloned().unwrap_or_default()),
            "tests": (self.kind, BTreeSet::from_iter(not_run), stops_at_first_kill),
            "tools": (jvm, harness::Code, &jvm.bounds.mutators, self.bench.evosuite.identity()),
            "setup": &target.test_setup,
            "libraries": files::digest_paths(&libraries)?,
            "outputs": Vec::from_iter(self.seen.iter().map(|code| &code.rest)),
            "helpers": files::digest(String::from_iter(helpers)),
            "data": (self.tests.version.tree.resources()?.digest, folder.map(|it| &it.digest)),
        });
        Ok(Key::of_step("mutant-memory", mutation::VERSION, &input))
    }
}

fn turns_of<'m>(
    listed: &Listed,
    classes: &[&str],
    memory: &'m Memory,
    stops_at_first_kill: bool,
) -> Vec<Turn<'m>> {
    memory.turns(
        classes,
        (&listed.id, &listed.mutant.class),
        stops_at_first_kill,
    )
}

/// An inherited test stands at the top of its class's file.
pub fn place_of(test: &str, file: &SourceFile) -> TestPlace {
    let name = test_id::method(test);
    let method = file.source.methods().find(|it| it.name() == name);
    let declared = method.and_then(|it| it.node.field("name"));
    TestPlace {
        file: file.path.clone(),
        line: declared.map_or(1, |it| it.line() as u64),
    }
}
