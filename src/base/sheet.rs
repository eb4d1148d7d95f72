//! Reads a CSV file as spreadsheets save it: any usual separator, letter case, empty rows, a title
//! above the header.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::base::text::Encoding;

const MAX_BYTES: usize = 32 << 20;
const SEPARATORS: [u8; 4] = *b",;\t|";

pub struct Sheet {
    name: String,
    header: Vec<String>,
    rows: Vec<(usize, csv::StringRecord)>,
}

#[derive(Clone, Copy)]
pub struct SheetRow<'a> {
    sheet: &'a Sheet,
    line: usize,
    fields: &'a csv::StringRecord,
}

impl Sheet {
    /// The header is the first row that has every `required` column.
    pub fn read(path: &Path, required: &[&str]) -> Result<Self> {
        Self::read_in(&Encoding::default(), path, required)
    }

    pub fn read_in(encoding: &Encoding, path: &Path, required: &[&str]) -> Result<Self> {
        // Where files were joined, each has kept its byte-order mark.
        let text = encoding.read(path, MAX_BYTES)?.replace("\n\u{feff}", "\n");
        Self::parse(path.display().to_string(), &text, required)
    }

    /// Whether some row of the file has every `required` column, in any encoding that extends ASCII.
    pub fn has_header(path: &Path, required: &[&str]) -> bool {
        let text = Encoding::latin_1()
            .read(path, MAX_BYTES)
            .unwrap_or_default();
        let rows = SEPARATORS
            .iter()
            .flat_map(|&separator| rows_of(&text, separator));
        rows.flatten().any(|(_, row)| {
            let names: Vec<_> = row.iter().map(column_name).collect();
            required
                .iter()
                .all(|column| names.iter().any(|name| name == column))
        })
    }

    fn parse(name: String, text: &str, required: &[&str]) -> Result<Self> {
        let mut fewest_missing = required.to_vec();
        let mut likeliest_separator = SEPARATORS[0];
        for separator in SEPARATORS {
            let mut rows =
                rows_of(text, separator).with_context(|| format!("cannot read {name}"))?;
            for at in 0..rows.len() {
                let header: Vec<_> = rows[at].1.iter().map(column_name).collect();
                let missing: Vec<_> = required
                    .iter()
                    .copied()
                    .filter(|column| !header.iter().any(|own| own == column))
                    .collect();
                if missing.is_empty() {
                    require_closed_quotes(&name, text, separator)?;
                    let mut rows = rows.split_off(at + 1);
                    // Files that were joined repeat their header.
                    rows.retain(|(_, row)| !row.iter().map(column_name).eq(header.iter().cloned()));
                    return Self { name, header, rows }.checked();
                } else if missing.len() < fewest_missing.len() {
                    fewest_missing = missing;
                    likeliest_separator = separator;
                }
            }
        }
        // An open quote above the header swallows the header too.
        require_closed_quotes(&name, text, likeliest_separator)?;
        bail!(
            "{name} has no column {}\nhint: its header needs {}",
            fewest_missing.join(", "),
            required.join(", ")
        )
    }

    fn checked(self) -> Result<Self> {
        let is_doubled =
            |&(at, name): &(usize, &String)| !name.is_empty() && self.header[..at].contains(name);
        if let Some((_, name)) = self.header.iter().enumerate().find(is_doubled) {
            bail!(
                "{} has two columns called {name}\nhint: remove or rename one",
                self.name
            );
        }
        if let Some(row) = self.rows().find(|row| {
            row.fields
                .iter()
                .skip(self.header.len())
                .any(|it| !it.is_empty())
        }) {
            bail!(
                "{}: the row is longer than the header\nhint: quote text that holds the separator",
                row.place()
            );
        }
        Ok(self)
    }

    pub fn has(&self, column: &str) -> bool {
        self.header.iter().any(|own| own == column)
    }

    pub fn rows(&self) -> impl Iterator<Item = SheetRow<'_>> {
        self.rows.iter().map(|(line, fields)| SheetRow {
            sheet: self,
            line: *line,
            fields,
        })
    }
}

impl<'a> SheetRow<'a> {
    /// `None` for an empty cell, or a column that the file lacks.
    pub fn get(&self, column: &str) -> Option<&'a str> {
        let field = self
            .fields
            .get(self.sheet.header.iter().position(|own| own == column)?)?;
        // The apostrophe that kept it from being a formula.
        let text = field
            .strip_prefix('\'')
            .filter(|rest| rest.starts_with(['=', '+', '-', '@']))
            .unwrap_or(field);
        Some(text).filter(|text| !text.is_empty())
    }

    pub fn require(&self, column: &str) -> Result<&'a str> {
        self.get(column).with_context(|| {
            format!(
                "{}: `{column}` is empty\nhint: fill it in, or remove the row",
                self.place()
            )
        })
    }

    /// A whole number, which a spreadsheet may have saved as `4.0` or `4,00`.
    pub fn count(&self, column: &str) -> Result<Option<u64>> {
        let read = |text: &str| {
            let (whole, decimals) = text.split_once(['.', ',']).unwrap_or((text, ""));
            let number = if ["", "0", "00"].contains(&decimals) {
                whole.parse().ok()
            } else {
                None
            };
            number.with_context(|| {
                format!(
                    "{}: `{column}` is `{text}`\nhint: write a whole number, or leave it empty",
                    self.place()
                )
            })
        };
        self.get(column).map(read).transpose()
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.sheet.name, self.line)
    }
}

