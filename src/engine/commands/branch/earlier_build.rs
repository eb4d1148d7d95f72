//! The settings that a build had at the earlier commit, where a branch may have changed them.

use std::path::Path;

use anyhow::{Context, Result};

use super::{is_prose, switched_off::Plans};
use crate::{
    analysis::verify::Verification,
    base::{failure::Unavailable, text::Encoding},
    engine::commands::{bench::Bench, tally::Part},
    services::work_tree::Changes,
    subjects::build::{
        Build, Module, Modules, plan,
        test_code::{Version, is_java},
    },
};

pub enum EarlierBuild {
    /// Only sources and resources have changed.
    AsToday,
    Read(Vec<Module>),
    Unreadable(String),
}

impl EarlierBuild {
    pub fn read(bench: &Bench, build: &Build, changes: &Changes) -> Result<Self> {
        let modules = bench.modules.as_ref().context("there is no project")?;
        let may_be_a_setting = |path: &&std::path::PathBuf| {
            let is_code = |module: &Module| {
                module.holds_test_file(path)
                    || is_java(path) && module.holds_main_source(path)
                    || module.resource_name(path).is_some()
                    || path.starts_with(&module.build_folder)
            };
            modules
                .all
                .iter()
                .any(|it| it.settings_files.contains(path))
                || !is_prose(path) && !modules.all.iter().any(is_code)
        };
        if changes.files.keys().find(may_be_a_setting).is_none() {
            return Ok(Self::AsToday);
        }
        let scratch = bench.session.jvm.home.scratch()?;
        // Gradle names a project after its folder.
        let copy = scratch
            .path()
            .join(changes.top.file_name().unwrap_or_default());
        changes.write_earlier_tree(&copy)?;
        let root = copy.join(
            build
                .root
                .strip_prefix(&changes.top)
                .unwrap_or(Path::new("")),
        );
        match build.modules_in_copy(&bench.session.jvm, &root) {
            Ok(modules) => Ok(Self::Read(modules)),
            Err(error) => Ok(Self::Unreadable(error.downcast::<Unavailable>()?.why)),
        }
    }

    /// `None` where its settings are not known to differ from today's.
    pub fn version_of(&self, module: &Module) -> Option<&Module> {
        match self {
            Self::Read(modules) => modules.iter().find(|it| it.is_same_as(module)),
            Self::AsToday | Self::Unreadable(_) => None,
        }
    }

    /// On the build as a whole, and on the modules that it no longer has though their tests are there.
    pub fn verdicts(
        &self,
        today: &Modules,
        changes: &Changes,
        encoding: &Encoding,
    ) -> Result<Vec<Part>> {
        let mut parts = Vec::new();
        match self {
            Self::AsToday => {}
            Self::Unreadable(why) => {
                let why = format!(
                    "its earlier settings cannot be read, so it may have switched tests off: {why}"
                );
                parts.push(("the build".to_owned(), Verification::unknown(why)));
            }
            Self::Read(modules) => {
                for module in modules
                    .iter()
                    .filter(|it| !today.all.iter().any(|other| other.is_same_as(it)))
                {
                    let old = Version::read(&[module], Some(changes), encoding)?;
                    let plans = Plans {
                        old: plan::of(&old, &module.runners, &|_| false),
                        new: plan::Plan::new(),
                    };
                    let is_there =
                        |class: &str| old.test_class(class).is_some_and(|it| it.path.is_file());
                    parts.extend(plans.verdicts(is_there));
                }
            }
        }
        Ok(parts)
    }
}
