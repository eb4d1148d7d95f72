//! A verdict for a pull request: as a comment in Markdown, and as GitHub's annotations of lines.

use std::fmt::Write;

use super::describe::{Verdict, both_versions};
use crate::{
    analysis::verify::Preservation, base::terminal, engine::suite_comparison::Place,
    report::markdown_text,
};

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
    for test in &verdict.verification.outdated {
        // Indented, since no text can close such a block of code.
        let lines: String = both_versions(test)
            .map(|line| format!("    {line}\n"))
            .collect();
        sections.push(format!(
            "\n**{}** {}\n\n{lines}",
            markdown_text(&test.test),
            test.why
        ));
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

/// One workflow command on each line. The verdict comes first, since GitHub keeps only ten errors.
pub fn annotations(verdict: &Verdict) -> String {
    let level = match verdict.verification.verdict {
        Preservation::Preserved | Preservation::Accepted => "notice",
        Preservation::NotPreserved | Preservation::Unknown => "error",
    };
    let mut text = format!(
        "::{level} title=suitelab verify::{}\n",
        message(&verdict.headline())
    );
    for finding in verdict.findings() {
        let place = location(finding.place);
        let losses = message(&finding.losses.join("\n"));
        let _ = writeln!(
            text,
            "::error {place}title={}::{losses}",
            property(&finding.title)
        );
    }
    for test in &verdict.verification.outdated {
        let place = location(verdict.places.of(&test.test, false));
        let lines = std::iter::once(format!("It {}.", test.why)).chain(both_versions(test));
        let lines = message(&Vec::from_iter(lines).join("\n"));
        let _ = writeln!(
            text,
            "::warning {place}title={}::{lines}",
            property(&test.test)
        );
    }
    terminal::printable(&text)
}

fn location(place: Option<Place>) -> String {
    place.map_or(String::new(), |place| {
        format!(
            "file={},line={},",
            property(&place.file.to_string_lossy()),
            place.line
        )
    })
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
