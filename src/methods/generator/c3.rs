//! EvoSuiteC3: a search with a goal for each string parameter that has a context, and numbers
//! formatted afterwards.

use anyhow::Result;

use crate::{
    analysis::inputs::{self, Kind, Mined, replacements},
    base::yaml::keywords,
    java::{
        self, Source, Suite,
        symbols::{CONSTRUCTOR, Scope, Symbols},
    },
    services::jvm::{
        Jvm,
        check::Target,
        generators::{
            evosuite::{EvoSuite, Search},
            goals::Goal,
            search::Generated,
        },
    },
};

/// Every seed of the class is drawn for every string, so more would thin out the right ones.
const SEEDS_PER_CONTEXT: usize = 2;

keywords! {
    /// What leads the search to a seed.
    pub enum Guidance {
        Equals,
        #[strum(to_string = "jaro-winkler", serialize = "true")]
        JaroWinkler,
    }
}

pub struct Guided<'a> {
    pub evosuite: &'a EvoSuite,
    pub search: &'a Search,
    pub guidance: Guidance,
    pub mined: &'a [Mined],
}

impl Guided<'_> {
    /// The suite is checked against the real class afterwards, like any other.
    pub fn generate(&self, jvm: &Jvm, target: &Target, seed: u64) -> Result<(Generated, String)> {
        let scratch = jvm.home.scratch()?;
        let copy = jvm.with_goals(
            target,
            &self.goals(seed),
            self.guidance == Guidance::JaroWinkler,
            scratch.path(),
        )?;
        let (mut generated, log) = self.evosuite.generate(jvm, &copy, self.search, seed)?;
        if let Ok(files) = &mut generated.outcome
            && let Ok(source) = Source::parse_valid(&files.suite.text)
        {
            let symbols = Symbols::new(&target.class_path, &[], &[])?;
            let sites = inputs::sites(
                &Suite::of(&source),
                &Scope::new(&source, &symbols),
                self.mined,
            );
            files.suite.text = java::edited(
                source.text(),
                &replacements::for_numbers(&sites, self.mined),
            );
        }
        Ok((generated, log))
    }

    /// Repeats take their seeds in turn.
    fn goals(&self, seed: u64) -> Vec<Goal<'_>> {
        let strings = self.mined.iter().filter_map(|it| {
            Some((
                &it.parameter,
                it.found().filter(|context| context.kind == Kind::String)?,
            ))
        });
        let goals = strings.map(|(parameter, context)| {
            let all = &context.seeds.0;
            Goal {
                class: &parameter.class,
                method: if parameter.is_constructor {
                    CONSTRUCTOR
                } else {
                    &parameter.method
                },
                signature: parameter.signature(),
                position: parameter.position,
                seeds: all
                    .iter()
                    .cycle()
                    .skip(seed as usize % all.len())
                    .take(SEEDS_PER_CONTEXT.min(all.len()))
                    .map(String::as_str)
                    .collect(),
            }
        });
        goals.collect()
    }
}
