//! The two kinds of plot, a column wide. Each row has its label above it, so that long names take
//! no room from the data.

use plotters::style::{BLACK, RGBColor, WHITE};

use super::canvas::{COLUMN_WIDTH, Canvas, GRID, HPos, LINE_HEIGHT, MUTED};
use crate::base::stats;

const LEFT: i32 = 20;
const RIGHT: i32 = COLUMN_WIDTH - 20;
const BAND: i32 = 22;
/// Past this, dots would hide the box.
const MAX_DOTS: usize = 100;

pub struct Row {
    /// Written when it differs from that of the row before.
    pub section: String,
    pub label: String,
    /// What stands behind it, such as `12/15`.
    pub count: String,
    pub colour: RGBColor,
    /// The observations of a box, or the parts of a bar.
    pub values: Vec<f64>,
}

#[derive(Clone, Copy)]
struct Scale {
    least: f64,
    most: f64,
    step: f64,
}

/// A box over the middle half with a bar at the median, and whiskers to the last values within 1.5
/// boxes of it.
pub fn boxes(title: &str, rows: &[Row], span: Option<(f64, f64)>, legend: &str) -> Canvas {
    let shown = |row: &Row| {
        if row.values.len() <= MAX_DOTS {
            row.values.clone()
        } else {
            whiskers(&row.values).into()
        }
    };
    let scale = Scale::over(
        rows.iter()
            .flat_map(shown)
            .chain(span.into_iter().flat_map(<[f64; 2]>::from)),
    );
    let mut canvas = frame(title, rows, scale, &[], |canvas, row, y| {
        let Some(quartiles) = stats::quartiles(&row.values) else {
            return;
        };
        let [low, high] = whiskers(&row.values).map(|value| scale.x(value));
        let [_, lower, median, upper, _] = quartiles.map(|value| scale.x(value));
        canvas.line((low, y), (high, y), row.colour, 1);
        canvas.fill((lower, y - 8), (upper, y + 8), row.colour, 0.3);
        let mut dots: Vec<_> = row
            .values
            .iter()
            .filter(|value| (scale.least..=scale.most).contains(value))
            .map(|&value| scale.x(value))
            .collect();
        dots.sort();
        if row.values.len() > MAX_DOTS {
            dots.retain(|&x| x < low || x > high);
            dots.dedup();
        }
        for (x, offset) in dots.into_iter().zip([0, -5, 5].into_iter().cycle()) {
            canvas.dot(
                (
                    x,
                    y + if row.values.len() > MAX_DOTS {
                        0
                    } else {
                        offset
                    },
                ),
                row.colour,
            );
        }
        canvas.line((median, y - 10), (median, y + 10), BLACK, 2);
    });
    let beyond = rows
        .iter()
        .flat_map(|row| &row.values)
        .filter(|value| !(scale.least..=scale.most).contains(value))
        .count();
    let beyond = if beyond > 0 {
        format!(" {beyond} outliers lie beyond the axis.")
    } else {
        String::new()
    };
    canvas.paragraph(&format!("{legend}{beyond}"), (LEFT, RIGHT), MUTED);
    canvas
}

/// Stacked bars. With `as_shares`, each is drawn as 100% and keeps its counts.
pub fn bars(
    title: &str,
    rows: &[Row],
    parts: &[(&str, RGBColor)],
    as_shares: bool,
    legend: &str,
) -> Canvas {
    let total = |row: &Row| row.values.iter().sum::<f64>();
    let scale = Scale::over(
        rows.iter()
            .map(|row| if as_shares { 100.0 } else { total(row) })
            .chain([0.0, 4.0]),
    );
    let mut canvas = frame(title, rows, scale, parts, |canvas, row, y| {
        let mut before = 0.0;
        let unit = if as_shares { 100.0 / total(row) } else { 1.0 };
        for (&value, &(_, colour)) in row
            .values
            .iter()
            .zip(parts)
            .filter(|(value, _)| **value > 0.0)
        {
            let from = scale.x(before * unit);
            let to = scale.x((before + value) * unit);
            canvas.fill((from, y - 9), (to.max(from + 1), y + 9), colour, 1.0);
            if canvas.width_of(&value.to_string()) + 4 <= to - from {
                let is_dark =
                    2 * u32::from(colour.0) + 5 * u32::from(colour.1) + u32::from(colour.2) < 1000;
                canvas.text_in(
                    value.to_string(),
                    ((from + to) / 2, y),
                    HPos::Center,
                    if is_dark { WHITE } else { BLACK },
                );
            }
            before += value;
        }
    });
    canvas.paragraph(legend, (LEFT, RIGHT), MUTED);
    canvas
}

