//! Draws a figure in its own units, and writes it as SVG and PNG.

use std::path::Path;

use anyhow::{Result, anyhow};
pub use plotters::style::text_anchor::HPos;
use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{Pos, VPos},
};

use crate::store::files;

/// Okabe and Ito's blue and vermilion, which colour-blind readers tell apart.
pub const FIRST_COLOUR: RGBColor = RGBColor(0, 114, 178);
pub const SECOND_COLOUR: RGBColor = RGBColor(213, 94, 0);
pub const GRID: RGBColor = RGBColor(222, 222, 222);
const FONT: &str = "sans-serif";
const FONT_SIZE: i32 = 15;
const PNG_SCALE: i32 = 2;

pub type Point = (i32, i32);

#[derive(Default)]
pub struct Canvas(Vec<Mark>);

enum Mark {
    Text(String, Point, HPos),
    Line(Point, Point, RGBColor, i32),
    Box(Point, Point, RGBAColor),
    Dot(Point, RGBAColor),
}

impl Canvas {
    pub fn new() -> Result<Self> {
        // Embedded, because a server may have no fonts.
        plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
            .map_err(|_| anyhow!("the embedded font is damaged"))?;
        Ok(Self::default())
    }

    pub fn width_of(&self, text: &str) -> i32 {
        (FONT, FONT_SIZE).into_font().box_size(text).map_or(0, |(width, _)| width as i32)
    }

    pub fn text(&mut self, text: impl Into<String>, point: Point, align: HPos) {
        self.0.push(Mark::Text(text.into(), point, align));
    }

    pub fn line(&mut self, from: Point, to: Point, colour: RGBColor, width: i32) {
        self.0.push(Mark::Line(from, to, colour, width));
    }

    pub fn fill(&mut self, from: Point, to: Point, colour: RGBColor, opacity: f64) {
        self.0.push(Mark::Box(from, to, colour.mix(opacity)));
    }

    pub fn dot(&mut self, point: Point, colour: RGBColor) {
        self.0.push(Mark::Dot(point, colour.mix(0.8)));
    }

    pub fn write(&self, (width, height): Point, folder: &Path, name: &str) -> Result<()> {
        let size = |scale: i32| ((width * scale) as u32, (height * scale) as u32);
        let mut svg = String::new();
        self.draw(&SVGBackend::with_string(&mut svg, size(1)).into_drawing_area(), 1)?;
        files::write(&folder.join(format!("{name}.svg")), svg)?;
        let png = tempfile::Builder::new().suffix(".png").tempfile_in(folder)?;
        self.draw(&BitMapBackend::new(png.path(), size(PNG_SCALE)).into_drawing_area(), PNG_SCALE)?;
        files::write(&folder.join(format!("{name}.png")), std::fs::read(png.path())?)
    }

    fn draw<B: DrawingBackend<ErrorType: 'static>>(&self, area: &DrawingArea<B, Shift>, scale: i32) -> Result<()> {
        let at = |&(x, y): &Point| (x * scale, y * scale);
        area.fill(&WHITE)?;
        for mark in &self.0 {
            match mark {
                Mark::Text(text, point, align) => {
                    let style = TextStyle::from((FONT, FONT_SIZE * scale)).pos(Pos::new(*align, VPos::Center));
                    area.draw_text(text, &style, at(point))?
                }
                Mark::Line(from, to, colour, width) => {
                    area.draw(&PathElement::new([at(from), at(to)], colour.stroke_width((width * scale) as u32)))?
                }
                Mark::Box(from, to, colour) => area.draw(&Rectangle::new([at(from), at(to)], colour.filled()))?,
                Mark::Dot(point, colour) => area.draw(&Circle::new(at(point), 3 * scale, colour.filled()))?,
            }
        }
        Ok(area.present()?)
    }
}
