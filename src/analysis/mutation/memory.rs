//! What is known of some test classes and their mutants, from this run and from earlier ones.
//!
//! Invariant: all that it holds is what a run on today's code would find. Each entry lists the parts of
//! the code that its runs entered, and is forgotten when one of them changes.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{
    Outcome,
    edits::{Code, Part},
    order::{Reach, precedence},
};

#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    pub code: Code,
    /// By the name of a test class.
    pub classes: BTreeMap<String, Known>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Known {
    /// `None` until its tests have run on today's code.
    pub baseline: Option<Survey>,
    /// The main files that its tests entered when they last ran.
    pub files: BTreeSet<String>,
    /// By the id of a mutant.
    pub runs: BTreeMap<String, Run>,
}

/// What a test class does on the unchanged code.
#[derive(Default, Serialize, Deserialize)]
pub struct Survey {
    pub tests: Vec<String>,
    /// The tests that do not pass every time.
    pub left_out: BTreeSet<String>,
    /// Those of them that hang, or were seen to be flaky. They are not tried again until an edit.
    pub unsteady: BTreeSet<String>,
    /// Of those that it entered, the files whose mutants were there to be reached.
    pub mutated: BTreeSet<String>,
    /// By the id of a mutant.
    pub reach: BTreeMap<String, Reach>,
    pub entered: Entered,
    /// It does things whose effects are not known, such as scanning the class path.
    pub may_see_any_class: bool,
}

/// A test class on a mutant.
#[derive(Serialize, Deserialize)]
pub struct Run {
    /// As in [`Reach`].
    pub plan: String,
    pub outcomes: Vec<(String, Outcome)>,
    pub entered: Entered,
}

/// `None` if a JVM was lost, so that any edit may matter.
pub type Entered = Option<Vec<Part>>;

/// One test class that reaches a mutant.
pub struct Turn<'a> {
    pub class: &'a str,
    pub reaching: Vec<&'a str>,
    /// `None` if it has yet to run.
    pub outcomes: Option<Vec<(&'a str, Outcome)>>,
}

impl Memory {
    /// What still holds of an earlier run.
    pub fn after_edits(mut self, code: Code) -> Self {
        let unchanged = code.unchanged_since(&self.code);
        let has_same_shapes = code.has_main_shapes_of(&self.code);
        let is_all_unchanged = code.is_as(&self.code, &unchanged);
        let holds = |entered: &mut Entered| match entered {
            None => is_all_unchanged,
            Some(parts) => parts
                .iter_mut()
                .all(|part| unchanged.get(part).inspect(|now| *part = **now).is_some()),
        };
        for known in self.classes.values_mut() {
            let sees_all = known
                .baseline
                .as_ref()
                .is_none_or(|it| it.may_see_any_class);
            if sees_all && !has_same_shapes {
                (known.baseline, known.runs) = (None, BTreeMap::new());
            }
            known.baseline.take_if(|survey| !holds(&mut survey.entered));
            known.runs.retain(|_, run| holds(&mut run.entered));
        }
        Self { code, ..self }
    }

    /// Whether it is known which mutants of these files the class reaches.
    pub fn knows_reach(&self, class: &str, files: &BTreeSet<&str>) -> bool {
        let Some(known) = self.classes.get(class) else {
            return false;
        };
        let mut entered = known.files.iter().filter(|it| files.contains(it.as_str()));
        let survey = known.baseline.as_ref();
        survey.is_some_and(|survey| entered.all(|file| survey.mutated.contains(file)))
    }

    /// Those of the `classes` that reach a mutant, in the order in which they are tried. With
    /// `stops_at_first_kill`, they end with the first that is known to detect it.
    pub fn turns<'a>(
        &'a self,
        classes: &[&str],
        (id, mutated): (&str, &str),
        stops_at_first_kill: bool,
    ) -> Vec<Turn<'a>> {
        let reach_of = |class: &&str| {
            let (class, known) = self.classes.get_key_value(*class)?;
            let survey = known.baseline.as_ref()?;
            Some((class, known, survey, survey.reach.get(id)?))
        };
        let mut reaching: Vec<_> = classes.iter().filter_map(reach_of).collect();
        reaching.sort_by_key(|(class, .., reach)| precedence(mutated, class, reach));
        let mut turns = Vec::new();
        for (class, known, survey, reach) in reaching {
            let counts = |test: &&str| !survey.left_out.contains(*test);
            let run = known.runs.get(id).filter(|run| run.plan == reach.plan);
            let outcomes = run.map(|run| {
                let all = run
                    .outcomes
                    .iter()
                    .map(|(test, outcome)| (test.as_str(), *outcome));
                Vec::from_iter(all.filter(|(test, _)| counts(test)))
            });
            let is_detected = outcomes.iter().flatten().any(|(_, it)| it.is_detected());
            let tests = reach.tests.iter().map(|&test| survey.tests[test].as_str());
            turns.push(Turn {
                class,
                reaching: tests.filter(counts).collect(),
                outcomes,
            });
            if is_detected && stops_at_first_kill {
                break;
            }
        }
        turns
    }

    /// A run that such a test has cut short is worth nothing.
    pub fn leave_out(&mut self, class: &str, flaky_test: &str) {
        let known = self.classes.entry(class.to_owned()).or_default();
        let is_cut_by_it = |run: &Run| {
            let mut outcomes = run.outcomes.iter();
            outcomes.any(|(test, outcome)| test == flaky_test && outcome.is_detected())
        };
        known.runs.retain(|_, run| !is_cut_by_it(run));
        if let Some(survey) = &mut known.baseline {
            survey.left_out.insert(flaky_test.to_owned());
            survey.unsteady.insert(flaky_test.to_owned());
        }
    }
}
