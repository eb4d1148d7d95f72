//! A table or a figure with its words, and the files that it becomes.

use anyhow::Result;
use rayon::prelude::*;

use super::{
    canvas::{COLUMN_WIDTH, Canvas},
    table::latex,
};
use crate::{
    base::store::{Output, OutputFile},
    report::{Table, results},
};

pub struct Item {
    /// Its files' name.
    pub name: String,
    pub title: String,
    /// What is counted, and over what.
    pub note: String,
    pub body: Body,
}

pub enum Body {
    Table(Table),
    Figure(Canvas),
}

impl Item {
    /// `None` for a table without rows.
    pub fn table(name: &str, title: &str, note: &str, table: Table) -> Option<Self> {
        (!table.rows.is_empty()).then(|| Self::new(name, title, note, Body::Table(table)))
    }

    pub fn figure(name: &str, title: &str, note: &str, canvas: Option<Canvas>) -> Option<Self> {
        canvas.map(|canvas| Self::new(name, title, note, Body::Figure(canvas)))
    }

    pub fn new(name: &str, title: &str, note: &str, body: Body) -> Self {
        let note = match &body {
            Body::Figure(canvas) => format!("{note} {}", canvas.caption).trim().to_owned(),
            Body::Table(_) => note.to_owned(),
        };
        Self {
            name: name.into(),
            title: title.into(),
            note,
            body,
        }
    }

    /// Tells it from the same item of another experiment.
    pub fn name_after(&mut self, experiment: &str) {
        self.name = format!("{}-{experiment}", self.name);
        self.title = format!("{} ({experiment})", self.title);
    }

    /// Such as `Table 2` for `table2`, whose number is the paper's.
    fn number(&self) -> Option<(&str, u32)> {
        let (kind, rest) = [("Table", "table"), ("Figure", "figure")]
            .into_iter()
            .find_map(|(kind, prefix)| Some((kind, self.name.strip_prefix(prefix)?)))?;
        Some((kind, rest.split('-').next()?.parse().ok()?))
    }

    pub fn numbered_title(&self) -> String {
        self.number().map_or(self.title.clone(), |(kind, number)| {
            format!("{kind} {number}. {}", self.title)
        })
    }

    pub fn files(&self) -> Result<Vec<OutputFile>> {
        let Self {
            name,
            title,
            note,
            body,
        } = self;
        Ok(match body {
            Body::Table(table) => {
                let for_people = table.for_people();
                let markdown = format!(
                    "{}\n{}\n",
                    for_people.to_markdown(),
                    super::table::markdown_text(&format!("{title}. {note}"))
                );
                let forms = [
                    ("csv", table.to_csv()?),
                    ("md", markdown),
                    ("tex", latex::float(&for_people, name, title, note)),
                ];
                forms
                    .map(|(ending, text)| (format!("tables/{name}.{ending}"), text.into_bytes()))
                    .into()
            }
            Body::Figure(canvas) => canvas
                .forms()?
                .map(|(ending, bytes)| (format!("figures/{name}.{ending}"), bytes))
                .into(),
        })
    }
}

/// Ours first, then the paper's by number. Of two with one name, the first stays.
pub fn put_in_order(items: &mut Vec<Item>) {
    let mut seen = std::collections::HashSet::new();
    items.retain(|item| seen.insert((item.name.clone(), matches!(item.body, Body::Table(_)))));
    items.sort_by_key(|item| item.number().map(|(_, number)| number));
}

/// For a folder that the user names, where it would replace an experiment's own report.
pub fn write_apart(items: &[Item], folder: &Output) -> Result<()> {
    results::require_apart(folder.folder())?;
    replace_report(files(items)?, folder)
}

/// Writes a report's files, and deletes its earlier tables and figures that no longer apply.
pub fn replace_report(files: Vec<OutputFile>, folder: &Output) -> Result<()> {
    folder.replace(&files, |path| {
        path.starts_with("tables/") || path.starts_with("figures/")
    })
}

/// Every form of every item, and `all.tex`, which sets them all.
pub fn files(items: &[Item]) -> Result<Vec<OutputFile>> {
    let mut written = items
        .par_iter()
        .map(Item::files)
        .collect::<Result<Vec<_>>>()?
        .concat();
    let include = |Item {
                       name,
                       title,
                       note,
                       body,
                   }: &Item| match body {
        Body::Table(_) => format!("\\input{{tables/{name}}}\n\\clearpage\n"),
        Body::Figure(canvas) => {
            latex::figure(name, title, note, canvas.width > COLUMN_WIDTH) + "\\clearpage\n"
        }
    };
    written.push((
        "all.tex".into(),
        latex::document(&items.iter().map(include).collect::<String>()).into_bytes(),
    ));
    Ok(written)
}
