//! The one way to run a test. A caller says which tests, on which mutant, and how far apart from
//! earlier runs. The runner finds a JVM for that, and expects it to die.
//!
//! Invariant: a run either sees nothing of any earlier one, or is refused, or was asked for as
//! trusted. It never judges an outcome: that is for `analysis`.
//!
//! A test here is a method, as `class#method`: the rows of a parameterised one count together.

mod inbox;
mod jvms;
mod listener;
mod protocol;
mod ran;
pub(super) mod sharing;
pub(super) mod test_jvm;
pub mod verdicts;

use std::{path::PathBuf, time::Duration};

use anyhow::Result;

pub use self::{
    jvms::Jvms,
    protocol::{Aftermath, Ending, Hits, Proposal, Refusal, Report, Search, Sought, Trust},
    ran::{ProbeValues, Ran},
};
use super::handover::Observer;
use crate::base::process::Slots;

/// Runs the tests of one compiled suite, one request at a time.
pub trait Runner {
    fn run(&mut self, request: &Request) -> Result<Ran>;

    /// The next run gets a JVM that no run has used.
    fn retire(&mut self);

    /// For a caller that needs to know what the tests do, more than that nothing came before them.
    fn run_or_trust(&mut self, request: &Request) -> Result<Ran> {
        let ran = self.run(request)?;
        if ran.needs() != Some(Trust::Full) {
            return Ok(ran);
        }
        self.run(&Request {
            is_trusted: true,
            ..*request
        })
    }
}

/// Gives out the runners of one compiled suite.
pub trait Runners: Sync {
    fn runner(&self) -> Box<dyn Runner + '_>;

    /// The caller holds one. Any that are spare may share its work.
    fn slots(&self) -> &Slots;

    /// How long a test may take on the unchanged subject.
    fn test_timeout(&self) -> Duration;
}

/// From the quickest to the most thorough.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
)]
pub enum Isolation {
    /// Classes that are loaded already, with their static state put back.
    #[default]
    Restored,
    /// A new class loader.
    Loader,
    /// A new JVM, in which the suite loads as it does in a build.
    Jvm,
}

#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// Folders of classes that replace the subject's or the suite's.
    pub overlays: &'a [PathBuf],
    /// How many blocks with mutants the overlays have.
    pub blocks: usize,
    pub mutant: Option<&'a Switch<'a>>,
    /// For [`Report::Verdicts`] every test runs instead, but for those `left_out`.
    pub tests: &'a [Test<'a>],
    pub left_out: &'a [String],
    pub report: Report,
    pub isolation: Isolation,
    /// The tests may do anything, in a JVM where earlier runs of this runner did too. That holds
    /// for [`Isolation::Jvm`] as well, whose classes are then used again.
    pub is_trusted: bool,
    /// For [`Isolation::Jvm`]: a JVM will do in which other classes have passed on the same mutant, as
    /// in a build. Only a pass counts there.
    pub may_follow_others: bool,
    /// Otherwise the tests may run in whichever order is quickest.
    pub keeps_order: bool,
    /// Whether [`Aftermath::changed`] is wanted, which takes a look after each test.
    pub tracks_state: bool,
    /// Whether [`Ran::entered`] is wanted.
    pub traces: bool,
    /// An earlier test has hung on this mutant.
    pub has_hung: bool,
    pub stops_at_failure: bool,
    /// It repeats a run that a busy machine may have spoilt, so local inference must wait for it.
    pub is_confirmation: bool,
    pub observer: Option<Observer<'a>>,
    /// In the place of a run of tests. It must be trusted, and its JVM is of no use afterwards.
    pub search: Option<&'a Search<'a>>,
}

#[derive(Clone, Copy)]
pub struct Test<'a> {
    pub name: &'a str,
    pub allowance: Allowance,
    /// It may be called without JUnit's launcher, if it is plain enough for that.
    pub is_direct: bool,
}

/// What a test may use before it has [`Ending::Spun`]. A busy machine uses up none of it.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    /// Calls and turns of loops in the mutated classes.
    pub turns: u64,
    /// Of a processor, or in which no thread wants one.
    pub time: Duration,
    /// The same, once another test has hung on the mutant.
    pub time_once_hung: Duration,
}

/// Switches one mutant on.
pub struct Switch<'a> {
    pub number: usize,
    pub class: &'a str,
    pub blocks: &'a [usize],
    /// The folder of its class, if it is not woven into the overlays.
    pub overlay: Option<PathBuf>,
    /// For a class's set-up and tear-down.
    pub outside_tests: Allowance,
}

impl Allowance {
    pub fn of_time(time: Duration) -> Self {
        Self {
            turns: i64::MAX as u64,
            time,
            time_once_hung: time,
        }
    }
}

/// Whether a test belongs to the class, or to one nested in it.
pub fn is_within(test: &str, class: &str) -> bool {
    test.strip_prefix(class)
        .is_some_and(|rest| rest.starts_with(['#', '$']))
}

/// Whether what happens to a class outside its tests concerns this test. An empty name is every class.
pub fn concerns(class: &str, test: &str) -> bool {
    class.is_empty() || is_within(test, class)
}
