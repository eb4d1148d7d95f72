//! With three treatments or more: their mean ranks over the classes, tests of each pair, and
//! critical-difference figures.

use indexmap::IndexMap;
use plotters::{chart::LabelAreaPosition, style::BLACK};
use rayon::prelude::*;

use super::comparisons::rounded;
use crate::{
    base::{
        row::Datum,
        stats::{self, Friedman},
    },
    report::{
        Table,
        frame::{Axis, Frame, Group},
        render::{
            axis,
            canvas::{COLUMN_WIDTH, Canvas, GRID, HPos, LINE_HEIGHT, PALETTE},
            item::Item,
            table::heading,
        },
    },
};

const ALPHA: f64 = 0.05;
/// The user's own measures get a figure too.
const DRAWN: [&str; 3] = ["line_coverage", "mutation_score", "mutation_score_of_all"];
const METHOD: &str = "Each class's repeats are averaged first, and a class counts only where every treatment that has the measure has a value for it. Rank 1 is the greatest value, which for a measure such as complexity is the worst.";

/// The treatments of one dataset, ranked by one measure.
struct Ranking<'a> {
    measure: &'a str,
    groups: Vec<&'a Group<'a>>,
    /// For each class, the mean of each group.
    blocks: Vec<Vec<f64>>,
    friedman: Friedman,
    critical_difference: f64,
}

pub fn all(frame: &Frame, groups: &[Group], measures: &[&str], own_measures: &[&str]) -> Vec<Item> {
    let scope = frame.axes(&[Axis::Dataset]);
    let datasets: Vec<_> = groups
        .chunk_by(|one, next| one.sample.key(&scope) == next.sample.key(&scope))
        .collect();
    let rankings: Vec<_> = measures
        .par_iter()
        .flat_map_iter(|measure| {
            datasets
                .iter()
                .filter_map(|groups| Ranking::of(measure, groups))
        })
        .collect();
    let is_drawn = |ranking: &&Ranking| {
        DRAWN.contains(&ranking.measure) || own_measures.contains(&ranking.measure)
    };
    let figures = rankings
        .iter()
        .filter(is_drawn)
        .map(|ranking| ranking.figure(&scope));
    let tables = [
        ranks(&rankings, &frame.treatment()),
        pairs(&rankings, &scope),
    ];
    tables.into_iter().chain(figures).flatten().collect()
}

fn table(axes: &[Axis], columns: &str) -> Table {
    let names = axes
        .iter()
        .map(Axis::to_string)
        .chain(columns.split(' ').map(String::from));
    Table::new(["measure".to_owned()].into_iter().chain(names), 3)
}

fn ranks(rankings: &[Ranking], axes: &[Axis]) -> Option<Item> {
    let mut table = table(
        axes,
        "classes mean mean_rank friedman friedman_p critical_difference",
    );
    for ranking in rankings {
        let (statistic, p) = ranking.friedman.test.unzip();
        for index in ranking.best_first() {
            let mut row = vec![ranking.measure.into()];
            row.extend(ranking.groups[index].sample.key(axes));
            row.push(ranking.blocks.len().into());
            let mean = stats::mean(&ranking.values(index));
            let rank = ranking.friedman.mean_ranks[index];
            row.extend(
                [
                    mean,
                    Some(rank),
                    statistic,
                    p,
                    Some(ranking.critical_difference),
                ]
                .map(Datum::from),
            );
            table.rows.push(row);
        }
    }
    let note = format!(
        "{METHOD} Friedman's test is corrected for ties. Two mean ranks that are further apart than the critical difference differ at {ALPHA}, by Nemenyi's test."
    );
    let for_people = table.with_percentages("mean", super::comparisons::is_of_a_share);
    Item::table(
        "ranks",
        "The treatments ranked",
        &note,
        table.read_as(for_people),
    )
}

fn pairs(rankings: &[Ranking], scope: &[Axis]) -> Option<Item> {
    let mut table = table(scope, "first second classes rank_difference nemenyi_p a12");
    for ranking in rankings {
        let order = ranking.best_first();
        let ranks = &ranking.friedman.mean_ranks;
        for (place, &first) in order.iter().enumerate() {
            for &second in &order[place + 1..] {
                let mut row = vec![ranking.measure.into()];
                row.extend(ranking.groups[first].sample.key(scope));
                row.extend([first, second].map(|index| ranking.groups[index].name().into()));
                row.extend([
                    ranking.blocks.len().into(),
                    (ranks[second] - ranks[first]).into(),
                    ranking.friedman.p_value(first, second).into(),
                    stats::a12(&ranking.values(first), &ranking.values(second)).into(),
                ]);
                table.rows.push(row);
            }
        }
    }
    let note = format!(
        "{METHOD} Nemenyi's p-value is corrected for all pairs of one measure and dataset. Vargha and Delaney's A12 is the chance that a class's value under the first is greater than one under the second."
    );
    Item::table("rank_pairs", "Each pair of treatments", &note, table)
}

