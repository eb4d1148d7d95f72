//! The runner of real JVMs, and which JVM it takes for a request.

use std::time::Duration;

use anyhow::Result;

use super::{Isolation, Ran, Request, Runner, Runners, Trust, test_jvm::TestJvm};
use crate::{
    base::process::Slots,
    services::jvm::{Jvm, testbed::Testbed},
};

#[derive(Clone, Copy)]
pub struct Jvms<'a> {
    pub jvm: &'a Jvm,
    pub testbed: &'a Testbed,
}

struct JvmRunner<'a> {
    jvms: Jvms<'a>,
    /// The JVM in which nothing is let through that outlasts a run. It goes back to the pool.
    guarded: Option<TestJvm>,
    /// The JVM of the last trusted run.
    trusted: Option<TestJvm>,
    is_retired: bool,
}

impl Runners for Jvms<'_> {
    fn runner(&self) -> Box<dyn Runner + '_> {
        Box::new(JvmRunner {
            jvms: *self,
            guarded: None,
            trusted: None,
            is_retired: false,
        })
    }

    fn slots(&self) -> &Slots {
        &self.jvm.slots
    }

    fn test_timeout(&self) -> Duration {
        self.jvm.bounds.test_timeout
    }
}

impl Runner for JvmRunner<'_> {
    fn run(&mut self, request: &Request) -> Result<Ran> {
        let Jvms { jvm, .. } = self.jvms;
        let _cores = request.is_confirmation.then(|| jvm.home.share_cores()).transpose()?;
        let ran = if request.is_trusted {
            self.run_trusted(request)?
        } else if request.isolation == Isolation::Jvm {
            TestJvm::as_built(self.jvms, request)?.run_once(self.jvms, request)?
        } else {
            self.run_guarded(request)?
        };
        if ran.is_stale && request.isolation == Isolation::Restored {
            return self.run(&Request {
                isolation: Isolation::Loader,
                ..*request
            });
        }
        Ok(match ran.refusal {
            Some(refusal) => Ran::refused(refusal),
            None => ran,
        })
    }

    fn retire(&mut self) {
        self.guarded = None;
        self.trusted = None;
        self.is_retired = true;
    }
}

impl JvmRunner<'_> {
    fn run_guarded(&mut self, request: &Request) -> Result<Ran> {
        let Jvms { jvm, testbed } = self.jvms;
        let idle = match self.guarded.take() {
            None if !std::mem::take(&mut self.is_retired) => jvm.pool.take(self.jvms)?,
            own => own,
        };
        let test_jvm = idle.map_or_else(|| TestJvm::loading(self.jvms), Ok)?;
        let trust = test_jvm.trust();
        let (ran, test_jvm) = test_jvm.run(self.jvms, request, trust)?;
        self.guarded = test_jvm.filter(|_| !ran.leaves_threads());
        if trust == Trust::Shared && ran.needs() == Some(Trust::Suite) {
            testbed.sharing.keep_apart();
            self.release();
            return self.run_guarded(request);
        }
        Ok(ran)
    }

    fn run_trusted(&mut self, request: &Request) -> Result<Ran> {
        let test_jvm = match self.trusted.take() {
            Some(last) if last.can_run(request) => last,
            _ if request.isolation == Isolation::Jvm => TestJvm::as_built(self.jvms, request)?,
            _ => TestJvm::loading(self.jvms)?,
        };
        let (ran, test_jvm) = test_jvm.run(self.jvms, request, Trust::Full)?;
        self.trusted = test_jvm;
        Ok(ran)
    }

    fn release(&mut self) {
        if let Some(guarded) = self.guarded.take() {
            self.jvms.jvm.pool.put(guarded);
        }
    }
}

impl Drop for JvmRunner<'_> {
    fn drop(&mut self) {
        self.release();
    }
}
