//! The report's page as a reader uses it: from a list of losses to the line that lost a check.

use std::process::Command;

use crate::{browser::Browser, project::*};

const ADDS: &str = "Till till = new Till();\ntill.add(3);\nassertEquals(3, till.total());";
const REFUSES: &str = "assertThrows(IllegalArgumentException.class, () -> new Till().add(-1));";

fn suite(tests: &[(&str, &str)]) -> String {
    let comment = format!("// {}\n", "a_long_comment".repeat(30));
    let filler: String = (0..60)
        .map(|number| format!("int field{number};\n"))
        .collect();
    let test =
        |(name, body): &(&str, &str)| format!("@Test\npublic void {name}() {{\n{body}\n}}\n");
    suite_with(&(comment + &filler + &tests.iter().map(test).collect::<String>()))
}

/// `quiet` reorders and renames the tests, and deletes an assertion that also stands in another
/// test. `careless` drops the only test of `smallestCoin`.
fn reported() -> Project {
    let project = Project::new(&format!(
        "{TILL}{IMPORTED}approaches: [{{folder: {{name: quiet, path: quiet}}}}, {{folder: {{name: careless, path: careless}}}}]\n\
         measures: [mutation, similarity, complexity, readability, smells, names]"
    ));
    let with_coin = format!("{ADDS}\nassertEquals(1, till.smallestCoin());");
    let unchecked = with_coin.replace("assertEquals(3, till.total());\n", "");
    let suites = [
        (
            "suites",
            suite(&[("test0", ADDS), ("test1", &with_coin), ("test2", REFUSES)]),
        ),
        (
            "quiet",
            suite(&[
                ("refuses", REFUSES),
                ("hasCoin", &unchecked),
                ("adds", ADDS),
            ]),
        ),
        ("careless", suite(&[("test0", ADDS), ("test2", REFUSES)])),
    ];
    for (folder, text) in suites {
        project.write(format!("{folder}/TillTest.java"), text);
    }
    project.run();
    project
}

#[test]
#[ignore = "needs Chromium and Firefox: `make test-all` runs it"]
fn the_page_leads_to_each_loss_and_keeps_the_readers_place() {
    let project = reported();
    for browser in Browser::each(&project) {
        browser.open(&project.path("results/e/report.html"));
        a_row_leads_to_its_suites(&browser);
        every_view_fits(&browser);
        leads_to_one_table_and_to_its_words(&browser);
        lists_the_losses(&browser);
        shows_the_deleted_assertion(&browser);
        keeps_the_place(&browser);
        the_hint_for_a_missing_suite_works(&project, &browser);
    }
}

fn a_row_leads_to_its_suites(browser: &Browser) {
    browser.click("#view-overview td a[href*='approach=careless']");
    let names = browser.texts("#view-suites:not([hidden]) #list td a");
    assert_eq!(names.len(), 1, "{names:?}");
    assert!(names[0].ends_with("/careless"), "{names:?}");
}

fn every_view_fits(browser: &Browser) {
    for view in ["overview", "tables", "figures", "suites", "failures"] {
        browser.click(&format!("a[href='#{view}']"));
        browser.text(&format!("#view-{view}:not([hidden])"));
        browser.assert_all_fits();
    }
}

fn leads_to_one_table_and_to_its_words(browser: &Browser) {
    browser.click("a[href='#tables']");
    browser.click("#view-tables .contents a[href$='at=comparisons']");
    let table = "document.querySelector('#view-tables [data-name=comparisons]')";
    browser.wait_until(&format!(
        "Math.abs({table}.getBoundingClientRect().top) < 2"
    ));
    let titles = browser.texts("[data-name=comparisons] th");
    assert!(titles.join("|").contains("Difference|Holm p"), "{titles:?}");
    let header_stays = format!(
        "(box => (box.scrollTop = 150, box.scrollTop === 150 && \
         Math.abs(box.querySelector('th').getBoundingClientRect().top - box.getBoundingClientRect().top) < 2))\
         ({table}.querySelector('.scroll'))"
    );
    assert_eq!(browser.evaluate(&header_stays), true);

    browser.evaluate("scrollTo(0, 0)");
    browser.click("header p a");
    let words = browser.texts("#view-overview:not([hidden]) dt");
    for word in ["The paper", "Cell", "Dot", "original"] {
        assert!(words.iter().any(|it| it == word), "{words:?}");
    }
    browser.evaluate("scrollTo(0, 0)");
    browser.click("a[href='#failures']");
}

fn lists_the_losses(browser: &Browser) {
    assert_eq!(
        browser.text("#view-failures h2"),
        "not_preserved: 2 passed but lost something"
    );
    browser.click("#view-failures p a");
    let approaches = || {
        let names = browser.texts("#view-suites:not([hidden]) #list td a");
        Vec::from_iter(
            names
                .iter()
                .map(|name| name.rsplit('/').next().unwrap().to_owned()),
        )
    };
    assert_eq!(
        approaches(),
        ["careless", "quiet"],
        "by the kills that they lost"
    );
    browser.click("#sort-tests");
    browser.click("#sort-tests");
    assert_eq!(approaches(), ["careless", "quiet"], "smallest first");
    browser.click("#sort-tests");
    browser.click("#sort-tests");
    assert_eq!(approaches(), ["quiet", "careless"]);
    assert_eq!(browser.texts("#repeat option"), ["any", "1"]);
    assert_eq!(browser.texts("#generator option").len(), 2);
}

