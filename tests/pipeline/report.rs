//! Tables, figures and the page, from a real run in which some rewrites lose a test and some do not
//! compile.

use std::process::Command;

use crate::{browser::Browser, chat_server::*, project::*};

const MARKUP: &str = "</script><img src=x onerror=window.hacked=1><!--";
const TITLE: &str = r"=a_b%&$ #{}~^\<[*] 漢";

/// Of three rewrites, the first is whole, the second drops a test, and the third does not compile.
fn reported() -> Project {
    let server = ChatServer::start(|request| {
        let suite = match request.body["seed"].as_u64().unwrap() {
            1 => SUITE.replace("public class", &format!("// {MARKUP}\npublic class")),
            2 => SUITE.replace("@Test\n", ""),
            _ => SUITE.replace("total()", "sum()"),
        };
        Reply::text(&format!("{MARKUP}\n```java\n{suite}\n```"))
    });
    let own = format!(
        "[{{measure: mutants_killed, by: [approach, repeat], name: a_b.c, title: '{TITLE}'}}]"
    );
    let project = Project::new(&format!(
        "{TILL}{IMPORTED}{}repeats: 3\napproaches: [rewrite]\nreport: {{tables: {own}, figures: {own}}}\n\
         measures: [mutation, similarity, complexity, readability, smells, names]",
        server.models("provider: openai, price: {input: 2, output: 10}")
    ));
    Output::of(
        project
            .command("run e.yaml")
            .env("OPENAI_API_KEY", "sk-0123456789"),
    )
    .expect(0);
    project
}

#[test]
#[ignore = "needs LaTeX and browsers: `make test-all` runs it"]
fn a_report_counts_honestly_compiles_and_can_be_browsed() {
    let project = reported();
    let table =
        |name: &str, columns: &str| column(&project.rows(&format!("tables/{name}.csv")), columns);
    let kills = project
        .rows("records.csv")
        .iter()
        .map(|row| row["mutants_killed"].parse().unwrap_or(0))
        .collect::<Vec<u32>>();
    let kept = f64::from(100 * (kills[1] + kills[3])) / f64::from(3 * kills[0]);
    assert!(kills[3] < kills[1], "{kills:?}");
    assert_eq!(
        table(
            "kept",
            "verified preserved original_tests tests_preserved compared kills_kept"
        ),
        [format!("3 1 6 50 2 {kept}")]
    );
    assert_eq!(
        table("table12", "approach attempts suites")[4],
        "rewrite-tests-only 3 2"
    );
    assert_eq!(
        table("table5", "metric suites half_or_more half_or_more_of_all")[1],
        format!("rouge_l 2 100 {}", 200.0 / 3.0)
    );
    assert_eq!(
        table("table1", "classes measured code_lines_total methods_mean"),
        ["1 1 22 4"]
    );
    assert_eq!(table("cost", "calls prompt_tokens"), ["3 3000"]);
    assert_eq!(
        table("compile_errors", "not_compiled errors_cannot_find_symbol"),
        ["0 0", "1 1"]
    );
    assert_eq!(
        table("own-a_b.c", "repeat attempts suites mean")[5],
        "3 1 0 -",
        "missing is never zero"
    );
    let comparisons = table("comparisons", "measure classes suites baseline_mean mean");
    assert!(
        comparisons.contains(&"tests 1 3 2 1.666666666667".to_owned()),
        "repeats are one class: {comparisons:?}"
    );

    compiles_as_latex(&project);
    Browser::each(&project).for_each(|browser| is_browsed(&project, &browser));

    let bytes = || {
        files_under(&project.path("results/e"))
            .iter()
            .map(|file| std::fs::read(file).unwrap())
            .collect::<Vec<_>>()
    };
    let before = bytes();
    ["tables", "figures"].iter().for_each(|folder| {
        std::fs::remove_dir_all(project.path("results/e").join(folder)).unwrap()
    });
    std::fs::remove_file(project.path("home/tools")).unwrap();
    project.suitelab("report e.yaml").expect(0);
    assert!(
        bytes() == before && !project.path("home/tools").exists(),
        "the same records give the same bytes, with no JVM"
    );
}

fn compiles_as_latex(project: &Project) {
    let mut latex = Command::new("pdflatex");
    latex.args([
        "-interaction=nonstopmode",
        "-halt-on-error",
        "-output-directory",
        "../..",
        "all.tex",
    ]);
    let log = Output::of(latex.current_dir(project.path("results/e")))
        .expect(0)
        .out;
    assert!(!log.contains("Overfull \\hbox"), "{log}");
    let text = Output::of(
        Command::new("pdftotext")
            .arg(project.path("all.pdf"))
            .arg("-"),
    )
    .expect(0);
    assert!(
        text.out.contains("b%&$ #") && text.err.is_empty(),
        "{}{}",
        text.out,
        text.err
    );
}

