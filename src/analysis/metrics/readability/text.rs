//! A method as the readability model sees it: lines, tokens by kind, and the text without comments.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::{
    analysis::metrics::is_keyword,
    java::{Method, Node, Source},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Comment,
    Text,
    Keyword,
    Number,
    Identifier,
    Operator,
    Punctuation,
}

/// A token, or one line of a token that has several.
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub line: usize,
    /// In characters.
    pub columns: Range<usize>,
    pub bare_line: usize,
    /// Where it starts in the bare text.
    pub bare_offset: usize,
}

pub struct MethodText<'a> {
    /// From its Javadoc, or else its first modifier, to its closing brace.
    pub lines: Vec<&'a str>,
    pub tokens: Vec<Token<'a>>,
    /// Without comments. A `//` comment takes its line break along, which joins two lines.
    pub bare: String,
    bare_lines: Vec<Range<usize>>,
    /// The longest line, in characters.
    pub width: usize,
}

impl<'a> MethodText<'a> {
    pub fn of(source: &'a Source, method: Method<'a>) -> Self {
        let first = method.javadoc().unwrap_or(method.node);
        let whole = &source.text()[first.range().start..method.node.range().end];
        let lines = whole.split('\n').collect::<Vec<_>>();
        let bare = String::with_capacity(whole.len());
        let width = lines
            .iter()
            .map(|line| line.chars().count())
            .max()
            .unwrap_or(0);
        let mut this = Self {
            lines,
            tokens: Vec::with_capacity(whole.len() / 3),
            bare,
            bare_lines: Vec::new(),
            width,
        };
        let mut end = first.range().start;
        let mut line = 0;
        let mut column = 0;
        let mut bare_line = 0;
        let mut joins_lines = false;
        let atoms = method.node.descendants_outside(|node| {
            node.parent()
                .is_some_and(|parent| parent.kind() == "string_literal")
        });
        for node in method
            .javadoc()
            .into_iter()
            .chain(atoms.filter(|node| node.is_leaf() || node.kind() == "string_literal"))
        {
            let gap = &source.text()[end..node.range().start];
            let breaks = gap.bytes().filter(|&byte| byte == b'\n').count();
            column = gap
                .bytes()
                .rev()
                .position(|byte| byte == b'\n')
                .unwrap_or(column + gap.len());
            line += breaks;
            bare_line += breaks - usize::from(joins_lines && breaks > 0);
            this.bare += if joins_lines {
                gap.strip_prefix('\n').unwrap_or(gap)
            } else {
                gap
            };
            let kind = kind_of(node);
            // Only comments and text blocks span lines; searching every other token costs time.
            let most_lines = if matches!(kind, Kind::Comment | Kind::Text) {
                usize::MAX
            } else {
                1
            };
            for (index, text) in node.text().splitn(most_lines, '\n').enumerate() {
                if index > 0 {
                    line += 1;
                    column = 0;
                    bare_line += usize::from(kind != Kind::Comment);
                }
                let columns = column..column + text.chars().count();
                column = columns.end;
                this.tokens.push(Token {
                    kind,
                    text,
                    line,
                    columns,
                    bare_line,
                    bare_offset: this.bare.len(),
                });
            }
            this.bare += if kind == Kind::Comment {
                ""
            } else {
                node.text()
            };
            end = node.range().end;
            joins_lines = node.kind() == "line_comment";
        }
        let ends = memchr::memchr_iter(b'\n', this.bare.as_bytes()).chain([this.bare.len()]);
        this.bare_lines = ends
            .scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end))
            .collect();
        this
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Token<'a>> {
        self.tokens.iter().filter(move |token| token.kind == kind)
    }

    pub fn per_bare_line(&self, count: impl Fn(&str) -> usize) -> Vec<f64> {
        self.bare_lines
            .iter()
            .map(|line| count(&self.bare[line.clone()]) as f64)
            .collect()
    }

    pub fn split_counts(&self, length_of_match: impl Fn(&[u8]) -> usize) -> Vec<f64> {
        self.per_bare_line(|line| split_count(line, &length_of_match))
    }

    pub fn keywords_per_bare_line(&self) -> Vec<f64> {
        let mut counts = self.per_bare_line(|_| 0);
        self.of_kind(Kind::Keyword)
            .for_each(|keyword| counts[keyword.bare_line] += 1.0);
        counts
    }

    pub fn line_lengths(&self) -> Vec<f64> {
        self.lines
            .iter()
            .map(|line| line.chars().count() as f64)
            .collect()
    }

    /// Runs of digits with an optional fraction, even inside names, for each line that is not
    /// blank.
    pub fn numbers_per_line(&self) -> f64 {
        let mut rest = &*self.bare;
        let mut numbers = 0;
        let after_digits = |text| str::trim_start_matches(text, |c: char| c.is_ascii_digit());
        while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
            rest = after_digits(&rest[start..]);
            rest = rest.strip_prefix('.').map_or(rest, after_digits);
            numbers += 1;
        }
        f64::from(numbers)
            / self
                .bare
                .lines()
                .filter(|line| !line.trim().is_empty())
                .count() as f64
    }

    /// Halstead's volume, as Posnett et al. use it.
    pub fn volume(&self) -> f64 {
        let unquoted = |token: &Token<'a>| {
            if token.kind == Kind::Text {
                token.text.trim_matches('"')
            } else {
                token.text
            }
        };
        let words: Vec<_> = self
            .tokens
            .iter()
            .filter(|token| token.kind != Kind::Comment)
            .map(unquoted)
            .filter(|word| !word.is_empty())
            .collect();
        let mut distinct = FxHashSet::with_capacity_and_hasher(words.len(), Default::default());
        distinct.extend(words.iter().copied());
        words.len() as f64 * (distinct.len() as f64).log2()
    }

    pub fn characters(&self, kind: Kind) -> f64 {
        self.of_kind(kind)
            .map(|token| token.columns.len())
            .sum::<usize>() as f64
    }

    /// Each line up to its last token that is not punctuation.
    pub fn area(&self) -> f64 {
        let mut ends = vec![0; self.lines.len()];
        self.tokens
            .iter()
            .filter(|token| token.kind != Kind::Punctuation)
            .for_each(|token| ends[token.line] = token.columns.end);
        ends.iter().sum::<usize>().max(1) as f64
    }

    /// Vertical runs of two or more equal visible characters.
    pub fn aligned_runs(&self) -> f64 {
        let mut was_in_run = Vec::new();
        let mut is_in_run = Vec::new();
        let mut runs = 0;
        for pair in self.lines.windows(2) {
            is_in_run.clear();
            is_in_run.extend(
                pair[0]
                    .chars()
                    .zip(pair[1].chars())
                    .map(|(above, below)| above == below && !matches!(above, ' ' | '\t')),
            );
            runs += is_in_run
                .iter()
                .enumerate()
                .filter(|&(column, &is)| is && was_in_run.get(column) != Some(&true))
                .count();
            std::mem::swap(&mut was_in_run, &mut is_in_run);
        }
        runs as f64
    }
}

