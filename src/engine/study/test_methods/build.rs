//! From a repository to its classes and its runnable tests: by its own build, or from a class path that the
//! user built.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use glob::Pattern;
use serde::Serialize;
use serde_json::json;

use super::Repository;
use crate::{
    base::{
        store::{Key, files},
        yaml::Document,
    },
    java::symbols::{self, Container},
    services::{
        checkout::Checkout,
        jvm::{Jvm, check::Target, testbed::Testbed, working_folder::WorkingFolder},
        tools,
    },
    subjects::{self, build::Build},
};

/// In the key of a step, `digest` stands for its classes.
#[derive(Serialize)]
pub struct Built<'a> {
    /// The one that fits the classes.
    pub jvm: &'a Jvm,
    /// The top-level classes under test.
    #[serde(skip)]
    pub targets: Vec<Target>,
    #[serde(skip)]
    pub test_classes: PathBuf,
    #[serde(skip)]
    pub testbed: Testbed,
    /// A hash of the whole class path, the names of the test classes and their working folder.
    pub digest: String,
}

#[derive(Default)]
struct Compiled {
    project: PathBuf,
    classes: PathBuf,
    test_classes: PathBuf,
    libraries: Vec<PathBuf>,
    jvm_options: Vec<String>,
}

pub fn build<'a>(
    jvm: &'a Jvm,
    repository: &Repository,
    checkout: &Checkout,
    document: &Document,
) -> Result<Built<'a>> {
    let compiled = match repository
        .classes
        .as_ref()
        .zip(repository.test_classes.as_ref())
    {
        Some((classes, tests)) => Compiled {
            project: document
                .resolve(&repository.git)
                .join(repository.in_module("")),
            classes: document.existing(classes)?,
            test_classes: document.existing(tests)?,
            ..Compiled::default()
        },
        None => by_its_build_tool(jvm, repository, checkout)?,
    };
    let Compiled {
        project,
        classes,
        test_classes,
        ..
    } = compiled;
    let named = subjects::class_path(&repository.classpath.0, document)?;
    let class_path = [vec![classes.clone()], named.clone(), compiled.libraries].concat();
    // Each build writes other dates into the files that it makes, so the commit stands for all but the classes.
    let built_from = repository
        .classes
        .is_none()
        .then(|| checkout.commit.to_string());
    let digest = match &built_from {
        Some(commit) => digest_of_code(&class_path, &named, commit)?,
        None => files::digest_paths(&class_path)?,
    };
    let pattern = |written: &String| {
        Pattern::new(written).with_context(|| {
            format!("`exclude` has the pattern {written}\nhint: use a single * for any text")
        })
    };
    let excluded = repository.exclude.0.iter().map(pattern);
    let excluded = excluded.collect::<Result<Vec<_>>>()?;
    let is_excluded = |name: &str| excluded.iter().any(|it| it.matches(name));
    let top_level = |folder: &Path| -> Result<Vec<String>> {
        let mut names = Container::open(folder)?.class_names()?;
        names.retain(|name| !name.contains(['$', '-']) && !is_excluded(name));
        Ok(names)
    };
    let targets = top_level(&classes)?
        .into_iter()
        .filter_map(|class| Target::find(&class, &class_path, &digest).transpose());
    let targets = targets.collect::<Result<Vec<_>>>()?;
    ensure!(
        !targets.is_empty(),
        "there is no class in {}\nhint: name the `module` that holds the code",
        classes.display()
    );

    let mut release = targets
        .iter()
        .map(|target| target.release)
        .max()
        .unwrap_or(0);
    let mut testbed = Testbed::new(&digest, Vec::new());
    testbed.jvm_options = compiled.jvm_options;
    let mut tests = Container::open(&test_classes)?;
    for name in tests.class_names()? {
        let file = tests.class(&name)?.context("a class has vanished")?;
        release = release.max(file.release()?);
        testbed.uses_junit_5 |= memchr::memmem::find(&file.bytes, b"org/junit/jupiter").is_some();
    }
    for name in top_level(&test_classes)?
        .into_iter()
        .filter(|name| is_named_like_a_test_class(name))
    {
        if !tests
            .class(&name)?
            .context("a class has vanished")?
            .outline()?
            .is_abstract
        {
            testbed.classes.push(name);
        }
    }
    ensure!(
        !testbed.classes.is_empty(),
        "there is no test class in {}\nhint: name the `module` that holds the tests",
        test_classes.display()
    );
    let jvm = jvm.fitting(release)?;
    let as_built = Target {
        is_users_build: true,
        ..targets[0].clone()
    };
    testbed.class_path = [
        vec![test_classes.clone()],
        jvm.test_libraries(&as_built, testbed.uses_junit_5)?,
    ]
    .concat();
    if project.is_dir() {
        testbed.working_folder = Some(Arc::new(WorkingFolder::of_project(&project)?));
    }
    let working_folder = testbed.working_folder.as_ref();
    let working_folder = built_from.or(working_folder.map(|it| it.digest.clone()));
    let digest = files::digest_json(&json!([
        digest,
        files::digest_path(&test_classes)?,
        testbed.classes,
        testbed.jvm_options,
        working_folder
    ]));
    Ok(Built {
        jvm,
        targets,
        test_classes,
        testbed,
        digest,
    })
}

