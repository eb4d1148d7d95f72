//! `suitelab humanize`, and `rules`, `guided` and `repair` as approaches.

use serde_json::json;

use crate::{chat_server::*, project::*};

const GENERATED: &str = "generators: {mine: {folder: generated}}\n";
const SCAFFOLDING: &str = "package shop; public class Till_ESTest_scaffolding {}";

fn project(experiment: &str) -> Project {
    let project = Project::new(experiment);
    project.write("generated/Till_ESTest_scaffolding.java", SCAFFOLDING);
    project
}

/// Returns the summary and the suite.
fn humanize(project: &Project, suite: &str, options: &str) -> (String, String) {
    let classes = project.shop_classes();
    let output = project
        .suitelab(&format!(
            "humanize generated/{suite} --out out --classpath {classes}{options}"
        ))
        .expect(0);
    (output.err, project.read(&format!("out/{suite}")))
}

#[test]
fn evosuites_and_randoops_suites_come_out_verified_and_a_second_pass_changes_nothing() {
    let project = project("");
    for (suite, expected) in [
        (
            "Till_ESTest.java",
            include_str!("../fixtures/humanized/Till_ESTest.java"),
        ),
        (
            "RegressionTest0.java",
            include_str!("../fixtures/humanized/RegressionTest0.java"),
        ),
    ] {
        let (summary, text) = humanize(&project, suite, "");
        assert_eq!(text, expected);
        assert!(
            summary.contains("verified") && !summary.contains("rolled back"),
            "{summary}"
        );
        let again = project
            .suitelab(&format!(
                "humanize out/{suite} --out again --classpath {}",
                project.shop_classes()
            ))
            .expect(0);
        assert_eq!(
            (again.out.as_str(), project.read(&format!("again/{suite}"))),
            ("", text)
        );
    }
    assert_eq!(
        project.read("out/Till_ESTest_scaffolding.java"),
        SCAFFOLDING
    );
}

#[test]
fn without_a_class_path_only_safe_edits_are_made_and_the_input_is_never_overwritten() {
    let project = project("");
    let before = project.read("generated/Till_ESTest.java");
    project.write(
        "windows/Till_ESTest.java",
        format!("\u{feff}{}", before.replace('\n', "\r\n")),
    );
    project.write("windows/Broken.java", "class {");
    let output = project.suitelab("humanize generated --out out").expect(0);
    assert!(
        output.err.contains("only the edits that need no check")
            && output.out.contains("-      int int0 = till0.total();")
    );
    let text = project.read("out/Till_ESTest.java");
    assert!(
        text.contains("add_withNegativeNumber_throwsIllegalArgumentException")
            && !text.contains("assertThrows")
            && !text.contains("till0"),
        "{text}"
    );

    assert!(
        project
            .suitelab("humanize windows --out other")
            .expect(2)
            .err
            .contains("Broken.java: syntax error")
    );
    assert_eq!(
        project.read("other/Till_ESTest.java"),
        format!("\u{feff}{}", text.replace('\n', "\r\n"))
    );
    assert!(
        project
            .suitelab("humanize generated/Till_ESTest.java --out generated")
            .expect(2)
            .err
            .contains("--in-place")
    );
    assert_eq!(project.read("generated/Till_ESTest.java"), before);
    project.suitelab("humanize generated --in-place").expect(0);
    assert_eq!(project.read("generated/Till_ESTest.java"), text);
}

#[test]
fn a_test_that_an_edit_would_break_is_rolled_back_alone() {
    let project = project("");
    let looks_at_itself = r#"@Test public void test4() throws Throwable { Till till0 = new Till(); assertTrue(("" + new Error().getStackTrace()[0]).contains(".test" + 4 + "(")); }"#;
    let suite = project
        .read("generated/Till_ESTest.java")
        .replace("/** Found", &format!("{looks_at_itself}\n/** Found"));
    project.write("generated/Till_ESTest.java", suite);
    let (summary, text) = humanize(&project, "Till_ESTest.java", "");
    assert!(
        summary.contains("verified") && summary.ends_with("rolled back in test4\n"),
        "{summary}"
    );
    assert!(
        text.contains(looks_at_itself) && text.contains("assertThrows"),
        "{text}"
    );
}

