//! Tables 1 and 2 and Figure 3 of the test-method study.

use anyhow::Result;

use super::{
    Table,
    canvas::{Canvas, GRID, HPos, PALETTE},
    item::{Body, Item},
};
use crate::{
    base::{
        row::{Datum, Row},
        stats,
        store::{Output, OutputFile, files},
        terminal,
    },
    java::words,
    report::record::study::{Overview, SMELLS, Studied, TestMethod},
};

type Metric = (&'static str, fn(&TestMethod) -> Option<f64>);

const METRICS: [Metric; 8] = [
    ("code_lines", |method| Some(method.code_lines as f64)),
    ("bad_asserts", |method| Some(method.bad_asserts as f64)),
    ("exceptions", |method| Some(method.exceptions as f64)),
    ("magic_numbers", |method| Some(method.magic_numbers as f64)),
    ("contributors", |method| Some(method.contributors? as f64)),
    ("modifications", |method| Some(method.modifications? as f64)),
    ("expertise", |method| method.expertise),
    ("score", |method| Some(method.score)),
];
const OVERVIEW_NOTE: &str = "As in the paper, test runs are runs of one test on one mutant. Tests that fail are left out and counted, where the paper discards their project.";
const COMPARISON_NOTE: &str = "As in the paper: medians of three groups, and the best against the worst by a two-sided Mann-Whitney test and Cohen's d. The p-values are not corrected for the number of metrics.";
const PREVALENCE_NOTE: &str = "As in the paper, the share is of the best and the worst methods that have the smell. The rules are suitelab's, where the paper's are tsDetect's.";
const GROUP_NAMES: [&str; 3] = ["best", "random", "worst"];

/// The best, a random and the worst methods of all repositories together.
pub struct Groups<'a>([Vec<&'a TestMethod>; 3]);

impl<'a> Groups<'a> {
    pub fn draw(records: &'a [Studied], wanted: usize, seed: u64) -> Self {
        let shuffled = |purpose: &str| {
            let mut methods: Vec<_> = records.iter().flat_map(|record| &record.methods).collect();
            // By a hash, so that a draw is the same in every release.
            methods.sort_by_cached_key(|method| {
                files::digest(format!(
                    "{purpose}/{seed}/{}/{}",
                    method.project, method.test
                ))
            });
            methods
        };
        let mut ranked = shuffled("ties");
        ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
        let size = wanted.min(ranked.len() / 2);
        if size < wanted && !ranked.is_empty() {
            terminal::warn(format!(
                "{} methods are selected, so each group has {size}, not {wanted}",
                ranked.len()
            ));
        }
        Self([
            ranked[..size].to_vec(),
            shuffled("random")[..size].to_vec(),
            ranked[ranked.len() - size..].to_vec(),
        ])
    }

    fn with_smell(&self, smell: &str) -> [u64; 3] {
        let has_it = |method: &&&TestMethod| method.smells.split(' ').any(|own| own == smell);
        self.0
            .each_ref()
            .map(|group| group.iter().filter(has_it).count() as u64)
    }
}

