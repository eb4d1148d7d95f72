//! The survey of the C3 paper: which of two tests is more readable? Its key, and Tables IX and X
//! and Figure 8.

use std::{cmp::Ordering, collections::BTreeMap, path::Path};

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;

use super::{KEY, age::Age, returned_in};
use crate::{
    base::{
        row::Datum,
        sheet::{Sheet, SheetRow},
        stats,
        text::Encoding,
    },
    report::{
        Table,
        frame::percent,
        render::{
            canvas::PALETTE,
            item::Item,
            plot::{self, Row},
        },
        tables::rows::summary,
    },
};

pub const FOLDER: &str = "survey";
pub const FORMAT: u64 = 1;
/// `manual_is` is the letter of the developer's test.
pub const KEY_COLUMNS: [&str; 9] = [
    "format",
    "study",
    "evaluator",
    "task",
    "pair",
    "group",
    "manual_is",
    "manual",
    "automated",
];
/// The groups of pairs: C3 finds the developer's inputs more readable, or finds no difference.
pub const GROUPS: [&str; 2] = ["c3_diff", "c3_equal"];
pub const PROFILE: [&str; 2] = ["job", "experience"];
pub const CHOICE: &str = "preferred";
pub const NEITHER: &str = "neither";
const SIDES: [&str; 3] = ["manual", "automated", "no_difference"];
/// Landis and Koch's bound, as in the paper.
const SUBSTANTIAL: f64 = 0.61;

#[derive(Default)]
struct Participant {
    profile: [Option<String>; 2],
    /// By group and pair, one of [`SIDES`].
    choices: BTreeMap<(String, u64), &'static str>,
    /// The row that gave each choice.
    places: BTreeMap<(String, u64), (String, Age)>,
}

pub fn items_of(results: &Path, encoding: &Encoding) -> Result<Vec<Item>> {
    let folder = results.join(FOLDER);
    if !folder.join(KEY).exists() {
        return Ok(Vec::new());
    }
    let key = Sheet::read(&folder.join(KEY), &KEY_COLUMNS)?;
    let mut participants = BTreeMap::<_, Participant>::new();
    for file in returned_in(&folder)? {
        for row in Sheet::read_in(encoding, &file, &["evaluator", "task", CHOICE])?.rows() {
            participants
                .entry(row.require("evaluator")?.to_lowercase())
                .or_default()
                .add(row, &key, Age::of(&file, row))?;
        }
    }
    let participants: Vec<_> = participants
        .into_values()
        .filter(|it| !it.choices.is_empty())
        .collect();
    Ok(if participants.is_empty() {
        Vec::new()
    } else {
        [profiles(&participants), choices(&participants)]
            .into_iter()
            .chain(agreement(&participants))
            .flatten()
            .collect()
    })
}

impl Participant {
    fn add(&mut self, row: SheetRow, key: &Sheet, age: Age) -> Result<()> {
        let is_same = |entry: &SheetRow, column| {
            row.get(column).is_none_or(|own| {
                entry
                    .get(column)
                    .is_some_and(|it| it.eq_ignore_ascii_case(own))
            })
        };
        let task = row.count("task")?;
        let entry = key.rows().find(|entry| {
            is_same(entry, "study")
                && is_same(entry, "evaluator")
                && entry.count("task").is_ok_and(|it| it == task)
        });
        let entry = entry.with_context(|| format!("{}: the survey's key has no such task\nhint: leave `study`, `evaluator` and `task` as the page wrote them", row.place()))?;
        ensure!(
            entry.count("format")? == Some(FORMAT),
            "{} has another format\nhint: upgrade suitelab",
            entry.place()
        );
        for (kept, column) in self.profile.iter_mut().zip(PROFILE) {
            *kept = row.get(column).map(String::from).or(kept.take());
        }
        let side = match row.get(CHOICE).map(str::to_lowercase).as_deref() {
            None => return Ok(()),
            Some(NEITHER) => SIDES[2],
            Some(letter @ ("a" | "b")) => {
                SIDES[usize::from(!entry.require("manual_is")?.eq_ignore_ascii_case(letter))]
            }
            Some(other) => bail!(
                "{}: `{CHOICE}` is `{other}`\nhint: write A, B or {NEITHER}",
                row.place()
            ),
        };
        let pair = (
            entry.require("group")?.to_owned(),
            entry.count("pair")?.unwrap_or(0),
        );
        let earlier = self.choices.entry(pair.clone()).or_insert(side);
        let (earlier_place, known) = self
            .places
            .entry(pair)
            .or_insert_with(|| (row.place(), age.clone()));
        match age.order(known) {
            Ordering::Greater => (*earlier, *earlier_place, *known) = (side, row.place(), age),
            Ordering::Less => {}
            Ordering::Equal => ensure!(
                *earlier == side,
                "{earlier_place} and {}: this task was answered differently\nhint: remove the older file",
                row.place()
            ),
        }
        Ok(())
    }
}

