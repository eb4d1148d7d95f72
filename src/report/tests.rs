//! Every count and mean of every table, against a plain calculation on drawn records with gaps.
//! It shares no code with the tables, and a column that it does not know fails it.

mod drawn;

use std::collections::{BTreeMap, BTreeSet};

use self::drawn::{Drawn, Fate};
use super::{Frame, Source, render::item::Body};
use crate::base::row::Datum;

/// Tests and quantiles, which `base/stats` holds to SciPy's values.
const STATISTICS: &str = "q1 median q3 paper_q1 paper_median paper_q3 median_processor_seconds median_range low high r wilcoxon_p \
    holm_p a12 mann_whitney_p cohens_d mean_rank friedman friedman_p critical_difference rank_difference nemenyi_p";
const AXES: [&str; 4] = ["dataset", "project", "generator", "approach"];

type Labels<'a> = BTreeMap<&'a str, &'a str>;
type Class<'a> = (&'a str, &'a str);

#[derive(Clone)]
struct Cells<'a>(Vec<&'a Drawn>);

impl<'a> Cells<'a> {
    fn only(&self, holds: impl Fn(&Drawn) -> bool) -> Self {
        Self(self.0.iter().copied().filter(|it| holds(it)).collect())
    }

    fn of_row(&self, labels: &Labels) -> Self {
        self.only(|cell| {
            AXES.iter().all(|axis| match labels.get(axis) {
                Some(label) if label.starts_with("all of ") => label[7..] == *cell.text("dataset"),
                Some(label) => *label == cell.text(axis),
                None => true,
            })
        })
    }

    fn attempts(&self) -> Self {
        self.only(|it| it.fate == Fate::Attempt)
    }

    fn with(&self, name: &str) -> Self {
        self.only(|it| it.number(name).is_some())
    }

    fn with_true(&self, name: &str) -> Self {
        self.only(|it| it.number(name) > Some(0.0))
    }

    fn with_text(&self, name: &str, text: &str) -> Self {
        self.only(|it| it.text(name) == text)
    }

    fn count(&self) -> Option<f64> {
        Some(self.0.len() as f64)
    }

    fn count_if_any(&self) -> Option<f64> {
        self.count().filter(|count| *count > 0.0)
    }

    fn fold(&self, name: &str, combine: fn(f64, f64) -> f64) -> Option<f64> {
        let values = self.0.iter().filter_map(|it| it.number(name));
        values.reduce(combine)
    }

    fn sum(&self, name: &str) -> Option<f64> {
        self.fold(name, |one, other| one + other)
    }

    fn mean(&self, name: &str) -> Option<f64> {
        Some(self.sum(name)? / self.with(name).count()?)
    }

    fn statistic(&self, which: &str, name: &str) -> Option<f64> {
        match which {
            "suites" => self.with(name).count(),
            "min" => self.fold(name, f64::min),
            "max" => self.fold(name, f64::max),
            "total" => self.sum(name),
            "mean" => self.mean(name),
            other => panic!("no calculation for {name} {other}"),
        }
    }

    fn distinct(&self, name: &str) -> Option<f64> {
        let texts: BTreeSet<_> = self.0.iter().map(|it| it.text(name)).collect();
        Some(texts.len() as f64)
    }

    fn means_by_class(&self, name: &str) -> BTreeMap<Class<'a>, f64> {
        let mean = |cell: &&'a Drawn| {
            let class = (cell.text("project"), cell.text("class"));
            Some((class, self.with_text("class", class.1).mean(name)?))
        };
        self.0.iter().filter_map(mean).collect()
    }
}

fn percent(part: Option<f64>, whole: Option<f64>) -> Option<f64> {
    Some(100.0 * part? / whole.filter(|whole| *whole > 0.0)?)
}

fn mean_of(values: impl Iterator<Item = f64> + Clone) -> Option<f64> {
    Some(values.clone().reduce(|one, other| one + other)? / values.count() as f64)
}

