//! `verify --since` on branches that make a build run fewer tests, and on those that only seem to.

use crate::{builds::*, project::*};

const TEST: &str = "p/app/src/test/java/app/PurseTest.java";

fn with_surefire(configuration: &str) -> Project {
    let project = two_maven_modules("", "");
    let plugin = format!(
        "<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><configuration>{configuration}</configuration></plugin></plugins></build></project>"
    );
    edit(&project, "p/app/pom.xml", "</project>", &plugin);
    project
}

fn edit(project: &Project, file: &str, old: &str, new: &str) {
    let text = project.read(file);
    assert!(text.contains(old), "{file} lacks {old}");
    project.write(file, text.replace(old, new));
}

/// Makes one edit, verifies it, and takes it back.
#[track_caller]
fn verdict_on(project: &Project, [file, old, new]: [&str; 3], code: i32) -> String {
    let before = project.read(file);
    edit(project, file, old, new);
    let said = project.suitelab_in("p", "verify --since HEAD").expect(code);
    project.write(file, before);
    said.out
}

#[test]
fn a_test_that_maven_no_longer_runs_is_lost() {
    let project = with_surefire("<excludedGroups>slow</excludedGroups>");
    let nested = format!("@Nested class Inner {{ {SHOWS} }}");
    project.write(TEST, test_class("PurseTest", &nested));
    project.write("p/.mvn/maven.config", "-B");
    project.commit("p");
    let (pom, setting) = ("p/app/pom.xml", "<excludedGroups>");
    for (change, why) in [
        (
            [TEST, "@Test", "@Tag(\"slow\") @Test"],
            "excludes the tag `slow`",
        ),
        ([TEST, "@Nested", "static"], "PurseTest"),
        (
            [
                TEST,
                "@Test",
                "@org.junit.jupiter.api.condition.DisabledIfEnvironmentVariable(named = \"CI\", matches = \".+\") @Test",
            ],
            "now depends on",
        ),
        (["p/.mvn/maven.config", "-B", "-DskipTests"], "skipTests"),
        (
            [
                pom,
                setting,
                "<testFailureIgnore>true</testFailureIgnore><excludedGroups>",
            ],
            "ignores failures",
        ),
        (
            [
                pom,
                setting,
                "<excludes><exclude>**/Purse*</exclude></excludes><excludedGroups>",
            ],
            "excludes `**/Purse*`",
        ),
    ] {
        let said = verdict_on(&project, change, 1);
        assert!(said.contains(why), "{said}");
    }
    verdict_on(&project, [TEST, "@Test", "@Tag(\"quick\") @Test"], 0);
    verdict_on(
        &project,
        [pom, "<build>", "<description>Purses</description><build>"],
        0,
    );
}

#[test]
fn a_class_that_only_failsafe_runs_may_be_renamed() {
    let project = with_surefire("<includes><include>**/*Test.java</include></includes>");
    let failsafe = "<plugin><artifactId>maven-failsafe-plugin</artifactId><version>3.5.4</version>\
        <executions><execution><goals><goal>integration-test</goal><goal>verify</goal></goals></execution></executions></plugin></plugins>";
    edit(&project, "p/app/pom.xml", "</plugins>", failsafe);
    let file = |class: &str| TEST.replace("PurseTest", class);
    project.write(file("OldIT"), test_class("OldIT", SHOWS));
    project.commit("p");
    std::fs::remove_file(project.path(file("OldIT"))).unwrap();
    project.write(file("NewIT"), test_class("NewIT", SHOWS));
    project.suitelab_in("p", "verify --since HEAD").expect(0);
}

#[test]
fn each_of_gradles_test_tasks_has_its_own_filters() {
    let project = Project::new("");
    let script = "p/build.gradle";
    project.write("p/settings.gradle", "");
    project.write("p/.gitignore", "build\n.gradle\n");
    project.write(
        script,
        r#"plugins { id 'java' }
        repositories { mavenCentral() }
        dependencies { testImplementation 'org.junit.jupiter:junit-jupiter:5.13.4' }
        test {
            useJUnitPlatform { excludeTags 'slow' }
            systemProperty 'unit', 'cents'
            systemProperty 'token', System.getenv('HOME')
        }
        tasks.register('soak', Test) {
            testClassesDirs = sourceSets.test.output.classesDirs
            useJUnitPlatform()
            include '**/*Soak*'
        }"#,
    );
    project.write("p/src/main/java/core/Coin.java", COIN);
    project.write("p/src/main/java/app/Purse.java", PURSE);
    let test = "p/src/test/java/app/PurseTest.java";
    let shows = SHOWS.replace(
        "\"6 cents\"",
        "\"6 \" + System.getProperty(\"unit\") + System.getProperty(\"token\", \"\")",
    );
    project.write(test, test_class("PurseTest", &shows));
    project.commit("p");
    for (change, why) in [
        (
            [test, "@Test", "@Tag(\"slow\") @Test"],
            "excludes the tag `slow`",
        ),
        (
            [script, "test {", "test { ignoreFailures = true"],
            "ignores failures",
        ),
        (
            [
                script,
                "test {",
                "test { filter { excludeTestsMatching '*.shows' }",
            ],
            "excludes `*.shows`",
        ),
    ] {
        let said = verdict_on(&project, change, 1);
        assert!(said.contains(why), "{said}");
    }
    verdict_on(&project, [script, "*Soak*", "*Long*"], 0);
    let said = verdict_on(&project, [test, "void shows", "void showsCents"], 0);
    assert!(said.starts_with("preserved: all 1 tests"), "{said}");
}

#[test]
fn the_build_gets_the_environment_and_its_tests_only_what_the_pom_spells_out() {
    let project = with_surefire(
        "<systemPropertyVariables><unit>${unit}</unit><token>${env.SHOP_TOKEN}</token></systemPropertyVariables>",
    );
    let pom = "p/app/pom.xml";
    let resources = "<properties><unit>cents</unit></properties><build><testResources><testResource>\
        <directory>data</directory><filtering>true</filtering></testResource></testResources>";
    edit(&project, pom, "<build>", resources);
    edit(&project, pom, "5.13.4", "${env.JUNIT}");
    project.write(
        "p/app/data/shop.properties",
        "unit=${unit}\ntoken=${env.SHOP_TOKEN}\n",
    );
    let members = r#"@Test void shows() {
        var shop = java.util.ResourceBundle.getBundle("shop");
        assertEquals("6 " + shop.getString("unit"), new Purse().show(3));
        assertEquals("cents", System.getProperty("unit"));
        assertFalse((shop.getString("token") + System.getProperty("token")).contains("s3c" + "ret"));
    }"#;
    project.write(
        TEST,
        test_class(
            "PurseTest",
            &members.replace("var ", "java.util.ResourceBundle "),
        ),
    );
    let mut mutate = project.command(&format!("mutate {TEST} --format csv"));
    let rows = Output::of(mutate.env("JUNIT", "5.13.4").env("SHOP_TOKEN", "s3cret"))
        .expect(0)
        .rows();
    assert_eq!(column(&rows, "test killed"), ["shows 1"]);
    assert!(!project.holds("home/store", "s3cret"));
}
