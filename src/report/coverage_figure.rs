//! Coverage by treatment: a dot for each suite, a box over the middle half, a bar at the median.

use std::{collections::HashSet, path::Path};

use anyhow::{Result, anyhow};
use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use super::Group;
use crate::{
    record::{Columns, ORIGINAL},
    store::files,
};

type Measure = (&'static str, fn(&Columns) -> Option<f64>);

const PANELS: [Measure; 4] = [
    ("Instruction coverage (%)", |cell| cell.instruction_coverage),
    ("Line coverage (%)", |cell| cell.line_coverage),
    ("Branch coverage (%)", |cell| cell.branch_coverage),
    ("Method coverage (%)", |cell| cell.method_coverage),
];
const NOTE: &str = "Passing tests only. Beside each row: suites with a value / attempts.";
/// Okabe and Ito's blue and vermilion, which colour-blind readers tell apart.
const ORIGINAL_COLOUR: RGBColor = RGBColor(0, 114, 178);
const APPROACH_COLOUR: RGBColor = RGBColor(213, 94, 0);
const GRID: RGBColor = RGBColor(222, 222, 222);
const FONT: &str = "sans-serif";
const FONT_SIZE: i32 = 15;
const PLOT_WIDTH: i32 = 280;
const COUNT_WIDTH: i32 = 100;
const ROW_HEIGHT: i32 = 30;
const TITLE_HEIGHT: i32 = 34;
const AXIS_HEIGHT: i32 = 30;
/// Past this, dots would hide the box, so only the extremes are marked.
const MAX_DOTS: usize = 200;
const PNG_SCALE: i32 = 2;

struct Figure<'a> {
    groups: &'a [Group<'a>],
    labels: Vec<String>,
    label_width: i32,
}

/// Draws in the figure's own units, whatever the resolution.
struct Canvas<'a, B: DrawingBackend> {
    area: &'a DrawingArea<B, Shift>,
    scale: i32,
}

