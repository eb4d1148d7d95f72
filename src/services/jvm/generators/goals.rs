//! A throwaway copy of a class in which a search's extra goals are branches. EvoSuite has no other
//! way to be given goals.

use std::path::Path;

use anyhow::Result;

use crate::{
    base::store::files,
    java::symbols::{Container, class_file_name},
    services::jvm::{Jvm, harness::Part, target::Target, tools::toolbox::Tool},
};

const GOALS: Part = Part {
    name: "goals",
    sources: &["org/evosuite/suitelab/"],
    libraries: &[],
};

/// That one parameter equals any of the seeds.
pub struct Goal<'a> {
    pub class: &'a str,
    pub method: &'a str,
    /// Such as `(String,int)`.
    pub signature: String,
    pub position: usize,
    pub seeds: Vec<&'a str>,
}

impl Jvm {
    /// The copy lies in `folder`, ahead of the real class. `by_distance` leads the search by
    /// Jaro-Winkler distance.
    pub fn with_goals(
        &self,
        target: &Target,
        goals: &[Goal],
        by_distance: bool,
        folder: &Path,
    ) -> Result<Target> {
        for (class, file) in
            Container::open(&target.container)?.class_with_nested(&target.class, self.release())?
        {
            let path = folder.join(class_file_name(&class));
            files::write(&path, file.bytes)?;
            let mut request = vec![
                path.to_string_lossy().into_owned(),
                if by_distance { "closer" } else { "equal" }.into(),
            ];
            for Goal {
                method,
                signature,
                position,
                seeds,
                ..
            } in goals.iter().filter(|goal| goal.class == class)
            {
                request.extend([
                    method.to_string(),
                    signature.clone(),
                    position.to_string(),
                    seeds.len().to_string(),
                ]);
                request.extend(seeds.iter().map(|&seed| seed.to_owned()));
            }
            self.ask(Tool::AddGoals, &request)?;
        }
        let class_path = [
            vec![folder.to_owned()],
            target.class_path.clone(),
            vec![self.classes_of(&GOALS)?],
        ]
        .concat();
        Ok(Target {
            container: folder.to_owned(),
            class_path,
            ..target.clone()
        })
    }
}
