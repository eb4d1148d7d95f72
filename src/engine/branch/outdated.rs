//! Sets apart the tests that had to change because the main code did: they pass on the main code as
//! it was, and no longer compile or pass on today's.

use std::path::PathBuf;

use anyhow::Result;
use tempfile::TempDir;

use super::version::is_java;
use crate::{
    analysis::verify::{Examined, Unchecked},
    base::{store::files, text::Encoding},
    java::{Source, Suite},
    methods::prune,
    services::{
        jvm::{
            Jvm,
            check::{Check, Target},
            javac::Compilation,
        },
        work_tree::Changes,
    },
    subjects::build::Module,
};

/// The earlier versions of the main files that have changed, ready to go ahead of today's.
pub struct EarlierMainCode {
    folder: TempDir,
}

/// A test class of the earlier commit, as far as it runs on today's main code.
pub struct Remains {
    /// `None` if no test is left.
    pub source: Option<Source>,
    pub outdated: Vec<Unchecked>,
}

impl EarlierMainCode {
    /// `None` if the main code of these `modules` is unchanged, or no longer compiles as it was.
    pub fn compile(
        jvm: &Jvm,
        changes: &Changes,
        (modules, encoding): (&[&Module], &Encoding),
    ) -> Result<Option<Self>> {
        let code = Self {
            folder: jvm.home.scratch()?,
        };
        let mut sources = Vec::new();
        let mut has_changed = false;
        for (path, earlier) in &changes.files {
            let Some(earlier) = earlier else { continue };
            if modules.iter().any(|module| module.holds_test_file(path)) {
                continue;
            }
            if is_java(path) && modules.iter().any(|module| module.holds_main_source(path)) {
                sources.push(earlier.clone());
                has_changed = true;
            } else if let Some(name) = modules.iter().find_map(|module| module.resource_name(path))
            {
                files::write(&code.classes().join(name), std::fs::read(earlier)?)?;
                has_changed = true;
            }
        }
        let is_usable = has_changed && code.add_compiled(jvm, &sources, modules[0], encoding)?;
        Ok(is_usable.then_some(code))
    }

    fn add_compiled(
        &self,
        jvm: &Jvm,
        sources: &[PathBuf],
        module: &Module,
        encoding: &Encoding,
    ) -> Result<bool> {
        if sources.is_empty() {
            return Ok(true);
        }
        let setup = &module.test_setup;
        let compilation = Compilation {
            sources,
            encoding: encoding.name(),
            options: &setup.compiler_options,
            processors: &setup.processors,
            class_path: &module.test_class_path,
            output: &self.classes(),
        };
        let _slot = jvm.slots.take();
        let jvm = jvm.fitting(setup.release)?;
        Ok(jvm
            .compile(&compilation, self.folder.path(), &mut String::new())?
            .is_empty())
    }

    fn classes(&self) -> PathBuf {
        self.folder.path().join("classes")
    }

    /// `None` if every test of the suite that passed before still passes.
    pub fn remains_of(&self, today: &Examined) -> Result<Option<Remains>> {
        if today.checked()?.failure().is_none() {
            return Ok(None);
        }
        let target = self.target_before(today.check.target)?;
        let before = today.sibling(Check {
            target: &target,
            ..today.check
        })?;
        let passed = before.passing()?;
        let passes = today.passing()?;
        if passed.iter().all(|test| passes.contains(test)) {
            return Ok(None);
        }
        let never_passed = |name: &str| !passed.iter().any(|test| method_of(test) == name);
        let source = Source::parse(prune::prune_sparing(today, 1, never_passed)?.text)?;
        let rest = Suite::of(&source);
        let left = today.with_suite(&rest)?;
        let still_pass = left.passing()?;
        let is_left = |test: &String| {
            still_pass.contains(test) || left.checked().is_ok_and(|it| it.order.contains(test))
        };
        let fails_to_compile = !today.checked()?.compile_errors.is_empty();
        let outdated = |test: &String| Unchecked {
            test: test.clone(),
            why: if fails_to_compile {
                "no longer compiles or passes"
            } else {
                "no longer passes"
            }
            .to_owned(),
            is_changed: true,
        };
        let gone = passed
            .iter()
            .filter(|test| still_pass.is_empty() || !is_left(test));
        let outdated = gone.map(outdated).collect();
        drop(left);
        Ok(Some(Remains {
            source: (!still_pass.is_empty()).then_some(source),
            outdated,
        }))
    }

    fn target_before(&self, today: &Target) -> Result<Target> {
        let class_path = [vec![self.classes()], today.class_path.clone()].concat();
        let digest = files::digest(today.digest.clone() + &files::digest_path(&self.classes())?);
        let found = Target::find(&today.class, &class_path, &digest)?;
        Ok(Target {
            container: found.map_or(today.container.clone(), |found| found.container),
            whole_project: Vec::new(),
            class_path,
            digest,
            ..today.clone()
        })
    }
}

fn method_of(test: &str) -> &str {
    test.rsplit('#').next().unwrap_or(test)
}
