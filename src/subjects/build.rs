//! Asks a project's own build tool for its modules. The tool compiles what it finds stale.
//! It never edits a build file.
//!
//! A build tool is one file in `build/` and one line in [`TOOLS`].

mod gradle;
mod maven;
mod module;
pub mod plan;
mod resources;
mod runner;
mod tags;
pub mod test_code;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use regex::Regex;

pub use self::{
    module::Module,
    runner::{Candidate, Selection, TestRunner},
};
use crate::{
    base::{failure::Unavailable, store::files, terminal, text},
    services::jvm::{Jvm, builds::build_tool::Depth},
};

/// The first wins in a folder that has the files of both.
const TOOLS: [&dyn BuildTool; 2] = [&maven::Maven, &gradle::Gradle];
const MOST_BYTES: usize = 4 << 20;

trait BuildTool: Sync {
    /// A folder with any of these holds a project.
    fn file_names(&self) -> &'static [&'static str];

    /// The folder of the build that the project in `folder` is part of, which may be its own.
    fn root(&self, folder: &Path) -> PathBuf;

    /// Compiles the build's folder, and describes the modules in a file that [`Module::read_all`]
    /// reads. A build that fails may have described some.
    fn describe(&self, jvm: &Jvm, build: &Build, description: (&Path, Depth)) -> Result<()>;
}

#[derive(Clone)]
pub struct Build {
    tool: &'static dyn BuildTool,
    /// The modules in and below this folder are wanted.
    pub folder: PathBuf,
    pub root: PathBuf,
}

/// Every module of a build. Those that were not wanted, or that failed, have only their folders.
pub struct Modules {
    pub all: Vec<Module>,
    /// Why the build failed, if it did. That matters only where a module that is needed is not built.
    failure: Option<Unavailable>,
}

impl Build {
    /// The nearest project in or above this file or folder.
    pub fn around(path: &Path) -> Result<Option<Self>> {
        let path = files::resolved(path)?;
        Ok(path.ancestors().find_map(|folder| {
            let is_here = |tool: &&dyn BuildTool| !build_files_in(*tool, folder).is_empty();
            let tool = TOOLS.into_iter().find(is_here)?;
            Some(Self {
                tool,
                folder: folder.to_owned(),
                root: tool.root(folder),
            })
        }))
    }

    /// The same build, with all its modules wanted.
    pub fn whole(self) -> Self {
        Self {
            folder: self.root.clone(),
            ..self
        }
    }

    /// The modules that the build has in a `copy` of its root folder, with their folders and runners.
    /// Their paths are those in the root itself.
    pub fn modules_in_copy(&self, jvm: &Jvm, copy: &Path) -> Result<Vec<Module>> {
        let scratch = jvm.home.scratch()?;
        let description = scratch.path().join("modules.tsv");
        files::write(&description, "")?;
        let copy = &files::resolved(copy)?;
        if let Some(build) = Self::around(copy)?.filter(|build| build.folder == *copy) {
            build
                .tool
                .describe(jvm, &build, (&description, Depth::Settings))?;
        }
        let described = std::fs::read_to_string(&description)?;
        Module::read_all(&described.replace(&*copy.to_string_lossy(), &self.root.to_string_lossy()))
    }

    /// Fails if no module could be built.
    pub fn modules(&self, jvm: &Jvm) -> Result<Modules> {
        self.built_to(jvm, Depth::Classes)
    }

    /// With their tests compiled too. Fails if any part of the build does.
    pub fn modules_with_tests(&self, jvm: &Jvm) -> Result<Modules> {
        let modules = self.built_to(jvm, Depth::Tests)?;
        match modules.failure {
            Some(failure) => Err(failure.into()),
            None => Ok(modules),
        }
    }

