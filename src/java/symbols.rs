//! Types, signatures and parameter names, read from class files and sources without a JVM.

mod index;
mod outline;
mod scope;

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use cafebabe::{ParseOptions, attributes::AttributeData, constant_pool::ConstantPoolItem};
use zip::{ZipArchive, result::ZipError};

pub use self::{
    index::Symbols,
    outline::{CONSTRUCTOR, Member, Outline, erased, parameter_type},
    scope::{Scope, written_type},
};
use crate::base::store::files;

const MAX_ENTRY_BYTES: u64 = 16 << 20;
/// A JDK's module keeps its classes in a folder.
const JMOD_SIGN: &str = "classes/module-info.class";
/// Class file versions are Java releases plus this.
const VERSION_OFFSET: u16 = 44;

pub struct ClassFile {
    pub bytes: Vec<u8>,
}

/// In the key of a step, a class file is a hash of its bytes.
impl serde::Serialize for ClassFile {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&crate::base::store::files::digest(&self.bytes))
    }
}

impl ClassFile {
    /// The Java release it was compiled for.
    pub fn release(&self) -> Result<u32> {
        match self.bytes[..] {
            [0xCA, 0xFE, 0xBA, 0xBE, _, _, high, low, ..] => Ok(u16::from_be_bytes([high, low])
                .saturating_sub(VERSION_OFFSET)
                .into()),
            _ => anyhow::bail!("it is not a class file"),
        }
    }

    fn parse(&self) -> Result<cafebabe::ClassFile<'_>> {
        cafebabe::parse_class_with_options(
            &self.bytes,
            ParseOptions::default().parse_bytecode(false),
        )
        .map_err(|why| anyhow::anyhow!("its class file is damaged: {why}"))
    }

    /// The binary names of the classes that its code mentions.
    pub fn classes_used(&self) -> Result<Vec<String>> {
        let class = self.parse()?;
        let name = |item| match item {
            ConstantPoolItem::ClassInfo(name) => Some(name.replace('/', ".")),
            _ => None,
        };
        Ok(class.constantpool_iter().filter_map(name).collect())
    }

    /// Whether any method or constructor has a body. A static initialiser cannot be called.
    pub fn has_code(&self) -> Result<bool> {
        let class = self.parse()?;
        let mut attributes = class
            .methods
            .iter()
            .filter(|method| method.name != "<clinit>")
            .flat_map(|method| &method.attributes);
        Ok(attributes.any(|attribute| matches!(attribute.data, AttributeData::Code(_))))
    }
}

/// A jar or a folder.
pub enum Container {
    Jar(Box<ZipArchive<File>>),
    Folder(PathBuf),
}

impl Container {
    pub fn open(path: &Path) -> Result<Self> {
        if path.is_dir() {
            return Ok(Self::Folder(path.to_owned()));
        }
        let jar = File::open(path)
            .map_err(ZipError::Io)
            .and_then(ZipArchive::new);
        Ok(Self::Jar(Box::new(jar.with_context(|| {
            format!("cannot open {} as a jar", path.display())
        })?)))
    }

