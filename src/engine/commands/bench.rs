//! What the commands that run single suites share: a session, the class paths of a project or the one
//! that the user names, and a way from a suite's file to all that it needs.

mod class_path;
mod class_under_test;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use indexmap::IndexMap;

pub use self::{
    class_path::{ClassPath, warn_of_empty_folder},
    class_under_test::guess_classes,
};
use crate::{
    analysis::suite::Examined,
    base::{store::files, terminal, text::Encoding},
    java::{self, Suite, symbols::Container},
    services::{
        jvm::{
            check::{Check, JavaFile, Target},
            companions::Companions,
            generators::evosuite::{EvoSuite, stand_in_scaffolding},
        },
        session::Session,
    },
    subjects::{
        build::{Build, Module, Modules, test_code::Version},
        test_tree::TestTree,
    },
};

pub struct Bench {
    pub session: Session,
    pub evosuite: EvoSuite,
    /// That of the suites.
    pub encoding: Encoding,
    /// The class under test, if the user named it.
    class: Option<String>,
    /// `None` where the user named the class path.
    pub modules: Option<Modules>,
    /// The named one, or one for each module that is built.
    class_paths: Vec<ClassPath>,
}

/// What the user said about the suites.
pub struct Choices {
    pub evosuite: EvoSuite,
    pub encoding: Option<Encoding>,
    pub class: Option<String>,
}

/// All that a suite needs to run, beside its own text.
pub struct Prepared {
    pub target: Target,
    pub scaffolding: Option<JavaFile>,
    pub companions: Companions,
}

impl Bench {
    pub fn on_class_path(session: Session, entries: Vec<PathBuf>, choices: Choices) -> Self {
        Self {
            session,
            evosuite: choices.evosuite,
            encoding: choices.encoding.unwrap_or_default(),
            class: choices.class,
            modules: None,
            class_paths: vec![ClassPath::named(entries)],
        }
    }

    /// Has the project built. Its tests run in their module's folder, unless the session has one.
    pub fn in_project(session: Session, build: &Build, choices: Choices) -> Result<Self> {
        let modules = build.modules(&session.jvm)?;
        let in_their_folders = session.jvm.bounds.working_folder.is_none();
        let built = (0..modules.all.len()).filter(|&index| modules.all[index].is_built());
        let class_paths =
            built.map(|index| ClassPath::of_module(&modules, index, in_their_folders));
        let wanted = modules
            .all
            .iter()
            .rfind(|it| it.is_built() && it.folder.starts_with(&build.folder));
        Ok(Self {
            encoding: choices
                .encoding
                .or(wanted.map(|it| it.encoding.clone()))
                .unwrap_or_default(),
            class_paths: class_paths.collect(),
            modules: Some(modules),
            session,
            evosuite: choices.evosuite,
            class: choices.class,
        })
    }

    /// The class that the suite in `file` is named after, or the one that the user named.
    pub fn target(&self, suite: &Suite, file: &Path) -> Result<Target> {
        let class_path = self.class_path_for(suite, file)?;
        let check = if self.modules.is_some() {
            ""
        } else {
            "check --classpath, or "
        };
        if let Some(class) = &self.class {
            return class_path.find(class)?.with_context(|| {
                format!(
                    "there is no class {class} on the class path\nhint: {check}write its full name"
                )
            });
        }
        let guesses = guess_classes(suite, self.scaffolding(suite, &[file])?.as_ref());
        let mut found: Vec<_> = guesses
            .iter()
            .filter_map(|class| class_path.find(class).transpose())
            .collect::<Result<_>>()?;
        match &found[..] {
            [_] => Ok(found.remove(0)),
            [] => bail!(
                "cannot tell the class under test: the class path has no {}\nhint: {check}name the class with --class",
                guesses
                    .first()
                    .map_or("class that the suite is named after", String::as_str)
            ),
            [one, other, ..] => bail!(
                "the suite may test {} or {}\nhint: name the class with --class",
                one.class,
                other.class
            ),
        }
    }

