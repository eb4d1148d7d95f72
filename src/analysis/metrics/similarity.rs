//! How close a candidate is to its original: CodeBLEU, METEOR, ROUGE-L, and CTSES, which weighs the
//! three.
//! It never says whether a candidate is as good, which is for `verify`.
//!
//! The original is always the reference. Each file is parsed once, and trees with errors are used
//! as they are, as in the published scripts.

mod data_flow;
mod meteor;
mod ngrams;
mod porter;
mod rouge;
mod syntax;
mod text;

use anyhow::Result;
use rustc_hash::FxHashMap;

pub use self::text::CommentRemoval;
use super::Values;
use crate::{base::diff::Numbered, java::Source};

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub enum Comments {
    Removed(CommentRemoval),
    /// What the command-line tool of TestHumanizer's authors does.
    Kept,
}

impl Comments {
    pub fn new(keep: bool, removal: CommentRemoval) -> Self {
        if keep {
            Self::Kept
        } else {
            Self::Removed(removal)
        }
    }
}

/// One side of a comparison.
pub struct Prepared {
    /// What the lexical metrics read.
    text: String,
    /// The same without any comment, parsed.
    tree: Source,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Similarity {
    ngram: f64,
    weighted_ngram: f64,
    syntax: f64,
    data_flow: f64,
    meteor: f64,
    rouge_l: f64,
}

impl Prepared {
    fn new(file: &str, comments: Comments) -> Result<Self> {
        let text = match comments {
            Comments::Removed(removal) => removal.apply(file),
            Comments::Kept => text::trimmed_lines(file),
        };
        let tree = match comments {
            Comments::Removed(CommentRemoval::Exact) => Source::parse(text.trim())?,
            _ => Source::parse(text::without_comments_as_codebleu(text.trim()))?,
        };
        Ok(Self { text, tree })
    }

    /// As [`Self::new`], for a file that must be valid Java.
    pub fn valid(file: &str, comments: Comments) -> Result<Self> {
        match Self::new(file, comments) {
            Ok(prepared) if prepared.tree.is_valid() => Ok(prepared),
            // The published comment removal breaks sound code such as "http://x", so only the file
            // itself can tell.
            prepared => Source::parse_valid(file).and(prepared),
        }
    }
}

impl Similarity {
    /// For texts that need not be valid Java. Fails only past the limits of size and nesting.
    pub fn of_texts(original: &str, candidate: &str, comments: Comments) -> Result<Self> {
        Self::between(
            &Prepared::new(original, comments)?,
            &Prepared::new(candidate, comments)?,
        )
    }

    pub fn between(original: &Prepared, candidate: &Prepared) -> Result<Self> {
        let words = Numbered::new(
            original.text.split_whitespace(),
            candidate.text.split_whitespace(),
        );
        let (ngram, weighted_ngram) = ngrams::scores(&words);
        let reference = original.text.to_lowercase();
        let lowered = candidate.text.to_lowercase();
        Ok(Self {
            ngram,
            weighted_ngram,
            syntax: syntax::score(&original.tree, &candidate.tree),
            data_flow: data_flow::score(&original.tree, &candidate.tree)?,
            meteor: meteor::score(&reference, &lowered),
            rouge_l: rouge::score(&reference, &lowered),
        })
    }

    fn codebleu(&self) -> f64 {
        // The reference package lets a data-flow part of exactly 0 enter the mean as 1.
        let data_flow = if self.data_flow == 0.0 {
            1.0
        } else {
            self.data_flow
        };
        (self.ngram + self.weighted_ngram + self.syntax + data_flow) / 4.0
    }

    pub fn ctses_avg(&self) -> f64 {
        (self.codebleu() + self.meteor + self.rouge_l) / 3.0
    }

    pub fn values(&self) -> Values {
        let weighed = |codebleu: f64, meteor: f64, rouge_l: f64| {
            codebleu * self.codebleu() + meteor * self.meteor + rouge_l * self.rouge_l
        };
        let values = [
            ("codebleu", self.codebleu()),
            ("meteor", self.meteor),
            ("rouge_l", self.rouge_l),
            ("ctses_avg", self.ctses_avg()),
            ("ctses_1", weighed(0.5, 0.3, 0.2)),
            ("ctses_2", weighed(0.4, 0.3, 0.3)),
            ("codebleu_ngram", self.ngram),
            ("codebleu_weighted_ngram", self.weighted_ngram),
            ("codebleu_syntax", self.syntax),
            ("codebleu_dataflow", self.data_flow),
        ];
        values
            .into_iter()
            .map(|(name, value)| (name, value.into()))
            .collect()
    }
}

/// How many of `wanted` can be paired, one to one, with an equal item of `offered`.
fn paired<T: std::hash::Hash + Eq>(
    wanted: impl Iterator<Item = T>,
    offered: impl ExactSizeIterator<Item = T>,
) -> usize {
    let mut stock =
        FxHashMap::<T, u32>::with_capacity_and_hasher(offered.len(), Default::default());
    offered.for_each(|item| *stock.entry(item).or_default() += 1);
    wanted
        .filter(|item| {
            stock
                .get_mut(item)
                .filter(|left| **left > 0)
                .map(|left| *left -= 1)
                .is_some()
        })
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;

    const EXACT: Comments = Comments::Removed(CommentRemoval::Exact);

    fn compare(original: &str, candidate: &str, comments: Comments) -> Similarity {
        Similarity::between(
            &Prepared::valid(original, comments).unwrap(),
            &Prepared::valid(candidate, comments).unwrap(),
        )
        .unwrap()
    }

    #[test]
    fn a_small_pair_has_the_reference_tools_values() {
        let found = compare(
            "class A { void t() { int x = 1; assertEquals(1, x); } }",
            "class A { void check() { int value = 1; int y = value; assertEquals(1, y); } }",
            EXACT,
        );
        let values = [
            found.ngram,
            found.weighted_ngram,
            found.syntax,
            found.data_flow,
            found.codebleu(),
            found.meteor,
            found.rouge_l,
        ];
        assert_eq!(
            values.map(|value| format!("{value:.6}")),
            [
                "0.205902", "0.280449", "0.583333", "1.000000", "0.517421", "0.665461", "0.608696"
            ]
        );
    }

    #[test]
    fn comments_count_only_on_request() {
        let plain = "class A {\n int b = 1;\n}";
        let commented = "class A {\n // Given a number\n int b = 1; /* one */\n}";
        assert_eq!(compare(plain, commented, EXACT).rouge_l, 1.0);
        let kept = compare(plain, commented, Comments::Kept);
        assert!(kept.rouge_l < 0.8 && kept.syntax == 1.0);
    }

    #[test]
    fn an_address_in_a_string_is_cut_only_on_request_and_breaks_no_file() {
        let as_published = Comments::Removed(CommentRemoval::AsPublished);
        let [one, other] =
            ["c", "d"].map(|host| format!("class A {{ String b = \"http://{host}\"; }}"));
        assert_eq!(compare(&one, &other, as_published).rouge_l, 1.0);
        assert!(compare(&one, &other, EXACT).rouge_l < 1.0);
        assert_eq!(
            Prepared::valid("// a\nclass A { int b }", EXACT)
                .err()
                .unwrap()
                .to_string(),
            "syntax error at line 2"
        );
    }
}
