//! Is an input of its parameter's kind? As in the paper, it is if any one tool says so.

use anyhow::Result;

use super::{Asker, Context, Kind, Mined, Recogniser, Site, numbers};
use crate::{
    base::failure::Failure,
    services::session::{Receipts, Session},
};

#[derive(Default)]
pub struct Judge<'a> {
    /// It takes the place of the contexts' word lists.
    pub recogniser: Option<(&'a Recogniser, &'a Session)>,
    pub asker: Option<Asker<'a>>,
}

impl Judge<'_> {
    /// Each site's parameter, and whether its input is readable. A model's unusable answer is a
    /// failure, and no "no".
    pub fn judge(
        &self,
        sites: &[Site],
        mined: &[Mined],
        receipts: &mut Receipts,
    ) -> Result<Result<Vec<(usize, bool)>, Failure>> {
        let mut judged = Vec::new();
        for site in sites {
            let is_readable = match mined[site.parameter].found().zip(site.value()) {
                Some((context, value)) => self.accepts(context, &value, receipts)?,
                None => Ok(false),
            };
            match is_readable {
                Ok(is_readable) => judged.push((site.parameter, is_readable)),
                Err(failure) => return Ok(Err(failure)),
            }
        }
        Ok(Ok(judged))
    }

    fn accepts(
        &self,
        context: &Context,
        value: &str,
        receipts: &mut Receipts,
    ) -> Result<Result<bool, Failure>> {
        let by_rules = match self.recogniser {
            Some((recogniser, session)) if !context.entities.is_empty() => {
                context.matches(value) || recogniser.finds(value, &context.entities, session)?
            }
            _ => context.accepts(value),
        };
        let is_open = !by_rules && context.kind == Kind::String && !value.trim().is_empty();
        match &self.asker {
            Some(asker) if is_open => asker.accepts(context, value, receipts),
            _ => Ok(Ok(by_rules)),
        }
    }
}

impl Context {
    /// With no download and no model. A user's context with neither pattern nor words has only its
    /// seeds to go by.
    pub fn accepts(&self, value: &str) -> bool {
        let is_bare = self.pattern.is_none() && self.words.is_empty();
        self.matches(value)
            || self.is_listed(value)
            || is_bare && self.seeds.0.iter().any(|seed| seed == value)
    }

    fn matches(&self, value: &str) -> bool {
        let rule = if self.kind == Kind::Number {
            numbers::follows_rule(&self.name, value)
        } else {
            None
        };
        self.pattern
            .as_ref()
            .map_or(rule == Some(true), |pattern| pattern.is_match(value))
    }

    /// A few words of letters, among which is one of the list: `Enrico Fermi`, `john.doe`, `Paris,
    /// France`.
    fn is_listed(&self, value: &str) -> bool {
        let lower = value.to_lowercase();
        let words: Vec<_> = lower
            .split([' ', ',', '.', '_', '-', '\''])
            .filter(|word| !word.is_empty())
            .collect();
        let text = format!(" {} ", words.join(" "));
        words.len() <= 4
            && words
                .iter()
                .all(|word| word.chars().all(char::is_alphabetic))
            && self
                .words
                .iter()
                .any(|listed| text.contains(&format!(" {listed} ")))
    }
}
