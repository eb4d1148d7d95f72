//! The two kinds of plot, a column wide. Each row has its label above it, so that long names take
//! no room from the data.

use plotters::{
    chart::LabelAreaPosition,
    style::{BLACK, RGBColor, WHITE},
};

use super::{
    axis::Axis,
    canvas::{COLUMN_WIDTH, Canvas, GRID, HPos, LINE_HEIGHT, MUTED},
};
use crate::base::stats;

const LEFT: i32 = 20;
const RIGHT: i32 = COLUMN_WIDTH - 20;
const BAND: i32 = 22;
/// Past this, dots would hide the box.
const MAX_DOTS: usize = 40;

/// The span of an axis of changes.
pub const AROUND_ZERO: (f64, f64) = (0.0, 0.0);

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

/// A box over the middle half with a bar at the median, and whiskers to the last values within 1.5
/// boxes of it.
pub fn boxes(title: &str, rows: &[Row], span: Option<(f64, f64)>, legend: &str) -> Canvas {
    let shown = |row: &Row| {
        let [low, high] = whiskers(&row.values);
        // Where most values are the same, the few others are all that there is to see.
        if row.values.len() <= MAX_DOTS || low == high {
            row.values.clone()
        } else {
            vec![low, high]
        }
    };
    let ends = span.into_iter().flat_map(<[f64; 2]>::from);
    let axis = Axis::over(rows.iter().flat_map(shown).chain(ends), (LEFT, RIGHT));
    let mut canvas = frame(title, rows, &axis, &[], |canvas, row, y| {
        if axis.values.start < 0.0 && span == Some(AROUND_ZERO) {
            canvas.line(
                (axis.x(0.0), y - BAND / 2),
                (axis.x(0.0), y + BAND / 2),
                MUTED,
                1,
            );
        }
        draw_box(canvas, row, &axis, y)
    });
    let values = rows.iter().flat_map(|row| &row.values);
    let beyond = values.filter(|value| !axis.values.contains(value)).count();
    canvas.caption = legend.to_owned();
    if beyond > 0 {
        canvas.caption += &format!(" {beyond} outliers lie beyond the axis of {title}.");
    }
    canvas
}

fn draw_box(canvas: &mut Canvas, row: &Row, axis: &Axis, y: i32) {
    let Some(quartiles) = stats::quartiles(&row.values) else {
        return;
    };
    let [low, high] = whiskers(&row.values).map(|value| axis.x(value));
    let [_, lower, median, upper, _] = quartiles.map(|value| axis.x(value));
    canvas.line((low, y), (high, y), row.colour, 1);
    canvas.fill((lower, y - 8), (upper, y + 8), row.colour, 0.3);
    let on_the_axis = row
        .values
        .iter()
        .filter(|value| axis.values.contains(value));
    let mut dots: Vec<_> = on_the_axis.map(|&value| axis.x(value)).collect();
    dots.sort();
    let mut offsets = [0, -5, 5];
    if row.values.len() > MAX_DOTS {
        dots.retain(|&x| x < low || x > high);
        dots.dedup();
        offsets = [0; 3];
    }
    for (x, offset) in dots.into_iter().zip(offsets.into_iter().cycle()) {
        canvas.dot((x, y + offset), row.colour);
    }
    canvas.line((median, y - 10), (median, y + 10), BLACK, 2);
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
    let lengths = rows
        .iter()
        .map(|row| if as_shares { 100.0 } else { total(row) });
    // An axis that reaches 4 has no ticks between whole numbers.
    let axis = Axis::over(lengths.chain([0.0, 4.0]), (LEFT, RIGHT));
    let mut canvas = frame(title, rows, &axis, parts, |canvas, row, y| {
        let mut before = 0.0;
        let unit = if as_shares { 100.0 / total(row) } else { 1.0 };
        for (&value, &(_, colour)) in row
            .values
            .iter()
            .zip(parts)
            .filter(|(value, _)| **value > 0.0)
        {
            let from = axis.x(before * unit);
            let to = axis.x((before + value) * unit);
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
    canvas.caption = legend.to_owned();
    canvas
}

fn frame(
    title: &str,
    rows: &[Row],
    axis: &Axis,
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
        for x in axis.ticks().into_iter().map(|tick| axis.x(tick)) {
            canvas.line((x, top), (x, top + BAND), GRID, 1);
        }
        draw(&mut canvas, row, top + BAND / 2);
        canvas.height += BAND;
    }
    canvas.height += 3;
    canvas.axis(axis, LabelAreaPosition::Bottom);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outlier_is_left_off_the_axis_only_to_give_a_box_room() {
        let hides_one = |mut values: Vec<f64>| {
            values.push(5000.0);
            let row = Row {
                section: String::new(),
                label: "rules".into(),
                count: String::new(),
                colour: BLACK,
                values,
            };
            let caption = boxes("Change", &[row], Some(AROUND_ZERO), "").caption;
            caption.contains("1 outliers lie beyond")
        };
        assert!(hides_one((0..100).map(f64::from).collect()));
        assert!(!hides_one(vec![0.0; 100]));
    }
}