    /// A class by its full name, its simple one or its file, and the folder of its module's tests.
    pub fn target_named(&self, name: &str) -> Result<(Target, Option<&Path>)> {
        let mut name = name.to_owned();
        if name.ends_with(".java") {
            let source =
                java::Source::parse_valid(self.encoding.read(name.as_ref(), java::MAX_BYTES)?)?;
            let stem = Path::new(&name)
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy();
            name = format!("{}.{stem}", source.package())
                .trim_start_matches('.')
                .to_owned();
        }
        let mut found = IndexMap::new();
        // A module comes after those that it uses, so the first is the class's own.
        for class_path in &self.class_paths {
            for entry in class_path.own_entries.iter().filter(|it| it.exists()) {
                let is_meant =
                    |class: &String| *class == name || class.ends_with(&format!(".{name}"));
                for class in top_level_classes(entry)?.into_iter().filter(is_meant) {
                    found.entry(class).or_insert(class_path);
                }
            }
        }
        let only = found.first().filter(|_| found.len() == 1);
        let Some((class, class_path)) = found.get_key_value(&name).or(only) else {
            match Vec::from_iter(found.into_keys()).join(" or ") {
                none if none.is_empty() => bail!(
                    "there is no top-level class {name}\nhint: name a class of the main code, or its file"
                ),
                some => bail!("{name} may be {some}\nhint: write its full name"),
            }
        };
        let module = self
            .modules
            .as_ref()
            .zip(class_path.module)
            .map(|(modules, at)| &modules.all[at]);
        let folder = module.and_then(|it| {
            it.test_sources
                .iter()
                .find(|folder| !folder.starts_with(&it.build_folder))
        });
        let target = class_path.find(class)?.context("a class has vanished")?;
        Ok((target, folder.map(PathBuf::as_path)))
    }

    /// For a suite that is named after no class, such as Randoop's: the one that it calls most.
    pub fn most_called(&self, suite: &Suite, file: &Path) -> Result<Option<Target>> {
        if self.class.is_some() {
            return Ok(None);
        }
        let class_path = self.class_path_for(suite, file)?;
        let called = class_under_test::called_classes(suite, &class_path.entries)?;
        let own = called.iter().find(|class| class_path.owns(class));
        own.map_or(Ok(None), |class| class_path.find(class))
    }

    /// As [`Self::target`], or else, with a warning, as [`Self::most_called`].
    pub fn likely_target(&self, suite: &Suite, file: &Path) -> Result<Target> {
        match self.target(suite, file) {
            Err(error) if suite.scaffolding_class().is_none() => {
                let target = self.most_called(suite, file)?.ok_or(error)?;
                terminal::warn(format!(
                    "{} is verified against {}, the class that it calls most; --class chooses another",
                    file.file_name().unwrap_or_default().display(),
                    target.class
                ));
                Ok(target)
            }
            found => found,
        }
    }

    /// The class that the user named, or else the top-level classes of the first entry of this
    /// suite's class path. The target is the one that needs the newest Java.
    pub fn all_classes(&self, suite: &Suite, file: &Path) -> Result<(Target, Vec<String>)> {
        if self.class.is_some() {
            let target = self.target(suite, file)?;
            return Ok((target.clone(), vec![target.class]));
        }
        let class_path = self.class_path_for(suite, file)?;
        let first = class_path
            .own_entries
            .first()
            .context("the class path is empty")?;
        let classes = top_level_classes(first)?;
        let mut targets = Vec::new();
        for class in &classes {
            targets.extend(class_path.find(class)?);
        }
        let newest = targets.into_iter().max_by_key(|target| target.release);
        let target = newest.with_context(|| {
            format!(
                "there is no class in {}\nhint: put the jar or folder of the classes to mutate first in --classpath",
                first.display()
            )
        })?;
        Ok((target, classes))
    }

    /// For a test class of a module, with all the project's classes under test. The one that is named
    /// only decides how closely its values are looked at.
    pub fn target_in(&self, module: &Module, tests: &java::Source) -> Result<Option<Target>> {
        let class_path = self.class_path_of(module)?;
        let suite = Suite::of(tests);
        let place = module.test_sources.first().unwrap_or(&module.folder);
        let mut target = self.target(&suite, place).ok();
        target.take_if(|it| !class_path.own_entries.contains(&it.container));
        if target.is_none() {
            target = self.most_called(&suite, place)?;
        }
        if target.is_none() {
            target = class_path.any_target()?;
        }
        Ok(target.map(|target| Target {
            whole_project: class_path.own_entries.clone(),
            ..target
        }))
    }

    /// Whether the user named the class under test.
    pub fn has_class(&self) -> bool {
        self.class.is_some()
    }

