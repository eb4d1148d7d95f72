//! Compiles a subject's sources for an older Java, for an EvoSuite that cannot read its class files.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::json;

use super::{project::Project, source_file};
use crate::{
    base::{
        failure::Unavailable,
        store::{Key, files},
    },
    java::symbols::Container,
    services::jvm::{Jvm, check::Target, javac::Compilation, join},
};

struct Recompilation<'a> {
    jvm: &'a Jvm,
    project: &'a Project,
    /// The class path entries that the older JDK can load, and those that it cannot.
    libraries: Vec<PathBuf>,
    too_new: Vec<PathBuf>,
}

/// The target as `jvm` compiles it, or why its sources do not allow that. If the whole project does
/// not compile, the class and those that it needs are enough.
pub fn recompile(jvm: &Jvm, project: &Project, target: &Target) -> Result<Result<Target, String>> {
    let Some((name, text)) = source_file(&project.sources, &target.class)? else {
        return Ok(Err("its source was not found".into()));
    };
    let (libraries, too_new) = target
        .class_path
        .iter()
        .cloned()
        .partition(|entry| release_of(entry).is_none_or(|release| release <= jvm.release()));
    let recompilation = Recompilation {
        jvm,
        project,
        libraries,
        too_new,
    };
    let scratch = jvm.home.scratch()?;
    let own_source = scratch.path().join(name);
    files::write(&own_source, text)?;
    let mut all_sources = Vec::new();
    for root in project.sources.iter().filter(|root| root.is_dir()) {
        all_sources.extend(files::list_java(root)?);
    }
    all_sources.retain(|file| !file.ends_with("module-info.java"));
    let mut compiled = Err(String::new());
    if !all_sources.is_empty() {
        compiled = recompilation.compile(&all_sources, "")?;
    }
    if compiled.is_err() {
        compiled = recompilation.compile(&[own_source], &target.class)?;
    }
    let classes = match compiled {
        Ok(classes) => classes,
        Err(why) => return Ok(Err(why)),
    };
    let mut older = Target {
        digest: files::digest(target.digest.clone() + &files::digest_path(&classes)?),
        class_path: [vec![classes.clone()], recompilation.libraries].concat(),
        container: classes,
        release: jvm.release(),
        ..target.clone()
    };
    // Suites that people or models wrote may still use the newer Java.
    older.test_setup.release = older.test_setup.release.max(target.release);
    older.test_dependencies.extend(recompilation.too_new);
    Ok(Ok(older))
}

impl Recompilation<'_> {
    /// The folder of the classes, or javac's first error. `part` tells these sources from others.
    fn compile(&self, sources: &[PathBuf], part: &str) -> Result<Result<PathBuf, String>> {
        let Self { jvm, project, .. } = self;
        let key = Key::new(
            "recompiled",
            json!([
                project.digest,
                files::digest_paths(&project.sources)?,
                part,
                jvm.version
            ]),
        );
        let built = jvm.home.store().folder(&key, |output| {
            let _slot = jvm.slots.take();
            let compilation = Compilation {
                sources,
                encoding: project.encoding.name(),
                options: &["-sourcepath".to_owned(), join(&project.sources)?],
                processors: &self.loadable_processors(),
                class_path: &self.libraries,
                output,
            };
            let errors =
                jvm.compile(&compilation, jvm.home.scratch()?.path(), &mut String::new())?;
            if let Some(first) = errors.first() {
                bail!(Unavailable {
                    why: format!(
                        "its sources do not compile for Java {}: {first}",
                        jvm.release()
                    ),
                    is_outage: false
                });
            }
            self.too_new
                .iter()
                .try_for_each(|entry| copy_resources(entry, output))
        });
        match built {
            Ok(folder) => Ok(Ok(folder)),
            Err(error) => Ok(Err(error.downcast::<Unavailable>()?.why)),
        }
    }

    fn loadable_processors(&self) -> Vec<PathBuf> {
        let mut processors = self.project.test_setup.processors.clone();
        processors.retain(|entry| release_of(entry).is_some_and(|it| it <= self.jvm.release()));
        processors
    }
}

/// That of its first class. `None` if it has none.
pub(super) fn release_of(entry: &Path) -> Option<u32> {
    let mut container = Container::open(entry).ok()?;
    let names = container.class_names().ok()?;
    let name = names.iter().find(|name| !name.contains('-'))?;
    container.class(name).ok()??.release().ok()
}

fn copy_resources(entry: &Path, output: &Path) -> Result<()> {
    let mut container = Container::open(entry)?;
    for name in container.file_names()? {
        let stays_within = !name.starts_with('/') && !name.split('/').any(|part| part == "..");
        let is_resource =
            !name.ends_with(".class") && !name.ends_with('/') && !name.starts_with("META-INF/");
        if stays_within && is_resource && !output.join(&name).exists() {
            files::write(
                &output.join(&name),
                container.read(&name)?.unwrap_or_default(),
            )?;
        }
    }
    Ok(())
}