/// The entries that the user has `named` are no part of the commit, so all their files count.
fn digest_of_code(class_path: &[PathBuf], named: &[PathBuf], commit: &str) -> Result<String> {
    let mut code = Vec::new();
    for entry in class_path {
        if entry.is_dir() && !named.contains(entry) {
            let is_a_class = |file: &PathBuf| file.extension().is_some_and(|it| it == "class");
            code.extend(files::list(entry)?.into_iter().filter(is_a_class));
        } else {
            code.push(entry.clone());
        }
    }
    Ok(files::digest(files::digest_paths(&code)? + commit))
}

/// Builds a copy of the commit, and gathers the module's compiled tests and their resources in one folder.
fn by_its_build_tool(jvm: &Jvm, repository: &Repository, checkout: &Checkout) -> Result<Compiled> {
    let store = jvm.home.store();
    let commit = checkout.commit.to_string();
    // The build writes into its tree, and a folder of the store may not change.
    let tree = tools::install(&jvm.home, &format!("tree-{commit}"), |tree| {
        let mut all = checkout.files("", |_| true)?.into_iter();
        all.try_for_each(|(path, content)| files::write(&tree.join(path), content))
    })?;
    let project = files::resolved(&tree.join(repository.in_module("")))?;
    let build = Build::around(&project)?
        .filter(|it| files::resolved(&tree).is_ok_and(|top| it.root.starts_with(top)));
    let build = build.context(
        "it has no Maven or Gradle build\nhint: for other builds, build it yourself and name `classes`, `test_classes` and `classpath`",
    )?;
    let modules = build.modules_with_tests(jvm)?;
    let module = modules
        .under(&project)?
        .into_iter()
        .find(|it| it.folder == project);
    let module =
        module.context("it has no code of its own\nhint: name the `module` that holds the code")?;
    let key = Key::new(
        "study-tests",
        json!([commit, repository.module, module.test_setup]),
    );
    let test_classes = store.folder(&key, |folder| {
        for output in module.test_outputs.iter().filter(|it| it.is_dir()) {
            for file in files::list(output)? {
                if file.extension().is_some_and(|ending| ending == "class") {
                    files::write(
                        &folder.join(file.strip_prefix(output)?),
                        std::fs::read(&file)?,
                    )?;
                }
            }
        }
        // The build's own copies may hold the user's keys.
        let mut resources = module.resources_for_tests()?.into_iter();
        resources
            .try_for_each(|(name, resource)| files::write(&folder.join(name), resource.bytes()?))
    })?;
    let classes = module.outputs.iter().find(|it| it.is_dir());
    Ok(Compiled {
        classes: classes.context("its build compiles no class")?.clone(),
        libraries: module.test_class_path.clone(),
        jvm_options: module.test_setup.jvm_options.clone(),
        test_classes,
        project,
    })
}

/// The names that Maven's Surefire runs.
fn is_named_like_a_test_class(class: &str) -> bool {
    let name = symbols::split_name(class).1;
    name.starts_with("Test")
        || ["Test", "Tests", "TestCase"]
            .iter()
            .any(|end| name.ends_with(end))
}
