//! A horizontal axis. plotters chooses its ticks, places values on it and draws it.

use std::ops::Range;

use anyhow::Result;
use plotters::{
    coord::{Shift, types::RangedCoordf64},
    prelude::*,
};

/// Of the axis with its labels.
pub const HEIGHT: i32 = 24;
const MOST_TICKS: usize = 7;
const TICK_LENGTH: i32 = 4;
/// The share of its length that an axis runs on past its least and its greatest value.
const OVERHANG: f64 = 0.02;

#[derive(Clone)]
pub struct Axis {
    pub values: Range<f64>,
    /// Where it starts and ends on the canvas.
    pixels: (i32, i32),
}

impl Axis {
    pub fn over(values: impl IntoIterator<Item = f64>, pixels: (i32, i32)) -> Self {
        let mut least = f64::MAX;
        let mut most = f64::MIN;
        for value in values {
            least = least.min(value);
            most = most.max(value);
        }
        if most - least <= 1e-9 {
            least = least.min(0.0);
            most = most.max(1.0);
        }
        let overhang = OVERHANG * (most - least);
        Self {
            values: least - overhang..most + overhang,
            pixels,
        }
    }

    pub fn x(&self, value: f64) -> i32 {
        self.coordinates().map(&value, self.pixels)
    }

    pub fn ticks(&self) -> Vec<f64> {
        self.coordinates().key_points(MOST_TICKS)
    }

    /// `strip` is as wide as the canvas and [`HEIGHT`] high, at `scale` pixels to a unit.
    pub fn draw<B: DrawingBackend<ErrorType: 'static>>(
        &self,
        strip: &DrawingArea<B, Shift>,
        labels: LabelAreaPosition,
        font: TextStyle,
        scale: i32,
    ) -> Result<()> {
        let (left, right) = self.pixels;
        let width = strip.dim_in_pixel().0 as i32;
        ChartBuilder::on(strip)
            .margin_left(left * scale)
            .margin_right(width - right * scale - 1)
            .set_label_area_size(labels, HEIGHT * scale - 1)
            .build_cartesian_2d(self.values.clone(), 0..1)?
            .configure_mesh()
            .disable_mesh()
            .disable_y_axis()
            .x_labels(MOST_TICKS)
            .x_label_formatter(&|&tick| self.label(tick))
            .x_label_style(font)
            .set_all_tick_mark_size(TICK_LENGTH * scale)
            .axis_style(BLACK.stroke_width(scale as u32))
            .draw()?;
        Ok(())
    }

    /// With as many decimals as the step between two ticks has.
    fn label(&self, tick: f64) -> String {
        let step = match self.ticks()[..] {
            [first, second, ..] => second - first,
            _ => 1.0,
        };
        let decimals = (-(step * 1.001).log10().floor()).max(0.0) as usize;
        // Rounding errors would print zero as -0.0.
        let tick = if tick.abs() < step / 2.0 { 0.0 } else { tick };
        format!("{tick:.decimals$}")
    }

    fn coordinates(&self) -> RangedCoordf64 {
        self.values.clone().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_axis_holds_its_values_with_round_ticks() {
        let labels = |values: [f64; 2]| {
            let axis = Axis::over(values, (0, 400));
            assert!(
                values
                    .iter()
                    .all(|&value| (0..=400).contains(&axis.x(value)))
            );
            Vec::from_iter(axis.ticks().into_iter().map(|tick| axis.label(tick))).join(" ")
        };
        assert_eq!(labels([0.0, 100.0]), "0 20 40 60 80 100");
        assert_eq!(labels([0.991, 0.9999]), "0.992 0.994 0.996 0.998 1.000");
        assert_eq!(labels([-0.3, 0.6]), "-0.2 0.0 0.2 0.4 0.6");
        assert_eq!(labels([7.0, 7.0]), "0 2 4 6");
    }
}
