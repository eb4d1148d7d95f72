//! Hashes of a compiled suite in which names, order and line numbers do not count.

use std::path::Path;

use anyhow::{Context, Result};

use super::{
    Jvm,
    helper::{Helper, sources},
};
use crate::services::tools::pins;

const FINGERPRINT: Helper = Helper {
    sources: sources!("Fingerprint", "Outline", "Names", "Serve", "Channel"),
    libraries: &[pins::PIT],
};

pub struct Fingerprint {
    /// Equal for two suites only if one is the other renamed.
    pub whole: String,
    /// By `class#method`, sorted: a hash of the method and of what it uses.
    methods: Vec<(String, String)>,
}

impl Fingerprint {
    pub fn of_test(&self, test: &str) -> Option<&str> {
        let name = |id: &'_ str| id.split_once('#').map(|(_, name)| name.to_owned());
        // An inherited test is declared under another class.
        let inherited = || self.methods.iter().find(|(id, _)| name(id) == name(test));
        self.methods
            .iter()
            .find(|(id, _)| id == test)
            .or_else(inherited)
            .map(|(_, hash)| hash.as_str())
    }
}

impl Jvm {
    pub fn fingerprint(&self, classes: &Path) -> Result<Fingerprint> {
        let reply = self.ask(&FINGERPRINT, &[classes.to_string_lossy()])?;
        let pairs = reply.iter().filter_map(|line| line.split_once('\t'));
        let mut methods: Vec<_> = pairs
            .map(|(id, hash)| (id.to_owned(), hash.to_owned()))
            .collect();
        methods.sort();
        Ok(Fingerprint {
            whole: reply
                .first()
                .context("the suite has no fingerprint")?
                .clone(),
            methods,
        })
    }
}
