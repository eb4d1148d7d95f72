//! Finds the files that a suite needs around it: its base classes, its helpers and its resources.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use anyhow::Result;
use regex::{Regex, bytes};

use super::build::Module;
use crate::{
    base::{store::files, text::Encoding},
    java::{
        self, Node, Source, Suite,
        symbols::{self, Container},
    },
    services::jvm::{
        builds::resource::Resource,
        check::{JavaFile, Target},
        companions::{Companions, Resources},
    },
};

/// A larger resource is taken for data, and is not searched for the names of helpers.
const MOST_BYTES_OF_SETTINGS: u64 = 1 << 20;

/// Where the test code of one version of a suite lies.
#[derive(Clone, Default)]
pub struct TestTree {
    encoding: Encoding,
    /// The files of a suite that is a folder, by the classes that they declare.
    listed: HashMap<String, PathBuf>,
    /// Folders where packages start, and folders whose files lie outside their package's path.
    roots: Vec<PathBuf>,
    /// By its name on the class path, where each resource lies.
    resources: BTreeMap<PathBuf, Resource>,
    /// Every listed class is a companion, and not just those that a test names.
    pub takes_all: bool,
}

impl TestTree {
    pub fn empty(encoding: &Encoding) -> Self {
        Self {
            encoding: encoding.clone(),
            ..Self::default()
        }
    }

    /// For a suite that is one file. What is not found around it is taken from around the next.
    pub fn around(suite_files: &[&Path], source: &Source, encoding: &Encoding) -> Result<Self> {
        let mut tree = Self::empty(encoding);
        for file in suite_files {
            let folder = folder_of(file)?;
            let package = package_path(source);
            let is_in_its_package = !source.package().is_empty() && folder.ends_with(&package);
            for entry in fs::read_dir(&folder)? {
                let entry = entry?;
                let name = entry.file_name();
                // A folder that is no package's, such as /tmp, holds much that is not the suite's.
                let is_the_suites =
                    is_in_its_package || source.text().contains(&*name.to_string_lossy());
                if is_the_suites && entry.path().is_file() {
                    tree.add_resource(package.join(name), entry.path());
                }
            }
            tree.add_root(root_of(&folder, source))?;
        }
        Ok(tree)
    }

    /// Only the Java files around a suite's file.
    pub fn beside(file: &Path, source: &Source, encoding: &Encoding) -> Result<Self> {
        let mut tree = Self::empty(encoding);
        tree.roots.push(root_of(&folder_of(file)?, source));
        Ok(tree)
    }

    /// For tests that lie under the folder where their packages start, among their resources.
    pub fn of_root(root: &Path, encoding: &Encoding) -> Result<Self> {
        let mut tree = Self::empty(encoding);
        tree.add_root(root.to_owned())?;
        for file in files::list(root)? {
            tree.add_resource(file.strip_prefix(root)?.to_owned(), file);
        }
        Ok(tree)
    }

    /// For a suite that is a folder, with these Java files.
    pub fn of_folder(
        folder: &Path,
        sources: &[(PathBuf, Source)],
        encoding: &Encoding,
    ) -> Result<Self> {
        let mut tree = Self::empty(encoding);
        for (file, source) in sources {
            tree.add_source(file, source);
            tree.add_root(root_of(&folder_of(file)?, source))?;
        }
        let folder = folder.canonicalize()?;
        for file in files::list(&folder)? {
            let within = |root: &PathBuf| Some(file.strip_prefix(root).ok()?.to_owned());
            let resources = [folder.join("resources"), folder.join("src/test/resources")];
            if let Some(name) = resources.iter().chain(&tree.roots).find_map(within) {
                tree.add_resource(name, file);
            }
        }
        Ok(tree)
    }

    /// What the tree lacks is then taken from the module's test folders.
    pub fn add_module(&mut self, module: &Module) -> Result<()> {
        self.roots.extend(module.test_sources.iter().cloned());
        for (name, resource) in module.resources_for_tests()? {
            self.place_resource(name, resource);
        }
        Ok(())
    }

    pub fn add_source(&mut self, file: &Path, source: &Source) {
        for class in source.types() {
            self.listed
                .entry(source.binary_name(class))
                .or_insert_with(|| file.to_owned());
        }
    }

