//! Finds classes by name on a class path and in source folders, and remembers them.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use anyhow::Result;

use super::{
    Container, Outline, innermost_name,
    outline::{Member, written_members},
};
use crate::{
    base::{terminal, text::Encoding},
    java::{self, Source},
};

/// A hierarchy that is deeper than this is damaged.
const MAX_SUPERTYPES: usize = 200;

#[derive(Default)]
pub struct Symbols {
    classes: Mutex<Vec<Container>>,
    /// They add the parameter names that class files lack.
    sources: Mutex<Vec<Container>>,
    encoding: Encoding,
    found: Mutex<HashMap<String, Option<Arc<Outline>>>>,
    libraries: Vec<Arc<Symbols>>,
}

impl Symbols {
    /// `libraries` are searched last, and opened once in a process: the JDK's classes, say.
    pub fn new(class_path: &[PathBuf], sources: &[PathBuf], libraries: &[PathBuf]) -> Result<Self> {
        let open = |paths: &[PathBuf]| {
            paths
                .iter()
                .map(|path| Container::open(path))
                .collect::<Result<Vec<_>>>()
        };
        Ok(Self {
            classes: open(class_path)?.into(),
            sources: open(sources)?.into(),
            encoding: Encoding::default(),
            found: Mutex::default(),
            libraries: libraries
                .iter()
                .map(|library| Self::shared(library))
                .collect::<Result<_>>()?,
        })
    }

    /// That of its sources.
    pub fn in_encoding(self, encoding: &Encoding) -> Self {
        Self {
            encoding: encoding.clone(),
            ..self
        }
    }

    fn shared(library: &Path) -> Result<Arc<Self>> {
        static OPENED: Mutex<Vec<(PathBuf, Arc<Symbols>)>> = Mutex::new(Vec::new());
        let mut opened = OPENED.lock().unwrap();
        if let Some((_, symbols)) = opened.iter().find(|(path, _)| path == library) {
            return Ok(symbols.clone());
        }
        let symbols = Arc::new(Self {
            classes: vec![Container::open(library)?].into(),
            ..Self::default()
        });
        opened.push((library.to_owned(), symbols.clone()));
        Ok(symbols)
    }

    /// By binary name. A class that cannot be read is as good as absent.
    pub fn class(&self, name: &str) -> Option<Arc<Outline>> {
        if let Some(known) = self.found.lock().unwrap().get(name) {
            return known.clone();
        }
        let found = self.read(name).map(Arc::new).or_else(|| {
            self.libraries
                .iter()
                .find_map(|library| library.class(name))
        });
        self.found
            .lock()
            .unwrap()
            .insert(name.to_owned(), found.clone());
        found
    }

    /// Whether it is on the class path itself, and not merely in a library that we supply.
    pub fn is_own(&self, name: &str) -> bool {
        self.read(name).is_some()
    }

    /// The class and then its supertypes, and whether all of them were found.
    pub fn hierarchy(&self, name: &str) -> (Vec<(String, Arc<Outline>)>, bool) {
        let mut names = vec![name.to_owned()];
        let mut found = Vec::new();
        let mut next = 0;
        while next < MAX_SUPERTYPES
            && let Some(name) = names.get(next).cloned()
        {
            if let Some(outline) = self.class(&name) {
                for parent in outline.superclass.iter().chain(&outline.interfaces) {
                    if !names.contains(parent) {
                        names.push(parent.clone());
                    }
                }
                found.push((name, outline));
            }
            next += 1;
        }
        let is_whole = found.len() == names.len();
        (found, is_whole)
    }

    pub fn is_subtype(&self, name: &str, of: &str) -> bool {
        self.hierarchy(name).0.iter().any(|(one, _)| one == of)
    }

    fn read(&self, name: &str) -> Option<Outline> {
        let file = self
            .classes
            .lock()
            .unwrap()
            .iter_mut()
            .find_map(|container| container.class(name).ok()?);
        let Some(mut outline) = file.and_then(|file| file.outline().ok()) else {
            // The unknown supertype marks the hierarchy as incomplete.
            return Some(Outline {
                methods: self.read_source(name)?,
                superclass: Some("?".into()),
                ..Outline::default()
            });
        };
        let lacks_names =
            |member: &Member| member.parameter_names.len() < member.parameter_types.len();
        let written = outline
            .methods
            .iter()
            .any(lacks_names)
            .then(|| self.read_source(name))
            .flatten()
            .unwrap_or_default();
        for member in outline
            .methods
            .iter_mut()
            .filter(|member| lacks_names(member))
        {
            let is_twin = |one: &&Member| {
                one.name == member.name && one.parameter_types == member.parameter_types
            };
            member.parameter_names = written
                .iter()
                .find(is_twin)
                .map(|twin| twin.parameter_names.clone())
                .unwrap_or_default();
        }
        Some(outline)
    }

    fn read_source(&self, name: &str) -> Option<Vec<Member>> {
        let file = format!("{}.java", name.split('$').next()?.replace('.', "/"));
        let bytes = self
            .sources
            .lock()
            .unwrap()
            .iter_mut()
            .find_map(|root| root.read(&file).ok()?)?;
        let text = self.encoding.text_of(&bytes, java::MAX_BYTES);
        let text = text.inspect_err(|why| {
            terminal::note_once(format!("warning: no names are taken from {file}: {why}"))
        });
        let source = Source::parse(text.ok()?).ok()?;
        let simple = innermost_name(name);
        source
            .declarations()
            .find(|node| node.is_type_declaration() && node.name() == simple)
            .map(written_members)
    }
}
