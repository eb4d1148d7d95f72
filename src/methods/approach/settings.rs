//! The `approaches` of an experiment: a bare name, or a name with settings.

use std::{borrow::Cow, collections::BTreeMap, fmt, path::PathBuf};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, de};
use strum::VariantNames;

use super::gates::Gates;
use crate::{
    base::{
        text::Encoding,
        yaml::{self, Label, List, Time, keywords},
    },
    methods::humanize::{Naming, Plain, RuleName, guided::Topic},
};

const MOST_ROUNDS: u64 = 10;

keywords! {
    enum Kind {
        Rules,
        Guided,
        Repair,
        Strengthen,
        Prune,
        Rewrite,
        Direct,
        Command,
        Folder,
    }
}

keywords! {
    /// What a model is shown beside the suite.
    pub enum Context {
        TestsOnly,
        CodeCentric,
        SummaryBased,
    }
}

keywords! {
    /// The approaches that end in verification.
    pub enum Way {
        Rules,
        Guided,
        Repair,
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct VerifiedSettings {
    name: Option<Label>,
    pub naming: Option<Naming>,
    pub plain: Option<Plain>,
    pub skip: List<RuleName>,
    pub context: Option<Context>,
    pub prompt: Option<PathBuf>,
    pub ask: List<Topic>,
    pub rounds: Option<u64>,
    #[serde(alias = "readable-inputs")]
    pub readable_inputs: Option<bool>,
}

keywords! {
    #[derive(Default)]
    pub enum Mutants {
        #[default]
        All,
        /// The kills are then counted on the other half.
        Half,
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StrengthenSettings {
    name: Option<Label>,
    pub strip: bool,
    #[serde(alias = "rank-on")]
    pub rank_on: Mutants,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PruneSettings {
    name: Option<Label>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RewriteSettings {
    name: Option<Label>,
    #[serde(skip_serializing)]
    context: List<Context>,
    pub prompt: Option<PathBuf>,
    pub summary_prompt: Option<PathBuf>,
    pub gates: Gates,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DirectSettings {
    name: Option<Label>,
    pub prompt: Option<PathBuf>,
    pub rounds: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CommandSettings {
    pub name: Label,
    pub run: List<String>,
    /// Variables that the command may see, beside `PATH` and `HOME`.
    #[serde(default)]
    pub env: List<String>,
    pub timeout: Option<Time>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FolderSettings {
    name: Label,
    pub path: String,
    pub encoding: Option<Encoding>,
}

#[derive(Clone, Debug, Serialize)]
pub enum Settings {
    Verified(Way, VerifiedSettings),
    Strengthen(StrengthenSettings),
    Prune(PruneSettings),
    Rewrite(Context, RewriteSettings),
    Direct(DirectSettings),
    Command(CommandSettings),
    Folder(FolderSettings),
}

/// One value of the approach axis.
#[derive(Clone, Debug)]
pub struct Planned {
    pub label: String,
    pub settings: Settings,
}

/// One item of the list. A rewrite stands for as many approaches as it has contexts.
pub struct Entry(pub Vec<Planned>);

impl Settings {
    pub fn needs_original(&self) -> bool {
        !matches!(self, Self::Direct(_))
    }

    pub fn gates(&self) -> Option<&Gates> {
        match self {
            Self::Rewrite(_, settings) => Some(&settings.gates),
            _ => None,
        }
    }

    pub fn needs_summary(&self) -> bool {
        self.context() == Some(Context::SummaryBased)
    }

    fn context(&self) -> Option<Context> {
        match self {
            Self::Rewrite(context, _) => Some(*context),
            Self::Verified(_, settings) => settings.context,
            _ => None,
        }
    }

    /// For focal methods, and for parameter names where class files lack them.
    pub fn likes_source(&self) -> bool {
        matches!(self, Self::Verified(..) | Self::Strengthen(_))
    }

    pub fn needs_model(&self) -> bool {
        matches!(self, Self::Rewrite(..) | Self::Direct(_) | Self::Verified(Way::Guided | Way::Repair, _))
    }

    pub fn needs_source(&self) -> bool {
        match self {
            Self::Verified(_, settings) if settings.readable_inputs == Some(true) => true,
            Self::Rewrite(..) | Self::Verified(..) => {
                self.context().is_some_and(|context| context != Context::TestsOnly)
            }
            Self::Direct(_) => true,
            Self::Command(command) => command.run.0.iter().any(|word| word.contains("{source}")),
            Self::Strengthen(_) | Self::Prune(_) | Self::Folder(_) => false,
        }
    }
}

impl Entry {
    fn one(label: &str, settings: Settings) -> Self {
        Self(vec![Planned { label: label.into(), settings }])
    }

    fn rewrite(settings: RewriteSettings) -> Self {
        let contexts = if settings.context.0.is_empty() { &[Context::TestsOnly] } else { &settings.context.0[..] };
        let name = settings.name.as_ref().map_or("rewrite", |name| &name.0);
        let planned = |&context| Planned {
            label: format!("{name}-{context}"),
            settings: Settings::Rewrite(context, settings.clone()),
        };
        Self(contexts.iter().map(planned).collect())
    }

    fn verified(way: Way, settings: VerifiedSettings) -> Result<Self, String> {
        let misplaced = [
            ("context", settings.context.is_some() && way == Way::Rules),
            ("prompt", settings.prompt.is_some() && way == Way::Rules),
            ("ask", !settings.ask.0.is_empty() && way != Way::Guided),
            ("rounds", settings.rounds.is_some() && way != Way::Repair),
            ("plain", settings.plain.is_some() && way == Way::Repair),
        ];
        if let Some((key, _)) = misplaced.iter().find(|(_, is_misplaced)| *is_misplaced) {
            return Err(format!("{way} has no setting `{key}`"));
        }
        require_few(settings.rounds)?;
        let label = settings.name.as_ref().map_or(way.to_string(), |name| name.0.clone());
        Ok(Self::one(&label, Settings::Verified(way, settings)))
    }

    fn strengthen(settings: StrengthenSettings) -> Self {
        Self::one(settings.name.as_ref().map_or("strengthen", |name| &name.0), Settings::Strengthen(settings.clone()))
    }

    fn prune(settings: PruneSettings) -> Self {
        Self::one(settings.name.as_ref().map_or("prune", |name| &name.0), Settings::Prune(settings.clone()))
    }

    fn direct(settings: DirectSettings) -> Result<Self, String> {
        require_few(settings.rounds)?;
        Ok(Self::one(settings.name.as_ref().map_or("direct", |name| &name.0), Settings::Direct(settings.clone())))
    }
}

fn require_few(rounds: Option<u64>) -> Result<(), String> {
    let is_in_range = rounds.is_none_or(|rounds| (1..=MOST_ROUNDS).contains(&rounds));
    is_in_range.then_some(()).ok_or_else(|| format!("`rounds` is out of range; write 1 to {MOST_ROUNDS}"))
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
        match yaml::keyword(name).map_err(E::custom)? {
            Kind::Rules => Entry::verified(Way::Rules, VerifiedSettings::default()).map_err(E::custom),
            Kind::Guided => Entry::verified(Way::Guided, VerifiedSettings::default()).map_err(E::custom),
            Kind::Repair => Entry::verified(Way::Repair, VerifiedSettings::default()).map_err(E::custom),
            Kind::Strengthen => Ok(Entry::strengthen(StrengthenSettings::default())),
            Kind::Prune => Ok(Entry::prune(PruneSettings::default())),
            Kind::Rewrite => Ok(Entry::rewrite(RewriteSettings::default())),
            Kind::Direct => Entry::direct(DirectSettings::default()).map_err(E::custom),
            Kind::Command => Err(E::custom("a command needs settings: `command: {name: NAME, run: COMMAND}`")),
            Kind::Folder => Err(E::custom("a folder needs settings: `folder: {name: NAME, path: FOLDER}`")),
        }
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Entry, A::Error> {
        let verified = |way, map: &mut A| {
            Entry::verified(way, map.next_value::<Option<_>>()?.unwrap_or_default()).map_err(de::Error::custom)
        };
        let entry = match map.next_key()?.ok_or_else(|| de::Error::invalid_length(0, &self))? {
            Kind::Rules => verified(Way::Rules, &mut map)?,
            Kind::Guided => verified(Way::Guided, &mut map)?,
            Kind::Repair => verified(Way::Repair, &mut map)?,
            Kind::Strengthen => Entry::strengthen(map.next_value::<Option<_>>()?.unwrap_or_default()),
            Kind::Prune => Entry::prune(map.next_value::<Option<_>>()?.unwrap_or_default()),
            Kind::Rewrite => Entry::rewrite(map.next_value::<Option<_>>()?.unwrap_or_default()),
            Kind::Direct => {
                Entry::direct(map.next_value::<Option<_>>()?.unwrap_or_default()).map_err(de::Error::custom)?
            }
            Kind::Command => {
                map.next_value().map(|it: CommandSettings| Entry::one(&it.name.0, Settings::Command(it.clone())))?
            }
            Kind::Folder => {
                map.next_value().map(|it: FolderSettings| Entry::one(&it.name.0, Settings::Folder(it.clone())))?
            }
        };
        match map.next_key::<String>()? {
            Some(key) => Err(de::Error::custom(format!(
                "`{key}` stands beside the approach's name; indent it further, or give it its own `-`"
            ))),
            None => Ok(entry),
        }
    }
}

impl JsonSchema for Entry {
    fn schema_name() -> Cow<'static, str> {
        "Approach".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let of = |name: &&str| {
            let settings = match name.parse().expect("it is one of its own names") {
                Kind::Rules | Kind::Guided | Kind::Repair => generator.subschema_for::<Option<VerifiedSettings>>(),
                Kind::Strengthen => generator.subschema_for::<Option<StrengthenSettings>>(),
                Kind::Prune => generator.subschema_for::<Option<PruneSettings>>(),
                Kind::Rewrite => generator.subschema_for::<Option<RewriteSettings>>(),
                Kind::Direct => generator.subschema_for::<Option<DirectSettings>>(),
                Kind::Command => generator.subschema_for::<CommandSettings>(),
                Kind::Folder => generator.subschema_for::<FolderSettings>(),
            };
            (name.to_string(), settings)
        };
        let kinds: BTreeMap<_, _> = Kind::VARIANTS.iter().map(of).collect();
        json_schema!({"anyOf": [
            generator.subschema_for::<Kind>(),
            {"type": "object", "properties": kinds, "additionalProperties": false, "maxProperties": 1},
        ]})
    }
}
