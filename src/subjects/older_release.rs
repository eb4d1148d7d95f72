//! Compiles a subject's sources for an older Java, for an EvoSuite that cannot read its class files.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::{compiling::release_of, project::Project, source_file, unavailable};
use crate::{
    base::{
        failure::Unavailable,
        store::{Contents, FolderStep, files},
    },
    java::symbols::Container,
    services::jvm::{Jvm, check::Target, join, tools::javac::Compilation},
};

#[derive(Serialize)]
struct Recompilation<'a> {
    jvm: &'a Jvm,
    /// The files to compile. javac finds what they need in `source_path`.
    files: Contents,
    source_path: Contents,
    encoding: &'a str,
    processors: Contents,
    /// The class path entries that the older JDK can load.
    libraries: Contents,
    /// The others, of which only the resources are kept.
    too_new: Contents,
}

/// The target as `jvm` compiles it, or why its sources do not allow that. If the whole project does
/// not compile, the class and those that it needs are enough.
pub fn recompile(jvm: &Jvm, project: &Project, target: &Target) -> Result<Result<Target, String>> {
    let Some((name, text)) = source_file(&project.sources, &target.class)? else {
        return Ok(Err("its source was not found".into()));
    };
    let (libraries, too_new): (Vec<_>, Vec<_>) = target
        .class_path
        .iter()
        .cloned()
        .partition(|entry| release_of(entry).is_none_or(|release| release <= jvm.release()));
    let mut processors = project.test_setup.processors.clone();
    processors.retain(|entry| release_of(entry).is_some_and(|it| it <= jvm.release()));
    let compile = |files: &[PathBuf]| {
        let step = Recompilation {
            jvm,
            files: Contents::of(files)?,
            source_path: project.source_contents(),
            encoding: project.encoding.name(),
            processors: Contents::of(&processors)?,
            libraries: Contents::with_digest(&libraries, &project.digest),
            too_new: Contents::with_digest(&too_new, &project.digest),
        };
        match jvm.home.store().build(&step) {
            Ok(classes) => anyhow::Ok(Ok(classes)),
            Err(error) => Ok(Err(error.downcast::<Unavailable>()?.why)),
        }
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
        compiled = compile(&all_sources)?;
    }
    if compiled.is_err() {
        compiled = compile(&[own_source])?;
    }
    let classes = match compiled {
        Ok(classes) => classes,
        Err(why) => return Ok(Err(why)),
    };
    let mut older = Target {
        digest: files::digest(target.digest.clone() + &files::digest_path(&classes)?),
        class_path: [vec![classes.clone()], libraries].concat(),
        container: classes,
        release: jvm.release(),
        ..target.clone()
    };
    // Suites that people or models wrote may still use the newer Java.
    older.test_setup.release = older.test_setup.release.max(target.release);
    older.test_dependencies.extend(too_new);
    Ok(Ok(older))
}

impl FolderStep for Recompilation<'_> {
    const KIND: &'static str = "recompiled";
    const VERSION: u32 = 1;

    fn fill(&self, output: &Path) -> Result<()> {
        let jvm = self.jvm;
        let _slot = jvm.slots.take();
        let compilation = Compilation {
            sources: &self.files.paths,
            encoding: self.encoding,
            options: &["-sourcepath".to_owned(), join(&self.source_path.paths)?],
            processors: &self.processors.paths,
            class_path: &self.libraries.paths,
            output,
        };
        let errors = jvm.compile(&compilation, jvm.home.scratch()?.path(), &mut String::new())?;
        if let Some(first) = errors.first() {
            let release = jvm.release();
            return unavailable(format!(
                "its sources do not compile for Java {release}: {first}"
            ));
        }
        for entry in &self.too_new.paths {
            copy_resources(entry, output)?;
        }
        Ok(())
    }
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
