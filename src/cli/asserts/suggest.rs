//! `suitelab asserts suggest` and `suitelab asserts strengthen`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use super::mine::local_sources;
use crate::{
    analysis::asserts::{self, Model, Pair, Predictor, corpus, focal::Focals, suggestions},
    base::{row::Datum, terminal, yaml},
    cli::{
        Force, Printing, batch,
        rewritten::{self, SuiteFile},
        subject,
    },
    engine::bench::{self, Bench},
    java::{Source, Suite},
    methods::strengthen::{self, Strengthener},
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
    /// Only this test method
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

/// What both commands have at hand for each file.
struct Advisers<'a> {
    focals: Focals<'a>,
    model: Box<dyn Predictor + 'a>,
    bench: Option<Bench>,
}

impl Knowledge {
    fn with<T>(
        &self,
        bench: Option<Bench>,
        work: impl FnOnce(&Advisers) -> Result<T>,
    ) -> Result<T> {
        let mut folders = self.sources.clone();
        folders.extend(bench.iter().flat_map(Bench::sources));
        let sources = local_sources(&folders)?;
        let pairs = self.train.as_deref().map(corpus::read).transpose()?;
        work(&Advisers {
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

impl Advisers<'_> {
    fn run<T>(
        &self,
        bench: &Bench,
        file: &Path,
        suite: &Suite,
        work: impl FnOnce(&Strengthener) -> Result<T>,
    ) -> Result<T> {
        let prepared = bench.prepare(suite, file, bench.likely_target(suite, file)?)?;
        let target = &prepared.target;
        let original = bench.examine(suite, &prepared)?;
        let _spinner = terminal::spinner(&format!(
            "trying assertions on the mutants of {}",
            target.class
        ));
        if let Some(error) = original.checked()?.compile_errors.first() {
            bail!("the suite does not compile: {error}\nhint: check --classpath and --jdk");
        }
        ensure!(
            !original.passing()?.is_empty(),
            "none of its tests passes\nhint: make one pass first"
        );
        let symbols = original.check.symbols(original.jvm, &[])?;
        work(&Strengthener {
            original: &original,
            symbols: &symbols,
            focals: &self.focals,
            model: &*self.model,
        })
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
    suites
        .iter()
        .try_for_each(|path| batch::require_existing(path))?;
    let named = Vec::from_iter(suites.iter().map(PathBuf::as_path));
    let bench = knowledge.options.optional_bench(&named, false)?;
    let is_checked = bench.is_some();
    let files = suites
        .iter()
        .map(|path| batch::java_files(path))
        .collect::<Result<Vec<_>>>()?
        .concat();
    let parse = |file: &PathBuf| {
        Source::parse_valid(batch::read(file)?).with_context(|| file.display().to_string())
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
    let rows = knowledge.with(bench, |advisers| {
        let of = |(file, source): (&PathBuf, _)| {
            rows(arguments, advisers, file, &Suite::of(source))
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
    advisers: &Advisers,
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
    let top = arguments.top.into();
    let mut rows = Vec::new();
    let checked = if wanted.is_empty() {
        None
    } else {
        advisers.bench.as_ref()
    };
    let checked = checked
        .map(|bench| advisers.run(bench, file, suite, |it| it.suggest(&wanted, top)))
        .transpose()?;
    for &test in &wanted {
        let method = suite.tests[test];
        let own: Vec<[Datum; 4]> = match &checked {
            Some(all) => {
                let place = |replaces| Datum::from(if replaces { "instead" } else { "after" });
                let own = all.iter().filter(|it| it.test == test);
                own.map(|it| {
                    [
                        place(it.replaces),
                        it.line.into(),
                        it.new_kills.into(),
                        it.assertion.clone().into(),
                    ]
                })
                .collect()
            }
            None => {
                let line = method
                    .statements()
                    .last()
                    .map_or(method.body().unwrap_or(method.node).line(), |last| {
                        last.last_line()
                    });
                let guesses =
                    suggestions::suggest(&*advisers.model, &advisers.focals, suite, method, top)?;
                guesses
                    .into_iter()
                    .map(|java| {
                        [
                            "after".into(),
                            line.into(),
                            Datum::Missing,
                            (java + ";").into(),
                        ]
                    })
                    .collect()
            }
        };
        let head = |rank: usize| {
            [
                file.display().to_string().into(),
                method.name().into(),
                rank.into(),
            ]
        };
        rows.extend(
            (1..)
                .zip(own)
                .map(|(rank, rest)| head(rank).into_iter().chain(rest).collect()),
        );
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
    batch::require_existing(file)?;
    let bench = knowledge.options.bench(&[file])?;
    let suite_file = SuiteFile::read(file).context(name.clone())?;
    let source = &suite_file.source;
    let output = force.output(out, "asserts strengthen");
    let own_name = Path::new(file.file_name().unwrap_or_default());
    rewritten::require_free(&output, &[own_name], [file.as_path()].into_iter())?;
    let suite = Suite::of(source);
    let work = |it: &Strengthener| {
        let (text, added) = it.strengthen(&|_| true)?;
        let before = it.original.matrix()?.suite_tally();
        let after = strengthen::examine(it.original, &text, |it| {
            Ok(it.matrix()?.suite_tally().detected())
        })?;
        Ok((
            text,
            format!(
                "{added} assertions added; it kills {after} of {} mutants, where it killed {}",
                before.total(),
                before.detected()
            ),
        ))
    };
    let run = |advisers: &Advisers| {
        advisers.run(
            advisers.bench.as_ref().expect("there is a class path"),
            file,
            &suite,
            work,
        )
    };
    let (text, summary) = knowledge.with(Some(bench), run).context(name.clone())?;
    let strengthened = JavaFile {
        name: name.clone(),
        text: text.clone(),
    };
    let scaffolding = bench::scaffolding(&suite, &[file], batch::encoding())?;
    let files = SuiteFiles::single(strengthened, scaffolding);
    suite_file.write_to(&output, own_name, &files)?;
    let to = out.join(own_name);
    if !quiet {
        batch::print_diff((file, source.text()), (&to, &text))?;
    }
    terminal::note(format!("{}: {summary}", to.display()));
    Ok(())
}