fn kind_of(token: Node) -> Kind {
    let text = token.text();
    match text.as_bytes() {
        _ if token.is_comment() => Kind::Comment,
        [b'"' | b'\'', ..] => Kind::Text,
        [b'(' | b')' | b'[' | b']' | b',' | b'.' | b'@' | b'^' | b'~'] => Kind::Punctuation,
        // The original's pattern misses single digits other than 0, and numerals with a suffix or a
        // point.
        [b'0'] | [_, _, ..] if text.bytes().all(|byte| byte.is_ascii_digit()) => Kind::Number,
        _ if is_keyword(text) => Kind::Keyword,
        _ if token.is_named() || text.starts_with(char::is_alphabetic) => Kind::Identifier,
        _ => Kind::Operator,
    }
}

/// Matches on a line, without an unbroken run of them at its end: what Java's `split` leaves to
/// count.
fn split_count(line: &str, length_of_match: impl Fn(&[u8]) -> usize) -> usize {
    let mut rest = line.as_bytes();
    let mut matches = 0;
    let mut before_other_text = 0;
    while !rest.is_empty() {
        let length = length_of_match(rest);
        matches += usize::from(length > 0);
        if length == 0 {
            before_other_text = matches;
        }
        rest = &rest[length.max(1)..];
    }
    before_other_text
}

/// The pieces between runs of non-word characters that are no keywords. An empty first piece
/// counts.
pub fn identifier_pieces(line: &str) -> usize {
    let is_separator = |c: char| !(c.is_ascii_alphanumeric() || c == '_');
    let line = line.trim();
    let pieces = || line.split(is_separator).filter(|piece| !piece.is_empty());
    pieces().filter(|piece| !is_keyword(piece)).count()
        + usize::from(line.starts_with(is_separator) && pieces().next().is_some())
}
