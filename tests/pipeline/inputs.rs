//! C3, on the paper's two examples.

use crate::{browser::Browser, chat_server::*, project::*};

const USER: &str = r#"package demo;
public class User {
    private final String username, password, email;
    public User(String username, String password, String email) {
        this.username = username; this.password = password;
        this.email = email;
    }
    public String getUsername() { return username; }
    public String getEmail() { return email; }
    public static int or(int a, int b) { return a | b; }
    public static boolean isBlank(String url) { if (url.isEmpty()) { return true; } return false; }
}"#;
const SUBJECT: &str = "subjects: [{sources: src, classes: demo.User}]\n";

fn suite(members: &str) -> String {
    format!(
        "package demo;\nimport static org.junit.Assert.*;\nimport org.junit.Test;\npublic class UserTest {{\n{members}\n}}\n"
    )
}

fn with_user(experiment: &str) -> Project {
    let project = Project::new(&format!("{SUBJECT}{experiment}"));
    project.write("src/demo/User.java", USER);
    project
}

const MANUAL: &str = r#"static final String MAIL = "simon@example.org";
@Test public void createsUser() { String name = "Simon"; assertNotNull(new User(name, "secret", MAIL)); }
@Test public void setsBits() { assertEquals(0b111, User.or(0b100, 0b011)); }
@Test public void knowsBlanks() { assertTrue(User.isBlank("")); }"#;
const GENERATED: &str = r#"@Test public void test0() {
    User user0 = new User("|x45e*3q4+", " [stream]", "|x45e*3q4+");
    assertEquals("|x45e*3q4+", user0.getEmail());
    assertEquals("|x45e*3q4+", user0.getUsername());
}
@Test public void test1() { int int0 = User.or(4, 3); assertEquals(7, int0); }
@Test public void test2() { boolean boolean0 = User.isBlank(""); assertTrue(boolean0); }"#;

