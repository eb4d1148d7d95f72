//! `suitelab asserts suggest` and `suitelab asserts strengthen`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use crate::{
    analysis::asserts::{self, Model, Pair, Predictor, corpus, focal::Focals},
    base::{row::Datum, terminal, yaml},
    cli::{Force, Printing, printing::batch, subject},
    engine::{
        commands::{
            advising::{Adviser, Strengthened},
            bench::{self, Bench},
            rewritten::{self, SuiteFile},
        },
        java_sources, named_files,
    },
    java::Suite,
    report::Table,
    services::jvm::check::{JavaFile, SuiteFiles},
};

#[derive(Args)]
struct Knowledge {
    /// The subject's sources, as a folder or a jar, for the methods that the tests are about
    #[arg(long, value_name = "DIR")]
    sources: Vec<PathBuf>,
    /// A folder that `train` wrote [default: the weights that suitelab ships]
    #[arg(long, value_name = "DIR")]
    model: Option<String>,
    /// Pairs among which the model looks for similar tests, such as those mined from your project
    #[arg(long, value_name = "DIR")]
    train: Option<PathBuf>,
    #[command(flatten)]
    options: subject::Options,
}

#[derive(Args)]
pub struct Suggest {
    /// Java test files, or folders of them
    #[arg(required = true, value_name = "FILE")]
    suites: Vec<PathBuf>,
    /// Suggest only for this test method
    #[arg(long = "test", value_name = "NAME")]
    tests: Vec<String>,
    /// The most suggestions for a test
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..=50))]
    top: u8,
    #[command(flatten)]
    knowledge: Knowledge,
    #[command(flatten)]
    printing: Printing,
}

#[derive(Args)]
pub struct Strengthen {
    /// A JUnit 3, 4 or 5 suite
    suite: PathBuf,
    /// Where to write the suite, under its own name and with its scaffolding
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Print no diff
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    knowledge: Knowledge,
}

impl Knowledge {
    fn with<T>(&self, bench: Option<Bench>, work: impl FnOnce(&Adviser) -> Result<T>) -> Result<T> {
        let mut folders = self.sources.clone();
        folders.extend(bench.iter().flat_map(Bench::sources));
        let sources = java_sources::at_paths(&folders, &self.options.encoding(bench.as_ref()))?;
        let pairs = self.train.as_deref().map(corpus::read).transpose()?;
        work(&Adviser {
            focals: Focals::of(&sources),
            model: self.model(pairs.as_deref().unwrap_or_default())?,
            bench,
        })
    }

    fn model<'a>(&self, pairs: &'a [Pair]) -> Result<Box<dyn Predictor + 'a>> {
        let Some(name) = &self.model else {
            return Model::Ranker.predictor(pairs, asserts::shipped_weights);
        };
        let (model, saved) = super::choose(name)?;
        let saved = saved.with_context(|| {
            format!("{name} is no folder\nhint: name one that `suitelab asserts train` wrote")
        })?;
        model.predictor(pairs, || Ok(saved))
    }
}

pub fn suggest(arguments: &Suggest) -> Result<()> {
    let Suggest {
        suites,
        tests,
        knowledge,
        printing,
        ..
    } = arguments;
    let files = named_files::java_files_of_all(suites)?;
    let named = Vec::from_iter(suites.iter().map(PathBuf::as_path));
    let bench = knowledge.options.optional_bench(&named, false)?;
    let is_checked = bench.is_some();
    let encoding = knowledge.options.encoding(bench.as_ref());
    let parse = |file: &PathBuf| {
        named_files::parse(file, &encoding).with_context(|| file.display().to_string())
    };
    let sources = files.iter().map(parse).collect::<Result<Vec<_>>>()?;
    let names: Vec<_> = sources
        .iter()
        .flat_map(|source| Suite::of(source).tests)
        .map(|test| test.name())
        .collect();
    ensure!(
        !names.is_empty(),
        "there is no test method in these files\nhint: name a JUnit 3, 4 or 5 suite"
    );
    if let Some(stray) = tests.iter().find(|test| !names.contains(&test.as_str())) {
        let meant = yaml::closest(stray, names)
            .map_or("leave --test out to see all".into(), |it| {
                format!("did you mean `{it}`?")
            });
        bail!("there is no test called {stray}\nhint: {meant}");
    }
    let rows = knowledge.with(bench, |adviser| {
        let of = |(file, source): (&PathBuf, _)| {
            rows(arguments, adviser, file, &Suite::of(source))
                .with_context(|| file.display().to_string())
        };
        files
            .iter()
            .zip(&sources)
            .map(of)
            .collect::<Result<Vec<_>>>()
    })?;
    printing.print(&Table::with_rows(
        [
            "file",
            "test",
            "rank",
            "place",
            "line",
            "new_kills",
            "assertion",
        ],
        rows.concat(),
    ))?;
    if !is_checked {
        terminal::note(
            "without --classpath nothing was compiled or run, and expected values are guesses",
        );
    }
    Ok(())
}

fn rows(
    arguments: &Suggest,
    adviser: &Adviser,
    file: &Path,
    suite: &Suite,
) -> Result<Vec<Vec<Datum>>> {
    let is_wanted = |test: &usize| {
        arguments.tests.is_empty()
            || arguments
                .tests
                .iter()
                .any(|name| name == suite.tests[*test].name())
    };
    let wanted = Vec::from_iter((0..suite.tests.len()).filter(is_wanted));
    let advice = adviser.suggest(file, suite, &wanted, arguments.top.into())?;
    let mut rows = Vec::new();
    for &test in &wanted {
        let own = advice.iter().filter(|advice| advice.test == test);
        for (rank, advice) in (1_usize..).zip(own) {
            let place = if advice.replaces { "instead" } else { "after" };
            rows.push(vec![
                file.display().to_string().into(),
                suite.tests[test].name().into(),
                rank.into(),
                place.into(),
                advice.line.into(),
                advice.new_kills.into(),
                advice.assertion.clone().into(),
            ]);
        }
    }
    Ok(rows)
}

pub fn strengthen(
    Strengthen {
        suite: file,
        out,
        quiet,
        force,
        knowledge,
    }: &Strengthen,
) -> Result<()> {
    let name = file.display().to_string();
    named_files::require_existing(file)?;
    let bench = knowledge.options.bench(&[file])?;
    let encoding = bench.encoding.clone();
    let suite_file = SuiteFile::read(file, &encoding).context(name.clone())?;
    let source = &suite_file.source;
    let output = force.output(out, "asserts strengthen");
    let own_name = Path::new(file.file_name().unwrap_or_default());
    rewritten::require_free(&output, &[own_name], [file.as_path()].into_iter())?;
    let suite = Suite::of(source);
    let Strengthened {
        text,
        assertions_added,
        mutants,
        kills_before,
        kills_after,
    } = knowledge
        .with(Some(bench), |adviser| adviser.strengthen(file, &suite))
        .context(name.clone())?;
    let strengthened = JavaFile {
        name: name.clone(),
        text: text.clone(),
    };
    let scaffolding = bench::scaffolding(&suite, &[file], &encoding)?;
    let files = SuiteFiles::single(strengthened, scaffolding);
    suite_file.write_to(&output, own_name, &files)?;
    let to = out.join(own_name);
    if !quiet {
        batch::print_diff((file, source.text()), (&to, &text))?;
    }
    terminal::note(format!(
        "{}: {assertions_added} assertions added; it kills {kills_after} of {mutants} mutants, where it killed {kills_before}",
        to.display()
    ));
    Ok(())
}
