//! The time zone in which a subject's code runs.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Jvm, tools::toolbox::Tool};
use crate::base::{store::Key, yaml};

/// A name from the time zone database, such as `Europe/Berlin`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TimeZone(pub String);

impl Default for TimeZone {
    fn default() -> Self {
        Self("UTC".into())
    }
}

impl Jvm {
    /// A JVM that is given a zone that it does not know runs in GMT, and says nothing.
    pub fn require_known(&self, TimeZone(zone): &TimeZone) -> Result<()> {
        let key = Key::new("time-zones", json!(self.version));
        let known = self
            .home
            .store()
            .value(&key, || self.ask(Tool::Zones, &["list"]))?;
        let meant =
            || yaml::closest(zone, known.iter().map(String::as_str)).unwrap_or("Europe/Berlin");
        ensure!(
            known.contains(zone),
            "there is no time zone called `{zone}`\nhint: write one such as {}",
            meant()
        );
        Ok(())
    }
}