fn shows_the_deleted_assertion(browser: &Browser) {
    browser.click("#list td a");
    let lost = browser.text("#lost");
    assert!(
        lost.contains("lost no line, branch or kill. But 1 test no longer kills"),
        "{lost}"
    );
    assert_eq!(
        browser.text("#kills"),
        "It kills 4 of 6 mutants, and its original 4."
    );
    assert_eq!(
        browser.texts("#diff .removed .before"),
        ["assertEquals(3, till.total());"]
    );
    assert!(
        browser
            .text("#diff .loses th")
            .starts_with("test1 → hasCoin")
    );
    assert_eq!(
        browser.texts("#diff .changed").len(),
        3,
        "only the names have changed"
    );
    browser.assert_all_fits();

    let is_in_sight = "(() => { const [row, box] = ['#diff .removed', '#diff'].map(it => document.querySelector(it).getBoundingClientRect()); \
                       return row.top >= box.top && row.bottom <= box.bottom })()";
    assert_eq!(browser.evaluate(is_in_sight), false);
    for _ in 0..3 {
        browser.click("#next-change");
    }
    assert_eq!(browser.text("#at-change"), "3 of 4");
    assert_eq!(
        browser.text("#diff .current .before"),
        "assertEquals(3, till.total());"
    );
    assert_eq!(browser.evaluate(is_in_sight), true);
}

fn keeps_the_place(browser: &Browser) {
    browser.click("#view-cell details:last-child summary");
    browser.evaluate("scrollTo(0, 900)");
    let place = "[Math.round(scrollY), Math.round(document.getElementById('diff')?.scrollTop), \
                 document.querySelector('#view-cell details:last-child')?.open].join()";
    let before = browser.evaluate(place);
    assert!(before.as_str().unwrap().starts_with("900,"), "{before}");
    browser.reload();
    browser.wait_until(&format!("{place} === {before}"));

    browser.evaluate("document.querySelector(\"a[href='#tables']\").click()");
    browser.wait_until("!document.getElementById('view-tables').hidden && scrollY === 0");
    browser.back();
    browser.wait_until(&format!("{place} === {before}"));
}

fn the_hint_for_a_missing_suite_works(project: &Project, browser: &Browser) {
    std::fs::remove_dir_all(project.path("results/e/suites")).unwrap();
    browser.reload();
    type_the_hint(project, browser, "results/e");
    assert!(browser.text("#diff").contains("hasCoin"));
}

#[test]
#[ignore = "needs Chromium: `make test-all` runs it"]
fn a_pooled_report_marks_what_is_broken_and_its_command_fetches_only_that_suite() {
    let with = |name: &str| {
        format!("{TILL}{IMPORTED}approaches: [{{folder: {{name: {name}, path: {name}}}}}]\n")
    };
    let project = Project::new(&with("failing"));
    project.write("other.yaml", with("broken"));
    for (folder, body) in [
        ("suites", ADDS.to_owned()),
        ("failing", ADDS.replace("assertEquals(3", "assertEquals(4")),
        ("broken", ADDS.replace("add(3)", "add(three)")),
    ] {
        project.write(
            format!("{folder}/TillTest.java"),
            suite(&[("test0", &body)]),
        );
    }
    project.run();
    project.suitelab("run other.yaml").expect(0);
    project
        .suitelab("report e.yaml other.yaml --pool --out joint")
        .expect(0);
    std::fs::remove_dir_all(project.path("results/other/suites")).unwrap();
    let browser = Browser::chromium(&project);
    let open = |approach: &str| {
        browser.open(&project.path(format!("joint/report.html#suites?approach={approach}")));
        browser.click("#list td a");
    };
    open("failing");
    assert!(browser.text("#diff .broken").contains("test0 failed"));

    open("broken");
    assert!(
        browser
            .text("#view-cell .pair")
            .contains("imported from broken")
    );
    assert!(browser.text(".hint").contains("--only class=shop.Till"));
    type_the_hint(&project, &browser, "joint");
    let marked = browser.text("#diff .broken");
    assert!(
        marked.starts_with("till.add(three);Does not compile"),
        "{marked}"
    );
}

fn type_the_hint(project: &Project, browser: &Browser, folder: &str) {
    let hint = browser.text(".hint");
    let mut typed = Command::new("sh");
    typed
        .arg("-c")
        .arg(format!("suitelab() {{ \"$0\" \"$@\"; }}; {hint}"))
        .arg(env!("CARGO_BIN_EXE_suitelab"))
        .env("SUITELAB_HOME", project.path("home"))
        .current_dir(project.path(folder));
    Output::of(&mut typed).expect(0);
    browser.reload();
}
