//! An approximation of the readability model of Scalabrino et al. (2018).
//! It never starts a JVM; their own tool is run by `services/jvm/tools/rsm.rs`.
//!
//! The coefficients are those of their classifier. Their tool has no published source, so the
//! features are reconstructions; `docs/metrics.md` gives the measured error.

mod spectrum;
mod text;
mod words;

use self::text::{Kind, MethodText};
use crate::{
    base::stats,
    java::{Method, Source, Suite},
};

const INTERCEPT: f64 = -3.842753660530978;
/// A feature that has no value takes its mean over the training data.
const MEAN_COHERENCE: f64 = 0.4456600596506952;
const MEAN_KEYWORDS_PER_IDENTIFIER: f64 = 0.14556453701339023;
/// The longest line times the lines or tokens of one method. Its picture takes that many steps to
/// transform.
const MAX_PICTURE: usize = 100_000_000;

/// From 0 to 1: the mean over a file's methods, and over its tests alone. `None` if it has no
/// method, or one past the limits.
pub fn score(suite: &Suite) -> Option<(f64, Option<f64>)> {
    let mut all = Vec::new();
    let mut of_tests = Vec::new();
    let mut tests = suite.tests.iter().peekable();
    for method in suite.source.outermost_methods() {
        let score = score_method(suite.source, method)?;
        all.push(score);
        while let Some(test) = tests.next_if(|test| test.node.index() <= method.node.index()) {
            of_tests.extend((test.node == method.node).then_some(score));
        }
    }
    Some((stats::mean(&all)?, stats::mean(&of_tests)))
}

fn score_method(source: &Source, method: Method) -> Option<f64> {
    let text = MethodText::of(source, method);
    if text
        .width
        .saturating_mul(text.tokens.len().max(text.lines.len()))
        > MAX_PICTURE
    {
        return None;
    }
    let words = words::features(&text)?;
    let comparisons = text.split_counts(|rest| match rest {
        [b'=' | b'<' | b'>' | b'!', b'=', ..] => 2,
        _ => usize::from(matches!(rest[0], b'<' | b'>')),
    });
    let dft = spectrum::dft;
    let visual = |kind| spectrum::visual_y(&text, kind);
    let area = text.area();
    let keywords_per_identifier =
        Some(text.characters(Kind::Keyword) / text.characters(Kind::Identifier))
            .filter(|ratio| ratio.is_finite());
    let terms = [
        (0.11062742625292911, words.commented),
        (-0.06252522269438085, words.repeated),
        (
            0.5508422899119433,
            words.coherence.unwrap_or(MEAN_COHERENCE),
        ),
        (1.1061238723439821, stats::mean(&comparisons).unwrap_or(0.0)),
        (0.7925123131611909, text.numbers_per_line()),
        (
            0.12898355161015745,
            stats::mean(&text.per_bare_line(|line| line.matches(['(', '{']).count()))
                .unwrap_or(0.0),
        ),
        (
            0.010596563368354676,
            most(&text.per_bare_line(|line| line.chars().filter(|&c| c != '\t').count())),
        ),
        (
            0.05404799859902859,
            most(&text.per_bare_line(text::identifier_pieces)),
        ),
        (
            -0.09405839024402197,
            most(&text.split_counts(|rest| usize::from(rest[0].is_ascii_digit()))),
        ),
        (0.0022719576204910455, text.volume()),
        (
            -0.031623316153543427,
            dft(&text.split_counts(|rest| usize::from(rest[0] == b','))),
        ),
        (-0.0014431077251865346, dft(&comparisons)),
        (0.02911471439671679, dft(&text.keywords_per_bare_line())),
        (-0.03198613960475254, dft(&text.line_lengths())),
        (
            -0.03320943976370172,
            dft(&text.split_counts(|rest| usize::from(rest[0] == b'.'))),
        ),
        (
            -0.03437272277704841,
            dft(&text.split_counts(|rest| usize::from(rest[0] == b' '))),
        ),
        (-0.04747255907435966, visual(Kind::Comment)),
        (0.154246721443081, visual(Kind::Identifier)),
        (-0.06500472896764856, visual(Kind::Keyword)),
        (0.009206799176295433, visual(Kind::Number)),
        (-0.101803084132603, text.characters(Kind::Comment) / area),
        (3.151049612466125, text.characters(Kind::Identifier) / area),
        (
            -1.4795239653592396,
            keywords_per_identifier.unwrap_or(MEAN_KEYWORDS_PER_IDENTIFIER),
        ),
        (-0.009191486604716565, text.aligned_runs()),
    ];
    let unreadability: f64 = terms
        .iter()
        .map(|(coefficient, feature)| coefficient * feature)
        .sum();
    Some(1.0 / (1.0 + (INTERCEPT + unreadability).exp()))
}

fn most(values: &[f64]) -> f64 {
    values.iter().copied().fold(0.0, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn readability(members: &str) -> Option<f64> {
        score(&Suite::of(
            &Source::parse_valid(format!("class A {{\n{members}\n}}")).unwrap(),
        ))
        .map(|(all, _)| all)
    }

    #[test]
    fn a_file_scores_the_mean_of_its_methods() {
        let plain = "void a() {\n    run();\n}";
        let dense = format!(
            "void b() {{ {} }}",
            "if (x1 < 20 && y[3] >= 40) z = f(g(5), 6.5);".repeat(4)
        );
        let high = readability(plain).unwrap();
        let low = readability(&dense).unwrap();
        assert!(high > 0.8 && low < 0.1, "{high} {low}");
        assert_eq!(
            readability(&format!("{plain}\n{dense}")),
            Some((high + low) / 2.0)
        );
        assert_eq!(readability("int noMethod;"), None);
    }
}
