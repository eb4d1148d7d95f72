//! Tables 7 to 9 and 13 to 15, and Figures 9 and 10, of the TestHumanizer paper.

use anyhow::{Result, ensure};
use indexmap::{IndexMap, IndexSet};
use plotters::style::RGBColor;

use super::{
    key::{Class, Shown},
    returned::{Rating, SCALES},
};
use crate::{
    base::{
        row::Datum,
        stats::{self, Level},
    },
    report::{
        Table,
        record::ORIGINAL,
        render::{
            canvas::PALETTE,
            item::Item,
            plot::{self, Row},
        },
        tables::rows::summary,
    },
    subjects::size::SizeBin,
};

const OVERALL: &str = "overall";
/// From vermilion to blue.
const SCORES: [(&str, RGBColor); 5] = [
    ("1 (lowest)", PALETTE[1]),
    ("2", RGBColor(244, 186, 130)),
    ("3", RGBColor(215, 215, 215)),
    ("4", PALETTE[3]),
    ("5 (highest)", PALETTE[0]),
];

pub struct Analysis<'a> {
    ratings: &'a [Rating],
    /// The baseline first.
    approaches: Vec<&'a str>,
    roles: IndexSet<&'a str>,
    /// The indices of those that were used.
    scales: Vec<usize>,
}

impl<'a> Analysis<'a> {
    pub fn new(ratings: &'a [Rating], baseline: Option<&str>) -> Result<Self> {
        let mut approaches: Vec<_> = ratings
            .iter()
            .map(|it| it.shown.approach.as_str())
            .collect::<IndexSet<_>>()
            .into_iter()
            .collect();
        let is_baseline = |name: &str| {
            baseline
                .map_or([ORIGINAL, "evosuite"], |named| [named; 2])
                .iter()
                .any(|it| it.eq_ignore_ascii_case(name))
        };
        approaches.sort_by_key(|name| (!is_baseline(name), *name));
        ensure!(
            approaches.first().is_none_or(|first| is_baseline(first)),
            "the ratings have no approach called {}\nhint: name one of these with --baseline: {}",
            baseline.unwrap_or("original or EvoSuite"),
            approaches.join(", ")
        );
        let mut roles: IndexSet<_> = ratings.iter().map(|it| it.shown.role.as_str()).collect();
        roles.sort();
        let scales = (0..SCALES.len())
            .filter(|&scale| ratings.iter().any(|it| it.scores[scale].is_some()))
            .collect();
        Ok(Self {
            ratings,
            approaches,
            roles,
            scales,
        })
    }

    pub fn items(&self, classes: Vec<&Class>) -> Vec<Item> {
        let mut classes: Vec<_> = classes
            .into_iter()
            .collect::<IndexSet<_>>()
            .into_iter()
            .collect();
        classes.sort_by_key(|class| (&class.dataset, class.lines(), &class.project, &class.name));
        let figures = [
            self.figure("figure9", 0, "Ratings of readability"),
            self.figure("figure10", 1, "Ratings of willingness to adopt"),
        ];
        let tables = [
            overview(&classes),
            self.tests(),
            self.alphas(),
            sample(&classes),
            self.scores(),
            self.agreement(),
            self.comments(),
        ];
        tables.into_iter().chain(figures).flatten().collect()
    }

