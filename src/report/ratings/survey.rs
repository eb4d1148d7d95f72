//! A rating page for one evaluator. It knows nothing of where a version came from, so it cannot give that away.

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
    pub scales: &'a [Scale],
    pub tasks: Vec<Task<'a>>,
}

/// From 1 to 5.
#[derive(Serialize)]
pub struct Scale {
    pub key: &'static str,
    pub question: &'static str,
    pub lowest: &'static str,
    pub highest: &'static str,
}

#[derive(Serialize)]
pub struct Task<'a> {
    pub id: String,
    pub heading: &'a str,
    pub description: &'a str,
    /// Shown as A, B and so on.
    pub versions: Vec<&'a str>,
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
        page(&title, &body, &json!(self), include_str!("../pages/rating.js"))
    }
}