/// The rows that hold anything, each with its line.
fn rows_of(text: &str, separator: u8) -> Result<Vec<(usize, csv::StringRecord)>> {
    let mut builder = csv::ReaderBuilder::new();
    builder
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .delimiter(separator);
    let mut rows = Vec::new();
    for row in builder.from_reader(text.as_bytes()).into_records() {
        let row = row?;
        let (line, byte) = row
            .position()
            .map_or((0, 0), |at| (at.line() as usize, at.byte() as usize));
        let skipped = text.as_bytes()[byte..]
            .iter()
            .take_while(|&&byte| byte == b'\n')
            .count();
        if row.iter().any(|field| !field.is_empty()) {
            rows.push((line + skipped, row));
        }
    }
    Ok(rows)
}

/// The CSV reader lets a quote that is never closed swallow the later rows, to the end or to the
/// next quote.
fn require_closed_quotes(name: &str, text: &str, separator: u8) -> Result<()> {
    let bytes = text.as_bytes();
    let ends_field = |byte: &u8| *byte == separator || *byte == b'\n';
    let mut start = 0;
    while start < bytes.len() {
        let field = &bytes[start..];
        let quoted = if field[0] == b'"' {
            quoted_length(field)
        } else {
            Some(0)
        };
        let after = &field[quoted.unwrap_or(0)..];
        let after = &after[..after.iter().position(ends_field).unwrap_or(after.len())];
        // Within one line, `"Good" overall` loses nothing but its quotes.
        let is_closed = quoted.is_some_and(|length| {
            after.trim_ascii().is_empty() || !field[..length].contains(&b'\n')
        });
        ensure!(
            is_closed,
            "{name}:{}: a quote is opened and not closed, which would hide the rows after it\n\
             hint: close it or remove it; a quote within quoted text is written twice",
            text[..start].matches('\n').count() + 1
        );
        start += quoted.unwrap_or(0) + after.len() + 1;
    }
    Ok(())
}

/// With both its quotes. Two quotes in a row stand for one.
fn quoted_length(field: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr::memchr(b'"', &field[at..])? + 1;
        if field.get(at) != Some(&b'"') {
            return Some(at);
        }
        at += 1;
    }
}

fn column_name(written: &str) -> String {
    written.to_lowercase().replace([' ', '-'], "_")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(text: &str) -> Result<Vec<(String, Option<u64>)>> {
        let sheet = Sheet::parse("a.csv".into(), text, &["class", "code_lines"])?;
        sheet
            .rows()
            .map(|row| Ok((row.require("class")?.to_owned(), row.count("code_lines")?)))
            .collect()
    }

    #[test]
    fn a_spreadsheets_habits_change_nothing() {
        let clean = lines("class,code_lines\nA,4\n=B,\n").unwrap();
        for text in [
            "Sizes, 2026\n\nCode Lines;CLASS;\n4,0;A;\n;;\n;'=B;\n",
            "class\tcode_lines\n A \t4.0\n=B\n",
        ] {
            assert_eq!(lines(text).unwrap(), clean, "{text}");
        }
    }

    #[test]
    fn closed_quotes_may_hold_anything() {
        let rows =
            lines("class,code_lines\n\"A,\n\"\"a\"\"\" ,1\nB 5\" wide,2\n\"\"\"C\",\"\"").unwrap();
        assert_eq!(
            rows.iter().map(|(class, _)| class).collect::<Vec<_>>(),
            ["A,\n\"a\"", "B 5\" wide", "\"C"]
        );
    }

    #[test]
    fn what_is_unclear_is_named_with_its_line() {
        for (text, expected) in [
            ("class,lines\nA,4", "has no column code_lines"),
            (
                "class,code_lines\n\nA,\"1,000\"",
                "a.csv:3: `code_lines` is `1,000`",
            ),
            ("class,code_lines\nA,1,5", "a.csv:2: the row is longer"),
            (
                "class,code_lines\nA,1\n\"B,2\nC,3\n",
                "a.csv:3: a quote is opened and not closed",
            ),
            (
                "class;code_lines\n\"A;1\n\"B\";2\n",
                "a.csv:2: a quote is opened and not closed",
            ),
            (
                "\"Sizes\nclass,code_lines\nA,1\n",
                "a.csv:1: a quote is opened and not closed",
            ),
            ("class,code_lines,Class\n", "two columns called class"),
        ] {
            let error = lines(text).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