fn expected(all: &Cells, table: &str, column: &str, labels: &Labels) -> Option<f64> {
    let cells = all.of_row(labels);
    let attempts = cells.attempts();
    let with_fate = |fate| cells.only(|it| it.fate == fate).count();
    match (table, column) {
        (_, "pending") => with_fate(Fate::Pending),
        (_, "unavailable") => with_fate(Fate::Unavailable),
        (_, "nothing_to_test") => with_fate(Fate::NothingToTest),
        ("comparisons", _) => compared(all, column, labels),
        ("ranks" | "rank_pairs", _) => ranked(all, column, labels),
        ("failures", _) => {
            let ended = cells.only(|it| matches!(it.fate, Fate::Attempt | Fate::Unavailable));
            let failed = ended.with_text("cause", labels["cause"]).count();
            match column {
                "cells" => failed,
                _ => percent(failed, ended.count()),
            }
        }
        ("kills", _) => of_attempts(&attempts.with_true("full_repeat"), table, column, labels),
        ("bugs", _) => of_bugs(&attempts.with("bug_detected_of_all"), column),
        ("gates", _) => of_gates(&attempts, column),
        ("repeats", _) => of_repeats(&attempts, column, labels["measure"]),
        ("table1", _) => of_classes(&attempts, column),
        ("c3_table6" | "c3_table7", _) => {
            let first = attempts.only(|it| it.number("repeat") == Some(1.0));
            of_inputs(&first, column, labels["type"])
        }
        ("c3_table8", _) => of_inputs(&attempts, column, labels["type"]),
        _ => of_attempts(&attempts, table, column, labels),
    }
}

