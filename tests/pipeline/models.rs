//! TestHumanizer's approaches, against a scripted server and against the real local one.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use serde_json::json;

use crate::{chat_server::*, project::*};

const KEY: &str = "sk-0123456789-must-not-be-kept";

fn rewriting(server: &ChatServer, model_settings: &str, more: &str) -> Project {
    Project::new(&format!(
        "{TILL}{IMPORTED}{}approaches: [rewrite]\nlimits: {{model_calls: 1}}\n{more}",
        server.models(model_settings)
    ))
}

fn causes(project: &Project) -> Vec<String> {
    let rewrites: Vec<_> = project
        .rows("records.csv")
        .into_iter()
        .filter(|record| record["approach"] != "original")
        .collect();
    column(&rewrites, "status cause")
}

#[test]
fn each_context_shows_what_it_should_and_no_answer_is_paid_for_twice() {
    let server = ChatServer::start(
        |request| match request.prompt().contains("Write a summary") {
            true => Reply::text("```\nA till adds up prices.\n```"),
            false => Reply::code(&SUITE.replace("test0", "addsUpPrices")),
        },
    );
    let models = server.models("provider: openai, temperature: 0.1, price: {input: 2, output: 10}");
    let project = Project::new(&format!(
        "{TILL}{IMPORTED}{models}repeats: 2\napproaches: [{{rewrite: {{context: [tests-only, code-centric, summary-based]}}}}, direct]"
    ));
    let plan = project.suitelab("run e.yaml --dry-run").expect(0);
    assert!(
        plan.out.contains("10 cells would run")
            && plan.out.contains("9 model calls")
            && plan.err.contains("OPENAI_API_KEY"),
        "{}",
        plan.out
    );
    assert!(server.requests().is_empty() && !project.path("results").exists());

    Output::of(project.command("run e.yaml").env("OPENAI_API_KEY", KEY)).expect(0);
    let shows = |request: &Request| {
        ["till0.add(3)", "total += price", "A till adds up"]
            .map(|text| u8::from(request.prompt().contains(text)))
    };
    let mut shown: Vec<_> = server.requests().iter().map(shows).collect();
    shown.sort();
    assert_eq!(
        shown,
        [
            [0, 1, 0],
            [0, 1, 0],
            [0, 1, 0],
            [1, 0, 0],
            [1, 0, 0],
            [1, 0, 1],
            [1, 0, 1],
            [1, 1, 0],
            [1, 1, 0]
        ]
    );
    assert!(
        server
            .requests()
            .iter()
            .all(|request| request.authorization == format!("Bearer {KEY}")
                && request.body["temperature"] == 0.1)
    );
    let records = project.rows("records.csv");
    assert_eq!(
        column(
            &records[1..5],
            "status model_version prompt_tokens cost lines_covered"
        ),
        ["ok scripted-1 1000 0.003 7"; 4]
    );
    assert_eq!(project.rows("calls.csv").len(), 9);
    assert!(
        project
            .suitelab("show e.yaml 2/rewrite-summary-based")
            .expect(0)
            .out
            .contains("A till adds up prices.")
    );

    // From here on there is no key.
    project.run();
    project
        .suitelab("run e.yaml --replay --out elsewhere")
        .expect(0);
    assert_eq!(
        project.read("elsewhere/records.csv"),
        project.read("results/e/records.csv")
    );
    assert_eq!(server.requests().len(), 9);
    assert!(
        !project.publishes("results", "total += price"),
        "a prompt was recorded"
    );

    project.write("results/e/suites/Mine.java", "kept");
    Output::of(
        project
            .command("run e.yaml --fresh --only approach=direct")
            .env("OPENAI_API_KEY", KEY),
    )
    .expect(0);
    assert_eq!(
        (
            server.requests().len(),
            files_under(&project.path("results/e/recording-1")).len()
        ),
        (11, 9)
    );
    assert_eq!(project.read("results/e/suites/Mine.java"), "kept");
}

#[test]
fn an_answer_that_fills_its_limit_is_truncated_whatever_the_server_says() {
    // The scripted usage is 100 tokens written, and the reason is an ordinary stop.
    let server = ChatServer::start(|_| Reply::code(SUITE));
    let url = server.url();
    let project = Project::new(&format!(
        "{TILL}generators: {{}}\napproaches: [direct]\nmodels:\n  full: {{url: '{url}', max_tokens: 100}}\n  roomy: {{url: '{url}', max_tokens: 101}}"
    ));
    let records = project.run();
    assert_eq!(values(&records[0], "model cause"), "full truncated");
    assert_eq!(values(&records[1], "model status"), "roomy ok");
}

