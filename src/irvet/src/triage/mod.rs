//! From a fault on some module to the smallest module and pipeline that show it, and a name for
//! its cause.

mod arc;
mod blame;
mod diagnosis;
mod groups;
mod ingredients;
mod rewrite;
mod same_fault;

use irvet_ir::Module;
use irvet_reduce::Options;

pub use blame::narrow_pipeline;
pub use diagnosis::{Diagnosis, diagnose};
pub(crate) use diagnosis::{WRONG_REWRITE, added_claims, is_on_undef};
pub(crate) use groups::Groups;
pub use same_fault::SameFault;

use crate::subject::{Crash, SubjectError};
use crate::{Fault, Tester, Trial};

/// A module that fails a trial.
#[derive(Clone, Debug)]
pub struct Failure {
    pub trial: Trial,
    pub source: Module,
    pub fault: Fault,
}

impl Failure {
    /// The failure as it shows when the trial is repeated, if it does.
    pub fn confirm(&self, tester: &mut Tester) -> Result<Option<Self>, SubjectError> {
        let fault = SameFault::new(tester, self.clone()).find(&self.trial, &self.source)?;
        Ok(fault.map(|fault| Self { fault, ..self.clone() }))
    }
}

/// How far [`minimize`] goes, and who hears of its steps.
pub struct Effort<'e> {
    pub options: Options,
    pub should_stop: &'e dyn Fn() -> bool,
    /// Receives each smaller failure at once.
    pub improved: Option<&'e dyn Fn(&Failure)>,
}

impl Default for Effort<'_> {
    fn default() -> Self {
        Self { options: Options::default(), should_stop: &|| false, improved: None }
    }
}

/// Finds the guilty pass and reduces the module. `None` if the fault does not repeat.
pub fn minimize(
    tester: &mut Tester,
    failure: Failure,
    effort: &Effort,
) -> Result<Option<Failure>, SubjectError> {
    let reduce = |tester: &mut Tester, failure: Failure, trusts_batches| {
        let source = failure.source.clone();
        let test = SameFault::new(tester, failure).with_effort(effort);
        let mut test = test.trusting_batches(trusts_batches);
        // If the reducer panics, the best module so far is still worth having.
        let _ = Crash::catch(|| irvet_reduce::reduce(source, &mut test, &effort.options));
        test.into_best()
    };
    minimize_with(tester, failure, |tester, failure| {
        // Only where nobody sees the steps may one of them be wrong.
        let is_hasty = tester.subject.is_slow_to_start()
            && tester.baseline.is_none()
            && effort.improved.is_none();
        if is_hasty && let Some(reduced) = reduce(tester, failure.clone(), true)?.confirm(tester)? {
            return Ok(reduced);
        }
        reduce(tester, failure, false)
    })
}

/// As [`minimize`], with `reduce` to make the module of a failure small.
pub fn minimize_with<E: From<SubjectError>>(
    tester: &mut Tester,
    failure: Failure,
    reduce: impl FnMut(&mut Tester, Failure) -> Result<Failure, E>,
) -> Result<Option<Failure>, E> {
    // A hang costs its whole time limit with each test, so the limit is cut until the last one.
    tester.subject.hurry(matches!(failure.fault, Fault::Hang));
    let minimized = shrink(tester, failure.clone(), reduce);
    tester.subject.hurry(false);
    Ok(match minimized?.confirm(tester)? {
        None => failure.confirm(tester)?,
        confirmed => confirmed,
    })
}

fn shrink<E: From<SubjectError>>(
    tester: &mut Tester,
    failure: Failure,
    mut reduce: impl FnMut(&mut Tester, Failure) -> Result<Failure, E>,
) -> Result<Failure, E> {
    let mut failure = narrow_pipeline(tester, failure)?;
    loop {
        let reduced = reduce(tester, failure)?;
        // A smaller module may need fewer passes, and the other way round.
        failure = narrow_pipeline(tester, reduced.clone())?;
        if failure.trial.pipeline.passes().len() >= reduced.trial.pipeline.passes().len() {
            return Ok(reduced);
        }
    }
}
