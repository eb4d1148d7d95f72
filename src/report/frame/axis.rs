//! The axes of the matrix, by which a report groups cells.

use std::{borrow::Cow, fmt};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};

use crate::base::yaml;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    Experiment,
    Dataset,
    Project,
    /// `Lang` for all of Defects4J's `Lang-12f`, `Lang-13f` and so on.
    BugProject,
    Class,
    Generator,
    Repeat,
    Approach,
    Model,
    /// One that is swept. A run has a handful of such names, which live as long as it does.
    Setting(&'static str),
}

const FIXED_AXES: [(&str, Axis); 9] = [
    ("experiment", Axis::Experiment),
    ("dataset", Axis::Dataset),
    ("project", Axis::Project),
    ("bug_project", Axis::BugProject),
    ("class", Axis::Class),
    ("generator", Axis::Generator),
    ("repeat", Axis::Repeat),
    ("approach", Axis::Approach),
    ("model", Axis::Model),
];

impl Axis {
    /// Those that every experiment has.
    pub fn names<'a>() -> impl Iterator<Item = &'a str> {
        FIXED_AXES.iter().map(|(name, _)| *name)
    }

    pub(super) fn named(name: &str) -> Self {
        let fixed = FIXED_AXES.iter().find(|it| it.0.eq_ignore_ascii_case(name));
        fixed.map_or_else(|| Self::Setting(name.to_owned().leak()), |it| it.1)
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Setting(name) => f.write_str(name),
            _ => f.write_str(
                FIXED_AXES
                    .iter()
                    .find(|it| it.1 == *self)
                    .map_or("", |it| it.0),
            ),
        }
    }
}

impl<'de> Deserialize<'de> for Axis {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        yaml::scalar(deserializer, "an axis", |name| Ok(Self::named(name)))
    }
}

impl JsonSchema for Axis {
    fn schema_name() -> Cow<'static, str> {
        "Axis".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "examples": Vec::from_iter(Self::names())})
    }
}