fn of_attempts(cells: &Cells, table: &str, column: &str, labels: &Labels) -> Option<f64> {
    let count = |name| cells.with_true(name).count();
    let having = |name| cells.with(name).count();
    let share = |part, whole| percent(count(part), count(whole));
    let of_all = |part| percent(count(part), cells.count());
    let ratio = |part, whole| percent(cells.sum(part), cells.sum(whole));
    let unknown = cells.with_text("verdict", "unknown").count();
    match (table, column) {
        (_, "attempts") => cells.count(),
        (_, "passed_of_all") => of_all("passed"),
        (_, "parsed_of_all") => of_all("parses"),
        (_, "compiled_of_all") => of_all("compiles"),
        (_, "feasibility") => share("parses", "started"),
        (_, "compilation") => share("compiles", "parses"),
        (_, "mean_tests" | "tests_mean") => cells.mean("tests"),
        (_, "tests_preserved") => ratio("sure_tests_preserved", "sure_tests"),
        (_, "kills_kept") => ratio("kills_kept", "original_kills"),
        (_, "paper_methods_mean") => cells.mean("paper_methods"),
        (_, "paper_methods_mean_n") => cells.with("paper_methods").count_if_any(),

        ("headline", "preserved_of_all") => percent(count("preserved"), having("preserved")),
        ("headline", "preserved_of_all_n") => cells.with("preserved").count_if_any(),
        ("headline", "unknown") => count("has_verdict").filter(|it| *it > 0.0).and(unknown),
        ("headline", "preservable") => {
            (count("has_verdict") > Some(0.0)).then(|| count("original_passes"))?
        }
        ("headline", "unchanged" | "discarded") => cells.sum(column),
        ("headline", "tests_preserved_n") => cells.with("sure_tests").count_if_any(),
        ("headline", "kills_kept_n") => cells.with("kills_kept").count_if_any(),
        ("headline", "ran") => having("instruction_coverage"),
        ("headline", "readability") => cells.mean(column),
        ("headline" | "table2", "parsed") => count("parses"),
        ("headline", _) => match column.strip_suffix("_n") {
            Some(measure) => cells.with(measure).count_if_any(),
            None => cells.mean(column).map(|share| 100.0 * share),
        },

        ("table2", "started" | "passed") => count(column),
        ("table2", "compiled") => count("compiles"),
        ("table2", "tests_kept") => ratio("tests_kept", "original_passes"),
        ("table2", "tests_kept_n") => cells.with("tests_kept").count_if_any(),

        ("kept", "verified") => having("sure_tests"),
        ("kept", "preserved") => count("preserved"),
        ("kept", "unknown") => unknown,
        ("kept", "original_tests") => cells.sum("sure_tests"),
        ("kept", "mutated") => having("kills_kept"),
        ("kept", "compared") => having("lines_lost"),
        ("kept", _) | ("pruned", "original_tests") | ("kills", "mutants") => cells.sum(column),
        ("pruned", _) => cells.sum(&format!("pruned_{column}")),
        ("kills", "suites") => having("mutants"),
        ("kills", _) => cells.sum(&format!("mutants_{column}")),

        ("unchanged", _) => {
            let suites = if labels["why"].starts_with("no test") {
                count("discarded")
            } else {
                let kept = cells.only(|it| it.number("discarded") != Some(1.0));
                kept.with_true("unchanged").count()
            };
            match column {
                "suites" => suites,
                _ => percent(suites, cells.count()),
            }
        }

        ("false_names", "suites") => having("false_names"),
        ("false_names", "tests" | "false_names") => cells.with("false_names").sum(column),
        ("false_names", "false_of_tests") => percent(
            cells.sum("false_names"),
            cells.with("false_names").sum("tests"),
        ),
        ("false_names", "suites_with_one") => cells.sum("false_names").and(count("false_names")),

        ("searches", "searches") => having("search_processor_seconds"),
        ("searches", "least_processor_seconds") => {
            cells.statistic("min", "search_processor_seconds")
        }
        ("searches", "starved") => count("search_starved"),
        ("searches", "reruns") => cells.sum("retries"),
        ("searches", _) => count(column),

        ("cost", "calls") => having("call_seconds"),
        ("cost", "cost_per_attempt") => Some(cells.sum("cost")? / cells.count()?),
        ("cost", "cost_per_pass") => {
            percent(cells.sum("cost"), count("passed")).map(|it| it / 100.0)
        }
        ("cost", _) => cells.sum(column),

        ("compile_errors", "parsed") => having("compiles"),
        ("compile_errors", "not_compiled") => Some(having("compiles")? - count("compiles")?),
        ("compile_errors", _) => cells.sum(column),

        ("table3", "classes") => having("summary_is_usable"),
        ("table3", "summaries") => count("summary_is_usable"),
        ("table3", "scored") => having("summary_side"),
        ("table3", _) => by_its_ending(cells, &format!("summary_{column}")),

        ("table4", _) => cells.with_true("compiles").statistic(column, "cosine_mini"),
        ("table5", _) => {
            let scored = cells.with_true("compiles").with(labels["metric"]);
            let near = scored.only(|it| it.number(labels["metric"]) >= Some(0.5));
            match column {
                "half_or_more" => percent(near.count(), scored.count()),
                "below_half" => percent(near.count(), scored.count()).map(|it| 100.0 - it),
                "half_or_more_of_all" => percent(near.count(), cells.count()),
                _ => scored.statistic(column, labels["metric"]),
            }
        }
        ("table6", "suites") => having("assertion_roulette"),
        ("table6", "with_source") => having("eager_test"),
        ("table6", smell) => percent(count(smell), having(smell)),

        ("table10" | "table11", "classes") => cells.distinct("class"),
        ("table10" | "table11", "suites") => count("parses"),
        ("table10" | "table11", "measured") => having("tokens"),
        ("table10" | "table11", _) => by_its_ending(cells, column),
        ("table12", _) => {
            let (tests, which) = match column.strip_prefix("paper_") {
                Some(which) => ("all_tests_", which),
                None => ("", column),
            };
            let value = cells.statistic(which, &format!("{tests}{}_coverage", labels["coverage"]));
            value.map(|it| if which == "suites" { it } else { 100.0 * it })
        }
        ("own-readability", _) => cells.statistic(column, "readability"),
        _ => panic!("no calculation for the column {column} of {table}"),
    }
}

/// Such as `tokens_max`.
fn by_its_ending(cells: &Cells, column: &str) -> Option<f64> {
    let (measure, which) = column.rsplit_once('_').unwrap();
    cells.statistic(which, measure)
}

