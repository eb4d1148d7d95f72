//! Fetches or builds the code that one `subjects` entry points to.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indexmap::IndexSet;
use serde_json::json;

use super::{
    Corpora, Listed, SourceNeed,
    build::Build,
    compiling::{SourceCompilation, release_of},
    defects4j::Bug,
    sf110::Layout,
};
use crate::{
    base::{
        store::{Contents, Key, files},
        text::Encoding,
        yaml::Document,
    },
    java::symbols::Container,
    services::jvm::{Jvm, builds::maven::Coordinates, check::TestSetup},
};

#[derive(Default)]
pub struct Project {
    /// The project's own classes come first.
    pub class_path: Vec<PathBuf>,
    pub test_dependencies: Vec<PathBuf>,
    pub test_setup: TestSetup,
    pub sources: Vec<PathBuf>,
    /// A hash of the class path and the test dependencies.
    pub digest: String,
    sources_digest: String,
    pub encoding: Encoding,
}

impl Project {
    /// Of Defects4J, `bug` is built, which may be the other revision of the entry's.
    pub fn prepare(
        jvm: &Jvm,
        corpora: &Corpora,
        listed: &Listed,
        bug: Option<Bug>,
        need: SourceNeed,
    ) -> Result<Self> {
        let entry = &listed.entry;
        let document = &listed.document;
        let usual = if entry.sf110.is_some() {
            Encoding::latin_1()
        } else {
            Encoding::default()
        };
        let mut project = Self {
            encoding: entry.encoding.clone().unwrap_or(usual),
            ..Self::default()
        };
        for path in &entry.sources.0 {
            project.sources.push(document.existing(path)?);
        }
        let named_class_path = class_path(&entry.classpath.0, document)?;
        if let Some(artifact) = &entry.maven {
            project.add_artifact(jvm, artifact, &entry.dependencies.0, need)?;
        } else if let Some(bug) = bug {
            project.add_built_bug(&corpora.defects4j.build(jvm, bug)?)?;
        } else if let Some(name) = &entry.sf110 {
            project.add_sf110_project(jvm, corpora.sf110.layout(&jvm.home, &name.0)?)?;
        } else if let Some(folder) = &entry.project {
            let encoding = project.add_own_project(jvm, &document.existing(folder)?)?;
            project.encoding = entry.encoding.clone().unwrap_or(encoding);
        } else if !project.sources.is_empty() && !holds(&named_class_path, &listed.class)? {
            project.add_compiled_sources(jvm, &named_class_path)?;
        }
        project.class_path.extend(named_class_path);
        project.digest =
            files::digest_paths(&[&project.class_path[..], &project.test_dependencies].concat())?;
        project.sources_digest = files::digest_paths(&project.sources)?;
        Ok(project)
    }

    pub fn source_contents(&self) -> Contents {
        Contents::with_digest(&self.sources, &self.sources_digest)
    }

    pub fn with_test_dependencies(mut self, jvm: &Jvm, artifacts: &[Coordinates]) -> Result<Self> {
        if !artifacts.is_empty() {
            self.test_dependencies
                .extend(class_path_of(jvm, &Vec::from_iter(artifacts))?);
            self.digest =
                files::digest(self.digest + &files::digest_paths(&self.test_dependencies)?);
        }
        Ok(self)
    }

    fn add_artifact(
        &mut self,
        jvm: &Jvm,
        artifact: &Coordinates,
        extras: &[Coordinates],
        need: SourceNeed,
    ) -> Result<()> {
        let store = jvm.home.store();
        let artifacts = std::iter::once(artifact).chain(extras).collect::<Vec<_>>();
        self.class_path = class_path_of(jvm, &artifacts)?;
        // A jar for a later Java may have to be compiled again for EvoSuite.
        let is_too_new = self.class_path.first().and_then(|jar| release_of(jar)) > Some(8);
        if (need > SourceNeed::No || is_too_new) && self.sources.is_empty() {
            self.sources = jars_in(
                &store.folder(&Key::new("sources", json!(artifact)), |folder| {
                    jvm.fetch_classified(artifact, "sources", folder)
                })?,
            )?;
        }
        Ok(())
    }

    fn add_built_bug(&mut self, folder: &Path) -> Result<()> {
        self.class_path = entries_of(&folder.join("lib"))?;
        self.class_path.insert(0, folder.join("classes"));
        self.sources.push(folder.join("src"));
        Ok(())
    }

    fn add_sf110_project(
        &mut self,
        jvm: &Jvm,
        Layout {
            class_path,
            lacks_own_jar,
            sources,
        }: Layout,
    ) -> Result<()> {
        self.sources.extend(sources.clone());
        if let Some(sources) = sources
            && lacks_own_jar
        {
            self.add_compiled_sources(jvm, &class_path)?;
            self.class_path
                .extend(Some(sources.with_file_name("resources")).filter(|folder| folder.is_dir()));
        }
        self.class_path.extend(class_path);
        Ok(())
    }

