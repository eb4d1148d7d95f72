//! Humanizes the suites that a command line names, and writes them.

mod references;
mod summary;

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use self::references::References;
use super::{
    bench::{self, Bench},
    rewritten::SuiteFile,
};
use crate::{
    analysis::inputs::{self, Contexts, Mined},
    base::{
        store::{Output, Redo},
        terminal,
        text::Encoding,
    },
    engine::named_files,
    java::{self, Source, Suite, fence, symbols::Symbols},
    methods::humanize::{self, Consultation, Help, Humanized, Humanizer, Style},
    services::{
        jvm::check::{JavaFile, SuiteFiles, Target},
        llm::Model,
        session::{Receipts, Session, Setup},
    },
    subjects,
};

pub struct Settings {
    pub style: Style,
    pub encoding: Encoding,
    /// `None` to overwrite each suite.
    pub output: Option<Output>,
    /// Without it, only the edits that need no check are made.
    pub bench: Option<Bench>,
    /// Whether it is an error if the bench lacks a suite's class under test.
    pub must_be_checked: bool,
    /// The folders and jars of the subject's sources.
    pub sources: Vec<PathBuf>,
    pub model: Option<Model>,
    /// What the model is asked for, if there is one.
    pub help: Help,
    /// With these, random-looking inputs are replaced.
    pub contexts: Option<Contexts>,
    /// Someone's rewrite, or a folder of them, whose safe part is kept.
    pub rewrites: Option<PathBuf>,
}

pub struct Humanizing {
    settings: Settings,
    references: References,
    /// For suites without a class path.
    symbols: Symbols,
    /// For a model's answers, where there is no bench to bring a session.
    own_session: Option<Session>,
}

pub struct Written {
    pub to: PathBuf,
    pub old_text: String,
    pub new_text: String,
    /// One line on what was done.
    pub summary: String,
}

/// Each suite and its path under --out. One found in a folder keeps its path within that folder.
pub fn places(suites: &[PathBuf], in_place: bool) -> Result<Vec<(PathBuf, PathBuf)>> {
    let mut jobs = Vec::new();
    for named in suites
        .iter()
        .filter(|path| !path.to_string_lossy().ends_with("_scaffolding.java"))
    {
        let top = if named.is_dir() {
            named
        } else {
            named.parent().unwrap_or("".as_ref())
        };
        for file in named_files::java_files(named)? {
            let name = if in_place {
                file.canonicalize()?
            } else {
                file.strip_prefix(top)?.to_owned()
            };
            jobs.push((file, name));
        }
    }
    if in_place {
        // A file that is reached twice, as through a link, is rewritten once.
        let mut seen = HashSet::new();
        jobs.retain(|(_, resolved)| seen.insert(resolved.clone()));
    }
    ensure!(
        !jobs.is_empty(),
        "there is no suite among these files\nhint: name X_ESTest.java; its scaffolding is found beside it"
    );
    let mut targets = HashSet::new();
    for (from, to) in &jobs {
        ensure!(
            targets.insert(to),
            "{} and another suite would both become {}\nhint: name the folder that holds them",
            from.display(),
            to.display()
        );
    }
    Ok(jobs)
}

impl Humanizing {
    pub fn new(settings: Settings, suites: &[&Path]) -> Result<Self> {
        let own_session = if settings.bench.is_none() && settings.model.is_some() {
            Some(Session::open(Setup::default())?)
        } else {
            None
        };
        Ok(Self {
            references: References::around(suites.iter().copied()),
            symbols: Symbols::new(&[], &settings.sources, &[])?.in_encoding(&settings.encoding),
            own_session,
            settings,
        })
    }

    /// Humanizes the file `from`, and writes it as `name`. `None` if it has no tests to rewrite in
    /// place.
    pub fn write(&self, from: &Path, name: &Path) -> Result<Option<Written>> {
        let file = SuiteFile::read(from, &self.settings.encoding)?;
        let source = &file.source;
        let suite = Suite::of(source);
        if self.settings.output.is_none() && suite.tests.is_empty() {
            return Ok(None);
        }
        let own_name = from
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let own_file = JavaFile {
            name: own_name,
            text: source.text().into(),
        };
        let files = SuiteFiles::single(
            own_file,
            bench::scaffolding(&suite, &[from], &self.settings.encoding)?,
        );
        let style = Style {
            kept_names: self.references.to(&suite, from),
            ..self.settings.style.clone()
        };
        let (humanized, summary) = self.humanize(from, &files, &suite, &style)?;
        let written = &humanized.files;
        // A rewrite may have given the class another name.
        let name = &name.with_file_name(&written.suite.name);
        let to = &match &self.settings.output {
            Some(output) => output.folder().join(name),
            None => from.to_owned(),
        };
        match &self.settings.output {
            Some(output) => file.write_to(output, name, written)?,
            None => {
                ensure!(
                    written.suite.name == files.suite.name,
                    "its rewrite is a class of another name\nhint: write it to a folder with --out"
                );
                file.add_beside(written.companions.sources())?;
                file.write_in_place(&written.suite.text)?
            }
        }
        Ok(Some(Written {
            to: to.clone(),
            old_text: source.text().to_owned(),
            new_text: written.suite.text.clone(),
            summary,
        }))
    }

