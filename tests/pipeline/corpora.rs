//! Defects4J and SF110, as small repositories and layouts of the same shape.

use std::os::unix::fs::PermissionsExt;

use git2::Repository;

use crate::project::*;

const TILL_SOURCE: &str = include_str!("../fixtures/shop/src/shop/Till.java");
const BUG: &str = "--- a/src/java/shop/Till.java\n+++ b/src/java/shop/Till.java\n@@ -9,2 +9,2 @@\n         }\n-        total += price;\n+        total -= price;\n";
const HARMLESS: &str = "--- a/src/java/shop/Till.java\n+++ b/src/java/shop/Till.java\n@@ -20 +20 @@\n-        return COINS[0];\n+        return COINS[1];\n";

/// Csv has a bug that the suite finds (1), one that it misses (2), and one whose commit is lost
/// (4).
fn with_defects4j(experiment: &str) -> Project {
    let project = Project::new("");
    project.write(
        "upstream/src/java/shop/Till.java",
        TILL_SOURCE.replace('\n', "\r\n"),
    );
    let fixed = commit(&Repository::init(project.path("upstream")).unwrap(), "Ann");
    let lost = "1".repeat(40);
    for (name, text) in [
        (
            "active-bugs.csv",
            &*format!(
                "bug.id,revision.id.buggy,revision.id.fixed\n1,x,{fixed}\n2,x,{fixed}\n4,x,{lost}\n"
            ),
        ),
        (
            "dir-layout.csv",
            &format!("{fixed},src/java,src/test\n{lost},src/java,src/test\n"),
        ),
        ("patches/1.src.patch", BUG),
        ("patches/2.src.patch", HARMLESS),
    ] {
        project.write(format!("metadata/framework/projects/Csv/{name}"), text);
    }
    for id in [1, 2, 4] {
        project.write(
            format!("metadata/framework/projects/Csv/modified_classes/{id}.src"),
            "shop.Till\n",
        );
    }
    let pinned = commit(&Repository::init(project.path("metadata")).unwrap(), "Ann");
    let upstream = project.path("upstream");
    let places = format!(
        "{{metadata: metadata, commit: {pinned}, repositories: {{csv: 'file://{}'}}}}",
        upstream.display()
    );
    project.write(
        "e.yaml",
        format!("defects4j: {places}\n{IMPORTED}{experiment}"),
    );
    project
}

#[test]
fn a_bug_is_detected_by_defects4js_rule_and_a_lost_subject_is_an_outcome() {
    let project = with_defects4j(
        "subjects: [{defects4j: [Csv, Csv-1b]}, {defects4j: Chart-5, classes: a.B}]\napproaches: [rules]\nmeasures: [bug-detection]",
    );
    let records = project.run();
    assert_eq!(
        column(
            &records,
            "project approach status cause bug_detection bug_tests"
        ),
        [
            "Csv-1f original ok - detected 1",
            "Csv-1f rules ok - detected 1",
            "Csv-2f original ok - not_detected 0",
            "Csv-2f rules ok - not_detected 0",
            "Csv-4f original failed no_subject - -",
            "Csv-4f rules failed no_subject - -",
            "Csv-1b original failed tests_failed not_detected 0",
            "Csv-1b rules failed tests_failed not_detected 0",
            "Chart-5f original failed no_subject - -",
            "Chart-5f rules failed no_subject - -",
        ]
    );
    assert!(
        records[4]["detail"].contains("lacks the commit")
            && records[8]["detail"].contains("defects4j.command")
    );
    assert_eq!(
        column(
            &project.rows("tables/table2.csv"),
            "attempts unavailable passed"
        ),
        ["3 2 2", "3 2 2"]
    );
}

#[test]
fn tests_that_do_not_pass_on_the_fixed_revision_are_left_out_and_the_rest_decide() {
    let project = with_defects4j("subjects: [{defects4j: Csv-1}]\nmeasures: [bug-detection]");
    let finds_it = "@Test public void adds() { Till till = new Till(); till.add(3); assertEquals(3, till.total()); }";
    let spoilers = "@Test public void fails() { fail(); }\n@Test public void invents() { new Till().invented(); }\n";
    let columns = "cause bug_detection bug_tests bug_tests_left_out";
    for (members, expected) in [
        (finds_it, "compile_error detected 1 2"),
        ("", "compile_error broken - 2"),
    ] {
        project.write(
            "suites/TillTest.java",
            suite_with(&format!("{spoilers}{members}")),
        );
        assert_eq!(values(&project.run()[0], columns), expected);
    }
}

