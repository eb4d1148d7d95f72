//! A verdict for a pull request: as a comment in Markdown, and as GitHub's annotations of lines.

use std::fmt::Write;

use super::describe::{OUTDATED, Verdict};
use crate::{analysis::verify::Preservation, base::terminal, report::markdown_text};

/// GitHub refuses a comment of over 65,536 characters.
const MOST_BYTES: usize = 60_000;

pub fn markdown(verdict: &Verdict) -> String {
    let mut sections = Vec::new();
    for finding in verdict.findings() {
        let mut section = format!("\n**{}**", markdown_text(&finding.title));
        if let Some(place) = &finding.place {
            let _ = write!(
                section,
                " ({}:{})",
                markdown_text(&place.file.to_string_lossy()),
                place.line
            );
        }
        sections.push(section + "\n\n" + &list(finding.losses.iter().cloned()));
    }
    let outdated = &verdict.verification.outdated;
    if !outdated.is_empty() {
        let tests = outdated
            .iter()
            .map(|test| format!("{} ({})", test.test, test.why));
        sections.push(format!("\nThese tests {OUTDATED}:\n\n{}", list(tests)));
    }
    let mut text = format!(
        "### suitelab verify\n\n{}\n",
        markdown_text(&verdict.headline())
    );
    for (shown, section) in sections.iter().enumerate() {
        if text.len() + section.len() > MOST_BYTES {
            let _ = writeln!(text, "\n{} more do not fit here.", sections.len() - shown);
            break;
        }
        text += section;
    }
    terminal::printable(&text)
}

fn list(items: impl Iterator<Item = String>) -> String {
    items
        .map(|item| format!("- {}\n", markdown_text(&item)))
        .collect()
}

/// One workflow command on each line.
pub fn annotations(verdict: &Verdict) -> String {
    let mut text = String::new();
    for finding in verdict.findings() {
        let place = finding.place.map_or(String::new(), |place| {
            format!(
                "file={},line={},",
                property(&place.file.to_string_lossy()),
                place.line
            )
        });
        let losses = message(&finding.losses.join("\n"));
        let _ = writeln!(
            text,
            "::error {place}title={}::{losses}",
            property(&finding.title)
        );
    }
    for test in &verdict.verification.outdated {
        let why = format!(
            "{} {} on today's main code, and is not compared",
            test.test, test.why
        );
        let _ = writeln!(text, "::notice::{}", message(&why));
    }
    let level = match verdict.verification.verdict {
        Preservation::Preserved => "notice",
        Preservation::NotPreserved | Preservation::Unknown => "error",
    };
    let _ = writeln!(
        text,
        "::{level} title=suitelab verify::{}",
        message(&verdict.headline())
    );
    terminal::printable(&text)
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
