//! Which jars a revision needs: those that supply what its code imports, in the versions that its
//! build files name. They come from the revision itself and from Defects4J's metadata.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock, Mutex},
};

use anyhow::{Context, Result};
use regex::Regex;
use serde_json::json;

use crate::{
    base::store::{Key, Store, files},
    java::{
        lexical::{self, Span},
        symbols::{self, Container},
    },
    services::checkout::{Checkout, Tracked},
};

/// A jar that no build file names never stands in for these.
const OF_THE_JDK: [&str; 5] = ["java.", "javax.", "org.w3c.", "org.xml.", "sun."];

/// The jars that have been looked into, by their content's id.
#[derive(Default)]
pub struct Jars(Mutex<HashMap<String, Arc<Jar>>>);

struct Jar {
    file: PathBuf,
    /// Its classes and their packages.
    names: HashSet<String>,
}

/// Why a jar may be one of the revision's, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// By where the build files first name it.
    Named(usize),
    InTheRevision,
    InTheMetadata,
}

pub struct Candidates<'a> {
    store: Store,
    jars: &'a Jars,
    /// In the order of their claims.
    all: Vec<(Claim, &'a Checkout, Tracked)>,
    chosen: Vec<(Claim, Arc<Jar>)>,
}

impl<'a> Candidates<'a> {
    pub fn new(
        store: Store,
        jars: &'a Jars,
        build_files: &str,
        (revision, own_files): (&'a Checkout, Vec<Tracked>),
        (metadata, its_files): (&'a Checkout, Vec<Tracked>),
    ) -> Self {
        let is_library =
            |file: &Tracked| file.path.ends_with(".jar") && !file.path.ends_with("-sources.jar");
        let names = with_jar_names(build_files);
        let mut all = Vec::new();
        let mut own_files: Vec<_> = own_files.into_iter().filter(is_library).collect();
        // Tools and the libraries of other parts of the project lie deeper than its own.
        own_files.sort_by_key(|file| {
            (
                !file.path.starts_with("lib"),
                file.path.matches('/').count(),
            )
        });
        all.extend(
            own_files
                .into_iter()
                .map(|file| (Claim::InTheRevision, revision, file)),
        );
        for file in its_files.into_iter().filter(is_library).rev() {
            let claim = first_mention(&names, &file).map_or(Claim::InTheMetadata, Claim::Named);
            all.push((claim, metadata, file));
        }
        // A partial mirror may lack a large file.
        all.retain(|(_, checkout, file)| checkout.has_content(file));
        all.sort_by_key(|(claim, ..)| *claim);
        Self {
            store,
            jars,
            all,
            chosen: Vec::new(),
        }
    }

    /// Chooses jars for these classes and packages, and then for what those jars use themselves.
    pub fn supply(&mut self, imported: &BTreeSet<String>) -> Result<()> {
        let mut next = self.chosen.len();
        for name in imported {
            let is_of_the_jdk = OF_THE_JDK.iter().any(|package| name.starts_with(package));
            let weakest = if is_of_the_jdk {
                Claim::InTheRevision
            } else {
                Claim::InTheMetadata
            };
            self.choose_for(name, weakest)?;
        }
        while let Some((_, jar)) = self.chosen.get(next).cloned() {
            for name in self.used_by(&jar)? {
                self.choose_for(&name, Claim::InTheRevision)?;
            }
            next += 1;
        }
        Ok(())
    }

    /// Code may need a jar that it never mentions, such as the provider of a service. This chooses
    /// those that the build files name, and whose file names are wanted.
    pub fn supply_named(&mut self, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
        for (claim, checkout, file) in &self.all {
            if matches!(claim, Claim::Named(_)) && is_wanted(file.name()) {
                let jar = self.open(checkout, file)?;
                choose(&mut self.chosen, *claim, jar);
            }
        }
        Ok(())
    }

    /// Links the chosen jars into a folder, under names that keep their order.
    pub fn link_into(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        fs::create_dir_all(folder)?;
        let link = |(index, (_, jar)): (usize, (_, Arc<Jar>))| {
            let name = jar.file.file_name().context("a jar has a name")?;
            let link = folder.join(format!("{index:02}-{}", name.display()));
            files::link(&jar.file, &link)?;
            Ok(link)
        };
        let mut chosen = self.chosen.clone();
        chosen.sort_by_key(|(claim, _)| *claim == Claim::InTheMetadata);
        chosen.into_iter().enumerate().map(link).collect()
    }

    fn choose_for(&mut self, name: &str, weakest: Claim) -> Result<()> {
        // A guess may bundle another version of a library that the build names.
        let supplies = |(claim, jar): &(Claim, Arc<Jar>)| {
            *claim != Claim::InTheMetadata && jar.names.contains(name)
        };
        if name.starts_with("java.") || self.chosen.iter().any(supplies) {
            return Ok(());
        }
        for &(claim, checkout, ref file) in self.all.iter().filter(|(claim, ..)| *claim <= weakest)
        {
            let jar = self.open(checkout, file)?;
            if jar.names.contains(name) {
                choose(&mut self.chosen, claim, jar);
                break;
            }
        }
        Ok(())
    }

    fn open(&self, checkout: &Checkout, tracked: &Tracked) -> Result<Arc<Jar>> {
        let id = tracked.id.to_string();
        if let Some(jar) = self.jars.0.lock().unwrap().get(&id) {
            return Ok(jar.clone());
        }
        let key = Key::new("defects4j-jars", json!([id, tracked.name()]));
        let write =
            |folder: &Path| files::write(&folder.join(tracked.name()), checkout.content(tracked)?);
        let file = self.store.folder(&key, write)?.join(tracked.name());
        // A file that only has a jar's name supplies nothing.
        let classes = Container::open(&file).and_then(|jar| jar.class_names());
        let classes = classes.unwrap_or_default();
        let packages = classes
            .iter()
            .map(|class| symbols::split_name(class).0.to_owned());
        let names = packages.chain(classes.iter().cloned()).collect();
        let jar = Arc::new(Jar { file, names });
        self.jars.0.lock().unwrap().insert(id, jar.clone());
        Ok(jar)
    }

    /// The classes of other jars that a jar's code mentions.
    fn used_by(&self, jar: &Jar) -> Result<BTreeSet<String>> {
        let key = Key::new("defects4j-uses", json!(files::digest_path(&jar.file)?));
        self.store.value(&key, || {
            let classes = Container::open(&jar.file)?.loaded_classes(0, |_| true)?;
            // A class that the parser refuses is one of many, whose neighbours use the same jars.
            let used = classes
                .iter()
                .flat_map(|(_, class)| class.classes_used().unwrap_or_default());
            Ok(used.filter(|name| !jar.names.contains(name)).collect())
        })
    }
}

fn choose(chosen: &mut Vec<(Claim, Arc<Jar>)>, claim: Claim, jar: Arc<Jar>) {
    if chosen.iter().all(|(_, known)| known.file != jar.file) {
        chosen.push((claim, jar));
    }
}

/// The classes and packages that a Java file imports or spells out. A nested class or a member stands
/// for the class around it.
pub fn imported_by(text: &str) -> impl Iterator<Item = String> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)\b((?:[a-z_]\w*\.){2,}[A-Z$][\w$]*)|\b((?:[a-z_]\w*\.)+[a-z_]\w*)\.\*")
            .unwrap()
    });
    let code = lexical::spans(text).filter(|(span, _)| *span == Span::Code);
    let found = code.flat_map(|(_, range)| NAME.captures_iter(&text[range]));
    found.filter_map(|name| Some(name.get(1).or(name.get(2))?.as_str().to_owned()))
}