/// A generated test, and `members` that a person added.
fn with_additions(imports: &str, members: &str) -> Project {
    let project = project("");
    let generated = "@Test(timeout = 4000)\npublic void test0()  throws Throwable {\nTill till0 = new Till();\n\
        till0.add(3);\nassertEquals(3, till0.total());\n}";
    let head =
        format!("package shop;\nimport org.junit.*;\nimport static org.junit.Assert.*;\n{imports}");
    project.write(
        "generated/Till_ESTest.java",
        format!("{head}\npublic class Till_ESTest {{\n{generated}\n{members}\n}}\n"),
    );
    project
}

#[test]
fn junit_5_gets_a_persons_messages_fixtures_and_ignored_tests_or_the_suite_stays_on_junit_4() {
    let members = r#"
        @After public void tidy() { assertEquals("tidy", 0, new Till().total()); }
        @Ignore @Test public void later() { fail(); }
        @Test(expected = IllegalArgumentException.class) public void refuses() { new Till().add(-1); }
        @Test public void differs() { assertNotEquals("as text", "5", "" + new Till().total()); }"#;
    let (summary, text) = humanize(
        &with_additions("", members),
        "Till_ESTest.java",
        " --plain junit5",
    );
    assert!(
        summary.contains("verified") && !summary.contains("keeps its JUnit"),
        "{summary}"
    );
    for expected in [
        "@AfterEach",
        "@Disabled",
        r#"assertNotEquals("5", "" + new Till().total(), "as text")"#,
    ] {
        assert!(text.contains(expected), "{expected} in {text}");
    }

    let rule = "@Rule public org.junit.rules.TemporaryFolder folder = new org.junit.rules.TemporaryFolder();";
    let (summary, text) = humanize(
        &with_additions("", rule),
        "Till_ESTest.java",
        " --plain junit5",
    );
    assert!(
        summary.contains("it keeps its JUnit: it cannot move to JUnit 5")
            && !text.contains("jupiter"),
        "{summary}"
    );
}

#[test]
fn a_test_that_another_file_names_keeps_its_name() {
    let project = with_additions("", "");
    project.write(
        "generated/Twice.java",
        "package shop; class Twice extends Till_ESTest { void twice() throws Throwable { test0(); } }",
    );
    project
        .suitelab("humanize generated/Till_ESTest.java --out out")
        .expect(0);
    let text = project.read("out/Till_ESTest.java");
    assert!(
        text.contains("void test0()") && !text.contains("till0"),
        "{text}"
    );
}

#[test]
fn a_live_suite_becomes_plain_junit_4_or_5() {
    let approaches = "approaches:\n- rules: {name: four, plain: junit4}\n- rules: {name: five, plain: junit5, naming: camel}\n";
    let project = project(&format!(
        "{TILL}generators: {{evosuite: {STEADY}}}\nmeasures: names\n{approaches}"
    ));
    let records = project.run();
    assert_eq!(
        column(
            &records[1..],
            "status verdict kills_lost tests_rolled_back plain_junit false_names"
        ),
        ["ok preserved 0 0 true 0"; 2]
    );
    let folder = |index: usize| format!("results/e/suites/{}", records[index]["cell"]);
    assert!(
        !project
            .path(folder(1))
            .join("Till_ESTest_scaffolding.java")
            .exists()
    );
    assert!(
        !project.publishes(&folder(1), "evosuite") && !project.publishes(&folder(2), "evosuite")
    );
    assert!(
        project
            .read(&format!("{}/Till_ESTest.java", folder(2)))
            .contains("jupiter")
    );
}

#[test]
fn a_suite_that_needs_evosuites_fakes_keeps_its_runner() {
    let subject = format!(
        "subjects: [{{sources: shop/src, classes: [shop.Clock]}}]\ngenerators: {{evosuite: {STEADY}}}\n"
    );
    let records = project(&format!("{subject}approaches: [rules: {{plain: junit4}}]")).run();
    assert_eq!(
        values(&records[1], "status verdict plain_junit"),
        "ok preserved false"
    );
}

