//! What a command says on a pull request: a comment in Markdown, or GitHub's annotations of lines.

use crate::{base::terminal, engine::commands::suite_comparison::Place};

/// GitHub refuses a comment of over 65,536 characters.
const MOST_BYTES: usize = 60_000;

/// How `verify` and `mutate` print.
#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Csv,
    Json,
    /// For a comment on a pull request
    Markdown,
    /// Annotations of lines, in GitHub Actions
    Github,
}

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    Notice,
    Warning,
    Error,
}

/// The head, and as many of the sections as fit.
pub fn comment(mut text: String, sections: &[String]) -> String {
    for (shown, section) in sections.iter().enumerate() {
        if text.len() + section.len() > MOST_BYTES {
            text += &format!("\n{} more do not fit here.\n", sections.len() - shown);
            break;
        }
        text += section;
    }
    terminal::printable(&text)
}

/// One workflow command, on one line.
pub fn annotation(level: Level, place: Option<Place>, title: &str, text: &str) -> String {
    let location = place.map_or(String::new(), |place| {
        let file = property(&place.file.to_string_lossy());
        format!("file={file},line={},", place.line)
    });
    let title = property(title);
    terminal::printable(&format!(
        "::{level} {location}title={title}::{}\n",
        message(text)
    ))
}

/// With a raw line break, a test's own text could start another command.
fn message(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}