impl<'a> Ranking<'a> {
    fn of(measure: &'a str, groups: &'a [Group<'a>]) -> Option<Self> {
        let groups: Vec<_> = groups
            .iter()
            .filter(|group| !group.values(measure).is_empty())
            .collect();
        let mut classes = IndexMap::<_, Vec<Vec<f64>>>::new();
        for (index, group) in groups.iter().enumerate() {
            for cell in &group.attempts {
                let values = classes
                    .entry(cell.unit())
                    .or_insert_with(|| vec![Vec::new(); groups.len()]);
                values[index].extend(cell.value(measure));
            }
        }
        let means = |class: &Vec<Vec<f64>>| {
            class
                .iter()
                .map(|values| stats::mean(values).map(rounded))
                .collect()
        };
        let blocks: Vec<Vec<f64>> = classes.values().filter_map(means).collect();
        let friedman = Friedman::of(&blocks)?;
        Some(Self {
            critical_difference: friedman.critical_difference(ALPHA),
            measure,
            groups,
            blocks,
            friedman,
        })
    }

    fn values(&self, group: usize) -> Vec<f64> {
        self.blocks.iter().map(|block| block[group]).collect()
    }

    fn best_first(&self) -> Vec<usize> {
        let ranks = &self.friedman.mean_ranks;
        let mut order = Vec::from_iter(0..ranks.len());
        order.sort_by(|&one, &other| ranks[one].total_cmp(&ranks[other]));
        order
    }

    /// The least and the greatest mean rank of each largest set in which no two differ.
    fn cliques(&self) -> Vec<(f64, f64)> {
        let ranks = Vec::from_iter(
            self.best_first()
                .iter()
                .map(|&index| self.friedman.mean_ranks[index]),
        );
        let mut cliques = Vec::new();
        let mut reached = 0;
        for (first, &rank) in ranks.iter().enumerate() {
            let last = ranks.partition_point(|other| other - rank <= self.critical_difference) - 1;
            if last > first.max(reached) {
                cliques.push((rank, ranks[last]));
                reached = last;
            }
        }
        cliques
    }

    fn figure(&self, scope: &[Axis]) -> Option<Item> {
        let dataset = Vec::from_iter(
            scope
                .iter()
                .filter_map(|&axis| self.groups[0].sample.on(axis)),
        );
        let name = format!("ranks-{}-{}", self.measure, dataset.join("-"));
        let title = format!("{}, ranked ({})", heading(self.measure), dataset.join(", "));
        let note = format!(
            "{METHOD} A thick bar joins treatments that Nemenyi's test does not tell apart at {ALPHA}."
        );
        Item::figure(&name, &title, &note, Some(self.draw()))
    }

    fn draw(&self) -> Canvas {
        const MARGIN: i32 = 20;
        const AXIS_LENGTH: i32 = COLUMN_WIDTH * 3 / 5;
        const BAR_SPACING: i32 = 9;
        let worst_rank = self.groups.len() as f64;
        let axis_from = |left| axis::Axis::over([1.0, worst_rank], (left, left + AXIS_LENGTH));
        let label = |index: usize| {
            format!(
                "{} ({:.2})",
                self.groups[index].name(),
                self.friedman.mean_ranks[index]
            )
        };
        let mut canvas = Canvas::new(COLUMN_WIDTH, 8);
        // Each label stands to the left of its dot, where no line can cross it.
        let room_for = |index: usize| {
            canvas.width_of(&label(index)) + 12 - axis_from(0).x(self.friedman.mean_ranks[index])
        };
        let centred = (COLUMN_WIDTH - AXIS_LENGTH) / 2;
        let left = (0..self.groups.len()).map(room_for).fold(centred, i32::max);
        let right = left + AXIS_LENGTH;
        let ranks = axis_from(left);
        let x = |rank: f64| ranks.x(rank);
        canvas.width = canvas.width.max(right + MARGIN);
        canvas.centred(&format!("{}: mean rank", heading(self.measure)));
        canvas.height += 4;
        canvas.axis(&ranks, LabelAreaPosition::Top);
        let axis = canvas.height;
        let cliques = self.cliques();
        let first_dot = axis + BAR_SPACING * (cliques.len() as i32 + 1);
        for (place, index) in (1..).zip(self.best_first()) {
            let at = x(self.friedman.mean_ranks[index]);
            let y = first_dot + LINE_HEIGHT * (place - 1) + 4;
            canvas.line((at, axis), (at, y), GRID, 1);
        }
        for (place, index) in (0..).zip(self.best_first()) {
            let rank = self.friedman.mean_ranks[index];
            let y = first_dot + LINE_HEIGHT * place + 4;
            canvas.dot((x(rank), y), PALETTE[0]);
            canvas.text(label(index), (x(rank) - 8, y), HPos::Right);
            canvas.height = y + LINE_HEIGHT;
        }
        for (row, (from, to)) in (1..).zip(cliques) {
            let y = axis + BAR_SPACING * row;
            canvas.line((x(from) - 3, y), (x(to) + 3, y), BLACK, 3);
        }
        canvas.caption = format!(
            "{} classes. The critical difference is {:.2}.",
            self.blocks.len(),
            self.critical_difference
        );
        canvas
    }
}