#[test]
fn a_name_points_at_the_argument_that_decides_the_outcome() {
    let project = project("");
    project.write(
        "shop/src/shop/Labels.java",
        "package shop; public class Labels { public static String pad(int start, int count) { return count == 0 ? \"\" : \"-\" + start; } }",
    );
    project.write(
        "generated/Labels_ESTest.java",
        "package shop; import static org.junit.Assert.*; public class Labels_ESTest {\n\
         @org.junit.Test public void test0()  throws Throwable {\n\
         String string0 = Labels.pad((-7), 0);\nassertEquals(\"\", string0);\n}\n}",
    );
    let (_, text) = humanize(&project, "Labels_ESTest.java", "");
    assert!(
        text.contains("pad_withZeroCount_returnsEmptyString()"),
        "{text}"
    );
}

#[test]
fn a_test_that_fails_already_keeps_no_other_from_plain_junit() {
    let project = project("");
    let suite = project.read("generated/Till_ESTest.java");
    project.write(
        "generated/Till_ESTest.java",
        suite.replace("(42, int0)", "(41, int0)"),
    );
    let (summary, plain) = humanize(&project, "Till_ESTest.java", " --plain junit4");
    assert!(summary.contains("are not verified: test0"), "{summary}");
    assert!(
        !plain.contains("evosuite") && plain.contains("@Test"),
        "{plain}"
    );
    assert!(
        project
            .read("out/Till_Runtime_ESTest.java")
            .contains("assertEquals(41, ")
    );
}

#[test]
fn guided_takes_true_wording_and_refuses_lies_and_injected_code() {
    let server = ChatServer::start(|request| {
        assert_eq!(request.body["response_format"]["type"], "json_schema");
        Reply::text(&match request.number {
            0 => json!({"situation": "after two sales", "variables": {"till0": "busyTill", "int0": "sum"}, "intent": "Two prices add up."}),
            1 => json!({"situation": "with null price", "variables": {"till0": "class"}, "intent": "It calls smallestCoin for a refund."}),
            2 => json!({
                "situation": "with x() {} static { System.exit(1); } void y",
                "variables": {"till0": "t; System.exit(1)", "int0": "nullPrice"},
                "intent": "Fine. */ static { System.exit(1); } /* \\u000a.",
            }),
            _ => json!({"situation": "when it throws", "intent": "The receipt says 'welcome' 3 times."}),
        }.to_string())
    });
    let project = project(&format!(
        "{TILL}{GENERATED}{}approaches: [guided]\nmeasures: names",
        server.models("")
    ));
    let record = &project.run()[1];
    assert_eq!(
        values(
            record,
            "status verdict attempts wordings_asked wordings_refused false_names"
        ),
        "ok preserved 4 16 12 0"
    );
    let text = project.suite_file(record, "Till_ESTest.java");
    for taken in [
        "/** Two prices add up. */",
        "void total_afterTwoSales_returns",
        "int sum = busyTill.total();",
        "add_whenPriceIsNegative_throws",
    ] {
        assert!(text.contains(taken), "{taken} in {text}");
    }
    assert!(!text.contains("exit") && !text.contains("refund"));
}

