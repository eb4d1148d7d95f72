//! Commands inside Maven and Gradle projects, with the real tools and no class path.

use crate::project::*;

const JUPITER: &str = "<dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.13.4</version><scope>test</scope></dependency>";
pub const COIN: &str =
    "package core; public class Coin { public static int twice(int cents) { return 2 * cents; } }";
pub const PURSE: &str = "package app; public class Purse { public String show(int cents) { return core.Coin.twice(cents) + \" cents\"; } }";
pub const SHOWS: &str = "@Test void shows() { assertEquals(\"6 cents\", new Purse().show(3)); }";

pub fn test_class(name: &str, members: &str) -> String {
    format!(
        "package app;\nimport static org.junit.jupiter.api.Assertions.*;\nimport org.junit.jupiter.api.*;\nclass {name} {{\n{members}\n}}\n"
    )
}

fn pom(name: &str, rest: &str) -> String {
    format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>{name}</artifactId><version>1-SNAPSHOT</version>{rest}</project>"
    )
}

/// The module `app` uses `core`. The `properties` hold for both.
pub fn two_maven_modules(properties: &str, app_has: &str) -> Project {
    let project = Project::new("");
    let parent = "<parent><groupId>shop</groupId><artifactId>all</artifactId><version>1-SNAPSHOT</version></parent>";
    let core = "<dependency><groupId>shop</groupId><artifactId>core</artifactId><version>1-SNAPSHOT</version></dependency>";
    let modules =
        "<packaging>pom</packaging><modules><module>core</module><module>app</module></modules>";
    project.write(
        "p/pom.xml",
        pom(
            "all",
            &format!("{modules}<properties>{properties}</properties>"),
        ),
    );
    project.write(
        "p/core/pom.xml",
        pom(
            "core",
            &format!("{parent}<build><sourceDirectory>code</sourceDirectory></build>"),
        ),
    );
    project.write(
        "p/app/pom.xml",
        pom(
            "app",
            &format!("{parent}<dependencies>{core}{JUPITER}{app_has}</dependencies>"),
        ),
    );
    project.write("p/.gitignore", "target\n");
    project.write("p/core/code/core/Coin.java", COIN);
    project.write("p/app/src/main/java/app/Purse.java", PURSE);
    project.write(
        "p/app/src/test/java/app/PurseTest.java",
        test_class("PurseTest", SHOWS),
    );
    project
}

fn kills(project: &Project, folder: &str, file: &str) -> Vec<String> {
    let rows = project
        .suitelab_in(folder, &format!("mutate {file} --format csv"))
        .expect(0)
        .rows();
    column(&rows, "test killed")
}

#[test]
fn a_maven_module_gets_its_sibling_as_it_is_today_and_its_own_encoding() {
    let project = two_maven_modules(
        "<project.build.sourceEncoding>ISO-8859-1</project.build.sourceEncoding>",
        "",
    );
    let test = test_class("PurseTest", &format!("// Gr@sse\n{SHOWS}"));
    let in_latin_1 = test
        .replace("Gr@sse", "Gr\u{1}sse")
        .bytes()
        .map(|it| if it == 1 { 0xF6 } else { it })
        .collect::<Vec<_>>();
    project.write("p/app/src/test/java/app/PurseTest.java", in_latin_1);
    assert_eq!(
        kills(&project, "p/app/src/test", "java/app/PurseTest.java"),
        ["shows 1"]
    );

    project.write("p/core/code/core/Coin.java", COIN.replace("2 *", "3 *"));
    let error = project
        .suitelab_in("p", "mutate app/src/test/java/app/PurseTest.java")
        .expect(2)
        .err;
    assert!(error.contains("no test of"), "{error}");
}

#[test]
fn java_25_lombok_a_module_descriptor_and_junit_6_work_together() {
    let lombok = "<dependency><groupId>org.projectlombok</groupId><artifactId>lombok</artifactId><version>1.18.48</version><scope>test</scope></dependency>";
    let project = two_maven_modules(
        "<maven.compiler.release>25</maven.compiler.release><maven.compiler.proc>full</maven.compiler.proc>",
        lombok,
    );
    project.write(
        "p/app/pom.xml",
        project.read("p/app/pom.xml").replace("5.13.4", "6.1.3"),
    );
    project.write(
        "p/core/code/module-info.java",
        "module core { exports core; }",
    );
    let members = r#"
        @lombok.Value static class Row { int cents; }
        static class Code extends Error { Code(int n) { if (n < 0) throw new Error(); super("" + n); } }
        @Test void shows() { assertEquals("6 cents", new Purse().show(new Row(3).getCents())); }
        @Test void draws() throws Exception {
            var image = new java.awt.image.BufferedImage(40, 20, java.awt.image.BufferedImage.TYPE_INT_RGB);
            image.createGraphics().drawString(new Purse().show(1), 0, 10);
            assertTrue(javax.imageio.ImageIO.write(image, "jpg", new java.io.ByteArrayOutputStream()));
        }"#;
    let test = test_class("PurseTest", members)
        .replace("package app;", "package app; import module java.base;");
    project.write("p/app/src/test/java/app/PurseTest.java", test);
    assert_eq!(
        kills(&project, "p", "app/src/test/java/app/PurseTest.java"),
        ["shows 1", "draws 0"]
    );
}

