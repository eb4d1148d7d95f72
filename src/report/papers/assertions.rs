//! The tables and figures of a study of assertion models.

pub mod sample;

use anyhow::Result;

use crate::{
    analysis::asserts::scores::{Beam, Evaluated, FirstChoice},
    base::{row::Datum, stats, store::Output},
    report::{
        Table,
        record::assertions::Evaluation,
        render::{
            canvas::{GRID, PALETTE},
            item::{self, Item},
            plot::{self, Row},
        },
    },
};

/// A rarer assertion counts as `other`.
const TYPES: [&str; 8] = [
    "assertEquals",
    "assertTrue",
    "assertThat",
    "assertNotNull",
    "assertFalse",
    "assertNull",
    "assertArrayEquals",
    "assertSame",
];

/// Returns Table 1.
pub fn write(record: &Evaluation, results: &Output) -> Result<Table> {
    let table1 = by_beam(record);
    let table = |name, title, note, table: Table| Item::table(name, title, note, table);
    let items = [
        table(
            "table1",
            "Perfect predictions by beam size",
            "As in the paper, a test counts if one of the predictions has exactly the developer's tokens; unlike it, we map an abstract prediction back first. The interval is Wilson's at 95%, and times are for one core.",
            table1.clone(),
        ),
        table(
            "distinct",
            "Perfect first predictions, without duplicates after abstraction",
            "As for the paper's abstract model: without the tests that, once abstracted, repeat a training pair or another test.",
            without(record, record.abstract_duplicates.as_deref()),
        ),
        table(
            "novel",
            "Perfect first predictions, without near-duplicates of training pairs",
            "Without the tests whose tokens, with those of their focal method, have a Jaccard similarity of 0.8 or more to those of a training pair.",
            without(record, record.near_duplicates.as_deref()),
        ),
        table(
            "closeness",
            "How near the first prediction comes",
            "BLEU-4 is from 0 to 100, for each assertion, without smoothing. Edits are in tokens.",
            closeness(record),
        ),
        table(
            "types",
            "Perfect first predictions by the developer's assertion",
            "Share is of the tests with that assertion. The last two columns are the distributions that the paper's Table 2 compares.",
            types(record),
        ),
        table(
            "overlap",
            "Tests for which two models' first predictions are perfect",
            "",
            overlap(record),
        ),
        table(
            "copying",
            "Perfect first predictions that need the copy mechanism",
            "Those with a token outside the vocabulary. Share is of the perfect predictions, and the paper's figure is the share of tests.",
            copying(record),
        ),
        table(
            "vocabulary",
            "Assertions that a vocabulary can write",
            "Of the commonest tokens of the training pairs: alone, and with the tokens of the test and its focal method.",
            vocabulary(record),
        ),
    ];
    let ratings = sample::ratings(results.folder())?;
    let items = items.into_iter().chain([ratings]).chain(figures(record));
    let items: Vec<_> = items.flatten().collect();
    item::replace_report(item::files(&items)?, results).map(|()| table1)
}

fn share(part: usize, whole: usize) -> Datum {
    (whole > 0).then(|| part as f64 / whole as f64).into()
}

fn count(model: &Evaluated, holds: impl Fn(&FirstChoice) -> bool) -> usize {
    model
        .first_choices
        .iter()
        .filter(|choice| holds(choice))
        .count()
}

fn table(columns: &str, rows: impl Iterator<Item = Vec<Datum>>) -> Table {
    Table::with_rows(columns.split(' '), rows.collect())
}

fn by_beam(record: &Evaluation) -> Table {
    let tests = record.types.len();
    let row = |model: &Evaluated,
               &Beam {
                   width,
                   perfect,
                   seconds,
               }: &Beam| {
        let (low, high) = stats::wilson(perfect as u64, tests as u64).unzip();
        let milliseconds = seconds.map(|seconds| 1000.0 * seconds / tests as f64);
        let counts = [
            model.model.clone().into(),
            width.into(),
            tests.into(),
            perfect.into(),
            share(perfect, tests),
        ];
        counts
            .into_iter()
            .chain([low, high, milliseconds].map(Datum::from))
            .collect()
    };
    let rows = record
        .models
        .iter()
        .flat_map(|model| model.beams.iter().map(move |beam| row(model, beam)));
    table(
        "model beam tests perfect share share_low share_high milliseconds",
        rows,
    )
    .with_decimals(2, |name| name == "milliseconds")
}

/// Each model's perfect first predictions on the other tests. No rows if the `duplicates` are not known.
fn without(record: &Evaluation, duplicates: Option<&[usize]>) -> Table {
    let row = |model: &Evaluated| {
        let duplicates = duplicates?;
        let is_perfect = |index: &&usize| model.first_choices[**index].edits == 0;
        let tests = model.first_choices.len() - duplicates.len();
        let perfect =
            count(model, |it| it.edits == 0) - duplicates.iter().filter(is_perfect).count();
        Some(vec![
            model.model.clone().into(),
            duplicates.len().into(),
            tests.into(),
            perfect.into(),
            share(perfect, tests),
        ])
    };
    table(
        "model duplicates tests perfect share",
        record.models.iter().filter_map(row),
    )
}

fn imperfect_bleu(model: &Evaluated) -> Vec<f64> {
    model
        .first_choices
        .iter()
        .filter(|choice| choice.edits > 0)
        .map(|choice| choice.bleu)
        .collect()
}

