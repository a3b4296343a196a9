//! The test that keeps a reduction from drifting to another fault.

use irvet_ir::Module;

use super::{Effort, Failure};
use crate::fault::{Miscompilation, symptom};
use crate::property::refinement::judge;
use crate::subject::{Crash, Outcome, SubjectError};
use crate::{Fault, Property, Tester, Trial};

/// A module of up to so many instructions is searched with at least so many runs.
const SMALL: usize = 16;
const THOROUGH_RUNS: u32 = 96;
/// A larger one gets at least this patience. A campaign can do with less, as it has other cases.
const PATIENCE: u32 = 5;

/// How many candidates share the start of a process. So many small ones take as long as that does.
const BATCH: usize = 16;

/// A module is interesting if it fails with the same [symptom](Fault::symptom). A miscompilation
/// needs a defined run of the source, so a reduction cannot drift into undefined behaviour either.
pub struct SameFault<'t> {
    tester: &'t mut Tester,
    symptom: String,
    /// The last module found interesting.
    best: Failure,
    effort: Option<&'t Effort<'t>>,
    /// Whether a candidate that fails in a batch is taken without a run of its own.
    trusts_batches: bool,
    /// Ends the reduction.
    error: Option<SubjectError>,
}

impl<'t> SameFault<'t> {
    pub fn new(tester: &'t mut Tester, failure: Failure) -> Self {
        let symptom = failure.fault.symptom();
        Self { tester, symptom, best: failure, effort: None, trusts_batches: false, error: None }
    }

    #[must_use]
    pub fn with_effort(self, effort: &'t Effort<'t>) -> Self {
        Self { effort: Some(effort), ..self }
    }

    /// Halves the number of processes. The result must then be [confirmed](Failure::confirm).
    #[must_use]
    pub(super) fn trusting_batches(self, trusts_batches: bool) -> Self {
        Self { trusts_batches, ..self }
    }

    /// The last module found interesting, unless the subject broke down.
    pub fn into_best(self) -> Result<Failure, SubjectError> {
        self.error.map_or(Ok(self.best), Err)
    }

    /// The fault, if `module` shows it in `trial`.
    pub fn find(&mut self, trial: &Trial, module: &Module) -> Result<Option<Fault>, SubjectError> {
        if trial.property != Property::Refinement || self.tester.baseline.is_some() {
            let faults = self.tester.examine(trial, module)?.faults;
            return Ok(faults.into_iter().find(|fault| self.is_same(fault)));
        }
        let outcome = self.tester.subject.optimize(module, &trial.pipeline)?;
        Ok(self.find_in(module, outcome))
    }

    fn is_same(&self, fault: &Fault) -> bool {
        fault.class() <= self.best.fault.class() && fault.symptom() == self.symptom
    }

    fn find_in(&mut self, source: &Module, outcome: Outcome) -> Option<Fault> {
        if let Outcome::Optimized(target) = &outcome {
            let Fault::Miscompilation(known) = &self.best.fault else { return None };
            // The input that showed the fault a moment ago mostly still does.
            let (checker, witness) = (&mut self.tester.checker, &known.counterexample.witness);
            let again = Crash::catch(|| checker.recheck(source, target, witness)).ok()?;
            if let Some(counterexample) = again.filter(|again| {
                again.class <= known.counterexample.class && symptom(again) == self.symptom
            }) {
                let (target, isolated) = (target.clone(), target.clone());
                let wrong = Miscompilation { target, isolated, counterexample };
                return Some(Fault::Miscompilation(Box::new(wrong)));
            }
        }
        // A witness names its inputs by position, so it is lost when a parameter or a global goes.
        // Runs of a small module cost little, and what stays in it by chance would enter its signature.
        let quick = self.tester.oracle.clone();
        let oracle = &mut self.tester.oracle;
        oracle.patience = oracle.patience.max(PATIENCE);
        if source.inst_count() <= SMALL {
            (oracle.runs, oracle.patience) = (oracle.runs.max(THOROUGH_RUNS), u32::MAX);
        }
        let faults = judge(self.tester, source, outcome).faults;
        self.tester.oracle = quick;
        faults.into_iter().find(|fault| self.is_same(fault))
    }

    /// Tries all candidates in one run of the subject, and the promising ones again alone.
    fn first_of_batch(&mut self, candidates: &[Module]) -> Result<Option<usize>, SubjectError> {
        let outcomes = self.tester.subject.optimize_all(candidates, &self.best.trial.pipeline)?;
        for (index, outcome) in outcomes.into_iter().enumerate() {
            let candidate = &candidates[index];
            let Some(fault) = self.find_in(candidate, outcome) else { continue };
            if self.trusts_batches {
                (self.best.source, self.best.fault) = (candidate.clone(), fault);
            } else if !self.accept(candidate)? {
                continue;
            }
            return Ok(Some(index));
        }
        Ok(None)
    }

    fn accept(&mut self, candidate: &Module) -> Result<bool, SubjectError> {
        let Some(fault) = self.find(&self.best.trial.clone(), candidate)? else { return Ok(false) };
        (self.best.source, self.best.fault) = (candidate.clone(), fault);
        Ok(true)
    }
}

impl irvet_reduce::Test for SameFault<'_> {
    fn is_interesting(&mut self, candidate: &Module) -> bool {
        self.accept(candidate).map_err(|error| self.error = Some(error)).unwrap_or(false)
    }

    /// One crash or hang spoils a whole batch, so only miscompilations are tested in batches.
    fn jobs(&self) -> usize {
        let is_batched = self.best.trial.property == Property::Refinement
            && matches!(self.best.fault, Fault::Miscompilation(_));
        if is_batched && self.tester.subject.is_slow_to_start() { BATCH } else { 1 }
    }

    fn first_interesting(&mut self, candidates: &[Module]) -> Option<usize> {
        if self.jobs() == 1 || candidates.len() == 1 {
            return candidates.iter().position(|candidate| self.is_interesting(candidate));
        }
        self.first_of_batch(candidates).map_err(|error| self.error = Some(error)).ok()?
    }

    fn improved(&mut self, _: &Module) {
        self.effort.and_then(|effort| effort.improved).inspect(|improved| improved(&self.best));
    }

    fn should_stop(&self) -> bool {
        self.error.is_some() || self.effort.is_some_and(|effort| (effort.should_stop)())
    }
}
