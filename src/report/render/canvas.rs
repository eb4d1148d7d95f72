//! Draws a figure in its own units, and writes it as SVG, PDF and PNG.

use std::sync::Once;

use anyhow::Result;
pub use plotters::style::text_anchor::HPos;
use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{Pos, VPos},
};

use super::{
    axis::{self, Axis},
    pdf::PdfBackend,
};

/// Okabe and Ito's colours, which colour-blind readers tell apart.
pub const PALETTE: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(86, 180, 233),
    RGBColor(230, 159, 0),
    RGBColor(204, 121, 167),
    RGBColor(80, 80, 80),
    RGBColor(200, 185, 20),
];
pub const GRID: RGBColor = RGBColor(222, 222, 222);
pub const MUTED: RGBColor = RGBColor(85, 85, 85);
/// Printed 3.4 inches wide, its text is 7 points high.
pub const COLUMN_WIDTH: i32 = 480;
pub const LINE_HEIGHT: i32 = 18;
const FONT: &str = "sans-serif";
const FONT_SIZE: i32 = 16;
const PNG_SCALE: i32 = 2;

pub type Point = (i32, i32);

pub struct Canvas {
    pub width: i32,
    pub height: i32,
    /// What a reader must know of its marks. It goes under the picture, and not into it.
    pub caption: String,
    /// Each with the corner that its points are measured from.
    marks: Vec<(Point, Mark)>,
}

enum Mark {
    Text(String, Point, HPos, RGBColor),
    Line(Point, Point, RGBColor, i32),
    Box(Point, Point, RGBAColor),
    Dot(Point, RGBAColor),
    /// With the top of its strip, and the side on which its labels stand.
    Axis(Axis, i32, LabelAreaPosition),
}

impl Canvas {
    pub fn new(width: i32, height: i32) -> Self {
        static EMBEDDED: Once = Once::new();
        // A server may have no fonts.
        EMBEDDED.call_once(|| {
            assert!(
                plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
                    .is_ok()
            )
        });
        Self {
            width,
            height,
            caption: String::new(),
            marks: Vec::new(),
        }
    }

    /// `None` without panels.
    pub fn in_two_columns(panels: Vec<Self>) -> Option<Self> {
        let width = panels.first()?.width;
        let height = panels.iter().map(|panel| panel.height).max()?;
        let count = panels.len() as i32;
        let mut all = Self::new(width * count.min(2), height * ((count + 1) / 2));
        let sentences = panels
            .iter()
            .flat_map(|it| it.caption.split_inclusive(". "));
        let sentences: indexmap::IndexSet<_> = sentences.map(str::trim).collect();
        all.caption = Vec::from_iter(sentences).join(" ");
        for (index, panel) in (0..).zip(panels) {
            all.marks.extend(
                panel
                    .marks
                    .into_iter()
                    .map(|(_, mark)| ((index % 2 * width, index / 2 * height), mark)),
            );
        }
        Some(all)
    }

    pub fn width_of(&self, text: &str) -> i32 {
        (FONT, FONT_SIZE)
            .into_font()
            .box_size(text)
            .map_or(0, |(width, _)| width as i32)
    }

    pub fn text(&mut self, text: impl Into<String>, point: Point, align: HPos) {
        self.text_in(text, point, align, BLACK);
    }

    pub fn text_in(
        &mut self,
        text: impl Into<String>,
        point: Point,
        align: HPos,
        colour: RGBColor,
    ) {
        self.add(Mark::Text(
            text.into().replace(char::is_control, " "),
            point,
            align,
            colour,
        ));
    }

    /// Adds lines of text at the bottom.
    pub fn paragraph(&mut self, text: &str, (left, right): (i32, i32), colour: RGBColor) {
        for line in self.wrap(text, right - left) {
            self.text_in(
                line,
                (left, self.height + LINE_HEIGHT / 2),
                HPos::Left,
                colour,
            );
            self.height += LINE_HEIGHT;
        }
    }

    /// As [`Self::paragraph`].
    pub fn centred(&mut self, text: &str) {
        for line in self.wrap(text, self.width - 20) {
            self.text(
                line,
                (self.width / 2, self.height + LINE_HEIGHT / 2),
                HPos::Center,
            );
            self.height += LINE_HEIGHT;
        }
    }