/// The artifacts on which a POM of Maven 1 or 2 says that the main code depends, and their groups:
/// old jars are named after those.
pub fn main_dependencies(pom: &str) -> Vec<String> {
    let Ok(pom) = roxmltree::Document::parse(pom) else {
        return Vec::new();
    };
    let lists = pom.root_element().children();
    let lists = lists.filter(|list| list.has_tag_name("dependencies"));
    let mut names = Vec::new();
    for dependency in lists.flat_map(|list| list.children()) {
        let field = |name| {
            dependency
                .descendants()
                .find(|it| it.has_tag_name(name))?
                .text()
        };
        if field("scope") != Some("test") {
            let own = ["id", "artifactId", "groupId"]
                .into_iter()
                .filter_map(field);
            names.extend(own.map(|name| name.trim().to_owned()));
        }
    }
    // Old POMs give no scopes.
    names.retain(|name| name != "junit");
    names
}

/// Whether a jar's name is that of the artifact in some version.
pub fn is_of_artifact(jar: &str, artifact: &str) -> bool {
    let version = jar
        .strip_prefix(artifact)
        .and_then(|it| it.strip_prefix('-'));
    version.is_some_and(|version| version.starts_with(|it: char| it.is_ascii_digit()))
}

/// Spells Maven's and Gradle's dependencies as their jars are named.
fn with_jar_names(build_files: &str) -> String {
    static BETWEEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"</(?:artifactId|id)>\s*<version>|:").unwrap());
    BETWEEN.replace_all(build_files, "-").into_owned()
}

