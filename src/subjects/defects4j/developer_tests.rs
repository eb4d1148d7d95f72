//! The tests that a project's developers had written when they fixed a bug, as a suite.

use std::{collections::BTreeSet, fs, path::Path, sync::Arc};

use anyhow::Result;

use super::{
    ant::within,
    libraries::Jars,
    main_code::is_among,
    patch::text_of,
    tree::{self, Tree},
};
use crate::{
    base::{store::files, text::Encoding, yaml::keywords},
    java::{Edit, Source, Suite, edited, symbols},
    services::jvm::{
        Jvm,
        check::{SuiteFiles, Target},
        working_folder::WorkingFolder,
    },
    subjects::{
        entries_of,
        test_tree::{TestTree, java_file},
    },
};

keywords! {
    /// Which of the developers' test classes make a bug's suite.
    pub enum DeveloperTests {
        /// Those that load a class which the fix changed.
        Relevant,
        /// Those with a test that fails on the bug.
        Triggering,
    }
}

/// It names the folder of the tests' sources, within `project`.
const ROOT: &str = "root.txt";

/// Fills a folder with `project`, which is the revision without its main code, with the tests' `lib`,
/// and with a list of classes for each kind of [`DeveloperTests`].
pub fn lay_out(jvm: &Jvm, jars: &Jars, tree: &Tree, main: &Path, folder: &Path) -> Result<()> {
    let Tree { bug, metadata, .. } = *tree;
    let project = folder.join("project");
    let test_folders = tree.test_folders();
    // Tests read data by relative paths, from anywhere in the project.
    for file in tree.tracked_under("") {
        let is_code = file.path.ends_with(".java") || file.path.ends_with(".jar");
        let is_a_tests = test_folders
            .iter()
            .any(|it| within(&file.path, it).is_some());
        if !is_code
            && !is_a_tests
            && let Ok(bytes) = tree.content(file)
        {
            files::write(&project.join(&file.path), bytes)?;
        }
    }
    let mut broken = metadata.tests_in(&format!("failing_tests/{}", tree.layout.commit))?;
    broken.extend(metadata.tests_in("dependent_tests")?);
    broken.extend(metadata.tests_in("random_tests")?);
    let files = tree.repaired(&test_folders)?;
    for (path, bytes) in &files {
        if path.ends_with(".java") {
            let (path, text) = tree::without_enum_package(path, text_of(bytes));
            let text = without_tests(text, &path, &broken)?;
            files::write(&project.join(path), text)?;
        } else {
            files::write(&project.join(path), bytes)?;
        }
    }

    let mut imported = tree::imports(&files);
    let own = [main.join("src"), project.join(&tree.layout.tests)];
    imported.retain(|name| !own.iter().any(|sources| is_among(name, sources)));
    let mut libraries = tree.libraries(jvm.home.store(), jars)?;
    libraries.supply(&imported)?;
    libraries.supply_named(|_| true)?;
    libraries.link_into(&folder.join("lib"))?;

    let triggering = metadata.tests_in(&format!("trigger_tests/{}", bug.id))?;
    let class_of = |test: &String| test.split("::").next().unwrap_or_default().to_owned();
    for (kind, mut classes) in [
        (DeveloperTests::Relevant, metadata.relevant_classes(bug)?),
        (
            DeveloperTests::Triggering,
            triggering.iter().map(class_of).collect(),
        ),
    ] {
        classes.retain(|class| !broken.contains(class));
        files::write(&folder.join(format!("{kind}.txt")), classes.join("\n"))?;
    }
    files::write(&folder.join(ROOT), &tree.layout.tests)
}

/// The suite in a folder that [`lay_out`] filled. `None` if none of its classes has a source there.
pub fn suite(folder: &Path, kind: DeveloperTests, target: &Target) -> Result<Option<SuiteFiles>> {
    let project = folder.join("project");
    let root = project.join(fs::read_to_string(folder.join(ROOT))?);
    let listed = fs::read_to_string(folder.join(format!("{kind}.txt")))?;
    let mut sources = Vec::new();
    for class in BTreeSet::from_iter(listed.lines().map(symbols::top_level)) {
        let file = root.join(class.replace('.', "/") + ".java");
        if file.is_file() {
            sources.push(Source::parse(fs::read_to_string(file)?)?);
        }
    }
    let Some((first, more)) = sources.split_first() else {
        return Ok(None);
    };
    let tree = TestTree::of_root(&root, &Encoding::default())?;
    let mut companions = tree.companions(&Suite::of(first), &Vec::from_iter(more), target)?;
    let working_folder = Arc::new(WorkingFolder::of_data(&project, &[])?);
    let libraries = entries_of(&folder.join("lib"))?;
    companions
        .resources
        .add_runtime(libraries, working_folder)?;
    let mut suite = java_file(first);
    suite.name = suite.name.rsplit('/').next().unwrap_or_default().to_owned();
    Ok(Some(SuiteFiles {
        suite,
        scaffolding: None,
        companions,
    }))
}

/// Defects4J removes the tests that fail on the fixed revision, or only sometimes.
fn without_tests(text: String, path: &str, tests: &[String]) -> Result<String> {
    let is_declared_here =
        |class: &str| path.ends_with(&format!("/{}.java", class.replace('.', "/")));
    let named = tests.iter().filter_map(|test| test.split_once("::"));
    let named = named.filter(|(class, _)| is_declared_here(class));
    let methods: Vec<_> = named.map(|(_, method)| method).collect();
    if methods.is_empty() {
        return Ok(text);
    }
    let source = Source::parse(text)?;
    let suite = Suite::of(&source);
    // One test may call another, so a broken one stays as a plain method. JUnit 4 goes by the
    // annotation, and JUnit 3 by the name.
    let broken = suite
        .tests
        .iter()
        .filter(|test| methods.contains(&test.name()));
    let annotations = broken.filter_map(|test| test.node.annotation(&["Test"]));
    let mut edits: Vec<Edit> = annotations.map(|it| (it.range(), String::new())).collect();
    let names = source
        .root()
        .tokens()
        .filter(|token| methods.contains(&token.text()));
    edits.extend(names.map(|name| (name.range(), format!("broken_{}", name.text()))));
    Ok(edited(source.text(), &edits))
}
