//! Runs on a real Slurm of one node, and in shards.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use crate::{chat_server::*, project::*};

const KEY: &str = "sk-0123456789-stays-on-the-host";

struct Slurm<'a>(Child, &'a Project);

impl<'a> Slurm<'a> {
    fn start(project: &'a Project) -> Self {
        let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/slurm.sh"));
        let mut child = script
            .arg(project.path("slurm"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let said = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .next()
            .map(Result::unwrap);
        let slurm = Self(child, project);
        assert_eq!(
            said.as_deref(),
            Some("ready"),
            "these tests need Debian's slurm-wlm"
        );
        slurm
    }

    fn suitelab(&self, arguments: &str) -> Command {
        let mut command = self.1.command(arguments);
        command
            .env("SLURM_CONF", self.1.path("slurm/slurm.conf"))
            .env("OPENAI_API_KEY", KEY);
        command
    }

    fn ask(&self, words: &[&str]) -> String {
        let mut command = Command::new(words[0]);
        Output::of(
            command
                .args(&words[1..])
                .env("SLURM_CONF", self.1.path("slurm/slurm.conf")),
        )
        .expect(0)
        .out
    }

    fn running_task(&self) -> String {
        wait_for("a search on the node", 300, || {
            self.1.processes("-projectCP").pop()
        });
        self.ask(&[
            "squeue",
            "--noheader",
            "--array",
            "--states=RUNNING",
            "--format=%i",
        ])
        .lines()
        .next()
        .unwrap()
        .into()
    }
}

impl Drop for Slurm<'_> {
    fn drop(&mut self) {
        // Closes its input, which ends it.
        self.0.wait().unwrap();
    }
}

fn without_timings(mut records: Vec<Row>) -> Vec<Row> {
    records
        .iter_mut()
        .for_each(|record| drop(record.remove("check_seconds")));
    records
}

#[test]
#[ignore = "needs Slurm: `make test-all` runs it"]
fn a_run_survives_a_cancelled_task_and_gives_the_records_of_a_local_run() {
    let server = ChatServer::start(|_| Reply::code(SUITE));
    let project = Project::new(&format!(
        "{TILL}generators: {{evosuite: {{budget: 3s}}}}\nrepeats: 2\n{}approaches: [rules, direct]\n\
         measures: [mutation]\nslurm: {{time: 10m, batch: 20s, memory: 6G}}",
        server.models("provider: openai")
    ));
    let slurm = Slurm::start(&project);
    let mut run = slurm.suitelab("run e.yaml");
    run.env("SUITELAB_CONFINEMENT", "files")
        .env("SBATCH_ACCOUNT", "lab");
    let run = run.spawn().unwrap();
    let task = slurm.running_task();
    assert!(
        slurm
            .ask(&["squeue", "--noheader", "--format=%a"])
            .starts_with("lab")
    );
    assert!(
        !project.holds("slurm/state", KEY),
        "Slurm keeps each job's environment"
    );
    slurm.ask(&["scancel", &task]);
    let ran = run.wait_with_output().unwrap();
    let said = String::from_utf8_lossy(&ran.stderr);
    assert!(
        ran.status.success() && said.contains("1 steps were cut short"),
        "{said}"
    );
    assert!(
        !said.contains("running cells") && !said.contains("generating suites"),
        "work fell to the host: {said}"
    );
    let on_slurm = without_timings(project.rows("records.csv"));
    assert_eq!(
        (column(&on_slurm, "status"), server.requests().len()),
        (vec!["ok".to_owned(); 6], 2)
    );

    project.suitelab("clean").expect(0);
    let mut replay = project.command("run e.yaml --local --replay");
    Output::of(replay.env("SUITELAB_CONFINEMENT", "files")).expect(0);
    assert_eq!(without_timings(project.rows("records.csv")), on_slurm);
}

#[test]
#[ignore = "needs Slurm: `make test-all` runs it"]
fn a_run_is_left_cancelled_and_picked_up_again() {
    let project = Project::new(&format!(
        "{TILL}generators: {{evosuite: {{budget: 3s}}}}\nslurm: {{partition: absent}}"
    ));
    let slurm = Slurm::start(&project);
    let suitelab = |arguments, code| Output::of(&mut slurm.suitelab(arguments)).expect(code).err;
    assert!(suitelab("run e.yaml", 2).contains("sbatch failed: sbatch: error: invalid partition"));
    project.write("e.yaml", project.read("e.yaml").replace("absent", "tests"));

    assert!(suitelab("run e.yaml --detach", 1).contains("submitted 1 tasks"));
    slurm.running_task();
    assert!(suitelab("run e.yaml --detach", 1).contains("0 of 1 steps are done; 1 tasks run"));
    let mut attached = slurm.suitelab("run e.yaml").spawn().unwrap();
    let mut said = BufReader::new(attached.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(said.next().unwrap().contains("searches on Slurm"));
    assert!(suitelab("cancel e.yaml", 0).contains("cancelled 1 tasks"));
    assert!(
        said.all(|line| !line.contains("submitted")),
        "a cancelled run submits nothing"
    );
    assert_eq!(attached.wait().unwrap().code(), Some(1));

    suitelab("run e.yaml --detach", 1);
    assert_eq!(
        suitelab("run e.yaml", 0).matches("submitted").count(),
        1,
        "only the checks were left to submit"
    );
    assert_eq!(column(&project.rows("records.csv"), "status"), ["ok"]);
}

#[test]
fn shards_run_at_once_share_a_summary_and_merge() {
    let server = ChatServer::start(
        |request| match request.prompt().contains("Write a summary") {
            true => Reply::text("```\nA till adds up prices.\n```"),
            false => Reply::code(SUITE),
        },
    );
    let project = Project::new(&format!(
        "{TILL}{IMPORTED}{}repeats: 3\napproaches: [{{rewrite: {{context: summary-based}}}}]",
        server.models("")
    ));
    let shards = ["1/3", "2/3"].map(|shard| {
        project
            .command(&format!("run e.yaml --shard {shard}"))
            .spawn()
            .unwrap()
    });
    assert!(
        shards
            .map(|shard| shard.wait_with_output().unwrap())
            .iter()
            .all(|ran| ran.status.success())
    );
    assert_eq!(
        column(&project.rows("records.csv"), "status"),
        ["ok", "ok", "ok", "ok", "pending", "pending"]
    );
    project.suitelab("run e.yaml --shard 3/3").expect(0);
    assert_eq!(
        (
            column(&project.rows("records.csv"), "status"),
            server.requests().len()
        ),
        (vec!["ok".to_owned(); 6], 4)
    );
}
