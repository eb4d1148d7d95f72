//! Puts statements at probes, and knows afterwards whose line is whose.

use std::{collections::BTreeSet, ops::RangeInclusive};

use super::probes::{Place, Probe};
use crate::services::jvm::tools::javac::CompileError;

pub struct Edited {
    pub text: String,
    /// Each probe's number, and its lines.
    lines: Vec<(usize, RangeInclusive<u64>)>,
}

/// Those for one place stay in their order.
pub fn apply<'a>(
    original: &str,
    statements: impl Iterator<Item = (usize, &'a Probe, String)>,
) -> Edited {
    let mut statements: Vec<_> = statements.collect();
    statements.sort_by_key(|(_, probe, _)| (probe.range.start, probe.range.end));
    let mut edited = Edited {
        text: String::new(),
        lines: Vec::new(),
    };
    let mut done = 0;
    let mut line = 1;
    let mut write = |text: &str| {
        edited.text += text;
        line += text.matches('\n').count() as u64;
        line
    };
    for (number, probe, statement) in statements {
        write(&original[done..probe.range.start]);
        let first = write(&if probe.place == Place::Call {
            String::new()
        } else {
            format!("\n{}", probe.indent)
        });
        let last = write(&statement);
        edited.lines.push((number, first..=last));
        done = probe.range.end;
    }
    write(&original[done..]);
    edited
}

impl Edited {
    /// The numbers of the probes on whose lines the errors are.
    pub fn blamed(&self, errors: &[CompileError]) -> BTreeSet<usize> {
        let lines: BTreeSet<_> = errors.iter().map(|error| error.line).collect();
        self.lines
            .iter()
            .filter(|(_, own)| lines.range(own.clone()).next().is_some())
            .map(|(number, _)| *number)
            .collect()
    }
}
