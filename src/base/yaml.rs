//! Reads the YAML files that users write, and says where a mistake is and what was meant.

pub mod schema;
pub mod sweep;

use std::{
    fmt,
    marker::PhantomData,
    path::{Path, PathBuf},
    str::FromStr,
    sync::Arc,
    time::Duration,
};

use anyhow::{Result, anyhow, ensure};
use schemars::JsonSchema;
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, DeserializeOwned, IntoDeserializer},
};

use crate::base::text;

const MAX_BYTES: usize = 1 << 20;
const MAX_BRACKETS: i32 = 64;
const LISTS_EVERY_KEY: &str = "docs/experiments.md lists every key";

pub struct Document {
    pub path: PathBuf,
    pub text: String,
}

impl Document {
    pub fn read(path: &Path) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            path: path.to_owned(),
            text: text::read(path, MAX_BYTES)?,
        }))
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        let merged = self.untyped()?;
        if self.text.contains("<<")
            && serde_yaml::from_str(&self.text).ok().as_ref() != Some(&merged)
        {
            return self.parse_part(&merged);
        }
        serde_yaml::from_str(&self.text).map_err(|error| self.explain(&error, LISTS_EVERY_KEY))
    }

    /// Reads a value that was made from the file. A mistake in it is placed by its key.
    pub fn parse_part<T: DeserializeOwned>(&self, part: &serde_yaml::Value) -> Result<T> {
        // Through text, since only there does a number pass for a name.
        serde_yaml::from_str(&serde_yaml::to_string(part)?).map_err(|error| {
            let message = without_position(&error);
            let unknown = message.split_once("unknown field `");
            let key = match unknown {
                Some((_, rest)) => rest.split('`').next(),
                None => message
                    .split(": ")
                    .next()
                    .and_then(|it| it.rsplit('.').next()),
            };
            let place = self.place(key.unwrap_or_default());
            with_hint(&place, &message, LISTS_EVERY_KEY)
        })
    }

    /// With each `<<` replaced by what it stands for.
    pub fn untyped(&self) -> Result<serde_yaml::Value> {
        // The parser takes quadratic time in the depth of brackets.
        let mut depths = self.text.bytes().scan(0, |depth, byte| {
            *depth +=
                i32::from(b"[{".contains(&byte)) - i32::from(b"]}".contains(&byte) && *depth > 0);
            Some(*depth)
        });
        ensure!(
            depths.all(|depth| depth <= MAX_BRACKETS),
            "{}: brackets nest deeper than the limit of {MAX_BRACKETS}",
            self.path.display()
        );
        // The first pass refuses a key written twice, which would otherwise replace its twin.
        let untyped = serde_yaml::from_str::<serde_yaml::Value>(&self.text);
        let mut untyped = untyped.map_err(|error| {
            self.explain(&error, "this is not valid YAML; look for tabs, no-break spaces or a Markdown fence, and quote text with `: ` or braces")
        })?;
        ensure!(
            !untyped.is_null(),
            "{} is empty\nhint: docs/experiments.md shows what to write",
            self.path.display()
        );
        // Each pass takes one step of a merge that names another.
        for _ in 0..self.text.matches("<<").count().min(MAX_BRACKETS as usize) {
            untyped.apply_merge().map_err(|error| {
                with_hint(
                    &self.place("<<"),
                    &error.to_string(),
                    "write `<<: *NAME`, after a mapping that is marked `&NAME`",
                )
            })?;
        }
        Ok(untyped)
    }

    fn explain(&self, error: &serde_yaml::Error, general_hint: &str) -> anyhow::Error {
        let place = match error.location() {
            Some(at) => format!("{}:{}:{}", self.path.display(), at.line(), at.column()),
            None => self.path.display().to_string(),
        };
        with_hint(&place, &without_position(error), general_hint)
    }

    /// The file and the first line on which `word` stands whole.
    pub fn place(&self, word: &str) -> String {
        let word = sweep::entry_of(word);
        let is_part = |c: char| c.is_alphanumeric() || "._$-".contains(c);
        let holds_word = |line: &str| {
            let line = line
                .split(" #")
                .next()
                .filter(|line| !line.starts_with('#'))
                .unwrap_or_default();
            line.match_indices(word).any(|(at, _)| {
                !line[..at].ends_with(is_part) && !line[at + word.len()..].starts_with(is_part)
            })
        };
        match self.text.lines().position(holds_word) {
            Some(index) => format!("{}:{}", self.path.display(), index + 1),
            None => self.path.display().to_string(),
        }
    }

    /// Paths in a file are relative to that file.
    pub fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        let joined = match (path.as_ref().strip_prefix("~"), dirs::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.path.parent().unwrap_or("".as_ref()).join(path),
        };
        std::path::absolute(&joined).unwrap_or(joined)
    }

    pub fn existing(&self, path: &Path) -> Result<PathBuf> {
        let resolved = self.resolve(path);
        ensure!(
            resolved.exists(),
            "{}: there is nothing at {}\nhint: paths are relative to the file that names them",
            self.place(&path.to_string_lossy()),
            resolved.display()
        );
        Ok(resolved)
    }
}

