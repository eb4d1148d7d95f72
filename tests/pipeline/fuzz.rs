//! Seeded damage to Java sources and to models' answers. `SUITELAB_FUZZ_SEED` draws another series.

use fastrand::Rng;

use crate::{chat_server::*, project::*};

const SOURCES: [&str; 4] = [
    include_str!("../fixtures/generated/Till_ESTest.java"),
    include_str!("../fixtures/generated/RegressionTest0.java"),
    include_str!("../fixtures/shop/src/shop/Shapes.java"),
    SUITE,
];
const ODDITIES: [&str; 16] = [
    "",
    "é",
    "𝒳x",
    "_",
    "$",
    "\"\"",
    "\"ß€\"",
    "'\\''",
    "null",
    "/*é*/",
    "\r\n",
    "-1",
    "0x",
    "```",
    "()",
    "this",
];

fn seed() -> u64 {
    std::env::var("SUITELAB_FUZZ_SEED").map_or(1, |seed| seed.parse().unwrap())
}

/// Lines and words are moved whole, so that much of it still parses and gets past the first check.
fn damaged(text: &str, random: &mut Rng) -> String {
    let mut text = text.to_owned();
    for _ in 0..random.usize(1..4) {
        let unit = if random.u8(..3) == 0 {
            r".*\n"
        } else {
            r#"\w+|"[^"\n]*""#
        };
        let parts: Vec<_> = regex::Regex::new(unit)
            .unwrap()
            .find_iter(&text)
            .map(|part| part.range())
            .collect();
        let [Some(place), Some(other)] = [(); 2].map(|()| random.choice(&parts).cloned()) else {
            continue;
        };
        let new = if random.bool() {
            &text[other]
        } else {
            random.choice(ODDITIES).unwrap()
        }
        .to_owned();
        text.replace_range(place, &new);
    }
    text
}

#[test]
fn no_source_crashes_a_command_that_reads_java() {
    let project = Project::new("");
    let mut random = Rng::with_seed(seed());
    for number in 0..400 {
        let original = SOURCES[number % SOURCES.len()];
        project.write(format!("sound/F{number}.java"), original);
        project.write(
            format!("odd/F{number}.java"),
            damaged(original, &mut random),
        );
    }
    let measured = project
        .suitelab("measure odd --format csv")
        .expect(0)
        .rows();
    let valid: Vec<_> = measured
        .iter()
        .filter(|row| row["status"] == "ok")
        .collect();
    assert!(
        measured.len() == 400 && (100..400).contains(&valid.len()),
        "{}",
        valid.len()
    );
    for row in valid {
        let name = row["file"].rsplit('/').next().unwrap();
        project.write(
            format!("valid/{name}"),
            project.read(&format!("odd/{name}")),
        );
    }
    assert_eq!(
        project
            .suitelab("compare sound odd --format csv")
            .expect(0)
            .rows()
            .len(),
        400
    );
    project.suitelab("inputs mine odd").expect(0);
    project
        .suitelab("inputs judge valid --sources valid")
        .expect(0);
    project.suitelab("asserts mine odd --out pairs").expect(0);
    project.suitelab("asserts suggest valid --top 1").expect(0);
    project
        .suitelab("humanize valid --out readable -q")
        .expect(0);
    let readable = project
        .suitelab("measure readable --format csv")
        .expect(0)
        .rows();
    assert!(readable.len() > 50 && readable.iter().all(|row| row["status"] == "ok"));
}

#[test]
fn any_answer_is_an_outcome_and_our_own_approaches_lose_nothing_by_it() {
    let server = ChatServer::start(|request| {
        let wording = r#"{"situation": "a small price", "variables": {"till0": "till"}, "intent": "Adds a price."}"#;
        let is_guided = request.body.get("response_format").is_some();
        let answer = if is_guided {
            format!("{wording}\n\n\n\n")
        } else {
            format!("Here.\n```java\n{SUITE}```\n")
        };
        Reply::text(&damaged(
            &answer,
            &mut Rng::with_seed(1000 * seed() + request.number as u64),
        ))
    });
    let approaches = "approaches: [rewrite, guided, repair: {rounds: 1}]\nrepeats: 12";
    let records = Project::new(&format!(
        "{TILL}{IMPORTED}{}{approaches}",
        server.models("")
    ))
    .run();
    let (rewrites, ours): (Vec<_>, Vec<_>) = records
        .into_iter()
        .filter(|row| row["approach"] != "original")
        .partition(|row| row["approach"].starts_with("rewrite"));
    assert!(rewrites.iter().any(|row| row["status"] == "failed"));
    assert_eq!(
        column(&ours, "status verdict tests"),
        ["ok preserved 2"; 24]
    );
}
