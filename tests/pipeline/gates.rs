//! TestHumanizer's gates, and the embeddings that they stand on.

use serde_json::json;

use crate::{chat_server::*, project::*};

const ENCODER: &str = "sentence-transformers/all-MiniLM-L6-v2";

fn gated(server: &ChatServer, approach: &str, more: &str) -> Project {
    Project::new(&format!(
        "{TILL}{IMPORTED}{}approaches: [{{rewrite: {{{approach}}}}}]\n{more}",
        server.models("")
    ))
}

fn unlike_the_original(name: &str) -> Reply {
    Reply::code(&suite_with(&format!(
        "@Test public void {name}() {{ {} }}",
        "new Till.Receipt().text().isEmpty(); ".repeat(20)
    )))
}

#[test]
fn a_rewrite_below_the_ctses_threshold_is_asked_for_again_until_one_passes() {
    let server = ChatServer::start(|request| match request.number {
        0 => unlike_the_original("first"),
        1 => Reply::text("No."),
        _ => Reply::code(&SUITE.replace("test0", "adds")),
    });
    let project = gated(&server, "gates: {ctses: 0.5}", "measures: similarity");
    let record = project.run().remove(1);
    assert_eq!(
        values(&record, "status attempts tests prompt_tokens"),
        "ok 3 2 3000"
    );
    let attempts = project.rows("attempts.csv");
    assert_eq!(
        column(&attempts, "attempt chosen cause"),
        ["1 false -", "2 false no_code", "3 true -"]
    );
    assert!(
        attempts[0]["ctses"].parse::<f64>().unwrap() < 0.5
            && attempts[2]["ctses"] == record["ctses_avg"]
    );
    project.suitelab("run e.yaml --replay").expect(0);
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn after_three_retries_the_closest_by_cosine_is_kept_and_each_text_is_embedded_once() {
    let server = ChatServer::start(|request| {
        Reply::code(&SUITE.replace("test0", ["far", "nearest", "near", "far"][request.number]))
    });
    let embeddings = ChatServer::start(|request| {
        if request.body.is_null() {
            return Reply::error(404, "not_ollama");
        }
        let vectors = [
            ("nearest(", [3, 4]),
            ("near(", [5, 12]),
            ("far(", [0, 1]),
            ("test0(", [1, 0]),
        ];
        let (_, vector) = vectors
            .into_iter()
            .find(|(word, _)| request.body["input"].as_str().unwrap().contains(word))
            .unwrap();
        Reply(
            200,
            json!({"model": "scripted-e", "data": [{"embedding": vector}], "usage": {"prompt_tokens": 50}}),
        )
    });
    let encoders = format!(
        "measures: embeddings\nencoders: {{e: {{endpoint: {{url: '{}'}}}}}}",
        embeddings.url()
    );
    let project = gated(
        &server,
        "gates: {cosine: 0.8, encoder: e, ctses: 0.5}",
        &encoders,
    );
    project.run();
    assert_eq!(
        values(&project.run()[1], "attempts cosine_e prompt_tokens"),
        "4 0.6 4000"
    );
    assert_eq!(
        column(&project.rows("attempts.csv"), "chosen"),
        ["false", "true", "false", "false"]
    );
    assert!(project.holds("results/e/suites", "nearest("));
    assert_eq!(
        (
            server.requests().len(),
            embeddings
                .requests()
                .iter()
                .filter(|it| !it.body.is_null())
                .count(),
            project.rows("calls.csv").len()
        ),
        (4, 4, 8)
    );
}

#[test]
fn a_refused_prompt_is_not_sent_again_and_a_text_too_long_to_embed_has_no_cosine() {
    let server =
        ChatServer::start(
            |request| match (request.body["input"].is_string(), request.number) {
                (true, _) => Reply::error(400, "context_length_exceeded"),
                (false, 0) => Reply::error(400, "invalid_prompt"),
                (false, _) => unlike_the_original("a"),
            },
        );
    let more = format!(
        "repeats: 2\nlimits: {{model_calls: 1}}\nmeasures: embeddings\nencoders: {{e: {{endpoint: {{url: '{}'}}}}}}",
        server.url()
    );
    let records = gated(&server, "gates: {cosine: 0.8, encoder: e}", &more).run();
    let mut rewrites = column(
        &[records[1].clone(), records[3].clone()],
        "cause attempts cosine_e",
    );
    rewrites.sort();
    assert_eq!(rewrites, ["- 1 -", "invalid_prompt 1 -"]);
}

#[test]
fn summaries_stop_at_the_side_threshold_and_a_stand_in_is_named_as_such() {
    const SUMMARIES: [&str; 2] = [
        "Soup needs leeks and some salt.",
        "The Java class Till of package shop adds a price to its total, and has coins and a receipt.",
    ];
    let server = ChatServer::start(|request| {
        SUMMARIES
            .get(request.number)
            .map_or_else(|| Reply::code(SUITE), |summary| Reply::text(summary))
    });
    let more = format!(
        "side: {{stand_in: {ENCODER}}}\nmeasures: embeddings\nencoders: {{mini: {{hub: {ENCODER}, mode: whole-suite}}}}"
    );
    let project = gated(&server, "context: summary-based, gates: {side: 0.5}", &more);
    let record = project.run().remove(1);
    assert_eq!(
        column(&project.rows("attempts.csv"), "purpose chosen"),
        ["summary false", "summary true", "rewrite true"]
    );
    assert!(server.requests()[2].prompt().contains(SUMMARIES[1]));
    assert_eq!(record["side_encoder"], format!("stand-in {ENCODER}"));
    assert!(
        record["side"].parse::<f64>().unwrap() >= 0.5
            && record["cosine_mini"].parse::<f64>().unwrap() > 0.9999
    );

    // A replay does without the encoder.
    std::fs::remove_file(project.path("home/tools")).unwrap();
    project.suitelab("run e.yaml --replay").expect(0);
    assert_eq!(project.rows("records.csv")[1], record);
    assert!(!project.path("home/tools").exists());
}

#[test]
fn an_older_model_with_only_a_word_list_gives_the_same_cosine() {
    let project = Project::new("");
    project.write("Other.java", suite_with("void größe() {}"));
    let compare = |encoder: &str| {
        project
            .suitelab(&format!(
                "compare suites/TillTest.java Other.java --format csv --encoder {encoder}"
            ))
            .expect(0)
            .out
    };
    let from_hub = compare(ENCODER);
    for file in ["config.json", "model.safetensors", "vocab.txt"] {
        project.write(
            format!("old/{file}"),
            std::fs::read(project.path(format!(
                "home/tools/encoder-{}/{file}",
                ENCODER.replace('/', "--")
            )))
            .unwrap(),
        );
    }
    assert_eq!(compare("old"), from_hub);
}
