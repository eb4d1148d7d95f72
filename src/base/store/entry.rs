//! The checksummed, versioned JSON file that both the store and the recording are made of.

use std::{fs, io::ErrorKind, path::Path};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::files;

const FORMAT: u32 = 1;

/// Everything that a result depends on.
#[derive(Clone, Debug)]
pub struct Key {
    id: String,
    fields: Value,
}

impl Key {
    pub fn new(kind: &str, fields: Value) -> Self {
        Self {
            id: format!("{kind}/{}", &files::digest_json(&fields)[..32]),
            fields,
        }
    }

    /// `kind/hash`, which is also the entry's relative path.
    pub fn id(&self) -> &str {
        &self.id
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    format: u32,
    sha256: String,
    pub key: Value,
    /// How many earlier results `--retry` set aside for this one.
    pub retries: u32,
    value: Value,
}

impl Entry {
    pub fn new(key: &Key, value: &impl Serialize, retries: u32) -> Result<Self> {
        let value = serde_json::to_value(value)?;
        let mut entry = Self {
            format: FORMAT,
            sha256: String::new(),
            key: key.fields.clone(),
            retries,
            value,
        };
        entry.sha256 = entry.checksum();
        Ok(entry)
    }

    /// Reads the entry that should have this id. `None` if there is no such file.
    pub fn read(path: &Path, id: &str) -> Result<Option<Self>> {
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other?,
        };
        let entry: Self = serde_json::from_slice(&bytes)?;
        ensure!(
            entry.format == FORMAT,
            "it has format {}, which needs a newer suitelab",
            entry.format
        );
        ensure!(
            entry.sha256 == entry.checksum(),
            "its checksum does not match"
        );
        ensure!(
            id.contains(&files::digest_json(&entry.key)[..32]),
            "it belongs under another name"
        );
        Ok(Some(entry))
    }

    pub fn value<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(T::deserialize(&self.value)?)
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok((serde_json::to_string_pretty(self)? + "\n").into_bytes())
    }

    // Over the parsed content, so that a checkout with other line endings stays valid.
    fn checksum(&self) -> String {
        files::digest_json(&json!([self.key, self.retries, self.value]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_never_change_since_recordings_are_filed_under_them() {
        // sha256 of {"a":1,"b":[2]}
        assert_eq!(
            Key::new("answers", json!({"b": [2], "a": 1})).id(),
            "answers/0855bfc20eb6cfaa4be7d6b510c63dd2"
        );
    }
}
