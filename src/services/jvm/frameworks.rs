//! Which JUnit and Hamcrest a suite gets: those of its own build where it has any, or else ours.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;

use super::{Jvm, builds::maven::Coordinates, target::Target};
use crate::{
    base::store::{Key, Store},
    java::symbols::Container,
    services::tools::pins,
};

/// The packages of the jars that we put on a suite's class path.
const BUNDLED_PACKAGES: [&str; 5] = [
    "junit.",
    "org.junit.",
    "org.hamcrest.",
    "org.opentest4j.",
    "org.apiguardian.",
];
/// It came with JUnit 4.6, the oldest that our launcher runs on.
const SIGN_OF_JUNIT_4_6: &str = "org.junit.experimental.max.MaxCore";
/// The oldest JUnit 5 that our launcher runs on is 5.3.
const OLDEST_JUNIT_5_MINOR: u32 = 3;

pub(super) fn is_bundled(class: &str) -> bool {
    BUNDLED_PACKAGES
        .iter()
        .any(|package| class.starts_with(package))
}

impl Jvm {
    /// The target's class path with the test frameworks that it lacks.
    pub fn test_libraries(&self, target: &Target, uses_junit_5: bool) -> Result<Vec<PathBuf>> {
        let subject = &if target.is_users_build {
            [&target.class_path[..], &target.test_dependencies].concat()
        } else {
            target.class_path.clone()
        };
        let mut supplied = vec![
            self.pinned_jar(&pins::JUNIT)?,
            self.pinned_jar(&pins::HAMCREST)?,
        ];
        if uses_junit_5 {
            supplied.push(self.junit_5_for(target, subject)?);
        }
        if is_bundled(&target.class) || target.is_users_build && has_junit_4(subject)? {
            return Ok([&subject[..], &supplied].concat());
        }
        // Our Hamcrest is the oldest in use, so any other is better.
        let own_hamcrest = subject
            .iter()
            .filter(|entry| is_jar_of(entry, "hamcrest") && !is_jar_of(entry, "junit"));
        Ok(own_hamcrest
            .chain(&supplied)
            .chain(subject)
            .cloned()
            .collect())
    }

    /// All of JUnit 5 in one jar. Its parts work together only within one version, and a build
    /// often names the API alone.
    fn junit_5_for(&self, target: &Target, class_path: &[PathBuf]) -> Result<PathBuf> {
        let version = if target.is_users_build {
            platform_version(class_path)?
        } else {
            None
        };
        let artifact = version
            .map(|version| {
                format!("org.junit.platform:junit-platform-console-standalone:{version}")
            })
            .filter(|artifact| artifact != pins::JUNIT_5.artifact)
            .filter(|artifact| Coordinates::parse(artifact).is_ok());
        let Some(artifact) = artifact else {
            return self.pinned_jar(&pins::JUNIT_5);
        };
        let key = Key::new("junit-platforms", json!(artifact));
        let folder = Store::at(self.home.tools())
            .folder(&key, |folder| self.fetch_artifact(&artifact, folder))
            .context("cannot install the launcher for the JUnit 5 on the class path")?;
        let file = artifact.trim_start_matches("org.junit.platform:");
        Ok(folder.join(format!("{}.jar", file.replace(':', "-"))))
    }
}

/// The Java release that the JUnit on a class path needs, which is 17 from JUnit 6 on.
pub fn release_for_junit(class_path: &[PathBuf]) -> Result<u32> {
    let test = "org.junit.jupiter.api.Test";
    let Some(mut jupiter) = first_with(test, class_path)? else {
        return Ok(0);
    };
    jupiter.class(test)?.map_or(Ok(0), |file| file.release())
}

/// EvoSuite's jar holds a JUnit too, whose Hamcrest has other names.
fn has_junit_4(class_path: &[PathBuf]) -> Result<bool> {
    let Some(mut junit) = first_with("org.junit.Test", class_path)? else {
        return Ok(false);
    };
    let is_evosuites = junit.class("org.evosuite.runtime.EvoRunner")?.is_some();
    Ok(junit.class(SIGN_OF_JUNIT_4_6)?.is_some() && !is_evosuites)
}

/// The version of JUnit's platform that goes with the Jupiter on a class path.
fn platform_version(class_path: &[PathBuf]) -> Result<Option<String>> {
    let Some(mut jupiter) = first_with("org.junit.jupiter.api.Test", class_path)? else {
        return Ok(None);
    };
    let version = jupiter.manifest_attribute("Implementation-Version")?;
    let title = jupiter.manifest_attribute("Implementation-Title")?;
    let is_junits = title.is_some_and(|title| title.starts_with("junit-"));
    Ok(version
        .filter(|_| is_junits)
        .and_then(|version| platform_of_jupiter(&version)))
}

/// Jupiter 5.x belongs to platform 1.x, and from 6 on both have one number.
fn platform_of_jupiter(version: &str) -> Option<String> {
    let (major, rest) = version.split_once('.')?;
    let minor: u32 = rest.split('.').next()?.parse().ok()?;
    match major {
        _ if version.ends_with("SNAPSHOT") => None,
        "1" | "5" => (minor >= OLDEST_JUNIT_5_MINOR).then(|| format!("1.{rest}")),
        _ => Some(version.to_owned()),
    }
}

fn first_with(class: &str, class_path: &[PathBuf]) -> Result<Option<Container>> {
    for entry in class_path {
        // The JVM passes over an entry that is no jar, such as a POM.
        if let Ok(mut container) = Container::open(entry)
            && container.class(class)?.is_some()
        {
            return Ok(Some(container));
        }
    }
    Ok(None)
}

/// `None` if no entry holds the class.
pub(super) fn name_of_first_with(class: &str, class_path: &[PathBuf]) -> Option<String> {
    let holds_it =
        |entry: &&PathBuf| matches!(first_with(class, std::slice::from_ref(entry)), Ok(Some(_)));
    let name = class_path.iter().find(holds_it)?.file_name()?;
    Some(name.to_string_lossy().into_owned())
}

pub(super) fn is_jar_of(entry: &Path, library: &str) -> bool {
    entry
        .file_name()
        .and_then(|name| name.to_str())
        .is_some_and(|name| name.contains(library) && name.ends_with(".jar"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_jupiter_gets_the_platform_of_its_release() {
        assert_eq!(platform_of_jupiter("5.8.2").unwrap(), "1.8.2");
        assert_eq!(platform_of_jupiter("5.11.0-M2").unwrap(), "1.11.0-M2");
        assert_eq!(platform_of_jupiter("6.0.1").unwrap(), "6.0.1");
        assert_eq!(platform_of_jupiter("5.2.0"), None);
        assert_eq!(platform_of_jupiter("5.14.0-SNAPSHOT"), None);
    }
}
