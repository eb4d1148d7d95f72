//! Fetches an encoder that the user names from the Hugging Face hub.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{tokenizer, weights};
use crate::{
    base::{store::Home, text},
    services::tools,
};

#[derive(Deserialize)]
struct Listing {
    sha: String,
    siblings: Vec<Sibling>,
}

#[derive(Deserialize)]
struct Sibling {
    rfilename: String,
}

/// All files come from the one revision that is current at the first download.
pub fn install(home: &Home, repository: &str) -> Result<PathBuf> {
    let is_plain = |part: &str| {
        part.starts_with(char::is_alphanumeric)
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    let hint = "hint: name a folder, or a model of the hub such as microsoft/codebert-base";
    ensure!(
        repository.split('/').count() <= 2 && repository.split('/').all(is_plain),
        "there is no encoder at {repository}\n{hint}"
    );
    tools::install(
        home,
        &format!("encoder-{}", repository.replace('/', "--")),
        |folder| {
            let listing = folder.join("listing.json");
            tools::fetch(
                &format!("{}/api/models/{repository}", tools::hub()),
                &listing,
            )
            .map_err(|error| anyhow::anyhow!("{error:#}\n{hint}"))?;
            let Listing { sha, siblings } = serde_json::from_str(&text::read(&listing, 16 << 20)?)?;
            let is_offered = |name: &&str| siblings.iter().any(|file| file.rfilename == *name);
            let weights = weights::FILES
                .into_iter()
                .find(is_offered)
                .with_context(|| format!("it has no {}", weights::FILES.join(" or ")))?;
            for file in ["config.json", weights]
                .into_iter()
                .chain(tokenizer::FILES.into_iter().filter(is_offered))
            {
                tools::fetch(&tools::hub_file(repository, &sha, file), &folder.join(file))?;
            }
            Ok(())
        },
    )
}
