//! A verdict for a pull request: as a comment in Markdown, and as GitHub's annotations of lines.

use std::fmt::Write;

use super::describe::{Verdict, both_versions};
use crate::{
    analysis::verify::Preservation,
    cli::printing::review::{Level, annotation, comment},
    report::markdown_text,
};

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
    let head = format!(
        "### suitelab verify\n\n{}\n",
        markdown_text(&verdict.headline())
    );
    comment(head, &sections)
}

fn list(items: impl Iterator<Item = String>) -> String {
    items
        .map(|item| format!("- {}\n", markdown_text(&item)))
        .collect()
}

/// One workflow command on each line. The verdict comes first, since GitHub keeps only ten errors.
pub fn annotations(verdict: &Verdict) -> String {
    let level = match verdict.verification.verdict {
        Preservation::Preserved | Preservation::Accepted => Level::Notice,
        Preservation::NotPreserved | Preservation::Unknown => Level::Error,
    };
    let mut text = annotation(level, None, "suitelab verify", &verdict.headline());
    for finding in verdict.findings() {
        text += &annotation(
            Level::Error,
            finding.place,
            &finding.title,
            &finding.losses.join("\n"),
        );
    }
    for test in &verdict.verification.outdated {
        let place = verdict.places.of(&test.test, false);
        let lines = std::iter::once(format!("It {}.", test.why)).chain(both_versions(test));
        text += &annotation(
            Level::Warning,
            place,
            &test.test,
            &Vec::from_iter(lines).join("\n"),
        );
    }
    text
}
