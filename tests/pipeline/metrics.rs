//! `measure`, `compare`, and the same values as measures of an experiment.

use std::process::Command;

use crate::project::*;

fn rows(project: &Project, arguments: &str) -> Vec<Row> {
    let output = project
        .suitelab(&format!("{arguments} --format csv"))
        .expect(0);
    csv::Reader::from_reader(output.out.as_bytes())
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

#[test]
fn measure_needs_no_tool_and_finds_the_class_under_test() {
    let project = Project::new("");
    std::fs::remove_dir_all(project.path("home")).unwrap();
    let header = project
        .suitelab("measure suites --format csv")
        .expect(0)
        .out;
    assert!(
        header.starts_with("file,tests,assertions,cyclomatic,cctr,readability,assertion_roulette,")
            && header.contains(",status,error\n")
    );
    let columns = "tests assertions cyclomatic cctr cognitive code_lines magic_number_test eager_test class_methods readability_source";
    assert_eq!(
        column(&rows(&project, "measure suites"), columns),
        ["2 1 2 2 0 15 1 - - approximation"]
    );
    assert_eq!(
        column(
            &rows(
                &project,
                "measure suites --sources shop --smell-rules tsdetect"
            ),
            columns
        ),
        ["2 1 2 2 0 15 2 1 4 approximation"]
    );
    assert_eq!(
        column(
            &rows(&project, "measure suites --findings"),
            "smell test lines"
        ),
        ["magic_number_test test0 12"]
    );
    assert!(!project.path("home").exists());
}

#[test]
fn files_as_people_save_them_are_measured_and_bad_ones_get_a_row() {
    let project = Project::new("");
    let modern = "record P(int x) {} class A { @Test void a() { var s = \"\"\"\n b\"\"\"; switch (o) { case P(int x) when x > 0 -> f(); default -> {} } } }";
    let nested = format!(
        "class A {{ int a = {}1{}; }}",
        "(".repeat(50_000),
        ")".repeat(50_000)
    );
    let nearly_too_deep = format!(
        "class A {{ @Test void a() {{ int a = {}1; }} }}",
        "b && ".repeat(980)
    );
    let mut random = fastrand::Rng::with_seed(1);
    for (name, content) in [
        ("1-clean", SUITE.as_bytes().to_vec()),
        (
            "2-windows",
            format!(
                "\u{feff}{}",
                SUITE.replace(";\n", ";\r\n").replace("{\n", "{\r")
            )
            .into(),
        ),
        ("3-modern", modern.into()),
        ("4-deep", nearly_too_deep.into()),
        ("5-latin", [SUITE.as_bytes(), b"// Gr\xf6\xdfe"].concat()),
        ("6-broken", SUITE.replace("add(3);", "add(3").into()),
        ("7-huge", vec![b' '; 5 << 20]),
        ("8-nested", nested.into()),
        (
            "9-noise",
            (0..1_000_000)
                .map(|_| char::from(random.u8(..)))
                .collect::<String>()
                .into(),
        ),
    ] {
        project.write(format!("all/{name}.java"), content);
    }
    for (command, columns) in [
        ("measure all", "tests cctr readability tokens"),
        ("compare all all", "codebleu meteor rouge_l"),
    ] {
        let rows = rows(&project, command);
        assert_eq!(
            column(&rows, "status"),
            [&["ok"; 4][..], &["failed"; 5]].concat(),
            "{rows:?}"
        );
        assert_eq!(values(&rows[0], columns), values(&rows[1], columns));
        for (row, reason) in rows[4..].iter().zip([
            "is not UTF-8",
            "syntax error at line 11",
            "larger than the limit",
            "nested deeper",
            "far from Java",
        ]) {
            assert!(
                row["error"].contains(reason)
                    && values(row, columns).chars().all(|c| "- ".contains(c)),
                "{row:?}"
            );
        }
    }
}

#[test]
fn compare_pairs_by_path_and_names_what_has_no_partner() {
    let project = Project::new("");
    project.write("a/shop/TillTest.java", SUITE);
    project.write(
        "b/shop/TillTest.java",
        SUITE.replace("till0.add", "// When\n till0.add"),
    );
    project.write("a/Left.java", SUITE);
    project.write("b/Right.java", SUITE);
    project.write("a/shop/TillTest_scaffolding.java", SUITE);
    let found = column(
        &rows(&project, "compare a b"),
        "file status codebleu rouge_l",
    );
    assert_eq!(
        found,
        [
            "Left.java unpaired - -",
            "Right.java unpaired - -",
            "shop/TillTest.java ok 1 1"
        ]
    );
    assert_ne!(
        rows(
            &project,
            "compare a/Left.java b/shop/TillTest.java --keep-comments"
        )[0]["rouge_l"],
        "1"
    );
    assert!(
        project
            .suitelab("compare a b/Right.java")
            .expect(2)
            .err
            .contains("two files, or two folders")
    );
}

#[test]
fn an_experiment_measures_what_the_commands_do() {
    let measures = "measures: [coverage, similarity, complexity, readability, smells]";
    let project = Project::new(&format!(
        "{TILL}{IMPORTED}approaches: [{{folder: {{name: b, path: b}}}}]\n{measures}"
    ));
    project.write(
        "b/TillTest.java",
        SUITE.replace("till0", "till").replace("test0", "adds"),
    );
    let records = project.run();
    assert_eq!(values(&records[0], "ctses_1 lazy_test"), "- 2");
    let alone = rows(&project, "measure b --sources shop")
        .remove(0)
        .into_iter()
        .chain(rows(&project, "compare suites b").remove(0));
    for (name, value) in alone.filter(|(name, _)| !["file", "error"].contains(&name.as_str())) {
        assert!(
            records[1][&name] == value || records[1][&name] == format!("{value}.0"),
            "{name}: {value} against {}",
            records[1][&name]
        );
    }
}

#[test]
fn a_named_rsm_jar_gives_the_readability() {
    let project = Project::new(&format!(
        "{TILL}{IMPORTED}measures: readability\nrsm: tool/rsm.jar"
    ));
    assert!(
        project
            .suitelab("measure suites --rsm tool/rsm.jar")
            .expect(2)
            .err
            .contains("there is no")
    );
    // The real jar has no licence to be fetched under. This one speaks its protocol.
    let main = r#"public class Main { public static void main(String[] files) throws Exception {
        String score = new java.util.Scanner(new java.io.File("readability.classifier")).next();
        System.out.println("file\tscore");
        for (String file : files) System.out.println(file + "\t" + (new java.io.File(file).length() > 99 ? score : "NaN")); } }"#;
    project.write("tool/Main.java", main);
    project.write("tool/readability.classifier", "0.625");
    project.write("plain.yaml", format!("{TILL}{IMPORTED}"));
    project.suitelab("run plain.yaml --dry-run").expect(0);
    for (tool, arguments) in [
        ("javac", "Main.java"),
        ("jar", "cfe rsm.jar Main Main.class"),
    ] {
        let mut command = Command::new(project.path("home/tools/jdk-8.0.472/bin").join(tool));
        Output::of(
            command
                .args(arguments.split(' '))
                .current_dir(project.path("tool")),
        )
        .expect(0);
    }
    project.write("Small.java", "class Small {}");
    let columns = "readability readability_source";
    assert_eq!(
        column(
            &rows(&project, "measure Small.java suites --rsm tool/rsm.jar"),
            columns
        ),
        ["- rsm.jar", "0.625 rsm.jar"]
    );
    assert_eq!(column(&project.run(), columns), ["0.625 rsm.jar"]);
}

#[test]
fn a_string_with_two_slashes_is_compared_whole_unless_the_papers_removal_is_asked_for() {
    let project = Project::new("");
    project.write("A.java", "class A { String a = \"http://one\"; }");
    project.write("B.java", "class A { String a = \"http://two\"; }");
    assert_ne!(rows(&project, "compare A.java B.java")[0]["rouge_l"], "1");
    assert_eq!(
        rows(
            &project,
            "compare A.java B.java --comment-removal as-published"
        )[0]["rouge_l"],
        "1"
    );
}
