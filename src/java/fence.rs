//! Finds the code in an answer, among prose and other fenced blocks.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    base::failure::{Cause, Failure},
    java::{
        Method, Source, Suite,
        lexical::{self, Span},
    },
};

/// An answer with more blocks than this is damaged, and the rest are not looked at.
const MOST_BLOCKS: usize = 1000;

/// At the start of a line, or at the end of a line of prose. Then comes the language, or the code
/// itself.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    let at_start = r"^[ \t>*-]*(?<first>`{3,}|~{3,})(?<info>[^`\n]*)$";
    let after_prose = r"^[^`\n]*(?:`{1,2}[^`\n]+`{1,2}[^`\n]*)*(?<last>`{3,})(?<language>\w*|(?i:java) [^`\n]*)[ \t\r]*$";
    Regex::new(&format!("(?m){at_start}|{after_prose}")).unwrap()
});
static CORRECTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)\b(final|corrected|fixed|revised|updated)\b").unwrap());
static EXAMPLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(example|excerpt|instance|only|just|alone|its own|also|optional(ly)?)\b")
        .unwrap()
});

struct Block<'a> {
    /// The prose since the block before.
    introduction: &'a str,
    text: &'a str,
}

/// The suite in an answer to a prompt that showed the suite `shown`, if any.
///
/// It is the last block with tests, but for a quotation of `shown` and a closing example. Failing
/// that it is the largest block, so that its errors are the ones reported.
pub fn java_in(answer: &str, shown: Option<&str>) -> Result<String, Failure> {
    let code = if Source::parse_valid(answer).is_ok() {
        Some(answer)
    } else {
        let blocks = blocks(answer);
        let largest = blocks
            .iter()
            .map(|block| block.text)
            .max_by_key(|text| text.len());
        choose_suite(&blocks, shown).or(largest)
    };
    match code {
        Some(code) => Ok(format!("{}\n", code.trim().replace("\r\n", "\n"))),
        None => Err(Failure::new(Cause::NoCode, "the answer holds no code")),
    }
}

/// The fenced text where that is the answer's bulk, and otherwise all of it.
pub fn prose_in(answer: &str) -> Result<String, Failure> {
    let fenced = blocks(answer)
        .into_iter()
        .map(|block| block.text)
        .find(|text| 2 * text.len() > answer.len());
    let prose = fenced.unwrap_or(answer).trim();
    if prose.is_empty() {
        Err(Failure::new(Cause::NoCode, "the answer is empty"))
    } else {
        Ok(prose.to_owned())
    }
}

fn choose_suite<'a>(blocks: &[Block<'a>], shown: Option<&str>) -> Option<&'a str> {
    let shown = shown.and_then(|text| Source::parse(text).ok());
    let shown_tests = shown
        .as_ref()
        .map(|source| Suite::of(source).tests)
        .unwrap_or_default();
    let was_shown = |test: &Method| {
        shown_tests
            .iter()
            .any(|shown| shown.node.text() == test.node.text())
    };
    let mut own = Vec::new();
    let mut quoted = Vec::new();
    for block in blocks {
        let Ok(source) = Source::parse(block.text) else {
            continue;
        };
        let tests = Suite::of(&source).tests;
        if source.types().next().is_none() || tests.is_empty() {
            continue;
        }
        let is_quotation = tests.len() == shown_tests.len() && tests.iter().all(was_shown);
        if is_quotation { &mut quoted } else { &mut own }.push((block, tests.len()));
    }
    let suites = if own.is_empty() { quoted } else { own };
    let chosen = suites.into_iter().reduce(|earlier, later| {
        if is_example(later, earlier.1) {
            earlier
        } else {
            later
        }
    });
    chosen.map(|(block, _)| block.text)
}

/// Whether a block with so many tests only illustrates an earlier suite, and does not replace it.
fn is_example((block, tests): (&Block, usize), earlier_tests: usize) -> bool {
    let last_sentence = block.introduction.trim().lines().last().unwrap_or_default();
    if tests >= earlier_tests || CORRECTION.is_match(last_sentence) {
        return false;
    }
    2 * tests <= earlier_tests || EXAMPLE.is_match(last_sentence)
}

fn blocks(answer: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let mut rest = answer;
    for _ in 0..MOST_BLOCKS {
        let Some(opening) = OPENING.captures(rest) else {
            break;
        };
        let fence = opening
            .name("first")
            .or(opening.name("last"))
            .expect("each branch has a fence");
        let info = opening
            .name("info")
            .or(opening.name("language"))
            .map_or("", |info| info.as_str());
        let start = fence.end() + language_length(info);
        let inside = &rest[start..];
        let length = block_length(inside, fence.as_str());
        if !inside[..length].trim().is_empty() {
            blocks.push(Block {
                introduction: &rest[..fence.start()],
                text: &inside[..length],
            });
        }
        rest = inside[length..].trim_start_matches(['`', '~']);
    }
    blocks
}