    /// Adds the modules in and below `folder`, and returns their encoding.
    fn add_own_project(&mut self, jvm: &Jvm, folder: &Path) -> Result<Encoding> {
        let build = Build::around(folder)?.with_context(|| {
            format!(
                "there is no pom.xml or build.gradle in {}\nhint: for other builds, name the folders with `sources` and `classpath`",
                folder.display()
            )
        })?;
        let modules = build.modules(jvm)?;
        let wanted = modules.under(&files::resolved(folder)?)?;
        let own = wanted.iter().flat_map(|module| {
            module
                .outputs
                .iter()
                .filter(|entry| module.class_path.contains(entry))
        });
        let all = wanted.iter().flat_map(|module| &module.class_path);
        let class_path: IndexSet<_> = own.chain(all).collect();
        let mut for_tests: IndexSet<_> = wanted.iter().flat_map(|it| &it.test_class_path).collect();
        for_tests.retain(|entry| !class_path.contains(entry));
        // What the build made is copied, so that the user's next build cannot change a run under way.
        let steady = |entry: &PathBuf| {
            if entry.starts_with(&build.root) {
                stored_copy(jvm, entry)
            } else {
                Ok(entry.clone())
            }
        };
        self.class_path = class_path.into_iter().map(steady).collect::<Result<_>>()?;
        self.test_dependencies = for_tests.into_iter().map(steady).collect::<Result<_>>()?;
        let seen = wanted.iter().flat_map(|module| modules.seen_by(module));
        let sources: IndexSet<_> = seen.flat_map(|module| &module.sources).collect();
        self.sources
            .extend(sources.into_iter().filter(|it| it.is_dir()).cloned());
        self.test_setup = wanted[0].test_setup.clone();
        Ok(wanted[0].encoding.clone())
    }

    fn add_compiled_sources(&mut self, jvm: &Jvm, libraries: &[PathBuf]) -> Result<()> {
        let encoding = self.encoding.name();
        let mut sources = Vec::new();
        for root in &self.sources {
            sources.extend(files::list_java(root)?);
        }
        ensure!(
            !sources.is_empty(),
            "there is no Java file under {}\nhint: name the folder where the packages start",
            self.sources[0].display()
        );
        let classes = jvm.home.store().build(&SourceCompilation {
            jvm,
            sources: Contents::of(&sources)?,
            encoding,
            libraries: Contents::of(libraries)?,
        })?;
        self.class_path.push(classes);
        // Resources that lie among the sources.
        self.class_path.extend(self.sources.clone());
        Ok(())
    }
}

fn stored_copy(jvm: &Jvm, entry: &Path) -> Result<PathBuf> {
    let name = entry.file_name().unwrap_or_default();
    let key = Key::new(
        "built",
        json!([name.to_string_lossy(), files::digest_path(entry)?]),
    );
    let folder = jvm.home.store().folder(&key, |folder| {
        if entry.is_dir() {
            std::fs::create_dir(folder.join(name))?;
            files::copy_folder(entry, &folder.join(name))
        } else {
            Ok(std::fs::copy(entry, folder.join(name)).map(drop)?)
        }
    })?;
    Ok(folder.join(name))
}

/// The artifacts' jars, and those that they depend on.
fn class_path_of(jvm: &Jvm, artifacts: &[&Coordinates]) -> Result<Vec<PathBuf>> {
    let fetch = |folder: &Path| jvm.fetch_with_dependencies(artifacts, folder);
    jars_in(&jvm.home.store().folder(&key_of(artifacts), fetch)?)
}

pub(super) fn is_downloaded(jvm: &Jvm, artifacts: &[&Coordinates]) -> bool {
    jvm.home.store().has_folder(&key_of(artifacts))
}

fn key_of(artifacts: &[&Coordinates]) -> Key {
    Key::new("artifacts", json!(artifacts))
}

/// A `classpath` as it is written, where `lib/*` stands for a folder's jars.
pub fn class_path(written: &[PathBuf], document: &Document) -> Result<Vec<PathBuf>> {
    let mut entries = Vec::new();
    for path in written {
        match folder_of_wildcard(path) {
            Some(folder) => entries.extend(jars_in(&document.existing(folder)?)?),
            None => entries.push(document.existing(path)?),
        }
    }
    Ok(entries)
}

fn holds(class_path: &[PathBuf], class: &str) -> Result<bool> {
    class_path.iter().try_fold(false, |found, entry| {
        Ok(found || Container::open(entry)?.class(class)?.is_some())
    })
}

/// The folder whose jars a class path entry such as `lib/*` or `lib/*.jar` stands for.
pub fn folder_of_wildcard(entry: &Path) -> Option<&Path> {
    if entry.ends_with("*") || entry.ends_with("*.jar") {
        entry.parent()
    } else {
        None
    }
}

/// The jars and folders of classes in a folder that may be missing, in the order of their names.
pub fn entries_of(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(folder).into_iter().flatten();
    let mut paths = entries
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

pub fn jars_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut jars = files::list(folder)?;
    jars.retain(|file| {
        file.parent() == Some(folder)
            && file
                .extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("jar"))
    });
    Ok(jars)
}