fn closeness(record: &Evaluation) -> Table {
    let row = |model: &Evaluated| {
        let all = Vec::from_iter(model.first_choices.iter().map(|it| it.bleu));
        let imperfect = imperfect_bleu(model);
        let head = [
            all.len().into(),
            stats::mean(&all).into(),
            imperfect.len().into(),
            stats::mean(&imperfect).into(),
        ];
        let edits = [1, 2, 3].map(|edits| count(model, |choice| choice.edits == edits).into());
        [model.model.clone().into()]
            .into_iter()
            .chain(head)
            .chain(edits)
            .collect()
    };
    let columns =
        "model tests mean_bleu imperfect mean_bleu_of_imperfect one_edit two_edits three_edits";
    table(columns, record.models.iter().map(row)).with_decimals(2, |_| true)
}

fn types(record: &Evaluation) -> Table {
    let row = |model: &Evaluated, name: &str| {
        let is_of_it = |own: &str| own == name || name == "other" && !TYPES.contains(&own);
        let own: Vec<_> = record
            .types
            .iter()
            .zip(&model.first_choices)
            .filter(|(own, _)| is_of_it(own))
            .collect();
        let perfect = own.iter().filter(|(_, choice)| choice.edits == 0).count();
        let row = vec![
            model.model.clone().into(),
            name.into(),
            own.len().into(),
            perfect.into(),
            share(perfect, own.len()),
            share(own.len(), record.types.len()),
            share(perfect, count(model, |it| it.edits == 0)),
        ];
        (!own.is_empty()).then_some(row)
    };
    let rows = record.models.iter().flat_map(|model| {
        TYPES
            .iter()
            .chain(&["other"])
            .filter_map(move |name| row(model, name))
    });
    table(
        "model assertion tests perfect share share_of_tests share_of_perfect",
        rows,
    )
}

fn overlap(record: &Evaluation) -> Table {
    let row = |first: &Evaluated, second: &Evaluated| {
        let both = || {
            first
                .first_choices
                .iter()
                .zip(&second.first_choices)
                .map(|(a, b)| (a.edits == 0, b.edits == 0))
        };
        let cases = [(true, true), (true, false), (false, true), (false, false)];
        let counts = cases.map(|case| both().filter(|found| *found == case).count().into());
        [first.model.clone().into(), second.model.clone().into()]
            .into_iter()
            .chain(counts)
            .collect()
    };
    let all = record.models.iter().enumerate();
    let rows = all.flat_map(|(at, first)| {
        record.models[at + 1..]
            .iter()
            .map(move |second| row(first, second))
    });
    table("first second both only_first only_second neither", rows)
}

fn copying(record: &Evaluation) -> Table {
    let row = |model: &Evaluated| {
        let perfect = count(model, |it| it.edits == 0);
        let copied = count(model, |it| it.edits == 0 && it.needs_copying == Some(true));
        vec![
            model.model.clone().into(),
            perfect.into(),
            copied.into(),
            share(copied, perfect),
            record.types.len().into(),
            share(copied, record.types.len()),
        ]
    };
    let copiers = record
        .models
        .iter()
        .filter(|model| count(model, |it| it.needs_copying.is_some()) > 0);
    table(
        "model perfect need_copying share tests share_of_tests",
        copiers.map(row),
    )
}

fn vocabulary(record: &Evaluation) -> Table {
    let tests = record.types.len();
    let row = |&[size, alone, with_input]: &[usize; 3]| {
        vec![
            size.into(),
            tests.into(),
            alone.into(),
            share(alone, tests),
            with_input.into(),
            share(with_input, tests),
        ]
    };
    table(
        "vocabulary tests alone share_alone with_input share_with_input",
        record.coverage.iter().map(row),
    )
}

fn figures(record: &Evaluation) -> [Option<Item>; 2] {
    let rows = |values: fn(&Evaluated) -> Vec<f64>, count: &dyn Fn(&[f64]) -> String| {
        let row = |model: &Evaluated| {
            let values = values(model);
            let label = model.model.clone();
            Row {
                section: String::new(),
                count: count(&values),
                colour: PALETTE[0],
                label,
                values,
            }
        };
        Some(record.models.iter().map(row).collect::<Vec<_>>()).filter(|rows| !rows.is_empty())
    };
    let by_edits = |model: &Evaluated| {
        [0..=0, 1..=1, 2..=3, 4..=usize::MAX]
            .map(|bin| count(model, |it| bin.contains(&it.edits)) as f64)
            .into()
    };
    let parts = [
        ("Perfect", PALETTE[0]),
        ("1 edit", PALETTE[1]),
        ("2 or 3", PALETTE[2]),
        ("More", GRID),
    ];
    let edits = rows(by_edits, &|_| record.types.len().to_string());
    let edits = edits.map(|rows| {
        plot::bars(
            "Share of the tests (%)",
            &rows,
            &parts,
            true,
            "On the right: the number of tests.",
        )
    });
    let bleu = rows(imperfect_bleu, &|values| values.len().to_string());
    let bleu = bleu.map(|rows| {
        plot::boxes(
            "BLEU-4",
            &rows,
            Some((0.0, 100.0)),
            "On the right: the imperfect predictions.",
        )
    });
    [
        Item::figure("edits", "Tokens to edit in the first prediction", "", edits),
        Item::figure(
            "bleu",
            "BLEU-4 of the imperfect first predictions",
            "",
            bleu,
        ),
    ]
}
