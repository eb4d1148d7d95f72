//! What a run of Maven and a run of Gradle have in common: how long it may take, and how its
//! failure is read.

use std::time::Duration;

use crate::base::{failure::Unavailable, process::Finished};

pub const DEADLINE: Duration = Duration::from_secs(3600);
const MOST_ERROR_LINES: usize = 12;
/// What a build prints when the project, or one of its plugins, needs a newer JDK.
const TOO_NEW: [&str; 13] = [
    "invalid target release",
    "invalid source release",
    "invalid flag: --",
    "release version",
    "UnsupportedClassVersion",
    "compiled by a more recent version",
    "class file has wrong version",
    "Unrecognized option: --add-",
    "requires Java",
    "Required Java version",
    "requires at least JVM runtime version",
    "compatible with JVM runtime version",
    "requires JVM",
];
/// What a build prints when it could not ask, as opposed to hearing that there is no such artifact.
const OUTAGE: [&str; 4] = [
    "Could not transfer",
    "failed to transfer",
    "Could not GET",
    "Could not HEAD",
];

/// How far a build is taken.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Its settings are read, and nothing is compiled.
    Settings,
    /// The main code and all that the tests need.
    Classes,
    /// The tests too.
    Tests,
}

pub fn needs_newer_jdk(finished: &Finished) -> bool {
    !finished.succeeded() && TOO_NEW.iter().any(|sign| finished.output.contains(sign))
}

/// `errors` are the lines in which the tool says why it failed. With none, its last lines are shown.
pub fn failure(what: &str, errors: &[&str], finished: &Finished, hint: &str) -> anyhow::Error {
    let errors = if errors.is_empty() {
        finished.last_lines(MOST_ERROR_LINES)
    } else {
        errors[..errors.len().min(MOST_ERROR_LINES)].join("\n")
    };
    let hint = if needs_newer_jdk(finished) {
        "the project needs a newer Java; leave `jdk` out, or name the folder of such a JDK"
    } else {
        hint
    };
    anyhow::Error::from(Unavailable {
        is_outage: OUTAGE.iter().any(|sign| errors.contains(sign)),
        why: format!("{what}:\n{errors}\nhint: {hint}"),
    })
}