#[test]
fn each_bad_answer_has_its_own_cause_and_is_kept() {
    let server =
        ChatServer::start(
            |request| match request.body["model"].as_str().unwrap_or_default() {
                "truncated" => Reply::code(SUITE).with("/choices/0/finish_reason", "length"),
                "invalid_prompt" => Reply::error(400, "invalid_prompt"),
                "prompt_too_long" => Reply::error(400, "context_length_exceeded"),
                "prompt_cut" => {
                    let mut reply = Reply::code(SUITE).with("/usage/prompt_tokens", 2048);
                    reply.1["system_fingerprint"] = "fp_ollama".into();
                    reply
                }
                "refused" => Reply::text("").with(
                    "/choices/0/message",
                    json!({"content": null, "refusal": "=no"}),
                ),
                "no_code" => Reply::text("These tests look fine."),
                "syntax_error" => Reply::code(&SUITE.replace("add(3);", "add(3")),
                "compile_error" => Reply::code(&SUITE.replace("total()", "sum()")),
                "tests_failed" => Reply::code(&SUITE.replace("add(3)", "add(4)")),
                _ => Reply::code(&SUITE.replace("@Test", "// @Test")),
            },
        );
    let names = [
        "truncated",
        "invalid_prompt",
        "prompt_too_long",
        "prompt_cut",
        "refused",
        "no_code",
        "syntax_error",
        "compile_error",
        "tests_failed",
        "no_tests",
    ];
    let models: String = names
        .iter()
        .map(|name| format!("  {name}: {{url: '{}'}}\n", server.url()))
        .collect();
    let project = Project::new(&format!(
        "{TILL}{IMPORTED}approaches: [rewrite]\nmodels:\n{models}"
    ));
    project.run();
    let records = project.run();
    assert_eq!(causes(&project), names.map(|name| format!("failed {name}")));
    assert_eq!(
        values(&records[1], "parses tests line_coverage completion_tokens"),
        "- - - 100"
    );
    assert_eq!(records[5]["detail"], "'=no");
    let chats = server
        .requests()
        .into_iter()
        .filter(|it| !it.body.is_null());
    assert_eq!(chats.count(), names.len());
}

#[test]
fn a_retry_asks_again_for_one_cause_and_says_so() {
    let server = ChatServer::start(|request| match request.number {
        0 | 1 => Reply::text("No."),
        _ => Reply::code(SUITE),
    });
    let project = rewriting(&server, "", "repeats: 3");
    project.run();
    project.suitelab("run e.yaml --retry truncated").expect(0);
    assert_eq!(server.requests().len(), 3);
    project.suitelab("run e.yaml --retry no_code").expect(0);
    assert_eq!(
        (server.requests().len(), causes(&project)),
        (5, vec!["ok -".to_owned(); 3])
    );
    assert_eq!(
        project
            .run()
            .iter()
            .filter(|record| record["retries"] == "1")
            .count(),
        2
    );
}

#[test]
fn rate_limits_and_outages_are_waited_out() {
    let server = ChatServer::start(|request| match request.number {
        0 => Reply::error(429, "rate_limit_exceeded"),
        1 => Reply(503, json!("<html>")),
        2 => Reply(200, json!({"error": "overloaded"})),
        _ => Reply::code(SUITE),
    });
    let project = rewriting(&server, "", "");
    project.run();
    assert_eq!(
        (server.requests().len(), causes(&project)),
        (4, vec!["ok -".to_owned()])
    );
}

#[test]
fn an_accident_leaves_cells_pending_and_the_next_run_finishes_them() {
    for (status, code, cause, requests) in [
        (429, "insufficient_quota", "quota", 1),
        (429, "slow_down", "rate_limit", 4),
        (500, "", "outage", 4),
        (401, "", "request_rejected", 1),
    ] {
        let mended = Arc::new(AtomicBool::new(false));
        let is_mended = mended.clone();
        let server = ChatServer::start(move |request| match is_mended.load(Relaxed) {
            true => Reply::code(SUITE),
            false => Reply::error(status, code).with(
                "/error/message",
                format!("wrong: {}", request.authorization),
            ),
        });
        let project = rewriting(&server, "max_retries: 1, api_key_env: MY_KEY", "repeats: 2");
        let run = || Output::of(project.command("run e.yaml").env("MY_KEY", KEY));
        let failed = run().expect(1);
        assert_eq!(
            (server.requests().len(), causes(&project)),
            (requests, vec![format!("pending {cause}"); 2])
        );
        assert_eq!(
            values(
                &project.rows("tables/table2.csv")[1],
                "attempts pending feasibility"
            ),
            "0 2 -"
        );
        assert!(!project.path("results/e/recording/answers").exists());
        assert!(
            !failed.err.contains(KEY)
                && !project.holds("results", KEY)
                && !project.holds("home/store", KEY)
        );
        mended.store(true, Relaxed);
        run().expect(0);
        assert_eq!(causes(&project), ["ok -"; 2]);
    }
}

