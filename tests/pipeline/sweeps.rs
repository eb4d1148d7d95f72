//! A researcher's second week: a sweep, a table for the paper, and a comparison of two runs.

use polars::prelude::{ParquetReader, SerReader};

use crate::{chat_server::*, project::*};

const TABLE: &str = "report:
  tables:
    - {name: sweep, measure: passed, by: [prompt], columns: [temperature], bold: highest, labels: {kind.txt: Kind & long, '0': Cold}, order: ['1', kind.txt]}
";

/// The model breaks the suite when it is hot, and with the short prompt also when it is warm.
fn swept() -> (ChatServer, Project) {
    let server = ChatServer::start(|request| {
        let prompt = request.body["messages"][1]["content"].as_str().unwrap();
        let limit = if prompt.starts_with("Please") {
            0.9
        } else {
            0.4
        };
        match request.body["temperature"].as_f64().unwrap() < limit {
            true => Reply::code(&SUITE.replace("test0", "addsUp")),
            false => Reply::code(&SUITE.replace("new Till()", "new Till(1)")),
        }
    });
    let project = Project::new(&format!(
        "{TILL}{IMPORTED}{}approaches: [{{rewrite: {{prompt: [short.txt, kind.txt]}}}}]\nmeasures: [mutation]\n{TABLE}",
        server.models("temperature: [0, 0.5, 1], system: Be brief.")
    ));
    project.write("short.txt", "Rewrite {{suite}}");
    project.write("kind.txt", "Please rewrite {{suite}}");
    (server, project)
}

#[test]
fn two_prompts_and_three_temperatures_give_one_table_with_both_as_axes() {
    let (server, project) = swept();
    let slice = "run e.yaml --only temperature=0.50 --only prompt=kind.txt";
    project.suitelab(slice).expect(0);
    let [request] = &server.requests()[..] else {
        panic!("one cell, one call")
    };
    assert_eq!(request.body["model"], "m");
    assert_eq!(request.body["messages"][0]["content"], "Be brief.");
    let error = project.suitelab("run e.yaml --only heat=1").expect(2).err;
    assert!(error.contains("prompt, temperature"), "{error}");

    let rewrites = &project.run()[1..];
    assert_eq!(server.requests().len(), 6);
    let outcomes = [
        "short.txt 0 ok",
        "short.txt 0.5 failed",
        "short.txt 1 failed",
        "kind.txt 0 ok",
        "kind.txt 0.5 ok",
        "kind.txt 1 failed",
    ];
    assert_eq!(column(rewrites, "prompt temperature status"), outcomes);
    let headline = project.rows("tables/headline.csv");
    assert_eq!(
        values(
            &headline[5],
            "approach model prompt temperature passed_of_all"
        ),
        "rewrite-tests-only m kind.txt 0.5 100"
    );
    let table = project.read("results/e/tables/own-sweep.md");
    let lines: Vec<_> = table.lines().collect();
    assert_eq!(lines[0], "| Prompt | Suites | 1 | none | Cold | 0.5 |");
    assert_eq!(
        lines[2],
        r"| Kind \& long | 1 | 0.0% | - | **100.0%** | **100.0%** |"
    );
    assert_eq!(lines[4], "| short.txt | 1 | 0.0% | - | **100.0%** | 0.0% |");

    let manifest: serde_json::Value =
        serde_json::from_str(&project.read("results/e/manifest.json")).unwrap();
    assert_eq!(manifest["versions"]["junit"][0], "junit-4.13.2.jar");
    assert_ne!(
        manifest["prompts"]["short.txt"],
        manifest["prompts"]["kind.txt"]
    );
}

#[test]
fn a_diff_and_a_replay_say_what_differs_and_the_mutants_outlive_the_suites() {
    let project = Project::new(&format!(
        "{TILL}{IMPORTED}approaches: [rules]\nmeasures: [mutation]\n"
    ));
    let records = project.run();
    let mutants = || {
        let file = std::fs::File::open(project.path("results/e/mutants.parquet")).unwrap();
        let all = ParquetReader::new(file).finish().unwrap();
        let outcomes = all.column("outcome").unwrap().str().unwrap().iter();
        let killed = outcomes.filter(|it| *it == Some("killed")).count();
        format!("{} {}", all.height() / 2, killed / 2)
    };
    assert_eq!(mutants(), values(&records[0], "mutants mutants_killed"));

    project.suitelab("run e.yaml --out again").expect(0);
    let said = project.suitelab("diff e.yaml again").expect(0).err;
    assert!(said.contains("the same, in all 2 cells"), "{said}");
    std::fs::remove_dir_all(project.path("results/e/suites")).unwrap();
    let replay = "run e.yaml --replay --only approach=rules";
    let said = project.suitelab(replay).expect(0).err;
    assert!(said.contains("same values as all 1 records"), "{said}");
    assert_eq!(mutants(), values(&records[0], "mutants mutants_killed"));

    let journal = project.read("results/e/records.jsonl");
    let altered = journal.replace("\"tests_passed\":", "\"tests_passed\":7");
    project.write("results/e/records.jsonl", altered);
    project.write(
        "e.yaml",
        project.read("e.yaml").replace("[rules]", "[rules, prune]"),
    );
    project.suitelab("run e.yaml --out again").expect(0);
    let found = project.suitelab("diff results/e again --format csv");
    assert_eq!(
        column(&found.expect(1).rows(), "kind name"),
        [
            "setting approaches",
            "value tests_passed",
            "cell status",
            "value tests_passed"
        ]
    );
    let said = project.suitelab(replay).expect(0).err;
    assert!(
        said.contains("differs") && said.contains("tests_passed"),
        "{said}"
    );
    project.suitelab("diff e.yaml suites").expect(2);
}