pub fn write(groups: &[Group], folder: &Path) -> Result<()> {
    // Embedded, because a server may have no fonts.
    plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
        .map_err(|_| anyhow!("the embedded font is damaged"))?;
    let labels = labels(groups);
    let width = |label: &String| (FONT, FONT_SIZE).into_font().box_size(label).map_or(0, |(width, _)| width as i32);
    let figure = Figure { groups, label_width: labels.iter().map(width).max().unwrap_or(0) + 30, labels };

    let mut svg = String::new();
    figure.draw(&SVGBackend::with_string(&mut svg, figure.size(1)).into_drawing_area(), 1)?;
    files::write(&folder.join("coverage.svg"), svg)?;
    let png = tempfile::Builder::new().suffix(".png").tempfile_in(folder)?;
    figure.draw(&BitMapBackend::new(png.path(), figure.size(PNG_SCALE)).into_drawing_area(), PNG_SCALE)?;
    files::write(&folder.join("coverage.png"), std::fs::read(png.path())?)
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

impl Figure<'_> {
    fn panel_height(&self) -> i32 {
        TITLE_HEIGHT + ROW_HEIGHT * self.groups.len() as i32 + AXIS_HEIGHT
    }

    fn size(&self, scale: i32) -> (u32, u32) {
        let (width, height) =
            (self.label_width + 2 * (PLOT_WIDTH + COUNT_WIDTH), 2 * self.panel_height() + AXIS_HEIGHT);
        ((width * scale) as u32, (height * scale) as u32)
    }

    fn draw<B: DrawingBackend<ErrorType: 'static>>(&self, area: &DrawingArea<B, Shift>, scale: i32) -> Result<()> {
        area.fill(&WHITE)?;
        let canvas = Canvas { area, scale };
        for (index, panel) in (0..).zip(PANELS) {
            let corner = (self.label_width + index % 2 * (PLOT_WIDTH + COUNT_WIDTH), index / 2 * self.panel_height());
            self.draw_panel(&canvas, panel, corner, index % 2 == 0)?;
        }
        let pending = match self.groups.iter().map(|group| group.pending).sum() {
            0 => String::new(),
            count => format!(" {count} cells are pending."),
        };
        canvas.text(
            &format!("{NOTE}{pending}"),
            (self.label_width, 2 * self.panel_height() + AXIS_HEIGHT / 3),
            HPos::Left,
        )?;
        Ok(area.present()?)
    }

    fn draw_panel<B: DrawingBackend<ErrorType: 'static>>(
        &self,
        canvas: &Canvas<B>,
        (title, measure): Measure,
        (left, top): (i32, i32),
        has_labels: bool,
    ) -> Result<()> {
        let x = |share: f64| left + (share * f64::from(PLOT_WIDTH)).round() as i32;
        let (first_row, axis) = (top + TITLE_HEIGHT, top + self.panel_height() - AXIS_HEIGHT);
        canvas.text(title, (x(0.5), top + TITLE_HEIGHT * 3 / 5), HPos::Center)?;
        for percent in (0..=100).step_by(25) {
            let at = x(f64::from(percent) / 100.0);
            canvas.line((at, first_row), (at, axis), GRID, 1)?;
            canvas.text(&percent.to_string(), (at, axis + AXIS_HEIGHT * 2 / 5), HPos::Center)?;
        }
        for ((row, group), label) in (0..).zip(self.groups).zip(&self.labels) {
            let y = first_row + ROW_HEIGHT * row + ROW_HEIGHT / 2;
            let mut values: Vec<_> = group.attempts.iter().filter_map(|cell| measure(cell)).collect();
            values.sort_by(f64::total_cmp);
            if has_labels {
                canvas.text(label, (left - 14, y), HPos::Right)?;
            }
            canvas.text(&format!("{}/{}", values.len(), group.attempts.len()), (x(1.0) + 12, y), HPos::Left)?;
            let (Some(&least), Some(&most)) = (values.first(), values.last()) else { continue };
            let colour = if group.sample.approach == ORIGINAL { ORIGINAL_COLOUR } else { APPROACH_COLOUR };
            let [lower, median, upper] = [0.25, 0.5, 0.75].map(|share| x(quantile(&values, share)));
            canvas.line((x(least), y), (x(most), y), colour, 1)?;
            canvas.area.draw(&Rectangle::new(
                [canvas.at((lower, y - 9)), canvas.at((upper, y + 9))],
                colour.mix(0.25).filled(),
            ))?;
            canvas.line((median, y - 11), (median, y + 11), BLACK, 2)?;
            let dots = if values.len() <= MAX_DOTS { values } else { vec![least, most] };
            for (offset, value) in [0, -5, 5].into_iter().cycle().zip(dots) {
                canvas.area.draw(&Circle::new(
                    canvas.at((x(value), y + offset)),
                    3 * canvas.scale,
                    colour.mix(0.8).filled(),
                ))?;
            }
        }
        Ok(())
    }
}

impl<B: DrawingBackend<ErrorType: 'static>> Canvas<'_, B> {
    fn at(&self, (x, y): (i32, i32)) -> (i32, i32) {
        (x * self.scale, y * self.scale)
    }

    fn text(&self, text: &str, point: (i32, i32), align: HPos) -> Result<()> {
        let style = TextStyle::from((FONT, FONT_SIZE * self.scale)).pos(Pos::new(align, VPos::Center));
        Ok(self.area.draw_text(text, &style, self.at(point))?)
    }

    fn line(&self, from: (i32, i32), to: (i32, i32), colour: RGBColor, width: i32) -> Result<()> {
        Ok(self
            .area
            .draw(&PathElement::new([self.at(from), self.at(to)], colour.stroke_width((width * self.scale) as u32)))?)
    }
}

/// Linear interpolation between order statistics, as in R and NumPy.
fn quantile(sorted: &[f64], share: f64) -> f64 {
    let rank = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[rank.floor() as usize], sorted[rank.ceil() as usize]);
    below + (above - below) * rank.fract()
}
