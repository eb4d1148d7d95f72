//! Rows and columns, and their forms as text. A value is never read as markup or as a formula.

pub mod latex;
mod width;

use std::collections::HashSet;

use anyhow::Result;
use indexmap::IndexMap;

use crate::{
    base::{
        row::{Datum, Row},
        terminal,
    },
    java::words,
};

#[derive(Clone)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Datum>>,
    /// For people's eyes only: CSV and JSON keep every digit.
    decimals: usize,
    /// By column, where it differs.
    own_decimals: IndexMap<String, usize>,
    /// The columns whose text is a number with more, such as its count.
    counted: Vec<String>,
    /// A user's own, which stand as they are written.
    titles: Option<Vec<String>>,
    /// By row and column.
    bold: HashSet<(usize, usize)>,
    /// What people see in its place.
    for_people: Option<Box<Self>>,
}

impl Table {
    pub fn new(columns: impl IntoIterator<Item = impl Into<String>>, decimals: usize) -> Self {
        Self {
            columns: columns.into_iter().map(Into::into).collect(),
            rows: Vec::new(),
            decimals,
            own_decimals: IndexMap::new(),
            counted: Vec::new(),
            titles: None,
            bold: HashSet::new(),
            for_people: None,
        }
    }

    /// The columns from `first_number` on hold numbers as text.
    pub fn titled(titles: Vec<String>, first_number: usize) -> Self {
        let mut table = Self::new((0..titles.len()).map(|at| at.to_string()), 4);
        table.counted = table.columns[first_number..].to_vec();
        table.titles = Some(titles);
        table
    }

    /// Only CSV and JSON then keep this table's own form.
    pub fn read_as(mut self, for_people: Self) -> Self {
        self.for_people = Some(for_people.into());
        self
    }

    pub fn for_people(&self) -> Self {
        let own = self.for_people.as_deref().cloned();
        own.unwrap_or_else(|| self.with_counts_in_brackets())
    }

    /// Writes the shares in the space-separated `columns` as percentages, in the rows that hold shares.
    pub fn with_percentages(&self, columns: &str, has_shares: impl Fn(&[Datum]) -> bool) -> Self {
        let mut table = self.clone();
        let is_wanted = |at: &usize| columns.split(' ').any(|it| it == self.columns[*at]);
        for at in (0..self.columns.len()).filter(is_wanted) {
            table.counted.push(self.columns[at].clone());
            for row in table.rows.iter_mut().filter(|row| has_shares(row)) {
                row[at] = row[at]
                    .number()
                    .map(|it| format!("{:.2}%", 100.0 * it))
                    .into();
            }
        }
        table
    }

    /// Moves the space-separated `columns` before all other numbers.
    pub fn with_first(mut self, columns: &str) -> Self {
        let first = (0..self.columns.len())
            .position(|at| self.is_numeric(at))
            .unwrap_or(0);
        for name in columns.rsplit(' ') {
            if let Some(at) = self
                .columns
                .iter()
                .position(|it| it == name)
                .filter(|at| *at > first)
            {
                self.columns[first..=at].rotate_right(1);
                self.rows
                    .iter_mut()
                    .for_each(|row| row[first..=at].rotate_right(1));
            }
        }
        self
    }

    pub fn set_bold(&mut self, row: usize, column: usize) {
        self.bold.insert((row, column));
    }

    pub fn is_bold(&self, row: usize, column: usize) -> bool {
        self.bold.contains(&(row, column))
    }

    pub fn title(&self, column: usize) -> String {
        match &self.titles {
            Some(titles) => titles[column].clone(),
            None => heading(&self.columns[column]),
        }
    }

    /// With four decimals.
    pub fn with_rows(
        columns: impl IntoIterator<Item = impl Into<String>>,
        rows: Vec<Vec<Datum>>,
    ) -> Self {
        Self {
            rows,
            ..Self::new(columns, 4)
        }
    }

