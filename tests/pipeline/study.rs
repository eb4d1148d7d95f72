//! The test-method study, on a small Maven project with a history.

use git2::Repository;

use crate::project::*;

const POM: &str = r#"<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency></dependencies>
<properties><built>${maven.build.timestamp}</built></properties>
<build><resources><resource><directory>stamp</directory><filtering>true</filtering></resource></resources></build>
</project>"#;
const TESTS: &str = r#"package shop;
import static org.junit.Assert.*;
import org.junit.*;
public class OldTest {
    @Test public void strong() {
        assertEquals(9, Shapes.sum(4, 5));
    }
    @Test public void weak() throws Exception {
        Thread.sleep(1);
        Shapes.sum(4, new java.io.File("pom.xml").exists() ? 5 : 1 / 0);
    }
    @Test public void anonymous() { new Object() { int a = Shapes.sum(1, 1); }; }
    @Ignore @Test public void ignored() { Shapes.sum(1, 1); }
    @Test public void reachesNothing() { }
    @Test public void fails() { assertEquals(0, Shapes.sum(1, 1)); }
}
"#;

#[test]
fn methods_are_selected_scored_and_followed_through_renamings() {
    let project = Project::new("");
    let origin = format!("file://{}", project.path("origin").display());
    project.write(
        "e.yaml",
        format!("study: test-methods\nrepositories:\n- git: {origin}\n  exclude: '*Slow*'\n  classpath: data\n- git: nowhere\n"),
    );
    let repository = Repository::init(project.path("origin")).unwrap();
    project.write("data/rates.txt", "1");
    project.write("origin/pom.xml", POM);
    project.write("origin/stamp/time.txt", "${built}");
    project.write(
        "origin/src/main/java/shop/Shapes.java",
        project.read("shop/src/shop/Shapes.java"),
    );
    let old = "origin/src/test/java/shop/OldTest.java";
    let new = "origin/src/test/java/shop/ShapesTest.java";
    project.write(
        old,
        TESTS
            .replace("strong", "first")
            .replace("sleep(1)", "sleep(2)"),
    );
    commit(&repository, "First");
    project.write(old, TESTS.replace("sleep(1)", "sleep(2)"));
    commit(&repository, "Second");
    std::fs::remove_file(project.path(old)).unwrap();
    project.write(
        new,
        TESTS
            .replace("OldTest", "ShapesTest")
            .replace("sleep(1)", "sleep(2)"),
    );
    commit(&repository, "First");
    project.write(new, TESTS.replace("OldTest", "ShapesTest"));
    project.write(
        "origin/src/test/java/shop/VerySlowTest.java",
        TESTS.replace("OldTest", "VerySlowTest"),
    );
    commit(&repository, "First");
    let mut amend = std::process::Command::new("git");
    amend.args(["-c", "user.name=First", "-c", "user.email="]);
    amend.args([
        "commit",
        "--amend",
        "--only",
        "-C",
        "HEAD",
        "--reset-author",
    ]);
    Output::of(amend.current_dir(project.path("origin"))).expect(0);

    let output = project.suitelab("run e.yaml").expect(1);
    assert!(
        output.err.contains("there is nothing at") && output.err.contains("shop.ShapesTest#fails"),
        "{}",
        output.err
    );
    assert_eq!(
        column(
            &project.rows("tables/table1.csv"),
            "project tests mutants mutation_score tests_left_out methods_selected"
        ),
        ["origin 4 8 0.25 1 2", "nowhere - - - - -"]
    );
    assert_eq!(
        column(
            &project.rows("methods.csv"),
            "score code_lines bad_asserts magic_numbers modifications contributors expertise best worst"
        ),
        ["1 3 1 3 2 2 0.5 true false", "0 4 0 0 2 1 0.75 false true"]
    );
    let smells = column(&project.rows("tables/figure3.csv"), "smell best worst");
    assert!(
        smells.contains(&"sleepy_test 0 1".into())
            && smells.contains(&"magic_number_test 1 0".into())
    );

    let again = project.suitelab("run e.yaml --only project=origin");
    assert!(!again.expect(0).err.contains("running the tests"));
    project.write("data/rates.txt", "2");
    let edited = project.suitelab("run e.yaml --only project=origin");
    assert!(edited.expect(0).err.contains("running the tests"));

    let table = project.read("results/e/tables/table2.csv");
    std::fs::remove_dir_all(project.path("results/e/tables")).unwrap();
    project.suitelab("report e.yaml").expect(0);
    assert_eq!(project.read("results/e/tables/table2.csv"), table);

    std::fs::remove_dir_all(project.path("origin")).unwrap();
    let mut offline = project.command("run e.yaml --only project=origin");
    let output = Output::of(offline.env("SUITELAB_HOME", project.path("empty"))).expect(0);
    assert!(
        output.err.contains("cannot clone") && output.err.contains("keeps the result"),
        "{}",
        output.err
    );
    assert_eq!(project.read("results/e/tables/table2.csv"), table);
}
