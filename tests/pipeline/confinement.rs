//! What a stranger's test can reach. Each attempt is seen to succeed with confinement off.

use std::{fs, os::unix::fs::PermissionsExt, process::Command};

use crate::project::*;

const PRIVATE: &str = "the-text-of-a-private-file";

fn results_under(project: &Project, confinement: &str) -> Vec<String> {
    let mut run = project.command("run e.yaml");
    Output::of(
        run.env("SUITELAB_CONFINEMENT", confinement)
            .env("OPENAI_API_KEY", "sk-for-this-test"),
    )
    .expect(0);
    column(&project.rows("tests.csv"), "result")
}

fn reads(file: &std::path::Path) -> String {
    format!("new String(java.nio.file.Files.readAllBytes(java.nio.file.Paths.get({file:?})))")
}

#[test]
fn a_test_reaches_nothing_outside_its_folders() {
    let project = Project::new(&format!("{TILL}{IMPORTED}"));
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let [private, written] = ["private.txt", "written.txt"].map(|name| project.path(name));
    project.write("private.txt", PRIVATE);
    let attempts = [
        format!("{};", reads(&private)),
        format!(
            "assertNotNull(new java.io.File({:?}).list());",
            project.path("suites")
        ),
        format!("new java.io.FileOutputStream({written:?}).close();"),
        format!("assertTrue(new java.io.File({private:?}).setExecutable(true));"),
        format!("assertTrue(new java.io.File({private:?}).setLastModified(0));"),
        format!("new java.net.Socket(\"127.0.0.1\", {port}).close();"),
        format!(
            "{};",
            reads(format!("/proc/{}/cmdline", std::process::id()).as_ref())
        ),
    ];
    let test = |(number, attempt)| {
        format!("@Test public void a{number}() throws Exception {{ {attempt} }}\n")
    };
    project.write(
        "suites/TillTest.java",
        suite_with(&attempts.iter().enumerate().map(test).collect::<String>()),
    );

    assert_eq!(results_under(&project, ""), ["failed"; 7]);
    assert_eq!(
        project.rows("records.csv")[0]["confinement"],
        "files+network"
    );
    assert!(!written.exists() && private.metadata().unwrap().permissions().mode() & 0o100 == 0);
    assert_eq!(results_under(&project, "files")[..5], ["failed"; 5]);
    assert_eq!(results_under(&project, "none"), ["passed"; 7]);
}

#[test]
fn a_test_has_its_own_folder_and_loopback_and_no_key() {
    let project = Project::new(&format!("{TILL}{IMPORTED}"));
    let members = r#"
        @Test public void a() throws Exception { java.io.File.createTempFile("own", ""); new java.io.FileOutputStream("own").close(); }
        @Test public void b() throws Exception { new java.net.Socket("localhost", new java.net.ServerSocket(0).getLocalPort()); }
        @Test public void c() throws Exception { assertEquals(0, new ProcessBuilder("/bin/sh", "-c", ":").start().waitFor()); }
        @Test public void d() { assertNull(System.getenv("OPENAI_API_KEY")); }"#;
    project.write("suites/TillTest.java", suite_with(members));
    assert_eq!(results_under(&project, ""), ["passed"; 4]);
}

#[test]
fn a_private_files_text_is_in_no_output_unless_a_setting_lets_tests_read_it() {
    let project = Project::new(&format!("{TILL}{IMPORTED}"));
    project.write("data/private.txt", PRIVATE);
    let tells = format!(
        "@Test public void a() throws Exception {{ fail({}); }}",
        reads(&project.path("data/private.txt"))
    );
    project.write("suites/TillTest.java", suite_with(&tells));
    let run = project.suitelab("run e.yaml").expect(0);
    let shown = project.suitelab("show e.yaml original").expect(0);
    assert!(
        [run.out, run.err, shown.out]
            .iter()
            .all(|printed| !printed.contains(PRIVATE))
    );
    assert!(!project.holds("results", PRIVATE) && !project.holds("home/store", PRIVATE));

    project.write(
        "e.yaml",
        format!("{TILL}{IMPORTED}limits: {{readable: data}}"),
    );
    assert!(project.run()[0]["detail"].contains(PRIVATE));
    project.write("data/private.txt", "changed");
    assert!(project.run()[0]["detail"].contains("changed"));
}

#[test]
fn a_jar_that_the_class_path_links_to_can_be_read() {
    let project = Project::new(&format!(
        "subjects: [{{sources: shop/src, classpath: lib/one.jar, classes: shop.Till}}]\n{IMPORTED}"
    ));
    project.write(
        "lib/one.jar",
        archive(
            "",
            &[(
                "META-INF/MANIFEST.MF".into(),
                b"Class-Path: oth\r\n er.jar\r\n".into(),
            )],
        ),
    );
    project.write(
        "lib/other.jar",
        archive("", &[("linked.txt".into(), Vec::new())]),
    );
    project.write(
        "suites/TillTest.java",
        suite_with(
            r#"@Test public void a() { assertNotNull(Till.class.getResource("/linked.txt")); }"#,
        ),
    );
    assert_eq!(project.run()[0]["status"], "ok");
}

#[test]
fn a_system_that_cannot_confine_runs_no_test_until_the_user_says_so() {
    let project = Project::new(&format!("{TILL}{IMPORTED}"));
    // Within a namespace of our own, no further one may be made.
    let without_namespaces = |confinement: &str| {
        let script = "echo 0 > /proc/sys/user/max_user_namespaces && exec \"$0\" run e.yaml";
        let mut command = Command::new("unshare");
        command
            .args(["-Ur", "sh", "-c", script, env!("CARGO_BIN_EXE_suitelab")])
            .current_dir(project.path(""));
        Output::of(
            command
                .env("SUITELAB_HOME", "home")
                .env("SUITELAB_CONFINEMENT", confinement),
        )
    };
    let error = without_namespaces("").expect(2).err;
    assert!(
        error.contains("cannot confine tests") && error.contains("SUITELAB_CONFINEMENT=files"),
        "{error}"
    );
    assert!(
        fs::read_dir(project.path("home/store/checks"))
            .unwrap()
            .flatten()
            .all(|entry| entry.metadata().unwrap().len() == 0)
    );
    without_namespaces("files").expect(0);
    assert_eq!(
        values(&project.rows("records.csv")[0], "status confinement"),
        "ok files"
    );
}