fn without_position(error: &serde_yaml::Error) -> String {
    let position = error
        .location()
        .map(|at| format!(" at line {} column {}", at.line(), at.column()));
    error
        .to_string()
        .replacen(&position.unwrap_or_default(), "", 1)
}

fn with_hint(place: &str, message: &str, general_hint: &str) -> anyhow::Error {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let meant = match quoted.next() {
        Some(written) if message.contains("unknown ") => closest(written, quoted),
        _ => None,
    };
    let hint = meant.map_or(general_hint.to_owned(), |meant| {
        format!("did you mean `{meant}`?")
    });
    anyhow!("{place}: {message}\nhint: {hint}")
}

/// The candidate that `written` is most likely a slip for.
pub fn closest<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let similarity = |candidate: &str| {
        strsim::normalized_damerau_levenshtein(&written.to_lowercase(), &candidate.to_lowercase())
    };
    let scored = candidates
        .into_iter()
        .map(|candidate| (similarity(candidate), candidate));
    scored
        .filter(|(score, _)| *score >= 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// Reads a scalar through `parse`, so that its error carries the scalar's own position.
pub fn scalar<'de, D: Deserializer<'de>, T>(
    deserializer: D,
    expected: &str,
    parse: impl FnOnce(&str) -> Result<T, String>,
) -> Result<T, D::Error> {
    struct Scalar<'a, F>(&'a str, F);

    impl<T, F: FnOnce(&str) -> Result<T, String>> de::Visitor<'_> for Scalar<'_, F> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str(self.0)
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
            self.1(text.trim()).map_err(E::custom)
        }
    }
    deserializer.deserialize_str(Scalar(expected, parse))
}

impl<'de> Deserialize<'de> for text::Encoding {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scalar(deserializer, "an encoding such as ISO-8859-1", str::parse)
    }
}

/// One of an enum's names, in any letter case and with `_` for `-`.
pub fn keyword<T: FromStr + strum::VariantNames>(text: &str) -> Result<T, String> {
    let known = || {
        T::VARIANTS
            .iter()
            .map(|name| format!("`{name}`"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    text.to_lowercase()
        .replace('_', "-")
        .parse()
        .map_err(|_| format!("unknown value `{text}`, expected one of {}", known()))
}

/// Declares an enum that users write as a [`keyword`].
macro_rules! keywords {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident { $($variants:tt)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, strum::Display, strum::EnumString, strum::VariantNames)]
        $(#[$meta])*
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        $visibility enum $name { $($variants)* }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::base::yaml::scalar(deserializer, "a word", $crate::base::yaml::keyword)
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                concat!(module_path!(), "::", stringify!($name)).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                $crate::base::yaml::schema::of_keywords::<Self>()
            }
        }
    };
}
pub(crate) use keywords;

