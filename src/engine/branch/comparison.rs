//! Verifies one group of a module's test classes, old against new, on today's main code.

use std::sync::Arc;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::{
    outdated::EarlierMainCode,
    version::{SourceFile, Version, is_java},
};
use crate::{
    analysis::verify::{self, Unchecked, Verification},
    base::store::files,
    engine::bench::{Bench, Prepared},
    java::{Source, Suite},
    services::{
        jvm::{check::Target, evosuite::stand_in_scaffolding, working_folder::WorkingFolder},
        work_tree::Changes,
    },
    subjects::build::Module,
};

pub struct Comparison<'a> {
    bench: &'a Bench,
    module: &'a Module,
    old: &'a Version,
    new: &'a Version,
    earlier_main_code: Option<EarlierMainCode>,
    earlier_folder: Option<(Arc<WorkingFolder>, TempDir)>,
}

impl<'a> Comparison<'a> {
    pub fn new(
        bench: &'a Bench,
        changes: &Changes,
        module: &'a Module,
        (old, new): (&'a Version, &'a Version),
    ) -> Result<Self> {
        let modules = bench.modules.as_ref().context("there is no project")?;
        modules.require_built(module)?;
        let seen = modules.seen_by(module);
        Ok(Self {
            earlier_main_code: EarlierMainCode::compile(
                &bench.session.jvm,
                changes,
                (&seen, &bench.encoding),
            )?,
            earlier_folder: earlier_working_folder(bench, changes, module)?,
            bench,
            module,
            old,
            new,
        })
    }

    pub fn verify(&self, old: &[&SourceFile], mut new: Vec<&SourceFile>) -> Result<Verification> {
        let first = *old.iter().chain(&new).next().expect("a group has a file");
        let Some(target) = self.target(first)? else {
            return Ok(Verification::unknown(
                "its module has no main code to test".into(),
            ));
        };
        let mut old_target = target.clone();
        if let Some((folder, _)) = &self.earlier_folder {
            old_target.test_setup.working_folder = Some(folder.clone());
        }
        let (remains, outdated) = self.remains(old, &old_target)?;
        // Tests are named from the main file on, so both versions need the same one.
        new.sort_by_key(|file| file.class != first.class);
        let before: Vec<_> = remains.iter().collect();
        let after: Vec<_> = new.iter().map(|file| &file.source).collect();
        let before = self.prepare(self.old, &before, old_target)?;
        let after = self.prepare(self.new, &after, target)?;
        let verification = match (&before, &after) {
            (None, None) => Verification::of_nothing(),
            (None, Some((suite, prepared))) => {
                verify::verify_addition(&self.bench.examine(suite, prepared)?)?
            }
            (Some((suite, prepared)), None) => verify::verify_removal(
                &self.bench.examine(suite, prepared)?,
                "no class that the build runs has it",
            )?,
            (Some((old_suite, old_prepared)), Some((suite, prepared))) => verify::verify_changes(
                &self.bench.examine(old_suite, old_prepared)?,
                &self.bench.examine(suite, prepared)?,
            )?,
        };
        Ok(Verification {
            outdated,
            ..verification
        })
    }

    /// All the project's classes are under test. The one named here only decides how closely its
    /// values are looked at.
    fn target(&self, file: &SourceFile) -> Result<Option<Target>> {
        let class_path = self.bench.class_path_of(self.module)?;
        let suite = Suite::of(&file.source);
        let place = self
            .module
            .test_sources
            .first()
            .unwrap_or(&self.module.folder);
        let mut target = self.bench.target(&suite, place).ok();
        target.take_if(|it| !class_path.own_entries.contains(&it.container));
        if target.is_none() {
            target = self.bench.most_called(&suite, place)?;
        }
        if target.is_none() {
            target = class_path.any_target()?;
        }
        Ok(target.map(|target| Target {
            whole_project: class_path.own_entries.clone(),
            ..target
        }))
    }

    /// The earlier classes without their outdated tests, and those tests.
    fn remains(
        &self,
        old: &[&SourceFile],
        target: &Target,
    ) -> Result<(Vec<Source>, Vec<Unchecked>)> {
        let mut sources = Vec::new();
        let mut outdated = Vec::new();
        for file in old {
            let mut remains = None;
            if let Some(main_code) = &self.earlier_main_code
                && let Some((suite, prepared)) =
                    self.prepare(self.old, &[&file.source], target.clone())?
            {
                remains = main_code.remains_of(&self.bench.examine(&suite, &prepared)?)?;
            }
            match remains {
                Some(remains) => {
                    sources.extend(remains.source);
                    outdated.extend(remains.outdated);
                }
                None => sources.push(Source::parse(file.source.text())?),
            }
        }
        Ok((sources, outdated))
    }

    /// `None` if there are no test classes.
    fn prepare<'s>(
        &self,
        version: &Version,
        classes: &[&'s Source],
        target: Target,
    ) -> Result<Option<(Suite<'s>, Prepared)>> {
        let Some((main, more)) = classes.split_first() else {
            return Ok(None);
        };
        let suite = Suite::of(main);
        let prepared = Prepared {
            scaffolding: version
                .scaffolding_of(&suite)
                .or_else(|| stand_in_scaffolding(&suite, &target.class)),
            companions: version.tree.companions(&suite, more, &target)?,
            target,
        };
        Ok(Some((suite, prepared)))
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