    /// The result, and a line about it.
    fn humanize(
        &self,
        from: &Path,
        files: &SuiteFiles,
        suite: &Suite,
        style: &Style,
    ) -> Result<(Humanized, String)> {
        let guesses = bench::guess_classes(suite, files.scaffolding.as_ref());
        let known = guesses
            .iter()
            .find(|class| self.symbols.class(class).is_some());
        let unchecked = Humanizer {
            files,
            suite,
            symbols: &self.symbols,
            class: known.or(guesses.first()).map_or("", String::as_str),
            class_source: None,
            contexts: None,
            style,
            original: None,
        };
        let Some((bench, target)) = self.target(suite, from)? else {
            return self.run(&unchecked);
        };
        let prepared = bench.prepare(suite, from, target)?;
        let original = bench.examine(suite, &prepared)?;
        let _spinner = terminal::spinner(&format!("humanizing {}", files.suite.name));
        let class = &prepared.target.class;
        let class_source =
            subjects::source_in(&self.settings.sources, &self.settings.encoding, class)?;
        let mined = match &self.settings.contexts {
            Some(contexts) => Some(mine(class, class_source.as_deref(), contexts)?),
            None => None,
        };
        let symbols = original
            .check
            .symbols(original.jvm, &self.settings.sources)?;
        let humanizer = Humanizer {
            symbols: &symbols.in_encoding(&self.settings.encoding),
            class,
            class_source: class_source.as_deref(),
            contexts: mined.as_deref(),
            original: Some(&original),
            ..unchecked
        };
        let Some(rewrite) = self.rewrite_of(from, suite)? else {
            return self.run(&humanizer);
        };
        let restored = humanizer.restore(&rewrite)?;
        let summary = summary::of_restored(&restored);
        Ok((restored.humanized, summary))
    }

    /// What --from has for a suite: the one file, or the folder's file of the same name.
    fn rewrite_of(&self, file: &Path, suite: &Suite) -> Result<Option<String>> {
        let Some(named) = &self.settings.rewrites else {
            return Ok(None);
        };
        let mut found = vec![named.clone()];
        if named.is_dir() {
            found = named_files::java_files(named)?;
            found.retain(|other| other.file_name() == file.file_name());
        }
        let path = match &found[..] {
            [path] => path,
            [] => {
                terminal::warn(format!(
                    "{} has no rewrite of {}",
                    named.display(),
                    file.display()
                ));
                return Ok(None);
            }
            [one, other, ..] => bail!(
                "{} and {} could both be its rewrite\nhint: name one suite and one rewrite",
                one.display(),
                other.display()
            ),
        };
        let text = self.settings.encoding.read(path, java::MAX_BYTES)?;
        // It may be a model's whole answer, with prose around the code.
        Ok(Some(
            fence::java_in(&text, Some(suite.source.text())).unwrap_or(text),
        ))
    }

    /// `None` where nothing can be run, or the suite has nothing to rewrite.
    fn target(&self, suite: &Suite, file: &Path) -> Result<Option<(&Bench, Target)>> {
        let Some(bench) = &self.settings.bench else {
            return Ok(None);
        };
        let is_generated = |&test: &_| humanize::is_generated(test, suite);
        let takes_any_test = self.settings.style.all_tests || self.settings.rewrites.is_some();
        let has_work = suite.scaffolding_class().is_some()
            || suite
                .tests
                .iter()
                .any(|test| takes_any_test || is_generated(test));
        if !has_work {
            return Ok(None);
        }
        match bench.likely_target(suite, file) {
            Ok(target) => Ok(Some((bench, target))),
            // The suite lies in a project by chance, and tests another's class.
            Err(why) if !self.settings.must_be_checked => {
                terminal::warn(format!(
                    "{} gets only the edits that need no check: {why:#}",
                    file.display()
                ));
                Ok(None)
            }
            Err(why) => Err(why),
        }
    }

    fn run(&self, humanizer: &Humanizer) -> Result<(Humanized, String)> {
        let bench_session = self.settings.bench.as_ref().map(|bench| &bench.session);
        let session = bench_session.or(self.own_session.as_ref());
        let subject = json!(humanizer.class);
        let mut receipts = Receipts::default();
        let consultation = session
            .zip(self.settings.model.as_ref())
            .map(|(session, model)| Consultation {
                session,
                model,
                subject: &subject,
                repeat: 1,
                redo: Redo::Never,
                background: String::new(),
                receipts: &mut receipts,
            });
        let humanized = humanizer.run(consultation.map(|it| (&self.settings.help, it)))?;
        let summary = summary::of(&humanized, humanizer, self.settings.bench.is_some());
        Ok((humanized, summary))
    }
}

fn mine(class: &str, source: Option<&str>, contexts: &Contexts) -> Result<Vec<Mined>> {
    let source = source.with_context(|| {
        format!(
            "the source of {class} was not found\nhint: name the folder where its packages start with --sources"
        )
    })?;
    let parameters = inputs::parameters_of(&Source::parse_valid(source)?, class);
    inputs::mine(parameters, contexts, None, &mut Receipts::default())
}