    /// The scores that each class got, by role.
    fn by_class(
        &self,
        scale: usize,
        wanted: impl Fn(&Shown) -> bool,
    ) -> IndexMap<&'a Class, IndexMap<(&'a str, &'a str), f64>> {
        let mut classes = IndexMap::<_, IndexMap<_, _>>::new();
        for Rating { shown, scores, .. } in self.ratings.iter().filter(|it| wanted(&it.shown)) {
            if let Some(score) = scores[scale] {
                classes
                    .entry(&shown.class)
                    .or_default()
                    .insert((shown.role.as_str(), shown.group.as_str()), score as f64);
            }
        }
        classes
    }

    fn of(
        &self,
        scale: usize,
        role: &str,
        approach: &str,
    ) -> IndexMap<&'a Class, IndexMap<(&'a str, &'a str), f64>> {
        self.by_class(scale, |shown| {
            shown.role == role && shown.approach == approach
        })
    }

    fn values(&self, scale: usize, role: &str, approach: &str) -> Vec<f64> {
        self.of(scale, role, approach)
            .into_values()
            .flat_map(IndexMap::into_values)
            .collect()
    }

    /// Each group, and then all together.
    fn scopes(&self) -> Vec<Option<&'a str>> {
        let groups: std::collections::BTreeSet<_> = self
            .ratings
            .iter()
            .map(|it| it.shown.group.as_str())
            .collect();
        if groups.len() > 1 {
            groups.into_iter().map(Some).chain([None]).collect()
        } else {
            vec![None]
        }
    }

    fn in_scope(
        &self,
        scale: usize,
        scope: Option<&str>,
        approach: &str,
    ) -> Vec<IndexMap<(&'a str, &'a str), f64>> {
        let classes = self.by_class(scale, |shown| {
            shown.approach == approach && scope.is_none_or(|group| shown.group == group)
        });
        classes
            .into_values()
            .filter(|scores| scores.len() > 1)
            .collect()
    }

    fn tests(&self) -> Option<Item> {
        let mut table = Table::new(
            "scale evaluator approach classes median_baseline median mean_difference differing w p r".split(' '),
            2,
        );
        for (role, &scale) in self
            .roles
            .iter()
            .flat_map(|role| self.scales.iter().map(move |scale| (role, scale)))
        {
            for approach in &self.approaches[1..] {
                let baseline = self.of(scale, role, self.approaches[0]);
                let own = self.of(scale, role, approach);
                // A class is one observation, over the evaluators who rated both its versions.
                let pair = |(class, scores): (_, &IndexMap<_, f64>)| {
                    let both = scores
                        .iter()
                        .filter_map(|(who, &score)| Some((*baseline.get(class)?.get(who)?, score)));
                    let (before, after): (Vec<_>, Vec<_>) = both.unzip();
                    stats::mean(&before).zip(stats::mean(&after))
                };
                let (before, after): (Vec<_>, Vec<_>) = own
                    .iter()
                    .map(|(class, scores)| (*class, scores))
                    .filter_map(pair)
                    .unzip();
                let differences: Vec<_> = after
                    .iter()
                    .zip(&before)
                    .map(|(after, before)| ((after - before) * 1e9).round() / 1e9)
                    .collect();
                let test = stats::wilcoxon(&differences);
                let mut row = vec![
                    SCALES[scale].into(),
                    (*role).into(),
                    (*approach).into(),
                    before.len().into(),
                ];
                row.extend(
                    [
                        stats::quantile(&before, 0.5),
                        stats::quantile(&after, 0.5),
                        stats::mean(&differences),
                    ]
                    .map(Datum::from),
                );
                row.push(test.as_ref().map_or(0, |test| test.pairs).into());
                row.extend(
                    test.map_or([None; 3], |test| [test.w, test.p, test.r].map(Some))
                        .map(Datum::from),
                );
                table.rows.extend((!before.is_empty()).then_some(row));
            }
        }
        let note = format!(
            "As in the paper: Wilcoxon's signed-rank test against {}, two-sided and uncorrected. W is the smaller rank sum, and r is z over the root of the classes that differ.",
            self.approaches.first()?
        );
        Item::table(
            "table8",
            "Ratings compared",
            &note,
            table.with_decimals(1, |name| name == "w" || name.starts_with("median")),
        )
    }

    fn alphas(&self) -> Option<Item> {
        let levels = [("interval", Level::Interval), ("ordinal", Level::Ordinal)];
        let cases = || {
            levels
                .iter()
                .flat_map(|level| self.scales.iter().map(move |&scale| (scale, level)))
        };
        let names = cases().map(|(scale, (level, _))| format!("{}_{level}", SCALES[scale]));
        let mut table = Table::new(
            ["scope", "approach", "classes"]
                .map(String::from)
                .into_iter()
                .chain(names),
            2,
        );
        for scope in self.scopes() {
            for approach in &self.approaches {
                let items = |scale| {
                    self.in_scope(scale, scope, approach)
                        .into_iter()
                        .map(|it| it.into_values().collect())
                        .collect::<Vec<_>>()
                };
                let classes = self
                    .scales
                    .iter()
                    .map(|&scale| items(scale).len())
                    .max()
                    .unwrap_or(0);
                let alphas =
                    cases().map(|(scale, (_, level))| stats::alpha(&items(scale), *level).into());
                let row = [
                    scope.unwrap_or(OVERALL).into(),
                    (*approach).into(),
                    classes.into(),
                ]
                .into_iter()
                .chain(alphas);
                table.rows.extend((classes > 0).then(|| row.collect()));
            }
        }
        let note = "Krippendorff's alpha over the classes with two ratings or more, for each group and overall. The figures that the TestHumanizer paper calls ordinal are the interval ones.";
        Item::table("table9", "Agreement between evaluators", note, table)
    }

    fn agreement(&self) -> Option<Item> {
        let mut table = Table::new(
            "scope approach scale classes alpha_interval kappa agreement rho p".split(' '),
            2,
        );
        for scope in self.scopes() {
            for (&scale, approach) in self
                .scales
                .iter()
                .flat_map(|scale| self.approaches.iter().map(move |it| (scale, it)))
            {
                let items = self.in_scope(scale, scope, approach);
                let all: Vec<Vec<_>> = items
                    .iter()
                    .map(|scores| scores.values().copied().collect())
                    .collect();
                let raters: std::collections::BTreeSet<_> =
                    items.iter().flat_map(IndexMap::keys).collect();
                let columns: Vec<Vec<_>> = raters
                    .iter()
                    .map(|who| {
                        items
                            .iter()
                            .filter_map(|it| it.get(*who).copied())
                            .collect()
                    })
                    .collect();
                let mut row = vec![
                    scope.unwrap_or(OVERALL).into(),
                    (*approach).into(),
                    SCALES[scale].into(),
                    items.len().into(),
                ];
                row.push(stats::alpha(&all, Level::Interval).into());
                row.extend(
                    if let [first, second] = &columns[..] {
                        of_two(first, second)
                    } else {
                        [None; 4]
                    }
                    .map(Datum::from),
                );
                table.rows.extend((!items.is_empty()).then_some(row));
            }
        }
        let note = "As in the paper: kappa has quadratic weights, agreement is the share of equal ratings, and p is of Spearman's rho. These need exactly two evaluators.";
        Item::table("table15", "Agreement in detail", note, table)
    }

    fn scores(&self) -> Option<Item> {
        let mut table = Table::new(
            "scale evaluator approach ratings min q1 median mean q3 max".split(' '),
            2,
        );
        for (&scale, role) in self
            .scales
            .iter()
            .flat_map(|scale| self.roles.iter().map(move |role| (scale, role)))
        {
            let row = |approach: &&str| {
                [
                    [SCALES[scale], role, approach].map(Datum::from).into(),
                    summary(&self.values(scale, role, approach)),
                ]
                .concat()
            };
            table.rows.extend(self.approaches.iter().map(row));
        }
        Item::table(
            "table14",
            "Ratings from 1 to 5",
            "As in the paper. Empty ratings are left out.",
            table,
        )
    }

    fn comments(&self) -> Option<Item> {
        let row = |Rating { shown, comment, .. }: &Rating| {
            Some(
                [
                    &shown.role,
                    &shown.group,
                    &shown.class.name,
                    &shown.approach,
                    comment.as_ref()?,
                ]
                .map(|text| text.as_str().into())
                .into(),
            )
        };
        let table = Table::with_rows(
            ["evaluator", "group", "class", "approach", "comment"],
            self.ratings.iter().filter_map(row).collect(),
        );
        Item::table(
            "comments",
            "What evaluators wrote",
            "In their own words.",
            table,
        )
    }

    fn figure(&self, name: &str, scale: usize, title: &str) -> Option<Item> {
        let row = |(role, approach): (&&str, &&str)| {
            let scores = self.values(scale, role, approach);
            let values = (1..=5)
                .map(|level| {
                    scores
                        .iter()
                        .filter(|&&score| score == f64::from(level))
                        .count() as f64
                })
                .collect();
            Row {
                section: role.to_string(),
                label: approach.to_string(),
                count: scores.len().to_string(),
                colour: PALETTE[0],
                values,
            }
        };
        let rows: Vec<_> = self
            .roles
            .iter()
            .flat_map(|role| self.approaches.iter().map(move |it| (role, it)))
            .map(row)
            .collect();
        let canvas = self.scales.contains(&scale).then(|| {
            plot::bars(
                &format!("{title} (%)"),
                &rows,
                &SCORES,
                true,
                "At the right: ratings.",
            )
        });
        Item::figure(name, title, "The numbers in a bar are counts.", canvas)
    }
}

