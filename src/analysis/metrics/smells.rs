//! The 21 test smells of tsDetect (Peruma et al., 2020), one rule to a file.
//! They never run or change a test.
//!
//! Each rule has two readings: what it is meant to find, and what tsDetect 2.2 finds, bugs
//! included.
//! Rules see one file and no types, so they match names as written.

mod production;
mod profile;
mod rules;
mod view;

use self::view::View;
pub use self::{
    production::Production,
    profile::{Profile, profiles},
};
use crate::{base::yaml::keywords, java::Suite};

keywords! {
    #[derive(Default)]
    pub enum Rules {
        #[default]
        Intended,
        Tsdetect,
    }
}

/// A method or class that has a smell. A smell's count is its number of findings.
#[derive(Debug, PartialEq)]
pub struct Finding {
    pub name: String,
    /// Where the smell shows, in order.
    pub lines: Vec<usize>,
}

pub fn names() -> [&'static str; 21] {
    rules::ALL.map(|(name, _)| name)
}

pub(super) fn detect(
    suite: &Suite,
    production: Option<&Production>,
    rules: Rules,
) -> Vec<(&'static str, Option<Vec<Finding>>)> {
    let view = View::new(suite, production, rules);
    let can_judge = |name| production.is_some() || !rules::NEED_THE_CLASS.contains(name);
    rules::ALL
        .iter()
        .map(|(name, check)| (*name, can_judge(name).then(|| check(&view))))
        .collect()
}

#[cfg(test)]
mod tests;
