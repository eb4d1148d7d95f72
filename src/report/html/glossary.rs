//! The words that a reader of the report needs, so that it reads without the manual.

use std::collections::BTreeSet;

use crate::{base::yaml::sweep, report::frame::Frame};

const WORDS: [(&str, &str); 6] = [
    (
        "The paper",
        "“Humanizing Automatically Generated Unit Test Suites with LLM-Based Refactoring”, which presents TestHumanizer. Tables and figures with a number are laid out as in that paper, and hold this experiment's values.",
    ),
    (
        "Cell",
        "One suite: for one class, from one generator and repeat, after one approach, with one model.",
    ),
    (
        "Attempt",
        "A cell with an outcome, good or bad. Pending cells, and those that could not be set up, are none.",
    ),
    (
        "Mutant",
        "A small fault that is put into the class. A test kills it by failing, and the mutation score is the share that a suite kills.",
    ),
    (
        "Preserved",
        "A rewrite is preserved if each test still covers its lines, kills its mutants and notices the same wrong results. If that could not be shown either way, its verdict is unknown.",
    ),
    (
        "Dot",
        "In a box plot, one suite. With over 40 suites in a row, only those beyond the whiskers are drawn.",
    ),
];

/// By a word of an approach's label.
const APPROACHES: [(&str, &str); 13] = [
    (
        "original",
        "The generator's own suite, which the other approaches start from.",
    ),
    (
        "rules",
        "Makes a suite readable by fixed rules, with no model.",
    ),
    (
        "guided",
        "Applies the rules, and asks a model only for names and comments.",
    ),
    (
        "repair",
        "Has a model rewrite each test, and tells it what the rewrite lost.",
    ),
    (
        "restore",
        "Keeps the rewritten tests that lost nothing, and puts the others back.",
    ),
    ("strengthen", "Adds assertions that kill more mutants."),
    ("grow", "Adds tests that kill more mutants."),
    (
        "prune",
        "Removes the tests that do not compile, fail or are flaky.",
    ),
    (
        "direct",
        "Asks a model for a suite, from the class's source alone.",
    ),
    ("rewrite", "Asks a model to rewrite the whole suite."),
    ("tests-only", "The model sees only the suite."),
    ("code-centric", "The model also sees the class's source."),
    (
        "summary-based",
        "The model also sees a summary of the class.",
    ),
];

pub fn section(frame: &Frame) -> String {
    let labels = frame.cells.iter().map(|it| &it.columns().approach);
    let steps: BTreeSet<_> = labels
        .flat_map(|it| sweep::entry_of(it).split('+'))
        .collect();
    let is_used = |(word, _): &&(&str, &str)| {
        let is_part = |step: &str| {
            step.strip_suffix(word)
                .or(step.strip_prefix(word))
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('-') || rest.ends_with('-'))
        };
        steps.iter().any(|step| is_part(step))
    };
    let entry = |(word, meaning): &(&str, &str)| format!("<dt>{word}</dt><dd>{meaning}</dd>\n");
    format!(
        "<section id=\"words\"><h2>Words in this report</h2>\n<dl>{}</dl>\n<h3>Approaches</h3>\n<dl>{}</dl>\n\
         <p class=\"note\">A + joins approaches that ran one after the other. Other names are the experiment's own.</p></section>\n",
        WORDS.iter().map(entry).collect::<String>(),
        APPROACHES
            .iter()
            .filter(is_used)
            .map(entry)
            .collect::<String>()
    )
}
