//! Identifiers as words, and back.

pub const PRIMITIVES: [&str; 8] = [
    "boolean", "byte", "char", "short", "int", "long", "float", "double",
];

/// Splits at underscores and changes of case, and keeps each word's case: `parse`, `CSV`, `File`.
pub fn split(identifier: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for run in identifier
        .split(|c: char| !c.is_alphanumeric())
        .filter(|run| !run.is_empty())
    {
        let (chars, mut start): (Vec<_>, _) = (run.char_indices().collect(), 0);
        for (index, &(at, c)) in chars.iter().enumerate().skip(1) {
            let before = chars[index - 1].1;
            let after = chars.get(index + 1).map(|&(_, c)| c);
            let ends_capitals = before.is_uppercase() && after.is_some_and(char::is_lowercase);
            if c.is_uppercase() && (!before.is_uppercase() || ends_capitals) {
                words.push(&run[start..at]);
                start = at;
            }
        }
        words.push(&run[start..]);
    }
    words
}

pub fn lower(identifier: &str) -> Vec<String> {
    if identifier.contains('\\') {
        return split(&super::lexical::unescaped(identifier))
            .into_iter()
            .map(str::to_lowercase)
            .collect();
    }
    split(identifier)
        .into_iter()
        .map(str::to_lowercase)
        .collect()
}

pub fn capitalised(word: &str) -> String {
    let mut chars = word.chars();
    chars
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(chars)
        .collect()
}

/// `ExcelFormat`, from `EXCEL_FORMAT` or `excel format`.
pub fn upper_camel(text: &str) -> String {
    lower(text).iter().map(|word| capitalised(word)).collect()
}

/// `csvFormat`, from `CSVFormat`.
pub fn lower_camel(text: &str) -> String {
    let words = lower(text).into_iter().enumerate();
    words
        .map(|(index, word)| if index == 0 { word } else { capitalised(&word) })
        .collect()
}

/// The text with only what a name may hold. An escape becomes its character, since javac would read
/// it as one.
pub fn as_identifier(text: &str) -> String {
    let is_in_name =
        |character: &char| character.is_alphanumeric() || matches!(character, '_' | '$');
    super::lexical::unescaped(text)
        .chars()
        .filter(is_in_name)
        .collect()
}

/// Java's 50 classic reserved words, which is what CodeBLEU and the readability model call
/// keywords.
pub fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "abstract"
            | "assert"
            | "boolean"
            | "break"
            | "byte"
            | "case"
            | "catch"
            | "char"
            | "class"
            | "const"
            | "continue"
            | "default"
            | "do"
            | "double"
            | "else"
            | "enum"
            | "extends"
            | "final"
            | "finally"
            | "float"
            | "for"
            | "goto"
            | "if"
            | "implements"
            | "import"
            | "instanceof"
            | "int"
            | "interface"
            | "long"
            | "native"
            | "new"
            | "package"
            | "private"
            | "protected"
            | "public"
            | "return"
            | "short"
            | "static"
            | "strictfp"
            | "super"
            | "switch"
            | "synchronized"
            | "this"
            | "throw"
            | "throws"
            | "transient"
            | "try"
            | "void"
            | "volatile"
            | "while"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn acronyms_and_digits_stay_whole() {
        assert_eq!(
            split("toCSVFormat_withBase64Text"),
            ["to", "CSV", "Format", "with", "Base64", "Text"]
        );
        assert_eq!(
            (lower_camel("URIBuilder"), upper_camel("MAX_VALUE")),
            ("uriBuilder".into(), "MaxValue".into())
        );
    }
}
