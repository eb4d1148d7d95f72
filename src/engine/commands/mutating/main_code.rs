//! The main sources of a project, each with the class files that the build made of it.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::Result;
use rayon::prelude::*;

use crate::{
    analysis::mutation::Outline,
    base::store::files,
    java::{self, Source, symbols},
    subjects::{build::Module, test_tree::classes_named_in},
};

pub struct MainCode<'a> {
    pub module: &'a Module,
    pub files: Vec<MainFile>,
    /// A hash of the rest of the build's output: resources, and classes that nobody wrote in Java.
    pub rest: String,
}

pub struct MainFile {
    pub path: PathBuf,
    /// Its path from the project's root.
    pub name: String,
    pub source: Source,
    pub outline: Outline,
}

impl<'a> MainCode<'a> {
    pub fn read(module: &'a Module, root: &Path) -> Result<Self> {
        let mut compiled = compiled_by_class(module)?;
        let mut paths = Vec::new();
        for folder in &module.sources {
            if folder.is_dir() && !folder.starts_with(&module.build_folder) {
                paths.extend(files::list_java(folder)?);
            }
        }
        paths.sort();
        paths.dedup();
        paths.retain(|path| module.holds_main_source(path));
        let read = |path: PathBuf| {
            let source = Source::parse(module.encoding.read(&path, java::MAX_BYTES)?)?;
            let classes: Vec<_> = source.types().map(|it| source.binary_name(it)).collect();
            let digests: Option<String> =
                classes.iter().map(|it| compiled.get(it).cloned()).collect();
            // The build may leave a source out.
            let digest = digests.filter(|it| !it.is_empty()).map(files::digest);
            Ok(digest.map(|digest| MainFile::new(path, root, source, digest)))
        };
        let read: Vec<_> = paths.into_par_iter().map(read).collect::<Result<_>>()?;
        let files: Vec<_> = read.into_iter().flatten().collect();
        for class in files.iter().flat_map(|file| &file.outline.classes) {
            compiled.remove(class);
        }
        Ok(Self {
            module,
            files,
            rest: files::digest_json(&serde_json::json!(compiled)),
        })
    }
}

impl MainFile {
    fn new(path: PathBuf, root: &Path, source: Source, compiled: String) -> Self {
        let mut outline = Outline::with_bodies(&source, compiled);
        outline.named_classes = classes_named_in(&source);
        Self {
            name: name_from(root, &path),
            path,
            source,
            outline,
        }
    }
}

pub fn name_from(root: &Path, path: &Path) -> String {
    path.strip_prefix(root)
        .unwrap_or(path)
        .display()
        .to_string()
}

/// Hashes of the files of each top-level class, and of each other file under its path.
fn compiled_by_class(module: &Module) -> Result<BTreeMap<String, String>> {
    let mut compiled = BTreeMap::<String, String>::new();
    for folder in module.outputs.iter().filter(|it| it.is_dir()) {
        for file in files::list(folder)? {
            let path = name_from(folder, &file);
            let name = match path.strip_suffix(".class") {
                Some(class) => symbols::top_level(&class.replace('/', ".")).to_owned(),
                None => path,
            };
            *compiled.entry(name).or_default() += &digest_without_date(&file)?;
        }
    }
    Ok(compiled)
}

/// The usual tool for OSGi bundles writes the time of each build into the manifest.
fn digest_without_date(file: &Path) -> Result<String> {
    if !file.ends_with("META-INF/MANIFEST.MF") {
        return files::digest_path(file);
    }
    let manifest = std::fs::read(file)?;
    let lines = manifest.split_inclusive(|&byte| byte == b'\n');
    let undated = lines.filter(|line| !line.starts_with(b"Bnd-LastModified:"));
    Ok(files::digest(undated.collect::<Vec<_>>().concat()))
}
