//! A cell's suite once all its files are known to be free of syntax errors.

use super::findings::SuiteSize;
use crate::{
    base::failure::{Cause, Failure},
    java::{Source, Suite},
    services::jvm::check::SuiteFiles,
};

pub struct Parsed {
    /// Its first test class, with which it is run.
    pub first: Source,
    pub size: SuiteSize,
    whole: Whole,
}

enum Whole {
    OneFile,
    Joined(Source),
    /// Together its files pass the limit on one file, as Randoop's may.
    TooLarge,
}

impl Parsed {
    pub fn of(files: &SuiteFiles) -> Result<Self, Failure> {
        let syntax_error = |why: String| Failure::new(Cause::SyntaxError, why);
        let first =
            Source::parse_valid(&files.suite.text).map_err(|why| syntax_error(why.to_string()))?;
        let mut size = SuiteSize::of(&Suite::of(&first));
        for file in files.companions.sources() {
            let source = Source::parse_valid(&file.text)
                .map_err(|why| syntax_error(format!("{}: {why}", file.name)))?;
            if !file.is_scaffolding() {
                size.add(SuiteSize::of(&Suite::of(&source)));
            }
        }
        let whole = if files.companions.has_no_sources() {
            Whole::OneFile
        } else {
            Source::parse(files.whole_text()).map_or(Whole::TooLarge, Whole::Joined)
        };
        Ok(Self { first, size, whole })
    }

    /// All its files as one text, which is what static measures read.
    pub fn whole(&self) -> Option<Suite<'_>> {
        match &self.whole {
            Whole::OneFile => Some(Suite::of(&self.first)),
            Whole::Joined(source) => Some(Suite::of(source)),
            Whole::TooLarge => None,
        }
    }
}
