//! Mines the contexts of the parameters in named sources, and judges the inputs of named suites.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use crate::{
    analysis::inputs::{self, Asker, Contexts, Judge, Mined, Parameter, Recogniser},
    base::{terminal, text::Encoding},
    engine::named_files,
    java::{
        Source, Suite,
        symbols::{Scope, Symbols},
    },
    services::{
        llm::Model,
        session::{Receipts, Session},
    },
};

pub struct Miner {
    pub session: Session,
    pub contexts: Contexts,
    pub model: Option<Model>,
    pub votes: u64,
    /// In tokens, for a prompt and its answer.
    pub budget: u64,
    /// That of the Java files.
    pub encoding: Encoding,
}

/// One input of a test.
pub struct Judged {
    pub file: PathBuf,
    pub line: usize,
    pub literal: String,
    /// Its index among the mined ones.
    pub parameter: usize,
    pub is_readable: bool,
}

impl Miner {
    pub fn mine(&self, parameters: Vec<Parameter>) -> Result<Vec<Mined>> {
        let asker = self.model.as_ref().map(|model| self.asker(model));
        inputs::mine(
            parameters,
            &self.contexts,
            asker.as_ref(),
            &mut Receipts::default(),
        )
    }

    pub fn judge(
        &self,
        suites: &[PathBuf],
        mined: &[Mined],
        recogniser: Option<&Recogniser>,
        model: Option<&Model>,
    ) -> Result<Vec<Judged>> {
        let judge = Judge {
            recogniser: recogniser.map(|it| (it, &self.session)),
            asker: model.map(|model| self.asker(model)),
        };
        let mut judged = Vec::new();
        for file in java_files(suites)? {
            let source = read(&file, &self.encoding)?;
            let symbols = Symbols::default();
            let sites = inputs::sites(&Suite::of(&source), &Scope::new(&source, &symbols), mined);
            let own = judge.judge(&sites, mined, &mut Receipts::default())?;
            let own = own.map_err(|failure| {
                anyhow::anyhow!(
                    "{}: the model cannot judge: {}\nhint: try another --judge",
                    file.display(),
                    failure.detail
                )
            })?;
            judged.extend(
                sites
                    .iter()
                    .zip(own)
                    .map(|(site, (parameter, is_readable))| Judged {
                        file: file.clone(),
                        line: site.literal.line(),
                        literal: site.literal.text().into(),
                        parameter,
                        is_readable,
                    }),
            );
        }
        Ok(judged)
    }

    fn asker<'m>(&'m self, model: &'m Model) -> Asker<'m> {
        Asker {
            session: &self.session,
            model,
            votes: self.votes,
            budget: self.budget,
        }
    }
}

fn java_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = named_files::java_files_of_all(paths)?;
    files
        .retain(|file| !file.ends_with("package-info.java") && !file.ends_with("module-info.java"));
    let mut seen = std::collections::HashSet::new();
    files.retain(|file| seen.insert(file.canonicalize().unwrap_or(file.clone())));
    ensure!(
        !files.is_empty(),
        "there is no Java file to read\nhint: name a Java file, or a folder of them"
    );
    Ok(files)
}

fn read(file: &Path, encoding: &Encoding) -> Result<Source> {
    named_files::parse(file, encoding).with_context(|| file.display().to_string())
}

pub fn parameters_in(
    paths: &[PathBuf],
    encoding: &Encoding,
) -> Result<Vec<(PathBuf, Result<Vec<Parameter>>)>> {
    Ok(java_files(paths)?
        .into_par_iter()
        .map(|file| {
            (
                file.clone(),
                read(&file, encoding).map(|source| Parameter::all_in(&source)),
            )
        })
        .collect())
}

/// A file that does not parse is left out, with a warning.
pub fn all_parameters(paths: &[PathBuf], encoding: &Encoding) -> Result<Vec<Parameter>> {
    let usable = |(_, found): (_, Result<_>)| {
        found
            .inspect_err(|error| terminal::warn(format!("{error:#}")))
            .ok()
    };
    Ok(parameters_in(paths, encoding)?
        .into_iter()
        .filter_map(usable)
        .flatten()
        .collect())
}