/// How much of the opening fence's line is not yet code.
fn language_length(info: &str) -> usize {
    let is_code = info.trim_end().ends_with([';', '{']);
    match info.get(..5) {
        _ if !is_code => info.len(),
        Some(start) if start.eq_ignore_ascii_case("java ") => start.len(),
        _ => 0,
    }
}

/// Up to the closing fence, or to the end where there is none.
fn block_length(inside: &str, fence: &str) -> usize {
    let is_closing = |&at: &usize| {
        let before = inside[..at].rsplit('\n').next().unwrap_or_default().trim();
        before.is_empty() || before.ends_with('}')
    };
    let first_fence = inside
        .match_indices(fence)
        .map(|(at, _)| at)
        .find(is_closing)
        .unwrap_or(inside.len());
    // A fence in a Java comment or literal closes nothing. In a shell's block `lib/*` opens no
    // comment, so reading on must give a class.
    let in_code = lexical::spans(inside)
        .filter(|(span, _)| *span == Span::Code)
        .find_map(|(_, range)| Some(range.start + inside[range].find(fence)?))
        .unwrap_or(inside.len());
    if in_code != first_fence && Source::parse_valid(&inside[..in_code]).is_ok() {
        in_code
    } else {
        first_fence
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SUITE: &str = "class A {\n@Test public void better() {}\n}";

    fn suite_of(names: &str) -> String {
        let tests: String = names
            .split(' ')
            .map(|name| format!("@Test public void {name}() {{}}\n"))
            .collect();
        format!("class A {{\n{tests}}}\n")
    }

    #[test]
    fn the_suite_is_found_however_it_is_fenced() {
        let quoted_input =
            "```\nclass A { @Test public void test0() { andMuchLongerThanTheRewrite(); } }\n```";
        for answer in [
            format!(
                "Step 1.\n{quoted_input}\n```java\n{SUITE}\n```\nRun it:\n```sh\nmvn test\n```"
            ),
            format!("```Java\r\n{}\r\n```", SUITE.replace('\n', "\r\n")),
            format!("```\n{SUITE}```"),
            format!("Never closed:\n  ```java\n{SUITE}"),
            format!("Here are the tests of `A`: ```java\n{SUITE}\n``` They pass."),
            format!("Here: ```java {SUITE}\n```"),
            format!("~~~java\n{SUITE}\n~~~"),
            format!(
                "Build:\n```\njavac -cp lib/* A.java # it's quick\n```\n```java\n{SUITE}\n```\n/* */"
            ),
            SUITE.to_owned(),
        ] {
            assert_eq!(java_in(&answer, None), Ok(format!("{SUITE}\n")), "{answer}");
        }
    }

    #[test]
    fn a_fence_in_a_comment_or_literal_closes_nothing() {
        for member in [
            "String s = \"\"\"\n```\nx\n```\n\"\"\";",
            "/*\n```java\nnew A() {}```\n*/",
            "// {}```",
            "/*\n```\n*/",
        ] {
            let suite = SUITE.replacen('{', &format!("{{\n{member}"), 1) + "\n";
            for answer in [
                format!("```java\n{suite}```\nDone."),
                format!("````\n{suite}````"),
                suite.clone(),
            ] {
                assert_eq!(java_in(&answer, None).unwrap(), suite, "{answer}");
            }
        }
    }

    #[test]
    fn a_closing_example_is_not_the_suite_and_a_correction_is() {
        let chosen = |prose: &str, later: &str| {
            java_in(
                &format!(
                    "```\n{}```\n{prose}\n```\n{}```",
                    suite_of("a b c"),
                    suite_of(later)
                ),
                None,
            )
            .unwrap()
        };
        assert_eq!(chosen("Like this:", "a"), suite_of("a b c"));
        assert_eq!(chosen("For example:", "a b"), suite_of("a b c"));
        assert_eq!(chosen("The corrected suite:", "a"), suite_of("a"));
        assert_eq!(chosen("Without the last:", "a b"), suite_of("a b"));
    }

    #[test]
    fn a_quotation_of_the_input_never_hides_that_tests_were_dropped() {
        let input = suite_of("test0 test1 test2");
        let rewrite = suite_of("test0");
        for blocks in [[&input, &rewrite], [&rewrite, &input]] {
            let answer = blocks.map(|block| format!("```\n{block}```\n")).concat();
            assert_eq!(java_in(&answer, Some(&input)).unwrap(), rewrite);
        }
        assert_eq!(
            java_in(&format!("```\n{input}```"), Some(&input)).unwrap(),
            input
        );
    }

    #[test]
    fn prose_is_not_code() {
        assert_eq!(
            java_in("This class tests ```A```.\n```\n```", None)
                .unwrap_err()
                .cause,
            Cause::NoCode
        );
    }

    #[test]
    fn a_summary_keeps_the_prose_around_a_short_example() {
        assert_eq!(
            prose_in("Sure:\n```\nIt parses each line of a file.\n```").unwrap(),
            "It parses each line of a file."
        );
        assert!(
            prose_in("It parses each line of a file, like this:\n```\nparse()\n```")
                .unwrap()
                .starts_with("It parses")
        );
    }
}