/// Returns Tables 1 and 2.
pub fn write(records: &[Studied], groups: &Groups, results: &Output) -> Result<[Table; 2]> {
    let names = |schema: Vec<(&'static str, _)>| schema.into_iter().map(|(name, _)| name);
    let with_groups = |method: &TestMethod| {
        let flags = groups.0.iter().map(|group| {
            group
                .iter()
                .any(|member| std::ptr::eq(*member, method))
                .into()
        });
        method.data().into_iter().chain(flags).collect()
    };
    let methods = records
        .iter()
        .flat_map(|record| &record.methods)
        .map(with_groups)
        .collect();
    let methods = Table::with_rows(names(TestMethod::schema()).chain(GROUP_NAMES), methods);
    let mut files: Vec<OutputFile> = vec![("methods.csv".into(), methods.to_csv()?.into())];

    let overview = Table::with_rows(
        names(Overview::schema()),
        records
            .iter()
            .map(|record| record.overview.data())
            .collect(),
    );
    let comparison = comparison(groups);
    let tables = [
        (
            "table1",
            "The repositories",
            OVERVIEW_NOTE,
            overview.clone(),
        ),
        (
            "table2",
            "The best and the worst test methods",
            COMPARISON_NOTE,
            comparison.clone(),
        ),
        (
            "figure3",
            "Methods with each smell",
            PREVALENCE_NOTE,
            prevalence(groups),
        ),
    ];
    for (name, title, note, table) in tables {
        files.extend(Item::new(name, title, note, Body::Table(table)).files()?);
    }
    files.extend(
        draw_prevalence(groups)
            .forms()?
            .map(|(ending, bytes)| (format!("figures/figure3.{ending}"), bytes)),
    );
    results.write(&files)?;
    Ok([overview, comparison])
}

fn comparison(groups: &Groups) -> Table {
    let row = |(name, metric): Metric| {
        let values = groups.0.each_ref().map(|group| {
            group
                .iter()
                .filter_map(|method| metric(method))
                .collect::<Vec<_>>()
        });
        let [best, _, worst] = &values;
        let d = stats::cohens_d(best, worst);
        let mut row = vec![name.into(), best.len().into(), worst.len().into()];
        row.extend(
            values
                .iter()
                .map(|values| Datum::from(stats::quantile(values, 0.5))),
        );
        row.extend(
            [
                stats::mean(best),
                stats::mean(worst),
                stats::mann_whitney(best, worst).map(|(_, p)| p),
                d,
            ]
            .map(Datum::from),
        );
        row.push(d.map(stats::magnitude).into());
        row
    };
    let columns = "metric n_best n_worst median_best median_random median_worst mean_best mean_worst p_value cohens_d effect";
    Table::with_rows(columns.split(' '), METRICS.map(row).into())
}

fn prevalence(groups: &Groups) -> Table {
    let row = |smell: &str| {
        let [best, random, worst] = groups.with_smell(smell);
        vec![
            smell.into(),
            best.into(),
            random.into(),
            worst.into(),
            share(worst, best + worst).into(),
        ]
    };
    Table::with_rows(
        ["smell", "best", "random", "worst", "share_in_worst"],
        SMELLS.map(row).into(),
    )
}

fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

fn draw_prevalence(groups: &Groups) -> Canvas {
    const WIDTH: i32 = 360;
    const ROW: i32 = 28;
    const TOP: i32 = 44;
    let mut canvas = Canvas::new(0, 0);
    let mut rows = SMELLS.map(|smell| {
        (
            words::capitalised(&smell.replace('_', " ")),
            groups.with_smell(smell),
        )
    });
    let in_worst = |[best, _, worst]: [u64; 3]| share(worst, best + worst);
    rows.sort_by(|a, b| {
        in_worst(b.1)
            .unwrap_or(-1.0)
            .total_cmp(&in_worst(a.1).unwrap_or(-1.0))
    });
    let left = rows
        .iter()
        .map(|(label, _)| canvas.width_of(label))
        .max()
        .unwrap_or(0)
        + 50;
    let x = |share: f64| left + (share * f64::from(WIDTH)).round() as i32;
    let bottom = TOP + ROW * rows.len() as i32;
    for percent in (0..=100).step_by(25) {
        let at = x(f64::from(percent) / 100.0);
        canvas.line((at, TOP), (at, bottom), GRID, 1);
        canvas.text(percent.to_string(), (at, bottom + 14), HPos::Center);
    }
    canvas.text(
        "Share of the methods with the smell (%)",
        (x(0.5), bottom + 38),
        HPos::Center,
    );
    for (at, colour, name) in [(left, PALETTE[1], "Worst"), (x(0.5), PALETTE[0], "Best")] {
        canvas.fill((at, 16), (at + 14, 30), colour, 1.0);
        canvas.text(
            format!("{name} {} methods", groups.0[0].len()),
            (at + 20, 23),
            HPos::Left,
        );
    }
    canvas.text("Worst : best", (x(1.0) + 14, 23), HPos::Left);
    for (row, (label, counts)) in (0..).zip(rows) {
        let y = TOP + ROW * row + ROW / 2;
        canvas.text(label, (left - 12, y), HPos::Right);
        canvas.text(
            format!("{} : {}", counts[2], counts[0]),
            (x(1.0) + 14, y),
            HPos::Left,
        );
        if let Some(split) = in_worst(counts).map(x) {
            for (from, to, colour) in [(left, split, PALETTE[1]), (split, x(1.0), PALETTE[0])] {
                (from < to).then(|| canvas.fill((from, y - 9), (to, y + 9), colour, 1.0));
            }
        }
    }
    canvas.width = x(1.0) + 120;
    canvas.height = bottom + 54;
    canvas
}
