//! Our own small Java programs: embedded in the binary, compiled on first use, and kept warm.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use serde::{Serialize, Serializer};
use serde_json::json;
use tempfile::TempDir;

use super::{Jvm, SKIP_VERIFIER, TOOL_DEADLINE, join, refuse_if_signalled, require_success};
use crate::{
    base::{
        process::{Conversation, Heard, Job},
        store::{Key, Store, files},
    },
    java::symbols,
    services::tools::pins,
};

/// A tool's JVM is replaced after so many requests, since javac and PIT keep files open.
const REQUESTS_PER_JVM: usize = 300;

/// Classes of the package `suitelab` that are compiled together. The first is the one to start.
pub(super) struct Helper {
    pub sources: &'static [(&'static str, &'static str)],
    pub libraries: &'static [pins::Jar],
}

/// The [`Helper::sources`] of these classes, each by its path under `helpers/`.
macro_rules! sources {
    ($($class:literal),*) => {
        &[$(($class, include_str!(concat!("helpers/", $class, ".java")))),*]
    };
}
pub(super) use sources;

/// An idle JVM that runs none of the subject's code, so that any failure of it is ours.
pub(super) struct Warm {
    conversation: Conversation,
    requests: usize,
    _scratch: TempDir,
}

/// In the key of a step, a helper is a hash of its sources and the names of its libraries.
impl Serialize for Helper {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let libraries: Vec<_> = self.libraries.iter().map(|jar| jar.file).collect();
        (files::digest_json(&json!(self.sources)), libraries).serialize(serializer)
    }
}

impl Helper {
    fn main_class(&self) -> String {
        let path = self.sources[0].0;
        format!("suitelab.{}", path.rsplit('/').next().unwrap_or(path))
    }
}

impl Jvm {
    /// Sends a request to a helper that is a `Serve.Tool`, and returns the lines of its reply.
    pub(super) fn ask(&self, tool: &Helper, request: &[impl AsRef<str>]) -> Result<Vec<String>> {
        let name = tool.main_class();
        let idle = self.warm.lock().unwrap().get_mut(&name).and_then(Vec::pop);
        let mut warm = idle.map_or_else(|| self.warm_up(tool), Ok)?;
        warm.conversation.say(request);
        warm.requests += 1;
        let mut reply = Vec::new();
        loop {
            match warm.conversation.hear(TOOL_DEADLINE)? {
                Heard::Line(line) if line == "." => break,
                Heard::Line(line) => reply.push(line.strip_prefix('=').unwrap_or(&line).to_owned()),
                Heard::Silence => bail!(
                    "{name} gave no answer in {}",
                    humantime::format_duration(TOOL_DEADLINE)
                ),
                Heard::End => {
                    let finished = warm.conversation.finish()?;
                    refuse_if_signalled(&finished)?;
                    bail!(
                        "{name} failed ({}):\n{}",
                        finished.exit,
                        finished.last_lines(20)
                    );
                }
            }
        }
        if warm.requests < REQUESTS_PER_JVM {
            self.warm
                .lock()
                .unwrap()
                .entry(name)
                .or_default()
                .push(warm);
        }
        Ok(reply)
    }

    fn warm_up(&self, tool: &Helper) -> Result<Warm> {
        let scratch = self.home.scratch()?;
        let class_path = join(&self.class_path_of(tool)?)?;
        let job = self
            .java(scratch.path(), "")?
            .args(self.can_skip_verifier().then_some(SKIP_VERIFIER))
            .args(["-cp", &class_path, "suitelab.Serve", &tool.main_class()]);
        Ok(Warm {
            conversation: job.converse()?,
            requests: 0,
            _scratch: scratch,
        })
    }

    /// Its classes, then its libraries.
    pub(super) fn class_path_of(&self, helper: &Helper) -> Result<Vec<PathBuf>> {
        let libraries = helper
            .libraries
            .iter()
            .map(|jar| self.pinned_jar(jar))
            .collect::<Result<Vec<_>>>()?;
        let classes = self.once(&helper.main_class(), || {
            let key = Key::new("helpers", json!([helper, self.version]));
            Store::at(self.home.tools()).folder(&key, |classes| {
                self.compile_helper(helper, &libraries, classes)
            })
        })?;
        Ok([vec![classes], libraries].concat())
    }

    pub(super) fn compile_helper(
        &self,
        helper: &Helper,
        libraries: &[PathBuf],
        classes: &Path,
    ) -> Result<()> {
        let scratch = self.home.scratch()?;
        let mut javac = Job::new(self.jdk()?.join("bin/javac"), scratch.path())
            .env("LC_ALL", "C.UTF-8")
            .args([
                "-J-XX:-UsePerfData",
                "-J-XX:TieredStopAtLevel=1",
                "-nowarn",
                "-proc:none",
                "-XDignore.symbol.file",
                "-cp",
                &join(libraries)?,
                "-d",
            ])
            .arg(classes);
        for (class, source) in helper.sources {
            files::write(&scratch.path().join(format!("{class}.java")), source)?;
            javac = javac.arg(format!("{class}.java"));
        }
        require_success(javac.deadline(TOOL_DEADLINE).run()?, "javac").map(drop)
    }

    /// A jar for `-javaagent`, from a helper that is a single class.
    pub(super) fn write_agent(&self, agent: &Helper, path: &Path) -> Result<()> {
        let class_file = symbols::class_file_name(&agent.main_class());
        let manifest = format!(
            "Premain-Class: {}\nCan-Redefine-Classes: true\nCan-Retransform-Classes: true\n",
            agent.main_class()
        );
        let class = fs::read(self.class_path_of(agent)?[0].join(&class_file))?;
        let mut jar = zip::ZipWriter::new(fs::File::create(path)?);
        for (name, content) in [
            ("META-INF/MANIFEST.MF", manifest.as_bytes()),
            (&class_file, &class),
        ] {
            jar.start_file(name, zip::write::SimpleFileOptions::default())?;
            jar.write_all(content)?;
        }
        Ok(jar.finish().map(drop)?)
    }
}
