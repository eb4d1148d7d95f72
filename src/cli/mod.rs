//! Arguments and printing. Results go to standard output; progress and warnings to standard error.
//! It never computes a metric or a verdict.
//!
//! Exit codes: 0 for done, 1 for cells left pending or a suite not preserved, 2 for an error.

mod asserts;
mod compare;
mod diff;
mod generate;
mod humanize;
mod inputs;
mod maintenance;
mod measure;
mod mutate;
mod printing;
mod ratings;
mod report;
mod run;
mod setup;
mod show;
mod status;
mod study;
mod subject;
mod subjects;
mod verify;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Result, ensure};
use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::{
    base::{
        process::guard,
        store::{Output, Overwrite},
        terminal,
        text::Encoding,
    },
    engine::{
        experiment::{self, Experiment},
        study::Study,
    },
    report::{Table, record::Record},
};

/// Runs experiments on the quality of Java unit tests.
#[derive(Parser)]
#[command(name = "suitelab", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// The encoding of the Java files and sheets that you name, such as windows-1252. A file with a
    /// byte-order mark is read as that mark says [default: the project's, or else UTF-8]
    #[arg(long, global = true, value_name = "NAME")]
    encoding: Option<Encoding>,
}

#[derive(Subcommand)]
enum Command {
    /// Write a first experiment: for the Maven or Gradle project in the folder, or else for a small
    /// library
    Init {
        #[arg(default_value = ".")]
        folder: PathBuf,
        #[command(flatten)]
        force: Force,
    },
    /// Run an experiment, or what is left of it, and write its report
    Run(run::Arguments),
    /// Fetch and build an experiment's subjects, and list each with its size or why it cannot be
    /// had
    Subjects(subjects::Arguments),
    /// Cancel an experiment's tasks on Slurm
    Cancel(Located),
    /// One task of a Slurm job array that `run` submitted
    #[command(hide = true)]
    Task { wave: PathBuf, index: usize },
    /// Count how an experiment's cells ended. A cell is one suite of the experiment
    Status(status::Arguments),
    /// Explain one cell: its record, files, logs and the commands that ran
    Show(show::Arguments),
    /// Write tables, figures and a page to browse, from the records alone
    Report(report::Arguments),
    /// Say which settings, tools, cells and values differ between two runs, times aside. Exits with 0 if
    /// none does, and 1 otherwise
    Diff(diff::Arguments),
    /// Have people rate suites blindly, and analyse their ratings
    #[command(subcommand)]
    Ratings(ratings::Command),
    /// Write plain, readable tests for classes, or only those that their tests lack
    Generate(generate::Arguments),
    /// Make generated suites readable, without losing a test, a covered line or a killed mutant
    Humanize(humanize::Arguments),
    /// Check that a rewritten suite or a git branch has weakened no test. Exits with 0 if so, 1 if
    /// not, and 2 if it cannot tell
    Verify(verify::Arguments),
    /// Find the mutants that a project's tests miss, or see what each test of a suite kills
    Mutate(mutate::Arguments),
    /// Measure the size, complexity, readability and smells of suites, without running them
    Measure(measure::Arguments),
    /// Measure how similar rewrites are to their originals, by CodeBLEU, METEOR, ROUGE-L and CTSES
    Compare(compare::Arguments),
    /// Find the kind of value that each parameter calls for, and whether suites pass such values
    #[command(subcommand)]
    Inputs(inputs::Command),
    /// Predict assertions, and add those that kill more mutants
    #[command(subcommand)]
    Asserts(asserts::Command),
    /// List what is installed, what is missing, and the remedy
    Doctor(Printing),
    /// Delete what can be computed again; recordings, models' answers and results stay
    Clean(maintenance::Clean),
    /// Print the JSON schema of experiment files, for an editor
    Schema,
    /// Print a shell's completion script
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
struct Located {
    /// The experiment's YAML file
    experiment: PathBuf,
    /// The results folder [default: results/<experiment>]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Args, Clone, Copy)]
struct Force {
    /// Also replace files that this command did not write, or that have changed since
    #[arg(long)]
    force: bool,
}

#[derive(Args)]
struct Drawing {
    #[command(flatten)]
    located: Located,
    #[command(flatten)]
    force: Force,
}

#[derive(Args)]
struct Printing {
    /// How to print rows
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

/// The global `--encoding`, for a command that reads files which the user wrote.
#[derive(Args)]
#[group(skip)]
struct Reading {
    #[arg(from_global)]
    encoding: Option<Encoding>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    #[default]
    Table,
    Csv,
    Json,
}

/// The whole command line.
pub fn main() -> ExitCode {
    if std::env::args_os()
        .next()
        .is_some_and(|name| name == guard::NAME)
    {
        return guard::main();
    }
    let done = |()| ExitCode::SUCCESS;
    let arguments = Arguments::parse();
    let result = match arguments.command {
        Command::Init { folder, force } => setup::init(&folder, force).map(done),
        Command::Schema => print(&setup::schema()).map(done),
        Command::Completions { shell } => print(&setup::completions(shell)).map(done),
        Command::Run(arguments) => run::run(arguments),
        Command::Subjects(arguments) => subjects::subjects(&arguments),
        Command::Cancel(located) => run::cancel(&located).map(done),
        Command::Task { wave, index } => experiment::work(&wave, index).map(done),
        Command::Status(arguments) => status::status(&arguments).map(done),
        Command::Show(arguments) => show::show(&arguments).map(done),
        Command::Report(arguments) => report::report(&arguments).map(done),
        Command::Diff(arguments) => diff::diff(&arguments),
        Command::Ratings(command) => ratings::ratings(&command).map(done),
        Command::Generate(arguments) => generate::generate(arguments),
        Command::Humanize(arguments) => humanize::humanize(&arguments),
        Command::Verify(arguments) => verify::verify(&arguments),
        Command::Mutate(arguments) => mutate::mutate(&arguments),
        Command::Measure(arguments) => measure::measure(&arguments).map(done),
        Command::Compare(arguments) => compare::compare(&arguments).map(done),
        Command::Inputs(command) => inputs::inputs(&command).map(done),
        Command::Asserts(command) => asserts::asserts(&command).map(done),
        Command::Doctor(printing) => maintenance::doctor(&printing).map(done),
        Command::Clean(arguments) => maintenance::clean(&arguments).map(done),
    };
    result.unwrap_or_else(|error| {
        terminal::note(format!("error: {error:#}"));
        if is_full_disk(&error) {
            terminal::note("hint: the disk is full. Free some space (`suitelab clean`) or move SUITELAB_HOME, and run again; nothing finished is lost");
        }
        ExitCode::from(2)
    })
}

// By its text, since libraries and child processes pass it on in many wrappers.
fn is_full_disk(error: &anyhow::Error) -> bool {
    let text = format!("{error:#}");
    [
        "No space left on device",
        "no storage space",
        "quota exceeded (os error",
    ]
    .iter()
    .any(|sign| text.contains(sign))
}

impl Located {
    fn records(&self) -> Result<(PathBuf, Vec<Record>)> {
        ensure!(
            Study::load(&self.experiment)?.is_none(),
            "a study has no cells\nhint: `suitelab report` shows its results"
        );
        let experiment = Experiment::load(&self.experiment)?;
        let results = experiment.results_folder(self.out.as_deref());
        let records = experiment.records(&results)?;
        Ok((results, records))
    }
}

impl Force {
    fn overwrite(self) -> Overwrite {
        if self.force {
            Overwrite::AnyFile
        } else {
            Overwrite::OwnFiles
        }
    }

    /// The folder that `--out` names, for the command `writer`.
    fn output(self, folder: &Path, writer: &str) -> Output {
        Output::new(folder, writer, self.overwrite())
    }
}

impl Reading {
    fn encoding(&self) -> Encoding {
        self.encoding.clone().unwrap_or_default()
    }
}

impl Printing {
    fn print(&self, table: &Table) -> Result<()> {
        print(&match self.format {
            Format::Table => table.to_text(),
            Format::Csv => table.to_csv()?,
            Format::Json => table.to_json()?,
        })
    }
}

/// A reader that has seen enough, such as `head`, is no error.
fn print(text: &str) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => Ok(result?),
    }
}