/// A snapshot's jar has a time in its name, so the folder of its version counts too.
fn first_mention(names: &str, jar: &Tracked) -> Option<usize> {
    let stem = jar.name().trim_end_matches(".jar");
    let is_whole = |&(at, _): &(usize, &str)| {
        let rest = &names[at + stem.len()..];
        let goes_on = rest.starts_with(|next: char| next.is_alphanumeric() || ".-".contains(next));
        rest.starts_with(".jar") || !goes_on && stem.contains(|it: char| it.is_ascii_digit())
    };
    let by_name = names.match_indices(stem).find(is_whole).map(|(at, _)| at);
    let by_folder = || {
        let [_, version, artifact, ..] = jar.path.rsplit('/').collect::<Vec<_>>()[..] else {
            return None;
        };
        let is_snapshot = version.ends_with("SNAPSHOT");
        names
            .find(&format!("{artifact}-{version}"))
            .filter(|_| is_snapshot)
    };
    by_name.or_else(by_folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_main_code_depends_on_all_but_the_libraries_of_tests_and_plugins() {
        let pom = "<project xmlns='m'><dependencies><dependency><id>xerces</id></dependency>
            <dependency><artifactId>woodstox-core</artifactId><scope>runtime</scope></dependency>
            <dependency><artifactId>junit</artifactId></dependency>
            <dependency><artifactId>easymock</artifactId><scope>test</scope></dependency></dependencies>
            <build><dependencies><dependency><artifactId>ant</artifactId></dependency></dependencies></build></project>";
        assert_eq!(main_dependencies(pom), ["xerces", "woodstox-core"]);
        assert!(is_of_artifact("woodstox-core-5.0.1.jar", "woodstox-core"));
        assert!(!is_of_artifact(
            "woodstox-core-asl-4.1.5.jar",
            "woodstox-core"
        ));
    }

    #[test]
    fn a_jar_is_named_by_its_file_or_its_coordinates_and_not_by_a_longer_version() {
        let is_named = |build_file, path: &str| {
            let jar = Tracked {
                path: path.into(),
                id: git2::Oid::ZERO_SHA1,
            };
            first_mention(&with_jar_names(build_file), &jar).is_some()
        };
        assert!(is_named(
            "<path location='${repo}/xz-1.8.jar'/>",
            "lib/xz-1.8.jar"
        ));
        assert!(is_named(
            "<artifactId>xz</artifactId>\n <version>1.8</version>",
            "lib/xz-1.8.jar"
        ));
        assert!(is_named("compile 'org:xz:1.8'", "lib/xz-1.8.jar"));
        assert!(is_named(
            "xz-2-SNAPSHOT.jar",
            "lib/xz/2-SNAPSHOT/xz-2-20190507.041821-2.jar"
        ));
        assert!(!is_named(
            "xz-1.8.1.jar xz-1.80.jar xz-1.8-rc1.jar",
            "lib/xz-1.8.jar"
        ));
        assert!(!is_named("an asm file", "lib/asm.jar"));
    }

    #[test]
    fn an_import_stands_for_its_top_level_class_or_its_package() {
        let text =
            "import a.b.C.D;\nimport static d.e.F.g;\n  import h.i.*;\n// j.k.L\n new m.n.O();";
        assert_eq!(
            Vec::from_iter(imported_by(text)),
            ["a.b.C", "d.e.F", "h.i", "m.n.O"]
        );
    }
}