#[test]
fn defects4j_runs_in_its_own_time_zone_and_other_subjects_in_theirs() {
    let local = "sources: shop/src, classes: shop.Till";
    let subjects = format!(
        "subjects: [{{defects4j: Csv-1}}, {{{local}}}, {{{local}, name: east, timezone: Asia/Tokyo}}]"
    );
    let project = with_defects4j(&subjects);
    project.write(
        "suites/TillTest.java",
        suite_with("@Test public void a() { fail(java.util.TimeZone.getDefault().getID()); }"),
    );
    project.run();
    let zones: Vec<_> = column(&project.rows("tests.csv"), "message");
    assert_eq!(
        zones
            .iter()
            .map(|it| it.rsplit(' ').next().unwrap())
            .collect::<Vec<_>>(),
        ["America/Los_Angeles", "UTC", "Asia/Tokyo"]
    );

    project.write("e.yaml", project.read("e.yaml").replace("Tokyo", "Tokio"));
    let error = project.suitelab("run e.yaml").expect(2).err;
    assert!(
        error.contains("no time zone called `Asia/Tokio`") && error.contains("Asia/Tokyo"),
        "{error}"
    );
}

#[test]
fn a_file_outside_the_experiment_may_name_the_clones() {
    let project = with_defects4j("subjects: [{defects4j: Csv-1}]");
    let experiment = project.read("e.yaml");
    let (places, rest) = experiment.split_once('\n').unwrap();
    project.write(
        "machine/corpora.yaml",
        places.replace("metadata: metadata", "metadata: ../metadata"),
    );
    project.write("e.yaml", rest);
    Output::of(
        project
            .command("run e.yaml")
            .env("SUITELAB_CORPORA", "machine/corpora.yaml"),
    )
    .expect(0);
    assert_eq!(
        column(&project.rows("records.csv"), "project status"),
        ["Csv-1f ok"]
    );
}

#[test]
fn a_bug_that_does_not_exist_is_a_mistake_and_a_failed_clone_is_pending() {
    let error = with_defects4j("subjects:\n- defects4j: Csv-3")
        .suitelab("run e.yaml")
        .expect(2)
        .err;
    assert!(
        error.contains("e.yaml:4: Csv-3 is no active bug"),
        "{error}"
    );

    let project =
        with_defects4j("subjects: [{defects4j: Csv-1}, {sources: shop/src, classes: shop.Till}]");
    std::fs::rename(project.path("upstream"), project.path("away")).unwrap();
    project.suitelab("run e.yaml").expect(1);
    assert_eq!(
        column(&project.rows("records.csv"), "status cause"),
        ["pending outage", "ok -"]
    );
    std::fs::rename(project.path("away"), project.path("upstream")).unwrap();
    assert_eq!(column(&project.run(), "status"), ["ok", "ok"]);
}

/// What Defects4J documents of the four commands that suitelab uses.
const COMMAND: &str = r#"#!/bin/sh
command=$1; shift
while getopts p:v:w:q:o: option; do eval "$option=\$OPTARG"; done
here=$(dirname "$0")
case $command/$p in
  query/Math) printf '5,"shop.Till;shop.Clock"\n6,"shop.Till"\n' > "$o" ;;
  checkout/Math) mkdir -p "$w" && cp -r "$here/shop/src" "$w/source" && echo "$v" > "$w/version" ;;
  compile/) grep -q 5f "$w/version" && cp -r "$(cat "$here/classes")" "$w/build" || { echo BUILD FAILED; exit 1; } ;;
  export/dir.bin.classes) printf build > "$o" ;;
  export/dir.src.classes) printf source > "$o" ;;
  export/cp.compile) printf '%s' "$w/build:$w/absent.jar" > "$o" ;;
  *) exit 1 ;;
