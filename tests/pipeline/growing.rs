//! New tests: the approach `grow`, and `generate` from a class to a file in its project.

use crate::{builds::two_maven_modules, project::*};

const FARE: &str = r#"
public class Fare {
    private static final int SENIOR = 65;
    private final int base;
    public Fare(int base) { this.base = base; }
    public int price(int age) {
        if (age < 0) { throw new IllegalArgumentException("negative age"); }
        return age >= SENIOR ? base / 2 : base;
    }
    public static boolean isPass(String code) { return code.startsWith("P-") && code.length() > 3; }
    public long today() { return System.currentTimeMillis() / 86400000L + base; }
}"#;

#[test]
fn grow_finds_boundaries_exceptions_and_uncalled_methods_and_pins_no_clock() {
    let project = Project::new(&format!(
        "subjects: [{{sources: code, classes: [shop.Fare]}}]\n{IMPORTED}approaches: [grow]\nmeasures: [mutation]"
    ));
    project.write("code/shop/Fare.java", format!("package shop;{FARE}"));
    let test =
        "@Test public void adult() { Fare fare = new Fare(10); assertEquals(10, fare.price(30)); }";
    project.write(
        "suites/FareTest.java",
        suite_with(test).replace("Till", "Fare"),
    );
    let [original, grown] = &project.run()[..] else {
        panic!("two cells")
    };
    assert_eq!(values(grown, "status verdict"), "ok preserved");
    let count = |row: &Row, name: &str| row[name].parse::<u32>().unwrap();
    assert_eq!(count(grown, "tests"), 1 + count(grown, "tests_added"));
    assert!(count(original, "mutants_killed") < 5);

    let folder = format!("results/e/suites/{}", grown["cell"]);
    let text = project.read(&format!("{folder}/FareTest.java"));
    assert!(text.contains(test) && !text.contains("today"), "{text}");
    let pairs = project.rows(&format!("suites/{}/mutants.csv", grown["cell"]));
    let is_killed = |mutant: &str| {
        pairs
            .iter()
            .any(|it| it["mutant"] == mutant && it["outcome"] == "killed")
    };
    let living = pairs
        .iter()
        .filter(|it| it["method"] != "today" && !is_killed(&it["mutant"]));
    assert_eq!(
        column(&Vec::from_iter(living.cloned()), "method description"),
        [""; 0],
        "{text}"
    );
}

#[test]
fn generate_adds_plain_tests_to_a_project_once_and_never_over_a_file() {
    // EvoSuite cannot read the second, so its tests grow from calls alone.
    for release in ["8", "17"] {
        let project = two_maven_modules(
            &format!("<maven.compiler.release>{release}</maven.compiler.release>"),
            "",
        );
        project.write(
            "p/app/src/main/java/app/Fare.java",
            format!("package app;{FARE}"),
        );
        let own = crate::builds::test_class(
            "FareTest",
            "@Test void adult() { assertEquals(10, new Fare(10).price(30)); }",
        );
        project.write("p/app/src/test/java/app/FareTest.java", &own);
        let generate = |class: &str| {
            project.suitelab_in("p", &format!("generate {class} --budget 5s --format csv"))
        };
        let row = &generate("Fare").expect(0).rows()[0];
        let count = |name: &str| row[name].parse::<u32>().unwrap();
        assert!(count("killed_now") >= count("killed_before") + 6, "{row:?}");
        assert_eq!(project.read("p/app/src/test/java/app/FareTest.java"), own);
        let text = project.read("p/app/src/test/java/app/FareGeneratedTest.java");
        assert!(
            text.contains("org.junit.jupiter") && text.contains("price_"),
            "{text}"
        );
        assert!(
            !text.contains("evosuite") && !text.contains("test0"),
            "{text}"
        );

        let again = &generate("app/src/main/java/app/Fare.java").expect(0).rows()[0];
        assert_eq!(again["killed_before"], row["killed_now"]);
        assert_eq!(
            project.read("p/app/src/test/java/app/FareGeneratedTest.java"),
            text
        );
        assert!(
            generate("Far")
                .expect(2)
                .err
                .contains("no top-level class Far")
        );
    }
}
