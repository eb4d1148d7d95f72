//! The developer study, from the draw through the browser to its tables. The ratings here are a
//! script's.

use crate::{browser::Browser, project::*};

const COMMENT: &str = "=1+1, \"a_b%&$\"\n</script>";

/// Three small classes, a medium one and a large one, each with a suite and a rewrite.
fn drawn() -> Project {
    let project = Project::new(
        "subjects: [{sources: sized, classes: [S1, S2, S3, M, L]}]\ngenerators: {mine: {folder: before}}\nverify: false\n\
         approaches: [{folder: {name: reworded, path: after}}]\nratings: {classes: 3, senior: [ann], junior: [bo]}",
    );
    for (class, fields) in [("S1", 1), ("S2", 2), ("S3", 70), ("M", 80), ("L", 180)] {
        let fields: String = (0..fields)
            .map(|number| format!("int f{number};\n"))
            .collect();
        project.write(
            format!("sized/{class}.java"),
            format!("/** Holds numbers. */\npublic class {class} {{\n{fields}}}"),
        );
        for (folder, name) in [("before", "test0"), ("after", "canBeMade")] {
            let suite = format!(
                "import org.junit.Test;\npublic class {class}Test {{\n@Test public void {name}() {{ new {class}(); }}\n}}"
            );
            project.write(format!("{folder}/{class}Test.java"), suite);
        }
    }
    project.run();
    project.suitelab("ratings draw e.yaml").expect(0);
    project
}

#[test]
#[ignore = "needs Chromium: `make test-all` runs it"]
fn blind_pages_keep_progress_and_come_back_as_tables() {
    let project = drawn();
    let browser = Browser::start(&project);
    for (evaluator, best) in [("ann", 5), ("bo", 4)] {
        let page = format!("results/e/ratings/pages/{evaluator}.html");
        assert!(
            ["reworded", "original", "org.junit"]
                .iter()
                .all(|word| !project.read(&page).contains(word)),
            "the page is blind"
        );
        let mut original_first = 0;
        for task in 1..=3 {
            browser.open(&project.path(&page));
            assert_eq!(
                browser.text("#done"),
                format!("{} of 3 tasks are done", task - 1)
            );
            assert!(browser.text("#task .note").starts_with("Holds numbers."));
            let is_original_first = browser.text(".pair > :first-child pre").contains("test0");
            original_first += u8::from(is_original_first);
            let [original, rewrite] = if is_original_first {
                ["A", "B"]
            } else {
                ["B", "A"]
            };
            for (version, scale, score) in [
                (original, "readability", 2),
                (original, "adopt", 3),
                (rewrite, "readability", best),
                (rewrite, "adopt", 3),
            ] {
                browser.click(&format!(
                    "[name='{task} {version} {scale}'][value='{score}']"
                ));
            }
            browser.write(&format!("[name='{task} {rewrite} comment']"), COMMENT);
            browser.click("#next");
        }
        assert!((1..=2).contains(&original_first));
        let export = format!("downloads/ratings-{evaluator}.csv");
        let text = wait_for("the export", 30, || {
            std::fs::read_to_string(project.path(&export))
                .ok()
                .filter(|text| !text.is_empty())
        });
        assert!(text.contains("\"'=1+1"), "{text}");
        project.write(format!("results/e/ratings/returned/{evaluator}.csv"), &text);
        project.write(
            format!("results/e/ratings/returned/{evaluator} (1).csv"),
            text.replace("\",\"", "\";\""),
        );
    }
    project.suitelab("report e.yaml").expect(0);
    let table =
        |name: &str, columns: &str| column(&project.rows(&format!("tables/{name}.csv")), columns);
    assert_eq!(
        table("table7", "size classes tests"),
        ["small 1 1", "medium 1 1", "large 1 1", "all 3 3"]
    );
    assert_eq!(
        table("table8", "scale evaluator classes mean_difference p"),
        [
            "readability junior 3 2 0.25",
            "adopt junior 3 0 -",
            "readability senior 3 3 0.25",
            "adopt senior 3 0 -"
        ]
    );
    assert_eq!(
        table("comments", "approach comment")[0],
        format!("reworded '{COMMENT}")
    );
    assert!(
        project
            .read("results/e/tables/comments.tex")
            .contains(r"a\_b\%\&\$")
            && project.path("results/e/figures/figure10.pdf").exists()
    );

    project.write(
        "results/e/ratings/returned/late.csv",
        project
            .read("downloads/ratings-bo.csv")
            .replace("\"4\"", "\"1\""),
    );
    assert!(
        project
            .suitelab("report e.yaml")
            .expect(2)
            .err
            .contains("rate the same suite differently")
    );
    project.suitelab("ratings draw e.yaml").expect(0);
    project.write(
        "e.yaml",
        project.read("e.yaml").replace("classes: 3", "classes: 4"),
    );
    assert!(
        project
            .suitelab("ratings draw e.yaml")
            .expect(2)
            .err
            .contains("holds another draw")
    );
}

#[test]
fn a_misspelt_approach_is_named_and_never_drops_its_pair() {
    let project = Project::new("");
    let mut sheet = String::from("evaluator,class,approach,readability,adopt\n");
    for class in ["A", "B", "C"] {
        sheet += &format!("ann,{class},EvoSuite,2,2\nann,{class},Summary,4,4\n");
    }
    project.write("clean.csv", &sheet);
    project.suitelab("ratings analyse clean.csv").expect(0);
    project.write("slip.csv", sheet.replace("B,EvoSuite", "B,EvoSuite."));
    let error = project.suitelab("ratings analyse slip.csv").expect(2).err;
    assert!(
        error.contains("slip.csv:4: no other row has the approach `EvoSuite.`"),
        "{error}"
    );
}
