//! Finds the runtime of EvoSuite's that a published suite was written for.

use std::sync::OnceLock;

use anyhow::Result;

use super::Examined;
use crate::{
    base::{
        failure::{Cause, Failure},
        terminal,
    },
    services::jvm::{check::Check, generators::evosuite::EvoSuite},
};

impl Examined<'_> {
    /// The same suite on the other released runtime, if only that one has what it names.
    pub fn on_fitting_runtime(self) -> Result<Self> {
        let other = match self.check.evosuite {
            _ if self.missing_in_runtime()?.is_none() => return Ok(self),
            EvoSuite::V1_0_6 => &EvoSuite::V1_2_0,
            EvoSuite::V1_2_0 => &EvoSuite::V1_0_6,
            EvoSuite::Named { .. } => return Ok(self),
        };
        static CAN_BE_HAD: [OnceLock<bool>; 2] = [const { OnceLock::new() }; 2];
        let install = || {
            other
                .jar(self.jvm)
                .inspect_err(|why| terminal::warn(format!("{why:#}")))
                .is_ok()
        };
        if !CAN_BE_HAD[usize::from(matches!(other, EvoSuite::V1_2_0))].get_or_init(install) {
            return Ok(self);
        }
        let on_the_other = Self::new(
            self.session,
            Check {
                evosuite: other,
                ..self.check
            },
        )?;
        Ok(if on_the_other.missing_in_runtime()?.is_none() {
            on_the_other
        } else {
            self
        })
    }

    /// As [`Self::on_fitting_runtime`], or else what our set-up lacks for a generator's own suite.
    pub fn ready_as_published(self) -> Result<Result<Self, Failure>> {
        if let Some(refusal) = self.check.suite.why_it_cannot_run() {
            return Ok(Err(Failure::new(Cause::Unsupported, refusal)));
        }
        let fitting = self.on_fitting_runtime()?;
        // A model can make up a name, and EvoSuite does not.
        let lacks = fitting
            .missing_in_runtime()?
            .filter(|_| fitting.check.is_by_evosuite());
        Ok(match lacks {
            Some(error) => Err(Failure::new(
                Cause::Unsupported,
                format!(
                    "it needs a runtime of EvoSuite's that is not installed; name the jar that wrote it with `jar:`. {error}"
                ),
            )),
            None => Ok(fitting),
        })
    }

    /// The first compile error on a line that names a part of the runtime.
    fn missing_in_runtime(&self) -> Result<Option<String>> {
        if !self.check.uses_evosuite() {
            return Ok(None);
        }
        let errors = &self.checked()?.compile_errors;
        let names_the_runtime =
            |line: &str| line.contains("org.evosuite.") || line.contains("@EvoRunnerParameters");
        let is_of_the_runtime = |error: &&crate::services::jvm::tools::javac::CompileError| {
            let text = match self.check.scaffolding {
                Some(scaffolding) if scaffolding.name == error.file => &scaffolding.text,
                _ => self.check.suite.source.text(),
            };
            let line = text.lines().nth((error.line as usize).saturating_sub(1));
            error.message.contains("org.evosuite.") || line.is_some_and(names_the_runtime)
        };
        Ok(errors
            .iter()
            .find(is_of_the_runtime)
            .map(ToString::to_string))
    }
}
