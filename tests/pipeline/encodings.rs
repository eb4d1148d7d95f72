//! Files that are not UTF-8 are read by their mark or their stated encoding, or are refused.

use crate::project::*;

fn latin_1(text: &str) -> Vec<u8> {
    text.chars()
        .map(|character| u8::try_from(character).unwrap())
        .collect()
}

fn suite_expecting(letter: char) -> String {
    suite_with(&format!(
        "@Test public void a() {{ new Till(); assertEquals(0xe9, '{letter}'); }}"
    ))
}

#[test]
fn verify_tells_two_latin_1_letters_apart_or_refuses_the_file() {
    let project = Project::new("");
    project.write("old/TillTest.java", latin_1(&suite_expecting('é')));
    project.write("new/TillTest.java", latin_1(&suite_expecting('è')));
    let verify = format!(
        "verify old/TillTest.java new/TillTest.java --classpath {}",
        project.shop_classes()
    );
    let error = project.suitelab(&verify).expect(2).err;
    assert!(
        error.contains("old/TillTest.java: line 6 is not UTF-8") && error.contains("--encoding"),
        "{error}"
    );
    project
        .suitelab(&format!("{verify} --encoding ISO-8859-1"))
        .expect(1);
}

#[test]
fn compare_reads_a_marked_file_and_gives_no_score_for_a_misread_one() {
    let project = Project::new("");
    let text = suite_expecting('é');
    project.write("A.java", &text);
    project.write(
        "Wide.java",
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_be_bytes)
            .collect::<Vec<_>>(),
    );
    project.write("Old.java", latin_1(&text));
    let compared = |file| {
        project
            .suitelab(&format!("compare A.java {file} --format csv"))
            .expect(0)
            .rows()
            .remove(0)
    };
    assert_eq!(values(&compared("Wide.java"), "status codebleu"), "ok 1");
    assert_eq!(values(&compared("Old.java"), "status codebleu"), "failed -");
}

#[test]
fn an_experiment_states_the_encoding_of_its_sources_and_of_its_suites() {
    let experiment = |of_sources: &str, of_suites: &str| {
        format!(
            "subjects: [{{sources: shop/src, classes: shop.Till{of_sources}}}]\ngenerators: {{mine: {{folder: suites{of_suites}}}}}"
        )
    };
    let stated = ", encoding: windows-1252";
    let project = Project::new(&experiment(stated, ""));
    project.write(
        "shop/src/shop/Till.java",
        latin_1(&format!(
            "// Café\n{}",
            project.read("shop/src/shop/Till.java")
        )),
    );
    project.write(
        "suites/TillTest.java",
        latin_1(&suite_expecting('é').replace("void a", "void \\u00e9t\\u00e9")),
    );
    assert!(
        project
            .suitelab("run e.yaml")
            .expect(2)
            .err
            .contains("TillTest.java: line 6 is not UTF-8")
    );
    project.write("e.yaml", experiment(stated, stated));
    assert_eq!(project.run()[0]["status"], "ok");
    assert_eq!(
        column(&project.rows("tests.csv"), "test result"),
        ["été passed"]
    );
}

#[test]
fn a_sheet_is_not_garbled() {
    let project = Project::new("");
    project.write(
        "ratings.csv",
        latin_1("evaluator,class,approach,readability\nJörg,A,original,2\nJörg,A,rules,4\n"),
    );
    assert!(
        project
            .suitelab("ratings analyse ratings.csv")
            .expect(2)
            .err
            .contains("ratings.csv: line 2 is not UTF-8")
    );
    assert!(
        project
            .suitelab("ratings analyse ratings.csv --encoding latin1")
            .expect(0)
            .out
            .contains("Jörg")
    );
}
