//! The main code as it was, on which the tests that had to change with it still pass.

use std::path::PathBuf;

use anyhow::Result;
use tempfile::TempDir;

use crate::{
    analysis::verify::Members,
    base::{store::files, text::Encoding},
    java::{self, Source},
    services::{
        jvm::{Jvm, check::Target, tools::javac::Compilation},
        work_tree::Changes,
    },
    subjects::build::{Module, test_code::is_java},
};

/// The earlier versions of the main files that have changed, ready to go ahead of today's.
pub struct EarlierMainCode {
    folder: TempDir,
    pub members: Members,
}

impl EarlierMainCode {
    /// `None` if the main code of these `modules` is unchanged, or no longer compiles as it was.
    pub fn compile(
        jvm: &Jvm,
        changes: &Changes,
        (modules, encoding): (&[&Module], &Encoding),
    ) -> Result<Option<Self>> {
        let mut code = Self {
            folder: jvm.home.scratch()?,
            members: Members::default(),
        };
        let mut sources = Vec::new();
        let mut later_sources = Vec::new();
        let mut has_changed = false;
        for (path, earlier) in &changes.files {
            if modules.iter().any(|module| module.holds_test_file(path)) {
                continue;
            }
            if is_java(path) && modules.iter().any(|module| module.holds_main_source(path)) {
                sources.extend(earlier.clone());
                later_sources.extend(path.is_file().then(|| path.clone()));
                has_changed |= earlier.is_some();
            } else if let Some(earlier) = earlier
                && let Some(name) = modules.iter().find_map(|module| module.resource_name(path))
            {
                files::write(&code.classes().join(name), std::fs::read(earlier)?)?;
                has_changed = true;
            }
        }
        if !has_changed || !code.add_compiled(jvm, &sources, modules[0], encoding)? {
            return Ok(None);
        }
        let parse = |files: &[PathBuf]| -> Result<Vec<_>> {
            let parse = |file: &PathBuf| Source::parse(encoding.read(file, java::MAX_BYTES)?);
            files.iter().map(parse).collect()
        };
        code.members = Members::between(&parse(&sources)?, &parse(&later_sources)?);
        Ok(Some(code))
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

    /// The target of `today` on this code. Its class is the first of the `guesses` that this code
    /// has, since today's code may have lost it.
    pub fn target(
        &self,
        today: &Target,
        guesses: impl IntoIterator<Item = String>,
    ) -> Result<Target> {
        let ahead_of = |entries: &[PathBuf]| [&[self.classes()], entries].concat();
        let class_path = ahead_of(&today.class_path);
        let digest = files::digest(today.digest.clone() + &files::digest_path(&self.classes())?);
        let mut found = None;
        for class in guesses.into_iter().chain([today.class.clone()]) {
            found = found.or(Target::find(&class, &[self.classes()], &digest)?);
        }
        let found = found.unwrap_or(today.clone());
        Ok(Target {
            class: found.class,
            container: found.container,
            whole_project: ahead_of(&today.whole_project),
            class_path,
            digest,
            ..today.clone()
        })
    }
}
