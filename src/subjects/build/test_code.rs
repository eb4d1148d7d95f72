//! The test code of one module, as it is today or as it was.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::Result;

use crate::{
    base::text::Encoding,
    java::{self, Source, Suite},
    services::{
        jvm::check::JavaFile,
        work_tree::{Changes, current_files},
    },
    subjects::{
        build::Module,
        test_tree::{TestTree, classes_named_in, is_test_class},
    },
};

pub struct Version {
    /// The module's own files come first, then those of the modules whose test code it uses.
    pub files: Vec<SourceFile>,
    pub tree: TestTree,
}

pub struct SourceFile {
    /// Where it lies or lay in the work tree.
    pub path: PathBuf,
    pub source: Source,
    /// The full name of its main class.
    pub class: String,
    /// Every class that a name in it could mean.
    pub named_classes: BTreeSet<String>,
    /// It is this module's, and not a helper from another.
    pub is_own: bool,
    /// It is this module's, and has tests that run.
    pub is_test_class: bool,
}

impl Version {
    /// The first of the `owners` is the module itself. With `earlier`, as it was before those changes.
    pub fn read(
        owners: &[&Module],
        earlier: Option<&Changes>,
        encoding: &Encoding,
    ) -> Result<Self> {
        let list = |folder: &Path| match earlier {
            Some(changes) => changes.earlier_files(folder),
            None => current_files(folder),
        };
        let mut tree = TestTree::empty(encoding);
        let mut files = Vec::new();
        for &owner in owners {
            for root in &owner.test_sources {
                for (path, content) in list(root)? {
                    if is_java(&path) && !files.iter().any(|it: &SourceFile| it.path == path) {
                        let mut file = SourceFile::read(path, &content, encoding)?;
                        file.is_own = std::ptr::eq(owner, owners[0]);
                        tree.add_source(&content, &file.source);
                        files.push(file);
                    }
                }
            }
            add_resources(&mut tree, owner, earlier)?;
        }
        let sources = || files.iter().map(|file| &file.source);
        let has_tests = files
            .iter()
            .map(|it| it.is_own && is_test_class(&it.source, sources()));
        for (has_tests, file) in Vec::from_iter(has_tests).into_iter().zip(&mut files) {
            file.is_test_class = has_tests;
        }
        Ok(Self { files, tree })
    }

    pub fn file(&self, path: &Path) -> Option<&SourceFile> {
        self.files.iter().find(|file| file.path == path)
    }

    /// The file, and the others that it names at any remove.
    pub fn used_by<'a>(&'a self, file: &'a SourceFile) -> Vec<&'a SourceFile> {
        let mut used = vec![file];
        let mut next = 0;
        while let Some(&user) = used.get(next) {
            for other in self
                .files
                .iter()
                .filter(|it| user.named_classes.contains(&it.class))
            {
                if !used.iter().any(|known| known.path == other.path) {
                    used.push(other);
                }
            }
            next += 1;
        }
        used
    }

    pub fn scaffolding_of(&self, suite: &Suite) -> Option<JavaFile> {
        let name = format!("{}.java", suite.scaffolding_class()?);
        let is_it = |it: &&SourceFile| {
            it.path.ends_with(&name) && it.source.package() == suite.source.package()
        };
        let text = self.files.iter().find(is_it)?.source.text().to_owned();
        Some(JavaFile { name, text })
    }

    pub fn test_class(&self, class: &str) -> Option<&SourceFile> {
        self.files
            .iter()
            .find(|file| file.is_test_class && file.class == class)
    }
}

impl SourceFile {
    /// A file with a syntax error is left for javac to refuse.
    pub fn read(path: PathBuf, content: &Path, encoding: &Encoding) -> Result<Self> {
        let source = Source::parse(encoding.read(content, java::MAX_BYTES)?)?;
        let class = Suite::of(&source)
            .main_class()
            .map(|class| source.binary_name(class));
        Ok(Self {
            path,
            class: class.unwrap_or_default(),
            named_classes: classes_named_in(&source),
            is_own: false,
            is_test_class: false,
            source,
        })
    }

    pub fn declared_classes(&self) -> impl Iterator<Item = String> {
        self.source
            .types()
            .map(|class| self.source.binary_name(class))
    }

    /// Whether the two differ in layout and comments at most.
    pub fn reads_like(&self, other: &Self) -> bool {
        self.source.root().reads_like(other.source.root())
    }
}

fn add_resources(tree: &mut TestTree, owner: &Module, earlier: Option<&Changes>) -> Result<()> {
    let mut left_out = Vec::new();
    for (path, content) in earlier.iter().flat_map(|changes| &changes.files) {
        match (owner.test_resource_name(path), content) {
            (Some(name), Some(content)) if owner.holds_test_file(path) => {
                tree.place_resource(name, owner.test_resource(path, content))
            }
            (Some(name), None) if !is_plain_data(path) => left_out.push(name),
            _ => {}
        }
    }
    for (name, resource) in owner.resources_for_tests()? {
        if !left_out.contains(&name) {
            tree.place_resource(name, resource);
        }
    }
    Ok(())
}

pub fn is_java(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "java") && java::declares_a_class(path)
}

/// As opposed to a file that a framework finds by itself. A new file of plain data weakens no earlier
/// test, so both versions get it, and their unchanged tests stay alike.
pub fn is_plain_data(path: &Path) -> bool {
    !path.ends_with("junit-platform.properties") && !path.iter().any(|part| part == "META-INF")
}
