//! What single providers do in their own way, played by the scripted server.

use serde_json::json;

use crate::{chat_server::*, project::*};

const KEY: &str = "0123456789abcdef-secret";

/// One `direct` cell for each repeat, asked one after the other.
fn direct(models: &str, repeats: usize) -> Project {
    Project::new(&format!(
        "{TILL}generators: {{}}\n{models}approaches: [direct]\nrepeats: {repeats}\nlimits: {{model_calls: 1}}"
    ))
}

#[test]
fn azure_gets_its_version_its_header_and_further_fields() {
    let server = ChatServer::start(|_| Reply::code(SUITE));
    let models = server
        .models("provider: openai, api_key_header: api-key, headers: {x-team: qa}, reasoning_effort: low, request: {top_p: 0.5, seed: null}")
        .replace("/v1'", "/openai/deployments/m/chat/completions?api-version=2025-04-01-preview'");
    let project = direct(&models, 1);
    Output::of(project.command("run e.yaml").env("OPENAI_API_KEY", KEY)).expect(0);
    let request = server.requests().remove(0);
    assert_eq!(
        request.head[0],
        "POST /openai/deployments/m/chat/completions?api-version=2025-04-01-preview HTTP/1.1"
    );
    assert!(
        request.head.contains(&format!("api-key: {KEY}"))
            && request.head.contains(&"x-team: qa".into())
    );
    assert_eq!(request.authorization, "");
    assert_eq!(
        (&request.body["reasoning_effort"], &request.body["top_p"]),
        (&json!("low"), &json!(0.5))
    );
    assert!(
        request.body.get("seed").is_none()
            && !project.holds("results", KEY)
            && !project.holds("home/store", KEY)
    );
}

