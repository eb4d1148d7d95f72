//! Figure 1 and Tables VI to VIII of the C3 paper, with the share of all inputs that are readable beside them.

use indexmap::IndexMap;
use plotters::style::RGBColor;

use crate::{
    analysis::inputs::{StringKind, Tally},
    base::{row::Datum, stats},
    report::{
        frame::{Axis, Cell, Frame, Group, percent},
        render::{canvas::PALETTE, item::Item},
        tables::{figures::Layout, rows::Rows},
    },
};

const COLUMNS: &str = "type attempts suites parameters covered covered_share readable readable_share readable_of_all inputs readable_inputs_share covered_mean readable_mean";
const SHARES: &str = "Shares are percentages. As in the paper, covered share is of the parameters and readable share of the covered ones. We add readable of all parameters, and readable inputs of all inputs. Only suites that compile count.";
const STRING_KINDS: [(StringKind, &str, RGBColor); 6] = [
    (StringKind::Entity, "Real-world entity", PALETTE[0]),
    (StringKind::Words, "Words", PALETTE[3]),
    (StringKind::ClassName, "Class name", PALETTE[2]),
    (StringKind::Structured, "JSON, XML or UUID", PALETTE[5]),
    (StringKind::Blank, "Blank", RGBColor(200, 200, 200)),
    (StringKind::Other, "Random or other", PALETTE[1]),
];

pub fn all(frame: &Frame, groups: &[Group]) -> Vec<Item> {
    let has = |name: &str| {
        frame
            .cells
            .iter()
            .any(|cell| cell.record.metrics.contains_key(name))
    };
    if !has("string_parameters") {
        return Vec::new();
    }
    let (prefix, which) = if has("confirmed_string_parameters") {
        ("confirmed_", "Over the contexts that the labels confirm.")
    } else {
        (
            "",
            "Over all mined contexts, since the experiment has no labels.",
        )
    };
    let by_project = frame.axes(&[Axis::Project, Axis::Generator, Axis::Approach, Axis::Model]);
    let projects = Rows {
        groups: &frame.groups(&by_project),
        axes: by_project,
    };
    let totals = Rows {
        axes: frame.treatment(),
        groups,
    };
    let table = |rows: &Rows, prefix: &str, first_only: bool| {
        let table = rows.table(COLUMNS, 2, |group| {
            ["string", "number"]
                .iter()
                .filter_map(|kind| row(group, prefix, kind, first_only))
                .collect()
        });
        table.with_columns(|name| !first_only || !name.ends_with("_mean"))
    };
    let with_totals = |first_only| {
        let mut all = table(&projects, prefix, first_only);
        let mut total = table(&totals, prefix, first_only);
        let at = frame.axes(&[]).len();
        total.rows.iter_mut().for_each(|row| {
            row[at] = format!("all of {}", row[at].text().unwrap_or_default()).into()
        });
        all.rows.extend(total.rows);
        all
    };
    let items = [
        string_kinds(frame, groups),
        Item::table(
            "c3_table6",
            "Readable inputs, first repeat",
            &format!("{which} {SHARES}"),
            with_totals(true),
        ),
        Item::table(
            "c3_table7",
            "Readable inputs over all mined contexts, first repeat",
            SHARES,
            table(&totals, "", true),
        ),
        Item::table(
            "c3_table8",
            "Readable inputs, all repeats",
            &format!(
                "{which} The means over repeats are the paper's figures; the other counts are sums. {SHARES}"
            ),
            with_totals(false),
        ),
    ];
    items.into_iter().flatten().collect()
}

fn string_kinds(frame: &Frame, groups: &[Group]) -> Option<Item> {
    let canvas = Layout::new(groups, &frame.treatment()).shares(
        &STRING_KINDS.map(|(kind, label, colour)| (kind.column(), label, colour)),
        "String inputs (%)",
        "At the right: string inputs.",
    );
    let note = "Every string literal that is not an expected value or a message, in the suites that parse. Patterns and word lists tell the kinds apart. The paper's Figure 1 shows examples of them, and no counts.";
    Item::figure(
        "c3_figure1",
        "The kinds of string that suites use as inputs",
        note,
        canvas,
    )
}

/// `None` where suites were measured and there is no such parameter.
fn row(group: &Group, prefix: &str, kind: &str, first_only: bool) -> Option<Vec<Datum>> {
    let attempts: Vec<_> = group
        .attempts
        .iter()
        .filter(|cell| !first_only || cell.columns().repeat == 1)
        .collect();
    let counts = |cell: &&&Cell| {
        let counts = Tally::NAMES
            .iter()
            .map(|name| Some(cell.value(&format!("{prefix}{kind}_{name}"))? as u64));
        if cell.columns().compiles == Some(true) {
            counts.collect::<Option<Vec<_>>>()
        } else {
            None
        }
    };
    let measured: Vec<_> = attempts.iter().filter_map(counts).collect();
    let [parameters, covered, readable, inputs, readable_inputs] =
        [0, 1, 2, 3, 4].map(|at| measured.iter().map(|it| it[at]).reduce(|a, b| a + b));
    let mut row = vec![
        kind.into(),
        attempts.len().into(),
        measured.len().into(),
        parameters.into(),
        covered.into(),
        percent(covered, parameters),
    ];
    row.extend([
        readable.into(),
        percent(readable, covered),
        percent(readable, parameters),
        inputs.into(),
        percent(readable_inputs, inputs),
    ]);
    for name in ["covered", "readable"] {
        row.push(mean_over_repeats(group, &format!("{prefix}{kind}_{name}")).into());
    }
    (parameters != Some(0)).then_some(row)
}

/// The sum of each class's mean over its suites that compile.
fn mean_over_repeats(group: &Group, measure: &str) -> Option<f64> {
    let mut by_class = IndexMap::<_, Vec<f64>>::new();
    for cell in &group.attempts {
        let it = cell.columns();
        if it.compiles == Some(true) {
            let values = by_class.entry((&it.project, &it.class)).or_default();
            values.extend(cell.value(measure));
        }
    }
    let means = by_class.values().filter_map(|values| stats::mean(values));
    means.reduce(|sum, mean| sum + mean)
}
