//! The files of a bug's fixed revision, as Defects4J would check them out.

use std::{collections::BTreeSet, path::Path};

use anyhow::Result;

use super::{
    Bug,
    ant::{self, Steps, within},
    libraries::{self, Candidates, Jars},
    metadata::{Layout, Metadata, Repair},
    patch::{self, Files, text_of},
};
use crate::{
    base::store::Store,
    java::Source,
    services::checkout::{Checkout, Tracked},
    subjects::unavailable,
};

pub struct Tree<'a> {
    pub bug: Bug,
    pub layout: Layout,
    pub metadata: &'a Metadata,
    pub steps: Steps,
    code: Checkout,
    repairs: Vec<Repair>,
    /// With their paths from the project's folder.
    tracked: Vec<Tracked>,
    /// Names and texts.
    build_files: Vec<(String, String)>,
}

impl<'a> Tree<'a> {
    pub fn open(
        repository: &Path,
        metadata: &'a Metadata,
        bug: Bug,
        java_release: u32,
    ) -> Result<Self> {
        let layout = metadata.layout(bug)?;
        let code = Checkout::local(repository, Some(&layout.commit))?;
        let mut tree = Self {
            tracked: in_the_project(code.list("")?, &layout.sources),
            steps: Steps::default(),
            build_files: Vec::new(),
            repairs: metadata.repairs(bug, java_release)?,
            bug,
            layout,
            metadata,
            code,
        };
        tree.build_files = tree.read_build_files()?;
        tree.steps = ant::steps(&tree.build_files, &tree.layout.sources);
        Ok(tree)
    }

    /// The folders whose files become the main classes and their resources.
    pub fn main_folders(&self) -> Vec<String> {
        let mut folders = with_resources(&self.layout.sources);
        folders.extend(self.steps.sources.iter().cloned());
        let scripts = self
            .build_files
            .iter()
            .filter(|(name, _)| name == "build.gradle");
        for (_, script) in scripts {
            for folder in folders_beside(&self.layout.sources, script) {
                folders.extend((!folders.contains(&folder)).then_some(folder));
            }
        }
        folders
    }

    pub fn test_folders(&self) -> Vec<String> {
        with_resources(&self.layout.tests)
    }

    pub fn tracked_under(&self, folder: &str) -> impl Iterator<Item = &Tracked> {
        let is_under = move |file: &&Tracked| Path::new(&file.path).starts_with(folder);
        self.tracked.iter().filter(is_under)
    }

    pub fn content(&self, file: &Tracked) -> Result<Vec<u8>> {
        self.code.content(file)
    }

    /// The files under these folders, with Defects4J's repairs.
    pub fn repaired(&self, folders: &[String]) -> Result<Files> {
        let mut files = Files::new();
        for file in folders.iter().flat_map(|folder| self.tracked_under(folder)) {
            // A partial mirror may lack a large resource, which only its own tests will miss.
            if file.path.ends_with(".java") || self.code.has_content(file) {
                files.insert(file.path.clone(), self.content(file)?);
            }
        }
        for repair in &self.repairs {
            match patch::apply(&repair.diff, &mut files, folders) {
                Err(why) if !repair.is_optional => {
                    return unavailable(format!("{} does not apply: {why:#}", repair.name));
                }
                _ => {}
            }
        }
        Ok(files)
    }

    /// What a build would fill in from a template, of which the metadata has a copy for each version.
    pub fn generated_sources(&self) -> Result<Files> {
        let mut lines = self.build_files.iter().flat_map(|(_, text)| text.lines());
        let artifact = lines.find_map(|line| line.strip_prefix("maven.build.finalName="));
        let mut files = Files::new();
        for file in self.metadata.list("generated_sources")? {
            let version = file.path.rsplit('/').nth(1).unwrap_or_default();
            if artifact.is_some_and(|name| name.trim().split('-').any(|part| part == version)) {
                let bytes = self.metadata.checkout.content(&file)?;
                let package = Source::parse(text_of(&bytes))?.package().replace('.', "/");
                let path = format!("{}/{package}/{}", self.layout.sources, file.name());
                files.insert(path, bytes);
            }
        }
        Ok(files)
    }

    /// The artifacts that the revision's POMs declare for its main code.
    pub fn main_dependencies(&self) -> Vec<String> {
        let poms = self.build_files.iter();
        let poms = poms.filter(|(name, _)| ["pom.xml", "project.xml"].contains(&name.as_str()));
        poms.flat_map(|(_, pom)| libraries::main_dependencies(pom))
            .collect()
    }

