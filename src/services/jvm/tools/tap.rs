//! Copies of the subject's and the suite's classes that report what passes between them. `Tap.java`
//! rewrites them.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::Serialize;

use super::toolbox::Tool;
use crate::{
    base::store::{Contents, FolderStep, files},
    java::symbols::{ClassFile, Container, class_file_name},
    services::jvm::{Jvm, frameworks::is_bundled, harness, target::Target},
};

/// A class that names one of these is test code, even where it lies beside the subject.
const TEST_FRAMEWORKS: [&str; 5] = [
    "junit/framework/",
    "org/junit/",
    "org/hamcrest/",
    "org/assertj/",
    "org/mockito/",
];

impl Jvm {
    /// Writes to `output` a suite's classes, with tests that say when their bodies start.
    pub fn mark_test_bodies(&self, suite: &Path, output: &Path) -> Result<()> {
        let request = ["mark".as_ref(), suite, output].map(Path::to_string_lossy);
        self.ask(Tool::Tap, &request).map(drop)
    }

    /// Writes the tapped suite to `output`. Returns the overlays: that, and the tapped subject.
    pub fn tap(&self, target: &Target, suite: &Path, output: &Path) -> Result<[PathBuf; 2]> {
        let subject = self.tap_subject(target)?;
        let request = ["suite".as_ref(), suite, output, &subject].map(Path::to_string_lossy);
        self.ask(Tool::Tap, &request)?;
        Ok([output.to_owned(), subject])
    }

    /// The whole jar or folder of the class under test, since a test checks that class through the
    /// objects that it returns, and the class's supertypes wherever they lie.
    fn tap_subject(&self, target: &Target) -> Result<PathBuf> {
        let own = Container::open(&target.container)?.class(&target.class)?;
        let supports_tests =
            own.is_some_and(|file| is_test_code(&file)) || is_bundled(&target.class);
        let mut elsewhere = BTreeMap::from_iter(supertypes(target, self.release())?);
        if !is_bundled(&target.class) {
            elsewhere.retain(|name, _| !is_bundled(name));
        }
        if !target.whole_project.is_empty() {
            elsewhere.extend(target.all_classes(self.release())?);
        }
        self.home.store().build(&Tapping {
            jvm: self,
            container: Contents::of(std::slice::from_ref(&target.container))?,
            test_support: supports_tests.then_some(&target.class),
            elsewhere,
            tool: harness::Code,
        })
    }
}

/// Writes the tapped classes of one jar or folder.
#[derive(Serialize)]
struct Tapping<'a> {
    jvm: &'a Jvm,
    container: Contents,
    /// Set if the class under test is part of a test framework. The rest of its jar then checks
    /// it, and is not tapped.
    test_support: Option<&'a String>,
    /// Classes to tap that lie in other jars or folders.
    elsewhere: BTreeMap<String, ClassFile>,
    tool: harness::Code,
}

impl FolderStep for Tapping<'_> {
    const KIND: &'static str = "tapped";
    const VERSION: u32 = 1;

    fn fill(&self, folder: &Path) -> Result<()> {
        let release = self.jvm.release();
        let mut container = Container::open(&self.container.paths[0])?;
        let own = match self.test_support {
            Some(class) => container.class_with_nested(class, release)?,
            None => container.loaded_classes(release, |class| !class.contains('-'))?,
        };
        let own = own.iter().map(|(name, file)| (name, file));
        for (name, file) in own.chain(&self.elsewhere) {
            if self.test_support.is_some() || !is_test_code(file) {
                files::write(&folder.join(class_file_name(name)), &file.bytes)?;
            }
        }
        let request = ["subject".into(), folder.to_string_lossy()];
        self.jvm.ask(Tool::Tap, &request).map(drop)
    }
}

/// The classes and interfaces whose methods the target inherits, where they would not be tapped
/// with its own jar or folder. The JDK's are left out.
fn supertypes(target: &Target, release: u32) -> Result<Vec<(String, ClassFile)>> {
    let mut found = Vec::new();
    let mut seen = BTreeSet::new();
    let mut open = vec![target.class.clone()];
    while let Some(name) = open.pop() {
        if name.starts_with("java.") || !seen.insert(name.clone()) {
            continue;
        }
        for entry in &target.class_path {
            let mut container = Container::open(entry)?;
            let Some(file) = container.class(&name)? else {
                continue;
            };
            let outline = file.outline()?;
            open.extend(outline.superclass.into_iter().chain(outline.interfaces));
            if *entry != target.container || is_bundled(&name) {
                found.extend(container.loaded_classes(release, |class| class == name)?);
            }
            break;
        }
    }
    Ok(found)
}

fn is_test_code(class: &ClassFile) -> bool {
    TEST_FRAMEWORKS
        .iter()
        .any(|package| memchr::memmem::find(&class.bytes, package.as_bytes()).is_some())
}
