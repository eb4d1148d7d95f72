//! A model's file: named tensors in safetensors, one of which holds its description as JSON.

use std::{collections::HashMap, path::Path};

use anyhow::{Context, Result, ensure};
use candle_core::{Device, Tensor};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::Model;
use crate::base::store::{Output, Overwrite};

pub const FILE: &str = "model.safetensors";
pub const CHECKPOINT: &str = "checkpoint.safetensors";
const FORMAT: u64 = 1;
const DESCRIPTION: &str = "description";

pub type Tensors = HashMap<String, Tensor>;

pub struct Saved {
    pub model: Model,
    pub tensors: Tensors,
    about: Value,
}

/// The folder that `train` writes. Models that format 1 left there are taken over, so that training
/// goes on.
pub fn open_folder(folder: &Path, overwrite: Overwrite) -> Result<Output> {
    let output = Output::new(folder, "asserts train", overwrite);
    let models = [FILE, CHECKPOINT]
        .into_iter()
        .filter(|file| Saved::read(&folder.join(file)).is_ok());
    if !output.has_ledger() {
        output.inherit(models.map(String::from))?;
    }
    output.refuse(output.in_the_way([FILE, CHECKPOINT])?)?;
    Ok(output)
}

impl Saved {
    pub fn new(model: Model, about: &impl Serialize, tensors: Tensors) -> Self {
        Self {
            model,
            tensors,
            about: json!(about),
        }
    }

    pub fn read(file: &Path) -> Result<Self> {
        let saved = std::fs::read(file)
            .map_err(anyhow::Error::from)
            .and_then(|bytes| Self::from_bytes(&bytes));
        saved.with_context(|| {
            format!(
                "cannot read {}\nhint: `suitelab asserts train` writes it",
                file.display()
            )
        })
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut tensors = candle_core::safetensors::load_buffer(bytes, &Device::Cpu)?;
        let description = tensors
            .remove(DESCRIPTION)
            .context("it is no model of suitelab's")?
            .to_vec1::<u8>()?;
        let mut description: Value = serde_json::from_slice(&description)?;
        ensure!(description["format"] == FORMAT, "a newer suitelab wrote it");
        let model = serde_json::from_value(description["model"].take())?;
        Ok(Self {
            model,
            tensors,
            about: description["about"].take(),
        })
    }

    pub fn write(&self, folder: &Output, file: &str) -> Result<()> {
        let description =
            json!({"format": FORMAT, "model": self.model, "about": self.about}).to_string();
        let description = Tensor::new(description.as_bytes(), &Device::Cpu)?;
        let all = self
            .tensors
            .iter()
            .map(|(name, tensor)| (name.as_str(), tensor))
            .chain([(DESCRIPTION, &description)]);
        folder.write_one(file, safetensors::serialize(all, None)?)
    }

    pub fn about<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.about).context("the model's description is damaged")
    }

    pub fn tensor(&self, name: &str) -> Result<&Tensor> {
        self.tensors
            .get(name)
            .with_context(|| format!("the model has no weights called {name}"))
    }
}