    pub fn of<T: Row>(items: &[T]) -> Self {
        Self::with_rows(
            T::schema().into_iter().map(|(name, _)| name),
            items.iter().map(Row::data).collect(),
        )
    }

    pub fn with_decimals(mut self, decimals: usize, wanted: impl Fn(&str) -> bool) -> Self {
        self.own_decimals.extend(
            self.columns
                .iter()
                .filter(|name| wanted(name))
                .map(|name| (name.clone(), decimals)),
        );
        self
    }

    pub fn to_csv(&self) -> Result<String> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(&self.columns)?;
        for row in &self.rows {
            writer.write_record(row.iter().map(|datum| match datum {
                Datum::Missing => String::new(),
                Datum::Real(real) => real.to_string(),
                Datum::Text(text) => not_a_formula(text),
                other => self.readable(other),
            }))?;
        }
        Ok(String::from_utf8(writer.into_inner()?)?)
    }

    pub fn to_json(&self) -> Result<String> {
        let objects: Vec<IndexMap<_, _>> = self
            .rows
            .iter()
            .map(|row| self.columns.iter().zip(row).collect())
            .collect();
        Ok(serde_json::to_string_pretty(&objects)? + "\n")
    }

    pub fn to_markdown(&self) -> String {
        let rule = (0..self.columns.len())
            .map(|column| {
                if self.is_numeric(column) {
                    "---:"
                } else {
                    "---"
                }
                .to_owned()
            })
            .collect();
        let header = match &self.titles {
            Some(titles) => titles
                .iter()
                .map(|it| markdown_text(&self.readable(&it.as_str().into())))
                .collect(),
            None => self.columns.clone(),
        };
        let line = |(row, data): (usize, &Vec<Datum>)| {
            let field = |(column, text): (usize, String)| {
                let mark = if self.is_bold(row, column) { "**" } else { "" };
                format!("{mark}{}{mark}", markdown_text(&text))
            };
            self.shown_row(data)
                .into_iter()
                .enumerate()
                .map(field)
                .collect()
        };
        let lines = [header, rule]
            .into_iter()
            .chain(self.rows.iter().enumerate().map(line));
        lines
            .map(|cells: Vec<String>| format!("| {} |\n", cells.join(" | ")))
            .collect()
    }

    pub fn to_text(&self) -> String {
        let mut lines = vec![self.columns.clone()];
        lines.extend(self.rows.iter().map(|row| self.shown_row(row)));
        for column in 0..self.columns.len() {
            let width = lines
                .iter()
                .map(|line| line[column].chars().count())
                .max()
                .unwrap_or(0);
            let is_numeric = self.is_numeric(column);
            for cell in lines.iter_mut().map(|line| &mut line[column]) {
                // Rust's own padding stops at a width of 65,535.
                let padding = " ".repeat(width - cell.chars().count());
                cell.insert_str(if is_numeric { 0 } else { cell.len() }, &padding);
            }
        }
        lines
            .iter()
            .map(|cells| format!("{}\n", cells.join("  ").trim_end()))
            .collect()
    }

    /// Keeps these columns, in the order they have.
    pub fn with_columns(mut self, wanted: impl Fn(&str) -> bool) -> Self {
        for row in &mut self.rows {
            let mut names = self.columns.iter();
            row.retain(|_| names.next().is_some_and(|name| wanted(name)));
        }
        self.columns.retain(|name| wanted(name));
        self
    }

    /// For people: a column such as `score_n` goes into the one before it, as in `77.31 (64)`.
    fn with_counts_in_brackets(&self) -> Self {
        let mut table = self.clone();
        let is_count = |at: &usize| self.columns[*at] == format!("{}_n", self.columns[at - 1]);
        let counts: Vec<_> = (1..self.columns.len()).filter(is_count).collect();
        for &at in &counts {
            table.counted.push(self.columns[at - 1].clone());
            for row in table
                .rows
                .iter_mut()
                .filter(|row| row[at - 1] != Datum::Missing)
            {
                row[at - 1] = format!(
                    "{} ({})",
                    self.shown(at - 1, &row[at - 1]),
                    self.readable(&row[at])
                )
                .into();
            }
        }
        table.with_columns(|name| !counts.iter().any(|&at| self.columns[at] == name))
    }

    pub fn without_empty_columns(self) -> Self {
        let is_used = |at: &usize| self.rows.iter().any(|row| row[*at] != Datum::Missing);
        let used: Vec<_> = (0..self.columns.len())
            .filter(is_used)
            .map(|at| self.columns[at].clone())
            .collect();
        self.with_columns(|name| used.iter().any(|own| own == name))
    }

    pub fn shown_row(&self, row: &[Datum]) -> Vec<String> {
        row.iter()
            .enumerate()
            .map(|(column, datum)| self.shown(column, datum))
            .collect()
    }

    fn shown(&self, column: usize, datum: &Datum) -> String {
        let name = &self.columns[column];
        let is_p_value = name == "p" || name == "p_value" || name.ends_with("_p");
        match (datum, self.own_decimals.get(name)) {
            (Datum::Real(p), _) if is_p_value && *p < 0.0001 => "<0.0001".into(),
            (Datum::Real(p), _) if is_p_value => format!("{p:.4}"),
            (Datum::Real(real), Some(decimals)) => format!("{real:.decimals$}"),
            _ => self.readable(datum),
        }
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.counted.contains(&self.columns[column])
            || self.rows.iter().any(|row| row[column].number().is_some())
    }

    pub fn readable(&self, datum: &Datum) -> String {
        match datum {
            Datum::Missing => "-".to_owned(),
            Datum::Flag(flag) => flag.to_string(),
            Datum::Count(count) => count.to_string(),
            Datum::Real(real) => format!("{real:.*}", self.decimals),
            Datum::Text(text) => terminal::printable(text).replace(['\n', '\t'], " "),
        }
    }
}