#[test]
fn an_annotation_processor_may_write_sources_for_the_tests() {
    let artifact = |name: &str| {
        format!(
            "<dependency><groupId>com.google.auto.value</groupId><artifactId>{name}</artifactId><version>1.11.0</version><scope>test</scope></dependency>"
        )
    };
    let project = two_maven_modules(
        "<maven.compiler.release>17</maven.compiler.release>",
        &(artifact("auto-value") + &artifact("auto-value-annotations")),
    );
    let members = r#"
        @com.google.auto.value.AutoValue abstract static class Row { abstract int cents(); }
        @Test void shows() { assertEquals("6 cents", new Purse().show(new AutoValue_PurseTest_Row(3).cents())); }"#;
    let file = "app/src/test/java/app/PurseTest.java";
    project.write(format!("p/{file}"), test_class("PurseTest", members));
    assert_eq!(kills(&project, "p", file), ["shows 1"]);
    project
        .suitelab_in("p", &format!("verify {file} {file}"))
        .expect(0);
}

#[test]
fn evosuite_gets_a_class_for_java_17_compiled_again_or_else_one_message() {
    let project = two_maven_modules("<maven.compiler.release>17</maven.compiler.release>", "");
    let record =
        "package app; public record Price(int cents) { public int twice() { return 2 * cents; } }";
    project.write("p/app/src/main/java/app/Price.java", record);
    project.suitelab_in("p/app", "init").expect(0);
    assert!(project.read("p/app/experiment.yaml").contains("app.Purse"));

    let experiment = |class: &str| {
        format!(
            "subjects: [{{project: p/app, classes: [{class}]}}]\ngenerators: {{evosuite: {STEADY}}}\njdk: 17"
        )
    };
    project.write("e.yaml", experiment("app.Purse"));
    assert_eq!(
        column(&project.run(), "status line_coverage jdk"),
        ["ok 1.0 1.8.0_472"]
    );

    project.write("e.yaml", experiment("app.Price"));
    let error = project.suitelab("run e.yaml").expect(2).err;
    for way in ["do not compile for Java 8", "`jar:`", "`direct`"] {
        assert!(error.contains(way), "{error}");
    }
}

#[test]
fn a_gradle_project_with_kotlin_scripts_gives_its_class_path_and_its_subjects() {
    let project = Project::new("");
    project.write("p/settings.gradle.kts", "include(\"core\", \"app\")");
    project.write("p/core/build.gradle", "plugins { id 'java-library' }");
    project.write(
        "p/app/build.gradle.kts",
        r#"plugins { java }
        repositories { mavenCentral() }
        sourceSets.test { java.setSrcDirs(listOf("checks")) }
        dependencies {
            implementation(project(":core"))
            testImplementation("org.junit.jupiter:junit-jupiter:5.13.4")
        }"#,
    );
    project.write("p/core/src/main/java/core/Coin.java", COIN);
    project.write("p/app/src/main/java/app/Purse.java", PURSE);
    project.write(
        "p/app/checks/app/PurseTest.java",
        test_class("PurseTest", SHOWS),
    );
    project.commit("p");
    let weaker = SHOWS.replace("assertEquals(\"6 cents\", ", "assertNotNull(");
    project.write(
        "p/app/checks/app/PurseTest.java",
        test_class("PurseTest", &weaker),
    );
    let said = project
        .suitelab_in("p/app", "verify --since HEAD")
        .expect(1)
        .out;
    assert!(said.contains("Coin.java:1: "), "{said}");

    project.suitelab_in("p", "init").expect(0);
    let written = project.read("p/experiment.yaml");
    assert!(
        written.contains("project: \"app\"") && written.contains("core.Coin"),
        "{written}"
    );
}

#[test]
fn what_cannot_be_run_is_refused_by_its_name() {
    let project = Project::new("");
    let classes = project.shop_classes();
    let test_ng = SUITE.replace("org.junit.Test", "org.testng.annotations.Test");
    project.write("ng/TillTest.java", test_ng);
    let said = project.suitelab(&format!(
        "verify suites/TillTest.java ng/TillTest.java --classpath {classes}"
    ));
    assert!(said.expect(2).out.contains("cannot run TestNG tests"));

    project.write("TillSpec.groovy", "class TillSpec extends Specification {}");
    assert!(
        project
            .suitelab("mutate TillSpec.groovy")
            .expect(2)
            .err
            .contains("Spock")
    );
    project.write(
        "phone/build.gradle",
        "plugins { id 'com.android.application' }",
    );
    project.write("phone/TillTest.java", SUITE);
    assert!(
        project
            .suitelab("mutate phone/TillTest.java")
            .expect(2)
            .err
            .contains("Android")
    );
}

#[test]
fn a_whole_test_folder_is_humanized_in_place_and_a_persons_test_keeps_its_name() {
    let project = two_maven_modules("", "");
    let by_a_person = test_class("BugTest", &SHOWS.replace("shows", "test11456"));
    let generated = "@Test void test0()  throws Throwable  { Purse purse0 = new Purse(); String string0 = purse0.show(3); assertEquals(\"6 cents\", string0); }";
    for (name, text) in [
        ("BugTest", by_a_person.clone()),
        ("PurseTest", test_class("PurseTest", generated)),
        ("Helper", "package app; class Helper {}".into()),
        ("package-info", "package app;".into()),
    ] {
        project.write(format!("p/app/src/test/java/app/{name}.java"), text);
    }
    let said = project
        .suitelab_in("p/app", "humanize --in-place src/test/java")
        .expect(0)
        .err;
    assert!(said.contains("1 of 1 tests rewritten; verified"), "{said}");
    assert_eq!(
        project.read("p/app/src/test/java/app/BugTest.java"),
        by_a_person
    );
}
