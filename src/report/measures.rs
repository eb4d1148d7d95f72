//! The numbers that a table or figure can name: a record's columns, its static measures, and a few
//! made from them.
//!
//! Similarity counts only for suites that compile, as in the paper.

use std::{collections::HashMap, sync::LazyLock};

use strum::VariantArray;

use crate::{
    analysis::{inputs::StringKind, measures},
    base::row::{Datum, Kind, Row},
    methods::approach,
    report::record::{Columns, Detection, ORIGINAL, Record, Status},
};

pub const SIMILARITY: [&str; 6] = [
    "meteor",
    "rouge_l",
    "codebleu",
    "ctses_avg",
    "ctses_1",
    "ctses_2",
];
pub const ERROR_KINDS: [&str; 4] = [
    "errors_cannot_find_symbol",
    "errors_incompatible_types",
    "errors_package_does_not_exist",
    "errors_other",
];
const INPUTS: &str = "string_parameters string_covered string_readable string_inputs string_readable_inputs \
    number_parameters number_covered number_readable number_inputs number_readable_inputs";

type Derived = (&'static str, fn(&Columns, &Around) -> Option<f64>);

/// What the other cells of an experiment tell about one cell.
pub struct Around<'a> {
    /// The cell whose suite this one rewrote.
    pub original: Option<&'a Columns>,
    /// Whether a suite that ran would have a line coverage, and a mutation score.
    pub class_has_lines: bool,
    pub class_has_mutants: bool,
    pub class_has_a_bug: bool,
}

const DERIVED: [Derived; 8] = [
    ("passed", |cell, _| {
        Some(f64::from(u8::from(cell.status == Status::Ok)))
    }),
    ("preserved", |cell, _| {
        let verdict = cell.verdict.as_deref().filter(|it| *it != "unknown")?;
        Some(f64::from(u8::from(verdict == "preserved")))
    }),
    ("bug_detected", |cell, _| bug_detected(cell)),
    ("bug_detected_of_all", |cell, around| {
        let meets_a_bug = around.class_has_a_bug && cell.full_repeat != Some(false);
        or_zero(bug_detected(cell), cell, meets_a_bug)
    }),
    ("tests_preserved_share", |cell, _| {
        share(tests_preserved(cell))
    }),
    ("kills_kept_share", |cell, around| {
        share(kills_kept(cell, around.original?))
    }),
    ("line_coverage_of_all", |cell, around| {
        or_zero(cell.line_coverage, cell, around.class_has_lines)
    }),
    ("mutation_score_of_all", |cell, around| {
        let meets_mutants = around.class_has_mutants && cell.full_repeat != Some(false);
        or_zero(cell.mutation_score, cell, meets_mutants)
    }),
];

/// Where each numeric column and each derived measure stands in [`Values`].
static PLACES: LazyLock<HashMap<&str, usize>> = LazyLock::new(|| {
    let columns = Columns::schema()
        .into_iter()
        .map(|(name, kind)| (kind != Kind::Text).then_some(name));
    let names = columns.chain(DERIVED.map(|(name, _)| Some(name)));
    names
        .enumerate()
        .filter_map(|(place, name)| Some((name?, place)))
        .collect()
});

pub struct Values(Vec<Option<f64>>);

impl Values {
    pub fn of(record: &Record, around: &Around) -> Self {
        let derived = DERIVED.map(|(_, derive)| derive(&record.columns, around));
        Self(
            record
                .columns
                .data()
                .iter()
                .map(number)
                .chain(derived)
                .collect(),
        )
    }

    pub fn get(&self, record: &Record, name: &str) -> Option<f64> {
        let is_similarity = SIMILARITY.contains(&name)
            || name.starts_with("cosine_")
            || name.starts_with("codebleu");
        if is_similarity && record.columns.compiles != Some(true) {
            return None;
        }
        let Some(&place) = PLACES.get(name) else {
            return record.metrics.get(name).and_then(number);
        };
        match name.strip_prefix("all_tests_") {
            // A record of format 1 may lack it. Where every test passed, the two are one.
            Some(of_passing_tests) if self.0[place].is_none() && all_passed(&record.columns) => {
                self.get(record, of_passing_tests)
            }
            _ => self.0[place],
        }
    }
}

fn bug_detected(cell: &Columns) -> Option<f64> {
    let is_detected = *cell.bug_detection.as_ref()? == Detection::Detected.to_string();
    Some(f64::from(u8::from(is_detected)))
}

/// A suite with no passing test achieves nothing. Leaving it out would flatter a generator whose
/// suites rarely compile.
fn or_zero(value: Option<f64>, cell: &Columns, could_have_one: bool) -> Option<f64> {
    let has_passing_test = cell.tests_passed > Some(0);
    if value.is_none() && could_have_one && !has_passing_test {
        Some(0.0)
    } else {
        value
    }
}

/// All but the cosines, which are called after an experiment's encoders.
pub fn names() -> Vec<&'static str> {
    let mut names: Vec<_> = PLACES.keys().copied().chain(INPUTS.split(' ')).collect();
    names.extend(
        measures::STATIC
            .iter()
            .flat_map(|(_, measure)| (measure.columns)()),
    );
    names.extend(StringKind::VARIANTS.iter().map(|kind| kind.column()));
    names.push("random_strings");
    names.extend(approach::columns());
    names.sort();
    names.dedup();
    names
}

pub fn is_prefix_of_a_column(prefix: &str) -> bool {
    let fixed = Columns::schema().into_iter().map(|(name, _)| name);
    fixed
        .chain(names())
        .chain(["cosine_"])
        .any(|name| name.starts_with(prefix))
}

/// Whether it lies from 0 to 1, and is better read as a percentage.
pub fn is_share(name: &str) -> bool {
    [
        "_coverage",
        "_share",
        "_of_all",
        "mutation_score",
        "observation_score",
    ]
    .iter()
    .any(|end| name.ends_with(end))
        || ["passed", "preserved", "bug_detected", "parses", "compiles"].contains(&name)
}

/// How many of the original's passing tests have a counterpart that lost nothing, and of how many.
pub fn tests_preserved(cell: &Columns) -> Option<(u64, u64)> {
    let counts = (
        cell.tests_preserved?,
        cell.tests_preserved? + cell.tests_not_preserved?,
    );
    // Such a verdict does not say which tests it is unsure of.
    (cell.verdict.as_deref() != Some("unknown")).then_some(counts)
}

/// How many of the original's kills the suite kept, and of how many. A suite that does not run
/// keeps none.
pub fn kills_kept(cell: &Columns, original: &Columns) -> Option<(u64, u64)> {
    let kills = original.mutants_killed? + original.mutants_timed_out?;
    let lost = if cell.proof.as_deref() == Some("tests") {
        kills
    } else {
        cell.kills_lost?
    };
    (cell.approach != ORIGINAL).then_some((kills.saturating_sub(lost), kills))
}

fn all_passed(cell: &Columns) -> bool {
    cell.status == Status::Ok && cell.tests_skipped == Some(0)
}

fn share(counts: Option<(u64, u64)>) -> Option<f64> {
    counts
        .filter(|&(_, whole)| whole > 0)
        .map(|(part, whole)| part as f64 / whole as f64)
}

fn number(datum: &Datum) -> Option<f64> {
    match *datum {
        Datum::Flag(flag) => Some(f64::from(u8::from(flag))),
        _ => datum.number(),
    }
}
