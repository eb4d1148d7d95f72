//! Finds the class that a suite tests, in the folders given to `--sources`.

use std::{collections::HashMap, path::PathBuf, sync::OnceLock};

use anyhow::Result;

use crate::{
    analysis::metrics::ClassUnderTest,
    base::{terminal, text::Encoding},
    engine::named_files,
    java::Suite,
};

/// By simple name. A file is read when a suite first asks for it.
pub struct ClassIndex(HashMap<String, Vec<Candidate>>);

struct Candidate {
    file: PathBuf,
    encoding: Encoding,
    /// Its package and its measures; `None` if it cannot be read.
    read: OnceLock<Option<(String, ClassUnderTest)>>,
}

impl ClassIndex {
    pub fn of(folders: &[PathBuf], encoding: &Encoding) -> Result<Self> {
        let mut index = HashMap::<_, Vec<_>>::new();
        for folder in folders {
            for file in named_files::java_files(folder)? {
                let name = file
                    .file_stem()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into_owned();
                index.entry(name).or_default().push(Candidate {
                    file,
                    encoding: encoding.clone(),
                    read: OnceLock::new(),
                });
            }
        }
        Ok(Self(index))
    }

    /// By the suite's name, and then by its package or an import. It warns rather than guess.
    pub fn class_under_test(&self, suite: &Suite) -> Option<&ClassUnderTest> {
        if self.0.is_empty() {
            return None;
        }
        let own = suite.main_class()?.name();
        for name in suite.subject_names() {
            let read: Vec<_> = self
                .0
                .get(name)
                .into_iter()
                .flatten()
                .filter_map(Candidate::read)
                .collect();
            let is_imported = |package: &str| {
                let names = [format!("{package}.{name}"), package.to_owned()];
                suite
                    .source
                    .imports()
                    .filter_map(|import| import.named_children().next())
                    .any(|imported| names.iter().any(|name| name == imported.text()))
            };
            let visible: Vec<_> = read
                .iter()
                .filter(|(package, _)| package == suite.source.package() || is_imported(package))
                .collect();
            match visible[..] {
                [] => {}
                [(_, class)] => return Some(class),
                _ => {
                    terminal::warn(format!(
                        "--sources holds several classes called {name}, so {own} is measured without one"
                    ));
                    return None;
                }
            }
        }
        if !suite.tests.is_empty() {
            terminal::warn(format!(
                "--sources holds no class that {own} is named after, so it is measured without one"
            ));
        }
        None
    }
}

impl Candidate {
    fn read(&self) -> Option<&(String, ClassUnderTest)> {
        let read = || match named_files::parse(&self.file, &self.encoding) {
            Ok(source) => Some((source.package().to_owned(), ClassUnderTest::of(&source))),
            Err(why) => {
                terminal::warn(format!("{}: {why:#}", self.file.display()));
                None
            }
        };
        self.read.get_or_init(read).as_ref()
    }
}
