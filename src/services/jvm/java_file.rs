//! One Java file of a suite.

use serde::{Deserialize, Serialize};

use crate::java::{Source, Suite};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JavaFile {
    pub name: String,
    pub text: String,
}

impl JavaFile {
    pub fn is_scaffolding(&self) -> bool {
        self.name.ends_with("_scaffolding.java")
    }

    /// A file that is too broken to tell counts as having tests, so that its errors are seen.
    pub fn may_have_tests(&self) -> bool {
        let has_none = |source: Source| Suite::of(&source).tests.is_empty();
        !self.is_scaffolding() && !Source::parse_valid(&self.text).is_ok_and(has_none)
    }
}