fn frame(
    title: &str,
    rows: &[Row],
    scale: Scale,
    parts: &[(&str, RGBColor)],
    draw: impl Fn(&mut Canvas, &Row, i32),
) -> Canvas {
    let mut canvas = Canvas::new(COLUMN_WIDTH, 4);
    let mut x = LEFT;
    for (index, &(name, colour)) in parts.iter().enumerate() {
        let width = canvas.width_of(name) + 34;
        if index == 0 || x + width - 16 > RIGHT {
            x = LEFT;
            canvas.height = canvas.height + LINE_HEIGHT + 2;
        }
        canvas.fill(
            (x, canvas.height - 16),
            (x + 13, canvas.height - 3),
            colour,
            1.0,
        );
        canvas.text(name, (x + 18, canvas.height - 10), HPos::Left);
        x += width;
    }
    for (index, row) in rows.iter().enumerate() {
        if !row.section.is_empty() && (index == 0 || rows[index - 1].section != row.section) {
            canvas.height += 6;
            canvas.paragraph(&row.section, (LEFT - 14, RIGHT), BLACK);
            canvas.line((LEFT - 14, canvas.height), (RIGHT, canvas.height), BLACK, 1);
        }
        canvas.height += 7;
        canvas.text_in(
            &row.count,
            (RIGHT, canvas.height + LINE_HEIGHT / 2),
            HPos::Right,
            MUTED,
        );
        canvas.paragraph(
            &row.label,
            (LEFT, RIGHT - canvas.width_of(&row.count) - 14),
            BLACK,
        );
        canvas.height -= 1;
        let top = canvas.height;
        scale.ticks().for_each(|tick| {
            canvas.line((scale.x(tick), top), (scale.x(tick), top + BAND), GRID, 1)
        });
        draw(&mut canvas, row, top + BAND / 2);
        canvas.height += BAND;
    }
    let axis = canvas.height + 3;
    canvas.line((LEFT, axis), (RIGHT, axis), BLACK, 1);
    for tick in scale.ticks() {
        let x = scale.x(tick);
        let label = scale.label(tick);
        let half = canvas.width_of(&label) / 2 + 2;
        canvas.line((x, axis), (x, axis + 4), BLACK, 1);
        canvas.text(
            label,
            (x.clamp(half, COLUMN_WIDTH - half), axis + 14),
            HPos::Center,
        );
    }
    canvas.height = axis + 24;
    canvas.centred(title);
    canvas.height += 4;
    canvas
}

fn whiskers(values: &[f64]) -> [f64; 2] {
    let [_, lower, _, upper, _] = stats::quartiles(values).unwrap_or_default();
    let near = values.iter().filter(|value| {
        (lower - 1.5 * (upper - lower)..=upper + 1.5 * (upper - lower)).contains(value)
    });
    near.fold([lower, upper], |[low, high], &value| {
        [low.min(value), high.max(value)]
    })
}

impl Scale {
    /// Round ticks, at most seven, that hold every value.
    fn over(values: impl Iterator<Item = f64>) -> Self {
        let (least, most) = values.fold((f64::MAX, f64::MIN), |(least, most), value| {
            (least.min(value), most.max(value))
        });
        let (least, most) = if most - least > 1e-9 {
            (least, most)
        } else {
            (least.min(0.0), most.max(1.0))
        };
        let magnitude = 10_f64.powf(((most - least) / 5.0).log10().floor());
        let step = [1.0, 2.0, 5.0, 10.0]
            .map(|digit| digit * magnitude)
            .into_iter()
            .find(|step| step * 5.0 >= most - least);
        let step = step.unwrap_or(10.0 * magnitude);
        let round =
            |value: f64, way: fn(f64) -> f64| way((value / step * 1e9).round() / 1e9) * step;
        Self {
            least: round(least, f64::floor).min(least),
            most: round(most, f64::ceil).max(most),
            step,
        }
    }

    fn ticks(self) -> impl Iterator<Item = f64> {
        (0..=((self.most - self.least) / self.step).round() as i32)
            .map(move |index| self.least + f64::from(index) * self.step)
    }

    fn label(self, tick: f64) -> String {
        let tick = if tick.abs() < self.step / 2.0 {
            0.0
        } else {
            tick
        };
        format!("{tick:.*}", (-self.step.log10().floor()).max(0.0) as usize)
    }

    fn x(self, value: f64) -> i32 {
        LEFT + ((value - self.least) / (self.most - self.least) * f64::from(RIGHT - LEFT)).round()
            as i32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_axis_holds_its_values_with_round_ticks() {
        let ticks = |values: &[f64]| {
            let scale = Scale::over(values.iter().copied());
            scale
                .ticks()
                .map(|tick| scale.label(tick))
                .collect::<Vec<_>>()
                .join(" ")
        };
        assert_eq!(ticks(&[0.0, 100.0]), "0 20 40 60 80 100");
        assert_eq!(
            ticks(&[0.991, 0.9999]),
            "0.990 0.992 0.994 0.996 0.998 1.000"
        );
        assert_eq!(ticks(&[-0.3, 0.6]), "-0.4 -0.2 0.0 0.2 0.4 0.6");
        assert_eq!(ticks(&[7.0, 7.0]), "0 2 4 6 8");
    }
}
