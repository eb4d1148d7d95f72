//! What Defects4J's repository says of one project: its bugs, their patches and tests, and its jars.

use anyhow::{Context, Result, bail};

use super::{Bug, Bugs, patch::text_of};
use crate::services::checkout::{Checkout, Tracked};

pub struct Metadata {
    pub checkout: Checkout,
    folder: String,
}

/// Where a bug's fixed revision lies in its project's repository.
pub struct Layout {
    pub commit: String,
    pub sources: String,
    pub tests: String,
}

/// A change that lets an old revision build or pass today.
pub struct Repair {
    pub name: String,
    pub diff: String,
    /// It fits only some of the revisions that it names.
    pub is_optional: bool,
}

impl Metadata {
    pub fn new(checkout: Checkout, project: &str) -> Self {
        Self {
            checkout,
            folder: format!("framework/projects/{project}"),
        }
    }

    pub fn bugs(&self) -> Result<Bugs> {
        let mut bugs = Bugs::new();
        for row in self.rows("active-bugs.csv")?.into_iter().skip(1) {
            let listed = self.text(&format!("modified_classes/{}.src", row[0]))?;
            let classes = listed.split_whitespace().map(String::from);
            bugs.insert(row[0].parse()?, classes.collect());
        }
        Ok(bugs)
    }

    pub fn layout(&self, Bug { project, id, .. }: Bug) -> Result<Layout> {
        let row_of = |name: &str, key: &str| -> Result<Option<Vec<String>>> {
            let mut rows = self.rows(name)?.into_iter();
            Ok(rows.find(|row| row[0] == key && row.len() > 2))
        };
        let Some(bug) = row_of("active-bugs.csv", &id.to_string())? else {
            bail!(
                "{project} has no active bug {id}\n\
                 hint: ids have gaps; `defects4j: {project}` stands for all that there are"
            );
        };
        let folders = row_of("dir-layout.csv", &bug[2])?
            .context("the metadata does not say where the sources are")?;
        Ok(Layout {
            commit: bug[2].clone(),
            sources: folders[1].clone(),
            tests: folders[2].clone(),
        })
    }

    /// A repair's name ends in the first and the last bug that it is for.
    pub fn repairs(&self, bug: Bug, java_release: u32) -> Result<Vec<Repair>> {
        let mut repairs = Vec::new();
        for file in self.list("compile-errors")? {
            // These have tests expect the formats of dates that came with Java 9.
            if java_release < 9 && file.name().starts_with("locale-") {
                continue;
            }
            let stem = file.path.trim_end_matches(".diff");
            let range = stem.trim_end_matches(".optional");
            let mut ids = range.rsplit('-').map_while(|id| id.parse::<u32>().ok());
            if let (Some(last), Some(first)) = (ids.next(), ids.next())
                && (first..=last).contains(&bug.id)
            {
                repairs.push(Repair {
                    name: file.name().to_owned(),
                    diff: text_of(&self.checkout.content(&file)?),
                    is_optional: stem != range,
                });
            }
        }
        Ok(repairs)
    }

    /// The diff that turns the fixed revision into the buggy one.
    pub fn bug_patch(&self, bug: Bug) -> Result<String> {
        self.text(&format!("patches/{}.src.patch", bug.id))
    }

    /// The test classes that load a class of the fix.
    pub fn relevant_classes(&self, bug: Bug) -> Result<Vec<String>> {
        let listed = self.text(&format!("relevant_tests/{}", bug.id))?;
        Ok(listed.split_whitespace().map(String::from).collect())
    }

    /// The tests that a file of failures names, as `class::method` or as a class alone.
    pub fn tests_in(&self, name: &str) -> Result<Vec<String>> {
        if self.list(name)?.is_empty() {
            return Ok(Vec::new());
        }
        let text = self.text(name)?;
        let named = text.lines().filter_map(|line| line.strip_prefix("--- "));
        Ok(named.map(|test| test.trim().to_owned()).collect())
    }

    /// Those that all projects share, such as JUnit, and then this project's.
    pub fn all_files(&self) -> Result<Vec<Tracked>> {
        Ok([
            self.checkout.list("framework/projects/lib")?,
            self.list("")?,
        ]
        .concat())
    }

    /// The files at or under a path of the project's folder.
    pub fn list(&self, under: &str) -> Result<Vec<Tracked>> {
        self.checkout.list(&format!("{}/{under}", self.folder))
    }

    fn text(&self, name: &str) -> Result<String> {
        let bytes = self.checkout.file(&format!("{}/{name}", self.folder));
        Ok(text_of(&bytes.context("Defects4J's metadata")?))
    }

    fn rows(&self, name: &str) -> Result<Vec<Vec<String>>> {
        let cells = |line: &str| line.split(',').map(String::from).collect();
        Ok(self.text(name)?.lines().map(cells).collect())
    }
}
