//! Prompt templates, with `{{name}}` for each value.
//!
//! A recording is keyed by the prompt's hash. To change a built-in template is to orphan every
//! answer that users have paid for: add a new one under a new setting instead.

use std::{path::Path, sync::LazyLock};

use anyhow::{Result, bail};
use regex::{Captures, Regex};

use crate::base::{text, yaml::Document};

const MAX_BYTES: usize = 1 << 20;

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{\s*([A-Za-z_]+)\s*\}\}").unwrap());

pub struct Template(String);

impl Template {
    pub fn built_in(text: &str) -> Self {
        Self(text.replace("\r\n", "\n"))
    }

    /// The user's file, or else the built-in text. It may use `names`, and must use one of
    /// `needed`.
    pub fn load(
        file: Option<&Path>,
        built_in: &str,
        names: &[&str],
        needed: &[&str],
        document: &Document,
    ) -> Result<Self> {
        let Some(file) = file else {
            return Ok(Self::built_in(built_in));
        };
        let path = document.existing(file)?;
        let text = text::read(&path, MAX_BYTES)?;
        let braced = |names: &[&str], joint| {
            names
                .iter()
                .map(|name| format!("{{{{{name}}}}}"))
                .collect::<Vec<_>>()
                .join(joint)
        };
        let used: Vec<_> = PLACEHOLDER
            .captures_iter(&text)
            .map(|found| found[1].to_lowercase())
            .collect();
        if let Some(unknown) = used.iter().find(|name| !names.contains(&name.as_str())) {
            bail!(
                "{}: {} is not a placeholder of this prompt\nhint: use {}",
                path.display(),
                braced(&[unknown], ""),
                braced(names, ", ")
            );
        }
        if !used.iter().any(|name| needed.contains(&name.as_str())) {
            bail!(
                "{}: the model would not see any code\nhint: add {}",
                path.display(),
                braced(needed, " or ")
            );
        }
        Ok(Self(text))
    }

    /// Before it is filled.
    pub fn tokens(&self) -> u64 {
        crate::base::tokens::count(&self.0)
    }

    pub fn uses(&self, name: &str) -> bool {
        PLACEHOLDER
            .captures_iter(&self.0)
            .any(|found| found[1].eq_ignore_ascii_case(name))
    }

    /// One pass, so that braces in the values stay as they are.
    pub fn fill(&self, values: &[(&str, &str)]) -> String {
        let value = |found: &Captures| {
            values
                .iter()
                .find(|(name, _)| name.eq_ignore_ascii_case(&found[1]))
                .map_or("", |(_, value)| value)
        };
        PLACEHOLDER.replace_all(&self.0, value).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_not_searched_for_placeholders() {
        assert_eq!(
            Template("{{a}} {{ b }}".into()).fill(&[("a", "{{b}} $0"), ("b", "c")]),
            "{{b}} $0 c"
        );
    }
}
