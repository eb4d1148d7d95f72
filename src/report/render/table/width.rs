//! Fits a table to a page: what can be left out, and where the rest is cut into parts.

use super::Table;
use crate::base::row::Datum;

/// Between two columns, in characters.
const PADDING: usize = 2;

impl Table {
    /// Of each column, in characters. A title breaks after every word, and `wrapped` gives the width of a text
    /// of some length.
    pub fn widths(&self, shown: &[Vec<String>], wrapped: fn(usize) -> usize) -> Vec<usize> {
        let width_of = |column: usize| {
            let title = self.title(column);
            let of_title = title.split(' ').map(|word| word.chars().count());
            let of_cells = shown.iter().map(|row| wrapped(row[column].chars().count()));
            of_title.chain(of_cells).max().unwrap_or(0) + PADDING
        };
        (0..self.columns.len()).map(width_of).collect()
    }

    /// The indices of each part's columns. Every part repeats those that name a row.
    pub fn parts(&self, widths: &[usize], page_width: usize) -> Vec<Vec<usize>> {
        let all = 0..self.columns.len();
        let mut names: Vec<_> = all.clone().take_while(|&at| !self.is_numeric(at)).collect();
        // Each part says what its row is over, and on a page links to those suites.
        if self
            .columns
            .get(names.len())
            .is_some_and(|it| it == "attempts")
        {
            names.push(names.len());
        }
        let mut parts = Vec::new();
        let mut part = names.clone();
        for column in all.skip(names.len()) {
            let used: usize = part.iter().map(|&at| widths[at]).sum();
            if used + widths[column] > page_width && part.len() > names.len() {
                parts.push(std::mem::replace(&mut part, names.clone()));
            }
            part.push(column);
        }
        parts.push(part);
        parts
    }

    /// Also returns what those held, in words. A table that a user laid out stays whole.
    pub fn without_constant_columns(&self) -> (Self, Vec<String>) {
        let shown: Vec<_> = self.rows.iter().map(|row| self.shown_row(row)).collect();
        let is_constant = |&at: &usize| shown.iter().all(|row| row[at] == shown[0][at]);
        let mut constant: Vec<_> = (0..self.columns.len()).filter(is_constant).collect();
        // Else only names would be left.
        if (0..self.columns.len()).all(|at| is_constant(&at) || !self.is_numeric(at)) {
            constant.retain(|&at| !self.is_numeric(at));
        }
        if self.titles.is_some() || shown.len() < 2 || constant.len() == self.columns.len() {
            return (self.clone(), Vec::new());
        }
        let has_a_value = |at: &&usize| self.rows[0][**at] != Datum::Missing;
        let in_words =
            |&at: &usize| format!("{} {}", self.columns[at].replace('_', " "), shown[0][at]);
        let words = constant.iter().filter(has_a_value).map(in_words).collect();
        let is_kept = |name: &str| !constant.iter().any(|&at| self.columns[at] == name);
        (self.clone().with_columns(is_kept), words)
    }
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
        let widths = table.widths(&[table.shown_row(&table.rows[0])], |length| length);
        let parts = table.parts(&widths, 122);
        assert_eq!(Vec::from_iter(parts.iter().map(|part| part[0])), [0, 0, 0]);
        let others: Vec<_> = parts.iter().flat_map(|part| part[1..].to_vec()).collect();
        assert_eq!(others, Vec::from_iter(1..=30));
    }

    #[test]
    fn a_constant_column_is_said_once_and_an_empty_one_not_at_all() {
        let row = |name: &str, tests: u64| {
            vec![
                "SF110".into(),
                name.into(),
                Datum::Missing,
                0u64.into(),
                tests.into(),
            ]
        };
        let columns = ["dataset", "approach", "model", "pending", "tests"];
        let table = Table::with_rows(columns, vec![row("rules", 9), row("prune", 7)]);
        let (rest, words) = table.without_constant_columns();
        assert_eq!(rest.columns, ["approach", "tests"]);
        assert_eq!(words, ["dataset SF110", "pending 0"]);
    }
}
