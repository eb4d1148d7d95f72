//! Runs a search again where its result may be an accident's doing, and counts every rerun.

use std::{collections::HashMap, sync::Mutex};

use anyhow::Result;

use crate::{base::store::Key, services::jvm::generators::search::Generated};

#[derive(Default)]
pub struct Reruns {
    /// By the id of the search. It outlives one call, so that a search that was killed counts too.
    attempts: Mutex<HashMap<String, u32>>,
}

impl Reruns {
    /// Each kind of doubt earns one more attempt. Returns the last result, and the logs of all.
    pub fn search(
        &self,
        key: &Key,
        attempt: impl Fn() -> Result<(Generated, String)>,
    ) -> Result<(Generated, String)> {
        let mut doubts = Vec::new();
        let mut logs = String::new();
        loop {
            let reruns = self.count_attempt(key);
            let (generated, log) = attempt()?;
            logs += &log;
            match generated.doubt() {
                Some(doubt) if !doubts.contains(&doubt) => doubts.push(doubt),
                _ => {
                    return Ok((
                        Generated {
                            reruns,
                            ..generated
                        },
                        logs,
                    ));
                }
            }
        }
    }

    /// Returns the number of earlier attempts.
    fn count_attempt(&self, key: &Key) -> u32 {
        let mut attempts = self.attempts.lock().unwrap();
        let count = attempts.entry(key.id().to_owned()).or_default();
        *count += 1;
        *count - 1
    }
}
