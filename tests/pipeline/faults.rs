//! Kills, rivals, damage and a full disk.

use std::{fs, os::unix::process::CommandExt, process::Command};

use crate::{chat_server::*, project::*};

/// Long enough for the first test of a run to install the tools.
const PATIENCE: u64 = 900;

fn kill(process: i32, signal: i32) {
    // SAFETY: `kill` takes no pointers, and each id is that of a process which this test started.
    unsafe { libc::kill(process, signal) };
}

#[test]
fn neither_kill_nor_ctrl_c_leaves_evosuites_client_and_finished_cells_stay() {
    let project = Project::new(&format!(
        "{TILL}generators: {{mine: {{folder: suites}}, evosuite: {{budget: 2s}}}}"
    ));
    project
        .suitelab("run e.yaml --only generator=mine")
        .expect(0);
    let finished = project.rows("records.csv").remove(0);
    for signal in [libc::SIGKILL, libc::SIGINT] {
        let mut command = project.command("run e.yaml");
        // A shell's background jobs inherit an ignored SIGINT, which a terminal's do not.
        let heed_ctrl_c = || {
            // SAFETY: `signal` is safe to call between fork and exec.
            unsafe { libc::signal(libc::SIGINT, libc::SIG_DFL) };
            Ok(())
        };
        // SAFETY: as above.
        let mut run = unsafe { command.pre_exec(heed_ctrl_c) }
            .process_group(0)
            .spawn()
            .unwrap();
        wait_for("EvoSuite's client", PATIENCE, || {
            project.processes("org.evosuite.ClientProcess").pop()
        });
        kill(
            if signal == libc::SIGINT {
                -(run.id() as i32)
            } else {
                run.id() as i32
            },
            signal,
        );
        assert!(!run.wait().unwrap().success());
        wait_for("every JVM to end", 3, || {
            project.processes("").is_empty().then_some(())
        });
        assert!(
            project
                .suitelab("status e.yaml --format csv")
                .out
                .contains("ok,,1,")
        );
    }
    let records = project.run();
    assert_eq!((&records[0], &*records[1]["status"]), (&finished, "ok"));
    assert!(
        files_under(&project.path("home/scratch"))
            .iter()
            .all(|file| file.metadata().unwrap().len() == 0)
    );
}

#[test]
fn a_killed_evosuite_client_does_not_become_a_failed_generation() {
    let project = Project::new(&format!("{TILL}generators: {{evosuite: {{budget: 3s}}}}"));
    let run = project.command("run e.yaml").spawn().unwrap();
    let client = wait_for("EvoSuite's client", PATIENCE, || {
        project.processes("org.evosuite.ClientProcess").pop()
    });
    std::thread::sleep(std::time::Duration::from_secs(2));
    kill(client, libc::SIGKILL);
    assert!(run.wait_with_output().unwrap().status.success());
    let record = &project.rows("records.csv")[0];
    assert!(
        record["status"] == "ok" && record["retries"] != "0",
        "{record:?}"
    );
}

#[test]
fn a_jvm_killed_from_outside_is_an_accident() {
    let project = Project::new(&format!("{TILL}{IMPORTED}limits: {{readable: signals}}"));
    project.write("signals/none", "");
    let go = project.path("signals/go");
    let waits = format!(
        r#"@Test public void a() throws Exception {{ new java.io.File("waiting").createNewFile(); while (!new java.io.File({go:?}).exists()) Thread.sleep(20); }}"#
    );
    project.write("suites/TillTest.java", suite_with(&waits));
    for signal in [libc::SIGKILL, libc::SIGTERM] {
        let mut run = project.command("run e.yaml").spawn().unwrap();
        let is_waiting =
            |jvm: &i32| fs::exists(format!("/proc/{jvm}/cwd/waiting")).unwrap_or(false);
        kill(
            wait_for("the test", PATIENCE, || {
                project
                    .processes("suitelab.runner.Worker")
                    .pop()
                    .filter(is_waiting)
            }),
            signal,
        );
        assert_eq!(run.wait().unwrap().code(), Some(1));
        assert_eq!(
            values(&project.rows("records.csv")[0], "status cause compiles"),
            "pending killed -"
        );
    }
    project.write("signals/go", "");
    assert_eq!(project.run()[0]["status"], "ok");
}

#[test]
fn runs_at_once_share_the_store_and_pay_once() {
    let server = ChatServer::start(|_| Reply::code(&SUITE.replace("test0", "adds")));
    let project = Project::new(&format!(
        "{TILL}{IMPORTED}{}approaches: [rewrite]\nrepeats: 2",
        server.models("")
    ));
    let runs = ["run e.yaml", "run e.yaml", "run e.yaml --out other"]
        .map(|arguments| project.command(arguments).spawn().unwrap());
    for run in runs {
        let output = run.wait_with_output().unwrap();
        assert!(
            output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("damaged"),
            "{output:?}"
        );
    }
    assert_eq!(server.requests().len(), 4);
    assert_eq!(column(&project.run(), "status lines_covered"), ["ok 7"; 4]);
}

