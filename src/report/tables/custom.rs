//! The `report` of an experiment: tables and figures of its own.

mod cross_table;

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, bail, ensure};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    figures::{BOX_NOTE, CHANGE_NOTE, Layout},
    rows::{Rows, is_named, name_of, spread},
};
use crate::{
    base::{
        terminal,
        yaml::{self, Document, Label, List, keywords},
    },
    report::{
        frame::{Axis, Frame},
        measures,
        render::{canvas::Canvas, item::Item, table::heading},
    },
};

/// Past this, a figure is metres long.
const MOST_FIGURE_ROWS: usize = 400;
const MOST_DECIMALS: u8 = 10;

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The generator or approach that `comparisons` sets all others against.
    pub baseline: Option<String>,
    tables: Vec<WantedTable>,
    figures: Vec<WantedFigure>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WantedTable {
    measure: List<String>,
    /// The axes of its rows.
    #[serde(default)]
    by: List<Axis>,
    /// The axes whose values stand side by side.
    #[serde(default)]
    columns: List<Axis>,
    name: Option<Label>,
    title: Option<String>,
    statistic: Option<Statistic>,
    /// Your words for measures, axes, their values, and whole rows or columns such as evosuite/rules.
    #[serde(default)]
    labels: BTreeMap<String, String>,
    /// The rows and columns that come first.
    #[serde(default)]
    order: List<String>,
    #[serde(default)]
    leave_out: List<String>,
    bold: Option<Best>,
    #[serde(default)]
    significance: bool,
    decimals: Option<u8>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WantedFigure {
    measure: String,
    #[serde(default)]
    by: List<Axis>,
    name: Option<Label>,
    title: Option<String>,
    /// Shows each rewrite's change from its own original.
    #[serde(default)]
    paired: bool,
    /// The axis whose values each get a panel, two side by side.
    panels: Option<Axis>,
    /// Your words for whole rows, such as evosuite/rules.
    #[serde(default)]
    labels: BTreeMap<String, String>,
    #[serde(default)]
    leave_out: List<String>,
}

keywords! {
    enum Statistic {
        Mean,
        Median,
        Min,
        Max,
        Sum,
    }
}

keywords! {
    enum Best {
        Highest,
        Lowest,
    }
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
        for measure in self.measures() {
            let is_own = own_prefixes.iter().any(|it| measure.starts_with(it));
            if !is_own && !known.contains(&measure) {
                let meant = yaml::closest(measure, known.iter().copied())
                    .map(|meant| format!("did you mean `{meant}`?"));
                bail!(
                    "{}: `{measure}` is no measure\nhint: {}",
                    document.place(measure),
                    meant.unwrap_or("name a numeric column of records.csv".into())
                );
            }
        }
        for table in &self.tables {
            table.validate(document)?;
        }
        require_distinct(
            self.tables.iter().map(WantedTable::name),
            document.place("tables"),
        )?;
        require_distinct(
            self.figures.iter().map(WantedFigure::name),
            document.place("figures"),
        )
    }

    pub fn require_axes_among(&self, swept: &[&str], document: &Document) -> Result<()> {
        let of_tables = self.tables.iter().flat_map(|it| [&it.by, &it.columns]);
        let lists = of_tables.chain(self.figures.iter().map(|it| &it.by));
        let known: Vec<_> = Axis::names().chain(swept.iter().copied()).collect();
        let panels = self.figures.iter().flat_map(|it| &it.panels);
        for axis in lists
            .flat_map(|it| &it.0)
            .chain(panels)
            .map(Axis::to_string)
        {
            ensure!(
                known.contains(&axis.as_str()),
                "{}: there is no axis called `{axis}`\nhint: this experiment has: {}",
                document.place(&axis),
                known.join(", ")
            );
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
        let of_tables = self.tables.iter().flat_map(WantedTable::measures);
        of_tables.chain(self.figures.iter().map(|it| it.measure.as_str()))
    }

    pub fn items(&self, frame: &Frame) -> Vec<Item> {
        let baseline = self.baseline.as_deref();
        let tables = self.tables.iter().filter_map(|it| it.item(frame, baseline));
        let figures = self.figures.iter().filter_map(|it| it.item(frame));
        tables.chain(figures).collect()
    }
}

impl WantedTable {
    fn validate(&self, document: &Document) -> Result<()> {
        let measures: HashSet<_> = self.measures().collect();
        ensure!(
            !measures.is_empty() && measures.len() == self.measure.0.len(),
            "{}: a table has no measure, or one twice\nhint: list each once",
            document.place("tables")
        );
        if let Some(axis) = self.by.0.iter().find(|it| self.columns.0.contains(it)) {
            bail!(
                "{}: `{axis}` is both in `by` and in `columns`\nhint: remove it from one",
                document.place("columns")
            );
        }
        ensure!(
            self.decimals <= Some(MOST_DECIMALS),
            "{}: `decimals` is out of range\nhint: write 0 to {MOST_DECIMALS}",
            document.place("decimals")
        );
        Ok(())
    }

    fn measures(&self) -> impl Iterator<Item = &str> {
        self.measure.0.iter().map(String::as_str)
    }

    fn statistic(&self) -> Statistic {
        self.statistic.unwrap_or(Statistic::Mean)
    }

    fn name(&self) -> String {
        let axes = [&self.by.0[..], &self.columns.0].concat();
        file_name(&self.name, &self.measure.0.join("-"), &axes)
    }

    fn title(&self) -> String {
        let usual = || Vec::from_iter(self.measures().map(heading)).join(", ");
        self.title.clone().unwrap_or_else(usual)
    }

    /// A measure and its rows alone get the whole spread of the values.
    fn is_a_spread(&self) -> bool {
        self.measure.0.len() == 1
            && [&self.order, &self.leave_out]
                .iter()
                .all(|it| it.0.is_empty())
            && self.columns.0.is_empty()
            && self.labels.is_empty()
            && self.statistic.is_none()
            && self.bold.is_none()
            && self.decimals.is_none()
            && !self.significance
    }

    fn item(&self, frame: &Frame, baseline: Option<&str>) -> Option<Item> {
        if !self.is_a_spread() {
            return cross_table::item(self, frame, baseline);
        }
        let measure = &self.measure.0[0];
        let axes = axes_or_treatment(&self.by, frame);
        let rows = Rows {
            groups: &frame.groups(&axes),
            axes,
        };
        let statistics = "min q1 median mean q3 max";
        let table = rows.table(&format!("attempts suites {statistics}"), 4, |group| {
            vec![spread(group, &group.values(measure))]
        });
        let for_people = table.with_percentages(statistics, |_| measures::is_share(measure));
        let note = format!("The column {measure}, over the suites that have it.");
        Item::table(
            &self.name(),
            &self.title(),
            &note,
            table.read_as(for_people),
        )
    }
}

impl WantedFigure {
    fn name(&self) -> String {
        let ending = if self.paired { "_change" } else { "" };
        file_name(&self.name, &format!("{}{ending}", self.measure), &self.by.0)
    }

    fn item(&self, frame: &Frame) -> Option<Item> {
        let title = self.title.clone().unwrap_or(heading(&self.measure));
        let mut axes = axes_or_treatment(&self.by, frame);
        axes.retain(|axis| Some(*axis) != self.panels);
        let all_axes = Vec::from_iter(self.panels.into_iter().chain(axes.iter().copied()));
        let mut groups = frame.groups(&all_axes);
        groups.retain(|group| {
            let key = group.sample.key(&axes);
            !self.leave_out.0.iter().any(|name| is_named(&key, name))
        });
        if groups.len() > MOST_FIGURE_ROWS {
            terminal::warn(format!(
                "the figure {} would have over {MOST_FIGURE_ROWS} rows; group it by less",
                self.name()
            ));
            return None;
        }
        let mut by_panel = IndexMap::<_, Vec<_>>::new();
        for group in groups {
            let panel = name_of(&group.sample.key(self.panels.as_slice()));
            by_panel.entry(panel).or_default().push(group);
        }
        let panels = by_panel.iter().filter_map(|(panel, groups)| {
            let mut layout = Layout::new(groups, &axes);
            layout.labels = self.labels.clone();
            let title = match panel.as_str() {
                "" => title.clone(),
                panel => format!("{panel}: {title}"),
            };
            if self.paired {
                layout.changes(frame, &self.measure, &title)
            } else {
                layout.distribution(&self.measure, &title)
            }
        });
        let canvas = Canvas::in_two_columns(panels.collect());
        let note = if self.paired {
            format!("{CHANGE_NOTE} {BOX_NOTE}")
        } else {
            BOX_NOTE.to_owned()
        };
        if canvas.is_none() {
            terminal::warn(format!(
                "no suite has {}, so there is no figure of it; check `measures`",
                self.measure
            ));
        }
        Item::figure(&self.name(), &title, &note, canvas)
    }
}

/// With a prefix, so that it never replaces a file of ours.
fn file_name(chosen: &Option<Label>, measure: &str, axes: &[Axis]) -> String {
    let usual = || {
        let words = axes.iter();
        words.fold(measure.to_owned(), |name, axis| format!("{name}-{axis}"))
    };
    format!(
        "own-{}",
        chosen.as_ref().map_or_else(usual, |it| it.0.clone())
    )
}

fn axes_or_treatment(chosen: &List<Axis>, frame: &Frame) -> Vec<Axis> {
    if chosen.0.is_empty() {
        frame.treatment()
    } else {
        chosen.0.clone()
    }
}

fn require_distinct(names: impl Iterator<Item = String>, place: String) -> Result<()> {
    let mut seen = HashSet::new();
    for name in names {
        ensure!(
            seen.insert(name.clone()),
            "{place}: two are called {name}\nhint: give one a `name`"
        );
    }
    Ok(())
}
