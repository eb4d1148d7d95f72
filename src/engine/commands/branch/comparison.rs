//! Verifies one group of a module's test classes, old against new. Both run on today's main code, but
//! for the old tests that pass only on the earlier one.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, OnceLock},
};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::outdated::EarlierMainCode;
use crate::{
    analysis::{
        suite::Examined,
        verify::{self, Loss, Revision, Verification},
    },
    base::{once::once, store::files},
    engine::commands::bench::{Bench, guess_classes},
    java::{Source, test_id},
    methods::prune,
    services::{
        jvm::{
            check::{Check, Target},
            working_folder::WorkingFolder,
        },
        work_tree::Changes,
    },
    subjects::build::{
        Module,
        test_code::{SourceFile, Version, is_java},
    },
};

pub struct Comparison<'a> {
    bench: &'a Bench,
    module: &'a Module,
    old: &'a Version,
    new: &'a Version,
    changes: &'a Changes,
    /// Compiled when a test first needs it.
    earlier_main_code: OnceLock<Result<Option<EarlierMainCode>>>,
    earlier_folder: Option<(Arc<WorkingFolder>, TempDir)>,
}

impl<'a> Comparison<'a> {
    pub fn new(
        bench: &'a Bench,
        changes: &'a Changes,
        module: &'a Module,
        (old, new): (&'a Version, &'a Version),
    ) -> Result<Self> {
        let modules = bench.modules.as_ref().context("there is no project")?;
        modules.require_built(module)?;
        Ok(Self {
            earlier_main_code: OnceLock::new(),
            changes,
            earlier_folder: earlier_working_folder(bench, changes, module)?,
            bench,
            module,
            old,
            new,
        })
    }

    /// The verdicts on the tests that had to change with the main code, and on the others. Those that
    /// are `left_out` answer for none, each for its reason.
    pub fn verify(
        &self,
        old: &[&SourceFile],
        new: &[&SourceFile],
        left_out: &BTreeMap<String, String>,
    ) -> Result<Vec<Verification>> {
        let first = *old.iter().chain(new).next().expect("a group has a file");
        let Some(target) = self.bench.target_in(self.module, &first.source)? else {
            return Ok(vec![Verification::unknown(
                "its module has no main code to test".into(),
            )]);
        };
        let mut old_target = target.clone();
        if let Some((folder, _)) = &self.earlier_folder {
            old_target.test_setup.working_folder = Some(folder.clone());
        }
        // Tests are named from the main file on, so both versions need the same one.
        let mut new = new.to_vec();
        new.sort_by_key(|file| file.class != first.class);
        let old: Vec<_> = old.iter().map(|file| &file.source).collect();
        let new: Vec<_> = new.iter().map(|file| &file.source).collect();
        let before = self
            .bench
            .prepare_version(self.old, &old, old_target.clone())?;
        let after = self.bench.prepare_version(self.new, &new, target.clone())?;
        // So that there is a candidate, where all of the classes are gone.
        let nothing = Source::parse("class Nothing {}")?;
        let after = after
            .or(self.bench.prepare_version(self.new, &[&nothing], target)?)
            .expect("it has a class");
        let candidate = self.bench.examine(&after.0, &after.1)?;
        let Some(before) = before else {
            return Ok(vec![verify::verify_addition(
                &candidate.without(left_out.keys())?,
            )?]);
        };
        let original = self.bench.examine(&before.0, &before.1)?;
        original.check_beside(&candidate)?;
        let candidate = candidate.without(left_out.keys())?;
        let mut parts = match self.earlier_main_code(&original)? {
            Some(main_code) => {
                let remains = self.compiling_part(self.old, &old, &old_target)?;
                let remains =
                    self.bench
                        .prepare_version(self.old, &Vec::from_iter(&remains), old_target)?;
                let (suite, prepared) = remains.expect("it has as many classes");
                let today = self
                    .bench
                    .examine(&suite, &prepared)?
                    .without(left_out.keys())?;
                self.verify_revision(main_code, (&original, &today), (&candidate, &new), left_out)?
            }
            None => vec![compare(&original.without(left_out.keys())?, &candidate)?],
        };
        parts
            .iter_mut()
            .for_each(|part| explain_drops(part, left_out));
        Ok(parts)
    }

    /// `None` unless the main code has changed, and the original does not pass on today's.
    fn earlier_main_code(&self, original: &Examined) -> Result<Option<&EarlierMainCode>> {
        if original.checked()?.failure().is_none() {
            return Ok(None);
        }
        let modules = self.bench.modules.as_ref().context("there is no project")?;
        let sources = (&modules.seen_by(self.module)[..], &self.bench.encoding);
        let compile = || EarlierMainCode::compile(&self.bench.session.jvm, self.changes, sources);
        let compiled = self.earlier_main_code.get_or_init(compile).as_ref();
        compiled
            .map(Option::as_ref)
            .map_err(|why| anyhow::anyhow!("{why:#}"))
    }