    /// The companions of a suite, whose other test classes are `more`.
    pub fn companions(
        &self,
        main: &Suite,
        more: &[&Source],
        target: &Target,
    ) -> Result<Companions> {
        let given = || std::iter::once(main.source).chain(more.iter().copied());
        let mut seen: HashSet<_> = given()
            .flat_map(|source| source.types().map(|class| source.binary_name(class)))
            .collect();
        seen.insert(target.class.clone());
        seen.extend(
            main.scaffolding_class()
                .map(|name| qualified(main.source.package(), name)),
        );
        // Where tests lie among the subject's sources, the subject's classes are no helpers.
        let mut subject = match self.find(&target.class)? {
            Some(_) => Some(Container::open(&target.container)?),
            None => None,
        };
        let mut open: Vec<_> = given().flat_map(classes_named_in).collect();
        open.extend(self.named_by_resources()?.into_values().flatten());
        if self.takes_all {
            open.extend(self.listed.keys().cloned());
        }
        let mut helpers = Vec::new();
        while let Some(class) = open.pop() {
            if !seen.insert(class.clone()) {
                continue;
            }
            let Some(source) = self.find(&class)? else {
                continue;
            };
            if let Some(subject) = &mut subject
                && subject.class(&class)?.is_some()
                && !is_test_code(&source)
            {
                continue;
            }
            seen.extend(source.types().map(|class| source.binary_name(class)));
            open.extend(classes_named_in(&source));
            helpers.push(java_file(&source));
        }
        helpers.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(Companions {
            suites: more.iter().map(|source| java_file(source)).collect(),
            helpers,
            resources: self.resources()?,
        })
    }

    pub fn resources(&self) -> Result<Resources> {
        Resources::new(self.resources.clone())
    }

    /// By a resource's name, the helpers that it names. A framework finds them by reflection, as a
    /// `ServiceLoader` does JUnit's extensions, or Spring the beans of an XML file.
    pub fn named_by_resources(&self) -> Result<BTreeMap<&Path, BTreeSet<String>>> {
        static FULL_NAME: LazyLock<bytes::Regex> =
            LazyLock::new(|| bytes::Regex::new(r"(?-u)(?:[a-z]\w*\.)+[A-Z]\w{0,200}").unwrap());
        let mut is_helper = HashMap::new();
        let mut named = BTreeMap::<_, BTreeSet<_>>::new();
        for (name, resource) in &self.resources {
            if name.starts_with("META-INF/services") {
                let list = Encoding::default().read(&resource.file, java::MAX_BYTES)?;
                let providers = list.split_whitespace().map(symbols::top_level);
                named.insert(name.as_path(), providers.map(String::from).collect());
                continue;
            }
            if resource.file.metadata()?.len() > MOST_BYTES_OF_SETTINGS {
                continue;
            }
            for found in FULL_NAME.find_iter(&resource.bytes()?) {
                let class = String::from_utf8_lossy(found.as_bytes()).into_owned();
                if !is_helper.contains_key(&class) {
                    // A test class is there as the name of a logger, say, and need not even compile.
                    let source = self.find(&class)?;
                    let has_no_tests = source.is_some_and(|it| Suite::of(&it).tests.is_empty());
                    is_helper.insert(class.clone(), has_no_tests);
                }
                if is_helper[&class] {
                    named.entry(name).or_default().insert(class);
                }
            }
        }
        Ok(named)
    }

    fn find(&self, class: &str) -> Result<Option<Source>> {
        let (package, name) = symbols::split_name(class);
        let file_name = format!("{name}.java");
        let under_roots = self.roots.iter().flat_map(|root| {
            [
                root.join(package.replace('.', "/")).join(&file_name),
                root.join(&file_name),
            ]
        });
        for file in self
            .listed
            .get(class)
            .cloned()
            .into_iter()
            .chain(under_roots)
        {
            if file.is_file() {
                let source = Source::parse(self.encoding.read(&file, java::MAX_BYTES)?)?;
                if source.package() == package {
                    return Ok(Some(source));
                }
            }
        }
        Ok(None)
    }

    /// Maven and Gradle keep the resources of `src/test/java` in `src/test/resources`.
    fn add_root(&mut self, root: PathBuf) -> Result<()> {
        if self.roots.contains(&root) {
            return Ok(());
        }
        if root.ends_with("java") {
            self.add_resources(&root.with_file_name("resources"))?;
        }
        self.roots.push(root);
        Ok(())
    }

