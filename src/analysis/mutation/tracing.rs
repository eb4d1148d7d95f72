//! A runner that notes which methods its runs enter.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::services::jvm::runner::{Ran, Request, Runner};

pub(super) struct Tracing<'a> {
    runner: &'a mut dyn Runner,
    /// The blocks with which methods start.
    entries: &'a BTreeSet<usize>,
    /// `None` once a JVM is lost, and where the classes have no entries.
    pub entered: Option<BTreeSet<usize>>,
}

impl<'a> Tracing<'a> {
    pub fn new(runner: &'a mut dyn Runner, entries: &'a BTreeSet<usize>) -> Self {
        Self {
            runner,
            entries,
            entered: (!entries.is_empty()).then(BTreeSet::new),
        }
    }
}

impl Runner for Tracing<'_> {
    fn run(&mut self, request: &Request) -> Result<Ran> {
        let ran = self.runner.run(&Request {
            traces: self.entered.is_some(),
            ..*request
        })?;
        self.entered
            .take_if(|_| !ran.is_done && ran.refusal.is_none());
        if let Some(entered) = &mut self.entered {
            // Classes that are used again hold what their initialisers did in an earlier run.
            let earlier = ran.aftermath.iter().flat_map(|it| &it.initialiser_blocks);
            let blocks = ran.entered.iter().chain(earlier);
            entered.extend(blocks.filter(|block| self.entries.contains(block)));
        }
        Ok(ran)
    }

    fn retire(&mut self) {
        self.runner.retire();
    }
}
