//! Copies of the subject's and the suite's classes that report what passes between them. `Tap.java`
//! rewrites them.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde_json::json;

use super::{
    Jvm,
    check::Target,
    frameworks::is_bundled,
    helper::{Helper, sources},
};
use crate::{
    base::store::{Key, files},
    java::symbols::{ClassFile, Container, class_file_name},
    services::tools::pins,
};

const TAP: Helper = Helper {
    sources: sources!("tap/Tap", "tap/Hooks", "Names", "Serve", "Channel"),
    libraries: &[pins::ASM, pins::ASM_TREE],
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
        self.ask(&TAP, &request).map(drop)
    }

    /// Writes the tapped suite to `output`. Returns the overlays: that, and the tapped subject.
    pub fn tap(&self, target: &Target, suite: &Path, output: &Path) -> Result<[PathBuf; 2]> {
        let subject = self.tap_subject(target)?;
        let request = ["suite".as_ref(), suite, output, &subject].map(Path::to_string_lossy);
        self.ask(&TAP, &request)?;
        Ok([output.to_owned(), subject])
    }

    /// The whole jar or folder of the class under test, since a test checks that class through the
    /// objects that it returns, and the class's supertypes wherever they lie.
    fn tap_subject(&self, target: &Target) -> Result<PathBuf> {
        let mut container = Container::open(&target.container)?;
        let supports_tests = container
            .class(&target.class)?
            .is_some_and(|file| is_test_code(&file))
            || is_bundled(&target.class);
        // Within a test framework only the class under test is the subject. The rest checks it.
        let only = supports_tests.then_some(&target.class);
        let mut supertypes = supertypes(target, self.release())?;
        if !is_bundled(&target.class) {
            supertypes.retain(|(name, _)| !is_bundled(name));
        }
        let mut elsewhere = supertypes;
        if !target.whole_project.is_empty() {
            elsewhere.extend(target.all_classes(self.release())?);
        }
        let digests: BTreeSet<_> = elsewhere
            .iter()
            .map(|(_, file)| files::digest(&file.bytes))
            .collect();
        let key = Key::new(
            "tapped",
            json!([
                files::digest_path(&target.container)?,
                only,
                digests,
                self.release(),
                TAP.sources
            ]),
        );
        self.home.store().folder(&key, |folder| {
            let classes = match only {
                Some(class) => container.class_with_nested(class, self.release())?,
                None => container.loaded_classes(self.release(), |class| !class.contains('-'))?,
            };
            for (name, file) in classes.iter().chain(&elsewhere) {
                if supports_tests || !is_test_code(file) {
                    files::write(&folder.join(class_file_name(name)), &file.bytes)?;
                }
            }
            self.ask(&TAP, &["subject".into(), folder.to_string_lossy()])
                .map(drop)
        })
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
