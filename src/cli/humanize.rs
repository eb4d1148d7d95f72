//! `suitelab humanize`.

mod references;
mod summary;

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use rayon::prelude::*;
use serde_json::json;

use self::references::References;
use super::{
    Force, batch,
    rewritten::{self, SuiteFile},
    subject,
};
use crate::{
    analysis::inputs::{self, Contexts, Mined},
    base::{
        store::{Output, Redo},
        terminal,
        yaml::{self, List},
    },
    engine::bench::{self, Bench},
    java::{self, Source, Suite, fence, symbols::Symbols},
    methods::humanize::{
        self, Consultation, Help, Humanized, Humanizer, Naming, Plain, RuleName, Style,
        guided::{self, Guide},
        repair::{self, Repair},
    },
    services::{
        jvm::check::{JavaFile, SuiteFiles, Target},
        llm::{Model, Template},
        session::{Receipts, Session, Setup},
    },
    subjects,
};

#[derive(Args)]
pub struct Arguments {
    /// Suites, or folders of them
    #[arg(required = true, value_name = "SUITE")]
    suites: Vec<PathBuf>,
    /// Where to write each suite, under its own name and with its scaffolding
    #[arg(
        long,
        value_name = "DIR",
        required_unless_present = "in_place",
        conflicts_with = "in_place"
    )]
    out: Option<PathBuf>,
    /// Overwrite the suites themselves
    #[arg(long)]
    in_place: bool,
    /// The subject's sources, as a folder or a jar, whose parameters and conditions go into names
    #[arg(long, value_name = "DIR")]
    sources: Vec<PathBuf>,
    /// underscores, camel, test-prefix or snake
    #[arg(long, value_name = "STYLE", default_value_t, value_parser = yaml::keyword::<Naming>)]
    naming: Naming,
    /// junit4 or junit5: drop EvoSuite's runner and scaffolding. Tests that need them move to a
    /// second file
    #[arg(long, value_name = "JUNIT", value_parser = yaml::keyword::<Plain>)]
    plain: Option<Plain>,
    /// Leave a rule out, such as assert-throws or factories
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = yaml::keyword::<RuleName>)]
    skip: Vec<RuleName>,
    /// Let a model choose the wording: local, or a name such as gpt-4o or mistral-large-latest
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The address of an OpenAI-compatible server that has the model
    #[arg(long, requires = "model")]
    url: Option<String>,
    /// Let the model rewrite freely, and keep each of its tests that verifies
    #[arg(long, requires = "model", conflicts_with = "plain")]
    repair: bool,
    /// Anyone's rewrite of the suite, or a folder of them. Its tests that verify stay, and those
    /// that it lost come back
    #[arg(long, value_name = "REWRITE", conflicts_with_all = ["model", "plain"])]
    from: Option<PathBuf>,
    /// Also apply assert-throws, unused-values and imports to tests that no generator wrote
    #[arg(long)]
    all_tests: bool,
    /// Replace random-looking strings by plain ones, where every line, kill and check is kept
    #[arg(long)]
    readable_inputs: bool,
    /// A YAML file with contexts of your own
    #[arg(long, value_name = "FILE", requires = "readable_inputs")]
    contexts: Option<PathBuf>,
    /// Print no diff
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    options: subject::Options,
}

impl Arguments {
    fn needs_a_check(&self) -> bool {
        self.plain.is_some() || self.repair || self.readable_inputs || self.from.is_some()
    }
}

struct Command<'a> {
    arguments: &'a Arguments,
    style: Style,
    /// `None` with --in-place.
    output: Option<Output>,
    references: References,
    bench: Option<Bench>,
    /// The subject's sources: those that are named, then the project's.
    sources: Vec<PathBuf>,
    /// For suites without a class path.
    symbols: Symbols,
    model: Option<Model>,
    help: Help,
    /// For a model's answers, where there is no bench to bring a session.
    own_session: Option<Session>,
    /// With --readable-inputs.
    contexts: Option<Contexts>,
}

pub fn humanize(arguments: &Arguments) -> Result<ExitCode> {
    arguments
        .suites
        .iter()
        .chain(&arguments.sources)
        .chain(&arguments.from)
        .try_for_each(|path| batch::require_existing(path))?;
    let jobs = places(arguments)?;
    ensure!(
        jobs.len() == 1 || arguments.from.as_ref().is_none_or(|from| from.is_dir()),
        "--from names one file, and there are {} suites\nhint: name one suite, or a folder of rewrites",
        jobs.len()
    );
    let output = arguments
        .out
        .as_ref()
        .map(|folder| arguments.force.output(folder, "humanize"));
    if let Some(output) = &output {
        let names: Vec<_> = jobs.iter().map(|(_, name)| name.as_path()).collect();
        rewritten::require_free(output, &names, jobs.iter().map(|(file, _)| file.as_path()))?;
    }
    let bench = bench_for(arguments, &jobs)?;
    let mut sources = arguments.sources.clone();
    sources.extend(bench.iter().flat_map(Bench::sources));
    ensure!(
        !arguments.readable_inputs || !sources.is_empty(),
        "--readable-inputs reads the subject's sources\nhint: name their folder with --sources"
    );
    let needs_own_session = bench.is_none() && arguments.model.is_some();
    let command = Command {
        output,
        references: References::around(jobs.iter().map(|(file, _)| file.as_path())),
        style: Style {
            naming: arguments.naming,
            plain: arguments.plain,
            skip: List(arguments.skip.clone()),
            all_tests: arguments.all_tests,
            ..Style::default()
        },
        model: arguments
            .model
            .as_ref()
            .map(|name| Model::named(name, arguments.url.as_deref()))
            .transpose()?,
        help: help(arguments),
        own_session: needs_own_session
            .then(|| Session::open(Setup::default()))
            .transpose()?,
        contexts: arguments
            .readable_inputs
            .then(|| Contexts::load(arguments.contexts.as_deref()))
            .transpose()?,
        bench,
        symbols: Symbols::new(&[], &sources, &[])?.in_encoding(batch::encoding()),
        sources,
        arguments,
    };
    let one = |(from, name): &(PathBuf, PathBuf)| {
        let done = command
            .write(from, name)
            .with_context(|| from.display().to_string());
        done.inspect_err(|error| terminal::note(format!("error: {error:#}")))
            .is_ok()
    };
    let failed = jobs.par_iter().filter(|job| !one(job)).count();
    if command.bench.is_none() {
        terminal::note(
            "without --classpath nothing was compiled or run, so only the edits that need no check were made",
        );
    }
    ensure!(
        failed == 0,
        "{failed} of {} suites were not written",
        jobs.len()
    );
    Ok(ExitCode::SUCCESS)
}

