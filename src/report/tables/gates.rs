//! The rewrites that TestHumanizer's checks would accept, beside our verdict on them.

use super::rows::Rows;
use crate::{
    base::row::Datum,
    report::{
        frame::{Cell, Frame, percent},
        record::Status,
        render::item::Item,
    },
};

/// The paper's threshold.
const LEAST_CTSES: f64 = 0.5;
/// Those of its Figures 6 to 8, in which failing tests count.
const COVERAGES: [&str; 3] = [
    "all_tests_instruction_coverage",
    "all_tests_line_coverage",
    "all_tests_method_coverage",
];
const COLUMNS: &str = "judged compile similar accepted preserved unknown not_preserved not_preserved_of_accepted all_pass_but_weaker";
const NOTE: &str = "Judged are the rewrites that have a verdict, of originals that have a passing test. \
    Each gate takes what the one before has left: the suites that compile, those with a CTSES of 0.5 or more (similar), \
    and those whose instruction, line and method coverage, with failing tests, is no lower than the original's (accepted). \
    The verdicts are those of the accepted suites, and the rate is a percentage. \
    The last column counts the accepted suites that are not preserved though all their tests pass.";

pub fn item(frame: &Frame, rows: &Rows) -> Option<Item> {
    let table = rows.table(COLUMNS, 2, |group| {
        if group.values("ctses_avg").is_empty() {
            return Vec::new();
        }
        let with_original = |cell: &&'_ Cell| cell.original.map(|at| &frame.cells[at]);
        let pairs = group.attempts.iter();
        let mut pairs = Vec::from_iter(pairs.filter_map(|it| Some((*it, with_original(it)?))));
        let mut row: Vec<Datum> = Vec::new();
        for gate in [is_judged, compiles, is_similar, covers_as_much] {
            pairs.retain(|(rewrite, original)| gate(rewrite, original));
            row.push(pairs.len().into());
        }
        let with_verdict = |verdict| {
            let accepted = pairs.iter().map(|(rewrite, _)| rewrite.columns());
            accepted.filter(move |cell| cell.verdict.as_deref() == Some(verdict))
        };
        let weaker = || with_verdict("not_preserved");
        row.extend([
            with_verdict("preserved").count().into(),
            with_verdict("unknown").count().into(),
            weaker().count().into(),
            percent(weaker().count() as u64, pairs.len() as u64),
            weaker().filter(|it| it.status == Status::Ok).count().into(),
        ]);
        if group.count(|cell| cell.verdict.is_some()) > 0 {
            vec![row]
        } else {
            Vec::new()
        }
    });
    Item::table("gates", "The paper's gates beside the verdict", NOTE, table)
}

fn is_judged(rewrite: &Cell, original: &Cell) -> bool {
    rewrite.columns().verdict.is_some() && original.columns().tests_passed > Some(0)
}

fn compiles(rewrite: &Cell, _: &Cell) -> bool {
    rewrite.columns().compiles == Some(true)
}

fn is_similar(rewrite: &Cell, _: &Cell) -> bool {
    rewrite.value("ctses_avg") >= Some(LEAST_CTSES)
}

fn covers_as_much(rewrite: &Cell, original: &Cell) -> bool {
    let is_kept = |coverage: &&str| rewrite.value(coverage) >= original.value(coverage);
    COVERAGES.iter().all(is_kept)
}
