//! The numbers that a user's measure prints, from lines such as `warnings 3`, `Lines of code: 12` and
//! `share=85%`.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;

const LONGEST_NAME: usize = 61;
/// The column of what went wrong has this name.
pub const ERROR: &str = "error";

#[derive(Default)]
pub struct Numbers {
    pub values: IndexMap<String, f64>,
    /// The lines that seem to give a number, and have no column.
    pub unread: Vec<String>,
}

/// A name and something with a digit. Without a sign between them, each is one word.
static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(\p{L}[\w .()/-]*?)\s*[:=,\t]\s*([^\s\p{L}]*\d.*|(?i:nan|-?inf\w*))|(\p{L}[\w.-]*)\s+(\S*\d\S*))$").unwrap()
});

/// Those lines of a command's output, which are all that is recorded.
pub fn lines_in(printed: &str) -> String {
    let lines = printed.lines().map(str::trim);
    let named = lines.filter(|line| NAMED.is_match(line));
    named.map(|line| format!("{line}\n")).collect()
}

pub fn read(lines: &str) -> Numbers {
    let mut found = IndexMap::<String, Vec<(f64, &str)>>::new();
    let mut numbers = Numbers::default();
    for line in lines.lines() {
        match named_number(line) {
            Some((name, value)) => found.entry(name).or_default().push((value, line)),
            None => numbers.unread.push(line.to_owned()),
        }
    }
    for (name, values) in found {
        if values.iter().all(|(value, _)| *value == values[0].0) {
            numbers.values.insert(name, values[0].0);
        } else {
            let lines = values.iter().map(|(_, line)| (*line).to_owned());
            numbers.unread.extend(lines);
        }
    }
    numbers
}

fn named_number(line: &str) -> Option<(String, f64)> {
    let found = NAMED.captures(line)?;
    let name = found.get(1).or(found.get(3))?.as_str();
    let value = found.get(2).or(found.get(4))?.as_str();
    let words = name.split([' ', '(', ')', '/']).filter(|it| !it.is_empty());
    let mut name = Vec::from_iter(words).join("_");
    let number = value.strip_suffix('%').map_or(value, |number| {
        name += "_percent";
        number.trim_end()
    });
    let number: f64 = number.parse().ok()?;
    (number.is_finite() && name != ERROR && name.len() <= LONGEST_NAME).then_some((name, number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_number_gets_a_column_or_is_named_as_unread() {
        let printed = "Checking 3 files\nwarnings 1\nLines of code: 12\nqualité=2\nshare: 85%\na-b: 1\na_b: 2\n\
                       x y: 1\nx_y: 2\ntime: 3 ms\nsize: 1,234\nratio: NaN\nfile: Till.java\n";
        let numbers = read(&lines_in(printed));
        let values: Vec<_> = numbers
            .values
            .iter()
            .map(|(name, it)| format!("{name} {it}"))
            .collect();
        assert_eq!(
            values,
            [
                "warnings 1",
                "Lines_of_code 12",
                "qualité 2",
                "share_percent 85",
                "a-b 1",
                "a_b 2"
            ]
        );
        assert_eq!(
            numbers.unread,
            [
                "time: 3 ms",
                "size: 1,234",
                "ratio: NaN",
                "x y: 1",
                "x_y: 2"
            ]
        );
    }
}
