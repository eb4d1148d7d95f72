//! The Java of `src/harness`: embedded in the binary, and compiled in parts on first use.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use anyhow::Result;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::{Jvm, TOOL_DEADLINE, join, require_success};
use crate::{
    base::{
        process::Job,
        store::{Key, Store, files},
    },
    java::symbols,
    services::tools::pins,
};

/// Each file's path and text.
const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/harness_sources.rs"));

/// Some classes that are compiled together, since they need the same libraries.
pub(super) struct Part {
    pub name: &'static str,
    /// How the paths of its files begin.
    pub sources: &'static [&'static str],
    pub libraries: &'static [pins::Jar],
}

/// In the key of a step, it stands for the harness's code.
pub struct Code;

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        static DIGEST: LazyLock<String> = LazyLock::new(|| {
            let jars = pins::FOR_CHECKS.map(|jar| jar.file);
            files::digest_json(&json!([SOURCES, jars]))
        });
        serializer.serialize_str(&DIGEST)
    }
}

impl Jvm {
    /// The folder of its classes.
    pub(super) fn classes_of(&self, part: &Part) -> Result<PathBuf> {
        self.once(part.name, || {
            let key = Key::new("helpers", json!([Code, part.name, self.version]));
            Store::at(self.home.tools()).folder(&key, |classes| {
                self.compile_part(part, &self.libraries_of(part)?, classes)
            })
        })
    }

    pub(super) fn libraries_of(&self, part: &Part) -> Result<Vec<PathBuf>> {
        let jars = part.libraries.iter();
        jars.map(|jar| self.pinned_jar(jar)).collect()
    }

    pub(super) fn compile_part(
        &self,
        part: &Part,
        libraries: &[PathBuf],
        classes: &Path,
    ) -> Result<()> {
        let scratch = self.home.scratch()?;
        let mut javac = Job::new(self.jdk()?.join("bin/javac"), scratch.path())
            .env("LC_ALL", "C.UTF-8")
            .args(["-J-XX:-UsePerfData", "-J-XX:TieredStopAtLevel=1"])
            .args(["-nowarn", "-proc:none", "-XDignore.symbol.file"])
            // Linking the first joined strings would take each JVM a twentieth of a second.
            .arg("-XDstringConcat=inline")
            .args(["-cp", &join(libraries)?, "-d"])
            .arg(classes);
        for (path, source) in SOURCES {
            if part.sources.iter().any(|start| path.starts_with(start)) {
                files::write(&scratch.path().join(path), source)?;
                javac = javac.arg(path);
            }
        }
        require_success(javac.deadline(TOOL_DEADLINE).run()?, "javac").map(drop)
    }

    /// A jar for `-javaagent`, from a part that is the one class of its name.
    pub(super) fn write_agent(&self, agent: &Part, path: &Path) -> Result<()> {
        let class_file = symbols::class_file_name(agent.name);
        let manifest = format!(
            "Premain-Class: {}\nCan-Redefine-Classes: true\nCan-Retransform-Classes: true\n",
            agent.name
        );
        let class = fs::read(self.classes_of(agent)?.join(&class_file))?;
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
