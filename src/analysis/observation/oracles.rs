//! Ties the sites that a run reports to the oracles in the suite's source.

use std::{
    collections::{BTreeSet, HashMap},
    ops::RangeInclusive,
};

use crate::java::{
    Source,
    oracle::{self, Oracle},
};

/// Those of all the files of a suite.
#[derive(Default)]
pub struct Oracles(Vec<Entry>);

struct Entry {
    oracle: Oracle,
    file: String,
    method: String,
    lines_of_method: RangeInclusive<usize>,
    failing_site: String,
    running_site: Option<String>,
}

impl Oracles {
    pub fn add(&mut self, source: &Source) {
        let file = oracle::file_of(source);
        for placed in oracle::find(source) {
            self.0.push(Entry {
                file: file.clone(),
                method: placed.method.name().to_owned(),
                lines_of_method: placed.lines_of_method(),
                oracle: placed.oracle,
                failing_site: placed.failing_site,
                running_site: placed.running_site,
            });
        }
    }

    /// Each with the name of the method that it stands in.
    pub fn all(&self) -> impl Iterator<Item = (&str, &Oracle)> {
        self.0.iter().map(|it| (it.method.as_str(), &it.oracle))
    }

    /// The oracles of a run that came by these sites, each with the site from which it would fail.
    pub(super) fn executed(&self, sites: &BTreeSet<String>) -> Vec<(&str, &Oracle)> {
        let mut lines = HashMap::<&str, BTreeSet<usize>>::new();
        for site in sites {
            let mut parts = site.split(':');
            let file = parts.next().unwrap_or_default();
            let line = parts.next().and_then(|line| line.parse::<usize>().ok());
            lines.entry(file).or_default().extend(line);
        }
        let has_run = |entry: &&Entry| match (&entry.running_site, lines.get(entry.file.as_str())) {
            (Some(site), _) => sites.contains(site),
            (None, Some(lines)) => lines.range(entry.lines_of_method.clone()).next().is_some(),
            (None, None) => false,
        };
        let executed = self.0.iter().filter(has_run);
        executed
            .map(|entry| (entry.failing_site.as_str(), &entry.oracle))
            .collect()
    }
}