    fn built_to(&self, jvm: &Jvm, depth: Depth) -> Result<Modules> {
        let scratch = jvm.home.scratch()?;
        let description = scratch.path().join("modules.tsv");
        // Two builds of one project would delete each other's classes.
        let name = files::digest(self.root.as_os_str().as_encoded_bytes());
        let waiting = terminal::quiet_spinner("waiting for another build of this project");
        let _lock = files::lock_part(&jvm.home.tools().join("builds.lock"), &name)?;
        drop(waiting);
        files::write(&description, "")?;
        let failure = match self.tool.describe(jvm, self, (&description, depth)) {
            Ok(()) => None,
            Err(error) => Some(error.downcast::<Unavailable>()?),
        };
        let modules = Modules {
            all: Module::read_all(&std::fs::read_to_string(&description)?)?,
            failure,
        };
        if !modules.all.iter().any(Module::is_built) {
            return Err(modules.why_not_built(&self.folder));
        }
        Ok(modules)
    }

    /// The text of the build files from the root down to the wanted folder.
    fn scripts(&self) -> Result<String> {
        let mut scripts = String::new();
        for folder in self
            .folder
            .ancestors()
            .filter(|it| it.starts_with(&self.root))
        {
            for file in build_files_in(self.tool, folder) {
                scripts += &read_script(&file)?;
            }
        }
        Ok(scripts)
    }
}

impl Modules {
    pub fn require_built(&self, module: &Module) -> Result<()> {
        if !module.is_built() {
            return Err(self.why_not_built(&module.folder));
        }
        Ok(())
    }

    /// The built modules in and below a folder. It is an error if one there is not built.
    pub fn under(&self, folder: &Path) -> Result<Vec<&Module>> {
        let mut modules: Vec<_> = self.all.iter().collect();
        modules.retain(|module| module.folder.starts_with(folder) && module.is_usual());
        if modules.is_empty() {
            bail!(
                "the build has no Java module in {}\nhint: name a module's folder; for other builds, name the folders with `sources` and `classpath`",
                folder.display()
            );
        }
        modules
            .iter()
            .try_for_each(|module| self.require_built(module))?;
        Ok(modules)
    }

    /// The built modules, each after those that it uses.
    pub fn in_order_of_use(&self) -> Vec<&Module> {
        let mut modules: Vec<_> = self.all.iter().filter(|it| it.is_built()).collect();
        modules.sort_by_cached_key(|module| self.seen_by(module).len());
        modules
    }

    /// The module, and the others whose main code it uses.
    pub fn seen_by<'m>(&'m self, module: &'m Module) -> Vec<&'m Module> {
        self.with_outputs_in(module, |other| &other.outputs)
    }

    /// The module, and the others whose test code it uses.
    pub fn helping<'m>(&'m self, module: &'m Module) -> Vec<&'m Module> {
        self.with_outputs_in(module, |other| &other.test_outputs)
    }

    fn with_outputs_in<'m>(
        &'m self,
        module: &'m Module,
        outputs: impl Fn(&Module) -> &Vec<PathBuf>,
    ) -> Vec<&'m Module> {
        let is_used = |other: &&Module| {
            !std::ptr::eq(*other, module)
                && outputs(other)
                    .iter()
                    .any(|entry| module.test_class_path.contains(entry))
        };
        std::iter::once(module)
            .chain(self.all.iter().filter(is_used))
            .collect()
    }

    fn why_not_built(&self, folder: &Path) -> anyhow::Error {
        match &self.failure {
            Some(failure) => failure.clone().into(),
            None => anyhow::anyhow!(
                "the build compiles no Java tests in {}\nhint: name the class path yourself, with --classpath or `classpath`",
                folder.display()
            ),
        }
    }
}

fn build_files_in(tool: &dyn BuildTool, folder: &Path) -> Vec<PathBuf> {
    let files = tool.file_names().iter().map(|name| folder.join(name));
    files.filter(|file| file.is_file()).collect()
}

/// Only its ASCII is looked at, so any encoding that extends ASCII will do.
fn read_script(file: &Path) -> Result<String> {
    let script = text::Encoding::latin_1().read(file, MOST_BYTES);
    script.context("cannot read the build")
}

/// The highest number that the pattern's first group finds, or else 0. It is only a first guess at
/// the JDK, since a build can compute its Java release in any way.
fn stated_release(scripts: &str, pattern: &Regex) -> u32 {
    let numbers = pattern
        .captures_iter(scripts)
        .filter_map(|found| found[1].parse().ok());
    numbers.max().unwrap_or(0)
}
