//! One class path on which suites run: the one that the user names, or that of a module's tests.

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use anyhow::Result;

use crate::{
    base::{store::files, terminal},
    java::symbols::Container,
    services::jvm::{
        check::{Target, TestSetup},
        release_for_junit,
        working_folder::WorkingFolder,
    },
    subjects::build::{Module, Modules},
};

pub struct ClassPath {
    pub entries: Vec<PathBuf>,
    /// The entries that the project itself builds, and so may hold a class under test.
    pub own_entries: Vec<PathBuf>,
    /// The index of its module among those of the build.
    pub(super) module: Option<usize>,
    test_setup: TestSetup,
    /// The folder in which the build runs the tests, and those in it that they do not get.
    working_folder: Option<(PathBuf, Vec<PathBuf>)>,
    /// Its digest and its whole set-up, which take a read of every file.
    ready: OnceLock<(String, TestSetup)>,
}

impl ClassPath {
    pub(super) fn named(entries: Vec<PathBuf>) -> Self {
        Self {
            own_entries: entries.clone(),
            entries,
            module: None,
            test_setup: TestSetup::default(),
            working_folder: None,
            ready: OnceLock::new(),
        }
    }

    /// With `in_its_folder`, tests run in a copy of the module's folder.
    pub(super) fn of_module(modules: &Modules, index: usize, in_its_folder: bool) -> Self {
        let module = &modules.all[index];
        let outputs = modules
            .seen_by(module)
            .into_iter()
            .flat_map(|it| &it.outputs);
        let own = outputs.filter(|entry| module.test_class_path.contains(entry));
        Self {
            entries: module.test_class_path.clone(),
            own_entries: own.cloned().collect(),
            module: Some(index),
            test_setup: module.test_setup.clone(),
            working_folder: in_its_folder
                .then(|| (module.folder.clone(), left_out_of(module, modules))),
            ready: OnceLock::new(),
        }
    }

    pub(super) fn owns(&self, class: &str) -> bool {
        let holds = |entry: &PathBuf| Container::open(entry).and_then(|mut it| it.class(class));
        self.own_entries
            .iter()
            .any(|entry| holds(entry).is_ok_and(|file| file.is_some()))
    }

    pub fn find(&self, class: &str) -> Result<Option<Target>> {
        let (digest, test_setup) = match self.ready.get() {
            Some(ready) => ready,
            None => {
                let ready = (files::digest_paths(&self.entries)?, self.whole_setup()?);
                self.ready.get_or_init(|| ready)
            }
        };
        let target = Target::find(class, &self.entries, digest)?;
        Ok(target.map(|target| Target {
            is_users_build: true,
            test_setup: test_setup.clone(),
            ..target
        }))
    }

    /// Any class of the project's, for tests that call none by name.
    pub fn any_target(&self) -> Result<Option<Target>> {
        for entry in &self.own_entries {
            let classes = Container::open(entry)?.class_names()?;
            if let Some(class) = classes.iter().find(|class| !class.contains(['-', '$'])) {
                return self.find(class);
            }
        }
        Ok(None)
    }

    fn whole_setup(&self) -> Result<TestSetup> {
        let mut setup = self.test_setup.clone();
        setup.release = setup.release.max(release_for_junit(&self.entries)?);
        if let Some((folder, unwanted)) = &self.working_folder {
            let unwanted = Vec::from_iter(unwanted.iter().map(PathBuf::as_path));
            let files = WorkingFolder::of_data(folder, &unwanted).inspect_err(warn_of_empty_folder);
            setup.working_folder = files.ok().map(Arc::new);
        }
        Ok(setup)
    }
}

pub fn warn_of_empty_folder(why: &anyhow::Error) {
    terminal::warn(format!(
        "tests run in an empty folder, since {why}; name the one that they need with --working-folder"
    ));
}

/// All that builds write but the copies of the tests' resources. The build folder
/// itself stays, since tests write there.
fn left_out_of(module: &Module, modules: &Modules) -> Vec<PathBuf> {
    let others = modules
        .all
        .iter()
        .filter(|other| other.folder != module.folder);
    let mut unwanted: Vec<_> = others.map(|other| other.build_folder.clone()).collect();
    let written = std::fs::read_dir(&module.build_folder)
        .into_iter()
        .flatten()
        .flatten();
    let is_resources =
        |path: &PathBuf| path.ends_with("test-classes") || path.ends_with("resources");
    unwanted.extend(
        written
            .map(|entry| entry.path())
            .filter(|path| !is_resources(path)),
    );
    unwanted
}
