//! From a repository to its classes and its runnable tests: by Maven, or from a class path that the
//! user built.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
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
    },
    subjects::{self, jars_in},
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

pub fn build<'a>(
    jvm: &'a Jvm,
    repository: &Repository,
    checkout: &Checkout,
    document: &Document,
) -> Result<Built<'a>> {
    let mut libraries = subjects::class_path(&repository.classpath.0, document)?;
    let (project, classes, test_classes) = match repository
        .classes
        .as_ref()
        .zip(repository.test_classes.as_ref())
    {
        Some((classes, tests)) => {
            let project = document
                .resolve(&repository.git)
                .join(repository.in_module(""));
            (
                project,
                document.existing(classes)?,
                document.existing(tests)?,
            )
        }
        None => {
            let built = with_maven(jvm, repository, checkout)?;
            libraries.extend(jars_in(&built)?);
            let project = built.join("tree").join(repository.in_module(""));
            (
                project.clone(),
                project.join("target/classes"),
                project.join("target/test-classes"),
            )
        }
    };
    let class_path = [vec![classes.clone()], libraries].concat();
    let digest = files::digest_paths(&class_path)?;
    let top_level = |folder: &Path| -> Result<Vec<String>> {
        let mut names = Container::open(folder)?.class_names()?;
        names.retain(|name| !name.contains(['$', '-']) && !repository.exclude.0.contains(name));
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
    let working_folder = testbed.working_folder.as_ref().map(|folder| &folder.digest);
    let digest = files::digest_json(&json!([
        digest,
        files::digest_path(&test_classes)?,
        testbed.classes,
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

/// Builds a copy of the commit, under `tree`, and puts its dependencies beside that.
fn with_maven(jvm: &Jvm, repository: &Repository, checkout: &Checkout) -> Result<PathBuf> {
    let key = Key::new(
        "study-builds",
        json!([checkout.commit.to_string(), repository.module, jvm.version]),
    );
    jvm.home.store().folder(&key, |built| {
        for (path, content) in checkout.files("", |_| true)? {
            files::write(&built.join("tree").join(path), content)?;
        }
        let project = built.join("tree").join(repository.in_module(""));
        ensure!(
            project.join("pom.xml").is_file(),
            "there is no {}\nhint: for other builds, build it yourself and name `classes`, `test_classes` and `classpath`",
            repository.in_module("pom.xml")
        );
        jvm.build_project(&project, built)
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