fn of_classes(cells: &Cells, column: &str) -> Option<f64> {
    let mut measured = cells.with("class_tokens");
    measured.0.dedup_by_key(|it| it.text("class"));
    match column {
        "projects" => cells.distinct("project"),
        "classes" => cells.distinct("class"),
        "measured" => measured.count(),
        _ => by_its_ending(&measured, &format!("class_{column}")),
    }
}

fn of_bugs(cells: &Cells, column: &str) -> Option<f64> {
    let detected = cells.with_true("bug_detected");
    let inherited = cells.with_true("original_detects");
    let if_rewritten =
        |count: Option<f64>| count.filter(|_| cells.0[0].text("approach") != "original");
    match column {
        "attempts" => cells.count(),
        "detected_of_all" => percent(detected.count(), cells.count()),
        "bugs" => cells.distinct("project"),
        "bugs_detected" => detected.distinct("project"),
        "original_detected" => if_rewritten(inherited.count()),
        "detections_lost" => if_rewritten(Some(
            inherited.count()? - inherited.with_true("bug_detected").count()?,
        )),
        "tests_left_out" => cells.sum("bug_tests_left_out"),
        _ => cells.with_text("bug_detection", column).count(),
    }
}

fn of_gates(cells: &Cells, column: &str) -> Option<f64> {
    let judged = cells.with_true("has_verdict");
    let compiling = judged.with_true("compiles");
    let similar = compiling.only(|it| it.number("ctses_avg") >= Some(0.5));
    let accepted = similar.with_true("covers_as_much");
    let weaker = accepted.with_text("verdict", "not_preserved");
    match column {
        "judged" => judged.count(),
        "compile" => compiling.count(),
        "similar" => similar.count(),
        "accepted" => accepted.count(),
        "not_preserved_of_accepted" => percent(weaker.count(), accepted.count()),
        "all_pass_but_weaker" => weaker.with_true("passed").count(),
        verdict => accepted.with_text("verdict", verdict).count(),
    }
}

/// The drawn classes have two repeats, whose standard deviation is their distance over √2.
fn of_repeats(cells: &Cells, column: &str, measure: &str) -> Option<f64> {
    let measured = cells.with(measure);
    let of_class = |cell: &Drawn| measured.with_text("class", cell.text("class"));
    let repeated = measured.only(|it| of_class(it).0.len() == 2);
    let ranges = repeated
        .0
        .chunks(2)
        .map(|both| (both[0].number(measure).unwrap() - both[1].number(measure).unwrap()).abs());
    match column {
        "classes" => repeated.distinct("class"),
        "mean" => repeated.mean(measure),
        "mean_deviation" => mean_of(ranges.map(|range| range / 2_f64.sqrt())),
        "greatest_range" => ranges.reduce(f64::max),
        "varying" => Some(ranges.filter(|range| *range > 0.0).count() as f64),
        _ => panic!("no calculation for {column}"),
    }
}

fn of_inputs(cells: &Cells, column: &str, kind: &str) -> Option<f64> {
    let name = |count: &str| format!("{kind}_{count}");
    let measured = cells.with_true("compiles").with(&name("parameters"));
    let sum = |count| measured.sum(&name(count));
    match column {
        "attempts" => cells.count(),
        "suites" => measured.count(),
        "covered_share" => percent(sum("covered"), sum("parameters")),
        "readable_share" => percent(sum("readable"), sum("covered")),
        "readable_of_all" => percent(sum("readable"), sum("parameters")),
        "readable_inputs_share" => percent(sum("readable_inputs"), sum("inputs")),
        _ => match column.strip_suffix("_mean") {
            Some(count) => {
                let means = measured.means_by_class(&name(count)).into_values();
                means.reduce(|one, other| one + other)
            }
            None => sum(column),
        },
    }
}