    pub fn libraries<'s>(&'s self, store: Store, jars: &'s Jars) -> Result<Candidates<'s>> {
        let code_folders = [self.main_folders(), self.test_folders()].concat();
        let is_resource = |file: &Tracked| {
            code_folders
                .iter()
                .any(|it| within(&file.path, it).is_some())
        };
        let own = self
            .tracked
            .iter()
            .filter(|file| file.path.ends_with(".jar") && !is_resource(file));
        let texts: Vec<_> = self
            .build_files
            .iter()
            .map(|(_, text)| text.as_str())
            .collect();
        Ok(Candidates::new(
            store,
            jars,
            &texts.join("\n"),
            (&self.code, own.cloned().collect()),
            (&self.metadata.checkout, self.metadata.all_files()?),
        ))
    }

    /// Those that Defects4J made for the revision, the revision's own, and Defects4J's for the project.
    fn read_build_files(&self) -> Result<Vec<(String, String)>> {
        let metadata = &self.metadata.checkout;
        let made = self
            .metadata
            .list(&format!("build_files/{}", self.layout.commit))?;
        let own = self.tracked.iter().filter(|file| !file.path.contains('/'));
        let shared = self
            .metadata
            .list(&format!("{}.build.xml", self.bug.project))?;
        let all = (made.iter().map(|file| (metadata, file)))
            .chain(own.map(|file| (&self.code, file)))
            .chain(shared.iter().map(|file| (metadata, file)));
        let endings = [
            "build.xml",
            "pom.xml",
            "project.xml",
            ".gradle",
            ".properties",
        ];
        all.filter(|(_, file)| endings.iter().any(|it| file.path.ends_with(it)))
            .map(|(checkout, file)| Ok((file.name().to_owned(), text_of(&checkout.content(file)?))))
            .collect()
    }
}

/// The classes and packages that these files import.
pub fn imports(files: &Files) -> BTreeSet<String> {
    let java = files.iter().filter(|(path, _)| path.ends_with(".java"));
    let mut imported = BTreeSet::new();
    for (_, bytes) in java {
        imported.extend(libraries::imported_by(&text_of(bytes)));
    }
    imported
}

/// Old revisions have a package called `enum`, a keyword since Java 5. Defects4J renames it so.
pub fn without_enum_package(path: &str, text: String) -> (String, String) {
    if path.contains("/enum/") {
        let path = path.replace("/enum/", "/oldenum/");
        (path, text.replace(".enum;", ".oldenum;"))
    } else {
        (path.to_owned(), text)
    }
}

/// The folders that a Gradle script lists as sources together with this one.
fn folders_beside(sources: &str, script: &str) -> Vec<String> {
    let lists = script
        .lines()
        .filter_map(|line| line.split_once("java.srcDirs"));
    let quoted = |(_, list): (_, &str)| {
        Vec::from_iter(list.split(['\'', '"']).skip(1).step_by(2).map(String::from))
    };
    let mut lists = lists.map(quoted);
    let beside = lists.find(|folders| folders.iter().any(|folder| folder == sources));
    beside.unwrap_or_default()
}

/// Maven keeps the resources of `src/main/java` in `src/main/resources`.
fn with_resources(folder: &str) -> Vec<String> {
    let resources = Path::new(folder).with_file_name("resources");
    vec![folder.to_owned(), resources.to_string_lossy().into_owned()]
}

/// Some revisions have the project in a folder of the repository, and others beside it.
fn in_the_project(mut tracked: Vec<Tracked>, sources: &str) -> Vec<Tracked> {
    if tracked
        .iter()
        .any(|file| within(&file.path, sources).is_some())
    {
        return tracked;
    }
    let top_of = |file: &Tracked| {
        let (top, rest) = file.path.split_once('/')?;
        within(rest, sources).map(|_| top.to_owned())
    };
    let top = tracked.iter().find_map(top_of).unwrap_or_default();
    tracked.retain_mut(|file| {
        within(&file.path, &top)
            .map(|path| file.path = path)
            .is_some()
    });
    tracked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gradle_may_add_folders_to_the_main_code_and_others_to_the_tests() {
        let script = "test { java.srcDirs 'test', 'maker/test' }\nmain { java.srcDirs = ['src', \"maker/main\"] }";
        assert_eq!(folders_beside("src", script), ["src", "maker/main"]);
        assert!(folders_beside("src/main/java", script).is_empty());
    }
}
