//! Putting one module to the test.

use std::fmt;

use irvet_ir::Module;
use irvet_refine::{Checker, Claim, Options, Report, Verdict};
use serde::{Deserialize, Serialize};

use crate::property::refinement::judge;
use crate::subject::{Outcome, Subject, SubjectError};
use crate::{Fault, Pipeline, Property};

/// What a module is tested for.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Trial {
    pub property: Property,
    pub pipeline: Pipeline,
}

impl Trial {
    /// Whether what `pipeline` makes of a module refines that module.
    pub fn refinement(pipeline: Pipeline) -> Self {
        Self { property: Property::Refinement, pipeline }
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.property {
            Property::Refinement => self.pipeline.fmt(f),
            property if property.runs_passes() => write!(f, "{property} ({})", self.pipeline),
            property => property.fmt(f),
        }
    }
}

/// What became of one module.
#[derive(Clone, Debug, Default)]
pub struct Examination {
    /// Each has another symptom.
    pub faults: Vec<Fault>,
    /// Whether anything was decided, for or against.
    pub is_conclusive: bool,
    /// Whether the subject gave no module, even if that is ignored or the baseline's fault too.
    pub lacks_output: bool,
    /// Whether the baseline gave the same module, so that no run was needed.
    pub is_same_as_baseline: bool,
    pub runs: u64,
    pub defined_runs: u64,
    /// How many runs decided nothing, by reason.
    pub inconclusive: Vec<(String, u64)>,
    /// What the passes added. The sites are those of `target`.
    pub claims: Vec<Claim>,
    /// The ownership conventions that the oracle inferred.
    pub assumptions: Vec<String>,
    pub target: Option<Module>,
    /// How often each of the subject's transformations fired.
    pub counters: Vec<(&'static str, u64)>,
}

impl Examination {
    pub fn passed() -> Self {
        Self { is_conclusive: true, ..Self::default() }
    }

    pub fn failed(fault: Fault) -> Self {
        Self { faults: vec![fault], ..Self::passed() }
    }

    pub fn undecided(reason: impl Into<String>) -> Self {
        Self { inconclusive: vec![(reason.into(), 1)], ..Self::default() }
    }

    /// The oracle's counts and claims, without its counterexample.
    pub(crate) fn from_report(report: Report, target: Module) -> Self {
        Self {
            is_conclusive: report.verdict() != Verdict::Inconclusive,
            runs: report.runs,
            defined_runs: report.defined_runs,
            inconclusive: report
                .inconclusive
                .iter()
                .map(|(why, n)| (why.to_string(), *n))
                .collect(),
            claims: report.claims,
            assumptions: report.assumptions,
            target: Some(target),
            ..Self::default()
        }
    }
}

/// A subject and an oracle, for one thread.
pub struct Tester {
    pub subject: Box<dyn Subject>,
    /// A fault counts only if this does not show it on the same module.
    pub baseline: Option<Box<dyn Subject>>,
    pub checker: Checker,
    /// The oracle's effort and seed, and the classes of fault to pass over.
    pub oracle: Options,
}

impl Tester {
    /// A tester that spends few runs on each module, as suits generated ones.
    pub fn new(subject: Box<dyn Subject>) -> Self {
        Self { subject, baseline: None, checker: Checker::new(), oracle: Options::quick() }
    }

    /// Tests `module`. Every command, proptest and fuzz target comes through here.
    pub fn examine(&mut self, trial: &Trial, module: &Module) -> Result<Examination, SubjectError> {
        let mut examinations = self.examine_all(trial, std::slice::from_ref(module))?;
        Ok(examinations.pop().expect("one examination for each module"))
    }

    /// Judges a target that came from elsewhere. It must share the context of `source`.
    pub fn compare(&mut self, source: &Module, target: Module) -> Examination {
        judge(self, source, Outcome::Optimized(target))
    }

    /// As [`Tester::examine`], sharing the subject's start-up as [`Subject::optimize_all`] does.
    pub fn examine_all(
        &mut self,
        trial: &Trial,
        modules: &[Module],
    ) -> Result<Vec<Examination>, SubjectError> {
        let mut examinations = trial.property.examine(self, &trial.pipeline, modules)?;
        for examination in &mut examinations {
            examination.faults.retain(|fault| !self.oracle.ignore.contains(&fault.class()));
        }
        Ok(examinations)
    }
}
