//! The developer study, from the draw through the browser to its tables. The ratings here are a
//! script's.

use std::process::Command;

use crate::{browser::Browser, project::*};

const COMMENT: &str = "=1+1, \"a_b%&$\"\n</script>";

/// Three small classes, a medium one and a large one, each with a suite and a rewrite. A second
/// large one, `Same`, has a rewrite that changes nothing.
fn drawn() -> Project {
    let project = Project::new(
        "subjects: [{sources: sized, classes: [S1, S2, S3, M, L, Same]}]\ngenerators: {mine: {folder: before}}\nverify: false\n\
         approaches: [{folder: {name: reworded, path: after}}]\nratings: {classes: 3, senior: [ann], junior: [bo]}",
    );
    for (class, lines) in [
        ("S1", 1),
        ("S2", 2),
        ("S3", 77),
        ("M", 78),
        ("L", 178),
        ("Same", 200),
    ] {
        // The paper's size is the lines that methods span, blank ones too.
        let method = format!("void idle() {{{}\n}}", "\n".repeat(lines));
        project.write(
            format!("sized/{class}.java"),
            format!("/** Holds {{@link Number numbers}}. @author Ann */\npublic class {class} {{\n{method}\n}}"),
        );
        let new_name = if class == "Same" {
            "test0"
        } else {
            "canBeMade"
        };
        for (folder, name) in [("before", "test0"), ("after", new_name)] {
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
#[ignore = "needs Chromium, Firefox and LibreOffice: `make test-all` runs it"]
fn blind_pages_keep_progress_and_come_back_as_tables() {
    let project = drawn();
    let mut exports = Vec::new();
    for (browser, (evaluator, best)) in Browser::each(&project).zip([("ann", 5), ("bo", 4)]) {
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
            assert_eq!(browser.text("#task .note"), "Holds numbers.");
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
        let text = browser.download(&project, &format!("ratings-{evaluator}.csv"));
        assert!(text.contains("\"'=1+1"), "{text}");
        exports.push(text);
    }
    project.write(
        "results/e/ratings/returned/ann.csv",
        through_libreoffice(&project, &exports[0]),
    );
    project.write("results/e/ratings/returned/bo.csv", &exports[1]);
    project.write(
        "results/e/ratings/returned/bo (1).csv",
        exports[1].replace("\",\"", "\";\""),
    );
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
        exports[1].replace("\"4\"", "\"1\""),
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

/// Opens the file, saves it as a spreadsheet, and exports that as CSV.
fn through_libreoffice(project: &Project, csv: &str) -> Vec<u8> {
    project.write("office/sent.csv", csv);
    for (file, format, folder) in [("sent.csv", "ods", "."), ("sent.ods", "csv", "saved")] {
        let mut office = Command::new("soffice");
        office
            .args([
                "--headless",
                "--convert-to",
                format,
                "--outdir",
                folder,
                file,
            ])
            .env("HOME", project.path("office"))
            .current_dir(project.path("office"));
        Output::of(&mut office).expect(0);
    }
    let saved = std::fs::read(project.path("office/saved/sent.csv")).unwrap();
    assert_ne!(saved, csv.as_bytes());
    saved
}

#[test]
#[ignore = "needs Chromium and Firefox: `make test-all` runs it"]
fn two_tabs_of_one_page_keep_each_others_answers() {
    let project = drawn();
    let page = project.path("results/e/ratings/pages/ann.html");
    for browser in Browser::each(&project) {
        let first = browser.open_in_new_tab(&page);
        let second = browser.open_in_new_tab(&page);
        browser.click("[name='1 A readability'][value='2']");
        browser.switch_to(&first);
        browser
            .wait_until("document.querySelector(\"[name='1 A readability'][value='2']\").checked");
        browser.click("#next");
        browser.click("[name='2 B adopt'][value='5']");
        browser.switch_to(&second);
        browser.write("[name='1 A comment']", &"long".repeat(60));
        assert_eq!(browser.text("#progress button:disabled"), "1");
        browser.click("#export");
        let export = browser.download(&project, "ratings-ann.csv");
        assert!(
            export.contains(r#""1","A","2","","longlong"#) && export.contains(r#""2","B","","5""#),
            "{export}"
        );

        assert!(browser.text("#warning").contains("unfinished"));

        project.write("kept.csv", export.replace("\",\"", "\";\""));
        project.write("of-another.csv", export.replace("\"ann\"", "\"bo\""));
        browser.evaluate("localStorage.clear()");
        browser.reload();
        let load = |name: &str| browser.write("#load", &project.path(name).to_string_lossy());
        load("of-another.csv");
        browser.wait_until(
            "document.getElementById('warning').textContent.includes('Nothing was loaded')",
        );
        assert_eq!(
            browser.evaluate("document.querySelectorAll(':checked').length"),
            0
        );
        load("kept.csv");
        browser
            .wait_until("document.querySelector(\"[name='1 A readability'][value='2']\").checked");

        project.write("results/e/ratings/returned/ann.csv", export);
        project.suitelab("report e.yaml").expect(0);
        browser.open(&project.path("results/e/report.html#tables"));
        assert!(browser.text("#view-tables").contains("longlong"));
        browser.assert_all_fits();
    }
}

#[test]
#[ignore = "needs Chromium and Firefox: `make test-all` runs it"]
fn pages_use_no_storage_before_the_browser_can_save_it() {
    let project = drawn();
    for browser in Browser::each(&project) {
        browser.assert_waits_for_storage(&project, "results/e/ratings/pages/ann.html");
        browser.assert_waits_for_storage(&project, "results/e/report.html");
    }
}

#[test]
fn stray_files_stop_nothing_and_the_report_says_what_is_missing() {
    let project = drawn();
    let key = project.rows("ratings/key.csv");
    let mut sizes = column(&key, "paper_loc");
    sizes.sort_by_key(|size| size.parse::<u32>().unwrap());
    sizes.dedup();
    assert_eq!(
        sizes[1..],
        ["80", "180"],
        "a pair with equal sides is not drawn"
    );

    let returned = |name: &str, content: &[u8]| {
        project.write(format!("results/e/ratings/returned/{name}"), content)
    };
    let header = "evaluator,task,version,readability,adopt";
    returned("a-empty.csv", format!("{header}\nann,1,A,,\n").as_bytes());
    returned(
        "mail/b-first.txt",
        format!("{header}\nann,1,A,2,2\nann,1,B,4,4\nann,2,A,3,3\n").as_bytes(),
    );
    for stray in ["Thumbs.db", "~$ann.xlsx", ".~lock.ann.csv#", "bo.xlsx"] {
        returned(stray, b"PK\x03\x04\xff\x00");
    }
    let said = project.suitelab("run e.yaml").expect(0).err;
    assert!(
        said.contains("bo.xlsx is not read") && !said.contains("Thumbs"),
        "{said}"
    );
    assert!(
        said.contains("ann has rated 1 of 3 pairs; bo has rated 0 of 3"),
        "{said}"
    );
    assert_eq!(
        column(
            &project.rows("tables/ratings_missing.csv"),
            "evaluator task"
        ),
        ["ann 2", "ann 3", "bo 1", "bo 2", "bo 3"]
    );

    project.write("other.yaml", format!("{TILL}{IMPORTED}"));
    project.suitelab("run other.yaml").expect(0);
    project
        .suitelab("report e.yaml other.yaml --out results/e/both")
        .expect(0);
    assert_eq!(
        project.rows("both/tables/table8-e.csv"),
        project.rows("tables/table8.csv")
    );

    returned("second.csv", format!("{header}\nann,1,A,5,2\n").as_bytes());
    let error = project.suitelab("report e.yaml").expect(2).err;
    assert!(
        error.contains("b-first.txt:2 and")
            && error.contains("second.csv:2 rate")
            && !error.contains("a-empty"),
        "{error}"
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

#[test]
fn the_later_export_holds_however_the_files_were_saved() {
    let project = drawn();
    let returned = |name: &str, content: &[u8]| {
        project.write(format!("results/e/ratings/returned/{name}"), content)
    };
    let export = |evaluator: &str, comments: [&str; 2]| {
        let [a, b] = comments;
        format!(
            "\u{feff}evaluator,task,version,readability,adopt,comment\n{evaluator},1,A,2,2,{a}\n{evaluator},1,B,4,4,{b}\n"
        )
    };
    let comments = |options: &str| {
        project
            .suitelab(format!("report e.yaml {options}").trim())
            .expect(0);
        let mut comments = column(&project.rows("tables/comments.csv"), "comment");
        comments.sort();
        comments
    };
    returned(
        "ratings-ann.csv",
        export("ann", ["withdrawn", ""]).as_bytes(),
    );
    returned("ratings-ann (1).csv", export("ann", ["", "new"]).as_bytes());
    returned("empty.csv", b"");
    returned("addresses.csv", b"name,mail\nann,ann@example.org\n");
    assert_eq!(comments(""), ["new"]);

    returned(
        "joined.csv",
        (export("ann", ["", "new"]) + &export("bo", ["too", ""])).as_bytes(),
    );
    assert_eq!(comments(""), ["new", "too"]);

    let with_an_accent = export("bo", ["caf?", ""]).replace('\u{feff}', "");
    let in_latin_1 = with_an_accent
        .bytes()
        .map(|it| if it == b'?' { 0xE9 } else { it });
    returned("joined.csv", &Vec::from_iter(in_latin_1));
    assert_eq!(comments("--encoding windows-1252"), ["café", "new"]);
}