esac
"#;

#[test]
fn an_installed_command_builds_any_project() {
    let project = Project::new("defects4j: {command: ./defects4j}\nsubjects: [{defects4j: Math}]");
    project.write("classes", project.shop_classes());
    project.write("defects4j", COMMAND);
    std::fs::set_permissions(project.path("defects4j"), PermissionsExt::from_mode(0o755)).unwrap();
    let listed = project
        .suitelab("subjects e.yaml --format csv")
        .expect(0)
        .rows();
    assert_eq!(
        column(&listed, "project class code_lines cause"),
        [
            "Math-5f shop.Till 22 -",
            "Math-5f shop.Clock 9 -",
            "Math-6f shop.Till - no_subject"
        ]
    );
    assert!(listed[2]["detail"].contains("BUILD FAILED"));
}

#[test]
fn sf110_comes_from_its_archives_or_from_a_folder() {
    let project = Project::new("");
    let classes = std::path::PathBuf::from(project.shop_classes());
    let read = |file: &std::path::PathBuf| {
        (
            file.strip_prefix(&classes).unwrap().display().to_string(),
            std::fs::read(file).unwrap(),
        )
    };
    let jar = archive(
        "",
        &files_under(&classes).iter().map(read).collect::<Vec<_>>(),
    );
    let properties = b"# CP=old.jar\r\nCP=shop.jar\\:lib/absent.jar\r\n".to_vec();
    let latin1 = [b"// caf\xe9\n", TILL_SOURCE.as_bytes()].concat();
    let archives = [
        archive(
            "SF110-20130704/1_shop/",
            &[
                ("shop.jar".into(), jar),
                (
                    "evosuite-files/evosuite.properties".into(),
                    properties.clone(),
                ),
            ],
        ),
        archive(
            "SF110-20130704-src/1_shop/",
            &[("src/main/java/shop/Till.java".into(), latin1.clone())],
        ),
    ];
    project.write(
        "benchmark/subjects/till/evosuite-files/evosuite.properties",
        properties,
    );
    project.write(
        "benchmark/subjects/till/src/main/java/shop/Till.java",
        latin1,
    );
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let url = format!("http://{}/{}", server.server_addr(), fastrand::u64(..));
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            let archive = archives[usize::from(request.url().ends_with("src.zip"))].clone();
            request
                .respond(tiny_http::Response::from_data(archive))
                .unwrap();
        }
    });
    let experiment = |checksum: &str| {
        format!(
            "sf110: {{folders: benchmark, archives: [{{url: '{url}/bin.zip'{checksum}}}, {{url: '{url}/src.zip'}}]}}\n{IMPORTED}\
             subjects: [{{sf110: 1_shop, classes: [shop.Till, shop.Gone]}}, {{sf110: till, classes: shop.Till}}, {{sf110: jsci, classes: a.B}}]\n\
             approaches: [{{command: {{name: copy, run: 'cp {{source}} {{output}}'}}}}]\nverify: false"
        )
    };
    project.write("e.yaml", experiment(", sha256: abc"));
    assert!(
        project
            .suitelab("subjects e.yaml")
            .expect(1)
            .out
            .contains("not the pinned abc")
    );
    project.write("e.yaml", experiment(""));
    let originals = || project.run().into_iter().step_by(2).collect::<Vec<_>>();
    let expected = [
        "1_shop ok -",
        "1_shop failed no_subject",
        "till ok -",
        "jsci failed no_subject",
    ];
    assert_eq!(column(&originals(), "project status cause"), expected);
    assert!(project.holds("results/e/suites/1_shop", "// café"));

    std::fs::remove_dir_all(project.path("benchmark/subjects")).unwrap();
    assert_eq!(
        column(&originals(), "project status cause"),
        expected,
        "results outlast their subject's folder"
    );
}

