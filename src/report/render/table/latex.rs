//! Tables for LaTeX, with the packages booktabs and graphicx. They are set at 8 points, in one column
//! of a two-column paper if they fit, and else across both, in as many parts as that takes.

use super::Table;
use crate::base::row::Datum;

/// A float cannot break across pages, so a longer table becomes several.
const LINES_PER_FLOAT: usize = 44;
/// In digits, of a column of 8 cm and of a page of 16.5 cm.
const COLUMN_WIDTH: usize = 57;
const PAGE_WIDTH: usize = 120;
/// A longer text wraps at this width.
const LONGEST_UNWRAPPED: usize = 40;

pub fn float(table: &Table, name: &str, title: &str, note: &str) -> String {
    let (table, constants) = table.without_constant_columns();
    let note = match &constants[..] {
        [] => note.to_owned(),
        some => format!("{note} In every row: {}.", some.join(", ")),
    };
    let shown: Vec<_> = table.rows.iter().map(|row| table.shown_row(row)).collect();
    let widths = table.widths(&shown, |length| length.min(LONGEST_UNWRAPPED));
    let longest = shown.iter().flatten().map(|it| it.chars().count()).max();
    let lines_per_row = longest.unwrap_or(0).div_ceil(LONGEST_UNWRAPPED);
    let rows_per_float = LINES_PER_FLOAT / lines_per_row.clamp(1, LINES_PER_FLOAT);
    let mut floats = String::new();
    for columns in table.parts(&widths, PAGE_WIDTH) {
        let width: usize = columns.iter().map(|&at| widths[at]).sum();
        let environment = if width > COLUMN_WIDTH {
            "table*"
        } else {
            "table"
        };
        for first in (0..shown.len()).step_by(rows_per_float) {
            let caption = if floats.is_empty() {
                format!("{}}}\\label{{tab:{name}", escape(title))
            } else {
                format!("{} (continued)", escape(title))
            };
            let note = if floats.is_empty() {
                format!(
                    "\\par\\smallskip\\parbox{{\\linewidth}}{{{}}}\n",
                    escape(&note)
                )
            } else {
                String::new()
            };
            if first > 0 {
                floats += "\\clearpage\n";
            }
            let rows = first..shown.len().min(first + rows_per_float);
            // Shrunk only in a layout that is narrower than those.
            floats += &format!(
                "\\begin{{{environment}}}[tp]\n\\caption{{{caption}}}\n\\centering\\footnotesize\\setlength{{\\tabcolsep}}{{3pt}}\n\
                 \\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n{}}}\n{note}\\end{{{environment}}}\n",
                tabular(&table, &shown, rows, &columns)
            );
        }
    }
    floats
}

fn tabular(
    table: &Table,
    shown: &[Vec<String>],
    rows: std::ops::Range<usize>,
    columns: &[usize],
) -> String {
    let side = |at: usize| if table.is_numeric(at) { "r" } else { "l" };
    let alignment = |&at: &usize| {
        if shown
            .iter()
            .any(|row| row[at].chars().count() > LONGEST_UNWRAPPED)
        {
            format!("p{{{}em}}", LONGEST_UNWRAPPED / 2)
        } else {
            side(at).to_owned()
        }
    };
    let heading = |&at: &usize| {
        let title = table.title(at);
        let lines = title
            .split(' ')
            .map(|word| format!("\\strut {}", escape(word)));
        format!(
            "\\shortstack[{}]{{{}}}",
            side(at),
            Vec::from_iter(lines).join("\\\\")
        )
    };
    let line = |row: usize| {
        let field = |&at: &usize| {
            let text = escape(&shown[row][at]);
            let text = match &table.rows[row][at] {
                Datum::Missing => "--".to_owned(),
                _ if table.is_numeric(at) => text.replace('-', "$-$"),
                // A long name may break after each of its parts.
                _ if text.len() > LONGEST_UNWRAPPED => text
                    .replace('.', ".\\allowbreak{}")
                    .replace('/', "/\\allowbreak{}"),
                _ => text,
            };
            if table.is_bold(row, at) {
                format!("\\textbf{{{text}}}")
            } else {
                text
            }
        };
        Vec::from_iter(columns.iter().map(field)).join(" & ") + " \\\\\n"
    };
    format!(
        "\\begin{{tabular}}{{{}}}\n\\toprule\n{} \\\\\n\\midrule\n{}\\bottomrule\n\\end{{tabular}}",
        columns.iter().map(alignment).collect::<String>(),
        Vec::from_iter(columns.iter().map(heading)).join(" & "),
        rows.map(line).collect::<String>(),
    )
}

/// One that `is_wide` goes across both columns.
pub fn figure(name: &str, title: &str, note: &str, is_wide: bool) -> String {
    let environment = if is_wide { "figure*" } else { "figure" };
    format!(
        "\\begin{{{environment}}}[tp]\n\\centering\n\
         \\includegraphics[width=\\linewidth,height=.8\\textheight,keepaspectratio]{{{{figures/{name}}}.pdf}}\n\
         \\caption{{{}. {}}}\\label{{fig:{name}}}\n\\end{{{environment}}}\n",
        escape(title),
        escape(note)
    )
}

pub fn document(body: &str) -> String {
    format!(
        "\\documentclass[twocolumn]{{article}}\n\\usepackage[margin=2cm]{{geometry}}\n\\usepackage{{booktabs,graphicx}}\n\
         \\begin{{document}}\n{body}\\end{{document}}\n"
    )
}

fn escape(text: &str) -> String {
    let one = |c: char| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '<' | '>' | '|' => format!("${c}$"),
        // At the start of a row, these would be read as options of the line break before.
        '[' | '*' => format!("{{{c}}}"),
        _ if c.is_control() => " ".into(),
        // pdfLaTeX stops at a letter that it has no font for.
        _ if c > '\u{17e}' => format!("{{[}}U+{:04X}]", u32::from(c)),
        _ => c.into(),
    };
    text.chars().map(one).collect()
}