fn profiles(participants: &[Participant]) -> Option<Item> {
    let mut counts = IndexMap::<_, u64>::new();
    for (at, question) in PROFILE.iter().enumerate() {
        participants.iter().for_each(|it| {
            *counts
                .entry((*question, it.profile[at].as_deref()))
                .or_default() += 1
        });
    }
    let rows = counts
        .into_iter()
        .map(|((question, answer), count)| vec![question.into(), answer.into(), count.into()])
        .collect();
    Item::table(
        "c3_table9",
        "The participants",
        "Those who answered at least one task.",
        Table::with_rows(["question", "answer", "participants"], rows),
    )
}

fn choices(participants: &[Participant]) -> Option<Item> {
    let mut table = Table::new(
        ["group"]
            .into_iter()
            .chain(SIDES)
            .chain(["total", "manual_share"]),
        1,
    );
    for group in GROUPS {
        let all = || {
            participants
                .iter()
                .flat_map(|it| &it.choices)
                .filter(|((own, _), _)| own == group)
        };
        let counts = SIDES.map(|side| all().filter(|(_, chosen)| **chosen == side).count() as u64);
        let total = all().count() as u64;
        table.rows.push(
            [
                &[group.into()][..],
                &counts.map(Datum::from),
                &[total.into(), percent(counts[0], total)],
            ]
            .concat(),
        );
    }
    Item::table(
        "c3_table10",
        "Which test participants found more readable",
        "In the first group C3 prefers the developer's test. The share is a percentage.",
        table,
    )
}

fn agreement(participants: &[Participant]) -> [Option<Item>; 2] {
    let couples = || {
        participants
            .iter()
            .enumerate()
            .flat_map(|(at, one)| participants[..at].iter().map(move |other| (one, other)))
    };
    let rows: Vec<_> = GROUPS
        .iter()
        .zip(PALETTE)
        .map(|(&group, colour)| {
            let kappa = |(one, other): (&Participant, &Participant)| {
                let own = one.choices.iter().filter(|((own, _), _)| own == group);
                stats::kappa(
                    &own.filter_map(|(pair, side)| Some((*side, *other.choices.get(pair)?)))
                        .collect::<Vec<_>>(),
                )
            };
            let values: Vec<_> = couples().filter_map(kappa).collect();
            Row {
                section: String::new(),
                label: group.into(),
                count: format!("{}/{}", values.len(), couples().count()),
                colour,
                values,
            }
        })
        .collect();
    let mut table = Table::new(
        "group couples defined min q1 median mean q3 max substantial".split(' '),
        3,
    );
    table.rows.extend(rows.iter().map(|row| {
        let substantial = row
            .values
            .iter()
            .filter(|&&kappa| kappa >= SUBSTANTIAL)
            .count();
        [
            vec![row.label.as_str().into(), couples().count().into()],
            summary(&row.values),
            vec![substantial.into()],
        ]
        .concat()
    }));
    let note = "Cohen's kappa of every two participants. It is undefined where both gave one and the same answer throughout. Substantial is 0.61 or more.";
    let canvas = rows.iter().any(|row| !row.values.is_empty()).then(|| {
        plot::boxes(
            "Cohen's kappa",
            &rows,
            Some((-1.0, 1.0)),
            "At the right: couples with a value / all.",
        )
    });
    [
        Item::table(
            "c3_agreement",
            "Agreement between participants",
            note,
            table,
        ),
        Item::figure("c3_figure8", "Agreement between participants", note, canvas),
    ]
}
