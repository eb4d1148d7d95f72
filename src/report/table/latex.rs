//! Tables for LaTeX, with the packages booktabs and graphicx.

use super::Table;

/// A float cannot break across pages, so a longer table becomes several.
const ROWS_PER_FLOAT: usize = 40;

pub fn float(table: &Table, name: &str, title: &str, note: &str) -> String {
    let alignment: String = (0..table.columns.len())
        .map(|at| if table.is_numeric(at) { 'r' } else { 'l' })
        .collect();
    let heading = |(column, side): (&String, char)| {
        let lines: Vec<_> = super::heading(column).split(' ').map(escape).collect();
        format!(
            "\\shortstack[{side}]{{{}}}",
            lines
                .iter()
                .map(|line| format!("\\strut {line}"))
                .collect::<Vec<_>>()
                .join("\\\\")
        )
    };
    let header = table
        .columns
        .iter()
        .zip(alignment.chars())
        .map(heading)
        .collect::<Vec<_>>()
        .join(" & ");
    let part = |(index, rows): (usize, &[Vec<_>])| {
        let line = |row: &Vec<_>| {
            let cell = |(at, datum): (usize, &crate::base::row::Datum)| match escape(
                &table.shown(at, datum),
            ) {
                text if datum.text().is_none() => text.replace(
                    '-',
                    if datum.number().is_some() {
                        "$-$"
                    } else {
                        "--"
                    },
                ),
                text => text,
            };
            row.iter()
                .enumerate()
                .map(cell)
                .collect::<Vec<_>>()
                .join(" & ")
                + " \\\\\n"
        };
        let (before, caption) = match index {
            0 => ("", format!("{}}}\\label{{tab:{name}", escape(title))),
            _ => ("\\clearpage\n", format!("{} (continued)", escape(title))),
        };
        // Shrunk only if it is wider than the line.
        format!(
            "{before}\\begin{{table}}[tbp]\n\\centering\\small\n\\caption{{{caption}}}\n\
             \\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n\
             \\begin{{tabular}}{{{alignment}}}\n\\toprule\n{header} \\\\\n\\midrule\n{}\\bottomrule\n\\end{{tabular}}}}\n\
             \\par\\smallskip{{\\footnotesize {}\\par}}\n\\end{{table}}\n",
            rows.iter().map(line).collect::<String>(),
            escape(note)
        )
    };
    table
        .rows
        .chunks(ROWS_PER_FLOAT)
        .enumerate()
        .map(part)
        .collect()
}

pub fn figure(name: &str, title: &str, note: &str) -> String {
    format!(
        "\\begin{{figure}}[tbp]\n\\centering\n\
         \\includegraphics[width=.7\\linewidth,height=.85\\textheight,keepaspectratio]{{{{figures/{name}}}.pdf}}\n\
         \\caption{{{}. {}}}\n\\end{{figure}}\n",
        escape(title),
        escape(note)
    )
}

pub fn document(body: &str) -> String {
    format!(
        "\\documentclass{{article}}\n\\usepackage[margin=2cm]{{geometry}}\n\\usepackage{{booktabs,graphicx}}\n\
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
