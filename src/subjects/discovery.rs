//! The classes of a Maven project that make good first subjects.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::{
    base::{store::files, text},
    java::{self, Node, Source},
};

const SOURCES: &str = "src/main/java";
/// Enough to show something, and few enough to cover in a short search.
const IDEAL_DECISIONS: usize = 12;

/// Each as its module's folder within the project, and its full name. The most promising come
/// first.
pub fn promising_classes(project: &Path) -> Result<Vec<(String, String)>> {
    let describe = |file: PathBuf| {
        let module = file
            .ancestors()
            .find(|folder| folder.ends_with(SOURCES))?
            .ancestors()
            .nth(3)?;
        if !module.join("pom.xml").exists() {
            return None;
        }
        let within = module.strip_prefix(project).ok()?;
        // Projects that are other projects' test data.
        within
            .iter()
            .all(|part| part != "src" && part != "target")
            .then_some(())?;
        let source = Source::parse_valid(text::read(&file, java::MAX_BYTES).ok()?).ok()?;
        let class = source
            .types()
            .find(|it| it.kind() == "class_declaration" && is_open(*it))?;
        source
            .methods()
            .find(|method| method.owner() == Some(class) && is_open(method.node))?;
        let decisions = class
            .descendants()
            .filter(|it| ["if", "for", "while", "case", "?"].contains(&it.kind()));
        let name = format!("{}.{}", source.package(), class.name())
            .trim_start_matches('.')
            .to_owned();
        let module = within
            .to_str()
            .map(|folder| if folder.is_empty() { "." } else { folder })?
            .to_owned();
        let is_exception = ["Exception", "Error"]
            .iter()
            .any(|ending| name.ends_with(ending));
        Some((
            (is_exception, decisions.count().abs_diff(IDEAL_DECISIONS)),
            (module, name),
        ))
    };
    let mut found: Vec<_> = files::list_java(project)?
        .into_iter()
        .filter_map(describe)
        .collect();
    found.sort();
    Ok(found.into_iter().map(|(_, class)| class).collect())
}

fn is_open(declaration: Node) -> bool {
    declaration.has_modifier("public") && !declaration.has_modifier("abstract")
}