#[test]
fn a_stratified_sample_takes_each_size_in_turn() {
    let project = Project::new(
        "subjects: [{defects4j: Csv-1, classes: [A, B, C, D, E, F, G], revision: buggy, sample: {size: 3, stratify: sizes.csv}}]",
    );
    let sizes = [
        ("A", 10),
        ("B", 20),
        ("C", 79),
        ("D", 30),
        ("E", 80),
        ("F", 180),
    ];
    project.write(
        "sizes.csv",
        "project,class,code_lines\n".to_owned()
            + &sizes
                .map(|(class, lines)| format!("Csv-1f,{class},{lines}\n"))
                .concat(),
    );
    let plan = project.suitelab("run e.yaml --dry-run").expect(0);
    assert!(
        ["Csv-1b/E/", "Csv-1b/F/", "3 cells would run"]
            .iter()
            .all(|text| plan.out.contains(text)),
        "{}",
        plan.out
    );
    assert!(plan.err.contains("1 classes have no size"), "{}", plan.err);
}

#[test]
fn the_papers_design_is_planned_with_no_key_and_no_download() {
    let project = Project::new("");
    std::fs::remove_file(project.path("home/tools")).unwrap();
    let file = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/experiments/testhumanizer.yaml"
    );
    let plan = Output::of(project.command("run --dry-run --out results").arg(file)).expect(0);
    assert!(
        plan.out
            .contains(&format!("\n{} cells would run", 285 * 15 * (1 + 4 * 2)))
            && !project.path("home/tools").exists()
    );
}

const ANT: &str = r#"<project><property name="out" value="${basedir}/build/classes"/>
  <javac srcdir="gen" destdir="${out}"/><javac srcdir="src" destdir="${out}"/>
  <java classname="shop.Rates"><arg line="${out}/tables"/></java></project>"#;
const PRICE: &str = "package shop;\npublic class Price {\n  public static final int TAX = 2;\n  \
    public static int of(int net) { return org.money.Money.round(net) + Made.FEE; }\n}\n";
const PRICE_TEST: &str = r#"package shop;
    import java.nio.file.*;
    public class PriceTest extends Base {
      public void testGross() { assertEquals(33, Gross.of(10)); }
      public void testTable() { assertNotNull(Price.class.getResource("/tables/rates")); }
      public void testLabel() { assertEquals("net", java.util.ResourceBundle.getBundle("shop.words").getString("a")); }
      public void testData() { assertTrue(Files.exists(Paths.get("data/prices.csv"))); }
      public void testOnlyOnce() { fail(); }
    }"#;

/// Its project lies in a folder of the repository, names one of two versions of a library, and has
/// generated sources and resources.
fn with_a_real_build() -> Project {
    let project = Project::new("");
    let metadata = "metadata/framework/projects/Time";
    for (version, factor) in [("1.0", 3), ("1.0.1", 5)] {
        let library = Project::new("");
        let money = format!(
            "package org.money; public class Money {{ public static int round(int n) {{ return n * {factor}; }} }}"
        );
        library.write("lib/org/money/Money.java", money);
        let class = library.classes_of("lib", "org.money.Money") + "/org/money/Money.class";
        let entry = (
            "org/money/Money.class".into(),
            std::fs::read(class).unwrap(),
        );
        project.write(
            format!("{metadata}/lib/money-{version}.jar"),
            archive("", &[entry]),
        );
    }
    for (name, text) in [
        ("build.xml", ANT),
        (
            "pom.xml",
            "<artifactId>money</artifactId> <version>1.0</version>",
        ),
        (
            "gen/shop/Made.java",
            "package shop; class Made { static final int FEE = 1; }",
        ),
        ("src/shop/Price.java", PRICE),
        (
            "src/shop/Gross.java",
            "package shop; class Gross { static int of(int n) { return Price.of(n) + Price.TAX; } }",
        ),
        ("src/shop/words.properties", "a=net\n"),
        (
            "src/shop/Rates.java",
            "package shop; public class Rates { public static void main(String[] to) throws Exception { new java.io.File(to[0], \"rates\").createNewFile(); } }",
        ),
        (
            "test/shop/Base.java",
            "package shop; public abstract class Base extends junit.framework.TestCase {}",
        ),
        ("test/shop/PriceTest.java", PRICE_TEST),
        ("data/prices.csv", "1"),
    ] {
        project.write(format!("upstream/Shop/{name}"), text);
    }
    let fixed = commit(&Repository::init(project.path("upstream")).unwrap(), "Ann");
    let patch = |file: &str, old: &str, new: &str| {
        format!("--- a/src/shop/{file}\n+++ b/src/shop/{file}\n@@ -1 +1 @@\n-{old}\n+{new}\n")
    };
    let [constant, method] = [2, 3].map(|line| PRICE.lines().nth(line).unwrap());
    let bugs = [
        (
            patch("Price.java", method, &method.replace('+', "-")),
            "testGross",
        ),
        (
            patch("Price.java", constant, &constant.replace('2', "7")),
            "testGross",
        ),
        (patch("words.properties", "a=net", "a=gross"), "testLabel"),
    ];
    let mut active = "bug.id,revision.id.buggy,revision.id.fixed\n".to_owned();
    for (id, (patch, test)) in (1..).zip(bugs) {
        active += &format!("{id},x,{fixed}\n");
        project.write(format!("{metadata}/patches/{id}.src.patch"), patch);
        project.write(
            format!("{metadata}/modified_classes/{id}.src"),
            "shop.Price\nsrc.shop.words.properties\n",
        );
        project.write(
            format!("{metadata}/trigger_tests/{id}"),
            format!("--- shop.PriceTest::{test}\n"),
        );
        project.write(
            format!("{metadata}/relevant_tests/{id}"),
            "shop.PriceTest\n",
        );
    }
    project.write(format!("{metadata}/active-bugs.csv"), active);
    project.write(
        format!("{metadata}/dir-layout.csv"),
        format!("{fixed},src,test\n"),
    );
    project.write(
        format!("{metadata}/failing_tests/{fixed}"),
        "--- shop.PriceTest::testOnlyOnce\n",
    );
    let pinned = commit(&Repository::init(project.path("metadata")).unwrap(), "Ann");
    let places =
        format!("{{metadata: metadata, commit: {pinned}, repositories: {{Time: upstream}}}}");
    project.write("e.yaml", format!("defects4j: {places}\n"));
    project
}

