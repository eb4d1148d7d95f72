//! A table as HTML. One that is too wide for a laptop's screen is set in several parts, each of
//! which repeats the columns that name a row.

use super::escape;
use crate::report::Table;

/// A longer table is cut here, and links to its file.
const MOST_ROWS: usize = 300;
/// So many characters of a wide font fit a window of 1280 pixels.
const PAGE_WIDTH: usize = 122;
/// A longer text wraps, and may be as narrow as `td.wrap` in `page.css` allows.
const LONGEST_UNWRAPPED: usize = 22;
const WRAPPED_WIDTH: usize = 14;

pub fn to_html(table: &Table) -> String {
    let shown = table.rows.iter().take(MOST_ROWS);
    let rows: Vec<_> = shown.map(|row| table.shown_row(row)).collect();
    let widths = table.widths(&rows, |length| match length {
        ..=LONGEST_UNWRAPPED => length,
        _ => WRAPPED_WIDTH,
    });
    let mut html: String = table
        .parts(&widths, PAGE_WIDTH)
        .iter()
        .map(|columns| part_to_html(table, &rows, columns))
        .collect();
    if table.rows.len() > MOST_ROWS {
        let more = table.rows.len() - MOST_ROWS;
        html += &format!("<p>{more} more rows are in the files below.</p>");
    }
    html
}

fn part_to_html(table: &Table, rows: &[Vec<String>], columns: &[usize]) -> String {
    let is_numeric: Vec<_> = columns
        .iter()
        .map(|&column| table.is_numeric(column))
        .collect();
    let line = |row: Option<usize>, texts: &[String]| {
        let tag = if row.is_some() { "td" } else { "th" };
        let cell = |(&column, &is_numeric): (&usize, &bool)| {
            let text = &texts[column];
            let class = if is_numeric {
                " class=\"number\""
            } else if text.chars().count() > LONGEST_UNWRAPPED {
                " class=\"wrap\""
            } else {
                ""
            };
            match escape(text) {
                text if row.is_some_and(|row| table.is_bold(row, column)) => {
                    format!("<{tag}{class}><b>{text}</b></{tag}>")
                }
                text => format!("<{tag}{class}>{text}</{tag}>"),
            }
        };
        let cells: String = columns.iter().zip(&is_numeric).map(cell).collect();
        format!("<tr>{cells}</tr>\n")
    };
    let titles: Vec<_> = (0..table.columns.len()).map(|at| table.title(at)).collect();
    let body: String = rows
        .iter()
        .enumerate()
        .map(|(at, row)| line(Some(at), row))
        .collect();
    format!(
        "<div class=\"scroll\"><table>{}{body}</table></div>",
        line(None, &titles)
    )
}
