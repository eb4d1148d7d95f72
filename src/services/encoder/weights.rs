//! Reads a model's tensors. No code in a checkpoint is ever run.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use candle_core::{
    Device, Tensor,
    pickle::{self, Object, Stack},
};

/// In order of preference.
pub const FILES: [&str; 2] = ["model.safetensors", "pytorch_model.bin"];
/// The first pickle of PyTorch's format before 1.6: protocol 2, and its magic number.
const LEGACY_START: &[u8] = b"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.";

pub fn file_in(folder: &Path) -> Result<PathBuf> {
    let file = FILES
        .iter()
        .map(|name| folder.join(name))
        .find(|file| file.is_file());
    file.with_context(|| {
        format!(
            "there is no {} in {}\nhint: name the folder that `save_pretrained` wrote",
            FILES.join(" or "),
            folder.display()
        )
    })
}

/// By their names in a bare encoder, whatever head the checkpoint was saved with.
pub fn load(folder: &Path) -> Result<HashMap<String, Tensor>> {
    let file = file_in(folder)?;
    let tensors = if file.ends_with(FILES[0]) {
        candle_core::safetensors::load(&file, &Device::Cpu)?
            .into_iter()
            .collect()
    } else if let Some(rest) = fs::read(&file)?.strip_prefix(LEGACY_START) {
        read_legacy(rest).context("its weights are damaged")?
    } else {
        pickle::read_all(&file)?
    };
    let bare = |name: String| {
        let name = ["bert.", "roberta.", "mpnet."]
            .iter()
            .find_map(|prefix| name.strip_prefix(prefix))
            .unwrap_or(&name);
        name.replace("LayerNorm.gamma", "LayerNorm.weight")
            .replace("LayerNorm.beta", "LayerNorm.bias")
    };
    Ok(tensors
        .into_iter()
        .map(|(name, tensor)| (bare(name), tensor))
        .collect())
}

/// Checkpoints of CodeBERT's age are no zip files, which is all that candle reads. After the magic
/// number come a version, system details, the tensors' descriptions, the order of their storage,
/// and then each storage behind its length.
fn read_legacy(mut rest: &[u8]) -> Result<Vec<(String, Tensor)>> {
    let mut next_pickle = || {
        let mut stack = Stack::empty();
        stack.read_loop(&mut rest).and_then(|()| stack.finalize())
    };
    let [_, _, descriptions, order] = [
        next_pickle()?,
        next_pickle()?,
        next_pickle()?,
        next_pickle()?,
    ];
    let (Object::Dict(descriptions), Object::List(order)) = (descriptions, order) else {
        anyhow::bail!("they are not a state dictionary")
    };
    let mut infos = Vec::new();
    for (name, description) in descriptions {
        infos.extend(description.into_tensor_info(name, Path::new(""))?);
    }
    let mut tensors = Vec::new();
    for key in order {
        let path = format!("/{}", key.unicode().ok().context("a storage has no name")?);
        let users: Vec<_> = infos.iter().filter(|info| info.path == path).collect();
        let size = users
            .first()
            .map(|info| info.storage_size * info.dtype.size_in_bytes())
            .context("a storage has no tensor")?;
        let storage = rest.split_off(..8 + size).context("the file ends early")?;
        for info in users.into_iter().filter(|info| info.dtype.is_float()) {
            let start = 8 + info.layout.start_offset();
            let length = info.layout.shape().elem_count() * info.dtype.size_in_bytes();
            anyhow::ensure!(
                info.layout.is_contiguous(),
                "a tensor is not laid out in rows"
            );
            let bytes = storage
                .get(start..start + length)
                .context("a tensor lies outside its file")?;
            tensors.push((
                info.name.clone(),
                Tensor::from_raw_buffer(bytes, info.dtype, info.layout.dims(), &Device::Cpu)?,
            ));
        }
    }
    Ok(tensors)
}