    /// That of the module whose tests the file lies among, or else of one that builds the class.
    fn class_path_for(&self, suite: &Suite, file: &Path) -> Result<&ClassPath> {
        let Some(modules) = &self.modules else {
            return Ok(&self.class_paths[0]);
        };
        let path = files::resolved(file)?;
        let has_file = |module: &&Module| {
            module
                .test_sources
                .iter()
                .any(|root| path.starts_with(root))
        };
        if let Some(module) = modules.all.iter().find(has_file) {
            return self.class_path_of(module);
        }
        let mut classes = guess_classes(suite, self.scaffolding(suite, &[file])?.as_ref());
        classes.extend(self.class.clone());
        // A module comes after those that it uses, so the first is the class's own.
        let builds_it = |it: &&ClassPath| classes.iter().any(|class| it.owns(class));
        let last = self.class_paths.last().expect("a module is built");
        Ok(self.class_paths.iter().find(builds_it).unwrap_or(last))
    }

    pub fn class_path_of(&self, module: &Module) -> Result<&ClassPath> {
        let modules = self.modules.as_ref().context("there is no project")?;
        modules.require_built(module)?;
        let is_its = |it: &&ClassPath| {
            it.module
                .is_some_and(|index| std::ptr::eq(&modules.all[index], module))
        };
        self.class_paths
            .iter()
            .find(is_its)
            .context("the module is of another project")
    }

    fn module_of(&self, target: &Target) -> Option<(&Modules, &Module)> {
        let modules = self.modules.as_ref()?;
        let class_path = self
            .class_paths
            .iter()
            .find(|it| it.entries == target.class_path)?;
        Some((modules, &modules.all[class_path.module?]))
    }

    /// The folders of the project's main sources; none where there is no project.
    pub fn sources(&self) -> Vec<PathBuf> {
        let modules = self.modules.iter().flat_map(|modules| &modules.all);
        let folders = modules.flat_map(|module| &module.sources);
        // A build lists its folder for generated sources even where it generates none.
        let has_sources =
            |folder: &&PathBuf| files::list_java(folder).is_ok_and(|it| !it.is_empty());
        folders.filter(has_sources).cloned().collect()
    }

    /// Gathers what a suite that is one file needs from around it.
    pub fn prepare(&self, suite: &Suite, file: &Path, target: Target) -> Result<Prepared> {
        let tree = TestTree::around(&[file], suite.source, &self.encoding)?;
        self.prepare_in(&tree, (suite, &[]), &[file], target)
    }

    /// The same for a suite with `more` test classes. What the tree lacks comes from the project.
    pub fn prepare_in(
        &self,
        tree: &TestTree,
        (suite, more): (&Suite, &[&java::Source]),
        beside: &[&Path],
        target: Target,
    ) -> Result<Prepared> {
        let mut tree = tree.clone();
        if let Some((modules, module)) = self.module_of(&target) {
            modules
                .helping(module)
                .into_iter()
                .try_for_each(|it| tree.add_module(it))?;
        }
        Ok(Prepared {
            scaffolding: self
                .scaffolding(suite, beside)?
                .or_else(|| stand_in_scaffolding(suite, &target.class)),
            companions: tree.companions(suite, more, &target)?,
            target,
        })
    }

    /// The same for some test classes of one version of a module. `None` if there are none.
    pub fn prepare_version<'s>(
        &self,
        version: &Version,
        classes: &[&'s java::Source],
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

    pub fn examine<'a>(
        &'a self,
        suite: &'a Suite<'a>,
        prepared: &'a Prepared,
    ) -> Result<Examined<'a>> {
        let check = Check {
            target: &prepared.target,
            suite,
            scaffolding: prepared.scaffolding.as_ref(),
            companions: &prepared.companions,
            evosuite: &self.evosuite,
        };
        Examined::new(&self.session, check)
            .and_then(Examined::on_fitting_runtime)
            .with_context(|| format!("cannot run {}", prepared.target.class))
    }

    fn scaffolding(&self, suite: &Suite, beside: &[&Path]) -> Result<Option<JavaFile>> {
        scaffolding(suite, beside, &self.encoding)
    }
}

fn top_level_classes(entry: &Path) -> Result<Vec<String>> {
    let mut names = Container::open(entry)?.class_names()?;
    // module-info and package-info are no classes.
    names.retain(|name| !name.contains(['$', '-']));
    names.sort();
    Ok(names)
}

/// The scaffolding that a suite extends, from beside one of these files.
pub fn scaffolding(
    suite: &Suite,
    beside: &[&Path],
    encoding: &Encoding,
) -> Result<Option<JavaFile>> {
    let Some(name) = suite
        .scaffolding_class()
        .map(|class| format!("{class}.java"))
    else {
        return Ok(None);
    };
    let mut places = beside.iter().map(|file| file.with_file_name(&name));
    let Some(file) = places.find(|file| file.is_file()) else {
        return Ok(None);
    };
    Ok(Some(JavaFile {
        text: encoding.read(&file, java::MAX_BYTES)?,
        name,
    }))
}