/// A name that is safe as a folder, in a cell's id and in any table.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct Label(pub String);

impl Label {
    pub fn from_free_text(text: &str) -> Self {
        Self(
            text.replace(|c| !Self::allows(c), "-")
                .trim_start_matches(|c: char| !c.is_alphanumeric())
                .to_owned(),
        )
    }

    fn allows(c: char) -> bool {
        c.is_alphanumeric() || "._-+:".contains(c)
    }
}

impl<'de> Deserialize<'de> for Label {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scalar(deserializer, "a name", |text| {
            match Self::from_free_text(text) {
                label if label.0 == text && (1..=100).contains(&text.len()) => Ok(label),
                _ => Err(format!(
                    "`{text}` cannot name a folder; use up to 100 letters, digits and . _ - + :"
                )),
            }
        })
    }
}

/// A length of time: `90s`, `3m`, `2h 30m`, or a number of seconds.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Time(#[schemars(with = "String")] pub Duration);

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        const YEAR: u64 = 365 * 24 * 3600;
        scalar(deserializer, "a time such as 3m", |text| {
            // Lower case first: to the library, `3M` is three months.
            let time = text
                .parse()
                .map(Duration::from_secs)
                .or_else(|_| humantime::parse_duration(&text.to_lowercase()));
            let time = time
                .ok()
                .filter(|time| (1..=YEAR).contains(&time.as_secs()));
            time.map(Self).ok_or_else(|| {
                format!("`{text}` is not a time from 1s to a year, such as 90s or 3m")
            })
        })
    }
}

/// A list, or a single value that stands for a list of one.
#[derive(Clone, Debug, Serialize)]
pub struct List<T>(pub Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ListVisitor(PhantomData))
    }
}

struct ListVisitor<T>(PhantomData<T>);

macro_rules! visit_as_text {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E: de::Error>(self, value: $type) -> Result<List<T>, E> {
            Ok(List(vec![T::deserialize(value.to_string().into_deserializer())?]))
        }
    )*};
}

impl<'de, T: Deserialize<'de>> de::Visitor<'de> for ListVisitor<T> {
    type Value = List<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value or a list of values")
    }

    visit_as_text!(visit_str: &str, visit_bool: bool, visit_u64: u64, visit_i64: i64, visit_f64: f64);

    fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<List<T>, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(List)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Sample {
        budget: Time,
        #[serde(default)]
        names: List<Label>,
    }

    fn parse(text: &str) -> Result<Sample, String> {
        Document {
            path: "a.yaml".into(),
            text: text.into(),
        }
        .parse()
        .map_err(|error| error.to_string())
    }

    #[test]
    fn a_slip_is_placed_and_corrected() {
        let error = parse("budget: 3m\nnmaes: [a]").unwrap_err();
        assert!(
            error.starts_with("a.yaml:2:1: unknown field `nmaes`")
                && error.ends_with("did you mean `names`?"),
            "{error}"
        );
    }

    #[test]
    fn times_and_lists_are_read_as_people_write_them() {
        for text in [
            "budget: 180\r\nnames: a\r\n",
            "budget: 3M\nnames: [a]",
            "budget: 3 min\nnames:\n- a",
        ] {
            let sample = parse(text).unwrap();
            assert_eq!(
                (sample.budget.0.as_secs(), &*sample.names.0[0].0),
                (180, "a")
            );
        }
    }

    #[test]
    fn doubled_keys_escaping_names_and_deep_nesting_are_refused() {
        assert!(
            parse("budget: 1\nbudget: 2")
                .unwrap_err()
                .contains("duplicate")
        );
        assert!(
            parse("budget: 1\nnames: ../up")
                .unwrap_err()
                .contains("cannot name a folder")
        );
        assert!(
            parse(&"[".repeat(500_000))
                .unwrap_err()
                .contains("deeper than the limit")
        );
    }
}