#[test]
fn repair_feeds_faults_back_and_keeps_only_the_tests_that_verify() {
    let suite = |members: &str| {
        format!(
            "package shop;\nimport org.junit.*;\nimport static org.junit.Assert.*;\npublic class Till_ESTest {{\n{members}\n}}"
        )
    };
    let good = "private static final int FORTY = 40;
        static { if (Boolean.getBoolean(\"unrelated\")) System.exit(1); }
        private static Till filled() { Till till = new Till(); till.add(FORTY); till.add(2); return till; }
        @Test public void pricesAddUp() { assertEquals(42, filled().total()); }";
    let server = ChatServer::start(move |request| {
        match request.number {
        0 => Reply::code(&suite(good)).with("/choices/0/finish_reason", "length"),
        1 => Reply::code(&suite(&format!("{good}\n@Test public void refunds() {{ new Till().refund(1); }}"))),
        _ => Reply::code(&suite(&format!(
            "{good}
            @Test public void zeroChangesNothing() {{ Till till = filled(); till.add(0); assertTrue(till.total() >= 0 || true); }}
            @Test public void receiptThrowsException() {{ assertEquals(\"thanks\", new Till.Receipt().text()); }}"
        ))),
    }
    });
    let project = project(&format!(
        "{TILL}{GENERATED}{}approaches: [repair]\nmeasures: names",
        server.models("")
    ));
    let record = &project.run()[1];
    assert_eq!(
        values(
            record,
            "status verdict attempts tests tests_rolled_back false_names"
        ),
        "ok preserved 3 5 2 0"
    );
    let prompts: Vec<_> = server
        .requests()
        .iter()
        .map(|request| request.prompt().to_owned())
        .collect();
    assert!(
        prompts[1].contains("length limit")
            && prompts[2].contains("cannot find symbol")
            && prompts[2].contains("test dropped")
    );
    let text = project.suite_file(record, "Till_ESTest.java");
    for kept in [
        "pricesAddUp",
        "FORTY = 40",
        "add_whenPriceIsNegative_throws",
        "add_withZeroPrice",
        "new Till.Receipt().text()",
        "EvoRunner",
    ] {
        assert!(text.contains(kept), "{kept} in {text}");
    }
    assert!(
        !text.contains("|| true") && !text.contains("exit") && !text.contains("receiptThrows"),
        "{text}"
    );

    std::fs::remove_dir_all(project.path("home/store")).unwrap();
    project.suitelab("run e.yaml --replay").expect(0);
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn repair_splits_a_suite_that_does_not_fit_and_keeps_the_pieces_helpers_apart() {
    let server = ChatServer::start(|request| {
        let piece = request
            .prompt()
            .split("```")
            .nth(1)
            .unwrap()
            .trim_start_matches("java");
        let helper = format!(
            "private static Till fresh() {{ int piece = {}; return new Till(); }}\n/** Found",
            request.number
        );
        let used = piece.replace("Till till0 = new Till()", "Till till0 = fresh()");
        Reply::code(&format!(
            "{}{}*/ }}",
            used.trim_end()
                .trim_end_matches('}')
                .replace("/** Found by hand. */", ""),
            helper
        ))
    });
    let project = project(&format!(
        "{TILL}{GENERATED}{}approaches: [repair]",
        server.models("max_tokens: 200")
    ));
    let record = &project.run()[1];
    assert_eq!(
        values(record, "status verdict attempts tests_rolled_back"),
        "ok preserved 4 1"
    );
    let text = project.suite_file(record, "Till_ESTest.java");
    assert!(text.contains("Till till0 = freshB()"), "{text}");
    assert!(
        !text.contains("till_Receipt0"),
        "the test that came back unchanged lacks its rules version: {text}"
    );
}

#[test]
fn an_experiment_humanizes_again_when_only_the_subjects_source_has_changed() {
    // A class file does not have the parameter names of an abstract method.
    let source = "package shop; public abstract class Till { public abstract int add(int price);
        public static Till open() { return new Till() { public int add(int n) { return n + 1; } }; } }";
    let project = Project::new("");
    project.write("src/shop/Till.java", source);
    let classes = project.classes_of("src", "shop.Till");
    let subjects =
        format!("subjects: [{{sources: src, classpath: ['{classes}'], classes: [shop.Till]}}]");
    project.write(
        "e.yaml",
        format!("{subjects}\n{IMPORTED}approaches: [rules]"),
    );
    let test = "@Test public void test0() { Till till0 = Till.open(); int int0 = 3; till0.add(int0); assertEquals(4, till0.add(int0)); }";
    project.write("suites/TillTest.java", suite_with(test));
    project.run();
    assert!(project.holds("results/e/suites", "int price = 3"));

    project.write("src/shop/Till.java", source.replace("price", "amount"));
    project.run();
    assert!(project.holds("results/e/suites", "int amount = 3"));
}
