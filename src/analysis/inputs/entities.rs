//! Named-entity recognition, by Stanford CoreNLP or by a token classifier of the BERT family.

use std::{path::PathBuf, sync::Mutex};

use anyhow::Result;
use serde_json::json;

use crate::{
    base::store::Key,
    services::{
        encoder::{self, Origin, Tagger},
        session::{Session, Step},
    },
};

const CORENLP: &str = "corenlp";
const LONGEST: usize = 200;

pub struct Recogniser {
    /// `None` for CoreNLP.
    origin: Option<Origin>,
    identity: String,
    /// Also keeps CoreNLP, which takes gigabytes, to one JVM.
    loaded: Mutex<Option<Tagger>>,
}

impl Recogniser {
    /// `corenlp`, a model of the hub, or `folder` if that exists.
    pub fn new(name: &str, folder: PathBuf) -> Result<Self> {
        let origin = (!name.eq_ignore_ascii_case(CORENLP)).then(|| Origin::guess(name, folder));
        let identity = match &origin {
            Some(Origin::Folder(folder)) => encoder::version_in(folder)?,
            Some(hub) => hub.name(),
            None => crate::services::tools::pins::CORENLP.into(),
        };
        Ok(Self {
            origin,
            identity,
            loaded: Mutex::default(),
        })
    }

    /// Whether most of the text is an entity of one of these kinds. Recognisers find names in
    /// noise, so noise never gets to them.
    pub(super) fn finds(&self, text: &str, kinds: &[String], session: &Session) -> Result<bool> {
        let is_prose = text
            .chars()
            .all(|c| c.is_alphanumeric() || " .,'&%$€£:/-".contains(c));
        if !is_prose || text.len() > LONGEST || !text.contains(char::is_alphanumeric) {
            return Ok(false);
        }
        let words: Vec<(String, String)> = session.jvm.home.store().value(
            &Key::new("entities", json!([self.identity, text])),
            || {
                session.gate.admit(Step::Embed)?;
                match (&self.origin, &mut *self.loaded.lock().unwrap()) {
                    (None, _) => session.jvm.tag_entities(text),
                    (_, Some(tagger)) => tagger.tag(text),
                    (Some(origin), empty) => empty
                        .insert(Tagger::load(&session.jvm.home, origin)?)
                        .tag(text),
                }
            },
        )?;
        let size = |word: &str| word.chars().filter(|c| c.is_alphanumeric()).count();
        let tagged: usize = words
            .iter()
            .filter(|(_, kind)| kinds.contains(&kind.to_lowercase()))
            .map(|(word, _)| size(word))
            .sum();
        Ok(2 * tagged > size(text))
    }
}