    pub fn read(&mut self, name: &str) -> Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        match self {
            Self::Folder(folder) if folder.join(name).is_file() => {
                bytes = fs::read(folder.join(name))?
            }
            Self::Folder(_) => return Ok(None),
            Self::Jar(jar) => match jar.by_name(&if jar.index_for_name(JMOD_SIGN).is_some() {
                format!("classes/{name}")
            } else {
                name.into()
            }) {
                Err(ZipError::FileNotFound) => return Ok(None),
                entry => drop(entry?.take(MAX_ENTRY_BYTES).read_to_end(&mut bytes)?),
            },
        }
        Ok(Some(bytes))
    }

    /// A value from a jar's manifest, whose long lines go on after a line break and a space.
    pub fn manifest_attribute(&mut self, name: &str) -> Result<Option<String>> {
        let manifest = self.read("META-INF/MANIFEST.MF")?.unwrap_or_default();
        // A line may break inside a character, so the bytes are joined first.
        let lines = manifest
            .split(|&byte| byte == b'\n')
            .map(|line| line.strip_suffix(b"\r").unwrap_or(line));
        let mut lines = lines.skip_while(|line| !line.starts_with(format!("{name}:").as_bytes()));
        let Some(first) = lines.next() else {
            return Ok(None);
        };
        let mut value = first[name.len() + 1..].to_vec();
        value.extend(lines.map_while(|line| line.strip_prefix(b" ")).flatten());
        Ok(Some(String::from_utf8(value)?.trim().to_owned()))
    }

    pub fn file_names(&self) -> Result<Vec<String>> {
        Ok(match self {
            Self::Jar(jar) => jar
                .file_names()
                .map(|name| Ok(name?.to_string()))
                .collect::<Result<_>>()?,
            Self::Folder(folder) => {
                let relative =
                    |file: &PathBuf| Some(file.strip_prefix(folder).ok()?.to_str()?.to_owned());
                files::list(folder)?.iter().filter_map(relative).collect()
            }
        })
    }

    /// The binary names of all classes, sorted.
    pub fn class_names(&self) -> Result<Vec<String>> {
        let paths = self.file_names()?;
        let mut names: Vec<_> = paths
            .iter()
            .filter_map(|path| Some(path.strip_suffix(".class")?.replace('/', ".")))
            .collect();
        names.sort();
        Ok(names)
    }

    pub fn class(&mut self, name: &str) -> Result<Option<ClassFile>> {
        Ok(self
            .read(&class_file_name(name))?
            .map(|bytes| ClassFile { bytes }))
    }

    /// A class and the classes nested in it, as a JVM of this Java release loads them.
    pub fn class_with_nested(
        &mut self,
        name: &str,
        release: u32,
    ) -> Result<Vec<(String, ClassFile)>> {
        self.loaded_classes(release, |member| {
            member
                .strip_prefix(name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('$'))
        })
    }

    /// The `wanted` classes by binary name. Of a multi-release jar's versions of a class, a JVM
    /// loads the newest that is not newer than its own `release`.
    pub fn loaded_classes(
        &mut self,
        release: u32,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<(String, ClassFile)>> {
        let is_multi_release = matches!(self, Self::Jar(_))
            && self
                .manifest_attribute("Multi-Release")?
                .is_some_and(|value| value.eq_ignore_ascii_case("true"));
        let mut newest = BTreeMap::<String, (u32, String)>::new();
        for entry in self.file_names()? {
            let (version, path) = split_version(&entry);
            let Some(class) = path.strip_suffix(".class") else {
                continue;
            };
            let class = class.replace('/', ".");
            let is_loaded = version == 0 || is_multi_release && version <= release;
            if is_loaded && wanted(&class) {
                let known = newest.entry(class).or_default();
                *known = known.clone().max((version, entry));
            }
        }
        let mut found = Vec::new();
        for (class, (_, entry)) in newest {
            found.extend(self.read(&entry)?.map(|bytes| (class, ClassFile { bytes })));
        }
        Ok(found)
    }
}

/// The Java release that a jar's entry is for, or 0 for all, and its path within that version.
fn split_version(entry: &str) -> (u32, &str) {
    entry
        .strip_prefix("META-INF/versions/")
        .and_then(|rest| rest.split_once('/'))
        .and_then(|(version, path)| Some((version.parse().ok()?, path)))
        .unwrap_or((0, entry))
}

/// The class that a nested one lies in, or else the class itself.
pub fn top_level(class: &str) -> &str {
    // A name that starts with the sign, as Gson's `$Gson$Types` does, does not use it to nest.
    if split_name(class).1.starts_with('$') {
        return class;
    }
    class.split('$').next().unwrap_or(class)
}

pub fn class_file_name(class: &str) -> String {
    format!("{}.class", class.replace('.', "/"))
}

/// The package and the simple name of a top-level class.
pub fn split_name(class: &str) -> (&str, &str) {
    class.rsplit_once('.').unwrap_or(("", class))
}

/// `Entry`, from `java.util.Map$Entry`.
pub fn innermost_name(class: &str) -> &str {
    class.rsplit(['.', '$']).next().unwrap_or(class)
}