#[test]
fn geminis_thoughts_are_paid_for_and_its_filter_and_limit_are_outcomes() {
    let server = ChatServer::start(|request| match request.number {
        0 => Reply::code(SUITE).with(
            "/usage",
            json!({"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1700}),
        ),
        1 => Reply(
            200,
            json!({"choices": [{"index": 0, "finish_reason": "content_filter: PROHIBITED_CONTENT"}]}),
        ),
        2 => {
            let message =
                "The input token count (9000) exceeds the maximum number of tokens allowed (8000).";
            Reply(
                400,
                json!([{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}]),
            )
        }
        _ => Reply(
            400,
            json!({"error": {"type": "invalid_request_error", "message": "prompt is too long: 300 tokens > 20 maximum"}}),
        ),
    });
    let mut records = column(
        &direct(&server.models(""), 4).run(),
        "cause completion_tokens",
    );
    records.sort();
    assert_eq!(
        records,
        [
            "- 700",
            "prompt_too_long 0",
            "prompt_too_long 0",
            "refused -"
        ]
    );
}

#[test]
fn a_short_prompt_is_not_too_long_for_a_small_window() {
    let server = ChatServer::start(|request| {
        let limit = request.body["max_tokens"].as_u64().unwrap();
        if limit + 300 <= 4096 {
            return Reply::code(SUITE);
        }
        let message = format!(
            "This model's maximum context length is 4096 tokens. However, you requested {} tokens",
            limit + 300
        );
        Reply(400, json!({"message": message}))
    });
    // With the window known it asks once. Otherwise it learns the window from the refusal.
    for (settings, requests_so_far) in [("context_window: 4096", 1), ("", 3)] {
        assert_eq!(
            column(&direct(&server.models(settings), 1).run(), "status"),
            ["ok"]
        );
        assert_eq!(server.requests().len(), requests_so_far);
    }
}

#[test]
fn a_server_without_json_schemas_gets_the_schema_in_the_prompt() {
    let server = ChatServer::start(|request| match request.body.get("response_format") {
        Some(_) => Reply(
            400,
            json!({"error": {"message": "This response_format type is unavailable now"}}),
        ),
        None => Reply::text("```json\n{\"answer\": \"MONEY\"}\n```"),
    });
    let project = Project::new("");
    project.write(
        "code/Till.java",
        "public class Till { public void add(String a) {} public void pay(String b) {} }",
    );
    let arguments = format!(
        "inputs mine code --model m --url {} --format csv",
        server.url()
    );
    assert_eq!(
        column(&project.suitelab(&arguments).expect(0).rows(), "context"),
        ["MONEY", "MONEY"]
    );
    assert!(
        server
            .requests()
            .last()
            .unwrap()
            .prompt()
            .contains("It must follow this schema")
    );
}

#[test]
fn the_hubs_token_goes_to_the_hub() {
    let hub = ChatServer::start(|_| Reply(401, json!({})));
    let project = Project::new("");
    let mut command =
        project.command("compare suites/TillTest.java suites/TillTest.java --encoder gated/model");
    let output = Output::of(command.env("HF_ENDPOINT", hub.url()).env("HF_TOKEN", KEY)).expect(2);
    assert_eq!(hub.requests()[0].authorization, format!("Bearer {KEY}"));
    assert!(
        output.err.contains("set HF_TOKEN") && !output.err.contains(KEY),
        "{}",
        output.err
    );
}

#[test]
fn a_name_that_is_no_providers_own_sends_nothing() {
    let project = Project::new("");
    let mut humanize = project.command("humanize suites/TillTest.java --model llama3 --out out");
    let error = Output::of(humanize.env("OPENAI_API_KEY", KEY))
        .expect(2)
        .err;
    assert!(
        error.contains("nothing was sent") && error.contains("--url"),
        "{error}"
    );
}

#[test]
fn a_reasoning_model_gets_its_limit_under_the_name_that_it_takes() {
    let server = ChatServer::start(|request| match request.body.get("max_tokens") {
        Some(_) => Reply::error(400, "unsupported_parameter").with(
            "/error/message",
            "'max_tokens' is not supported. Use 'max_completion_tokens' instead.",
        ),
        None => Reply::code(SUITE),
    });
    assert_eq!(
        column(&direct(&server.models(""), 2).run(), "status"),
        ["ok", "ok"]
    );
    assert_eq!(server.requests().len(), 3);
    assert!(server.requests()[2].body["max_completion_tokens"].is_u64());
}

#[test]
fn cached_tokens_have_their_own_price_and_a_round_count_is_no_cut() {
    let usage = json!({"prompt_tokens": 2048, "completion_tokens": 0, "prompt_tokens_details": {"cached_tokens": 1048}});
    let server = ChatServer::start(move |_| Reply::code(SUITE).with("/usage", usage.clone()));
    for (cached_price, record) in [(", cached_input: 0", "ok 1.0"), ("", "ok -")] {
        let models = server.models(&format!("price: {{input: 1000, output: 1{cached_price}}}"));
        assert_eq!(column(&direct(&models, 1).run(), "status cost"), [record]);
    }
}

#[test]
fn claude_gets_the_schema_in_its_first_prompt() {
    let server = ChatServer::start(|_| Reply::text("{\"answer\": \"MONEY\"}"));
    let project = Project::new("");
    project.write(
        "code/Till.java",
        "public class Till { public void add(String a) {} }",
    );
    project
        .suitelab(&format!(
            "inputs mine code --model claude-sonnet-4-5 --url {}",
            server.url()
        ))
        .expect(0);
    assert!(
        server.requests()[0]
            .prompt()
            .contains("It must follow this schema")
    );
}

#[test]
fn ollama_is_told_not_to_cut_what_it_embeds() {
    let ollama = ChatServer::start(|request| match request.head[0].split(' ').nth(1) {
        Some("/api/version") => Reply(200, json!({"version": "0.12.0"})),
        Some("/api/embed") if request.body["truncate"] == false => Reply(
            200,
            json!({"model": "e", "embeddings": [[1.0, 0.0]], "prompt_eval_count": 9}),
        ),
        _ => Reply::error(404, "not_found"),
    });
    let project = Project::new(&format!(
        "{TILL}{IMPORTED}approaches: [rules]\nmeasures: embeddings\nencoders: {{e: {{endpoint: {{url: '{}'}}}}}}",
        ollama.url()
    ));
    assert_eq!(values(&project.run()[1], "cosine_e"), "1.0");
}
