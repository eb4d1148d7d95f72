//! Coverage of the class under test and its nested classes.
//!
//! Classes are instrumented ahead of the run, because JaCoCo's agent sees 0% of a suite that has
//! `separateClassLoader = true`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Jvm, helper};
use crate::{
    store::{Key, files},
    symbols::{Container, class_file_name},
    tools::pins,
};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Counter {
    pub covered: u64,
    pub total: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Coverage {
    pub instructions: Counter,
    pub lines: Counter,
    pub branches: Counter,
    pub methods: Counter,
}

impl Counter {
    /// `None` where there is nothing to cover: no branches, or no line numbers.
    pub fn share(self) -> Option<f64> {
        (self.total > 0).then(|| self.covered as f64 / self.total as f64)
    }
}

pub(super) struct Instrumented {
    folder: PathBuf,
}

impl Instrumented {
    /// Belongs ahead of the subject on the class path.
    pub fn classes(&self) -> PathBuf {
        self.folder.join("instrumented")
    }
}

impl Jvm {
    pub(super) fn instrument(&self, class: &str, container: &Path) -> Result<Instrumented> {
        let members = Container::open(container)?.class_with_nested(class)?;
        let digests: Vec<_> = members.iter().map(|(_, file)| files::digest(&file.bytes)).collect();
        let key = Key::new("instrumented", json!([digests, pins::JACOCO_CLI.file]));
        let folder = self.home.store().folder(&key, |folder| {
            for (name, file) in &members {
                files::write(&folder.join("original").join(class_file_name(name)), &file.bytes)?;
            }
            self.jacoco(folder, &["instrument", "original", "instrumented"]).map(drop)
        })?;
        Ok(Instrumented { folder })
    }

    pub(super) fn count_coverage(
        &self,
        subject: &Instrumented,
        data: &[u8],
        scratch: &Path,
        log: &mut String,
    ) -> Result<Coverage> {
        files::write(&scratch.join("jacoco.exec"), data)?;
        let originals = subject.folder.join("original");
        *log += &self.jacoco(scratch, &["count", &originals.to_string_lossy(), "jacoco.exec", "counters.txt"])?;
        let report = fs::read_to_string(scratch.join("counters.txt"))?;
        let counter = |name: &str| {
            let parse = |line: &str| {
                let (covered, total) = line.strip_prefix(name)?.trim().split_once(' ')?;
                Some(Counter { covered: covered.parse().ok()?, total: total.parse().ok()? })
            };
            report.lines().find_map(parse).with_context(|| format!("JaCoCo reported no {name} counter"))
        };
        Ok(Coverage {
            instructions: counter("INSTRUCTION")?,
            lines: counter("LINE")?,
            branches: counter("BRANCH")?,
            methods: counter("METHOD")?,
        })
    }

    fn jacoco(&self, folder: &Path, args: &[&str]) -> Result<String> {
        Ok(self.run_helper(&helper!("Coverage"), &[self.pinned_jar(&pins::JACOCO_CLI)?], folder, args)?.log())
    }
}