fn compared(all: &Cells, column: &str, labels: &Labels) -> Option<f64> {
    let measure = labels["measure"];
    let mut own = all.of_row(labels).attempts().with(measure);
    let mut of_baseline = labels.clone();
    of_baseline.extend([("generator", labels["baseline"]), ("approach", "original")]);
    let is_of_preservation = measure.contains("preserved") || measure.contains("kept");
    let mut baseline = all.of_row(&of_baseline).attempts();
    if !is_of_preservation {
        baseline = baseline.with(measure);
    }
    if labels["approach"] != "original" {
        let is_paired_in = |others: &Cells, cell: &Drawn| {
            let same_class = others.with_text("class", cell.text("class"));
            same_class
                .0
                .iter()
                .any(|it| it.number("repeat") == cell.number("repeat"))
        };
        own = own.only(|cell| is_paired_in(&baseline, cell));
        baseline = baseline.only(|cell| is_paired_in(&own, cell));
    }
    let mut means = own.means_by_class(measure);
    let theirs = if is_of_preservation {
        means.keys().map(|&class| (class, 1.0)).collect()
    } else {
        baseline.means_by_class(measure)
    };
    means.retain(|class, _| theirs.contains_key(class));
    let differences = means.iter().map(|(class, mean)| mean - theirs[class]);
    match column {
        "classes" => Some(means.len() as f64),
        "suites" => own
            .only(|it| means.contains_key(&(it.text("project"), it.text("class"))))
            .count(),
        "mean" => mean_of(means.values().copied()),
        "baseline_mean" => mean_of(means.keys().map(|class| theirs[class])),
        "difference" => mean_of(differences),
        "differing" => Some(differences.filter(|it| it.abs() > 1e-9).count() as f64),
        _ => panic!("no calculation for {column}"),
    }
}

fn ranked(all: &Cells, column: &str, labels: &Labels) -> Option<f64> {
    let measure = labels["measure"];
    let dataset = all
        .with_text("dataset", labels["dataset"])
        .attempts()
        .with(measure);
    let treatments = |cells: &Cells| cells.distinct("treatment");
    let is_complete = |cell: &Drawn| {
        treatments(&dataset.with_text("class", cell.text("class"))) == treatments(&dataset)
    };
    let complete = dataset.only(is_complete);
    match column {
        "classes" => complete.distinct("class"),
        "mean" => mean_of(
            complete
                .of_row(labels)
                .means_by_class(measure)
                .values()
                .copied(),
        ),
        _ => panic!("no calculation for {column}"),
    }
}

#[test]
fn every_count_and_mean_is_that_of_the_records() {
    let own = serde_yaml::from_str("tables: [{measure: readability}]").unwrap();
    let mut tables = BTreeSet::new();
    for seed in 0..6 {
        let drawn = drawn::cells(seed);
        let records: Vec<_> = drawn.iter().map(Drawn::record).collect();
        let sources = [Source {
            is_pooled: false,
            name: "e",
            file: "e.yaml".as_ref(),
            own_measures: &[],
            imports: &[],
            results: "results".as_ref(),
            records: &records,
        }];
        let all = Cells(drawn.iter().collect());
        for item in super::items(&Frame::new(&sources), &[&own]) {
            // It lists single cells.
            let (Body::Table(table), false) = (&item.body, item.name == "dissimilar") else {
                continue;
            };
            for row in &table.rows {
                let named = || table.columns.iter().map(String::as_str).zip(row);
                let labels = named().filter_map(|(column, datum)| Some((column, datum.text()?)));
                let labels: Labels = labels.collect();
                for (column, datum) in named() {
                    let is_a_statistic = STATISTICS.split(' ').any(|it| it == column);
                    if is_a_statistic || column == "model" || matches!(datum, Datum::Text(_)) {
                        continue;
                    }
                    let right = expected(&all, &item.name, column, &labels);
                    let is_right = match datum.number().zip(right) {
                        Some((shown, right)) => (shown - right).abs() < 1e-7,
                        None => datum.number() == right,
                    };
                    let name = &item.name;
                    assert!(
                        is_right,
                        "seed {seed}, {name}, {column} of {labels:?}: {datum:?}, not {right:?}"
                    );
                }
            }
            tables.insert(item.name);
        }
    }
    assert_eq!(tables.len(), 29, "{tables:?}");
}
