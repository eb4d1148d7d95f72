//! Seeded samples of classes, plain or stratified by size.
//!
//! Classes are ranked by a hash, so that a sample is the same in every release and holds every
//! smaller one.

use std::{collections::HashMap, path::PathBuf};

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Listed, defects4j::without_revision};
use crate::{
    base::{sheet::Sheet, stats, store::files, terminal, yaml::Document},
    subjects::size::SizeBin,
};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sample {
    size: usize,
    #[serde(default)]
    seed: u64,
    /// What `suitelab subjects` printed. Sizes come from a file, so that a sample is the same on
    /// every machine.
    stratify: Option<PathBuf>,
}

impl Sample {
    pub fn draw(
        &self,
        classes: Vec<Listed>,
        document: &Document,
        place: &str,
    ) -> Result<Vec<Listed>> {
        let bins = match &self.stratify {
            Some(path) => bins_of(
                &classes,
                &Sheet::read(
                    &document.existing(path)?,
                    &["project", "class", "code_lines"],
                )?,
            )?,
            None => vec![Some(SizeBin::Small); classes.len()],
        };
        let rank = |one: &Listed| {
            files::digest(format!(
                "{}/{}/{}",
                self.seed,
                without_revision(&one.project),
                one.class
            ))
        };
        let known: Vec<_> = (0..classes.len())
            .filter_map(|at| Some((at, bins[at]?, rank(&classes[at]))))
            .collect();
        if known.len() < classes.len() {
            terminal::note(format!(
                "{place}: {} classes have no size, and are not drawn",
                classes.len() - known.len()
            ));
        }
        ensure!(
            (1..=known.len()).contains(&self.size),
            "{place}: cannot sample {} of {} classes\nhint: change `size`",
            self.size,
            known.len()
        );
        let drawn = &stats::in_turns(known)[..self.size];
        Ok(classes
            .into_iter()
            .enumerate()
            .filter(|(at, _)| drawn.contains(at))
            .map(|(_, one)| one)
            .collect())
    }
}

fn bins_of(classes: &[Listed], sizes: &Sheet) -> Result<Vec<Option<SizeBin>>> {
    let mut known = HashMap::new();
    for row in sizes.rows() {
        if let Some(lines) = row.count("code_lines")? {
            known.insert(
                (
                    without_revision(row.require("project")?),
                    row.require("class")?,
                ),
                SizeBin::of(lines),
            );
        }
    }
    Ok(classes
        .iter()
        .map(|one| {
            known
                .get(&(without_revision(&one.project), &*one.class))
                .copied()
        })
        .collect())
}
