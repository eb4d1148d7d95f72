//! Makes a humanized suite shorter: tests of one shape become one, and a common object a field.
//!
//! Invariant: an edit stays only if the suite before it is `preserved` in the suite after it.

mod fixture;
mod fold;

use std::collections::HashSet;

use anyhow::Result;

use super::{Context, Humanized, Humanizer, is_generated};
use crate::{
    analysis::verify::{self, Preservation},
    java::{self, Edit, Method, Source, Suite, symbols::Scope},
    services::jvm::check::{Check, SuiteFiles},
};

/// Edits that only make sense together.
struct Proposal {
    /// Tells it from the others, also after those have been made.
    key: String,
    edits: Vec<Edit>,
}

type Proposer = for<'a> fn(&Context<'a>, &[Method<'a>]) -> Vec<Proposal>;

impl Humanizer<'_> {
    /// The files of what [`Self::run`] gave.
    pub fn compacted(&self, humanized: Humanized) -> Result<SuiteFiles> {
        let mut files = humanized.files;
        if self.obstacle()?.is_some() {
            return Ok(files);
        }
        let tests = self.suite.tests.iter().zip(&humanized.names);
        let by_people: HashSet<_> = tests
            .filter(|(test, _)| !is_generated(**test, self.suite))
            .map(|(_, name)| name.as_str())
            .collect();
        let mut tried = HashSet::new();
        for propose in [fold::proposals as Proposer, fixture::proposals] {
            loop {
                let source = Source::parse(&files.suite.text)?;
                let suite = Suite::of(&source);
                let mut proposals = self.proposed(propose, &suite, &by_people).into_iter();
                let Some(next) = proposals.find(|it| tried.insert(it.key.clone())) else {
                    break;
                };
                let text = java::edited(source.text(), &next.edits);
                if self.is_preserved(&suite, &text, &files)? {
                    files.suite.text = text;
                }
            }
        }
        Ok(files)
    }

    fn proposed(
        &self,
        propose: Proposer,
        suite: &Suite,
        by_people: &HashSet<&str>,
    ) -> Vec<Proposal> {
        let context = Context {
            suite,
            scope: &Scope::new(suite.source, self.symbols),
            class: self.class,
            style: self.style,
        };
        let mut generated = suite.tests.clone();
        generated.retain(|test| !by_people.contains(test.name()));
        propose(&context, &generated)
    }

    fn is_preserved(&self, suite: &Suite, edited: &str, files: &SuiteFiles) -> Result<bool> {
        let Ok(source) = Source::parse_valid(edited) else {
            return Ok(false);
        };
        let original = self.checked_original();
        let before = original.sibling(Check {
            suite,
            scaffolding: files.scaffolding.as_ref(),
            companions: &files.companions,
            ..original.check
        })?;
        let edited = Suite::of(&source);
        let verification = verify::verify_edit(&before, Ok(&before.with_suite(&edited)?))?;
        Ok(verification.verdict == Preservation::Preserved)
    }
}
