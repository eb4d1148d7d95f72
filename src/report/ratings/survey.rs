//! A rating page for one evaluator. It knows nothing of where a version came from, so it cannot
//! give that away.

use serde::Serialize;
use serde_json::json;

use crate::report::html::{escape, page};

#[derive(Serialize)]
pub struct Survey<'a> {
    /// Tells this draw from others, in the browser's storage and in the exported file.
    pub study: &'a str,
    pub evaluator: &'a str,
    #[serde(skip)]
    pub instructions: &'a str,
    pub of_evaluator: &'a [Question],
    pub of_tasks: &'a [Question],
    /// With these, the export has a row for each version, and otherwise for each task.
    pub of_versions: &'a [Question],
    pub tasks: Vec<Task<'a>>,
}

#[derive(Serialize)]
pub struct Question {
    /// Its column in the export.
    key: &'static str,
    question: &'static str,
    /// Values, each with its label.
    options: Vec<(&'static str, &'static str)>,
}

#[derive(Serialize)]
pub struct Task<'a> {
    pub id: String,
    pub heading: &'a str,
    pub description: &'a str,
    /// What the versions are tests of.
    pub code: Option<&'a str>,
    /// Shown as A, B and so on.
    pub versions: Vec<&'a str>,
}

impl Question {
    pub fn new(
        key: &'static str,
        question: &'static str,
        options: &[(&'static str, &'static str)],
    ) -> Self {
        Self {
            key,
            question,
            options: options.into(),
        }
    }

    /// From 1 to 5, with labels for the ends.
    pub fn scale(
        key: &'static str,
        question: &'static str,
        [lowest, highest]: [&'static str; 2],
    ) -> Self {
        Self::new(
            key,
            question,
            &[
                ("1", lowest),
                ("2", "2"),
                ("3", "3"),
                ("4", "4"),
                ("5", highest),
            ],
        )
    }
}

impl Survey<'_> {
    pub fn to_html(&self) -> String {
        let title = format!("Ratings by {}", self.evaluator);
        let body = format!(
            "<h1>{}</h1>\n<p class=\"note\">{} Your answers stay in this browser, so you can stop and go on. \
             At the end, export them and send the file back.</p>\n<p id=\"warning\" class=\"bad\"></p>\n\
             <div id=\"progress\" class=\"controls\"></div>\n<main id=\"task\"></main>",
            escape(&title),
            escape(self.instructions)
        );
        page(
            &title,
            &body,
            &json!(self),
            concat!(
                include_str!("../pages/rating/import.js"),
                include_str!("../pages/rating.js")
            ),
        )
    }
}