#[test]
fn a_damaged_store_is_a_warning_and_a_damaged_recording_an_error() {
    let server = ChatServer::start(|_| Reply::code(SUITE));
    let project = Project::new(&format!(
        "{TILL}{IMPORTED}{}approaches: [rewrite]",
        server.models("")
    ));
    project.run();
    let damage = |folder: &str, from: &str, to: &str| {
        let file = files_under(&project.path(folder))
            .into_iter()
            .find(|file| file.extension().unwrap() == "json")
            .unwrap();
        fs::write(&file, fs::read_to_string(&file).unwrap().replace(from, to)).unwrap();
        file.file_name().unwrap().to_str().unwrap().to_owned()
    };
    let entry = damage("home/store/checks", "\"covered\": 7", "\"covered\": 9");
    assert!(
        project
            .suitelab("run e.yaml")
            .expect(0)
            .err
            .contains(&format!("{entry} is damaged"))
    );
    assert_eq!(
        column(&project.rows("records.csv"), "lines_covered"),
        ["7"; 2]
    );
    let entry = damage("results/e/recording", "test0", "test9");
    assert!(
        project
            .suitelab("run e.yaml")
            .expect(2)
            .err
            .contains(&format!("{entry} is damaged"))
    );
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_full_disk_is_a_clear_error_and_no_result() {
    let project = Project::new(&format!("{TILL}{IMPORTED}"));
    project.suitelab("run e.yaml --out warm-up").expect(0);
    project.suitelab("clean").expect(0);
    for folder in ["home/scratch", "results"] {
        let script = format!(
            "mkdir -p {folder} && mount -t tmpfs -o size=8k none {folder} && exec \"$0\" run e.yaml"
        );
        let mut command = Command::new("unshare");
        command
            .args(["-Urm", "sh", "-c", &script, env!("CARGO_BIN_EXE_suitelab")])
            .current_dir(project.path(""))
            .env("SUITELAB_HOME", "home");
        let output = Output::of(&mut command).expect(2);
        assert!(output.err.contains("the disk is full"), "{}", output.err);
    }
    assert_eq!(project.run()[0]["status"], "ok");
}

#[test]
fn a_series_of_kills_errors_and_damage_changes_no_number() {
    let weaker = || Reply::code(&SUITE.replace("assertEquals(3, till0.total());", ""));
    let steady = ChatServer::start(move |_| weaker());
    let shaky = ChatServer::start(move |request| {
        match fastrand::Rng::with_seed(request.number as u64).u8(..5) {
            0 => Reply::error(500, "server_error"),
            1 => Reply::error(429, "rate_limit_exceeded"),
            _ => weaker(),
        }
    });
    let [calm, troubled] = [&steady, &shaky].map(|server| {
        let rest = "approaches: [rules, rewrite, strengthen]\nrepeats: 3\nmeasures: [mutation, readability]";
        Project::new(&format!("{TILL}{IMPORTED}{}{rest}", server.models("")))
    });
    let expected = calm.run();
    let mut random = fastrand::Rng::with_seed(1);
    let recorded = || {
        files_under(&troubled.path("results/e/recording"))
            .into_iter()
            .filter(is_entry)
    };
    for _ in 0..10 {
        let before: Vec<_> = recorded()
            .map(|file| (fs::read(&file).unwrap(), file))
            .collect();
        let mut run = troubled.command("run e.yaml").spawn().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(random.u64(200..5000)));
        troubled
            .processes("java")
            .into_iter()
            .take(random.usize(..2))
            .for_each(|jvm| kill(jvm, libc::SIGKILL));
        std::thread::sleep(std::time::Duration::from_millis(random.u64(..1000)));
        run.kill().and_then(|()| run.wait()).unwrap();
        assert!(
            before
                .iter()
                .all(|(bytes, file)| fs::read(file).unwrap() == *bytes)
        );
        let entries: Vec<_> = files_under(&troubled.path("home/store"))
            .into_iter()
            .filter(is_entry)
            .collect();
        if let Some(entry) = random.choice(entries) {
            let bytes = fs::read(&entry).unwrap();
            fs::write(entry, &bytes[..random.usize(..=bytes.len())]).unwrap();
        }
    }
    let timeless = |mut rows: Vec<Row>| {
        rows.iter_mut()
            .for_each(|row| row.retain(|name, _| !name.ends_with("_seconds")));
        rows
    };
    assert_eq!(timeless(troubled.run()), timeless(expected));
}

fn is_entry(file: &impl AsRef<std::path::Path>) -> bool {
    file.as_ref()
        .extension()
        .is_some_and(|ending| ending == "json")
}
