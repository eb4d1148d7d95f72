//! Words for the values in a test, in upper camel case.

use crate::{
    analysis::inputs::{looks_random, unescape},
    java::{Value, words},
};

/// Facts of this rank and beyond give a value itself. They tell tests apart when nothing else does.
pub const EXACT: u8 = 6;
const LONGEST_NUMBER: usize = 10;
const LONGEST_TEXT: usize = 24;
const SMALL_NUMBERS: [&str; 11] = [
    "Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten",
];
const SIGNS: [(char, &str); 36] = [
    ('"', "Quote"),
    ('\'', "Apostrophe"),
    ('\\', "Backslash"),
    ('\n', "Newline"),
    ('\r', "CarriageReturn"),
    ('\t', "Tab"),
    (' ', "Space"),
    (',', "Comma"),
    ('.', "Dot"),
    (':', "Colon"),
    (';', "Semicolon"),
    ('-', "Hyphen"),
    ('+', "Plus"),
    ('*', "Star"),
    ('/', "Slash"),
    ('=', "Equals"),
    ('!', "Exclamation"),
    ('?', "QuestionMark"),
    ('@', "At"),
    ('#', "Hash"),
    ('$', "Dollar"),
    ('%', "Percent"),
    ('&', "Ampersand"),
    ('_', "Underscore"),
    ('(', "OpeningParen"),
    (')', "ClosingParen"),
    ('[', "OpeningBracket"),
    (']', "ClosingBracket"),
    ('{', "OpeningBrace"),
    ('}', "ClosingBrace"),
    ('<', "LessThan"),
    ('>', "GreaterThan"),
    ('^', "Caret"),
    ('~', "Tilde"),
    ('`', "Backtick"),
    ('|', "Pipe"),
];

/// Phrases for a value that is called `noun`, with their ranks. Each makes the one before it needless.
pub fn describe(value: Value, noun: &str) -> Vec<(String, u8)> {
    let with = |adjective: &str, rank| (format!("{adjective}{noun}"), rank);
    let exactly = |value: Option<String>| value.map(|value| (format!("{noun}{value}"), EXACT));
    let (vague, exact) = match value {
        Value::Null if noun == "Object" || noun == "Argument" => (("Null".into(), 0), None),
        Value::Null => (with("Null", 0), None),
        Value::Empty | Value::Text("") => (with("Empty", 1), None),
        Value::Text(text) if text.trim().is_empty() => (with("Blank", 1), None),
        Value::Number(0.0) if noun == "Number" => (("Zero".into(), 2), None),
        Value::Number(0.0) if noun.ends_with("Argument") => (with("Zero", 3), None),
        Value::Number(0.0) => (with("Zero", 2), None),
        Value::Number(number) if number < 0.0 => (with("Negative", 1), exactly(digits(number))),
        Value::Number(number) => (with("Positive", 5), exactly(digits(number))),
        Value::Flag(flag) => {
            let value = if flag { "True" } else { "False" };
            (
                (format!("{}{value}", noun.trim_start_matches("Flag")), 3),
                None,
            )
        }
        Value::Nulls => ((format!("{noun}OfNulls"), 3), None),
        Value::Mock => (with("Mock", 4), None),
        Value::Constant(name) => ((words::upper_camel(name), 3), None),
        Value::Character(written) => {
            let Some(name) = character(written) else {
                return Vec::new();
            };
            let rank = if content(written).contains(char::is_alphanumeric) {
                5
            } else {
                3
            };
            (
                (format!("{name}As{noun}").replace("AsCharacter", ""), rank),
                None,
            )
        }
        Value::Text(written) => return describe_text(written, noun),
        Value::Unknown => return Vec::new(),
    };
    std::iter::once(vague).chain(exact).collect()
}

fn describe_text(written: &str, noun: &str) -> Vec<(String, u8)> {
    let text = content(written);
    let vague = if text.chars().all(|it| it.is_ascii_digit()) {
        (format!("Numeric{noun}"), 3)
    } else {
        (format!("NonEmpty{noun}"), 5)
    };
    let exact = match self::text(written) {
        Some(words) if words == noun => None,
        Some(words) if !text.contains(char::is_alphanumeric) => {
            Some((format!("{words}As{noun}"), 4))
        }
        // `withNameNull` would say that there is no name.
        Some(words) if words == "Null" => Some((format!("{noun}SpellingNull"), EXACT)),
        Some(words) => Some((format!("{noun}{words}"), EXACT)),
        None => last_word(&text).map(|word| (format!("{noun}EndingIn{word}"), EXACT + 2)),
    };
    std::iter::once(vague).chain(exact).collect()
}

/// What tells one address or class name from another. The length of a text seldom causes anything.
fn last_word(text: &str) -> Option<String> {
    let word = text.rsplit(|it: char| !it.is_ascii_alphabetic()).next()?;
    let is_a_word = (3..=LONGEST_TEXT).contains(&word.len()) && !looks_random(text);
    is_a_word.then(|| words::upper_camel(word))
}

/// `Three`, `MinusOne`, `42` or `Minus0Point5`. `None` for a number with too many digits.
pub fn number(number: f64) -> Option<String> {
    match number {
        -1.0 => Some("MinusOne".into()),
        0.0..=10.0 if number.fract() == 0.0 => Some(SMALL_NUMBERS[number as usize].into()),
        _ => digits(number),
    }
}

fn digits(number: f64) -> Option<String> {
    let written = number.abs().to_string();
    let sign = if number < 0.0 { "Minus" } else { "" };
    (number.is_finite() && written.len() <= LONGEST_NUMBER)
        .then(|| format!("{sign}{}", written.replace('.', "Point")))
}

/// `Comma`, `LetterQ` or `Digit7`, for what is written between two apostrophes.
pub fn character(written: &str) -> Option<String> {
    match content(written).chars().next()? {
        digit @ '0'..='9' => Some(format!("Digit{digit}")),
        letter @ 'A'..='Z' => Some(format!("Capital{letter}")),
        letter @ 'a'..='z' => Some(format!("Letter{}", letter.to_ascii_uppercase())),
        other => sign(other).map(String::from),
    }
}

/// `PriceList`, `HyphenS` or `DoubleHyphen`, for what is written between two quotes. `None` for a
/// text that is long or looks random.
pub fn text(written: &str) -> Option<String> {
    let text = content(written);
    let spelt = |character: char| match character {
        _ if character.is_ascii_alphanumeric() => Some(character.to_ascii_uppercase().to_string()),
        _ => sign(character).map(String::from),
    };
    match text.chars().collect::<Vec<_>>()[..] {
        [] => None,
        [only] => spelt(only),
        [first, second] if first == second && sign(first).is_some() => {
            Some(format!("Double{}", spelt(first)?))
        }
        [first, second] => Some(spelt(first)? + &spelt(second)?),
        _ if looks_random(&text) || !text.is_ascii() || text.len() > LONGEST_TEXT => None,
        [first, ..] => {
            let words = words::upper_camel(&text);
            (!words.is_empty()).then(|| format!("{}{words}", sign(first).unwrap_or_default()))
        }
    }
}

/// The name of the first character of a text, where that is no letter or digit.
pub fn first_sign(written: &str) -> Option<&'static str> {
    sign(content(written).chars().next()?)
}

fn sign(character: char) -> Option<&'static str> {
    let found = SIGNS.iter().find(|(sign, _)| *sign == character);
    found.map(|(_, name)| *name)
}

fn content(written: &str) -> String {
    if written == "\"" {
        return written.to_owned();
    }
    unescape(&format!("\"{written}\""))
}
