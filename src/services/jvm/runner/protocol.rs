//! The messages between suitelab and the harness's `Worker`. One that is not listed here is an
//! error on either side.

use std::{collections::BTreeSet, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::{Allowance, Test};
use crate::services::jvm::handover::{Change, Handover, Observer};

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Command<'a> {
    /// Gives a JVM that loads suites by itself the class path of the next one.
    Use {
        class_path: &'a str,
        is_same_subject: bool,
    },
    Run(Box<Run<'a>>),
}

/// A [`super::Request`], with each folder where that JVM finds it.
#[derive(Serialize)]
pub(super) struct Run<'a> {
    pub classes: Vec<&'a str>,
    pub tests: Vec<TestOrder<'a>>,
    pub left_out: &'a [String],
    pub overlays: Vec<PathBuf>,
    pub blocks: usize,
    pub mutant: Option<MutantOrder<'a>>,
    pub observer: Option<Observer<'a>>,
    pub search: Option<&'a Search<'a>>,
    pub report: Report,
    pub trust: Trust,
    pub is_restored: bool,
    pub keeps_order: bool,
    pub tracks_state: bool,
    pub traces: bool,
    pub has_hung: bool,
    pub stops_at_failure: bool,
}

#[derive(Serialize)]
pub(super) struct TestOrder<'a> {
    test: &'a str,
    is_direct: bool,
    #[serde(flatten)]
    allowance: AllowanceOrder,
}

#[derive(Serialize)]
pub(super) struct MutantOrder<'a> {
    pub number: usize,
    pub class: &'a str,
    pub blocks: &'a [usize],
    pub overlay: Option<PathBuf>,
    pub outside_tests: AllowanceOrder,
}

#[derive(Serialize)]
pub(super) struct AllowanceOrder {
    turns: u64,
    millis: u64,
    millis_once_hung: u64,
}

/// An order to look for new tests: see `Search.java`. Its times are those of a processor.
#[derive(Serialize)]
pub struct Search<'a> {
    pub class: &'a str,
    pub mutants: Vec<Sought<'a>>,
    /// The classes that the suite imports.
    pub imports: &'a [&'a str],
    pub seed: u32,
    pub millis: u64,
    /// It gives up when it has found nothing for so long.
    pub patience_millis: u64,
}

/// A living mutant that is woven.
#[derive(Serialize)]
pub struct Sought<'a> {
    pub number: usize,
    pub class: &'a str,
    pub method: &'a str,
    pub blocks: &'a [usize],
    pub blocks_of_method: BTreeSet<usize>,
}

/// A test that a search has found, and that nothing has compiled yet.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proposal {
    pub lines: Vec<Line>,
    /// The exception that its last line throws.
    pub thrown: Option<String>,
    pub imports: Vec<String>,
    /// The living mutants that the search saw it kill.
    pub kills: Vec<usize>,
}

/// A statement, or an expression with what was observed of it: see `Observe.java`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Line {
    pub code: String,
    pub observed: Option<String>,
}

/// What a run tells of each test. More takes longer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub enum Report {
    /// How it ended.
    #[default]
    Outcomes,
    /// Also the blocks and probes that it passed.
    Reach,
    /// How it ended and why, and at the end JaCoCo's data of the whole run.
    Verdicts,
}

/// How much the tests of a run may do to their JVM: see `Guard.java`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Trust {
    /// Other suites have used it.
    Shared,
    /// It is this suite's own.
    Suite,
    Full,
    /// Only [`super::Isolation::Jvm`] has that.
    SystemLoader,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Event {
    Ready,
    Planned {
        test: String,
    },
    /// A class's runner or extension can carry state from one test to the next.
    SharesFixture,
    Started {
        test: String,
    },
    /// A row has ended.
    Alive,
    Ended {
        /// Or a class, whose tests are all skipped.
        test: String,
        ending: Ending,
        message: String,
        has_begun_body: bool,
        nanos: u64,
    },
    /// A failure outside any test. The class is empty if it is not known.
    Broken {
        class: String,
        message: String,
        has_spun: bool,
    },
    /// What was passed outside any test.
    SetUp {
        hits: Hits,
        turns: u64,
    },
    Reached {
        test: String,
        fixture_hits: Hits,
        body_hits: Hits,
        rows: u64,
        turns: u64,
    },
    /// A call of `Observe`.
    Observed {
        probe: usize,
        value: String,
    },
    Proposed(Proposal),
    /// How much of its time a search has used.
    Searched {
        millis: u64,
    },
    Handed {
        handover: Handover,
        changes: Vec<Change>,
    },
    /// Calls in the suite: those that a listing passed, or those from which a change failed it.
    Sites {
        sites: BTreeSet<String>,
    },
    /// The observer has made its change.
    Changed,
    /// No test is to blame.
    HarnessFailure {
        message: String,
    },
    Coverage {
        /// In Base64.
        data: String,
    },
    /// It matters that the classes were initialised before this run: see `StaticState.java`.
    Stale,
    /// A test has called `System.exit`.
    Exit,
    /// A test has used up its allowance or was refused, and does not stop.
    Stuck {
        refusal: Option<Refusal>,
    },
    Done {
        /// `None` from a JVM that has the suite on its class path.
        aftermath: Option<Aftermath>,
        entered: Vec<usize>,
    },
}

/// In rising order of severity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub enum Ending {
    #[default]
    Skipped,
    Passed,
    Failed,
    /// It used up its [`Allowance`], which load cannot cause.
    Spun,
    /// JUnit's time-out or our deadline, which load can cause.
    TimedOut,
    /// The JVM ended.
    Crashed,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hits {
    /// The blocks with mutants, by their numbers.
    pub blocks: BTreeSet<usize>,
    /// JaCoCo's probes, each as `class:index`.
    pub probes: BTreeSet<String>,
}

/// What a run has done to its JVM. State is named by the class whose static fields reach it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Aftermath {
    /// The state that can change, and that the tests have read or written.
    pub touched: BTreeSet<String>,
    /// The state that was not as at the start when some test ended.
    pub changed: BTreeSet<String>,
    /// The blocks that any static initialiser is known to enter.
    pub initialiser_blocks: BTreeSet<usize>,
    pub leaves_threads: bool,
    pub refusal: Option<Refusal>,
    /// The JVM should get no further run.
    pub is_worn: bool,
    /// The JVM should not be kept idle.
    pub is_large: bool,
    /// The JVM should get no other suite.
    pub is_marked: bool,
    pub has_written_files: bool,
}

/// The tests were about to do more than they were trusted with, and the run counts for nothing.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Refusal {
    pub needs: Trust,
    /// Such as the method that was about to be called.
    pub cause: String,
}

impl Hits {
    pub fn add(&mut self, more: &Self) {
        self.blocks.extend(&more.blocks);
        self.probes.extend(more.probes.iter().cloned());
    }
}

impl<'a> From<&Test<'a>> for TestOrder<'a> {
    fn from(test: &Test<'a>) -> Self {
        Self {
            test: test.name,
            is_direct: test.is_direct,
            allowance: test.allowance.into(),
        }
    }
}

impl From<Allowance> for AllowanceOrder {
    fn from(allowance: Allowance) -> Self {
        Self {
            turns: allowance.turns,
            millis: allowance.time.as_millis() as u64,
            millis_once_hung: allowance.time_once_hung.as_millis() as u64,
        }
    }
}