/// A column's name as words.
pub fn heading(name: &str) -> String {
    let word = |(index, word): (usize, &str)| match word {
        "p" | "r" | "rho" | "d" => word.to_owned(),
        "side" | "cctr" | "loc" | "meteor" | "ctses" | "q1" | "q3" | "a12" | "w" | "l" => {
            word.to_uppercase()
        }
        "cohens" => "Cohen's".into(),
        "codebleu" => "CodeBLEU".into(),
        "rouge" => "ROUGE".into(),
        _ if index == 0 || word == "whitney" => words::capitalised(word),
        _ => word.to_owned(),
    };
    name.split('_')
        .enumerate()
        .map(word)
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn markdown_text(text: &str) -> String {
    text.chars()
        .flat_map(|c| {
            "\\|*_`<>[]&$"
                .contains(c)
                .then_some('\\')
                .into_iter()
                .chain([c])
        })
        .collect()
}

/// Spreadsheets run a cell that starts with one of these.
pub fn not_a_formula(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_of_any_length_is_padded() {
        let table = Table::with_rows(
            ["a", "b"],
            vec![vec!["x".repeat(70_000).into(), 1u64.into()]],
        );
        assert!(table.to_text().lines().all(|line| line.len() == 70_003));
    }

    #[test]
    fn text_stays_text_and_missing_stays_missing() {
        let mut table = Table::new(["name", "score"], 1);
        table.rows = vec![
            vec!["=1|<b>,".into(), Datum::Missing],
            vec!["a".into(), (-0.25).into()],
        ];
        assert_eq!(
            table.to_csv().unwrap(),
            "name,score\n\"'=1|<b>,\",\na,-0.25\n"
        );
        assert!(table.to_markdown().contains(r"| =1\|\<b\>, | - |"));
        assert!(table.to_json().unwrap().contains(r#""score": null"#));
    }
}