#[test]
fn the_papers_examples_are_mined_and_judged_as_it_says() {
    let project = with_user("");
    project.write("src/Broken.java", "class {");
    let mined = project
        .suitelab("inputs mine src --format csv")
        .expect(0)
        .rows();
    assert_eq!(
        column(&mined, "method parameter context status"),
        [
            "- - - failed",
            "User username PERSON ok",
            "User password MISC ok",
            "User email EMAIL ok",
            "or a BINARY ok",
            "or b BINARY ok",
            "isBlank url URL ok"
        ]
    );
    let readable = |members: &str| {
        project.write("UserTest.java", suite(members));
        column(
            &project
                .suitelab("inputs judge UserTest.java --sources src --format csv")
                .expect(0)
                .rows(),
            "covered readable",
        )
        .join(", ")
    };
    assert_eq!(
        readable(MANUAL),
        "true true, true true, true true, true true, true false"
    );
    assert_eq!(
        readable(GENERATED),
        "true false, true false, true false, true false, true false"
    );
    for (inputs, expected) in [
        (
            r#""testUser", "testPassword", "test@example.com""#,
            "true true, true true",
        ),
        (
            r#""Enrico Fermi", "guest", "careers@jobs.com""#,
            "true true, true true",
        ),
        (r#""hi!", "", """#, "true false, true false"),
        (r#"name(), "", null"#, "false false, true false"),
    ] {
        let found = readable(&format!(
            "@Test public void a() {{ new User({inputs}); new Other().or(0b1, 0b1); }}"
        ));
        assert_eq!(
            found,
            format!("{expected}, false false, false false, false false"),
            "{inputs}"
        );
    }
}

#[test]
fn users_add_contexts_and_models_vote() {
    let project = with_user("");
    project.write("A.java", "class A { void send(String postalCode) {} }");
    project.write(
        "mine.yaml",
        "- {name: postcode, description: a postcode, seeds: SW1A 1AA, names: postal code, pattern: '\\w{2,4} \\w{3}'}",
    );
    let context = |options: &str| {
        column(
            &project
                .suitelab(&format!("inputs mine A.java --format csv{options}"))
                .expect(0)
                .rows(),
            "context status",
        )
    };
    assert_eq!(
        [context(""), context(" --contexts mine.yaml")].concat(),
        ["MISC ok", "POSTCODE ok"]
    );

    let server = ChatServer::start(|request| match request.prompt().contains("yes or no") {
        true => Reply::text(if request.prompt().trim_end().ends_with("\"testEmail\"") {
            "Yes"
        } else {
            "No"
        }),
        false => Reply::text(
            [
                "{\"answer\": \"CITY\"}",
                "postcode",
                "I cannot say",
                "POSTCODE",
                "CITY or DATE",
            ][request.number],
        ),
    });
    let model = format!(" --contexts mine.yaml --url {} --model", server.url());
    assert_eq!(
        [
            context(&format!("{model} m --votes 4")),
            context(&format!("{model} other"))
        ]
        .concat(),
        ["POSTCODE ok", "- failed"]
    );
    assert!(
        server.requests()[0]
            .prompt()
            .contains("POSTCODE: a postcode, such as SW1A 1AA")
    );

    project.write(
        "UserTest.java",
        suite(r#"@Test public void a() { new User("kP", "", "testEmail"); new User("Simon", "", "x"); }"#),
    );
    let judged = project.suitelab(&format!(
        "inputs judge UserTest.java --sources src --each --format csv --judge m --url {}",
        server.url()
    ));
    assert_eq!(
        column(&judged.expect(0).rows(), "readable"),
        ["false", "true", "true", "false"]
    );
    assert_eq!(
        server.requests().len(),
        5 + 3,
        "what a rule accepts is not asked"
    );
}

#[test]
fn raters_are_reconciled_and_a_miner_is_scored_as_in_the_paper() {
    let project = with_user("");
    let blank = project
        .suitelab("inputs draw src --size 9")
        .expect(0)
        .rows();
    assert!(
        blank.len() == 6
            && blank
                .iter()
                .all(|row| row["context"].is_empty() && row["code"].contains(&row["parameter"]))
    );
    let labels = |username| {
        format!(
            "class,method,parameter,context\ndemo.User,User,username,{username}\ndemo.User,User,password,program\ndemo.User,User,email,EMAIL\ndemo.User,or,a,HEXADECIMAL\n"
        )
    };
    project.write("first.csv", labels("PERSON"));
    project.write("second.csv", labels("MISC"));
    let merged = project
        .suitelab("inputs reconcile first.csv second.csv")
        .expect(0);
    assert!(
        merged.err.contains("agree on 3 of the 4")
            && column(&merged.rows(), "context first second")[0] == "- PERSON MISC"
    );
    project.write("merged.csv", merged.out);
    assert!(
        project
            .suitelab("inputs score src --labels merged.csv")
            .expect(2)
            .err
            .contains("merged.csv:2: the context is empty")
    );
    let scored = column(
        &project
            .suitelab("inputs score src --labels first.csv --out results/e --format csv")
            .expect(0)
            .rows(),
        "measure count of",
    );
    assert_eq!(
        scored[4..7],
        ["precision 2 3", "recall 2 3", "strict_recall 2 4"]
    );
    assert_eq!(
        column(
            &project.rows("tables/c3_table5.csv"),
            "contexts true_strings true_numbers"
        ),
        ["3 2 0"]
    );
}

#[test]
fn evosuite_c3_reaches_each_goal_and_its_suite_passes_on_the_real_class() {
    let project = with_user(
        "generators: {equal: {c3: equals, budget: 3m, options: &steps {stopping_condition: MaxStatements, search_budget: 40000}}, near: {c3: true, budget: 3m, options: *steps}}\nmeasures: [inputs]",
    );
    let columns = "status string_parameters string_readable number_readable branch_coverage";
    assert_eq!(column(&project.run(), columns), ["ok 3 3 2 1.0"; 2]);
    for generator in ["equal", "near"] {
        let suite = format!("results/e/suites/local/demo.User/{generator}/1/original");
        let inputs = project
            .suitelab(&format!(
                "inputs judge {suite} --sources src --each --format csv"
            ))
            .expect(0)
            .rows();
        let is_joint = |pair: &[Row]| {
            pair[0]["parameter"] == "username" && pair.iter().all(|row| row["readable"] == "true")
        };
        assert!(
            inputs.windows(2).any(is_joint) && !project.holds(&suite, "suitelab.Goals"),
            "{generator}"
        );
    }
    assert_eq!(
        column(&project.rows("tables/c3_table7.csv"), "type readable_share")[0],
        "string 100"
    );
}

#[test]
fn a_seed_that_is_not_made_of_words_replaces_an_odd_input() {
    let project = with_user(
        "generators: {evosuite: {folder: made}}\napproaches: [{rules: {readable_inputs: true}}]\nmeasures: [inputs]",
    );
    project.write(
        "made/UserTest.java",
        suite(r#"@Test public void test0() { boolean boolean0 = User.isBlank("|x45e*3q4+"); assertFalse(boolean0); }"#),
    );
    assert_eq!(
        column(&project.run(), "verdict string_readable random_strings"),
        ["- 0 1", "preserved 1 0"]
    );
    let text = project.read("results/e/suites/local/demo.User/evosuite/1/rules/UserTest.java");
    assert!(
        text.contains(r#"isBlank("https://www.example.com/index.html")"#),
        "{text}"
    );
}

#[test]
#[ignore = "needs Chromium: `make test-all` runs it"]
fn odd_inputs_become_readable_unless_they_are_odd_on_purpose_and_people_are_asked() {
    let project = with_user(
        "generators: {developers: {folder: manual}, evosuite: {folder: made}}\napproaches: [{rules: {readable_inputs: true}}]\n\
         measures: [inputs]\nsurvey: {participants: 2}\ninputs: {labels: labels.csv}",
    );
    project.write(
        "labels.csv",
        "class,method,parameter,context\ndemo.User,User,email,EMAIL\ndemo.User,User,username,MISC",
    );
    project.write("manual/UserTest.java", suite(MANUAL));
    project.write("made/UserTest.java", suite(GENERATED));
    assert_eq!(
        column(
            &project.run(),
            "verdict inputs_replaced string_readable number_readable confirmed_string_parameters"
        ),
        [
            "- - 2 2 1",
            "preserved 0 2 2 1",
            "- - 0 0 1",
            "preserved 4 2 2 1"
        ]
    );
    project
        .suitelab(&format!(
            "humanize made --out out --readable-inputs --sources src --classpath {}",
            project.compiled()
        ))
        .expect(0);
    for text in [
        project.read("out/UserTest.java"),
        project.read("results/e/suites/local/demo.User/evosuite/1/rules/UserTest.java"),
    ] {
        let expected = [
            r#"("Simon", " [stream]", "simon@example.org")"#,
            r#"("simon@example.org", user.getEmail())"#,
            "or(0b100, 0b011)",
            r#"isBlank("")"#,
        ];
        assert!(expected.iter().all(|part| text.contains(part)), "{text}");
    }

    project.suitelab("inputs survey e.yaml").expect(0);
    let browser = Browser::chromium(&project);
    for name in ["participant-1", "participant-2"] {
        browser.open(&project.path(format!("results/e/survey/pages/{name}.html")));
        browser.click("[name=job][value=student]");
        for task in 1..=3 {
            let is_manual_first = !browser.text(".pair pre").contains("0 = ");
            let is_equal = browser.text("#task > pre").contains("isBlank");
            let choice = if is_equal {
                "neither"
            } else if is_manual_first {
                "A"
            } else {
                "B"
            };
            browser.click(&format!("[name='{task} preferred'][value={choice}]"));
            browser.click("#next");
        }
        project.write(
            format!("results/e/survey/returned/{name}.csv"),
            browser.download(&project, &format!("ratings-{name}.csv")),
        );
    }
    project.suitelab("report e.yaml").expect(0);
    assert_eq!(
        column(
            &project.rows("tables/c3_table10.csv"),
            "group manual automated no_difference"
        ),
        ["c3_diff 4 0 0", "c3_equal 0 0 2"]
    );
    assert_eq!(
        column(&project.rows("tables/c3_table9.csv"), "answer participants"),
        ["student 2", "- 2"]
    );
}

#[test]
fn a_model_mends_its_own_suite_until_it_passes() {
    let server = ChatServer::start(|request| match request.prompt() {
        prompt if prompt.contains("cannot find symbol") => {
            Reply::code(&SUITE.replace("assertEquals(3", "assertEquals(4"))
        }
        prompt if prompt.contains("expected:<4> but was:<3>") => Reply::code(SUITE),
        _ => Reply::code(&SUITE.replace("total()", "sum()")),
    });
    let project = Project::new(&format!(
        "{TILL}generators: {{}}\n{}approaches: [direct, {{direct: {{name: mended, rounds: 6}}}}]",
        server.models("")
    ));
    assert_eq!(
        column(&project.run(), "cause attempts"),
        ["compile_error 1", "- 3"]
    );
    assert_eq!(
        column(&project.rows("attempts.csv"), "purpose chosen")[1..],
        ["direct false", "mend false", "mend true"]
    );
}

/// Randoop is on no registry, so this stands in for what its manual says of the flags that we pass.
const RANDOOP: &str = r#"package randoop.main;
import java.nio.file.*;
public class Main {
    public static void main(String[] args) throws Exception {
        java.util.List<String> given = java.util.Arrays.asList(args);
        if (!given.containsAll(java.util.Arrays.asList("gentests", "--testclass=demo.User", "--time-limit=5", "--randomseed=1", "--junit-package-name=demo", "--junit-output-dir=tests"))) { return; }
        if (!Files.exists(Paths.get(System.getenv("PATH"), "javac"))) { return; }
        Files.createDirectories(Paths.get("tests/demo"));
        Files.write(Paths.get("tests/demo/RegressionTest1.java"), "package demo; public class RegressionTest1 { @org.junit.Test public void test501() { } }".getBytes());
        Files.write(Paths.get("tests/demo/RegressionTest0.java"), "package demo; public class RegressionTest0 { @org.junit.Test public void test001() { new User(\"hi!\", \"\", \"\"); } }".getBytes());
    }
}"#;

#[test]
fn randoop_is_run_from_a_named_jar() {
    let project = with_user("");
    project.write("tool/randoop/main/Main.java", RANDOOP);
    project.write(
        "build.yaml",
        "subjects: [{sources: tool, classes: randoop.main.Main}]",
    );
    project.suitelab("subjects build.yaml").expect(0);
    let class = std::fs::read(format!("{}/randoop/main/Main.class", project.compiled())).unwrap();
    project.write(
        "randoop.jar",
        archive("", &[("randoop/main/Main.class".into(), class)]),
    );
    project.write(
        "e.yaml",
        format!(
            "{SUBJECT}generators: {{random: {{randoop: randoop.jar, budget: 5s}}}}\nrepeats: 2\nmeasures: [inputs]"
        ),
    );
    assert_eq!(
        column(
            &project.run(),
            "cause algorithm tests_passed string_covered string_readable"
        ),
        ["- RANDOOP 2 2 0", "generation_failed RANDOOP - - -"]
    );
}
