//! Expands the axes into cells.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::file::settings::Settings;
use crate::{
    base::{failure::Cause, store::files},
    methods::approach::Planned,
    report::record::{Columns, ORIGINAL, Record},
    subjects::Listed,
};

/// The TestHumanizer study has about 50,000.
const MAX_CELLS: usize = 500_000;

/// A position on each axis. An axis that does not bear on the cell is `None`.
pub struct Cell {
    pub subject: usize,
    pub generator: Option<usize>,
    pub repeat: u64,
    /// `None` for the generator's own suite.
    pub approach: Option<usize>,
    pub model: Option<usize>,
    /// Whether it is among the repeats that get the costly measures.
    pub is_full: bool,
    /// Its record before it has run.
    pub blank: Record,
}

/// A generator, an approach and a model.
type Treatment = (Option<usize>, Option<usize>, Option<usize>);

impl Cell {
    /// Equal for all cells that stand on one original suite.
    pub fn origin(&self) -> Option<(usize, usize, u64)> {
        Some((self.subject, self.generator?, self.repeat))
    }
}

pub fn cells(
    settings: &Settings,
    subjects: &[Listed],
    approaches: &[Planned],
) -> Result<Vec<Cell>> {
    let treatments = treatments(settings, approaches);
    let count = subjects
        .len()
        .saturating_mul(settings.repeats as usize)
        .saturating_mul(treatments.len());
    ensure!(
        count <= MAX_CELLS,
        "the matrix has {count} cells, over the limit of {MAX_CELLS}\nhint: split the experiment, or take a `sample`"
    );
    let mut cells = Vec::with_capacity(count);
    for (subject, listed) in subjects.iter().enumerate() {
        // Repeats share their plan, whose hash is most of the cost of a cell.
        let plans: Vec<_> = treatments
            .iter()
            .map(|&treatment| plan(treatment, listed, settings, approaches))
            .collect();
        for repeat in 1..=settings.repeats {
            for (&(generator, approach, model), plan) in treatments.iter().zip(&plans) {
                let is_full = settings.full_repeats.is_none_or(|full| repeat <= full);
                let own_repeats = generator.and_then(|index| settings.generators[index].repeats);
                let takes_a_suite = generator.is_some() && approach.is_some();
                if own_repeats.is_some_and(|last| repeat > last) || takes_a_suite && !is_full {
                    continue;
                }
                let mut cell = Cell {
                    is_full,
                    subject,
                    generator,
                    repeat,
                    approach,
                    model,
                    blank: Record::default(),
                };
                cell.blank.plan = plan.clone();
                cell.blank.columns = blank(&cell, listed, settings, approaches);
                cells.push(cell);
            }
        }
    }
    Ok(cells)
}

/// Every generator, approach and model that go together.
fn treatments(settings: &Settings, approaches: &[Planned]) -> Vec<Treatment> {
    let mut treatments = Vec::new();
    for generator in (0..settings.generators.len()).map(Some).chain([None]) {
        treatments.extend(generator.map(|_| (generator, None, None)));
        for (index, approach) in approaches
            .iter()
            .enumerate()
            .filter(|(_, approach)| approach.needs.original == generator.is_some())
        {
            if approach.needs.model {
                treatments.extend(
                    (0..settings.models.len()).map(|model| (generator, Some(index), Some(model))),
                )
            } else {
                treatments.push((generator, Some(index), None))
            }
        }
    }
    treatments
}

fn blank(cell: &Cell, listed: &Listed, settings: &Settings, approaches: &[Planned]) -> Columns {
    let generator = cell
        .generator
        .and_then(|index| settings.generators.get_index(index));
    let model = cell
        .model
        .and_then(|index| settings.models.get_index(index));
    let approach = cell.approach.map(|index| &approaches[index]);
    let mut columns = Columns {
        dataset: listed.dataset.clone(),
        project: listed.project.clone(),
        class: listed.class.clone(),
        generator: generator.map(|(label, _)| label.0.clone()),
        repeat: cell.repeat,
        approach: approach
            .map_or(ORIGINAL, |approach| &approach.label)
            .to_owned(),
        model: model.map(|(label, _)| label.0.clone()),
        cause: Some(Cause::NotRun),
        full_repeat: settings.full_repeats.and(Some(cell.is_full)),
        ..Columns::default()
    };
    let repeat = cell.repeat.to_string();
    let parts = [
        Some(&columns.project),
        Some(&columns.class),
        columns.generator.as_ref(),
        Some(&repeat),
        Some(&columns.approach),
        columns.model.as_ref(),
    ];
    columns.cell = parts
        .into_iter()
        .flatten()
        .map(String::as_str)
        .collect::<Vec<_>>()
        .join("/");
    columns
}

fn plan(
    (generator, approach, model): Treatment,
    listed: &Listed,
    settings: &Settings,
    approaches: &[Planned],
) -> String {
    let plan = json!({
        "dataset": listed.dataset,
        "subject": *listed.entry,
        "generator": generator.map(|index| &settings.generators[index]),
        "approach": approach.map(|index| &approaches[index].identity),
        "model": model.map(|index| &settings.models[index]),
        "seed": settings.seed,
        "measures": settings.measures,
        "full_repeats": settings.full_repeats,
        "test_dependencies": settings.test_dependencies,
        "verify": settings.verify,
        "quote_suites": settings.quote_suites,
        "smell_rules": settings.smell_rules,
        "keep_comments": settings.keep_comments,
        "comment_removal": settings.comment_removal,
        "rsm": settings.rsm,
        "encoders": settings.encoders,
        "side": settings.side,
        "inputs": settings.inputs,
        "jdk": settings.jdk,
        "heap_mb": settings.limits.heap_mb,
        "test_timeout": settings.limits.test_timeout,
        "readable": settings.limits.readable,
        "working_folder": settings.limits.working_folder,
        "enable_assertions": settings.limits.enable_assertions,
        "mutators": settings.limits.mutators,
    });
    files::digest_json(&without_unset(plan).unwrap_or_default())[..16].to_owned()
}

/// So that a setting added in a later release leaves today's plans as they are.
pub fn without_unset(value: Value) -> Option<Value> {
    match value {
        Value::Null => None,
        Value::Array(items) => (!items.is_empty()).then(|| {
            items
                .into_iter()
                .map(|item| without_unset(item).unwrap_or_default())
                .collect()
        }),
        Value::Object(fields) => {
            let set: serde_json::Map<_, _> = fields
                .into_iter()
                .filter_map(|(name, value)| Some((name, without_unset(value)?)))
                .collect();
            (!set.is_empty()).then_some(set.into())
        }
        set => Some(set),
    }
}
