//! Maven projects.

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

use anyhow::Result;
use regex::Regex;
use serde_json::json;

use super::{Build, BuildTool, read_script, stated_release};
use crate::{
    base::store::{Key, files},
    services::jvm::{
        Jvm,
        builds::{
            build_tool::{Depth, needs_newer_jdk},
            maven::require_built,
        },
    },
};

const POM: &str = "pom.xml";
static RELEASE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"<(?:(?:maven\.compiler\.)?(?:release|source|target|testRelease)|(?:java|jdk)\.version)>\s*(?:1\.)?(\d+)\s*<").unwrap()
});
static MODULE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<module>([^<]+)</module>").unwrap());
static COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)<!--.*?-->").unwrap());
static PROFILES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)<profiles>.*?</profiles>").unwrap());

pub struct Maven;

impl BuildTool for Maven {
    fn file_names(&self) -> &'static [&'static str] {
        &[POM]
    }

    fn root(&self, folder: &Path) -> PathBuf {
        let lists_it = |above: &&Path| modules_of(above).iter().any(|module| module == folder);
        match folder.ancestors().skip(1).find(lists_it) {
            Some(aggregator) => self.root(aggregator),
            None => folder.to_owned(),
        }
    }

    fn describe(&self, jvm: &Jvm, build: &Build, description: (&Path, Depth)) -> Result<()> {
        let mut only_module = None;
        if build.folder != build.root && modules_of(&build.folder).is_empty() {
            only_module = Some(build.folder.strip_prefix(&build.root)?);
        }
        let scripts = build.scripts()?;
        let always_active = PROFILES.replace_all(&scripts, "");
        let stated = stated_release(&COMMENT.replace_all(&always_active, ""), &RELEASE);
        // The JDK that worked is kept, so that the older ones are tried only once.
        let key = Key::new("build-jdks", json!([build.folder, files::digest(&scripts)]));
        let oldest = stated.max(jvm.home.store().get(&key).unwrap_or(0));
        let mut jvm = jvm
            .with_newer()
            .find(|it| it.release() >= oldest)
            .unwrap_or(jvm);
        loop {
            let finished = jvm.describe_maven_build(&build.root, only_module, description)?;
            match jvm.with_newer().nth(1) {
                Some(newer) if needs_newer_jdk(&finished) => jvm = newer,
                _ => {
                    if finished.succeeded() {
                        jvm.home.store().put(&key, &jvm.release())?;
                    }
                    return require_built(&finished, &build.folder.display().to_string());
                }
            }
        }
    }
}

/// The folders of the modules that the POM in `folder` lists.
fn modules_of(folder: &Path) -> Vec<PathBuf> {
    let pom = read_script(&folder.join(POM)).unwrap_or_default();
    let pom = COMMENT.replace_all(&pom, "");
    let folder_of = |listed: &str| {
        folder
            .join(listed.trim().trim_end_matches(POM))
            .canonicalize()
            .ok()
    };
    MODULE
        .captures_iter(&pom)
        .filter_map(|found| folder_of(&found[1]))
        .collect()
}
