//! Coverage by treatment: a dot for each suite, a box over the middle half, a bar at the median.

use std::{collections::HashSet, path::Path};

use anyhow::Result;
use plotters::style::BLACK;

use super::{
    Group,
    canvas::{Canvas, FIRST_COLOUR, GRID, HPos, Point, SECOND_COLOUR},
};
use crate::{
    record::{Columns, ORIGINAL},
    stats,
};

type Measure = (&'static str, fn(&Columns) -> Option<f64>);

const PANELS: [Measure; 4] = [
    ("Instruction coverage (%)", |cell| cell.instruction_coverage),
    ("Line coverage (%)", |cell| cell.line_coverage),
    ("Branch coverage (%)", |cell| cell.branch_coverage),
    ("Method coverage (%)", |cell| cell.method_coverage),
];
const NOTE: &str = "Passing tests only. Beside each row: suites with a value / attempts.";
const PLOT_WIDTH: i32 = 280;
const COUNT_WIDTH: i32 = 100;
const ROW_HEIGHT: i32 = 30;
const TITLE_HEIGHT: i32 = 34;
const AXIS_HEIGHT: i32 = 30;
/// Past this, dots would hide the box, so only the extremes are marked.
const MAX_DOTS: usize = 200;

pub fn write(groups: &[Group], folder: &Path) -> Result<()> {
    let (mut canvas, labels) = (Canvas::new()?, labels(groups));
    let label_width = labels.iter().map(|label| canvas.width_of(label)).max().unwrap_or(0) + 30;
    let panel_height = TITLE_HEIGHT + ROW_HEIGHT * groups.len() as i32 + AXIS_HEIGHT;
    for (index, panel) in (0..).zip(PANELS) {
        let corner = (label_width + index % 2 * (PLOT_WIDTH + COUNT_WIDTH), index / 2 * panel_height);
        draw_panel(&mut canvas, groups, if index % 2 == 0 { &labels } else { &[] }, panel, corner);
    }
    let pending = match groups.iter().map(|group| group.pending).sum() {
        0 => String::new(),
        count => format!(" {count} cells are pending."),
    };
    canvas.text(format!("{NOTE}{pending}"), (label_width, 2 * panel_height + AXIS_HEIGHT / 3), HPos::Left);
    canvas.write((label_width + 2 * (PLOT_WIDTH + COUNT_WIDTH), 2 * panel_height + AXIS_HEIGHT), folder, "coverage")
}

/// Names a dataset, generator or model only where the figure has several.
fn labels(groups: &[Group]) -> Vec<String> {
    let varies = |axis: fn(&Columns) -> Option<&String>| {
        groups.iter().filter_map(|group| axis(group.sample)).collect::<HashSet<_>>().len() > 1
    };
    let (datasets, generators, models) = (
        varies(|cell| Some(&cell.dataset)),
        varies(|cell| cell.generator.as_ref()),
        varies(|cell| cell.model.as_ref()),
    );
    let label = |Group { sample, .. }: &Group| {
        let parts = [
            Some(&sample.dataset).filter(|_| datasets),
            sample.generator.as_ref().filter(|_| generators || sample.approach == ORIGINAL),
            Some(&sample.approach).filter(|approach| *approach != ORIGINAL),
            sample.model.as_ref().filter(|_| models),
        ];
        parts.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join(" / ")
    };
    groups.iter().map(label).collect()
}

fn draw_panel(canvas: &mut Canvas, groups: &[Group], labels: &[String], (title, measure): Measure, (left, top): Point) {
    let x = |share: f64| left + (share * f64::from(PLOT_WIDTH)).round() as i32;
    let (first_row, axis) = (top + TITLE_HEIGHT, top + TITLE_HEIGHT + ROW_HEIGHT * groups.len() as i32);
    canvas.text(title, (x(0.5), top + TITLE_HEIGHT * 3 / 5), HPos::Center);
    for percent in (0..=100).step_by(25) {
        let at = x(f64::from(percent) / 100.0);
        canvas.line((at, first_row), (at, axis), GRID, 1);
        canvas.text(percent.to_string(), (at, axis + AXIS_HEIGHT * 2 / 5), HPos::Center);
    }
    for (row, group) in groups.iter().enumerate() {
        let y = first_row + ROW_HEIGHT * row as i32 + ROW_HEIGHT / 2;
        let mut values: Vec<_> = group.attempts.iter().filter_map(|cell| measure(cell)).collect();
        values.sort_by(f64::total_cmp);
        if let Some(label) = labels.get(row) {
            canvas.text(label, (left - 14, y), HPos::Right);
        }
        canvas.text(format!("{}/{}", values.len(), group.attempts.len()), (x(1.0) + 12, y), HPos::Left);
        let (Some(&least), Some(&most)) = (values.first(), values.last()) else { continue };
        let colour = if group.sample.approach == ORIGINAL { FIRST_COLOUR } else { SECOND_COLOUR };
        let [lower, median, upper] = [0.25, 0.5, 0.75].map(|share| x(stats::quantile(&values, share).unwrap_or(least)));
        canvas.line((x(least), y), (x(most), y), colour, 1);
        canvas.fill((lower, y - 9), (upper, y + 9), colour, 0.25);
        canvas.line((median, y - 11), (median, y + 11), BLACK, 2);
        let dots = if values.len() <= MAX_DOTS { values } else { vec![least, most] };
        for (offset, value) in [0, -5, 5].into_iter().cycle().zip(dots) {
            canvas.dot((x(value), y + offset), colour);
        }
    }
}
