//! The `report` of an experiment: tables and figures of its own.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    figures::{BOX_NOTE, Layout},
    frame::{Axis, Frame},
    item::Item,
    measures,
    rows::{Rows, spread},
};
use crate::base::{
    terminal,
    yaml::{self, Document, Label, List},
};

/// Past this, a figure is metres long.
const MOST_FIGURE_ROWS: usize = 400;

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The generator or approach that `comparisons` sets all others against.
    pub(super) baseline: Option<String>,
    tables: Vec<Wanted>,
    figures: Vec<Wanted>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Wanted {
    measure: String,
    #[serde(default)]
    by: List<Axis>,
    name: Option<Label>,
    title: Option<String>,
}

impl Settings {
    pub fn validate<'a>(
        &self,
        encoders: impl Iterator<Item = &'a Label>,
        own_prefixes: &[String],
        document: &Document,
    ) -> Result<()> {
        let cosines: Vec<_> = encoders
            .map(|label| format!("cosine_{}", label.0))
            .collect();
        let known: Vec<_> = cosines
            .iter()
            .map(String::as_str)
            .chain(measures::names().into_iter().map(|name| name as &str))
            .collect();
        for list in [&self.tables, &self.figures] {
            let mut names = HashSet::new();
            for wanted in list {
                let measure = &wanted.measure;
                let place = document.place(&wanted.measure);
                let is_own = own_prefixes
                    .iter()
                    .any(|prefix| measure.starts_with(prefix));
                if !is_own && !known.contains(&measure.as_str()) {
                    let meant = yaml::closest(measure, known.iter().copied())
                        .map(|meant| format!("did you mean `{meant}`?"));
                    bail!(
                        "{place}: `{measure}` is no measure\nhint: {}",
                        meant.unwrap_or("name a numeric column of records.csv".into())
                    );
                }
                ensure!(
                    names.insert(wanted.name()),
                    "{place}: two are called {}\nhint: give one a `name`",
                    wanted.name()
                );
            }
        }
        Ok(())
    }

    pub fn require_baseline_among(&self, names: Vec<&str>, document: &Document) -> Result<()> {
        match &self.baseline {
            Some(baseline) if !names.contains(&baseline.as_str()) => bail!(
                "{}: no generator or approach is called {baseline}\nhint: write one of {}",
                document.place("baseline"),
                names.join(", ")
            ),
            _ => Ok(()),
        }
    }

    pub fn measures(&self) -> impl Iterator<Item = &str> {
        self.tables
            .iter()
            .chain(&self.figures)
            .map(|wanted| wanted.measure.as_str())
    }

    pub fn items(&self, frame: &Frame) -> Vec<Item> {
        let tables = self.tables.iter().filter_map(|wanted| wanted.table(frame));
        tables
            .chain(
                self.figures
                    .iter()
                    .filter_map(|wanted| wanted.figure(frame)),
            )
            .collect()
    }
}

impl Wanted {
    /// With a prefix, so that it never replaces a file of ours.
    fn name(&self) -> String {
        let usual = || {
            self.by
                .0
                .iter()
                .fold(self.measure.clone(), |name, axis| format!("{name}-{axis}"))
        };
        format!(
            "own-{}",
            self.name.as_ref().map_or_else(usual, |name| name.0.clone())
        )
    }

    fn title(&self) -> String {
        self.title
            .clone()
            .unwrap_or_else(|| super::table::heading(&self.measure))
    }

    fn axes(&self, frame: &Frame) -> Vec<Axis> {
        if self.by.0.is_empty() {
            frame.treatment()
        } else {
            self.by.0.clone()
        }
    }

    fn table(&self, frame: &Frame) -> Option<Item> {
        let axes = self.axes(frame);
        let rows = Rows {
            groups: &frame.groups(&axes),
            axes,
        };
        let table = rows.table("attempts suites min q1 median mean q3 max", 4, |group| {
            vec![spread(group, &group.values(&self.measure))]
        });
        Item::table(
            &self.name(),
            &self.title(),
            &format!("The column {}, over the suites that have it.", self.measure),
            table,
        )
    }

    fn figure(&self, frame: &Frame) -> Option<Item> {
        let axes = self.axes(frame);
        let groups = frame.groups(&axes);
        let canvas = (groups.len() <= MOST_FIGURE_ROWS)
            .then(|| Layout::new(&groups, &axes).distribution(&self.measure, &self.title()));
        match canvas {
            None => terminal::warn(format!(
                "the figure {} would have over {MOST_FIGURE_ROWS} rows; group it by less",
                self.name()
            )),
            Some(None) => terminal::warn(format!(
                "no suite has {}, so there is no figure of it; check `measures`",
                self.measure
            )),
            Some(Some(_)) => {}
        }
        Item::figure(&self.name(), &self.title(), BOX_NOTE, canvas?)
    }
}
