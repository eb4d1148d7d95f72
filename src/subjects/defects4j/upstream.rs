//! Builds a bug's revision from Defects4J's metadata and the project's own repository, with git2
//! and javac alone.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use anyhow::{Context, Result, bail};

use super::{Bug, Bugs, Revision, Settings, patch};
use crate::{
    base::{
        failure::{Accident, Cause},
        store::{Home, files},
        text::Encoding,
        yaml::Document,
    },
    services::{
        checkout::{self, Checkout},
        jvm::Jvm,
    },
    subjects::{compiling::compile, unavailable},
};

const METADATA: &str = "https://github.com/rjust/defects4j.git";
/// Release 3.0.1.
const COMMIT: &str = "6d54320e0db5a357f9ab38a8e4d2e5aead7e1c09";

struct Known {
    name: &'static str,
    repository: &'static str,
    encoding: fn() -> Encoding,
    /// What its main code needs of the jars in its metadata's `lib`.
    libraries: &'static [&'static str],
}

const KNOWN: [Known; 7] = [
    Known {
        name: "Cli",
        repository: "apache/commons-cli",
        encoding: Encoding::default,
        libraries: &["commons-lang/commons-lang/2.1/commons-lang-2.1.jar"],
    },
    Known {
        name: "Codec",
        repository: "apache/commons-codec",
        encoding: Encoding::default,
        libraries: &[],
    },
    Known {
        name: "Compress",
        repository: "apache/commons-compress",
        encoding: Encoding::default,
        libraries: &[
            "org/tukaani/xz/1.8/xz-1.8.jar",
            "org/brotli/dec/0.1.2/dec-0.1.2.jar",
            "com/github/luben/zstd-jni/1.3.3-1/zstd-jni-1.3.3-1.jar",
        ],
    },
    Known {
        name: "Csv",
        repository: "apache/commons-csv",
        encoding: Encoding::default,
        libraries: &[],
    },
    Known {
        name: "Gson",
        repository: "google/gson",
        encoding: Encoding::default,
        libraries: &[],
    },
    Known {
        name: "Jsoup",
        repository: "jhy/jsoup",
        encoding: Encoding::default,
        libraries: &["commons-lang/commons-lang/2.4/commons-lang-2.4.jar"],
    },
    Known {
        name: "Lang",
        repository: "apache/commons-lang",
        encoding: Encoding::latin_1,
        libraries: &[],
    },
];

pub struct Upstream {
    pub commit: String,
    metadata: String,
    repositories: BTreeMap<&'static str, String>,
    document: Arc<Document>,
    /// By address. A clone that failed is not tried again for each bug.
    clones: Mutex<HashMap<String, Result<PathBuf, Accident>>>,
}

/// One project's folder of the metadata.
struct Metadata {
    checkout: Checkout,
    folder: String,
}

impl Upstream {
    pub fn new(
        settings: &Settings,
        named: BTreeMap<&'static str, String>,
        document: Arc<Document>,
    ) -> Self {
        let usual = KNOWN.iter().map(|known| {
            (
                known.name,
                format!("https://github.com/{}.git", known.repository),
            )
        });
        Self {
            commit: settings.commit.clone().unwrap_or(COMMIT.into()),
            metadata: settings.metadata.clone().unwrap_or(METADATA.into()),
            repositories: usual.chain(named).collect(),
            document,
            clones: Mutex::default(),
        }
    }

    pub fn has(&self, project: &str) -> bool {
        self.repositories.contains_key(project)
    }

    pub fn bugs(&self, home: &Home, project: &str) -> Result<Bugs> {
        let metadata = self.metadata(home, project)?;
        let classes = |row: Vec<String>| {
            let listed = metadata.text(&format!("modified_classes/{}.src", row[0]))?;
            Ok((
                row[0].parse()?,
                listed.split_whitespace().map(String::from).collect(),
            ))
        };
        metadata
            .rows("active-bugs.csv")?
            .into_iter()
            .skip(1)
            .map(classes)
            .collect()
    }

