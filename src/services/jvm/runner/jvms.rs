//! The runner of real JVMs, and which JVM it takes for a request.

use std::time::Duration;

use anyhow::Result;

use super::{Isolation, Ran, Refusal, Request, Runner, Runners, Trust, test_jvm::TestJvm};
use crate::{
    base::{failure::Accident, process::Slots},
    services::jvm::{Jvm, testbed::Testbed},
};

#[derive(Clone, Copy)]
pub struct Jvms<'a> {
    pub jvm: &'a Jvm,
    pub testbed: &'a Testbed,
    /// See [`super::verdicts::Tested::failing_tear_downs`]. They fail no test here.
    pub failing_tear_downs: &'a [String],
}

impl<'a> Jvms<'a> {
    /// For a suite of which nothing is known yet.
    pub fn new(jvm: &'a Jvm, testbed: &'a Testbed) -> Self {
        Self {
            jvm,
            testbed,
            failing_tear_downs: &[],
        }
    }
}

struct JvmRunner<'a> {
    jvms: Jvms<'a>,
    /// The JVM in which nothing is let through that outlasts a run. It goes back to the pool.
    guarded: Option<TestJvm>,
    /// The JVM of the last trusted run.
    trusted: Option<TestJvm>,
    /// A mutant's number, and a JVM in which tests have run on no other and have all passed.
    of_mutant: Option<(usize, TestJvm)>,
    is_retired: bool,
    cannot_load: bool,
}

impl Runners for Jvms<'_> {
    fn runner(&self) -> Box<dyn Runner + '_> {
        Box::new(JvmRunner {
            jvms: *self,
            guarded: None,
            trusted: None,
            of_mutant: None,
            is_retired: false,
            cannot_load: false,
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
        let _cores = request
            .is_confirmation
            .then(|| jvm.home.share_cores())
            .transpose()?;
        let ran = if request.is_trusted {
            self.run_trusted(request)?
        } else if let Some(mutant) = request.mutant.filter(|_| request.may_follow_others) {
            self.run_after_others(request, mutant.number)?
        } else if request.isolation == Isolation::Jvm {
            TestJvm::as_built(self.jvms, request)?.run_once(self.jvms, request)?
        } else {
            self.run_guarded(request)?
        };
        if ran.is_stale && ran.refusal.is_none() && request.isolation == Isolation::Restored {
            return self.run(&Request {
                isolation: Isolation::Loader,
                ..*request
            });
        }
        Ok(match ran.refusal {
            Some(refusal) => Ran::refused(refusal),
            None => ran.excusing(self.jvms.failing_tear_downs),
        })
    }

    fn retire(&mut self) {
        self.guarded = None;
        self.trusted = None;
        self.of_mutant = None;
        self.is_retired = true;
    }
}

impl JvmRunner<'_> {
    fn run_guarded(&mut self, request: &Request) -> Result<Ran> {
        let Jvms { jvm, testbed, .. } = self.jvms;
        let idle = match self.guarded.take() {
            None if !std::mem::take(&mut self.is_retired) => jvm.pool.take(self.jvms)?,
            own => own,
        };
        let Some(test_jvm) = idle.map_or_else(|| self.start_loading(), |idle| Ok(Some(idle)))?
        else {
            return Ok(cannot_load());
        };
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
            _ => match self.start_loading()? {
                Some(started) => started,
                None => return Ok(cannot_load()),
            },
        };
        let (ran, test_jvm) = test_jvm.run(self.jvms, request, Trust::Full)?;
        self.trusted = test_jvm;
        Ok(ran)
    }

    fn run_after_others(&mut self, request: &Request, mutant: usize) -> Result<Ran> {
        let fits = |(own, used): &(usize, TestJvm)| *own == mutant && used.can_run(request);
        let used = self.of_mutant.take().filter(fits);
        let is_new = used.is_none();
        let test_jvm = match used {
            Some((_, used)) => used,
            None => TestJvm::as_built(self.jvms, request)?,
        };
        let (ran, test_jvm) = test_jvm.run(self.jvms, request, Trust::Full)?;
        if request.tests.iter().all(|test| ran.passed(test.name)) {
            self.of_mutant = test_jvm.map(|test_jvm| (mutant, test_jvm));
        } else if !is_new {
            drop(test_jvm);
            return self.run_after_others(request, mutant);
        }
        Ok(ran)
    }

    /// `None` if such a JVM does not start, as when the build gives its own a class loader. One with
    /// the suite on its class path then either starts, or says why it does not.
    fn start_loading(&mut self) -> Result<Option<TestJvm>> {
        if self.cannot_load {
            return Ok(None);
        }
        match TestJvm::loading(self.jvms) {
            Err(error) if error.is::<Accident>() => Err(error),
            started => {
                self.cannot_load = started.is_err();
                Ok(started.ok())
            }
        }
    }

    fn release(&mut self) {
        if let Some(guarded) = self.guarded.take() {
            self.jvms.jvm.pool.put(guarded);
        }
    }
}

fn cannot_load() -> Ran {
    Ran::refused(Refusal {
        needs: Trust::SystemLoader,
        cause: "a JVM that does not start with our class loader".into(),
    })
}

impl Drop for JvmRunner<'_> {
    fn drop(&mut self) {
        self.release();
    }
}
