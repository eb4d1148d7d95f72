//! A project's score and its undetected mutants in words: for a terminal, and for a pull request.

use std::path::Path;

use crate::{
    analysis::mutation::{Fate, Mutated, Outcome},
    cli::printing::review::{self, Level},
    engine::commands::suite_comparison::Place,
    report::{markdown_text, mutants},
};

/// Of the tests that ran over a mutant, so many are named.
const MOST_NAMED: usize = 3;
pub const IDLE: &str = "is new, and kills nothing and notices nothing";

pub struct Survivors<'a> {
    pub mutated: &'a Mutated,
    /// Paths are shown from here.
    pub top: &'a Path,
    pub summary: String,
    pub is_failure: bool,
}

/// A mutant that was not killed, or a test that checks nothing.
struct Finding<'a> {
    place: Place,
    title: String,
    code: Option<&'a str>,
    tests: Option<String>,
}

impl Survivors<'_> {
    pub fn text(&self) -> String {
        let mut text = String::new();
        if !self.mutated.files.is_empty() {
            text += &(mutants::by_package(self.mutated).to_text() + "\n");
        }
        for Finding {
            place,
            title,
            code,
            tests,
        } in self.findings()
        {
            text += &format!("{}:{}: {title}\n", place.file.display(), place.line);
            text.extend(code.map(|code| format!("    {code}\n")));
            text.extend(tests.map(|tests| format!("  {tests}\n")));
            text += "\n";
        }
        crate::base::terminal::printable(&(text + &self.summary + "\n"))
    }

    pub fn markdown(&self) -> String {
        let mut head = format!("### suitelab mutate\n\n{}\n", markdown_text(&self.summary));
        if !self.mutated.files.is_empty() {
            head += &format!("\n{}", mutants::by_package(self.mutated).to_markdown());
        }
        let section = |Finding {
                           place,
                           title,
                           code,
                           tests,
                       }: Finding| {
            let file = markdown_text(&place.file.to_string_lossy());
            let mut section = format!("\n**{file}:{}** {}\n", place.line, markdown_text(&title));
            // Indented, since no text can close such a block of code.
            section.extend(code.map(|code| format!("\n    {code}\n")));
            section.extend(tests.map(|tests| format!("\n{}\n", markdown_text(&tests))));
            section
        };
        review::comment(head, &Vec::from_iter(self.findings().map(section)))
    }

    pub fn annotations(&self) -> String {
        let (of_all, of_each) = if self.is_failure {
            (Level::Error, Level::Error)
        } else {
            (Level::Notice, Level::Warning)
        };
        let mut text = review::annotation(of_all, None, "suitelab mutate", &self.summary);
        for Finding {
            place,
            title,
            tests,
            ..
        } in self.findings()
        {
            let message = Vec::from_iter(std::iter::once(title).chain(tests)).join("\n");
            text += &review::annotation(of_each, Some(place), "suitelab mutate", &message);
        }
        text
    }

    fn findings(&self) -> impl Iterator<Item = Finding<'_>> {
        let place = |file: &Path, line: u64| Place {
            file: file.strip_prefix(self.top).unwrap_or(file).to_owned(),
            line: line as usize,
        };
        let idle = self.mutated.idle.iter().map(move |(test, at)| Finding {
            place: place(&at.file, at.line),
            title: format!("{test} {IDLE}"),
            code: None,
            tests: None,
        });
        let undetected = self.mutated.all().filter_map(move |(file, fate)| {
            let ending = match fate.outcome()? {
                Outcome::Killed | Outcome::TimedOut => return None,
                Outcome::Survived => "survived",
                Outcome::NotCovered => "not covered",
                Outcome::Error => "ends in an error",
            };
            let mutant = &fate.listed.mutant;
            Some(Finding {
                place: place(&file.path, mutant.line),
                title: format!("{ending}: {} [{}]", mutant.description, fate.listed.id),
                code: Some(file.line(mutant.line).trim()),
                tests: self.tests_over(fate),
            })
        });
        idle.chain(undetected)
    }

    fn tests_over(&self, fate: &Fate) -> Option<String> {
        let short = |&test: &usize| {
            self.mutated
                .test(test)
                .rsplit('.')
                .next()
                .unwrap_or_default()
        };
        let named: Vec<_> = fate.reaching.iter().take(MOST_NAMED).map(short).collect();
        match fate.reaching.len() - named.len() {
            _ if named.is_empty() => None,
            0 => Some(format!("run by {}", named.join(", "))),
            more => Some(format!("run by {} and {more} more", named.join(", "))),
        }
    }
}
