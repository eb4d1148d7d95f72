//! Finds a project of SF110, or of the DynaMOSA benchmark, which has its layout.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use anyhow::{Context, Result, bail};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::unavailable;
use crate::{
    base::{
        failure::{Accident, Cause},
        store::{Home, files},
        terminal,
        text::Encoding,
        yaml::{Document, List},
    },
    services::tools,
};

const OFFICIAL: [&str; 2] = [
    "https://www.evosuite.org/files/SF110-20130704.zip",
    "https://www.evosuite.org/files/SF110-20130704-src.zip",
];
/// The lines of its `classes.txt`. No checksum of the archives is published.
const OFFICIAL_CLASSES: usize = 23_894;
const PROPERTIES: &str = "evosuite-files/evosuite.properties";
/// Where projects lie in a folder: unpacked into one tree, side by side, or the benchmark's
/// repository.
const LAYOUTS: [&str; 4] = ["", "SF110-20130704", "SF110-20130704-src", "subjects"];

/// The `sf110` of an experiment: where things are on this machine.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    folders: List<PathBuf>,
    archives: Vec<Archive>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Archive {
    url: String,
    sha256: Option<String>,
}

pub struct Sf110 {
    settings: Settings,
    document: Arc<Document>,
    /// A download that failed is not tried again for each project.
    downloaded: OnceLock<Result<PathBuf, Accident>>,
}

pub struct Layout {
    /// The entries that exist.
    pub class_path: Vec<PathBuf>,
    /// Its own jar is the one outside `lib`. Copies that were built with Ant may lack it.
    pub lacks_own_jar: bool,
    pub sources: Option<PathBuf>,
}

impl Settings {
    pub(super) fn names_a_place(&self) -> bool {
        !self.folders.0.is_empty() || !self.archives.is_empty()
    }
}

impl Sf110 {
    pub fn new(settings: &Settings, document: &Arc<Document>) -> Self {
        Self {
            settings: settings.clone(),
            document: document.clone(),
            downloaded: OnceLock::new(),
        }
    }

    pub fn layout(&self, home: &Home, name: &str) -> Result<Layout> {
        let named = self
            .settings
            .folders
            .0
            .iter()
            .map(|folder| self.document.existing(folder));
        let mut roots = named.collect::<Result<Vec<_>>>()?;
        let is_numbered = name.starts_with(|c: char| c.is_ascii_digit());
        if !self.settings.archives.is_empty() || roots.is_empty() && is_numbered {
            roots.push(
                self.downloaded
                    .get_or_init(|| self.download(home))
                    .clone()?,
            );
        }
        let places = || {
            roots
                .iter()
                .flat_map(|root| LAYOUTS.map(|layout| root.join(layout).join(name)))
        };
        let Some(folder) = places().find(|folder| folder.join(PROPERTIES).is_file()) else {
            let home = if is_numbered {
                "SF110"
            } else {
                "the DynaMOSA benchmark"
            };
            return unavailable(format!(
                "{name}/{PROPERTIES} was not found; name a copy of {home} in `sf110.folders`"
            ));
        };
        let properties = Encoding::latin_1().decode(&fs::read(folder.join(PROPERTIES))?)?;
        let Some(class_path) = class_path_in(&properties) else {
            return unavailable(format!("{name}/{PROPERTIES} has no CP line"));
        };
        let entries = || class_path.split(':').map(str::trim);
        Ok(Layout {
            class_path: entries()
                .map(|entry| folder.join(entry))
                .filter(|entry| entry.exists())
                .collect(),
            lacks_own_jar: entries()
                .any(|entry| !entry.contains('/') && !folder.join(entry).exists()),
            sources: places()
                .map(|folder| folder.join("src/main/java"))
                .find(|sources| sources.is_dir()),
        })
    }

    pub fn is_at_hand(&self, home: &Home) -> bool {
        let is_only_folders = self.settings.archives.is_empty() && self.settings.names_a_place();
        is_only_folders || home.tools().join(self.name_of_download()).exists()
    }

    fn archives(&self) -> Vec<Archive> {
        let official = OFFICIAL.map(|url| Archive {
            url: url.into(),
            sha256: None,
        });
        if self.settings.archives.is_empty() {
            official.into()
        } else {
            self.settings.archives.clone()
        }
    }

    fn name_of_download(&self) -> String {
        let archives = self.archives();
        let identity = archives.iter().map(|it| (&it.url, &it.sha256));
        let identity = json!(Vec::from_iter(identity));
        format!("sf110-{}", &files::digest_json(&identity)[..12])
    }

    fn download(&self, home: &Home) -> Result<PathBuf, Accident> {
        let installed = tools::install(home, &self.name_of_download(), |folder| {
            self.archives()
                .iter()
                .try_for_each(|archive| archive.unpack(folder))?;
            if self.settings.archives.is_empty() {
                let classes = fs::read(folder.join("classes.txt")).unwrap_or_default();
                let count = Encoding::latin_1().decode(&classes)?.lines().count();
                if count != OFFICIAL_CLASSES {
                    terminal::warn(format!(
                        "SF110's archives list {count} classes, where the published corpus has {OFFICIAL_CLASSES}"
                    ));
                }
            }
            Ok(())
        });
        installed.map_err(|why| {
            Accident::new(
                Cause::Outage,
                format!("{why:#}; or name a copy in `sf110.folders`"),
            )
        })
    }
}

impl Archive {
    /// Unpacking checks each file's CRC.
    fn unpack(&self, folder: &Path) -> Result<()> {
        let Some(name) = self
            .url
            .rsplit('/')
            .next()
            .filter(|name| name.ends_with(".zip"))
        else {
            bail!("an archive's `url` does not end in .zip");
        };
        let file = folder.join(name);
        tools::fetch(&self.url, &file)?;
        match &self.sha256 {
            Some(sha256) => tools::verify(&file, &sha256.to_lowercase())?,
            None => terminal::note(format!("{name} has SHA-256 {}", files::digest_path(&file)?)),
        }
        let mut archive = zip::ZipArchive::new(File::open(&file)?)
            .with_context(|| format!("cannot open {name}"))?;
        archive.extract_unwrapped_root_dir(folder, |root| {
            root.to_string_lossy().starts_with("SF110")
        })?;
        Ok(fs::remove_file(file)?)
    }
}

/// Java escapes the colons when it writes the file.
fn class_path_in(properties: &str) -> Option<String> {
    let value = properties
        .lines()
        .rev()
        .find_map(|line| line.trim().strip_prefix("CP")?.trim().strip_prefix('='))?;
    Some(value.replace('\\', "")).filter(|value| !value.trim().is_empty())
}
