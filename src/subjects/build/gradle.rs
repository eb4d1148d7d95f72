//! Gradle projects, with scripts in Groovy or Kotlin.

use std::{
    ops::RangeInclusive,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use anyhow::{Result, ensure};
use regex::Regex;

use super::{Build, BuildTool, read_script, stated_release};
use crate::{
    base::terminal,
    services::{
        jvm::{
            Jvm,
            builds::{
                build_tool::{Depth, needs_newer_jdk},
                gradle::{Launcher, require_built, wrapper_failed},
            },
        },
        tools::pins::{self, GRADLES},
    },
};

const SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];
/// Most plugins of today need this JDK, and most older projects still build on it.
const USUAL_JDK: u32 = 17;
/// For a project that has no wrapper. It still reads most scripts that were written for older ones.
const USUAL_VERSION: (u32, u32) = (8, 11);
static RELEASE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?:VERSION_|Compatibility\s*=?\s*['"]?|release(?:\.set\(|\s*=\s*))(?:1[._])?(\d+)"#,
    )
    .unwrap()
});
/// As a script writes it, and as Gradle says that it lacks it.
static TOOLCHAIN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:JavaLanguageVersion\.of\(|languageVersion=)(\d+)").unwrap());
static ANDROID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"com\.android\.(application|library)|plugins\.android\.").unwrap()
});

pub struct Gradle;

impl BuildTool for Gradle {
    fn file_names(&self) -> &'static [&'static str] {
        &["build.gradle", "build.gradle.kts", SETTINGS[0], SETTINGS[1]]
    }

    fn root(&self, folder: &Path) -> PathBuf {
        let has_settings = |above: &&Path| SETTINGS.iter().any(|name| above.join(name).is_file());
        folder
            .ancestors()
            .find(has_settings)
            .unwrap_or(folder)
            .to_owned()
    }

    fn describe(&self, jvm: &Jvm, build: &Build, description: (&Path, Depth)) -> Result<()> {
        let scripts = build.scripts()?;
        ensure!(
            !ANDROID.is_match(&scripts),
            "{} is an Android project, whose tests suitelab cannot run\nhint: for a plain Java module in it, name the class path with --classpath",
            build.root.display()
        );
        let stated = stated_release(&scripts, &RELEASE);
        let mut toolchain = stated_release(&scripts, &TOOLCHAIN);
        let wrapper = build.root.join("gradlew");
        let mut version = wrapper_version(&build.root).unwrap_or(match stated.max(toolchain) {
            release if release > *jdks_for(USUAL_VERSION).end() => (u32::MAX, 0),
            _ => USUAL_VERSION,
        });
        let mut launcher = Launcher::Wrapper(&wrapper);
        if !wrapper.is_file() {
            launcher = Launcher::Managed(nearest_managed(version));
            version = nearest_managed(version).version;
        }
        let mut wanted = stated.max(USUAL_JDK);
        loop {
            let preferred = jvm.fitting(wanted).unwrap_or(jvm);
            let host = preferred.within(jdks_for(version)).unwrap_or(preferred);
            let for_tasks = host.within(toolchain..=toolchain).unwrap_or(host);
            let finished =
                host.describe_gradle_build(launcher, &build.folder, for_tasks, description)?;
            let missing_toolchain = stated_release(&finished.output, &TOOLCHAIN);
            // With no release stated, the code is compiled as for the JDK that Gradle runs on.
            let may_be_too_old = needs_newer_jdk(&finished)
                || stated.max(toolchain) == 0 && finished.output.contains("Compilation failed");
            let has_newer = jvm.fitting(host.release() + 1).is_ok_and(|newer| {
                newer.release() > wanted && jdks_for(version).contains(&newer.release())
            });
            if matches!(launcher, Launcher::Wrapper(_)) && wrapper_failed(&finished) {
                let managed = nearest_managed(version);
                terminal::warn(format!(
                    "the Gradle wrapper cannot get its Gradle, so {} is used",
                    managed.program.folder
                ));
                launcher = Launcher::Managed(managed);
                version = managed.version;
            } else if !finished.succeeded() && missing_toolchain > toolchain {
                toolchain = missing_toolchain;
            } else if may_be_too_old && has_newer {
                wanted = wanted.max(host.release()) + 1;
            } else {
                return require_built(&finished, &build.folder.display().to_string());
            }
        }
    }
}

fn wrapper_version(root: &Path) -> Option<(u32, u32)> {
    static VERSION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^\s*distributionUrl.*gradle-(\d+)\.(\d+)").unwrap());
    let settings = read_script(&root.join("gradle/wrapper/gradle-wrapper.properties")).ok()?;
    let found = VERSION.captures(&settings)?;
    Some((found[1].parse().ok()?, found[2].parse().ok()?))
}

fn nearest_managed((major, _): (u32, u32)) -> &'static pins::Gradle {
    let distance = |gradle: &&pins::Gradle| gradle.version.0.abs_diff(major);
    GRADLES
        .iter()
        .min_by_key(distance)
        .expect("some are pinned")
}

/// The managed JDKs that a version of Gradle runs on, from its compatibility matrix.
fn jdks_for(version: (u32, u32)) -> RangeInclusive<u32> {
    match version {
        (..5, _) => 8..=8,
        (5..7, _) | (7, ..3) => 8..=11,
        (7, _) | (8, ..5) => 8..=17,
        (8, _) => 8..=21,
        (9, 0) => 17..=21,
        _ => 17..=u32::MAX,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_is_read_as_scripts_write_it() {
        for (script, release) in [
            ("sourceCompatibility = '1.8'", 8),
            ("targetCompatibility 11", 11),
            ("sourceCompatibility = JavaVersion.VERSION_1_8", 8),
            ("options.release.set(21)", 21),
            ("version = '17'", 0),
        ] {
            assert_eq!(stated_release(script, &RELEASE), release, "{script}");
        }
    }
}
