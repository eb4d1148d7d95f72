//! Coverage of the class under test and its nested classes.
//!
//! Classes are instrumented ahead of the run, because JaCoCo's agent sees 0% of a suite that has
//! `separateClassLoader = true`.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::toolbox::Tool;
use crate::{
    base::store::{FolderStep, files},
    java::symbols::{ClassFile, class_file_name, top_level},
    services::jvm::{Jvm, harness, target::Target},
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
    /// JaCoCo's probes that were passed, each as `class:index`.
    pub probes: BTreeSet<String>,
}

impl Counter {
    /// `None` where there is nothing to cover: no branches, or no line numbers.
    pub fn share(self) -> Option<f64> {
        (self.total > 0).then(|| self.covered as f64 / self.total as f64)
    }
}

pub struct Instrumented {
    folder: PathBuf,
}

impl Instrumented {
    /// Belongs ahead of the subject on the class path.
    pub fn classes(&self) -> PathBuf {
        self.folder.join("instrumented")
    }

    /// The folder of the classes as they were.
    pub fn originals(&self) -> String {
        self.folder.join("original").to_string_lossy().into_owned()
    }
}

/// Writes classes as they are, and with JaCoCo's probes.
#[derive(Serialize)]
struct Instrumentation<'a> {
    jvm: &'a Jvm,
    classes: &'a [(String, ClassFile)],
    tool: harness::Code,
}

impl FolderStep for Instrumentation<'_> {
    const KIND: &'static str = "instrumented";
    const VERSION: u32 = 1;

    fn fill(&self, folder: &Path) -> Result<()> {
        let instrumented = Instrumented {
            folder: folder.to_owned(),
        };
        let originals = instrumented.originals();
        for (name, file) in self.classes {
            let path = Path::new(&originals).join(class_file_name(name));
            files::write(&path, &file.bytes)?;
        }
        let output = instrumented.classes();
        let request = ["instrument", &originals, &output.to_string_lossy()];
        self.jvm.ask(Tool::Coverage, &request).map(drop)
    }
}

impl Jvm {
    pub fn instrument(&self, target: &Target) -> Result<Instrumented> {
        self.instrument_classes(&target.all_classes(self.release())?)
    }

    pub fn instrument_classes(&self, members: &[(String, ClassFile)]) -> Result<Instrumented> {
        let folder = self.home.store().build(&Instrumentation {
            jvm: self,
            classes: members,
            tool: harness::Code,
        })?;
        Ok(Instrumented { folder })
    }

    pub fn count_coverage(
        &self,
        subject: &Instrumented,
        data: &[u8],
        scratch: &Path,
    ) -> Result<Coverage> {
        let file = scratch.join("jacoco.exec");
        files::write(&file, data)?;
        let report = self.ask(
            Tool::Coverage,
            &["count", &subject.originals(), &file.to_string_lossy()],
        )?;
        let counter = |name: &str| {
            let parse = |line: &str| {
                let (covered, total) = line.strip_prefix(name)?.trim().split_once(' ')?;
                Some(Counter {
                    covered: covered.parse().ok()?,
                    total: total.parse().ok()?,
                })
            };
            report
                .iter()
                .find_map(|line| parse(line))
                .with_context(|| format!("JaCoCo reported no {name} counter"))
        };
        Ok(Coverage {
            instructions: counter("INSTRUCTION")?,
            lines: counter("LINE")?,
            branches: counter("BRANCH")?,
            methods: counter("METHOD")?,
            probes: report
                .iter()
                .filter_map(|line| line.strip_prefix("PROBE "))
                .map(String::from)
                .collect(),
        })
    }

    /// The lines that these probes cover, by top-level class and number, each with its number of
    /// covered branches. A class without line numbers has all its branches at line 0.
    pub fn covered_lines<'a>(
        &self,
        subject: &Instrumented,
        probes: impl IntoIterator<Item = &'a String>,
    ) -> Result<BTreeMap<(String, u64), u64>> {
        let mut request = vec!["lines".to_owned(), subject.originals()];
        request.extend(probes.into_iter().cloned());
        let mut lines = BTreeMap::new();
        for reply in self.ask(Tool::Coverage, &request)? {
            let [class, line, branches] = reply.split(' ').collect::<Vec<_>>()[..] else {
                bail!("cannot read JaCoCo's lines");
            };
            let place = (
                top_level(&class.replace('/', ".")).to_owned(),
                line.parse()?,
            );
            *lines.entry(place).or_default() += branches.parse::<u64>()?;
        }
        Ok(lines)
    }
}
