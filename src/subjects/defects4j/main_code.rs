//! Builds the main code of a bug's two revisions, each into a folder with `classes`, `src` and `lib`.

use std::{
    fs,
    io::{Cursor, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde_json::json;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{
    ant::{self, Argument, Program, Vendored, Zip, is_included, within},
    libraries::{self, Jars},
    patch::{self, Files, text_of},
    tree::{self, Tree},
};
use crate::{
    base::store::{Key, files},
    java::{Node, Source, symbols},
    services::{checkout::Tracked, jvm::Jvm},
    subjects::{compiling::compile, entries_of, unavailable},
};

pub fn build_fixed(jvm: &Jvm, jars: &Jars, tree: &Tree, folder: &Path) -> Result<()> {
    let files = fixed_files(tree)?;
    for (path, bytes) in &files {
        place(tree, path, bytes, folder)?;
    }
    let mut imported = tree::imports(&files);
    // Both revisions get the same libraries.
    imported.extend(libraries::imported_by(&tree.metadata.bug_patch(tree.bug)?));
    let sources = folder.join("src");
    imported.retain(|name| !is_among(name, &sources));
    let mut libraries = tree.libraries(jvm.home.store(), jars)?;
    libraries.supply(&imported)?;
    let declared = tree.main_dependencies();
    libraries.supply_named(|jar| declared.iter().any(|it| libraries::is_of_artifact(jar, it)))?;
    libraries.link_into(&folder.join("lib"))?;
    if let Some(vendored) = &tree.steps.vendored {
        let jar = build_vendored(jvm, tree, vendored)?;
        files::link(&jar, &folder.join("lib/vendored.jar"))?;
    }
    compile_into(jvm, &files::list_java(&sources)?, folder)?;
    add_made_resources(jvm, tree, folder)
}

/// Starts from the `fixed` revision's folder. Most bugs lie within methods, and then no other file
/// can compile differently.
pub fn build_buggy(jvm: &Jvm, tree: &Tree, fixed: &Path, folder: &Path) -> Result<()> {
    for file in files::list(fixed)? {
        files::link(&file, &folder.join(file.strip_prefix(fixed)?))?;
    }
    let before = fixed_files(tree)?;
    let mut after = before.clone();
    patch::apply(
        &tree.metadata.bug_patch(tree.bug)?,
        &mut after,
        &tree.main_folders(),
    )
    .or_else(|why| unavailable(format!("the bug's patch does not apply: {why:#}")))?;
    let mut changed = Vec::new();
    let mut is_local = before.keys().eq(after.keys());
    for (path, bytes) in &before {
        if !after.contains_key(path) {
            files::remove_file(&place(tree, path, bytes, folder)?)?;
        }
    }
    for (path, bytes) in &after {
        let earlier = before.get(path);
        if earlier != Some(bytes) {
            let file = place(tree, path, bytes, folder)?;
            if path.ends_with(".java") {
                is_local &= earlier.is_some_and(|earlier| declare_the_same(earlier, bytes));
                changed.push(file);
            }
        }
    }
    if !is_local {
        changed = files::list_java(&folder.join("src"))?;
    }
    remove_classes(is_local.then_some(&changed), &folder.join("classes"))?;
    if !changed.is_empty() {
        compile_into(jvm, &changed, folder)?;
    }
    add_made_resources(jvm, tree, folder)
}

/// Whether a class or a package lies under a folder of sources.
pub fn is_among(name: &str, sources: &Path) -> bool {
    let path = sources.join(name.replace('.', "/"));
    path.is_dir() || path.with_added_extension("java").is_file()
}

fn fixed_files(tree: &Tree) -> Result<Files> {
    let mut files = tree.repaired(&tree.main_folders())?;
    files.extend(tree.generated_sources()?);
    Ok(files)
}

/// Writes a source to `src` and a resource to `classes`.
fn place(tree: &Tree, path: &str, bytes: &[u8], folder: &Path) -> Result<PathBuf> {
    let roots = tree.main_folders();
    let (root, name) = (roots.iter())
        .find_map(|root| Some((root, within(path, root)?)))
        .context("a file of the main code lies in one of its folders")?;
    if name.ends_with(".java") && !root.ends_with("resources") {
        let (name, text) = tree::without_enum_package(&name, text_of(bytes));
        let file = folder.join("src").join(name);
        files::write(&file, text).map(|()| file)
    } else {
        let file = folder.join("classes").join(name);
        files::write(&file, bytes).map(|()| file)
    }
}

fn compile_into(jvm: &Jvm, sources: &[PathBuf], folder: &Path) -> Result<()> {
    let classes = folder.join("classes");
    let class_path = [vec![classes.clone()], entries_of(&folder.join("lib"))?].concat();
    let at_level =
        |options: &[String]| compile(jvm, sources, "UTF-8", options, &class_path, &classes);
    // Java 8 infers types in another way, and refuses some code that was right before.
    at_level(&[]).or_else(|why| at_level(&["-source".into(), "7".into()]).map_err(|_| why))
}

/// Whether two versions of a file differ only within blocks of code.
fn declare_the_same(one: &[u8], other: &[u8]) -> bool {
    let declarations = |bytes: &[u8]| {
        let source = Source::parse_valid(text_of(bytes)).ok()?;
        let is_code = |node: Node| matches!(node.kind(), "block" | "constructor_body");
        let outside = source.root().descendants_outside(is_code);
        let tokens = outside.filter(|node| node.is_leaf() && !node.is_comment());
        Some(Vec::from_iter(tokens.map(|token| token.text().to_owned())))
    };
    declarations(one).is_some_and(|declared| Some(declared) == declarations(other))
}

/// Those compiled from these sources, or else all. They are links, which javac would write through.
fn remove_classes(of_sources: Option<&Vec<PathBuf>>, classes: &Path) -> Result<()> {
    let mut declared = Vec::new();
    for file in of_sources.into_iter().flatten() {
        let source = Source::parse(fs::read_to_string(file)?)?;
        declared.extend(source.types().map(|class| source.binary_name(class)));
    }
    let is_stale = |class: &String| {
        let is_in = |outer: &String| class == outer || class.starts_with(&format!("{outer}$"));
        of_sources.is_none() || declared.iter().any(is_in)
    };
    let compiled = symbols::Container::open(classes)?.class_names()?;
    (compiled.into_iter().filter(is_stale))
        .try_for_each(|class| files::remove_file(&classes.join(symbols::class_file_name(&class))))
}

/// Many revisions share one such library.
fn build_vendored(jvm: &Jvm, tree: &Tree, vendored: &Vendored) -> Result<PathBuf> {
    let script_in = |folder: &str| {
        let path = format!("{folder}/build.xml");
        match tree.tracked_under(&path).next() {
            Some(file) => Ok(text_of(&tree.content(file)?)),
            None => unavailable(format!("the revision lacks {path}")),
        }
    };
    let mut tracked = Vec::new();
    for root in vendored.source_folders(&script_in(&vendored.folder)?) {
        let compiled = ant::compiled_by(&script_in(&root)?);
        let is_used = |name: &String| !name.ends_with(".java") || is_included(name, &compiled);
        let named = |file: &Tracked| within(&file.path, &root).filter(is_used);
        tracked.extend(
            tree.tracked_under(&root)
                .filter_map(|file| Some((named(file)?, file))),
        );
    }
    let ids = tracked
        .iter()
        .map(|(_, file)| format!("{} {}\n", file.path, file.id));
    let content = files::digest(String::from_iter(ids));
    let key = Key::new(
        "defects4j-vendored",
        json!([content, vendored, jvm.version]),
    );
    let as_path = |package: &str| package.replace('.', "/");
    let renamed = |text: &str| {
        let text = text.replace(&vendored.package, &vendored.renamed);
        text.replace(&as_path(&vendored.package), &as_path(&vendored.renamed))
    };
    let build = |folder: &Path| {
        let scratch = jvm.home.scratch()?;
        let [sources, classes] = ["src", "classes"].map(|name| scratch.path().join(name));
        for (name, file) in &tracked {
            let name = renamed(name);
            let bytes = tree.content(file)?;
            if name.ends_with(".java") {
                files::write(&sources.join(name), renamed(&text_of(&bytes)))?;
            } else {
                files::write(&classes.join(name), bytes)?;
            }
        }
        compile(
            jvm,
            &files::list_java(&sources)?,
            "UTF-8",
            &[],
            &[],
            &classes,
        )?;
        let entry = |file: PathBuf| {
            let name = file.strip_prefix(&classes)?.to_string_lossy().into_owned();
            Ok((name, fs::read(&file)?))
        };
        let entries = files::list(&classes)?.into_iter().map(entry);
        files::write(&folder.join("vendored.jar"), zipped(entries)?)
    };
    Ok(jvm.home.store().folder(&key, build)?.join("vendored.jar"))
}

/// The resources that the build copies, packs or computes.
fn add_made_resources(jvm: &Jvm, tree: &Tree, folder: &Path) -> Result<()> {
    let classes = folder.join("classes");
    for (path, name) in &tree.steps.copies {
        // One that is there already may have been patched.
        if let Some(file) = tree.tracked_under(path).next()
            && !classes.join(name).exists()
        {
            files::write(&classes.join(name), tree.content(file)?)?;
        }
    }
    for zip in &tree.steps.zips {
        files::write(&classes.join(&zip.name), pack(tree, zip)?)?;
    }
    let is_own = |program: &&Program| is_among(&program.class, &folder.join("src"));
    (tree.steps.programs.iter().filter(is_own)).try_for_each(|program| run(jvm, program, folder))
}

fn pack(tree: &Tree, zip: &Zip) -> Result<Vec<u8>> {
    let named = tree.tracked_under(&zip.folder);
    let named = named.filter_map(|file| Some((within(&file.path, &zip.folder)?, file)));
    let wanted = named.filter(|(name, _)| is_included(name, &zip.includes));
    zipped(wanted.map(|(name, file)| Ok((name, tree.content(file)?))))
}

fn zipped(entries: impl Iterator<Item = Result<(String, Vec<u8>)>>) -> Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for entry in entries {
        let (name, bytes) = entry?;
        zip.start_file(name, SimpleFileOptions::DEFAULT)?;
        zip.write_all(&bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// It is the subject's code, so it runs confined, and writes to a folder of its own.
fn run(jvm: &Jvm, program: &Program, folder: &Path) -> Result<()> {
    let scratch = jvm.home.scratch()?;
    let classes = folder.join("classes");
    let written = scratch.path().join("written");
    let mut words = program.properties.clone();
    words.push(program.class.clone());
    for argument in &program.arguments {
        words.push(match argument {
            Argument::Word(word) => word.clone(),
            // The sources' resources lie among the classes by now.
            Argument::Input(path) => classes.join(path).display().to_string(),
            Argument::Output(path) => {
                fs::create_dir_all(written.join(path))?;
                written.join(path).display().to_string()
            }
        });
    }
    let class_path = [vec![classes.clone()], entries_of(&folder.join("lib"))?].concat();
    let finished = jvm.run_program(scratch.path(), &class_path, &words)?;
    if !finished.succeeded() {
        let why = finished.last_lines(4);
        return unavailable(format!("the build's {} failed: {why}", program.class));
    }
    files::copy_folder(&written, &classes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_within_code_leaves_the_other_files_as_they_compile() {
        let file = "class A { static final int N = 1; A() { a(); } int f(int x) { return 1; } }";
        let is_local =
            |old, new| declare_the_same(file.as_bytes(), file.replace(old, new).as_bytes());
        assert!(is_local("return 1", "return 2") && is_local("a();", "/* none */"));
        assert!(!is_local("N = 1", "N = 2") && !is_local("int x", "long x"));
        assert!(!is_local("return 1; }", "return 1;"));
    }
}
