//! Reads the `measures` of an experiment. Each is the name of one of ours, or a user's command.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{
    analysis::measures::Measure,
    base::yaml::{self, List},
    methods::command,
};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(try_from = "List<Entry>", into = "Vec<Entry>")]
pub struct MeasureList {
    pub named: Vec<Measure>,
    pub commands: Vec<command::Settings>,
    /// For each command, what its columns start with.
    pub prefixes: Vec<String>,
}

#[derive(Clone, Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(rename = "MeasureEntry")]
pub enum Entry {
    Named(Measure),
    Own(OwnMeasure),
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OwnMeasure {
    command: command::Settings,
}

impl TryFrom<List<Entry>> for MeasureList {
    type Error = String;

    fn try_from(entries: List<Entry>) -> Result<Self, String> {
        let mut list = Self::default();
        for entry in entries.0 {
            match entry {
                Entry::Named(measure) => list.named.push(measure),
                Entry::Own(OwnMeasure { command }) => {
                    let name = &command.name.0;
                    let prefix = format!("{name}_");
                    let is_ours = crate::report::is_prefix_of_a_column(&prefix);
                    if is_ours
                        || list
                            .prefixes
                            .iter()
                            .any(|other| other.starts_with(&prefix) || prefix.starts_with(other))
                    {
                        return Err(format!(
                            "other columns start with `{prefix}` too; give the measure {name} another `name`"
                        ));
                    }
                    list.prefixes.push(prefix);
                    list.commands.push(command);
                }
            }
        }
        Ok(list)
    }
}

impl From<MeasureList> for Vec<Entry> {
    fn from(list: MeasureList) -> Self {
        let own = list
            .commands
            .into_iter()
            .map(|command| Entry::Own(OwnMeasure { command }));
        list.named
            .into_iter()
            .map(Entry::Named)
            .chain(own)
            .collect()
    }
}

/// By hand, since serde's `untagged` would hide why an entry is wrong.
impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EntryVisitor)
    }
}

struct EntryVisitor;

impl<'de> de::Visitor<'de> for EntryVisitor {
    type Value = Entry;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a measure, such as `mutation` or `command: {name: NAME, run: COMMAND}`")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Entry, E> {
        yaml::keyword(name.trim())
            .map(Entry::Named)
            .map_err(E::custom)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Entry, A::Error> {
        OwnMeasure::deserialize(de::value::MapAccessDeserializer::new(map)).map(Entry::Own)
    }
}
