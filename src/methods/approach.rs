//! Ways to a candidate suite. An approach returns files, and never writes its own verdict.
//!
//! Each approach is one file, with its settings, and one line in the list below.

mod background;
mod file_by_file;
mod gates;
mod list;
mod task;

use std::time::Duration;

use anyhow::Result;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::{
    gates::{Attempt, Gates},
    list::Entry,
    task::{Notes, Task},
};
use crate::{
    base::{
        failure::Failure,
        yaml::{Document, Label},
    },
    methods::import::Importer,
    services::jvm::check::SuiteFiles,
    subjects::SourceNeed,
};

mod chain;
mod command;
mod direct;
mod folder;
mod grow;
mod humanizer;
mod prune;
mod restore;
mod rewrite;
mod strengthen;

list::approaches! {
    Rules => humanizer::Rules,
    Guided => humanizer::Guided,
    Repair => humanizer::Repair,
    Restore => restore::Settings,
    Strengthen => strengthen::Settings,
    Grow => grow::Settings,
    Prune => prune::Settings,
    Rewrite => rewrite::Settings,
    Direct => direct::Settings,
    Command => command::Settings,
    Folder => folder::Settings,
    Chain => chain::Settings,
}

pub const BUILT_IN_PROMPTS: [(&str, &str); 7] = [
    ("direct", include_str!("approach/prompts/direct.txt")),
    ("grow", include_str!("approach/prompts/grow.txt")),
    ("mend", include_str!("approach/prompts/mend.txt")),
    ("rewrite", include_str!("approach/prompts/rewrite.txt")),
    ("summary", include_str!("approach/prompts/summary.txt")),
    ("guided", include_str!("humanize/model/prompts/guided.txt")),
    ("repair", include_str!("humanize/model/prompts/repair.txt")),
];
const MOST_ROUNDS: u64 = 10;

/// What a user writes under an approach's name.
trait Written: DeserializeOwned + JsonSchema {
    /// The numbers that the approach notes, which a report may then name.
    const COLUMNS: &[&str] = &[];
    /// An example, for an approach whose bare name is not enough.
    const REQUIRED: Option<&str> = None;

    /// The values that these settings add to the approach axis. An error is shown to the user.
    fn plan(self) -> Result<Vec<Planned>, String>;
}

/// An approach that is ready to run, with its prompts read and its folders found.
pub trait Approach: Send + Sync {
    /// For an original with one test class.
    fn run(&self, task: &Task, notes: &mut Notes) -> Result<Outcome>;

    /// For an original with any number of test classes.
    fn run_on_all_files(&self, task: &Task, notes: &mut Notes) -> Result<Outcome> {
        file_by_file::run(|task, notes| self.run(task, notes), task, notes)
    }

    /// Where its suites come from, if they exist already.
    fn importer(&self) -> Option<&Importer> {
        None
    }

    /// The model calls that a cell is expected to make, for `--dry-run`.
    fn estimate(&self, _: Sizes) -> Estimates {
        Estimates::default()
    }
}

pub type Outcome = Result<SuiteFiles, Failure>;

/// One value of the approach axis.
pub struct Planned {
    pub label: String,
    pub needs: Needs,
    /// The settings as a cell's plan holds them. Stored records are stale if this changes.
    pub identity: Value,
    prepare: Box<Prepare>,
}

type Prepare = dyn Fn(&Document) -> Result<Box<dyn Approach>> + Send + Sync;

/// What the engine must supply to an approach.
#[derive(Clone)]
pub struct Needs {
    /// A generator's suite to start from.
    pub original: bool,
    /// A step of a chain before it, which rewrote that suite.
    pub earlier_step: bool,
    pub model: bool,
    /// The source of the class under test.
    pub source: SourceNeed,
    /// A model's summary of that class.
    pub summary: bool,
    /// The C3 contexts of that class's parameters.
    pub contexts: bool,
    pub gates: Option<Gates>,
    /// About how often it runs a suite on all mutants, for the estimate of `--dry-run`.
    pub mutation_runs: u32,
    /// The budget of its own search, for the same.
    pub search_time: Duration,
    /// Whether a missing check can hide that a model's answer is missing too, for the same.
    pub asks_after_checks: bool,
}

/// A cell's own model calls, and the summary that it shares with other cells.
#[derive(Clone, Copy, Default)]
pub struct Estimates {
    pub own: Option<Estimate>,
    pub summary: Option<Estimate>,
}

/// A number of model calls, and the size of each.
#[derive(Clone, Copy)]
pub struct Estimate {
    pub calls: u64,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
}

/// In tokens.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Sizes {
    pub class: u64,
    pub suite: u64,
}

impl Planned {
    /// `prepare` is called only if a selected cell has this approach.
    fn new<A: Approach + 'static>(
        label: String,
        identity: Value,
        needs: Needs,
        prepare: impl Fn(&Document) -> Result<A> + Send + Sync + 'static,
    ) -> Self {
        let prepare: Box<Prepare> = Box::new(move |document| Ok(Box::new(prepare(document)?)));
        Self {
            label,
            needs,
            identity,
            prepare,
        }
    }

    pub fn prepare(&self, document: &Document) -> Result<Box<dyn Approach>> {
        (self.prepare)(document)
    }
}

impl Needs {
    const ONLY_THE_ORIGINAL: Self = Self {
        original: true,
        earlier_step: false,
        model: false,
        source: SourceNeed::No,
        summary: false,
        contexts: false,
        gates: None,
        mutation_runs: 0,
        search_time: Duration::ZERO,
        asks_after_checks: false,
    };
}

/// The `name` that the user gave, or else the approach's own.
fn label(name: &Option<Label>, own: &str) -> String {
    name.as_ref().map_or(own, |name| &name.0).to_owned()
}

fn require_few(rounds: Option<u64>) -> Result<(), String> {
    match rounds {
        None | Some(1..=MOST_ROUNDS) => Ok(()),
        Some(_) => Err(format!(
            "`rounds` is out of range; write 1 to {MOST_ROUNDS}"
        )),
    }
}