#[test]
fn a_budget_holds_across_runs_until_it_is_raised() {
    let server = ChatServer::start(|_| Reply::text("No."));
    let project = rewriting(
        &server,
        "max_tokens: 600",
        "repeats: 4\nbudget: {tokens: 3000}",
    );
    for _ in 0..2 {
        assert!(
            project
                .suitelab("run e.yaml")
                .expect(1)
                .err
                .contains("2 pending (budget): 2200 tokens")
        );
        assert_eq!(server.requests().len(), 2);
    }
    project.write("e.yaml", project.read("e.yaml").replace("3000", "9000"));
    project.run();
    assert_eq!(server.requests().len(), 4);
}

#[test]
fn a_dry_run_counts_the_questions_that_follow_a_suites_checks() {
    let server = ChatServer::start(|_| Reply::text("No."));
    let models = server.models("max_retries: 0");
    let project = Project::new(&format!("{TILL}{IMPORTED}{models}approaches: [guided]"));
    let plan = project.suitelab("run e.yaml --dry-run").expect(0);
    assert!(
        plan.out.contains("2 cells would run") && !plan.out.contains(" 0 model calls"),
        "{}",
        plan.out
    );
}

#[test]
fn a_time_budget_stops_new_steps_and_keeps_the_one_under_way() {
    let server = ChatServer::start(|_| {
        std::thread::sleep(std::time::Duration::from_secs(3));
        Reply::text("No.")
    });
    let project = rewriting(&server, "", "repeats: 2\nbudget: {time: 3s}");
    project.suitelab("run e.yaml --dry-run").expect(0);
    project
        .suitelab("run e.yaml --only approach=rewrite")
        .expect(1);
    assert!(causes(&project).contains(&"pending budget".to_owned()));
    // The answer that came after the deadline is stored, so finishing asks no question twice.
    project.write(
        "e.yaml",
        project.read("e.yaml").replace("time: 3s", "time: 1h"),
    );
    project.run();
    assert_eq!(
        causes(&project)
            .iter()
            .filter(|cause| *cause == "failed no_code")
            .count(),
        2
    );
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn a_users_own_ollama_is_asked_for_its_window_so_that_a_cut_is_noticed() {
    let server = ChatServer::start(|request| {
        if request.body.is_null() {
            let loaded = json!([
                {"name": "narrow:latest", "context_length": 1050},
                {"name": "wide:latest", "context_length": 1100},
            ]);
            return Reply(200, json!({"models": loaded}));
        }
        // The scripted usage is 1,000 tokens read and 100 written.
        let mut reply = Reply::text("No code.").with("/model", request.body["model"].clone());
        reply.1["system_fingerprint"] = "fp_ollama".into();
        reply
    });
    let url = server.url();
    let models = format!("models: {{narrow: {{url: '{url}'}}, wide: {{url: '{url}'}}}}");
    let project = Project::new(&format!(
        "{TILL}generators: {{}}\napproaches: [direct]\n{models}"
    ));
    assert_eq!(
        column(&project.run(), "model cause"),
        ["narrow prompt_cut", "wide no_code"]
    );
}

#[test]
fn the_local_model_answers_shows_its_silent_cut_and_dies_with_the_run() {
    let model = "provider: local, model: SmolLM2-135M-Instruct";
    let project = Project::new(&format!(
        "{TILL}generators: {{}}\napproaches: [direct]\nmodels: {{a: {{{model}, max_tokens: 4}}}}"
    ));
    let record = &project.run()[0];
    assert_eq!(
        values(record, "cause completion_tokens cost model_version"),
        "truncated 4 0.0 SmolLM2-135M-Instruct:q4_K_M"
    );
    assert_eq!(
        record["prompt_tokens"], "267",
        "Ollama splits the prompt otherwise than the model's own tokenizer"
    );
    assert!(project.processes("ollama").is_empty());

    // Our count of this prompt is under 256 and the model's own is over, so it is sent, and cut.
    project.write(
        "e.yaml",
        project
            .read("e.yaml")
            .replace("max_tokens: 4", "max_tokens: 4, context_window: 256"),
    );
    assert_eq!(
        values(&project.run()[0], "cause prompt_tokens"),
        "prompt_cut 256"
    );

    project.write(
        "e.yaml",
        project
            .read("e.yaml")
            .replace("max_tokens: 4, context_window: 256", "max_tokens: 999"),
    );
    let mut run = project.command("run e.yaml").spawn().unwrap();
    wait_for("Ollama's runner", 300, || {
        project.processes("--model").pop()
    });
    run.kill().unwrap();
    run.wait().unwrap();
    wait_for("Ollama to end", 10, || {
        project.processes("").is_empty().then_some(())
    });
}
