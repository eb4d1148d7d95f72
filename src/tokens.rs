//! Token counts by `o200k_base`, the tokenizer of gpt-4o.

/// The library's pattern overflows its stack on a run of about a million like characters.
const LONGEST_PIECE: usize = 20_000;

pub fn count(text: &str) -> u64 {
    let tokenizer = tiktoken_rs::o200k_base_singleton();
    pieces(text).map(|piece| tokenizer.encode_ordinary(piece).len() as u64).sum()
}

/// Cuts before an indented line, which no token spans, and elsewhere only if there is none.
fn pieces(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let head = &rest[..rest.floor_char_boundary(LONGEST_PIECE)];
        let has_code =
            |&start: &usize| head[start..].trim_start_matches([' ', '\t']).starts_with(|c: char| c.is_alphanumeric());
        let cut = head.rmatch_indices('\n').map(|(at, _)| at + 1).find(has_code).filter(|_| head.len() < rest.len());
        let piece;
        (piece, rest) = rest.split_at(cut.unwrap_or(head.len()));
        (!piece.is_empty()).then_some(piece)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cutting_changes_no_count_and_survives_absurd_text() {
        let text = "class A {\n\n  int b = 1234;  \n//c\n\tvoid d() { }\n}\n".repeat(2000);
        assert_eq!(count(&text), tiktoken_rs::o200k_base_singleton().encode_ordinary(&text).len() as u64);
        assert!(count(&" ".repeat(1_100_000)) > 0);
    }
}
