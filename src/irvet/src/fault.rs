//! What can be wrong with one case.

use irvet_ir::Module;
use irvet_refine::{Class, Counterexample};

use crate::subject::{Crash, without_names};

#[derive(Clone, Debug)]
pub enum Fault {
    Crash(Crash),
    Hang,
    /// What the subject's verifier said.
    InvalidOutput(String),
    Miscompilation(Box<Miscompilation>),
    /// Two things that a property compares are not the same.
    Disagreement {
        /// Free of names and numbers.
        kind: String,
        detail: String,
    },
}

#[derive(Clone, Debug)]
pub struct Miscompilation {
    /// What the subject made of the source.
    pub target: Module,
    /// `target` without the false claims that would stop a run before it gets to this fault.
    /// Both have the same ids.
    pub isolated: Module,
    /// Refutes `isolated`.
    pub counterexample: Counterexample,
}

impl Fault {
    pub fn disagreement(kind: impl Into<String>, detail: impl Into<String>) -> Self {
        Self::Disagreement { kind: kind.into(), detail: detail.into() }
    }

    pub fn class(&self) -> Class {
        match self {
            Self::Miscompilation(wrong) => wrong.counterexample.class,
            _ => Class::Definite,
        }
    }

    /// How the fault shows, in words that do not depend on the module. Reduction keeps it the same.
    pub fn symptom(&self) -> String {
        match self {
            Self::Crash(crash) => format!("crash: {}", crash.cause),
            Self::Hang => "hang".into(),
            Self::InvalidOutput(why) => format!("invalid output: {}", without_names(why)),
            Self::Miscompilation(wrong) => symptom(&wrong.counterexample),
            Self::Disagreement { kind, .. } => kind.clone(),
        }
    }
}

/// A wrong value is the same fault whether it is returned, stored or passed on.
pub(crate) fn is_changed_behaviour(counterexample: &Counterexample) -> bool {
    counterexample.claim.is_none() && counterexample.kind.contains("differ")
}

pub(crate) fn symptom(counterexample: &Counterexample) -> String {
    let mut symptom = match &counterexample.claim {
        Some(claim) => format!("false {}", claim.kind()),
        None if is_changed_behaviour(counterexample) => "changed behaviour".to_owned(),
        None => counterexample.kind.to_owned(),
    };
    if let Some(label) = counterexample.label {
        symptom = format!("{symptom}, {label}");
    }
    // What shows with undef may come to show without, as a module shrinks.
    match counterexample.class {
        Class::Definite | Class::Undef => symptom,
        class => format!("{symptom} ({class})"),
    }
}
