//! What makes a humanized suite fit to merge: names from a run, plain inputs, no noise, plain JUnit,
//! and the safe part of anyone's rewrite.

use crate::project::*;

const CODE: &str = "subjects: [{sources: codes/src, classes: [codes.Code]}]\n\
    generators: {mine: {folder: codes/generated}}\n";
const GENERATED: &str = "codes/generated/Code_ESTest.java";

fn options(project: &Project) -> String {
    let classes = project.classes_of("codes/src", "codes.Code");
    format!("--classpath {classes} --sources codes/src")
}

fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part} in {text}");
    }
}

/// The generated suite as a model might return it: one test is renamed, one is weaker, one does not
/// compile, one is gone and one is new.
fn rewrite(project: &Project) -> String {
    let original = project.read(GENERATED);
    let head = &original[..original.find("  @Test").unwrap()];
    let tests = r##"
  // A hash marks a comment.
  @Test public void skipsComments() { assertEquals(-1, new Code().decode("#k9$Zq")); }
  @Test public void shouts() { Code code = new Code(); code.setLabel("VkSiN."); assertTrue(code.shout().endsWith("!")); }
  @Test public void refusesOddDigits() { assertThrows(Odd.class, () -> new Code().decode("z]%8Q")); }
  @Test public void halves() { assertEquals(1, new Code().decode("ab")); }
"##;
    format!("{head}{tests}}}\n")
}

#[test]
fn names_give_the_branch_inputs_become_plain_and_one_test_keeps_the_runner() {
    let project = Project::new(&format!(
        "{CODE}approaches: [rules: {{plain: junit5, readable_inputs: true}}]\nmeasures: [names, inputs]"
    ));
    let records = project.run();
    assert_eq!(
        column(
            &records,
            "verdict tests plain_tests random_strings numbered_names false_names"
        ),
        ["- 4 - 3 4 0", "preserved 4 3 0 0 0"]
    );
    let folder = format!("results/e/suites/{}", records[1]["cell"]);
    let plain = project.read(&format!("{folder}/Code_ESTest.java"));
    assert_has(
        &plain,
        &[
            "decode_whenDigitsLengthIsOdd_throwsIllegalArgumentException",
            "decode_whenDigitsStartsWithHash_returnsMinusOne",
            r#"setLabel("label")"#,
            "assertEquals(16, Code.RADIX)",
            r#"assertEquals("LABEL!", "#,
        ],
    );
    for gone in ["evosuite", "LinkedList", "today"] {
        assert!(!plain.contains(gone), "{gone} in {plain}");
    }
    assert_has(
        &project.read(&format!("{folder}/Code_Runtime_ESTest.java")),
        &["extends Code_Runtime_ESTest_scaffolding", "today()"],
    );
}

#[test]
fn a_rewrite_keeps_its_sound_tests_and_gets_the_lost_ones_back() {
    let project = Project::new("");
    let answer = format!("Here you are:\n```java\n{}```\n", rewrite(&project));
    project.write("answer.md", answer);
    let options = options(&project);
    let command = format!("humanize {GENERATED} --from answer.md --out out {options}");
    let summary = project.suitelab(&command).expect(0).err;
    assert_has(
        &summary,
        &[
            "2 of the rewrite's 4 tests kept, and 3 of the original's",
            "verified",
        ],
    );
    let text = project.read("out/Code_ESTest.java");
    assert_has(
        &text,
        &[
            "// A hash marks a comment.",
            "skipsComments",
            "halves",
            "\"VKSIN.!\"",
            "today_",
        ],
    );
    assert!(
        !text.contains("endsWith") && !text.contains("Odd.class"),
        "{text}"
    );

    // A rewrite that loses nothing comes back as it is.
    let again = format!("humanize {GENERATED} --from out --out again {options}");
    project.suitelab(&again).expect(0);
    assert_eq!(project.read("again/Code_ESTest.java"), text);
}

#[test]
fn restoring_follows_any_approach_and_cannot_stand_alone() {
    let project = Project::new(&format!(
        "{CODE}approaches: [chain: [folder: {{name: theirs, path: theirs}}, restore]]"
    ));
    project.write("theirs/Code_ESTest.java", rewrite(&project));
    assert_eq!(
        values(
            &project.run()[1],
            "verdict rewrite_tests rewrite_tests_kept tests_rolled_back"
        ),
        "preserved 4 2 3"
    );
    project.write("e.yaml", format!("{CODE}approaches: [restore]"));
    let refusal = project.suitelab("run e.yaml").expect(2).err;
    assert_has(&refusal, &["restore has no rewrite to work on"]);
}

#[test]
fn a_persons_tests_get_the_structural_rules_on_request_and_keep_all_else() {
    let suite = |import: &str, body: &str| {
        format!(
            "package codes;\n\n{import}import static org.junit.Assert.fail;\nimport org.junit.Test;\n\n\
             public class CodeTest {{\n\t@Test public void test_odd() {{\n\t\tCode code1 = new Code( );\n\n\t\t{body}\n\t}}\n\
             \t@Test public void never() {{ if (new Code().decode(\"ab\") != 1) fail(); }}\n}}\n"
        )
    };
    let before = suite(
        "import java.util.List;\n",
        "try { code1.decode(\"a\"); fail(); } catch (IllegalArgumentException e) {}\n\t\tint unused = 3;",
    );
    let project = Project::new("");
    project.write("own/CodeTest.java", &before);
    let command = format!("humanize own --in-place {}", options(&project));
    project.suitelab(&command).expect(0);
    assert_eq!(project.read("own/CodeTest.java"), before);
    project
        .suitelab(&format!("{command} --all-tests"))
        .expect(0);
    assert_eq!(
        project.read("own/CodeTest.java"),
        suite(
            "import static org.junit.Assert.assertThrows;\n",
            "assertThrows(IllegalArgumentException.class, () -> code1.decode(\"a\"));"
        )
    );
}

#[test]
fn a_rewrite_in_place_that_was_stopped_half_way_can_run_again() {
    let project = Project::new("");
    let command = format!(
        "humanize {GENERATED} --in-place --plain junit4 {}",
        options(&project)
    );
    let original = project.read(GENERATED);
    project.suitelab(&command).expect(0);
    let plain = project.read(GENERATED);
    // The files beside it are written first.
    assert!(
        project
            .path("codes/generated/Code_Runtime_ESTest.java")
            .exists()
    );
    project.write(GENERATED, original);
    project.suitelab(&command).expect(0);
    assert_eq!(project.read(GENERATED), plain);
}