    fn add_resources(&mut self, folder: &Path) -> Result<()> {
        if folder.is_dir() {
            for file in files::list(folder)? {
                self.place_resource(file.strip_prefix(folder)?.to_owned(), file);
            }
        }
        Ok(())
    }

    /// The first file of a name is the one that tests find.
    pub fn place_resource(&mut self, name: PathBuf, resource: impl Into<Resource>) {
        self.resources.entry(name).or_insert(resource.into());
    }

    fn add_resource(&mut self, name: PathBuf, file: PathBuf) {
        let is_code = name
            .extension()
            .is_some_and(|ending| ending == "java" || ending == "class");
        let is_hidden = name
            .iter()
            .any(|part| part.as_encoded_bytes().starts_with(b"."));
        if !is_code && !is_hidden {
            self.place_resource(name, file);
        }
    }
}

/// Whether it is a class with tests of its own, or one that is made to inherit some from the `others`.
pub fn is_test_class<'s>(source: &Source, mut others: impl Iterator<Item = &'s Source>) -> bool {
    let suite = Suite::of(source);
    let is_named_as_a_test = suite.subject_names().next().is_some();
    let supertypes = suite
        .main_class()
        .into_iter()
        .flat_map(|class| ["superclass", "interfaces"].map(|part| class.field(part)))
        .flatten();
    let supertypes: Vec<_> = supertypes.flat_map(Node::tokens).map(Node::text).collect();
    let is_a_base_with_tests = |other: &Source| {
        other
            .types()
            .any(|class| supertypes.contains(&class.name()))
            && !Suite::of(other).tests.is_empty()
    };
    !suite.test_classes().is_empty()
        && (!suite.tests.is_empty() || is_named_as_a_test || others.any(is_a_base_with_tests))
}

fn folder_of(file: &Path) -> Result<PathBuf> {
    files::resolved(&std::path::absolute(file)?.with_file_name(""))
}

fn package_path(source: &Source) -> PathBuf {
    source.package().split('.').collect()
}

/// The folder where packages start, or the file's own if its path does not spell its package.
fn root_of(folder: &Path, source: &Source) -> PathBuf {
    let package = package_path(source);
    let depth = if folder.ends_with(&package) {
        package.iter().count()
    } else {
        0
    };
    folder.ancestors().nth(depth).unwrap_or(folder).to_owned()
}

pub fn java_file(source: &Source) -> JavaFile {
    let class = Suite::of(source)
        .main_class()
        .map_or("package-info", |class| class.name());
    let path = package_path(source).join(format!("{class}.java"));
    JavaFile {
        name: path.to_string_lossy().into_owned(),
        text: source.text().to_owned(),
    }
}

fn is_test_code(source: &Source) -> bool {
    static SIGN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"junit|hamcrest|assertj|mockito|AssertionError").unwrap());
    SIGN.is_match(source.text())
}

fn qualified(package: &str, name: &str) -> String {
    match package {
        "" => name.to_owned(),
        _ => format!("{package}.{name}"),
    }
}

/// Every top-level class that a name in this file could mean. Strings count, since `@MethodSource`
/// and `Class.forName` name classes in them.
pub fn classes_named_in(source: &Source) -> BTreeSet<String> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?<package>(?:\p{Ll}\w*\.)*)\b(?<class>\p{Lu}\w{0,200})").unwrap()
    });
    let on_demand = source
        .imports()
        .filter(|import| import.text().contains('*'));
    let mut packages = vec![source.package()];
    packages.extend(on_demand.filter_map(|import| Some(import.named_children().next()?.text())));
    let mut code = source.text().to_owned();
    for comment in source.root().descendants().filter(|node| node.is_comment()) {
        code.replace_range(comment.range(), &" ".repeat(comment.range().len()));
    }
    let mut classes = BTreeSet::new();
    for found in NAME.captures_iter(&code) {
        match &found["package"] {
            "" => classes.extend(
                packages
                    .iter()
                    .map(|package| qualified(package, &found["class"])),
            ),
            _ => drop(classes.insert(found[0].to_owned())),
        }
    }
    classes
}
