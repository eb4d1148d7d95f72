//! The Java files of one suite.

use serde::{Deserialize, Serialize};

use super::{companions::Companions, java_file::JavaFile};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SuiteFiles {
    /// Its only test class, or the first of several.
    pub suite: JavaFile,
    /// The class that `suite` extends, if EvoSuite wrote it.
    pub scaffolding: Option<JavaFile>,
    #[serde(default, skip_serializing_if = "Companions::has_no_sources")]
    pub companions: Companions,
}

impl SuiteFiles {
    pub fn single(suite: JavaFile, scaffolding: Option<JavaFile>) -> Self {
        Self {
            suite,
            scaffolding,
            companions: Companions::default(),
        }
    }

    /// Sorts files into test classes, scaffolding and helpers. `None` if all are scaffolding.
    pub fn of(files: Vec<JavaFile>) -> Option<Self> {
        let (mut suites, mut helpers): (Vec<_>, Vec<_>) =
            files.into_iter().partition(JavaFile::may_have_tests);
        let suite = if suites.is_empty() {
            helpers.remove(helpers.iter().position(|file| !file.is_scaffolding())?)
        } else {
            suites.remove(0)
        };
        let scaffolding_name = suite.name.replace(".java", "_scaffolding.java");
        let scaffolding = helpers
            .extract_if(.., |file| file.name == scaffolding_name)
            .next();
        Some(Self {
            suite,
            scaffolding,
            companions: Companions {
                suites,
                helpers,
                ..Companions::default()
            },
        })
    }

    pub fn all(&self) -> impl Iterator<Item = &JavaFile> {
        let own = std::iter::once(&self.suite).chain(&self.scaffolding);
        own.chain(self.companions.sources())
    }

    /// All files but scaffolding, one after the other, which is what static measures read.
    pub fn whole_text(&self) -> String {
        let written = self.all().filter(|file| !file.is_scaffolding());
        Vec::from_iter(written.map(|file| file.text.as_str())).join("\n")
    }

    /// Each test class as a suite of its own. Every other file is its helper, but for the test
    /// classes that it does not name.
    pub fn one_by_one(&self) -> Vec<Self> {
        let test_classes = || std::iter::once(&self.suite).chain(&self.companions.suites);
        let alone = |suite: &JavaFile| {
            let is_named = |other: &&JavaFile| {
                *other != suite && suite.text.contains(other.name.trim_end_matches(".java"))
            };
            let helpers = self.scaffolding.iter().chain(&self.companions.helpers);
            let mut helpers: Vec<_> = helpers
                .chain(test_classes().filter(is_named))
                .cloned()
                .collect();
            let scaffolding_name = suite.name.replace(".java", "_scaffolding.java");
            let scaffolding = helpers
                .extract_if(.., |file| file.name == scaffolding_name)
                .next();
            let mut files = Self::single(suite.clone(), scaffolding);
            files.companions.helpers = helpers;
            files.companions.resources = self.companions.resources.clone();
            files
        };
        test_classes().map(alone).collect()
    }
}
