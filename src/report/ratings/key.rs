//! `key.csv`: who is shown which suite under which letter.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::{
    base::{
        row::Datum,
        sheet::{Sheet, SheetRow},
    },
    report::Table,
    subjects::size::SizeBin,
};

const FORMAT: u64 = 1;
const COLUMNS: [&str; 14] = [
    "format",
    "study",
    "evaluator",
    "task",
    "version",
    "role",
    "group",
    "approach",
    "dataset",
    "project",
    "class",
    "code_lines",
    "tests",
    "cell",
];
/// A key that was drawn by `code_lines` lacks this column.
const PAPER_LOC: &str = "paper_loc";

pub struct Key {
    pub study: String,
    pub entries: Vec<Entry>,
}

pub struct Entry {
    pub evaluator: String,
    pub task: u64,
    pub version: String,
    pub shown: Shown,
    pub cell: String,
}

/// One suite before one evaluator.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shown {
    /// The kind of evaluator, such as senior. A group has one of each.
    pub role: String,
    pub group: String,
    pub approach: String,
    pub class: Class,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Class {
    pub dataset: String,
    pub project: String,
    pub name: String,
    pub code_lines: Option<u64>,
    /// The lines that its methods span, by which the paper sorts classes into sizes.
    pub paper_loc: Option<u64>,
    /// In its original suite.
    pub tests: Option<u64>,
}

impl Key {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let sheet = Sheet::read(path, &COLUMNS)?;
        let entry = |row: SheetRow| {
            ensure!(
                row.count("format")? == Some(FORMAT),
                "{} has another format\nhint: upgrade suitelab",
                row.place()
            );
            Ok(Entry {
                evaluator: row.require("evaluator")?.into(),
                task: row.count("task")?.unwrap_or(0),
                version: row.require("version")?.into(),
                shown: Shown::read(row, "role")?,
                cell: row.require("cell")?.into(),
            })
        };
        let first = sheet.rows().next().with_context(|| {
            format!(
                "{} is empty\nhint: restore it, or draw again",
                path.display()
            )
        })?;
        Ok(Self {
            study: first.require("study")?.into(),
            entries: sheet.rows().map(entry).collect::<Result<_>>()?,
        })
    }

    pub fn to_csv(&self) -> Result<String> {
        let row = |Entry {
                       evaluator,
                       task,
                       version,
                       shown,
                       cell,
                   }: &Entry| {
            let Shown {
                role,
                group,
                approach,
                class,
            } = shown;
            let mut row: Vec<Datum> = vec![
                FORMAT.into(),
                self.study.as_str().into(),
                evaluator.as_str().into(),
                (*task).into(),
            ];
            row.extend(
                [
                    version,
                    role,
                    group,
                    approach,
                    &class.dataset,
                    &class.project,
                    &class.name,
                ]
                .map(|text| text.as_str().into()),
            );
            row.extend([
                class.code_lines.into(),
                class.tests.into(),
                cell.as_str().into(),
                class.paper_loc.into(),
            ]);
            row
        };
        let columns = COLUMNS.into_iter().chain([PAPER_LOC]);
        Table::with_rows(columns, self.entries.iter().map(row).collect()).to_csv()
    }

    pub(super) fn classes(&self) -> Vec<&Class> {
        self.entries
            .iter()
            .map(|entry| &entry.shown.class)
            .collect()
    }
}

impl Shown {
    pub(super) fn read(row: SheetRow, role_column: &str) -> Result<Self> {
        let optional = |column| row.get(column).unwrap_or_default().to_owned();
        Ok(Self {
            role: row.require(role_column)?.into(),
            group: optional("group"),
            approach: row.require("approach")?.into(),
            class: Class {
                dataset: optional("dataset"),
                project: optional("project"),
                name: row.require("class")?.into(),
                code_lines: row.count("code_lines")?,
                paper_loc: row.count(PAPER_LOC)?.or(row.count("loc")?),
                tests: row.count("tests")?,
            },
        })
    }
}

impl Class {
    /// The number that decides its size.
    pub fn lines(&self) -> Option<u64> {
        self.paper_loc.or(self.code_lines)
    }

    pub fn size(&self) -> Option<SizeBin> {
        self.lines().map(SizeBin::of)
    }
}
