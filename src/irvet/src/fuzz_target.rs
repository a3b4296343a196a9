//! What each cargo-fuzz target tests, so that an artifact can be turned into a finding.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::env;
use std::error::Error;

use irvet_ir::Module;
use strum::{Display, EnumString};

use crate::campaign::known_signatures;
use crate::subject::{SubjectError, SubjectKind};
use crate::triage::{Effort, Failure, Groups, diagnose, minimize};
use crate::{Finding, Generator, Property, Setup, Tester, Trial, report};

/// Named as the files of `fuzz/fuzz_targets` are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, clap::ValueEnum)]
#[strum(serialize_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum FuzzTarget {
    Parser,
    RoundTrip,
    Verifier,
    Jit,
    AttributeLists,
    Signature,
    Reducer,
    LlvmReducer,
    Attributor,
    Arc,
    LlvmArc,
    LlvmAttributor,
    LlvmIpo,
}

const LLVM_IPO: &str = "ipsccp,function-attrs,globalopt,deadargelim,argpromotion,inline,mergefunc";

/// As in a campaign's blocks, the sampling of common faults starts afresh this often.
const INPUTS_PER_SAMPLING: u64 = 4096;

impl FuzzTarget {
    pub fn trial(self) -> Trial {
        let (property, pipeline) = match self {
            Self::Parser | Self::RoundTrip => (Property::RoundTrip, "verify"),
            Self::Verifier => (Property::Verifier, "attributor"),
            Self::Jit => (Property::Jit, "verify"),
            Self::AttributeLists => (Property::AttributeLists, "verify"),
            Self::Signature => (Property::Signature, "verify"),
            Self::Reducer | Self::LlvmReducer => (Property::Reducer, "verify"),
            Self::Attributor | Self::LlvmAttributor => (Property::Refinement, "attributor"),
            Self::Arc | Self::LlvmArc => (Property::Refinement, "objc-arc,objc-arc-contract"),
            Self::LlvmIpo => (Property::Refinement, LLVM_IPO),
        };
        Trial { property, pipeline: pipeline.parse().expect("the pipelines are well formed") }
    }

    pub fn setup(self) -> Result<Setup, SubjectError> {
        let needs_llvm = self.trial().property.needs_llvm()
            || matches!(
                self,
                Self::LlvmReducer | Self::LlvmArc | Self::LlvmAttributor | Self::LlvmIpo
            );
        Setup::new(if needs_llvm { SubjectKind::worker()? } else { SubjectKind::Own }.into(), None)
    }

    /// `None` if the parser's target is given text that is no module, which is no fault.
    fn module(self, bytes: &[u8]) -> Option<Module> {
        if self == Self::Parser {
            // Rendering a diagnostic must not panic either.
            return irvet_ir::read(bytes).map_err(|error| error.render("input", bytes)).ok();
        }
        Some(Generator::for_trial(&self.trial()).module(bytes))
    }

    /// The failures of one input, as they first show.
    fn examine(self, tester: &mut Tester, bytes: &[u8]) -> Result<Vec<Failure>, SubjectError> {
        let Some(source) = self.module(bytes) else { return Ok(Vec::new()) };
        tester.oracle.seed = crc32fast::hash(bytes).into();
        let faults = tester.examine(&self.trial(), &source)?.faults.into_iter();
        Ok(faults
            .map(|fault| Failure { trial: self.trial(), source: source.clone(), fault })
            .collect())
    }

    /// The minimized failures of one input.
    pub fn failures(self, tester: &mut Tester, bytes: &[u8]) -> Result<Vec<Failure>, SubjectError> {
        let failures = self.examine(tester, bytes)?.into_iter();
        failures.filter_map(|it| minimize(tester, it, &Effort::default()).transpose()).collect()
    }

    /// The body of the fuzz target.
    ///
    /// # Panics
    /// On a fault, unless it is among the findings in the folder that `IRVET_KNOWN` names.
    pub fn run(self, bytes: &[u8]) {
        thread_local! {
            static SESSION: RefCell<Option<Session>> = const { RefCell::new(None) };
        }
        SESSION.with_borrow_mut(|session| {
            let session = session.get_or_insert_with(|| {
                Session::start(self).unwrap_or_else(|error| panic!("{error}"))
            });
            let new = session.new_failure(self, bytes).unwrap_or_else(|error| panic!("{error}"));
            if let Some(failure) = new {
                let finding = Finding::new(&mut session.tester, &failure, &session.setup);
                panic!(
                    "{}\n`irvet triage ARTIFACT` stores this finding.",
                    report::markdown(&finding)
                );
            }
        });
    }
}

struct Session {
    setup: Setup,
    tester: Tester,
    known: BTreeSet<String>,
    groups: Groups,
    inputs: u64,
}

impl Session {
    fn start(target: FuzzTarget) -> Result<Self, Box<dyn Error>> {
        let setup = target.setup()?;
        let folders: Vec<_> = env::var_os("IRVET_KNOWN").map(Into::into).into_iter().collect();
        let (tester, known) = (setup.tester()?, known_signatures(&setup, &folders)?);
        Ok(Self { setup, tester, known, groups: Groups::default(), inputs: 0 })
    }

    /// Passes over most faults that look like one which has turned out to be known.
    fn new_failure(
        &mut self,
        target: FuzzTarget,
        bytes: &[u8],
    ) -> Result<Option<Failure>, SubjectError> {
        self.inputs += 1;
        if self.inputs.is_multiple_of(INPUTS_PER_SAMPLING) {
            self.groups = Groups::default();
        }
        for failure in target.examine(&mut self.tester, bytes)? {
            let group = self.groups.meet(&failure.fault);
            if group.is_due()
                && let Some(failure) = minimize(&mut self.tester, failure, &Effort::default())?
            {
                if !self.known.contains(&diagnose(&mut self.tester.checker, &failure).signature) {
                    return Ok(Some(failure));
                }
                group.is_exhausted = true;
            }
        }
        Ok(None)
    }
}