/// Kappa, agreement, rho and its p-value.
fn of_two(first: &[f64], second: &[f64]) -> [Option<f64>; 4] {
    let equal: Vec<_> = first
        .iter()
        .zip(second)
        .map(|(a, b)| f64::from(u8::from(a == b)))
        .collect();
    let (rho, p) = stats::spearman(first, second).unzip();
    [
        stats::weighted_kappa(first, second),
        stats::mean(&equal),
        rho,
        p.flatten(),
    ]
}

fn overview(classes: &[&Class]) -> Option<Item> {
    let mut table = Table::new(["dataset", "size", "classes", "tests"], 0);
    let mut add = |dataset: &str, size: Option<String>, classes: &[&Class]| {
        table.rows.push(vec![
            dataset.into(),
            size.into(),
            classes.len().into(),
            classes
                .iter()
                .map(|it| it.tests)
                .sum::<Option<u64>>()
                .into(),
        ]);
    };
    for dataset in classes.chunk_by(|a, b| a.dataset == b.dataset) {
        for bin in dataset.chunk_by(|a, b| a.size() == b.size()) {
            add(
                &bin[0].dataset,
                bin[0].size().as_ref().map(SizeBin::to_string),
                bin,
            );
        }
        add(&dataset[0].dataset, Some("all".into()), dataset);
    }
    if classes.first()?.dataset != classes.last()?.dataset {
        add(OVERALL, Some("all".into()), classes);
    }
    let lines = if classes.iter().all(|class| class.paper_loc.is_some()) {
        "As in the paper, a class's size is the lines that its methods span"
    } else {
        "A class's size is its lines with code, where the paper takes the lines that its methods span"
    };
    let note = format!(
        "{lines}. Small is under 80, and large is 180 or more. Tests are those of the original suites."
    );
    Item::table("table7", "The rated sample by size", &note, table)
}

fn sample(classes: &[&Class]) -> Option<Item> {
    let row = |class: &&Class| {
        let names = [&class.dataset, &class.project, &class.name].map(|name| name.as_str().into());
        names
            .into_iter()
            .chain([
                class.code_lines.into(),
                class.size().map(|size| size.to_string()).into(),
                class.paper_loc.into(),
            ])
            .collect()
    };
    let table = Table::with_rows(
        [
            "dataset",
            "project",
            "class",
            "code_lines",
            "size",
            "paper_loc",
        ],
        classes.iter().map(row).collect(),
    );
    Item::table(
        "table13",
        "The rated classes",
        "Smallest first. Paper LOC is the paper's count: the lines that the class's methods span.",
        table,
    )
}