/// `None` where there is neither a class path nor a project.
fn bench_for(arguments: &Arguments, jobs: &[(PathBuf, PathBuf)]) -> Result<Option<Bench>> {
    let suites = Vec::from_iter(jobs.iter().map(|(file, _)| file.as_path()));
    arguments
        .options
        .optional_bench(&suites, arguments.needs_a_check())
}

fn help(arguments: &Arguments) -> Help {
    if arguments.repair {
        Help::Rewriting(Repair {
            template: Template::built_in(repair::PROMPT),
            rounds: repair::DEFAULT_ROUNDS,
        })
    } else {
        Help::Wording(Guide {
            template: Template::built_in(guided::PROMPT),
            topics: Vec::new(),
        })
    }
}

/// Each suite and its path under --out. One found in a folder keeps its path within that folder.
fn places(arguments: &Arguments) -> Result<Vec<(PathBuf, PathBuf)>> {
    let mut jobs = Vec::new();
    for named in arguments
        .suites
        .iter()
        .filter(|path| !path.to_string_lossy().ends_with("_scaffolding.java"))
    {
        let top = if named.is_dir() {
            named
        } else {
            named.parent().unwrap_or("".as_ref())
        };
        for file in batch::java_files(named)? {
            let name = if arguments.in_place {
                file.canonicalize()?
            } else {
                file.strip_prefix(top)?.to_owned()
            };
            jobs.push((file, name));
        }
    }
    if arguments.in_place {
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

impl Command<'_> {
    fn write(&self, from: &Path, name: &Path) -> Result<()> {
        let file = SuiteFile::read(from)?;
        let source = &file.source;
        let suite = Suite::of(source);
        if self.output.is_none() && suite.tests.is_empty() {
            return Ok(());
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
            bench::scaffolding(&suite, &[from], batch::encoding())?,
        );
        let style = Style {
            kept_names: self.references.to(&suite, from),
            ..self.style.clone()
        };
        let (humanized, summary) = self.humanize(from, &files, &suite, &style)?;
        let written = &humanized.files;
        // A rewrite may have given the class another name.
        let name = &name.with_file_name(&written.suite.name);
        let to = &match &self.output {
            Some(output) => output.folder().join(name),
            None => from.to_owned(),
        };
        match &self.output {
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
        if !self.arguments.quiet {
            batch::print_diff((from, source.text()), (to, &written.suite.text))?;
        }
        terminal::note(format!("{}: {summary}", to.display()));
        Ok(())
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
        let class_source = subjects::source_in(&self.sources, batch::encoding(), class)?;
        let mined = match &self.contexts {
            Some(contexts) => Some(mine(class, class_source.as_deref(), contexts)?),
            None => None,
        };
        let symbols = original.check.symbols(original.jvm, &self.sources)?;
        let humanizer = Humanizer {
            symbols: &symbols.in_encoding(batch::encoding()),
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
        let Some(named) = &self.arguments.from else {
            return Ok(None);
        };
        let mut found = vec![named.clone()];
        if named.is_dir() {
            found = batch::java_files(named)?;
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
        let text = batch::encoding().read(path, java::MAX_BYTES)?;
        // It may be a model's whole answer, with prose around the code.
        Ok(Some(
            fence::java_in(&text, Some(suite.source.text())).unwrap_or(text),
        ))
    }

    /// `None` where nothing can be run, or the suite has nothing to rewrite.
    fn target(&self, suite: &Suite, file: &Path) -> Result<Option<(&Bench, Target)>> {
        let Some(bench) = &self.bench else {
            return Ok(None);
        };
        let is_generated = |&test: &_| humanize::is_generated(test, suite);
        let takes_any_test = self.arguments.all_tests || self.arguments.from.is_some();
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
            Err(why) if !self.arguments.options.is_any_set() && !self.arguments.needs_a_check() => {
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
        let bench_session = self.bench.as_ref().map(|bench| &bench.session);
        let session = bench_session.or(self.own_session.as_ref());
        let subject = json!(humanizer.class);
        let mut receipts = Receipts::default();
        let consultation = session
            .zip(self.model.as_ref())
            .map(|(session, model)| Consultation {
                session,
                model,
                subject: &subject,
                repeat: 1,
                redo: Redo::Never,
                background: String::new(),
                receipts: &mut receipts,
            });
        let humanized = humanizer.run(consultation.map(|it| (&self.help, it)))?;
        let summary = summary::of(&humanized, humanizer, self.bench.is_some());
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
