//! `strengthen`: more assertions for the original, or for what is left of it without its own.

use std::collections::BTreeSet;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Approach, Needs, Notes, Outcome, Planned, Task, Written, label};
use crate::{
    analysis::suite::Examined,
    base::{
        failure::{Cause, Failure},
        yaml::{Label, keywords},
    },
    java::{Source, Suite},
    methods::strengthen::{self, Strengthening, is_in_first_half},
    subjects::SourceNeed,
};

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "StrengthenSettings")]
pub struct Settings {
    name: Option<Label>,
    strip: bool,
    #[serde(alias = "rank-on")]
    rank_on: Mutants,
}

keywords! {
    #[derive(Default)]
    enum Mutants {
        #[default]
        All,
        /// The kills are then counted on the other half.
        Half,
    }
}

impl Written for Settings {
    const COLUMNS: &[&str] = &[
        "assertions_added",
        "kills_gained",
        "kills_removed",
        "kills_won_back",
    ];

    fn plan(self) -> Result<Vec<Planned>, String> {
        let label = label(&self.name, "strengthen");
        // The source gives the focal methods.
        let needs = Needs {
            source: SourceNeed::IfPublished,
            mutation_runs: 3,
            ..Needs::ONLY_THE_ORIGINAL
        };
        Ok(vec![Planned::new(
            label,
            json!({"Strengthen": self}),
            needs,
            move |_| Ok(self.clone()),
        )])
    }
}

impl Approach for Settings {
    fn run(&self, task: &Task, notes: &mut Notes) -> Result<Outcome> {
        let Ok(source) = Source::parse_valid(&task.original().suite.text) else {
            return Ok(Err(Failure::new(
                Cause::NoOriginal,
                "the original suite does not parse",
            )));
        };
        let suite = Suite::of(&source);
        let original = task.examine(&suite, task.original())?;

        let start_text = if self.strip {
            strengthen::strip(&suite)
        } else {
            source.text().to_owned()
        };
        let start_source = Source::parse(start_text)?;
        let start_suite = Suite::of(&start_source);
        let start = original.with_suite(&start_suite)?;
        let (text, added) = self.add_assertions(task, &start)?;

        let kills_at_start = self.counted_kills(task, &start)?;
        let kills_at_end =
            strengthen::examine(&original, &text, |end| self.counted_kills(task, end))?;
        notes.set("assertions_added", added);
        notes.set(
            "kills_gained",
            kills_at_end.difference(&kills_at_start).count(),
        );
        if self.strip {
            let removed = &self.counted_kills(task, &original)? - &kills_at_start;
            notes.set("kills_removed", removed.len());
            notes.set(
                "kills_won_back",
                removed.intersection(&kills_at_end).count(),
            );
        }
        Ok(Ok(task.rewritten(text)))
    }
}

impl Settings {
    /// The strengthened suite, and how many assertions it gained.
    fn add_assertions(&self, task: &Task, start: &Examined) -> Result<(String, u64)> {
        let half_of_repeat = (self.rank_on == Mutants::Half).then_some(task.repeat);
        Strengthening::of(start, task.subject.source.as_deref(), half_of_repeat)
    }

    /// With `rank_on: half`, only the mutants that played no part in choosing the assertions count.
    fn counted_kills(&self, task: &Task, suite: &Examined) -> Result<BTreeSet<usize>> {
        if suite.passing()?.is_empty() {
            return Ok(BTreeSet::new());
        }
        let mut kills = strengthen::detected(suite.matrix()?);
        if self.rank_on == Mutants::Half {
            kills.retain(|&mutant| !is_in_first_half(mutant, task.repeat));
        }
        Ok(kills)
    }
}
