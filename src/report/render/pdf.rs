//! A plotters backend that writes one page of PDF. Letters are outlines, so no font is needed to
//! show them.

use std::{collections::BTreeMap, convert::Infallible};

use pdf_writer::{Content, Finish, Name, Pdf, Rect, Ref};
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind,
    text_anchor::HPos,
};
use ttf_parser::{Face, GlyphId, OutlineBuilder};

/// A figure of 480 units is 3.4 inches wide, a column of most two-column papers.
const POINTS_PER_UNIT: f32 = 0.51;
/// How far the control points of a quarter circle lie from its ends.
const ROUNDNESS: f32 = 0.5523;

type Drawn = Result<(), DrawingErrorKind<Infallible>>;

pub struct PdfBackend<'a> {
    output: &'a mut Vec<u8>,
    size: (u32, u32),
    content: Content,
    font: Face<'static>,
    /// Each is drawn once, under this name.
    glyphs: BTreeMap<u16, String>,
}

impl<'a> PdfBackend<'a> {
    pub fn new(output: &'a mut Vec<u8>, size: (u32, u32), font: Face<'static>) -> Self {
        let mut content = Content::new();
        content.transform([
            POINTS_PER_UNIT,
            0.0,
            0.0,
            -POINTS_PER_UNIT,
            0.0,
            size.1 as f32 * POINTS_PER_UNIT,
        ]);
        Self {
            output,
            size,
            content,
            font,
            glyphs: BTreeMap::new(),
        }
    }

    /// Mixed with white, since some publishers refuse transparency.
    fn colour(
        &mut self,
        BackendColor {
            alpha,
            rgb: (red, green, blue),
        }: BackendColor,
    ) -> &mut Content {
        let [red, green, blue] =
            [red, green, blue].map(|part| (1.0 - alpha + alpha * f64::from(part) / 255.0) as f32);
        self.content
            .set_fill_rgb(red, green, blue)
            .set_stroke_rgb(red, green, blue)
    }
}

impl DrawingBackend for PdfBackend<'_> {
    type ErrorType = Infallible;

    fn get_size(&self) -> (u32, u32) {
        self.size
    }

    fn ensure_prepared(&mut self) -> Drawn {
        Ok(())
    }

    fn draw_pixel(&mut self, (x, y): BackendCoord, colour: BackendColor) -> Drawn {
        self.draw_rect((x, y), (x + 1, y + 1), &colour, true)
    }

    fn draw_rect<S: BackendStyle>(
        &mut self,
        from: BackendCoord,
        to: BackendCoord,
        style: &S,
        _: bool,
    ) -> Drawn {
        let width = (to.0 - from.0) as f32;
        let height = (to.1 - from.1) as f32;
        self.colour(style.color())
            .rect(from.0 as f32, from.1 as f32, width, height)
            .fill_nonzero();
        Ok(())
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        path: I,
        style: &S,
    ) -> Drawn {
        let content = self
            .colour(style.color())
            .set_line_width(style.stroke_width() as f32);
        for (index, (x, y)) in path.into_iter().enumerate() {
            if index == 0 {
                content.move_to(x as f32, y as f32)
            } else {
                content.line_to(x as f32, y as f32)
            };
        }
        content.stroke();
        Ok(())
    }

    fn draw_circle<S: BackendStyle>(
        &mut self,
        centre: BackendCoord,
        radius: u32,
        style: &S,
        _: bool,
    ) -> Drawn {
        let x = centre.0 as f32;
        let y = centre.1 as f32;
        let mut from = (radius as f32, 0.0);
        let content = self.colour(style.color()).move_to(x + from.0, y);
        for _ in 0..4 {
            let to = (-from.1, from.0);
            let pull = |a: (f32, f32), b: (f32, f32)| {
                (x + a.0 + ROUNDNESS * b.0, y + a.1 + ROUNDNESS * b.1)
            };
            let first = pull(from, to);
            let second = pull(to, from);
            content.cubic_to(first.0, first.1, second.0, second.1, x + to.0, y + to.1);
            from = to;
        }
        content.fill_nonzero();
        Ok(())
    }

    /// Centred in height, as all our text is.
    fn draw_text<S: BackendTextStyle>(
        &mut self,
        text: &str,
        style: &S,
        (x, y): BackendCoord,
    ) -> Drawn {
        let scale = style.size() as f32 / f32::from(self.font.height());
        let glyphs: Vec<_> = text
            .chars()
            .map(|c| self.font.glyph_index(c).unwrap_or_default())
            .collect();
        let advances: Vec<_> = glyphs
            .iter()
            .map(|&id| f32::from(self.font.glyph_hor_advance(id).unwrap_or(0)))
            .collect();
        let width = advances.iter().sum::<f32>() * scale;
        let left = match style.anchor().h_pos {
            HPos::Left => x as f32,
            HPos::Center => x as f32 - width / 2.0,
            HPos::Right => x as f32 - width,
        };
        self.colour(style.color()).save_state().transform([
            scale,
            0.0,
            0.0,
            -scale,
            left,
            y as f32 + 0.3 * style.size() as f32,
        ]);
        for (GlyphId(id), advance) in glyphs.into_iter().zip(advances) {
            let name = self.glyphs.entry(id).or_insert_with(|| format!("G{id}"));
            self.content
                .x_object(Name(name.as_bytes()))
                .transform([1.0, 0.0, 0.0, 1.0, advance, 0.0]);
        }
        self.content.restore_state();
        Ok(())
    }

    fn present(&mut self) -> Drawn {
        let [catalog, pages, page, content] = [1, 2, 3, 4].map(Ref::new);
        let mut pdf = Pdf::new();
        let glyph_ref = |id: u16| Ref::new(5 + i32::from(id));
        pdf.set_version(1, 4);
        pdf.catalog(catalog).pages(pages);
        pdf.pages(pages).kids([page]).count(1);
        let mut sheet = pdf.page(page);
        let width = self.size.0 as f32 * POINTS_PER_UNIT;
        let height = self.size.1 as f32 * POINTS_PER_UNIT;
        sheet
            .media_box(Rect::new(0.0, 0.0, width, height))
            .parent(pages)
            .contents(content);
        sheet.resources().x_objects().pairs(
            self.glyphs
                .iter()
                .map(|(&id, name)| (Name(name.as_bytes()), glyph_ref(id))),
        );
        sheet.finish();
        pdf.stream(
            content,
            &std::mem::replace(&mut self.content, Content::new()).finish(),
        );
        for &id in self.glyphs.keys() {
            let mut outline = Outline(Content::new(), (0.0, 0.0));
            self.font
                .outline_glyph(GlyphId(id), &mut outline)
                .map(|_| outline.0.fill_nonzero());
            pdf.form_xobject(glyph_ref(id), &outline.0.finish())
                .bbox(Rect::new(-4096.0, -4096.0, 4096.0, 4096.0));
        }
        *self.output = pdf.finish();
        Ok(())
    }
}

/// A glyph's path so far, and where it ends.
struct Outline(Content, (f32, f32));

impl OutlineBuilder for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
        self.1 = (x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
        self.1 = (x, y);
    }

    fn quad_to(&mut self, control_x: f32, control_y: f32, x: f32, y: f32) {
        let towards = |end: f32, control: f32| ((end + 2.0 * control) / 3.0).round();
        let (from_x, from_y) = self.1;
        self.curve_to(
            towards(from_x, control_x),
            towards(from_y, control_y),
            towards(x, control_x),
            towards(y, control_y),
            x,
            y,
        );
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
        self.1 = (x, y);
    }

    fn close(&mut self) {
        self.0.close_path();
    }
}