fn is_browsed(project: &Project, browser: &Browser) {
    browser.open(&project.path("results/e/report.html"));
    assert!(
        browser
            .text("#view-overview table")
            .contains("rewrite-tests-only")
    );
    browser.click("a[href='#figures']");
    assert!(browser.text("#view-figures").contains(TITLE));
    assert_eq!(
        browser.evaluate("[...document.images].every(image => image.naturalWidth >= 480)"),
        true
    );

    browser.click("a[href='#failures']");
    assert_eq!(
        browser.texts("#view-failures h2"),
        [
            "not_preserved: 1 passed but lost something",
            "compile_error: 1 failed"
        ]
    );
    browser.click("#view-failures .scroll:last-child td a");
    assert!(
        browser
            .text("#view-cell details[open]")
            .contains("cannot_find_symbol")
            && browser.text("#view-cell").contains("$ javac")
    );

    browser.click("a[href='#suites']");
    browser.click("#verdict option[value=preserved]");
    browser.write("#search", "till rewrite");
    assert_eq!(browser.text("#range"), "1 to 1 of 1");
    browser.click("#list td a");
    assert_eq!(
        browser
            .text("#view-cell:not([hidden]) .added .after")
            .trim(),
        format!("// {MARKUP}")
    );
    assert!(
        browser.text("#diff").contains("till0.add(3)")
            && browser.text("#outcome").contains("preserved")
    );
    let page = browser.text("#view-cell");
    assert!(
        page.contains("The prompt") && page.contains(&format!("The answer{MARKUP}")),
        "{page}"
    );
    assert_eq!(
        browser.evaluate("window.hacked ?? null"),
        serde_json::Value::Null
    );
}

#[test]
#[ignore = "needs Chromium: `make test-all` runs it"]
fn experiments_are_reported_together_and_what_no_longer_applies_goes() {
    let project = Project::new(&format!("{TILL}{IMPORTED}measures: [smells]"));
    project.run();
    project.write("results/e/tables/mine.csv", "");
    project.write("e.yaml", format!("{TILL}{IMPORTED}"));
    project.run();
    assert!(
        !project.path("results/e/tables/table6.csv").exists()
            && project.path("results/e/tables/mine.csv").exists()
    );

    project.write("other.yaml", format!("{TILL}{IMPORTED}approaches: [rules]"));
    project.suitelab("run other.yaml").expect(0);
    assert!(
        project
            .suitelab("report e.yaml other.yaml")
            .expect(2)
            .err
            .contains("--out")
    );
    project
        .suitelab("report e.yaml other.yaml --out results/e/both")
        .expect(0);
    assert_eq!(
        column(
            &project.rows("both/tables/table2.csv"),
            "experiment approach"
        ),
        ["e original", "other original", "other rules"]
    );
    let browser = Browser::chromium(&project);
    browser.open(&project.path("results/e/both/report.html#suites?approach=rules"));
    browser.click("#list td a");
    assert!(browser.text("#diff").contains("Given"));
}

#[test]
fn pooled_experiments_share_their_originals_and_are_compared_with_each_other() {
    let dataset = |approach: &str| {
        format!("subjects: [{{dataset: tills.yaml}}]\n{IMPORTED}approaches: [{approach}]")
    };
    let project = Project::new(&format!("{TILL}{IMPORTED}"));
    project.write("tills.yaml", TILL);
    project.write("e.yaml", dataset("prune"));
    project.write("other.yaml", dataset("rules"));
    project.run();
    project.suitelab("run other.yaml").expect(0);
    project
        .suitelab("report e.yaml other.yaml --pool --out results/e/both")
        .expect(0);
    assert_eq!(
        column(
            &project.rows("both/tables/headline.csv"),
            "dataset approach attempts"
        ),
        ["tills original 1", "tills prune 1", "tills rules 1"]
    );
    // The original of `rules` is the one that stands in the first experiment.
    let compared = column(
        &project.rows("both/tables/comparisons.csv"),
        "approach classes",
    );
    assert!(compared.contains(&"rules 1".to_owned()), "{compared:?}");
}

#[test]
fn a_measure_that_does_not_exist_is_refused() {
    let error = Project::new(&format!(
        "{TILL}report:\n  tables: [{{measure: line_covrage}}]"
    ))
    .suitelab("run e.yaml")
    .expect(2)
    .err;
    assert!(
        error.contains("e.yaml:3") && error.contains("did you mean `line_coverage`?"),
        "{error}"
    );
}

#[test]
fn a_figure_has_a_panel_for_each_value_with_the_rows_and_words_that_were_asked_for() {
    let figure = "{measure: tests, name: f, title: Size, by: [approach], panels: generator, \
        labels: {prune: Cleaned}, leave_out: [original]}";
    let project = Project::new(&format!(
        "{TILL}generators: {{one: {{folder: suites}}, two: {{folder: suites}}}}\n\
         approaches: [prune]\nmeasures: []\nreport: {{figures: [{figure}]}}"
    ));
    project.run();
    let svg = project.read("results/e/figures/own-f.svg");
    let counts =
        ["one: Size", "two: Size", "Cleaned", "original"].map(|it| svg.matches(it).count());
    assert_eq!(counts, [1, 1, 2, 0], "{svg}");
}
