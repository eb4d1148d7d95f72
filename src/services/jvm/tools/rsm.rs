//! Scalabrino's own readability tool, for those who have its `rsm.jar`.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};

use crate::{
    base::store::files,
    services::jvm::{Jvm, TOOL_DEADLINE, refuse_if_signalled},
};

/// The tool reads its model from this file in its working folder.
const CLASSIFIER: &str = "readability.classifier";

#[derive(serde::Serialize)]
pub struct Rsm {
    #[serde(skip)]
    jar: PathBuf,
    /// A hash of the jar and its classifier.
    pub digest: String,
}

impl Rsm {
    pub fn at(jar: &Path) -> Result<Self> {
        let (jar, classifier) = (std::path::absolute(jar)?, jar.with_file_name(CLASSIFIER));
        for file in [&jar, &classifier] {
            ensure!(
                file.is_file(),
                "there is no {}\nhint: unpack the tool's whole archive, and name its rsm.jar",
                file.display()
            );
        }
        Ok(Self {
            digest: files::digest_paths(&[jar.clone(), classifier])?,
            jar,
        })
    }

    /// One JVM for all of them. `None` for a file that the tool gives no score.
    pub fn scores(&self, jvm: &Jvm, texts: &[&str]) -> Result<Vec<Option<f64>>> {
        let scratch = jvm.home.scratch()?;
        fs::copy(
            self.jar.with_file_name(CLASSIFIER),
            scratch.path().join(CLASSIFIER),
        )?;
        let names: Vec<_> = (0..texts.len())
            .map(|index| format!("Suite{index}.java"))
            .collect();
        names
            .iter()
            .zip(texts)
            .try_for_each(|(name, text)| files::write(&scratch.path().join(name), text))?;
        let finished = jvm
            .java(scratch.path(), "")?
            .arg("-jar")
            .arg(&self.jar)
            .args(&names)
            .deadline(TOOL_DEADLINE)
            .run()?;
        refuse_if_signalled(&finished)?;
        let rows = finished
            .output
            .lines()
            .filter_map(|line| line.split_once('\t'));
        let scores: HashMap<_, f64> = rows
            .filter_map(|(file, score)| {
                Some((file.trim().rsplit('/').next()?, score.trim().parse().ok()?))
            })
            .collect();
        ensure!(
            finished.succeeded() && (!scores.is_empty() || finished.output.contains(&names[0])),
            "{} gave no score ({}):\n{}\nhint: if it needs a newer Java, name that JDK",
            self.jar.display(),
            finished.exit,
            finished.last_lines(5)
        );
        Ok(names
            .iter()
            .map(|name| {
                scores
                    .get(name.as_str())
                    .copied()
                    .filter(|score| (0.0..=1.0).contains(score))
            })
            .collect())
    }
}
