//! Finds the code in an answer, among prose and other fenced blocks.

use crate::{
    java::{Source, Suite},
    record::{Cause, Failure},
};

/// The last block that is a whole suite, since models quote their input first. Failing that, the
/// largest block, so that its errors are the ones reported.
pub fn java_in(answer: &str) -> Result<String, Failure> {
    let blocks = blocks(answer);
    let has_tests = |text: &str| {
        Source::parse(text).is_ok_and(|source| source.types().next().is_some() && !Suite::of(&source).tests.is_empty())
    };
    let unfenced = || (blocks.is_empty() && Source::parse_valid(answer).is_ok()).then_some(answer);
    let fenced = blocks.iter().rev().find(|block| has_tests(block)).or(blocks.iter().max_by_key(|block| block.len()));
    match fenced.map(String::as_str).or_else(unfenced) {
        Some(code) => Ok(format!("{}\n", code.trim())),
        None => Err(Failure::new(Cause::NoCode, "the answer holds no code")),
    }
}

/// The fenced text where that is the answer's bulk, and otherwise all of it.
pub fn prose_in(answer: &str) -> Result<String, Failure> {
    let fenced = blocks(answer).into_iter().find(|block| 2 * block.len() > answer.len());
    let prose = fenced.as_deref().unwrap_or(answer).trim();
    if prose.is_empty() { Err(Failure::new(Cause::NoCode, "the answer is empty")) } else { Ok(prose.to_owned()) }
}

fn blocks(answer: &str) -> Vec<String> {
    let (mut blocks, mut open) = (Vec::new(), None::<String>);
    for line in answer.lines() {
        match (&mut open, line.trim().strip_prefix("```")) {
            (Some(_), Some(_)) => blocks.extend(open.take()),
            // A fence may close on the line of the last brace, and code may start on the fence's line.
            (Some(block), None) if line.trim_end().ends_with("}```") => {
                *block += line.trim_end().trim_end_matches('`');
                blocks.extend(open.take());
            }
            (Some(block), None) => block.extend([line, "\n"]),
            (None, Some(rest)) if rest.ends_with(';') => open = Some(format!("{rest}\n")),
            (None, Some(rest)) if !rest.trim_start_matches('`').contains("```") => open = Some(String::new()),
            (None, _) => {}
        }
    }
    blocks.extend(open);
    blocks.retain(|block| !block.trim().is_empty());
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    const SUITE: &str = "class A {\n@Test public void better() {}\n}";

    #[test]
    fn the_suite_is_found_however_it_is_fenced() {
        let quoted_input = "```\nclass A { @Test public void test0() { andMuchLongerThanTheRewrite(); } }\n```";
        for answer in [
            format!("Step 1.\n{quoted_input}\n```java\n{SUITE}\n```\nRun it:\n```sh\nmvn test\n```"),
            format!("```Java\r\n{}\r\n```", SUITE.replace('\n', "\r\n")),
            format!("```\n{SUITE}```"),
            format!("Never closed:\n  ```java\n{SUITE}"),
            SUITE.to_owned(),
        ] {
            assert_eq!(java_in(&answer), Ok(format!("{SUITE}\n")), "{answer}");
        }
    }

    #[test]
    fn prose_is_not_code() {
        assert_eq!(java_in("This class tests ```A```.\n```\n```").unwrap_err().cause, Cause::NoCode);
    }

    #[test]
    fn a_summary_keeps_the_prose_around_a_short_example() {
        assert_eq!(
            prose_in("Sure:\n```\nIt parses each line of a file.\n```").unwrap(),
            "It parses each line of a file."
        );
        assert!(
            prose_in("It parses each line of a file, like this:\n```\nparse()\n```").unwrap().starts_with("It parses")
        );
    }
}