    /// `today` is as much of the original as compiles on today's main code.
    fn verify_revision(
        &self,
        main_code: &EarlierMainCode,
        (original, today): (&Examined, &Examined),
        (candidate, sources): (&Examined, &[&Source]),
        left_out: &BTreeMap<String, String>,
    ) -> Result<Vec<Verification>> {
        let guesses = guess_classes(original.check.suite, original.check.scaffolding);
        let target = main_code.target(original.check.target, guesses)?;
        let before = original.sibling(Check {
            target: &target,
            ..original.check
        })?;
        let still_passing = today.passing()?;
        let mut outdated = before.passing()?;
        outdated.retain(|test| !still_passing.contains(test) && !left_out.contains_key(test));
        let compiling = BTreeSet::from_iter(today.tests()?);
        if outdated.is_empty() || !candidate.checked()?.compile_errors.is_empty() {
            return Ok(vec![compare(
                &original.without(left_out.keys())?,
                candidate,
            )?]);
        }
        let indifferent = OnceCell::new();
        let indifferent = || {
            let passing = once(&indifferent, || {
                let remains = self.compiling_part(self.new, sources, &target)?;
                let remains = self.bench.prepare_version(
                    self.new,
                    &Vec::from_iter(&remains),
                    target.clone(),
                )?;
                remains.map_or(Ok(Vec::new()), |(suite, it)| {
                    self.bench.examine(&suite, &it)?.passing()
                })
            });
            passing.cloned()
        };
        let revision = Revision {
            original: &before,
            candidate,
            compiling: &compiling,
            members: &main_code.members,
            indifferent: &indifferent,
        };
        let (revised, successors) = revision.verify(&outdated)?;
        let rest = candidate.without(&successors)?;
        let unrunnable =
            before.without(outdated.iter().chain(&compiling).chain(left_out.keys()))?;
        let mut parts = vec![revised, verify::verify_unrunnable(&unrunnable)?];
        parts.push(if today.checked()?.compile_errors.is_empty() {
            compare(&today.without(&outdated)?, &rest)?
        } else {
            verify::verify_addition(&rest)?
        });
        Ok(parts)
    }

    /// The classes without the tests that do not compile for this target.
    fn compiling_part(
        &self,
        version: &Version,
        classes: &[&Source],
        target: &Target,
    ) -> Result<Vec<Source>> {
        let part_of = |source: &&Source| {
            let prepared = self
                .bench
                .prepare_version(version, &[source], target.clone())?;
            let (suite, prepared) = prepared.expect("it has a class");
            let examined = self.bench.examine(&suite, &prepared)?;
            Source::parse(prune::prune_sparing(&examined, 1, |_| true)?.text)
        };
        classes.iter().map(part_of).collect()
    }
}

fn compare(original: &Examined, candidate: &Examined) -> Result<Verification> {
    if verify::has_nothing_to_lose(original)? {
        verify::verify_addition(candidate)
    } else if candidate.tests()?.is_empty() && candidate.checked()?.compile_errors.is_empty() {
        verify::verify_removal(original, "no class that the build runs has it")
    } else {
        verify::verify_changes(original, candidate)
    }
}

/// A test that seems to be dropped may live on in a class that the build does not run.
fn explain_drops(verification: &mut Verification, left_out: &BTreeMap<String, String>) {
    for test in &mut verification.tests {
        let method = format!("#{}", test_id::method(&test.original));
        let namesake = left_out.iter().find(|(other, _)| other.ends_with(&method));
        if let (Some((other, why)), [loss]) = (namesake, &mut test.losses[..])
            && loss.lost == Loss::DROPPED
        {
            loss.lost = Loss::NOT_RUN.to_owned();
            loss.detail = Some(why.clone());
            test.candidate = Some(other.clone());
        }
    }
}

/// A copy of the module's folder with its test data as it was, if any has changed.
fn earlier_working_folder(
    bench: &Bench,
    changes: &Changes,
    module: &Module,
) -> Result<Option<(Arc<WorkingFolder>, TempDir)>> {
    let mut data: Vec<_> = changes.files.iter().collect();
    data.retain(|(path, earlier)| {
        earlier.is_some() && module.holds_test_file(path) && !is_java(path)
    });
    let any = bench.class_path_of(module)?.any_target()?;
    let of_the_module = any.and_then(|target| target.test_setup.working_folder);
    let Some(today) = of_the_module.or(bench.session.jvm.bounds.working_folder.clone()) else {
        return Ok(None);
    };
    if data.is_empty() {
        return Ok(None);
    }
    let copy = bench.session.jvm.home.scratch()?;
    today.copy_to(copy.path())?;
    for (path, earlier) in data {
        if let (Ok(within), Some(content)) = (path.strip_prefix(today.root()), earlier) {
            files::write(&copy.path().join(within), std::fs::read(content)?)?;
        }
    }
    Ok(Some((
        Arc::new(WorkingFolder::of_project(copy.path())?),
        copy,
    )))
}
