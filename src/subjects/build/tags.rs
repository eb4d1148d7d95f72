//! The expressions by which a build chooses tests for their tags or categories.

use std::{iter::Peekable, sync::LazyLock};

use regex::Regex;

const MOST_TOKENS: usize = 1000;

/// JUnit 5's syntax, and Surefire's for categories. `None` for an expression that cannot be read.
pub fn matches(expression: &str, tags: &[String]) -> Option<bool> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:any|none)\(\)|&&?|\|\|?|[!(),]|[^\s&|!(),]+").unwrap());
    let tokens: Vec<_> = TOKEN.find_iter(expression).map(|it| it.as_str()).collect();
    if tokens.len() > MOST_TOKENS {
        return None;
    }
    let mut reader = Reader {
        tokens: tokens.into_iter().peekable(),
        tags,
    };
    let holds = reader.any_of()?;
    reader.tokens.next().is_none().then_some(holds)
}

struct Reader<'a> {
    tokens: Peekable<std::vec::IntoIter<&'a str>>,
    tags: &'a [String],
}

impl Reader<'_> {
    fn takes(&mut self, spellings: &[&str]) -> bool {
        self.tokens.next_if(|it| spellings.contains(it)).is_some()
    }

    fn any_of(&mut self) -> Option<bool> {
        let mut holds = self.all_of()?;
        while self.takes(&["|", "||", ",", "OR"]) {
            holds |= self.all_of()?;
        }
        Some(holds)
    }

    fn all_of(&mut self) -> Option<bool> {
        let mut holds = self.one()?;
        while self.takes(&["&", "&&", "AND"]) {
            holds &= self.one()?;
        }
        Some(holds)
    }

    fn one(&mut self) -> Option<bool> {
        match self.tokens.next()? {
            "!" | "NOT" => Some(!self.one()?),
            "(" => self.any_of().filter(|_| self.takes(&[")"])),
            "any()" => Some(!self.tags.is_empty()),
            "none()" => Some(self.tags.is_empty()),
            name => {
                // A category is known by its simple name, as `Slow.class`.
                let category = name.trim_end_matches(".class").rsplit(['.', '$']).next()?;
                let is_it =
                    |tag: &String| tag == name || tag.strip_suffix(".class") == Some(category);
                Some(self.tags.iter().any(is_it))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_and_categories_are_read_as_junit_and_surefire_read_them() {
        let tags = ["slow".to_owned(), "Remote.class".to_owned()];
        for (expression, holds) in [
            ("db, slow", Some(true)),
            ("slow & !(db | shop.Remote)", Some(false)),
            ("db | slow & any()", Some(true)),
            ("NOT shop.Kinds$Remote", Some(false)),
            ("none()", Some(false)),
            ("(slow", None),
        ] {
            assert_eq!(matches(expression, &tags), holds, "{expression}");
        }
    }
}
