//! Tables II to V and Figure 6 of the C3 paper: a miner against raters' labels.

use std::collections::HashSet;

use anyhow::Result;
use indexmap::IndexMap;

use crate::{
    analysis::inputs::{Kind, MISC},
    base::{row::Datum, stats, store::Output},
    report::{
        Table,
        frame::percent,
        render::{
            canvas::PALETTE,
            item::{self, Item},
            plot::{self, Row},
        },
    },
};

pub struct Scored<'a> {
    pub category: &'a str,
    pub project: &'a str,
    pub class: &'a str,
    pub kind: Kind,
    pub label: &'a str,
    /// MISC too where the miner gave no answer.
    pub mined: &'a str,
}

impl Scored<'_> {
    fn is_hit(&self) -> bool {
        self.mined != MISC && self.mined == self.label
    }
}

/// Returns the table of accuracy.
pub fn score(all: &[Scored], folder: Option<&Output>) -> Result<Table> {
    let accuracy = accuracy(all);
    let note = "Percentages, with 95% Wilson intervals. As in the paper, a wrong context for a parameter that has another is only a false positive; strict recall counts it as missed too.";
    let items = [
        Item::table(
            "c3_table2",
            "The labelled code",
            "By category.",
            grouped(
                all,
                "category",
                |it| it.category,
                "projects classes",
                |own| {
                    vec![
                        own.iter()
                            .map(|it| it.project)
                            .collect::<HashSet<_>>()
                            .len()
                            .into(),
                        classes(own),
                    ]
                },
            ),
        ),
        Item::table("c3_table3", "The miner's accuracy", note, accuracy.clone()),
        Item::table(
            "c3_table4",
            "Parameters with a context",
            "By the labels. The share is a percentage.",
            grouped(
                all,
                "category",
                |it| it.category,
                "with_context parameters share",
                |own| {
                    let with_context = count(own, |it| it.label != MISC);
                    vec![
                        with_context.into(),
                        own.len().into(),
                        percent(with_context, own.len() as u64),
                    ]
                },
            ),
        ),
        Item::table(
            "c3_table5",
            "Mined contexts by project",
            "True ones are those that the labels confirm.",
            grouped(
                all,
                "project",
                |it| it.project,
                "classes contexts strings numbers true_contexts true_strings true_numbers",
                |own| {
                    let by_kind = |wanted: fn(&Scored) -> bool| {
                        let [strings, numbers] = [Kind::String, Kind::Number]
                            .map(|kind| count(own, |it| it.kind == kind && wanted(it)));
                        [strings + numbers, strings, numbers].map(Datum::from)
                    };
                    [
                        &[classes(own)][..],
                        &by_kind(|it| it.mined != MISC),
                        &by_kind(|it| it.is_hit()),
                    ]
                    .concat()
                },
            ),
        ),
        proportions(all),
    ];
    folder
        .map(|folder| item::write_apart(&items.into_iter().flatten().collect::<Vec<_>>(), folder))
        .transpose()?;
    Ok(accuracy)
}

fn accuracy(all: &[Scored]) -> Table {
    let all: Vec<_> = all.iter().collect();
    let hits = count(&all, |it| it.is_hit());
    let claimed = count(&all, |it| it.mined != MISC);
    let missed = count(&all, |it| it.mined == MISC && it.label != MISC);
    let due = count(&all, |it| it.label != MISC);
    let rate = |name: &str, part: u64, whole: u64| {
        let (low, high) = stats::wilson(part, whole)
            .map(|(low, high)| (100.0 * low, 100.0 * high))
            .unzip();
        vec![
            name.into(),
            part.into(),
            whole.into(),
            percent(part, whole),
            low.into(),
            high.into(),
        ]
    };
    let total = all.len() as u64;
    let mut table = Table::new(["measure", "count", "of", "percent", "low", "high"], 1);
    let counts = [
        ("true_positive", hits),
        ("false_positive", claimed - hits),
        ("false_negative", missed),
        ("true_negative", total - claimed - missed),
    ];
    table
        .rows
        .extend(counts.map(|(name, count)| rate(name, count, total)));
    table.rows.extend([
        rate("precision", hits, claimed),
        rate("recall", hits, hits + missed),
        rate("strict_recall", hits, due),
    ]);
    table.rows.push(
        [
            vec![
                "f1".into(),
                Datum::Missing,
                Datum::Missing,
                percent(2 * hits, claimed + hits + missed),
            ],
            vec![Datum::Missing; 2],
        ]
        .concat(),
    );
    table
}

fn grouped<'a>(
    all: &'a [Scored],
    by: &str,
    key: fn(&Scored<'a>) -> &'a str,
    columns: &str,
    row: impl Fn(&[&Scored]) -> Vec<Datum>,
) -> Table {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    all.iter()
        .for_each(|it| groups.entry(key(it)).or_default().push(it));
    let mut table = Table::new([by].into_iter().chain(columns.split(' ')), 1);
    let groups = groups
        .into_iter()
        .filter(|(name, _)| !name.is_empty())
        .chain([("total", all.iter().collect())]);
    table
        .rows
        .extend(groups.map(|(name, own)| [vec![name.into()], row(&own)].concat()));
    table
}

fn proportions(all: &[Scored]) -> Option<Item> {
    let mut counts = IndexMap::<_, f64>::new();
    all.iter()
        .filter(|it| it.label != MISC)
        .for_each(|it| *counts.entry(it.label).or_default() += 1.0);
    counts.sort_by(|_, a, _, b| b.total_cmp(a));
    let total: f64 = counts.values().sum();
    let row = |(label, count): (&&str, &f64)| Row {
        section: String::new(),
        label: label.to_string(),
        count: format!("{:.1}%", 100.0 * count / total),
        colour: PALETTE[0],
        values: vec![*count],
    };
    let rows: Vec<_> = counts.iter().map(row).collect();
    let legend = format!("At the right: the share of all {total} with a context.");
    let canvas = (!rows.is_empty()).then(|| {
        plot::bars(
            "Parameters",
            &rows,
            &[("Labelled with this context", PALETTE[0])],
            false,
            &legend,
        )
    });
    Item::figure(
        "c3_figure6",
        "How often each context occurs",
        "By the labels.",
        canvas,
    )
}

fn count(all: &[&Scored], holds: impl Fn(&Scored) -> bool) -> u64 {
    all.iter().filter(|it| holds(it)).count() as u64
}

fn classes(own: &[&Scored]) -> Datum {
    own.iter()
        .map(|it| (it.project, it.class))
        .collect::<HashSet<_>>()
        .len()
        .into()
}
