//! What a check finds.

use std::borrow::Cow;
use std::fmt;

use irvet_interp::{ClaimSite, Limit, Location, Rule, Stop};

use crate::{Claim, Witness};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Counterexample,
    /// At least one run was conclusive, and none was a counterexample.
    NoneFound,
    Inconclusive,
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub runs: u64,
    /// The runs in which the source was defined and the target could be judged.
    pub defined_runs: u64,
    /// The other runs, by reason, most frequent first.
    pub inconclusive: Vec<(Reason, u64)>,
    /// What the target promises and the source does not.
    pub claims: Vec<Claim>,
    /// The ownership conventions that were assumed of a module that counts references. They are
    /// listed only if witnesses are shrunk.
    pub assumptions: Vec<String>,
    /// One of the best class that was found.
    pub counterexample: Option<Counterexample>,
}

impl Report {
    pub fn verdict(&self) -> Verdict {
        match self.counterexample {
            Some(_) => Verdict::Counterexample,
            None if self.defined_runs > 0 => Verdict::NoneFound,
            None => Verdict::Inconclusive,
        }
    }

    pub(crate) fn count(&mut self, reason: Reason) {
        match self.inconclusive.iter_mut().find(|entry| entry.0 == reason) {
            Some(entry) => entry.1 += 1,
            None => self.inconclusive.push((reason, 1)),
        }
    }
}

/// Why a run decides nothing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, thiserror::Error)]
pub enum Reason {
    #[error("source is undefined")]
    SourceUndefined,
    #[error("source depends on a choice of the implementation")]
    Choice,
    #[error("source relies on an object that may be released sooner")]
    Timing,
    #[error("a load that may be speculative breaks `noalias`")]
    Speculation,
    #[error("unsupported {0}")]
    Unsupported(Cow<'static, str>),
    #[error("{0}")]
    Limit(Limit),
    #[error("too many external calls")]
    CallLimit,
    #[error("a difference involves a library function that is not modelled")]
    LibraryFunction,
    #[error("external calls cannot be matched")]
    AmbiguousCalls,
    #[error("no function is visible in both modules")]
    NothingToCall,
    #[error("the modules differ in context or data layout")]
    Incomparable,
}

impl Reason {
    /// `stop` must not be an end that LangRef defines.
    pub(crate) fn of(stop: Stop) -> Self {
        match stop {
            Stop::Undecided => Self::Choice,
            Stop::Unsupported(what) => Self::Unsupported(*what),
            Stop::Limit(limit) => Self::Limit(limit),
            _ => Self::SourceUndefined,
        }
    }
}

/// How much a finding rests on. The most convincing class is the least.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum Class {
    Definite,
    /// It needs an undef value.
    Undef,
    /// One of the two runs never ends.
    Termination,
    /// LangRef can be read either way.
    Unclear,
}

impl Class {
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;
}

#[derive(Clone, Debug)]
pub struct Counterexample {
    pub class: Class,
    /// The keyword of the broken claim, or else a few words such as `result differs`.
    pub kind: &'static str,
    /// Sets apart a circumstance that is a fault of its own.
    pub label: Option<&'static str>,
    /// The target's promise that is false, even if it only made the poison that did harm later.
    pub claim: Option<ClaimSite>,
    /// The target's instruction at which the fault showed.
    pub location: Option<Location>,
    /// Whether the source's run never ends.
    pub source_hangs: bool,
    pub witness: Witness,
    pub(crate) rule: Rule,
}

impl Counterexample {
    /// The same for faults of the same kind, whatever the names and numbers in the module.
    pub fn cause(&self) -> String {
        let place = self.claim.map(|claim| format!(" on {}", claim.place())).unwrap_or_default();
        let label = self.label.map(|label| format!(" ({label})")).unwrap_or_default();
        format!("{}{place}{label}", self.kind)
    }

    pub fn rule(&self) -> Rule {
        self.rule
    }
}

/// A counterexample in words.
#[derive(Clone, Debug, Default)]
pub struct Explanation {
    /// One line.
    pub summary: String,
    /// What the outside world sets up, calls and answers, in order.
    pub input: String,
    /// How the source's run ends.
    pub source: String,
    /// Where the target's run departs from it.
    pub target: String,
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.summary)?;
        for (title, text) in
            [("input", &self.input), ("source", &self.source), ("target", &self.target)]
        {
            writeln!(f, "{title}:")?;
            text.lines().try_for_each(|line| writeln!(f, "  {line}"))?;
        }
        Ok(())
    }
}
