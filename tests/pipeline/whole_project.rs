//! `mutate` of a whole project: its score, its survivors, a branch, a second run and its files.

use std::process::Command;

use crate::{browser::Browser, builds::*, project::*};

const RATES: &str = "p/core/code/core/Rates.java";
const TEST: &str = "p/app/src/test/java/app/PurseTest.java";
const TAXES: &str = "@Test void taxes() { assertEquals(120, core.Rates.gross(100)); }";

/// `core` has no tests of its own. Nothing checks the bound in `gross`, and nothing calls `net`.
fn shop() -> Project {
    let project = two_maven_modules("", "");
    project.write(
        RATES,
        "package core;\npublic class Rates {\n  static final int VAT = 20;\n  public static int gross(int cents) {\n    \
         if (cents < 0) return fallback();\n    return cents + VAT;\n  }\n  static int fallback() { return 0; }\n  \
         static int net(int cents) { return cents; }\n}\n",
    );
    let fails = "@Test void fails() { assertEquals(\"\", new Purse().show(1)); }";
    project.write(
        TEST,
        test_class("PurseTest", &[SHOWS, TAXES, fails].join("\n")),
    );
    project
}

fn edit(project: &Project, file: &str, old: &str, new: &str) {
    assert!(project.read(file).contains(old));
    project.write(file, project.read(file).replace(old, new));
}

fn mutate(project: &Project, arguments: &str) -> Output {
    project.suitelab_in("p", format!("mutate {arguments}").trim())
}

fn rows(project: &Project, arguments: &str) -> Vec<Row> {
    mutate(project, format!("--format csv {arguments}").trim())
        .expect(0)
        .rows()
}

#[test]
fn survivors_are_listed_and_fail_the_build_until_they_are_set_aside() {
    let project = shop();
    let said = mutate(&project, "--fail-under 90").expect(1);
    assert!(
        said.err.contains("left out") && said.err.contains("app.PurseTest#fails"),
        "{}",
        said.err
    );
    for part in [
        "core/code/core/Rates.java:5: survived: changed conditional boundary [",
        "    if (cents < 0) return fallback();\n  run by PurseTest#taxes\n",
        "core/code/core/Rates.java:9: not covered: ",
        "2 tests kill 6 of 9 mutants (66.7%)",
    ] {
        assert!(said.out.contains(part), "{part} in {}", said.out);
    }

    let mut alive = rows(&project, "");
    alive.retain(|row| row["outcome"] != "killed");
    let lines = alive
        .iter()
        .map(|row| format!("{} reviewed\r\n", row["id"]));
    project.write("p/.suitelab-set-aside", String::from_iter(lines));
    edit(
        &project,
        RATES,
        "  static final",
        "  static final Runnable IDLE = () -> {};\n\n  static final",
    );
    let said = mutate(&project, "--fail-under 100").expect(0).out;
    assert!(
        said.contains("6 of 6 mutants (100.0%); set aside: 3"),
        "{said}"
    );
}

#[test]
fn a_mutant_in_the_start_of_an_application_is_judged_without_another_class_s_leftovers() {
    let project = two_maven_modules("", "");
    project.write(
        "p/app/src/main/java/app/Server.java",
        "package app;\npublic class Server {\n  static int[] settings;\n  static boolean wasAsked;\n  \
         static void start() { settings = new int[] {port(), spare()}; }\n  \
         static int port() { return 80; }\n  static int spare() { return 1; }\n}\n",
    );
    project.write(
        "p/app/src/test/java/io/dropwizard/testing/App.java",
        "package io.dropwizard.testing;\npublic @interface App {}\n",
    );
    for (class, body) in [
        ("ATest", "Server.wasAsked = true;"),
        ("BTest", "assertFalse(Server.wasAsked);"),
        ("CTest", "assertEquals(80, Server.settings[0]);"),
    ] {
        let members = format!(
            "@BeforeAll static void start() {{ if (Server.settings == null) Server.start(); }}\n\
             @io.dropwizard.testing.App @Test void runs() {{ {body} }}"
        );
        let file = format!("p/app/src/test/java/app/{class}.java");
        project.write(file, test_class(class, &members));
    }
    let pairs = rows(&project, "app.Server --matrix");
    assert_eq!(
        column(&pairs, "method test outcome"),
        [
            "port app.ATest#runs survived",
            "port app.BTest#runs survived",
            "port app.CTest#runs killed",
            "spare app.ATest#runs survived",
            "spare app.BTest#runs survived",
            "spare app.CTest#runs survived",
        ]
    );
}

#[test]
fn a_path_or_a_pattern_narrows_the_mutants_or_the_tests() {
    let project = shop();
    project.write(
        TEST.replace("Purse", "Coin"),
        test_class(
            "CoinTest",
            "@Test void doubles() { assertEquals(6, core.Coin.twice(3)); }",
        ),
    );
    let killed_in = |choice: &str| {
        let mut killed = rows(&project, choice);
        killed.retain(|row| row["outcome"] == "killed");
        let mut classes = column(&killed, "class");
        classes.dedup();
        classes.join(" ")
    };
    assert_eq!(killed_in("core/code/core/Coin.java"), "core.Coin");
    assert_eq!(killed_in("*.Pur*"), "app.Purse");
    assert_eq!(killed_in("core"), "core.Coin core.Rates");
    assert_eq!(killed_in("CoinTest"), "core.Coin");
    assert!(
        mutate(&project, "Wallet")
            .expect(2)
            .err
            .contains("names no class")
    );
}