    /// Breaks after a space, or else within a long name.
    fn wrap<'t>(&self, mut text: &'t str, width: i32) -> Vec<&'t str> {
        let mut lines = Vec::new();
        while self.width_of(text) > width {
            let ends = text.char_indices().skip(1).map(|(at, _)| at);
            let Some(fits) = ends
                .take_while(|&end| self.width_of(&text[..end]) <= width)
                .last()
            else {
                break;
            };
            let after = |signs: &[char]| text[..fits].rfind(signs).map(|at| at + 1);
            let (line, rest) = text.split_at(
                after(&[' '])
                    .or_else(|| after(&['.', '-', '_']))
                    .unwrap_or(fits),
            );
            lines.push(line.trim_end());
            text = rest;
        }
        lines.push(text);
        lines
    }

    pub fn line(&mut self, from: Point, to: Point, colour: RGBColor, width: i32) {
        self.add(Mark::Line(from, to, colour, width));
    }

    pub fn fill(&mut self, from: Point, to: Point, colour: RGBColor, opacity: f64) {
        self.add(Mark::Box(from, to, colour.mix(opacity)));
    }

    pub fn dot(&mut self, point: Point, colour: RGBColor) {
        self.add(Mark::Dot(point, colour.mix(0.8)));
    }

    /// Adds an axis at the bottom. Its labels stand on the given side of its line.
    pub fn axis(&mut self, axis: &Axis, labels: LabelAreaPosition) {
        self.add(Mark::Axis(axis.clone(), self.height, labels));
        self.height += axis::HEIGHT;
    }

    fn add(&mut self, mark: Mark) {
        self.marks.push(((0, 0), mark));
    }

    pub fn to_svg(&self) -> Result<String> {
        let mut svg = String::new();
        self.draw(
            &SVGBackend::with_string(&mut svg, self.size(1)).into_drawing_area(),
            1,
        )?;
        Ok(svg)
    }

    /// Each file's ending and content.
    pub fn forms(&self) -> Result<[(&'static str, Vec<u8>); 3]> {
        let mut pdf = Vec::new();
        let font = ttf_parser::Face::parse(dejavu::sans::regular(), 0).expect("it is embedded");
        self.draw(
            &PdfBackend::new(&mut pdf, self.size(1), font).into_drawing_area(),
            1,
        )?;
        Ok([
            ("svg", self.to_svg()?.into_bytes()),
            ("pdf", pdf),
            ("png", self.to_png()?),
        ])
    }

    fn to_png(&self) -> Result<Vec<u8>> {
        let (width, height) = self.size(PNG_SCALE);
        let mut pixels = vec![0; 3 * width as usize * height as usize];
        let mut file = Vec::new();
        self.draw(
            &BitMapBackend::with_buffer(&mut pixels, (width, height)).into_drawing_area(),
            PNG_SCALE,
        )?;
        let mut encoder = png::Encoder::new(&mut file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_adaptive_filter(png::AdaptiveFilterType::Adaptive);
        encoder.write_header()?.write_image_data(&pixels)?;
        Ok(file)
    }

    fn size(&self, scale: i32) -> (u32, u32) {
        (
            (self.width * scale) as u32,
            ((self.height + 4) * scale) as u32,
        )
    }

    fn draw<B: DrawingBackend<ErrorType: 'static>>(
        &self,
        area: &DrawingArea<B, Shift>,
        scale: i32,
    ) -> Result<()> {
        area.fill(&WHITE)?;
        for ((left, top), mark) in &self.marks {
            let at = |&(x, y): &Point| ((left + x) * scale, (top + y) * scale);
            match mark {
                Mark::Text(text, point, align, colour) => {
                    let style = TextStyle::from((FONT, FONT_SIZE * scale))
                        .pos(Pos::new(*align, VPos::Center));
                    // plotters sets a bitmap's text too high.
                    let lowered = (point.0, point.1 + if scale == PNG_SCALE { 2 } else { 0 });
                    area.draw_text(text, &style.color(colour), at(&lowered))?
                }
                Mark::Line(from, to, colour, width) => area.draw(&PathElement::new(
                    [at(from), at(to)],
                    colour.stroke_width((width * scale) as u32),
                ))?,
                Mark::Box(from, to, colour) => {
                    area.draw(&Rectangle::new([at(from), at(to)], colour.filled()))?
                }
                Mark::Dot(point, colour) => {
                    area.draw(&Circle::new(at(point), 3 * scale, colour.filled()))?
                }
                Mark::Axis(axis, top, labels) => {
                    let size = (self.width * scale, axis::HEIGHT * scale);
                    let strip = area.clone().shrink(at(&(0, *top)), size);
                    axis.draw(&strip, *labels, (FONT, FONT_SIZE * scale).into(), scale)?
                }
            }
        }
        Ok(area.present()?)
    }
}
