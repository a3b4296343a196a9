//! The things that irvet holds to be true of every module. Each is one function, in its own file.

mod attribute_lists;
mod jit;
mod missed_deductions;
mod reducer;
pub(crate) mod refinement;
mod round_trip;
mod signature;
mod verifier;

use irvet_ir::Module;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::subject::{Crash, SubjectError};
use crate::{Examination, Fault, Pipeline, Tester};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantArray,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Property {
    /// The subject's passes finish, and their output is valid and refines their input
    Refinement,
    /// Printing a module and reading it back changes nothing
    RoundTrip,
    /// irvet's verifier and LLVM's agree on a module, on what irvet's passes make of it, and on
    /// damaged copies
    Verifier,
    /// irvet's interpreter and LLVM's JIT compute the same
    Jit,
    /// Attribute lists behave as a plain map does
    AttributeLists,
    /// Changing the signatures of internal functions keeps a module's behaviour
    Signature,
    /// The reducer's candidates are valid and smaller, and its result is an interesting fixed point
    Reducer,
    /// Counts the attributes that LLVM's passes find and irvet's Attributor does not
    MissedDeductions,
}

/// A property that looks at one module at a time.
type Check = fn(&mut Tester, &Pipeline, &Module) -> Result<Examination, SubjectError>;

impl Property {
    /// Whether the property compares irvet with LLVM, which the subject must then be.
    pub fn needs_llvm(self) -> bool {
        matches!(self, Self::Jit | Self::MissedDeductions | Self::Verifier)
    }

    /// Whether the pipeline makes a difference.
    pub fn runs_passes(self) -> bool {
        matches!(self, Self::MissedDeductions | Self::Refinement | Self::Verifier)
    }

    /// How many cases a campaign gives the property at a turn: fewer, the longer each takes.
    pub(crate) fn turn(self) -> u64 {
        match self {
            Self::Verifier | Self::Reducer => 8,
            _ => 32,
        }
    }

    pub(crate) fn examine(
        self,
        tester: &mut Tester,
        pipeline: &Pipeline,
        modules: &[Module],
    ) -> Result<Vec<Examination>, SubjectError> {
        let check: Check = match self {
            Self::Refinement => return refinement::examine(tester, pipeline, modules),
            Self::RoundTrip => round_trip::examine,
            Self::Verifier => verifier::examine,
            Self::Jit => jit::examine,
            Self::AttributeLists => attribute_lists::examine,
            Self::Signature => signature::examine,
            Self::Reducer => reducer::examine,
            Self::MissedDeductions => missed_deductions::examine,
        };
        // These properties test irvet itself, so a panic is a finding.
        let guarded = |module| {
            Crash::catch(|| check(tester, pipeline, module))
                .unwrap_or_else(|crash| Ok(Examination::failed(Fault::Crash(crash))))
        };
        modules.iter().map(guarded).collect()
    }
}

/// The bytes that a property draws its own choices from.
pub(crate) fn bytes_from_seed(seed: u64, count: usize) -> Vec<u8> {
    let mut bytes = vec![0; count];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}