#[test]
fn a_second_run_redoes_only_what_an_edit_can_have_changed() {
    let project = shop();
    project.write(
        TEST.replace("Purse", "Coin"),
        test_class("CoinTest", "@Test void doubles() { core.Coin.twice(3); }"),
    );
    let first = rows(&project, "");
    let checks = || files_under(&project.path("home/store/checks")).len();
    let before = checks();
    edit(
        &project,
        RATES,
        "{ return cents; }",
        "{ return cents - 1; }",
    );
    assert_eq!(rows(&project, "").len(), first.len() + 1);
    assert_eq!(
        checks(),
        before,
        "no test enters that method, so none has run"
    );

    for (file, old, new) in [
        // Only a mutant leads a test there, and then passes.
        (
            RATES,
            "fallback() { return 0; }",
            "fallback() { return 120; }",
        ),
        (TEST, "\"\", new", "\"2 cents\", new"),
        (RATES, "VAT = 20", "VAT = 21"),
    ] {
        let before = rows(&project, "");
        edit(&project, file, old, new);
        let second = rows(&project, "");
        project.suitelab("clean").expect(0);
        assert_eq!(second, rows(&project, ""), "{new}");
        assert_ne!(second, before, "{new}");
    }
}

#[test]
fn a_branch_has_the_mutants_of_its_lines_and_its_idle_tests_are_named() {
    let project = shop();
    project.commit("p");
    let said = mutate(&project, "--since HEAD --fail-under 80")
        .expect(0)
        .out;
    assert!(
        said.starts_with("there are no mutants on the lines changed"),
        "{said}"
    );

    edit(
        &project,
        RATES,
        "  static int net",
        "  public static int half(int cents) { return cents / 2; }\n  static int net",
    );
    let new_tests = "@Test void halves() { core.Rates.half(4); }\n@Test void doubles() { assertEquals(4, core.Coin.twice(2)); }";
    edit(&project, TEST, TAXES, &format!("{TAXES}\n{new_tests}"));
    let said = mutate(&project, "--since HEAD --format github --fail-under 50")
        .expect(1)
        .out;
    let lines: Vec<_> = said.lines().collect();
    assert!(
        lines[0].starts_with("::error title=suitelab mutate::")
            && lines[0].contains("0 of 2 mutants"),
        "{said}"
    );
    assert!(
        lines[1].contains("PurseTest.java,line=7,")
            && lines[1].contains("#halves is new, and kills nothing"),
        "{said}"
    );
    assert!(
        lines.len() == 4 && lines[2].contains("file=core/code/core/Rates.java,line=9,"),
        "{said}"
    );
}

#[test]
#[ignore = "needs npm and Chromium: `make test-all` runs it"]
fn the_json_passes_its_schema_and_the_page_shows_a_survivor() {
    let project = shop();
    edit(
        &project,
        RATES,
        "package core;",
        "package core; // </script><script>window.hacked = 1</script>",
    );
    mutate(&project, "--out ../out").expect(0);
    let xml = project.read("out/mutations.xml");
    assert_eq!(xml.matches("detected='true' status='KILLED'").count(), 6);
    assert!(xml.contains(
        "<mutator>org.pitest.mutationtest.engine.gregor.mutators.ConditionalsBoundaryMutator<"
    ));

    let run = |words: &[&str]| {
        Output::of(
            Command::new(words[0])
                .args(&words[1..])
                .current_dir(project.path("out")),
        )
    };
    run(&[
        "npm",
        "install",
        "--silent",
        "--prefix",
        ".",
        "mutation-testing-report-schema@3.9.0",
        "ajv@8.17.1",
    ])
    .expect(0);
    let check = "const validate = new (require('ajv'))({strict: false, logger: false}).compile(require('./node_modules/mutation-testing-report-schema/dist/src/mutation-testing-report-schema.json'));
        if (!validate(require('./mutations.json')) || validate({files: {}})) throw Error(JSON.stringify(validate.errors));";
    run(&["node", "--eval", check]).expect(0);

    let browser = Browser::chromium(&project);
    browser.open(&project.path("out/index.html#mutant/core/code/core/Rates.java"));
    let within = "[...document.querySelectorAll('mutation-test-report-app')].flatMap(function all(it) { \
        return [it, ...[...it.shadowRoot?.querySelectorAll('*') ?? []].flatMap(all)]; })";
    browser.wait_until(&format!(
        "{within}.some(it => it.matches('.mutant.Survived') && it.textContent.includes('cents'))"
    ));
    browser.click("#scores summary");
    assert!(browser.text("#scores").contains("app.PurseTest#taxes"));
    assert_eq!(
        browser.evaluate("window.hacked ?? null"),
        serde_json::Value::Null
    );
}
