//! A table as HTML. One that is too wide for a laptop's screen is set in several parts, each of
//! which repeats the columns that name a row.

use super::escape;
use crate::report::{Table, table::heading};

/// A longer table is cut here, and links to its file.
const MOST_ROWS: usize = 300;
/// So many characters of a wide font fit a window of 1280 pixels.
const PAGE_WIDTH: usize = 122;
/// A longer text wraps, and may be as narrow as `td.wrap` in `page.css` allows.
const LONGEST_UNWRAPPED: usize = 22;
const WRAPPED_WIDTH: usize = 14;
const PADDING: usize = 2;

pub fn to_html(table: &Table) -> String {
    let shown = table.rows.iter().take(MOST_ROWS);
    let rows: Vec<_> = shown.map(|row| table.shown_row(row)).collect();
    let mut html: String = parts(table, &rows)
        .iter()
        .map(|columns| part_to_html(table, &rows, columns))
        .collect();
    if table.rows.len() > MOST_ROWS {
        let more = table.rows.len() - MOST_ROWS;
        html += &format!("<p>{more} more rows are in the files below.</p>");
    }
    html
}

/// The indices of each part's columns.
fn parts(table: &Table, rows: &[Vec<String>]) -> Vec<Vec<usize>> {
    let width_of = |column: &usize| {
        let title = heading(&table.columns[*column]);
        let of_title = title.split(' ').map(|word| word.chars().count());
        let of_cells = rows.iter().map(|row| match row[*column].chars().count() {
            length @ ..=LONGEST_UNWRAPPED => length,
            _ => WRAPPED_WIDTH,
        });
        of_title.chain(of_cells).max().unwrap_or(0) + PADDING
    };
    let all = 0..table.columns.len();
    let widths: Vec<_> = all.clone().map(|column| width_of(&column)).collect();
    let mut names: Vec<_> = all
        .clone()
        .take_while(|&column| !table.is_numeric(column))
        .collect();
    // Each part says what its row is over, and links to those suites.
    if table
        .columns
        .get(names.len())
        .is_some_and(|it| it == "attempts")
    {
        names.push(names.len());
    }
    let mut parts = Vec::new();
    let mut part = names.clone();
    for column in all.skip(names.len()) {
        let used: usize = part.iter().map(|&column| widths[column]).sum();
        if used + widths[column] > PAGE_WIDTH && part.len() > names.len() {
            parts.push(std::mem::replace(&mut part, names.clone()));
        }
        part.push(column);
    }
    parts.push(part);
    parts
}

fn part_to_html(table: &Table, rows: &[Vec<String>], columns: &[usize]) -> String {
    let is_numeric: Vec<_> = columns
        .iter()
        .map(|&column| table.is_numeric(column))
        .collect();
    let line = |tag: &str, texts: &[String]| {
        let cell = |(&column, &is_numeric): (&usize, &bool)| {
            let text = &texts[column];
            let class = if is_numeric {
                " class=\"number\""
            } else if text.chars().count() > LONGEST_UNWRAPPED {
                " class=\"wrap\""
            } else {
                ""
            };
            format!("<{tag}{class}>{}</{tag}>", escape(text))
        };
        let cells: String = columns.iter().zip(&is_numeric).map(cell).collect();
        format!("<tr>{cells}</tr>\n")
    };
    let titles: Vec<_> = table.columns.iter().map(|name| heading(name)).collect();
    let body: String = rows.iter().map(|row| line("td", row)).collect();
    format!(
        "<div class=\"scroll\"><table>{}{body}</table></div>",
        line("th", &titles)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_of_a_wide_table_names_its_rows() {
        let columns = (0..=30).map(|number| format!("column{number}"));
        let mut row = vec!["rules".into()];
        row.extend((1..=30u64).map(Into::into));
        let table = Table::with_rows(columns, vec![row]);
        let parts = parts(&table, &[table.shown_row(&table.rows[0])]);
        assert_eq!(
            parts.iter().map(|part| part[0]).collect::<Vec<_>>(),
            [0, 0, 0]
        );
        let others: Vec<_> = parts.iter().flat_map(|part| part[1..].to_vec()).collect();
        assert_eq!(others, Vec::from_iter(1..=30));
    }
}
