//! The mutants that a team has looked at and does not count, such as those that change no behaviour.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Result, ensure};

use crate::{analysis::mutation::ID_DIGITS, base::text::Encoding};

/// Tests do not see a name with a dot, so an edit of it leaves their results as they are.
pub const FILE: &str = ".suitelab-set-aside";
const MOST_BYTES: usize = 16 << 20;

/// The reasons, by the ids of the mutants.
pub type SetAside = BTreeMap<String, String>;

pub fn read(root: &Path, encoding: &Encoding) -> Result<SetAside> {
    let file = root.join(FILE);
    if !file.exists() {
        return Ok(SetAside::new());
    }
    parse(&encoding.read(&file, MOST_BYTES)?, &file)
}

fn parse(text: &str, file: &Path) -> Result<SetAside> {
    let is_separator = |it: char| it.is_whitespace() || ":,;[]".contains(it);
    let mut reasons = SetAside::new();
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.trim_start_matches(is_separator).trim_end();
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let (id, reason) = line.split_once(is_separator).unwrap_or((line, ""));
        let reason = reason.trim_start_matches(is_separator);
        ensure!(
            id.len() == ID_DIGITS
                && id.chars().all(|it| it.is_ascii_hexdigit())
                && !reason.is_empty(),
            "{}:{number}: this is not a mutant's id and a reason\nhint: write a line such as `3fa9c1d2e4 only logs`, or start a comment with #",
            file.display()
        );
        reasons.insert(id.to_lowercase(), reason.to_owned());
    }
    Ok(reasons)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_needs_a_reason() {
        let read = |text| parse(text, Path::new("f")).map_err(|why| why.to_string());
        let clean = read("3fa9c1d2e4 only logs");
        for text in [
            "# Ours\r\n\r\n3FA9C1D2E4:\tonly logs \r\n",
            "[3fa9c1d2e4] only logs\n,\n",
        ] {
            assert_eq!(read(text), clean);
        }
        assert!(read("\n3fa9c1d2e4").unwrap_err().starts_with("f:2:"));
        assert!(read("Till.java only logs").is_err());
    }
}
