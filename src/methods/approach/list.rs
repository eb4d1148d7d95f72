//! Reads the `approaches` of an experiment. Each is a bare name, or a name with settings.

use std::{borrow::Cow, collections::BTreeMap, fmt};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};

use super::{Kind, Planned, Written};
use crate::base::yaml;

/// One item of the list. A rewrite stands for as many approaches as it has contexts.
pub struct Entry(pub Vec<Planned>);

/// Declares `Kind`, whose variants are the names that users write, from each name's [`Written`]
/// type.
macro_rules! approaches {
    ($($kind:ident => $written:ty,)*) => {
        $crate::base::yaml::keywords! {
            enum Kind { $($kind,)* }
        }

        impl Kind {
            fn plan_bare<E: serde::de::Error>(self) -> Result<Vec<Planned>, E> {
                match self {
                    $(Self::$kind => list::plan::<$written, E>(self, None),)*
                }
            }

            fn plan_from<'de, A: serde::de::MapAccess<'de>>(self, map: &mut A) -> Result<Vec<Planned>, A::Error> {
                match self {
                    $(Self::$kind => list::plan::<$written, A::Error>(self, map.next_value()?),)*
                }
            }

            fn schemas(generator: &mut schemars::SchemaGenerator) -> Vec<(Self, schemars::Schema)> {
                vec![$((Self::$kind, list::schema::<$written>(generator)),)*]
            }
        }

        /// The numbers that any approach may note.
        pub fn columns() -> Vec<&'static str> {
            [$(<$written>::COLUMNS,)*].concat()
        }
    };
}
pub(super) use approaches;

/// With nothing `written`, every setting takes its default.
pub(super) fn plan<W: Written, E: de::Error>(
    kind: Kind,
    written: Option<W>,
) -> Result<Vec<Planned>, E> {
    let written = match (written, W::REQUIRED) {
        (Some(written), _) => written,
        (None, None) => W::deserialize(serde_json::json!({})).map_err(E::custom)?,
        (None, Some(example)) => {
            return Err(E::custom(format!(
                "a {kind} needs settings: `{kind}: {example}`"
            )));
        }
    };
    written.plan().map_err(E::custom)
}

pub(super) fn schema<W: Written>(generator: &mut SchemaGenerator) -> Schema {
    if W::REQUIRED.is_some() {
        generator.subschema_for::<W>()
    } else {
        generator.subschema_for::<Option<W>>()
    }
}

impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EntryVisitor)
    }
}

struct EntryVisitor;

impl<'de> de::Visitor<'de> for EntryVisitor {
    type Value = Entry;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an approach, such as `direct` or `rewrite: {context: tests-only}`")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Entry, E> {
        let kind: Kind = yaml::keyword(name).map_err(E::custom)?;
        kind.plan_bare().map(Entry)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Entry, A::Error> {
        let kind: Kind = map
            .next_key()?
            .ok_or_else(|| de::Error::invalid_length(0, &self))?;
        let planned = kind.plan_from(&mut map)?;
        match map.next_key::<String>()? {
            Some(key) => Err(de::Error::custom(format!(
                "`{key}` stands beside the approach's name; indent it further, or give it its own `-`"
            ))),
            None => Ok(Entry(planned)),
        }
    }
}

impl JsonSchema for Entry {
    fn schema_name() -> Cow<'static, str> {
        "Approach".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let schemas = Kind::schemas(generator).into_iter();
        let kinds: BTreeMap<_, _> = schemas
            .map(|(kind, schema)| (kind.to_string(), schema))
            .collect();
        json_schema!({"anyOf": [
            generator.subschema_for::<Kind>(),
            {"type": "object", "properties": kinds, "additionalProperties": false, "maxProperties": 1},
        ]})
    }
}
