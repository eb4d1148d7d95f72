//! Tables 1 and 2 and Figure 3 of the test-method study.

use anyhow::Result;

use crate::{
    base::{
        row::{Datum, Row},
        stats,
        store::{Output, OutputFile, files},
        terminal,
    },
    java::words,
    report::{
        Table,
        record::study::{Overview, SMELLS, Studied, TestMethod},
        render::{
            canvas::{Canvas, PALETTE},
            item::{self, Body, Item},
            plot,
        },
    },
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
const COMPARISON_NOTE: &str = "As in the paper: medians of three groups, and the best against the worst by a two-sided Mann-Whitney test and Cohen's d. The paper does not correct for the number of metrics. Holm p does, over all but the score, by which the groups were chosen.";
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
    let smells = "Methods with each smell";
    let items = [
        Item::new(
            "table1",
            "The repositories",
            OVERVIEW_NOTE,
            Body::Table(overview.clone()),
        ),
        Item::new(
            "table2",
            "The best and the worst test methods",
            COMPARISON_NOTE,
            Body::Table(comparison.clone()),
        ),
        Item::new(
            "figure3",
            smells,
            PREVALENCE_NOTE,
            Body::Table(prevalence(groups)),
        ),
        Item::new(
            "figure3",
            smells,
            PREVALENCE_NOTE,
            Body::Figure(draw_prevalence(groups)),
        ),
    ];
    files.extend(item::files(&items)?);
    item::replace_report(files, results)?;
    Ok([overview, comparison])
}

fn comparison(groups: &Groups) -> Table {
    let values = METRICS.map(|(_, metric)| {
        let of_group =
            |group: &Vec<&TestMethod>| group.iter().filter_map(|it| metric(it)).collect();
        groups.0.each_ref().map(of_group)
    });
    let p_values = values
        .each_ref()
        .map(|[best, _, worst]: &[Vec<f64>; 3]| stats::mann_whitney(best, worst).map(|(_, p)| p));
    // The groups are chosen by the score, so its test is no finding.
    let is_finding = |index: &usize| METRICS[*index].0 != "score" && p_values[*index].is_some();
    let findings: Vec<_> = (0..METRICS.len()).filter(is_finding).collect();
    let corrected = stats::holm(&Vec::from_iter(
        findings.iter().filter_map(|&index| p_values[index]),
    ));
    let row = |index: usize| {
        let [best, _, worst] = &values[index];
        let d = stats::cohens_d(best, worst);
        let holm_p = findings
            .iter()
            .position(|&it| it == index)
            .map(|at| corrected[at]);
        let mut row = vec![
            METRICS[index].0.into(),
            best.len().into(),
            worst.len().into(),
        ];
        let medians = values[index]
            .iter()
            .map(|group| stats::quantile(group, 0.5));
        row.extend(medians.map(Datum::from));
        row.extend([stats::mean(best), stats::mean(worst), p_values[index], d].map(Datum::from));
        row.push(d.map(stats::magnitude).into());
        row.push(holm_p.into());
        row
    };
    let columns = "metric n_best n_worst median_best median_random median_worst mean_best mean_worst p_value cohens_d effect holm_p";
    Table::with_rows(columns.split(' '), (0..METRICS.len()).map(row).collect())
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
    let in_worst = |smell: &str| {
        let [best, _, worst] = groups.with_smell(smell);
        share(worst, best + worst).unwrap_or(-1.0)
    };
    let mut smells = SMELLS;
    smells.sort_by(|one, other| in_worst(other).total_cmp(&in_worst(one)));
    let rows = smells.map(|smell| {
        let [best, _, worst] = groups.with_smell(smell);
        plot::Row {
            section: String::new(),
            label: words::capitalised(&smell.replace('_', " ")),
            count: format!("{worst} : {best}"),
            colour: PALETTE[0],
            values: vec![worst as f64, best as f64],
        }
    });
    let size = groups.0[0].len();
    let worst = format!("Worst {size} methods");
    let best = format!("Best {size} methods");
    let parts = [(worst.as_str(), PALETTE[1]), (best.as_str(), PALETTE[0])];
    let title = "Share of the methods with the smell (%)";
    plot::bars(title, &rows, &parts, true, "Counts are worst : best.")
}