#[test]
fn a_revision_is_built_as_its_build_files_say_and_its_own_tests_find_its_bug() {
    let project = with_a_real_build();
    let rest = "subjects: [{defects4j: Time}, {sources: shop/src, classes: shop.Till}]\n\
                generators: {developers: {developer_tests: triggering}}\nmeasures: [bug-detection]";
    project.write("e.yaml", project.read("e.yaml") + rest);
    assert_eq!(
        column(
            &project.run(),
            "project status cause tests bug_detection bug_tests"
        ),
        [
            "Time-1f ok - 4 detected 1",
            "Time-2f ok - 4 detected 1",
            "Time-3f ok - 4 detected 1",
            "local failed no_subject - - -",
        ]
    );
}

#[test]
fn a_dry_run_counts_no_time_for_a_bug_whose_steps_are_in_the_store() {
    let project = with_defects4j("subjects: [{defects4j: [Csv-1, Csv-2]}]");
    let elsewhere = "run e.yaml --only project=Csv-1f --out elsewhere";
    project.suitelab(elsewhere).expect(0);
    let plan = project.suitelab("run e.yaml --dry-run").expect(0);
    let is_stored = |bug: &str| {
        let row = plan.out.lines().find(|line| line.starts_with(bug)).unwrap();
        row.contains("all its steps are stored")
    };
    assert!(is_stored("Csv-1f") && !is_stored("Csv-2f"), "{}", plan.out);
    assert!(
        plan.err.contains("1 subjects were not fetched"),
        "{}",
        plan.err
    );
}

#[test]
fn a_dry_run_says_which_bugs_cannot_be_had() {
    let project =
        with_defects4j("subjects: [{defects4j: Csv}, {defects4j: Chart-1, classes: a.B}]");
    let in_a_folder = project.read("e.yaml").replace("file://", "");
    project.write("e.yaml", in_a_folder);
    let said = project.suitelab("run e.yaml --dry-run").expect(0).err;
    assert!(
        said.contains("2 of 4 subjects cannot be had") && said.contains("lacks the commit"),
        "{said}"
    );
    assert!(
        project
            .suitelab("doctor")
            .expect(0)
            .out
            .contains("Defects4J's Chart")
    );
}
