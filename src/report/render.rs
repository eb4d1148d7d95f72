//! Tables and figures as files: text, LaTeX, SVG, PDF and PNG. It knows nothing of records.

pub mod axis;
pub mod canvas;
pub mod item;
pub mod pdf;
pub mod plot;
pub mod table;
