//! Comparing two lists of words, or two texts line by line.

use std::{collections::BTreeSet, path::Path};

use anyhow::Result;
use git2::{DiffLineType, DiffOptions, Patch};
use rustc_hash::FxHashMap;
use similar::{
    DiffOp,
    algorithms::{Capture, Compact, Replace, myers},
};

/// The numbers of the lines that only the `new` text has. Indentation does not count.
pub fn new_lines(old: &str, new: &str) -> BTreeSet<u64> {
    let changes = Numbered::new(old.lines().map(str::trim), new.lines().map(str::trim)).changes();
    let edits = changes
        .iter()
        .filter(|it| !matches!(it, DiffOp::Equal { .. }));
    edits
        .flat_map(DiffOp::new_range)
        .map(|index| index as u64 + 1)
        .collect()
}

/// Two lists of words as numbers, equal where the words are. Numbers compare much faster.
pub struct Numbered<'a> {
    pub reference: Vec<u32>,
    pub candidate: Vec<u32>,
    /// The word of each number.
    pub words: Vec<&'a str>,
}

impl<'a> Numbered<'a> {
    pub fn new(
        reference: impl Iterator<Item = &'a str>,
        candidate: impl Iterator<Item = &'a str>,
    ) -> Self {
        let mut numbers = FxHashMap::default();
        let mut words = Vec::new();
        let mut number = |word| {
            *numbers.entry(word).or_insert_with(|| {
                words.push(word);
                words.len() as u32 - 1
            })
        };
        Self {
            reference: reference.map(&mut number).collect(),
            candidate: candidate.map(&mut number).collect(),
            words,
        }
    }

    /// What turns the reference into the candidate.
    pub fn changes(&self) -> Vec<DiffOp> {
        // `similar::capture_diff` does the same, but compiles six algorithms into this crate.
        let old = &self.reference[..];
        let new = &self.candidate[..];
        let mut hook = Compact::new(Replace::new(Capture::new()), old, new);
        let Ok(()) = myers::diff(&mut hook, old, 0..old.len(), new, 0..new.len());
        hook.into_inner().into_inner().into_ops()
    }

    /// The share of all words that the changes leave alone.
    pub fn likeness(&self) -> f32 {
        similar::diff_ratio(&self.changes(), self.reference.len(), self.candidate.len())
    }
}

/// In the form that `patch` reads. It is empty for equal texts.
pub fn unified((from, old): (&Path, &str), (to, new): (&Path, &str)) -> Result<String> {
    let mut options = DiffOptions::new();
    let mut text = String::new();
    let mut patch = Patch::from_buffers(
        old.as_bytes(),
        None,
        new.as_bytes(),
        None,
        Some(options.force_text(true)),
    )?;
    patch.print(&mut |_, _, line| {
        let content = String::from_utf8_lossy(line.content());
        text += &match line.origin_value() {
            DiffLineType::FileHeader => format!("--- {}\n+++ {}\n", from.display(), to.display()),
            DiffLineType::Context | DiffLineType::Addition | DiffLineType::Deletion => {
                format!("{}{content}", line.origin())
            }
            _ => content.into_owned(),
        };
        true
    })?;
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn likeness_counts_the_words_that_stay_in_order() {
        assert_eq!(
            Numbered::new("a b c d".split(' '), "a c b d".split(' ')).likeness(),
            0.75
        );
    }

    #[test]
    fn a_unified_diff_names_both_files_and_marks_each_line() {
        let diff =
            |old, new| unified((Path::new("A.java"), old), (Path::new("out/A.java"), new)).unwrap();
        assert_eq!(
            diff("a\nb\n", "a\nc\n"),
            "--- A.java\n+++ out/A.java\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n"
        );
        assert_eq!(diff("a\n", "a\n"), "");
    }
}
