//! Stanford CoreNLP's named entities. It is under the GPL, so it is fetched on request and runs in
//! a process of its own.

use anyhow::Result;

use super::toolbox::Tool;
use crate::{
    base::store::files,
    services::{
        jvm::{Jvm, join},
        tools::{self, pins},
    },
};

impl Jvm {
    /// Each word with its kind, such as `CITY` or `O`.
    pub fn tag_entities(&self, text: &str) -> Result<Vec<(String, String)>> {
        let folder = tools::install(&self.home, &pins::CORENLP.replace(':', "-"), |folder| {
            self.fetch_with_dependencies(
                &[&serde_json::from_value(pins::CORENLP.into())?],
                folder,
            )?;
            self.fetch_artifact(&format!("{}:jar:models", pins::CORENLP), folder)
        })?;
        let reply = self.ask(Tool::Entities, &[&join(&files::list(&folder)?)?, text])?;
        Ok(reply
            .iter()
            .filter_map(|line| line.split_once('\t'))
            .map(|(word, kind)| (word.into(), kind.into()))
            .collect())
    }
}
