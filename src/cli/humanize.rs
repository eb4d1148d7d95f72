//! `suitelab humanize`.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use rayon::prelude::*;

use super::{Force, printing::batch, subject};
use crate::{
    analysis::inputs::Contexts,
    base::{
        terminal,
        yaml::{self, List},
    },
    engine::{
        commands::{
            bench::Bench,
            humanizing::{self, Humanizing, Settings},
            rewritten,
        },
        named_files,
    },
    methods::humanize::{
        Help, Naming, Plain, RuleName, Style,
        model::{
            guided::{self, Guide},
            repair::{self, Repair},
        },
    },
    services::llm::{Model, Template},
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
    /// Start from someone else's rewrite, or a folder of them: keep its tests that lose nothing,
    /// and bring back the others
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

pub fn humanize(arguments: &Arguments) -> Result<ExitCode> {
    let named = arguments.suites.iter().chain(&arguments.sources);
    for path in named.chain(&arguments.from) {
        named_files::require_existing(path)?;
    }
    let jobs = humanizing::places(&arguments.suites, arguments.in_place)?;
    ensure!(
        jobs.len() == 1 || arguments.from.as_ref().is_none_or(|from| from.is_dir()),
        "--from names one file, and there are {} suites\nhint: name one suite, or a folder of rewrites",
        jobs.len()
    );
    let suites: Vec<_> = jobs.iter().map(|(file, _)| file.as_path()).collect();
    let names: Vec<_> = jobs.iter().map(|(_, name)| name.as_path()).collect();
    let settings = settings(arguments, &suites, &names)?;
    let is_checked = settings.bench.is_some();
    let humanizing = Humanizing::new(settings, &suites)?;
    let fails = |(from, name): &&(PathBuf, PathBuf)| {
        let done = write(&humanizing, from, name, arguments.quiet);
        let done = done.with_context(|| from.display().to_string());
        if let Err(error) = &done {
            terminal::note(format!("error: {error:#}"));
        }
        done.is_err()
    };
    let failed = jobs.par_iter().filter(fails).count();
    if !is_checked {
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

/// `names` are those that the `suites` get under --out.
fn settings(arguments: &Arguments, suites: &[&Path], names: &[&Path]) -> Result<Settings> {
    let output = arguments
        .out
        .as_ref()
        .map(|folder| arguments.force.output(folder, "humanize"));
    if let Some(output) = &output {
        rewritten::require_free(output, names, suites.iter().copied())?;
    }
    let bench = arguments
        .options
        .optional_bench(suites, arguments.needs_a_check())?;
    let mut sources = arguments.sources.clone();
    sources.extend(bench.iter().flat_map(Bench::sources));
    ensure!(
        !arguments.readable_inputs || !sources.is_empty(),
        "--readable-inputs reads the subject's sources\nhint: name their folder with --sources"
    );
    let model = match &arguments.model {
        Some(name) => Some(Model::named(name, arguments.url.as_deref())?),
        None => None,
    };
    let contexts = if arguments.readable_inputs {
        Some(Contexts::load(arguments.contexts.as_deref())?)
    } else {
        None
    };
    Ok(Settings {
        style: Style {
            naming: arguments.naming,
            plain: arguments.plain,
            skip: List(arguments.skip.clone()),
            all_tests: arguments.all_tests,
            ..Style::default()
        },
        must_be_checked: arguments.options.is_any_set() || arguments.needs_a_check(),
        help: help(arguments),
        rewrites: arguments.from.clone(),
        encoding: arguments.options.encoding(bench.as_ref()),
        output,
        bench,
        sources,
        model,
        contexts,
    })
}

fn write(humanizing: &Humanizing, from: &Path, name: &Path, is_quiet: bool) -> Result<()> {
    let Some(written) = humanizing.write(from, name)? else {
        return Ok(());
    };
    if !is_quiet {
        batch::print_diff((from, &written.old_text), (&written.to, &written.new_text))?;
    }
    terminal::note(format!("{}: {}", written.to.display(), written.summary));
    Ok(())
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
