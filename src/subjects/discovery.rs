//! The classes of a Maven or Gradle project that make good first subjects.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::build::Build;
use crate::{
    base::{store::files, text::Encoding},
    java::{self, Node, Source},
    services::session::{Session, Setup},
};

const USUAL_SOURCES: &str = "src/main/java";
/// Enough to show something, and few enough to cover in a short search.
const IDEAL_DECISIONS: usize = 12;

struct SourceFile {
    module: PathBuf,
    path: PathBuf,
    encoding: Encoding,
}

/// Each as its module's folder and its full name. The most promising come first.
pub fn promising_classes(build: &Build) -> Result<Vec<(PathBuf, String)>> {
    let mut files = in_usual_folders(build)?;
    if files.is_empty() {
        files = as_the_build_says(build)?;
    }
    let mut found: Vec<_> = files.into_iter().filter_map(rank).collect();
    found.sort();
    Ok(found.into_iter().map(|(_, class)| class).collect())
}

/// This takes no JDK and no build.
fn in_usual_folders(build: &Build) -> Result<Vec<SourceFile>> {
    let in_a_module = |path: PathBuf| {
        let sources = path.ancestors().find(|it| it.ends_with(USUAL_SOURCES))?;
        let module = sources.ancestors().nth(3)?.to_owned();
        let is_test_data = module.strip_prefix(&build.folder).ok()?.iter().any(|part| {
            ["src", "target", "build", "buildSrc"]
                .iter()
                .any(|it| part == *it)
        });
        (!is_test_data).then(|| SourceFile {
            module,
            path,
            encoding: Encoding::default(),
        })
    };
    Ok(files::list_java(&build.folder)?
        .into_iter()
        .filter_map(in_a_module)
        .collect())
}

fn as_the_build_says(build: &Build) -> Result<Vec<SourceFile>> {
    let modules = build.modules(&Session::open(Setup::default())?.jvm)?;
    let mut found = Vec::new();
    for module in modules.under(&build.folder)? {
        let is_written = |root: &&PathBuf| root.is_dir() && !root.starts_with(&module.build_folder);
        for root in module.sources.iter().filter(is_written) {
            found.extend(files::list_java(root)?.into_iter().map(|path| SourceFile {
                module: module.folder.clone(),
                path,
                encoding: module.encoding.clone(),
            }));
        }
    }
    Ok(found)
}

/// Lower is better. `None` for a file that has no public class with a public method.
fn rank(file: SourceFile) -> Option<(impl Ord, (PathBuf, String))> {
    let source = Source::parse_valid(file.encoding.read(&file.path, java::MAX_BYTES).ok()?).ok()?;
    let class = source
        .types()
        .find(|it| it.kind() == "class_declaration" && is_open(*it))?;
    source
        .methods()
        .find(|method| method.owner() == Some(class) && is_open(method.node))?;
    let decisions = class
        .descendants()
        .filter(|it| ["if", "for", "while", "case", "?"].contains(&it.kind()));
    let name = source.binary_name(class);
    let is_exception = ["Exception", "Error"]
        .iter()
        .any(|ending| name.ends_with(ending));
    let needs_newer_java = class.descendants().any(is_newer_than_java_8);
    let distance = decisions.count().abs_diff(IDEAL_DECISIONS);
    Some((
        (needs_newer_java, is_exception, distance),
        (file.module, name),
    ))
}

/// The commonest signs that a class cannot be compiled for EvoSuite.
fn is_newer_than_java_8(node: Node) -> bool {
    match node.kind() {
        "record_declaration" | "switch_rule" | "multiline_string_fragment" => true,
        "instanceof_expression" => node.field("name").or(node.field("pattern")).is_some(),
        "type_identifier" => node.text() == "var",
        "method_invocation" => ["List.of", "Set.of", "Map.of"]
            .iter()
            .any(|it| node.text().starts_with(it)),
        _ => false,
    }
}

fn is_open(declaration: Node) -> bool {
    declaration.has_modifier("public") && !declaration.has_modifier("abstract")
}

/// The way from one folder to another, for an experiment file in the first.
pub fn way_between(from: &Path, to: &Path) -> PathBuf {
    let shared = from
        .ancestors()
        .find(|above| to.starts_with(above))
        .unwrap_or(from);
    let up = from
        .iter()
        .skip(shared.iter().count())
        .map(|_| "..".as_ref());
    let way: PathBuf = up.chain(to.iter().skip(shared.iter().count())).collect();
    if way.as_os_str().is_empty() {
        ".".into()
    } else {
        way
    }
}