    pub fn build(&self, jvm: &Jvm, bug: Bug, folder: &Path) -> Result<()> {
        let metadata = self.metadata(&jvm.home, bug.project)?;
        let Some(fixed) = metadata.look_up("active-bugs.csv", &bug.id.to_string(), 2)? else {
            bail!(
                "{} has no active bug {}\nhint: ids have gaps; `defects4j: {}` stands for all that there are",
                bug.project,
                bug.id,
                bug.project
            );
        };
        let root = metadata
            .look_up("dir-layout.csv", &fixed, 1)?
            .context("the metadata does not say where the sources are")?;
        let repository = self.folder_of(&jvm.home, &self.repositories[bug.project])?;
        if !checkout::holds(&repository, &fixed)? {
            return unavailable(format!(
                "the repository of {} lacks the commit {fixed}",
                bug.project
            ));
        }
        let code = Checkout::local(&repository, Some(&fixed))?;
        let known = KNOWN.iter().find(|known| known.name == bug.project);
        let encoding = known.map(|known| (known.encoding)()).unwrap_or_default();
        let decode = |name: &str, bytes: &[u8]| {
            encoding
                .decode(bytes)
                .or_else(|why| unavailable(format!("cannot read {name}: {why}")))
        };
        let mut sources = patch::Files::new();
        for under in [
            Path::new(&root),
            &Path::new(&root).with_file_name("resources"),
        ] {
            for (path, bytes) in code.files(&under.to_string_lossy(), |_| true)? {
                if path.ends_with(".java") && under == Path::new(&root) {
                    drop(sources.insert(path.clone(), decode(&path, &bytes)?))
                } else {
                    files::write(
                        &folder
                            .join("classes")
                            .join(Path::new(&path).strip_prefix(under)?),
                        bytes,
                    )?
                }
            }
        }
        for (name, diff) in metadata.patches(bug)? {
            patch::apply(&decode(&name, &diff)?, &mut sources, &root)
                .or_else(|why| unavailable(format!("{name} does not apply: {why:#}")))?;
        }
        for (path, text) in sources.into_iter().map(without_enum_package) {
            files::write(
                &folder
                    .join("src")
                    .join(Path::new(&path).strip_prefix(&root)?),
                text,
            )?;
        }
        let mut libraries = Vec::new();
        for library in known.map_or(&[][..], |known| known.libraries) {
            let jar = folder
                .join("lib")
                .join(library.rsplit('/').next().unwrap_or(library));
            files::write(&jar, metadata.bytes(&format!("lib/{library}"))?)?;
            libraries.push(jar);
        }
        compile(
            jvm,
            &files::list_java(&folder.join("src"))?,
            "UTF-8",
            &libraries,
            &folder.join("classes"),
        )
    }

    fn metadata(&self, home: &Home, project: &str) -> Result<Metadata> {
        let checkout = Checkout::local(&self.folder_of(home, &self.metadata)?, Some(&self.commit));
        Ok(Metadata {
            checkout: checkout.context("Defects4J's metadata")?,
            folder: format!("framework/projects/{project}"),
        })
    }

    fn folder_of(&self, home: &Home, location: &str) -> Result<PathBuf> {
        if !checkout::is_address(location) {
            return self.document.existing(location.as_ref());
        }
        let mut clones = self.clones.lock().unwrap();
        let cloned = clones.entry(location.to_owned()).or_insert_with(|| {
            let remedy = "or name a clone under `defects4j`";
            checkout::cloned(home, location, None)
                .map_err(|why| Accident::new(Cause::Outage, format!("{why:#}, {remedy}")))
        });
        Ok(cloned.clone()?)
    }
}

impl Metadata {
    fn bytes(&self, name: &str) -> Result<Vec<u8>> {
        self.checkout
            .file(&format!("{}/{name}", self.folder))
            .context("Defects4J's metadata")
    }

    fn text(&self, name: &str) -> Result<String> {
        Encoding::default()
            .decode(&self.bytes(name)?)
            .with_context(|| format!("cannot read {name}"))
    }

    fn rows(&self, name: &str) -> Result<Vec<Vec<String>>> {
        Ok(self
            .text(name)?
            .lines()
            .map(|line| line.split(',').map(String::from).collect())
            .collect())
    }

    fn look_up(&self, name: &str, key: &str, column: usize) -> Result<Option<String>> {
        Ok(self
            .rows(name)?
            .into_iter()
            .find(|row| row[0] == key)
            .and_then(|row| row.into_iter().nth(column)))
    }

    /// Defects4J's own repairs, which name the bugs they are for, and then the patch that brings
    /// the bug back.
    fn patches(&self, bug: Bug) -> Result<Vec<(String, Vec<u8>)>> {
        let is_for_bug = |path: &str| {
            let mut ids = path
                .trim_end_matches(".diff")
                .rsplit('-')
                .map_while(|id| id.parse::<u32>().ok());
            ids.next()
                .zip(ids.next())
                .is_some_and(|(last, first)| (first..=last).contains(&bug.id))
        };
        let mut patches = self
            .checkout
            .files(&format!("{}/compile-errors", self.folder), is_for_bug)?;
        if bug.revision == Revision::Buggy {
            let name = format!("patches/{}.src.patch", bug.id);
            patches.push((name.clone(), self.bytes(&name)?));
        }
        Ok(patches)
    }
}

/// Old revisions of Lang have a package called `enum`, a keyword since Java 5. Defects4J renames it
/// so.
fn without_enum_package((path, text): (String, String)) -> (String, String) {
    if path.contains("/enum/") {
        (
            path.replace("/enum/", "/oldenum/"),
            text.replace(".enum;", ".oldenum;"),
        )
    } else {
        (path, text)
    }
}
